//! Routines on vectors. Two engines do the work: `map` changes elements and `reduce` sums them.
//!
//! Unlike the higher levels, these take a negative length or batch count as nothing to do.

pub mod ex;
pub mod givens;
pub mod map;
pub mod reduce;
pub mod reductions;
pub mod updates;

use super::operands::Batch;

fn is_empty(length: i64, batch: Batch) -> bool {
    length <= 0 || batch.count <= 0
}
