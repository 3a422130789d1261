//! The strategies that only large problems get, on small ones: a tuning describes a tiny device.

use rosehip::fft::Kind::{Complex, ComplexToReal, RealToComplex};
use rosehip::fft::{
    Access, Axis, Callbacks, Direction, Kind, Plan, Precision, Problem, Recipe, Side, Tuning,
};
use rosehip::gpu::{Buffer, Description, Device, Stream};
use rosehip_harness::fft::{self, Array, GAP_BYTE};
use rosehip_harness::in_own_process;

const KIB: u64 = 1 << 10;
const BATCH: u64 = 12;

fn tiny_device() -> Tuning {
    Tuning {
        largest_radix: 16,
        small_tile_bytes: KIB,
        medium_tile_bytes: 2 * KIB,
        large_tile_bytes: 4 * KIB,
        largest_tile_bytes: 8 * KIB,
        most_cluster_blocks: 1,
        block_registers: 0,
        longest_factor: 64,
        cached_bytes: KIB,
        largest_item_bytes: 128 * KIB,
        lag_percent: 0,
        ..Tuning::for_device(Device::current().unwrap().description(), Precision::Single)
    }
}

pub fn packed(kind: Kind, lengths: &[u64], batch: u64) -> Problem {
    let mut strides = [1, 1];
    let mut axes = Vec::new();
    for &length in lengths.iter().rev().chain([&batch]) {
        let held = |side| if axes.is_empty() { kind.row_length(side, length) } else { length };
        let [input_stride, output_stride] = strides;
        strides = [input_stride * held(Side::Input), output_stride * held(Side::Output)];
        axes.insert(0, Axis { length, input_stride, output_stride });
    }
    Problem {
        loops: vec![axes.remove(0)],
        axes,
        precision: Precision::Single,
        kind,
        in_place: false,
        scale: 1.0,
        load: Access::Direct,
        store: Access::Direct,
    }
}

/// Transforms side by side, in an array with room for `width` of them.
pub fn interleaved(kind: Kind, length: u64, batch: u64, width: u64) -> Problem {
    let axis = |length, stride| Axis { length, input_stride: stride, output_stride: stride };
    Problem {
        axes: vec![axis(length, width)],
        loops: vec![axis(batch, 1)],
        ..packed(kind, &[1], 1)
    }
}

fn array(problem: &Problem, side: Side) -> Array {
    let all = || problem.loops.iter().chain(&problem.axes);
    let mut dimensions: Vec<_> = all().map(|axis| axis.length as usize).collect();
    let row = dimensions.last_mut().unwrap();
    *row = problem.kind.row_length(side, *row as u64) as usize;
    let strides = all().map(|axis| axis.stride(side) as usize).collect();
    let parts = if problem.kind.is_real(side) { 1 } else { 2 };
    let precision = match problem.precision {
        Precision::Half => fft::Precision::Half,
        Precision::Single => fft::Precision::Single,
        Precision::Double => fft::Precision::Double,
    };
    Array { dimensions, strides, precision, parts }
}

fn check(problem: &Problem, signs: &[&str]) {
    check_tuned(problem, &tiny_device(), signs);
}

/// Checks that the recipe says each of `signs`, and that its plan is right.
fn check_tuned(problem: &Problem, tuning: &Tuning, signs: &[&str]) {
    let recipe = Recipe::tuned(problem, Device::current().unwrap().description(), tuning).unwrap();
    for sign in signs {
        assert!(recipe.to_string().contains(sign), "no '{sign}' in {recipe}");
    }
    let error = error_of(problem, &recipe);
    assert!(error < 4e-7, "an error of {error:e} from {recipe}");
}

pub fn error_of(problem: &Problem, recipe: &Recipe) -> f64 {
    let (device, stream) = (Device::current().unwrap(), Stream::DEFAULT);
    let [input, output] = [Side::Input, Side::Output].map(|side| array(problem, side));
    let mut image = input.random_image(input.bytes().max(output.bytes()), 1);
    let lengths: Vec<_> = problem.axes.iter().map(|axis| axis.length as usize).collect();
    let expected = match problem.kind {
        Complex => fft::complex(&lengths, fft::Direction::Forward, &input.values(&image)),
        RealToComplex => fft::real_to_complex(&lengths, &input.values(&image)),
        ComplexToReal => fft::complex_to_real(&lengths, &input.values(&image)),
    };

    let garbage = |bytes| Buffer::holding(device, &vec![GAP_BYTE; bytes]).unwrap();
    let (source, apart) = (Buffer::holding(device, &image).unwrap(), garbage(image.len()));
    let target = if problem.in_place { source.address() } else { apart.address() };
    let scratch = garbage(recipe.scratch_bytes() as usize);
    let (plan, callbacks) = (Plan::build(device, recipe).unwrap(), Callbacks::default());
    plan.execute(
        stream,
        source.address(),
        target,
        scratch.address(),
        Direction::Forward,
        &callbacks,
    )
    .unwrap();
    device.download(stream, &mut image, target).unwrap();
    fft::relative_error(&output.values(&image), &expected)
}

