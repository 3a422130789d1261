//! Copies of the operands that Hopper's copy engine and wgmma cannot take as they are. A copy costs
//! far less than a large product loses without those.

use bytemuck::{Pod, Zeroable};

use super::arithmetic::{Arithmetic, Precision};
use super::{Operand, Product, Shape};
use crate::blas::prelude::*;
use crate::jit::{Program, Variant};
use crate::program;

static REPACK: Program =
    program!("gemm_repack", ["../operands.hip", "kernels/narrow.hip", "kernels/repack.hip"]);
const THREADS: u32 = 256;
const SIDE: i64 = 64;
const LINE_BYTES: i64 = 128;
pub const MOST_SCRATCH_BYTES: i64 = 128 << 20;
/// A product whose copies are too large is cut up, but not into pieces smaller than this.
const SMALLEST_PIECE: i64 = 2048;

/// wgmma transposes only 16-bit elements.
fn is_needed(shape: &Shape, arithmetic: Arithmetic, operand: usize) -> bool {
    shape.alignment[operand].certain() < 16
        || !arithmetic.is_verbatim(shape.types, operand)
        || (!shape.k_major[operand] && arithmetic.staged[operand].bytes() != 2)
}

fn line_bytes(shape: &Shape, arithmetic: Arithmetic) -> i64 {
    divide_up(shape.k * arithmetic.staged[0].bytes(), LINE_BYTES) * LINE_BYTES
}

/// The size of one member's copies.
pub fn member_bytes(shape: &Shape, arithmetic: Arithmetic) -> i64 {
    let rows =
        |operand| i64::from(is_needed(shape, arithmetic, operand)) * [shape.m, shape.n][operand];
    (rows(0) + rows(1)) * line_bytes(shape, arithmetic)
}

pub fn is_possible(shape: &Shape, arithmetic: Arithmetic) -> bool {
    let piece = Shape { m: shape.m.min(SMALLEST_PIECE), n: shape.n.min(SMALLEST_PIECE), ..*shape };
    member_bytes(&piece, arithmetic) <= MOST_SCRATCH_BYTES
}

/// Whether the members of a batch have different matrices.
pub fn is_batched(matrix: Matrix) -> bool {
    matrix.data.addressing != Addressing::Strided(0)
}

pub fn kernel(shape: &Shape, arithmetic: Arithmetic, operand: usize) -> Variant {
    const PADDING_BYTES: i64 = 4;
    REPACK
        .variant(THREADS)
        .shared_bytes((SIDE * (SIDE * arithmetic.staged[operand].bytes() + PADDING_BYTES)) as u32)
        .define("Stored", shape.types.stored[operand].name())
        .define("Rounded", arithmetic.rounded[operand].name())
        .define("Staged", arithmetic.staged[operand].name())
        .alias("Factor", shape.types.factor.name())
        .int("SIDE", SIDE)
        .flag("K_MAJOR", shape.k_major[operand])
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    from: MatrixArgument,
    to: MatrixArgument,
    alpha: ScalarArgument,
    rows: i64,
    k: i64,
    first_block: i64,
}

/// Computes `product` through `multiply`, which gets operands that need no repacking.
pub fn run(
    call: &Call,
    product: &Product,
    multiply: &dyn Fn(&Product) -> Result<()>,
) -> Result<()> {
    let shape = product.shape();
    let arithmetic = Arithmetic::of(shape.types, call.description());
    let bytes = member_bytes(&shape, arithmetic).saturating_mul(shape.members);
    if bytes == 0 {
        return multiply(product);
    }
    if bytes > MOST_SCRATCH_BYTES {
        return halves(product).iter().try_for_each(|half| run(call, half, multiply));
    }

    let scratch = call.scratch(bytes)?;
    let mut free = scratch.address();
    let mut operands = [product.a, product.b];
    for operand in (0..2).filter(|&operand| is_needed(&shape, arithmetic, operand)) {
        let (rows, staged) = ([shape.m, shape.n][operand], arithmetic.staged[operand]);
        let leading_dimension = line_bytes(&shape, arithmetic) / staged.bytes();
        let data = Array::strided(staged, free, rows * leading_dimension);
        let copy = Matrix { data, leading_dimension };
        free = free.offset(shape.members * rows * leading_dimension * staged.bytes());

        let blocks = shape.members * divide_up(rows, SIDE) * divide_up(shape.k, SIDE);
        call.launch(&kernel(&shape, arithmetic, operand), blocks, |first_block| Arguments {
            from: operands[operand].matrix.argument(),
            to: copy.argument(),
            alpha: product.alpha.argument(),
            rows,
            k: shape.k,
            first_block,
        })?;
        operands[operand] = Operand::general(copy, [Op::Transpose, Op::None][operand]);
    }

    let mut repacked = Product { a: operands[0], b: operands[1], ..*product };
    if arithmetic.staged[0] != DataType::F32 {
        repacked.options.precision = Precision::Full;
    }
    multiply(&repacked)
}

/// Two products that make up one: by members if there are several, or else by its longer side.
fn halves(product: &Product) -> [Product; 2] {
    let (mut first, mut second) = (*product, *product);
    let half = |side: i64| divide_up(side / 2, SMALLEST_PIECE / 2) * (SMALLEST_PIECE / 2);
    let mut d = product.d();
    let skip = |operand: &mut Operand, (rows, columns)| {
        let (rows, columns) = operand.op.shape(rows, columns);
        operand.matrix = operand.matrix.at(rows, columns);
    };
    if product.members > 1 {
        first.members = product.members / 2;
        second.members -= first.members;
        for matrix in [&mut second.a.matrix, &mut second.b.matrix, &mut second.c, &mut d] {
            matrix.data = matrix.data.skip_members(first.members);
        }
        second.alpha = product.alpha.skip_members(first.members);
        second.beta = product.beta.skip_members(first.members);
    } else if product.m >= product.n {
        first.m = half(product.m);
        second.m -= first.m;
        skip(&mut second.a, (first.m, 0));
        (second.c, d) = (product.c.at(first.m, 0), d.at(first.m, 0));
    } else {
        first.n = half(product.n);
        second.n -= first.n;
        skip(&mut second.b, (0, first.n));
        (second.c, d) = (product.c.at(0, first.n), d.at(0, first.n));
    }
    second.options.d = Some(d);
    [first, second]
}
