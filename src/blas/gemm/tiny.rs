//! The host's side of `kernels/tiny.hip`, for large batches of tiny products.

use bytemuck::{Pod, Zeroable};

use super::arguments::Destination;
use super::arithmetic::{Arithmetic, Family};
use super::{Product, Shape};
use crate::blas::packs::PACK_BYTES;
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
/// What a thread has in flight from A and B.
const MOST_HELD_BYTES: i64 = 384;
const PREFERRED_HELD_BYTES: i64 = 128;
/// A smaller batch does not repay a kernel of its own.
const FEWEST_MEMBERS: i64 = 1024;
/// The least and the most n of those that share a kernel.
const CLASSES_OF_N: [[i64; 2]; 4] = [[1, 4], [5, 16], [17, 48], [49, LONGEST_SIDE]];
const FEWEST_RESIDENT_BLOCKS: u32 = 4;

/// A block has a team for each of its members, whose threads have `m` x `n` results each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TinyDesign {
    pub m: i64,
    pub n: i64,
    threads: i64,
    shared_bytes: i64,
}

/// An operand in shared memory.
struct Tile {
    /// Elements that move together.
    width: i64,
    /// Whether it lies along k although the operand does not.
    is_turned: bool,
    pitch: i64,
    size: i64,
}

/// A product, and the range of n that its kernel serves.
#[derive(Clone, Copy)]
struct Class<'a> {
    shape: &'a Shape,
    least_n: i64,
    most_n: i64,
}

pub fn is_short(shape: &Shape) -> bool {
    shape.m.max(shape.n).max(shape.k) <= short_side(shape)
}

/// Whether a member has too few products to repay a wave of `compact`.
pub fn beats_matrix_units(shape: &Shape) -> bool {
    const FEWEST_PRODUCTS: i64 = 3072;
    shape.m.saturating_mul(shape.n).saturating_mul(shape.k) < FEWEST_PRODUCTS
}

/// A square B or C has a kernel to itself. So no more than six serve one m and k.
pub fn knows_n(shape: &Shape) -> bool {
    shape.n == shape.m || shape.n == shape.k
}

fn short_side(shape: &Shape) -> i64 {
    if shape.types.total().real() == DataType::F64 { SHORT_SIDE_OF_DOUBLES } else { SHORT_SIDE }
}

/// The shared memory that a block should keep within.
fn room(device: &Description) -> i64 {
    let share = device.shared_memory_per_multiprocessor / FEWEST_RESIDENT_BLOCKS;
    share.min(device.shared_memory_per_block).into()
}

fn suits(shape: &Shape, arithmetic: Arithmetic) -> bool {
    // Narrow types come from inference, whose sizes change with every call.
    let longest = if shape.types.stored[0].bytes() < 4 { SHORT_SIDE } else { LONGEST_SIDE };
    [shape.m, shape.n, shape.k].iter().all(|side| (1..=longest).contains(side))
        && shape.is_plain()
        && shape.members >= FEWEST_MEMBERS
        && arithmetic.family != Family::HalfFma
}

impl<'a> Class<'a> {
    fn of(shape: &'a Shape) -> Self {
        let class = CLASSES_OF_N.into_iter().find(|&[_, most]| shape.n <= most);
        let [least_n, most_n] = class.filter(|_| !knows_n(shape)).unwrap_or([shape.n; 2]);
        Self { shape, least_n, most_n }
    }

    fn element_bytes(self) -> i64 {
        self.shape.types.total().bytes()
    }

    /// The elements of shared memory in its widest access.
    fn pack(self) -> i64 {
        PACK_BYTES / self.element_bytes()
    }

    fn tile(self, operand: usize, rows: i64) -> Tile {
        let Self { shape, .. } = self;
        let is_turned = operand == 1 && !shape.k_major[1] && !knows_n(shape);
        let along_k = shape.k_major[operand] || is_turned;
        let (length, lines) = if along_k { (shape.k, rows) } else { (rows, shape.k) };
        let fits = |&width: &i64| {
            width <= self.pack()
                && length % width == 0
                && width * shape.types.stored[operand].bytes() <= shape.alignment[operand].certain()
        };
        let width = [4, 2].into_iter().find(fits).filter(|_| !is_turned).unwrap_or(1);
        // Threads that read the same k of different lines then meet different banks.
        let pitch = if along_k { ((length / width) | 1) * width } else { length };
        Tile { width, is_turned, pitch, size: divide_up(lines * pitch, self.pack()) * self.pack() }
    }

    /// An odd number of packs, which spreads the teams of a wave over the banks.
    fn member_bytes(self, n: i64) -> i64 {
        (((self.tile(0, self.shape.m).size + self.tile(1, n).size) / self.pack()) | 1) * PACK_BYTES
    }

    /// The most rows and columns of a thread's results. The longer k is, the more a thread must
    /// reuse what it reads from shared memory.
    fn largest_share(self) -> [i64; 2] {
        let (Shape { m, k, .. }, n) = (*self.shape, self.most_n);
        match k.min(m.max(n)) {
            ..=8 if m * n > 4 * THREADS && m.max(n) > short_side(self.shape) => [2, 8],
            ..=8 => [1, 4],
            9..=24 => [3, 3],
            49.. if self.element_bytes() == 4 => [6, 6],
            _ => [4, 4],
        }
    }

