//! FFT cases: forward but for complex-to-real, planned by `XtMakePlanMany`.

use std::cmp::Ordering;
use std::f64::consts::TAU;
use std::ops::Range;
use std::ptr::null_mut;

use anyhow::{Result, ensure};
use num_complex::Complex64;
use rayon::prelude::*;
use rustfft::{Fft, FftDirection, FftPlannerScalar};

use super::arrays::{Arrays, Operand, Role};
use super::case::{Prepared, Problem, choose, ensure_addressable, parse_size, parse_sizes};
use super::check::Check;
use super::element::Scalar::{Double, Half, Single};
use super::element::{Element, Scalar};
use super::pieces::Pieces;
use super::random::{Random, sample};
use crate::library::{Dialect, Function, Library, Owned, call};

const INPUT: usize = 0;
const OUTPUT: usize = 1;
const MOST_DEVICES: usize = 64;

/// The reference computes lines of the output, each at the cost of reading one transform's input.
/// It takes as many as this number of reads allows, within `CHECKED_LINES`.
const REFERENCE_READS: usize = 1 << 22;
const CHECKED_LINES: Range<usize> = 4..64;
const CHECKED_POINTS_PER_LINE: usize = 2048;

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Packed,
    /// Packed, but that real lines are padded to hold their spectra.
    InPlace,
    /// The batch is the fastest axis.
    Interleaved,
    Pieces(Pieces),
}

#[derive(Clone)]
pub struct FftProblem {
    input: Element,
    output: Element,
    /// Slowest axis first.
    lengths: Vec<usize>,
    batch: usize,
    layout: Layout,
}

impl FftProblem {
    pub fn parse(kind: &str, dims: &str, batch: &str, layout: &str) -> Result<Self> {
        let kinds = [
            ("c2c", (Single.complex(), Single.complex())),
            ("r2c", (Single.real(), Single.complex())),
            ("c2r", (Single.complex(), Single.real())),
            ("z2z", (Double.complex(), Double.complex())),
            ("d2z", (Double.real(), Double.complex())),
            ("z2d", (Double.complex(), Double.real())),
            ("h2h", (Half.complex(), Half.complex())),
        ];
        let layouts = [
            ("packed", Layout::Packed),
            ("interleaved", Layout::Interleaved),
            ("in-place", Layout::InPlace),
        ];
        let (input, output) = choose("type", kind, &kinds)?;
        let (lengths, batch) = (parse_sizes(dims)?, parse_size(batch)?);
        ensure!(lengths.len() <= 3, "a transform has one to three axes, not {}", lengths.len());
        ensure_addressable(lengths.iter().copied().chain([batch]))?;
        let layout = match layout.split_once('-') {
            Some((count, format)) if count.starts_with(char::is_numeric) => {
                Layout::Pieces(Pieces::parse(count, format)?)
            }
            _ => choose("layout", layout, &layouts)?,
        };
        Ok(Self { input, output, lengths, batch, layout })
    }

    fn is_inverse(&self) -> bool {
        !self.output.is_complex()
    }

    fn last_length(&self) -> usize {
        self.lengths[self.lengths.len() - 1]
    }

    fn outer_lengths(&self) -> &[usize] {
        &self.lengths[..self.lengths.len() - 1]
    }

    /// The lines along the last axis in one transform.
    fn lines(&self) -> usize {
        self.outer_lengths().iter().product()
    }

    /// The elements that one line holds on the side made of `element`.
    fn line_length(&self, element: Element) -> usize {
        let is_half_spectrum = element.is_complex() && self.input != self.output;
        if is_half_spectrum { self.last_length() / 2 + 1 } else { self.last_length() }
    }

    /// The elements from one line to the next.
    fn line_pitch(&self, element: Element) -> usize {
        let is_padded = self.layout == Layout::InPlace && !element.is_complex();
        if is_padded { 2 * (self.last_length() / 2 + 1) } else { self.line_length(element) }
    }

    /// The steps between a transform's elements, and between transforms.
    fn stride_and_distance(&self, element: Element) -> (usize, usize) {
        match self.layout {
            Layout::Interleaved => (self.batch, 1),
            _ => (1, self.lines() * self.line_pitch(element)),
        }
    }

