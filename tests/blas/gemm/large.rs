//! Products that fill a GPU, and those past 16- and 32-bit limits.

use rosehip_harness::{DeviceArray, backend_name, in_own_process};

use super::*;

/// These reach a GPU's largest tiles, which on the CPU runtime far smaller products do.
#[test]
fn products_that_fill_a_gpu_multiply() {
    let sizes = if backend_name() == "cpu" { [264, 136, 72] } else { [2056, 1992, 520] };
    let tf32 = Case::mixed(S, S, S, sizes).computing_in(COMPUTE_32F_FAST_TF32);
    let fnuz = Case::mixed(H, S, S, sizes).computing_in(COMPUTE_32F_FAST_8F_FNUZ + 2);
    let cases = [
        Case::of(S, sizes),
        Case::of(D, sizes),
        Case::of(C, sizes),
        Case::of(Z, sizes),
        Case::of(H, sizes),
        Case::mixed(Bf, S, S, sizes),
        Case::mixed(I8, I32, I32, sizes),
        Case { input_epsilon: H.epsilon(), ..tf32 },
        Case { rounded_to: Some([F8, Bf8]), ..fnuz },
    ];
    std::thread::scope(|scope| {
        for (index, case) in cases.into_iter().enumerate() {
            scope.spawn(move || {
                let case = Case { ops: ORIENTATIONS[index % ORIENTATIONS.len()], ..case };
                case.check_once();
                let sizes = sizes.map(|side| side - 3);
                Case { sizes, is_aligned: false, beta: 0.0.into(), ..case }.check_once();
            });
        }
    });
}

/// A few tiles more than the device has room for, which its blocks then share along k.
#[test]
fn the_last_tiles_are_shared() {
    let sizes = if backend_name() == "cpu" { [136, 72, 1500] } else { [776, 760, 1500] };
    for case in [Case::of(S, sizes), Case::of(D, sizes), Case::of(Z, sizes)] {
        case.check_once();
        Case { members: 3, beta: 1.0.into(), ..case }.check_once();
    }
}

/// Each tile at each depth is a kernel of its own, which a vendor's compiler can get wrong alone.
#[test]
#[ignore = "compiles hundreds of kernels"]
fn every_tile_multiplies_in_every_orientation() {
    let outlines = [[15, 13], [300, 290], [9000, 9], [11, 9000], [704, 700], [1400, 1500]];
    let mut cases = Vec::new();
    for (element, [m, n]) in every([H, S, D, C, Z], outlines) {
        let depths: &[_] = if m * n < 100_000 { &[4, 12, 56, 520] } else { &[136] };
        for (&k, (turn, ops)) in every(depths, ORIENTATIONS.into_iter().enumerate()) {
            let is_aligned = (turn + m + k / 8) % 3 != 0;
            cases.push(Case { ops, is_aligned, ..Case::of(element, [m, n, k]) });
        }
    }
    let threads = std::thread::available_parallelism().unwrap().get();
    std::thread::scope(|scope| {
        for first in 0..threads {
            let share = cases.iter().skip(first).step_by(threads);
            scope.spawn(move || share.for_each(Case::check_once));
        }
    });
}

/// Hopper repacks these operands, which are too large for it to take at once.
#[test]
#[ignore = "needs a GPU"]
fn products_are_cut_up_by_rows_columns_or_members() {
    let tf32 = |sizes, ops, members| {
        let case = Case::mixed(S, S, S, sizes).computing_in(COMPUTE_32F_FAST_TF32);
        Case { ops, members, input_epsilon: H.epsilon(), is_aligned: false, ..case }
    };
    let cases = [
        tf32([33_000, 512, 1024], (OP_N, OP_N), 1),
        tf32([512, 33_000, 1024], (OP_T, OP_T), 1),
        tf32([1024; 3], (OP_N, OP_T), 17),
    ];
    std::thread::scope(|scope| {
        for case in &cases {
            scope.spawn(|| case.check_once());
        }
    });
}

#[test]
fn batches_of_middling_half_products_multiply() {
    let members = if backend_name() == "cpu" { 2 } else { 24 };
    let case = Case { members, ops: (OP_T, OP_N), ..Case::of(H, [264, 200, 136]) };
    for form in Form::all_of("Hgemm").iter().filter(|form| form.is_64) {
        for case in [case, Case { alpha: 0.0.into(), ..case }] {
            check_form(form, POINTER_MODE_DEVICE, &case.arguments(), SUCCESS);
        }
    }
}

/// Past a side of 32, the kernel of tiny products takes k a few at a time.
#[test]
fn large_batches_of_ragged_products_multiply() {
    Case { members: 1031, ..Case::of(S, [33, 35, 37]) }.check_once();
    Case { members: 1031, ops: (OP_C, OP_T), ..Case::of(D, [37, 33, 35]) }.check_once();
}

#[test]
fn batches_go_past_65535_members() {
    Case { members: 70_000, ..Case::of(S, [2, 3, 2]) }.check_once();
    // Too long a k for the kernel of tiny products.
    Case { members: 66_000, ..Case::of(S, [1, 1, 129]) }.check_once();
}

#[test]
fn every_kernel_goes_past_the_grid_limit() {
    in_own_process(&[("ROSEHIP_CPU_HARSH", "grid=2,nan")], || {
        Case { members: 3, ..Case::of(S, [29, 31, 45]) }.check_once();
        Case { members: 1031, ..Case::of(S, [4, 12, 16]) }.check_once();
        Case { members: 3, ..Case::of(S, [300, 37, 5]) }.check_once();
        // This splits k, and adding the parts takes more than two blocks.
        Case::of(Z, [20, 20, 4900]).check_once();
    });
}

/// Only the elements used are ever touched, so the CPU runtime needs little memory for this.
#[test]
fn offsets_go_past_32_bits() {
    const FAR: usize = (1 << 32) + 16;
    let (handle, memory) = (Handle::create(), DeviceArray::<u16>::uninitialized(FAR + 64));
    let half = |value: f64| {
        let mut bytes = [0; 2];
        H.encode(value.into(), &mut bytes);
        u16::from_ne_bytes(bytes)
    };
    let (a, b, c) = (memory.at(0), memory.at(16), memory.at(32));
    for (place, values) in [(0, [1, 2]), (FAR, [3, 4]), (16, [5, 6]), (FAR + 16, [7, 8])] {
        memory.write(place, &values.map(|value| half(value.into())));
    }
    let (one, zero) = ([half(1.0)], [half(0.0)]);
    let (one, zero) = (&one[..], &zero[..]);
    let results = || [memory.read(32, 2), memory.read(FAR + 32, 2)].concat();

    succeed!("hipblasHgemm_64", &handle, OP_N, OP_N, 2, 2, 2, one, a, FAR, b, FAR, zero, c, FAR);
    assert_eq!(results(), [23.0, 34.0, 31.0, 46.0].map(half));
    #[rustfmt::skip]
    succeed!("hipblasHgemmStridedBatched", &handle, OP_N, OP_N, 2, 1, 1,
             one, a, 2, FAR, b, 1, FAR, zero, c, 2, FAR, 2);
    assert_eq!(results(), [5.0, 10.0, 21.0, 28.0].map(half));
}
