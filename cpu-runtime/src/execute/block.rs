//! Runs the threads of one block. A thread runs until it needs the others, and when the last of
//! its wave or block has arrived, the scheduler does what they asked and lets them go on.

use std::ops::Range;

use fastrand::Rng;

use super::fiber::{Context, Fiber, Request};
use super::interface::{Thread, Wait};
use super::{Fault, Launch, matrix};
use crate::architecture::LARGEST_SHARED_MEMORY;
use crate::error::Result;
use crate::mapping::Mapping;
use crate::memory::NAN_BYTE;
use crate::settings::settings;

const SHARED_MEMORY_ALIGNMENT: usize = 16;
/// What a shuffle reads from a lane that has exited, which GPUs do not agree on.
const ABSENT_WORD: u32 = u32::from_ne_bytes([NAN_BYTE; 4]);

/// How a block's turn ended.
#[derive(PartialEq, Eq)]
pub enum Turn {
    Progressed,
    /// Nothing happened but that sleeping threads woke and slept again.
    Idle,
    Finished,
}

struct Lane {
    context: Context,
    /// Held from the thread's start to its exit, so threads that never wait all use one.
    fiber: Option<Fiber>,
    request: Request,
    answer: u32,
}

/// A wave or a block: how many threads have not exited, and how many wait for the rest.
#[derive(Clone, Copy, Default)]
struct Group {
    live: usize,
    waiting: usize,
}

impl Group {
    /// Whether all have arrived, in which case they no longer count as waiting.
    fn release(&mut self) -> bool {
        let complete = self.waiting == self.live && self.live > 0;
        if complete {
            self.waiting = 0;
        }
        complete
    }
}

/// Room for one block after another.
pub struct Block {
    shared_memory: Mapping,
    spare_fibers: Vec<Fiber>,
    lanes: Vec<Lane>,
    wave_size: usize,
    waves: Vec<Group>,
    whole: Group,
    /// The threads that can run, the next one last.
    ready: Vec<usize>,
    asleep: Vec<usize>,
}

// SAFETY: the pointers in the lanes are used only during a launch, by the thread that set them.
unsafe impl Send for Block {}

impl Block {
    pub fn new() -> Result<Self> {
        Ok(Self {
            shared_memory: Mapping::guarded(LARGEST_SHARED_MEMORY)?,
            spare_fibers: Vec::new(),
            lanes: Vec::new(),
            wave_size: settings().architecture.wave_size,
            waves: Vec::new(),
            whole: Group::default(),
            ready: Vec::new(),
            asleep: Vec::new(),
        })
    }

    /// Becomes this block of the launch, which must outlive its turns.
    pub fn start(&mut self, launch: &Launch, block: u32) {
        let shared_memory = self.shared_memory.last(launch.shared_bytes, SHARED_MEMORY_ALIGNMENT);
        if settings().harsh.nan {
            // SAFETY: a launch asks for no more shared memory than the mapping holds.
            unsafe { (shared_memory as *mut u8).write_bytes(NAN_BYTE, launch.shared_bytes) };
        }
        self.lanes.clear();
        self.lanes.extend((0..launch.threads).map(|index| {
            let thread = Thread { index, block, shared_memory };
            let context = Context::new(thread, launch.kernel.entry, launch.arguments.as_ptr());
            Lane { context, fiber: None, request: Request::EXIT, answer: 0 }
        }));
        self.whole = Group { live: self.lanes.len(), waiting: 0 };
        self.waves.clear();
        let waves = self.lanes.chunks(self.wave_size);
        self.waves.extend(waves.map(|lanes| Group { live: lanes.len(), waiting: 0 }));
        self.ready.extend((0..self.lanes.len()).rev());
    }

    /// Runs threads up to the next block barrier, in order or as `shuffle` draws them.
    pub fn take_turn(&mut self, mut shuffle: Option<&mut Rng>) -> std::result::Result<Turn, Fault> {
        let mut turn = Turn::Idle;
        while !self.ready.is_empty() {
            let last = self.ready.len() - 1;
            let place = shuffle.as_mut().map_or(last, |random| random.usize(..=last));
            let thread = self.ready.swap_remove(place);
            let before = self.lanes[thread].request.reason;
            let after = self.run(thread)?;
            if (before, after) != (Wait::Sleep, Wait::Sleep) {
                turn = Turn::Progressed;
            }
        }
        if self.whole.live == 0 {
            return Ok(Turn::Finished);
        }
        if self.whole.release() {
            self.wake(0..self.lanes.len());
        } else if self.asleep.is_empty() {
            return Err(Fault::Divergence);
        }
        self.ready.append(&mut self.asleep);
        Ok(turn)
    }

    /// Runs one thread until it waits, and tells what for.
    fn run(&mut self, thread: usize) -> std::result::Result<Wait, Fault> {
        let lane = &mut self.lanes[thread];
        let fiber = match &mut lane.fiber {
            Some(fiber) => fiber,
            none => none.insert(
                self.spare_fibers.pop().map_or_else(Fiber::new, Ok).map_err(|_| Fault::Memory)?,
            ),
        };
        // SAFETY: the launch outlives the block's turns, and lanes do not move until `start`.
        lane.request = unsafe { fiber.resume(&lane.context, lane.answer) };

        let reason = lane.request.reason;
        let wave = thread >> self.wave_size.trailing_zeros();
        match reason {
            Wait::BlockBarrier => self.whole.waiting += 1,
            Wait::Sleep => self.asleep.push(thread),
            Wait::WaveBarrier | Wait::Shuffle | Wait::Matrix => self.waves[wave].waiting += 1,
            Wait::Exit => {
                self.spare_fibers.extend(lane.fiber.take());
                self.waves[wave].live -= 1;
                self.whole.live -= 1;
            }
        }
        if self.waves[wave].release() {
            let threads = wave * self.wave_size..self.lanes.len().min((wave + 1) * self.wave_size);
            serve_wave(&mut self.lanes[threads.clone()], self.wave_size)?;
            self.wake(threads);
        }
        Ok(reason)
    }

    fn wake(&mut self, threads: Range<usize>) {
        self.ready.extend(threads.rev().filter(|&thread| self.lanes[thread].fiber.is_some()));
    }
}

/// Does what every live lane of a wave has asked for.
fn serve_wave(lanes: &mut [Lane], wave_size: usize) -> std::result::Result<(), Fault> {
    let requests = lanes.iter().map(|lane| lane.request);
    let mut live = requests.clone().filter(|request| request.reason != Wait::Exit);
    let Some(first) = live.next() else { return Ok(()) };
    if live.any(|request| request.reason != first.reason) {
        return Err(Fault::Divergence);
    }
    if first.reason == Wait::Matrix {
        let alike =
            |other: &Request| (other.reason, other.selector) == (first.reason, first.selector);
        let operands: Vec<_> = requests.filter(alike).map(|request| request.operand).collect();
        if operands.len() < wave_size {
            return Err(Fault::PartialWave);
        }
        // SAFETY: each lane is suspended in the device header's `multiply` for this instruction.
        return unsafe { matrix::execute(first.selector, &operands) };
    }
    if first.reason == Wait::Shuffle {
        for lane in 0..lanes.len() {
            let source = lanes.get(lanes[lane].request.selector as usize & (wave_size - 1));
            let live_source = source.filter(|source| source.fiber.is_some());
            lanes[lane].answer = live_source.map_or(ABSENT_WORD, |it| it.request.operand as u32);
        }
    }
    Ok(())
}
