//! Many threads, on several devices.

use std::fs;
use std::time::Duration;

use rosehip_harness::runtime::call_hip;
use rosehip_harness::{backend_name, in_own_process};

use crate::jobs::{JOBS, transform};

#[test]
fn threads_create_use_and_destroy_plans_and_handles() {
    in_own_process(&[("ROSEHIP_CPU_DEVICES", "3")], || {
        let has_devices = backend_name() == "cpu";
        let work = |thread: usize| {
            for round in 0..JOBS.len() {
                if has_devices {
                    assert_eq!(call_hip("hipSetDevice", &[(thread + round) as u64 % 3]), 0);
                }
                JOBS[(thread + round) % JOBS.len()]().check();
            }
        };
        std::thread::scope(|scope| {
            (0..32).for_each(|thread| drop(scope.spawn(move || work(thread))))
        });
    });
}

#[test]
fn a_slow_compile_stalls_no_cached_call() {
    // A compiler that says when it has started, and then waits for as long as `hold` exists.
    let folder = tempfile::tempdir().unwrap();
    let script = "cd \"$ROSEHIP_CACHE_DIR\"; touch started; while [ -e hold ]; do sleep 0.01; done
                  cd - >/dev/null; exec c++ \"$@\"";
    let compiler = folder.path().join("compiler");
    fs::write(&compiler, script).unwrap();
    let variables = [
        ("ROSEHIP_BACKEND", "cpu"),
        ("ROSEHIP_CACHE_DIR", folder.path().to_str().unwrap()),
        ("CXX", &format!("sh {}", compiler.display())),
    ];
    let own_folder = folder.path().to_owned();
    in_own_process(&variables, || {
        fs::remove_dir_all(own_folder).unwrap();
        let shared = std::path::PathBuf::from(std::env::var_os("ROSEHIP_CACHE_DIR").unwrap());
        let cached_calls = || [JOBS[0], JOBS[3]].map(|prepare| prepare().check());
        cached_calls();
        fs::rename(shared.join("started"), shared.join("hold")).unwrap();
        let slow = std::thread::spawn(|| transform(&[6]).check());
        while !shared.join("started").exists() {
            std::thread::sleep(Duration::from_millis(1));
        }
        cached_calls();
        assert!(!slow.is_finished());
        fs::remove_file(shared.join("hold")).unwrap();
        slow.join().unwrap();
    });
}
