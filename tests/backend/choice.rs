//! Which runtime serves.

use rosehip_harness::library::built_file;

use crate::client::Machine;

#[test]
fn with_no_gpu_the_cpu_runtime_serves_and_says_so() {
    let machine = Machine::new();
    machine.client().run().served_by("cpu").saying(&["found no GPU"]);
    machine.client().with("ROSEHIP_BACKEND", " ").run().served_by("cpu").saying(&["found no GPU"]);
    machine.client().with("ROSEHIP_BACKEND", " CPU ").run().served_by("cpu").saying(&[]);
    machine.client().with("ROSEHIP_LOG", "off").run().served_by("cpu").saying(&[]);
}

#[test]
fn a_named_back_end_is_never_replaced_by_another() {
    let machine = Machine::new();
    let named = |name| machine.client().with("ROSEHIP_BACKEND", name).run().failed();
    named("hip").saying(&["ROSEHIP_BACKEND is hip, but no such runtime"]);
    named("cuda").saying(&["ROSEHIP_BACKEND is cuda, but no such runtime"]);
    named("vulkan").saying(&["hip, cuda"]);
}

#[test]
fn a_bad_setting_of_the_cpu_runtime_is_named() {
    let outcome = Machine::new().client().with("ROSEHIP_CPU_ARCH", "gfx1").run().failed();
    assert_eq!(outcome.lines_with("ROSEHIP_CPU_ARCH is 'gfx1', but it takes"), 1, "{outcome:#?}");
}

#[test]
fn an_installed_runtime_is_found_on_the_search_path_or_under_rocm_path() {
    for folder in ["system", "rocm/lib"] {
        let machine = Machine::new();
        machine.disguised_runtime(&format!("{folder}/libamdhip64.so.6"));
        machine.disguised_runtime(&format!("{folder}/libhiprtc.so.6"));
        machine.client().run().served_by("hip").saying(&[]);
    }
}

#[test]
fn a_privately_loaded_runtime_and_its_compiler_win_over_the_search_path() {
    for (runtime, compiler) in [
        ("wheel/libamdhip64.so.7", "wheel/libhiprtc.so.7"),
        ("wheel/libamdhip64-5f3a09c1.so.7.2.1", "wheel/libhiprtc-77be01d4.so.7.2.1"),
    ] {
        let machine = Machine::new();
        for stem in ["libamdhip64", "libhiprtc"] {
            for version in ["", ".6", ".7"] {
                machine.decoy(&format!("system/{stem}.so{version}"));
            }
        }
        machine.disguised_runtime(compiler);
        let runtime = machine.disguised_runtime(runtime);
        machine.client().loading(&runtime).run().served_by("hip").saying(&[]);
    }
}

#[test]
fn a_loaded_runtime_with_devices_that_cannot_serve_is_not_passed_over() {
    let machine = Machine::new();
    let too_old = "int hipGetDeviceCount(int* count) { *count = 1; return 0; }";
    let runtime = machine.library("old/libamdhip64.so.5", too_old);
    machine.client().loading(&runtime).run().failed().saying(&["needs ROCm 6"]);

    let beside_it = machine.client().loading(&runtime).with("ROSEHIP_BACKEND", "cpu");
    beside_it.run().served_by("cpu").saying(&["cannot read this program's hip memory"]);
}

#[test]
fn a_loaded_runtime_without_devices_is_passed_over() {
    let machine = Machine::new();
    let client = machine.client().loading(&machine.path("system/libamdhip64.so.7"));
    client.run().served_by("cpu").saying(&["found no GPU"]);
}

#[test]
fn the_cpu_runtime_is_known_under_amds_name() {
    let machine = Machine::new();
    let stand_in = machine.path("stand-in/libamdhip64.so.7");
    std::os::unix::fs::symlink(built_file("librosehip_cpu.so"), &stand_in).unwrap();
    machine.client().loading(&stand_in).run().served_by("cpu").saying(&[]);
}
