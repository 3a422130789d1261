//! Ways of AMD's runtime that would not show on an NVIDIA card. The CPU runtime has them too.

use std::ptr::null_mut;

use rosehip::gpu::{Description, Device};
use rosehip_harness::runtime::{call_hip, cpu_runtime_count};
use rosehip_harness::{CaptureMode, DeviceArray, Stream, Word, call, in_own_process, succeed};

const INVALID_DEVICE: i32 = 101;
const STREAM_LEGACY: u64 = 1;
const STREAM_PER_THREAD: u64 = 2;
const C2C: i32 = 0x29;
const FORWARD: i32 = -1;
const AS_IS: i32 = 111;
const LEFT: i32 = 141;

fn on_cpu(settings: &[(&str, &str)], body: impl FnOnce()) {
    let usual = [("ROSEHIP_BACKEND", "cpu"), ("ROSEHIP_CPU_HARSH", "guard,nan,defer")];
    in_own_process(&[&usual, settings].concat(), body);
}

/// As [`on_cpu`], and once more with the faults of ROCm 6.
fn on_rocm_7_and_6(body: impl Fn()) {
    on_cpu(&[], &body);
    on_cpu(&[("ROSEHIP_CPU_HARSH", "guard,nan,defer,rocm6")], &body);
}

fn new_handle() -> u64 {
    let mut handle = 0u64;
    succeed!("hipblasCreate", &mut handle);
    handle
}

/// The sum of a long row of ones, as a product that blocks share by way of scratch memory.
struct LongSum {
    ones: DeviceArray<f32>,
    sum: DeviceArray<f32>,
}

impl LongSum {
    const TERMS: usize = 1 << 14;

    fn new() -> Self {
        Self { ones: DeviceArray::new(&[1.0; Self::TERMS]), sum: DeviceArray::new(&[0.0]) }
    }

    fn start(&self, handle: u64) {
        let (k, ones, sum, one, zero) =
            (Self::TERMS, &self.ones, &self.sum, &[1f32][..], &[0f32][..]);
        succeed!(
            "hipblasSgemm",
            handle,
            AS_IS,
            AS_IS,
            1,
            1,
            k,
            one,
            ones,
            1,
            ones,
            k,
            zero,
            sum,
            1
        );
    }

    fn check(&self) {
        assert_eq!(call_hip("hipDeviceSynchronize", &[]), 0);
        assert_eq!(self.sum.to_vec(), [Self::TERMS as f32]);
    }
}

/// Plans and starts the transform of an impulse, which is all ones.
fn start_transform(impulse: &DeviceArray<[f32; 2]>, stream: &Stream) {
    let mut plan = 0u64;
    succeed!("hipfftPlan1d", &mut plan, 64, C2C, 1);
    succeed!("hipfftSetStream", plan, stream);
    succeed!("hipfftExecC2C", plan, impulse, impulse, FORWARD);
}

fn impulse(length: usize) -> DeviceArray<[f32; 2]> {
    DeviceArray::new(&(0..length).map(|at| [f32::from(at == 0), 0.0]).collect::<Vec<_>>())
}

#[test]
fn we_clear_our_own_last_error_and_keep_the_callers() {
    on_cpu(&[], || {
        assert_ne!(call!("rosehipMalloc", &mut null_mut::<u8>(), 1u64 << 60), 0);
        assert_eq!(call_hip("hipPeekAtLastError", &[]), 0);

        assert_eq!(call_hip("hipSetDevice", &[99]), INVALID_DEVICE);
        start_transform(&impulse(64), &Stream::create());
        LongSum::new().start(new_handle());
        assert_eq!(call_hip("hipGetLastError", &[]), INVALID_DEVICE);
    });
}

#[test]
fn first_calls_are_legal_during_a_capture() {
    on_rocm_7_and_6(|| {
        let (stream, impulse, sum) = (Stream::create(), impulse(64), LongSum::new());
        let graph = stream.capture(CaptureMode::Global, || {
            start_transform(&impulse, &stream);
            let handle = new_handle();
            succeed!("hipblasSetStream", handle, &stream);
            sum.start(handle);
        });
        graph.launch(&stream);
        sum.check();
        assert_eq!(impulse.to_vec(), [[1.0, 0.0]; 64]);
    });
}

