//! Compares two whole results on the device, where that takes no time worth counting.

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use rosehip::gpu::{Address, Buffer, Stream};
use rosehip::jit::Program;
use rosehip::program;

use super::arrays::Arrays;
use super::element::Scalar;

static DIFFERENCE: Program = program!("difference", ["difference.hip"]);
const THREADS: u32 = 512;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    found: Address,
    reference: Address,
    sums: Address,
    count: u64,
    threads: u64,
    ignores_gaps: u64,
}

/// What the places that the reference leaves as NaN may hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Gaps {
    Untouched,
    Ignored,
}

/// The 2-norm of an operand less `reference`, over that of `reference`.
pub fn relative(arrays: &Arrays, operand: usize, reference: Address, gaps: Gaps) -> Result<f64> {
    let (device, scalar) = (arrays.device, arrays.operand(operand).element.scalar);
    let type_name = match scalar {
        Scalar::Int8 => "i8",
        Scalar::Int32 => "i32",
        Scalar::Half => "f16",
        Scalar::BFloat => "bf16",
        Scalar::Single => "float",
        Scalar::Double => "double",
    };
    let kernel = DIFFERENCE.variant(THREADS).alias("Scalar", type_name).load(device)?;
    let blocks = device.description().multiprocessors;
    let mut sums = vec![[0.0f64; 2]; (blocks * THREADS) as usize];
    let buffer = Buffer::new(device, size_of_val(&*sums))?;
    let arguments = Arguments {
        found: arrays.address(operand),
        reference,
        sums: buffer.address(),
        count: (arrays.operand(operand).bytes() / scalar.bytes()) as u64,
        threads: sums.len() as u64,
        ignores_gaps: u64::from(gaps == Gaps::Ignored),
    };
    kernel.launch(Stream::DEFAULT, blocks, &arguments)?;
    device.download(Stream::DEFAULT, &mut sums, buffer.address())?;
    let [difference, size] =
        [0, 1].map(|part| sums.iter().map(|sum| sum[part]).sum::<f64>().sqrt());
    Ok(if difference == 0.0 { 0.0 } else { difference / size })
}
