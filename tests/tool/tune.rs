//! `rosehip tune`, and the library and the other commands with a tuning file.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use crate::client::run_client;
use crate::folder::Folder;
use crate::tuning_file::SAMPLE;
use crate::warm::kernels_in;
use crate::{assert_holds, expect_exit, rosehip};

const VARIABLE: &str = "ROSEHIP_TUNING";

const CASES: &str = "group type dims batch layout
a c2c 6000 2 in-place
group routine type flags dims batch
a gemm s NN 4x4x4 1
";
const TRANSFORM: &str =
    "fft on=amd kind=c2c precision=single axes=6000:1:1 loops=2:6000:6000 in_place=true use";
const PRODUCT: &str = "gemm on=amd a=f32 b=f32 c=f32 scalars=f32 inputs=full ops=nn m=4 n=4 k=4 \
                       batch=1 by=strides alignment=16,16,16 use";

/// The transform then takes two passes, with scratch between them.
fn picks() -> String {
    format!("rosehip tuning 1\n{TRANSFORM} largest_tile_kib=32\n{PRODUCT} tile_m=64 tile_n=64\n")
}

fn tool(arguments: &str) -> Command {
    let mut command = rosehip(&Vec::from_iter(arguments.split(' ')));
    command.env(VARIABLE, "tuning.txt").env("ROSEHIP_CPU_ARCH", "cpu");
    command
}

fn folder_with(tuning: &str) -> Folder {
    let folder = Folder::holding("cases.tsv", CASES);
    fs::write(folder.path("tuning.txt"), tuning).unwrap();
    folder
}

#[test]
fn tuned_calls_are_right_and_warm_compiles_their_kernels() {
    let folder = folder_with(&picks());
    let mut bench = tool("bench --cases cases.tsv --measure first-result --tuned");
    let log = folder.run(0, bench.env("ROSEHIP_RECORD", "calls.txt").env("ROSEHIP_LOG", "calls"));
    for pick in ["largest_tile_kib=32", "tile_m=64 tile_n=64"] {
        assert_holds(&log.stderr, &format!("the tuning file picks {pick}"));
    }
    let [tuned, untuned] = ["tuning.txt", "OFF"]
        .map(|file| folder.run(0, tool("warm --list calls.txt").env(VARIABLE, file)).stdout);
    let listed: BTreeSet<_> = tuned.lines().map(|line| line.split_once(' ').unwrap().1).collect();
    assert_eq!(listed, kernels_in(&log.stderr));
    assert_ne!(tuned, untuned);

    let checked = folder.run(0, &mut tool("check fft --cases cases.tsv"));
    assert_holds(&checked.stderr, "The tuning file tuning.txt is in use");
    let report = fs::read_to_string(folder.path("rosehip-check.txt")).unwrap();
    assert_holds(&report, "tuning.txt, with 2 entries");
}

#[test]
fn the_reported_scratch_is_the_tuned_plans_but_bench_must_be_asked() {
    let folder = folder_with(&picks());
    let [untuned, tuned] = ["", " --tuned"].map(|option| {
        let mut bench = tool(&format!("bench --cases cases.tsv --measure scratch --tsv{option}"));
        let table = folder.run(0, &mut bench).stdout;
        table.lines().nth(1).unwrap().split('\t').nth(2).unwrap().parse::<f64>().unwrap()
    });
    assert!(untuned == 0.0 && tuned >= 0.09, "{untuned} and {tuned} MiB");
}

#[test]
fn a_plan_in_pieces_has_room_for_its_tuned_parts() {
    let folder =
        Folder::holding("cases.tsv", "group type dims batch layout\na c2c 2x6000 1 2-pieces");
    let bench = || tool("bench --cases cases.tsv --measure first-result --tuned");
    folder.run(0, bench().env(VARIABLE, "off").env("ROSEHIP_RECORD", "calls.txt"));
    let calls = fs::read_to_string(folder.path("calls.txt")).unwrap();
    let row = calls.lines().find(|line| line.contains("axes=6000")).unwrap();
    let placement = row.split(' ').find(|field| field.starts_with("in_place")).unwrap();
    let entry =
        format!("fft on=amd kind=c2c precision=single axes=6000:1:1 loops=none {placement}");
    let text = format!("rosehip tuning 1\n{entry} use largest_tile_kib=32");
    fs::write(folder.path("tuning.txt"), text).unwrap();
    let harsh = [("ROSEHIP_CPU_HARSH", "guard,nan"), ("ROSEHIP_LOG", "kernels")];
    assert_holds(&folder.run(0, bench().envs(harsh)).stderr, "the tuning file picks");
}

