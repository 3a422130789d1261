//! Which part, a device or a process, holds which elements of an array, and where.

use std::ops::Range;

/// A box of elements: a range of the batch, then one of each axis, slowest first.
pub type Region = Vec<Range<u64>>;

/// A region as one part stores it. The offset and strides count elements.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Brick {
    pub part: usize,
    pub region: Region,
    pub offset: u64,
    pub strides: Vec<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Distribution {
    /// None is empty, and no two overlap.
    pub bricks: Vec<Brick>,
    pub element_bytes: u64,
    pub fold: Option<Fold>,
}

/// An axis that the regions treat as two: as a matrix whose rows have `columns` elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fold {
    pub axis: usize,
    pub columns: u64,
}

pub fn whole(dimensions: &[u64]) -> Region {
    dimensions.iter().map(|&length| 0..length).collect()
}

pub fn length(range: &Range<u64>) -> u64 {
    range.end - range.start
}

pub fn volume(region: &[Range<u64>]) -> u64 {
    region.iter().map(length).product()
}

pub fn overlap(first: &Region, second: &Region) -> Option<Region> {
    let common = first.iter().zip(second).map(|(a, b)| a.start.max(b.start)..a.end.min(b.end));
    common.map(|range| (!range.is_empty()).then_some(range)).collect()
}

/// Piece `index` of `count` whose lengths differ by at most one.
pub fn even_piece(range: &Range<u64>, count: u64, index: u64) -> Range<u64> {
    let (share, remainder) = (length(range) / count, length(range) % count);
    let boundary = |index: u64| range.start + index * share + index.min(remainder);
    boundary(index)..boundary(index + 1)
}

impl Brick {
    pub fn packed(part: usize, region: Region) -> Self {
        let mut strides = vec![1; region.len()];
        for axis in (1..region.len()).rev() {
            strides[axis - 1] = strides[axis] * length(&region[axis]);
        }
        Self { part, region, offset: 0, strides }
    }

    /// The share of this brick that lies in `region`, which is inside it.
    pub fn narrowed(&self, region: Region) -> Self {
        let skipped = region.iter().zip(&self.region).map(|(new, old)| new.start - old.start);
        let offset: u64 = skipped.zip(&self.strides).map(|(steps, stride)| steps * stride).sum();
        Self { region, offset: self.offset + offset, ..self.clone() }
    }

    /// One past the offset of the last element.
    pub fn end(&self) -> u64 {
        let axes = self.region.iter().zip(&self.strides);
        self.offset + axes.map(|(range, stride)| (length(range) - 1) * stride).sum::<u64>() + 1
    }

    /// Its run of the axis as boxes of a matrix: the end of a row, whole rows, the start of one.
    fn folded(&self, Fold { axis, columns }: Fold) -> Vec<Self> {
        let (run, stride) = (&self.region[axis], self.strides[axis]);
        let head_end = run.start.next_multiple_of(columns).min(run.end);
        let body_end = (run.end / columns * columns).max(head_end);
        let runs = [run.start..head_end, head_end..body_end, body_end..run.end];
        let fold = |piece: Range<u64>| {
            let (first, last) = (piece.start, piece.end - 1);
            let rows = first / columns..last / columns + 1;
            let mut brick = self.clone();
            brick.offset += (first - run.start) * stride;
            brick.region.splice(axis..=axis, [rows, first % columns..last % columns + 1]);
            brick.strides.insert(axis, stride.saturating_mul(columns));
            brick
        };
        runs.into_iter().filter(|piece| !piece.is_empty()).map(fold).collect()
    }
}

impl Distribution {
    /// Gives each part, in order, one packed region.
    pub fn packed(regions: impl Iterator<Item = Region>, element_bytes: u64) -> Self {
        let bricks = regions.enumerate().map(|(part, region)| Brick::packed(part, region));
        Self::of_bricks(bricks, element_bytes)
    }

    pub fn of_bricks(bricks: impl IntoIterator<Item = Brick>, element_bytes: u64) -> Self {
        let bricks = bricks.into_iter().filter(|brick| volume(&brick.region) > 0).collect();
        Self { bricks, element_bytes, fold: None }
    }

