//! Copies of the operands that the copy engine and wgmma cannot take as they are. A copy costs far
//! less than a large product loses without those.

use bytemuck::{Pod, Zeroable};

use super::{CHUNK_BYTES, LINE_BYTES, Tiling};
use crate::blas::gemm::arithmetic::{Arithmetic, Precision};
use crate::blas::gemm::{Alignment, Operand, Product, Shape};
use crate::blas::prelude::*;
use crate::gpu::Address;
use crate::jit::{Program, Variant};
use crate::program;

static REPACK: Program =
    program!("gemm_repack", ["../../operands.hip", "../kernels/narrow.hip", "repack.hip"]);
const THREADS: u32 = 256;
const SIDE: i64 = 64;
pub const MOST_SCRATCH_BYTES: i64 = 128 << 20;
/// A product whose copies are too large is cut up, but not into pieces smaller than this.
const SMALLEST_PIECE: i64 = 2048;

/// The copies that a tiling needs.
#[derive(Clone, Copy)]
pub struct Repacking {
    shape: Shape,
    arithmetic: Arithmetic,
    copied: [bool; 2],
    /// Whether each operand then runs along k.
    k_major: [bool; 2],
}

impl Repacking {
    pub fn of(tiling: Tiling, shape: &Shape, arithmetic: Arithmetic) -> Self {
        let k_major = [0, 1].map(|operand| {
            // wgmma transposes 16-bit elements, and the kernel those of a left operand of TF32.
            let bytes = arithmetic.staged[operand].bytes();
            shape.k_major[operand] || !(bytes == 2 || (bytes == 4 && operand == tiling.left))
        });
        let copied = [0, 1].map(|operand| {
            (shape.alignment[operand].certain() < CHUNK_BYTES && !tiling.gathers(operand))
                || !arithmetic.is_verbatim(shape.types, operand)
                || k_major[operand] != shape.k_major[operand]
                || tiling.realigned == Some(operand)
        });
        Self { shape: *shape, arithmetic, copied, k_major }
    }

    pub fn copies(&self, operand: usize) -> bool {
        self.copied[operand]
    }

    /// The product of the copies.
    pub fn result(&self) -> Shape {
        let mut shape = Shape { k_major: self.k_major, ..self.shape };
        for operand in self.operands() {
            shape.alignment[operand] = Alignment::Certain(CHUNK_BYTES);
            shape.line_alignment[operand] = LINE_BYTES;
        }
        shape
    }

    /// The scratch that they take.
    pub fn bytes(&self) -> i64 {
        let member: i64 = self.operands().map(|operand| self.member_bytes(operand)).sum();
        member.saturating_mul(self.shape.members)
    }

    pub fn is_possible(&self) -> bool {
        let [m, n] = [self.shape.m, self.shape.n].map(|side| side.min(SMALLEST_PIECE));
        let piece = Self { shape: Shape { m, n, members: 1, ..self.shape }, ..*self };
        piece.bytes() <= MOST_SCRATCH_BYTES
    }

    pub fn kernel(&self, operand: usize) -> Variant {
        const PADDING_BYTES: i64 = 4;
        let (types, staged) = (self.shape.types, self.arithmetic.staged[operand]);
        REPACK
            .variant(THREADS)
            .shared_bytes((SIDE * (SIDE * staged.bytes() + PADDING_BYTES)) as u32)
            .define("Stored", types.stored[operand].name())
            .define("Rounded", self.arithmetic.rounded[operand].name())
            .define("Staged", staged.name())
            .alias("Factor", types.factor.name())
            .int("SIDE", SIDE)
            .flag("TRANSPOSES", self.k_major[operand] != self.shape.k_major[operand])
    }

    fn operands(&self) -> impl Iterator<Item = usize> {
        (0..2).filter(|&operand| self.copied[operand])
    }

    /// A copy's rows and columns, as it is stored.
    fn sides(&self, operand: usize) -> [i64; 2] {
        let (rows, k) = (self.shape.rows(operand), self.shape.k);
        if self.k_major[operand] { [k, rows] } else { [rows, k] }
    }

    fn column_bytes(&self, operand: usize) -> i64 {
        let bytes = self.sides(operand)[0] * self.arithmetic.staged[operand].bytes();
        divide_up(bytes, LINE_BYTES) * LINE_BYTES
    }

    fn member_bytes(&self, operand: usize) -> i64 {
        self.column_bytes(operand) * self.sides(operand)[1]
    }

    /// Starts a copy, and gives the operand that it becomes.
    fn copy(&self, call: &Call, product: &Product, operand: usize, to: Address) -> Result<Operand> {
        let ([rows, columns], staged) = (self.sides(operand), self.arithmetic.staged[operand]);
        let data = Array::strided(staged, to, self.member_bytes(operand) / staged.bytes());
        let copy = Matrix { data, leading_dimension: self.column_bytes(operand) / staged.bytes() };
        let blocks = product.members * divide_up(rows, SIDE) * divide_up(columns, SIDE);
        call.launch(&self.kernel(operand), blocks, |first_block| Arguments {
            from: [product.a, product.b][operand].matrix.argument(),
            to: copy.argument(),
            alpha: product.alpha.argument(),
            rows,
            columns,
            first_block,
        })?;
        let is_transposed = self.k_major[operand] == (operand == 0);
        Ok(Operand::general(copy, if is_transposed { Op::Transpose } else { Op::None }))
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    from: MatrixArgument,
    to: MatrixArgument,
    alpha: ScalarArgument,
    rows: i64,
    columns: i64,
    first_block: i64,
}

/// Computes `product` through `multiply`, which gets operands that `tiling` can take.
pub(super) fn run(
    call: &Call,
    product: &Product,
    tiling: Tiling,
    multiply: &dyn Fn(&Product) -> Result<()>,
) -> Result<()> {
    let shape = product.shape();
    let arithmetic = Arithmetic::of(shape.types, call.description());
    let repacking = Repacking::of(tiling, &shape, arithmetic);
    let bytes = repacking.bytes();
    if bytes == 0 {
        return multiply(product);
    }
    if bytes > MOST_SCRATCH_BYTES {
        return halves(product).iter().try_for_each(|half| run(call, half, tiling, multiply));
    }

    let scratch = call.scratch(bytes)?;
    let (mut free, mut operands) = (scratch.address(), [product.a, product.b]);
    for operand in repacking.operands() {
        operands[operand] = repacking.copy(call, product, operand, free)?;
        free = free.offset(shape.members * repacking.member_bytes(operand));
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
