//! The tilings that suit a product.

use super::Block::{self, *};
use super::Gathered::{self, *};
use super::estimate::Estimator;
use super::repack::Repacking;
use super::{CHUNK_BYTES, GROUP_ROWS, LINE_BYTES, Tiling, WIDTH_UNIT, is_unaligned, tile_k};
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

/// A block, what it gathers, its left operand, and what its cluster may share.
const OUTLINES: [(Block, Gathered, usize, &[[bool; 2]]); 15] = [
    (Half, Neither, 0, &[NEITHER]),
    (Single, Neither, 0, &[NEITHER, A, B]),
    (Single, Neither, 1, &[A, B]),
    (Double, Neither, 0, &[NEITHER, A, B, BOTH]),
    (Double, Neither, 1, &[A, B, BOTH]),
    (Triple, Neither, 0, &[NEITHER, A, B]),
    (Triple, Neither, 1, &[NEITHER]),
    (Single, Left, 0, &[NEITHER]),
    (Single, Left, 1, &[NEITHER]),
    (Double, Left, 0, &[NEITHER]),
    (Double, Left, 1, &[NEITHER]),
    (Half, Both, 0, &[NEITHER]),
    (Half, Both, 1, &[NEITHER]),
    (Double, Both, 0, &[NEITHER]),
    (Double, Both, 1, &[NEITHER]),
];

/// For each outline, its best width with k whole, and with k split.
pub fn choices(shape: &Shape, arithmetic: Arithmetic, device: &Description) -> Vec<Choice> {
    // TF32 that runs across is only read without a copy as the left operand.
    let is_mirrored = arithmetic.input[0] == Input::Tf32 && shape.k_major == [true, false];
    let mut choices = Vec::new();
    for outline in outlines(shape, arithmetic, device, usize::from(is_mirrored)) {
        let estimator = Estimator::of(outline, shape, arithmetic, device);
        let tilings = || {
            let all = widths(outline, shape).map(without_rare_kernels);
            all.filter(|&it| earns_a_kernel(it, shape, arithmetic))
        };
        let whole = tilings().map(|it| estimator.choice(it, Split::whole(shape.k)));
        let split = tilings().filter(|&it| earns_a_split(it, shape, arithmetic));
        let split = split.filter_map(|it| estimator.choice_with_split(it));
        let sooner = |a: &Choice, b: &Choice| a.clocks.total_cmp(&b.clocks);
        choices.extend(whole.min_by(sooner).into_iter().chain(split.min_by(sooner)));
    }
    choices
}

/// Then a sweep of n needs the kernels that gather too, and has room for fewer others.
fn has_unaligned(shape: &Shape) -> bool {
    is_unaligned(shape, 0) || is_unaligned(shape, 1)
}

/// A sweep of n must get by with few kernels, so those that seldom gain much are left out.
fn earns_a_kernel(tiling: Tiling, shape: &Shape, arithmetic: Arithmetic) -> bool {
    let (is_aligned, is_wide) = (!has_unaligned(shape), tiling.is_wide());
    // Where B runs across, its alignment may change with n.
    let stays_aligned = is_aligned && shape.k_major[1];
    // That takes three kernels for each size of cluster.
    let has_left_in_registers = tiling.has_left_in_registers(shape, arithmetic);
    let is_tf32 = arithmetic.input[0] == Input::Tf32;
    match (tiling.block, tiling.gathered, tiling.cluster()) {
        // Gathering an operand more than twice seldom beats copying it.
        (_, Left, _) if is_wide && shape.rows(tiling.right()) > 2 * tiling.width => false,
        (_, Left | Both, _) => is_unaligned(shape, usize::from(shape.n > shape.m)),
        (Single, _, 2) => stays_aligned || (is_aligned && (is_tf32 || tiling.left == 1)),
        (Double, _, 1) => is_aligned || !is_wide,
        (Double, _, 2) if is_wide || is_tf32 => true,
        (Double, _, 2) if tiling.left == 0 => stays_aligned,
        (Double, _, 2) if stays_aligned && arithmetic.input[0].bytes() == 2 => shape.m <= shape.n,
        (Double, _, 2) => shape.m <= shape.n.min(2 * GROUP_ROWS),
        (Double, _, 4) if has_left_in_registers => false,
        // The operand that runs along k goes on the left, and the other one is copied.
        (Double, _, 4) if is_tf32 && shape.k_major[0] != shape.k_major[1] => is_aligned && !is_wide,
        (Double, _, 4) => tiling.left == 0 && (is_aligned || !is_wide),
        (Triple, _, 1) => shape.members > 1,
        _ => true,
    }
}

