//! A device's line in a recording.

use std::ops::RangeInclusive;

use super::{BadLine, Line, name_of};
use crate::gpu::{BackendKind, Description, MatrixUnits, Vendor};

const BACKENDS: [(&str, BackendKind); 3] =
    [("hip", BackendKind::Hip), ("cuda", BackendKind::Cuda), ("cpu", BackendKind::Cpu)];

const MATRIX_UNITS: [(&str, MatrixUnits); 7] = [
    ("none", MatrixUnits::None),
    ("mfma", MatrixUnits::Mfma),
    ("mfma-fp8", MatrixUnits::MfmaFp8),
    ("wmma11", MatrixUnits::Wmma11),
    ("wmma12", MatrixUnits::Wmma12),
    ("mma", MatrixUnits::Mma),
    ("wgmma", MatrixUnits::Wgmma),
];

// Far wider than any device's figures, yet narrow enough for the planners' arithmetic.
const ON_CHIP_SIZES: RangeInclusive<u32> = 1 << 14..=1 << 24;
const THREAD_COUNTS: RangeInclusive<u32> = 1 << 8..=1 << 16;
const UNIT_COUNTS: RangeInclusive<u32> = 1..=1 << 16;
const MEMORY_SIZES: RangeInclusive<u64> = 0..=1 << 52;

/// It leaves out where the device is plugged in, so that a machine's equal cards have one line. The
/// name is in hexadecimal, which keeps its letter case and spaces, and then in a comment.
pub fn format(backend: BackendKind, description: &Description) -> String {
    // No `..`, so that a new field cannot be left out. `parse` must give one a default.
    let Description {
        name,
        architecture,
        vendor: _,
        total_memory,
        shared_memory_per_block,
        shared_memory_per_multiprocessor,
        registers_per_multiprocessor,
        wave_size,
        max_threads_per_block,
        max_threads_per_multiprocessor,
        max_grid_blocks,
        max_cluster_blocks,
        clock_khz,
        multiprocessors,
        pci_bus: _,
        pci_device: _,
        last_level_cache,
        matrix_units,
    } = description;
    let (backend, matrix_units) = (backend.name(), name_of(matrix_units, &MATRIX_UNITS));
    let hexadecimal: String = name.bytes().map(|byte| format!("{byte:02x}")).collect();
    format!(
        "device backend={backend} architecture={architecture} memory={total_memory} \
         cache={last_level_cache} multiprocessors={multiprocessors} khz={clock_khz} \
         wave={wave_size} matrix_units={matrix_units} registers={registers_per_multiprocessor} \
         block_shared={shared_memory_per_block} shared={shared_memory_per_multiprocessor} \
         block_threads={max_threads_per_block} threads={max_threads_per_multiprocessor} \
         grid_blocks={max_grid_blocks} cluster_blocks={max_cluster_blocks} \
         name=0x{hexadecimal} # {}",
        name.escape_debug()
    )
}

pub fn parse(line: &mut Line) -> Result<(BackendKind, Description), BadLine> {
    let backend = line.choice("backend", &BACKENDS)?;
    // It becomes one of the compiler's options.
    let is_target =
        |text: &&str| text.chars().all(|it| it.is_alphanumeric() || "_:+-".contains(it));
    let description = Description {
        architecture: line
            .field("architecture", |it| Some(it).filter(is_target).map(Into::into))?,
        total_memory: line.within("memory", MEMORY_SIZES)?,
        last_level_cache: line.within("cache", MEMORY_SIZES)?,
        multiprocessors: line.within("multiprocessors", UNIT_COUNTS)?,
        clock_khz: line.number("khz")?,
        wave_size: line.choice("wave", &[("32", 32), ("64", 64)])?,
        matrix_units: line.choice("matrix_units", &MATRIX_UNITS)?,
        registers_per_multiprocessor: line.within("registers", ON_CHIP_SIZES)?,
        shared_memory_per_block: line.within("block_shared", ON_CHIP_SIZES)?,
        shared_memory_per_multiprocessor: line.within("shared", ON_CHIP_SIZES)?,
        max_threads_per_block: line.within("block_threads", THREAD_COUNTS)?,
        max_threads_per_multiprocessor: line.within("threads", THREAD_COUNTS)?,
        max_grid_blocks: line.within("grid_blocks", 1..=u32::MAX)?,
        max_cluster_blocks: line.within("cluster_blocks", UNIT_COUNTS)?,
        name: line.field("name", text_from_hexadecimal)?,
        vendor: if backend == BackendKind::Cuda { Vendor::Nvidia } else { Vendor::Amd },
        pci_bus: 0,
        pci_device: 0,
    };
    line.end().map(|()| (backend, description))
}

fn text_from_hexadecimal(value: &str) -> Option<String> {
    let digits = value.strip_prefix("0x")?;
    let byte = |at: usize| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
    String::from_utf8((0..digits.len()).step_by(2).map(byte).collect::<Option<_>>()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_description_survives_its_line() {
        let amd = ["gfx906", "gfx90a", "gfx942:sramecc+:xnack-", "gfx950", "gfx1100", "gfx1201"];
        let amd = amd.map(|architecture| (BackendKind::Hip, architecture));
        let nvidia = ["sm_80", "sm_90"].map(|architecture| (BackendKind::Cuda, architecture));
        for (backend, architecture) in amd.into_iter().chain(nvidia) {
            let description = Description::typical(architecture).unwrap();
            let text = format(backend, &description).to_uppercase();
            let mut line = Line::all_in(&text).next().unwrap();
            assert_eq!(parse(&mut line), Ok((backend, description)));
        }
    }
}
