//! gemm and its relatives.

mod plain;

use crate::prelude::*;

const OPS: [i32; 3] = [OP_N, OP_T, OP_C];
const ORIENTATIONS: [(i32, i32); 4] = [(OP_N, OP_N), (OP_N, OP_T), (OP_C, OP_N), (OP_T, OP_C)];

/// One product on random data.
#[derive(Clone, Copy)]
struct Case {
    input: Element,
    output: Element,
    scalars: Element,
    ops: (i32, i32),
    sizes: [usize; 3],
    members: usize,
    alpha: Complex64,
    beta: Complex64,
    /// Whether pointers and leading dimensions allow wide accesses.
    is_aligned: bool,
    /// For GemmEx: `computeType` under the two ABIs.
    compute_type: Option<(i64, i64)>,
    /// The precision that the inputs may be rounded to.
    input_epsilon: f64,
}

impl Case {
    fn of(element: Element, sizes: [usize; 3]) -> Self {
        Self {
            input: element,
            output: element,
            scalars: element,
            ops: (OP_N, OP_N),
            sizes,
            members: 1,
            alpha: Complex64::new(1.5, -0.5),
            beta: Complex64::new(-2.0, 0.25),
            is_aligned: true,
            compute_type: None,
            input_epsilon: 0.0,
        }
    }

    fn routine(&self) -> String {
        if self.compute_type.is_some() { "GemmEx".into() } else { self.input.routine("gemm") }
    }

    /// Rounding errors add up as a random walk, whose steps grow as the sums do.
    fn tolerance(&self) -> f64 {
        let k = self.sizes[2] as f64;
        let sums = if self.scalars == H { S } else { self.scalars };
        let summing = 2.0 * (k + 4.0) * sums.epsilon();
        summing + (k.sqrt() + 1.0) * 4.0 * (self.output.epsilon() + self.input_epsilon)
    }

    fn operand(&self, element: Element, values: &[Values]) -> Operand {
        let rows = values[0].nrows().next_multiple_of(16);
        let operand = match self.is_aligned {
            true => Operand::matrix(element, values, rows + 16),
            false => Operand::matrix(element, values, rows + 3).shifted(1),
        };
        if self.compute_type.is_some() { operand.typed() } else { operand }
    }

    /// Whatever a zero scalar multiplies is NaN.
    fn arguments(&self) -> Vec<Argument> {
        let [m, n, k] = self.sizes;
        let random = &mut Rng::with_seed((m + 7 * n + 13 * k) as u64);
        let [a, b, c] = [(self.input, (m, k)), (self.input, (k, n)), (self.output, (m, n))]
            .map(|(element, shape)| random_matrices(random, element, shape, self.members));
        let (alpha, beta) = (self.scalars.round(self.alpha), self.scalars.round(self.beta));
        let expected: Vec<_> =
            (0..self.members).map(|i| product(alpha, &a[i], &b[i], beta, &c[i])).collect();

        let unless_zero = |scalar: Complex64, operand: Operand| match scalar == 0.0.into() {
            true => operand.poisoned(),
            false => operand,
        };
        let [a, b] = [(a, self.ops.0), (b, self.ops.1)].map(|(values, op)| {
            let stored: Vec<_> = values.iter().map(|member| operated(member, op)).collect();
            unless_zero(alpha, self.operand(self.input, &stored))
        });
        let c = unless_zero(beta, self.operand(self.output, &c));
        let c = c.becoming(&expected, self.tolerance());
        let [alpha, beta] = [alpha, beta].map(|value| Operand::scalar(self.scalars, value));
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
