//! Failures of the runtime, which only the CPU runtime can be made to have.

use rosehip_harness::call;
use rosehip_harness::runtime::call_hip;

use super::descriptor::*;
use super::run::Run;
use super::{devices, handle_on, plan_on, with_many_devices, without_peer_access};
use crate::api::*;
use crate::case::{Case, Kind};

#[test]
fn if_one_device_has_no_memory_the_others_get_theirs_back() {
    if !is_on_cpu() {
        return;
    }
    with_many_devices(|| {
        // With fewer rows than devices, the last device gets them all.
        let case = Case::new(Kind::Forward, &[3, 1 << 34]);
        let plan = handle_on(&devices(4));
        call!("hipfftSetAutoAllocation", &plan, 0);
        case.make_plan(&plan);
        assert_eq!(call!("hipfftXtMalloc", &plan, &mut 0_u64, INPLACE), INTERNAL_ERROR);
        assert_eq!(count("live bytes"), 0);

        // The third piece fails once. The first two are freed, and a second attempt succeeds.
        let plan = plan_on(&devices(4), &Case::new(Kind::Forward, &[8, 8]));
        let before = count("live allocations");
        call_hip("rosehipCpuFailCall", &[3]);
        drop(Descriptor::new(&plan, INPLACE));
        assert_eq!(count("live allocations"), before);
    });
}

#[test]
fn whichever_call_fails_nothing_leaks_and_the_plan_still_works() {
    const LIVE: [&str; 3] = ["live allocations", "live events", "live streams"];
    let fail_each_call = || {
        let run = Run::new(Case::new(Kind::Forward, &[9, 8]), 3, &[INPLACE]);
        run.check();
        let (held_by_caches, mut refusals) = (LIVE.map(count), 0);
        for failing_call in 1.. {
            let (plan, mut data) = (handle_on(&run.devices), NULL);
            call_hip("rosehipCpuFailCall", &[failing_call]);
            let is_planned = run.case.try_make_plan(&plan) == SUCCESS;
            let has_run = is_planned
                && call!("hipfftXtMalloc", &plan, &mut data, INPLACE) == SUCCESS
                && call!("hipfftXtExecDescriptor", &plan, data, data, FORWARD) == SUCCESS;
            let has_failed = call_hip("rosehipCpuFailCall", &[0]) == 0;
            refusals += usize::from(!has_run);
            if !is_planned {
                run.case.make_plan(&plan);
            }
            run.check_with(&plan);
            assert_eq!(call!("hipfftXtFree", data), SUCCESS);
            drop(plan);
            let live = LIVE.map(count);
            let has_leaked = live.iter().zip(held_by_caches).any(|(&now, usual)| now > usual);
            assert!(!has_leaked, "call {failing_call}: {live:?}, not {held_by_caches:?}");
            if !has_failed {
                break;
            }
        }
        assert!(refusals > 20);
    };
    if is_on_cpu() {
        with_many_devices(fail_each_call);
        without_peer_access(fail_each_call);
    }
}
