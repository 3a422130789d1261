//! The C boundary. An export converts its arguments, makes one call and maps the result.
//!
//! Every export is `unsafe` for the same reason: its pointers must be what the upstream library's
//! documentation asks for. Null ones, stale handles and integers that are no enumerator are not
//! among those promises; they get a status.

#![allow(non_camel_case_types, non_snake_case)]
#![allow(clippy::missing_safety_doc, clippy::too_many_arguments, clippy::upper_case_acronyms)]

mod blas;
mod fft;
mod float_mode;
mod guard;
mod handles;
mod hip_types;
mod rosehip;
mod unchecked;

pub use blas::recorded::rehearse as rehearse_blas;
