//! The disk cache.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use rosehip_harness::toolchain::output_of;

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
fn options_that_the_environment_gives_hiprtc_have_other_entries() {
    let machine = Machine::new();
    machine.disguised_runtime("system/libamdhip64.so.7");
    machine.disguised_runtime("system/libhiprtc.so.7");
    machine.cold_client().run().served_by("hip");
    let kernels = entries(&machine).len();
    let careless = machine.cold_client().with("HIPRTC_COMPILE_OPTIONS_APPEND", "-ffast-math");
    careless.run().served_by("hip");
    assert_eq!(entries(&machine).len(), 2 * kernels);
}

#[test]
fn the_cache_is_kept_under_its_cap() {
    const CAP: u64 = 512 << 20;
    let machine = Machine::new();
    for number in 0..8 {
        // They are all holes, and take no room.
        let entry = fs::File::create(machine.path(&format!("cache/{number:064x}"))).unwrap();
        entry.set_len(CAP / 5).unwrap();
    }
    let kernels = compiles(machine.cold_client());
    assert_eq!(entries(&machine).len(), 5 + kernels);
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

/// A library that lets half of a cache entry's code be written, and then does `mishap`.
fn interrupting_writes(machine: &Machine, mishap: &str) -> PathBuf {
    let source = r#"
        #include <errno.h>
        #include <signal.h>
        #include <stdio.h>
        #include <string.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        ssize_t write(int file, const void* bytes, size_t count) {
            char link[64], path[4096] = "";
            sprintf(link, "/proc/self/fd/%d", file);
            readlink(link, path, sizeof path - 1);
            if (count < 100 || !strstr(path, "/cache/"))
                return syscall(SYS_write, file, bytes, count);
            syscall(SYS_write, file, bytes, count / 2);
            MISHAP;
            return -1;
        }"#;
    machine.library("mishap.so", &source.replace("MISHAP", mishap))
}

#[test]
fn a_full_disk_costs_time_only_and_leaves_nothing() {
    let machine = Machine::new();
    let full_disk = interrupting_writes(&machine, "errno = ENOSPC");
    assert!(compiles(machine.cold_client().with("LD_PRELOAD", full_disk)) > 0);
    assert_eq!(entries(&machine), [""; 0].map(PathBuf::from));
}

#[test]
fn processes_share_an_empty_cache_while_some_are_killed_writing_to_it() {
    let machine = Machine::new();
    let killer = interrupting_writes(&machine, "raise(SIGKILL)");
    let doomed = || machine.cold_client().with("LD_PRELOAD", &killer).start();
    assert!(!doomed().wait().unwrap().success());

    let others: Vec<_> = (0..4).map(|_| doomed()).collect();
    std::thread::scope(|scope| {
        (0..12).for_each(|_| drop(scope.spawn(|| compiles(machine.cold_client()))));
    });
    others.into_iter().for_each(|mut process| drop(process.wait()));
    assert_eq!(compiles(machine.cold_client()), 0);
}

#[test]
fn no_code_comes_from_where_others_can_write_unless_the_user_names_it() {
    let machine = Machine::new();
    let folder = machine.path("home/rosehip");
    let by_default = || {
        machine.client().with("ROSEHIP_CACHE_DIR", "").with("XDG_CACHE_HOME", machine.path("home"))
    };
    let kernels = compiles(by_default());
    assert_eq!(compiles(by_default()), 0);
    fs::set_permissions(&folder, PermissionsExt::from_mode(0o777)).unwrap();
    assert_eq!(compiles(by_default()), kernels);
    assert_eq!(compiles(machine.client().with("ROSEHIP_CACHE_DIR", &folder)), 0);

    // Opening a pipe would wait for ever.
    let entry = folder.read_dir().unwrap().next().unwrap().unwrap().path();
    fs::remove_file(&entry).unwrap();
    output_of(Command::new("mkfifo").arg(entry));
    assert_eq!(compiles(by_default()), kernels);
}

#[test]
fn no_home_folder_costs_time_only() {
    let machine = Machine::new();
    let client = machine.client().with("ROSEHIP_CACHE_DIR", "").with("XDG_CACHE_HOME", "");
    assert!(compiles(client.with("HOME", machine.path("client").join("nowhere"))) > 0);
}