#[test]
fn a_file_that_cannot_serve_costs_one_message() {
    let eight = "kind=c2c precision=single axes=8:1:1 loops=none in_place=false";
    let holding = |entry: &str| format!("rosehip tuning 1\n{entry}\n");
    for (text, message) in [
        ("my notes".to_owned(), "ignored: tuning.txt: line 1: a tuning file starts with"),
        ("rosehip tuning 2".to_owned(), "version 2 is that of a later rosehip"),
        (holding("fft on=amd kind=c2c"), "line 2: it lacks the word 'use'"),
        (holding(&format!("fft on=nvidia {eight} use default")), "has no entry for amd/"),
        (holding(&format!("fft on=amd {eight} use run_bytes=3")), "line 2: this release does not"),
        (holding("gemv on=amd n=5 use rows=2"), "line 2: this release does not tune \"gemv\""),
    ] {
        let output =
            folder_with(&text).run(0, run_client(&[], "fft gemm").env(VARIABLE, "tuning.txt"));
        assert_eq!(
            (&*output.stdout, output.stderr.lines().count()),
            ("fft 0\ngemm 0\n", 1),
            "{text}"
        );
        assert_holds(&output.stderr, message);
    }
    let folder = Folder::new();
    expect_exit(0, Command::new("mkfifo").arg(folder.path("pipe")));
    for (name, message) in [("pipe", "not a plain file"), ("missing", "cannot read missing")] {
        assert_holds(&folder.run(0, run_client(&[], "fft").env(VARIABLE, name)).stderr, message);
    }
}

#[test]
fn the_doctor_reports_the_file_from_its_default_place() {
    let folder = Folder::new();
    let doctor = || {
        let mut command = tool("doctor");
        command.env_remove(VARIABLE).env("XDG_CONFIG_HOME", folder.path(""));
        folder.run(0, &mut command).stdout.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let path = folder.path("rosehip/tuning.txt");
    assert_holds(&doctor(), &format!("none; `rosehip tune` would make {}", path.display()));
    fs::create_dir(folder.path("rosehip")).unwrap();
    fs::write(&path, SAMPLE).unwrap();
    let report = doctor();
    assert_holds(&report, &format!("{}, with 11 entries", path.display()));
    assert_holds(&report, "tuning entries 3");
}

/// Whichever candidate wins, an earlier entry for the problem must give way to it.
#[test]
fn tuning_again_overrules_an_entry_and_keeps_the_rest() {
    let folder = folder_with(&format!("{SAMPLE}{PRODUCT} kernel=forgotten\n"));
    let output = folder.run(0, tool("tune --for vendor --shape").arg("GEMM s nn 4x4x4"));
    assert_holds(&output.stderr, "tuning 1/1");
    let text = fs::read_to_string(folder.path("tuning.txt")).unwrap();
    let added = text.strip_prefix(&format!("{SAMPLE}{PRODUCT} ")).unwrap();
    assert_eq!(added.lines().count(), 1);
    assert_holds(&output.stdout, &format!("  {}\n", added.split('#').next().unwrap().trim()));
    let used = folder.run(0, &mut tool("bench blas --cases cases.tsv --tuned")).stderr;
    assert!(!used.contains("unused"), "{used}");
}

#[test]
fn a_recording_from_another_device_is_tuned() {
    let start = String::from_iter(crate::stored_files::RECORDING.split_inclusive('\n').take(2));
    let call = "fft kind=c2r precision=single axes=4:1:1 loops=2:3:6 in_place=true scaled=true \
                load=direct store=direct alignment=complex";
    let folder = Folder::holding("calls.txt", &(start + call));
    let table = folder.run(0, &mut tool("tune calls.txt")).stdout;
    let row = table.lines().nth(1).unwrap().strip_prefix("c2r single 4 2 in place").unwrap();
    assert!(row.split_whitespace().next().unwrap().parse::<u32>().unwrap() > 1, "{table}");
}

#[test]
fn bad_input_is_named_and_no_file_is_touched() {
    let later = SAMPLE.replace("tuning 1", "tuning 2");
    for (text, complaint) in [
        ("my notes\n", "a tuning file starts with"),
        (&later, "that of a later rosehip"),
        ("rosehip tuning 1\nfft on=", "line 2"),
    ] {
        let folder = folder_with(text);
        assert_holds(&folder.run(1, &mut tool("tune --cases cases.tsv")).stderr, complaint);
        assert_eq!(fs::read_to_string(folder.path("tuning.txt")).unwrap(), text);
    }
    let folder = Folder::holding("cases.tsv", CASES);
    for (arguments, last, complaint) in [
        ("tune --shape", "c2c", "expected 'TYPE DIMS"),
        ("tune --shape", "c2c 8x0", "'0' is not a size"),
        ("tune --shape", "axpy s - 1000", "there is nothing to tune"),
        ("tune", "cases.tsv", "a file of cases goes after --cases"),
        ("tune --cases cases.tsv --output", "cases.tsv/file", "cannot write cases.tsv/file"),
    ] {
        assert_holds(&folder.run(1, tool(arguments).arg(last)).stderr, complaint);
    }
    let off = folder.run(1, tool("tune --cases cases.tsv").env(VARIABLE, "off"));
    assert_holds(&off.stderr, "name a file with --output");
    assert_eq!(folder.path("").read_dir().unwrap().count(), 1);
}
