//! An operand in memory, as one form of a routine takes it.

use std::cell::Cell;

use super::constants::POINTER_MODE_HOST;
use super::operand::{Memory, Operand, Spacing};
use super::{Batching, Element, Form, Values};
use crate::DeviceArray;

/// A NaN in every floating-point type.
const FILLER: u8 = 0xff;
/// Elements between members. It keeps any alignment that they have.
const GAP: usize = 16;

enum Bytes {
    Device(DeviceArray<u8>),
    /// The library writes here behind Rust's back.
    Host(Vec<Cell<u8>>),
}

impl Bytes {
    fn new(bytes: &[u8], on_host: bool) -> Self {
        match on_host {
            true => Self::Host(bytes.iter().copied().map(Cell::new).collect()),
            false => Self::Device(DeviceArray::new(bytes)),
        }
    }

    fn address(&self) -> u64 {
        match self {
            Self::Device(array) => array.at(0),
            Self::Host(cells) => cells.as_ptr() as u64,
        }
    }

    fn to_vec(&self) -> Vec<u8> {
        match self {
            Self::Device(array) => array.to_vec(),
            Self::Host(cells) => cells.iter().map(Cell::get).collect(),
        }
    }
}

pub(super) struct Placed {
    operand: Operand,
    /// The byte at which each member starts.
    starts: Vec<usize>,
    before: Vec<u8>,
    memory: Bytes,
    _table: Option<Bytes>,
}

impl Placed {
    /// Adds the operand's C arguments to `words`.
    pub fn new(operand: &Operand, form: &Form, pointer_mode: i32, words: &mut Vec<u64>) -> Self {
        let mut operand = operand.clone();
        if operand.is_index && form.is_64 {
            operand.element = Element::I64;
        }
        let on_host = operand.memory == Memory::Host
            || (operand.memory == Memory::ByPointerMode && pointer_mode == POINTER_MODE_HOST);
        let is_table = form.batching == Batching::Table && operand.spacing == Spacing::ByForm;
        let has_stride = form.batching == Batching::Strided && operand.spacing != Spacing::Packed;

        let size = operand.element.bytes();
        let members = if form.batching == Batching::Plain { 1 } else { operand.members() };
        let extent = stored(&operand).map(|(_, place)| place + 1).max().unwrap_or(0);
        let stride = if is_table || has_stride { extent + GAP } else { extent };
        let mut starts: Vec<_> = (0..members).map(|m| operand.shift + m * stride * size).collect();
        let mut before = vec![FILLER; (starts[members - 1] + extent * size).max(size)];
        if is_table {
            // So that a table cannot pass for a stride.
            starts.reverse();
        }
        for (values, start) in operand.values.iter().zip(&starts) {
            for (index, place) in stored(&operand) {
                operand.element.encode(values[index], &mut before[start + place * size..][..size]);
            }
        }

        let memory = Bytes::new(&before, on_host);
        let addresses: Vec<_> =
            starts.iter().map(|&start| memory.address() + start as u64).collect();
        let table = is_table.then(|| Bytes::new(bytemuck::cast_slice(&addresses), on_host));
        let pointer = table.as_ref().map_or(addresses[0], Bytes::address);
        words.push(if operand.is_null { 0 } else { pointer });
        let (older, newer) = operand.element.type_enums();
        words.extend(operand.is_typed.then(|| form.by_abi(older, newer) as u64));
        words.extend(operand.step.map(|step| step as u64));
        words.extend(has_stride.then_some(stride as u64));
        Self { operand, starts, before, memory, _table: table }
    }

    pub fn values(&self) -> Vec<Values> {
        self.values_in(&self.memory.to_vec())
    }

    fn values_in(&self, bytes: &[u8]) -> Vec<Values> {
        let (element, (rows, columns)) = (self.operand.element, self.operand.values[0].shape());
        let size = element.bytes();
        let member = |&start: &usize| {
            Values::from_fn(rows, columns, |row, column| {
                let place = (self.operand.layout)(row, column);
                place.map_or(0.0.into(), |place| {
                    element.decode(&bytes[start + place * size..][..size])
                })
            })
        };
        self.starts.iter().map(member).collect()
    }

    pub fn verify(&self, label: &str) {
        let mut after = self.memory.to_vec();
        if let Some(judge) = &self.operand.judge {
            for (member, values) in self.values_in(&after).iter().enumerate() {
                judge(member, values)
                    .unwrap_or_else(|why| panic!("{label}, member {member}: {why}"));
            }
            let size = self.operand.element.bytes();
            for (_, place) in stored(&self.operand) {
                for first in self.starts.iter().map(|start| start + place * size) {
                    after[first..][..size].copy_from_slice(&self.before[first..][..size]);
                }
            }
        }
        let changed = after.iter().zip(&self.before).position(|(after, before)| after != before);
        assert_eq!(changed, None, "{label}: a byte changed that is no output");
    }
}

/// Each stored element's (row, column), and its place within a member.
fn stored(operand: &Operand) -> impl Iterator<Item = ((usize, usize), usize)> {
    let (rows, columns) = operand.values[0].shape();
    let indices = (0..columns).flat_map(move |column| (0..rows).map(move |row| (row, column)));
    indices.filter_map(|(row, column)| Some(((row, column), (operand.layout)(row, column)?)))
}
