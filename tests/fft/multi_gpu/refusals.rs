//! Bad arguments.

use rosehip_harness::{Word, call};

use super::descriptor::*;
use super::{handle_on, plan_on};
use crate::api::*;
use crate::case::{Case, Kind};

#[test]
fn the_list_of_devices_is_checked() {
    let (plan, zeros) = (Plan::create(), &[0; 65][..]);
    for (count, list) in [(0, zeros.word()), (-1, zeros.word()), (65, zeros.word()), (2, NULL)] {
        assert_eq!(call!("hipfftXtSetGPUs", &plan, count, list), INVALID_VALUE);
    }
    for unknown in [-1, 1000] {
        assert_eq!(call!("hipfftXtSetGPUs", &plan, 2, &[0, unknown][..]), INVALID_DEVICE);
    }
    assert_eq!(call!("hipfftXtSetGPUs", NULL, 2, zeros), INVALID_PLAN);
}

#[test]
fn a_descriptor_must_be_alive_and_fit_the_plan() {
    let case = Case::new(Kind::RealToComplex, &[8, 8]);
    let plan = plan_on(&[0, 0], &case);
    let fitting = Descriptor::new(&plan, INPLACE);
    let misfits = [
        Descriptor::new(&plan_on(&[0, 0, 0], &case), INPLACE),
        Descriptor::new(&plan_on(&[0, 0], &Case::new(Kind::RealToComplex, &[16, 8])), INPLACE),
        Descriptor::new(&plan_on(&[0, 0], &Case::new(Kind::Forward, &[8, 8])), INPLACE),
        // It has no room for the output.
        Descriptor::new(&plan, INPUT),
    ];
    let freed = Descriptor::new(&plan, INPLACE).word();
    assert_eq!([freed, NULL].map(|it| call!("hipfftXtFree", it)), [INVALID_VALUE, SUCCESS]);
    let mut host = [7_u8; 1024];
    for unusable in [freed, misfits[0].word(), misfits[1].word(), misfits[2].word()] {
        assert_eq!(call!("hipfftXtExecDescriptorR2C", &plan, unusable, &fitting), INVALID_VALUE);
        assert_eq!(call!("hipfftXtMemcpy", &plan, &mut host, unusable, TO_HOST), INVALID_VALUE);
        assert_eq!(call!("hipfftXtMemcpy", &plan, unusable, &mut host, TO_DEVICE), INVALID_VALUE);
        assert_eq!(
            call!("hipfftXtMemcpy", &plan, unusable, &fitting, BETWEEN_DEVICES),
            INVALID_VALUE
        );
    }
    assert_eq!(call!("hipfftXtExecDescriptorR2C", &plan, &misfits[3], &misfits[3]), INVALID_VALUE);
    assert_eq!(host, [7; 1024]);
}

#[test]
fn calls_get_upstreams_statuses() {
    let case = Case::new(Kind::Forward, &[16]);
    let (plan, unplanned, local) = (plan_on(&[0, 0], &case), handle_on(&[0, 0]), case.plan());
    let data = Descriptor::new(&plan, INPLACE);
    let (piece, result) = (data.inner().data[0], (&mut 0_u64).word());
    let outcomes = [
        (call!("hipfftXtMalloc", NULL, result, INPLACE), INVALID_VALUE),
        (call!("hipfftXtMalloc", &plan, NULL, INPLACE), INVALID_VALUE),
        (call!("hipfftXtMalloc", &plan, result, 5), NOT_IMPLEMENTED),
        (call!("hipfftXtMalloc", &unplanned, result, INPLACE), INVALID_PLAN),
        (call!("hipfftXtMalloc", &local, result, INPLACE), INVALID_PLAN),
        (call!("hipfftXtMemcpy", NULL, &data, &data, BETWEEN_DEVICES), INVALID_VALUE),
        (call!("hipfftXtMemcpy", &plan, &data, NULL, TO_DEVICE), INVALID_VALUE),
        (call!("hipfftXtMemcpy", &plan, &data, &data, 3), NOT_IMPLEMENTED),
        (call!("hipfftXtExecDescriptorC2C", NULL, &data, &data, FORWARD), INVALID_PLAN),
        (call!("hipfftXtExecDescriptorC2C", &plan, &data, &data, 0), EXEC_FAILED),
        (call!("hipfftXtExecDescriptorC2C", &plan, NULL, &data, FORWARD), EXEC_FAILED),
        (call!("hipfftXtExecDescriptorC2C", &unplanned, &data, &data, FORWARD), EXEC_FAILED),
        (call!("hipfftExecC2C", &plan, piece, piece, FORWARD), EXEC_FAILED),
        (call!("hipfftExecC2C", &plan_on(&[0], &case), piece, piece, FORWARD), EXEC_FAILED),
        (call!("hipfftSetWorkArea", &plan, piece), INVALID_PLAN),
        (call!("hipfftXtSetWorkArea", &plan, NULL), INVALID_VALUE),
        (
            call!(
                "hipfftXtSetJITCallback",
                &plan,
                &b"f\0"[..],
                piece.to_ne_bytes().as_slice(),
                8,
                0,
                NULL
            ),
            NOT_SUPPORTED,
        ),
    ];
    for (index, (status, expected)) in outcomes.into_iter().enumerate() {
        assert_eq!(status, expected, "call {index}");
    }
}

#[test]
fn a_build_without_mpi_says_so() {
    let (plan, numbers) = (Plan::create(), &[1_i64][..]);
    let statuses = [
        call!("hipfftMpAttachComm", &plan, 1, NULL),
        call!(
            "hipfftXtSetDistribution",
            &plan,
            1,
            numbers,
            numbers,
            numbers,
            numbers,
            numbers,
            numbers
        ),
        call!("hipfftXtSetSubformatDefault", &plan, INPLACE, SHUFFLED),
    ];
    assert_eq!(statuses, [if cfg!(feature = "mpi") { SUCCESS } else { NOT_SUPPORTED }; 3]);
}
