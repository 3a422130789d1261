//! What bad arguments get, and in which order they are checked.

use rosehip_harness::{Word, call, library, succeed};

use crate::api::*;
use crate::case::{Case, Data, Kind, Side};

const NO_TYPE: i32 = 7;

#[test]
fn the_simple_calls_check_sizes_and_then_the_type() {
    let plan = Plan::create();
    let mut size = 77_usize;
    let cases = [
        (-1, C2C, 1, INVALID_SIZE),
        (0, R2C, 1, INVALID_SIZE),
        (8, C2C, -1, INVALID_SIZE),
        (-1, NO_TYPE, 1, INVALID_SIZE),
        (8, NO_TYPE, 1, NOT_IMPLEMENTED),
    ];
    for (length, r#type, batch, status) in cases {
        assert_eq!(call!("hipfftMakePlan1d", &plan, length, r#type, batch, &mut size), status);
        assert_eq!(call!("hipfftGetSize1d", &plan, length, r#type, batch, &mut size), status);
        assert_eq!(call!("hipfftEstimate1d", length, r#type, batch, &mut size), status);
        assert_eq!(call!("hipfftMakePlan2d", &plan, batch, length, r#type, &mut size), status);
        assert_eq!(call!("hipfftEstimate3d", 4, length, batch, r#type, &mut size), status);
    }
    assert_eq!(
        call!("hipfftMakePlan3d", &plan, i32::MAX, i32::MAX, i32::MAX, C2C, NULL),
        INVALID_SIZE
    );
    assert_eq!(size, 77);
}

#[test]
fn the_many_calls_check_the_type_then_values_then_sizes() {
    const RANK: usize = 1;
    const N: usize = 2;
    const INEMBED: usize = 3;
    const ISTRIDE: usize = 4;
    const IDIST: usize = 5;
    const ONEMBED: usize = 6;
    const OSTRIDE: usize = 7;
    const ODIST: usize = 8;
    const TYPE: usize = 9;
    const BATCH: usize = 10;
    let arrays: [[i64; 2]; 6] =
        [[4, 4], [4, -4], [0, 4], [1, 1 << 36], [1 << 35; 2], [4, i64::MAX]];
    let [good, negative, zero, too_long, too_many, widest] =
        arrays.each_ref().map(|it| it[..].word());
    let (minus_one, largest) = ((-1).word(), i64::MAX.word());
    let cases: [(&[(usize, u64)], i32); 23] = [
        (&[], SUCCESS),
        (&[(TYPE, NO_TYPE.word()), (INEMBED, NULL)], NOT_IMPLEMENTED),
        (&[(INEMBED, NULL)], INVALID_VALUE),
        (&[(ONEMBED, NULL), (BATCH, minus_one)], INVALID_VALUE),
        (&[(RANK, minus_one)], INVALID_VALUE),
        (&[(RANK, 0)], INVALID_VALUE),
        (&[(RANK, 4)], INVALID_VALUE),
        (&[(N, NULL)], INVALID_VALUE),
        (&[(N, negative), (ONEMBED, negative)], INVALID_VALUE),
        (&[(ISTRIDE, minus_one)], INVALID_VALUE),
        (&[(ODIST, minus_one)], INVALID_VALUE),
        (&[(INEMBED, NULL), (ONEMBED, NULL), (IDIST, minus_one)], INVALID_VALUE),
        (&[(OSTRIDE, 0)], INVALID_VALUE),
        (&[(INEMBED, negative)], INVALID_SIZE),
        (&[(BATCH, minus_one)], INVALID_SIZE),
        (&[(N, zero)], INVALID_SIZE),
        (&[(N, too_long)], INVALID_SIZE),
        (&[(N, too_many)], INVALID_SIZE),
        (&[(N, too_many), (BATCH, 0)], INVALID_SIZE),
        (&[(BATCH, largest)], INVALID_SIZE),
        (&[(IDIST, largest)], INVALID_SIZE),
        (&[(OSTRIDE, largest)], INVALID_SIZE),
        (&[(ONEMBED, widest)], INVALID_SIZE),
    ];
    let (plan, mut size) = (Plan::create(), 0_usize);
    for (changes, status) in cases {
        let mut words =
            [plan.0, 2, good, good, 1, 16, good, 1, 16, C2C.word(), 2, (&mut size).word()];
        changes.iter().for_each(|&(position, word)| words[position] = word);
        assert_eq!(library::call("hipfftGetSizeMany64", &words), status, "{changes:?}");
        if status != SUCCESS {
            assert_eq!(library::call("hipfftMakePlanMany64", &words), status, "{changes:?}");
        }
    }
}

#[test]
fn data_types_must_make_a_transform() {
    const R_8I: i32 = 3;
    let cases = [
        (C_16F, R_16F, C_16F, SUCCESS),
        (R_8I, C_32F, C_32F, NOT_IMPLEMENTED),
        (-5, C_32F, C_32F, NOT_IMPLEMENTED),
        (C_32F, C_64F, C_32F, INVALID_VALUE),
        (R_32F, R_32F, C_32F, INVALID_VALUE),
        (R_64F, C_64F, R_64F, INVALID_VALUE),
        (C_16F, C_16F, C_32F, INVALID_VALUE),
        (C_32F, R_8I, C_32F, INVALID_VALUE),
    ];
    for (input, output, execution, status) in cases {
        let (n, size) = (&[8_i64][..], &mut 0_usize);
        let name = "hipfftXtGetSizeMany";
        assert_eq!(
            call!(name, NULL, 1, n, NULL, 1, 0, input, NULL, 1, 0, output, 1, size, execution),
            status
        );
    }
}

#[test]
fn null_stale_and_foreign_handles_get_a_status() {
    let stale = Plan::create().0;
    let case = Case::new(Kind::Forward, &[16]);
    let data = Data::new(&case);
    let (input, output) = (data.address(Side::Input), data.address(Side::Output));
    for handle in [NULL, stale, input, 5] {
        let lenient = if handle == NULL { SUCCESS } else { INVALID_PLAN };
        assert_eq!(call!("hipfftDestroy", handle), lenient);
        assert_eq!(call!("hipfftSetAutoAllocation", handle, 0), lenient);
        assert_eq!(call!("hipfftGetSize1d", handle, 16, C2C, 1, &mut 0_usize), SUCCESS);
        let statuses = [
            call!("hipfftMakePlan1d", handle, 16, C2C, 1, NULL),
            call!("hipfftGetSize", handle, &mut 0_usize),
            call!("hipfftSetStream", handle, NULL),
            call!("hipfftSetWorkArea", handle, input),
            call!("hipfftExecC2C", handle, input, output, FORWARD),
            call!("hipfftXtExec", handle, input, output, FORWARD),
            call!("hipfftXtSetCallback", handle, NULL, 0, NULL),
            call!("hipfftXtSetJITCallback", handle, NULL, NULL, 0, 0, NULL),
            call!("hipfftXtClearCallback", handle, 0),
            call!("hipfftXtSetCallbackSharedSize", handle, 0, 0),
        ];
        assert_eq!(statuses, [INVALID_PLAN; 10]);
    }
    assert!(data.is_output_untouched());
}

#[test]
fn a_refused_execution_touches_nothing() {
    let case = Case::new(Kind::Forward, &[16]);
    let (unplanned, complex) = (Plan::create(), case.plan());
    let (from_real, to_real) = (Plan::of_length(16, R2C, 1), Plan::of_length(4, C2R, 1));
    let data = Data::new(&case);
    let (input, output) = (data.address(Side::Input), data.address(Side::Output));
    let cases = [
        ("hipfftExecC2C", &unplanned, input, output, FORWARD, EXEC_FAILED),
        ("hipfftExecC2C", &complex, input, output, 0, EXEC_FAILED),
        ("hipfftExecC2C", &complex, NULL, output, FORWARD, EXEC_FAILED),
        ("hipfftExecC2C", &complex, input, NULL, FORWARD, EXEC_FAILED),
        ("hipfftExecC2C", &complex, input + 1, output, FORWARD, UNALIGNED_DATA),
        ("hipfftExecC2R", &from_real, input, output, 0, EXEC_FAILED),
        ("hipfftExecR2C", &to_real, input, output, 0, EXEC_FAILED),
        ("hipfftXtExec", &unplanned, input, output, FORWARD, INTERNAL_ERROR),
        ("hipfftXtExec", &complex, input, output, 2, INTERNAL_ERROR),
        ("hipfftXtExec", &to_real, input, output, FORWARD, INTERNAL_ERROR),
        ("hipfftXtExec", &complex, NULL, output, FORWARD, EXEC_FAILED),
    ];
    for (name, plan, input, output, direction, status) in cases {
        assert_eq!(call!(name, plan, input, output, direction), status, "{name}, {direction}");
    }
    assert!(data.is_output_untouched());
}

#[test]
fn the_plan_decides_the_type() {
    let case = Case::new(Kind::RealToComplex, &[16]);
    for (name, direction) in [("hipfftExecZ2Z", FORWARD), ("hipfftXtExec", BACKWARD)] {
        let data = Data::new(&case);
        succeed!(
            name,
            &case.plan(),
            data.address(Side::Input),
            data.address(Side::Output),
            direction
        );
        data.verify();
    }
}

#[test]
fn the_scale_is_finite_and_fixed_by_planning() {
    let case = Case { scale: 0.25, ..Case::new(Kind::Backward, &[16]) };
    let plan = case.plan();
    let statuses = [f64::NAN, f64::NEG_INFINITY, 3.0].map(|factor| plan.set_scale(factor));
    assert_eq!(statuses, [INVALID_VALUE, INVALID_VALUE, SUCCESS]);
    case.check_with(&plan);
}

#[test]
fn a_handle_survives_a_failed_plan() {
    let mut plan = Plan(NULL);
    assert_eq!(call!("hipfftPlan2d", &mut plan.0, 4, -4, C2C), INVALID_SIZE);
    let case = Case::new(Kind::Forward, &[16]);
    case.make_plan(&plan);
    assert_eq!(call!("hipfftMakePlan1d", &plan, 0, C2C, 1, NULL), INVALID_SIZE);
    case.check_with(&plan);
}

#[test]
fn results_need_somewhere_to_go() {
    let statuses = [
        call!("hipfftCreate", NULL),
        call!("hipfftPlan1d", NULL, 16, C2C, 1),
        call!("hipfftEstimate1d", 16, C2C, 1, NULL),
        call!("hipfftGetSize", &Plan::create(), NULL),
        call!("hipfftGetVersion", NULL),
        call!("hipfftGetProperty", 0, NULL),
    ];
    assert_eq!(statuses, [INVALID_VALUE; 6]);
}

#[test]
fn the_version_is_made_of_its_properties() {
    let [mut version, mut major, mut minor, mut patch] = [-1; 4];
    succeed!("hipfftGetVersion", &mut version);
    succeed!("hipfftGetProperty", 0, &mut major);
    succeed!("hipfftGetProperty", 1, &mut minor);
    succeed!("hipfftGetProperty", 2, &mut patch);
    assert_eq!((major, version), (1, major * 10000 + minor * 100 + patch));
    assert_eq!(call!("hipfftGetProperty", 3, &mut patch), INVALID_TYPE);
}
