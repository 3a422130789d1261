//! Tests that need a process to themselves: for a setting, a first call or a global capture.

use std::ffi::OsStr;
use std::process::{Command, Output};

const MARK: &str = "ROSEHIP_TEST_CHILD";

/// Runs the calling test again, alone in a new process with these variables, where this call runs
/// `body`. Gives that process's standard error. There the test ends with its first such call, so
/// a test that makes several must give each the same body.
pub fn in_own_process(variables: &[(&str, &str)], body: impl FnOnce()) -> String {
    let Output { status, stderr, .. } = run_again(&[], variables, body);
    let stderr = String::from_utf8_lossy(&stderr).into_owned();
    assert!(status.success(), "{status}\n{stderr}");
    stderr
}

/// As [`in_own_process`], but the process may fail, and `launcher` goes before its command line.
pub fn run_again(launcher: &[&OsStr], variables: &[(&str, &str)], body: impl FnOnce()) -> Output {
    if std::env::var_os(MARK).is_some() {
        body();
        std::process::exit(0);
    }
    let test = std::thread::current().name().expect("a test's thread has its name").to_owned();
    let program = std::env::current_exe().unwrap();
    let words = [launcher, &[program.as_os_str()]].concat();
    let output = Command::new(words[0])
        .args(&words[1..])
        .args([&test, "--exact", "--nocapture", "--include-ignored"])
        .env(MARK, "1")
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let ran = String::from_utf8_lossy(&output.stdout).contains("running 1 test");
    assert!(ran, "{test} did not run: {}", String::from_utf8_lossy(&output.stderr));
    output
}
