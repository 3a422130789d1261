//! Writes hipBLAS's C symbols from the routines in `src/blas/`. `src/blas/roles.rs` has the rules.

mod routine;
mod symbol;

use std::path::{Path, PathBuf};
use std::{env, fs};

use routine::Routine;

fn main() {
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,librosehip.so");
    // Graphs, exit handlers and other threads may need our code after a `dlclose`.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    println!("cargo::rerun-if-changed=src/blas");
    #[cfg(feature = "mpi")]
    link_with_mpi();

    let routines = routines_under(Path::new("src/blas"));
    let exports = symbol::exports(&routines);
    let output = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    fs::write(output.join("blas_exports.rs"), exports).expect("OUT_DIR is writable");
}

#[cfg(feature = "mpi")]
fn link_with_mpi() {
    const SOURCE: &str = "src/abi/fft/mpi.c";
    println!("cargo::rerun-if-changed={SOURCE}");
    println!("cargo::rerun-if-env-changed=MPICC");
    let mpi = build_probe_mpi::probe().expect("found no MPI; put mpicc on the path, or set MPICC");
    cc::Build::new().file(SOURCE).includes(&mpi.include_paths).compile("rosehip_mpi");
    for folder in &mpi.lib_paths {
        println!("cargo::rustc-link-search=native={}", folder.display());
    }
    for library in &mpi.libs {
        println!("cargo::rustc-link-lib={library}");
    }
}

fn routines_under(path: &Path) -> Vec<Routine> {
    if let Ok(entries) = path.read_dir() {
        let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        paths.sort();
        return paths.iter().flat_map(|path| routines_under(path)).collect();
    }
    let text = fs::read_to_string(path).unwrap_or_default();
    if path.extension() != Some("rs".as_ref()) || !text.contains("\nexport!") {
        return Vec::new();
    }
    let file = path.with_extension("").to_string_lossy().into_owned();
    let module = file.trim_end_matches("/mod").replacen("src", "crate", 1).replace('/', "::");
    Routine::all_in(&text, &module).unwrap_or_else(|cause| panic!("{}: {cause}", path.display()))
}
