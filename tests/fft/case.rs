//! One transform, with all that a caller can choose about it, and the check of its result.

use std::sync::atomic::{AtomicUsize, Ordering};

use rosehip_harness::fft::{self, Array, Complex64, Direction, GAP_BYTE, Precision};
use rosehip_harness::{DeviceArray, Word, call, last_error, succeed};

use crate::api::*;

/// On the CPU runtime: guard pages, NaN in new memory, checked alignment and shuffled threads.
pub const HARSH: &[(&str, &str)] = &[("ROSEHIP_CPU_HARSH", "guard=16,nan,align,shuffle=1")];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Forward,
    Backward,
    RealToComplex,
    ComplexToReal,
}

pub const KINDS: [Kind; 4] =
    [Kind::Forward, Kind::Backward, Kind::RealToComplex, Kind::ComplexToReal];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Input,
    Output,
}

#[derive(Clone, Debug)]
pub struct Embedding {
    pub lengths: Vec<usize>,
    pub stride: usize,
    pub distance: usize,
}

#[derive(Clone, Debug)]
pub struct Case {
    pub kind: Kind,
    pub precision: Precision,
    pub lengths: Vec<usize>,
    pub batch: usize,
    pub in_place: bool,
    /// Of the input and the output. Without them the data is packed.
    pub embeddings: Option<[Embedding; 2]>,
    pub scale: f64,
    /// Whether the data is aligned only as far as one real number needs.
    pub is_misaligned: bool,
}

impl Case {
    /// One packed transform in single precision, out of place.
    pub fn new(kind: Kind, lengths: &[usize]) -> Self {
        Self {
            kind,
            precision: Precision::Single,
            lengths: lengths.to_vec(),
            batch: 1,
            in_place: false,
            embeddings: None,
            scale: 1.0,
            is_misaligned: false,
        }
    }

    /// A transform too long for the device to do without a work area.
    pub fn needing_scratch() -> Self {
        let length = if is_on_cpu() { 10_007 } else { 100_003 };
        Self { precision: Precision::Double, ..Self::new(Kind::Forward, &[length]) }
    }

    pub fn is_real(&self, side: Side) -> bool {
        matches!(
            (self.kind, side),
            (Kind::RealToComplex, Side::Input) | (Kind::ComplexToReal, Side::Output)
        )
    }

    pub fn is_complex(&self) -> bool {
        matches!(self.kind, Kind::Forward | Kind::Backward)
    }

    pub fn direction(&self) -> i32 {
        if matches!(self.kind, Kind::Forward | Kind::RealToComplex) { FORWARD } else { BACKWARD }
    }

    /// How many elements a side holds along each axis.
    pub fn held(&self, side: Side) -> Vec<usize> {
        let mut lengths = self.lengths.clone();
        if !self.is_complex() && !self.is_real(side) {
            *lengths.last_mut().unwrap() = self.lengths.last().unwrap() / 2 + 1;
        }
        lengths
    }

    pub fn array(&self, side: Side) -> Array {
        let held = self.held(side);
        let mut padded = held.clone();
        if self.in_place && self.is_real(side) {
            *padded.last_mut().unwrap() = 2 * (held.last().unwrap() / 2 + 1);
        }
        let packed = Embedding { distance: padded.iter().product(), lengths: padded, stride: 1 };
        let embedding = self.embeddings.as_ref().map_or(&packed, |both| &both[side as usize]);
        let stride = |axis| embedding.stride * embedding.lengths[axis..].iter().product::<usize>();
        let distance =
            if embedding.distance == 0 { held[0] * stride(1) } else { embedding.distance };
        Array {
            strides: [distance].into_iter().chain((1..=held.len()).map(stride)).collect(),
            dimensions: [vec![self.batch], held].concat(),
            precision: self.precision,
            parts: if self.is_real(side) { 1 } else { 2 },
        }
    }

    pub fn plan(&self) -> Plan {
        let plan = Plan::create();
        self.make_plan(&plan);
        plan
    }

    pub fn make_plan(&self, plan: &Plan) {
        assert_eq!(plan.set_scale(self.scale), SUCCESS);
        let status = self.try_make_plan(plan);
        assert_eq!(status, SUCCESS, "{}", last_error());
    }

    pub fn try_make_plan(&self, plan: &Plan) -> i32 {
        self.call_with_layout("hipfftXtMakePlanMany", plan, NULL)
    }

    /// The work area that planning would report for each device, and then zeros.
    pub fn work_sizes(&self, plan: &Plan) -> [usize; 64] {
        let mut sizes = [0; 64];
        let status = self.call_with_layout("hipfftXtGetSizeMany", plan, sizes.as_mut_ptr().word());
        assert_eq!(status, SUCCESS, "{}", last_error());
        sizes
    }

    fn call_with_layout(&self, name: &str, plan: &Plan, sizes: u64) -> i32 {
        let (real, complex) = match self.precision {
            Precision::Half => (R_16F, C_16F),
            Precision::Single => (R_32F, C_32F),
            Precision::Double => (R_64F, C_64F),
        };
        let words_of = |side: Side| {
            let embedding = self.embeddings.as_ref().map(|both| &both[side as usize]);
            let [embed, stride, distance] = embedding.map_or([NULL, 1, 0], |it| {
                [it.lengths[..].word(), it.stride.word(), it.distance.word()]
            });
            [embed, stride, distance, if self.is_real(side) { real } else { complex }.word()]
        };
        let head = [plan.word(), self.lengths.len().word(), self.lengths[..].word()];
        let tail = [self.batch.word(), sizes, complex.word()];
        let words = [&head[..], &words_of(Side::Input), &words_of(Side::Output), &tail].concat();
        rosehip_harness::library::call(name, &words)
    }

