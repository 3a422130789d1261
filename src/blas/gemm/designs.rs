//! The designs of `kernels/tiled.hip` that suit a device's registers and shared memory.

use super::Shape;
use super::arithmetic::{Arithmetic, Family};
use crate::blas::data_type::DataType;
use crate::gpu::{Description, MatrixUnits, Vendor};

const CHUNK_BYTES: i64 = 16;
const LINE_BYTES: i64 = 128;
const MOST_REGISTERS: i64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TiledDesign {
    pub m: i64,
    pub n: i64,
    pub k: i64,
    pub waves_m: i64,
    pub waves_n: i64,
    pub stages: i64,
    /// Blocks that are meant to share a multiprocessor.
    pub resident: i64,
    /// Whether each round's fragments are read during the round before.
    pub reads_ahead: bool,
}

/// A tile's rows and columns, and its waves down and across.
type Outline = [i64; 4];

/// What a design must suit.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub shape: &'a Shape,
    pub arithmetic: Arithmetic,
    pub device: &'a Description,
}

impl Setting<'_> {
    pub fn designs(self) -> impl Iterator<Item = TiledDesign> {
        let large = self.large_outlines().iter().copied().chain(self.flat_outline());
        let large = large.map(move |outline| self.design(outline, LINE_BYTES));
        // The small tiles are bound by memory, which gives two neighbouring lines faster than one.
        let line_bytes = if self.is_long() { 2 * LINE_BYTES } else { LINE_BYTES };
        let small = self.small_outlines().map(|outline| self.design(outline, line_bytes));
        large.chain(small).filter(move |&design| self.has_a_thread_for_each_piece(design))
    }

    /// Over a long k a block hides its own waits. Over a short one, only other blocks can.
    fn is_long(self) -> bool {
        const LONG_K_BYTES: i64 = 8 * LINE_BYTES;
        self.is_asynchronous() && self.shape.k * self.staged_bytes() > LONG_K_BYTES
    }

    /// Whether floats are summed as doubles.
    pub fn widens(self) -> bool {
        self.arithmetic.sum_bytes() > self.staged_bytes().max(4)
    }

    /// The largest tiles whose sums leave registers for the operands, and those a size below.
    fn large_outlines(self) -> &'static [Outline] {
        let widens = self.widens();
        let is_one_step = self.shape.k * self.staged_bytes() <= LINE_BYTES / 2;
        match (self.device.vendor, self.device.wave_size, self.arithmetic.sum_bytes()) {
            (Vendor::Nvidia, _, 4) | (_, 64, 4) => &[[128, 128, 2, 2], [64, 64, 2, 2]],
            // The addresses of single elements take the registers of half a wave's sums.
            (Vendor::Nvidia, _, 8) if !widens && self.any_by_elements() => {
                &[[128, 64, 4, 2], [64, 64, 2, 2], [128, 32, 4, 1], [256, 8, 4, 1]]
            }
            // With a diagonal the largest tile is no faster, and far slower to compile.
            (Vendor::Nvidia, _, 8) if !widens && self.shape.is_plain() => {
                &[[128, 64, 2, 2], [64, 64, 2, 2], [128, 32, 4, 1], [256, 8, 4, 1]]
            }
            // With a single step, starting a job costs as much as doing it.
            (Vendor::Nvidia, _, 8) if widens && is_one_step && !self.any_by_elements() => {
                &[[64, 64, 2, 2], [128, 32, 4, 1], [256, 16, 4, 1], [256, 8, 4, 1]]
            }
            (Vendor::Nvidia, _, 8) => &[[64, 64, 2, 2], [128, 32, 4, 1], [256, 8, 4, 1]],
            // Beside the larger tile, no registers are left to keep track of a diagonal.
            (Vendor::Nvidia, ..) if !self.shape.is_plain() => &[[32, 64, 2, 2]],
            (Vendor::Nvidia, ..) => &[[64, 64, 2, 2], [32, 64, 2, 2], [128, 8, 4, 1]],
            // With more rows to a wave, the results would take over half of the shared memory.
            (_, 64, 8) => &[[64, 128, 2, 2], [64, 64, 2, 2]],
            (_, 64, _) => &[[64, 64, 4, 1]],
            // A lane of AMD's short waves has too few registers for a quarter of the largest tiles.
            (_, _, 4) => &[[128, 128, 2, 4], [64, 64, 2, 2]],
            (_, _, 8) => &[[128, 64, 4, 2], [64, 64, 2, 4]],
            _ => &[[64, 64, 2, 4]],
        }
    }

    /// For so few rows that the square tiles would leave much of their height empty.
    fn flat_outline(self) -> Option<Outline> {
        const MOST_ROWS: i64 = 96;
        let has_doubles = self.device.vendor == Vendor::Nvidia && self.arithmetic.sum_bytes() == 8;
        let suits = has_doubles && self.shape.is_plain() && self.shape.m <= MOST_ROWS;
        suits.then_some([32, 128, 1, 4])
    }

    /// For products with a short side.
    fn small_outlines(self) -> [Outline; 4] {
        // Each of these waves keeps at least two sets of sums, as `kernels/sums.hip` needs.
        let (columns, _) = self.lanes();
        let waves = if columns < 16 { self.arithmetic.parts() } else { 1 };
        let long = if self.is_asynchronous() { 128 } else { 64 };
        [[32, 32, 2, 2], [long, 16, 4, 1], [16, long, 1, 4], [16, 16, 1, waves]]
    }

    /// Whether tiles go to shared memory without passing through registers.
    pub fn is_asynchronous(self) -> bool {
        matches!(self.device.matrix_units, MatrixUnits::Mma | MatrixUnits::Wgmma)
            && (0..2).all(|operand| self.arithmetic.is_verbatim(self.shape.types, operand))
    }

    /// Whether an operand goes by single elements, as NVIDIA's copies of chunks must be aligned.
    pub fn copies_by_elements(self, operand: usize) -> bool {
        const SMALLEST_COPY: i64 = 4;
        let is_unaligned = self.shape.alignment[operand].likely() < CHUNK_BYTES;
        let can_copy = (SMALLEST_COPY..CHUNK_BYTES).contains(&self.staged_bytes());
        self.is_asynchronous() && can_copy && is_unaligned
    }

    /// Whether each block asks the last-level cache for an operand, as `kernels/panel.hip` decides.
    pub fn bypasses_l1(self, design: TiledDesign, operand: usize) -> bool {
        let tile = [design.m, design.n];
        let is_thin = 4 * tile[operand] <= tile[1 - operand];
        self.is_asynchronous() && !self.copies_by_elements(operand) && !is_thin
    }

    fn any_by_elements(self) -> bool {
        (0..2).any(|operand| self.copies_by_elements(operand))
    }

    /// The deepest tiles, with up to `line_bytes` of k, that let two blocks share a multiprocessor:
    /// one multiplies while the other waits.
    fn design(self, [m, n, waves_m, waves_n]: Outline, line_bytes: i64) -> TiledDesign {
        let (_, groups) = self.lanes();
        let shallowest = (LINE_BYTES / 2 / self.staged_bytes()).max(groups * self.values());
        let stages = if self.is_asynchronous() && self.shape.k > shallowest { 3 } else { 2 };
        let reads_ahead = self.is_long();
        let mut design =
            TiledDesign { m, n, k: shallowest, waves_m, waves_n, stages, resident: 1, reads_ahead };
        while design.k < self.shape.k.min(line_bytes / self.staged_bytes()) {
            let deeper = TiledDesign { k: 2 * design.k, ..design };
            let is_copyable = self.has_a_thread_for_each_piece(deeper);
            if self.resident(deeper) < self.fewest_resident(deeper) || !is_copyable {
                break;
            }
            design = deeper;
        }
        TiledDesign { resident: self.resident(design).max(1), ..design }
    }

    /// A block copies at least a whole line at a time.
    fn has_a_thread_for_each_piece(self, design: TiledDesign) -> bool {
        [design.m, design.n].into_iter().enumerate().all(|(operand, rows)| {
            let length = if self.shape.k_major[operand] { design.k } else { rows };
            !self.copies_by_elements(operand) || length <= self.threads(design)
        })
    }

    /// Eight of NVIDIA's waves hide each other's waits.
    fn fewest_resident(self, design: TiledDesign) -> i64 {
        if self.is_asynchronous() && design.waves_m * design.waves_n >= 8 { 1 } else { 2 }
    }

    fn resident(self, design: TiledDesign) -> i64 {
        let threads = self.threads(design);
        let registers = i64::from(self.device.registers_per_multiprocessor);
        let memory = i64::from(self.device.shared_memory_per_multiprocessor);
        (registers / threads / self.registers(design)).min(memory / self.shared_bytes(design))
    }

    /// Roughly those of a thread.
    fn registers(self, design: TiledDesign) -> i64 {
        const FEWEST: i64 = 80;
        let (TiledDesign { m, n, k, .. }, threads) = (design, self.threads(design));
        let sums = self.sums_bytes(design) / threads;
        let round = self.slots(design) * self.values() * self.staged_bytes();
        // The next round's fragments arrive as this one's are used up.
        let fragments = if design.reads_ahead { round * 3 / 2 } else { round };
        let tiles = (m + n) * k * self.shape.types.stored[0].bytes() / threads;
        let held = if self.is_asynchronous() { 0 } else { tiles };
        let data = (sums + fragments + held) / 4;
        let besides = if self.device.vendor == Vendor::Amd { 96 } else { 56 };
        (data + besides).clamp(FEWEST, MOST_REGISTERS)
    }

    /// The registers that a block's sums take.
    pub fn sums_bytes(self, design: TiledDesign) -> i64 {
        design.m * design.n * self.arithmetic.sum_bytes()
    }

    /// The rows of A and columns of B that a lane holds.
    fn slots(self, TiledDesign { m, n, waves_m, waves_n, .. }: TiledDesign) -> i64 {
        let (columns, _) = self.lanes();
        m / waves_m / columns.max(8) + n / waves_n / columns
    }

    /// What a block's lanes take from shared memory in one step.
    pub fn fragment_elements(self, design: TiledDesign) -> i64 {
        let (_, groups) = self.lanes();
        self.threads(design) * self.slots(design) * design.k / groups
    }

    /// The stages' memory later holds the results on their way out.
    pub fn shared_bytes(self, design: TiledDesign) -> i64 {
        let TiledDesign { m, n, k, waves_m, waves_n, stages, .. } = design;
        let column_bytes = m / waves_m * self.shape.types.total().bytes() + CHUNK_BYTES;
        let (columns, _) = self.lanes();
        (stages * (m + n) * k * self.staged_bytes()).max(waves_m * waves_n * columns * column_bytes)
    }

    /// The loads of single elements that a thread makes in one step.
    pub fn single_copies(self, design: TiledDesign) -> i64 {
        let rows =
            |operand| [design.m, design.n][operand] * i64::from(self.copies_by_elements(operand));
        (rows(0) + rows(1)) * design.k / self.threads(design)
    }

    pub fn threads(self, design: TiledDesign) -> i64 {
        design.waves_m * design.waves_n * i64::from(self.device.wave_size)
    }

    fn lanes(self) -> (i64, i64) {
        self.arithmetic.family.lanes(self.device.wave_size.into())
    }

    /// The neighbouring values of k that a lane reads together.
    pub fn run(self) -> i64 {
        let Arithmetic { family, depth, staged, .. } = self.arithmetic;
        match (family, staged[0]) {
            // A longer run would have to be moved into the registers that the instruction wants.
            (Family::Mma, DataType::F64) => 1,
            // Each narrow element is widened to a register of its own.
            (Family::Fma | Family::HalfFma, _) if self.staged_bytes() < 4 => 4,
            _ => depth.max(CHUNK_BYTES / self.staged_bytes()),
        }
    }

    /// Those that it holds in a round.
    fn values(self) -> i64 {
        self.run().max(self.arithmetic.depth)
    }

    fn staged_bytes(self) -> i64 {
        self.arithmetic.staged[0].bytes()
    }
}
