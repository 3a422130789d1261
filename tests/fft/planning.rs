//! What planning costs, and what it leaves behind. Time itself is the benchmark's business: these
//! tests count compiles and allocations.

use std::collections::HashSet;

use rosehip::fft::Layout::{Embedded, Packed};
use rosehip::fft::{Embedding, Options, Placement, Recipe, Shape, Side};
use rosehip::gpu::Description;
use rosehip_harness::runtime::call_hip;
use rosehip_harness::{call, in_own_process, succeed};

use crate::api::*;
use crate::case::{self, Case, Data, Kind, check_all};
use crate::layouts::{random_case, random_case_of};

const COSTS: [&str; 4] = ["compiles", "allocations", "launches", "waits"];
const LIVE: [&str; 3] = ["live allocations", "live events", "live streams"];

/// Runs `body` alone in a process, where the CPU runtime's counters are its own.
fn counting(body: impl FnOnce()) {
    if is_on_cpu() {
        in_own_process(&[], body);
    }
}

#[test]
fn size_queries_and_refusals_cost_nothing() {
    counting(|| {
        let (plan, mut size) = (Plan::create(), 0_usize);
        succeed!("hipfftEstimate3d", 1021, 3000, 70_001, D2Z, &mut size);
        for length in [(1 << 36) - 1, (1 << 36) - 5, 1 << 35] {
            let case = Case::new(Kind::Forward, &[length]);
            assert!(case.work_sizes(&plan)[0] > 0);
        }
        assert_eq!(call!("hipfftMakePlan2d", &plan, i32::MAX, i32::MAX, Z2Z, NULL), INVALID_SIZE);
        assert_eq!(COSTS.map(count), [0; 4]);
    });
}

#[test]
fn planning_a_known_shape_costs_nothing() {
    counting(|| {
        let case = Case::needing_scratch();
        case.check();
        let before = [&COSTS[..], &LIVE].concat().into_iter().map(count).collect::<Vec<_>>();
        (0..100).for_each(|_| drop(case.plan()));
        assert!([&COSTS[..], &LIVE].concat().into_iter().map(count).eq(before));
    });
}

#[test]
fn plans_that_differ_in_batch_share_their_kernels() {
    counting(|| {
        let with_batch = |batch| Case { batch, ..Case::new(Kind::Forward, &[256]) };
        with_batch(2).check();
        let modules = count("live modules");
        for batch in [1, 3, 64, 1001] {
            with_batch(batch).check();
        }
        assert_eq!(count("live modules"), modules);
    });
}

