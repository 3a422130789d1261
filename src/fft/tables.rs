//! Twiddle tables: made on the device in double precision, and shared by the plans that are alive.

use std::sync::{Arc, LazyLock, Weak};

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use parking_lot::Mutex;

use super::Precision;
use super::factors::{prime_factors, primitive_root};
use super::pass::Method;
use crate::gpu::{Address, Buffer, Device, Result};
use crate::jit::{Program, Variant};
use crate::program;

static TABLES: Program = program!("tables", ["kernels/roots.hip", "kernels/tables.hip"]);
const THREADS: u32 = 256;
/// Each level of a large table serves this many bits of a power.
const LEVEL_BITS: u32 = 8;

/// In what follows, w(N) is exp(-2πi / N).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Table {
    /// For each stage's (radix, span), and each power of two `r` below the radix, w(radix · span)
    /// to the powers `r · j` for `j` below the span. A span of 1 needs none.
    Radices(Vec<(u64, u64)>),
    /// The powers of w(N) up to N / 4, for a real transform by way of one of half its length.
    Half(u64),
    /// All the powers of w(N).
    Roots(u64),
    /// For each `f` below `far` and `n` below `near`, w(near · far) to the power `f · n`.
    Partial { near: u64, far: u64 },
    /// For each level `l`, w(N) to the powers `j · 256^l` for `j` below 256.
    Large(u64),
    /// w(2 · length) to the powers `n²`, for `n` below the padded length.
    Chirp { length: u64, padded_length: u64 },
    /// As integers, each residue's logarithm to a prime's least primitive root. 0 gets the prime
    /// less one.
    Logarithms(u64),
    /// The spectrum of a convolution's filter, over its `padded_length`. Rader's filter is all
    /// the roots of order `length`, Bluestein's the conjugate chirp. Bin `k` is in row `k % rows`.
    /// Only the first `outputs` results of Bluestein's convolution come out right.
    Spectrum { method: Method, length: u64, outputs: u64, padded_length: u64, rows: u64 },
}

pub fn radix_entries(radix: u64, span: u64) -> u64 {
    if span == 1 { 0 } else { u64::from(radix.next_power_of_two().ilog2()) * span }
}

fn large_levels(order: u64) -> u32 {
    order.next_power_of_two().ilog2().div_ceil(LEVEL_BITS)
}

pub fn variant() -> Variant {
    TABLES.variant(THREADS)
}

/// The tasks of kernels/tables.hip.
#[derive(Clone, Copy)]
enum Task {
    Roots,
    Products,
    Chirp,
    Logarithms,
    ChirpFilter,
    RaderFilter,
    SpectrumStep,
    Transpose,
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Job {
    task: u32,
    is_double: u32,
    target: Address,
    source: Address,
    first: u64,
    count: u64,
    order: u64,
    factor: u64,
    span: u64,
}

impl Job {
    fn new(task: Task, count: u64, order: u64, factor: u64) -> Self {
        Self { task: task as u32, is_double: 1, count, order, factor, ..Self::default() }
    }
}

impl Table {
    /// How many entries of this table are multiplied to give one root.
    pub fn levels(&self) -> u32 {
        if let Self::Large(order) = *self { large_levels(order) } else { 1 }
    }

