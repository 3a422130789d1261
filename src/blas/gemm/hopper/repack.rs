//! Copies of the operands that the copy engine and wgmma cannot take as they are. A copy costs far
//! less than a large product loses without those.

use bytemuck::{Pod, Zeroable};

use super::{CHUNK_BYTES, LINE_BYTES, Tiling, is_unaligned};
use crate::blas::gemm::arithmetic::{Arithmetic, Precision};
use crate::blas::gemm::{Alignment, Operand, Product, Shape};
use crate::blas::prelude::*;
use crate::gpu::Address;
use crate::jit::{Program, Variant};
use crate::program;

static REPACK: Program = program!(
    "gemm_repack",
    ["../../operands.hip", "../kernels/narrow.hip", "../kernels/chunks.hip", "repack.hip"]
);
const THREADS: i64 = 256;
/// Those of the copy that a block makes.
const TILE_CHUNKS: i64 = 4 * THREADS;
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
            (is_unaligned(shape, operand) && !tiling.gathers(operand))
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
            shape.line_alignment[operand] = self.column_bytes(operand).min(LINE_BYTES);
        }
        shape
    }

    /// The scratch that they take.
    pub fn bytes(&self) -> i64 {
        self.operands().map(|operand| self.copy_bytes(operand)).fold(0, i64::saturating_add)
    }

    pub fn is_possible(&self) -> bool {
        let [m, n] = [self.shape.m, self.shape.n].map(|side| side.min(SMALLEST_PIECE));
        let piece = Self { shape: Shape { m, n, members: 1, ..self.shape }, ..*self };
        piece.bytes() <= MOST_SCRATCH_BYTES
    }

    pub fn kernel(&self) -> Variant {
        let (types, arithmetic) = (self.shape.types, self.arithmetic);
        let transposes = [0, 1].map(|operand| self.transposes(operand));
        let shared_bytes = if transposes.contains(&true) { TILE_CHUNKS * CHUNK_BYTES } else { 0 };
        REPACK
            .variant(THREADS as u32)
            .shared_bytes(shared_bytes as u32)
            .define("StoredA", types.stored[0].name())
            .define("StoredB", types.stored[1].name())
            .define("RoundedA", arithmetic.rounded[0].name())
            .define("RoundedB", arithmetic.rounded[1].name())
            .define("Staged", self.staged().name())
            .alias("Factor", types.factor.name())
            .flag("TRANSPOSES_A", transposes[0])
            .flag("TRANSPOSES_B", transposes[1])
    }

    /// Hopper's units take both operands in one type.
    fn staged(&self) -> DataType {
        self.arithmetic.staged[0]
    }

    fn transposes(&self, operand: usize) -> bool {
        self.k_major[operand] != self.shape.k_major[operand]
    }

    fn operands(&self) -> impl Iterator<Item = usize> {
        (0..2).filter(|&operand| self.copied[operand])
    }

    /// An operand's rows and columns, if it is stored along k or else across.
    fn sides(&self, operand: usize, k_major: [bool; 2]) -> [i64; 2] {
        let (rows, k) = (self.shape.rows(operand), self.shape.k);
        if k_major[operand] { [k, rows] } else { [rows, k] }
    }

    /// No column lies across more lines of the cache than it must.
    fn column_bytes(&self, operand: usize) -> i64 {
        let bytes = self.sides(operand, self.k_major)[0] * self.staged().bytes();
        let unit = next_power_of_two(bytes).clamp(CHUNK_BYTES, LINE_BYTES);
        divide_up(bytes, unit) * unit
    }

    fn member_bytes(&self, operand: usize) -> i64 {
        self.column_bytes(operand) * self.sides(operand, self.k_major)[1]
    }

    /// So many that the next copy starts on a line.
    fn copy_bytes(&self, operand: usize) -> i64 {
        let bytes = self.member_bytes(operand).saturating_mul(self.shape.members);
        bytes.saturating_add(LINE_BYTES - 1) / LINE_BYTES * LINE_BYTES
    }

    /// The operand that a copy at this address is.
    fn copy_at(&self, operand: usize, address: Address) -> Operand {
        let bytes = self.staged().bytes();
        let data = Array::strided(self.staged(), address, self.member_bytes(operand) / bytes);
        let copy = Matrix { data, leading_dimension: self.column_bytes(operand) / bytes };
        let is_transposed = self.k_major[operand] == (operand == 0);
        Operand::general(copy, if is_transposed { Op::Transpose } else { Op::None })
    }

    fn copy_argument(&self, operand: usize, from: Matrix, to: Matrix) -> CopyArgument {
        const MOST_RUNS_DOWN: i64 = 32;
        let [rows, columns] = self.sides(operand, self.shape.k_major);
        let run = CHUNK_BYTES / self.staged().bytes();
        let runs_down = match self.transposes(operand) {
            true => (TILE_CHUNKS * run).isqrt() / run,
            false => next_power_of_two(divide_up(rows, run)).min(MOST_RUNS_DOWN),
        };
        let down = divide_up(rows, runs_down * run);
        let across = divide_up(columns, TILE_CHUNKS / runs_down);
        CopyArgument {
            from: from.argument(),
            to: to.argument(),
            rows: rows as u32,
            columns: columns as u32,
            down: down as u32,
            across: across as u32,
            runs_down_log: runs_down.ilog2(),
            blocks: (down * across * self.shape.members) as u32,
        }
    }
}

/// `Copy` in `repack.hip`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct CopyArgument {
    from: MatrixArgument,
    to: MatrixArgument,
    rows: u32,
    columns: u32,
    down: u32,
    across: u32,
    runs_down_log: u32,
    blocks: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    copies: [CopyArgument; 2],
    alpha: ScalarArgument,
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
    let mut arguments = Arguments { copies: Zeroable::zeroed(), alpha: product.alpha.argument() };
    for operand in repacking.operands() {
        let (from, to) = (operands[operand], repacking.copy_at(operand, free));
        arguments.copies[operand] = repacking.copy_argument(operand, from.matrix, to.matrix);
        operands[operand] = to;
        free = free.offset(repacking.copy_bytes(operand));
    }
    // Scratch bounds the blocks, so they fit one launch.
    let blocks = arguments.copies.iter().map(|copy| i64::from(copy.blocks)).sum();
    call.launch(&repacking.kernel(), blocks, |_| arguments)?;
    let mut repacked = Product { a: operands[0], b: operands[1], ..*product };
    if repacking.staged() != DataType::F32 {
        repacked.options.precision = Precision::Full;
    }
    multiply(&repacked)
}

/// Two products that make up one: by members if there are several, or else by its longer side.
fn halves(product: &Product) -> [Product; 2] {
    const WIDEST_TILE: i64 = 256;
    let (mut first, mut second) = (*product, *product);
    let half = |side: i64| divide_up(side / 2, WIDEST_TILE) * WIDEST_TILE;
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
