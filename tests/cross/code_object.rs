//! What the vendors' tools say of a compiled kernel.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rosehip_harness::toolchain::output_of;

pub struct CodeObject {
    path: PathBuf,
    pub registers: u32,
    /// Memory that each thread needs for spilled registers and for arrays that found none.
    pub scratch_bytes: u32,
    pub assembly: String,
}

impl CodeObject {
    pub fn read_amd(path: PathBuf) -> Self {
        let notes = output_of(Command::new("llvm-readelf-22").arg("--notes").arg(&path));
        Self {
            registers: number_after(".vgpr_count:", &notes),
            scratch_bytes: number_after(".private_segment_fixed_size:", &notes),
            assembly: output_of(Command::new("llvm-objdump-22").arg("-d").arg(&path)),
            path,
        }
    }

    pub fn read_nvidia(path: PathBuf, tools: &Path) -> Self {
        let usage = output_of(Command::new(tools.join("cuobjdump")).arg("-res-usage").arg(&path));
        Self {
            registers: number_after("REG:", &usage),
            scratch_bytes: number_after("STACK:", &usage),
            assembly: output_of(
                Command::new(tools.join("nvdisasm")).args(["-c", "-ndf"]).arg(&path),
            ),
            path,
        }
    }
}

impl fmt::Display for CodeObject {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { registers, scratch_bytes, path, .. } = self;
        write!(formatter, "{registers} registers, {scratch_bytes} B of scratch, {}", path.display())
    }
}

fn number_after(label: &str, text: &str) -> u32 {
    let word = text.split_once(label).and_then(|(_, rest)| rest.split_whitespace().next());
    word.and_then(|word| word.parse().ok()).unwrap_or_else(|| panic!("no {label} in\n{text}"))
}
