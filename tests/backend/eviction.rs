//! The cache of loaded kernels.

use rosehip::gpu::{Buffer, Device, Stream};
use rosehip::jit::Program;
use rosehip_harness::runtime::cpu_runtime_count;
use rosehip_harness::{backend_name, in_own_process};

const MOST_IDLE_KERNELS: i64 = 512;

static MARK: Program = Program {
    entry: "mark",
    files: &[("mark.hip", "using Place = int*;\nKERNEL(mark, Place, place) { *place = 7; }\n")],
};

#[test]
fn idle_kernels_are_unloaded_once_their_work_is_done_and_held_ones_stay() {
    in_own_process(&[("ROSEHIP_BACKEND", "cpu"), ("ROSEHIP_CPU_HARSH", "defer")], || {
        // Loads the runtime, for the copy of the library that is linked into this program.
        backend_name();
        let device = Device::current().unwrap();
        // These differ in nothing that the compiler sees, so it runs once.
        let load = |number| MARK.variant(1).shared_bytes(number).load(device).unwrap();
        let marks = [(); 2].map(|()| Buffer::new(device, size_of::<i32>()).unwrap());

        let held = load(0);
        load(1).launch(Stream::DEFAULT, 1, &marks[0].address()).unwrap();
        (2..MOST_IDLE_KERNELS as u32 + 50).for_each(|number| drop(load(number)));
        assert_eq!(cpu_runtime_count("live modules"), MOST_IDLE_KERNELS + 1);
        held.launch(Stream::DEFAULT, 1, &marks[1].address()).unwrap();

        for mark in marks {
            let mut value = [0];
            device.download(Stream::DEFAULT, &mut value, mark.address()).unwrap();
            assert_eq!(value, [7]);
        }
    });
}
