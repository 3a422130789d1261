//! A tiling's time in clocks. The constants were fitted to some thousands of timings on an H100.

use super::layout::Layout;
use super::repack::{self, Repacking};
use super::{CHUNK_BYTES, GROUP_ROWS, Gathered, LINE_BYTES, Tiling, stores_in_bulk, tile_k};
use crate::blas::counting::divide_up;
use crate::blas::gemm::Shape;
use crate::blas::gemm::arithmetic::{Arithmetic, Input};
use crate::blas::gemm::choice::{Choice, Method};
use crate::blas::gemm::costs::{overlapped, queueing};
use crate::blas::gemm::split::{self, Split};
use crate::gpu::Description;

/// How a tiling's tasks fall on the multiprocessors.
#[derive(Clone, Copy)]
struct Load {
    /// Those of the busiest, and how many fewer the average one has.
    tasks: i64,
    slack: f64,
    /// The share that have any.
    busy: f64,
}

pub struct Estimator<'a> {
    /// As the kernel sees it.
    shape: Shape,
    arithmetic: Arithmetic,
    device: &'a Description,
    repacking: Repacking,
}

impl<'a> Estimator<'a> {
    /// For an outline's tilings, whatever their width.
    pub fn of(
        outline: Tiling,
        shape: &Shape,
        arithmetic: Arithmetic,
        device: &'a Description,
    ) -> Self {
        let repacking = Repacking::of(outline, shape, arithmetic);
        Self { shape: repacking.result(), arithmetic, device, repacking }
    }

    fn jobs_across(&self, tiling: Tiling, operand: usize) -> i64 {
        divide_up(self.shape.rows(operand), tiling.job()[operand])
    }

    fn jobs(&self, tiling: Tiling) -> i64 {
        self.jobs_across(tiling, 0) * self.jobs_across(tiling, 1) * self.shape.members
    }

    /// With the split that fills the device.
    pub fn choice_with_split(&self, tiling: Tiling) -> Option<Choice> {
        const FEWEST_STEPS: i64 = 4;
        let (k, tile_k) = (self.shape.k, tile_k(self.arithmetic));
        // Repacking may cut a product up, and partial sums are laid out for the whole.
        let fits = self.repacking.bytes() <= repack::MOST_SCRATCH_BYTES;
        let count = (tiling.places(self.device) / self.jobs(tiling))
            .min(k / tile_k / FEWEST_STEPS)
            .min(split::MOST_SCRATCH_BYTES / split::partial_bytes(&self.shape));
        (fits && count > 1).then(|| self.choice(tiling, Split::evenly(k, tile_k, count)))
    }

    pub fn choice(&self, tiling: Tiling, split: Split) -> Choice {
        /// Besides the launch, which the portable model leaves out too.
        const START: f64 = 1580.0;
        const CLUSTER_START: f64 = 630.0;
        const CLUSTER_START_AFTER_COPY: f64 = 1110.0;
        let layout = Layout::of(tiling, &self.shape, tile_k(self.arithmetic), self.device);
        let clustering = match (tiling.cluster(), self.repacking.bytes()) {
            (1, _) => 0.0,
            (_, 0) => CLUSTER_START,
            _ => CLUSTER_START_AFTER_COPY,
        };
        let load = self.load(tiling, split);
        let working = overlapped([
            self.working(tiling, split, &layout, load),
            self.streaming(tiling, split, &layout, load),
            self.queueing(tiling, split, &layout),
        ]);
        let besides = self.copying() + self.draining(tiling, split) + self.combining(split);
        let clocks = START + clustering + working + besides;
        Choice { method: Method::Hopper(tiling), split, clocks }
    }

    fn load(&self, tiling: Tiling, split: Split) -> Load {
        let jobs = self.jobs(tiling) * split.count;
        let places = (tiling.places(self.device) / tiling.block.resident()).max(1);
        let (tasks, blocks) = (divide_up(jobs, places), jobs.min(places) * tiling.cluster());
        Load {
            tasks,
            slack: tasks as f64 - jobs as f64 / places as f64,
            busy: blocks as f64 / f64::from(self.device.multiprocessors),
        }
    }

    fn steps(&self, split: Split) -> f64 {
        divide_up(split.depth, tile_k(self.arithmetic)) as f64
    }

    fn operand_bytes(&self, operand: usize) -> f64 {
        (self.shape.rows(operand) * self.shape.k * self.arithmetic.input[0].bytes()) as f64
    }

