//! What a long job needs: failures of the runtime, many threads, endless planning and wild
//! arguments never crash, hang, leak or spoil later results. All but one run on the CPU runtime.

mod endurance;
mod faults;
mod jobs;
mod threads;
mod wild_arguments;
