//! The order of work, seen with deferral on, where a wait runs only what it depends on.

use crate::support::*;

fn deferred(body: impl FnOnce(Kernel, Words)) -> String {
    with(&[(HARSH, "defer")], || body(Kernel::appending(), Words::zeroed(1)))
}

#[test]
fn a_wait_runs_its_own_stream_and_the_events_that_it_awaits() {
    deferred(|append, words| {
        let (first, second, event) = (new_stream(), new_stream(), made!(hipEventCreate()));
        append.on(first).run(words, 1);
        ok!(hipEventRecord(event, first));
        append.on(first).run(words, 2);
        assert_eq!(append.on(second).run(words, 3), [0]);
        ok!(hipStreamSynchronize(second));
        assert_eq!(words.peek(), [3]);

        ok!(hipStreamWaitEvent(second, event, 0));
        append.on(second).run(words, 4);
        ok!(hipStreamSynchronize(second));
        assert_eq!(words.peek(), [314]);
        ok!(hipStreamDestroy(first));
        ok!(hipDeviceSynchronize());
        assert_eq!(words.peek(), [3142]);
    });
}

#[test]
fn the_default_stream_and_blocking_streams_wait_for_each_other() {
    deferred(|append, words| {
        let blocking = made!(hipStreamCreate());
        append.on(new_stream()).run(words, 9);
        append.on(blocking).run(words, 1);
        append.run(words, 2);
        append.on(blocking).run(words, 3);
        ok!(hipStreamSynchronize(blocking));
        assert_eq!(words.peek(), [123]);
    });
}

#[test]
fn each_thread_has_its_own_per_thread_stream() {
    const PER_THREAD: u64 = 2;
    deferred(|append, words| {
        std::thread::spawn(move || append.on(PER_THREAD).run(words, 1)).join().unwrap();
        append.on(PER_THREAD).run(words, 2);
        ok!(hipStreamSynchronize(PER_THREAD));
        assert_eq!(words.peek(), [2]);
    });
}

#[test]
fn polling_ends_and_is_no_error() {
    deferred(|append, words| {
        let [start, stop] = [(); 2].map(|()| made!(hipEventCreate()));
        ok!(hipEventRecord(start, DEFAULT_STREAM));
        append.run(words, 1);
        ok!(hipEventRecord(stop, DEFAULT_STREAM));
        assert_eq!(status!(hipEventElapsedTime(&mut 0f32, start, stop)), NOT_READY);
        assert_eq!([(); 2].map(|()| status!(hipEventQuery(stop))), [NOT_READY, 0]);
        assert!(f32::from_bits(made!(hipEventElapsedTime(start, stop)) as u32) > 0.0);
        ok!(hipGetLastError());
    });
}

#[test]
fn only_a_copy_with_pageable_memory_blocks() {
    deferred(|append, words| {
        let (stream, pinned, mut pageable) = (new_stream(), made!(hipHostMalloc(4, 0)), 0u32);
        append.on(stream).run(words, 7);
        ok!(hipMemcpyAsync(pinned, words.address, 4, COPY_BY_ADDRESS, stream));
        assert_eq!(words.peek(), [0]);
        ok!(hipMemcpyAsync(&mut pageable, pinned, 4, COPY_BY_ADDRESS, stream));
        assert_eq!(pageable, 7);
    });
}

#[test]
fn a_module_must_outlive_its_work() {
    let messages = deferred(|append, words| {
        append.run(words, 1);
        ok!(hipModuleUnload(append.module));
        assert_eq!(status!(hipDeviceSynchronize()), LAUNCH_FAILURE);
    });
    assert!(messages.contains("unloaded"));
}

#[test]
fn a_stream_that_threads_share_runs_one_thing_at_a_time() {
    with(&[], || {
        let slow_increment = "const u32 seen = words[0];
            for (int i = 0; i < 100; i++) block_barrier();
            words[0] = seen + 1;";
        let (kernel, words) = (Kernel::new(1, slow_increment), Words::zeroed(1));
        let feed = move || (0..2000).for_each(|_| assert_eq!(kernel.launch(words, 0), 0));
        std::thread::scope(|scope| drop([(); 3].map(|()| scope.spawn(feed))));
        assert_eq!(words.peek(), [6000]);
    });
}
