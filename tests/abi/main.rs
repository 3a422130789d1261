//! The library's symbols and headers against upstream's, as the tables beside this file hold them.
//!
//! The tables derive from AMD's headers and bindings. Their last columns say which releases have a
//! row: `rocm6` (6.0 to 6.4), `rocm7` (7.0 to 7.2) and `latest` (later ones).

use std::collections::BTreeSet;
use std::fmt::Write;
use std::process::Command;

use rosehip_harness::abi::{PROTOTYPES, rows};
use rosehip_harness::library::built_file;
use rosehip_harness::toolchain::output_of;

const HEADERS: [&str; 4] =
    ["hipfft/hipfft.h", "hipfft/hipfftXt.h", "hipfft/hipfftMp.h", "hipblas/hipblas.h"];

#[test]
fn the_exports_are_upstreams_and_our_own_few() {
    let mut nm = Command::new("nm");
    let listing = output_of(nm.args(["-D", "--defined-only"]).arg(built_file("librosehip.so")));
    let exported = listing.lines().filter_map(|line| line.rsplit(' ').next());
    let exported: BTreeSet<_> = exported.filter(|name| !name.starts_with("rosehip")).collect();
    let upstreams: BTreeSet<_> = PROTOTYPES.iter().map(|prototype| prototype.symbol).collect();
    let differing: Vec<_> = exported.symmetric_difference(&upstreams).collect();
    assert!(differing.is_empty(), "{differing:?}");
}

#[test]
fn the_library_links_only_the_c_runtime() {
    let listing = output_of(Command::new("readelf").arg("-d").arg(built_file("librosehip.so")));
    let needed: Vec<_> = listing.lines().filter(|line| line.contains("(NEEDED)")).collect();
    let system = ["[libc.", "[libm.", "[libdl.", "[libpthread.", "[librt.", "[libgcc_s.", "[ld-"];
    assert!(!needed.is_empty());
    for line in needed {
        assert!(system.iter().any(|name| line.contains(name)), "{line}");
    }
    assert!(listing.contains("NODELETE"));
}

#[test]
fn the_headers_declare_rocm_7_and_later_by_default() {
    compile(&assertions("rocm7"), &[]);
    compile(&assertions("latest"), &[]);
}

#[test]
fn the_headers_declare_rocm_6_by_a_macro() {
    compile(&assertions("rocm6"), &["-DROSEHIP_ROCM6"]);
}

/// C++ that compiles only if every prototype, enumerator and struct is as `release` has it.
fn assertions(release: &str) -> String {
    let mut source: String = HEADERS.map(|header| format!("#include <{header}>\n")).concat();
    source +=
        "#include <type_traits>\ntypedef hipComplex float2;\ntypedef hipDoubleComplex double2;\n";
    let mut assert = |condition: String| writeln!(source, "static_assert({condition});").unwrap();

    for function in PROTOTYPES.iter().filter(|function| function.releases.contains(release)) {
        let (symbol, returned, parameters) =
            (function.symbol, function.return_type, function.parameters);
        assert(format!("std::is_same_v<decltype({symbol}), {returned}({parameters})>"));
    }
    for row in rows(include_str!("enums.tsv")).filter(|row| row[4].contains(release)) {
        let (owner, name, value) = (row[1], row[2], row[3]);
        assert(format!("{name} == {value}"));
        if owner != "(macro)" {
            assert(format!("std::is_same_v<decltype({name}), {owner}> && sizeof({owner}) == 4"));
        }
    }
    for row in rows(include_str!("structs.tsv")).filter(|row| row[7].contains(release)) {
        let (name, field, c_type, offset, size) = (row[0], row[1], row[2], row[3], row[4]);
        match field {
            "(total)" => {
                assert(format!("sizeof({name}) == {size} && alignof({name}) == {}", row[5]))
            }
            "(typedef)" => assert(format!("std::is_same_v<{name}, {c_type}>")),
            _ => assert(format!(
                "offsetof({name}, {field}) == {offset} && \
                 std::is_same_v<decltype({name}::{field}), {c_type}>"
            )),
        }
    }
    source
}

fn compile(source: &str, options: &[&str]) {
    let file = tempfile::Builder::new().suffix(".cpp").tempfile().unwrap();
    std::fs::write(&file, source).unwrap();
    let compiler = std::env::var("CXX").unwrap_or("c++".to_owned());
    let include = concat!("-I", env!("CARGO_MANIFEST_DIR"), "/include");
    let strict = ["-std=c++17", "-fsyntax-only", "-Wall", "-Werror"];
    output_of(Command::new(compiler).arg(include).args(strict).args(options).arg(file.path()));
}
