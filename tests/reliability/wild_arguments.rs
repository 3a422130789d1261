//! Every export gets seeded random arguments with valid buffers, and must give a status.

use fastrand::Rng;
use rosehip_harness::abi::{PROTOTYPES, Prototype, rows};
use rosehip_harness::blas::Handle;
use rosehip_harness::{DeviceArray, Word, call, in_own_process, last_error, library, succeed};

/// Sizes and strides are small, so that any of them stays within a buffer. Each transform length
/// is a kernel to compile, so there are few.
const INTEGERS: [i64; 12] = [i32::MIN as i64, -1, 0, 1, 1, 2, 2, 2, 4, 4, 4, 4];
const BUFFER_WORDS: usize = 1 << 13;
const TABLE_ENTRIES: usize = 64;

#[test]
fn no_export_crashes_or_hangs() {
    call_every_export(1, 2);
}

#[test]
#[ignore = "compiles most kernels"]
fn no_export_crashes_or_hangs_in_many_more_draws() {
    call_every_export(2, 200);
}

#[test]
fn nor_do_those_that_take_a_real_number_or_give_a_text() {
    const C2C: i32 = 0x29;
    const FORWARD: i32 = -1;
    // SAFETY: this is the function's type.
    let set_scale = unsafe {
        library::library().get::<extern "C" fn(u64, f64) -> i32>(b"hipfftExtPlanScaleFactor")
    };
    let (set_scale, mut random) = (set_scale.unwrap(), Rng::with_seed(3));
    let data = DeviceArray::new(&[[1f32, 0.0]; 4]);
    let drawn: Vec<_> = (0..50).map(|_| f64::from_bits(random.u64(..))).collect();
    for scale in [f64::NAN, f64::INFINITY, 0.0, -0.0, f64::MIN].into_iter().chain(drawn) {
        let mut plan = 0u64;
        succeed!("hipfftCreate", &mut plan);
        assert_eq!(set_scale(plan, scale) == 0, scale.is_finite(), "{scale}");
        succeed!("hipfftMakePlan1d", plan, 4, C2C, 1, &mut 0usize);
        succeed!("hipfftExecC2C", plan, &data, &data, FORWARD);
        succeed!("hipfftDestroy", plan);

        let status = random.i32(..) >> random.u32(..i32::BITS);
        assert!(!library::call_for_text("hipblasStatusToString", &[status.word()]).is_empty());
    }
}

fn call_every_export(seed: u64, draws: usize) {
    // These calls check no result, so they do not count towards having tested an export.
    let uncounted = ("ROSEHIP_TEST_CALLS", "/dev/null");
    in_own_process(&[("ROSEHIP_BACKEND", "cpu"), ("ROSEHIP_LOG", "off"), uncounted], || {
        let mut caller = Caller::new(seed);
        // Those that take a floating-point number, or give no status, have the next test.
        let is_callable = |function: &&Prototype| {
            !function.parameters.contains("double scale") && !function.return_type.contains("char")
        };
        for function in PROTOTYPES.iter().filter(is_callable) {
            for _ in 0..draws {
                caller.call(function);
                assert!(!last_error().contains("a fault in rosehip"), "{}", last_error());
            }
        }
    });
}

struct Caller {
    random: Rng,
    /// (enum, value) for every enumerator.
    enumerators: Vec<(&'static str, i64)>,
    /// What the call in hand points to. On the CPU runtime it serves as host and device memory.
    buffers: Vec<Vec<u64>>,
    data: DeviceArray<f32>,
}

impl Caller {
    fn new(seed: u64) -> Self {
        let enumerators = rows(include_str!("../abi/enums.tsv"));
        let enumerators = enumerators.map(|row| (row[1], row[3].parse().unwrap())).collect();
        let mut random = Rng::with_seed(seed);
        let values: Vec<_> = (0..2 * BUFFER_WORDS).map(|_| random.f32()).collect();
        Self { random, enumerators, buffers: Vec::new(), data: DeviceArray::new(&values) }
    }

