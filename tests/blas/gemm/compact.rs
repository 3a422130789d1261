//! The kernel for narrow types whose whole k fits in shared memory.

use rosehip::blas::gemm::arithmetic::Arithmetic;
use rosehip::blas::gemm::choice::{Choice, Method};
use rosehip::blas::gemm::compact::CompactDesign;
use rosehip::blas::gemm::split::Split;
use rosehip::blas::modes::Op::{self, Transpose};
use rosehip::gpu::{Device, MatrixUnits, Vendor};
use rosehip_harness::{backend_name, in_own_process};

use super::exact::Placing::{self, *};
use super::exact::Problem;
use crate::prelude::*;

const NN: [Op; 2] = [Op::None; 2];
const NT: [Op; 2] = [Op::None, Transpose];
const TN: [Op; 2] = [Transpose, Op::None];
const TT: [Op; 2] = [Transpose; 2];

/// The kernel is chosen only on NVIDIA's cards, but also runs on the CPU runtime's model of MFMA.
fn on_matrix_units(test: impl Fn()) {
    let device = Device::current().unwrap().description();
    if backend_name() == "cpu" {
        in_own_process(&[("ROSEHIP_CPU_ARCH", "gfx942")], test);
    } else if device.vendor == Vendor::Nvidia && device.matrix_units != MatrixUnits::None {
        test();
    } else {
        eprintln!("skipped: this device has no mma.sync");
    }
}

/// By every design. With nine members, some teams of the last block have none.
fn check(elements: [Element; 2], ops: [Op; 2], placing: Placing, sizes: [usize; 3]) {
    let scalars = &[[2.0, 0.0], [2.0, 3.0], [0.0, 3.0]];
    let members = if sizes[0] * sizes[1] > 4000 { 1 } else { 9 };
    Problem { elements, ops, placing, sizes, members, scalars }.check_by(|shape, device| {
        let designs = CompactDesign::all(shape, Arithmetic::of(shape.types, device), device);
        assert!(!designs.is_empty(), "{shape:?}");
        let split = Split::whole(shape.k);
        designs
            .into_iter()
            .map(|it| Choice { method: Method::Compact(it), split, clocks: 0.0 })
            .collect()
    });
}

#[test]
fn every_orientation_is_exact_at_every_alignment() {
    on_matrix_units(|| {
        for (ops, placing) in every([NN, NT, TN, TT], [Aligned, Odd, Packed, InTable, OddInTable]) {
            for sizes in [[40, 24, 16], [37, 45, 21], [72, 101, 39]] {
                check([H, H], ops, placing, sizes);
            }
        }
    });
}

#[test]
fn every_type_is_exact() {
    on_matrix_units(|| {
        for (elements, ops) in [([Bf, S], NN), ([I8, I32], TT), ([S, S], NN)] {
            for (placing, sizes) in every([Aligned, Packed], [[16, 50, 37], [67, 13, 40]]) {
                check(elements, ops, placing, sizes);
            }
        }
    });
}

#[test]
fn long_sides_are_exact() {
    on_matrix_units(|| {
        for (ops, sizes) in every([NT, TN], [[555, 9, 11], [9, 555, 11], [9, 9, 256]]) {
            check([H, S], ops, Odd, sizes);
        }
    });
}

#[test]
fn lines_shorter_than_a_chunk_are_exact() {
    on_matrix_units(|| {
        let sizes = [[1, 1, 1], [1, 3, 19], [3, 1, 18], [16, 70, 1], [9, 35, 3]];
        for (ops, sizes) in every([NT, TN], sizes) {
            check([I8, I32], ops, Packed, sizes);
            check([Bf, Bf], ops, Packed, sizes);
        }
    });
}
