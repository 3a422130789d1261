//! A kernel to compile, and what its code must be like.

use rosehip::gpu::{Description, MatrixUnits, Vendor};
use rosehip::jit::Variant;

use crate::code_object::CodeObject;
use crate::main_loop::MainLoop;

pub struct Case {
    pub variant: Variant,
    on_matrix_units: bool,
    hands_over: bool,
    main_loop: Option<MainLoop>,
    resident_blocks: u32,
    awaits_words: bool,
}

impl From<Variant> for Case {
    /// A kernel that must keep its values in registers.
    fn from(variant: Variant) -> Self {
        Self {
            variant,
            on_matrix_units: false,
            hands_over: false,
            awaits_words: false,
            main_loop: None,
            resident_blocks: 1,
        }
    }
}

impl Case {
    /// It must use the matrix instructions of a device that has any.
    pub fn on_matrix_units(self) -> Self {
        Self { on_matrix_units: true, ..self }
    }

    /// Its blocks hand data over, so it must have the instructions that release and acquire.
    pub fn handing_over(self) -> Self {
        Self { hands_over: true, ..self }
    }

    pub fn with_main_loop(self, main_loop: MainLoop) -> Self {
        Self { main_loop: Some(main_loop), ..self }
    }

    /// This many of its blocks must fit a multiprocessor's registers and shared memory.
    pub fn resident(self, blocks: u32) -> Self {
        Self { resident_blocks: blocks, ..self }
    }

    /// Its blocks wait only for tagged words, which need no fence.
    pub fn awaiting_words(self) -> Self {
        Self { awaits_words: true, ..self }
    }

    pub fn faults(&self, code: &CodeObject, device: &Description) -> Vec<String> {
        let matrix = if self.on_matrix_units { matrix_instructions(device) } else { &[] };
        let waits_for_a_block = code.assembly.contains("s_sleep") && !self.awaits_words;
        let fences =
            if self.hands_over || waits_for_a_block { hand_over_instructions(device) } else { &[] };
        let absent = matrix.iter().chain(fences).filter(|name| !code.assembly.contains(**name));
        let mut faults: Vec<_> = absent.map(|name| format!("it has no {name}")).collect();
        if code.scratch_bytes > 0 {
            faults.push(format!("it spills: {code}"));
        }
        let fitting = self.blocks_that_fit(code, device);
        if fitting < self.resident_blocks {
            faults.push(format!("{fitting} blocks fit, of {}: {code}", self.resident_blocks));
        }
        faults.extend(self.main_loop.iter().flat_map(|main_loop| main_loop.faults(code, device)));
        faults
    }

    fn blocks_that_fit(&self, code: &CodeObject, device: &Description) -> u32 {
        let (block, simds) = (self.variant.shape(), device.simds_per_multiprocessor());
        let per_lane = device.registers_per_multiprocessor / simds / device.wave_size;
        let waves =
            per_lane / code.registers.max(1).next_multiple_of(register_step(device)) * simds;
        let reserved = device.shared_memory_per_multiprocessor - device.shared_memory_per_block;
        let by_memory =
            device.shared_memory_per_multiprocessor / (block.shared_bytes + reserved).max(1);
        by_memory.min(waves / block.threads.div_ceil(device.wave_size))
    }
}

/// Registers are handed out this many at a time.
fn register_step(device: &Description) -> u32 {
    match device.processor() {
        "gfx906" => 4,
        "gfx1030" => 16,
        "gfx1100" | "gfx1151" | "gfx1201" => 24,
        _ => 8,
    }
}

fn matrix_instructions(device: &Description) -> &'static [&'static str] {
    match device.matrix_units {
        MatrixUnits::None => &[],
        MatrixUnits::Mfma | MatrixUnits::MfmaFp8 => &["v_mfma_"],
        MatrixUnits::Wmma11 | MatrixUnits::Wmma12 => &["v_wmma_"],
        // The end of HMMA, DMMA, IMMA and HGMMA.
        MatrixUnits::Mma | MatrixUnits::Wgmma => &["MMA."],
    }
}

/// Where all of a card shares one L2, a release has no instruction but a wait.
fn hand_over_instructions(device: &Description) -> &'static [&'static str] {
    match device.processor() {
        _ if device.vendor == Vendor::Nvidia => &["MEMBAR.", "CCTL.IVALL"],
        "gfx906" | "gfx90a" => &["buffer_wbinvl1_vol"],
        "gfx942" | "gfx950" => &["buffer_wbl2", "buffer_inv"],
        "gfx1201" => &["global_inv scope:SCOPE_DEV"],
        _ => &["buffer_gl1_inv"],
    }
}
