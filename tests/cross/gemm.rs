//! The kernels of a few products, which between them use each matrix instruction and each kernel.

use rosehip::blas::data_type::DataType::{self, *};
use rosehip::blas::gemm::arithmetic::{Arithmetic, Precision, Types};
use rosehip::blas::gemm::choice::Method;
use rosehip::blas::gemm::compact::{self, CompactDesign};
use rosehip::blas::gemm::hopper::repack::Repacking;
use rosehip::blas::gemm::hopper::{Block, Gathered::*, Tiling};
use rosehip::blas::gemm::{Kind, Shape, choice, shallow, split};
use rosehip::gpu::{Description, MatrixUnits};

use crate::case::Case;
use crate::main_loop::MainLoop;

/// Enough to fill any GPU with its largest tiles.
const LARGE: [i64; 3] = [8192; 3];

const PLAIN: &str = "_fma";
const PLAIN_BYTES: &str = "_i24";

fn types(input: DataType, output: DataType) -> Types {
    Types { stored: [input; 2], output, factor: output.widened(), precision: Precision::Full }
}

pub fn cases(device: &Description) -> Vec<Case> {
    let large = |types, k_major| Shape { k_major, reads_c: true, ..Shape::plain(types, LARGE) };
    let fnuz = Types { stored: [F8Fnuz, BF8Fnuz], ..types(F8Fnuz, F32) };
    let mut shapes = vec![
        large(types(F16, F16), [true, true]),
        large(types(BF16, F32), [false, true]),
        large(types(I8, I32), [true, true]),
        large(types(F32, F32), [false, false]),
        large(types(F64, F64), [false, true]),
        Shape { kinds: [Kind::Triangular, Kind::General], ..large(types(C64, C64), [true, true]) },
    ];
    if device.processor() == "gfx942" {
        shapes.push(large(fnuz, [true, true]));
        shapes.push(large(Types { precision: Precision::Tf32, ..types(F32, F32) }, [true, true]));
    }
    if ["gfx942", "gfx1100", "sm_90"].contains(&device.processor()) {
        shapes.push(Shape { m: 1 << 20, n: 16, ..large(types(F32, F32), [false, true]) });
        let kinds = [Kind::Symmetric, Kind::General];
        shapes.push(Shape { kinds, ..large(types(F64, F64), [false, true]) });
        shapes.push(Shape { writes_triangle: true, ..large(types(F64, F64), [false, false]) });
    }
    let mut cases: Vec<_> = shapes.iter().map(|shape| best(shape, device)).collect();

    for (sizes, k_major) in [([23; 3], [true; 2]), ([20, 12, 8], [false; 2])] {
        let tiny = Shape { members: 100_000, k_major, ..Shape::plain(types(F64, F64), sizes) };
        cases.push(choice::best(&tiny, device).method.kernel(&tiny, device).into());
    }
    cases.push(shallow::kernel(&Shape::plain(types(C32, C32), [1 << 20, 40, 3])).into());
    cases.push(split::kernel(types(F16, F16)).into());
    if matches!(device.matrix_units, MatrixUnits::Mma | MatrixUnits::Wgmma) {
        cases.extend(compact_cases(device));
    }
    if device.matrix_units == MatrixUnits::Wgmma {
        cases.extend(hopper_cases(device, fnuz));
    }
    cases
}

fn best(shape: &Shape, device: &Description) -> Case {
    let method = choice::best(shape, device).method;
    let case = Case::from(method.kernel(shape, device));
    let Method::Tiled(design) = method else { return case.on_matrix_units() };
    let multiplier = multiplier(shape.types, device.processor());
    // Plain arithmetic widens each narrow element to a register, and so takes only four at a time.
    let widens = shape.types.stored[0].bytes() < 4 && [PLAIN, PLAIN_BYTES].contains(&multiplier);
    let reads_wide = shape.k_major == [true; 2] && !widens;
    let main_loop = MainLoop { multiplier, reads_wide };
    case.with_main_loop(main_loop).resident(design.resident as u32)
}

