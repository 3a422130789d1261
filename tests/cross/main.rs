//! Compiles every kernel family for GPUs that need not be here, and reads the code objects.
//!
//!     cargo test --test cross -- --ignored
//!     ROSEHIP_TEST_KERNEL=stockham cargo test --test cross -- --ignored gfx942 --nocapture
//!
//! The variable keeps the variants whose text contains it. Add a family in `families.rs`.

mod callbacks;
mod case;
mod code_object;
mod compilers;
mod families;
mod fft;
mod gemm;
mod hosts;
mod main_loop;
mod oldest;
mod vectors;

use std::collections::BTreeSet;

use rosehip::gpu::Description;
use rosehip_harness::toolchain::source_files;

use compilers::Toolchain;

/// Compiles in a process of its own, since a compiler can crash, and some need their own loader.
fn check(toolchain: Toolchain, architecture: &str) {
    let device = Description::typical(architecture).unwrap();
    let wanted = std::env::var("ROSEHIP_TEST_KERNEL").unwrap_or_default();
    toolchain.in_own_process(|compiler| {
        let mut cases = families::cases(&device);
        cases.retain(|case| case.variant.to_string().contains(&wanted));
        let mut faults = Vec::new();
        for case in &cases {
            println!("{architecture} {}", case.variant);
            let found = match toolchain.compile(compiler, &case.variant, &device) {
                Ok(code) => {
                    println!("    {code}");
                    case.faults(&code, &device)
                }
                Err(error) => vec![error.to_string()],
            };
            faults.extend(found.iter().map(|fault| format!("{}: {fault}", case.variant)));
        }
        assert!(faults.is_empty(), "\n{}", faults.join("\n"));
    });
}

macro_rules! targets {
    ($($test:ident: $toolchain:ident, $architecture:literal;)*) => {
        $(#[test]
        #[ignore = "needs a vendor's compiler"]
        fn $test() {
            check(Toolchain::$toolchain, $architecture);
        })*
    };
}

targets! {
    rocm7_gfx906: Rocm7, "gfx906:sramecc+:xnack-";
    rocm7_gfx90a: Rocm7, "gfx90a:sramecc+:xnack-";
    rocm7_gfx942: Rocm7, "gfx942:sramecc+:xnack-";
    rocm7_gfx950: Rocm7, "gfx950:sramecc+:xnack-";
    rocm7_gfx1010: Rocm7, "gfx1010:xnack-";
    rocm7_gfx1030: Rocm7, "gfx1030";
    rocm7_gfx1100: Rocm7, "gfx1100";
    rocm7_gfx1151: Rocm7, "gfx1151";
    rocm7_gfx1201: Rocm7, "gfx1201";
    rocm6_gfx942: Rocm6, "gfx942:sramecc+:xnack-";
    rocm6_gfx1100: Rocm6, "gfx1100";
    nvrtc_sm_80: Nvrtc, "sm_80";
    nvrtc_sm_90: Nvrtc, "sm_90";
}

#[test]
#[ignore = "needs a vendor's compiler"]
fn rocm6_is_not_given_a_target_that_would_crash_it() {
    Toolchain::Rocm6.in_own_process(|compiler| {
        let device = Description::typical("gfx950").unwrap();
        let error = compiler.compile("none", "", &device, &compiler.options(&device)).unwrap_err();
        assert!(error.to_string().contains("does not know this GPU's architecture, gfx950"));
    });
}

#[test]
#[ignore = "reads the source tree"]
fn every_kernel_has_a_case() {
    let devices = ["gfx942", "gfx1030", "sm_90"].map(|name| Description::typical(name).unwrap());
    let cases = devices.iter().flat_map(families::cases);
    let covered: BTreeSet<_> = cases.map(|case| case.variant.entry()).collect();
    let mut missing = Vec::new();
    for path in source_files("src", "hip") {
        let source = std::fs::read_to_string(&path).unwrap();
        let openings = source
            .lines()
            .filter_map(|line| line.trim_start_matches("EARLY_").strip_prefix("KERNEL("));
        let names = openings.filter_map(|opening| opening.split(',').next());
        missing.extend(names.filter(|name| !covered.contains(name)).map(String::from));
    }
    assert!(missing.is_empty(), "tests/cross/families.rs has no case for {missing:?}");
}
