//! Every kind of block of Hopper's kernel.

use rosehip::blas::gemm::choice::{Choice, Method};
use rosehip::blas::gemm::hopper::Block::{self, *};
use rosehip::blas::gemm::hopper::Gathered::{self, *};
use rosehip::blas::gemm::hopper::Tiling;
use rosehip::blas::gemm::split::Split;
use rosehip::blas::modes::Op::{self, Transpose};
use rosehip::gpu::{Device, MatrixUnits};

use super::exact::{Placing, Problem};
use crate::prelude::*;

/// A whole number of steps in every type.
const SPLIT_DEPTH: i64 = 256;

type Kind = (Block, Gathered);
const KINDS: [Kind; 8] = [
    (Half, Neither),
    (Single, Neither),
    (Double, Neither),
    (Triple, Neither),
    (Single, Left),
    (Double, Left),
    (Half, Both),
    (Double, Both),
];

impl Problem {
    /// Each block at its narrowest, at its widest, and at widths that end within a parcel.
    fn choices(self, kinds: &[Kind]) -> Vec<Choice> {
        let (neither, a, b, both) = ([false; 2], [true, false], [false, true], [true; 2]);
        let outlines = match self.placing {
            Placing::Aligned => vec![
                ((Half, Neither), 0, neither),
                ((Single, Neither), 1, a),
                ((Double, Neither), 0, both),
                ((Double, Neither), 1, b),
                ((Double, Neither), 1, both),
                ((Triple, Neither), 0, b),
                ((Triple, Neither), 1, neither),
            ],
            _ => vec![
                ((Double, Left), 0, neither),
                ((Half, Both), 1, neither),
                ((Double, Left), 1, neither),
                ((Single, Left), 0, neither),
                ((Half, Both), 0, neither),
                ((Double, Both), 0, neither),
                ((Double, Both), 1, neither),
                ((Single, Neither), 0, a),
                ((Double, Neither), 1, a),
            ],
        };
        let k = self.sizes[2] as i64;
        let mut choices = Vec::new();
        for (turn, (kind @ (block, gathered), left, shares)) in outlines.into_iter().enumerate() {
            let widest = block.widest(gathered);
            let widths = [16, 80, 144, widest].into_iter().filter(|&it| it <= widest);
            for width in widths.filter(|_| kinds.contains(&kind)) {
                let realigned = (width == 80 && gathered == Neither).then_some(left);
                let tiling = Tiling { block, gathered, left, width, shares, realigned };
                let split = (turn < 2).then(|| Split::evenly(k, SPLIT_DEPTH, 2));
                let splits = [Split::whole(k)].into_iter().chain(split);
                let method = Method::Hopper(tiling);
                choices.extend(splits.map(|split| Choice { method, split, clocks: 0.0 }));
            }
        }
        choices
    }

    fn check(self, kinds: &[Kind]) {
        let choices = self.choices(kinds);
        if !choices.is_empty() && has_wgmma() {
            self.check_by(|_, _| choices.clone());
        }
    }
}

fn has_wgmma() -> bool {
    let has = Device::current().unwrap().description().matrix_units == MatrixUnits::Wgmma;
    if !has {
        eprintln!("skipped: this device has no wgmma");
    }
    has
}

fn problems(members: usize) -> [Problem; 17] {
    use Placing::*;
    let (tn, nn) = ([Transpose, Op::None], [Op::None; 2]);
    let (nt, tt) = ([Op::None, Transpose], [Transpose; 2]);
    let (even, odd) = ([296, 280, 328], [291, 283, 333]);
    let scalars = &[[2.0, 0.0], [2.0, 3.0], [0.0, 3.0]];
    [
        ([H, H], tn, Aligned, even),
        ([Bf, Bf], nt, Aligned, even),
        ([S, S], nn, Aligned, even),
        ([S, S], tt, Aligned, [292, 9, 300]),
        ([I8, I32], nn, Aligned, even),
        ([H, H], nt, Odd, odd),
        ([Bf, Bf], tn, Odd, [77, 283, 333]),
        ([S, S], nt, Odd, odd),
        ([S, S], nn, Odd, [291, 5, 320]),
        ([S, S], tn, Odd, odd),
        ([I8, I32], tn, Odd, odd),
        ([H, S], nn, InTable, odd),
        ([H, H], nt, OddInTable, odd),
        // Tiles end within a box, the first or a later one.
        ([H, H], nt, Aligned, [24, 88, 200]),
        ([S, S], nn, Aligned, [44, 72, 100]),
        // A chunk spans several columns, and the last whole step ends as near the end as it may.
        ([H, H], nt, Packed, [1, 3, 336]),
        ([H, H], nt, Packed, [3, 1, 335]),
    ]
    .map(|(elements, ops, placing, sizes)| Problem {
        elements,
        ops,
        placing,
        sizes,
        members,
        scalars,
    })
}

/// Blocks get several tasks each, and in the long batches more than 32.
#[test]
#[ignore = "needs a Hopper GPU"]
fn every_block_is_exact() {
    let problems = problems(45);
    let long_batch = |like: usize| Problem { sizes: [24, 40, 72], members: 9000, ..problems[like] };
    std::thread::scope(|scope| {
        for problem in problems.into_iter().chain([0, 5].map(long_batch)) {
            scope.spawn(move || problem.check(&KINDS));
        }
    });
}

/// Unaligned results are slow to leave, so one block of a cluster often ends well before the other.
#[test]
#[ignore = "needs a Hopper GPU"]
fn no_block_signals_one_that_has_left() {
    let like = problems(1)[5];
    let (ops, scalars) = ([Transpose; 2], &[[2.0, 0.0]; 8]);
    Problem { ops, sizes: [64, 256, 64], members: 939, scalars, ..like }
        .check(&[(Double, Neither)]);
}

/// Small enough for compute-sanitizer, which can take each in a process of its own.
mod few_members {
    use super::*;

    fn check(kind: Kind) {
        let smaller = |side: usize| if side > 200 { side - 144 } else { side };
        // A beta of zero has kernels of its own.
        let scalars = &[[2.0, 3.0], [2.0, 0.0]];
        let shrunk = |problem: Problem| {
            let [m, n, k] = problem.sizes;
            Problem { sizes: [smaller(m), smaller(n), k], scalars, ..problem }
        };
        // racecheck loses track of launches from several threads.
        problems(1).map(shrunk).into_iter().for_each(|problem| problem.check(&[kind]));
    }

    macro_rules! test_each {
        ($($name:ident: $kind:expr,)+) => {$(
            #[test]
            #[ignore = "needs a Hopper GPU"]
            fn $name() {
                check($kind);
            }
        )+};
    }
    test_each! {
        half: (Half, Neither),
        single: (Single, Neither),
        double: (Double, Neither),
        triple: (Triple, Neither),
        single_gathering_one: (Single, Left),
        double_gathering_one: (Double, Left),
        half_gathering_both: (Half, Both),
        double_gathering_both: (Double, Both),
    }
}
