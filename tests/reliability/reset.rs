//! A program may reset its device, and go straight on.

use rosehip_harness::in_own_process;
use rosehip_harness::runtime::call_either;

use crate::jobs::JOBS;

#[test]
fn the_first_calls_after_a_reset_may_be_ours() {
    in_own_process(&[], || {
        for prepare in JOBS {
            prepare().check();
            call_either("hipDeviceReset", "cuDevicePrimaryCtxReset_v2", &[0]);
            prepare().check();
        }
    });
}
