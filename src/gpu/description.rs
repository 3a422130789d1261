//! What a device is. Every choice of kernel and launch shape is a function of this plain data.

const KIB: u32 = 1 << 10;
const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;

/// Whose compiler and builtins a device takes. The CPU runtime takes AMD's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Vendor {
    Amd,
    Nvidia,
}

/// Which matrix instructions a device has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MatrixUnits {
    None,
    /// MFMA as gfx90a has it: f16, bf16, f32, f64 and int8.
    Mfma,
    /// MFMA from gfx942 on, with 8-bit floats and a longer int8 product.
    MfmaFp8,
    Wmma11,
    Wmma12,
    /// `mma.sync` as sm_80 has it.
    Mma,
    /// `mma.sync`, and Hopper's `wgmma` with its copy engine.
    Wgmma,
}

/// Sizes are in bytes. On AMD a multiprocessor is a compute unit.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Description {
    pub name: String,
    /// In full, with any features: `gfx942:sramecc+:xnack-`, `sm_90`.
    pub architecture: String,
    pub vendor: Vendor,
    pub total_memory: u64,
    pub shared_memory_per_block: u32,
    pub shared_memory_per_multiprocessor: u32,
    /// 32-bit registers, over all lanes.
    pub registers_per_multiprocessor: u32,
    pub wave_size: u32,
    pub max_threads_per_block: u32,
    pub max_threads_per_multiprocessor: u32,
    pub max_grid_blocks: u32,
    /// 1 where blocks cannot share their shared memory.
    pub max_cluster_blocks: u32,
    pub clock_khz: u32,
    pub multiprocessors: u32,
    pub pci_bus: u32,
    pub pci_device: u32,
    pub last_level_cache: u64,
    pub matrix_units: MatrixUnits,
}

impl Description {
    /// A well-known card of an architecture, for making choices with no device at hand.
    pub fn typical(architecture: &str) -> Option<Self> {
        // As the runtimes report them: multiprocessors, MHz, GiB, MiB of L2, KiB of shared memory.
        let (name, multiprocessors, mhz, memory, l2, shared) = match processor_of(architecture) {
            "gfx906" => ("AMD Instinct MI50", 60, 1725, 32, 4, 64),
            "gfx90a" => ("AMD Instinct MI210", 104, 1700, 64, 8, 64),
            "gfx942" => ("AMD Instinct MI300X", 304, 2100, 192, 4, 64),
            "gfx950" => ("AMD Instinct MI355X", 256, 2400, 288, 4, 160),
            "gfx1010" => ("AMD Radeon RX 5700 XT", 20, 1905, 8, 4, 64),
            "gfx1030" => ("AMD Radeon RX 6900 XT", 40, 2250, 16, 4, 64),
            "gfx1100" => ("AMD Radeon RX 7900 XTX", 48, 2500, 24, 6, 64),
            "gfx1151" => ("AMD Radeon 8060S", 20, 2900, 64, 2, 64),
            "gfx1201" => ("AMD Radeon RX 9070 XT", 32, 2970, 16, 8, 64),
            "sm_80" => ("NVIDIA A100", 108, 1410, 80, 40, 164),
            "sm_90" => ("NVIDIA H100", 132, 1980, 80, 50, 228),
            _ => return None,
        };
        let vendor = if architecture.starts_with("sm_") { Vendor::Nvidia } else { Vendor::Amd };
        let reserved_shared = if vendor == Vendor::Nvidia { KIB } else { 0 };
        let has_long_waves = architecture.starts_with("gfx9");
        let reported = Self {
            name: name.to_owned(),
            architecture: architecture.to_owned(),
            vendor,
            total_memory: memory * GIB,
            shared_memory_per_block: shared * KIB - reserved_shared,
            shared_memory_per_multiprocessor: shared * KIB,
            registers_per_multiprocessor: 0,
            wave_size: if has_long_waves { 64 } else { 32 },
            max_threads_per_block: 1024,
            max_threads_per_multiprocessor: 2048,
            max_grid_blocks: i32::MAX as u32,
            max_cluster_blocks: 1,
            clock_khz: mhz * 1000,
            multiprocessors,
            pci_bus: 0,
            pci_device: 0,
            last_level_cache: l2 * MIB,
            matrix_units: MatrixUnits::None,
        };
        Some(reported.completed_by_architecture())
    }

    /// This device without what AMD's cards lack: more shared memory for a block, clusters, early
    /// starts and Hopper's copy engine.
    pub(super) fn with_portable_features(self) -> Self {
        Self {
            shared_memory_per_block: self.shared_memory_per_block.min(64 * KIB),
            max_cluster_blocks: 1,
            matrix_units: match self.matrix_units {
                MatrixUnits::Wgmma => MatrixUnits::Mma,
                others => others,
            },
            ..self
        }
    }