    /// Beside a short side, the largest shares would leave too few threads to load the operands.
    fn share(self) -> [i64; 2] {
        let sides = [self.shape.m, self.most_n];
        let even = |most: [i64; 2]| [0, 1].map(|i| even_piece(sides[i], most[i]));
        let mut share = even(self.largest_share());
        let has_shorter_side = sides != [self.shape.k; 2];
        while has_shorter_side && share != [1, 1] && self.held_bytes(share) > PREFERRED_HELD_BYTES {
            let [m, n] = share;
            let smaller = even(if m >= n { [divide_up(m, 2), n] } else { [m, divide_up(n, 2)] });
            if self.team(smaller, self.most_n) > 2 * THREADS {
                break;
            }
            share = smaller;
        }
        share
    }

    fn team(self, [rows, columns]: [i64; 2], n: i64) -> i64 {
        divide_up(self.shape.m, rows) * divide_up(n, columns)
    }

    /// The threads and the shared bytes of a block that has a team or more at every n.
    fn block(self, share: [i64; 2], device: &Description) -> (i64, i64) {
        let every_n = self.least_n..=self.most_n;
        let teams_in = |threads: i64, n| {
            (threads / self.team(share, n)).min(room(device) / self.member_bytes(n)).max(1)
        };
        let busy = every_n.clone().map(|n| teams_in(THREADS, n) * self.team(share, n));
        let (busy, wave) = (busy.fold(0, i64::max), i64::from(device.wave_size));
        let threads = divide_up(busy, wave) * wave;
        let in_teams = if knows_n(self.shape) { busy } else { threads };
        let bytes = every_n.map(|n| teams_in(in_teams, n) * self.member_bytes(n));
        (threads, bytes.fold(0, i64::max))
    }

    /// With the least n that gives each thread a whole share.
    fn held_bytes(self, share: [i64; 2]) -> i64 {
        let n = (divide_up(self.least_n, share[1]) * share[1]).min(self.most_n);
        (self.shape.m + n) * self.shape.k * self.element_bytes() / self.team(share, n)
    }
}

impl TinyDesign {
    /// `None` for products that are not this kernel's.
    pub fn of(shape: &Shape, arithmetic: Arithmetic, device: &Description) -> Option<Self> {
        if !suits(shape, arithmetic) {
            return None;
        }
        let class = Class::of(shape);
        let share @ [m, n] = class.share();
        let (threads, shared_bytes) = class.block(share, device);
        if is_short(shape) && class.most_n <= short_side(shape) {
            return Some(Self { m, n, threads, shared_bytes });
        }
        let (threads, shared_bytes) = (threads.min(MOST_THREADS), shared_bytes.min(room(device)));
        let design = Self { m, n, threads, shared_bytes };
        (design.teams(class) > 0 && class.held_bytes(share) <= MOST_HELD_BYTES).then_some(design)
    }

    /// Those of a block.
    fn teams(self, class: Class) -> i64 {
        let n = class.shape.n;
        (self.threads / class.team([self.m, self.n], n))
            .min(self.shared_bytes / class.member_bytes(n))
    }

    pub fn kernel(self, shape: &Shape, device: &Description) -> Variant {
        let (class, rounded) = (Class::of(shape), Arithmetic::of(shape.types, device).rounded);
        let (a, b) = (class.tile(0, shape.m), class.tile(1, shape.n));
        let element_bytes = shape.types.stored[0].bytes();
        shape
            .types
            .declare(TINY.variant(self.threads as u32))
            .shared_bytes(self.shared_bytes as u32)
            .define("StoredA", shape.types.stored[0].name())
            .define("StoredB", shape.types.stored[1].name())
            .define("RoundedA", rounded[0].name())
            .define("RoundedB", rounded[1].name())
            .int("M", shape.m)
            .int("LEAST_N", class.least_n)
            .int("MOST_N", class.most_n)
            .int("K", shape.k)
            .int("THREAD_M", self.m)
            .int("THREAD_N", self.n)
            .flag("A_K_MAJOR", shape.k_major[0])
            .flag("B_K_MAJOR", shape.k_major[1])
            .flag("B_TURNED", b.is_turned)
            .flag("ALIGNED", shape.alignment.iter().all(|it| it.certain() >= element_bytes))
            .int("WIDTH_A", a.width)
            .int("WIDTH_B", b.width)
            .int("PITCH_A", a.pitch)
            .int("PITCH_B", b.pitch)
            .int("SIZE_A", a.size)
    }

    pub(super) fn run(self, call: &Call, product: &Product) -> Result<()> {
        let shape = product.shape();
        let (kernel, class) = (self.kernel(&shape, call.description()), Class::of(&shape));
        let teams = self.teams(class);
        call.launch(&kernel, divide_up(product.members, teams), |first_block| Arguments {
            a: product.a.matrix.argument(),
            b: product.b.matrix.argument(),
            to: Destination::of(product),
            members: product.members,
            first_block,
            teams: teams as u32,
            member_size: (class.member_bytes(shape.n) / class.element_bytes()) as u32,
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
    teams: u32,
    member_size: u32,
    conjugate_a: i32,
    conjugate_b: i32,
}
