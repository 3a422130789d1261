//! The harsh modes. Each test plants the fault that a mode is there to expose.

use std::os::unix::process::ExitStatusExt;

use crate::support::*;

/// The signal that kills a process which runs this kernel on 20 words, if any does.
fn signal_under(harsh: &str, body: &str) -> Option<i32> {
    let output = attempt(&[(HARSH, harsh), ("BODY", body)], || {
        let no_core_file = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: it reads the struct.
        unsafe { libc::setrlimit(libc::RLIMIT_CORE, &no_core_file) };
        let kernel = Kernel::new(4, &std::env::var("BODY").unwrap());
        kernel.run(Words::zeroed(20), 1);
    });
    assert!(output.status.success() || output.status.signal().is_some(), "{output:?}");
    output.status.signal()
}

#[test]
fn guard_pages_follow_allocations_as_closely_as_alignment_allows() {
    assert_eq!(signal_under("guard=16", "words[19] = 1;"), None);
    assert_eq!(signal_under("guard=16", "words[20] = 1;"), Some(libc::SIGSEGV));
    assert_eq!(signal_under("guard", "if (u64(words) % 256 == 0) words[63] = 1;"), None);
    assert_eq!(signal_under("guard", "words[64] = 1;"), Some(libc::SIGSEGV));
    assert_eq!(signal_under("guard", "words[-20000] = 1;"), Some(libc::SIGSEGV));
    assert_eq!(signal_under("", "shared_memory<u32>()[THREADS] = 1;"), Some(libc::SIGSEGV));
}

#[test]
fn a_misaligned_pack_is_fatal() {
    let copy = |offset| format!("store_pack(words, load_pack<4>(words + {offset} * number));");
    assert_eq!(signal_under("align", &copy(4)), None);
    assert!(signal_under("align", &copy(2)).is_some());
}

#[test]
fn new_memory_and_each_blocks_shared_memory_hold_nan() {
    with(&[(HARSH, "nan")], || {
        let kernel =
            Kernel::new(1, "words[block] = *shared_memory<u32>(); *shared_memory<u32>() = 0;");
        let shared = Kernel { blocks: 9, ..kernel }.run(Words::zeroed(9), 0);
        let fresh = Words::untouched(9).peek();
        assert!(shared.into_iter().chain(fresh).all(|word| f32::from_bits(word).is_nan()));
    });
}

#[test]
fn a_seed_fixes_an_order_in_which_blocks_interleave() {
    let order = |seed: &str| {
        with(&[(HARSH, seed)], || {
            let log = "words[1 + draw_ticket(words)] = block * 4 + thread;";
            let kernel = Kernel::new(4, &format!("{log} block_barrier(); {log}"));
            let order = &Kernel { blocks: 16, ..kernel }.run(Words::zeroed(129), 0)[1..];
            assert!((0..64).all(|name| order.iter().filter(|&&ran| ran == name).count() == 2));
            assert!(order.chunk_by(|a, b| a / 4 == b / 4).count() > 16);
            assert!(!order.chunks(4).all(<[u32]>::is_sorted));
            eprintln!("{order:?}");
        })
    };
    assert_eq!(order("shuffle=7"), order("shuffle=7"));
    assert_ne!(order("shuffle=7"), order("shuffle=8"));
}

#[test]
fn the_chosen_call_fails_and_no_other() {
    with(&[(HARSH, "fail=2")], || {
        let allocate = |_| status!(hipMalloc(&mut 0u64, 100));
        assert_eq!([(); 3].map(allocate), [0, OUT_OF_MEMORY, 0]);
        status!(rosehipCpuFailCall(3));
        assert_eq!([(); 4].map(allocate), [0, 0, OUT_OF_MEMORY, 0]);
        assert_eq!((count("live allocations"), count("live bytes")), (5, 500));
    });
}

#[test]
fn counts_follow_what_is_made_and_freed() {
    with(&[], || {
        let (kernel, words) = (Kernel::appending(), Words::zeroed(3));
        kernel.run(words, 1);
        ok!(hipDeviceSynchronize());
        let once = ["allocations", "compiles", "launches", "waits"];
        let live =
            ["live allocations", "live bytes", "live modules", "live streams", "live events"];
        let (stream, event) = (new_stream(), made!(hipEventCreate()));
        assert_eq!(live.map(count), [1, 12, 1, 1, 1]);
        ok!(hipFree(words.address));
        ok!(hipModuleUnload(kernel.module));
        ok!(hipStreamDestroy(stream));
        ok!(hipEventDestroy(event));
        assert_eq!((once.map(count), live.map(count), count("sheep")), ([1; 4], [0; 5], -1));
    });
}

#[test]
fn without_peer_access_a_kernel_cannot_take_another_devices_memory() {
    const ILLEGAL_ADDRESS: i32 = 700;
    with(&[(DEVICES, "2"), (HARSH, "nopeer")], || {
        let first = Words::zeroed(1);
        ok!(hipSetDevice(1));
        let (kernel, second) = (Kernel::appending(), Words::zeroed(1));
        assert_eq!(made!(hipDeviceCanAccessPeer(1, 0)), 0);
        assert_eq!(status!(hipDeviceEnablePeerAccess(0, 0)), INVALID_DEVICE);
        assert_eq!(kernel.launch(first, 1), ILLEGAL_ADDRESS);
        kernel.run(second, 5);
        ok!(hipMemcpyPeerAsync(first.address, 0, second.address, 1, 4, DEFAULT_STREAM));
        assert_eq!(first.peek(), [5]);
    });
}