/// Partial sums have their own type, and so a split k has its own kernels.
fn earns_a_split(tiling: Tiling, shape: &Shape, arithmetic: Arithmetic) -> bool {
    let has_room = !has_unaligned(shape) || arithmetic.input[0] == Input::Tf32;
    match (tiling.block, tiling.gathered, tiling.cluster()) {
        (Half, Neither, _) | (Single, Left, _) => false,
        (Double, Neither, 1) => !tiling.is_wide(),
        (Double, _, 2) => tiling.is_wide() && tiling.left == 1 && has_room,
        (Triple, _, 1) => has_room,
        (Triple, ..) | (.., 1) => true,
        _ => false,
    }
}

/// A wide tile that gathers would need a second kernel for the odd multiples of 16.
fn without_rare_kernels(tiling: Tiling) -> Tiling {
    const EVEN: i64 = 2 * WIDTH_UNIT;
    match tiling.gathered == Left && tiling.is_wide() {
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
    const SHORT_SIDE: i64 = 64;
    let [shorter, longer] = [shape.m.min(shape.n), shape.m.max(shape.n)];
    // Its matrices may be aligned though the host cannot tell.
    let has_tables = shape.alignment.iter().any(|it| matches!(it, Alignment::Likely(_)));
    // Tiles would be mostly empty.
    let is_thin = 2 * shape.k <= tile_k(arithmetic) && 2 * shorter <= GROUP_ROWS;
    // Copies would be read just once. But where B runs across, each alignment of n is a kernel.
    let short_side = if shape.k_major == NEITHER { SHORT_SIDE / 2 } else { SHORT_SIDE };
    let wastes_a_copy = match arithmetic.input[0].bytes() {
        // Unaligned bytes are so slow to load that any copy pays.
        1 if has_unaligned(shape) => false,
        1 => shorter <= short_side && !shape.k_major[usize::from(shape.n > shape.m)],
        4 => longer <= SHORT_SIDE && is_unaligned(shape, 0) && is_unaligned(shape, 1),
        _ => false,
    };
    has_tables || is_thin || wastes_a_copy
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
    for (block, gathered, left, sharings) in OUTLINES {
        for shares in sharings {
            let (left, shares) = (left ^ mirror, [shares[mirror], shares[1 - mirror]]);
            let width = block.widest(gathered);
            let outline = Tiling { block, gathered, left, width, shares, realigned: None };
            if !suits(outline, shape, arithmetic) {
                continue;
            }
            outlines.push(outline);
            let straddles = shape.line_alignment[smaller] < LINE_BYTES;
            let is_repacked = Repacking::of(outline, shape, arithmetic).copies(smaller);
            if straddles && !is_repacked && !outline.gathers(smaller) {
                outlines.push(Tiling { realigned: Some(smaller), ..outline });
            }
        }
    }
    outlines.retain(|&outline| Repacking::of(outline, shape, arithmetic).is_possible());
    outlines
}

fn suits(outline: Tiling, shape: &Shape, arithmetic: Arithmetic) -> bool {
    let (rows, tile) = (shape.rows(outline.left), outline.tile()[outline.left]);
    let has_work = rows > outline.job()[outline.left] - tile;
    let suits_block = outline.block != Triple || {
        // Three groups have no registers to spare for an operand. And without a cluster they earn
        // their place only where two would need a second tile.
        let covers = (tile - GROUP_ROWS + 1..=tile).contains(&rows);
        !outline.has_left_in_registers(shape, arithmetic) && (outline.cluster() > 1 || covers)
    };

    let gathered = || (0..2).filter(|&operand| outline.gathers(operand));
    let repacks = |operand| Repacking::of(outline, shape, arithmetic).copies(operand);
    // With one step to a task, the portable kernel is better at tables of aligned matrices.
    let gains = |operand: usize| {
        let alignment = shape.alignment[operand];
        let has_steps = shape.k > tile_k(arithmetic);
        (if has_steps { alignment.certain() } else { alignment.likely() }) < CHUNK_BYTES
    };
    let suits_gathering =
        outline.gathered == Neither || (gathered().any(gains) && !gathered().any(repacks));
    has_work && suits_block && suits_gathering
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
