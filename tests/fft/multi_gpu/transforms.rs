//! Results, for every kind of transform, pair of formats and number of devices.

use rosehip_harness::fft::{self, Complex64, Precision};
use rosehip_harness::{CaptureMode, Stream, succeed};

use super::descriptor::*;
use super::run::{Run, random_runs};
use super::{devices, plan_on, with_many_devices, without_peer_access};
use crate::api::*;
use crate::case::{Case, Data, Kind, Side, check_all};

const FEW_SHAPES: [(&[usize], Precision); 4] = [
    (&[8 * 9], Precision::Single),
    (&[9, 8], Precision::Single),
    (&[8, 8, 8], Precision::Single),
    (&[17], Precision::Double),
];

#[test]
fn random_transforms_match_the_reference() {
    with_many_devices(|| check_all(&random_runs(0..80, &FEW_SHAPES), Run::check));
}

#[test]
fn devices_that_cannot_reach_each_other_go_through_the_host() {
    without_peer_access(|| check_all(&random_runs(0..30, &FEW_SHAPES), Run::check));
}

#[test]
fn every_number_of_devices_agrees_with_one_device() {
    let check = |(run, count): &(Run, usize)| {
        let case = Case { batch: 1, embeddings: None, ..run.case.clone() };
        let alone = Data::new(&case);
        alone.execute(&case.plan());
        let plan = plan_on(&devices(*count), &case);
        let data: Vec<_> = run.formats.iter().map(|&it| Descriptor::new(&plan, it)).collect();
        let (input, output) = (&data[0], data.last().unwrap());
        input.write(&plan, &case, &alone.input());
        succeed!("hipfftXtExecDescriptor", &plan, input, output, case.direction());
        alone.verify_against(&output.values(&plan, &case, Side::Output));
    };
    let runs = random_runs(100..130, &FEW_SHAPES).into_iter();
    let runs: Vec<_> = runs.zip([1, 2, 3, 7, 64].into_iter().cycle()).collect();
    with_many_devices(|| check_all(&runs, check));
}

/// The rows and columns of its matrix are each even or odd, and fewer than the devices or not.
#[test]
fn a_real_line_keeps_half_of_its_spectrum() {
    let mut runs = Vec::new();
    for length in [8 * 8, 8 * 9, 9 * 9, 9 * 16] {
        for kind in [Kind::RealToComplex, Kind::ComplexToReal] {
            let case = Case::new(kind, &[length]);
            runs.extend([2, 3, 7].map(|count| Run::new(case.clone(), count, &[INPLACE])));
        }
    }
    with_many_devices(|| check_all(&runs, Run::check));
}

#[test]
fn a_line_is_cut_whatever_its_factors_and_its_neighbours() {
    let case = |kind, lengths: &[usize]| Case { scale: 0.25, ..Case::new(kind, lengths) };
    let runs = [
        Run::new(case(Kind::Forward, &[2 * 10_007]), 3, &[INPLACE]),
        Run::new(case(Kind::Backward, &[2 * 10_007]), 3, &[SHUFFLED]),
        Run::new(case(Kind::RealToComplex, &[4 * 10_007]), 3, &[INPUT, OUTPUT]),
        Run::new(case(Kind::ComplexToReal, &[3 * 13_337]), 2, &[INPLACE]),
        Run::new(case(Kind::Forward, &[10_007]), 3, &[INPLACE]),
        Run::new(case(Kind::Forward, &[1 << 14, 2]), 7, &[INPUT, SHUFFLED]),
        Run::new(case(Kind::Backward, &[1 << 14, 2]), 7, &[SHUFFLED]),
    ];
    with_many_devices(|| check_all(&runs, Run::check));
}

#[test]
#[ignore = "compiles hundreds of kernels"]
fn many_more_cut_lines_match_the_reference() {
    use Precision::*;
    let shapes: [(&[usize], Precision); 10] = [
        (&[2 * 10_007], Single),
        (&[3 * 10_007], Double),
        (&[3 * 13_337], Half),
        (&[16 * 1009], Double),
        (&[3 * 5 * 7 * 11 * 13], Single),
        (&[10_007, 3], Single),
        (&[1 << 15, 1], Double),
        (&[20_000, 2, 2], Half),
        (&[2, 20_011], Double),
        (&[64, 11, 64], Single),
    ];
    let mut runs = random_runs(0..200, &shapes);
    runs.iter_mut()
        .filter(|run| run.case.embeddings.is_none())
        .for_each(|run| run.case.batch %= 67);
    with_many_devices(|| check_all(&runs, Run::check));
}

#[test]
#[ignore = "compiles hundreds of kernels"]
fn many_more_random_transforms_match_the_reference() {
    use Precision::*;
    let shapes: [(&[usize], Precision); 14] = [
        (&[1], Single),
        (&[2], Double),
        (&[4], Half),
        (&[2 * 101], Single),
        (&[1 << 14], Half),
        (&[3 * 5 * 7 * 11], Double),
        (&[1, 64], Single),
        (&[130, 1], Double),
        (&[130, 2], Single),
        (&[67, 131], Double),
        (&[64, 128], Half),
        (&[3, 5, 70], Single),
        (&[65, 2, 9], Double),
        (&[20, 1, 20], Half),
    ];
    with_many_devices(|| check_all(&random_runs(0..600, &shapes), Run::check));
}