    /// Where a line lies, as a function of the position along it.
    fn locate(&self, side: Element, member: usize, line: usize) -> impl Fn(usize) -> usize + use<> {
        let (stride, distance) = self.stride_and_distance(side);
        let first = member * distance + line * self.line_pitch(side) * stride;
        move |position| first + position * stride
    }

    /// A line's index along each outer axis, with that axis's length, fastest axis first.
    fn coordinates(&self, mut line: usize) -> impl Iterator<Item = (usize, usize)> {
        self.outer_lengths().iter().rev().map(move |&length| {
            let coordinate = line % length;
            line /= length;
            (coordinate, length)
        })
    }

    /// The line at the opposite frequency on every outer axis.
    fn mirror(&self, line: usize) -> usize {
        let step = |(mirror, stride), (coordinate, length)| {
            (mirror + (length - coordinate) % length * stride, stride * length)
        };
        self.coordinates(line).fold((0, 1), step).0
    }

    /// Random, except that a spectrum must be that of real data: vendors define nothing else.
    fn input_line(&self, member: usize, line: usize) -> impl Fn(usize) -> Complex64 {
        let (random, index) =
            (Random::new(self.input, INPUT), self.locate(self.input, member, line));
        let (is_spectrum, length) = (self.is_inverse(), self.last_length());
        move |position| {
            let value = random.at(index(position));
            if !is_spectrum || (position != 0 && 2 * position != length) {
                return value;
            }
            let mirror = self.mirror(line);
            match mirror.cmp(&line) {
                Ordering::Less => {
                    random.at(self.locate(self.input, member, mirror)(position)).conj()
                }
                Ordering::Equal => value.re.into(),
                Ordering::Greater => value,
            }
        }
    }

    fn input_value_at(&self, index: usize) -> Complex64 {
        let (stride, distance) = self.stride_and_distance(self.input);
        let (member, length) = (index / distance % self.batch, self.line_length(self.input));
        let element = (index - member * distance) / stride;
        self.input_line(member, element / length)(element % length)
    }

    /// What input `lines` add to output line `target` along the outer axes, summed pairwise.
    fn outer_sum(&self, member: usize, lines: Range<usize>, target: usize) -> Vec<Complex64> {
        if lines.len() > 1 {
            let middle = lines.start.midpoint(lines.end);
            let (mut sum, rest) = rayon::join(
                || self.outer_sum(member, lines.start..middle, target),
                || self.outer_sum(member, middle..lines.end, target),
            );
            sum.iter_mut().zip(rest).for_each(|(sum, term)| *sum += term);
            return sum;
        }
        let turns: f64 = (self.coordinates(lines.start).zip(self.coordinates(target)))
            .map(|((from, length), (to, _))| (from * to % length) as f64 / length as f64)
            .sum();
        let weight =
            Complex64::cis(f64::from(self.exponent_sign()) * TAU * (turns - turns.round()));
        let input = self.input_line(member, lines.start);
        (0..self.line_length(self.input)).map(|position| weight * input(position)).collect()
    }

    /// Sampled elements of one output line, with their indices in the output.
    fn reference_line(
        &self,
        member: usize,
        line: usize,
        fft: &dyn Fft<f64>,
    ) -> Vec<(usize, Complex64)> {
        let mut values = self.outer_sum(member, 0..self.lines(), line);
        for position in values.len()..self.last_length() {
            values.push(values[self.last_length() - position].conj());
        }
        fft.process(&mut values);
        let index = self.locate(self.output, member, line);
        let positions = sample(self.line_length(self.output), CHECKED_POINTS_PER_LINE);
        positions.into_iter().map(|position| (index(position), values[position])).collect()
    }

    /// Also the value of the interface's `direction`.
    fn exponent_sign(&self) -> i32 {
        if self.is_inverse() { 1 } else { -1 }
    }

