//! Work areas, streams and graphs.

use rosehip_harness::fft::GAP_BYTE;
use rosehip_harness::runtime::call_hip;
use rosehip_harness::{CaptureMode, DeviceArray, Stream, Word, in_own_process, succeed};

use crate::api::*;
use crate::case::{Case, Data, HARSH, Kind};

/// On the CPU runtime, work runs only when something waits for it, in a seeded order.
const DEFERRED: &[(&str, &str)] = &[("ROSEHIP_CPU_HARSH", "defer,shuffle=3,guard=16")];

const COSTS: [&str; 3] = ["allocations", "waits", "live modules"];

fn plan_without_area(case: &Case) -> Plan {
    let plan = Plan::create();
    succeed!("hipfftSetAutoAllocation", &plan, 0);
    case.make_plan(&plan);
    plan
}

fn garbage(bytes: usize) -> DeviceArray<u8> {
    DeviceArray::new(&vec![GAP_BYTE; bytes])
}

fn was_used(area: &DeviceArray<u8>) -> bool {
    rosehip_harness::fft::first_written(&area.to_vec()).is_some()
}

#[test]
fn every_size_call_agrees_with_the_plan() {
    let case = Case::needing_scratch();
    let (plan, length) = (case.plan(), case.lengths[0]);
    let (n, n_64) = (&[length as i32][..], &case.lengths[..]);
    let mut sizes = [0_usize; 11];
    succeed!("hipfftEstimate1d", length, Z2Z, 1, &mut sizes[0]);
    succeed!("hipfftEstimate2d", 1, length, Z2Z, &mut sizes[1]);
    succeed!("hipfftEstimate3d", 1, length, 1, Z2Z, &mut sizes[2]);
    succeed!("hipfftEstimateMany", 1, n, NULL, 1, 0, NULL, 1, 0, Z2Z, 1, &mut sizes[3]);
    succeed!("hipfftGetSize1d", &plan, length, Z2Z, 1, &mut sizes[4]);
    succeed!("hipfftGetSize2d", &plan, length, 1, Z2Z, &mut sizes[5]);
    succeed!("hipfftGetSize3d", &plan, 1, 1, length, Z2Z, &mut sizes[6]);
    succeed!("hipfftGetSizeMany", &plan, 1, n, NULL, 1, 0, NULL, 1, 0, Z2Z, 1, &mut sizes[7]);
    succeed!("hipfftGetSizeMany64", &plan, 1, n_64, NULL, 1, 0, NULL, 1, 0, Z2Z, 1, &mut sizes[8]);
    sizes[9] = case.work_sizes(&plan)[0];
    succeed!("hipfftMakePlan1d", &plan, length, Z2Z, 1, &mut sizes[10]);
    assert!(plan.work_bytes() > 0);
    assert_eq!(sizes, [plan.work_bytes(); 11]);
}

#[test]
fn a_callers_area_is_shared_replaced_and_taken_back() {
    in_own_process(HARSH, || {
        let out_of_place = Case::needing_scratch();
        let in_place = Case { in_place: true, kind: Kind::Backward, ..out_of_place.clone() };
        let plans = [plan_without_area(&out_of_place), in_place.plan()];
        for _ in 0..2 {
            let area = garbage(plans[0].work_bytes());
            for (plan, case) in plans.iter().zip([&out_of_place, &in_place]) {
                area.write(0, &vec![GAP_BYTE; plan.work_bytes()]);
                succeed!("hipfftSetWorkArea", plan, &area);
                case.check_with(plan);
                assert!(was_used(&area));
            }
        }
        succeed!("hipfftSetWorkArea", &plans[0], NULL);
        out_of_place.check_with(&plans[0]);
    });
}

#[test]
fn an_area_may_come_before_planning_or_never() {
    let case = Case::needing_scratch();
    let without = plan_without_area(&case);
    case.check_with(&without);

    let (early, area) = (Plan::create(), garbage(without.work_bytes()));
    succeed!("hipfftSetAutoAllocation", &early, 0);
    succeed!("hipfftSetWorkArea", &early, &area);
    case.make_plan(&early);
    case.check_with(&early);
    assert!(was_used(&area));
}

#[test]
fn executing_neither_allocates_nor_waits() {
    if !is_on_cpu() {
        return;
    }
    in_own_process(&[], || {
        for (in_place, is_misaligned) in [(false, false), (true, false), (false, true)] {
            let case = Case { in_place, is_misaligned, ..Case::needing_scratch() };
            let (plan, data) = (case.plan(), Data::new(&case));
            let before = COSTS.map(count);
            assert_eq!(data.try_execute(&plan), SUCCESS);
            assert_eq!(COSTS.map(count), before);
            data.verify();
        }
    });
}

