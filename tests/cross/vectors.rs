//! The engines of BLAS levels 1 and 2.

use rosehip::blas::data_type::DataType::*;
use rosehip::blas::level1::givens;
use rosehip::blas::level1::map::Map;
use rosehip::blas::level1::reduce::Reduction;
use rosehip::blas::level2::product::Reading;
use rosehip::blas::level2::rank_update::Terms;
use rosehip::blas::level2::{substitution, symmetric_product};
use rosehip::blas::modes::Op;
use rosehip::blas::scalar::Scalar;
use rosehip::gpu::Description;

use crate::case::Case;

pub fn cases(device: &Description) -> Vec<Case> {
    let independent = [
        Map::AddMultiple(Scalar::constant(F32, 2.0)).variant(F16),
        givens::variant(F32, "make_modified_rotation"),
        substitution::team_variant(C64),
        Terms::HermitianPair.variant(C32, [2, 4]),
    ];
    let handing_over = [
        symmetric_product::variant(device, F64),
        Reduction::Norm.variant(F64, F64),
        Reading::Op(Op::None).variant(device, F32),
        Reading::Op(Op::Transpose).variant(device, F64),
    ];
    let handing_over = handing_over.map(|variant| Case::from(variant).handing_over());
    let strips = Case::from(substitution::strip_variant(device, F64)).awaiting_words();
    independent.map(Case::from).into_iter().chain(handing_over).chain([strips]).collect()
}
