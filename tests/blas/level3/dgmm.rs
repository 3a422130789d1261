use crate::prelude::*;

#[test]
fn dgmm_scales_rows_or_columns() {
    let random = &mut Rng::with_seed(1);
    for element in Element::STANDARD {
        for (side, increment, m, n) in [(LEFT, 2, 137, 19), (RIGHT, -3, 37, 11), (LEFT, -1, 3, 2)] {
            let a = random_matrices(random, element, (m, n), 3);
            let x = random_matrices(random, element, (if side == LEFT { m } else { n }, 1), 3);
            let product = |(a, x): (&Values, &Values)| {
                let diagonal = Values::from_diagonal(&x.column(0));
                if side == LEFT { diagonal * a } else { a * diagonal }
            };
            let products: Vec<_> = a.iter().zip(&x).map(product).collect();
            let c = Operand::matrix(element, &a, m + 1).poisoned();
            let c = c.becoming(&products, 4.0 * element.epsilon());
            let (a, x) =
                (Operand::matrix(element, &a, m + 3), Operand::vector(element, &x, increment));
            check(&element.routine("dgmm"), &arguments![side, m, n, a, x, c, BatchCount]);
        }
    }
}

#[test]
fn dgmm_refuses_bad_arguments() {
    let values = random_matrices(&mut Rng::with_seed(2), S, (4, 4), 2);
    let (a, x) = (Operand::matrix(S, &values, 4), Operand::vector(S, &values, 1));
    let (short, null) = (a.clone().claiming_step(3), a.clone().null());
    check_status("Sdgmm", &arguments![0, 4, 4, a, x, a, BatchCount], INVALID_ENUM);
    check_status("Sdgmm", &arguments![BOTH, 4, 4, a, x, a, BatchCount], INVALID_VALUE);
    check_status("Sdgmm", &arguments![LEFT, -1, 4, a, x, a, BatchCount], INVALID_VALUE);
    check_status("Sdgmm", &arguments![LEFT, 4, 4, a, x, short, BatchCount], INVALID_VALUE);
    check_status("Sdgmm", &arguments![LEFT, 4, 4, null, x, a, BatchCount], INVALID_VALUE);
    check_status("Sdgmm", &arguments![LEFT, 4, 4, a, x, a, Argument::Count(-1)], INVALID_VALUE);
    check_status("Sdgmm", &arguments![LEFT, 4, 0, null, x, null, BatchCount], SUCCESS);
}
