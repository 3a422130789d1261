//! The matrix instructions. The model maps lanes to elements; here elements are mapped to lanes,
//! by the opposite formulas: those of AMD's Matrix Instruction Calculator, and for gfx950 the
//! general rule in section 7.1.4 of the ISA guides. Every instruction that a kernel uses is here.

use crate::support::*;

/// C++ expressions for the lane and the item that hold an element.
struct Layout {
    /// Of A[i][k], and of B[k][i].
    factor: &'static str,
    /// Of D[i][j].
    sum: &'static str,
}

const MFMA_16: Layout =
    Layout { factor: "16 * (k / RUN) + i, k % RUN", sum: "16 * (i / 4) + j, i % 4" };
const MFMA_16_DOUBLE: Layout = Layout { factor: "16 * k + i, 0", sum: "16 * (i % 4) + j, i / 4" };
const MFMA_32: Layout = Layout {
    factor: "32 * (k / RUN) + i, k % RUN",
    sum: "32 * (i / 4) % 64 + j, 4 * (i / 8) + i % 4",
};
const WMMA_11: Layout = Layout { factor: "i + (lane & 16), k", sum: "16 * i % 32 + j, i / 2" };
const WMMA_12_HALVES: Layout =
    Layout { factor: "16 * (k / 4 % 2) + i, 4 * (k / 8) + k % 4", sum: "16 * (i / 8) + j, i % 8" };
const WMMA_12_BYTES: Layout = Layout { factor: "16 * (k / 8) + i, k % 8", ..WMMA_12_HALVES };

/// The 8-bit floats from 0 to 7, and the types of a lane's parts.
const DECLARATIONS: &str = "
    template <int FRACTION_BITS, int BIAS> struct Tiny {
        u8 bits;
        Tiny() = default;
        Tiny(int n) : bits(n ? (bit_cast<u32>(float(n)) >> (23 - FRACTION_BITS))
                               - ((127 - BIAS) << FRACTION_BITS) : 0) {}
    };
    using e4m3 = Tiny<3, 7>; using e4m3fnuz = Tiny<3, 8>;
    using e5m2 = Tiny<2, 15>; using e5m2fnuz = Tiny<2, 16>;
    struct Place { int lane, item; };
    int a_at(int i, int k) { return (i * i + 3 * k + i * k / 5) % 8; }
    int b_at(int k, int j) { return (k * k / 3 + 5 * j + j * k / 7) % 8; }";

/// The builtin with its arguments, its side and depth, the types of A, B and D, and its layout.
type Case = (&'static str, [u32; 2], [&'static str; 3], Layout);

fn check((call, [side, depth], [a, b, d], Layout { factor, sum }): Case) {
    let lanes = wave_size();
    let run = if call.ends_with("_w32(a, b, c)") || call.contains("iu8_w32(") {
        depth
    } else {
        side * depth / lanes
    };
    let body = format!(
        "constexpr int SIDE = {side}, DEPTH = {depth}, RUN = {run};
        const int lane = thread;
        Pack<{a}, RUN> left; Pack<{b}, RUN> right; Pack<{d}, SIDE * SIDE / WAVE_SIZE> c;
        for (int i = 0; i < SIDE; i++) for (int k = 0; k < DEPTH; k++)
            if (Place at{{{factor}}}; at.lane == lane) {{
                left[at.item] = convert<{a}>(a_at(i, k));
                right[at.item] = convert<{b}>(b_at(k, i));
            }}
        for (int i = 0; i < SIDE; i++) for (int j = 0; j < SIDE; j++)
            if (Place at{{{sum}}}; at.lane == lane) c[at.item] = i * SIDE + j;
        const auto a = left, b = bit_cast<decltype(left)>(right);
        c = __builtin_amdgcn_{call};
        for (int i = 0; i < SIDE; i++) for (int j = 0; j < SIDE; j++)
            if (Place at{{{sum}}}; at.lane == lane) words[i * SIDE + j] = c[at.item];"
    );
    let kernel = Kernel::from_source(lanes, &kernel_source(lanes, DECLARATIONS, &body));
    let term = |i, j, k| (i * i + 3 * k + i * k / 5) % 8 * ((k * k / 3 + 5 * j + j * k / 7) % 8);
    let element = |at| at + (0..depth).map(|k| term(at / side, at % side, k)).sum::<u32>();
    let expected: Vec<_> = (0..side * side).map(element).collect();
    assert_eq!(kernel.run(Words::zeroed(expected.len()), 0), expected, "{call}");
}

fn check_all<const N: usize>(architecture: &str, cases: [Case; N]) {
    with(&[(ARCH, architecture)], || cases.into_iter().for_each(check));
}

const FLOAT: [&str; 3] = ["float"; 3];
const F16: [&str; 3] = ["f16", "f16", "float"];
const BF16: [&str; 3] = ["bf16", "bf16", "float"];
const I8: [&str; 3] = ["i8", "i8", "int"];
const FP8: [&str; 3] = ["e4m3", "e5m2", "float"];
const E4M3_FNUZ: &str = "e4m3fnuz";
const E5M2_FNUZ: &str = "e5m2fnuz";

