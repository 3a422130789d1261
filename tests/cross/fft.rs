//! The kernels of a few transforms, which between them use each strategy.

use rosehip::fft::Kind::{Complex, ComplexToReal, RealToComplex};
use rosehip::fft::Precision::{Double, Half, Single};
use rosehip::fft::{Kind, Layout, Options, Placement, Precision, Problem, Recipe, Shape};
use rosehip::gpu::{Description, Vendor};

use crate::case::Case;

const TRANSFORMS: &[(Kind, Precision, &[u64])] = &[
    (Complex, Single, &[4096]),
    (Complex, Double, &[1001]),
    (Complex, Half, &[16]),
    (RealToComplex, Single, &[360]),
    (ComplexToReal, Double, &[512]),
    // Rader, Bluestein and four-step.
    (Complex, Single, &[127]),
    (Complex, Single, &[263]),
    (Complex, Single, &[PIPELINED_LENGTH]),
    // Where shared memory is 64 KiB, one or both are held in registers. Else their tiles prefetch.
    (Complex, Single, &[10_000]),
    (Complex, Single, &[1 << 14]),
    // Odd real rows in one tile, and columns in bundles.
    (ComplexToReal, Single, &[7, 9]),
    (Complex, Single, &[3, 67]),
];

/// Its two passes share a kernel on every device.
const PIPELINED_LENGTH: u64 = 1 << 17;

/// Enough to fill any GPU, which is what the kernels are tuned for.
const POINTS: u64 = 1 << 26;

pub fn cases(device: &Description) -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    // A tile that a cluster shares, where there are any.
    let nvidias = [(Complex, Double, &[1 << 14][..])];
    let nvidias = nvidias.iter().filter(|_| device.vendor == Vendor::Nvidia);
    for &(kind, precision, lengths) in TRANSFORMS.iter().chain(nvidias) {
        let recipe = Recipe::choose(&batch_of(kind, precision, lengths), device).unwrap();
        for (place, variant) in recipe.variants().into_iter().enumerate() {
            if cases.iter().all(|case| case.variant != variant) {
                let hands_over = lengths == [PIPELINED_LENGTH] && place == 0;
                cases.push(if hands_over {
                    Case::from(variant).handing_over()
                } else {
                    variant.into()
                });
            }
        }
    }
    cases
}

fn batch_of(kind: Kind, precision: Precision, lengths: &[u64]) -> Problem {
    let batch = POINTS / lengths.iter().product::<u64>();
    let shape = Shape { lengths: lengths.to_vec(), batch, kind, precision, layout: Layout::Packed };
    shape.problem(Placement::OutOfPlace, &Options::default())
}
