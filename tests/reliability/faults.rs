//! Each call of the runtime fails in turn, in a process that has made no call before.

use rosehip_harness::in_own_process;
use rosehip_harness::runtime::{call_hip, cpu_runtime_count};

use crate::jobs::{JOBS, Job, dot};

const FAILING_CALL: &str = "ROSEHIP_TEST_FAILING_CALL";
const LIVE: [&str; 4] = ["live bytes", "live events", "live streams", "live modules"];

#[test]
fn a_lack_of_memory_gives_a_status_leaks_nothing_and_spoils_no_later_call() {
    fail_each_call("rosehipCpuFailCall", &JOBS, &[]);
}

/// Planning frees its caches and tries again when memory is short, which hides its other paths.
#[test]
fn so_does_any_other_failure() {
    fail_each_call("rosehipCpuBreakCall", &JOBS, &[]);
}

#[test]
fn so_does_a_failure_of_the_compiler() {
    fail_each_call("rosehipCpuBreakCall", &[dot], &[("ROSEHIP_CACHE_DIR", "/dev/null/nowhere")]);
}

/// `planting` is the CPU runtime's export that makes a call fail.
fn fail_each_call(planting: &str, jobs: &[fn() -> Job], variables: &[(&str, &str)]) {
    let run = |failing_call: u64| {
        let own = [("ROSEHIP_BACKEND", "cpu"), (FAILING_CALL, &failing_call.to_string())];
        let log = in_own_process(&[&own, variables].concat(), || run_jobs(planting, jobs));
        let numbers = log.lines().last().unwrap().split(' ').map(|word| word.parse().unwrap());
        let numbers: Vec<i64> = numbers.collect();
        (numbers[0], numbers[1], numbers[2..].to_vec())
    };
    let never = 1_000_000;
    let (calls_left, _, held_by_caches) = run(never);
    let mut refusals = 0;
    for failing_call in 1..=never - calls_left as u64 {
        let (_, refused, held) = run(failing_call);
        let has_leaked = held.iter().zip(&held_by_caches).any(|(held, usual)| held > usual);
        assert!(!has_leaked, "call {failing_call}: {LIVE:?} are {held:?}, not {held_by_caches:?}");
        refusals += refused;
    }
    assert!(refusals >= jobs.len() as i64);
}

/// Prints what is left of the countdown, how many jobs failed, and what the runtime still holds.
fn run_jobs(planting: &str, jobs: &[fn() -> Job]) {
    let mut countdown: u64 = std::env::var(FAILING_CALL).unwrap().parse().unwrap();
    let mut refusals = 0;
    for prepare in jobs {
        let job = prepare();
        call_hip(planting, &[countdown]);
        let status = job.attempt();
        countdown = call_hip(planting, &[0]) as u64;
        if status == 0 {
            job.verify();
        } else {
            refusals += 1;
            prepare().check();
        }
    }
    let live = LIVE.map(|name| cpu_runtime_count(name).to_string());
    eprintln!("{countdown} {refusals} {}", live.join(" "));
}