    /// The time of the busiest multiprocessor, if all that it reads is in the cache.
    fn working(&self, tiling: Tiling, split: Split, layout: &Layout, load: Load) -> f64 {
        const TASK: f64 = 420.0;
        /// What busy multiprocessors gain from idle ones, in power and in the cache's bandwidth.
        const RELIEF: f64 = 0.27;
        /// Warps that gather and those that send results get in each other's way.
        const CONTENDING: f64 = 0.39;
        const GATHERED_TASK: f64 = 1020.0;
        let step = self.step(tiling, layout, load);
        let together = load.tasks.min(tiling.block.resident());
        let sending = (TASK + self.sending(tiling, split)) / together as f64;
        let steps = self.steps(split) * step;
        let task = match tiling.gathered {
            Gathered::Neither => overlapped([steps, sending + step]),
            _ => steps + CONTENDING * sending + GATHERED_TASK,
        };
        let reading_c = self.reading_c(tiling, split) / together as f64;
        (load.tasks as f64 - RELIEF * load.slack) * (task + reading_c)
    }

    /// A task's wait for the old C, which only another block can fill.
    fn reading_c(&self, tiling: Tiling, split: Split) -> f64 {
        const LATENCY: f64 = 700.0;
        const PARCEL: f64 = 900.0;
        const UNALIGNED_PARCEL: f64 = 1600.0;
        if !self.shape.reads_c || split.count > 1 {
            return 0.0;
        }
        let parcel = if stores_in_bulk(&self.shape) { PARCEL } else { UNALIGNED_PARCEL };
        LATENCY + parcel * self.parcels(tiling, split)
    }

    fn step(&self, tiling: Tiling, layout: &Layout, Load { tasks, busy, .. }: Load) -> f64 {
        /// A card slows under this load.
        const SLOWING: f64 = 1.16;
        /// The least time for a step, that to ask for a box, and that for a load to arrive.
        const SHORTEST: f64 = 260.0;
        const BOX: f64 = 140.0;
        const LATENCY: f64 = 1660.0;
        /// For a line to enter shared memory.
        const ARRIVAL: f64 = 1.56;
        /// What a line costs more if it lies outside its matrix. Over several tasks it evens out.
        const OUTSIDE: f64 = 1.0;
        // A narrow product is bound by the reading of its operands from shared memory.
        let each_group = (2 * tiling.width).max(GROUP_ROWS + tiling.width);
        let multiplying = (tiling.block.groups() * each_group) as f64 * SLOWING;
        let fetching = |operand: usize| {
            let (boxes, tile) = (layout.boxes[operand], tiling.tile()[operand]);
            let last_tile = self.jobs_across(tiling, operand) * tiling.job()[operand] - tile;
            let inside = (self.shape.rows(operand) - last_tile).max(0);
            let outside = (boxes.tile_lines - inside).clamp(0, boxes.fetched_lines());
            let edge = if tasks == 1 { outside as f64 * OUTSIDE } else { 0.0 };
            boxes.fetched_lines() as f64 * self.fetching_a_line(tiling, operand, busy) + edge
        };
        let arriving = (layout.boxes[0].tile_lines + layout.boxes[1].tile_lines) as f64 * ARRIVAL;
        let asking = layout.boxes[0].count.max(layout.boxes[1].count) as f64 * BOX;
        let alone = SHORTEST.max(asking).max(LATENCY / (layout.stages - 1) as f64);
        let together = tasks.min(tiling.block.resident()) as f64;
        let [gathering, shifting] = self.gathering(tiling, layout);
        let fetching = (0..2).filter(|&operand| !tiling.gathers(operand)).map(fetching).sum();
        let [waiting, shifting] = [alone, shifting].map(|time| time / together);
        overlapped([multiplying + gathering, fetching, arriving, waiting, shifting])
    }

    /// What a step's gathered lines take of shared memory's time, which wgmma needs too. And how
    /// long the warps that shift them take.
    fn gathering(&self, tiling: Tiling, layout: &Layout) -> [f64; 2] {
        const COPYING_A_LINE: f64 = 3.4;
        const SHIFTING_A_LINE: f64 = 2.4;
        const STEP: f64 = 220.0;
        const ROUND: f64 = 340.0;
        const WARP_LINES: i64 = 16;
        let (shape, arithmetic) = (&self.shape, self.arithmetic);
        let gathered = || (0..2).filter(|&operand| tiling.gathers(operand));
        let lines = |operand: usize| layout.boxes[operand].tile_lines;
        // TF32 is rounded on the way, and so is shifted even by nothing.
        let is_shifted = |&operand: &usize| match arithmetic.input[0] {
            Input::Tf32 => shape.k_major[operand],
            _ => shape.alignment[operand].likely() < CHUNK_BYTES,
        };
        let copied: i64 = gathered().map(lines).sum();
        let shifted: i64 = gathered().filter(is_shifted).map(lines).sum();
        let lines_at_once = WARP_LINES * if tiling.is_wide() { 2 } else { 4 };
        let shifting = STEP + ROUND * divide_up(shifted, lines_at_once) as f64;
        let memory = COPYING_A_LINE * copied as f64 + SHIFTING_A_LINE * shifted as f64;
        [memory, if copied > 0 { shifting } else { 0.0 }]
    }

