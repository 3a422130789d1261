//! The error limits of docs/fft.md, at lengths that need each of the planner's strategies.

use rosehip_harness::fft::Precision::{self, *};

use crate::api::is_on_cpu;
use crate::case::{Case, KINDS, Kind, check_all};

fn case(kind: Kind, precision: Precision, lengths: &[usize]) -> Case {
    let batch = if lengths.iter().product::<usize>() < 1 << 16 { 3 } else { 1 };
    Case { precision, batch, ..Case::new(kind, lengths) }
}

#[test]
fn every_kind_of_length_is_within_the_limits() {
    use Kind::*;
    let cases = [
        case(Forward, Single, &[1]),
        case(Backward, Single, &[4096]),
        case(Forward, Double, &[2 * 3 * 5 * 7 * 11]),
        case(Forward, Half, &[13 * 64]),
        // A prime whose predecessor is smooth, and one whose predecessor is twice a prime.
        case(Forward, Single, &[257]),
        case(Backward, Double, &[1019]),
        case(Forward, Single, &[1 << 18]),
        case(Backward, Double, &[100_003]),
        case(RealToComplex, Single, &[1 << 17]),
        case(ComplexToReal, Double, &[3 * 3 * 5 * 5 * 7 * 7 * 11]),
        // Real rows whose half length needs Rader's or Bluestein's convolution.
        case(RealToComplex, Single, &[2 * 97]),
        case(ComplexToReal, Double, &[2 * 97]),
        case(RealToComplex, Double, &[4 * 59]),
        case(ComplexToReal, Single, &[4 * 59]),
        // Real volumes that fit a block, whose rows mirror each other along two axes.
        case(RealToComplex, Single, &[3, 4, 10]),
        case(ComplexToReal, Double, &[4, 5, 8]),
        // Real rows that are not halved: copied, then moved along a row and down a column.
        case(ComplexToReal, Double, &[21]),
        case(ComplexToReal, Single, &[61]),
        case(RealToComplex, Single, &[7, 9]),
        case(ComplexToReal, Single, &[3, 4, 5]),
        case(ComplexToReal, Double, &[6, 2]),
        case(ComplexToReal, Single, &[3, 289]),
        case(ComplexToReal, Double, &[6, 17]),
        case(RealToComplex, Double, &[6, 17]),
        // Real convolutions with little to spare: 83 + 41 of 128 points, and 107 + 53 of 160.
        case(RealToComplex, Double, &[83]),
        case(ComplexToReal, Single, &[107]),
        case(RealToComplex, Single, &[107]),
    ];
    check_all(&cases, Case::check);
}

#[test]
#[ignore = "compiles thousands of kernels"]
fn every_length_to_4096_in_single_precision() {
    let kinds = [Kind::Forward, Kind::Backward].into_iter().cycle();
    let cases: Vec<_> =
        (1..=4096).zip(kinds).map(|(length, kind)| case(kind, Single, &[length])).collect();
    check_all(&cases, Case::check);
}

#[test]
#[ignore = "compiles a thousand kernels"]
fn a_sample_of_lengths_to_4096_in_every_type() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut cases = Vec::new();
    for precision in [Half, Single, Double] {
        for kind in KINDS {
            let lengths = (1..=16).chain((0..48).map(|_| random.usize(17..=4096)));
            cases.extend(lengths.map(|length| case(kind, precision, &[length])));
        }
    }
    check_all(&cases, Case::check);
}

#[test]
fn rows_that_a_cluster_shares_are_within_the_limits() {
    if is_on_cpu() {
        return;
    }
    let rows = [(Single, 1 << 15), (Single, 32_000), (Double, 1 << 14), (Double, 23_040)];
    let cases = rows.map(|(precision, length)| case(Kind::Backward, precision, &[length]));
    check_all(&cases, Case::check);
}

#[test]
#[ignore = "needs a GPU's speed"]
fn long_transforms_to_2_to_the_24() {
    let powers = [1 << 13, 1 << 14, 1 << 15, 1 << 16, 1 << 20, 1 << 22, 1 << 24];
    let smooth = [30_030, 1_000_000, 3_usize.pow(15), 5_usize.pow(9), 13_usize.pow(6)];
    let rough = [8191, 65_537, 17 * 4096, 2 * 500_009, 4093 * 4091, 16_777_213];
    let mut cases = Vec::new();
    for (index, length) in [&powers[..], &smooth, &rough].concat().into_iter().enumerate() {
        for (offset, precision) in [Half, Single, Double].into_iter().enumerate() {
            let kinds = [KINDS[(index + offset) % 2], KINDS[2 + (index + offset) % 2]];
            cases.extend(kinds.map(|kind| case(kind, precision, &[length])));
        }
    }
    check_all(&cases, |case| println!("{:.2e} {case:?}", case.check()));
}

#[test]
#[ignore = "needs a GPU's speed"]
fn large_planes_and_volumes() {
    let shapes: [&[usize]; 8] = [
        &[2048, 2048],
        &[1080, 1920],
        &[20_000, 24],
        &[6, 70_001],
        &[509, 1021],
        &[128, 128, 128],
        &[200, 180, 150],
        &[67, 101, 255],
    ];
    let mut cases = Vec::new();
    for (index, lengths) in shapes.into_iter().enumerate() {
        for (offset, kind) in KINDS.into_iter().enumerate() {
            let precision = [Single, Double, Half][(index + offset) % 3];
            cases.extend(
                [false, true].map(|in_place| Case { in_place, ..case(kind, precision, lengths) }),
            );
        }
    }
    check_all(&cases, Case::check);
}
