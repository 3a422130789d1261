//! gemm and its relatives.

mod candidates;
mod compact;
mod ex;
mod exact;
mod field_cases;
mod grouped;
mod hopper;
mod kernel_counts;
mod large;
mod plain;
mod refusals;
mod settings;
mod shallow;
mod targets;

use rosehip::blas::data_type::DataType;

use crate::prelude::*;

const OPS: [i32; 3] = [OP_N, OP_T, OP_C];
const ORIENTATIONS: [(i32, i32); 4] = [(OP_N, OP_N), (OP_N, OP_T), (OP_C, OP_N), (OP_T, OP_C)];

const COMPUTE_16F: i64 = 0;
const COMPUTE_32F: i64 = 2;
const COMPUTE_32F_FAST_16F: i64 = 4;
const COMPUTE_32F_FAST_16BF: i64 = 5;
const COMPUTE_32F_FAST_TF32: i64 = 6;
const COMPUTE_64F: i64 = 7;
const COMPUTE_32I: i64 = 9;
const COMPUTE_32F_FAST_8F_FNUZ: i64 = 100;
/// The formats of the four FNUZ compute types, in their order.
const FNUZ_PAIRS: [[Element; 2]; 4] = [[F8, F8], [Bf8, Bf8], [F8, Bf8], [Bf8, F8]];
/// From a compute type to its PEDANTIC twin.
const PEDANTIC: i64 = 1;

/// For tests that go past the C interface.
fn data_type(element: Element) -> DataType {
    match element {
        H => DataType::F16,
        Bf => DataType::BF16,
        S => DataType::F32,
        D => DataType::F64,
        C => DataType::C32,
        Z => DataType::C64,
        I8 => DataType::I8,
        I32 => DataType::I32,
        other => panic!("no test needs {other:?}"),
    }
}

/// One product on random data.
#[derive(Clone, Copy)]
struct Case {
    inputs: [Element; 2],
    output: Element,
    scalars: Element,
    ops: (i32, i32),
    sizes: [usize; 3],
    members: usize,
    alpha: Complex64,
    beta: Complex64,
    /// Whether pointers and leading dimensions allow wide accesses.
    is_aligned: bool,
    /// If they do not, whether complex numbers are aligned only as their parts are.
    splits_numbers: bool,
    /// For GemmEx: `computeType` under the two ABIs.
    compute_type: Option<(i64, i64)>,
    /// The precision that the inputs may be rounded to.
    input_epsilon: f64,
    /// The types that they must be rounded to.
    rounded_to: Option<[Element; 2]>,
}

impl Case {
    fn of(element: Element, sizes: [usize; 3]) -> Self {
        Self {
            inputs: [element; 2],
            output: element,
            scalars: element,
            ops: (OP_N, OP_N),
            sizes,
            members: 1,
            alpha: Complex64::new(1.5, -0.5),
            beta: Complex64::new(-2.0, 0.25),
            is_aligned: true,
            splits_numbers: false,
            compute_type: None,
            input_epsilon: 0.0,
            rounded_to: None,
        }
    }

    /// For GemmEx, with the `hipblasComputeType_t` that its scalars name.
    fn mixed(input: Element, output: Element, scalars: Element, sizes: [usize; 3]) -> Self {
        let newer = match scalars.real() {
            H => COMPUTE_16F,
            S => COMPUTE_32F,
            D => COMPUTE_64F,
            _ => COMPUTE_32I,
        };
        let compute_type = Some((scalars.type_enums().0, newer));
        Self { inputs: [input; 2], scalars, compute_type, ..Self::of(output, sizes) }
    }

    /// With a compute type that only the newer enum has.
    fn computing_in(self, compute_type: i64) -> Self {
        Self { compute_type: Some((compute_type, compute_type)), ..self }
    }

    fn routine(&self) -> String {
        if self.compute_type.is_some() { "GemmEx".into() } else { self.output.routine("gemm") }
    }

    /// Rounding errors add up as a random walk, whose steps grow as the sums do.
    fn tolerance(&self) -> f64 {
        let k = self.sizes[2] as f64;
        let sums = if self.scalars == H { S } else { self.scalars };
        let summing = 8.0 * (k + 2.0) * sums.epsilon();
        summing + (k.sqrt() + 1.0) * 4.0 * (self.output.epsilon() + self.input_epsilon)
    }

    fn operand(&self, element: Element, values: &[Values]) -> Operand {
        let rows = values[0].nrows().next_multiple_of(16);
        let operand = match self.is_aligned {
            true => Operand::matrix(element, values, rows + 16),
            false if self.splits_numbers => {
                Operand::matrix(element, values, rows + 3).shifted_by_a_part()
            }
            false => Operand::matrix(element, values, rows + 3).shifted(1),
        };
        if self.compute_type.is_some() { operand.typed() } else { operand }
    }

    fn arguments(&self) -> Vec<Argument> {
        self.arguments_with(|_| [self.alpha, self.beta])
    }

    /// With each member's alpha and beta, of which the first are passed. Whatever a zero scalar
    /// multiplies is NaN.
    fn arguments_with(&self, scalars: impl Fn(usize) -> [Complex64; 2]) -> Vec<Argument> {
        let [m, n, k] = self.sizes;
        let random = &mut Rng::with_seed((m + 7 * n + 13 * k) as u64);
        let [a, b, c] = [(self.inputs[0], (m, k)), (self.inputs[1], (k, n)), (self.output, (m, n))]
            .map(|(element, shape)| random_matrices(random, element, shape, self.members));
        let scalars = |member| scalars(member).map(|value| self.scalars.round(value));
        let rounded = |values: &Values, operand: usize| match self.rounded_to {
            Some(elements) => values.map(|value| elements[operand].round(value)),
            None => values.clone(),
        };
        let result = |i| {
            let [alpha, beta] = scalars(i);
            product(alpha, &rounded(&a[i], 0), &rounded(&b[i], 1), beta, &c[i])
        };
        let expected: Vec<_> = (0..self.members).map(result).collect();

        let stored = |element, values: &[Values], op, scalar: usize| {
            let member = |(i, values): (usize, &Values)| match scalars(i)[scalar] == 0.0.into() {
                true => operated(values, op).map(|_| Complex64::new(f64::NAN, f64::NAN)),
                false => operated(values, op),
            };
            self.operand(element, &values.iter().enumerate().map(member).collect::<Vec<_>>())
        };
        let a = stored(self.inputs[0], &a, self.ops.0, 0);
        let b = stored(self.inputs[1], &b, self.ops.1, 0);
        let c = stored(self.output, &c, OP_N, 1).becoming(&expected, self.tolerance());
        let [alpha, beta] = scalars(0).map(|value| Operand::scalar(self.scalars, value));
        let mut arguments =
            arguments![self.ops.0, self.ops.1, m, n, k, alpha, a, b, beta, c, BatchCount].to_vec();
        if let Some((older, newer)) = self.compute_type {
            arguments.extend(arguments![Argument::ByAbi(older, newer), GEMM_DEFAULT]);
        }
        arguments
    }

    fn check_every_form(&self) {
        check(&self.routine(), &self.arguments());
    }

    fn check_once(&self) {
        check_once(&self.routine(), &self.arguments());
    }
}
