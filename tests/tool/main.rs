//! Runs the `rosehip` tool as a user would, on the CPU runtime.

mod bench;
mod case_files;
mod chart;
mod check;
mod client;
mod doctor;
mod folder;
mod profile;
mod run;
mod stored_files;
mod text_files;
mod tune;
mod tuning_file;
mod warm;

use std::path::Path;
use std::process::Command;

fn rosehip(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rosehip"));
    command.args(arguments).env("ROSEHIP_BACKEND", "cpu").env("ROSEHIP_TUNING", "off");
    // The stand-in peer computes at once, on no stream, so work must not be deferred.
    command.env_remove("ROSEHIP_CPU_HARSH");
    command
}

fn our_library() -> std::path::PathBuf {
    Path::new(env!("CARGO_BIN_EXE_rosehip")).with_file_name("librosehip.so")
}

struct Output {
    stdout: String,
    stderr: String,
}

#[track_caller]
fn expect_exit(code: i32, command: &mut Command) -> Output {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert_eq!(output.status.code(), Some(code), "{stdout}\n{stderr}");
    Output { stdout, stderr }
}

#[track_caller]
fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "'{part}' is not in:\n{text}");
}

/// `rosehip bench` on a file that holds `cases`, which lasts as long as the second value.
fn bench_on(cases: &str) -> (Command, tempfile::TempPath) {
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    std::fs::write(&file, cases).unwrap();
    (rosehip(&["bench", "--cases", file.to_str().unwrap()]), file)
}
