//! A plan's scratch memory on one device: the caller's, or a slab of our own.
//!
//! Allocating costs far more than planning a known shape, and freeing waits for the whole device.
//! So a few slabs outlive their plans, and an event orders each use after the one before.

use parking_lot::Mutex;

use super::freeing_idle_memory_if_short;
use crate::gpu::{Address, Buffer, CaptureId, Device, Event, Result, Stream, StreamIdentity};

/// What the kernels expect of scratch. Any allocator gives more.
const ALIGNMENT: u64 = 16;
/// For each device, how many slabs wait for another plan, and in what share of its memory.
const MOST_IDLE_SLABS: usize = 8;
const IDLE_MEMORY_DIVISOR: u64 = 64;
/// How many captures of one plan can be under way at once.
const MOST_CAPTURES: usize = 16;

/// The longest idle first.
static IDLE: Mutex<Vec<Slab>> = Mutex::new(Vec::new());

pub struct WorkArea {
    device: &'static Device,
    /// What the caller has been told that an area must hold.
    reported_bytes: u64,
    callers: Option<Address>,
    own: Option<Slab>,
    /// Slabs that a graph may use at any time, unseen by their events. The last is the largest.
    for_graphs: Vec<Slab>,
    /// The last use in each of the latest captures.
    captured_uses: Vec<CapturedUse>,
}

struct CapturedUse {
    capture: CaptureId,
    branch: StreamIdentity,
    end: Event,
}

struct Slab {
    device: &'static Device,
    buffer: Buffer,
    last_use: Event,
    last_user: User,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum User {
    Nobody,
    ThisPlan,
    EarlierPlan,
}

impl WorkArea {
    pub fn new(device: &'static Device, reported_bytes: u64) -> Self {
        let (for_graphs, captured_uses) = Default::default();
        Self { device, reported_bytes, callers: None, own: None, for_graphs, captured_uses }
    }

    pub fn reported_bytes(&self) -> u64 {
        self.reported_bytes
    }

    pub fn is_callers(&self) -> bool {
        self.callers.is_some()
    }

    /// Uses the caller's memory from now on. With the null address, our own again.
    pub fn set(&mut self, address: Address) {
        self.callers = (!address.is_null() && address.is_aligned_to(ALIGNMENT)).then_some(address);
        if self.callers.is_some() {
            self.give_up_slab();
        }
    }

    /// Allocates what [`Self::begin`] would otherwise have to.
    pub fn reserve(&mut self, bytes: u64) -> Result<()> {
        let is_enough = |slab: &Slab| slab.bytes() >= bytes;
        if self.without_slab(bytes).is_none() && !self.own.as_ref().is_some_and(is_enough) {
            self.give_up_slab();
            self.own = Some(Slab::reused_or_new(self.device, bytes)?);
        }
        Ok(())
    }

    /// Memory for the work that goes into `stream` between this call and [`Self::end`].
    pub fn begin(&mut self, stream: Stream, bytes: u64) -> Result<Address> {
        if let Some(address) = self.without_slab(bytes) {
            return Ok(address);
        }
        if let Some(capture) = self.device.capture(stream)? {
            self.follow_other_branch(stream, capture)?;
            return self.slab_for_graphs(bytes);
        }
        self.reserve(bytes)?;
        let slab = self.own.as_mut().expect("it has just been reserved");
        if !self.device.try_to_wait_for(stream, &slab.last_use)? && !slab.last_use.has_passed()? {
            std::mem::replace(slab, Slab::new(self.device, bytes)?).set_aside();
        }
        Ok(slab.buffer.address())
    }

    pub fn end(&mut self, stream: Stream, bytes: u64) -> Result<()> {
        if self.without_slab(bytes).is_some() {
            return Ok(());
        }
        match (self.device.capture(stream)?, &mut self.own) {
            (Some(capture), _) => self.note_captured_use(stream, capture),
            (None, Some(slab)) => {
                slab.last_user = User::ThisPlan;
                slab.last_use.record(stream)
            }
            (None, None) => Ok(()),
        }
    }

