//! Offsets and sizes past 32 bits. These need tens of gigabytes of device memory.

use std::f64::consts::TAU;

use parking_lot::Mutex;
use rosehip_harness::fft::{Complex32, Complex64, Precision};
use rosehip_harness::runtime::call_either;
use rosehip_harness::{DeviceArray, succeed};

use crate::api::*;
use crate::case::{Case, Embedding, KINDS, Kind, Side};

/// The device has room for one of these tests at a time.
static TURN: Mutex<()> = Mutex::new(());

fn zeros<T: bytemuck::Pod>(count: usize) -> DeviceArray<T> {
    let array = DeviceArray::uninitialized(count);
    call_either("hipMemset", "cuMemsetD8_v2", &[array.at(0), 0, (count * size_of::<T>()) as u64]);
    array
}

/// A few elements, far apart. Memory between them is never touched, so on the CPU runtime it
/// is never made real.
#[test]
#[ignore = "allocates up to 48 GiB"]
fn strides_and_distances_pass_32_bits() {
    let _turn = TURN.lock();
    let embedding = |lengths: &[usize], stride, distance| Embedding {
        lengths: lengths.to_vec(),
        stride,
        distance,
    };
    let layouts = [
        (&[8][..], 3, Precision::Single, embedding(&[8], 1, 1 << 30)),
        (&[8], 3, Precision::Half, embedding(&[8], 1, (1 << 31) + 2)),
        (&[10], 2, Precision::Half, embedding(&[10], 1 << 29, 1)),
        (&[3, 6], 2, Precision::Half, embedding(&[3, (1 << 31) + 2], 1, 8)),
        (&[67], 2, Precision::Half, embedding(&[67], 1 << 26, 1)),
    ];
    for (lengths, batch, precision, embedding) in layouts {
        for kind in KINDS {
            let embeddings = Some([embedding.clone(), embedding.clone()]);
            check_sparse(&Case { precision, batch, embeddings, ..Case::new(kind, lengths) });
        }
    }
}

fn check_sparse(case: &Case) {
    let packed = Case { embeddings: None, ..case.clone() };
    let [input, output] = [Side::Input, Side::Output].map(|side| case.array(side));
    let buffers = [&input, &output].map(|array| DeviceArray::<u8>::uninitialized(array.bytes()));
    let image = packed.array(Side::Input).random_image(packed.array(Side::Input).bytes(), 5);
    for (offset, element) in input.offsets().into_iter().zip(image.chunks(input.element_bytes())) {
        buffers[0].write(offset * element.len(), element);
    }
    succeed!("hipfftXtExec", &case.plan(), &buffers[0], &buffers[1], case.direction());
    let size = output.element_bytes();
    let result: Vec<_> =
        output.offsets().iter().flat_map(|at| buffers[1].read(at * size, size)).collect();
    let expected = case.expected(&packed.array(Side::Input).values(&image));
    case.assert_close(&packed.array(Side::Output).values(&result), &expected);
}

#[test]
#[ignore = "needs 48 GiB"]
fn three_transforms_of_2_to_the_30_points() {
    check_impulses(&[1 << 30], 3, 0);
}

#[test]
#[ignore = "needs 72 GiB"]
fn data_of_more_than_2_to_the_32_points() {
    check_impulses(&[256], (1 << 24) + 5, 3);
    check_impulses(&[512, 512], (1 << 14) + 1, 513);
    check_impulses(&[1024, 2048, 2100], 1, (1 << 32) + 12_345);
    check_impulses(&[(1 << 32) + (1 << 28)], 1, (1 << 32) + 12_345);
}

/// Puts an impulse at `place` in the first, the middle and the last transform, runs them all in
/// place, and samples the results.
fn check_impulses(lengths: &[usize], batch: usize, place: usize) {
    const SAMPLES: usize = 300;
    let _turn = TURN.lock();
    let points: usize = lengths.iter().product();
    let data = zeros::<Complex32>(points * batch);
    let marked = [0, batch / 2, batch - 1];
    let height = |transform: usize| (transform % 7 + 1) as f32;
    for transform in marked {
        data.write(transform * points + place, &[height(transform).into()]);
    }
    let plan = Case { batch, ..Case::new(Kind::Forward, lengths) }.plan();
    succeed!("hipfftExecC2C", &plan, &data, &data, FORWARD);

    let mut random = fastrand::Rng::with_seed(7);
    for transform in marked {
        for bin in (0..SAMPLES).map(|_| random.usize(..points)).chain([0, points - 1]) {
            let actual = data.read(transform * points + bin, 1)[0] / height(transform);
            let expected = Complex64::cis(-TAU * turns(lengths, place, bin));
            let error = Complex64::new(actual.re.into(), actual.im.into()) - expected;
            assert!(error.norm() < 1e-5, "bin {bin} of {lengths:?} number {transform}: {actual}");
        }
    }
}

/// The sum over the axes of (index of `place`) × (index of `bin`) / length, less whole turns.
fn turns(lengths: &[usize], place: usize, bin: usize) -> f64 {
    let Some((&length, outer)) = lengths.split_last() else {
        return 0.0;
    };
    let product = (place % length) as u128 * (bin % length) as u128 % length as u128;
    product as f64 / length as f64 + turns(outer, place / length, bin / length)
}
