//! The kernels to compile for a device. A family is a function that lists a few variants, as the
//! library would choose them there. Each costs some seconds over all the targets.

use rosehip::blas::data_type::DataType;
use rosehip::blas::level3;
use rosehip::blas::modes::Side;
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
    dgmm,
];

pub fn cases(device: &Description) -> Vec<Case> {
    FAMILIES.iter().flat_map(|family| family(device)).collect()
}

fn prelude(_: &Description) -> Vec<Case> {
    static PRELUDE: Program = program!("prelude", ["prelude.hip"]);
    vec![Case::from(PRELUDE.variant(256)).handing_over()]
}

fn distributed_fft(_: &Description) -> Vec<Case> {
    vec![
        rosehip::fft::distributed::Pointwise::Twiddle.variant(rosehip::fft::Precision::Half).into(),
    ]
}

fn tool(_: &Description) -> Vec<Case> {
    static PROBE: Program = program!("probe", ["../../src/bin/rosehip/probe.hip"]);
    static DIFFERENCE: Program =
        program!("difference", ["../../src/bin/rosehip/bench/difference.hip"]);
    vec![PROBE.variant(128).into(), DIFFERENCE.variant(512).alias("Scalar", "f16").into()]
}

fn dgmm(_: &Description) -> Vec<Case> {
    vec![level3::dgmm::variant(DataType::C64, Side::Left).into()]
}
