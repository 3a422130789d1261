//! Products with a very short k, which have a kernel of their own.

use rosehip::blas::gemm::arithmetic::{Precision, Types};
use rosehip::blas::gemm::choice::{self, Method};
use rosehip::blas::gemm::{Alignment, Shape};
use rosehip::gpu::Device;

use super::*;

/// Each with the longest k that the kernel takes.
const DEPTHS: [(Element, usize); 4] = [(S, 8), (D, 4), (C, 4), (Z, 2)];

/// A case that the device in use gives to that kernel.
fn shallow(element: Element, sizes: [usize; 3], members: usize) -> Case {
    let factor = data_type(element);
    let types = Types { stored: [factor; 2], output: factor, factor, precision: Precision::Full };
    let shape = Shape {
        members: members as i64,
        alignment: [Alignment::Certain(factor.bytes()); 2],
        output_alignment: factor.bytes(),
        reads_c: true,
        ..Shape::plain(types, sizes.map(|side| side as i64))
    };
    let method = choice::best(&shape, Device::current().unwrap().description()).method;
    assert_eq!(method, Method::Shallow, "{shape:?}");
    Case { members, is_aligned: false, ..Case::of(element, sizes) }
}

#[test]
fn every_form_multiplies_and_a_zero_scalar_hides_what_it_multiplies() {
    for (element, k) in DEPTHS {
        let case = shallow(element, [301, 37, k], 2);
        case.check_every_form();
        for (alpha, beta) in [(0.0, 2.0), (2.0, 0.0), (0.0, 0.0), (1.0, 1.0)] {
            Case { alpha: alpha.into(), beta: beta.into(), ..case }.check_every_form();
        }
    }
}

#[test]
fn every_pair_of_operations_multiplies_at_every_depth() {
    for (element, longest) in DEPTHS {
        for (turn, ops) in every(OPS, OPS).into_iter().enumerate() {
            Case { ops, ..shallow(element, [301, 37, 1 + turn % longest], 1) }.check_once();
        }
    }
}

/// One team and many, idle threads, several blocks each way, and turns whole and partial.
#[test]
fn sizes_round_the_edges_of_blocks_multiply() {
    let sides = [[1, 2000], [3, 1025], [100, 257], [129, 50], [256, 33], [257, 1], [1500, 700]];
    for ((element, k), [m, n]) in every([DEPTHS[0], DEPTHS[3]], sides) {
        let case = shallow(element, [m, n, k - 1], 1);
        case.check_once();
        Case { beta: 0.0.into(), ..case }.check_once();
    }
}
