//! The tilings that suit a product.

use super::Block::{self, *};
use super::estimate::Estimator;
use super::repack::Repacking;
use super::{CHUNK_BYTES, GROUP_ROWS, LINE_BYTES, Tiling, WIDTH_UNIT, tile_k};
use crate::blas::counting::divide_up;
use crate::blas::gemm::arithmetic::{Arithmetic, Family, Input};
use crate::blas::gemm::choice::Choice;
use crate::blas::gemm::split::Split;
use crate::blas::gemm::{Alignment, Shape};
use crate::gpu::{Description, MatrixUnits};

const NEITHER: [bool; 2] = [false, false];
const A: [bool; 2] = [true, false];
const B: [bool; 2] = [false, true];
const BOTH: [bool; 2] = [true, true];

/// A block, its left operand, and what its cluster may share. Each size of cluster is a kernel, and
/// so is a split k, so these are just the ones that earn their place.
const OUTLINES: [(Block, usize, &[[bool; 2]]); 8] = [
    (Half, 0, &[NEITHER]),
    (Single, 0, &[NEITHER, A, B]),
    (Single, 1, &[A, B]),
    (Double, 0, &[NEITHER, A, B, BOTH]),
    (Double, 1, &[A, B]),
    (Triple, 0, &[A, B]),
    (Gathering, 0, &[NEITHER]),
    (Gathering, 1, &[NEITHER]),
];

/// For each outline, its best width with k whole, and with k split.
pub fn choices(shape: &Shape, arithmetic: Arithmetic, device: &Description) -> Vec<Choice> {
    // TF32 that runs across is only read without a copy as the left operand.
    let is_mirrored = arithmetic.input[0] == Input::Tf32 && shape.k_major == [true, false];
    let mut choices = Vec::new();
    for outline in outlines(shape, arithmetic, device, usize::from(is_mirrored)) {
        // An operand in registers takes three kernels for each size of cluster.
        if outline.shares == BOTH && outline.has_left_in_registers(shape, arithmetic) {
            continue;
        }
        let estimator = Estimator::of(outline, shape, arithmetic, device);
        let tilings = || widths(outline, shape).map(without_rare_kernels);
        let whole = tilings().map(|it| estimator.choice(it, Split::whole(shape.k)));
        let split = tilings().filter_map(|it| estimator.choice_with_split(it));
        let sooner = |a: &Choice, b: &Choice| a.clocks.total_cmp(&b.clocks);
        choices.extend(whole.min_by(sooner).into_iter().chain(split.min_by(sooner)));
    }
    choices
}

/// A wide tile that gathers would need a second kernel for the odd multiples of 16.
fn without_rare_kernels(tiling: Tiling) -> Tiling {
    const EVEN: i64 = 2 * WIDTH_UNIT;
    match tiling.block == Gathering && tiling.is_wide() {
        true => Tiling { width: divide_up(tiling.width, EVEN) * EVEN, ..tiling },
        false => tiling,
    }
}

/// All that [`choices`] gives with any estimates, and so all that a tuning file can name.
pub fn every_choice(shape: &Shape, arithmetic: Arithmetic, device: &Description) -> Vec<Choice> {
    let mut choices = Vec::new();
    for outline in (0..2).flat_map(|mirror| outlines(shape, arithmetic, device, mirror)) {
        let estimator = Estimator::of(outline, shape, arithmetic, device);
        for tiling in widths(outline, shape).flat_map(|it| [it, without_rare_kernels(it)]) {
            choices.push(estimator.choice(tiling, Split::whole(shape.k)));
            choices.extend(estimator.choice_with_split(tiling));
        }
    }
    choices
}

