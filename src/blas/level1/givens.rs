//! Makes the rotations that `rot` and `rotm` apply, in double precision whatever the type.
//!
//! The formulas are here and again in `givens.hip`, because each pointer mode needs its own. In
//! host pointer mode a kernel cannot reach the operands, and the call must not wait for the stream.
//! In device pointer mode the host cannot reach them, and the call must be fit for capture.

use bytemuck::{Pod, Zeroable};
use num_complex::{Complex32, Complex64};

use crate::blas::prelude::*;
use crate::blas::teams::{THREADS, Teams};
use crate::gpu::HostPointer;
use crate::jit::{Program, Variant};
use crate::program;

static GIVENS: Program =
    program!("givens", ["../operands.hip", "../packs.hip", "../teams.hip", "givens.hip"]);

/// A modified rotation's first parameter says which of its matrix's entries are implied.
pub const IDENTITY_FLAG: f64 = -2.0;
const FULL_FLAG: f64 = -1.0;
const UNIT_DIAGONAL_FLAG: f64 = 0.0;
const UNIT_OFF_DIAGONAL_FLAG: f64 = 1.0;
/// `rotmg` keeps the square roots of its weights between this and its reciprocal.
const GAMMA: f64 = 4096.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    teams: Teams,
    operands: [ArrayArgument; 5],
}

export!(Srotg<F32>, Drotg<F64>, Crotg<C32>, Zrotg<C64>);
pub fn rotg(
    call: &Call,
    a: Mut<Array>,
    b: Mut<Array>,
    c: Mut<Real<Array>>,
    s: Mut<Array>,
    batch: Batch,
) -> Result<()> {
    let on_host = if a.data_type.is_complex() { complex_rotation } else { real_rotation };
    make_each(call, [a, b, c, s], batch, "make_rotation", on_host)
}

export!(Srotmg<F32>, Drotmg<F64>);
pub fn rotmg(
    call: &Call,
    d1: Mut<Array>,
    d2: Mut<Array>,
    x1: Mut<Array>,
    y1: Array,
    param: Mut<Array>,
    batch: Batch,
) -> Result<()> {
    make_each(call, [d1, d2, x1, y1, param], batch, "make_modified_rotation", modified_rotation)
}

fn make_each<const N: usize>(
    call: &Call,
    operands: [Array; N],
    batch: Batch,
    on_device: &'static str,
    on_host: fn([OnHost; N]),
) -> Result<()> {
    if batch.count <= 0 {
        return Ok(());
    }
    check::present(&operands.map(Array::address))?;
    if call.settings.pointer_mode == PointerMode::Host {
        (0..batch.count).for_each(|member| on_host(operands.map(|all| OnHost::of(all, member))));
        return Ok(());
    }
    let kernel = variant(operands[0].data_type, on_device);
    let operands =
        std::array::from_fn(|at| operands.get(at).map_or(Zeroable::zeroed(), |all| all.argument()));
    Teams::new(batch.count, 1).launch(call, &kernel, |teams| Arguments { teams, operands })
}

/// `function` is the one of `givens.hip` that makes a member's rotation.
pub fn variant(data_type: DataType, function: &'static str) -> Variant {
    GIVENS.variant(THREADS as u32).alias("T", data_type.name()).define("MAKE", function)
}

fn real_rotation([a, b, c, s]: [OnHost; 4]) {
    let (x, y) = (a.get(0).re, b.get(0).re);
    let x_leads = x.abs() > y.abs();
    let radius = x.hypot(y).copysign(if x_leads { x } else { y });
    let (cosine, sine) = if y == 0.0 { (1.0, 0.0) } else { (x / radius, y / radius) };
    // One number from which both can be recovered.
    let code = match cosine {
        _ if x_leads || y == 0.0 => sine,
        0.0 => 1.0,
        _ => 1.0 / cosine,
    };
    [(a, radius), (b, code), (c, cosine), (s, sine)].iter().for_each(|(to, is)| to.set(0, *is));
}

fn complex_rotation([a, b, c, s]: [OnHost; 4]) {
    let (x, y) = (a.get(0), b.get(0));
    let (size, radius) = (x.norm(), x.norm().hypot(y.norm()));
    let (rotated, cosine, sine) = match size {
        0.0 => (y, 0.0, Complex64::ONE),
        _ => (x / size * radius, size / radius, x / size * (y.conj() / radius)),
    };
    a.set(0, rotated);
    c.set(0, cosine);
    s.set(0, sine);
}

