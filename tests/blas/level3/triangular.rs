use rosehip_harness::DeviceArray;

use super::*;

#[derive(Clone, Copy)]
pub struct Case {
    pub element: Element,
    pub side: i32,
    pub fill: i32,
    pub op: i32,
    pub diag: i32,
    pub order: usize,
    pub vectors: usize,
    pub members: usize,
    pub alpha: Complex64,
}

impl Case {
    pub fn of(element: Element, order: usize, vectors: usize) -> Self {
        let (side, fill, op, diag) = (LEFT, LOWER, OP_N, NON_UNIT);
        Self { element, side, fill, op, diag, order, vectors, members: 2, alpha: ALPHA }
    }

    /// Every side, triangle and operation, with the two kinds of diagonal in turn.
    fn in_every_mode(self) -> impl Iterator<Item = Self> {
        (0..12).map(move |i| Self {
            side: [LEFT, RIGHT][i / 6],
            fill: [LOWER, UPPER][i / 3 % 2],
            op: [OP_N, OP_T, OP_C][i % 3],
            diag: [NON_UNIT, UNIT][i % 2],
            ..self
        })
    }

    fn shape(self) -> (usize, usize) {
        if self.side == LEFT { (self.order, self.vectors) } else { (self.vectors, self.order) }
    }

    /// The operand A, and each member's op(A).
    fn triangles(self) -> (Operand, Vec<Values>) {
        let Self { element, fill, op, diag, order, members, .. } = self;
        let a = dense::dominant_matrices(&mut Rng::with_seed(1), element, (order, order), members);
        let operand = triangle_of(element, &a, fill).keeping(move |i, j| i != j || diag != UNIT);
        (operand, for_members(members, |i| operated(&dense::triangular(&a[i], fill, diag), op)))
    }

    /// The arguments up to A; B; and alpha times B with `change` of op(A) on its side.
    fn start(self, change: fn(&Values) -> Values) -> (Vec<Argument>, Vec<Values>, Vec<Values>) {
        let Self { element, side, fill, op, diag, members, .. } = self;
        let ((a, triangles), (m, n)) = (self.triangles(), self.shape());
        let alpha = element.round(self.alpha);
        let b = random_matrices(&mut Rng::with_seed(2), element, (m, n), members);
        let results = for_members(members, |i| {
            let a = &change(&triangles[i]);
            let (left, right) = if side == LEFT { (a, &b[i]) } else { (&b[i], a) };
            product(alpha, left, right, ZERO, &b[i])
        });
        let (a, alpha) = (multiplied_by(alpha, a), Operand::scalar(element, alpha));
        (arguments![side, fill, op, diag, m, n, alpha, a].into(), b, results)
    }

    fn tolerance(self) -> f64 {
        tolerance(self.element, 4 + self.order.isqrt())
    }

    pub fn trsm_arguments(self) -> Vec<Argument> {
        let (start, b, results) = self.start(dense::inverse);
        let b = multiplied_by(self.alpha, padded(self.element, &b));
        [&start[..], &arguments![b.clone().becoming(&results, self.tolerance()), BatchCount]]
            .concat()
    }

    fn trsm(self, check: Checker) {
        check(&self.element.routine("trsm"), &self.trsm_arguments());
    }

    fn trmm(self, check: Checker) {
        let (start, b, results) = self.start(Values::clone);
        let c = Operand::matrix(self.element, &b, self.shape().0 + 1).poisoned();
        let c = c.becoming(&results, self.tolerance());
        let rest = arguments![multiplied_by(self.alpha, padded(self.element, &b)), c, BatchCount];
        check(&self.element.routine("trmm"), &[&start[..], &rest].concat());
    }

    fn trtri(self, check: Checker) {
        let (a, triangles) = self.triangles();
        let inverses: Vec<_> = triangles.iter().map(dense::inverse).collect();
        let inverse =
            padded(self.element, &inverses).poisoned().becoming(&inverses, self.tolerance());
        let arguments = arguments![self.fill, self.diag, self.order, a, inverse, BatchCount];
        check(&self.element.routine("trtri"), &arguments);
    }
}