/// Whether the portable kernel can be the faster.
pub fn may_lose(shape: &Shape, arithmetic: Arithmetic) -> bool {
    const LONG_SIDE: i64 = 1 << 15;
    const SHORT_SIDE: i64 = 64;
    let is_unaligned = [0, 1].map(|operand| shape.alignment[operand].certain() < CHUNK_BYTES);
    let is_narrow = shape.types.stored[0].bytes() < 4;
    // Its matrices may be aligned though the host cannot tell.
    let has_tables = shape.alignment.iter().any(|it| matches!(it, Alignment::Likely(_)));
    // Tiles would be mostly empty. But it copies unaligned narrow elements one by one, which over a
    // long side costs more.
    let is_thin = 2 * shape.k <= tile_k(arithmetic) && 2 * shape.m.min(shape.n) <= GROUP_ROWS;
    let is_slow =
        |operand: usize| is_narrow && is_unaligned[operand] && shape.rows(operand) >= LONG_SIDE;
    // Only one operand can be gathered, and a copy of the other would be read just once.
    let wastes_a_copy = !is_narrow && is_unaligned == BOTH && shape.m.max(shape.n) <= SHORT_SIDE;
    has_tables || wastes_a_copy || (is_thin && !is_slow(0) && !is_slow(1))
}

fn applies(shape: &Shape, arithmetic: Arithmetic, device: &Description) -> bool {
    /// The kernel counts in 32 bits, with room to step past the end.
    const LONGEST: i64 = 1 << 30;
    let most_jobs = (shape.m / WIDTH_UNIT + 1)
        .saturating_mul(shape.n / WIDTH_UNIT + 1)
        .saturating_mul(shape.members);
    device.matrix_units == MatrixUnits::Wgmma
        && arithmetic.family == Family::Mma
        && arithmetic.sum_bytes() == 4
        && shape.is_plain()
        && [shape.m, shape.n, shape.k, most_jobs].iter().all(|it| (1..LONGEST).contains(it))
}

/// Tilings at their widest. With a `mirror` of 1, A and B change places.
fn outlines(
    shape: &Shape,
    arithmetic: Arithmetic,
    device: &Description,
    mirror: usize,
) -> Vec<Tiling> {
    let mut outlines = Vec::new();
    if !applies(shape, arithmetic, device) {
        return outlines;
    }
    let smaller = usize::from(shape.n < shape.m);
    for (block, left, sharings) in OUTLINES {
        for shares in sharings {
            let (left, shares) = (left ^ mirror, [shares[mirror], shares[1 - mirror]]);
            let outline = Tiling { block, left, width: block.widest(), shares, realigned: None };
            let repacks = |operand| Repacking::of(outline, shape, arithmetic).copies(operand);
            let has_work = shape.rows(left) > outline.job()[left] - outline.tile()[left];
            let is_unaligned = matches!(shape.alignment[left], Alignment::Certain(..CHUNK_BYTES));
            // Three groups have no registers to spare for an operand.
            let spills = block == Triple && outline.has_left_in_registers(shape, arithmetic);
            if !has_work || spills || (block == Gathering && (repacks(left) || !is_unaligned)) {
                continue;
            }
            outlines.push(outline);
            let straddles = shape.line_alignment[smaller] < LINE_BYTES;
            if straddles && !repacks(smaller) && !outline.gathers(smaller) {
                outlines.push(Tiling { realigned: Some(smaller), ..outline });
            }
        }
    }
    outlines.retain(|&outline| Repacking::of(outline, shape, arithmetic).is_possible());
    outlines
}

/// The narrowest for each number of jobs across, so long as it leaves no block idle.
fn widths(outline: Tiling, shape: &Shape) -> impl Iterator<Item = Tiling> {
    let (rows, blocks) = (shape.rows(outline.right()), 1 + i64::from(outline.shares[outline.left]));
    let across = move |width: i64| divide_up(rows, blocks * width);
    let suits = move |&width: &i64| {
        let is_narrowest = width == WIDTH_UNIT || across(width) < across(width - WIDTH_UNIT);
        is_narrowest && rows > (blocks - 1) * width
    };
    let widths = (1..=outline.width / WIDTH_UNIT).map(|units| units * WIDTH_UNIT);
    widths.filter(suits).map(move |width| Tiling { width, ..outline })
}