    /// hipFFT's cut of one axis: equal pieces, the last of which also takes the remainder.
    pub fn slabs(dimensions: &[u64], axis: usize, parts: usize, element_bytes: u64) -> Self {
        let (parts, share) = (parts as u64, dimensions[axis] / parts as u64);
        let slab = |part: u64| {
            let mut region = whole(dimensions);
            let end = if part + 1 == parts { dimensions[axis] } else { (part + 1) * share };
            region[axis] = part * share..end;
            region
        };
        Self::packed((0..parts).map(slab), element_bytes)
    }

    /// Cuts each axis into its count of even pieces, and gives each part one cell.
    pub fn cells(dimensions: &[u64], counts: &[u64], element_bytes: u64) -> Self {
        let cell = |mut part: u64| {
            let mut region = whole(dimensions);
            for (range, &count) in region.iter_mut().zip(counts).rev() {
                *range = even_piece(range, count, part % count);
                part /= count;
            }
            region
        };
        Self::packed((0..counts.iter().product()).map(cell), element_bytes)
    }

    /// The same regions, each changed by `change`, and packed.
    pub fn repacked(&self, element_bytes: u64, change: impl Fn(&mut Region)) -> Self {
        let repack = |brick: &Brick| {
            let mut region = brick.region.clone();
            change(&mut region);
            Brick::packed(brick.part, region)
        };
        Self { bricks: self.bricks.iter().map(repack).collect(), element_bytes, fold: self.fold }
    }

    /// The same memory, with one axis seen as a matrix.
    pub fn folded(&self, fold: Fold) -> Self {
        let bricks = self.bricks.iter().flat_map(|brick| brick.folded(fold)).collect();
        Self { bricks, element_bytes: self.element_bytes, fold: Some(fold) }
    }

    /// The same memory, seen as the transposed matrix, whose rows have this length.
    pub fn transposed(&self, columns: u64) -> Self {
        let axis = self.fold.expect("only a folded array has a matrix").axis;
        let mut transposed = Self { fold: Some(Fold { axis, columns }), ..self.clone() };
        for brick in &mut transposed.bricks {
            brick.region.swap(axis, axis + 1);
            brick.strides.swap(axis, axis + 1);
        }
        transposed
    }

    pub fn only(&self, brick: usize) -> Self {
        Self { bricks: vec![self.bricks[brick].clone()], ..*self }
    }

    pub fn keeps_whole(&self, axis: usize, length: u64) -> bool {
        self.bricks.iter().all(|brick| brick.region[axis] == (0..length))
    }

    /// Whether each part holds the same elements in both, however it stores them.
    pub fn has_regions_of(&self, other: &Self) -> bool {
        let same = |(a, b): (&Brick, &Brick)| a.part == b.part && a.region == b.region;
        self.fold == other.fold
            && self.bricks.len() == other.bricks.len()
            && self.bricks.iter().zip(&other.bricks).all(same)
    }

    pub fn has_gaps(&self) -> bool {
        self.bricks.iter().any(|brick| brick.end() > brick.offset + volume(&brick.region))
    }

    /// The size of the buffer that `part` needs.
    pub fn bytes(&self, part: usize) -> u64 {
        let ends = self.bricks.iter().filter(|brick| brick.part == part).map(Brick::end);
        ends.max().unwrap_or(0) * self.element_bytes
    }
}

/// How many pieces to cut each axis into, `parts` at most in all. Slabs are preferred if they are
/// within `slab_percent` of even; otherwise it is the grid whose largest cell is smallest.
pub fn grid(lengths: &[u64], parts: u64, slab_percent: u64) -> Vec<u64> {
    let Some((&first, rest)) = lengths.split_first() else {
        return Vec::new();
    };
    let with_first_cut_in = |count| [vec![count], grid(rest, parts / count, slab_percent)].concat();
    if first >= parts && first.next_multiple_of(parts) * 100 <= first * slab_percent {
        return with_first_cut_in(parts);
    }
    let largest_cell = |counts: &Vec<u64>| -> u64 {
        lengths.iter().zip(counts).map(|(length, &count)| length.div_ceil(count)).product()
    };
    (1..=first.min(parts))
        .rev()
        .map(with_first_cut_in)
        .min_by_key(largest_cell)
        .expect("no axis is empty")
}
