//! A tuning file can turn any of the planner's knobs together, and every mix must be right.

use fastrand::Rng;
use rayon::prelude::*;
use rosehip::fft::Kind::{Complex, ComplexToReal, RealToComplex};
use rosehip::fft::tuned::{self, KNOBS};
use rosehip::fft::{Precision, Problem};
use rosehip::gpu::{Description, Device};
use rosehip::tuning::Pick;

use crate::strategies::{error_of, interleaved, packed};

/// One of each strategy.
const LENGTHS: [&[u64]; 16] = [
    &[60],
    &[47],
    &[999],
    &[1009],
    &[1394],
    &[4096],
    &[4099],
    &[16384],
    &[44100],
    &[65537],
    &[1 << 18],
    &[32, 32],
    &[120, 250],
    &[16, 16, 16],
    &[40, 36, 50],
    &[37, 512],
];
const POINTS: u64 = 1 << 19;
/// A cache this small gives such problems their pipelines.
const CACHE_BYTES: u64 = 2 << 20;

fn random_problem(random: &mut Rng) -> Problem {
    let kind = random.choice([Complex, Complex, RealToComplex, ComplexToReal]).unwrap();
    let lengths = random.choice(LENGTHS).unwrap();
    let batch = random.choice([1, POINTS / lengths.iter().product::<u64>()]).unwrap();
    let layout = match *lengths {
        [length] if random.u8(..4) == 0 => interleaved(kind, length, batch, batch),
        _ => packed(kind, lengths, batch),
    };
    let precisions = [Precision::Half, Precision::Single, Precision::Single, Precision::Double];
    Problem { precision: random.choice(precisions).unwrap(), in_place: random.bool(), ..layout }
}

fn random_pick(random: &mut Rng) -> Pick {
    KNOBS.iter().fold(Pick::default(), |pick, knob| match random.u8(..3) {
        0 => pick.with(knob.name, random.choice(knob.values).unwrap()),
        _ => pick,
    })
}

#[test]
fn every_mix_of_knobs_plans_within_the_devices_limits() {
    for seed in 0..300 {
        let mut random = Rng::with_seed(seed);
        let architecture =
            random.choice(["gfx906", "gfx942", "gfx950", "gfx1100", "sm_80", "sm_90"]);
        let device = Description::typical(architecture.unwrap()).unwrap();
        let device = Description { last_level_cache: CACHE_BYTES, ..device };
        let (problem, pick) = (random_problem(&mut random), random_pick(&mut random));
        assert!(tuned::recipe(&problem, &device, &pick).is_some(), "{pick} on {problem:?}");
    }
}

#[test]
#[ignore = "a sweep of several hundred kernels"]
fn every_mix_of_knobs_is_right() {
    let device = Device::current().unwrap().description();
    let device = Description { last_level_cache: CACHE_BYTES, ..device.clone() };
    (0..150).into_par_iter().for_each(|seed| {
        let mut random = Rng::with_seed(seed);
        let (problem, pick) = (random_problem(&mut random), random_pick(&mut random));
        let error = error_of(&problem, &tuned::recipe(&problem, &device, &pick).unwrap());
        let limit = match problem.precision {
            Precision::Half => 1e-3,
            Precision::Single => 1e-6,
            Precision::Double => 2e-15,
        };
        assert!(error < limit, "an error of {error:e} from {pick} on {problem:?}");
        println!("seed {seed}: {error:.1e}");
    });
}
