//! Tests that need a process to themselves: for a setting, a first call or a global capture.

use std::process::{Command, Output};

const MARK: &str = "ROSEHIP_TEST_CHILD";

/// Runs the calling test again, alone in a new process with these variables, where this call runs
/// `body`. Gives that process's standard error. There the test ends with its first such call, so
/// a test that makes several must give each the same body.
pub fn in_own_process(variables: &[(&str, &str)], body: impl FnOnce()) -> String {
    if std::env::var_os(MARK).is_some() {
        body();
        std::process::exit(0);
    }
    let test = std::thread::current().name().expect("a test's thread has its name").to_owned();
    let Output { status, stdout, stderr } = Command::new(std::env::current_exe().unwrap())
        .args([&test, "--exact", "--nocapture", "--include-ignored"])
        .env(MARK, "1")
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let stderr = String::from_utf8_lossy(&stderr).into_owned();
    assert!(status.success(), "{status}\n{stderr}");
    assert!(String::from_utf8_lossy(&stdout).contains("running 1 test"), "{test} did not run");
    stderr
}
