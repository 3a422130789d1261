//! One transform on several devices, and the check of its result.

use std::ops::Range;

use fastrand::Rng;
use rosehip_harness::fft::Precision;
use rosehip_harness::succeed;

use super::descriptor::*;
use super::{devices, plan_on};
use crate::api::Plan;
use crate::case::{Case, KINDS, Side};
use crate::layouts::random_embedding;

#[derive(Debug)]
pub struct Run {
    pub case: Case,
    pub devices: Vec<i32>,
    /// The input's sub-format, then the output's unless it is in place.
    pub formats: Vec<i32>,
}

impl Run {
    pub fn new(case: Case, device_count: usize, formats: &[i32]) -> Self {
        Self { case, devices: devices(device_count), formats: formats.to_vec() }
    }

    pub fn check(&self) {
        let outcome =
            std::panic::catch_unwind(|| self.check_with(&plan_on(&self.devices, &self.case)));
        assert!(outcome.is_ok(), "{self:?}");
    }

    pub fn check_with(&self, plan: &Plan) {
        let case = &self.case;
        let descriptors: Vec<_> =
            self.formats.iter().map(|&it| Descriptor::new(plan, it)).collect();
        let (input, output) = (&descriptors[0], descriptors.last().unwrap());
        let values = input.fill(plan, case);
        succeed!("hipfftXtExecDescriptor", plan, input, output, case.direction());
        case.assert_close(&output.values(plan, case, Side::Output), &case.expected(&values));
        if descriptors.len() == 2 {
            // The descriptor of a complex input comes back in the layout of the output.
            let side = if case.is_complex() { Side::Output } else { Side::Input };
            assert!(input.values(plan, case, side) == values, "the input changed");
        }
    }
}

/// Few lengths, as each costs kernels, with any devices and formats, which cost none.
pub fn random_runs(seeds: Range<u64>, shapes: &[(&[usize], Precision)]) -> Vec<Run> {
    let run = |seed| {
        let mut random = Rng::with_seed(seed);
        let &(lengths, precision) = random.choice(shapes).unwrap();
        let mut case = Case {
            precision,
            batch: random.choice([1, 1, 1, 1, 1, 5, 70]).unwrap(),
            scale: random.choice([1.0, 0.5]).unwrap(),
            ..Case::new(random.choice(KINDS).unwrap(), lengths)
        };
        if random.u8(..4) == 0 {
            let embed = |side| random_embedding(&mut random, case.held(side), case.batch);
            case.embeddings = Some([Side::Input, Side::Output].map(embed));
        }
        let mut devices = devices(random.choice([1, 2, 2, 3, 3, 7, 7, 64]).unwrap());
        random.shuffle(&mut devices);
        if random.bool() {
            devices[0] = devices[devices.len() - 1];
        }
        let mut format =
            |natural| random.choice([natural, natural, SHUFFLED, INPUT_SHUFFLED]).unwrap();
        let formats = [vec![format(INPLACE)], vec![format(INPUT), format(OUTPUT)]];
        Run { case, devices, formats: random.choice(formats).unwrap() }
    };
    seeds.map(run).collect()
}
