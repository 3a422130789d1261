//! Reading and selecting benchmark cases.

use crate::{assert_holds, bench_on, expect_exit, rosehip};

const FFT: &str = "group\ttype\tdims\tbatch\tlayout\n";
const BLAS: &str = "group\troutine\ttype\tflags\tdims\tbatch\n";
const WITH_EXTRAS: &str = "group routine type flags dims batch beta padding\n";

fn listed(arguments: &[&str]) -> String {
    expect_exit(0, rosehip(&["bench", "--list"]).args(arguments)).stdout
}

#[test]
fn the_built_in_cases_are_the_files_in_benchmarks() {
    assert_eq!(listed(&["fft"]), include_str!("../../benchmarks/fft.tsv"));
    assert_eq!(listed(&["BLAS"]), include_str!("../../benchmarks/blas.tsv"));
    let small = listed(&["fft", "--measure", "host-time"]);
    assert_eq!(small, include_str!("../../benchmarks/fft-small.tsv"));
}

#[test]
fn filters_combine() {
    let found = listed(&["-g", "Half, strided", "-m", "H2H  256", "-m", "z2z", "--skip", "256x"]);
    let expected = "strided\tz2z\t256\t65536\tinterleaved\nhalf\th2h\t256\t262144\tpacked\n";
    assert_eq!(found, format!("{FFT}{expected}"));
}

#[test]
fn a_filter_that_selects_nothing_is_an_error() {
    let output = expect_exit(1, &mut rosehip(&["bench", "fft", "--group", "pow3"]));
    assert_holds(&output.stderr, "no group is called 'pow3': try pow2, smooth");
    let output = expect_exit(1, &mut rosehip(&["bench", "--match", "nothing"]));
    assert_holds(&output.stderr, "no case is selected");
}

#[test]
fn an_untidy_file_gives_the_same_cases() {
    let tidy = format!("{FFT}mine\tc2r\t8x6\t3\tpacked\n{BLAS}mine\tgemm\tbf16\tTN\t1x2x3\t4\n");
    let untidy = tidy.to_uppercase().replace('\t', "  \t ").replace('\n', " 1.5 # note\r\n\r\n ");
    let (mut command, _file) = bench_on(&format!("\u{feff}{untidy}"));
    assert_eq!(expect_exit(0, command.arg("--list")).stdout, tidy);
}

#[test]
fn optional_columns_are_found_by_name() {
    let heading = BLAS.trim_end();
    let cases = "a gemm s NN 1x2x3 1 7 12.5 -0.5\na dot s - 8 1\n";
    let (mut command, _file) = bench_on(&format!("{heading} Offset peer_us beta\n{cases}"));
    let cases = "a\tgemm\ts\tNN\t1x2x3\t1\t-0.5\t0\t7\na\tdot\ts\t-\t8\t1\t0\t0\t0\n";
    let listed = expect_exit(0, command.arg("--list")).stdout;
    assert_eq!(listed, format!("{heading}\tbeta\tpadding\toffset\n{cases}"));
}

#[test]
fn a_bad_line_is_named() {
    for (heading, line, complaint) in [
        ("\n", "a c2c 8 1 packed", "expected the column names"),
        (FFT, "a c2c 8 1", "expected the fields"),
        (FFT, "a c2d 8 1 packed", "the type 'c2d' is not one of c2c"),
        (FFT, "a c2c 8x0 1 packed", "'0' is not a size"),
        (FFT, "a c2c 8 -1 packed", "'-1' is not a size"),
        (FFT, "a c2c 2x2x2x2 1 packed", "a transform has one to three axes"),
        (FFT, "a c2c 2000000000x2000000000 2000000000 packed", "an array of 8.0e27 elements"),
        (BLAS, "a gemm s N 1x1x1 1", "expected the flags 'op, second op'"),
        (BLAS, "a trsm s LXN 1x1 1", "the fill 'x' is not one of L, U"),
        (BLAS, "a gemm s NN 1x1 1", "expected dims mxnxk"),
        (BLAS, "a dot f16 - 8 1", "dot takes the type s, d, c or z"),
        (WITH_EXTRAS, "a dot s - 8 1 1", "dot takes no beta"),
        (WITH_EXTRAS, "a gemv s N 8x8 1 nan", "the beta 'nan' is no number"),
        (WITH_EXTRAS, "a gemv s N 8x8 1 1 -1", "the padding '-1' is not from 0"),
        (BLAS, "a dot s - 8 2", "dot takes a batch of 1"),
    ] {
        let (mut command, file) = bench_on(&format!("{heading}\n{line}\n"));
        let message = format!("{}: line 3: {complaint}", file.display());
        assert_holds(&expect_exit(1, &mut command).stderr, &message);
    }
}
