//! Host and device memory stay bounded, however long a program goes on planning.

use rosehip_harness::runtime::cpu_runtime_count;
use rosehip_harness::{in_own_process, succeed};

const C2C: i32 = 0x29;

fn resident_bytes() -> i64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with("VmRSS")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<i64>().unwrap() << 10
}

/// Once `warm_up` cycles have filled the caches, `cycles` more must add next to nothing.
fn check_bounded(warm_up: usize, cycles: usize, cycle: impl Fn(usize)) {
    in_own_process(&[("ROSEHIP_BACKEND", "cpu")], || {
        let usage = || ["live allocations", "live modules", "live events"].map(cpu_runtime_count);
        (0..warm_up).for_each(&cycle);
        let (host_before, before) = (resident_bytes(), usage());
        (warm_up..warm_up + cycles).for_each(&cycle);
        let (host_growth, after) = (resident_bytes() - host_before, usage());
        assert!(host_growth < 2 << 20, "the process grew by {host_growth} bytes");
        assert!(after.iter().zip(before).all(|(&after, before)| after <= before), "{after:?}");
    });
}

fn plan_and_destroy(length: usize, batch: usize) {
    let mut plan = 0u64;
    succeed!("hipfftPlan1d", &mut plan, length, C2C, batch);
    succeed!("hipfftDestroy", plan);
}

#[test]
fn plan_and_handle_cycles() {
    check_bounded(100, 100_000, |_| {
        plan_and_destroy(64, 1);
        let mut handle = 0u64;
        succeed!("hipblasCreate", &mut handle);
        succeed!("hipblasDestroy", handle);
    });
}

#[test]
fn ever_new_batch_counts() {
    check_bounded(6000, 6000, |cycle| plan_and_destroy(4, 1000 + cycle));
}
