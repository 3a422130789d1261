use super::*;

/// Factors matrices whose elements are up to `scale`. The reflectors must give A back, and follow
/// LAPACK's choice of sign, which makes them unique. R must be nalgebra's but for phases.
fn geqrf(form: &Form, element: Element, (m, n): (usize, usize), members: usize, scale: f64) {
    let a = random_matrices(&mut Rng::with_seed(1), element, (m, n), members);
    let scaled: Vec<_> = a.iter().map(|a| a.scale(scale)).collect();
    let any = |operand: Operand| operand.satisfying(|_, _| Ok(()));
    let taus = Operand::array(element, &vec![Values::zeros(m.min(n), 1); members]).poisoned();
    let (matrix, taus) = (any(padded(element, &scaled)), any(taus));
    let arguments = arguments![m, n, matrix, taus, host_info(0), BatchCount];
    let call = Prepared::new(form, POINTER_MODE_HOST, &arguments);
    assert_eq!(call.call(&Handle::create()), SUCCESS);
    call.verify();

    let tolerance = tolerance(element, m) * (m as f64).sqrt();
    for ((a, packed), taus) in a.iter().zip(call.values(0)).zip(call.values(1)) {
        let packed = packed.map_with_location(|i, j, x| if i <= j { x / scale } else { x });
        let error = dense::distance(&dense::from_reflectors(&packed, &taus), a);
        assert!(error <= tolerance, "{} of {m} x {n} is off by {error}", form.symbol);
        let sizes = packed.upper_triangle().rows(0, m.min(n)).map(|x| x.norm().into());
        assert!(dense::distance(&sizes, &dense::sizes_in_r(a)) <= n as f64 * tolerance);
        for (k, tau) in taus.iter().enumerate() {
            let is_needed = k + 1 < m || element.is_complex();
            let suits = if is_needed { tau.re >= 1.0 - tolerance } else { tau.norm() == 0.0 };
            assert!(suits && packed[(k, k)].im == 0.0, "tau {k} is {tau}");
        }
    }
}

fn strided_geqrf(element: Element, shape: (usize, usize), members: usize, scale: f64) {
    let form = Form::all_of(&element.routine("geqrf")).pop().unwrap();
    geqrf(&form, element, shape, members, scale);
}

/// Member 1, if there is one, lacks full rank.
fn gels(
    check: Checker,
    element: Element,
    transposes: bool,
    [m, n, columns]: [usize; 3],
    members: usize,
) {
    let op = [OP_N, if element.is_complex() { OP_C } else { OP_T }][usize::from(transposes)];
    let random = &mut Rng::with_seed(1);
    let mut a = dense::dominant_matrices(random, element, (m, n), members);
    let b = random_matrices(random, element, (m.max(n), columns), members);
    let (given, unknown) = if transposes { (n, m) } else { (m, n) };
    let wanted = for_members(members, |i| {
        let (a, b) = (operated(&a[i], op), b[i].rows(0, given).into_owned());
        let x = dense::times(&dense::pseudo_inverse(&a), &b);
        // With no more equations than unknowns, a residual would be the reference's own rounding.
        let residual = if given > unknown { (dense::times(&a, &x) - b).norm() } else { 0.0 };
        (x, residual)
    });
    let b = padded(element, &b).satisfying(move |member, got| {
        let (x, residual) = &wanted[member];
        let error = dense::distance(&got.rows(0, unknown).into_owned(), x);
        // The rows below the solution hold the residual, reflected.
        let residual_error = (got.rows_range(unknown..).norm() - residual).abs() / (1.0 + residual);
        let is_right =
            error.max(residual_error) <= 2.0 * tolerance(element, m.max(n)) && !error.is_nan();
        (is_right || member == 1).then_some(()).ok_or(format!("off by {error}, {residual_error}"))
    });
    match a.get_mut(1) {
        Some(a) if m >= n => a.column_mut(2).fill(0.0.into()),
        Some(a) => a.row_mut(2).fill(0.0.into()),
        None => {}
    }
    let a = padded(element, &a).satisfying(|_, _| Ok(()));
    let ranks = device_info(&for_members(members, |member| if member == 1 { 3 } else { 0 }));
    let arguments = arguments![op, m, n, columns, a, b, host_info(0), ranks, BatchCount];
    check(&element.routine("gels"), &arguments);
}

