//! How much memory each device needs, and who provides it.

use fastrand::Rng;
use rosehip_harness::fft::{self, GAP_BYTE, Precision};
use rosehip_harness::{DeviceArray, succeed};

use super::descriptor::*;
use super::run::Run;
use super::{devices, handle_on, plan_on, with_many_devices};
use crate::api::*;
use crate::case::{Case, KINDS, Kind, Side, check_all};

/// What docs/multi-gpu.md allows each device beyond a multiple of its share.
const ALLOWANCE: usize = 256 << 10;

/// The size of the array, on its larger side.
fn whole_bytes(case: &Case) -> usize {
    case.array(Side::Input).bytes().max(case.array(Side::Output).bytes())
}

/// An even share of the array, or the device's piece in a format that transforms work in.
fn share_bytes(case: &Case, device: usize, count: usize) -> usize {
    const LOPSIDED: f64 = 1.8;
    let piece = |length: usize| {
        let remainder = if device + 1 == count { length % count } else { 0 };
        (length / count + remainder) as f64 / length as f64
    };
    let is_batch = case.batch > 1;
    let natural =
        piece(if is_batch { case.batch } else { case.lengths[0] }).max(1.0 / count as f64);
    let shuffled = case.lengths.get(1).map(|&length| piece(length));
    let shuffled = shuffled.filter(|&piece| !is_batch && piece < LOPSIDED * natural);
    (shuffled.map_or(natural, |piece| piece.max(natural)) * whole_bytes(case) as f64) as usize
}

/// Smooth, prime, or with one large prime factor; and square, or long and thin.
fn random_shape(random: &mut Rng) -> Vec<usize> {
    let long = [10_007, 65_537, 1_000_003, 1 << 14, 1 << 20, 3 * 5 * 7 * 11 * 13, 59_049];
    let too_large_to_gather = [(1 << 26) - 5, (1 << 31) - 1];
    let middling = [100, 256, 509, 640, 1000, 1021];
    let mut draw = |lengths: &[usize]| *random.choice(lengths).unwrap();
    let shapes = [
        vec![draw(&long) * draw(&[2, 3, 8, 30, 101, 1024])],
        vec![draw(&long) * draw(&[2, 3, 8, 30, 101, 1024])],
        vec![draw(&too_large_to_gather)],
        vec![draw(&long), draw(&middling)],
        vec![draw(&long), draw(&[1, 2, 5, 9, 24])],
        vec![draw(&long), draw(&[1, 2, 3]), draw(&[2, 4])],
        vec![draw(&middling), draw(&middling), draw(&middling)],
    ];
    random.choice(shapes).unwrap()
}

fn check_scratch(seed: &u64) {
    let mut random = Rng::with_seed(*seed);
    let count = random.choice([2, 3, 4, 7, 8, 64]).unwrap();
    let case = Case {
        precision: random.choice([Precision::Half, Precision::Single, Precision::Double]).unwrap(),
        batch: random.choice([1, 1, 1, 8 * count + 1]).unwrap(),
        ..Case::new(random.choice(KINDS).unwrap(), &random_shape(&mut random))
    };
    check_three_shares(&case, count);
}

fn check_three_shares(case: &Case, count: usize) {
    let sizes = case.work_sizes(&handle_on(&devices(count)));
    for (device, &size) in sizes[..count].iter().enumerate() {
        let share = share_bytes(case, device, count);
        let shares = size as f64 / share as f64;
        assert!(size <= 3 * share + ALLOWANCE, "{shares:.2} on {device} of {count} in {case:?}");
    }
}

#[test]
fn no_device_needs_more_than_three_shares_of_scratch() {
    with_many_devices(|| check_all(&Vec::from_iter(0..60), check_scratch));
}

#[test]
#[ignore = "plans for minutes"]
fn no_device_needs_more_than_three_shares_for_many_more_shapes() {
    with_many_devices(|| check_all(&Vec::from_iter(60..1000), check_scratch));
}

/// One long axis, in any position, beside one or two that are too short to share out evenly.
fn check_thin_scratch(seed: &u64) {
    let long =
        [1 << 22, 3_usize.pow(15), 5_512_500, 47 << 18, 1_000_003, 2_000_006, 37_usize.pow(4)];
    let mut random = Rng::with_seed(*seed);
    let mut lengths = Vec::from_iter((0..random.usize(1..=2)).map(|_| random.usize(1..=12)));
    lengths.insert(random.usize(..=lengths.len()), random.choice(long).unwrap());
    let case = Case {
        precision: random.choice([Precision::Half, Precision::Single, Precision::Double]).unwrap(),
        ..Case::new(random.choice(KINDS).unwrap(), &lengths)
    };
    check_three_shares(&case, random.usize(2..=8));
}