/// The fastest instruction that a processor has for these types.
fn multiplier(types: Types, processor: &str) -> &'static str {
    match (processor, types.stored[0].real()) {
        ("sm_90", F32 | F64) | ("sm_80", F64) => "DMMA.",
        ("sm_80", F32) => "FFMA",
        ("sm_80", I8) => "IMMA.16832",
        ("sm_80" | "sm_90", _) => "HMMA.16816",
        ("gfx950", F16) => "v_mfma_f32_16x16x32_f16",
        ("gfx950", BF16) => "v_mfma_f32_16x16x32_bf16",
        ("gfx950", I8) => "v_mfma_i32_16x16x64_i8",
        ("gfx942", F32) if types.precision == Precision::Tf32 => "v_mfma_f32_16x16x8_xf32",
        ("gfx942", F8Fnuz) => "v_mfma_f32_16x16x32_bf8_fp8",
        ("gfx942", F16) => "v_mfma_f32_16x16x16_f16",
        ("gfx942", BF16) => "v_mfma_f32_16x16x16_bf16",
        ("gfx942", I8) => "v_mfma_i32_16x16x32_i8",
        ("gfx942" | "gfx950", F32) => "v_mfma_f32_16x16x4_f32",
        ("gfx942" | "gfx950", _) => "v_mfma_f64_16x16x4_f64",
        ("gfx90a", F16) => "v_mfma_f32_16x16x16f16",
        ("gfx90a", BF16) => "v_mfma_f32_16x16x16bf16_1k",
        ("gfx90a", I8) => "v_mfma_i32_16x16x16i8",
        ("gfx90a", F32) => "v_mfma_f32_16x16x4f32",
        ("gfx90a", _) => "v_mfma_f64_16x16x4f64",
        ("gfx1100" | "gfx1151" | "gfx1201", F16) => "v_wmma_f32_16x16x16_f16",
        ("gfx1100" | "gfx1151" | "gfx1201", BF16) => "v_wmma_f32_16x16x16_bf16",
        ("gfx1100" | "gfx1151" | "gfx1201", I8) => "v_wmma_i32_16x16x16_iu8",
        ("gfx906" | "gfx1030", F16) => "v_dot2",
        ("gfx906" | "gfx1030", I8) => "v_dot4",
        (_, I8) => PLAIN_BYTES,
        _ => PLAIN,
    }
}

fn compact_cases(device: &Description) -> [Case; 3] {
    let tf32 = Types { precision: Precision::Tf32, ..types(F32, F32) };
    [(types(F16, F16), [false, true]), (types(I8, I32), [true; 2]), (tf32, [false; 2])].map(
        |(types, k_major)| {
            let shape = Shape { k_major, reads_c: true, ..Shape::plain(types, [32; 3]) };
            let design = CompactDesign { patch: [32; 2], teams: 1 };
            Case::from(design.kernel(&shape, device))
                .on_matrix_units()
                .resident(compact::resident(&shape, device))
        },
    )
}

/// The blocks that large products leave out, and a copy that converts.
fn hopper_cases(device: &Description, converted: Types) -> Vec<Case> {
    let tiling = |block: Block, gathered| Tiling {
        block,
        gathered,
        left: 0,
        width: block.widest(gathered),
        shares: [false; 2],
        realigned: None,
    };
    let across =
        |types| Shape { k_major: [false, true], reads_c: true, ..Shape::plain(types, LARGE) };
    let tf32 = Types { precision: Precision::Tf32, ..types(F32, F32) };
    let unaligned = Shape { output_alignment: 2, ..across(types(F16, F16)) };
    let blocks = [
        (Block::Half, Neither, across(types(F16, F16))),
        (Block::Double, Neither, across(tf32)),
        (Block::Triple, Neither, across(types(BF16, BF16))),
        (Block::Double, Neither, unaligned),
        (Block::Double, Left, unaligned),
        (Block::Double, Left, across(tf32)),
        (Block::Half, Both, unaligned),
    ];
    let case = |(block, gathered, shape)| {
        Case::from(tiling(block, gathered).kernel(&shape, device)).on_matrix_units()
    };
    let arithmetic = Arithmetic::of(converted, device);
    let repacking = Repacking::of(tiling(Block::Double, Neither), &across(converted), arithmetic);
    blocks.map(case).into_iter().chain([repacking.kernel().into()]).collect()
}
