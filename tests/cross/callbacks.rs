//! FFT kernels that call a caller's function, through the vendors' compilers and linkers.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use rosehip::fft::{
    Access, Kind, Layout, LinkedFunction, Options, Placement, Precision, Recipe, Shape,
};
use rosehip::gpu::{Compiler, Description, Error, Vendor};
use rosehip::jit::Variant;
use rosehip_harness::library::built_file;
use rosehip_harness::toolchain::output_of;

use crate::compilers::Toolchain;

const CALLBACKS: &str = concat!(
    "#define DEVICE __attribute__((device))\n",
    "using Real = double;\n",
    "constexpr int INPUT_PARTS = 1, OUTPUT_PARTS = 2;\n",
    include_str!("../fft/callbacks.hip"),
);

fn kernel(device: &Description, load: Access, store: Access) -> Variant {
    let (kind, precision) = (Kind::RealToComplex, Precision::Double);
    let shape = Shape { lengths: vec![64], batch: 1000, kind, precision, layout: Layout::Packed };
    let problem =
        shape.problem(Placement::OutOfPlace, &Options { load, store, ..Options::default() });
    Recipe::choose(&problem, device).unwrap().variants().remove(0)
}

#[test]
#[ignore = "needs a vendor's compiler"]
fn a_function_called_by_pointer_has_registers() {
    Toolchain::Rocm7.in_own_process(|compiler| {
        for architecture in ["gfx906", "gfx942", "gfx1100"] {
            let device = Description::typical(architecture).unwrap();
            let variant = kernel(&device, Access::Pointer, Access::Pointer);
            let code = Toolchain::Rocm7.compile(compiler, &variant, &device).unwrap();
            assert!(code.registers >= 128, "{architecture}: {code}");
        }
    });
}

#[test]
#[ignore = "needs a vendor's compiler"]
fn nvjitlink_links_callbacks() {
    Toolchain::Nvrtc.in_own_process(|compiler| check_linking(compiler, "sm_90"));
}

#[test]
#[ignore = "needs a vendor's compiler"]
fn rocm6_links_callbacks() {
    check_linking_for_amd(Toolchain::Rocm6);
}

#[test]
#[ignore = "needs a vendor's compiler"]
fn rocm7_links_callbacks() {
    check_linking_for_amd(Toolchain::Rocm7);
}

/// AMD's linker asks the HIP runtime for the target, so the CPU runtime stands in for that.
fn check_linking_for_amd(toolchain: Toolchain) {
    const ARCHITECTURE: &str = "gfx1100";
    let stand_in =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("stand-in-{}.so", toolchain as u8));
    // Under ROCm 7's loader the child process cannot find the build, so it relies on its parent's.
    if !stand_in.exists() {
        let options = ["-shared", "-Wl,-soname,libamdhip64.so,-z,noexecstack,--no-as-needed", "-o"];
        let runtime = built_file("librosehip_cpu.so");
        let search = format!("-Wl,-rpath,{}", runtime.parent().unwrap().display());
        output_of(Command::new("cc").args(options).args([&stand_in, &runtime]).arg(search));
    }
    toolchain.in_own_process(|compiler| {
        // SAFETY: this process runs one test, and the runtime's initialisers ask nothing of us.
        let _runtime = unsafe {
            std::env::set_var("ROSEHIP_CPU_ARCH", ARCHITECTURE);
            libloading::Library::new(stand_in).unwrap()
        };
        check_linking(compiler, ARCHITECTURE);
    });
}

fn check_linking(compiler: &Compiler, architecture: &str) {
    let device = Description::typical(architecture).unwrap();
    let options = compiler.options(&device);
    let linkable = if device.vendor == Vendor::Nvidia { "-dlto" } else { "-fgpu-rdc" };
    let theirs = [&options[..], &[linkable.to_owned()]].concat();
    let code: Arc<[u8]> =
        compiler.compile("callbacks", CALLBACKS, &device, &theirs).unwrap().into();
    let link = |names: [&str; 2]| {
        let [load, store] = names.map(|symbol| {
            Access::Linked(Arc::new(LinkedFunction { symbol: symbol.into(), code: code.clone() }))
        });
        let variant = kernel(&device, load, store);
        let source = variant.source(&device);
        compiler.compile_and_link(variant.entry(), &source, &device, &options, variant.objects())
    };
    assert!(link(["load", "store"]).unwrap().starts_with(b"\x7fELF"));
    assert!(matches!(link(["absent", "store"]), Err(Error::Link(_))));
}