#[test]
fn geqrf_makes_lapacks_reflectors_in_every_form() {
    for element in Element::STANDARD {
        for form in Form::all_of(&element.routine("geqrf")) {
            for shape in [(13, 7), (7, 13), (9, 9), (1, 1)] {
                geqrf(&form, element, shape, 2, 1.0);
            }
        }
    }
}

#[test]
fn geqrf_takes_large_matrices_and_batches() {
    for (element, shape) in [(D, (600, 70)), (C, (141, 150))] {
        strided_geqrf(element, shape, 2, 1.0);
    }
    strided_geqrf(S, (3, 2), CROWD, 1.0);
    for shape in [(200, 4), (40, 50), (100, 70)] {
        strided_geqrf(D, shape, 3, 1.0);
    }
}

#[test]
fn geqrf_neither_overflows_nor_underflows() {
    for (element, exponent) in [(S, 100), (C, -100), (D, -900), (Z, 900)] {
        let scale = 2f64.powi(exponent);
        strided_geqrf(element, (13, 7), 1, scale);
        if element == C {
            strided_geqrf(element, (8300, 2), 2, scale);
        }
    }
}

#[test]
fn gels_takes_very_long_columns() {
    gels(check_once, C, false, [8300, 3, 2], 1);
    gels(check_once, C, true, [3, 8300, 2], 1);
}

#[test]
fn gels_finds_least_squares_and_least_norms_in_every_form() {
    for element in Element::STANDARD {
        for transposes in [false, true] {
            for sizes in [[13, 7, 3], [7, 13, 3], [5, 5, 1]] {
                gels(check, element, transposes, sizes, 3);
            }
        }
    }
}

#[test]
fn gels_takes_large_matrices() {
    for transposes in [false, true] {
        for sizes in [[600, 40, 35], [40, 600, 35]] {
            gels(check_once, C, transposes, sizes, 1);
        }
    }
    gels(check_captured, D, false, [600, 70, 35], 1);
}

#[test]
#[ignore = "needs a GPU"]
fn qr_takes_more_members_than_its_scratch_holds() {
    gels(check_once, Z, false, [130, 130, 2000], 17);
    gels(check_once, S, true, [4, 5, 1], 263_000);
}

#[test]
fn qr_routines_check_their_arguments() {
    let values = random_matrices(&mut Rng::with_seed(2), S, (4, 4), 2);
    let (a, taus) = (padded(S, &values), Operand::array(S, &values));
    let (short, null) = (a.clone().claiming_step(3), a.clone().null());
    let geqrf = |positions, n: i32, a: &Operand, taus: &Operand, count: i64| {
        check_position("Sgeqrf", positions, |info| {
            arguments![4, n, a, taus, info, Argument::Count(count)].into()
        });
    };
    geqrf([2, 2, 2], -1, &a, &taus, 2);
    geqrf([4, 4, 4], 4, &short, &taus, 2);
    geqrf([5, 5, 6], 4, &a, &taus.clone().null(), 2);
    geqrf([0, 7, 9], 4, &a, &taus, -1);

    let ranks = Operand::results(I32, 2).on_device();
    let gels = |positions, op: i32, b: &Operand, ranks: &Operand, count: i64| {
        check_position("Sgels", positions, |info| {
            arguments![op, 2, 4, 4, a, b, info, ranks, Argument::Count(count)].into()
        });
    };
    gels([1, 1, 1], OP_C, &a, &ranks, 2);
    gels([7, 7, 8], OP_N, &null, &ranks, 2);
    gels([8, 8, 9], OP_N, &short, &ranks, 2);
    gels([10, 10, 12], OP_T, &a, &ranks.clone().null(), 2);
    gels([0, 11, 13], OP_N, &a, &ranks, -1);

    let zeros = a.clone().becoming(&vec![Values::zeros(4, 4); 2], 0.0);
    let ranks = device_info(&[0, 0]);
    check("Sgels", &arguments![OP_N, 0, 4, 4, null, zeros, host_info(0), ranks, BatchCount]);
}