/// This needs no device, so it covers large batches and every vendor.
#[test]
fn kernels_are_the_same_from_a_batch_of_one_to_a_huge_one() {
    use rosehip::fft::Kind::*;
    use rosehip::fft::Precision::*;
    let shapes: [(_, _, &[u64]); 13] = [
        (ComplexToReal, Single, &[297, 572, 1]),
        (Complex, Single, &[60]),
        (RealToComplex, Single, &[999]),
        (Complex, Single, &[4096]),
        (Complex, Half, &[1 << 16]),
        (ComplexToReal, Single, &[100_000]),
        (Complex, Double, &[65_537]),
        (RealToComplex, Double, &[1 << 24]),
        (Complex, Single, &[97, 97]),
        (ComplexToReal, Single, &[1080, 1920]),
        (Complex, Double, &[4096, 4096]),
        (RealToComplex, Single, &[96, 96, 96]),
        (Complex, Single, &[256, 256, 256]),
    ];
    let devices = ["gfx90a", "gfx1100", "sm_90"].map(|name| Description::typical(name).unwrap());
    for (kind, precision, lengths) in shapes {
        let packed = Shape { lengths: lengths.to_vec(), batch: 1, kind, precision, layout: Packed };
        let interleaved = |stride, batch| {
            let [input, output] = [Side::Input, Side::Output].map(|side| Embedding {
                lengths: packed.dimensions(side).split_off(1),
                stride,
                distance: 1,
            });
            Shape { batch, layout: Embedded { input, output }, ..packed.clone() }
        };
        let families = [
            [1, 2, 3, 17, 1000, 1 << 20].map(|batch| Shape { batch, ..packed.clone() }),
            [1, 2, 3, 4, 5, 6].map(|batch| interleaved(6, batch)),
            [1, 2, 15, 64, 999, 1000].map(|batch| interleaved(1000, batch)),
            [33, 34, 40, 47, 50, 51].map(|batch| interleaved(batch, batch)),
            [1 << 13, 9000, 10_007, 1 << 15, 100_000, 1 << 20]
                .map(|batch| interleaved(batch, batch)),
        ];
        for (family, device) in
            families.iter().flat_map(|it| devices.iter().map(move |on| (it, on)))
        {
            expect_the_same_kernels(family, Placement::OutOfPlace, device);
            if family.iter().all(Shape::suits_in_place) {
                expect_the_same_kernels(family, Placement::InPlace, device);
            }
        }
        // Tiles of columns are narrow, usual or wide, by the room between the points.
        let strides = [33, 100, 300, 1000, 2500, 4099, 1 << 13, 1 << 20];
        for device in &devices {
            let kernels = |it| kernels_of(&interleaved(it, it), Placement::OutOfPlace, device);
            let sets = HashSet::from(strides.map(kernels));
            assert!(sets.len() <= 3, "{packed} on {} has {}", device.name, sets.len());
        }
    }
}

#[test]
fn kernels_of_random_layouts_are_the_same_at_every_batch() {
    let devices = ["gfx1030", "sm_90"].map(|name| Description::typical(name).unwrap());
    check_all(&Vec::from_iter(0..100), |&seed| {
        let case = random_case(&mut fastrand::Rng::with_seed(seed));
        let is_packed = |side: &case::Embedding| side.distance != 1;
        let has_room = case.embeddings.iter().flatten().all(is_packed);
        let batches =
            [1, 2, case.batch, 5000].into_iter().filter(|&it| has_room || it <= case.batch);
        let shapes: Vec<_> = batches.map(|batch| shape_of(&case, batch)).collect();
        for device in &devices {
            expect_the_same_kernels(&shapes, Placement::OutOfPlace, device);
        }
    });
}

#[test]
fn a_pipeline_through_scratch_shares_the_kernel_of_one_through_the_output() {
    use rosehip::fft::{Kind::Complex, Precision::Single};
    let lengths = vec![1 << 16];
    let shape = Shape { lengths, batch: 512, kind: Complex, precision: Single, layout: Packed };
    for device in ["gfx942", "sm_90"].map(|name| Description::typical(name).unwrap()) {
        let [out_of_place, in_place] = [Placement::OutOfPlace, Placement::InPlace]
            .map(|it| Recipe::choose(&shape.problem(it, &Options::default()), &device).unwrap());
        assert!(in_place.scratch_bytes() > out_of_place.scratch_bytes());
        assert!(in_place.variants() == out_of_place.variants(), "on {}", device.name);
    }
}

/// These are planned a second time, through scratch. The planner asserts that no axis is left out.
#[test]
fn every_axis_is_planned_in_place_where_the_layouts_do_not_coincide() {
    let devices = ["gfx1100", "sm_90"].map(|name| Description::typical(name).unwrap());
    check_all(&Vec::from_iter(0..400), |&seed| {
        let random = &mut fastrand::Rng::with_seed(seed);
        let rank = random.usize(2..=3);
        let length = |_| random.choice([1, 2, 3, 4, 8, 9, 20, 45]).unwrap();
        let lengths = Vec::from_iter((0..rank).map(length));
        let mut case = random_case_of(random, &lengths, 1);
        case.embeddings.iter_mut().for_each(|[input, _]| input.distance = 1);
        let problem = shape_of(&case, 1).problem(Placement::InPlace, &Options::default());
        for device in &devices {
            assert!(Recipe::choose(&problem, device).is_ok(), "{case:?}");
        }
    });
}