#[test]
fn gfx90a() {
    let cases = [
        ("mfma_f64_16x16x4f64(a, b, c, 0, 0, 0)", [16, 4], ["double"; 3], MFMA_16_DOUBLE),
        ("mfma_f32_16x16x4f32(a, b, c, 0, 0, 0)", [16, 4], FLOAT, MFMA_16),
        ("mfma_f32_32x32x2f32(a, b, c, 0, 0, 0)", [32, 2], FLOAT, MFMA_32),
        ("mfma_f32_16x16x16f16(a, b, c, 0, 0, 0)", [16, 16], F16, MFMA_16),
        ("mfma_f32_16x16x16bf16_1k(a, b, c, 0, 0, 0)", [16, 16], BF16, MFMA_16),
        ("mfma_f32_32x32x8bf16_1k(a, b, c, 0, 0, 0)", [32, 8], BF16, MFMA_32),
        ("mfma_i32_16x16x16i8(a, b, c, 0, 0, 0)", [16, 16], I8, MFMA_16),
    ];
    check_all("gfx90a", cases);
}

#[test]
fn gfx942() {
    let bytes = |call, a, b| (call, [16, 32], [a, b, "float"], MFMA_16);
    let cases = [
        ("mfma_f32_16x16x8_xf32(a, b, c, 0, 0, 0)", [16, 8], FLOAT, MFMA_16),
        ("mfma_i32_16x16x32_i8(a, b, c, 0, 0, 0)", [16, 32], I8, MFMA_16),
        bytes("mfma_f32_16x16x32_fp8_fp8(a, b, c, 0, 0, 0)", E4M3_FNUZ, E4M3_FNUZ),
        bytes("mfma_f32_16x16x32_fp8_bf8(a, b, c, 0, 0, 0)", E4M3_FNUZ, E5M2_FNUZ),
        bytes("mfma_f32_16x16x32_bf8_fp8(a, b, c, 0, 0, 0)", E5M2_FNUZ, E4M3_FNUZ),
        bytes("mfma_f32_16x16x32_bf8_bf8(a, b, c, 0, 0, 0)", E5M2_FNUZ, E5M2_FNUZ),
    ];
    check_all("gfx942", cases);
}

#[test]
fn gfx950() {
    let cases = [
        ("mfma_f32_16x16x32_f16(a, b, c, 0, 0, 0)", [16, 32], F16, MFMA_16),
        ("mfma_f32_16x16x32_bf16(a, b, c, 0, 0, 0)", [16, 32], BF16, MFMA_16),
        ("mfma_i32_16x16x64_i8(a, b, c, 0, 0, 0)", [16, 64], I8, MFMA_16),
        ("mfma_f32_16x16x32_fp8_bf8(a, b, c, 0, 0, 0)", [16, 32], FP8, MFMA_16),
    ];
    check_all("gfx950", cases);
}

#[test]
fn gfx1100() {
    let cases = [
        ("wmma_f32_16x16x16_f16_w32(a, b, c)", [16, 16], F16, WMMA_11),
        ("wmma_f32_16x16x16_bf16_w32(a, b, c)", [16, 16], BF16, WMMA_11),
        ("wmma_i32_16x16x16_iu8_w32(true, a, false, b, c, false)", [16, 16], I8, WMMA_11),
    ];
    check_all("gfx1100", cases);
}

#[test]
fn gfx1201() {
    let cases = [
        ("wmma_f32_16x16x16_f16_w32_gfx12(a, b, c)", [16, 16], F16, WMMA_12_HALVES),
        ("wmma_i32_16x16x16_iu8_w32_gfx12(1, a, 1, b, c, 0)", [16, 16], I8, WMMA_12_BYTES),
        ("wmma_f32_16x16x16_bf16_w32_gfx12(a, b, c)", [16, 16], BF16, WMMA_12_HALVES),
        ("wmma_f32_16x16x16_fp8_bf8_w32_gfx12(a, b, c)", [16, 16], FP8, WMMA_12_BYTES),
    ];
    check_all("gfx1201", cases);
}

const WMMA: &str = "Pack<int, 4> a{{int(number == 1 ? thread : ~0u)}};
    if (number == 2 && thread == 5) return;
    const auto d = __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(1, a, 0, a, (Pack<int, 8>{}), 0);
    words[0] = d[0];";

#[test]
fn wmma_heeds_signs_and_needs_a_whole_wave_with_equal_halves() {
    let messages = with(&[(ARCH, "gfx1100")], || {
        let (kernel, words) = (Kernel::new(32, WMMA), Words::zeroed(1));
        assert_eq!(kernel.run(words, 0), [(4 * -255) as u32]);
        assert_eq!([1, 2].map(|number| kernel.launch(words, number)), [LAUNCH_FAILURE; 2]);
    });
    assert!(messages.contains("two halves") && messages.contains("only part of a wave"));
}

#[test]
fn an_architecture_has_only_its_own_instructions() {
    for architecture in ["", "gfx942", "gfx1030", "gfx1201"] {
        with(&[(ARCH, architecture)], || {
            let log = compile(&kernel_source(32, "", WMMA), &[]).unwrap_err();
            assert!(log.contains("__builtin_amdgcn_wmma_i32_16x16x16_iu8_w32"), "{log}");
        });
    }
}
