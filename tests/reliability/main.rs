//! What a long job needs: failures of the runtime, many threads, endless planning and wild
//! arguments never crash, hang, leak or spoil later results. Most run on the CPU runtime.

mod endurance;
mod faults;
#[cfg(target_arch = "x86_64")]
mod float_modes;
mod jobs;
mod reset;
mod threads;
mod wild_arguments;
