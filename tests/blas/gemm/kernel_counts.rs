//! An inference server makes products of every n. It must soon stop compiling.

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
const SIDES: [[i64; 2]; 7] = [
    [4096, 4096],
    [14336, 4096],
    [4096, 14336],
    [3072, 768],
    [1024, 1024],
    [320, 8200],
    [4095, 1001],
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
    sides: [i64; 2],
    types: (DataType, DataType, Precision),
    ops: [Op; 2],
}

impl Sweep {
    fn all() -> impl Iterator<Item = Self> {
        let of_types = |device, sides, types| OPS.map(|ops| Self { device, sides, types, ops });
        let of_sides = move |device, sides| TYPES.map(|types| of_types(device, sides, types));
        DEVICES
            .into_iter()
            .flat_map(move |it| SIDES.map(|sides| of_sides(it, sides)))
            .flatten()
            .flatten()
    }

    /// With packed matrices.
    fn product(self, n: i64) -> Product {
        let ([m, k], (input, output, precision)) = (self.sides, self.types);
        let matrix = |data_type, leading_dimension| Matrix {
            data: Array::strided(data_type, Address::NULL, 0),
            leading_dimension,
        };
        let operand =
            |op: Op, rows, columns| Operand::general(matrix(input, op.shape(rows, columns).0), op);
        let (a, b, c) = (operand(self.ops[0], m, k), operand(self.ops[1], k, n), matrix(output, m));
        let [alpha, beta] = [1.0, 0.0].map(|value| Scalar::constant(output.widened(), value));
        let options = Options { precision, ..Options::default() };
        Product { m, n, k, alpha, a, b, beta, c, members: 1, options }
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
    let complaints: Vec<_> = sweeps.filter_map(|it| it.complaint(ns.iter().copied())).collect();
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

#[test]
fn a_sample_of_sweeps_of_n_needs_few_kernels() {
    // Each is a few per cent past the last, and they are aligned in every way.
    let growing = std::iter::successors(Some(1), |n| Some(n + n / 16 + 1));
    let aligned = |n: i64| [n, (n + 15) / 16 * 16];
    let ns: Vec<_> = growing.take_while(|&n| n <= LONGEST_N).flat_map(aligned).collect();
    check(Sweep::all().step_by(13), &ns);
}

#[test]
#[ignore = "ranks the candidates of five million products"]
fn every_sweep_of_n_needs_few_kernels() {
    check(Sweep::all(), &Vec::from_iter(1..=LONGEST_N));
}