    /// `Handle` is a pointer in hipFFT and an `int` in cuFFT.
    fn plan<'a, Handle: Copy + Default + 'a>(
        &self,
        function: impl Fn(&str) -> Result<Function>,
        arrays: &Arrays,
    ) -> Result<Prepared<'a>> {
        let (make, execute) = (function("XtMakePlanMany")?, function("XtExec")?);
        let plan = Owned::<Handle>::create(function("Create")?, function("Destroy")?)?;
        let scratch_bytes = self.make_plan(make, plan.handle())?;
        let (input, output) = (arrays.address(INPUT), arrays.address(OUTPUT));
        let direction = self.exponent_sign();
        // SAFETY: these are XtExec's parameters, and the arrays have the planned layout.
        let call = move || unsafe { call!(execute, plan.handle(), input, output, direction) };
        Ok(Prepared { call: Box::new(call), scratch_bytes: Some(scratch_bytes) })
    }

    /// Gives the size of the first device's work area.
    fn make_plan<Handle: Copy>(&self, make: Function, plan: Handle) -> Result<usize> {
        let mut lengths: Vec<i64> = self.lengths.iter().map(|&length| length as i64).collect();
        let mut extents = [self.input, self.output].map(|side| {
            let extents = self.outer_lengths().iter().copied().chain([self.line_length(side)]);
            extents.map(|extent| extent as i64).collect::<Vec<_>>()
        });
        let [input_embed, output_embed] = match self.layout {
            Layout::Packed | Layout::InPlace | Layout::Pieces(_) => [null_mut(); 2],
            Layout::Interleaved => extents.each_mut().map(|extents| extents.as_mut_ptr()),
        };
        let (input_stride, input_distance) = self.stride_and_distance(self.input);
        let (output_stride, output_distance) = self.stride_and_distance(self.output);
        let mut scratch_bytes = [0usize; MOST_DEVICES];
        // SAFETY: these are XtMakePlanMany's parameters, and each list has an entry per axis.
        unsafe {
            call! {
                make, plan, lengths.len() as i32, lengths.as_mut_ptr(),
                input_embed, input_stride as i64, input_distance as i64, self.input.data_type(),
                output_embed, output_stride as i64, output_distance as i64, self.output.data_type(),
                self.batch as i64, scratch_bytes.as_mut_ptr(),
                self.input.scalar.complex().data_type()
            }
        }?;
        Ok(scratch_bytes[0])
    }
}

/// The error that rounding explains in a transform of this many points.
pub fn tolerance(scalar: Scalar, points: usize) -> f64 {
    scalar.epsilon() * (4.0 + (points as f64).log2())
}

impl Problem for FftProblem {
    fn operands(&self) -> Vec<Operand> {
        let operand = |element, role| {
            Operand::new(element, self.batch * self.lines() * self.line_pitch(element), role)
        };
        let is_in_place = self.layout == Layout::InPlace;
        let input = if self.is_inverse() {
            let problem = self.clone();
            operand(self.input, Role::Clobbered).computed(move |at| problem.input_value_at(at))
        } else {
            operand(self.input, if is_in_place { Role::Clobbered } else { Role::Input })
        };
        let output_role = if is_in_place { Role::OutputInPlace } else { Role::Output };
        vec![input, operand(self.output, output_role)]
    }

    fn prepare<'a>(&'a self, library: &'a Library, arrays: &'a Arrays) -> Result<Prepared<'a>> {
        let named = |prefix| move |name: &str| library.function(&format!("{prefix}{name}"));
        if let Layout::Pieces(pieces) = self.layout {
            let data = [INPUT, OUTPUT].map(|operand| arrays.address(operand));
            let make = |plan| self.make_plan(named("hipfft")("XtMakePlanMany")?, plan).map(drop);
            return pieces.prepare(library, arrays.device, data, self.exponent_sign(), make);
        }
        match library.dialect {
            Dialect::Hip => self.plan::<usize>(named("hipfft"), arrays),
            Dialect::Cuda => self.plan::<i32>(named("cufft"), arrays),
        }
    }

    fn check(&self) -> Check {
        let direction =
            if self.is_inverse() { FftDirection::Inverse } else { FftDirection::Forward };
        let fft = FftPlannerScalar::new().plan_fft(self.last_length(), direction);
        let points = self.lines() * self.last_length();
        let count = (REFERENCE_READS / points).clamp(CHECKED_LINES.start, CHECKED_LINES.end);
        let expected = (sample(self.batch * self.lines(), count).into_par_iter())
            .flat_map_iter(|at| self.reference_line(at / self.lines(), at % self.lines(), &*fft))
            .collect();
        let tolerance = tolerance(self.output.scalar, points);
        let check = Check::of_samples(OUTPUT, expected, (points as f64).sqrt(), tolerance);
        // A library may leave anything in the padding.
        let is_padded = self.line_pitch(self.output) != self.line_length(self.output);
        Check { unique_result: check.unique_result.filter(|_| !is_padded), ..check }
    }
}
