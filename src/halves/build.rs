//! Writes a forwarder for each function that one half's headers declare.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The C return types, each with what a call gives when librosehip.so cannot be had.
const RETURN_TYPES: [(&str, &str); 4] = [
    ("hipfftResult ", "HIPFFT_SETUP_FAILED"),
    ("hipblasStatus_t ", "HIPBLAS_STATUS_NOT_INITIALIZED"),
    ("rosehipStatus_t ", "ROSEHIP_RUNTIME_ERROR"),
    ("const char *", "NO_TEXT.as_ptr() as Word"),
];

fn main() {
    let package = env::var("CARGO_PKG_NAME").expect("Cargo sets CARGO_PKG_NAME");
    let half = package.trim_start_matches("rosehip-");
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,librosehip_{half}.so");
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");

    let include = Path::new("../../../include");
    let (folder, our_own) = (include.join(format!("hip{half}")), include.join("rosehip.h"));
    println!("cargo::rerun-if-changed={}", folder.display());
    println!("cargo::rerun-if-changed={}", our_own.display());
    let headers = folder.read_dir().expect("include/ is there").flatten().map(|file| file.path());
    let read = |header| fs::read_to_string(header).expect("a header is text");
    let text: String = headers.chain([our_own]).map(read).collect();

    let forwarders: BTreeMap<_, _> = text.lines().filter_map(forwarder).collect();
    let output = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    fs::write(output.join("forwarders.rs"), forwarders.into_values().collect::<String>())
        .expect("OUT_DIR is writable");
}

/// The name and the forwarder of the function that `line` declares, if it declares one.
fn forwarder(line: &str) -> Option<(&str, String)> {
    let (rest, failure) = RETURN_TYPES
        .iter()
        .find_map(|(c_type, failure)| Some((line.strip_prefix(c_type)?, failure)))?;
    let (name, parameters) = rest.strip_suffix(");")?.split_once('(')?;
    let parameters = parameters.split(',').filter(|&parameter| parameter != "void");
    let declarations: String = (parameters.enumerate())
        .map(|(place, parameter)| format!("argument_{place}: {},", rust_type(parameter)))
        .collect();
    Some((name, format!("forward!({name}({declarations}) else {failure});\n")))
}

fn rust_type(parameter: &str) -> &'static str {
    match parameter.trim().split_once(' ') {
        Some(("double", name)) if !name.starts_with('*') => "f64",
        _ => "Word",
    }
}