    /// A graph cannot wait for an event from outside it, so its slab serves no later plain call.
    /// Graphs share theirs, or every capture would cost memory.
    fn slab_for_graphs(&mut self, bytes: u64) -> Result<Address> {
        if let Some(slab) = self.for_graphs.last().filter(|slab| slab.bytes() >= bytes) {
            return Ok(slab.buffer.address());
        }
        let is_own_free = match &self.own {
            Some(slab) if slab.last_user == User::EarlierPlan => slab.last_use.has_passed()?,
            _ => true,
        };
        let own = self.own.take_if(|slab| slab.bytes() >= bytes && is_own_free);
        let slab = own.map_or_else(|| Slab::new(self.device, bytes), Ok)?;
        let address = slab.buffer.address();
        self.for_graphs.push(slab);
        Ok(address)
    }

    /// The branches of one graph take turns at the slab.
    fn follow_other_branch(&self, stream: Stream, capture: CaptureId) -> Result<()> {
        let earlier = self.captured_uses.iter().find(|earlier| earlier.capture == capture);
        let elsewhere = earlier.filter(|earlier| earlier.branch != stream.identity());
        elsewhere.map_or(Ok(()), |earlier| self.device.wait_for(stream, &earlier.end))
    }

    fn note_captured_use(&mut self, stream: Stream, capture: CaptureId) -> Result<()> {
        let uses = &mut self.captured_uses;
        let same = uses.iter().position(|earlier| earlier.capture == capture);
        let end = match same.or((uses.len() == MOST_CAPTURES).then_some(0)) {
            Some(index) => uses.remove(index).end,
            None => Event::new(self.device)?,
        };
        let outcome = end.record(stream);
        uses.push(CapturedUse { capture, branch: stream.identity(), end });
        outcome
    }

    fn without_slab(&self, bytes: u64) -> Option<Address> {
        match bytes {
            0 => Some(Address::NULL),
            _ => self.callers.filter(|_| bytes <= self.reported_bytes),
        }
    }

    fn give_up_slab(&mut self) {
        if let Some(slab) = self.own.take() {
            slab.set_aside();
        }
    }
}

impl Drop for WorkArea {
    fn drop(&mut self) {
        self.give_up_slab();
    }
}

impl Slab {
    fn new(device: &'static Device, bytes: u64) -> Result<Self> {
        let buffer = freeing_idle_memory_if_short(|| Buffer::new(device, bytes as usize))?;
        // A slab may outlive its plan, so the device must be watching for a reset.
        device.set_up(|_| Ok(()))?;
        Ok(Self { device, buffer, last_use: Event::watched(device)?, last_user: User::Nobody })
    }

    fn reused_or_new(device: &'static Device, bytes: u64) -> Result<Self> {
        let suits =
            |slab: &Slab| slab.device == device && (bytes..2 * bytes).contains(&slab.bytes());
        let idle = {
            let mut idle = IDLE.lock();
            idle.iter().rposition(suits).map(|index| idle.remove(index))
        };
        idle.map_or_else(|| Self::new(device, bytes), Ok)
    }

    /// Keeps it for a later plan, if it is small enough, and frees those that it displaces.
    fn set_aside(mut self) {
        if self.last_user == User::ThisPlan {
            self.last_user = User::EarlierPlan;
        }
        let device = self.device;
        let budget = device.description().total_memory / IDLE_MEMORY_DIVISOR;
        if self.bytes() > budget {
            return;
        }
        let mut idle = IDLE.lock();
        idle.push(self);
        let sizes = idle.iter().filter(|slab| slab.device == device).map(Self::bytes);
        let (mut count, mut bytes) = (sizes.clone().count(), sizes.sum::<u64>());
        let is_surplus = |slab: &mut Self| {
            let is_surplus = slab.device == device && (count > MOST_IDLE_SLABS || bytes > budget);
            if is_surplus {
                (count, bytes) = (count - 1, bytes - slab.bytes());
            }
            is_surplus
        };
        let surplus: Vec<Self> = idle.extract_if(.., is_surplus).collect();
        // Freeing waits for the device, which must not hold up other threads.
        drop(idle);
        drop(surplus);
    }

    fn bytes(&self) -> u64 {
        self.buffer.bytes() as u64
    }
}

pub fn free_idle_slabs() {
    let idle = std::mem::take(&mut *IDLE.lock());
    drop(idle);
}
