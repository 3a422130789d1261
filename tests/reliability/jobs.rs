//! A set of FFT and BLAS jobs that between them use tables, scratch, counters and several kernels.

use fastrand::Rng;
use rosehip_harness::blas::Element::{D, Z};
use rosehip_harness::blas::constants::*;
use rosehip_harness::blas::{
    Argument, Complex64, Form, Operand, Prepared, Values, operated, product, random_matrices,
};
use rosehip_harness::fft::{self, Direction};
use rosehip_harness::{DeviceArray, arguments, call, succeed};

const Z2Z: i32 = 0x69;
const FORWARD: i32 = -1;

/// A job with its operands in device memory.
pub enum Job {
    Transform { lengths: Vec<i32>, data: DeviceArray<Complex64>, expected: Vec<Complex64> },
    Routine(Prepared),
}

pub const JOBS: [fn() -> Job; 7] = [
    || transform(&[64]),
    || transform(&[97]),
    || transform(&[1 << 14]),
    || gemm(8, 8),
    || gemm(4, 4000),
    dot,
    trsm,
];

impl Job {
    /// Makes a handle, does the work and destroys the handle. Gives the first failure's status.
    pub fn attempt(&self) -> i32 {
        let mut handle = 0u64;
        let (status, destroy) = match self {
            Self::Transform { lengths, data, .. } => {
                let (rank, lengths) = (lengths.len(), &lengths[..]);
                match call!("hipfftPlanMany", &mut handle, rank, lengths, 0, 1, 0, 0, 1, 0, Z2Z, 1)
                {
                    SUCCESS => {
                        (call!("hipfftExecZ2Z", handle, data, data, FORWARD), "hipfftDestroy")
                    }
                    status => (status, "hipfftDestroy"),
                }
            }
            Self::Routine(prepared) => match call!("hipblasCreate", &mut handle) {
                SUCCESS => (prepared.call_on(handle), "hipblasDestroy"),
                status => return status,
            },
        };
        succeed!(destroy, handle);
        status
    }

    pub fn verify(&self) {
        succeed!("rosehipSynchronize", 0);
        match self {
            Self::Transform { data, expected, .. } => {
                assert!(fft::relative_error(&data.to_vec(), expected) < 4e-15);
            }
            Self::Routine(prepared) => prepared.verify(),
        }
    }

    pub fn check(&self) {
        assert_eq!(self.attempt(), SUCCESS, "{}", rosehip_harness::last_error());
        self.verify();
    }
}

fn random(element: rosehip_harness::blas::Element, rows: usize, columns: usize) -> Vec<Values> {
    random_matrices(&mut Rng::with_seed((rows + 3 * columns) as u64), element, (rows, columns), 1)
}

pub fn transform(lengths: &[usize]) -> Job {
    let input = &random(Z, lengths.iter().product(), 1)[0];
    Job::Transform {
        lengths: lengths.iter().map(|&length| length as i32).collect(),
        data: DeviceArray::new(input.as_slice()),
        expected: fft::complex(lengths, Direction::Forward, input.as_slice()),
    }
}

fn routine(name: &str, arguments: &[Argument]) -> Job {
    Job::Routine(Prepared::new(&Form::all_of(name)[0], POINTER_MODE_HOST, arguments))
}

fn times(a: &Values, b: &Values) -> Values {
    product(1.0.into(), a, b, 0.0.into(), &Values::zeros(a.nrows(), b.ncols()))
}

fn gemm(side: usize, k: usize) -> Job {
    let (a, b) = (random(D, side, k), random(D, k, side));
    let expected = [times(&a[0], &b[0])];
    let c = Operand::matrix(D, &expected, side).poisoned().becoming(&expected, k as f64 * 1e-15);
    let (a, b) = (Operand::matrix(D, &a, side), Operand::matrix(D, &b, k));
    let (one, zero) = (Operand::scalar(D, 1.0), Operand::scalar(D, 0.0));
    routine("Dgemm", &arguments![OP_N, OP_N, side, side, k, one, a, b, zero, c])
}

pub fn dot() -> Job {
    let n = 20_000;
    let x = random(D, n, 1);
    let result = Operand::results(D, 1).becoming(&[times(&operated(&x[0], OP_T), &x[0])], 1e-9);
    let x = Operand::vector(D, &x, 1);
    routine("Ddot", &arguments![n, x, x, result])
}

fn trsm() -> Job {
    let (m, n) = (70, 4);
    let a = random(D, m, m)[0].lower_triangle() + Values::from_diagonal_element(m, m, 70.0.into());
    let x = random(D, m, n);
    let b = Operand::matrix(D, &[times(&a, &x[0])], m).becoming(&x, 1e-14);
    let (a, one) = (Operand::matrix(D, &[a], m), Operand::scalar(D, 1.0));
    routine("Dtrsm", &arguments![LEFT, LOWER, OP_N, NON_UNIT, m, n, one, a, b])
}