#[test]
fn trsm_and_trmm_work_in_every_form_and_mode() {
    for element in Element::STANDARD {
        let case = Case::of(element, 11, 5);
        case.trsm(check);
        case.trmm(check);
        for case in case.in_every_mode() {
            case.trsm(check_once);
            case.trmm(check_once);
        }
    }
}

#[test]
fn trsm_and_trmm_halve_large_triangles() {
    for (element, order) in [(D, 270), (C, 141)] {
        for case in (Case { members: 1, ..Case::of(element, order, 35) }).in_every_mode() {
            case.trsm(check_once);
            case.trmm(check_once);
        }
    }
}

#[test]
fn trsm_takes_few_vectors_in_every_mode() {
    let alone = Case { members: 1, ..Case::of(Z, 141, 3) };
    for case in alone.in_every_mode().chain(Case::of(S, 70, 1).in_every_mode()) {
        case.trsm(check_once);
    }
    Case::of(S, 70, 1).trsm(check);
}

/// Only a table of pointers, or B as C, makes trmm go by halves.
#[test]
fn trmm_by_halves_and_device_scalars_work_on_large_triangles() {
    for case in Case::of(D, 141, 35).in_every_mode().step_by(5) {
        case.trmm(check);
        case.trsm(check);
    }
}

#[test]
fn trsm_and_trmm_take_crowds_of_small_triangles() {
    let shapes = [
        (S, 3, 9),
        (S, 2, 1),
        (D, 16, 5),
        (D, 29, 33),
        (S, 40, 4),
        (C, 7, 1),
        (Z, 13, 2),
        (D, 32, 1),
    ];
    for (index, (element, order, vectors)) in shapes.into_iter().enumerate() {
        let case = Case { members: CROWD * 4 / vectors + 1, ..Case::of(element, order, vectors) };
        case.in_every_mode().skip(index).step_by(7).for_each(|case| case.trsm(check_once));
    }
    Case { members: CROWD, side: RIGHT, ..Case::of(D, 16, 5) }.trmm(check_once);
}

#[test]
fn trsm_and_trmm_read_nothing_when_alpha_is_zero() {
    for order in [11, 141] {
        let case = Case { alpha: ZERO, ..Case::of(D, order, 35) };
        case.trsm(check);
        case.trmm(check);
    }
}

#[test]
fn trsm_divides_by_diagonals_whose_reciprocals_overflow() {
    for element in Element::STANDARD {
        let tiny = element.round(if element.real() == S { 1e-39 } else { 1e-310 }.into());
        let a = triangle_of(element, &[Values::from_element(2, 2, tiny)], LOWER);
        let b = padded(element, &[Values::from_column_slice(2, 1, &[tiny, 3.0 * tiny])]);
        let x = Values::from_column_slice(2, 1, &[ONE, 2.0 * ONE]);
        let (b, one) = (b.becoming(&[x], 1e-5), Operand::scalar(element, 1.0));
        let arguments = arguments![LEFT, LOWER, OP_N, NON_UNIT, 2, 1, one, a, b, BatchCount];
        check_once(&element.routine("trsm"), &arguments);
    }
}

#[test]
fn trmm_works_in_place() {
    let (order, columns, handle) = (141, 35, Handle::create());
    let random = &mut Rng::with_seed(3);
    let [a, b] = [order, columns].map(|n| random_matrices(random, D, (order, n), 1).remove(0));
    let upload =
        |values: &Values| DeviceArray::new(&values.iter().map(|z| z.re).collect::<Vec<_>>());
    for fill in [LOWER, UPPER] {
        let (on_device, in_place, one) = (upload(&a), upload(&b), &[1f64][..]);
        let trmm = |ldc: usize| {
            call!(
                "hipblasDtrmm",
                &handle,
                LEFT,
                fill,
                OP_N,
                UNIT,
                order,
                columns,
                one,
                &on_device,
                order,
                &in_place,
                order,
                &in_place,
                ldc
            )
        };
        assert_eq!([trmm(order + 1), trmm(order)], [INVALID_VALUE, SUCCESS]);
        let got = Values::from_iterator(order, columns, in_place.to_vec().iter().map(Into::into));
        let wanted = dense::times(&dense::triangular(&a, fill, UNIT), &b);
        assert!(dense::distance(&got, &wanted) <= tolerance(D, order));
    }
}