#[test]
fn a_pipeline_hands_over_in_the_output_or_in_a_ring() {
    let apart = packed(Complex, &[1080], BATCH);
    check(&apart, &["12 items in 12 places", "from output to output", "Large(1080)"]);
    check(&Problem { in_place: true, ..apart }, &["12 items in 2 places"]);
}

#[test]
fn one_transform_takes_the_same_kernel_a_pass_at_a_time() {
    check(&packed(Complex, &[1080], 1), &["a pass at a time"]);
    check(&packed(Complex, &[1031], 1), &["a pass at a time"]);
}

#[test]
fn a_setting_starts_each_pass_by_itself() {
    in_own_process(&[("ROSEHIP_FFT_PASSES", "separate")], || {
        let apart = packed(Complex, &[1080], BATCH);
        check(&apart, &["a pass at a time"]);
        check(&Problem { in_place: true, ..apart }, &["a pass at a time"]);
    });
}

#[test]
fn interleaved_transforms_go_in_bands_of_which_the_last_may_be_narrow() {
    for in_place in [false, true] {
        for (batch, sign) in [(1, "a pass at a time"), (5, "a pass at a time"), (70, "5 items")] {
            check(
                &Problem { in_place, ..interleaved(Complex, 300, batch, 70) },
                &[sign, "Roots(300)"],
            );
        }
    }
}

#[test]
fn a_long_transform_between_rows_and_columns_rests_as_rows() {
    for kind in [Complex, RealToComplex, ComplexToReal] {
        let (rows, columns) = (packed(kind, &[2400], 5), interleaved(kind, 2400, 5, 40));
        for (from, to) in [(&rows, &columns), (&columns, &rows)] {
            let mix = |from: Axis, to: Axis| Axis { output_stride: to.output_stride, ..from };
            let axes = vec![mix(from.axes[0], to.axes[0])];
            let loops = vec![mix(from.loops[0], to.loops[0])];
            check(&Problem { axes, loops, ..rows.clone() }, &[]);
        }
    }
}

#[test]
fn a_long_convolution_of_columns_has_short_rows() {
    check(&interleaved(Complex, 1031, 20, 70), &["Bluestein [[16]]"]);
}

#[test]
fn a_plane_that_would_keep_one_block_long_takes_two_passes() {
    let device = Description::typical("sm_90").unwrap();
    let recipe = |side| Recipe::choose(&packed(RealToComplex, &[side, side], 1), &device).unwrap();
    assert!(recipe(200).to_string().contains("a pass at a time"));
    assert!(!recipe(128).to_string().contains("a pass at a time"));

    let in_place = Problem { in_place: true, ..packed(Complex, &[150, 150, 150], 9) };
    let recipe = Recipe::choose(&in_place, &device).unwrap().to_string();
    assert_eq!(recipe.matches("lines a tile").count(), 2, "{recipe}");
}

#[test]
fn tiles_of_interleaved_transforms_widen_with_their_number() {
    let device = Description::typical("sm_90").unwrap();
    for (width, lines) in [(512, 4), (2048, 16), (1 << 16, 32)] {
        let recipe = Recipe::choose(&interleaved(Complex, 512, width, width), &device).unwrap();
        assert!(recipe.to_string().contains(&format!(" {lines} lines a tile")), "{recipe}");
    }
}

#[test]
fn long_real_transforms_take_two_passes_at_even_and_odd_lengths() {
    for kind in [RealToComplex, ComplexToReal] {
        check(&packed(kind, &[2400], BATCH), &["halved", "12 items in 2 places"]);
        check(&packed(kind, &[1215], BATCH), &["12 items in 2 places"]);
    }
}

#[test]
fn planes_smaller_than_a_tile_share_tiles_and_not_a_pipeline() {
    let device = Description::typical("sm_90").unwrap();
    let recipe = Recipe::choose(&packed(RealToComplex, &[53, 9], 1 << 20), &device).unwrap();
    assert!(recipe.variants().len() > 2 && !recipe.to_string().contains("items"), "{recipe}");
}

