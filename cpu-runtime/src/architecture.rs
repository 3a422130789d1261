//! The GPUs that a device can take after, described as AMD's runtime describes them.

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

pub const MAX_THREADS_PER_BLOCK: u32 = 1024;
pub const LARGEST_SHARED_MEMORY: usize = 160 * KIB;

/// Which matrix instructions a GPU has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatrixUnits {
    None,
    Cdna2,
    Cdna3,
    Cdna4,
    Rdna3,
    Rdna4,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Architecture {
    /// The name with the target's features, which a code object must match.
    pub target: &'static str,
    pub wave_size: usize,
    pub shared_memory: usize,
    /// On RDNA these are work-group processors, of two compute units each.
    pub multiprocessors: i32,
    /// The L2 alone, without any Infinity Cache.
    pub level_2_cache: usize,
    pub matrix_units: MatrixUnits,
}

pub const CPU: Architecture = wave64("cpu", 16, MIB, MatrixUnits::None);

static ALL: [Architecture; 12] = [
    CPU,
    wave64("gfx906:sramecc+:xnack-", 60, 4 * MIB, MatrixUnits::None),
    wave64("gfx90a:sramecc+:xnack-", 104, 8 * MIB, MatrixUnits::Cdna2),
    wave64("gfx942:sramecc+:xnack-", 304, 4 * MIB, MatrixUnits::Cdna3),
    Architecture {
        shared_memory: LARGEST_SHARED_MEMORY,
        ..wave64("gfx950:sramecc+:xnack-", 256, 4 * MIB, MatrixUnits::Cdna4)
    },
    wave32("gfx1010:xnack-", 20, 4 * MIB, MatrixUnits::None),
    wave32("gfx1030", 40, 4 * MIB, MatrixUnits::None),
    wave32("gfx1031", 20, 3 * MIB, MatrixUnits::None),
    wave32("gfx1100", 48, 6 * MIB, MatrixUnits::Rdna3),
    wave32("gfx1103", 6, 2 * MIB, MatrixUnits::Rdna3),
    wave32("gfx1151", 20, 2 * MIB, MatrixUnits::Rdna3),
    wave32("gfx1201", 32, 8 * MIB, MatrixUnits::Rdna4),
];

const fn wave64(
    target: &'static str,
    multiprocessors: i32,
    level_2_cache: usize,
    matrix_units: MatrixUnits,
) -> Architecture {
    let (wave_size, shared_memory) = (64, 64 * KIB);
    Architecture { target, wave_size, shared_memory, multiprocessors, level_2_cache, matrix_units }
}

const fn wave32(
    target: &'static str,
    multiprocessors: i32,
    level_2_cache: usize,
    matrix_units: MatrixUnits,
) -> Architecture {
    Architecture { wave_size: 32, ..wave64(target, multiprocessors, level_2_cache, matrix_units) }
}

impl Architecture {
    pub fn named(name: &str) -> Option<&'static Self> {
        ALL.iter().find(|known| name == known.name() || name == known.target)
    }

    pub fn name(&self) -> &'static str {
        without_features(self.target)
    }

    /// The major and minor version in the name: 9 and 4 for gfx942.
    pub fn version(&self) -> Option<(i32, i32)> {
        let digits = self.name().strip_prefix("gfx")?;
        let (major, minor_and_stepping) = digits.split_at(digits.len() - 2);
        Some((major.parse().ok()?, minor_and_stepping[..1].parse().ok()?))
    }
}

pub fn without_features(target: &str) -> &str {
    target.split_once(':').map_or(target, |(name, _)| name)
}

pub fn names() -> String {
    ALL.each_ref().map(Architecture::name).join(", ")
}
