//! Each of AMD's matrix instructions, on the CPU runtime's model of its lanes.

use rosehip_harness::{backend_name, in_own_process};

use super::*;

/// Runs each case, taking the orientations in turn.
fn check_on(architecture: &str, cases: &[Case]) {
    if backend_name() != "cpu" {
        return;
    }
    in_own_process(&[("ROSEHIP_CPU_ARCH", architecture)], || {
        for (&case, &ops) in cases.iter().zip(ORIENTATIONS.iter().cycle()) {
            Case { ops, ..case }.check_once();
        }
    });
}

const SIZES: [usize; 3] = [136, 120, 83];

fn narrow_cases() -> [Case; 3] {
    [[H, H, S], [Bf, S, S], [I8, I32, I32]]
        .map(|[input, output, scalars]| Case::mixed(input, output, scalars, SIZES))
}

#[test]
fn mfma_multiplies_on_gfx90a() {
    let wide = [S, D, Z].map(|element| Case::of(element, SIZES));
    check_on("gfx90a", &[narrow_cases(), wide].concat());
}

#[test]
fn mfma_multiplies_bytes_and_tf32_on_gfx942() {
    let single = Case::mixed(S, S, S, SIZES);
    let tf32 = Case { input_epsilon: H.epsilon(), ..single.computing_in(COMPUTE_32F_FAST_TF32) };
    let complex = Case { inputs: [C; 2], output: C, scalars: C, ..tf32 };
    let mut cases = vec![narrow_cases()[2], tf32, complex];
    for (offset, formats) in FNUZ_PAIRS.into_iter().enumerate() {
        let fnuz = single.computing_in(COMPUTE_32F_FAST_8F_FNUZ + offset as i64);
        cases.push(Case { rounded_to: Some(formats), ..fnuz });
    }
    check_on("gfx942", &cases);
}

#[test]
fn the_deeper_mfma_multiplies_on_gfx950() {
    check_on("gfx950", &narrow_cases());
}

#[test]
fn wmma_multiplies_on_gfx11() {
    check_on("gfx1100", &narrow_cases());
}

#[test]
fn wmma_multiplies_on_gfx12() {
    check_on("gfx1201", &narrow_cases());
}

#[test]
fn dot_products_multiply_on_older_cards() {
    let [half, _, bytes] = narrow_cases();
    check_on("gfx906", &[half, bytes]);
}
