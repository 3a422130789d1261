//! Bad arguments, and calls with nothing to do. `check_status` sees that no byte changes.

use super::*;

// The places of gemm's arguments.
const TRANS_A: usize = 0;
const M: usize = 2;
const N: usize = 3;
const K: usize = 4;
const ALPHA: usize = 5;
const A: usize = 6;
const B: usize = 7;
const BETA: usize = 8;
const C_MATRIX: usize = 9;
const COUNT: usize = 10;
const COMPUTE_TYPE: usize = 11;
const ALGORITHM: usize = 12;

/// The arguments of a 4 x 5 x 6 product that must leave C as it is.
#[derive(Clone)]
struct Call {
    routine: &'static str,
    arguments: Vec<Argument>,
}

impl Call {
    fn both() -> [Self; 2] {
        ["Sgemm", "GemmEx"].map(|routine| {
            let is_ex = routine == "GemmEx";
            let [a, b, c] = [(4, 6), (6, 5), (4, 5)].map(|shape| {
                let values = random_matrices(&mut Rng::with_seed(1), S, shape, 2);
                let matrix = Operand::matrix(S, &values, shape.0);
                if is_ex { matrix.typed() } else { matrix }
            });
            let two = Operand::scalar(S, 2.0);
            let mut arguments =
                arguments![OP_N, OP_N, 4, 5, 6, two, a, b, two, c, BatchCount].to_vec();
            if is_ex {
                arguments.extend(arguments![Argument::ByAbi(151, COMPUTE_32F), GEMM_DEFAULT]);
            }
            Self { routine, arguments }
        })
    }

    fn with(&self, place: usize, argument: impl Into<Argument>) -> Self {
        let mut call = self.clone();
        call.arguments[place] = argument.into();
        call
    }

    fn changing(&self, place: usize, change: impl Fn(Operand) -> Operand) -> Self {
        let Argument::Operand(operand) = self.arguments[place].clone() else { unreachable!() };
        self.with(place, change(operand))
    }

    fn without(&self, places: &[usize]) -> Self {
        places.iter().fold(self.clone(), |call, &place| call.changing(place, Operand::null))
    }

    fn gives(&self, status: i32) {
        check_status(self.routine, &self.arguments, status);
    }
}

#[test]
fn bad_arguments_are_refused() {
    for call in Call::both() {
        call.with(TRANS_A, 0).gives(INVALID_ENUM);
        call.with(COUNT, Argument::Count(-1)).gives(INVALID_VALUE);
        for size in [M, N, K] {
            call.with(size, -1).gives(INVALID_VALUE);
        }
        for (matrix, too_short) in [(A, 3), (B, 5), (C_MATRIX, 3)] {
            call.changing(matrix, |it| it.claiming_step(too_short)).gives(INVALID_VALUE);
        }
        call.with(TRANS_A, OP_T).gives(INVALID_VALUE);
        for pointer in [ALPHA, A, B, BETA, C_MATRIX] {
            call.without(&[pointer]).gives(INVALID_VALUE);
        }
    }
}

#[test]
fn what_is_not_used_may_be_null() {
    for call in Call::both() {
        let without_any = call.without(&[ALPHA, A, B, BETA, C_MATRIX]);
        without_any.with(M, 0).gives(SUCCESS);
        without_any.with(N, 0).gives(SUCCESS);
        without_any.with(COUNT, Argument::Count(0)).gives(SUCCESS);

        let keeping_c = call.with(BETA, Operand::scalar(S, 1.0)).without(&[A, B]);
        keeping_c.with(K, 0).without(&[ALPHA]).gives(SUCCESS);
        let idle = keeping_c.with(ALPHA, Operand::scalar(S, 0.0));
        idle.gives(SUCCESS);
        idle.without(&[C_MATRIX]).gives(if call.routine == "Sgemm" {
            SUCCESS
        } else {
            INVALID_VALUE
        });
    }
}

#[test]
fn gemm_ex_refuses_types_and_options_that_it_lacks() {
    let [_, call] = Call::both();
    call.with(COMPUTE_TYPE, Argument::ByAbi(152, COMPUTE_64F)).gives(NOT_SUPPORTED);
    call.with(COMPUTE_TYPE, 99).gives(INVALID_ENUM);
    call.with(ALGORITHM, 0).gives(INVALID_ENUM);
    let halves = random_matrices(&mut Rng::with_seed(2), H, (6, 5), 2);
    call.with(B, Operand::matrix(H, &halves, 6).typed()).gives(NOT_SUPPORTED);

    // Under the newer ABI the types come before everything.
    let status = call.with(TRANS_A, 0).with(COMPUTE_TYPE, COMPUTE_64F);
    status.gives(NOT_SUPPORTED);

    let combined_flags = Argument::Integer(2 | 4);
    let arguments = [call.arguments, vec![combined_flags]].concat();
    check_status("GemmExWithFlags", &arguments, INVALID_ENUM);
}
