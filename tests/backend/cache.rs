//! The disk cache.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use crate::client::{Client, Machine};

/// How many kernels a run compiles. It must give right results.
fn compiles(client: Client) -> usize {
    client.with("ROSEHIP_LOG", "kernels").run().served_by("cpu").lines_with("rosehip: compiled ")
}

fn entries(machine: &Machine) -> Vec<PathBuf> {
    machine.path("cache").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_second_process_compiles_nothing() {
    let machine = Machine::new();
    // A compiler that leaves a trace of each run.
    let (compiler, trace) = (machine.path("compiler"), machine.path("trace"));
    fs::write(&compiler, format!("echo >>'{}'\nexec c++ \"$@\"\n", trace.display())).unwrap();
    let client = || machine.cold_client().with("CXX", format!("sh {}", compiler.display()));

    let kernels = compiles(client());
    assert!(kernels >= 2);
    assert_eq!(compiles(client()), 0);
    assert_eq!(fs::read(trace).unwrap().len(), kernels);
    assert_eq!(entries(&machine).len(), kernels);
    assert_eq!(machine.path("cache").metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn another_target_or_compiler_has_other_entries() {
    let machine = Machine::new();
    // These two differ in little but their names, so their sources can be the same.
    let on = |card| machine.cold_client().with("ROSEHIP_CPU_ARCH", card);
    let kernels = compiles(on("gfx1030"));
    assert_eq!(compiles(on("gfx1031")), kernels);
    assert_eq!(compiles(on("gfx1030").with("CXX", "c++ -DANOTHER")), kernels);
    assert_eq!(entries(&machine).len(), 3 * kernels);
}

#[test]
fn damaged_entries_are_replaced() {
    let machine = Machine::new();
    let kernels = compiles(machine.cold_client());
    let damages: [fn(&mut Vec<u8>); 3] = [
        Vec::clear,
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.iter_mut().skip(2000).take(1).for_each(|byte| *byte ^= 1),
    ];
    for damage in damages {
        for path in entries(&machine) {
            let mut bytes = fs::read(&path).unwrap();
            damage(&mut bytes);
            fs::write(path, bytes).unwrap();
        }
        assert_eq!(compiles(machine.cold_client()), kernels);
    }
    assert_eq!(compiles(machine.cold_client()), 0);
}

#[test]
fn a_cache_that_cannot_be_written_costs_time_only() {
    let machine = Machine::new();
    let quiet = |client: Client| client.with("ROSEHIP_BACKEND", "cpu").run().served_by("cpu");
    // Permissions do not stop root, but nobody can make a folder under a file.
    let under_a_file = machine.path("client").join("cache");
    quiet(machine.client().with("ROSEHIP_CACHE_DIR", under_a_file)).saying(&[]);

    // Nor can anybody rename a file over a folder.
    compiles(machine.cold_client());
    let entries_before = entries(&machine);
    fs::remove_file(&entries_before[0]).unwrap();
    fs::create_dir(&entries_before[0]).unwrap();
    let set_mode =
        |mode| fs::set_permissions(machine.path("cache"), PermissionsExt::from_mode(mode));
    set_mode(0o500).unwrap();
    assert_eq!(compiles(machine.cold_client()), 1);
    assert_eq!(entries(&machine).len(), entries_before.len());
    set_mode(0o700).unwrap();
}
