//! A compiler that is missing or cannot work gives a status, and one line that says what to do.

use rosehip::gpu::{BackendKind, Description, Device};
use rosehip_harness::in_own_process;

use crate::client::Machine;

#[test]
fn no_cpp_compiler() {
    let machine = Machine::new();
    let client = machine.cold_client().with("ROSEHIP_BACKEND", "cpu").with("CXX", "no-such-c++");
    client.run().failed().saying(&["install g++ or clang++, or set CXX"]);
}

#[test]
fn no_hiprtc() {
    let machine = Machine::new();
    // Files that cannot be loaded hide any real one.
    for version in ["", ".6", ".7"] {
        std::fs::write(machine.path(&format!("system/libhiprtc.so{version}")), "").unwrap();
    }
    let runtime = machine.disguised_runtime("wheel/libamdhip64.so.7");
    machine.cold_client().loading(&runtime).run().failed().saying(&["install ROCm's hipRTC"]);
}

#[test]
fn a_target_that_comgr_does_not_list() {
    let machine = Machine::new();
    let runtime = machine.disguised_runtime("wheel/libamdhip64.so.6");
    machine.disguised_runtime("wheel/libhiprtc.so.6");
    machine.library("wheel/libamd_comgr.so.2", &comgr_knowing("gfx906"));
    let on = |card| machine.cold_client().loading(&runtime).with("ROSEHIP_CPU_ARCH", card).run();
    on("gfx950").failed().saying(&["gfx950:sramecc+:xnack-; install a release of ROCm"]);
    on("gfx906").served_by("hip").saying(&[]);

    // The runtime has loaded a later one from the same folder.
    let later = machine.library("wheel/libamd_comgr.so.3", &comgr_knowing("gfx950"));
    let client = machine.cold_client().loading(&runtime).loading(&later);
    client.with("ROSEHIP_CPU_ARCH", "gfx950").run().served_by("hip");
}

fn comgr_knowing(processor: &str) -> String {
    format!(
        r#"int amd_comgr_get_isa_count(unsigned long* count) {{ *count = 1; return 0; }}
        int amd_comgr_get_isa_name(unsigned long index, const char** name) {{
            *name = "amdgcn-amd-amdhsa--{processor}";
            return 0;
        }}"#
    )
}

#[test]
fn nvrtc_is_of_no_later_release_than_the_driver() {
    const STEPS: [&str; 9] = [
        "CreateProgram",
        "DestroyProgram",
        "CompileProgram",
        "GetProgramLogSize",
        "GetProgramLog",
        "GetCUBINSize",
        "GetCUBIN",
        "GetLTOIRSize",
        "GetLTOIR",
    ];
    let machine = Machine::new();
    let steps = STEPS.map(|step| format!("void nvrtc{step}(void) {{}}\n")).concat();
    for release in [12, 13] {
        let version = format!("int nvrtcVersion(int* major) {{ *major = {release}; return 0; }}");
        machine.library(&format!("system/libnvrtc.so.{release}"), &(version + &steps));
    }
    let chosen_by_driver = |version: u32| {
        let query = format!("int cuDriverGetVersion(int* out) {{ *out = {version}; return 0; }}");
        let driver = machine.library("system/libcuda.so.1", &query);
        in_own_process(&[("LD_LIBRARY_PATH", driver.parent().unwrap().to_str().unwrap())], || {
            let card = Description::typical("sm_80").unwrap();
            let backend = Device::imaginary(BackendKind::Cuda, card).backend();
            eprint!("{}", backend.compiler().unwrap().identity());
            drop(std::fs::remove_dir_all(machine.path("client").parent().unwrap()));
        })
    };
    assert!(chosen_by_driver(12_080).starts_with("NVRTC 12."));
    assert!(chosen_by_driver(13_000).starts_with("NVRTC 13."));
}

#[test]
fn an_unusable_temporary_folder() {
    let machine = Machine::new();
    let client = machine.cold_client().with("ROSEHIP_BACKEND", "cpu");
    client.with("TMPDIR", machine.path("absent")).run().failed().saying(&["check that TMPDIR"]);
}
