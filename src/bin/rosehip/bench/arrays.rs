//! A case's operands on the device.

use std::collections::HashMap;

use anyhow::Result;
use num_complex::Complex64;
use rayon::prelude::*;
use rosehip::gpu::{Address, Buffer, Device, Stream};

use super::element::{Element, Scalar};
use super::random::Random;

/// Data crosses to and from the device in pieces of at most these sizes.
const UPLOAD_BYTES: usize = 16 << 20;
const DOWNLOAD_BYTES: usize = 1 << 20;

/// Bytes that make a NaN of every floating-point type, and -1 of every integer.
static POISON: [u8; 4096] = [0xff; 4096];

/// What a call does with an operand.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Input,
    /// An input that the call may destroy.
    Clobbered,
    /// An input that the result replaces.
    Replaced,
    /// Input and result, and still a fair input after many calls.
    Updated,
    Output,
    /// An output that takes the first operand's place.
    OutputInPlace,
}

type Values = dyn Fn(usize) -> Complex64 + Send + Sync;

pub struct Operand {
    pub element: Element,
    pub len: usize,
    role: Role,
    is_triangular: bool,
    /// The elements between an aligned address and its first.
    offset: usize,
    /// Its elements by index, if they are not the [`Random`] ones.
    computed: Option<Box<Values>>,
}

impl Operand {
    pub fn new(element: Element, len: usize, role: Role) -> Self {
        Self { element, len, role, is_triangular: false, offset: 0, computed: None }
    }

    /// The call needs only half of it.
    pub fn triangular(self) -> Self {
        Self { is_triangular: true, ..self }
    }

    pub fn offset_by(self, offset: usize) -> Self {
        Self { offset, ..self }
    }

    pub fn computed(self, values: impl Fn(usize) -> Complex64 + Send + Sync + 'static) -> Self {
        Self { computed: Some(Box::new(values)), ..self }
    }

    pub fn bytes(&self) -> usize {
        self.len * self.element.bytes()
    }

    fn offset_bytes(&self) -> usize {
        self.offset * self.element.bytes()
    }

    /// The fewest bytes that a call reads and writes of it.
    pub fn traffic(&self) -> usize {
        let trips = if matches!(self.role, Role::Replaced | Role::Updated) { 2 } else { 1 };
        trips * if self.is_triangular { self.bytes() / 2 } else { self.bytes() }
    }

    fn is_destroyed(&self) -> bool {
        matches!(self.role, Role::Clobbered | Role::Replaced)
    }
}

/// The start of the random sequence in each number type, kept on the device for all cases.
#[derive(Default)]
pub struct Pool(HashMap<Scalar, (Buffer, usize)>);

impl Pool {
    /// Where the `len` elements of `random` lie, until the next call.
    fn locate(&mut self, device: &'static Device, random: Random, len: usize) -> Result<Address> {
        let Random { element: Element { scalar, parts }, start } = random;
        let needed = start + len * parts;
        if self.0.get(&scalar).is_none_or(|&(_, held)| held < needed) {
            self.0.remove(&scalar);
            // The slack spares a new start for each case that is slightly larger than the last.
            let held = needed + needed / 8;
            let sequence = Random::new(scalar.real(), 0);
            let buffer = upload(device, scalar.real(), held, |index| sequence.at(index))?;
            self.0.insert(scalar, (buffer, held));
        }
        Ok(self.0[&scalar].0.address().offset((start * scalar.bytes()) as i64))
    }
}

fn upload(
    device: &'static Device,
    element: Element,
    len: usize,
    values: impl Fn(usize) -> Complex64 + Sync,
) -> Result<Buffer> {
    let (size, buffer) = (element.bytes(), Buffer::new(device, len * element.bytes())?);
    let mut piece = Vec::new();
    for first in (0..len).step_by(UPLOAD_BYTES / size) {
        piece.resize(UPLOAD_BYTES.min((len - first) * size), 0);
        (piece.par_chunks_exact_mut(size).enumerate())
            .for_each(|(index, bytes)| element.encode(values(first + index), bytes));
        device.upload(Stream::DEFAULT, buffer.address().offset((first * size) as i64), &piece)?;
    }
    Ok(buffer)
}

/// A new buffer that holds what `source` holds now.
pub fn duplicate(device: &'static Device, source: Address, bytes: usize) -> Result<Buffer> {
    let buffer = Buffer::new(device, bytes)?;
    device.copy(Stream::DEFAULT, buffer.address(), source, bytes)?;
    Ok(buffer)
}

struct Array {
    operand: Operand,
    address: Address,
    _buffer: Option<Buffer>,
    /// An input's first contents, which no library sees.
    original: Option<Buffer>,
}

