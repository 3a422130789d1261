//! What every generated symbol does. It widens its arguments to words and comes here, so that the
//! 1,800 of them are a few instructions each.

use std::fmt;

use super::arguments::Arguments;
use super::shape::shape;
use super::types::{hipblasHandle_t, hipblasStatus_t};
use super::{handle, recorded};
use crate::abi::guard::guard;
use crate::blas::Result;
use crate::blas::data_type::DataType;
use crate::blas::operands::Form;
use crate::profile;
use crate::recording::trace;

/// The size of a symbol's integers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Width {
    Bits32,
    Bits64,
}

pub struct Symbol {
    pub name: &'static str,
    /// The C names of the words, with commas between. A pointer's starts with a star.
    pub parameters: &'static str,
    pub data_type: DataType,
    pub form: Form,
    pub width: Width,
    /// Reads the routine's parameters, and calls it.
    pub routine: fn(&mut Arguments) -> Result<()>,
}

impl Symbol {
    /// # Safety
    /// `words` are this symbol's arguments, from a C caller that keeps its contract.
    pub unsafe fn call(&self, handle: hipblasHandle_t, words: &[i64]) -> hipblasStatus_t {
        guard(Shown { symbol: self, words }, || {
            let handle = handle::find(handle).ok();
            let call = handle.as_ref().map(|handle| handle.context.call());
            // SAFETY: our own caller's promise.
            let mut arguments = unsafe { Arguments::new(self, call.as_ref(), words) };
            profile::shape(|| shape(self, words));
            trace::begin_call();
            (self.routine)(&mut arguments)?;
            call.as_ref().inspect(|call| recorded::note(self, call, words));
            Ok(())
        })
    }
}

struct Shown<'a> {
    symbol: &'a Symbol,
    words: &'a [i64],
}

impl fmt::Display for Shown<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let show = |(name, word): (&str, &i64)| match name.strip_prefix('*') {
            Some(name) => format!("{name}={word:#x}"),
            None => format!("{name}={word}"),
        };
        let arguments: Vec<_> =
            self.symbol.parameters.split(',').zip(self.words).map(show).collect();
        write!(formatter, "{}({})", self.symbol.name, arguments.join(", "))
    }
}