#[test]
fn a_first_plan_and_execution_can_be_captured() {
    in_own_process(&[], || {
        let case = Case::needing_scratch();
        let (plan, data) = (Plan::create(), Data::new(&case));
        let (capturing, replaying) = (Stream::create(), Stream::create());
        let graph = capturing.capture(CaptureMode::Global, || {
            succeed!("hipfftSetStream", &plan, &capturing);
            case.make_plan(&plan);
            assert_eq!(data.try_execute(&plan), SUCCESS);
        });
        assert!(data.is_output_untouched());
        // The graph keeps the area that it was captured with.
        let area = garbage(plan.work_bytes());
        succeed!("hipfftSetWorkArea", &plan, &area);
        for _ in 0..2 {
            graph.launch(&replaying);
            replaying.synchronize();
            data.verify();
        }
        assert!(!was_used(&area));
    });
}

/// The earlier plan ran on the stream that captures, which is what ROCm's queries cannot bear.
#[test]
fn a_capture_takes_over_an_earlier_plans_area_once_that_is_free() {
    in_own_process(DEFERRED, || {
        let (case, stream) = (Case::needing_scratch(), Stream::create());
        let allocations = || if is_on_cpu() { count("allocations") } else { 0 };
        let planned = || {
            let plan = case.plan();
            succeed!("hipfftSetStream", &plan, &stream);
            plan
        };
        for is_finished in [true, false] {
            let [earlier, later] = [(); 2].map(|()| Data::new(&case));
            assert_eq!(earlier.try_execute(&planned()), SUCCESS);
            if is_finished {
                stream.synchronize();
            }
            let (plan, before) = (planned(), allocations());
            let execute = || assert_eq!(later.try_execute(&plan), SUCCESS);
            let graph = stream.capture(CaptureMode::Global, execute);
            assert_eq!(allocations() > before, is_on_cpu() && !is_finished);
            let replaying = Stream::create();
            graph.launch(&replaying);
            [&replaying, &stream].into_iter().for_each(Stream::synchronize);
            earlier.verify();
            later.verify();
        }
    });
}

/// Each plan is destroyed with its work still waiting, and the next takes over its scratch.
#[test]
fn scratch_is_never_used_by_two_streams_at_once() {
    in_own_process(DEFERRED, || {
        let cases = [1.0, 2.0, 3.0].map(|scale| Case { scale, ..Case::needing_scratch() });
        let runs =
            cases.each_ref().map(|case| [(); 2].map(|()| (Data::new(case), Stream::create())));
        cases.iter().for_each(|case| drop(case.plan()));
        for (case, runs) in cases.iter().zip(&runs) {
            let plan = case.plan();
            for (data, stream) in runs {
                succeed!("hipfftSetStream", &plan, stream);
                assert_eq!(data.try_execute(&plan), SUCCESS);
            }
        }
        let runs = runs.as_flattened();
        runs[runs.len() - 1].1.synchronize();
        for (data, _) in runs {
            data.verify();
        }
    });
}

#[test]
fn branches_of_a_graph_take_turns_and_plain_calls_have_other_scratch() {
    if !is_on_cpu() {
        return;
    }
    in_own_process(DEFERRED, || {
        let case = Case::needing_scratch();
        let (plan, mut event) = (case.plan(), 0_u64);
        let (streams, data) =
            ([(); 3].map(|()| Stream::create()), [(); 3].map(|()| Data::new(&case)));
        assert_eq!(call_hip("hipEventCreate", &[(&mut event).word()]), 0);
        let order = |earlier: &Stream, later: &Stream| {
            assert_eq!(call_hip("hipEventRecord", &[event, earlier.word()]), 0);
            assert_eq!(call_hip("hipStreamWaitEvent", &[later.word(), event, 0]), 0);
        };
        let run = |index: usize| {
            succeed!("hipfftSetStream", &plan, &streams[index]);
            assert_eq!(data[index].try_execute(&plan), SUCCESS);
        };
        let two_branches = || {
            order(&streams[0], &streams[1]);
            (0..2).for_each(run);
            order(&streams[1], &streams[0]);
        };
        let before = count("allocations");
        let graphs = [(); 5].map(|()| streams[0].capture(CaptureMode::Global, two_branches));
        assert_eq!(count("allocations"), before);
        graphs[4].launch(&streams[0]);
        run(2);
        assert_eq!(count("allocations"), before + 1);
        streams.iter().for_each(Stream::synchronize);
        for data in &data {
            data.verify();
        }
    });
}
