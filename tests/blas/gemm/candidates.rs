//! The kernels that the models may pass over, but that tuning can pick.

use rosehip::blas::gemm::choice;
use rosehip::blas::modes::Op::{self, Transpose};

use super::exact::{Placing, Problem};
use crate::prelude::*;

/// So few rows get a tile of their own on NVIDIA's cards.
#[test]
fn every_candidate_for_a_flat_product_is_exact() {
    let (elements, sizes, scalars) = ([D, D], [27, 300, 270], &[[2.0, 3.0]]);
    for (ops, placing) in [([Op::None; 2], Placing::Aligned), ([Transpose; 2], Placing::Odd)] {
        Problem { elements, ops, placing, sizes, members: 1, scalars }.check_by(choice::candidates);
    }
}
