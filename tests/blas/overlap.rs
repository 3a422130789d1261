//! Calls that are captured, repeated or run beside others. The routines here use a handle's scratch
//! or counters: all of levels 1 and 2 that do, and a product that splits its sum.

use std::thread;

use rosehip_harness::{CaptureMode, Stream, in_own_process};

use crate::prelude::*;

const ROUNDS: usize = 3;

/// A routine's name and arguments, at sizes that take several blocks.
type Work = (&'static str, Vec<Argument>);

fn works(seed: u64) -> Vec<Work> {
    let random = &mut Rng::with_seed(seed);
    let (long, order, tolerance) = (20_000, 512, 1e-3);
    let [one, zero] = [1.0, 0.0].map(|value| Operand::scalar(S, value));
    let vector = |values: &[Values]| Operand::vector(S, values, 1);
    let times = |a: &Values, x: &Values| [product(1.0.into(), a, x, 0.0.into(), &(a * x))];

    let xs = random_matrices(random, S, (long, 1), 1);
    let (x, norm) = (vector(&xs), [Values::from_element(1, 1, xs[0].norm().into())]);
    let norm_result = Operand::results(S, 1).becoming(&norm, tolerance);
    let thin = random_matrices(random, S, (2, long), 1);
    let sums = times(&thin[0], &xs[0]);
    let (thin, y) =
        (Operand::matrix(S, &thin, 2), vector(&sums).poisoned().becoming(&sums, tolerance));

    let lower = Values::from_fn(order, order, |i, j| match i.cmp(&j) {
        std::cmp::Ordering::Less => Complex64::ZERO,
        std::cmp::Ordering::Equal => Complex64::ONE,
        std::cmp::Ordering::Greater => S.random(random) / order as f64,
    });
    let vs = random_matrices(random, S, (order, 1), 1);
    let lower_v = times(&lower, &vs[0]);
    let whole_v = [&lower_v[0] + &times(&operated(&lower, OP_T), &vs[0])[0] - &vs[0]];
    let (a, v) = (Operand::matrix(S, &[lower], order), vector(&vs));
    let symmetric = v.clone().poisoned().becoming(&whole_v, tolerance);
    let multiplied = v.clone().becoming(&lower_v, tolerance);
    let solved = vector(&lower_v).becoming(&vs, tolerance);
    let column = x.clone().claiming_step(long as i64);
    let split = Operand::matrix(S, &sums, 2).poisoned().becoming(&sums, tolerance);
    vec![
        ("Snrm2", arguments![long, x, norm_result].into()),
        ("Sgemv", arguments![OP_N, 2, long, one, thin, x, zero, y].into()),
        ("Ssymv", arguments![LOWER, order, one, a, v, zero, symmetric].into()),
        ("Strmv", arguments![LOWER, OP_N, NON_UNIT, order, a, multiplied].into()),
        ("Strsv", arguments![LOWER, OP_N, NON_UNIT, order, a, solved].into()),
        ("Sgemm", arguments![OP_N, OP_N, 2, 1, long, one, thin, column, zero, split].into()),
    ]
}

/// Calls with operands of their own, which can all be in flight together.
struct Calls(Vec<Prepared>);

impl Calls {
    fn new(works: &[Work]) -> Self {
        let prepare = |(routine, arguments): &Work| {
            Prepared::new(&Form::all_of(routine)[0], POINTER_MODE_DEVICE, arguments)
        };
        Self(works.iter().map(prepare).collect())
    }

    fn start(&self, handle: &Handle, stream: &Stream) {
        succeed!("hipblasSetStream", handle, stream);
        self.0.iter().for_each(|call| assert_eq!(call.call(handle), SUCCESS));
    }

    fn verify(&self, stream: &Stream) {
        stream.synchronize();
        self.0.iter().for_each(Prepared::verify);
    }
}

#[test]
fn the_same_call_gives_the_same_bits_however_its_blocks_are_ordered() {
    let works = works(1);
    let print_outputs = || {
        let (handle, stream, calls) = (Handle::create(), Stream::create(), Calls::new(&works));
        calls.start(&handle, &stream);
        calls.verify(&stream);
        for (call, output) in calls.0.iter().zip([1, 4, 4, 1, 1, 4]) {
            eprintln!("{:?}", call.values(output)[0].as_slice());
        }
    };
    let [first, second] = ["shuffle=1", "shuffle=2"]
        .map(|order| in_own_process(&[("ROSEHIP_CPU_HARSH", order)], print_outputs));
    assert!(first.len() > 10_000 && first == second);
}

#[test]
fn a_process_can_capture_its_first_calls() {
    in_own_process(&[], || {
        let (handle, calls) = (Handle::create(), Calls::new(&works(2)));
        let (captured, other) = (Stream::create(), Stream::create());
        let graph = captured.capture(CaptureMode::Global, || calls.start(&handle, &captured));
        graph.launch(&other);
        calls.verify(&other);
    });
}

#[test]
fn handles_in_two_threads_do_not_disturb_each_other() {
    thread::scope(|scope| {
        for seed in [3, 4] {
            scope.spawn(move || {
                let (handle, stream, works) = (Handle::create(), Stream::create(), works(seed));
                let rounds = [(); ROUNDS].map(|()| Calls::new(&works));
                rounds.iter().for_each(|calls| calls.start(&handle, &stream));
                rounds.iter().for_each(|calls| calls.verify(&stream));
            });
        }
    });
}

#[test]
fn one_handle_can_move_between_streams_that_are_still_busy() {
    let (handle, streams, works) =
        (Handle::create(), [(); 2].map(|()| Stream::create()), [5, 6].map(works));
    let rounds: Vec<_> =
        (0..2 * ROUNDS).map(|at| (Calls::new(&works[at % 2]), &streams[at % 2])).collect();
    rounds.iter().for_each(|(calls, stream)| calls.start(&handle, stream));
    rounds.iter().rev().for_each(|(calls, stream)| calls.verify(stream));
}

#[test]
fn a_graph_replays_beside_new_calls_on_its_handle() {
    let (handle, captured, other) = (Handle::create(), Stream::create(), Stream::create());
    // The first three can be repeated, as they change no input.
    let (replayed, works) = (Calls::new(&works(7)[..3]), works(8));
    let graph = captured.capture(CaptureMode::ThreadLocal, || replayed.start(&handle, &captured));
    let rounds = [(); ROUNDS].map(|()| Calls::new(&works));
    for calls in &rounds {
        graph.launch(&other);
        calls.start(&handle, &captured);
    }
    replayed.verify(&other);
    rounds.iter().for_each(|calls| calls.verify(&captured));
}

/// Overlap shows a shared buffer only by chance, so this counts the buffers.
#[test]
fn scratch_is_reused_within_a_stream_never_across_lanes_and_stays_bounded() {
    in_own_process(&[("ROSEHIP_BACKEND", "cpu")], || {
        let live = || rosehip_harness::runtime::cpu_runtime_count("live allocations");
        let (calls, streams) = (Calls::new(&works(9)[..1]), [(); 200].map(|()| Stream::create()));
        // A device keeps one allocation from its first set-up on.
        calls.start(&Handle::create(), &streams[0]);
        let (at_first, handle) = (live(), Handle::create());
        let new_buffers_of = |work: &dyn Fn()| {
            let before = live();
            work();
            live() - before
        };
        let on = |stream: usize| calls.start(&handle, &streams[stream]);
        let capture = || drop(streams[0].capture(CaptureMode::ThreadLocal, || on(0)));
        let lane = new_buffers_of(&|| on(0));
        assert!(lane > 0);
        assert_eq!(new_buffers_of(&|| on(0)), 0);
        for new_lane in [&(|| on(1)) as &dyn Fn(), &capture, &capture] {
            assert_eq!(new_buffers_of(new_lane), lane);
        }
        (0..100).for_each(on);
        assert_eq!(new_buffers_of(&|| (100..200).for_each(on)), 0);
        streams.iter().for_each(Stream::synchronize);
        drop(handle);
        assert_eq!(live(), at_first);
    });
}

#[test]
fn no_work_is_lost_past_the_grid_limit() {
    in_own_process(&[("ROSEHIP_CPU_HARSH", "grid=2,nan")], || {
        let values = random_matrices(&mut Rng::with_seed(10), S, (9000, 1), 1);
        let (x, one) = (Operand::vector(S, &values, 1), Operand::scalar(S, 1.0));
        let twice = [&values[0] + &values[0]];
        let (unit, column) =
            (Operand::vector(S, &[Values::identity(1, 1)], 1), x.clone().claiming_step(9000));
        let mut works = works(10);
        works.push(("Saxpy", arguments![9000, one, x, x.clone().becoming(&twice, 0.0)].into()));
        works
            .push(("Sger", arguments![9000, 1, one, x, unit, column.becoming(&twice, 0.0)].into()));
        let (handle, stream, calls) = (Handle::create(), Stream::create(), Calls::new(&works));
        calls.start(&handle, &stream);
        calls.verify(&stream);
    });
}

#[test]
fn capturing_again_and_again_takes_bounded_memory() {
    in_own_process(&[("ROSEHIP_CPU_HARSH", "")], || {
        let (handle, stream, works) = (Handle::create(), Stream::create(), works(11));
        let capture = |calls: &Calls| {
            stream.capture(CaptureMode::ThreadLocal, || calls.start(&handle, &stream))
        };
        // Each capture of this takes two of the smallest buffers, of 64 KiB.
        let small = Calls::new(&works[..1]);
        (0..2100).for_each(|_| drop(capture(&small)));
        let is_on_cpu = rosehip_harness::backend_name() == "cpu";
        let live = || is_on_cpu.then(|| rosehip_harness::runtime::cpu_runtime_count("live bytes"));
        let (calls, before) = (Calls::new(&works), live());
        let graph = capture(&calls);
        graph.launch(&stream);
        calls.verify(&stream);
        drop(graph);
        assert_eq!(live(), before);
    });
}