#[test]
fn long_thin_shapes_need_no_more_than_three_shares() {
    let cases: [(Kind, Precision, &[usize], usize); 4] = [
        (Kind::ComplexToReal, Precision::Half, &[9, 12, 2_000_006], 7),
        (Kind::ComplexToReal, Precision::Double, &[4, 9, 1 << 22], 4),
        (Kind::RealToComplex, Precision::Single, &[8, 2_000_006], 2),
        (Kind::Forward, Precision::Single, &[8, 1_000_003], 5),
    ];
    with_many_devices(|| {
        for (kind, precision, lengths, count) in cases {
            check_three_shares(&Case { precision, ..Case::new(kind, lengths) }, count);
        }
        check_all(&Vec::from_iter(0..60), check_thin_scratch);
    });
}

#[test]
#[ignore = "plans for minutes"]
fn many_more_long_thin_shapes_need_no_more_than_three_shares() {
    with_many_devices(|| check_all(&Vec::from_iter(60..3000), check_thin_scratch));
}

/// By the quick route, this and the shapes of the next test would need more than three shares.
#[test]
fn a_frugal_route_matches_the_reference() {
    let case = Case::new(Kind::ComplexToReal, &[4, 9, 1 << 15]);
    with_many_devices(|| Run::new(case.clone(), 4, &[INPLACE]).check());
}

#[test]
#[ignore = "convolves megabytes"]
fn frugal_convolutions_match_the_reference() {
    let case = |kind, lengths: &[usize]| Case { scale: 0.25, ..Case::new(kind, lengths) };
    let runs = [
        Run::new(case(Kind::RealToComplex, &[10, 2 * 40_009]), 2, &[INPLACE]),
        Run::new(case(Kind::ComplexToReal, &[10, 2 * 40_009]), 2, &[INPUT, OUTPUT]),
        Run::new(case(Kind::Forward, &[8, 65_537]), 5, &[INPLACE]),
    ];
    with_many_devices(|| check_all(&runs, Run::check));
}

#[test]
fn an_even_cut_needs_one_share_or_two() {
    let cases: [(Kind, &[usize], f64); 5] = [
        (Kind::Forward, &[512, 512, 512], 1.0),
        (Kind::Forward, &[1 << 12, 1 << 12], 1.0),
        (Kind::Forward, &[1 << 22], 2.0),
        (Kind::RealToComplex, &[1 << 22], 2.0),
        (Kind::ComplexToReal, &[1 << 22], 2.0),
    ];
    with_many_devices(|| {
        for (kind, lengths, shares) in cases {
            let case = Case::new(kind, lengths);
            let sizes = case.work_sizes(&handle_on(&devices(8)));
            let in_shares = sizes.map(|size| size as f64 * 8.0 / whole_bytes(&case) as f64);
            let is_about_right = |size: &f64| (1.0..shares + 0.5).contains(size);
            assert!(in_shares[..8].iter().all(is_about_right), "{case:?}: {in_shares:?}");
            assert_eq!(sizes[8], 0);
        }
    });
}

/// It counts tables too, and whatever is allocated when the plan first runs.
#[test]
fn a_length_with_a_large_prime_factor_is_not_gathered() {
    with_many_devices(|| {
        let run = Run::new(Case::new(Kind::Forward, &[2 * 10_007]), 3, &[INPLACE]);
        let (plan, whole) = (plan_on(&run.devices, &run.case), whole_bytes(&run.case));
        let sizes = run.case.work_sizes(&plan);
        assert!(sizes.iter().all(|&size| size < whole), "{sizes:?}");
        run.check_with(&plan);
        assert!(!is_on_cpu() || (count("live bytes") as usize) < 3 * whole);
    });
}

/// Each row's scratch is four times the row, and in place the rows do not stay where they are.
#[test]
fn a_batch_that_needs_much_scratch_goes_in_slices() {
    let case = |kind| Case { batch: 13, ..Case::new(kind, &[10_007]) };
    let runs = [
        Run::new(case(Kind::RealToComplex), 2, &[INPLACE]),
        Run::new(case(Kind::RealToComplex), 2, &[INPUT, OUTPUT]),
    ];
    with_many_devices(|| check_all(&runs, Run::check));
}

#[test]
fn the_caller_may_give_each_device_its_work_area() {
    with_many_devices(|| {
        let run = Run {
            case: Case::new(Kind::Forward, &[1024, 1024]),
            devices: vec![0; 3],
            formats: vec![INPLACE],
        };
        let (plan, mut sizes) = (handle_on(&run.devices), [0_usize; 3]);
        succeed!("hipfftSetAutoAllocation", &plan, 0);
        succeed!("hipfftMakePlan2d", &plan, 1024, 1024, C2C, &mut sizes);
        let areas = sizes.map(|bytes| DeviceArray::new(&vec![GAP_BYTE; bytes]));
        succeed!("hipfftXtSetWorkArea", &plan, &areas.each_ref().map(|area| area.at(0))[..]);
        run.check_with(&plan);
        assert!(areas.iter().all(|area| fft::first_written(&area.to_vec()).is_some()));
    });
}
