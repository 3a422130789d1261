//! First calls at awkward times.

use crate::client::Machine;

/// The loader holds its lock meanwhile, so waiting for another thread that needs it would hang.
#[test]
fn a_librarys_initialiser_can_plan() {
    let machine = Machine::new();
    let source = r#"
        #include <stdlib.h>
        #include <unistd.h>
        int hipfftPlan2d(void** plan, int rows, int columns, int type);
        __attribute__((constructor)) void plan_early() {
            enum { PATIENCE_IN_SECONDS = 120, C2C = 0x29 };
            void* plan;
            alarm(PATIENCE_IN_SECONDS);
            if (hipfftPlan2d(&plan, 600, 700, C2C) != 0) exit(1);
            alarm(0);
        }"#;
    machine.cold_client().loading(&machine.library("plugin.so", source)).run().served_by("cpu");
}