    fn fetching_a_line(&self, tiling: Tiling, operand: usize, busy: f64) -> f64 {
        /// On an idle device, and what a full one adds.
        const FETCH: [f64; 2] = [0.97, 1.71];
        /// A line that lies across two of the cache's costs this share more.
        const STRADDLING: f64 = 0.56;
        /// To send it to the other block of a pair. No such cost shows in clusters of four.
        const SHARING: f64 = 1.02;
        /// A line that k ends within.
        const CUT: f64 = 2.0;
        let sharing = if tiling.shares[operand] && tiling.cluster() == 2 { SHARING } else { 0.0 };
        let straddling = 1.0 + STRADDLING * self.straddlers(tiling, operand);
        (FETCH[0] + FETCH[1] * busy) * straddling + sharing + CUT * self.cut_lines(operand)
    }

    /// The share of an operand's lines that k ends within.
    fn cut_lines(&self, operand: usize) -> f64 {
        let (k, tile_k) = (self.shape.k, tile_k(self.arithmetic));
        f64::from(self.shape.k_major[operand] && k % tile_k != 0) / divide_up(k, tile_k) as f64
    }

    /// The share that lie across two of the cache's.
    fn straddlers(&self, tiling: Tiling, operand: usize) -> f64 {
        let (shape, tile) = (&self.shape, tiling.tile()[operand]);
        let mut alignment = shape.line_alignment[operand];
        if !shape.k_major[operand] && shape.rows(operand) > tile {
            let tile_bytes = tile * self.arithmetic.input[0].bytes();
            alignment = alignment.min(1 << tile_bytes.trailing_zeros());
        }
        1.0 - alignment as f64 / LINE_BYTES as f64
    }

    /// The wait for the lines of an operand that many tasks share.
    fn queueing(&self, tiling: Tiling, split: Split, layout: &Layout) -> f64 {
        const REQUEST: f64 = 1.0;
        /// What it costs more if its line straddles, and if k ends within it.
        const STRADDLING: f64 = 0.8;
        const CUT: f64 = 1.37;
        let steps = (self.jobs(tiling) * split.count * tiling.cluster()) as f64 * self.steps(split);
        let wait = |operand: usize| {
            let request = REQUEST
                + STRADDLING * self.straddlers(tiling, operand)
                + CUT * self.cut_lines(operand);
            let requests = steps * layout.boxes[operand].fetched_lines() as f64;
            request * queueing(requests, self.operand_bytes(operand) * self.shape.members as f64)
        };
        wait(0).max(wait(1))
    }

    /// The time for what the cache cannot hold to cross the bus.
    fn streaming(&self, tiling: Tiling, split: Split, layout: &Layout, load: Load) -> f64 {
        /// Bytes in a clock, for each multiprocessor.
        const RATE: f64 = 15.4;
        /// What is lost of the bandwidth that idle multiprocessors and short tiles leave unused.
        const IDLE: f64 = 0.12;
        const IMBALANCE: f64 = 0.39;
        /// For each line that a full device asks of the cache meanwhile.
        const INTERFERENCE: f64 = 0.9;
        /// The bytes that are read twice where two tiles meet within a line of the cache.
        const SEAM: f64 = 57.0;
        let [read, written] = self.traffic();
        let read = read + SEAM * (self.seams(tiling, 0) + self.seams(tiling, 1));
        let writing = self.writing(tiling, split);
        let waste = 1.0 + IDLE * (1.0 - load.busy) + IMBALANCE * self.overhang(tiling);
        let rate = RATE * f64::from(self.device.multiprocessors) / waste;
        let by_engine = (0..2).filter(|&operand| !tiling.gathers(operand));
        let lines: i64 = by_engine.map(|operand| layout.boxes[operand].fetched_lines()).sum();
        let requests = (load.tasks * lines) as f64 * self.steps(split) * load.busy;
        self.missed(tiling) * ((read + writing * written) / rate + INTERFERENCE * requests)
    }

