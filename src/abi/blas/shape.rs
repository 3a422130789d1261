//! What a profile shows of a call's arguments: those that decide its work.

use std::fmt::Debug;

use bytemuck::CheckedBitPattern;

use super::enums::checked;
use super::symbol::Symbol;
use super::types::*;
use crate::abi::hip_types::hipDataType;

/// As in `transA=N transB=T m=96 n=80 k=64`.
pub fn shape(symbol: &Symbol, words: &[i64]) -> String {
    let is_layout = |name: &str| ["*", "ld", "stride"].iter().any(|start| name.starts_with(start));
    let is_usual = |name: &str, word| {
        (name.starts_with("inc") && word == 1) || ["algo", "flags"].contains(&name)
    };
    let shown = (symbol.parameters.split(',').zip(words))
        .filter(|&(name, &word)| !is_layout(name) && !is_usual(name, word))
        .map(|(name, &word)| match enumerator(symbol, name, word as i32) {
            Some(enumerator) => format!("{name}={enumerator}"),
            None => format!("{name}={word}"),
        });
    shown.collect::<Vec<_>>().join(" ")
}

fn enumerator(symbol: &Symbol, parameter: &str, raw: i32) -> Option<String> {
    let rocm6_type = || name::<hipblasDatatype_t>(raw, "HIPBLAS_");
    match parameter {
        "uplo" => name::<hipblasFillMode_t>(raw, "HIPBLAS_FILL_MODE_"),
        "diag" => name::<hipblasDiagType_t>(raw, "HIPBLAS_DIAG_"),
        "side" => name::<hipblasSideMode_t>(raw, "HIPBLAS_SIDE_"),
        "computeType" if symbol.name.contains("Gemm") => {
            name::<hipblasComputeType_t>(raw, "HIPBLAS_COMPUTE_").or_else(rocm6_type)
        }
        _ if parameter.ends_with("Type") => name::<hipDataType>(raw, "HIP_").or_else(rocm6_type),
        _ if parameter.starts_with("trans") => name::<hipblasOperation_t>(raw, "HIPBLAS_OP_"),
        _ => None,
    }
}

fn name<E: CheckedBitPattern + Debug>(raw: i32, prefix: &str) -> Option<String> {
    Some(format!("{:?}", checked::<E>(raw).ok()?).trim_start_matches(prefix).to_owned())
}
