use super::*;

fn results(element: Element, expected: &[Values], tolerance: f64) -> Operand {
    Operand::results(element, expected.len()).becoming(expected, tolerance)
}

fn indices(expected: &[usize]) -> Operand {
    let expected: Vec<_> = expected.iter().map(|&index| number(index as f64)).collect();
    Operand::indices(expected.len()).becoming(&expected, 0.0)
}

fn dots(pair: &Pair, result: Element, conjugates: bool) -> Operand {
    let dot = |(x, y): (&Values, &Values)| number(if conjugates { x.dotc(y) } else { x.dot(y) });
    let expected: Vec<_> = pair.xs.iter().zip(&pair.ys).map(dot).collect();
    results(result, &expected, 16.0 * result.epsilon() * (pair.n as f64).sqrt())
}

fn norms(pair: &Pair, result: Element) -> Operand {
    let expected: Vec<_> = pair.xs.iter().map(|x| number(x.norm())).collect();
    results(result, &expected, 16.0 * result.epsilon() * (pair.n as f64).sqrt())
}

fn size(value: &Complex64) -> f64 {
    value.l1_norm()
}

#[test]
fn dot_sums_products() {
    let real = [("Hdot", H), ("Bfdot", Bf), ("Sdot", S), ("Ddot", D)];
    let complex = [("Cdotu", C), ("Zdotu", Z), ("Cdotc", C), ("Zdotc", Z)];
    for ((routine, element), layout) in every([real, complex].concat(), LAYOUTS) {
        let pair = Pair::new(element, layout);
        let result = dots(&pair, element, routine.ends_with('c'));
        check_at(pair.n, routine, &arguments![pair.n, pair.x, pair.y, BatchCount, result]);
    }
}

#[test]
fn asum_nrm2_iamax_and_iamin_measure_a_vector() {
    let prefixes = [(S, "S", "Is"), (D, "D", "Id"), (C, "Sc", "Ic"), (Z, "Dz", "Iz")];
    for ((element, sum, index), (n, increment, _, shift)) in every(prefixes, LAYOUTS) {
        let (pair, real) = (Pair::new(element, (n, increment.abs(), 1, shift)), element.real());
        let check_result = |routine: String, result: Operand| {
            check_at(n, &routine, &arguments![n, pair.x, BatchCount, result]);
        };
        let sizes: Vec<_> = pair.xs.iter().map(|x| x.column(0).map(|z| size(&z))).collect();
        let sums: Vec<_> = sizes.iter().map(|sizes| number(sizes.sum())).collect();
        check_result(format!("{sum}asum"), results(real, &sums, 32.0 * real.epsilon() * n as f64));
        check_result(format!("{sum}nrm2"), norms(&pair, real));
        let (largest, smallest): (Vec<_>, Vec<_>) =
            sizes.iter().map(|sizes| (sizes.imax() + 1, sizes.imin() + 1)).unzip();
        check_result(format!("{index}amax"), indices(&largest));
        check_result(format!("{index}amin"), indices(&smallest));
    }
}

#[test]
fn the_first_of_equal_elements_wins_and_a_nan_never_does() {
    let mut values = vec![1.0; 20_000];
    for (places, value) in [([4097, 4098, 19_999], -2.0), ([300, 9000, 12_288], 0.5)] {
        places.into_iter().for_each(|place| values[place] = value);
    }
    values[7] = f64::NAN;
    let x = Operand::vector(S, &[column(&values), column(&[f64::NAN; 20_000])], 1);
    check_once("Isamax", &arguments![values.len(), x, BatchCount, indices(&[4098, 1])]);
    check_once("Isamin", &arguments![values.len(), x, BatchCount, indices(&[301, 1])]);
}

#[test]
fn nrm2_neither_overflows_nor_underflows() {
    for (element, routine, exponents) in [(S, "Snrm2", -149..=120), (D, "Dnrm2", -1074..=1016)] {
        // 3-4-5 triangles, which straddle every boundary between the ranges of sizes.
        let scales: Vec<_> = exponents.map(|exponent| f64::from(exponent).exp2()).collect();
        let triangle = |scale: &f64| column(&[3.0 * scale, 0.0, -4.0 * scale]);
        let x = Operand::vector(element, &scales.iter().map(triangle).collect::<Vec<_>>(), 1);
        let expected: Vec<_> = scales.iter().map(|scale| number(5.0 * scale)).collect();
        check_once(routine, &arguments![3, x, BatchCount, results(element, &expected, 0.0)]);

        let special = [[1e-30, f64::INFINITY], [f64::NAN, 1e30], [1e-30, f64::NAN], [1e-30, 2.0]];
        let x = Operand::vector(element, &special.map(|values| column(&values)), 1);
        let expected = [f64::INFINITY, f64::NAN, f64::NAN, 2.0].map(number);
        check_once(routine, &arguments![2, x, BatchCount, results(element, &expected, 0.0)]);
    }
}

#[test]
fn ex_reductions_take_upstreams_types() {
    let uniform = Element::STANDARD.map(|element| (element, element, element));
    for (element, result, execution) in
        [[(H, H, H), (H, H, S), (Bf, Bf, S), (S, D, D)], uniform].concat()
    {
        let pair = Pair::new(element, (40, 1, 1, 0)).typed();
        for (routine, conjugates) in [("DotEx", false), ("DotcEx", true)] {
            let result = dots(&pair, result, conjugates).typed();
            check(routine, &arguments![pair.n, pair.x, pair.y, BatchCount, result, execution]);
        }
    }
    for (element, execution) in [(H, S), (Bf, S), (S, S), (D, D), (C, S), (Z, D)] {
        let pair = Pair::new(element, (40, 1, 1, 0)).typed();
        let result = norms(&pair, element.real()).typed();
        check("Nrm2Ex", &arguments![pair.n, pair.x, BatchCount, result, execution]);
    }
    let (Pair { n, x, .. }, Pair { y, .. }) =
        [S, D].map(|of| Pair::new(of, LAYOUTS[1]).typed()).into();
    let result = Operand::results(S, MEMBERS).typed();
    check_status("DotEx", &arguments![n, x, y, BatchCount, result, S], NOT_SUPPORTED);
    check_status("Nrm2Ex", &arguments![n, x, BatchCount, result, D], NOT_SUPPORTED);
}

#[test]
fn empty_reductions_give_zero_and_null_ones_are_refused() {
    let Pair { n, x, .. } = Pair::new(D, LAYOUTS[1]);
    let (null, zeros) = (x.clone().null(), results(D, &vec![number(0.0); MEMBERS], 0.0));
    check("Ddot", &arguments![0, null, null, BatchCount, zeros]);
    check("Dnrm2", &arguments![-1, null, BatchCount, zeros]);
    check("Dasum", &arguments![n, x.clone().claiming_step(0), BatchCount, zeros]);
    check(
        "Idamax",
        &arguments![n, x.clone().claiming_step(-1), BatchCount, indices(&[0; MEMBERS])],
    );

    let untouched = Operand::results(D, MEMBERS);
    check_status("Dasum", &arguments![n, x, Argument::Count(-1), untouched], SUCCESS);
    check_status("Ddot", &arguments![n, x, null, BatchCount, untouched], INVALID_VALUE);
    check_status("Ddot", &arguments![0, x, x, BatchCount, untouched.clone().null()], INVALID_VALUE);
    check_status("Dnrm2", &arguments![n, null, BatchCount, untouched], INVALID_VALUE);
}