#[test]
fn a_tile_takes_the_few_columns_of_several_planes() {
    let tuning = Tuning { small_tile_bytes: 4 * KIB, ..tiny_device() };
    for batch in [1, 37] {
        check_tuned(&packed(Complex, &[53, 3], batch), &tuning, &["bundles of 3 lines"]);
        check_tuned(&packed(ComplexToReal, &[3, 53], batch), &tuning, &["bundles of 27 lines"]);
    }
    check(&packed(RealToComplex, &[10, 53, 3], 3), &["3 items", "bundles of 2 lines"]);
}

#[test]
fn a_partial_pass_takes_real_rows_of_odd_length() {
    for kind in [RealToComplex, ComplexToReal] {
        check(&packed(kind, &[64, 45], 3), &["Partial { near"]);
    }
}

#[test]
fn a_long_convolution_is_a_pipeline_of_three() {
    check(&packed(Complex, &[1031], BATCH), &["Bluestein", "12 items in 3 places"]);
}

#[test]
fn a_long_real_convolution_is_padded_by_only_a_half() {
    for kind in [RealToComplex, ComplexToReal] {
        for length in [2 * 1361, 2729] {
            check(&packed(kind, &[length], 2), &["Large(4096)"]);
        }
    }
}

#[test]
fn one_long_transform_is_handed_over_in_bands() {
    let tuning =
        Tuning { large_tile_bytes: 8 * KIB, largest_item_bytes: 100 * KIB, ..tiny_device() };
    check_tuned(&packed(Complex, &[1 << 14], 1), &tuning, &["4 items"]);
}

#[test]
fn a_partial_pass_shares_an_axis_between_two_trips() {
    check(&packed(Complex, &[6, 60, 24], 2), &["[[15], [6, 4]]", "[[6], [4]]", "Partial { near"]);
    for kind in [RealToComplex, ComplexToReal] {
        check(&packed(kind, &[64, 48], 3), &["halved [[4], [6, 4]]", "[[16]]"]);
    }
}

#[test]
fn real_devices_use_every_table_that_joins_passes() {
    let uses = [
        (packed(Complex, &[1 << 20], 1), "Large"),
        (interleaved(Complex, 1 << 14, 100, 100), "Roots"),
        (packed(Complex, &[1080, 1920], 1), "Partial"),
    ];
    for device in ["gfx942", "gfx1100", "sm_90"].map(|name| Description::typical(name).unwrap()) {
        for (problem, table) in &uses {
            let recipe = Recipe::choose(problem, &device).unwrap().to_string();
            assert!(recipe.contains(table), "no {table} in {recipe}");
        }
    }
}

#[test]
fn a_tile_with_no_room_for_padding_is_right() {
    check(&packed(Complex, &[1024], 3), &["8192 bytes"]);
}

#[test]
fn large_tiles_of_rows_or_columns_prefetch_a_later_one() {
    let tuning = Tuning { prefetched_tile_bytes: 4 * KIB, ..tiny_device() };
    check_tuned(&packed(Complex, &[1024], 200), &tuning, &["prefetching"]);
    check_tuned(&interleaved(Complex, 128, 1501, 1501), &tuning, &["prefetching"]);
}

#[test]
fn overlapping_half_spectra_are_all_read_before_any_is_overwritten() {
    let loops = vec![Axis { length: 500, input_stride: 4, output_stride: 8 }];
    check(&Problem { loops, in_place: true, ..packed(ComplexToReal, &[8], 1) }, &["to scratch"]);
}

#[test]
fn a_row_too_long_for_shared_memory_stays_in_registers() {
    let tuning = Tuning { block_registers: 32 * KIB, ..tiny_device() };
    let rows = [
        (Complex, 2048),
        (Complex, 1540),
        (RealToComplex, 4096),
        (ComplexToReal, 3000),
        (ComplexToReal, 1215),
    ];
    for (kind, length) in rows {
        check_tuned(&packed(kind, &[length], 3), &tuning, &["in registers"]);
    }
}

#[test]
fn a_row_just_past_one_block_takes_a_cluster_where_there_are_any() {
    let recipe = |architecture| {
        let device = Description::typical(architecture).unwrap();
        Recipe::choose(&packed(Complex, &[1 << 15], BATCH), &device).unwrap().to_string()
    };
    assert!(recipe("sm_90").contains("by clusters of 4"));
    assert!(!recipe("gfx942").contains("clusters"));
}
