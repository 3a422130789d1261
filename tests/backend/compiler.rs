//! A compiler that is missing or cannot work gives a status, and one line that says what to do.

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
    machine.library(
        "wheel/libamd_comgr.so.2",
        r#"int amd_comgr_get_isa_count(unsigned long* count) { *count = 1; return 0; }
        int amd_comgr_get_isa_name(unsigned long index, const char** name) {
            *name = "amdgcn-amd-amdhsa--gfx906";
            return 0;
        }"#,
    );
    let on = |card| machine.cold_client().loading(&runtime).with("ROSEHIP_CPU_ARCH", card).run();
    on("gfx950").failed().saying(&["gfx950:sramecc+:xnack-; install a release of ROCm"]);
    on("gfx906").served_by("hip").saying(&[]);
}

#[test]
fn an_unusable_temporary_folder() {
    let machine = Machine::new();
    let client = machine.cold_client().with("ROSEHIP_BACKEND", "cpu");
    client.with("TMPDIR", machine.path("absent")).run().failed().saying(&["check that TMPDIR"]);
}
