//! Arrays in device memory.

use std::marker::PhantomData;

use bytemuck::Pod;

use crate::{Word, succeed};

pub struct DeviceArray<T> {
    address: u64,
    length: usize,
    element: PhantomData<T>,
}

impl<T: Pod> DeviceArray<T> {
    pub fn uninitialized(length: usize) -> Self {
        let mut address = 0u64;
        succeed!("rosehipMalloc", &mut address, length * size_of::<T>());
        Self { address, length, element: PhantomData }
    }

    pub fn new(values: &[T]) -> Self {
        let array = Self::uninitialized(values.len());
        array.write(0, values);
        array
    }

    /// The address of element `index`.
    pub fn at(&self, index: usize) -> u64 {
        self.address + (index * size_of::<T>()) as u64
    }

    pub fn write(&self, first: usize, values: &[T]) {
        assert!(first + values.len() <= self.length);
        succeed!("rosehipMemcpy", self.at(first), values, size_of_val(values));
    }

    /// Waits for the default stream only.
    pub fn read(&self, first: usize, count: usize) -> Vec<T> {
        assert!(first + count <= self.length);
        let mut values = vec![T::zeroed(); count];
        succeed!("rosehipMemcpy", values.as_mut_ptr(), self.at(first), count * size_of::<T>());
        values
    }

    pub fn to_vec(&self) -> Vec<T> {
        self.read(0, self.length)
    }
}

impl<T> Word for &DeviceArray<T> {
    fn word(self) -> u64 {
        self.address
    }
}

impl<T> Drop for DeviceArray<T> {
    fn drop(&mut self) {
        crate::call!("rosehipFree", self.address);
    }
}