fn shape_of(case: &Case, batch: usize) -> Shape {
    use rosehip::fft::{Kind::*, Precision::*};
    let wide = |numbers: &[usize]| numbers.iter().map(|&number| number as u64).collect();
    let layout = case.embeddings.as_ref().map_or(Packed, |sides| {
        let [input, output] = sides.each_ref().map(|side| Embedding {
            lengths: wide(&side.lengths),
            stride: side.stride as u64,
            distance: side.distance as u64,
        });
        Embedded { input, output }
    });
    let kind = [Complex, Complex, RealToComplex, ComplexToReal][case.kind as usize];
    let precision = [Half, Single, Double][case.precision as usize];
    Shape { lengths: wide(&case.lengths), batch: batch as u64, kind, precision, layout }
}

fn kernels_of(shape: &Shape, placement: Placement, device: &Description) -> Vec<String> {
    let recipe = Recipe::choose(&shape.problem(placement, &Options::default()), device);
    recipe.unwrap().variants().iter().map(ToString::to_string).collect()
}

fn expect_the_same_kernels(shapes: &[Shape], placement: Placement, device: &Description) {
    let kernels = |shape| kernels_of(shape, placement, device);
    let expected = kernels(&shapes[0]);
    for shape in shapes {
        assert_eq!(kernels(shape), expected, "{shape} {placement:?} on {}", device.name);
    }
}

#[test]
fn a_second_process_compiles_nothing() {
    check_second_process(&[], 24);
}

#[test]
#[ignore = "compiles over a thousand kernels"]
fn a_second_run_of_a_weather_model_compiles_nothing() {
    check_second_process(&[4000, 4096, 8192], 5136);
}

/// Twice over, plans square transforms and real ones of the lengths 20, 24 and so on.
fn check_second_process(sides: &[usize], last_length: usize) {
    let plan_all = || {
        check_all(sides, |&side| Case::new(Kind::Forward, &[side, side]).plan());
        let real = |length| Case { batch: 10, ..Case::new(Kind::RealToComplex, &[length]) };
        check_all(&(20..=last_length).step_by(4).map(real).collect::<Vec<_>>(), Case::check);
    };
    let [_, second] = [(); 2].map(|()| in_own_process(&[("ROSEHIP_LOG", "kernels")], plan_all));
    assert!(second.contains("from the cache") && !second.contains("compiled"), "{second}");
}

#[test]
fn a_plan_too_large_for_the_device_leaves_nothing_behind() {
    counting(|| {
        let plan = Plan::create();
        let case = Case::new(Kind::Forward, &[(1 << 36) - 5]);
        assert_eq!(case.try_make_plan(&plan), ALLOC_FAILED);
        assert_eq!(count("live bytes"), 0);
    });
}

/// Makes each of the runtime's calls fail in turn. A new scale makes it a new plan each time.
#[test]
fn a_failure_of_the_runtime_gives_a_status_or_the_right_result() {
    counting(|| {
        let mut refusals = 0;
        for nth in 1.. {
            let case = Case { in_place: true, scale: nth as f64, ..Case::needing_scratch() };
            let (plan, data) = (Plan::create(), Data::new(&case));
            plan.set_scale(case.scale);
            call_hip("rosehipCpuFailCall", &[nth]);
            let has_run =
                case.try_make_plan(&plan) == SUCCESS && data.try_execute(&plan) == SUCCESS;
            let is_past_the_last_call = call_hip("rosehipCpuFailCall", &[0]) > 0;
            if has_run {
                data.verify();
            }
            refusals += usize::from(!has_run);
            if is_past_the_last_call {
                break;
            }
        }
        assert!(refusals > 0 && count("live allocations") < 10);
    });
}
