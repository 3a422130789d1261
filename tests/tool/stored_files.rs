//! The readers of recordings and of files of kernels. The samples are as their releases wrote
//! them: never change one, and add another for a new version.

use std::collections::BTreeMap;

use fastrand::Rng;
use rosehip::jit::kernel_file::{self, KernelFile, Key};
use rosehip::recording::{BadLine, Recording};
use rosehip::rehearsal::rehearse;

use crate::assert_holds;

pub const RECORDING: &str = include_str!("samples/recording-1.txt");
const KERNELS: &[u8] = include_bytes!("samples/kernels-1.bin");

/// Each kernel's architecture, name and constants.
pub fn kernels_of(recording: &str) -> Result<Vec<String>, BadLine> {
    let mut kernels = Vec::new();
    for needs in rehearse(&Recording::parse(recording)?)? {
        let architecture = &needs.device.description().architecture;
        kernels.extend(needs.kernels.iter().map(|kernel| format!("{architecture} {kernel}")));
    }
    Ok(kernels)
}

#[test]
fn every_call_of_a_version_1_recording_needs_kernels_on_both_its_devices() {
    let recording = Recording::parse(RECORDING).unwrap();
    let names: Vec<_> = recording.devices.iter().map(|(_, device)| &*device.name).collect();
    assert_eq!(names, ["AMD Instinct MI300X", "NVIDIA H100"]);
    assert_eq!(recording.calls.len(), RECORDING.lines().count() - 3);
    for call in recording.calls {
        let alone = Recording { devices: recording.devices.clone(), calls: vec![call.clone()] };
        assert!(rehearse(&alone).unwrap().iter().all(|needs| !needs.kernels.is_empty()), "{call}");
    }
}

#[test]
fn an_untidy_recording_needs_the_same_kernels() {
    let tidy = kernels_of(RECORDING).unwrap();
    let spaced = RECORDING.replace(' ', " \t ").replace('=', " = ").replace('\n', "  \r\n\r\n  ");
    for untidy in [format!("\u{feff}\n{}", spaced.to_uppercase()), RECORDING.repeat(2)] {
        assert_eq!(kernels_of(&untidy).unwrap(), tidy);
    }
}

#[test]
fn a_bad_line_of_a_recording_is_named() {
    for (good, bad, complaint) in [
        ("recording 1", "recording 2", "version 2 is that of a later rosehip"),
        ("wave=64", "wave=0", "wave cannot be \"0\""),
        ("gfx942", "gfx942,-o", "architecture cannot be"),
        ("khz=", "mhz=", "expected khz, not \"mhz\""),
        ("axes=1000:", "axes=0:", "axes cannot be"),
        ("axes=1000:", "axes=99999999999999:", "no plan can be so large"),
        ("hipblasSaxpy", "hipblasSaxpz", "\"hipblassaxpz\" is no routine"),
        (" incy=1\n", "\n", "it ends before incy"),
        (" incy=1\n", " incy=1 more\n", "\"more\" is one too many"),
        ("x=@1+0", "x=4096", "x cannot be \"4096\""),
        ("x=@1+0", "x=null", "null"),
    ] {
        let number = 1 + RECORDING[..RECORDING.find(good).unwrap()].matches('\n').count();
        let error = kernels_of(&RECORDING.replacen(good, bad, 1)).unwrap_err();
        assert_eq!(error.number, number, "{error}");
        assert_holds(&error.to_string(), complaint);
    }
}

pub fn mutated(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..random.usize(1..=3) {
        let place = random.usize(..bytes.len());
        let other = bytes[random.usize(..bytes.len())];
        match random.u8(..6) {
            0 => bytes[place] ^= 1 << random.u8(..8),
            1 => bytes[place] = other,
            2 => bytes[place] = random.digit(10) as u8,
            3 => bytes.insert(place, other),
            4 => drop(bytes.drain(place + 1..bytes.len().min(place + random.usize(2..20)))),
            _ => bytes.truncate(place + 1),
        }
    }
    bytes
}

#[test]
fn a_damaged_recording_gives_kernels_or_names_a_line() {
    let lines: Vec<_> = RECORDING.lines().collect();
    let mut outcomes = [0; 2];
    for seed in 0..1500 {
        let mut random = Rng::with_seed(seed);
        let (device, call) = (lines[random.usize(1..3)], lines[random.usize(3..lines.len())]);
        let bytes = mutated([lines[0], device, call].join("\n").as_bytes(), &mut random);
        let text = String::from_utf8_lossy(&bytes);
        let outcome = kernels_of(&text);
        outcomes[usize::from(outcome.is_ok())] += 1;
        if let Err(error) = outcome {
            assert!((1..=text.lines().count()).contains(&error.number), "{seed}: {error}");
        }
    }
    assert!(outcomes.iter().all(|&count| count > 50), "{outcomes:?}");
}

fn sample_kernels() -> BTreeMap<Key, Vec<u8>> {
    [([1; 32], b"the first code".to_vec()), ([2; 32], b"and the second".repeat(20))].into()
}

fn read_all(bytes: &[u8]) -> Result<BTreeMap<Key, Vec<u8>>, String> {
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    std::fs::write(&path, bytes).unwrap();
    let read = || -> Result<_, kernel_file::Error> {
        let file = KernelFile::open(&path)?;
        file.keys().map(|key| Ok((*key, file.code(key)?.unwrap()))).collect()
    };
    read().map_err(|error| error.to_string())
}

#[test]
fn a_version_1_file_of_kernels_opens() {
    assert_eq!(read_all(KERNELS), Ok(sample_kernels()));
    let mut later = KERNELS.to_vec();
    later[16] = 200;
    assert_holds(&read_all(&later).unwrap_err(), "version 200, which is that of a later rosehip");
}

#[test]
fn any_damage_to_a_file_of_kernels_is_found() {
    for seed in 0..3000 {
        let bytes = mutated(KERNELS, &mut Rng::with_seed(seed));
        assert_eq!(read_all(&bytes).is_ok(), bytes == KERNELS, "seed {seed}");
    }
}
