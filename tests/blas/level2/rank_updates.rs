use super::*;

fn vectors(trial: Trial, element: Element, lengths: [usize; 2]) -> [(Vec<Values>, Operand); 2] {
    [0, 1].map(|which| {
        let random = &mut Rng::with_seed(which as u64);
        let values = random_matrices(random, element, (lengths[which], 1), MEMBERS);
        let operand = Operand::vector(element, &values, trial.increments()[which]);
        (values, operand)
    })
}

fn check_ger(trial: Trial, element: Element, stem: &str, (m, n): (usize, usize)) {
    let [(xs, x), (ys, y)] = vectors(trial, element, [m, n]);
    let values = random_matrices(&mut Rng::with_seed(4), element, (m, n), MEMBERS);
    let (alpha, op) = (factors(element)[0], if stem == "gerc" { OP_C } else { OP_T });
    let updated = |m: usize| product(alpha, &xs[m], &operated(&ys[m], op), 1.0.into(), &values[m]);
    let a = Operand::matrix(element, &values, trial.leading_dimension(m));
    let a = a.becoming(&(0..MEMBERS).map(updated).collect::<Vec<_>>(), tolerance(element, 1));
    let alpha = Operand::scalar(element, alpha);
    trial.check(&element.routine(stem), &arguments![m, n, alpha, x, y, a, BatchCount]);
}

/// The stem tells the kind: h is Hermitian, p is packed, and 2 has two vectors.
fn check_triangle(trial: Trial, element: Element, stem: &str, fill: i32, n: usize) {
    let (is_hermitian, is_pair) = (stem.starts_with('h'), stem.ends_with('2'));
    let storage = if stem.contains('p') { Storage::Packed } else { Storage::Full };
    let scalar = if is_hermitian && !is_pair { element.real() } else { element };
    let (alpha, op) = (factors(scalar)[0], if is_hermitian { OP_C } else { OP_T });
    let [(xs, x), (ys, y)] = vectors(trial, element, [n, n]);
    let values = random_matrices(&mut Rng::with_seed(4), element, (n, n), MEMBERS);
    let updated = |member: usize| {
        let right = operated(if is_pair { &ys[member] } else { &xs[member] }, op);
        let term = &xs[member] * right * alpha;
        let mut sum = &values[member] + if is_pair { operated(&term, op) + term } else { term };
        if is_hermitian {
            (0..n).for_each(|i| sum[(i, i)].im = 0.0);
        }
        sum
    };
    let a = storage.operand(trial, element, fill, &values);
    let a = a.becoming(&(0..MEMBERS).map(updated).collect::<Vec<_>>(), tolerance(element, 2));
    let mut arguments =
        arguments![fill, n, Operand::scalar(scalar, alpha), x, a, BatchCount].to_vec();
    if is_pair {
        arguments.insert(4, y.into());
    }
    trial.check(&element.routine(stem), &arguments);
}

#[test]
fn ger_adds_an_outer_product() {
    let routines = [(S, "ger"), (D, "ger"), (C, "geru"), (Z, "geru"), (C, "gerc"), (Z, "gerc")];
    for (element, stem) in routines {
        check_ger(Trial::EveryForm, element, stem, (21, 13));
        check_ger(Trial::Once, element, stem, (1101, 10));
        check_ger(Trial::Once, element, stem, (1, 70));
    }
}

#[test]
fn symmetric_and_hermitian_updates_write_one_triangle() {
    let real = every(Element::REAL, ["syr", "spr", "syr2", "spr2"]);
    let complex = every(Element::COMPLEX, ["syr", "spr", "syr2", "her", "hpr", "her2", "hpr2"]);
    for ((element, stem), fill) in every([real, complex].concat(), FILLS) {
        check_triangle(Trial::EveryForm, element, stem, fill, 11);
        check_triangle(Trial::Once, element, stem, fill, 42);
    }
}

#[test]
fn an_update_by_zero_touches_nothing_and_bad_ones_are_refused() {
    let [(_, x), _] = vectors(Trial::Once, C, [4, 4]);
    let a = Operand::matrix(C, &random_matrices(&mut Rng::with_seed(4), C, (4, 4), MEMBERS), 4);
    let [zero, two] = [0.0, 2.0].map(|value| Operand::scalar(C, value));
    let (nan, no_x, no_a) = (x.clone().poisoned(), x.clone().null(), a.clone().null());
    check("Cher2", &arguments![LOWER, 4, zero, nan, nan, a, BatchCount]);
    check("Cgerc", &arguments![4, 4, zero, no_x, no_x, no_a, BatchCount]);
    check("Cgerc", &arguments![4, 0, two.clone().null(), no_x, no_x, no_a, BatchCount]);
    for arguments in [
        arguments![4, -1, two, x, x, a, BatchCount],
        arguments![5, 4, two, x, x, a, BatchCount],
        arguments![4, 4, two, x, x.clone().claiming_step(0), a, BatchCount],
        arguments![4, 4, two.clone().null(), x, x, a, BatchCount],
        arguments![4, 4, two, x, no_x, a, BatchCount],
        arguments![4, 4, two, x, x, no_a, BatchCount],
    ] {
        check_status("Cgeru", &arguments, INVALID_VALUE);
    }
}
