use super::*;

fn run(
    check: Checker,
    (element, stem): (Element, &str),
    (side, fill): (i32, i32),
    (m, n): (usize, usize),
    scalars: [Complex64; 2],
) {
    let (random, members) = (&mut Rng::with_seed(1), 2);
    let [alpha, beta] = scalars.map(|scalar| element.round(scalar));
    let order = if side == LEFT { m } else { n };
    let a = random_matrices(random, element, (order, order), members);
    let [b, c] = [(); 2].map(|()| random_matrices(random, element, (m, n), members));
    let results = for_members(members, |i| {
        let a = &dense::mirrored(&a[i], fill, stem == "hemm");
        let (left, right) = if side == LEFT { (a, &b[i]) } else { (&b[i], a) };
        product(alpha, left, right, beta, &c[i])
    });
    let a = multiplied_by(alpha, triangle_of(element, &a, fill));
    let b = multiplied_by(alpha, padded(element, &b));
    let c = multiplied_by(beta, padded(element, &c)).becoming(&results, tolerance(element, order));
    let [alpha, beta] = [alpha, beta].map(|scalar| Operand::scalar(element, scalar));
    check(&element.routine(stem), &arguments![side, fill, m, n, alpha, a, b, beta, c, BatchCount]);
}

#[test]
fn symm_and_hemm_multiply_in_every_form() {
    let routines = [(S, "symm"), (D, "symm"), (C, "symm"), (Z, "symm"), (C, "hemm"), (Z, "hemm")];
    for routine in routines {
        for modes in [(LEFT, LOWER), (LEFT, UPPER), (RIGHT, LOWER), (RIGHT, UPPER)] {
            run(check, routine, modes, (13, 9), [ALPHA, BETA]);
        }
    }
}

#[test]
fn symm_and_hemm_span_many_tiles() {
    for routine in [(D, "symm"), (C, "hemm")] {
        for modes in [(LEFT, LOWER), (LEFT, UPPER), (RIGHT, LOWER), (RIGHT, UPPER)] {
            run(check_once, routine, modes, (150, 141), [ALPHA, BETA]);
        }
    }
}

#[test]
fn symm_reads_nothing_that_a_zero_multiplies() {
    for scalars in [[ZERO, BETA], [ALPHA, ZERO], [ZERO, ZERO], [ZERO, ONE]] {
        run(check, (S, "symm"), (LEFT, UPPER), (13, 9), scalars);
    }
}

#[test]
fn symm_checks_its_arguments() {
    let a = padded(S, &random_matrices(&mut Rng::with_seed(2), S, (4, 4), 2));
    let (short, null) = (a.clone().claiming_step(3), a.clone().null());
    let [zero, one] = [0.0, 1.0].map(|value| Operand::scalar(S, value));
    for bad in [
        arguments![LEFT, FULL, 4, 4, one, a, a, one, a, BatchCount],
        arguments![RIGHT, LOWER, 2, 4, one, short, a, one, a, BatchCount],
        arguments![LEFT, LOWER, 4, 4, one, a, null, one, a, BatchCount],
        arguments![LEFT, LOWER, 4, 4, zero, a, a, zero, null, BatchCount],
    ] {
        check_status("Ssymm", &bad, INVALID_VALUE);
    }
    check("Ssymm", &arguments![LEFT, LOWER, 4, 4, zero, null, null, one, null, BatchCount]);
}
