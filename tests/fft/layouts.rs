//! Seeded random transforms over type, rank, length, layout and placement.

use std::ops::Range;

use fastrand::Rng;
use rosehip_harness::fft::Precision;
use rosehip_harness::in_own_process;

use crate::case::{Case, Embedding, HARSH, KINDS, Kind, Side, check_all};

const MOST_POINTS: usize = 1 << 18;

#[test]
fn random_transforms_match_the_reference() {
    in_own_process(HARSH, || check_seeds(0..24));
}

#[test]
#[ignore = "compiles thousands of kernels"]
fn many_more_random_transforms_match_the_reference() {
    in_own_process(HARSH, || check_seeds(24..1000));
}

/// These are the shapes whose tiles take odd real rows whole, or bundles of a few lines.
#[test]
#[ignore = "compiles hundreds of kernels"]
fn small_planes_and_volumes_match_the_reference() {
    let cases = (0..120).map(|seed| {
        let random = &mut Rng::with_seed(seed);
        let rank = random.usize(2..=3);
        let length = |_| random.choice([2, 3, 4, 5, 7, 9, 15, 17, 35, 53]).unwrap();
        let lengths: Vec<_> = (0..rank).map(length).collect();
        random_case_of(random, &lengths, MOST_POINTS / lengths.iter().product::<usize>())
    });
    in_own_process(HARSH, || check_all(&cases.collect::<Vec<_>>(), Case::check));
}

#[test]
fn inputs_may_overlap() {
    let side = |stride, distance| Embedding { lengths: vec![16], stride, distance };
    for input in [side(1, 4), side(0, 1)] {
        let embeddings = Some([input, side(1, 16)]);
        Case { batch: 9, embeddings, ..Case::new(Kind::Forward, &[16]) }.check();
    }
}

#[test]
fn a_transform_in_place_may_transpose() {
    let (length, batch) = (16, 1000);
    let side = |stride, distance| Embedding { lengths: vec![length], stride, distance };
    let embeddings = Some([side(1, length), side(batch, 1)]);
    Case { batch, embeddings, in_place: true, ..Case::new(Kind::Forward, &[length]) }.check();
}

/// Such a plane fits a block in the caller's layouts, but not with scratch on one side.
#[test]
fn a_small_real_plane_in_place_may_have_unpadded_rows() {
    let side =
        |lengths: [usize; 2], distance| Embedding { lengths: lengths.into(), stride: 1, distance };
    let planes = [
        (Kind::ComplexToReal, [8, 4], [side([8, 3], 1), side([8, 4], 32)]),
        (Kind::ComplexToReal, [3, 20], [side([3, 11], 1), side([3, 21], 63)]),
        (Kind::RealToComplex, [64, 1], [side([64, 2], 384), side([67, 2], 134)]),
    ];
    for (kind, lengths, sides) in planes {
        Case { embeddings: Some(sides), in_place: true, ..Case::new(kind, &lengths) }.check();
    }
}

fn check_seeds(seeds: Range<u64>) {
    let cases: Vec<_> = seeds.map(|seed| random_case(&mut Rng::with_seed(seed))).collect();
    check_all(&cases, Case::check);
}

pub fn random_case(random: &mut Rng) -> Case {
    let rank = random.choice([1, 1, 2, 3]).unwrap();
    let mut room = MOST_POINTS;
    let mut lengths: Vec<_> = (0..rank).map(|_| random_length(random, &mut room)).collect();
    random.shuffle(&mut lengths);
    random_case_of(random, &lengths, room)
}

pub fn random_case_of(random: &mut Rng, lengths: &[usize], most_batch: usize) -> Case {
    let mut case = Case {
        precision: random.choice([Precision::Half, Precision::Single, Precision::Double]).unwrap(),
        batch: random.choice([1, 2, 3, 17, 100]).unwrap().min(most_batch),
        in_place: random.bool(),
        scale: random.choice([1.0, 1.0, -0.375]).unwrap(),
        is_misaligned: random.u8(..4) == 0,
        ..Case::new(random.choice(KINDS).unwrap(), lengths)
    };
    case.embeddings = match random.u8(..4) {
        0 => None,
        1 | 2 if case.in_place => Some(sharing_rows(random, &case)),
        _ => Some(
            [Side::Input, Side::Output]
                .map(|side| random_embedding(random, case.held(side), case.batch)),
        ),
    };
    case
}

/// A tiny, power-of-two, smooth or arbitrary length, which it takes out of `room`.
fn random_length(random: &mut Rng, room: &mut usize) -> usize {
    let limit = (*room).min(random.choice([20, 300, 5000, 100_000]).unwrap());
    let mut product_of = |factors: &[usize]| {
        let grow = |length: &usize| Some(length * random.choice(factors).unwrap());
        std::iter::successors(Some(1), grow).take_while(|&length| length <= limit).last().unwrap()
    };
    let candidates = [product_of(&[2, 4]), product_of(&[2, 2, 3, 3, 5, 7, 11, 13])];
    let length = match random.usize(..8) {
        0 => random.usize(1..=limit.min(3)),
        1..=4 => random.choice(candidates).unwrap(),
        _ => random.usize(1..=limit),
    };
    *room /= length;
    length
}

pub fn random_embedding(random: &mut Rng, held: Vec<usize>, batch: usize) -> Embedding {
    let lengths: Vec<_> =
        held.iter().map(|length| length + random.choice([0, 0, 1, 3]).unwrap()).collect();
    let stride = random.choice([1, 1, 2, 3]).unwrap();
    let size = stride * lengths.iter().product::<usize>();
    match random.u8(..4) {
        0 => Embedding { lengths, stride: batch * stride, distance: 1 },
        1 => Embedding { lengths, stride, distance: 0 },
        _ => Embedding { lengths, stride, distance: size + random.usize(..3) },
    }
}

/// The layouts of a transform in place as callers usually have them: row upon row.
fn sharing_rows(random: &mut Rng, case: &Case) -> [Embedding; 2] {
    let complex_side = if case.is_real(Side::Input) { Side::Output } else { Side::Input };
    let complex = loop {
        let embedding = random_embedding(random, case.held(complex_side), case.batch);
        if case.is_complex() || embedding.distance > 1 {
            break embedding;
        }
    };
    let mut real = Embedding { distance: 2 * complex.distance, ..complex.clone() };
    *real.lengths.last_mut().unwrap() *= 2;
    [Side::Input, Side::Output]
        .map(|side| if case.is_real(side) { &real } else { &complex }.clone())
}
