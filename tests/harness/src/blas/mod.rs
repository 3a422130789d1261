//! Calls a BLAS routine in every form that upstream has, and checks what it did.
//!
//! A test lists the arguments once, in the order of the C prototype, with [`BatchCount`] where the
//! batched forms have it. An [`Operand`] brings its own increment or leading dimension and stride:
//!
//! ```text
//! let y = Operand::vector(S, &ys, -2).becoming(&sums, tolerance);
//! check("Saxpy", &arguments![n, Operand::scalar(S, alpha), Operand::vector(S, &xs, 1), y, BatchCount]);
//! ```

pub mod constants;
pub mod dense;
mod element;
mod form;
mod operand;
mod placed;
mod products;

pub use element::{Element, Values, random_matrices};
pub use form::{Batching, Form};
pub use num_complex::Complex64;
pub use operand::Operand;
pub use products::{operated, product};

use crate::{Word, library, succeed};
use constants::{POINTER_MODE_DEVICE, POINTER_MODE_HOST, SUCCESS};
use placed::Placed;

/// Stands for the batch count, in the forms that have one.
#[derive(Clone, Copy)]
pub struct BatchCount;

#[derive(Clone)]
pub enum Argument {
    Integer(i64),
    /// The number of the operands' members.
    Members,
    /// A batch count of the test's choosing. Forms that take none are left out.
    Count(i64),
    /// An enum whose value differs between the two ABIs: ROCm 6's, then ROCm 7's.
    ByAbi(i64, i64),
    Operand(Operand),
}

#[macro_export]
macro_rules! arguments {
    ($($argument:expr),* $(,)?) => {
        [$($crate::blas::Argument::from($argument.clone())),*]
    };
}

pub struct Handle(u64);

impl Handle {
    pub fn create() -> Self {
        let mut handle = 0u64;
        succeed!("hipblasCreate", &mut handle);
        Self(handle)
    }
}

impl Word for &Handle {
    fn word(self) -> u64 {
        self.0
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        crate::call!("hipblasDestroy", self.0);
    }
}

/// Calls every form of `routine`, such as "Sgemv" or "GemmEx", in both pointer modes. Each must
/// succeed, leave its outputs as they expect, and change no other byte.
pub fn check(routine: &str, arguments: &[Argument]) {
    for form in Form::all_of(routine) {
        for pointer_mode in [POINTER_MODE_HOST, POINTER_MODE_DEVICE] {
            check_form(&form, pointer_mode, arguments, SUCCESS);
        }
    }
}

/// As [`check`], but only the batched form with strides, or else the first: for sweeps of sizes.
pub fn check_once(routine: &str, arguments: &[Argument]) {
    let forms = Form::all_of(routine);
    let strided = forms.iter().find(|form| form.batching == Batching::Strided);
    check_form(strided.unwrap_or(&forms[0]), POINTER_MODE_HOST, arguments, SUCCESS);
}

/// As [`check`], in host pointer mode, for a call that must give `status`.
pub fn check_status(routine: &str, arguments: &[Argument], status: i32) {
    let needs_batch = arguments.iter().any(|argument| matches!(argument, Argument::Count(_)));
    for form in Form::all_of(routine) {
        if !needs_batch || form.batching != Batching::Plain {
            check_form(&form, POINTER_MODE_HOST, arguments, status);
        }
    }
}

pub fn check_form(form: &Form, pointer_mode: i32, arguments: &[Argument], status: i32) {
    let handle = Handle::create();
    let call = Prepared::new(form, pointer_mode, arguments);
    assert_eq!(call.call(&handle), status, "{}: {}", call.label, crate::last_error());
    succeed!("rosehipSynchronize", 0);
    call.verify();
}

/// A call with its operands in place, for tests that choose the handle, the stream and the moment.
pub struct Prepared {
    symbol: String,
    label: String,
    pointer_mode: i32,
    words: Vec<u64>,
    operands: Vec<Placed>,
}

impl Prepared {
    pub fn new(form: &Form, pointer_mode: i32, arguments: &[Argument]) -> Self {
        let members = |argument: &Argument| match argument {
            Argument::Operand(operand) => operand.members(),
            _ => 1,
        };
        let members = arguments.iter().map(members).max().unwrap_or(1);
        let (mut words, mut operands, mut integers) = (Vec::new(), Vec::new(), Vec::new());
        for argument in arguments {
            match *argument {
                Argument::Members | Argument::Count(_) if form.batching == Batching::Plain => {}
                Argument::Members => words.push(members as u64),
                Argument::ByAbi(older, newer) => words.push(form.by_abi(older, newer) as u64),
                Argument::Integer(value) | Argument::Count(value) => {
                    words.push(value as u64);
                    integers.push(value);
                }
                Argument::Operand(ref operand) => {
                    operands.push(Placed::new(operand, form, pointer_mode, &mut words));
                }
            }
        }
        let label = format!("{} with {integers:?} in pointer mode {pointer_mode}", form.symbol);
        Self { symbol: form.symbol.clone(), label, pointer_mode, words, operands }
    }

    pub fn call(&self, handle: &Handle) -> i32 {
        succeed!("hipblasSetPointerMode", handle, self.pointer_mode);
        self.call_on(handle.0)
    }

    /// Leaves the pointer mode as it is, so the handle can be any word.
    pub fn call_on(&self, handle: u64) -> i32 {
        library::call(&self.symbol, &[&[handle], &self.words[..]].concat())
    }

    /// Checks every operand. The call's stream must have finished.
    pub fn verify(&self) {
        for (position, operand) in self.operands.iter().enumerate() {
            operand.verify(&format!("{}, operand {position}", self.label));
        }
    }

    /// The members of the call's `position`-th operand, as they are now.
    pub fn values(&self, position: usize) -> Vec<Values> {
        self.operands[position].values()
    }
}

macro_rules! integer_arguments {
    ($($integer:ty),*) => {
        $(impl From<$integer> for Argument {
            fn from(value: $integer) -> Self {
                Self::Integer(value as i64)
            }
        })*
    };
}
integer_arguments!(i32, i64, usize);

impl From<BatchCount> for Argument {
    fn from(_: BatchCount) -> Self {
        Self::Members
    }
}

impl From<Operand> for Argument {
    fn from(operand: Operand) -> Self {
        Self::Operand(operand)
    }
}

impl From<Element> for Argument {
    fn from(element: Element) -> Self {
        let (older, newer) = element.type_enums();
        Self::ByAbi(older, newer)
    }
}

/// Each of `firsts` with each of `seconds`.
pub fn every<A: Clone, B: Clone>(
    firsts: impl IntoIterator<Item = A>,
    seconds: impl IntoIterator<Item = B> + Clone,
) -> Vec<(A, B)> {
    let with_each =
        |first: A| seconds.clone().into_iter().map(move |second| (first.clone(), second));
    firsts.into_iter().flat_map(with_each).collect()
}
