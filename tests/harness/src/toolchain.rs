//! Vendors' compilers and headers, for the tests that need more than Rust and a C++ compiler.

use std::path::{Path, PathBuf};
use std::process::Command;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// The folder of one of the toolchains of `scripts/toolchain`, which fetches it on first use.
pub fn toolchain(name: &str) -> PathBuf {
    output_of(Command::new(repository().join("scripts/toolchain")).arg(name)).trim().into()
}

/// Runs a command that must succeed, and gives its standard output.
pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|cause| panic!("{command:?}: {cause}"));
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// The files under a folder of the repository that have this extension.
pub fn source_files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let files = walkdir::WalkDir::new(repository().join(folder)).sort_by_file_name();
    let paths = files.into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}
