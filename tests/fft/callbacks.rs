//! Load and store callbacks, by pointer and linked in. Their source is callbacks.hip.

use std::process::Command;

use libloading::Library;
use rosehip_harness::fft::{Array, Complex64, Precision};
use rosehip_harness::library::call_in;
use rosehip_harness::toolchain::output_of;
use rosehip_harness::{DeviceArray, Word, backend_name, call, last_error, succeed};

use crate::api::*;
use crate::case::{Case, Data, Embedding, KINDS, Kind, Side, check_all};
use crate::layouts::random_case;

const LOAD_COMPLEX: i32 = 0;
const LOAD_REAL: i32 = 2;
const STORE_COMPLEX: i32 = 4;
const STORE_COMPLEX_DOUBLE: i32 = 5;
const UNDEFINED: i32 = 8;

const SIDES: [Side; 2] = [Side::Input, Side::Output];

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Pointer,
    Linked,
}

#[test]
fn linked_callbacks_see_each_element_once() {
    check_all(&cases()[..4], |case| check(case, Way::Linked, &SIDES));
}

#[test]
fn pointer_callbacks_see_each_element_once() {
    if is_on_cpu() {
        check_all(&cases(), |case| check(case, Way::Pointer, &SIDES));
    }
}

#[test]
fn either_callback_works_alone() {
    let case = Case { in_place: true, ..Case::new(Kind::Forward, &[6, 16]) };
    check_all(&SIDES, |&side| check(&case, Way::Linked, &[side]));
}

#[test]
#[ignore = "compiles hundreds of kernels"]
fn callbacks_work_in_random_transforms() {
    let cases = (0..150).map(|seed| random_case(&mut fastrand::Rng::with_seed(seed)));
    let usable = |case: &Case| case.precision != Precision::Half && !case.is_misaligned;
    check_all(&cases.filter(usable).collect::<Vec<_>>(), |case| check(case, Way::Linked, &SIDES));
}

/// Each of the eight types of callback, on one kernel and on several.
fn cases() -> Vec<Case> {
    let double = |kind, lengths| Case { precision: Precision::Double, ..Case::new(kind, lengths) };
    let spaced = |stride, distance| Embedding { lengths: vec![60], stride, distance };
    vec![
        Case {
            batch: 5,
            embeddings: Some([spaced(2, 130), spaced(5, 1)]),
            ..Case::new(KINDS[0], &[60])
        },
        Case { batch: 3, in_place: true, ..double(Kind::RealToComplex, &[64]) },
        Case { scale: 0.5, ..Case::new(Kind::ComplexToReal, &[6, 15]) },
        double(Kind::Backward, &[1 << 14]),
        Case::new(Kind::RealToComplex, &[1019]),
        double(Kind::ComplexToReal, &[2 * 257]),
    ]
}

fn check(case: &Case, way: Way, sides: &[Side]) {
    let code = Code::compile(case, way);
    let counts = SIDES.map(|side| {
        let array = case.array(side);
        DeviceArray::new(&vec![0_i32; array.bytes() / array.element_bytes()])
    });
    let plan = Plan::create();
    let set_all = || {
        for &side in sides {
            let status = code.set(&plan, side, type_of(case, side), counts[side as usize].at(0));
            assert_eq!(status, SUCCESS, "{}", last_error());
        }
    };
    // Upstream wants linked callbacks set before planning, and pointers after.
    if way == Way::Linked {
        set_all();
    }
    case.make_plan(&plan);
    if way == Way::Pointer {
        set_all();
    }

    let data = Data::new(case);
    data.execute(&plan);
    let through = |side, values: Vec<_>| {
        if sides.contains(&side) { weighed(&case.array(side), &values) } else { values }
    };
    data.verify_against(&through(Side::Output, case.expected(&through(Side::Input, data.input()))));
    for &side in sides {
        let mut counts = counts[side as usize].to_vec();
        case.array(side).offsets().into_iter().for_each(|offset| counts[offset] -= 1);
        assert_eq!(counts.iter().position(|&count| count != 0), None, "{side:?} of {case:?}");
        succeed!("hipfftXtClearCallback", &plan, type_of(case, side));
    }
    if case.lengths == [60] {
        case.check_with(&plan);
    }
}

fn weighed(array: &Array, values: &[Complex64]) -> Vec<Complex64> {
    let weight = |offset: usize| f64::from(1 << (offset % 3));
    array.offsets().into_iter().zip(values).map(|(offset, value)| value * weight(offset)).collect()
}

fn type_of(case: &Case, side: Side) -> i32 {
    4 * side as i32
        + 2 * i32::from(case.is_real(side))
        + i32::from(case.precision == Precision::Double)
}

