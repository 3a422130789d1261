//! Faults that users of other FFT libraries have reported, each followed by others of its kind.
//! Those about index overflow are in `huge`, and those about planning time in `planning`.

use std::f64::consts::TAU;
use std::sync::atomic::{AtomicU64, Ordering};

use rosehip_harness::fft::{Complex32, Complex64, Precision};
use rosehip_harness::runtime::call_hip;
use rosehip_harness::{DeviceArray, call, in_own_process, succeed};

use crate::api::*;
use crate::case::{Case, Data, KINDS, Kind, Side, check_all};

#[test]
fn null_embeds_mean_packed_data() {
    let mut plan = Plan(NULL);
    succeed!("hipfftPlanMany", &mut plan.0, 2, &[4, 6][..], NULL, 1, 0, NULL, 1, 0, Z2D, 2);
    let mut spectra = [Complex64::ZERO; 2 * 4 * 4];
    for (batch, spectrum) in spectra.chunks_mut(4 * 4).enumerate() {
        (spectrum[0].re, spectrum[4 + 1].re) = (batch as f64 + 1.0, 1.0);
    }
    let output = DeviceArray::new(&[f64::NAN; 2 * 4 * 6]);
    succeed!("hipfftExecZ2D", &plan, &DeviceArray::new(&spectra), &output);
    for (index, value) in output.to_vec().into_iter().enumerate() {
        let [batch, i, j] = [index / 24, index / 6 % 4, index % 6].map(|it| it as f64);
        assert!((value - (batch + 1.0 + 2.0 * (TAU * (i / 4.0 + j / 6.0)).cos())).abs() < 1e-14);
    }
}

