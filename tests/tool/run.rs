//! `rosehip run`: whose library a program gets, and how it ends.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use rosehip_harness::toolchain::output_of;
use rustix::process::{Pid, Signal, kill_process};

use crate::client::{CLIENT, CLIENT_WITH_RUNPATH, run_client, with_runtime};
use crate::{assert_holds, expect_exit, our_library, rosehip};

const NO_CALL: &str = "call reached rosehip";

#[test]
fn a_program_gets_rosehip_in_place_of_what_it_links() {
    let alone = expect_exit(0, Command::new(&*CLIENT).args(["fft", "gemm"]));
    assert_eq!(alone.stdout, "fft 1\ngemm 1\n");
    let output = expect_exit(0, &mut run_client(&[], "fft gemm"));
    assert_eq!((&*output.stdout, &*output.stderr), ("fft 0\ngemm 0\n", ""));
}

#[test]
fn the_other_half_goes_to_the_other_library() {
    for (half, results, other) in
        [("fft", "fft 0\ngemm 1\n", "hipBLAS"), ("BLAS", "fft 1\ngemm 0\n", "hipFFT")]
    {
        let output = expect_exit(0, &mut run_client(&["--only", half], "fft gemm"));
        assert_eq!(output.stdout, results);
        assert_eq!(output.stderr, format!("the other {other} was called\n"));
    }
}

#[test]
fn the_halves_export_all_of_the_library_between_them() {
    let exports = |name: &str| -> BTreeSet<String> {
        let mut nm = Command::new("nm");
        nm.args(["-D", "--defined-only", "--format=just-symbols"]);
        output_of(nm.arg(our_library().with_file_name(name))).lines().map(String::from).collect()
    };
    for (half, other) in [("fft", "hipblas"), ("blas", "hipfft")] {
        let mut expected = exports("librosehip.so");
        expected.retain(|name| !name.starts_with(other));
        assert_eq!(exports(&format!("librosehip_{half}.so")), expected);
    }
}

#[test]
fn a_half_without_the_library_gives_a_status_and_says_why() {
    let folder = tempfile::tempdir().unwrap();
    let half = folder.path().join("librosehip_fft.so");
    fs::copy(our_library().with_file_name("librosehip_fft.so"), &half).unwrap();
    let output = expect_exit(0, Command::new(&*CLIENT).arg("fft").env("LD_PRELOAD", half));
    assert_eq!(output.stdout, "fft 7\n");
    assert_holds(&output.stderr, "librosehip.so: cannot open");
}

#[test]
fn a_library_that_is_opened_by_name_is_ours() {
    let names = ["libhipfft.so", "libhipfft.so.0", "libhipblas.so", "libhipblas.so.2"];
    let mut command = rosehip(&["run", CLIENT_WITH_RUNPATH.to_str().unwrap()]);
    let output = expect_exit(0, command.args(names).arg("libhipblas.so.3"));
    assert_eq!(output.stdout.lines().filter(|line| line.ends_with(" 0")).count(), 5);

    let mut command = rosehip(&["run", "--only", "fft", CLIENT_WITH_RUNPATH.to_str().unwrap()]);
    let output = expect_exit(0, command.args(["libhipfft.so", "libhipblas.so.3"]));
    assert_eq!(output.stdout, "libhipfft.so 0\nlibhipblas.so.3 1\n");
}

#[test]
fn it_says_so_only_if_no_process_made_a_call() {
    assert_holds(&expect_exit(0, &mut run_client(&[], "")).stderr, NO_CALL);
    let output = expect_exit(0, &mut run_client(&["--only", "blas"], "fft"));
    assert_holds(&output.stderr, "no hipBLAS call reached");

    let mut shell = rosehip(&["run", "sh", "-c", "cd / && \"$0\" gemm; true"]);
    let output = expect_exit(0, with_runtime(&mut shell).arg(&*CLIENT));
    assert_eq!((&*output.stdout, &*output.stderr), ("gemm 0\n", ""));
}

#[test]
fn the_users_own_lists_are_kept() {
    let mut command = rosehip(&["run", "sh", "-c", "echo \"$LD_PRELOAD $LD_LIBRARY_PATH\""]);
    command.env("LD_PRELOAD", "libm.so.6").env("LD_LIBRARY_PATH", "/one:/two");
    let lists = expect_exit(0, &mut command).stdout;
    assert!(lists.starts_with("libm.so.6:/") && lists.ends_with(":/one:/two\n"), "{lists}");

    let lists = expect_exit(0, command.env("LD_PRELOAD", "").env("LD_LIBRARY_PATH", "")).stdout;
    assert!(!lists.contains(':'), "{lists}");
}

#[test]
fn it_works_from_folders_with_spaces_and_leaves_nothing_behind() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let [home, spaced, plain] = ["my tools: 2", "my files", "files"].map(|name| {
        fs::create_dir(folder.path().join(name)).unwrap();
        folder.path().join(name)
    });
    for name in ["rosehip", "librosehip.so", "librosehip_fft.so", "librosehip_cpu.so"] {
        fs::hard_link(our_library().with_file_name(name), home.join(name)).unwrap();
    }
    for (options, temporary) in [(&[][..], &spaced), (&["--only", "fft"], &plain)] {
        let mut command = Command::new(home.join("rosehip"));
        with_runtime(&mut command).env("ROSEHIP_BACKEND", "cpu").env("TMPDIR", temporary);
        let output = expect_exit(0, command.arg("run").args(options).arg(&*CLIENT).arg("fft"));
        assert_eq!((&*output.stdout, &*output.stderr), ("fft 0\n", ""));
        assert_eq!(temporary.read_dir().unwrap().count(), 0);
    }
    let mut command = Command::new(home.join("rosehip"));
    let output = expect_exit(1, command.args(["run", "--only", "blas", "true"]));
    assert_holds(&output.stderr, "librosehip_blas.so must be beside");
}

#[test]
fn it_ends_as_the_program_does() {
    expect_exit(42, &mut rosehip(&["run", "sh", "-c", "exit 42"]));
    let killed = rosehip(&["run", "sh", "-c", "kill -TERM $$"]).output().unwrap();
    assert_eq!(killed.status.signal(), Some(libc::SIGTERM));
    let missing = expect_exit(127, &mut rosehip(&["run", "no-such-program"]));
    assert_holds(&missing.stderr, "cannot run no-such-program");
    expect_exit(126, &mut rosehip(&["run", "/"]));
}

#[test]
fn signals_reach_the_program() {
    for (signal, code, death) in [
        (Signal::USR1, Some(libc::SIGUSR1), None),
        (Signal::TERM, None, Some(libc::SIGTERM)),
        (Signal::KILL, None, Some(libc::SIGKILL)),
    ] {
        let temporary = tempfile::tempdir().unwrap();
        let mut command = run_client(&[], "pause");
        command.env("TMPDIR", temporary.path()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut tool = command.spawn().unwrap();
        let mut stdout = BufReader::new(tool.stdout.take().unwrap());
        stdout.read_line(&mut String::new()).unwrap();
        kill_process(Pid::from_child(&tool), signal).unwrap();
        let status = tool.wait().unwrap();
        assert_eq!((status.code(), status.signal()), (code, death));
        // The pipe ends only once the program has.
        assert_eq!(stdout.read_to_end(&mut Vec::new()).unwrap(), 0);
    }
}
