//! The transform of an axis that stays cut, as a matrix: transform its columns, twiddle, transform
//! its rows, and read it transposed.
//!
//! Real columns give only the upper half of the rows. The other half mirrors them, so each part
//! makes those bins by itself, and the data is never larger than the caller's.

use super::distribution::{Brick, Distribution, Fold, length};
use super::pointwise::{Pointwise, Whole};
use super::route::Route;
use super::step::Action;
use crate::fft::{Kind, Side};

/// The axis as rows × columns. The result is read as columns × rows.
#[derive(Clone, Copy)]
struct Matrix {
    axis: usize,
    rows: u64,
    columns: u64,
}

impl Route<'_> {
    /// `factors` are those of the axis's length, the smaller first.
    pub(super) fn four_step(
        &mut self,
        axis: usize,
        whole: Whole,
        (short, long): (u64, u64),
        output: &Distribution,
    ) {
        let real_matrix = Matrix { axis, rows: long, columns: short };
        match whole.kind {
            Kind::RealToComplex => self.real_to_complex(real_matrix, whole),
            Kind::ComplexToReal => self.complex_to_real(real_matrix, whole),
            Kind::Complex => {
                let [first, last] = [&self.current, output].map(|it| self.usable_fold(it, axis));
                let columns = first.or(last.map(|rows| whole.length / rows)).unwrap_or(long);
                self.complex(Matrix { axis, rows: whole.length / columns, columns }, whole, output);
            }
        }
    }

    /// The length of the rows of a shuffled format that the transform can work in.
    fn usable_fold(&self, distribution: &Distribution, axis: usize) -> Option<u64> {
        let is_usable = |fold: &Fold| fold.axis == axis && !self.shares.is_lopsided(distribution);
        distribution.fold.filter(is_usable).map(|fold| fold.columns)
    }

    fn complex(&mut self, matrix: Matrix, whole: Whole, output: &Distribution) {
        let Matrix { axis, rows, columns } = matrix;
        let bytes = self.current.element_bytes;
        if self.usable_fold(&self.current, axis).is_none() {
            self.exchange(self.whole_columns(Fold { axis, columns }, rows, bytes));
        }
        self.push(Action::along(axis, Kind::Complex), self.current.clone());
        self.exchange(match self.usable_fold(output, axis) == Some(rows) {
            true => output.transposed(columns).repacked(bytes, |_| {}),
            false => self.whole_rows(Fold { axis, columns }, rows, bytes),
        });
        self.twiddle_and_transform_rows(matrix, whole);
    }

    fn real_to_complex(&mut self, matrix: Matrix, whole: Whole) {
        let Matrix { axis, rows, columns } = matrix;
        let (fold, bytes) = (Fold { axis, columns }, self.shape.element_bytes(Side::Output));
        self.exchange(self.whole_columns(fold, rows, self.current.element_bytes));
        let upper_half = self.whole_columns(fold, matrix.upper_rows(), bytes);
        self.push(Action::along(axis, whole.kind), upper_half);
        self.exchange(self.whole_rows(fold, matrix.upper_rows(), bytes));
        self.twiddle_and_transform_rows(matrix, whole);
        self.push(Action::Pointwise(Pointwise::Mirror, whole), matrix.mirrored(&self.current));
        self.current = matrix.as_half_spectrum(&self.current);
    }

    fn complex_to_real(&mut self, matrix: Matrix, whole: Whole) {
        let Matrix { axis, rows, columns } = matrix;
        let (fold, bytes) = (Fold { axis, columns }, self.current.element_bytes);
        let by_rows = self.whole_rows(fold, matrix.upper_rows(), bytes);
        let spectrum = by_rows.transposed(rows).repacked(bytes, |_| {});
        let mirrored = matrix.mirrored(&spectrum);
        self.exchange(matrix.as_half_spectrum(&mirrored));
        self.current = mirrored;
        self.push(Action::Pointwise(Pointwise::Unmirror, whole), spectrum);
        self.current = self.current.transposed(columns);
        self.push(Action::along(axis + 1, Kind::Complex), by_rows);
        self.exchange(self.whole_columns(fold, matrix.upper_rows(), bytes));
        self.push(Action::Pointwise(Pointwise::Twiddle, whole), self.current.clone());
        let reals = self.whole_columns(fold, rows, self.shape.element_bytes(Side::Output));
        self.push(Action::along(axis, whole.kind), reals);
    }

    fn twiddle_and_transform_rows(&mut self, matrix: Matrix, whole: Whole) {
        let result = self.current.transposed(matrix.rows);
        let result = result.repacked(result.element_bytes, |_| {});
        self.push(Action::Pointwise(Pointwise::Twiddle, whole), self.current.clone());
        self.push(Action::along(matrix.axis + 1, Kind::Complex), result.transposed(matrix.columns));
        self.current = result;
    }
}

impl Matrix {
    /// How many rows the transform of real columns has.
    fn upper_rows(self) -> u64 {
        self.rows / 2 + 1
    }

    /// Room for the top of each of the spectrum's columns, and below that for its mirror image's.
    fn mirrored(self, spectrum: &Distribution) -> Distribution {
        let top = self.columns / 2 + 1;
        spectrum.repacked(spectrum.element_bytes, |region| region[self.axis] = 0..2 * top)
    }

    /// The same memory, as the boxes of the half spectrum that it holds.
    fn as_half_spectrum(self, mirrored: &Distribution) -> Distribution {
        let Self { axis, rows, .. } = self;
        let halves = |brick: &Brick| {
            let (top, own) = (length(&brick.region[axis]) / 2, &brick.region[axis + 1]);
            let mut direct = brick.clone();
            direct.region[axis] = 0..top;
            let mut images = direct.clone();
            images.offset += top * brick.strides[axis];
            images.region[axis + 1] = rows + 1 - own.end..rows + 1 - own.start;
            // The first column is its own image, as is the middle one.
            let mut distinct = images.region.clone();
            let start = distinct[axis + 1].start.max(self.upper_rows());
            distinct[axis + 1] = start..distinct[axis + 1].end.min(rows).max(start);
            [direct, images.narrowed(distinct)]
        };
        let bricks = mirrored.bricks.iter().flat_map(halves);
        Distribution {
            fold: mirrored.fold,
            ..Distribution::of_bricks(bricks, mirrored.element_bytes)
        }
    }
}