    pub fn expected(&self, input: &[Complex64]) -> Vec<Complex64> {
        let result = match self.kind {
            Kind::Forward => fft::complex(&self.lengths, Direction::Forward, input),
            Kind::Backward => fft::complex(&self.lengths, Direction::Inverse, input),
            Kind::RealToComplex => fft::real_to_complex(&self.lengths, input),
            Kind::ComplexToReal => fft::complex_to_real(&self.lengths, input),
        };
        fft::scaled(&result, self.scale)
    }

    /// The largest relative L2 error that docs/fft.md allows.
    pub fn tolerance(&self) -> f64 {
        match self.precision {
            Precision::Half => 5e-3,
            Precision::Single if self.lengths.iter().copied().all(is_smooth) => 4e-7,
            Precision::Single => 1.5e-6,
            Precision::Double => 4e-15,
        }
    }

    pub fn assert_close(&self, actual: &[Complex64], expected: &[Complex64]) -> f64 {
        let error = fft::relative_error(actual, expected);
        assert!(error <= self.tolerance(), "the error is {error:.2e} in {self:?}");
        error
    }

    /// Plans, runs and checks. Gives the relative error.
    pub fn check(&self) -> f64 {
        self.check_with(&self.plan())
    }

    pub fn check_with(&self, plan: &Plan) -> f64 {
        let data = Data::new(self);
        data.execute(plan);
        data.verify()
    }
}

/// A case's random input and room for its output, in device memory, with NaN in every gap.
pub struct Data<'a> {
    case: &'a Case,
    input_image: Vec<u8>,
    /// One in place, else two.
    buffers: Vec<DeviceArray<u8>>,
    /// The bytes before the data in each buffer.
    margin: usize,
}

impl<'a> Data<'a> {
    pub fn new(case: &'a Case) -> Self {
        const MARGIN: usize = 256;
        let margin = MARGIN + if case.is_misaligned { case.precision.bytes() } else { 0 };
        // On the CPU runtime a guard page does better than a margin at the end.
        let end_margin = if is_on_cpu() { 0 } else { MARGIN };
        let sizes = [Side::Input, Side::Output].map(|side| case.array(side).bytes() + end_margin);
        let input_bytes = if case.in_place { sizes[0].max(sizes[1]) } else { sizes[0] };
        let seed = (sizes[0] + case.kind as usize) as u64;
        let input_image = case.array(Side::Input).random_image(input_bytes, seed);
        let mut buffers =
            vec![DeviceArray::new(&[&vec![GAP_BYTE; margin], &input_image[..]].concat())];
        if !case.in_place {
            buffers.push(DeviceArray::new(&vec![GAP_BYTE; margin + sizes[1]]));
        }
        Self { case, input_image, buffers, margin }
    }

    pub fn address(&self, side: Side) -> u64 {
        self.buffer(side).at(self.margin)
    }

    pub fn input(&self) -> Vec<Complex64> {
        self.case.array(Side::Input).values(&self.input_image)
    }

    pub fn try_execute(&self, plan: &Plan) -> i32 {
        let (input, output) = (self.address(Side::Input), self.address(Side::Output));
        call!("hipfftXtExec", plan, input, output, self.case.direction())
    }

    pub fn execute(&self, plan: &Plan) {
        assert_eq!(self.try_execute(plan), SUCCESS, "{} in {:?}", last_error(), self.case);
        succeed!("rosehipSynchronize", NULL);
    }

    pub fn is_output_untouched(&self) -> bool {
        fft::first_written(&self.buffer(Side::Output).to_vec()).is_none()
    }

    pub fn verify(&self) -> f64 {
        self.verify_against(&self.case.expected(&self.input()))
    }

    /// Checks the result, the gaps, and that only a complex-to-real transform changed its input.
    pub fn verify_against(&self, expected: &[Complex64]) -> f64 {
        let (case, margin) = (self.case, self.margin);
        let mut images: Vec<_> = self.buffers.iter().map(DeviceArray::to_vec).collect();
        let last = images.len() - 1;
        let actual = case.array(Side::Output).values(&images[last][margin..]);
        if !case.in_place && case.kind != Kind::ComplexToReal {
            assert!(images[0][margin..] == self.input_image, "the input changed in {case:?}");
        }
        case.array(Side::Input).erase(&mut images[0][margin..]);
        case.array(Side::Output).erase(&mut images[last][margin..]);
        for image in &images {
            assert_eq!(fft::first_written(image), None, "a gap was written in {case:?}");
        }
        case.assert_close(&actual, expected)
    }

    fn buffer(&self, side: Side) -> &DeviceArray<u8> {
        &self.buffers[side as usize % self.buffers.len()]
    }
}

/// Whether no prime factor is above 13.
pub fn is_smooth(length: usize) -> bool {
    length == 1
        || (2..=13).any(|factor| length.is_multiple_of(factor) && is_smooth(length / factor))
}

/// Runs `check` on every item, on all cores since most of the time goes into compiling. A failure
/// does not stop the rest, so one run shows them all.
pub fn check_all<T: Sync, R>(items: &[T], check: impl Fn(&T) -> R + Sync) {
    let (next, failures) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let work = || {
        while let Some(item) = items.get(next.fetch_add(1, Ordering::Relaxed)) {
            if std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check(item))).is_err() {
                failures.fetch_add(1, Ordering::Relaxed);
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(work);
        }
    });
    assert_eq!(failures.into_inner(), 0, "failures among {} cases", items.len());
}