    /// This table on `device`, in single or double precision.
    pub fn load(&self, device: &'static Device, precision: Precision) -> Result<Arc<Buffer>> {
        type Key = (&'static Device, Precision, Table);
        static ALIVE: LazyLock<Mutex<HashMap<Key, Weak<Buffer>>>> = LazyLock::new(Mutex::default);
        let key = (device, precision, self.clone());
        if let Some(buffer) = ALIVE.lock().get(&key).and_then(Weak::upgrade) {
            return Ok(buffer);
        }
        let buffer = Arc::new(self.make(device, precision)?);
        let mut alive = ALIVE.lock();
        alive.retain(|_, buffer| buffer.strong_count() > 0);
        alive.insert(key, Arc::downgrade(&buffer));
        Ok(buffer)
    }

    fn make(&self, device: &'static Device, precision: Precision) -> Result<Buffer> {
        let (mut parts, _source) = self.parts(device)?;
        let entry_bytes = match self {
            Self::Logarithms(_) => size_of::<u32>() as u64,
            _ => precision.complex_bytes(),
        };
        let entries: u64 = parts.iter().map(|part| part.count).sum();
        let buffer = Buffer::new(device, (entries * entry_bytes) as usize)?;
        let mut next = buffer.address();
        for part in &mut parts {
            (part.target, part.is_double) = (next, u32::from(precision == Precision::Double));
            next = next.offset((part.count * entry_bytes) as i64);
        }
        run(device, &parts)?;
        Ok(buffer)
    }

    /// The jobs that write the table's successive parts, and the buffer that they read, if any.
    fn parts(&self, device: &'static Device) -> Result<(Vec<Job>, Option<Buffer>)> {
        let roots = |count, order, factor| Job::new(Task::Roots, count, order, factor);
        let parts = match *self {
            Self::Radices(ref stages) => (stages.iter())
                .flat_map(|&(radix, span)| {
                    let bits = 0..radix_entries(radix, span) / span;
                    bits.map(move |bit| roots(span, radix * span, 1 << bit))
                })
                .collect(),
            Self::Half(length) => vec![roots(length / 4 + 1, length, 1)],
            Self::Roots(order) => vec![roots(order, order, 1)],
            Self::Partial { near, far } => {
                vec![Job { span: near, ..Job::new(Task::Products, near * far, near * far, 0) }]
            }
            Self::Large(order) => (0..large_levels(order))
                .map(|level| roots(1 << LEVEL_BITS, order, 1 << (level * LEVEL_BITS)))
                .collect(),
            Self::Chirp { length, padded_length } => {
                vec![Job::new(Task::Chirp, padded_length, 2 * length, 0)]
            }
            Self::Logarithms(prime) => {
                vec![Job::new(Task::Logarithms, prime, prime, primitive_root(prime))]
            }
            Self::Spectrum { method, length, outputs, padded_length, rows } => {
                let filter = match method {
                    Method::Rader => {
                        Job::new(Task::RaderFilter, padded_length, length, primitive_root(length))
                    }
                    _ => Job {
                        span: outputs,
                        ..Job::new(Task::ChirpFilter, padded_length, 2 * length, 0)
                    },
                };
                let spectrum = spectrum_of(device, filter)?;
                let (source, span) = (spectrum.address(), padded_length / rows);
                let transpose =
                    Job { source, span, ..Job::new(Task::Transpose, padded_length, 0, 0) };
                return Ok((vec![transpose], Some(spectrum)));
            }
        };
        Ok((parts, None))
    }
}

/// A slow transform, a launch for each prime factor, which needs no kernel of its own.
fn spectrum_of(device: &'static Device, filter: Job) -> Result<Buffer> {
    let new_buffer =
        || Buffer::new(device, (filter.count * Precision::Double.complex_bytes()) as usize);
    let (mut latest, mut spare) = (new_buffer()?, new_buffer()?);
    let mut jobs = vec![Job { target: latest.address(), ..filter }];
    let mut span = 1;
    for prime in prime_factors(filter.count) {
        let step = Job::new(Task::SpectrumStep, filter.count, 0, prime);
        jobs.push(Job { source: latest.address(), target: spare.address(), span, ..step });
        std::mem::swap(&mut latest, &mut spare);
        span *= prime;
    }
    run(device, &jobs)?;
    Ok(latest)
}

fn run(device: &'static Device, jobs: &[Job]) -> Result<()> {
    if jobs.is_empty() {
        return Ok(());
    }
    let kernel = variant().load(device)?;
    device.set_up(|stream| {
        jobs.iter().try_for_each(|job| {
            let from_block = |block| Job { first: block * u64::from(THREADS), ..*job };
            kernel.launch_in_parts(stream, job.count.div_ceil(THREADS.into()), from_block)
        })
    })
}
