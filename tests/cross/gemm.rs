//! The kernels of a few products, which between them use each matrix instruction and each kernel.

use rosehip::blas::data_type::DataType::{self, *};
use rosehip::blas::gemm::arithmetic::{Arithmetic, Family, Precision, Types};
use rosehip::blas::gemm::{Shape, choice, repack, split};
use rosehip::gpu::{Description, MatrixUnits};

use crate::case::Case;

/// Enough to fill any GPU with its largest tiles.
const LARGE: [i64; 3] = [8192; 3];

fn types(input: DataType, output: DataType) -> Types {
    Types { stored: [input; 2], output, factor: output.widened(), precision: Precision::Full }
}

pub fn cases(device: &Description) -> Vec<Case> {
    let large = |types, k_major| Shape { k_major, ..Shape::plain(types, LARGE) };
    let fnuz = Types { stored: [F8Fnuz, BF8Fnuz], ..types(F8Fnuz, F32) };
    let mut shapes = vec![
        large(types(F16, F16), [true, true]),
        large(types(BF16, F32), [false, true]),
        large(types(I8, I32), [true, true]),
        large(types(F32, F32), [false, false]),
        large(types(F64, F64), [false, true]),
        Shape { has_structured_operand: true, ..large(types(C64, C64), [true, true]) },
    ];
    if device.matrix_units == MatrixUnits::MfmaFp8 {
        shapes.push(large(fnuz, [true, true]));
    }
    let case = |shape: &Shape| {
        let case = Case::from(choice::best(shape, device).method.kernel(shape, device));
        match Arithmetic::of(shape.types, device).family {
            Family::Fma | Family::Dot => case,
            _ => case.on_matrix_units(),
        }
    };
    let mut cases: Vec<_> = shapes.iter().map(case).collect();

    let tiny = Shape { members: 100_000, ..Shape::plain(types(F64, F64), [23; 3]) };
    cases.push(choice::best(&tiny, device).method.kernel(&tiny, device).into());
    cases.push(split::kernel(types(F16, F16)).into());
    if device.matrix_units == MatrixUnits::Wgmma {
        let shape = large(fnuz, [false, true]);
        cases.push(repack::kernel(&shape, Arithmetic::of(fnuz, device), 0).into());
    }
    cases
}