fn modified_rotation([d1, d2, x1, y1, param]: [OnHost; 5]) {
    let (weights, x, y) = ([d1.get(0).re, d2.get(0).re], x1.get(0).re, y1.get(0).re);
    if weights[0] >= 0.0 && weights[1] * y == 0.0 {
        return param.set(0, IDENTITY_FLAG);
    }
    let mut rotation = ModifiedRotation::eliminating(weights, x, y);
    rotation.rescale();
    let ModifiedRotation { flag, rows: [[h11, h12], [h21, h22]], weights, x } = rotation;
    let mut stored = vec![(d1, 0, weights[0]), (d2, 0, weights[1]), (x1, 0, x), (param, 0, flag)];
    if flag != UNIT_DIAGONAL_FLAG {
        stored.extend([(param, 1, h11), (param, 4, h22)]);
    }
    if flag != UNIT_OFF_DIAGONAL_FLAG {
        stored.extend([(param, 2, h21), (param, 3, h12)]);
    }
    stored.into_iter().for_each(|(array, index, value)| array.set(index, value));
}

struct ModifiedRotation {
    flag: f64,
    rows: [[f64; 2]; 2],
    weights: [f64; 2],
    x: f64,
}

impl ModifiedRotation {
    /// The one that turns (x, y) into (x', 0), or all zeros if the weights allow none.
    fn eliminating([d1, d2]: [f64; 2], x: f64, y: f64) -> Self {
        let none = Self { flag: FULL_FLAG, rows: [[0.0; 2]; 2], weights: [0.0; 2], x: 0.0 };
        let (p1, p2) = (d1 * x, d2 * y);
        if d1 < 0.0 {
            none
        } else if (p1 * x).abs() > (p2 * y).abs() {
            let (h21, h12) = (-y / x, p2 / p1);
            let growth = 1.0 - h12 * h21;
            let (rows, weights) = ([[1.0, h12], [h21, 1.0]], [d1 / growth, d2 / growth]);
            let rotation = Self { flag: UNIT_DIAGONAL_FLAG, rows, weights, x: x * growth };
            if growth > 0.0 { rotation } else { none }
        } else if d2 < 0.0 {
            none
        } else {
            let (h11, h22) = (p1 / p2, x / y);
            let growth = 1.0 + h11 * h22;
            let (rows, weights) = ([[h11, 1.0], [-1.0, h22]], [d2 / growth, d1 / growth]);
            Self { flag: UNIT_OFF_DIAGONAL_FLAG, rows, weights, x: y * growth }
        }
    }

    fn rescale(&mut self) {
        for (row, weight) in self.weights.iter_mut().enumerate() {
            while weight.is_finite() && *weight != 0.0 {
                let factor = match weight.abs() {
                    size if size >= GAMMA * GAMMA => GAMMA,
                    size if size <= 1.0 / (GAMMA * GAMMA) => 1.0 / GAMMA,
                    _ => break,
                };
                self.flag = FULL_FLAG;
                *weight /= factor * factor;
                self.rows[row] = self.rows[row].map(|entry| entry * factor);
                self.x *= if row == 0 { factor } else { 1.0 };
            }
        }
    }
}

/// One member of a batch of arrays that the pointer mode gives to the host.
#[derive(Clone, Copy)]
pub struct OnHost {
    data_type: DataType,
    first: HostPointer,
}

impl OnHost {
    pub fn of(batch: Array, member: i64) -> Self {
        let Array { data_type, base, .. } = batch;
        let first = match batch.addressing {
            Addressing::Strided(stride) => base.offset(member * stride * data_type.bytes()),
            Addressing::Table => base.follow(member),
        };
        Self { data_type, first }
    }

    pub fn get(self, index: usize) -> Complex64 {
        let element = self.first.offset(index as i64 * self.data_type.bytes());
        Scalar::on_host(self.data_type, element).known().unwrap_or_default()
    }

    fn set(self, index: i64, value: impl Into<Complex64>) {
        let Complex64 { re, im } = value.into();
        match self.data_type {
            DataType::F32 => self.first.write(index, re as f32),
            DataType::F64 => self.first.write(index, re),
            DataType::C32 => self.first.write(index, Complex32::new(re as f32, im as f32)),
            _ => self.first.write(index, Complex64::new(re, im)),
        }
    }
}
