use super::*;

const SYMMETRIC: [&str; 3] = ["syrk", "syrkx", "syr2k"];
const HERMITIAN: [&str; 3] = ["herk", "herkx", "her2k"];

#[derive(Clone, Copy)]
struct Case {
    stem: &'static str,
    /// The types of A and B, of C, and of the scalars.
    types: [Element; 3],
    fill: i32,
    transposes: bool,
    n: usize,
    k: usize,
    scalars: [Complex64; 2],
}

impl Case {
    fn of(element: Element, stem: &'static str) -> Self {
        let (types, scalars) = ([element; 3], [ALPHA, BETA]);
        Self { stem, types, fill: LOWER, transposes: false, n: 13, k: 7, scalars }
    }

    fn in_every_orientation(self) -> impl Iterator<Item = Self> {
        let orientations = [(LOWER, false), (LOWER, true), (UPPER, false), (UPPER, true)];
        orientations.into_iter().map(move |(fill, transposes)| Self { fill, transposes, ..self })
    }

    fn run(self, check: Checker) {
        let Self { stem, types: [input, output, scalars], fill, n, k, .. } = self;
        let (is_hermitian, is_ex) = (stem.to_lowercase().starts_with('h'), stem.ends_with("Ex"));
        let has_b = stem.ends_with("kx") || stem.ends_with("2k");
        let beta_type = if is_hermitian { scalars.real() } else { scalars };
        let alpha_type = if has_b { scalars } else { beta_type };
        let (alpha, beta) = (alpha_type.round(self.scalars[0]), beta_type.round(self.scalars[1]));
        let prime = if is_hermitian { OP_C } else { OP_T };
        let op = if self.transposes { prime } else { OP_N };

        let (random, members) = (&mut Rng::with_seed(1), 2);
        let a = random_matrices(random, input, (n, k), members);
        let b = if has_b { random_matrices(random, input, (n, k), members) } else { a.clone() };
        let c = random_matrices(random, output, (n, n), members);
        let results = for_members(members, |i| {
            let mut result = product(alpha, &a[i], &operated(&b[i], prime), beta, &c[i]);
            if stem.ends_with("2k") {
                let alpha = if is_hermitian { alpha.conj() } else { alpha };
                result = product(alpha, &b[i], &operated(&a[i], prime), ONE, &result);
            }
            dense::mirrored(&result, fill, is_hermitian)
        });

        let [a, b] = [a, b].map(|values| {
            multiplied_by(alpha, padded(input, &for_members(members, |i| operated(&values[i], op))))
        });
        let c = multiplied_by(beta, triangle_of(output, &c, fill));
        let c = c.becoming(&results, tolerance(output, 2 * k));
        let (alpha, beta) = (Operand::scalar(alpha_type, alpha), Operand::scalar(beta_type, beta));
        let routine = input.routine(stem);
        match (is_ex, has_b) {
            (true, _) => {
                let (a, c) = (a.typed(), c.typed());
                check(stem, &arguments![fill, op, n, k, alpha, a, beta, c, scalars]);
            }
            (_, true) => {
                check(&routine, &arguments![fill, op, n, k, alpha, a, b, beta, c, BatchCount])
            }
            _ => check(&routine, &arguments![fill, op, n, k, alpha, a, beta, c, BatchCount]),
        }
    }
}

#[test]
fn rank_updates_work_in_every_form() {
    for element in Element::STANDARD {
        let hermitian = HERMITIAN.into_iter().filter(|_| element.is_complex());
        for stem in SYMMETRIC.into_iter().chain(hermitian) {
            Case::of(element, stem).in_every_orientation().for_each(|case| case.run(check));
        }
    }
}

#[test]
fn rank_updates_span_many_tiles_and_long_sums() {
    for (element, stem, n, k) in [(D, "syrk", 150, 40), (C, "her2k", 150, 9), (S, "syrk", 20, 3000)]
    {
        let large = Case { n, k, ..Case::of(element, stem) };
        large.in_every_orientation().for_each(|case| case.run(check_once));
    }
}

/// The triangle is folded one way for an odd number of tiles down, and another for an even one.
#[test]
fn rank_updates_reach_every_tile_of_their_triangle() {
    let sizes = (10..300).step_by(31).map(|n| (n, 40)).chain([(140, 900), (200, 900)]);
    for ((n, k), fill) in every(Vec::from_iter(sizes), [LOWER, UPPER]) {
        Case { n, k, fill, ..Case::of(D, "syrk") }.run(check_once);
    }
}

#[test]
fn rank_updates_read_nothing_that_a_zero_multiplies() {
    for case in [Case::of(S, "syrk"), Case::of(C, "her2k")] {
        for scalars in [[ZERO, BETA], [ALPHA, ZERO], [ZERO, ZERO]] {
            Case { scalars, ..case }.run(check);
        }
        Case { k: 0, ..case }.run(check);
    }
}

#[test]
fn syrk_ex_and_herk_ex_mix_types() {
    for types in [[H, H, S], [Bf, S, S], [S, S, D], [S, D, D], [C, C, C]] {
        Case { types, ..Case::of(S, "SyrkEx") }.run(check);
    }
    for types in [[C, C, Z], [C, Z, Z], [Z, Z, Z]] {
        Case { types, fill: UPPER, ..Case::of(C, "HerkEx") }.run(check);
    }
}

#[test]
fn rank_updates_check_their_arguments() {
    let a = padded(C, &random_matrices(&mut Rng::with_seed(2), C, (4, 4), 2));
    let (short, null, one) =
        (a.clone().claiming_step(3), a.clone().null(), Operand::scalar(C, 1.0));
    for (routine, bad) in [
        ("Csyrk", arguments![LOWER, OP_C, 4, 4, one, a, one, a, BatchCount]),
        ("Cherk", arguments![LOWER, OP_T, 4, 4, one, a, one, a, BatchCount]),
        ("Csyrk", arguments![LOWER, OP_T, 2, 4, one, short, one, a, BatchCount]),
        ("Csyrk", arguments![LOWER, OP_N, 4, -1, one, a, one, a, BatchCount]),
        ("Cherk", arguments![LOWER, OP_N, 4, 4, one, null, one, a, BatchCount]),
    ] {
        check_status(routine, &bad, INVALID_VALUE);
    }
    let (no_alpha, typed) = (one.clone().null(), a.typed());
    check("Csyrk", &arguments![LOWER, OP_N, 4, 0, no_alpha, null, one, null, BatchCount]);
    let narrower_sums = arguments![LOWER, OP_N, 4, 4, one, typed, one, typed, S];
    check_status("SyrkEx", &narrower_sums, NOT_SUPPORTED);
    check_status("HerkEx", &narrower_sums, NOT_SUPPORTED);
}
