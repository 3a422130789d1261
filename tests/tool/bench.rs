//! `rosehip bench`, with librosehip and with stand-ins that are right or wrong on demand.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::{Output, assert_holds, bench_on, expect_exit, our_library};

const FFT: &str = "group type dims batch layout\n";
const BLAS: &str = "group routine type flags dims batch\n";

static CUDA_STAND_IN: LazyLock<PathBuf> = LazyLock::new(|| build_stand_in("CUDA_SPELLING"));
pub static HIP_STAND_IN: LazyLock<PathBuf> = LazyLock::new(|| build_stand_in("HIP_SPELLING"));

fn build_stand_in(spelling: &str) -> PathBuf {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tool/stand_in.cpp");
    let library = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{spelling}.so"));
    let mut compiler = Command::new(std::env::var_os("CXX").unwrap_or("c++".into()));
    compiler.args(["-std=c++17", "-shared", "-fPIC", "-D", spelling, source, "-o"]).arg(&library);
    expect_exit(0, &mut compiler);
    library
}

/// Runs `cases` beside the stand-in for cuFFT and cuBLAS.
fn beside_peer(
    code: i32,
    cases: &str,
    adjust: impl FnOnce(&mut Command) -> &mut Command,
) -> Output {
    let (mut command, _file) = bench_on(cases);
    command.arg("--peer-fft").arg(&*CUDA_STAND_IN).arg("--peer-blas").arg(&*CUDA_STAND_IN);
    expect_exit(code, adjust(command.arg("--tsv")))
}

type Row<'a> = HashMap<&'a str, &'a str>;

fn rows(output: &Output) -> Vec<Row<'_>> {
    let mut lines = output.stdout.lines().map(|line| line.split('\t'));
    let headings = lines.next().unwrap();
    lines.map(|cells| headings.clone().zip(cells).collect()).collect()
}

#[track_caller]
fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap_or_else(|_| panic!("no {column} in {row:?}"))
}

/// Allows for the rounding of printed figures.
#[track_caller]
fn assert_about(found: f64, expected: f64) {
    assert!((found - expected).abs() < 0.02 * expected.max(1.0), "{found} is not {expected}");
}

#[test]
fn with_no_peer_rosehip_is_checked_and_timed_alone() {
    let cases = include_str!("routines.tsv");
    let (mut command, _file) = bench_on(cases);
    let output = expect_exit(0, command.arg("--tsv"));
    let is_case = |line: &&str| line.starts_with("fft") || line.starts_with("blas");
    assert_eq!(rows(&output).len(), cases.lines().filter(is_case).count());
    for row in rows(&output) {
        assert!(number(&row, "ours_us") > 0.0);
        assert_eq!([row["peer_us"], row["ratio"], row["note"]], ["-", "-", ""]);
    }
}

#[test]
fn rosehip_and_a_right_peer_agree() {
    let cases = format!("{FFT}a z2z 12 5 interleaved\n{BLAS}a gemm d NT 33x20x17 1");
    let output = beside_peer(0, &cases, |command| command);
    for row in rows(&output) {
        assert!(number(&row, "ratio") > 0.0 && number(&row, "ours_error") < 1e-15, "{row:?}");
    }
}

#[test]
fn a_case_too_large_for_the_device_is_reported() {
    let (mut command, _file) = bench_on(&format!("{FFT}a z2z 1000000x1000000 100 packed"));
    assert_holds(&expect_exit(0, &mut command).stdout, "no room for the operands");
}

#[test]
fn the_summary_is_the_geometric_mean_and_the_worst_of_the_ratios() {
    let cases = format!("{BLAS}a gemm d NT 30x20x10 1\na gemm d TN 17x33x25 1");
    let output = beside_peer(0, &cases, |command| command.arg("--library").arg(&*HIP_STAND_IN));
    let ratios: Vec<_> = rows(&output).iter().map(|row| number(row, "ratio")).collect();
    for (row, ratio) in rows(&output).iter().zip(&ratios) {
        assert_about(*ratio, number(row, "peer_us") / number(row, "ours_us"));
    }
    let summary: Vec<_> = output.stderr.lines().last().unwrap().split_whitespace().collect();
    let [mean, worst] = [3, 4].map(|column| summary[column].parse::<f64>().unwrap());
    assert_eq!(summary[..2], ["a", "2/2"]);
    assert_about(mean, (ratios[0] * ratios[1]).sqrt());
    assert_eq!(worst, ratios[0].min(ratios[1]));
}

#[test]
fn a_missing_or_refused_routine_is_reported_and_the_run_goes_on() {
    let cases = format!("{BLAS}a scal d - 9 1\na trsm d RLN 9x4 1\na trsm d LLN 9x4 1");
    let output = beside_peer(0, &cases, |command| command.arg("--library").arg(&*HIP_STAND_IN));
    let rows = rows(&output);
    assert_eq!(rows[0]["note"], "ours: lacks hipblasDscal; peer: lacks cublasDscal");
    assert_holds(rows[1]["note"], "peer: cublasDtrsm_v2 gave status 16");
    assert!(number(&rows[2], "peer_us") > 0.0);
}

#[test]
fn a_wrong_result_has_no_speed_and_fails_the_run() {
    let cases =
        format!("{FFT}a z2z 12 5 interleaved\n{BLAS}a gemm d NN 5x6x7 1\na trsm d LLN 9x4 1");
    for fault in ["inexact", "unwritten"] {
        let output = beside_peer(1, &cases, |command| {
            command.arg("--library").arg(&*HIP_STAND_IN).env("STAND_IN_FAULT", fault)
        });
        assert_holds(&output.stderr, "3 of 3 cases gave a wrong result");
        for row in rows(&output) {
            assert_holds(row["note"], "peer: WRONG");
            assert_eq!([row["ours_us"], row["peer_us"], row["ratio"]], ["-"; 3]);
        }
        assert_holds(rows(&output)[1]["note"], "ours: WRONG");
    }
}

#[test]
fn one_bad_element_between_the_samples_is_found() {
    let cases = format!("{BLAS}a gemm d NN 601x499x1 1");
    let output = beside_peer(1, &cases, |command| command.env("STAND_IN_FAULT", "unwritten"));
    assert_holds(rows(&output)[0]["note"], "differs, so one side is WRONG");
}

#[test]
fn rosehip_is_refused_as_a_peer_under_any_name() {
    let folder = tempfile::tempdir().unwrap();
    let disguised = folder.path().join("libhipblas.so.3");
    std::fs::copy(our_library(), &disguised).unwrap();
    let (mut command, _file) = bench_on(&format!("{BLAS}a gemm d NN 1x1x1 1"));
    let output = expect_exit(1, command.arg("--peer-blas").arg(disguised));
    assert_holds(&output.stderr, "is rosehip itself");
}

#[test]
fn each_measure_has_its_column() {
    let cases = format!("{FFT}a z2z 12 5 packed");
    let figure = |measure, column| {
        let output = beside_peer(0, &cases, |command| command.args(["--measure", measure]));
        number(&rows(&output)[0], column)
    };
    assert_eq!(figure("scratch", "peer_mib"), 3.0);
    assert!(figure("host-time", "peer_us") > 0.0);
    assert!(figure("first-result", "peer_ms") > 0.0);
}
