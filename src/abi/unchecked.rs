//! Arguments that C can get wrong in ways that Rust's own types could not hold.

use std::ffi::c_int;
use std::fmt;
use std::marker::PhantomData;

use bytemuck::CheckedBitPattern;

/// A C enum as it arrives: any integer. The headers show `E`.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Unchecked<E>(c_int, PhantomData<E>);

impl<E> Unchecked<E> {
    pub fn new(raw: c_int) -> Self {
        Self(raw, PhantomData)
    }

    pub fn raw(self) -> c_int {
        self.0
    }
}

impl<E: CheckedBitPattern> Unchecked<E> {
    /// `None` if the integer is no enumerator.
    pub fn checked(self) -> Option<E> {
        bytemuck::checked::try_cast(self.0).ok()
    }
}

impl<E: CheckedBitPattern + fmt::Debug> fmt::Debug for Unchecked<E> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.checked() {
            Some(enumerator) => enumerator.fmt(formatter),
            None => self.0.fmt(formatter),
        }
    }
}

/// Where a function stores a result: a `T*` that may be null. The headers show `T*`.
#[repr(transparent)]
#[derive(Debug)]
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    /// Stores `value`. `None` if the pointer is null.
    pub fn store(&self, value: T) -> Option<()> {
        // SAFETY: only C makes an `Out`, and promises that one which is not null can be written.
        (!self.is_null()).then(|| unsafe { self.0.write_unaligned(value) })
    }

    /// Stores an array. `None` if the pointer is null.
    pub fn store_all(&self, values: impl IntoIterator<Item = T>) -> Option<()> {
        let mut entries = values.into_iter().enumerate();
        entries.try_for_each(|(index, value)| Self(self.0.wrapping_add(index)).store(value))
    }
}
