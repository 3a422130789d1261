//! AMD's matrix instructions, MFMA and WMMA: D = A B + C, spread over the lanes of a wave.

mod instructions;
mod layout;
mod numbers;

use super::Fault;
use crate::architecture::MatrixUnits;
use instructions::{INSTRUCTIONS, Instruction};
use layout::Family;
use numbers::Number;

/// Bits of a selector, above the instruction's index, that make an integer operand unsigned.
const UNSIGNED_A: u32 = 1 << 16;
const UNSIGNED_B: u32 = 1 << 17;

/// The C++ that gives a target its builtins.
pub fn declarations(units: MatrixUnits) -> String {
    let numbered = INSTRUCTIONS.iter().enumerate();
    numbered.filter(|(_, it)| it.units.contains(&units)).map(declaration).collect()
}

pub fn all_declarations() -> String {
    INSTRUCTIONS.iter().enumerate().map(declaration).collect()
}

/// A builtin takes any types of the right sizes. Modifiers that we do not model must be zero.
fn declaration((index, instruction): (usize, &Instruction)) -> String {
    let (parameters, modifiers, selector) = match (instruction.family, instruction.a) {
        (Family::Mfma, _) => ("a, b, c, cbsz, abid, blgp", "cbsz | abid | blgp", index.to_string()),
        (_, Number::I8) => (
            "signed_a, a, signed_b, b, c, clamp",
            "clamp",
            format!("{index} + !(signed_a) * {UNSIGNED_A} + !(signed_b) * {UNSIGNED_B}"),
        ),
        _ => ("a, b, c", "0", index.to_string()),
    };
    let factor_bytes = instruction.factors_per_lane() * instruction.a.bytes();
    let sum_bytes = instruction.sums_per_lane() * instruction.sums.bytes();
    format!(
        "#define __builtin_amdgcn_{}({parameters}) \
         rosehip_cpu::multiply<{factor_bytes}, {sum_bytes}, ({modifiers})>({selector}, a, b, c)\n",
        instruction.name
    )
}

/// Replaces each lane's part of C with its part of D.
///
/// # Safety
/// `lanes` has, for each lane of a wave, the address of three pointers: to its parts of A, B and
/// C, of the sizes that the selected instruction takes.
pub unsafe fn execute(selector: u32, lanes: &[usize]) -> Result<(), Fault> {
    let instruction = &INSTRUCTIONS[(selector % UNSIGNED_A) as usize];
    // SAFETY: the caller promises three pointers for each lane.
    let operand =
        |lane: usize, which: usize| unsafe { *(lanes[lane] as *const *mut u8).add(which) };
    let (side, depth) = (instruction.side, instruction.depth);

    // Both factors are kept with the index of the sum running fastest.
    let gather = |which: usize, number: Number, unsigned: u32| {
        let number = if selector & unsigned == 0 { number } else { Number::U8 };
        let mut matrix = vec![0.0f64; side * depth];
        for lane in 0..lanes.len() {
            for item in 0..instruction.factors_per_lane() {
                let (line, step) = instruction.factor_at(lane, item);
                // SAFETY: the lane's part has this many items.
                let value = unsafe { number.read(operand(lane, which), item) };
                let place = &mut matrix[line * depth + step];
                if instruction.is_copy(lane) && place.to_bits() != value.to_bits() {
                    return Err(Fault::UnequalHalves);
                }
                *place = value;
            }
        }
        Ok(matrix)
    };
    let a = gather(0, instruction.a, UNSIGNED_A)?;
    let b = gather(1, instruction.b, UNSIGNED_B)?;

    for lane in 0..lanes.len() {
        for item in 0..instruction.sums_per_lane() {
            let (row, column) = instruction.sum_at(lane, item);
            let pairs = a[row * depth..][..depth].iter().zip(&b[column * depth..][..depth]);
            let product: f64 = pairs.map(|(a, b)| a * b).sum();
            // SAFETY: the lane's part has this many items, and the lane is suspended.
            unsafe { instruction.sums.add_to(operand(lane, 2), item, product) };
        }
    }
    Ok(())
}
