//! The kernel's arguments, for a product whose operands it can take as they are.

use bytemuck::{Pod, Zeroable};

use super::layout::Layout;
use super::{CHUNK_BYTES, GROUP_ROWS, GROUP_WARPS, LINE_BYTES, Tiling, stores_in_bulk, tile_k};
use crate::blas::gemm::arguments::{Destination, Schedule};
use crate::blas::gemm::arithmetic::{Arithmetic, Input};
use crate::blas::gemm::split::Split;
use crate::blas::gemm::{Product, Shape};
use crate::blas::prelude::*;
use crate::gpu::{Tensor, TensorElement, TensorMap};

/// `Feed` in `ring.hip`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Feed {
    matrix: MatrixArgument,
    rows: u32,
    is_batched: u32,
    offset: u32,
    tile_lines: u32,
    bytes: u32,
    boxes: u32,
    last_box_row: u32,
    lines: u32,
    sharing_bit: u32,
    early_tiles: u32,
    first_at_edge: u64,
}

/// `Maps` in `ring.hip`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Maps {
    last_box: TensorMap,
    other_boxes: TensorMap,
}

/// `Arguments` in `ring.hip`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    maps: [Maps; 2],
    d_map: TensorMap,
    to: Destination,
    schedule: Schedule,
    feeds: [Feed; 2],
    tile_size: [i32; 2],
    job_size: [i32; 2],
    jobs: u32,
    clusters: u32,
    width: u32,
    stages: u32,
    stage_bytes: u32,
    overhangs_at: u32,
    outboxes: u32,
    outboxes_at: u32,
    barriers_at: u32,
    streams_results: u32,
    /// To a multiple of the maps' alignment.
    padding: [u32; 4],
}

pub fn run(call: &Call, product: &Product, tiling: Tiling, split: Split) -> Result<()> {
    let (shape, device) = (product.shape(), call.description());
    let arithmetic = Arithmetic::of(shape.types, device);
    let layout = Layout::of(tiling, &shape, tile_k(arithmetic), device);
    let launch = Launch { call, product, shape, arithmetic, tiling, split, layout };
    let arguments = launch.arguments()?;
    let blocks = i64::from(arguments.clusters) * tiling.cluster();
    call.launch(&tiling.kernel(&shape, device), blocks, |_| arguments)
}

struct Launch<'a> {
    call: &'a Call<'a>,
    product: &'a Product,
    shape: Shape,
    arithmetic: Arithmetic,
    tiling: Tiling,
    split: Split,
    layout: Layout,
}

