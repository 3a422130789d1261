//! `rosehip check`: that it reaches every kernel family, and reports each kind of failure.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use rosehip_harness::toolchain::source_files;

use crate::bench::HIP_STAND_IN;
use crate::stored_files::{RECORDING, kernels_of};
use crate::{Output, assert_holds, expect_exit, rosehip};

/// Runs in a new folder. Gives the output, and the text of each of `files`.
#[track_caller]
fn check<const N: usize>(
    code: i32,
    command: &mut Command,
    files: [&str; N],
) -> (Output, [String; N]) {
    let folder = tempfile::tempdir().unwrap();
    let output = expect_exit(code, command.current_dir(folder.path()));
    (output, files.map(|name| fs::read_to_string(folder.path().join(name)).unwrap()))
}

fn families_in_the_source() -> BTreeSet<String> {
    let files = ["src/fft", "src/blas"].into_iter().flat_map(|folder| source_files(folder, "hip"));
    let text: String = files.map(|path| fs::read_to_string(path).unwrap()).collect();
    let name = |line: &str| {
        Some(
            line.trim_start_matches("EARLY_")
                .strip_prefix("KERNEL(")?
                .split_once(',')?
                .0
                .to_owned(),
        )
    };
    text.lines().filter_map(name).collect()
}

/// On the CPU runtime the cases really run. For real GPUs, with their own kernels, they are
/// rehearsed.
#[test]
fn the_quick_cases_reach_every_kernel_family() {
    const NOT_ON_AMD: [&str; 3] = ["gemm_compact", "gemm_hopper", "gemm_repack"];
    let mut command = rosehip(&["check", "--quick"]);
    command.env("ROSEHIP_RECORD", "calls.txt");
    let (output, [report, recording]) = check(0, &mut command, ["rosehip-check.txt", "calls.txt"]);
    assert_holds(&output.stdout, "0 failed and 0 were skipped");
    assert_holds(&report, "gave the right result");

    let launched =
        report.lines().filter_map(|line| line.strip_prefix("family ")?.split(' ').next());
    let mut reached = vec![("cpu".to_owned(), launched.map(String::from).collect::<BTreeSet<_>>())];
    let calls = recording.lines().filter(|line| !line.starts_with("device "));
    for device in RECORDING.lines().filter(|line| line.starts_with("device ")) {
        let text = calls.clone().chain([device]).collect::<Vec<_>>().join("\n");
        let family = |kernel: &String| kernel.split([' ', '<']).nth(1).unwrap().to_owned();
        reached.push((device.to_owned(), kernels_of(&text).unwrap().iter().map(family).collect()));
    }
    for (device, families) in reached {
        let mut missing = &families_in_the_source() - &families;
        missing.retain(|family| device.contains("sm_90") || !NOT_ON_AMD.contains(&&**family));
        assert!(
            missing.is_empty(),
            "src/bin/rosehip/check/quick.tsv lacks {missing:?} on {device}"
        );
    }
}

#[test]
#[ignore = "compiles some hundred kernels"]
fn the_varied_cases_pass() {
    assert_holds(&check(0, &mut rosehip(&["check"]), []).0.stdout, "0 failed and 0 were skipped");
}

#[test]
fn each_kind_of_failure_is_reported_and_the_run_goes_on() {
    let cases = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let text = "group routine type flags dims batch
        a gemm d NN 5x6x7 1
        a scal d - 9 1
        a gemm d NN 2000000x2000000x1 1";
    fs::write(&cases, text).unwrap();
    for (fault, timeout, remark) in [
        ("inexact", "300", "WRONG result"),
        ("unwritten", "300", "WRONG result, with a relative error of NaN"),
        ("crash", "300", "it crashed with signal: 6"),
        ("hang", "2", "it hung"),
    ] {
        let mut command = rosehip(&["check", "--report", "mine.txt", "--timeout", timeout]);
        command.arg("--cases").arg(&cases).arg("--library").arg(&*HIP_STAND_IN);
        let (output, [report]) = check(1, command.env("STAND_IN_FAULT", fault), ["mine.txt"]);
        for text in [&output.stdout, &report] {
            assert_holds(text, remark);
            assert_holds(text, "0 cases passed, 2 failed and 1 were skipped");
        }
        assert_holds(&output.stderr, "please send us mine.txt");
    }
}

#[test]
fn an_unusable_machine_still_gets_a_report() {
    let mut command = rosehip(&["check"]);
    let (output, [report]) = check(1, command.env("CXX", "/missing"), ["rosehip-check.txt"]);
    assert_holds(&output.stdout, "PROBLEM");
    assert_holds(&report, "PROBLEM");
    assert_holds(&report, "ROSEHIP_BACKEND=cpu");
}