#[test]
fn a_callback_must_fit_its_plan() {
    let plan = Plan::of_length(16, R2C, 1);
    let half = Case { precision: Precision::Half, ..Case::new(Kind::Forward, &[16]) };
    let half = Case { batch: 0, ..half }.plan();
    let function = &[8_u64][..];
    for (plan, r#type) in [
        (&plan, LOAD_COMPLEX),
        (&plan, STORE_COMPLEX_DOUBLE),
        (&plan, UNDEFINED),
        (&plan, -1),
        (&half, STORE_COMPLEX),
    ] {
        assert_eq!(call!("hipfftXtSetCallback", plan, function, r#type, NULL), INVALID_VALUE);
        assert_eq!(call!("hipfftXtClearCallback", plan, r#type), INVALID_VALUE);
    }
    assert_eq!(call!("hipfftXtSetCallbackSharedSize", &plan, LOAD_REAL, 0), SUCCESS);
    assert_eq!(call!("hipfftXtSetCallbackSharedSize", &plan, LOAD_REAL, 4), INVALID_VALUE);
    assert_eq!(call!("hipfftXtSetCallbackSharedSize", &plan, UNDEFINED, 0), INVALID_VALUE);
    if backend_name() == "cuda" {
        assert_eq!(call!("hipfftXtSetCallback", &plan, function, LOAD_REAL, NULL), NOT_SUPPORTED);
        assert!(last_error().contains("hipfftXtSetJITCallback"));
    }
    Case::new(Kind::RealToComplex, &[16]).check_with(&plan);
}

#[test]
fn code_that_cannot_be_linked_is_refused() {
    let Code::Linked(code) = Code::compile(&Case::new(Kind::Forward, &[16]), Way::Linked) else {
        unreachable!()
    };
    let plan = Plan::create();
    let set = |name: &[u8], code: &[u8], r#type| {
        call!("hipfftXtSetJITCallback", &plan, name, code, code.len(), r#type, NULL)
    };
    let make_plan = || call!("hipfftMakePlan1d", &plan, 16, C2C, 1, NULL);
    for name in [&b"\0"[..], b"9lives\0", b"load();\0"] {
        assert_eq!(set(name, &code, LOAD_COMPLEX), INVALID_VALUE);
    }
    let cases = [
        (&b"absent\0"[..], &code[..], LOAD_COMPLEX),
        (b"load\0", b"this is not code", LOAD_COMPLEX),
        (b"load\0", &code, LOAD_REAL),
    ];
    for (name, code, r#type) in cases {
        assert_eq!((set(name, code, r#type), make_plan()), (SUCCESS, INVALID_VALUE));
    }
    succeed!("hipfftXtSetJITCallback", &plan, NULL, NULL, 0, LOAD_REAL, NULL);
    assert_eq!(make_plan(), SUCCESS);
}

/// callbacks.hip, compiled for one case.
enum Code {
    Loaded(Library),
    Linked(Vec<u8>),
}

impl Code {
    fn compile(case: &Case, way: Way) -> Self {
        let [input, output] = SIDES.map(|side| case.array(side).parts);
        let source = format!(
            "#define DEVICE {}\nusing Real = {};\n\
             constexpr int INPUT_PARTS = {input}, OUTPUT_PARTS = {output};\n{}",
            if is_on_cpu() { "" } else { "__device__" },
            if case.precision == Precision::Double { "double" } else { "float" },
            include_str!("callbacks.hip"),
        );
        if !is_on_cpu() {
            return Self::Linked(compile_for_gpu(&source));
        }
        let folder = tempfile::tempdir().unwrap();
        let [input, product] = ["callbacks.cpp", "product"].map(|name| folder.path().join(name));
        std::fs::write(&input, source).unwrap();
        let kind = if way == Way::Linked { "-c" } else { "-shared" };
        output_of(Command::new("c++").args(["-fPIC", kind, "-o"]).args([&product, &input]));
        match way {
            Way::Linked => Self::Linked(std::fs::read(product).unwrap()),
            // SAFETY: it has no initialisers.
            Way::Pointer => Self::Loaded(unsafe { Library::new(product) }.unwrap()),
        }
    }

    fn set(&self, plan: &Plan, side: Side, r#type: i32, data: u64) -> i32 {
        let (name, data) = ([&b"load\0"[..], b"store\0"][side as usize], &[data][..]);
        match self {
            Self::Linked(code) => {
                call!("hipfftXtSetJITCallback", plan, name, &code[..], code.len(), r#type, data)
            }
            Self::Loaded(library) => {
                // SAFETY: only the address is taken.
                let function: *const u8 = *unsafe { library.get(name) }.unwrap();
                call!("hipfftXtSetCallback", plan, &[function][..], r#type, data)
            }
        }
    }
}

fn compile_for_gpu(source: &str) -> Vec<u8> {
    let (prefix, versions, option, product) = match backend_name().as_str() {
        "cuda" => ("nvrtc", [13, 12], c"-dlto", "LTOIR"),
        _ => ("hiprtc", [7, 6], c"-fgpu-rdc", "Bitcode"),
    };
    // SAFETY: a compiler's initialisers ask nothing of us.
    let open = |version| unsafe { Library::new(format!("lib{prefix}.so.{version}")) }.ok();
    let compiler = std::mem::ManuallyDrop::new(versions.into_iter().find_map(open).unwrap());
    let call = |name: &str, words: &[u64]| {
        assert_eq!(call_in(&compiler, &format!("{prefix}{name}"), words) as i32, 0, "{name}");
    };
    let (source, mut program, mut size) = (format!("{source}\0"), 0_u64, 0_usize);
    call("CreateProgram", &[(&mut program).word(), source.as_bytes().word()]);
    call("CompileProgram", &[program, 1, [option.as_ptr()][..].word()]);
    call(&format!("Get{product}Size"), &[program, (&mut size).word()]);
    let mut code = vec![0_u8; size];
    call(&format!("Get{product}"), &[program, code.as_mut_ptr().word()]);
    call("DestroyProgram", &[(&mut program).word()]);
    code
}