pub struct Arrays {
    pub device: &'static Device,
    arrays: Vec<Array>,
}

impl Arrays {
    /// Arrays of zeros, for a call whose result is not wanted.
    pub fn blank(device: &'static Device, operands: Vec<Operand>) -> Result<Self> {
        let mut arrays: Vec<Array> = Vec::new();
        for operand in operands {
            let (address, buffer) = if operand.role == Role::OutputInPlace {
                (arrays[0].address, None)
            } else {
                let buffer = Buffer::zeroed(device, operand.offset_bytes() + operand.bytes())?;
                (buffer.address().offset(operand.offset_bytes() as i64), Some(buffer))
            };
            arrays.push(Array { operand, address, _buffer: buffer, original: None });
        }
        Ok(Self { device, arrays })
    }

    /// Arrays that [`Self::reset`] fills with the operands' values.
    pub fn new(device: &'static Device, operands: Vec<Operand>, pool: &mut Pool) -> Result<Self> {
        let mut arrays = Self::blank(device, operands)?;
        for (number, Array { operand, original, .. }) in arrays.arrays.iter_mut().enumerate() {
            let Operand { element, len, .. } = *operand;
            *original = match &operand.computed {
                _ if matches!(operand.role, Role::Output | Role::OutputInPlace) => None,
                Some(values) => Some(upload(device, element, len, values)?),
                None => {
                    let source = pool.locate(device, Random::new(element, number), len)?;
                    Some(duplicate(device, source, operand.bytes())?)
                }
            };
        }
        Ok(arrays)
    }

    pub fn operand(&self, operand: usize) -> &Operand {
        &self.arrays[operand].operand
    }

    pub fn address(&self, operand: usize) -> Address {
        self.arrays[operand].address
    }

    /// The addresses of an operand's `batch` members, on the device.
    pub fn pointer_table(&self, operand: usize, batch: usize) -> Result<Buffer> {
        let step = self.operand(operand).bytes() / batch;
        let member = |member| self.address(operand).offset((member * step) as i64);
        let addresses: Vec<Address> = (0..batch).map(member).collect();
        Ok(Buffer::holding(self.device, &addresses)?)
    }

    /// Gives every input its first contents, and poisons every output.
    pub fn reset(&self) -> Result<()> {
        self.arrays.iter().try_for_each(|array| self.reset_array(array))
    }

    pub fn has_destroyed_inputs(&self) -> bool {
        self.arrays.iter().any(|array| array.operand.is_destroyed())
    }

    pub fn restore_destroyed_inputs(&self) -> Result<()> {
        let mut destroyed = self.arrays.iter().filter(|array| array.operand.is_destroyed());
        destroyed.try_for_each(|array| self.reset_array(array))
    }

    fn reset_array(&self, array: &Array) -> Result<()> {
        let (start, bytes) = (array.address, array.operand.bytes());
        if array.operand.role == Role::OutputInPlace {
            return Ok(());
        }
        if let Some(original) = &array.original {
            return Ok(self.device.copy(Stream::DEFAULT, start, original.address(), bytes)?);
        }
        let mut poisoned = bytes.min(POISON.len());
        self.device.upload(Stream::DEFAULT, start, &POISON[..poisoned])?;
        while poisoned < bytes {
            let more = poisoned.min(bytes - poisoned);
            self.device.copy(Stream::DEFAULT, start.offset(poisoned as i64), start, more)?;
            poisoned += more;
        }
        Ok(())
    }

    pub fn wait(&self) -> Result<()> {
        Ok(self.device.synchronize(Stream::DEFAULT)?)
    }

    /// An operand's elements at rising `indices`. Near neighbours share one transfer.
    pub fn read(&self, operand: usize, indices: &[usize]) -> Result<Vec<Complex64>> {
        let element = self.operand(operand).element;
        let size = element.bytes();
        let piece_of = |index: &usize| index * size / DOWNLOAD_BYTES;
        let (mut values, mut piece) = (Vec::with_capacity(indices.len()), Vec::<u8>::new());
        for near in indices.chunk_by(|one, other| piece_of(one) == piece_of(other)) {
            let (first, last) = (near[0], near[near.len() - 1]);
            piece.resize((last + 1 - first) * size, 0);
            let source = self.address(operand).offset((first * size) as i64);
            self.device.download(Stream::DEFAULT, &mut piece, source)?;
            let decode = |index| element.decode(&piece[(index - first) * size..][..size]);
            values.extend(near.iter().map(decode));
        }
        Ok(values)
    }
}
