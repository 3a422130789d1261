//! How the passes of one launch follow each other. kernels/schedule.hip is the other half.

use super::pass::SIDES;
use super::task::Home;
use super::tiled_pass::TiledPass;

/// A round of tickets has at least this many tiles of each pass, if an item has that many.
const TILES_PER_ROUND: u64 = 32;
/// The ticket counter has a cache line to itself.
const TICKET_COUNTERS: u64 = 32;

#[derive(Clone, Debug)]
pub struct Pipeline {
    pub items: u64,
    /// Tickets come in rounds. Each has this many for each pass.
    pub tickets: Vec<u64>,
    pub rounds_per_item: u64,
    /// How far each pass is behind the one before.
    pub lag_rounds: u64,
    /// After how many items a ring comes round. `items` if there is none.
    pub ring_items: u64,
    /// The region of scratch that holds the counters.
    pub counters: usize,
}

impl Pipeline {
    /// An item is first needed `lag_tickets` after the last ticket of the pass before it.
    pub fn new(passes: &[TiledPass], items: u64, lag_tickets: u64, counters: usize) -> Self {
        let tiles_per_item = || passes.iter().map(|pass| pass.tiles() / items);
        let rounds_per_item = (tiles_per_item().min().unwrap_or(0) / TILES_PER_ROUND).max(1);
        let tickets: Vec<_> =
            tiles_per_item().map(|tiles| tiles.div_ceil(rounds_per_item)).collect();
        let lag_rounds = rounds_per_item + lag_tickets.div_ceil(tickets.iter().sum());
        Self { items, tickets, rounds_per_item, lag_rounds, ring_items: items, counters }
    }

    pub fn tickets_per_round(&self) -> u64 {
        self.tickets.iter().sum()
    }

    pub fn all_tickets(&self) -> u64 {
        let rounds = self.items * self.rounds_per_item + (self.passes() - 1) * self.lag_rounds;
        rounds.saturating_mul(self.tickets_per_round())
    }

    pub fn counter_count(&self) -> u64 {
        TICKET_COUNTERS + self.items * self.passes()
    }

    fn passes(&self) -> u64 {
        self.tickets.len() as u64
    }

    /// Shrinks `region`, which no other launch uses, from `size` to a ring of the items that are
    /// under way, if it holds them one after the other. The passes' last `item_loops` number them.
    pub fn make_ring(
        &mut self,
        passes: &mut [TiledPass],
        item_loops: usize,
        region: usize,
        size: &mut u64,
    ) {
        let rounds_under_way = self.passes() * self.lag_rounds;
        let ring_items = rounds_under_way.div_ceil(self.rounds_per_item).min(self.items);
        let item_size = *size / self.items;
        for tiled in passes {
            for side in SIDES {
                let is_here = tiled.pass.end(side).home == Home::Scratch(region);
                let first = tiled.pass.loops.len() - item_loops;
                let loops = &mut tiled.pass.loops[first..];
                if is_here && loops.iter().all(|each| each.step.offset(side) >= item_size) {
                    loops.iter_mut().for_each(|each| *each.step.offset_mut(side) = 0);
                    *tiled.ring_strides.offset_mut(side) = item_size;
                    (*size, self.ring_items) = (item_size * ring_items, ring_items);
                }
            }
        }
    }
}
