//! An inference server makes products of every n. It must soon stop compiling.

use rayon::prelude::*;
use rosehip::blas::call::Context;
use rosehip::blas::data_type::DataType::{self, *};
use rosehip::blas::gemm::arithmetic::Precision;
use rosehip::blas::gemm::{Operand, Options, Product};
use rosehip::blas::modes::Op;
use rosehip::blas::operands::{Array, Matrix};
use rosehip::blas::scalar::Scalar;
use rosehip::gpu::{Address, BackendKind, Description, Device};
use rosehip::jit::take_wanted;

const MOST_KERNELS: usize = 16;
const LONGEST_N: i64 = 4096;

const DEVICES: [&str; 7] = ["sm_90", "sm_80", "gfx906", "gfx90a", "gfx942", "gfx950", "gfx1100"];
/// The m, the k and the members.
const SIZES: [[i64; 3]; 19] = [
    [4096, 4096, 1],
    [14336, 4096, 1],
    [4096, 14336, 1],
    [3072, 768, 1],
    [1024, 1024, 1],
    [320, 8200, 1],
    [4095, 1001, 1],
    [14335, 4097, 1],
    [321, 8201, 1],
    [3071, 769, 1],
    [830, 6415, 1],
    [1659, 8546, 1],
    [177, 255, 100],
    [3, 5, 100_000],
    [16, 8, 4096],
    [23, 31, 2000],
    [64, 20, 1024],
    [40, 100, 1024],
    [128, 64, 32],
];
/// Inputs, output and precision.
const TYPES: [(DataType, DataType, Precision); 7] = [
    (F16, F16, Precision::Full),
    (BF16, F32, Precision::Full),
    (F32, F32, Precision::Tf32),
    (I8, I32, Precision::Full),
    (F32, F32, Precision::Full),
    (F64, F64, Precision::Full),
    (C64, C64, Precision::Full),
];
const OPS: [[Op; 2]; 4] = [
    [Op::Transpose, Op::None],
    [Op::None, Op::None],
    [Op::None, Op::Transpose],
    [Op::Transpose, Op::Transpose],
];

#[derive(Clone, Copy, Debug)]
struct Sweep {
    device: &'static str,
    sizes: [i64; 3],
    types: (DataType, DataType, Precision),
    ops: [Op; 2],
}

impl Sweep {
    fn all() -> impl Iterator<Item = Self> {
        let of_types = |device, sizes, types| OPS.map(|ops| Self { device, sizes, types, ops });
        let of_sizes = move |device, sizes| TYPES.map(|types| of_types(device, sizes, types));
        DEVICES
            .into_iter()
            .flat_map(move |it| SIZES.map(|sizes| of_sizes(it, sizes)))
            .flatten()
            .flatten()
    }

    /// With packed matrices.
    fn product(self, n: i64) -> Product {
        let ([m, k, members], (input, output, precision)) = (self.sizes, self.types);
        let matrix = |data_type, (rows, columns): (i64, i64)| Matrix {
            data: Array::strided(data_type, Address::NULL, rows * columns),
            leading_dimension: rows,
        };
        let operand =
            |op: Op, rows, columns| Operand::general(matrix(input, op.shape(rows, columns)), op);
        let (a, b, c) =
            (operand(self.ops[0], m, k), operand(self.ops[1], k, n), matrix(output, (m, n)));
        let [alpha, beta] = [1.0, 0.0].map(|value| Scalar::constant(output.widened(), value));
        let options = Options { precision, ..Options::default() };
        Product { m, n, k, alpha, a, b, beta, c, members, options }
    }

    /// Makes the calls on an imaginary device, which notes each kernel that a handle asks for.
    fn complaint(self, ns: impl Iterator<Item = i64>) -> Option<String> {
        let kind =
            if self.device.starts_with("sm_") { BackendKind::Cuda } else { BackendKind::Hip };
        let device = Device::imaginary(kind, Description::typical(self.device).unwrap());
        let handle = Context::on(device);
        ns.for_each(|n| self.product(n).run(&handle.call()).unwrap());
        let kernels: Vec<_> = take_wanted(device).iter().map(ToString::to_string).collect();
        assert!(!kernels.is_empty());
        let count = kernels.len();
        (count > MOST_KERNELS).then(|| format!("{self:?} needs {count}:\n{}", kernels.join("\n")))
    }
}

fn check(sweeps: impl Iterator<Item = Sweep>, ns: &[i64]) {
    let sweeps = Vec::from_iter(sweeps).into_par_iter();
    let complaints: Vec<_> = sweeps.filter_map(|it| it.complaint(ns.iter().copied())).collect();
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

/// Each is a few per cent past the last, and they are aligned in every way.
fn sample_of_n() -> Vec<i64> {
    let growing = std::iter::successors(Some(1), |n| Some(n + n / 16 + 1));
    let aligned = |n: i64| [n, (n + 15) / 16 * 16];
    growing.take_while(|&n| n <= LONGEST_N).flat_map(aligned).collect()
}

#[test]
fn a_sample_of_sweeps_of_n_needs_few_kernels() {
    check(Sweep::all().step_by(23), &sample_of_n());
}

/// Every sweep takes the sample of n. One in nine, which rotates the operations, takes every n.
#[test]
#[ignore = "ranks the candidates of over a million products"]
fn every_sweep_of_n_needs_few_kernels() {
    check(Sweep::all(), &sample_of_n());
    check(Sweep::all().step_by(2 * OPS.len() + 1), &Vec::from_iter(1..=LONGEST_N));
}