    fn call(&mut self, function: &Prototype) {
        let (handle, mut plan) = (Handle::create(), 0u64);
        succeed!("hipblasSetPointerMode", &handle, self.random.i32(0..2));
        match self.random.bool() {
            true => succeed!("hipfftCreate", &mut plan),
            false => succeed!("hipfftPlan1d", &mut plan, 4, 0x29, 2),
        }
        let word = |parameter: &str| match parameter.rsplit_once(' ').unwrap() {
            (c_type, _) if c_type.ends_with('*') && self.random.u8(..24) == 0 => 0,
            ("hipblasHandle_t", _) => handle.word(),
            ("hipfftHandle", _) => plan,
            (c_type, name) => self.argument(function.symbol, c_type, name),
        };
        let words: Vec<_> = function.parameters.split(", ").map(word).collect();
        let status = library::call(function.symbol, &words);
        assert!((0..=16).contains(&status), "{} gave {status}", function.symbol);
        succeed!("rosehipSynchronize", 0);
        call!("hipfftDestroy", plan);
        self.buffers.clear();
    }

    fn argument(&mut self, symbol: &str, c_type: &str, name: &str) -> u64 {
        let is_untyped_table = symbol.contains("BatchedEx")
            && !symbol.contains("Strided")
            && ["x", "y", "A", "B", "invA"].contains(&name);
        let pointee = c_type.trim_start_matches("const ").trim_end_matches('*');
        match c_type.matches('*').count() {
            0 if c_type == "hipStream_t" => 0,
            0 if c_type == "size_t" => self.random.u64(..64),
            // Increments and strides may be negative, so they must stay within the buffer.
            0 if name.starts_with("inc") || name.contains("stride") => {
                self.random.i64(-2..=4) as u64
            }
            0 => self.integer(c_type) as u64,
            // A descriptor or a callback cannot be made up.
            _ if pointee == "hipLibXtDesc" || name == "callbacks" => self.buffer(vec![0; 8]),
            2 => self.table(),
            _ if is_untyped_table => self.table(),
            // Pivots and device numbers are data, which callers must get right.
            _ if name == "ipiv" && pointee == "int" => {
                self.buffer(vec![1 << 32 | 1; TABLE_ENTRIES])
            }
            _ if ["long long", "int64_t", "size_t"].contains(&pointee) => self.integers(pointee, 1),
            _ if pointee == "int" || pointee.ends_with("_t") || pointee == "hipfftHandle" => {
                self.integers(pointee, 2)
            }
            _ => self.middle_of_data(),
        }
    }

    fn integer(&mut self, c_type: &str) -> i64 {
        let values = self.enumerators.iter().filter(|(owner, _)| *owner == c_type);
        let values: Vec<_> = values.map(|&(_, value)| value).take(6).collect();
        match self.random.choice(values) {
            Some(enumerator) if self.random.u8(..16) > 0 => enumerator,
            _ => *self.random.choice(&INTEGERS).unwrap(),
        }
    }

    /// An array of integers, `per_word` to each 64 bits.
    fn integers(&mut self, c_type: &str, per_word: usize) -> u64 {
        let mut word = || {
            let [low, high] = [(); 2].map(|()| self.integer(c_type) as u64);
            if per_word == 1 { low } else { high << 32 | low & 0xffff_ffff }
        };
        let words = (0..TABLE_ENTRIES).map(|_| word()).collect();
        self.buffer(words)
    }

    fn table(&mut self) -> u64 {
        self.buffer(vec![self.middle_of_data(); TABLE_ENTRIES])
    }

    fn middle_of_data(&self) -> u64 {
        self.data.at(BUFFER_WORDS)
    }

    fn buffer(&mut self, mut words: Vec<u64>) -> u64 {
        let address = words.as_mut_ptr().word();
        self.buffers.push(words);
        address
    }
}
