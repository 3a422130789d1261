//! Results, for every kind of transform, pair of formats and number of devices.

use std::ops::Range;

use fastrand::Rng;
use rosehip_harness::fft::{self, Complex64, GAP_BYTE, Precision};
use rosehip_harness::{CaptureMode, DeviceArray, Stream, in_own_process, succeed};

use super::descriptor::*;
use super::{DEFERRED, devices, handle_on, plan_on, with_many_devices};
use crate::api::*;
use crate::case::{Case, KINDS, Kind, Side, check_all};
use crate::layouts::random_embedding;

#[derive(Debug)]
struct Run {
    case: Case,
    devices: Vec<i32>,
    /// The input's sub-format, then the output's unless it is in place.
    formats: Vec<i32>,
}

impl Run {
    fn check(&self) {
        let outcome =
            std::panic::catch_unwind(|| self.check_with(&plan_on(&self.devices, &self.case)));
        assert!(outcome.is_ok(), "{self:?}");
    }

    fn check_with(&self, plan: &Plan) {
        let case = &self.case;
        let descriptors: Vec<_> =
            self.formats.iter().map(|&it| Descriptor::new(plan, it)).collect();
        let (input, output) = (&descriptors[0], descriptors.last().unwrap());
        let values = input.fill(plan, case);
        succeed!("hipfftXtExecDescriptor", plan, input, output, case.direction());
        case.assert_close(&output.values(plan, case, Side::Output), &case.expected(&values));
        if descriptors.len() == 2 {
            // The descriptor of a complex input comes back in the layout of the output.
            let side = if case.is_complex() { Side::Output } else { Side::Input };
            assert!(input.values(plan, case, side) == values, "the input changed");
        }
    }
}

/// Few lengths, as each costs kernels, with any devices and formats, which cost none.
fn random_runs(seeds: Range<u64>, shapes: &[(&[usize], Precision)]) -> Vec<Run> {
    let run = |seed| {
        let mut random = Rng::with_seed(seed);
        let &(lengths, precision) = random.choice(shapes).unwrap();
        let mut case = Case {
            precision,
            batch: random.choice([1, 1, 1, 1, 1, 5, 70]).unwrap(),
            scale: random.choice([1.0, 0.5]).unwrap(),
            ..Case::new(random.choice(KINDS).unwrap(), lengths)
        };
        if random.u8(..4) == 0 {
            let embed = |side| random_embedding(&mut random, case.held(side), case.batch);
            case.embeddings = Some([Side::Input, Side::Output].map(embed));
        }
        let mut devices = devices(random.choice([1, 2, 2, 3, 3, 7, 7, 64]).unwrap());
        random.shuffle(&mut devices);
        if random.bool() {
            devices[0] = devices[devices.len() - 1];
        }
        let mut format =
            |natural| random.choice([natural, natural, SHUFFLED, INPUT_SHUFFLED]).unwrap();
        let formats = [vec![format(INPLACE)], vec![format(INPUT), format(OUTPUT)]];
        Run { case, devices, formats: random.choice(formats).unwrap() }
    };
    seeds.map(run).collect()
}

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
    let harsh = format!("{DEFERRED},nopeer");
    in_own_process(&[("ROSEHIP_CPU_DEVICES", "64"), ("ROSEHIP_CPU_HARSH", &harsh)], || {
        check_all(&random_runs(0..30, &FEW_SHAPES), Run::check);
    });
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
#[test]
fn large_pieces_are_exchanged_in_chunks() {
    with_many_devices(|| {
        let run = |kind, lengths: &[usize], formats: &[i32]| Run {
            case: Case::new(kind, lengths),
            devices: devices(3),
            formats: formats.to_vec(),
        };
        let runs = [
            run(Kind::Forward, &[1024, 1024], &[INPLACE]),
            run(Kind::Backward, &[1 << 20], &[INPUT, OUTPUT]),
            run(Kind::Forward, &[1024, 1024], &[SHUFFLED]),
        ];
        check_all(&runs, Run::check);
    });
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
                let (ones, array) = ([Complex64::ONE; 64], there.array(Side::Input));
                succeed!(
                    "hipfftXtMemcpy",
                    &plans[0],
                    &data,
                    &array.image(array.bytes(), &ones)[..],
                    TO_DEVICE
                );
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
            let (plan, array) = (plan_on(&devices(2), &case), case.array(Side::Input));
            let (data, values) = (Descriptor::new(&plan, INPLACE), [Complex64::from(8000.0); 256]);
            let image = array.image(array.bytes(), &values);
            succeed!("hipfftXtMemcpy", &plan, &data, &image[..], TO_DEVICE);
            succeed!("hipfftXtExecDescriptor", &plan, &data, &data, FORWARD);
            case.assert_close(&data.values(&plan, &case, Side::Output), &case.expected(&values));
        }
    });
}

#[test]
fn each_device_needs_only_about_its_share_of_scratch() {
    with_many_devices(|| {
        let shapes: [(&[usize], usize); 3] =
            [(&[512, 512, 512], 1), (&[1 << 14, 1 << 13], 1), (&[1 << 27], 2)];
        for (lengths, shares) in shapes {
            let case = Case::new(Kind::Forward, lengths);
            let sizes = case.work_sizes(&handle_on(&devices(8)));
            let share = case.array(Side::Input).bytes() / 8;
            let is_about_right =
                |size: &usize| (share..=(shares + 1) * share + 4096).contains(size);
            assert!(
                sizes[..8].iter().all(is_about_right) && sizes[8] == 0,
                "{lengths:?}: {sizes:?}"
            );
        }
    });
}

#[test]
fn the_caller_may_give_each_device_its_work_area() {
    with_many_devices(|| {
        let run = Run {
            case: Case::new(Kind::Forward, &[9, 8]),
            devices: vec![0; 3],
            formats: vec![INPLACE],
        };
        let (plan, mut sizes) = (handle_on(&run.devices), [0_usize; 3]);
        succeed!("hipfftSetAutoAllocation", &plan, 0);
        succeed!("hipfftMakePlan2d", &plan, 9, 8, C2C, &mut sizes);
        let areas = sizes.map(|bytes| DeviceArray::new(&vec![GAP_BYTE; bytes]));
        succeed!("hipfftXtSetWorkArea", &plan, &areas.each_ref().map(|area| area.at(0))[..]);
        run.check_with(&plan);
        assert!(areas.iter().all(|area| fft::first_written(&area.to_vec()).is_some()));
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
