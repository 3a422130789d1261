//! Turns a symbol's words into a routine's parameters, once for each role.

use super::recorded;
use super::symbol::{Symbol, Width};
use crate::blas::call::{Call, PointerMode};
use crate::blas::data_type::DataType;
use crate::blas::operands::{Addressing, Array, Batch, Form, Matrix, Pointer, Vector};
use crate::blas::scalar::Scalar;
use crate::blas::{Error, Result};
use crate::gpu::{Address, HostPointer};
use crate::recording;

/// What a pointer points to: the aliases of `blas::roles`, as the generator passes them on.
#[derive(Clone, Copy)]
pub enum Element {
    /// The instance's type.
    Own,
    Real,
    Ints,
    Indices,
    Typed,
}

pub struct Arguments<'a> {
    symbol: &'a Symbol,
    call: Option<&'a Call<'a>>,
    words: std::slice::Iter<'a, i64>,
    /// An enumerator that no routine can use. Upstream refuses it only after the handle.
    senseless: Option<&'static str>,
    origin: Origin,
}

enum Origin {
    Caller,
    /// A caller that is being recorded, with the host's scalars that have been read so far.
    RecordedCaller(Vec<(Address, Scalar)>),
    /// A recording. Its pointers lead nowhere, so it gives the values of the host's scalars.
    Rehearsal(Vec<(Address, f64)>),
}

pub trait Role: Sized {
    /// Takes the words that the generator has given this role.
    fn read(arguments: &mut Arguments, element: Element) -> Result<Self>;
}

impl<'a> Arguments<'a> {
    /// # Safety
    /// `words` are the arguments of `symbol`, from a C caller that keeps its contract.
    pub unsafe fn new(symbol: &'a Symbol, call: Option<&'a Call<'a>>, words: &'a [i64]) -> Self {
        let mut origin = Origin::Caller;
        if recording::is_on() {
            // Any launches so far were an earlier call's.
            recording::take_launched();
            origin = Origin::RecordedCaller(Vec::new());
        }
        Self { symbol, call, words: words.iter(), senseless: None, origin }
    }

    pub fn rehearsed(
        symbol: &'a Symbol,
        call: &'a Call<'a>,
        words: &'a [i64],
        scalars: Vec<(Address, f64)>,
    ) -> Self {
        let origin = Origin::Rehearsal(scalars);
        Self { symbol, call: Some(call), words: words.iter(), senseless: None, origin }
    }

    /// Adds a call that has succeeded to the recording, if there is one.
    pub fn record(&self, words: &[i64]) {
        if let (Origin::RecordedCaller(scalars), Some(call)) = (&self.origin, self.call) {
            recording::note_call(call.device, || {
                recorded::format(self.symbol, call, words, scalars)
            });
        }
    }

    pub fn read<R: Role>(&mut self, element: Element) -> Result<R> {
        R::read(self, element)
    }

    /// An array that is no table in any form.
    pub fn read_flat(&mut self, element: Element) -> Result<Array> {
        let array: Array = self.read(element)?;
        let is_table = array.addressing == Addressing::Table;
        Ok(if is_table { Array { addressing: Addressing::Strided(0), ..array } } else { array })
    }

    /// Ends the reading.
    pub fn call(&self) -> Result<&'a Call<'a>> {
        let call = self.call.ok_or(Error::NotInitialized)?;
        self.senseless.map_or(Ok(call), |why| Err(Error::InvalidValue(why)))
    }

    pub fn word(&mut self) -> i64 {
        *self.words.next().expect("the generator gives each role its words")
    }

    /// Notes an enumerator that makes no sense, and gives a value that is never used in its place.
    pub fn senseless<T>(&mut self, why: &'static str, placeholder: T) -> T {
        self.senseless = Some(why);
        placeholder
    }

    fn host_scalar(&mut self, data_type: DataType, pointer: HostPointer) -> Scalar {
        let scalar = Scalar::on_host(data_type, pointer);
        match &mut self.origin {
            Origin::Caller => {}
            Origin::RecordedCaller(scalars) => scalars.push((pointer.address(), scalar)),
            Origin::Rehearsal(values) => {
                let known = values.iter().find(|&&(address, _)| address == pointer.address());
                return known.map_or(scalar, |&(_, value)| Scalar::constant(data_type, value));
            }
        }
        scalar
    }

    fn array_at(&mut self, pointer: Pointer) -> Array {
        let addressing = match self.symbol.form {
            Form::Plain => Addressing::Strided(0),
            Form::Batched => Addressing::Table,
            Form::StridedBatched => Addressing::Strided(self.word()),
        };
        Array { data_type: pointer.data_type, addressing, base: pointer.on_host, offset: 0 }
    }

    /// An array, and the increment or leading dimension that comes before its stride.
    fn array_with_step(&mut self, element: Element) -> Result<(Array, i64)> {
        let pointer = self.read(element)?;
        let step = self.word();
        Ok((self.array_at(pointer), step))
    }
}

impl Role for i64 {
    fn read(arguments: &mut Arguments, _: Element) -> Result<Self> {
        Ok(arguments.word())
    }
}

impl Role for Batch {
    fn read(arguments: &mut Arguments, _: Element) -> Result<Self> {
        let form = arguments.symbol.form;
        Ok(Self { count: if form == Form::Plain { 1 } else { arguments.word() }, form })
    }
}

impl Role for Pointer {
    fn read(arguments: &mut Arguments, element: Element) -> Result<Self> {
        let address = Address::of(arguments.word() as *const u8);
        let Symbol { data_type, width, .. } = *arguments.symbol;
        let data_type = match element {
            Element::Own => data_type,
            Element::Real => data_type.real(),
            Element::Indices if width == Width::Bits64 => DataType::I64,
            Element::Indices | Element::Ints => DataType::I32,
            Element::Typed => arguments.read(Element::Own)?,
        };
        let on_host = match arguments.origin {
            Origin::Rehearsal(_) => HostPointer::imaginary(address),
            // SAFETY: the promise made to `Arguments::new`.
            _ => unsafe { HostPointer::new(address) },
        };
        Ok(Self { data_type, on_host })
    }
}

impl Role for Scalar {
    fn read(arguments: &mut Arguments, element: Element) -> Result<Self> {
        let Pointer { data_type, on_host } = arguments.read(element)?;
        Ok(match arguments.call.map(|call| call.settings.pointer_mode) {
            Some(PointerMode::Host) => arguments.host_scalar(data_type, on_host),
            _ => Self::on_device(data_type, on_host.address()),
        })
    }
}

impl Role for Array {
    fn read(arguments: &mut Arguments, element: Element) -> Result<Self> {
        let pointer = arguments.read(element)?;
        Ok(arguments.array_at(pointer))
    }
}

impl Role for Vector {
    fn read(arguments: &mut Arguments, element: Element) -> Result<Self> {
        let (data, increment) = arguments.array_with_step(element)?;
        Ok(Self { data, increment })
    }
}

impl Role for Matrix {
    fn read(arguments: &mut Arguments, element: Element) -> Result<Self> {
        let (data, leading_dimension) = arguments.array_with_step(element)?;
        Ok(Self { data, leading_dimension })
    }
}
