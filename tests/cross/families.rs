//! The kernels to compile for a device. A family is a function that lists a few variants, as the
//! library would choose them there. Each costs some seconds over all the targets.

use rosehip::blas::data_type::DataType;
use rosehip::gpu::Description;
use rosehip::jit::Program;
use rosehip::program;

use crate::case::Case;

#[rustfmt::skip]
const FAMILIES: &[fn(&Description) -> Vec<Case>] = &[
    prelude,
    tool,
    crate::fft::cases,
    distributed_fft,
    crate::gemm::cases,
    level3,
    solvers,
    crate::vectors::cases,
];

pub fn cases(device: &Description) -> Vec<Case> {
    FAMILIES.iter().flat_map(|family| family(device)).collect()
}

fn prelude(_: &Description) -> Vec<Case> {
    static PRELUDE: Program = program!("prelude", ["prelude.hip"]);
    vec![Case::from(PRELUDE.variant(256)).handing_over()]
}

fn distributed_fft(_: &Description) -> Vec<Case> {
    use rosehip::fft::Precision;
    use rosehip::fft::distributed::{Copier, Pointwise};
    let variants = [
        Pointwise::Twiddle.variant(Precision::Half),
        Pointwise::Wrap.variant(Precision::Double),
        Copier::variant(),
    ];
    variants.map(Case::from).into()
}

fn tool(_: &Description) -> Vec<Case> {
    static PROBE: Program = program!("probe", ["../../src/bin/rosehip/probe.hip"]);
    static DIFFERENCE: Program =
        program!("difference", ["../../src/bin/rosehip/bench/difference.hip"]);
    vec![PROBE.variant(128).into(), DIFFERENCE.variant(512).alias("Scalar", "f16").into()]
}

fn level3(device: &Description) -> Vec<Case> {
    use rosehip::blas::level3::elementwise::{dgmm, geam};
    use rosehip::blas::level3::triangular::leaf::{Leaf, Task};
    use rosehip::blas::level3::triangular::sweep;
    let variants = [
        dgmm::variant(DataType::F32),
        geam::transposing_variant(DataType::C64),
        Leaf::choose(DataType::F64, 32, 32, 20_000, device).variant(Task::Solve, device),
        Leaf::choose(DataType::C64, 4096, 4096, 1, device).variant(Task::Multiply, device),
        sweep::signs_variant(DataType::F32),
    ];
    variants.map(Case::from).into()
}

fn solvers(device: &Description) -> Vec<Case> {
    use rosehip::blas::solvers::lu::panel::Panel;
    use rosehip::blas::solvers::lu::{swap, tiny, tiny_solve};
    use rosehip::blas::solvers::qr::reflectors::Shape;
    use rosehip::blas::solvers::{info, qr};
    let variants = [
        tiny::variant(device, DataType::C64, 16),
        Panel::of_height(DataType::F32, 100).variant(device),
        Panel::of_height(DataType::F64, 2048).variant(device),
        tiny::variant(device, DataType::C32, 2),
        tiny_solve::variant(DataType::C64, 32, 32),
        qr::tiny::Tiny::holding(DataType::C64, 16, 16).unwrap().variant(),
        swap::variant(DataType::F64, 32),
        Shape::for_length(1000).factor_variant(DataType::C64),
        Shape::for_length(8).apply_variant(DataType::F32),
        qr::tall::variant(DataType::C64),
        qr::block::variant(DataType::F64),
        info::variant(DataType::F32),
    ];
    variants.map(Case::from).into()
}
