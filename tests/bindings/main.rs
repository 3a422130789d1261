//! Checks our two views of HIP against AMD's headers: the library's bindings, and the CPU runtime.
//! A mistake that they shared would pass every other test, and fail on every real card.
//!
//! The Rust source is translated into C++ assertions, which the compiler holds against the headers.

mod claims;
mod translate;

use std::process::Command;

use rosehip_harness::toolchain::{output_of, repository, source_files, toolchain};

use claims::{Claims, Names};

/// The library names things for both of its back ends.
const LIBRARY_NAMES: Names = &[
    ("CAPTURE_ISOLATION", "hipErrorStreamCaptureIsolation"),
    ("CAPTURE_MODE_RELAXED", "hipStreamCaptureModeRelaxed"),
    ("CAPTURE_STATUS_NONE", "hipStreamCaptureStatusNone"),
    ("CAPTURE_UNSUPPORTED", "hipErrorStreamCaptureUnsupported"),
    ("COPY_BY_ADDRESS", "hipMemcpyDefault"),
    ("EVENT_DEFAULT", "hipEventDefault"),
    ("EVENT_DISABLE_TIMING", "hipEventDisableTiming"),
    ("HIPRTC_BITCODE", "HIPRTC_JIT_INPUT_LLVM_BITCODE"),
    ("HIPRTC_BUNDLED_BITCODE", "HIPRTC_JIT_INPUT_LLVM_BUNDLED_BITCODE"),
    ("HOST_MEMORY_PORTABLE", "hipHostMallocPortable"),
    ("INVALID_OPTION", "HIPRTC_ERROR_INVALID_OPTION"),
    ("INVALID_VALUE", "hipErrorInvalidValue"),
    ("LAUNCH_BUFFER_POINTER", "HIP_LAUNCH_PARAM_BUFFER_POINTER"),
    ("LAUNCH_BUFFER_SIZE", "HIP_LAUNCH_PARAM_BUFFER_SIZE"),
    ("LAUNCH_LIST_END", "HIP_LAUNCH_PARAM_END"),
    ("NOT_READY", "hipErrorNotReady"),
    ("OUT_OF_MEMORY", "hipErrorOutOfMemory"),
    ("PEER_ALREADY_ENABLED", "hipErrorPeerAccessAlreadyEnabled"),
    ("POINTER_BUFFER_ID", "HIP_POINTER_ATTRIBUTE_BUFFER_ID"),
    ("STREAM_LEGACY", "hipStreamLegacy"),
    ("STREAM_NON_BLOCKING", "hipStreamNonBlocking"),
    ("STREAM_PER_THREAD", "hipStreamPerThread"),
    ("SUCCESS", "hipSuccess"),
    ("Properties", "hipDeviceProp_tR0600"),
];

/// Of an enum or a module, AMD's name is the prefix of its members.
const RUNTIME_NAMES: Names = &[
    ("LEGACY_STREAM", "hipStreamLegacy"),
    ("PER_THREAD_STREAM", "hipStreamPerThread"),
    ("SUCCESS", "hipSuccess"),
    ("CaptureMode", "hipStreamCaptureMode"),
    ("CaptureStatus", "hipStreamCaptureStatus"),
    ("Kind", "hipMemoryType"),
    ("attribute", "hipDeviceAttribute"),
    ("errors", "hipError"),
    ("Extent", "dim3"),
    ("PointerAttributes", "hipPointerAttribute_t"),
    ("Properties", "hipDeviceProp_tR0600"),
];

fn library() -> Claims {
    const NOT_OF_HIP: [&str; 4] = ["compiler_files.rs", "cuda.rs", "deep_stack.rs", "nvjitlink.rs"];
    let mut files = source_files("src/gpu", "rs");
    files.retain(|path| !NOT_OF_HIP.iter().any(|name| path.ends_with(name)));
    let claims = Claims::of(&files, LIBRARY_NAMES);
    assert!(claims.unnamed.is_empty(), "LIBRARY_NAMES lacks {:?}", claims.unnamed);
    claims
}

fn runtime() -> Claims {
    Claims::of(&source_files("cpu-runtime/src", "rs"), RUNTIME_NAMES)
}

/// Compiles the assertions, and gives the compiler's complaints.
fn objections(cpp: &str, release: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let (headers, claims) = (folder.path().join("amd.h"), folder.path().join("claims.cpp"));
    // Read as C, the headers have no overloads, and so each name has one type.
    let mut preprocess = Command::new("cc");
    preprocess.args(["-E", "-dD", "-P", "-D__HIP_PLATFORM_AMD__", "-I"]);
    preprocess.arg(toolchain(release).join("usr/include"));
    preprocess.arg(repository().join("tests/bindings/amd.h"));
    std::fs::write(&headers, output_of(&mut preprocess)).unwrap();
    std::fs::write(&claims, [include_str!("alike.hpp"), cpp].concat()).unwrap();

    let mut compile = Command::new("c++");
    let output = compile.args(["-std=c++17", "-w", "-fsyntax-only"]).arg(claims).output().unwrap();
    assert_eq!(output.status.success(), output.stderr.is_empty());
    String::from_utf8_lossy(&output.stderr).into_owned()
}

fn assert_all_true_of(release: &str) {
    for (claims, at_least) in [(library(), [35, 14, 14]), (runtime(), [80, 65, 30])] {
        // A change of style in the source must not leave this test with nothing to check.
        let counts = ["FUNCTION(", "CONSTANT(", "FIELD("].map(|it| claims.cpp.matches(it).count());
        assert!(counts.iter().zip(at_least).all(|(&count, least)| count >= least), "{counts:?}");
        let objections = objections(&claims.cpp, release);
        assert!(objections.is_empty(), "{objections}");
    }
}

#[test]
#[ignore = "needs AMD's headers"]
fn rocm6_declares_what_we_bind_and_define() {
    assert_all_true_of("rocm6");
}

#[test]
#[ignore = "needs AMD's headers"]
fn rocm7_declares_what_we_bind_and_define() {
    assert_all_true_of("rocm7");
}

#[test]
#[ignore = "needs AMD's headers"]
fn rocm7_objects_to_a_wrong_binding() {
    let cpp = library().cpp;
    for (right, wrong, named) in [
        ("hipEventDestroy, int, void*", "hipEventDestroy, int, void**", "hipEventDestroy"),
        ("hipSetDevice, int, int", "hipSetDevice, int, size_t", "hipSetDevice"),
        ("hipFree, int, void*", "hipFree, int, void*, int", "hipFree"),
        ("hipMemcpyDefault, 4", "hipMemcpyDefault, 3", "hipMemcpyDefault"),
        ("_to_584[192]", "_to_584[196]", "pciBusID"),
    ] {
        assert!(cpp.contains(right), "{right}");
        assert!(objections(&cpp.replace(right, wrong), "rocm7").contains(named), "{wrong}");
    }
}
