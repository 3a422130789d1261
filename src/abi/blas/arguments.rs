//! Turns a symbol's words into a routine's parameters, once for each role.

use super::symbol::{Symbol, Width};
use crate::blas::call::{Call, PointerMode};
use crate::blas::data_type::DataType;
use crate::blas::operands::{Addressing, Array, Batch, Form, Matrix, Pointer, Vector};
use crate::blas::scalar::Scalar;
use crate::blas::{Error, Result};
use crate::gpu::{Address, HostPointer};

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
    /// Whether the words are a recording's, whose pointers lead nowhere.
    is_rehearsed: bool,
}

pub trait Role: Sized {
    /// Takes the words that the generator has given this role.
    fn read(arguments: &mut Arguments, element: Element) -> Result<Self>;
}

impl<'a> Arguments<'a> {
    /// # Safety
    /// `words` are the arguments of `symbol`, from a C caller that keeps its contract.
    pub unsafe fn new(symbol: &'a Symbol, call: Option<&'a Call<'a>>, words: &'a [i64]) -> Self {
        Self { symbol, call, words: words.iter(), senseless: None, is_rehearsed: false }
    }

    pub fn rehearsed(symbol: &'a Symbol, call: &'a Call<'a>, words: &'a [i64]) -> Self {
        Self { symbol, call: Some(call), words: words.iter(), senseless: None, is_rehearsed: true }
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
        let on_host = match arguments.is_rehearsed {
            true => HostPointer::imaginary(address),
            // SAFETY: the promise made to `Arguments::new`.
            false => unsafe { HostPointer::new(address) },
        };
        Ok(Self { data_type, on_host })
    }
}

impl Role for Scalar {
    fn read(arguments: &mut Arguments, element: Element) -> Result<Self> {
        let Pointer { data_type, on_host } = arguments.read(element)?;
        Ok(match arguments.call.map(|call| call.settings.pointer_mode) {
            Some(PointerMode::Host) => Self::on_host(data_type, on_host),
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