#[test]
fn first_calls_leave_another_threads_capture_whole() {
    on_rocm_7_and_6(|| {
        let (stream, impulse, sum) = (Stream::create(), impulse(64), LongSum::new());
        let first_calls = || {
            start_transform(&impulse, &stream);
            sum.start(new_handle());
        };
        Stream::create().capture(CaptureMode::Global, || {
            std::thread::scope(|scope| scope.spawn(first_calls).join().unwrap());
        });
        sum.check();
        assert_eq!(impulse.to_vec(), [[1.0, 0.0]; 64]);
    });
}

#[test]
fn scratch_that_a_capturing_stream_once_used_is_no_obstacle() {
    const LENGTH: usize = 1 << 16;
    on_cpu(&[], || {
        let (warmed, other) = (Stream::create(), Stream::create());
        let arrays = [(); 4].map(|()| impulse(LENGTH));
        let (mut kept, mut replaced) = (0u64, 0u64);
        let transform = |plan: u64, stream: &Stream, array: &DeviceArray<[f32; 2]>| {
            succeed!("hipfftSetStream", plan, stream);
            succeed!("hipfftExecC2C", plan, array, array, FORWARD);
        };
        for (plan, array) in [&mut kept, &mut replaced].into_iter().zip(&arrays) {
            succeed!("hipfftPlan1d", &mut *plan, LENGTH, C2C, 1);
            transform(*plan, &warmed, array);
        }
        succeed!("hipfftDestroy", replaced);
        let graph = warmed.capture(CaptureMode::Global, || {
            succeed!("hipfftPlan1d", &mut replaced, LENGTH, C2C, 1);
            transform(replaced, &warmed, &arrays[2]);
            transform(kept, &other, &arrays[3]);
        });
        graph.launch(&warmed);
        assert_eq!(call_hip("hipDeviceSynchronize", &[]), 0);
        assert!(arrays.iter().all(|array| array.to_vec() == [[1.0, 0.0]; LENGTH]));
    });
}

#[test]
fn scratch_follows_the_stream_and_the_per_thread_stream_is_many() {
    on_cpu(&[], || {
        let (handle, sum, streams) =
            (new_handle(), LongSum::new(), [(); 2].map(|()| Stream::create()));
        let allocates_on = |stream: u64| {
            let before = cpu_runtime_count("allocations");
            succeed!("hipblasSetStream", handle, stream);
            sum.start(handle);
            cpu_runtime_count("allocations") > before
        };
        let [first, second] = streams.each_ref().map(Word::word);
        assert_eq!([first, second, first].map(allocates_on), [true, true, false]);
        assert_eq!([STREAM_PER_THREAD; 2].map(allocates_on), [true, false]);
        assert!(std::thread::scope(|it| it
            .spawn(|| allocates_on(STREAM_PER_THREAD))
            .join()
            .unwrap()));
        sum.check();
    });
}

#[test]
fn the_default_stream_serves_under_its_other_name() {
    const LENGTH: usize = 1 << 16;
    on_rocm_7_and_6(|| {
        let (impulse, mut plan) = (impulse(LENGTH), 0u64);
        succeed!("hipfftPlan1d", &mut plan, LENGTH, C2C, 1);
        succeed!("hipfftSetStream", plan, STREAM_LEGACY);
        succeed!("hipfftExecC2C", plan, &impulse, &impulse, FORWARD);
        succeed!("rosehipSynchronize", STREAM_LEGACY);
        assert_eq!(impulse.to_vec(), [[1.0, 0.0]; LENGTH]);
    });
}

#[test]
fn columns_may_lie_further_apart_than_a_runtime_copies_rows() {
    const LEADING: usize = 1 << 28;
    on_cpu(&[("ROSEHIP_CPU_HARSH", "")], || {
        let far_apart = DeviceArray::<f64>::uninitialized(LEADING + 2);
        let (columns, mut back) = ([1f64, 2.0, 3.0, 4.0], [0f64; 4]);
        succeed!("hipblasSetMatrix", 2, 2, size_of::<f64>(), &columns[..], 2, &far_apart, LEADING);
        assert_eq!(far_apart.read(LEADING, 2), [3.0, 4.0]);
        succeed!("hipblasGetMatrix", 2, 2, size_of::<f64>(), &far_apart, LEADING, &mut back, 2);
        assert_eq!(back, columns);
    });
}