impl Launch<'_> {
    fn arguments(&self) -> Result<Arguments> {
        let Self { product, shape, tiling, split, layout, .. } = self;
        let [job_m, job_n] = tiling.job();
        let schedule = Schedule::of(product, job_m, job_n, *split);
        let jobs = schedule.jobs_per_member() * product.members;
        // Results that would crowd the operands out of the cache are the first to leave it.
        let result_bytes = shape.m * shape.n * shape.members * shape.types.output.bytes();
        let streams_results = split.count == 1 && 2 * result_bytes > self.cache_bytes();
        Ok(Arguments {
            maps: [self.operand_maps(tiling.left)?, self.operand_maps(tiling.right())?],
            d_map: self.result_map()?,
            to: Destination::of(product),
            schedule,
            feeds: [self.feed(tiling.left, 0), self.feed(tiling.right(), layout.right_at)],
            tile_size: tiling.tile().map(|rows| rows as i32),
            job_size: [job_m as i32, job_n as i32],
            jobs: jobs as u32,
            clusters: jobs.min(tiling.places(self.call.description())) as u32,
            width: tiling.width as u32,
            stages: layout.stages as u32,
            stage_bytes: layout.stage_bytes as u32,
            overhangs_at: layout.overhangs_at as u32,
            outboxes: layout.outboxes as u32,
            outboxes_at: (layout.stages * layout.stage_bytes) as u32,
            barriers_at: layout.barriers_at as u32,
            streams_results: streams_results.into(),
            padding: Zeroable::zeroed(),
        })
    }

    fn cache_bytes(&self) -> i64 {
        self.call.description().last_level_cache as i64
    }

    fn matrix(&self, operand: usize) -> Matrix {
        [self.product.a, self.product.b][operand].matrix
    }

    fn steps(&self) -> i64 {
        divide_up(self.split.depth, tile_k(self.arithmetic))
    }

    /// Whether an operand is read once, in long runs, and is too large to stay in the cache.
    fn is_streamed(&self, operand: usize) -> bool {
        const FEWEST_STEPS: i64 = 8;
        let (shape, matrix, other) = (&self.shape, self.matrix(operand), 1 - operand);
        let bytes = shape.rows(operand) * shape.k * matrix.data_type().bytes();
        shape.rows(other) <= self.tiling.job()[other]
            && (shape.members == 1 || is_batched(matrix))
            && self.steps() >= FEWEST_STEPS
            && bytes.saturating_mul(shape.members) > self.cache_bytes() * 3 / 4
    }

    fn feed(&self, operand: usize, offset: i64) -> Feed {
        /// What memory can give a multiprocessor between two kernels.
        const EARLY_LINES: i64 = 576;
        let (boxes, shares) = (self.layout.boxes[operand], self.tiling.shares);
        let lines_at_once = boxes.fetched_lines() * self.tiling.block.resident();
        let early_tiles = (EARLY_LINES / lines_at_once).clamp(1, self.steps());
        let first_at_edge = match self.matrix(operand).data.addressing {
            Addressing::Strided(stride @ 1..) => {
                (self.shape.members - 1 - CHUNK_BYTES / stride).max(0)
            }
            _ => 0,
        };
        Feed {
            matrix: self.matrix(operand).argument(),
            rows: self.shape.rows(operand) as u32,
            is_batched: is_batched(self.matrix(operand)).into(),
            offset: offset as u32,
            tile_lines: boxes.tile_lines as u32,
            bytes: boxes.tile_bytes() as u32,
            boxes: boxes.count as u32,
            last_box_row: ((boxes.count - 1) * tile_k(self.arithmetic)) as u32,
            lines: boxes.lines as u32,
            sharing_bit: u32::from(shares[operand]) << u32::from(operand == 1 && shares[0]),
            early_tiles: if self.is_streamed(operand) { early_tiles as u32 } else { 0 },
            first_at_edge: first_at_edge as u64,
        }
    }

    fn operand_maps(&self, operand: usize) -> Result<Maps> {
        if self.tiling.gathers(operand) {
            return Ok(Maps::zeroed());
        }
        let boxes = self.layout.boxes[operand];
        let last_box = self.operand_map(operand, boxes.last_line_bytes)?;
        let are_alike = boxes.count == 1 || boxes.last_line_bytes == LINE_BYTES;
        let other_boxes = if are_alike { last_box } else { self.operand_map(operand, LINE_BYTES)? };
        Ok(Maps { last_box, other_boxes })
    }

    fn operand_map(&self, operand: usize, line_bytes: i64) -> Result<TensorMap> {
        let (shape, rows) = (&self.shape, self.shape.rows(operand));
        let sides = if shape.k_major[operand] { [shape.k, rows] } else { [rows, shape.k] };
        let lines = self.layout.boxes[operand].lines;
        let mut tensor = tensor(self.matrix(operand), sides, shape.members, [line_bytes, lines]);
        if self.arithmetic.input[0] == Input::Tf32 {
            tensor.element = TensorElement::Tf32;
        }
        tensor.fetches_pairs_of_lines =
            self.is_streamed(operand) && shape.line_alignment[operand] == LINE_BYTES;
        self.call.tensor_map(&tensor)
    }

    /// Each split of each member is a matrix of its own.
    fn result_map(&self) -> Result<TensorMap> {
        let (shape, splits, mut d) = (&self.shape, self.split.count, self.product.d());
        if !stores_in_bulk(shape) {
            return Ok(TensorMap::zeroed());
        }
        if splits > 1 {
            d.data.addressing = Addressing::Strided(d.leading_dimension * shape.n);
        }
        let parcel = [LINE_BYTES, GROUP_ROWS / GROUP_WARPS];
        let tensor = tensor(d, [shape.m, shape.n], shape.members * splits, parcel);
        self.call.tensor_map(&tensor)
    }
}

/// Whether the members of a batch have different matrices.
fn is_batched(matrix: Matrix) -> bool {
    matrix.data.addressing != Addressing::Strided(0)
}

fn tensor(
    matrix: Matrix,
    [rows, columns]: [i64; 2],
    members: i64,
    [line_bytes, box_lines]: [i64; 2],
) -> Tensor {
    let bytes = matrix.data_type().bytes();
    let (members, stride) = match matrix.data.addressing {
        Addressing::Strided(stride) if stride > 0 && members > 1 => (members, stride),
        _ => (1, matrix.leading_dimension),
    };
    Tensor {
        address: matrix.address().offset(matrix.data.offset * bytes),
        element: TensorElement::Bytes(bytes),
        sides: [rows, columns, members].map(|side| side as u64),
        byte_strides: [matrix.leading_dimension, stride].map(|stride| (stride * bytes) as u64),
        box_sides: [line_bytes / bytes, box_lines, 1].map(|side| side as u32),
        fetches_pairs_of_lines: false,
    }
}
