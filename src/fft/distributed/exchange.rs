//! The copies that turn one distribution of an array into another.

use std::borrow::Cow;

use super::distribution::{Brick, Distribution, length, overlap};
use crate::fft::Axis;
use crate::gpu::{Address, Device, Result, Rows, Stream};

/// The runtimes refuse a two-dimensional copy whose rows are further apart.
const LARGEST_PITCH: u64 = i32::MAX as u64;

/// A place in one part's buffer, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spot {
    pub part: usize,
    pub offset: u64,
}

/// The elements that two bricks have in common, as contiguous rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transfer {
    pub from: Spot,
    pub to: Spot,
    pub row_bytes: u64,
    /// The axes that count the rows, slowest first, with strides in bytes.
    pub axes: Vec<Axis>,
}

/// The transfers from `from` to `to` for those receiving parts that are `wanted`. Elements
/// that only one of the two has are left out. If both are folded, it is in the same way.
pub fn transfers(
    from: &Distribution,
    to: &Distribution,
    wanted: impl Fn(usize) -> bool,
) -> Vec<Transfer> {
    let (from, to) = (folded_like(from, to), folded_like(to, from));
    let pairs = from.bricks.iter().flat_map(|source| to.bricks.iter().map(move |to| (source, to)));
    pairs
        .filter(|(_, target)| wanted(target.part))
        .filter_map(|(source, target)| Transfer::between(source, target, from.element_bytes))
        .collect()
}

fn folded_like<'a>(distribution: &'a Distribution, other: &Distribution) -> Cow<'a, Distribution> {
    match (distribution.fold, other.fold) {
        (None, Some(fold)) => Cow::Owned(distribution.folded(fold)),
        _ => Cow::Borrowed(distribution),
    }
}

impl Transfer {
    fn between(source: &Brick, target: &Brick, element_bytes: u64) -> Option<Self> {
        let region = overlap(&source.region, &target.region)?;
        let (source, target) = (source.narrowed(region.clone()), target.narrowed(region));
        let spot = |brick: &Brick| Spot { part: brick.part, offset: brick.offset * element_bytes };

        // The bytes of an element are the fastest axis, so what merges with them is a row.
        let mut axes = vec![Axis { length: element_bytes, input_stride: 1, output_stride: 1 }];
        for index in (0..source.region.len()).rev() {
            let axis = Axis {
                length: length(&source.region[index]),
                input_stride: source.strides[index].saturating_mul(element_bytes),
                output_stride: target.strides[index].saturating_mul(element_bytes),
            };
            let faster = &mut axes[0];
            if continues(faster, &axis) {
                faster.length *= axis.length;
            } else {
                axes.insert(0, axis);
            }
        }
        let row_bytes = axes.pop()?.length;
        Some(Self { from: spot(&source), to: spot(&target), row_bytes, axes })
    }

    pub fn bytes(&self) -> u64 {
        self.axes.iter().map(|axis| axis.length).product::<u64>() * self.row_bytes
    }

    /// This transfer as two: into a packed buffer at `offset`, and out of it.
    pub fn by_way_of(&self, offset: u64) -> (Self, Self) {
        let mut packing = Self { to: Spot { offset, ..self.to }, ..self.clone() };
        let mut unpacking = Self { from: Spot { offset, ..self.from }, ..self.clone() };
        let mut stride = self.row_bytes;
        for (into, out_of) in packing.axes.iter_mut().zip(&mut unpacking.axes).rev() {
            (into.output_stride, out_of.input_stride) = (stride, stride);
            stride *= into.length;
        }
        (packing, unpacking)
    }

    pub fn reversed(&self) -> Self {
        let reverse = |axis: &Axis| Axis {
            input_stride: axis.output_stride,
            output_stride: axis.input_stride,
            ..*axis
        };
        Self {
            from: self.to,
            to: self.from,
            row_bytes: self.row_bytes,
            axes: self.axes.iter().map(reverse).collect(),
        }
    }

    /// Whether [`Self::copy`] makes one call of the runtime.
    pub fn is_one_copy(&self) -> bool {
        self.split_off_rows().1.is_empty()
    }

    /// Copies between two buffers, in as few two-dimensional copies as it can.
    pub fn copy(&self, device: &Device, stream: Stream, from: Address, to: Address) -> Result<()> {
        let (rows, outer) = self.split_off_rows();
        for mut index in 0..outer.iter().map(|axis| axis.length).product() {
            let (mut from_offset, mut to_offset) = (self.from.offset, self.to.offset);
            for axis in &outer {
                from_offset += index % axis.length * axis.input_stride;
                to_offset += index % axis.length * axis.output_stride;
                index /= axis.length;
            }
            let from =
                Rows { first: from.offset(from_offset as i64), pitch: rows.input_stride as usize };
            let to =
                Rows { first: to.offset(to_offset as i64), pitch: rows.output_stride as usize };
            device.copy_rows(stream, to, from, self.row_bytes as usize, rows.length as usize)?;
        }
        Ok(())
    }

    /// The longest axis that one copy can run along, and the others.
    fn split_off_rows(&self) -> (Axis, Vec<Axis>) {
        let (width, mut axes) = (self.row_bytes, self.axes.clone());
        let is_pitch = |stride| (width..=LARGEST_PITCH).contains(&stride);
        let has_pitches = |axis: Axis| is_pitch(axis.input_stride) && is_pitch(axis.output_stride);
        let usable = (0..axes.len()).filter(|&index| has_pitches(axes[index]));
        let rows = match usable.max_by_key(|&index| axes[index].length) {
            Some(longest) => axes.remove(longest),
            None => Axis { length: 1, input_stride: width, output_stride: width },
        };
        (rows, axes)
    }
}

fn continues(faster: &Axis, slower: &Axis) -> bool {
    slower.length == 1
        || slower.input_stride == faster.length * faster.input_stride
            && slower.output_stride == faster.length * faster.output_stride
}
