//! What planning costs, and what it leaves behind. Time itself is the benchmark's business: these
//! tests count compiles and allocations.

use rosehip_harness::runtime::call_hip;
use rosehip_harness::{call, in_own_process, succeed};

use crate::api::*;
use crate::case::{Case, Data, Kind, check_all};

const COSTS: [&str; 4] = ["compiles", "allocations", "launches", "waits"];
const LIVE: [&str; 3] = ["live allocations", "live events", "live streams"];

/// Runs `body` alone in a process, where the CPU runtime's counters are its own.
fn counting(body: impl FnOnce()) {
    if is_on_cpu() {
        in_own_process(&[], body);
    }
}

#[test]
fn size_queries_and_refusals_cost_nothing() {
    counting(|| {
        let (plan, mut size) = (Plan::create(), 0_usize);
        succeed!("hipfftEstimate3d", 1021, 3000, 70_001, D2Z, &mut size);
        for length in [(1 << 36) - 1, (1 << 36) - 5, 1 << 35] {
            let case = Case::new(Kind::Forward, &[length]);
            assert!(case.work_sizes(&plan)[0] > 0);
        }
        assert_eq!(call!("hipfftMakePlan2d", &plan, i32::MAX, i32::MAX, Z2Z, NULL), INVALID_SIZE);
        assert_eq!(COSTS.map(count), [0; 4]);
    });
}

#[test]
fn planning_a_known_shape_costs_nothing() {
    counting(|| {
        let case = Case::needing_scratch();
        case.check();
        let before = [&COSTS[..], &LIVE].concat().into_iter().map(count).collect::<Vec<_>>();
        (0..100).for_each(|_| drop(case.plan()));
        assert!([&COSTS[..], &LIVE].concat().into_iter().map(count).eq(before));
    });
}

#[test]
fn plans_that_differ_in_batch_share_their_kernels() {
    counting(|| {
        let with_batch = |batch| Case { batch, ..Case::new(Kind::Forward, &[256]) };
        with_batch(2).check();
        let modules = count("live modules");
        for batch in [1, 3, 64, 1001] {
            with_batch(batch).check();
        }
        assert_eq!(count("live modules"), modules);
    });
}

#[test]
fn a_second_process_compiles_nothing() {
    check_second_process(&[], 24);
}

#[test]
#[ignore = "compiles over a thousand kernels"]
fn a_second_run_of_a_weather_model_compiles_nothing() {
    check_second_process(&[4000, 4096, 8192], 5136);
}

/// Twice over, plans square transforms and real ones of the lengths 20, 24 and so on.
fn check_second_process(sides: &[usize], last_length: usize) {
    let plan_all = || {
        check_all(sides, |&side| Case::new(Kind::Forward, &[side, side]).plan());
        let real = |length| Case { batch: 10, ..Case::new(Kind::RealToComplex, &[length]) };
        check_all(&(20..=last_length).step_by(4).map(real).collect::<Vec<_>>(), Case::check);
    };
    let [_, second] = [(); 2].map(|()| in_own_process(&[("ROSEHIP_LOG", "kernels")], plan_all));
    assert!(second.contains("from the cache") && !second.contains("compiled"), "{second}");
}

#[test]
fn a_plan_too_large_for_the_device_leaves_nothing_behind() {
    counting(|| {
        let plan = Plan::create();
        let case = Case::new(Kind::Forward, &[(1 << 36) - 5]);
        assert_eq!(case.try_make_plan(&plan), ALLOC_FAILED);
        assert_eq!(count("live bytes"), 0);
    });
}

/// Makes each of the runtime's calls fail in turn. A new scale makes it a new plan each time.
#[test]
fn a_failure_of_the_runtime_gives_a_status_or_the_right_result() {
    counting(|| {
        let mut refusals = 0;
        for nth in 1.. {
            let case = Case { in_place: true, scale: nth as f64, ..Case::needing_scratch() };
            let (plan, data) = (Plan::create(), Data::new(&case));
            plan.set_scale(case.scale);
            call_hip("rosehipCpuFailCall", &[nth]);
            let has_run =
                case.try_make_plan(&plan) == SUCCESS && data.try_execute(&plan) == SUCCESS;
            let is_past_the_last_call = call_hip("rosehipCpuFailCall", &[0]) > 0;
            if has_run {
                data.verify();
            }
            refusals += usize::from(!has_run);
            if is_past_the_last_call {
                break;
            }
        }
        assert!(refusals > 0 && count("live allocations") < 10);
    });
}
