//! The environment variables, read once.

use std::sync::LazyLock;

use crate::architecture::{self, Architecture};
use crate::error::{Error, Result};

const MOST_DEVICES: usize = 64;
/// What `hipMalloc` promises.
pub const USUAL_ALIGNMENT: usize = 256;

#[derive(Clone, Copy)]
pub struct Settings {
    pub devices: usize,
    pub architecture: &'static Architecture,
    pub harsh: Harsh,
}

/// Ways to expose faults that a forgiving runtime would hide.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Harsh {
    /// Allocations have this alignment, and end as near to a guard page as it allows.
    pub guard_alignment: Option<usize>,
    /// New memory and shared memory start as NaN.
    pub nan: bool,
    /// Kernels stop the process at a misaligned access.
    pub check_alignment: bool,
    /// Threads and blocks run in an order drawn from this seed.
    pub shuffle_seed: Option<u64>,
    /// Work runs only when a wait depends on it.
    pub defer: bool,
    /// No device can reach another's memory.
    pub no_peer_access: bool,
    /// The faults of ROCm 6's releases that later ones mended.
    pub rocm6: bool,
    /// A launch may have only this many blocks.
    pub grid_blocks: Option<u32>,
    /// The call of this number fails, counting from 1.
    pub failing_call: Option<u64>,
}

static SETTINGS: LazyLock<Result<Settings>> =
    LazyLock::new(|| Settings::read().map_err(|message| Error::InvalidValue.because(message)));

/// Fails if a variable has a bad value. Every call of the runtime begins with this.
pub fn check() -> Result {
    SETTINGS.map(drop)
}

pub fn settings() -> &'static Settings {
    SETTINGS.as_ref().unwrap_or(&Settings::DEFAULT)
}

impl Settings {
    const DEFAULT: Self = Self { devices: 1, architecture: &architecture::CPU, harsh: Harsh::NONE };

    fn read() -> std::result::Result<Self, String> {
        let counts = format!("a number from 1 to {MOST_DEVICES}");
        let count = |text: &str| text.parse().ok().filter(|n| (1..=MOST_DEVICES).contains(n));
        let names = format!("one of {}", architecture::names());
        Ok(Self {
            devices: variable("ROSEHIP_CPU_DEVICES", &counts, count)?
                .unwrap_or(Self::DEFAULT.devices),
            architecture: variable("ROSEHIP_CPU_ARCH", &names, Architecture::named)?
                .unwrap_or(Self::DEFAULT.architecture),
            harsh: variable("ROSEHIP_CPU_HARSH", Harsh::TAKES, Harsh::parse)?.unwrap_or_default(),
        })
    }
}

fn variable<T>(
    name: &str,
    takes: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> std::result::Result<Option<T>, String> {
    let value = std::env::var_os(name).unwrap_or_default();
    let value = value.to_string_lossy();
    match value.trim() {
        "" => Ok(None),
        text => match parse(&text.to_lowercase()) {
            None => Err(format!("{name} is '{text}', but it takes {takes}")),
            parsed => Ok(parsed),
        },
    }
}

impl Harsh {
    const NONE: Self = Self {
        guard_alignment: None,
        nan: false,
        check_alignment: false,
        shuffle_seed: None,
        defer: false,
        no_peer_access: false,
        rocm6: false,
        grid_blocks: None,
        failing_call: None,
    };

    const TAKES: &str = "a list, with commas, of guard, guard=ALIGNMENT (a power of two up to \
                         256), nan, align, shuffle=SEED, defer, nopeer, rocm6, grid=BLOCKS and \
                         fail=N (both from 1)";

    fn parse(list: &str) -> Option<Self> {
        let mut harsh = Self::NONE;
        for mode in list.split(',').filter(|mode| !mode.trim().is_empty()) {
            let (name, number) = match mode.split_once('=') {
                Some((name, number)) => (name, Some(number.trim().parse::<u64>().ok()?)),
                None => (mode, None),
            };
            match (name.trim(), number) {
                ("guard", None) => harsh.guard_alignment = Some(USUAL_ALIGNMENT),
                ("guard", Some(bytes)) if (USUAL_ALIGNMENT as u64).checked_rem(bytes)? == 0 => {
                    harsh.guard_alignment = Some(bytes as usize);
                }
                ("nan", None) => harsh.nan = true,
                ("align", None) => harsh.check_alignment = true,
                ("shuffle", seed) => harsh.shuffle_seed = Some(seed.unwrap_or(0)),
                ("defer", None) => harsh.defer = true,
                ("nopeer", None) => harsh.no_peer_access = true,
                ("rocm6", None) => harsh.rocm6 = true,
                ("grid", Some(blocks @ 1..)) => {
                    harsh.grid_blocks = Some(i32::try_from(blocks).ok()? as u32);
                }
                ("fail", Some(1..)) => harsh.failing_call = number,
                _ => return None,
            }
        }
        Some(harsh)
    }
}
