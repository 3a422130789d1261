//! Fourier transforms by RustFFT in double precision, and strided arrays to feed the library from.

use half::f16;
use rustfft::FftPlanner;

pub use num_complex::{Complex32, Complex64};
pub use rustfft::FftDirection as Direction;

/// Any number made of these bytes is a NaN.
pub const GAP_BYTE: u8 = 0xff;

/// Transforms every packed array of these lengths in `data`.
pub fn complex(lengths: &[usize], direction: Direction, data: &[Complex64]) -> Vec<Complex64> {
    let mut data = data.to_vec();
    for axis in 0..lengths.len() {
        along_axis(lengths, axis, direction, &mut data);
    }
    data
}

pub fn real_to_complex(lengths: &[usize], data: &[Complex64]) -> Vec<Complex64> {
    let length = lengths[lengths.len() - 1];
    let spectrum = complex(lengths, Direction::Forward, data);
    spectrum.chunks(length).flat_map(|row| &row[..=length / 2]).copied().collect()
}

/// As NumPy does it, Hermitian input or not: the outer axes first, then each row and its mirror.
pub fn complex_to_real(lengths: &[usize], data: &[Complex64]) -> Vec<Complex64> {
    let (&length, outer) = lengths.split_last().expect("there is an axis");
    let halved = [outer, &[length / 2 + 1]].concat();
    let mut data = data.to_vec();
    for axis in 0..outer.len() {
        along_axis(&halved, axis, Direction::Inverse, &mut data);
    }
    let mirrored = |row: &[Complex64], bin: usize| match row.get(bin) {
        Some(value) if bin == 0 || 2 * bin == length => value.re.into(),
        Some(&value) => value,
        None => row[length - bin].conj(),
    };
    let rows = data.chunks(length / 2 + 1);
    let full: Vec<_> = rows.flat_map(|row| (0..length).map(|bin| mirrored(row, bin))).collect();
    complex(&[length], Direction::Inverse, &full).iter().map(|value| value.re.into()).collect()
}

fn along_axis(lengths: &[usize], axis: usize, direction: Direction, data: &mut [Complex64]) {
    let (length, stride) = (lengths[axis], lengths[axis + 1..].iter().product());
    let fft = FftPlanner::new().plan_fft(length, direction);
    let mut line = vec![Complex64::ZERO; length];
    let mut scratch = vec![Complex64::ZERO; fft.get_inplace_scratch_len()];
    for block in data.chunks_mut(length * stride) {
        for first in 0..stride {
            line.iter_mut().zip(block[first..].iter().step_by(stride)).for_each(|(a, b)| *a = *b);
            fft.process_with_scratch(&mut line, &mut scratch);
            block[first..].iter_mut().step_by(stride).zip(&line).for_each(|(a, b)| *a = *b);
        }
    }
}

pub fn scaled(values: &[Complex64], factor: f64) -> Vec<Complex64> {
    values.iter().map(|value| value * factor).collect()
}

/// The L2 norm of the difference over that of `expected`. A NaN anywhere makes it infinite.
pub fn relative_error(actual: &[Complex64], expected: &[Complex64]) -> f64 {
    assert_eq!(actual.len(), expected.len());
    let difference: f64 = actual.iter().zip(expected).map(|(a, b)| (a - b).norm_sqr()).sum();
    let size: f64 = expected.iter().map(Complex64::norm_sqr).sum();
    let error = (difference / size.max(f64::MIN_POSITIVE)).sqrt();
    if error.is_nan() { f64::INFINITY } else { error }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Half,
    Single,
    Double,
}

impl Precision {
    pub fn bytes(self) -> usize {
        match self {
            Self::Half => 2,
            Self::Single => 4,
            Self::Double => 8,
        }
    }

    fn write(self, value: f64, bytes: &mut [u8]) {
        match self {
            Self::Half => bytes.copy_from_slice(&f16::from_f64(value).to_ne_bytes()),
            Self::Single => bytes.copy_from_slice(&(value as f32).to_ne_bytes()),
            Self::Double => bytes.copy_from_slice(&value.to_ne_bytes()),
        }
    }

    fn read(self, bytes: &[u8]) -> f64 {
        match self {
            Self::Half => bytemuck::pod_read_unaligned::<f16>(bytes).into(),
            Self::Single => bytemuck::pod_read_unaligned::<f32>(bytes).into(),
            Self::Double => bytemuck::pod_read_unaligned(bytes),
        }
    }
}

/// How an array lies in memory. Its values travel as packed doubles, slowest dimension first.
#[derive(Clone, Debug)]
pub struct Array {
    pub dimensions: Vec<usize>,
    pub strides: Vec<usize>,
    pub precision: Precision,
    /// 1 for real elements, 2 for complex.
    pub parts: usize,
}

impl Array {
    pub fn element_bytes(&self) -> usize {
        self.parts * self.precision.bytes()
    }

    /// From the first element to the end of the last.
    pub fn bytes(&self) -> usize {
        let axes = self.dimensions.iter().zip(&self.strides);
        let last: usize = axes.map(|(length, stride)| (length - 1) * stride).sum();
        (last + 1) * self.element_bytes()
    }

    /// The offset of each element, in elements.
    pub fn offsets(&self) -> Vec<usize> {
        self.dimensions.iter().zip(&self.strides).fold(vec![0], |outer, (&length, &stride)| {
            let line = |first| (0..length).map(move |index| first + index * stride);
            outer.into_iter().flat_map(line).collect()
        })
    }

    /// Memory of this size with NaN everywhere but at the elements, which are between -1 and 1.
    pub fn random_image(&self, bytes: usize, seed: u64) -> Vec<u8> {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut number = || 2.0 * random.f64() - 1.0;
        let count = self.dimensions.iter().product();
        let values: Vec<_> = (0..count).map(|_| Complex64::new(number(), number())).collect();
        self.image(bytes, &values)
    }

    /// Memory of this size with NaN everywhere but at the elements.
    pub fn image(&self, bytes: usize, values: &[Complex64]) -> Vec<u8> {
        let mut image = vec![GAP_BYTE; bytes];
        let size = self.element_bytes();
        for (offset, value) in self.offsets().into_iter().zip(values) {
            let parts = image[offset * size..][..size].chunks_mut(self.precision.bytes());
            parts.zip([value.re, value.im]).for_each(|(to, part)| self.precision.write(part, to));
        }
        image
    }

    pub fn values(&self, image: &[u8]) -> Vec<Complex64> {
        let size = self.element_bytes();
        let value = |offset: usize| {
            let parts = image[offset * size..][..size].chunks(self.precision.bytes());
            let mut parts = parts.map(|bytes| self.precision.read(bytes));
            Complex64::new(parts.next().unwrap_or(0.0), parts.next().unwrap_or(0.0))
        };
        self.offsets().into_iter().map(value).collect()
    }

    /// Turns the elements into gaps.
    pub fn erase(&self, image: &mut [u8]) {
        let size = self.element_bytes();
        for offset in self.offsets() {
            image[offset * size..][..size].fill(GAP_BYTE);
        }
    }
}

/// The offset of the first byte that is not a gap's.
pub fn first_written(image: &[u8]) -> Option<usize> {
    image.iter().position(|&byte| byte != GAP_BYTE)
}