#[test]
fn no_launch_has_two_to_the_32_threads() {
    // The runtime checks each grid at once. Nothing waits, so no memory is ever touched.
    on_cpu(&[], || {
        const SIDE: i32 = 1 << 20;
        let (handle, unused) = (new_handle(), 1u64 << 40);
        succeed!(
            "hipblasSdgmm",
            handle,
            LEFT,
            SIDE,
            1 << 14,
            unused,
            SIDE,
            unused,
            1,
            unused,
            SIDE
        );
        let mut plan = 0u64;
        succeed!("hipfftPlan1d", &mut plan, 1024, C2C, 1 << 28);
        succeed!("hipfftExecC2C", plan, unused, unused, FORWARD);
        assert!(cpu_runtime_count("launches") > 3);
    });
}

#[test]
fn the_callers_device_stays_current() {
    on_cpu(&[("ROSEHIP_CPU_DEVICES", "2")], || {
        let (handle, sum) = (new_handle(), LongSum::new());
        assert_eq!(call_hip("hipSetDevice", &[1]), 0);
        sum.start(handle);
        let mut current = 0i32;
        assert_eq!(call_hip("hipGetDevice", &[(&mut current).word()]), 0);
        assert_eq!((current, call_hip("hipSetDevice", &[0])), (1, 0));
        sum.check();
    });
}

#[test]
fn descriptions_count_compute_units_and_the_infinity_cache() {
    // From AMD's specifications of the cards: compute units, and MiB of the last cache.
    const CARDS: [(&str, u32, u64); 5] = [
        ("gfx90a:sramecc+:xnack-", 104, 8),
        ("gfx942:sramecc+:xnack-", 304, 256),
        ("gfx1030", 80, 128),
        ("gfx1100", 96, 96),
        ("gfx1201", 64, 64),
    ];
    for (architecture, ..) in CARDS {
        on_cpu(&[("ROSEHIP_CPU_ARCH", architecture)], || {
            // Loads the runtime, for the copy of the library that is linked into this program.
            rosehip_harness::backend_name();
            let found = Device::current().unwrap().description();
            assert_eq!(found.architecture, std::env::var("ROSEHIP_CPU_ARCH").unwrap());
            let card = (&*found.architecture, found.multiprocessors, found.last_level_cache >> 20);
            assert!(CARDS.contains(&card), "{card:?}");
            let limits =
                |it: &Description| (it.wave_size, it.shared_memory_per_block, it.matrix_units);
            assert_eq!(limits(found), limits(&Description::typical(card.0).unwrap()));
        });
    }
}

#[test]
fn nothing_from_before_a_reset_is_used_or_freed() {
    on_cpu(&[], || {
        const LENGTH: usize = 256;
        let transform_an_impulse = || {
            let mut impulse = [[0f32; 2]; LENGTH];
            impulse[1][0] = 1.0;
            let (data, mut plan) = (DeviceArray::new(&impulse), 0u64);
            succeed!("hipfftPlan1d", &mut plan, LENGTH, C2C, 1);
            succeed!("hipfftExecC2C", plan, &data, &data, FORWARD);
            succeed!("hipfftDestroy", plan);
            data.to_vec()
        };
        let before = transform_an_impulse();
        let held = cpu_runtime_count("live allocations");
        assert_eq!(call_hip("hipDeviceReset", &[]), 0);
        assert_eq!(transform_an_impulse(), before);
        assert_eq!(cpu_runtime_count("live allocations"), held);
    });
}

#[test]
fn a_reset_is_noticed_where_plans_have_scratch_but_no_tables() {
    const BATCH: usize = 1 << 12;
    on_cpu(&[], || {
        let transpose_in_place = || {
            let (data, mut plan, two) = (impulse(2 * BATCH), 0u64, &[2][..]);
            succeed!("hipfftPlanMany", &mut plan, 1, two, two, 1, 2, two, BATCH, 1, C2C, BATCH);
            succeed!("hipfftExecC2C", plan, &data, &data, FORWARD);
            succeed!("hipfftDestroy", plan);
            assert_eq!([0, 1, BATCH].map(|at| data.read(at, 1)[0][0]), [1.0, 0.0, 1.0]);
        };
        transpose_in_place();
        let held = cpu_runtime_count("live bytes");
        assert!(held >= (2 * BATCH * size_of::<[f32; 2]>()) as i64, "the scratch should be kept");
        assert_eq!(call_hip("hipDeviceReset", &[]), 0);
        transpose_in_place();
        assert_eq!(cpu_runtime_count("live bytes"), held);
    });
}