/// Every plan call, with each call to execute, in and out of place on one plan.
#[test]
fn every_plan_call_has_the_same_default_layout() {
    let types = [
        (Kind::Backward, Precision::Single, C2C, "hipfftExecC2C"),
        (Kind::RealToComplex, Precision::Single, R2C, "hipfftExecR2C"),
        (Kind::ComplexToReal, Precision::Single, C2R, "hipfftExecC2R"),
        (Kind::Forward, Precision::Double, Z2Z, "hipfftExecZ2Z"),
        (Kind::RealToComplex, Precision::Double, D2Z, "hipfftExecD2Z"),
        (Kind::ComplexToReal, Precision::Double, Z2D, "hipfftExecZ2D"),
    ];
    let shapes: [(&[usize], usize); 3] = [(&[6], 3), (&[4, 6], 1), (&[4, 4, 5], 1)];
    for (index, (kind, precision, r#type, execute)) in types.into_iter().enumerate() {
        let (lengths, batch) = shapes[(index + index / 3) % 3];
        for plan in plans_by_every_call(lengths, batch, r#type) {
            for in_place in [false, true] {
                let case = Case { precision, batch, in_place, ..Case::new(kind, lengths) };
                let data = Data::new(&case);
                let (input, output) = (data.address(Side::Input), data.address(Side::Output));
                succeed!(execute, &plan, input, output, case.direction());
                data.verify();
            }
        }
    }
}

fn plans_by_every_call(lengths: &[usize], batch: usize, r#type: i32) -> [Plan; 5] {
    let mut plans = [Plan(NULL), Plan(NULL), Plan::create(), Plan::create(), Plan::create()];
    let [simple, many, made, made_many, made_64] = &mut plans;
    match *lengths {
        [x] => {
            succeed!("hipfftPlan1d", &mut simple.0, x, r#type, batch);
            succeed!("hipfftMakePlan1d", made.0, x, r#type, batch, NULL);
        }
        [x, y] => {
            succeed!("hipfftPlan2d", &mut simple.0, x, y, r#type);
            succeed!("hipfftMakePlan2d", made.0, x, y, r#type, NULL);
        }
        _ => {
            succeed!("hipfftPlan3d", &mut simple.0, lengths[0], lengths[1], lengths[2], r#type);
            succeed!("hipfftMakePlan3d", made.0, lengths[0], lengths[1], lengths[2], r#type, NULL);
        }
    }
    // Without embeds, these strides and distances must have no effect.
    let ints: Vec<_> = lengths.iter().map(|&length| length as i32).collect();
    let (rank, n) = (lengths.len(), &ints[..]);
    succeed!("hipfftPlanMany", &mut many.0, rank, n, NULL, 7, 1, NULL, 0, 99, r#type, batch);
    succeed!(
        "hipfftMakePlanMany",
        made_many.0,
        rank,
        n,
        NULL,
        0,
        0,
        NULL,
        2,
        1,
        r#type,
        batch,
        NULL
    );
    succeed!(
        "hipfftMakePlanMany64",
        made_64.0,
        rank,
        lengths,
        NULL,
        1,
        1,
        NULL,
        1,
        1,
        r#type,
        batch,
        NULL
    );
    plans
}

/// Every other test of a `Case` checks its input in the same way.
#[test]
fn a_real_transform_keeps_its_input() {
    for (lengths, bins) in [(&[16][..], 9), (&[8, 8], 8 * 5)] {
        let ones = vec![1_f32; lengths.iter().product()];
        let (input, output) =
            (DeviceArray::new(&ones), DeviceArray::<Complex32>::uninitialized(bins));
        succeed!("hipfftExecR2C", &Case::new(Kind::RealToComplex, lengths).plan(), &input, &output);
        let mut spectrum = output.to_vec();
        spectrum[0].re -= ones.len() as f32;
        assert!(spectrum.iter().all(|bin| bin.norm() < 1e-5), "{spectrum:?}");
        assert_eq!(input.to_vec(), ones);
    }
}

/// Every other complex-to-real `Case` has input that is not Hermitian too.
#[test]
fn input_that_is_not_hermitian_gives_numpys_result() {
    let cases: [([f32; 6], &[f32]); 3] = [
        ([1.0, 5.0, 2.0, 1.0, 3.0, 7.0], &[8.0, -4.0, 0.0, 0.0]),
        ([1.0, f32::NAN, 2.0, 1.0, 3.0, f32::INFINITY], &[8.0, -4.0, 0.0, 0.0]),
        ([1.0, 5.0, 0.0, 0.0, 0.0, 0.0], &[1.0; 5]),
    ];
    for (input, expected) in cases {
        let output = DeviceArray::<f32>::uninitialized(expected.len());
        let plan = Plan::of_length(expected.len(), C2R, 1);
        succeed!("hipfftExecC2R", &plan, &DeviceArray::new(&input), &output);
        let output = output.to_vec();
        assert!(output.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6), "{output:?}");
    }
}

#[test]
fn a_zero_length_is_refused_and_an_empty_batch_does_nothing() {
    let mut refused = Plan(NULL);
    assert_eq!(call!("hipfftPlan1d", &mut refused.0, 0, C2C, 1), INVALID_SIZE);
    for kind in KINDS {
        let case = Case::new(kind, &[256]);
        let (empty, data) = (Case { batch: 0, ..case.clone() }.plan(), Data::new(&case));
        data.execute(&empty);
        assert!(data.is_output_untouched() && empty.work_bytes() == 0);
        for lengths in [&[0, 4][..], &[4, 0], &[4, 0, 4]] {
            let status = Case::new(kind, lengths).try_make_plan(&empty);
            assert_eq!(status, INVALID_SIZE);
        }
    }
}

#[test]
fn plans_can_be_destroyed_in_an_exit_handler() {
    static PLANS: [AtomicU64; 2] = [AtomicU64::new(NULL), AtomicU64::new(NULL)];
    extern "C" fn destroy() {
        let statuses =
            PLANS.each_ref().map(|plan| call!("hipfftDestroy", plan.load(Ordering::Relaxed)));
        eprintln!("destroyed with {statuses:?}");
    }
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> i32;
    }
    let log = in_own_process(&[], || {
        atexit(destroy);
        for (slot, case) in
            PLANS.iter().zip([Case::new(Kind::Forward, &[256]), Case::needing_scratch()])
        {
            let plan = std::mem::ManuallyDrop::new(case.plan());
            case.check_with(&plan);
            slot.store(plan.0, Ordering::Relaxed);
        }
    });
    assert!(log.contains("destroyed with [0, 0]"), "{log}");
}

#[test]
fn threads_plan_and_run_at_once() {
    // Each length costs the CPU runtime a run of the C++ compiler.
    let lengths: Vec<usize> = if is_on_cpu() { vec![2, 16, 256, 257] } else { (2..=400).collect() };
    let shared = Plan::of_length(256, C2C, 1);
    let work = |thread| {
        let mut random = fastrand::Rng::with_seed(thread);
        for _ in 0..200 {
            let length = *random.choice(&lengths).unwrap();
            check_impulse(&Plan::of_length(length, C2C, 1), length);
            check_impulse(&shared, 256);
        }
    };
    std::thread::scope(|scope| (0..16).for_each(|thread| drop(scope.spawn(move || work(thread)))));
}

#[test]
fn threads_share_a_plan_that_has_scratch() {
    let case = Case::needing_scratch();
    let plan = case.plan();
    check_all(&[(); 8], |()| case.check_with(&plan));
}

#[test]
fn each_device_has_plans_of_its_own() {
    if !is_on_cpu() {
        return;
    }
    in_own_process(&[("ROSEHIP_CPU_DEVICES", "2")], || {
        let select = |device| assert_eq!(call_hip("hipSetDevice", &[device]), 0);
        let plans = [0, 1].map(|device| {
            select(device);
            Plan::of_length(32, C2C, 1)
        });
        for (current, plan) in [(0, 0), (1, 1), (1, 0), (0, 1)] {
            select(plan);
            let data = impulse(32);
            select(current);
            succeed!("hipfftExecC2C", &plans[plan as usize], &data, &data, FORWARD);
            let mut after = -1;
            assert_eq!(call_hip("hipGetDevice", &[&raw mut after as u64]), 0);
            assert_eq!(after, current as i32);
            // Reading waits only for the current device.
            select(plan);
            assert!(is_all_ones(&data));
        }
    });
}

fn impulse(length: usize) -> DeviceArray<Complex32> {
    let mut values = vec![Complex32::ZERO; length];
    values[0].re = 1.0;
    DeviceArray::new(&values)
}

fn is_all_ones(data: &DeviceArray<Complex32>) -> bool {
    data.to_vec().iter().all(|bin| (bin - 1.0).norm() < 1e-5)
}

fn check_impulse(plan: &Plan, length: usize) {
    let data = impulse(length);
    succeed!("hipfftExecC2C", plan, &data, &data, FORWARD);
    assert!(is_all_ones(&data), "length {length}");
}
