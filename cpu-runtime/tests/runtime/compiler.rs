//! hipRTC, and the code objects that it makes.

use rosehip_harness::library::call_in;

use crate::support::*;

#[test]
fn the_log_points_at_the_line_in_error() {
    with(&[], || {
        let log = compile("int fine;\nint broken = missing;", &[]).unwrap_err();
        assert!(log.contains(":2:") && log.contains("missing"), "{log}");
        let log = compile("", &["--offload-arch=gfx9999"]).unwrap_err();
        assert!(log.contains("unknown target 'gfx9999'"), "{log}");
    });
}

#[test]
fn a_frame_that_would_overflow_a_fiber_does_not_compile() {
    with(&[], || {
        let body = "volatile u32 large[100000]; large[number] = 1; words[0] = large[thread];";
        assert!(compile(&kernel_source(1, "", body), &[]).unwrap_err().contains("frame"));
    });
}

#[test]
fn code_loads_only_on_a_target_with_the_same_features() {
    const INVALID_IMAGE: i32 = 200;
    const NO_BINARY_FOR_GPU: i32 = 209;
    with(&[(ARCH, "gfx942")], || {
        let load = |code: &[u8]| status!(hipModuleLoadData(&mut 0u64, code));
        let code = |target| compile("", &[&format!("--offload-arch={target}")]).unwrap();
        assert_eq!(load(&code("gfx942:sramecc+:xnack-")), 0);
        assert_eq!(load(&code("gfx942")), NO_BINARY_FOR_GPU);
        assert_eq!(load(&[0; 64]), INVALID_IMAGE);
    });
}

#[test]
fn objects_link_unless_a_function_is_missing() {
    const BITCODE: i32 = 100;
    const LINKING_ERROR: i32 = 100;
    with(&[], || {
        let caller = kernel_source(1, "extern \"C\" u32 twice(u32);", "words[0] = twice(number);");
        let callee = "extern \"C\" unsigned twice(unsigned x) { return 2 * x; }";
        let (mut link, mut code, mut size) = (0u64, 0usize, 0usize);
        ok!(hiprtcLinkCreate(0, 0, 0, &mut link));
        for (source, status) in [(&*caller, LINKING_ERROR), (callee, 0)] {
            let object = compile(source, &["-fgpu-rdc"]).unwrap();
            ok!(hiprtcLinkAddData(link, BITCODE, &object[..], object.len(), 0, 0, 0, 0));
            assert_eq!(status!(hiprtcLinkComplete(link, &mut code, &mut size)), status);
        }
        // SAFETY: the code lives as long as the link.
        let kernel =
            Kernel::load(1, unsafe { std::slice::from_raw_parts(code as *const u8, size) });
        ok!(hiprtcLinkDestroy(link));
        assert_eq!(kernel.run(Words::zeroed(1), 21), [42]);
    });
}

#[test]
fn a_missing_compiler_has_no_identity() {
    with(&[("CXX", "no-such-compiler")], || {
        assert_eq!(call_in(&RUNTIME, "rosehipCpuCompiler", &[]), 0);
        assert!(compile("", &[]).unwrap_err().contains("set CXX"));
    });
}
