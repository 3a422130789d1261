//! The host's side of `kernels/tiny.hip`, for large batches of tiny products.

use bytemuck::{Pod, Zeroable};

use super::arguments::Destination;
use super::arithmetic::{Arithmetic, Family};
use super::{Product, Shape};
use crate::blas::prelude::*;
use crate::gpu::Description;
use crate::jit::{Program, Variant};
use crate::program;

static TINY: Program = program!(
    "gemm_tiny",
    [
        "../operands.hip",
        "kernels/narrow.hip",
        "kernels/memory.hip",
        "kernels/writer.hip",
        "kernels/tiny.hip",
    ]
);
/// Up to these sides the kernel is bound by memory. Past them, the model decides.
const SHORT_SIDE: i64 = 32;
const SHORT_SIDE_OF_DOUBLES: i64 = 24;
const LONGEST_SIDE: i64 = 128;
/// Those of a block, unless one team needs more.
const THREADS: i64 = 128;
const MOST_THREADS: i64 = 512;
const MOST_HELD_BYTES: i64 = 384;
/// A smaller batch does not repay a kernel of its own.
const FEWEST_MEMBERS: i64 = 1024;

/// How a block is divided: into `members` teams, whose threads have `m` x `n` results each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TinyDesign {
    pub m: i64,
    pub n: i64,
    pub members: i64,
}

/// An operand in shared memory.
struct Tile {
    /// Elements that move together.
    width: i64,
    pitch: i64,
    size: i64,
}

impl Tile {
    fn of(shape: &Shape, operand: usize) -> Self {
        let rows = [shape.m, shape.n][operand];
        let (length, lines) =
            if shape.k_major[operand] { (shape.k, rows) } else { (rows, shape.k) };
        let (stored, pack) = (shape.types.stored[operand].bytes(), pack(shape));
        let fits = |&width: &i64| {
            width <= pack
                && length % width == 0
                && width * stored <= shape.alignment[operand].certain()
        };
        let width = [4, 2].into_iter().find(fits).unwrap_or(1);
        // Threads that read the same k of different lines then meet different banks.
        let pitch = if shape.k_major[operand] { ((length / width) | 1) * width } else { length };
        Self { width, pitch, size: divide_up(lines * pitch, pack) * pack }
    }
}

pub fn is_short(shape: &Shape) -> bool {
    let has_doubles = shape.types.total().real() == DataType::F64;
    let short = if has_doubles { SHORT_SIDE_OF_DOUBLES } else { SHORT_SIDE };
    shape.m.max(shape.n).max(shape.k) <= short
}

/// The elements of shared memory in its widest access.
fn pack(shape: &Shape) -> i64 {
    16 / shape.types.total().bytes()
}

/// An odd number of packs, which spreads the teams of a wave over the banks.
fn member_size(shape: &Shape) -> i64 {
    (((Tile::of(shape, 0).size + Tile::of(shape, 1).size) / pack(shape)) | 1) * pack(shape)
}

fn suits(shape: &Shape, arithmetic: Arithmetic) -> bool {
    // Narrow types come from inference, whose sizes change with every call.
    let longest = if shape.types.stored[0].bytes() < 4 { SHORT_SIDE } else { LONGEST_SIDE };
    [shape.m, shape.n, shape.k].iter().all(|side| (1..=longest).contains(side))
        && shape.is_plain()
        && shape.members >= FEWEST_MEMBERS
        && arithmetic.family != Family::HalfFma
}

/// The most rows and columns of a thread's results. The longer k is, the more a thread must reuse
/// what it reads from shared memory.
fn largest_share(shape: &Shape) -> (i64, i64) {
    match shape.k.min(shape.m.max(shape.n)) {
        ..=8 if shape.m * shape.n > 4 * THREADS && !is_short(shape) => (2, 8),
        ..=8 => (1, 4),
        9..=24 => (3, 3),
        49.. if shape.types.total().bytes() == 4 => (6, 6),
        _ => (4, 4),
    }
}

impl TinyDesign {
    /// `None` for products that are not this kernel's.
    pub fn of(shape: &Shape, arithmetic: Arithmetic, device: &Description) -> Option<Self> {
        if !suits(shape, arithmetic) {
            return None;
        }
        let (most_m, most_n) = largest_share(shape);
        let even_share = |side: i64, most: i64| divide_up(side, divide_up(side, most));
        let mut design =
            Self { m: even_share(shape.m, most_m), n: even_share(shape.n, most_n), members: 1 };
        let room = i64::from(device.shared_memory_per_multiprocessor / 4)
            .min(device.shared_memory_per_block.into());
        let by_memory = room / (member_size(shape) * shape.types.total().bytes());
        design.members = (THREADS / design.team(shape)).min(by_memory).max(1);
        let fits = by_memory > 0
            && design.team(shape) <= MOST_THREADS
            && design.held_bytes(shape) <= MOST_HELD_BYTES;
        (fits || is_short(shape)).then_some(design)
    }

    /// What a thread has in flight from A and B.
    fn held_bytes(self, shape: &Shape) -> i64 {
        (shape.m + shape.n) * shape.k * shape.types.total().bytes() / self.team(shape)
    }

    fn team(self, shape: &Shape) -> i64 {
        divide_up(shape.m, self.m) * divide_up(shape.n, self.n)
    }

    pub fn kernel(self, shape: &Shape, device: &Description) -> Variant {
        let rounded = Arithmetic::of(shape.types, device).rounded;
        let element_bytes = shape.types.stored[0].bytes();
        let threads = ((self.members * self.team(shape)) as u32).next_multiple_of(device.wave_size);
        let (a, b, member_size) = (Tile::of(shape, 0), Tile::of(shape, 1), member_size(shape));
        shape
            .types
            .declare(TINY.variant(threads))
            .shared_bytes((self.members * member_size * shape.types.total().bytes()) as u32)
            .define("StoredA", shape.types.stored[0].name())
            .define("StoredB", shape.types.stored[1].name())
            .define("RoundedA", rounded[0].name())
            .define("RoundedB", rounded[1].name())
            .int("M", shape.m)
            .int("N", shape.n)
            .int("K", shape.k)
            .int("THREAD_M", self.m)
            .int("THREAD_N", self.n)
            .int("MEMBERS", self.members)
            .flag("A_K_MAJOR", shape.k_major[0])
            .flag("B_K_MAJOR", shape.k_major[1])
            .flag("ALIGNED", shape.alignment.iter().all(|it| it.certain() >= element_bytes))
            .int("WIDTH_A", a.width)
            .int("WIDTH_B", b.width)
            .int("PITCH_A", a.pitch)
            .int("PITCH_B", b.pitch)
            .int("SIZE_A", a.size)
            .int("MEMBER_SIZE", member_size)
    }

    pub(super) fn run(self, call: &Call, product: &Product) -> Result<()> {
        let kernel = self.kernel(&product.shape(), call.description());
        call.launch(&kernel, divide_up(product.members, self.members), |first_block| Arguments {
            a: product.a.matrix.argument(),
            b: product.b.matrix.argument(),
            to: Destination::of(product),
            members: product.members,
            first_block,
            conjugate_a: product.a.op.conjugates().into(),
            conjugate_b: product.b.op.conjugates().into(),
        })
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    a: MatrixArgument,
    b: MatrixArgument,
    to: Destination,
    members: i64,
    first_block: i64,
    conjugate_a: i32,
    conjugate_b: i32,
}
