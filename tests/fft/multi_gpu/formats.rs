//! What each device holds, which callers rely on when they run kernels of their own on the pieces.

use rosehip_harness::fft::{Array, Complex64};
use rosehip_harness::succeed;

use super::descriptor::*;
use super::{devices, plan_on, with_many_devices};
use crate::api::*;
use crate::case::{Case, Kind, Side};

/// Asserts that `data` holds `values`, seen as an array of `dimensions`, cut on `axis`.
fn assert_cut(
    data: &Descriptor,
    array: &Array,
    values: &[Complex64],
    dimensions: &[usize],
    axis: usize,
) {
    let count = data.inner().count as usize;
    let (share, stride) =
        (dimensions[axis] / count, dimensions[axis + 1..].iter().product::<usize>());
    let owner = |index: usize| {
        (index / stride % dimensions[axis]).checked_div(share).unwrap_or(count).min(count - 1)
    };
    for piece in 0..count {
        let held = values.iter().enumerate().filter(|(index, _)| owner(*index) == piece);
        let expected: Vec<_> = held.map(|(_, &value)| value).collect();
        let packed = Array { dimensions: vec![expected.len()], strides: vec![1], ..array.clone() };
        let bytes = expected.len() * array.element_bytes();
        assert!(
            packed.values(&data.piece(piece, bytes)) == expected,
            "piece {piece} of {dimensions:?}"
        );
    }
}

#[test]
fn pieces_are_cut_as_documented() {
    use Kind::*;
    let cases = [
        (Forward, &[4, 5][..], 7, INPUT, &[7, 4, 5][..], 0),
        (Forward, &[4, 5], 2, SHUFFLED, &[2, 4, 5], 0),
        (Forward, &[8, 5, 3], 1, INPLACE, &[8, 5, 3], 0),
        (Forward, &[8, 5, 3], 1, SHUFFLED, &[8, 5, 3], 1),
        (RealToComplex, &[7, 6], 1, INPLACE, &[7, 6], 0),
        (RealToComplex, &[7, 6], 1, SHUFFLED, &[7, 6], 0),
        (ComplexToReal, &[7, 12], 1, SHUFFLED, &[7, 7], 1),
        (ComplexToReal, &[20], 1, INPUT, &[11], 0),
        (Forward, &[35], 1, INPUT_SHUFFLED, &[5, 7], 1),
        (Forward, &[35], 1, SHUFFLED, &[7, 5], 1),
        (Forward, &[37], 1, SHUFFLED, &[37], 0),
    ];
    with_many_devices(|| {
        let mut numbers = devices(3);
        numbers.reverse();
        for (kind, lengths, batch, sub_format, dimensions, axis) in cases {
            let case = Case { batch, ..Case::new(kind, lengths) };
            let plan = plan_on(&numbers, &case);
            let data = Descriptor::new(&plan, sub_format);
            assert_eq!((data.sub_format(), &data.inner().devices[..3]), (sub_format, &numbers[..]));
            let values = data.fill(&plan, &case);
            assert_cut(&data, &case.array(Side::Input), &values, dimensions, axis);
        }
    });
}

#[test]
fn sizes_are_upstreams() {
    with_many_devices(|| {
        let cases = [
            (Kind::RealToComplex, INPUT, 6 * 4),
            (Kind::RealToComplex, OUTPUT, 4 * 8),
            (Kind::RealToComplex, INPLACE, 4 * 8),
            (Kind::ComplexToReal, INPLACE, 6 * 8),
        ];
        for (kind, sub_format, row_bytes) in cases {
            let data =
                Descriptor::new(&plan_on(&devices(3), &Case::new(kind, &[8, 6])), sub_format);
            assert_eq!(data.inner().sizes[..4], [2, 2, 4, 0].map(|rows| rows * row_bytes));
        }
    });
}

#[test]
fn a_shuffled_descriptor_alternates_and_a_natural_one_stays() {
    let cases: [(&[usize], [i32; 3]); 3] = [
        (&[9, 8], [INPLACE, INPLACE, INPLACE]),
        (&[9, 8], [SHUFFLED, INPLACE, SHUFFLED]),
        (&[8 * 9], [INPUT_SHUFFLED, SHUFFLED, INPUT_SHUFFLED]),
    ];
    with_many_devices(|| {
        for (lengths, [first, later @ ..]) in cases {
            let case = Case::new(Kind::Forward, lengths);
            let plan = plan_on(&devices(3), &case);
            let data = Descriptor::new(&plan, first);
            let mut expected = data.fill(&plan, &case);
            for sub_format in later {
                succeed!("hipfftXtExecDescriptorC2C", &plan, &data, &data, FORWARD);
                expected = case.expected(&expected);
                assert_eq!(data.sub_format(), sub_format);
                case.assert_close(&data.values(&plan, &case, Side::Output), &expected);
            }
        }
    });
}

#[test]
fn copies_between_devices_convert_the_format() {
    let cases = [
        Case::new(Kind::Forward, &[8 * 9]),
        Case::new(Kind::ComplexToReal, &[5, 7, 6]),
        Case::new(Kind::RealToComplex, &[9, 8]),
    ];
    with_many_devices(|| {
        for case in &cases {
            let plan = plan_on(&devices(3), case);
            let chain = [INPUT, SHUFFLED, INPUT_SHUFFLED, SHUFFLED, INPLACE, INPUT]
                .map(|it| Descriptor::new(&plan, it));
            let values = chain[0].fill(&plan, case);
            for pair in chain.windows(2) {
                succeed!("hipfftXtMemcpy", &plan, &pair[1], &pair[0], BETWEEN_DEVICES);
                assert!(pair[1].values(&plan, case, Side::Input) == values, "{case:?}");
            }
        }
    });
}

/// The library cannot know which side of a real transform the caller's kernels have put there.
#[test]
fn a_copy_between_like_formats_takes_every_byte() {
    with_many_devices(|| {
        let plan = plan_on(&devices(3), &Case::new(Kind::ComplexToReal, &[9, 8]));
        let [from, to] = [INPLACE; 2].map(|format| Descriptor::new(&plan, format));
        let spectrum: Vec<u8> = (0..3 * 5 * 8).collect();
        for &piece in &from.inner().data[..3] {
            succeed!("rosehipMemcpy", piece, &spectrum[..], spectrum.len());
        }
        succeed!("hipfftXtMemcpy", &plan, &to, &from, BETWEEN_DEVICES);
        assert!((0..3).all(|piece| to.piece(piece, spectrum.len()) == spectrum));
    });
}
