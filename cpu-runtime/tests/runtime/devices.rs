//! Settings, devices, memory and the last error.

use crate::support::*;

#[test]
fn settings_ignore_case_and_spaces() {
    with(&[(ARCH, " GFX1100 "), (DEVICES, " 3"), (HARSH, " NaN , Guard = 16,")], || {
        assert_eq!((made!(hipGetDeviceCount()), wave_size()), (3, 32));
        assert_eq!(Words::untouched(1).peek(), [u32::MAX]);
    });
}

#[test]
fn a_bad_setting_fails_every_call_and_is_explained_once() {
    for (variable, value, hint) in [
        (ARCH, "gfx9999", "gfx90a, gfx942"),
        (DEVICES, "0", "from 1 to 64"),
        (DEVICES, "two", "from 1 to 64"),
        (HARSH, "gentle", "shuffle=SEED"),
        (HARSH, "guard=0", "a power of two"),
        (HARSH, "guard=24", "a power of two"),
        (HARSH, "fail", "fail=N"),
    ] {
        let message = with(&[(variable, value)], || {
            assert_eq!([status!(hipInit(0)), status!(hipSetDevice(0))], [INVALID_VALUE; 2]);
        });
        let complete = [variable, value, hint].iter().all(|part| message.contains(part));
        assert!(complete && message.lines().count() == 1, "{message}");
    }
}

#[test]
fn a_threads_last_error_outlives_later_successes() {
    with(&[], || {
        assert_eq!(status!(hipSetDevice(1)), INVALID_DEVICE);
        ok!(hipSetDevice(0));
        std::thread::spawn(|| ok!(hipGetLastError())).join().unwrap();
        assert_eq!(status!(hipPeekAtLastError()), INVALID_DEVICE);
        assert_eq!([(); 2].map(|()| status!(hipGetLastError())), [INVALID_DEVICE, 0]);
    });
}

#[test]
fn modules_streams_and_events_belong_to_their_device() {
    const ALREADY_ENABLED: i32 = 704;
    with(&[(DEVICES, "2")], || {
        let (kernel, stream, words) = (Kernel::appending(), new_stream(), Words::zeroed(1));
        ok!(hipSetDevice(1));
        std::thread::spawn(|| assert_eq!(made!(hipGetDevice()), 0)).join().unwrap();
        assert_eq!(kernel.launch(words, 1), INVALID_HANDLE);
        assert_eq!(status!(hipEventRecord(made!(hipEventCreate()), stream)), INVALID_HANDLE);
        assert_eq!(
            [(); 2].map(|()| status!(hipDeviceEnablePeerAccess(0, 0))),
            [0, ALREADY_ENABLED]
        );
    });
}

#[test]
fn bad_arguments_touch_nothing() {
    with(&[], || {
        let (words, stream) = (Words::zeroed(4), new_stream());
        let (address, ones) = (words.address, &[1u32; 8][..]);
        assert_eq!(status!(hipMalloc(&mut 0u64, usize::MAX)), OUT_OF_MEMORY);
        assert_eq!(status!(hipMalloc(0, 1)), INVALID_VALUE);
        assert_eq!(status!(hipMemset(address + 4, 1, 16)), INVALID_VALUE);
        assert_eq!(status!(hipMemcpy(address, ones, 20, COPY_BY_ADDRESS)), INVALID_VALUE);
        assert_eq!(
            status!(hipMemcpy2D(address, 16, ones, 4, 4, 2, COPY_BY_ADDRESS)),
            INVALID_VALUE
        );
        assert_eq!(status!(hipFree(address + 4)), INVALID_VALUE);
        ok!(hipStreamDestroy(stream));
        assert_eq!(status!(hipMemsetAsync(address, 1, 4, stream)), INVALID_HANDLE);
        assert_eq!(words.peek(), [0; 4]);
        assert_eq!([(); 2].map(|()| status!(hipFree(address))), [0, INVALID_VALUE]);
    });
}
