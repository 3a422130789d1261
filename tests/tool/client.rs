//! Builds `client.c`, and the other hipFFT and hipBLAS that it is linked to.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use rosehip_harness::toolchain::repository;

use crate::{expect_exit, our_library, rosehip};

/// It finds the other libraries through its `RPATH`, which outranks `LD_LIBRARY_PATH`.
pub static CLIENT: LazyLock<PathBuf> = LazyLock::new(|| build("client", "--disable-new-dtags"));
/// It finds them through its `RUNPATH`, as a program from hipcc does.
pub static CLIENT_WITH_RUNPATH: LazyLock<PathBuf> =
    LazyLock::new(|| build("client with runpath", "--enable-new-dtags"));

fn build(name: &str, linker_option: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::create_dir_all(&folder).unwrap();
    let mut link = Command::new("cc");
    link.args(["-fPIC", "-Wall", "-Wextra", "-Werror", "-I"]).arg(repository().join("include"));
    link.arg(repository().join("tests/tool/client.c"));
    for (library, version) in [("hipfft", 0), ("hipblas", 3)] {
        let file = format!("lib{library}.so.{version}");
        let mut compile = Command::new("cc");
        compile.args(["-shared", "-fPIC", &format!("-Wl,-soname,{file}")]);
        compile.arg(repository().join(format!("tests-c/other_{library}.c")));
        expect_exit(0, compile.arg("-o").arg(folder.join(&file)));
        link.arg(folder.join(file));
    }
    link.arg(format!("-Wl,-rpath,$ORIGIN,{linker_option}")).args(["-ldl", "-lm", "-pthread"]);
    expect_exit(0, link.arg("-o").arg(folder.join("client")));
    folder.join("client")
}

pub fn with_runtime(command: &mut Command) -> &mut Command {
    command.env("CLIENT_RUNTIME", our_library().with_file_name("librosehip_cpu.so"))
}

/// `rosehip run OPTIONS -- client ACTIONS`.
pub fn run_client(options: &[&str], actions: &str) -> Command {
    let mut command = rosehip(&["run"]);
    with_runtime(&mut command)
        .args(options)
        .arg("--")
        .arg(&*CLIENT)
        .args(actions.split_whitespace());
    command
}
