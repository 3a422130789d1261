//! The host threads at work on one launch: when all have left, and when all are stuck.

use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::Fault;

/// A worker is stuck once it has polled so often with nothing happening anywhere.
const FUTILE_POLLS: u32 = 500;
const POLL_INTERVAL: Duration = Duration::from_micros(20);

#[derive(Default)]
pub struct Crew {
    state: Mutex<State>,
    all_left: Condvar,
}

#[derive(Default)]
struct State {
    workers: usize,
    stuck: usize,
    /// Goes up whenever a worker may have written what another waits for.
    epoch: u64,
    fault: Option<Fault>,
}

impl State {
    fn note_progress(&mut self) {
        self.epoch += 1;
        self.stuck = 0;
    }
}

/// One worker's time spent with nothing to run but threads that poll.
#[derive(Default)]
pub struct Stall {
    epoch: u64,
    polls: u32,
}

impl Crew {
    /// Runs `work` as one of the crew.
    pub fn join(&self, work: impl FnOnce() -> Result<(), Fault>) {
        self.state.lock().workers += 1;
        let outcome = work();
        let mut state = self.state.lock();
        state.fault = state.fault.or(outcome.err());
        state.note_progress();
        state.workers -= 1;
        if state.workers == 0 {
            self.all_left.notify_all();
        }
    }

    /// Pauses between two polls. It counts polls and not time, so a busy host cannot fool it.
    pub fn pause(&self, stall: &mut Option<Stall>) -> Result<(), Fault> {
        let mut state = self.state.lock();
        let stall = stall.get_or_insert_with(|| {
            state.note_progress();
            Stall::default()
        });
        if stall.epoch != state.epoch {
            *stall = Stall { epoch: state.epoch, polls: 0 };
        }
        stall.polls += 1;
        state.stuck += usize::from(stall.polls == FUTILE_POLLS);
        if state.stuck == state.workers {
            return Err(Fault::Deadlock);
        }
        state.fault.map_or(Ok(()), Err)?;
        drop(state);
        std::thread::sleep(POLL_INTERVAL);
        Ok(())
    }

    /// Waits for those who have joined, and gives the first fault that any of them met.
    pub fn finish(&self) -> Result<(), Fault> {
        let mut state = self.state.lock();
        self.all_left.wait_while(&mut state, |state| state.workers > 0);
        state.fault.map_or(Ok(()), Err)
    }
}
