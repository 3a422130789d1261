//! Host and device memory stay bounded, however long a program goes on planning.

use std::fs;

use rosehip_harness::blas::Handle;
use rosehip_harness::blas::constants::OP_N;
use rosehip_harness::runtime::cpu_runtime_count;
use rosehip_harness::{DeviceArray, Stream, in_own_process, succeed};

const C2C: i32 = 0x29;
const MOST_PLANS: usize = 4096;
const MOST_IDLE_KERNELS: i64 = 512;
const ON_CPU: (&str, &str) = ("ROSEHIP_BACKEND", "cpu");

fn resident_bytes() -> i64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with("VmRSS")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<i64>().unwrap() << 10
}

/// Once `warm_up` cycles have filled the caches, `cycles` more must add next to nothing.
fn check_bounded(warm_up: usize, cycles: usize, cycle: impl Fn(usize)) {
    let usage = || ["live allocations", "live modules", "live events"].map(cpu_runtime_count);
    (0..warm_up).for_each(&cycle);
    let (host_before, before) = (resident_bytes(), usage());
    (warm_up..warm_up + cycles).for_each(&cycle);
    let (host_growth, after) = (resident_bytes() - host_before, usage());
    assert!(host_growth < 2 << 20, "the process grew by {host_growth} bytes");
    assert!(
        after.iter().zip(before).all(|(&after, before)| after <= before),
        "{before:?} {after:?}"
    );
}

fn plan_and_destroy(length: usize, batch: usize) {
    let mut plan = 0u64;
    succeed!("hipfftPlan1d", &mut plan, length, C2C, batch);
    succeed!("hipfftDestroy", plan);
}

#[test]
fn plan_and_handle_cycles() {
    let cycle = |_| {
        plan_and_destroy(64, 1);
        let mut handle = 0u64;
        succeed!("hipblasCreate", &mut handle);
        succeed!("hipblasDestroy", handle);
    };
    in_own_process(&[ON_CPU], || check_bounded(100, 100_000, cycle));
}

#[test]
fn ever_new_batch_counts() {
    in_own_process(&[ON_CPU], || {
        check_bounded(6000, 6000, |cycle| plan_and_destroy(4, 1000 + cycle))
    });
}

/// Hundreds of kernels would take minutes to compile. So this compiler runs once for each kernel's
/// name, and gives that code for every variant. They load as any others do, but must never run.
fn with_quick_compiler(body: impl FnOnce()) {
    const SCRIPT: &str = r#"
        for word; do
            case $previous:$word in -o:*) product=$word ;; *.cpp) source=$word ;; esac
            previous=$word
        done
        first=$ROSEHIP_TEST_FOLDER/$(sed -n '/^KERNEL(/s/[^a-z]//gp' "$source")
        [ -e "$first" ] && exec cp "$first" "$product"
        c++ "$@" && cp "$product" "$first""#;
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("compiler");
    fs::write(&script, SCRIPT).unwrap();
    let quick = [
        ON_CPU,
        ("CXX", &format!("sh {}", script.display())),
        ("ROSEHIP_TEST_FOLDER", folder.path().to_str().unwrap()),
        ("ROSEHIP_CACHE_DIR", "/dev/null/nowhere"),
    ];
    in_own_process(&quick, || {
        // This process has made a folder too, and uses its parent's.
        fs::remove_dir_all(folder.path()).unwrap();
        body();
    });
}

/// Plans each length, and then enough batches of one other length to displace all those plans.
fn plan_and_displace(lengths: impl Iterator<Item = usize>, first_batch: usize) {
    lengths.for_each(|length| plan_and_destroy(length, 1));
    (0..MOST_PLANS).for_each(|more| plan_and_destroy(4, first_batch + more));
}

/// Such a length has a kernel of its own, where those with large factors share theirs.
fn has_small_factors(length: &usize) -> bool {
    let without = |mut rest: usize, factor| {
        while rest.is_multiple_of(factor) {
            rest /= factor;
        }
        rest
    };
    (2..=23).fold(*length, without) == 1
}

#[test]
fn ever_new_lengths_displace_tables_and_kernels() {
    with_quick_compiler(|| {
        let held = || ["live bytes", "live modules"].map(cpu_runtime_count);
        plan_and_destroy(1024, 1);
        let [bytes_of_one_plan, kernels_of_one_plan] = held();
        plan_and_displace((64..).filter(has_small_factors).take(600), 1);
        assert!(held()[1] > MOST_IDLE_KERNELS + 20, "too few kernels to need any unloading");
        // It takes a new kernel to displace the idle ones.
        plan_and_destroy(29, 1);
        let [bytes, kernels] = held();
        assert!(bytes <= bytes_of_one_plan, "{bytes} bytes are left");
        assert!(kernels <= MOST_IDLE_KERNELS + kernels_of_one_plan, "{kernels} kernels are left");
    });
}

/// Each round has the same lengths, which are too many to stay loaded, and so the same needs.
#[test]
#[ignore = "loads some 1,700 kernels"]
fn loading_and_unloading_kernels_leaves_nothing_behind() {
    let round = |number| {
        plan_and_displace((64..).filter(has_small_factors).take(700), 1 + number * MOST_PLANS);
        plan_and_destroy([29, 31][number % 2], 1);
    };
    with_quick_compiler(|| check_bounded(2, 4, round));
}

#[test]
fn ever_new_products_on_ever_new_streams() {
    const SHORTEST: usize = 20_000;
    const CYCLES: usize = 100;
    in_own_process(&[ON_CPU], || {
        let ones = DeviceArray::new(&[1f32; SHORTEST + 2 * CYCLES]);
        let (handle, sum) = (Handle::create(), DeviceArray::new(&[0f32]));
        check_bounded(CYCLES, CYCLES, |cycle| {
            let (stream, k, one, zero) =
                (Stream::create(), SHORTEST + cycle, &[1f32][..], &[0f32][..]);
            succeed!("hipblasSetStream", &handle, &stream);
            succeed!(
                "hipblasSgemm",
                &handle,
                OP_N,
                OP_N,
                1,
                1,
                k,
                one,
                &ones,
                1,
                &ones,
                k,
                zero,
                &sum,
                1
            );
            stream.synchronize();
            assert_eq!(sum.to_vec(), [k as f32]);
        });
    });
}