#[test]
fn trsm_ex_solves_in_every_type() {
    for element in Element::STANDARD {
        let start = Case { side: RIGHT, ..Case::of(element, 11, 5) }.trsm_arguments();
        let no_inverses = padded(element, &[dense::identity(1)]).null();
        check("TrsmEx", &[&start[..], &arguments![no_inverses, element]].concat());
    }
    let a = padded(S, &[dense::identity(1)]);
    let halves =
        arguments![LEFT, LOWER, OP_N, UNIT, 1, 1, Operand::scalar(H, 1.0), a, a, BatchCount, a, H];
    check_status("TrsmEx", &halves, NOT_SUPPORTED);
}

#[test]
fn trtri_inverts_and_clears_the_other_triangle() {
    for (fill, diag) in [(LOWER, NON_UNIT), (UPPER, UNIT)] {
        for element in Element::STANDARD {
            Case { fill, diag, ..Case::of(element, 11, 11) }.trtri(check);
        }
        Case { fill, diag, ..Case::of(D, 141, 141) }.trtri(check_once);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn triangular_routines_take_large_matrices() {
    for (index, element) in Element::STANDARD.into_iter().enumerate() {
        let large = Case { members: 1, ..Case::of(element, 300, 517) };
        for case in large.in_every_mode().skip(index).step_by(4) {
            case.trsm(check_once);
            case.trmm(check_once);
        }
    }
}

/// A triangle of ones has an inverse with ones on the diagonal and minus ones beside it.
#[test]
#[ignore = "needs a GPU"]
fn trtri_takes_several_panels() {
    let (order, handle) = (2100, Handle::create());
    let ones = DeviceArray::new(&vec![1f32; order * order]);
    for (fill, beside) in [(LOWER, 1), (UPPER, order)] {
        let inverse = DeviceArray::new(&vec![f32::NAN; order * order]);
        succeed!("hipblasStrtri", &handle, fill, NON_UNIT, order, &ones, order, &inverse, order);
        let wanted = |index: usize| match index % (order + 1) {
            0 => 1.0,
            offset if offset == beside => -1.0,
            _ => 0.0,
        };
        assert!(inverse.to_vec() == for_members(order * order, wanted));
    }
}

#[test]
fn triangular_routines_check_their_arguments() {
    let a = padded(S, &random_matrices(&mut Rng::with_seed(2), S, (4, 4), 2));
    let (short, null) = (a.clone().claiming_step(3), a.clone().null());
    let [zero, one] = [0.0, 1.0].map(|value| Operand::scalar(S, value));
    for bad in [
        arguments![BOTH, LOWER, OP_N, UNIT, 4, 4, one, a, a, BatchCount],
        arguments![RIGHT, LOWER, OP_N, UNIT, 2, 4, one, short, a, BatchCount],
        arguments![LEFT, LOWER, OP_N, UNIT, 4, 4, one, null, a, BatchCount],
        arguments![LEFT, LOWER, OP_N, UNIT, 4, 4, zero, a, null, BatchCount],
    ] {
        check_status("Strsm", &bad, INVALID_VALUE);
    }
    check_status("Strtri", &arguments![LOWER, UNIT, 4, a, short, BatchCount], INVALID_VALUE);

    let zeros = a.clone().becoming(&[Values::zeros(4, 4), Values::zeros(4, 4)], 0.0);
    check("Strmm", &arguments![LEFT, LOWER, OP_N, UNIT, 4, 4, zero, null, null, zeros, BatchCount]);
    let missing = arguments![LEFT, LOWER, OP_N, UNIT, 4, 4, one, a, null, a, BatchCount];
    check_form(&Form::all_of("Strmm")[0], POINTER_MODE_DEVICE, &missing, INVALID_VALUE);
}
