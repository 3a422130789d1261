//! Stream capture and graphs.

use crate::support::*;

const GLOBAL: i32 = 0;
const THREAD_LOCAL: i32 = 1;
const RELAXED: i32 = 2;

const UNSUPPORTED: i32 = 900;
const INVALIDATED: i32 = 901;
const UNMATCHED: i32 = 903;
const UNJOINED: i32 = 904;
const ISOLATION: i32 = 905;
const IMPLICIT: i32 = 906;
const CAPTURED_EVENT: i32 = 907;
const WRONG_THREAD: i32 = 908;

fn end(stream: u64) -> i32 {
    status!(hipStreamEndCapture(stream, &mut 0u64))
}

fn end_and_instantiate(stream: u64) -> u64 {
    let mut graph = 0u64;
    ok!(hipStreamEndCapture(stream, &mut graph));
    let instance = made!(hipGraphInstantiate(graph, 0, 0, 0));
    ok!(hipGraphDestroy(graph));
    instance
}

/// The status of a call made during a capture, which must break the capture if it fails.
fn during(mode: i32, call: impl FnOnce(u64) -> i32) -> i32 {
    let stream = new_stream();
    ok!(hipStreamBeginCapture(stream, mode));
    let status = call(stream);
    assert_eq!(end(stream), if status == 0 { 0 } else { INVALIDATED });
    status
}

fn in_another_thread(call: impl FnOnce() -> i32 + Send) -> i32 {
    std::thread::scope(|scope| scope.spawn(call).join().unwrap())
}

fn allocate() -> i32 {
    status!(hipMalloc(&mut 0u64, 1))
}

fn order(earlier: u64, later: u64) {
    let event = made!(hipEventCreate());
    ok!(hipEventRecord(event, earlier));
    ok!(hipStreamWaitEvent(later, event, 0));
}

#[test]
fn a_graph_replays_work_across_streams() {
    for harsh in ["", "defer"] {
        with(&[(HARSH, harsh)], || {
            let (append, words) = (Kernel::appending(), Words::zeroed(1));
            let (origin, side) = (new_stream(), new_stream());
            ok!(hipStreamBeginCapture(origin, GLOBAL));
            append.on(origin).run(words, 1);
            order(origin, side);
            append.on(side).run(words, 2);
            order(side, origin);
            append.on(origin).run(words, 3);
            assert_eq!(end(side), UNMATCHED);
            assert_eq!(in_another_thread(|| end(origin)), WRONG_THREAD);
            let instance = end_and_instantiate(origin);
            ok!(hipDeviceSynchronize());
            assert_eq!(words.peek(), [0]);

            ok!(hipGraphLaunch(instance, side));
            ok!(hipGraphLaunch(instance, side));
            ok!(hipStreamSynchronize(side));
            assert_eq!(words.peek(), [123_123]);
        });
    }
}

#[test]
fn work_that_is_not_joined_fails_the_capture() {
    with(&[], || {
        let (append, words) = (Kernel::appending(), Words::zeroed(1));
        let (origin, side) = (new_stream(), new_stream());
        ok!(hipStreamBeginCapture(origin, GLOBAL));
        order(origin, side);
        append.on(side).run(words, 1);
        assert_eq!(end(origin), UNJOINED);
        assert_eq!(append.on(side).run(words, 2), [2]);
    });
}

#[test]
fn the_modes_say_which_threads_may_allocate() {
    with(&[], || {
        let modes = [GLOBAL, THREAD_LOCAL, RELAXED];
        assert_eq!(modes.map(|mode| during(mode, |_| allocate())), [UNSUPPORTED, UNSUPPORTED, 0]);
        let elsewhere = |mode| during(mode, |_| in_another_thread(allocate));
        assert_eq!(modes.map(elsewhere), [UNSUPPORTED, 0, 0]);

        let mut mode = RELAXED;
        ok!(hipThreadExchangeStreamCaptureMode(&mut mode));
        assert_eq!((mode, during(GLOBAL, |_| allocate())), (GLOBAL, 0));
    });
}

#[test]
fn some_calls_fail_in_every_thread_and_mode() {
    with(&[], || {
        let (words, other) = (Words::zeroed(1), new_stream());
        let elsewhere =
            |call: &(dyn Fn() -> i32 + Sync)| during(RELAXED, |_| in_another_thread(call));
        let copy = || status!(hipMemcpy(&mut 0u32, words.address, 4, COPY_BY_ADDRESS));
        assert_eq!(elsewhere(&copy), IMPLICIT);
        assert_eq!(elsewhere(&|| status!(hipMallocAsync(&mut 0u64, 1, other))), UNSUPPORTED);
        assert_eq!(elsewhere(&|| status!(hipDeviceSynchronize())), UNSUPPORTED);
    });
}

#[test]
fn a_capture_cannot_be_waited_for() {
    with(&[], || {
        assert_eq!(during(RELAXED, |stream| status!(hipStreamSynchronize(stream))), UNSUPPORTED);
        let query = |stream| {
            let event = made!(hipEventCreate());
            ok!(hipEventRecord(event, stream));
            status!(hipEventQuery(event))
        };
        assert_eq!(during(RELAXED, query), CAPTURED_EVENT);

        let (append, words) = (Kernel::appending(), Words::zeroed(1));
        assert_eq!(during(RELAXED, |_| append.launch(words, 1)), 0);
        let blocking = made!(hipStreamCreate());
        ok!(hipStreamBeginCapture(blocking, RELAXED));
        assert_eq!(append.launch(words, 2), IMPLICIT);
        assert_eq!(append.on(blocking).launch(words, 3), INVALIDATED);
        assert_eq!((end(blocking), words.peek()), (INVALIDATED, vec![1]));
    });
}

#[test]
fn a_grid_that_is_too_large_passes_capture_and_fails_later() {
    with(&[], || {
        let (kernel, words, stream) = (Kernel::new(256, ""), Words::zeroed(1), new_stream());
        ok!(hipStreamBeginCapture(stream, GLOBAL));
        Kernel { blocks: 1 << 24, stream, ..kernel }.run(words, 0);
        let instance = end_and_instantiate(stream);
        assert_eq!(status!(hipGraphLaunch(instance, stream)), INVALID_CONFIGURATION);
    });
}

#[test]
fn an_event_is_out_of_reach_while_its_stream_captures() {
    with(&[], || {
        let (stream, other, event) = (new_stream(), new_stream(), made!(hipEventCreate()));
        ok!(hipEventRecord(event, stream));
        ok!(hipStreamBeginCapture(stream, RELAXED));
        assert_eq!((status!(hipStreamWaitEvent(other, event, 0)), end(stream)), (ISOLATION, 0));
        ok!(hipStreamBeginCapture(stream, RELAXED));
        assert_eq!((status!(hipEventQuery(event)), end(stream)), (CAPTURED_EVENT, INVALIDATED));
        ok!(hipEventQuery(event));
    });
}
