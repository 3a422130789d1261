//! The distribution that processes make up by each naming a box of its own.

use super::distribution::{Brick, Distribution, length, overlap, volume, whole};
use crate::fft::{Shape, Side};

/// Offsets stay below this, as those of a [`Shape`] do.
const OFFSET_LIMIT: u64 = 1 << 52;

/// One axis of a box, unchecked: its first index, one past its last, and its stride.
pub type Corners = [i64; 3];

/// The distribution of one side, if every part's box is inside the array and they tile it. In a
/// batch, a part has the same box of each transform, one after the other.
pub fn tiling<'a>(
    shape: &Shape,
    side: Side,
    boxes: impl Iterator<Item = &'a [Corners]>,
) -> Result<Distribution, String> {
    let dimensions = shape.dimensions(side);
    let checked = |(part, corners)| {
        brick(part, corners, &dimensions)
            .ok_or_else(|| format!("rank {part}'s {side:?} box has bad bounds or strides"))
    };
    let bricks = boxes.enumerate().map(checked).collect::<Result<Vec<_>, _>>()?;
    for (index, first) in bricks.iter().enumerate() {
        let overlaps = |second: &&Brick| overlap(&first.region, &second.region).is_some();
        if let Some(second) = bricks[index + 1..].iter().find(overlaps) {
            return Err(format!("the {side:?} boxes of ranks {index} and {} overlap", second.part));
        }
    }
    if bricks.iter().map(|brick| volume(&brick.region)).sum::<u64>() != dimensions.iter().product()
    {
        return Err(format!("the {side:?} boxes leave a hole"));
    }
    Ok(Distribution::of_bricks(bricks, shape.element_bytes(side)))
}

fn brick(part: usize, corners: &[Corners], dimensions: &[u64]) -> Option<Brick> {
    let (mut region, mut strides, mut distance) = (whole(&dimensions[..1]), vec![0], 1);
    for (&numbers, &dimension) in corners.iter().zip(&dimensions[1..]) {
        let [lower, upper, stride] = numbers.map(u64::try_from);
        let (range, stride) = (lower.ok()?..upper.ok()?, stride.ok()?);
        let count = range.end.checked_sub(range.start).filter(|_| range.end <= dimension)?;
        distance = stride.saturating_mul(count.max(1)).max(distance);
        region.push(range);
        strides.push(stride);
    }
    strides[0] = distance;
    let mut axes = region.iter().map(length).zip(&strides);
    let is_usable = volume(&region) == 0 || axes.all(|(length, &stride)| length == 1 || stride > 0);
    let fits = distance.saturating_mul(dimensions[0]) < OFFSET_LIMIT;
    (is_usable && fits).then_some(Brick { part, region, offset: 0, strides })
}
