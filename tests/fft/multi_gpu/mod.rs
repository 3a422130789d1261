//! Transforms on several GPUs. Where there is one real GPU, it is named as often as needed.

mod descriptor;
mod failures;
mod formats;
mod memory;
mod refusals;
mod run;
mod transforms;

use rosehip_harness::{in_own_process, succeed};

use crate::api::{Plan, is_on_cpu};
use crate::case::Case;

/// Work runs only when something waits for it, so that a missing event gives a wrong result.
const DEFERRED: &str = "defer,shuffle=5,guard=16,nan";

fn with_many_devices(body: impl FnOnce()) {
    in_own_process(&[("ROSEHIP_CPU_DEVICES", "64"), ("ROSEHIP_CPU_HARSH", DEFERRED)], body);
}

fn without_peer_access(body: impl FnOnce()) {
    let harsh = format!("{DEFERRED},nopeer");
    in_own_process(&[("ROSEHIP_CPU_DEVICES", "64"), ("ROSEHIP_CPU_HARSH", &harsh)], body);
}

fn devices(count: usize) -> Vec<i32> {
    (0..count as i32).map(|number| if is_on_cpu() { number } else { 0 }).collect()
}

fn handle_on(devices: &[i32]) -> Plan {
    let plan = Plan::create();
    succeed!("hipfftXtSetGPUs", &plan, devices.len(), devices);
    plan
}

fn plan_on(devices: &[i32], case: &Case) -> Plan {
    let plan = handle_on(devices);
    case.make_plan(&plan);
    plan
}