    /// Whether a kernel is placed on the device while the one before it drains, which saves a
    /// microsecond or two. NVIDIA's "programmatic dependent launch" came with clusters.
    pub fn starts_kernels_early(&self) -> bool {
        self.vendor == Vendor::Nvidia && self.max_cluster_blocks > 1
    }

    /// The architecture without its features: `gfx942`.
    pub fn processor(&self) -> &str {
        processor_of(&self.architecture)
    }

    /// The most blocks of `threads` threads that one launch can have.
    pub fn grid_limit(&self, threads: u32) -> u32 {
        match self.vendor {
            // AMD counts a grid in threads, in 32 bits, and does not check that under capture.
            Vendor::Amd => self.max_grid_blocks.min(u32::MAX / threads),
            Vendor::Nvidia => self.max_grid_blocks,
        }
    }

    /// How many vector units share a multiprocessor's waves and registers.
    pub fn simds_per_multiprocessor(&self) -> u32 {
        if self.is_rdna() { 2 } else { 4 }
    }

    fn is_rdna(&self) -> bool {
        ["gfx10", "gfx11", "gfx120"].iter().any(|family| self.architecture.starts_with(family))
    }

    /// Adds what the runtimes do not report, and corrects what they report in other terms.
    pub(super) fn completed_by_architecture(mut self) -> Self {
        let processor = processor_of(&self.architecture);
        self.matrix_units = matrix_units(processor);
        self.registers_per_multiprocessor = registers_per_multiprocessor(processor);
        self.last_level_cache = self.last_level_cache.max(infinity_cache_mib(processor) * MIB);
        if compute_capability(processor) >= 90 {
            self.max_cluster_blocks = 8;
        }
        if self.is_rdna() {
            // HIP counts work-group processors, each of two compute units.
            self.multiprocessors *= 2;
            self.max_threads_per_multiprocessor =
                (self.max_threads_per_multiprocessor / 2).max(self.max_threads_per_block);
            self.shared_memory_per_multiprocessor = self.shared_memory_per_block;
        }
        self
    }
}

fn processor_of(architecture: &str) -> &str {
    architecture.split_once(':').map_or(architecture, |(processor, _features)| processor)
}

/// 90 for `sm_90`, and 0 for what is not NVIDIA's.
fn compute_capability(processor: &str) -> u32 {
    processor.strip_prefix("sm_").and_then(|digits| digits.parse().ok()).unwrap_or(0)
}

/// A processor that is not known here gets none, and so the kernels that work everywhere.
fn matrix_units(processor: &str) -> MatrixUnits {
    match processor {
        "gfx90a" => MatrixUnits::Mfma,
        "gfx942" | "gfx950" => MatrixUnits::MfmaFp8,
        "gfx1200" | "gfx1201" => MatrixUnits::Wmma12,
        "sm_90" => MatrixUnits::Wgmma,
        _ if processor.starts_with("gfx110") || processor.starts_with("gfx115") => {
            MatrixUnits::Wmma11
        }
        _ if compute_capability(processor) >= 80 => MatrixUnits::Mma,
        _ => MatrixUnits::None,
    }
}

fn registers_per_multiprocessor(processor: &str) -> u32 {
    match processor {
        "gfx90a" | "gfx942" | "gfx950" => 128 * KIB,
        "gfx1100" | "gfx1101" | "gfx1151" | "gfx1200" | "gfx1201" => 96 * KIB,
        _ => 64 * KIB,
    }
}

/// The cache behind L2, which HIP does not report. Where cards differ, that of the full chip.
fn infinity_cache_mib(processor: &str) -> u64 {
    match processor {
        "gfx942" | "gfx950" => 256,
        "gfx1030" => 128,
        "gfx1031" | "gfx1100" => 96,
        "gfx1101" | "gfx1201" => 64,
        "gfx1032" | "gfx1102" | "gfx1151" | "gfx1200" => 32,
        "gfx1034" => 16,
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rdna_is_counted_in_compute_units_with_its_infinity_cache() {
        let card = Description::typical("gfx1100").unwrap();
        assert_eq!((card.multiprocessors, card.last_level_cache), (96, 96 * MIB));
        assert_eq!((card.wave_size, card.matrix_units), (32, MatrixUnits::Wmma11));
    }

    #[test]
    fn features_stay_in_the_architecture() {
        let card = Description::typical("gfx942:sramecc+:xnack-").unwrap();
        assert_eq!(card.architecture, "gfx942:sramecc+:xnack-");
        assert_eq!((card.processor(), card.matrix_units), ("gfx942", MatrixUnits::MfmaFp8));
    }

    #[test]
    fn amd_grids_stay_under_two_to_the_32_threads() {
        let limit = Description::typical("gfx90a").unwrap().grid_limit(256);
        assert_eq!(limit, (1 << 24) - 1);
    }
}