/// Pieces of several megabytes are sent in chunks while the rest is still being computed.
fn check_large_pieces() {
    let run =
        |kind, lengths: &[usize], formats: &[i32]| Run::new(Case::new(kind, lengths), 3, formats);
    let runs = [
        run(Kind::Forward, &[1024, 1024], &[INPLACE]),
        run(Kind::Backward, &[1 << 20], &[INPUT, OUTPUT]),
        run(Kind::Forward, &[1024, 1024], &[SHUFFLED]),
        run(Kind::RealToComplex, &[1024, 2048], &[INPLACE]),
        run(Kind::ComplexToReal, &[1024, 2048], &[SHUFFLED, OUTPUT]),
        run(Kind::RealToComplex, &[1 << 21], &[INPUT, OUTPUT]),
        run(Kind::ComplexToReal, &[1 << 21], &[INPLACE]),
    ];
    check_all(&runs, Run::check);
}

#[test]
fn large_pieces_are_exchanged_in_chunks() {
    with_many_devices(check_large_pieces);
}

#[test]
fn large_pieces_are_staged_in_chunks() {
    without_peer_access(check_large_pieces);
}

/// Upstream fails the first of these. Each plan's result is the other's input.
#[test]
fn a_real_transform_and_its_inverse_share_a_descriptor() {
    with_many_devices(|| {
        for (precision, [forward, backward]) in
            [(Precision::Double, ["D2Z", "Z2D"]), (Precision::Single, ["R2C", "C2R"])]
        {
            let case = |kind| Case { precision, ..Case::new(kind, &[8, 8]) };
            let (there, back) = (case(Kind::RealToComplex), case(Kind::ComplexToReal));
            let plans = [&there, &back].map(|case| plan_on(&devices(2), case));
            for sub_format in [INPLACE, SHUFFLED] {
                let data = Descriptor::new(&plans[0], sub_format);
                let ones = [Complex64::ONE; 64];
                data.write(&plans[0], &there, &ones);
                succeed!(format!("hipfftXtExecDescriptor{forward}"), &plans[0], &data, &data);
                let mut spectrum = [Complex64::ZERO; 8 * 5];
                spectrum[0].re = 64.0;
                there.assert_close(&data.values(&plans[0], &there, Side::Output), &spectrum);
                succeed!(format!("hipfftXtExecDescriptor{backward}"), &plans[1], &data, &data);
                back.assert_close(
                    &data.values(&plans[1], &back, Side::Output),
                    &fft::scaled(&ones, 64.0),
                );
            }
        }
    });
}

#[test]
fn a_scale_keeps_half_precision_from_overflowing_between_exchanges() {
    with_many_devices(|| {
        for (lengths, scale) in
            [(&[16, 16][..], 1.0 / 256.0), (&[256], -1.0 / 300.0), (&[256], 0.0)]
        {
            let case =
                Case { precision: Precision::Half, scale, ..Case::new(Kind::Forward, lengths) };
            let plan = plan_on(&devices(2), &case);
            let (data, values) = (Descriptor::new(&plan, INPLACE), [Complex64::from(8000.0); 256]);
            data.write(&plan, &case, &values);
            succeed!("hipfftXtExecDescriptor", &plan, &data, &data, FORWARD);
            case.assert_close(&data.values(&plan, &case, Side::Output), &case.expected(&values));
        }
    });
}

#[test]
fn with_a_stream_a_transform_is_ordered_on_it_and_can_be_captured() {
    with_many_devices(|| {
        let case = Case::new(Kind::Forward, &[9, 8]);
        let (plan, stream) = (plan_on(&devices(3), &case), Stream::create());
        let data = Descriptor::new(&plan, INPLACE);
        let input = data.fill(&plan, &case);
        succeed!("hipfftSetStream", &plan, &stream);
        let graph = stream.capture(CaptureMode::Global, || {
            succeed!("hipfftXtExecDescriptorC2C", &plan, &data, &data, FORWARD);
        });
        graph.launch(&stream);
        succeed!("hipfftXtExecDescriptorZ2Z", &plan, &data, &data, BACKWARD);
        stream.synchronize();
        succeed!("hipfftSetStream", &plan, NULL);
        case.assert_close(&data.values(&plan, &case, Side::Output), &fft::scaled(&input, 72.0));
    });
}

#[test]
fn a_plan_and_its_input_may_be_freed_while_it_runs() {
    let check = || {
        let case = Case::new(Kind::Forward, &[9, 8]);
        let [plan, other] = [(); 2].map(|()| plan_on(&devices(3), &case));
        let [input, output] = [INPUT, OUTPUT].map(|format| Descriptor::new(&plan, format));
        let (values, stream) = (input.fill(&plan, &case), Stream::create());
        succeed!("hipfftSetStream", &plan, &stream);
        succeed!("hipfftXtExecDescriptorC2C", &plan, &input, &output, FORWARD);
        drop((plan, input));
        stream.synchronize();
        case.assert_close(&output.values(&other, &case, Side::Output), &case.expected(&values));
    };
    with_many_devices(check);
    without_peer_access(check);
}