    /// What a byte of results costs memory, beside one that is read.
    fn writing(&self, tiling: Tiling, split: Split) -> f64 {
        const IN_BULK: f64 = 1.2;
        const UNALIGNED: f64 = 1.41;
        /// With A on the left, groups share sectors, which each parcel leaves half written longer.
        const HALF_WRITTEN: f64 = 0.15;
        let parcels = tiling.block.groups() as f64 * self.parcels(tiling, split);
        match (self.sends_in_bulk(split), tiling.left) {
            (true, _) => IN_BULK,
            (false, 0) => UNALIGNED + HALF_WRITTEN * parcels,
            (false, _) => UNALIGNED,
        }
    }

    /// The lines of the cache in which two jobs' tiles of an operand meet.
    fn seams(&self, tiling: Tiling, operand: usize) -> f64 {
        let Shape { k, members, k_major, .. } = self.shape;
        let in_column = if k_major[operand] { 0 } else { self.jobs_across(tiling, operand) - 1 };
        in_column as f64 * k as f64 * members as f64 * self.straddlers(tiling, operand)
    }

    /// The bytes that are read, and those that are written.
    fn traffic(&self) -> [f64; 2] {
        let Shape { m, n, members, types, .. } = self.shape;
        let written = (m * n * types.output.bytes()) as f64;
        let old = if self.shape.reads_c { written } else { 0.0 };
        [self.operand_bytes(0) + self.operand_bytes(1) + old, written].map(|it| it * members as f64)
    }

    /// The share of them that the cache cannot hold.
    fn missed(&self, tiling: Tiling) -> f64 {
        /// The share of the cache that is filled before any is lost.
        const USABLE: f64 = 0.46;
        // What several clusters read is kept in both halves of the cache.
        let copies = |operand: usize| match self.jobs_across(tiling, 1 - operand) {
            1 => 0.0,
            _ => self.operand_bytes(operand),
        };
        let held = self.traffic().iter().sum::<f64>() + copies(0) + copies(1);
        (held / (USABLE * self.device.last_level_cache as f64) - 1.0).clamp(0.0, 1.0)
    }

    /// The share by which the last of several jobs goes past the left operand's end.
    fn overhang(&self, tiling: Tiling) -> f64 {
        let (across, rows) = (self.jobs_across(tiling, tiling.left), self.shape.rows(tiling.left));
        let covered = (across * tiling.job()[tiling.left]) as f64;
        if across > 1 { covered / rows as f64 - 1.0 } else { 0.0 }
    }

    fn sends_in_bulk(&self, split: Split) -> bool {
        split.count > 1 || stores_in_bulk(&self.shape)
    }

    /// For a task's results to leave, while the next one's steps go on.
    fn sending(&self, tiling: Tiling, split: Split) -> f64 {
        const PARCEL: f64 = 810.0;
        /// With A on the left, the columns of an unaligned C end in every parcel.
        const UNALIGNED_PARCEL: [f64; 2] = [1880.0, 1300.0];
        let parcel = if self.sends_in_bulk(split) { PARCEL } else { UNALIGNED_PARCEL[tiling.left] };
        self.parcels(tiling, split) * parcel
    }

    /// Those of a group, for one task.
    fn parcels(&self, tiling: Tiling, split: Split) -> f64 {
        let types = self.shape.types;
        let line = LINE_BYTES / if split.count > 1 { types.total() } else { types.output }.bytes();
        divide_up(tiling.width.min(self.shape.rows(tiling.right())), line) as f64
    }

    /// For those of the last task.
    fn draining(&self, tiling: Tiling, split: Split) -> f64 {
        const SHARE_FOR_EACH_GROUP: f64 = 0.26;
        self.sending(tiling, split) * SHARE_FOR_EACH_GROUP * tiling.block.groups() as f64
    }

    fn combining(&self, split: Split) -> f64 {
        const LAUNCH: f64 = 6200.0;
        const BYTES_IN_A_CLOCK: f64 = 1650.0;
        let bytes = (split::partial_bytes(&self.shape) * split.count) as f64;
        if split.count > 1 { LAUNCH + bytes / BYTES_IN_A_CLOCK } else { 0.0 }
    }

    fn copying(&self) -> f64 {
        const LAUNCH: f64 = 3400.0;
        const BYTES_IN_A_CLOCK: f64 = 880.0;
        let bytes = self.repacking.bytes();
        if bytes > 0 { LAUNCH + bytes as f64 / BYTES_IN_A_CLOCK } else { 0.0 }
    }
}
