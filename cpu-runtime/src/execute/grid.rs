//! Hands out the blocks of a launch to host threads.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use fastrand::Rng;
use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::block::{Block, Turn};
use super::crew::Crew;
use super::{Fault, Launch};
use crate::settings::settings;

/// A launch that ends sooner than this is not worth waking another thread for.
const TIME_ALONE: Duration = Duration::from_micros(200);
/// How many blocks are interleaved when the order is shuffled.
const SHUFFLED_LIVE_BLOCKS: usize = 6;
/// A prime above any block count, so that its multiples visit every block once.
const SHUFFLE_STRIDE: u128 = (1 << 61) - 1;

/// Blocks keep their stacks between launches. No thread owns them, as exit handlers launch too.
static SPARE_BLOCKS: Mutex<Vec<Block>> = Mutex::new(Vec::new());

static HELPERS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let helpers = std::thread::available_parallelism().ok()?.get() - 1;
    let pool = ThreadPoolBuilder::new().num_threads(helpers).thread_name(|_| "rosehip-cpu".into());
    (helpers > 0).then(|| pool.build().ok())?
});

struct Grid {
    launch: Arc<Launch>,
    blocks_drawn: AtomicU64,
    crew: Crew,
}

/// The calling thread works too, and never waits for a helper that has not begun.
pub fn run(launch: &Arc<Launch>) -> Result<(), Fault> {
    let (launch, crew) = (launch.clone(), Crew::default());
    let grid = Arc::new(Grid { launch, blocks_drawn: AtomicU64::new(0), crew });
    match settings().harsh.shuffle_seed {
        Some(seed) => grid.work(|| grid.run_shuffled(&mut Rng::with_seed(seed))),
        None => {
            let mut alone_since = Some(Instant::now());
            grid.work(|| {
                grid.run_in_order(|| {
                    if alone_since.take_if(|since| since.elapsed() > TIME_ALONE).is_some() {
                        grid.call_helpers();
                    }
                })
            });
        }
    }
    grid.crew.finish()
}

impl Grid {
    fn work(&self, run_blocks: impl FnOnce() -> Result<(), Fault>) {
        let cancel_the_rest = |_: &Fault| self.blocks_drawn.store(self.blocks(), Relaxed);
        self.crew.join(|| run_blocks().inspect_err(cancel_the_rest));
    }

    fn blocks(&self) -> u64 {
        self.launch.blocks.into()
    }

    fn draw(&self) -> Option<u64> {
        Some(self.blocks_drawn.fetch_add(1, Relaxed)).filter(|&drawn| drawn < self.blocks())
    }

    fn call_helpers(self: &Arc<Self>) {
        let Some(pool) = &*HELPERS else { return };
        // The caller takes the next block itself.
        let left_over = self.blocks().saturating_sub(self.blocks_drawn.load(Relaxed) + 1);
        for _ in 0..left_over.min(pool.current_num_threads() as u64) {
            let grid = self.clone();
            pool.spawn(move || grid.work(|| grid.run_in_order(|| ())));
        }
    }

    fn run_in_order(&self, mut after_each_block: impl FnMut()) -> Result<(), Fault> {
        let mut block = spare_block()?;
        while let Some(index) = self.draw() {
            block.start(&self.launch, index as u32);
            let mut stall = None;
            loop {
                match block.take_turn(None)? {
                    Turn::Progressed => stall = None,
                    Turn::Idle => self.crew.pause(&mut stall)?,
                    Turn::Finished => break,
                }
            }
            after_each_block();
        }
        SPARE_BLOCKS.lock().push(block);
        Ok(())
    }

    /// Uses one host thread, so that a seed always gives the same order.
    fn run_shuffled(&self, random: &mut Rng) -> Result<(), Fault> {
        let first = u128::from(random.u32(..));
        let mut live = Vec::new();
        let mut stall = None;
        loop {
            while live.len() < SHUFFLED_LIVE_BLOCKS
                && let Some(drawn) = self.draw()
            {
                let index =
                    (first + u128::from(drawn) * SHUFFLE_STRIDE) % u128::from(self.blocks());
                let mut block = spare_block()?;
                block.start(&self.launch, index as u32);
                live.push(block);
            }
            if live.is_empty() {
                return Ok(());
            }
            match advance_any(&mut live, random)? {
                Turn::Idle => self.crew.pause(&mut stall)?,
                Turn::Progressed | Turn::Finished => stall = None,
            }
        }
    }
}

/// Gives turns to blocks at random until one gets somewhere, or all have been idle.
fn advance_any(live: &mut Vec<Block>, random: &mut Rng) -> Result<Turn, Fault> {
    let first = random.usize(..live.len());
    for place in (first..live.len()).chain(0..first) {
        let turn = live[place].take_turn(Some(random))?;
        if turn == Turn::Finished {
            SPARE_BLOCKS.lock().push(live.swap_remove(place));
        }
        if turn != Turn::Idle {
            return Ok(turn);
        }
    }
    Ok(Turn::Idle)
}

fn spare_block() -> Result<Block, Fault> {
    let spare = SPARE_BLOCKS.lock().pop();
    spare.map_or_else(Block::new, Ok).map_err(|_| Fault::Memory)
}
