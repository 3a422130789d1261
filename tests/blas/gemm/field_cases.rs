//! Faults that users of other libraries have met.

use rosehip_harness::{CaptureMode, DeviceArray, Stream, backend_name, in_own_process};

use super::*;

const SIDE: usize = 64;

/// Sgemm on all ones, into a C of zeros.
struct Ones {
    handle: Handle,
    ones: DeviceArray<f32>,
    c: DeviceArray<f32>,
}

impl Ones {
    fn new() -> Self {
        let [ones, c] = [1.0, 0.0].map(|value| DeviceArray::new(&[value; SIDE * SIDE]));
        Self { handle: Handle::create(), ones, c }
    }

    fn multiply(&self) {
        let (Self { handle, ones, c }, one, zero) = (self, &[1.0f32][..], &[0.0f32][..]);
        #[rustfmt::skip]
        succeed!("hipblasSgemm", handle, OP_N, OP_N, SIDE, SIDE, SIDE,
                 one, ones, SIDE, ones, SIDE, zero, c, SIDE);
    }

    fn holds(&self, value: usize) -> bool {
        self.c.to_vec().iter().all(|&element| element == value as f32)
    }
}

#[test]
fn a_gpu_that_nobody_has_tuned_multiplies() {
    for architecture in ["gfx1031", "gfx1103"].into_iter().filter(|_| backend_name() == "cpu") {
        in_own_process(&[("ROSEHIP_CPU_ARCH", architecture)], || {
            let ones = Ones::new();
            ones.multiply();
            assert!(ones.holds(SIDE));
        });
    }
}

#[test]
fn the_first_call_of_a_process_can_be_captured() {
    in_own_process(&[], || {
        let (ones, captured, other) = (Ones::new(), Stream::create(), Stream::create());
        let graph = captured.capture(CaptureMode::Global, || {
            succeed!("hipblasSetStream", &ones.handle, &captured);
            ones.multiply();
        });
        assert!(ones.holds(0));
        graph.launch(&other);
        graph.launch(&other);
        other.synchronize();
        assert!(ones.holds(SIDE));
    });
}

#[test]
fn a_product_with_scratch_can_be_captured_and_repeats_its_bits() {
    let case = Case { beta: 0.0.into(), ..Case::of(S, [13, 7, 9001]) };
    let prepare =
        || Prepared::new(&Form::all_of("Sgemm")[0], POINTER_MODE_DEVICE, &case.arguments());
    let (handle, captured, other) = (Handle::create(), Stream::create(), Stream::create());
    let (replayed, direct) = (prepare(), prepare());
    succeed!("hipblasSetStream", &handle, &captured);
    let graph =
        captured.capture(CaptureMode::ThreadLocal, || assert_eq!(replayed.call(&handle), SUCCESS));
    graph.launch(&other);
    assert_eq!(direct.call(&handle), SUCCESS);
    other.synchronize();
    captured.synchronize();

    const C_OPERAND: usize = 4;
    replayed.verify();
    assert_eq!(replayed.values(C_OPERAND), direct.values(C_OPERAND));
}

#[test]
fn products_with_an_enormous_k_split_it() {
    // The CPU runtime would take minutes over the whole of these.
    let fraction = if backend_name() == "cpu" { 50 } else { 1 };
    let log = in_own_process(&[("ROSEHIP_LOG", "calls")], || {
        for (op_b, m, n, k) in
            [(OP_T, 32, 32, 1_000_000 / fraction), (OP_N, 1, 2, 8_000_000 / fraction)]
        {
            let (ones, c) =
                (DeviceArray::new(&vec![1.0f64; n * k]), DeviceArray::<f64>::uninitialized(m * n));
            let (handle, one, zero) = (Handle::create(), &[1.0f64][..], &[0.0f64][..]);
            let ldb = if op_b == OP_N { k } else { n };
            succeed!(
                "hipblasDgemm",
                &handle,
                OP_N,
                op_b,
                m,
                n,
                k,
                one,
                &ones,
                m,
                &ones,
                ldb,
                zero,
                &c,
                m
            );
            assert_eq!(c.to_vec(), vec![k as f64; m * n]);
        }
    });
    // With k whole, neither would have more than four blocks. That with one row may go to gemv.
    let launches = log.lines().filter_map(|line| line.split_once(" blocks of "));
    let products = launches.filter(|(_, kernel)| !kernel.starts_with("gemm_combine"));
    let count = |text: &str| text.trim_start_matches("rosehip:").trim().parse::<u32>().unwrap();
    let is_split = Vec::from_iter(products.map(|(blocks, _)| count(blocks) > 4));
    assert_eq!(is_split, [true; 2], "{log}");
}
