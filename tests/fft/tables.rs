//! Each kind of twiddle table, against the system's sine and cosine of double-double angles.

use std::f64::consts::TAU;

use rosehip::fft::{Method, Precision, Table};
use rosehip::gpu::{Device, Stream};
use rosehip_harness::fft::{self, Complex64};

/// exp(-2πi · power / order), to within a rounding.
fn root(power: u64, order: u64) -> Complex64 {
    const TAU_BEYOND_F64: f64 = 2.449_293_598_294_706_4e-16;
    let (power, order) = ((power % order) as f64, order as f64);
    let turns = power / order;
    let turns_beyond = turns.mul_add(-order, power) / order;
    let angle = TAU * turns;
    let angle_beyond = TAU.mul_add(turns, -angle) + TAU * turns_beyond + TAU_BEYOND_F64 * turns;
    let rough = Complex64::cis(-angle);
    rough + rough * Complex64::new(0.0, -angle_beyond)
}

fn entries<T: bytemuck::Pod>(table: &Table, precision: Precision) -> Vec<T> {
    let device = Device::current().unwrap();
    let buffer = table.load(device, precision).unwrap();
    let mut entries = vec![T::zeroed(); buffer.bytes() / size_of::<T>()];
    device.download(Stream::DEFAULT, &mut entries, buffer.address()).unwrap();
    entries
}

/// Single precision must be within one rounding, and double within `double_limit`.
fn check_within(table: &Table, expected: &[Complex64], double_limit: f64) {
    let singles = entries::<[f32; 2]>(table, Precision::Single);
    let singles = singles.iter().map(|&[re, im]| Complex64::new(re.into(), im.into())).collect();
    let doubles: Vec<Complex64> = entries(table, Precision::Double);
    for (actual, limit) in [(singles, f64::from(f32::EPSILON) / 2.0), (doubles, double_limit)] {
        assert_eq!(actual.len(), expected.len(), "{table:?}");
        for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
            assert!((actual - expected).norm() <= limit, "{table:?}[{index}] is {actual}");
        }
    }
}

fn check(table: &Table, expected: impl Iterator<Item = Complex64>) {
    check_within(table, &expected.collect::<Vec<_>>(), 1.5 * f64::EPSILON);
}

#[test]
fn radices_hold_the_powers_of_two_of_each_stage() {
    let stage = |radix: u64, span: u64, powers: &'static [u64]| {
        powers.iter().flat_map(move |r| (0..span).map(move |j| root(r * j, radix * span)))
    };
    let expected = stage(10, 91, &[1, 2, 4, 8]).chain(stage(7, 13, &[1, 2, 4]));
    check(&Table::Radices(vec![(10, 91), (7, 13), (13, 1)]), expected);
}

#[test]
fn the_half_table_holds_a_quarter_turn() {
    check(&Table::Half(1002), (0..=250).map(|k| root(k, 1002)));
}

#[test]
fn the_table_of_roots_holds_a_whole_turn() {
    check(&Table::Roots(44_100), (0..44_100).map(|k| root(k, 44_100)));
}

#[test]
fn the_partial_table_holds_the_product_of_every_two_digits() {
    let products = (0..135).flat_map(|far| (0..8).map(move |near| root(far * near, 1080)));
    check(&Table::Partial { near: 8, far: 135 }, products);
}

#[test]
fn the_large_table_is_exact_at_the_longest_lengths() {
    let order = (1 << 36) - 5;
    let levels = (0..5).flat_map(|level| (0..256).map(move |j| root(j << (8 * level), order)));
    check(&Table::Large(order), levels);
}

#[test]
fn the_chirp_reduces_its_squares_exactly() {
    let (length, padded_length) = (100_003, 200_704);
    check(
        &Table::Chirp { length, padded_length },
        (0..padded_length).map(|n| root(n * n, 2 * length)),
    );
}

#[test]
fn logarithms_undo_the_powers_of_the_primitive_root() {
    assert_eq!(entries::<u32>(&Table::Logarithms(7), Precision::Single), [6, 0, 2, 1, 4, 5, 3]);
}

#[test]
fn spectra_are_those_of_the_filters_with_the_bins_in_rows() {
    let spectrum = |filter: Vec<Complex64>| {
        let bins = fft::complex(&[filter.len()], fft::Direction::Forward, &filter);
        fft::scaled(&bins, 1.0 / filter.len() as f64)
    };
    let rader = spectrum([1, 5, 4, 6, 2, 3].map(|power| root(power, 7)).to_vec());
    let table =
        Table::Spectrum { method: Method::Rader, length: 7, outputs: 7, padded_length: 6, rows: 1 };
    check_within(&table, &rader, 2.0 * f64::EPSILON);

    let chirp = |n: u64| if n < 53 { root(n * n, 106).conj() } else { Complex64::ZERO };
    let bins = spectrum((0..120).map(|n| chirp(n.min(120 - n))).collect());
    let in_rows: Vec<_> = (0..120).map(|at| bins[at / 40 + at % 40 * 3]).collect();
    let table = Table::Spectrum {
        method: Method::Bluestein,
        length: 53,
        outputs: 53,
        padded_length: 120,
        rows: 3,
    };
    check_within(&table, &in_rows, 2.0 * f64::EPSILON);
}
