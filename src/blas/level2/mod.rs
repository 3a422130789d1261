//! Routines on a matrix and vectors. Three engines do the work: `product`, `rank_update` and
//! `substitution`. None knows a storage scheme: `stored` makes them all one formula.

pub mod product;
pub mod products;
pub mod rank_update;
pub mod rank_updates;
mod split;
pub mod stored;
pub mod substitution;
pub mod symmetric_product;
pub mod triangular;

use super::Result;
use super::counting::pieces;

/// What a call borrows at most, unless one member of its batch needs more.
const SCRATCH_BYTES: i64 = 16 << 20;

/// Calls `run(first, count)` for groups of members whose scratch stays within bounds.
fn in_groups(members: i64, member_bytes: i64, run: impl Fn(i64, i64) -> Result<()>) -> Result<()> {
    let most = (SCRATCH_BYTES / member_bytes).max(1);
    pieces(members, most).try_for_each(|(first, count)| run(first, count))
}
