//! Calls into the runtime, and kernels built on the library's own prelude.

use std::ffi::CString;
use std::process::Output;
use std::sync::LazyLock;

use libloading::Library;
use rosehip_harness::isolation::run_again;
use rosehip_harness::library::{built_file, call_in};

pub const INVALID_VALUE: i32 = 1;
pub const OUT_OF_MEMORY: i32 = 2;
pub const INVALID_CONFIGURATION: i32 = 9;
pub const INVALID_DEVICE: i32 = 101;
pub const INVALID_HANDLE: i32 = 400;
pub const NOT_READY: i32 = 600;
pub const LAUNCH_FAILURE: i32 = 719;

pub const DEFAULT_STREAM: u64 = 0;
pub const COPY_BY_ADDRESS: i32 = 4;

pub static RUNTIME: LazyLock<Library> = LazyLock::new(|| {
    // SAFETY: its initialisers ask nothing of us.
    unsafe { Library::new(built_file("librosehip_cpu.so")) }.expect("build the workspace first")
});

/// Calls a function of the runtime and gives its status.
macro_rules! status {
    ($name:ident($($argument:expr),*)) => {
        rosehip_harness::library::call_in(
            &$crate::support::RUNTIME,
            stringify!($name),
            &[$(rosehip_harness::Word::word($argument)),*],
        ) as i32
    };
}

/// A call that must succeed.
macro_rules! ok {
    ($($call:tt)*) => {
        assert_eq!(status!($($call)*), 0)
    };
}

/// What a call that must succeed stores through its first parameter, which is left out.
macro_rules! made {
    ($name:ident($($argument:expr),*)) => {{
        let mut result = 0u64;
        ok!($name(&mut result $(, $argument)*));
        result
    }};
}

pub const ARCH: &str = "ROSEHIP_CPU_ARCH";
pub const DEVICES: &str = "ROSEHIP_CPU_DEVICES";
pub const HARSH: &str = "ROSEHIP_CPU_HARSH";

/// Runs `body` in a process with these settings and no others, where it may fail.
pub fn attempt(settings: &[(&str, &str)], body: impl FnOnce()) -> Output {
    run_again(&[], &[&[(ARCH, ""), (DEVICES, ""), (HARSH, "")], settings].concat(), body)
}

/// As `attempt`, for a body that must pass. Gives its standard error.
pub fn with(settings: &[(&str, &str)], body: impl FnOnce()) -> String {
    let output = attempt(settings, body);
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.success(), "{settings:?}: {}\n{stderr}", output.status);
    stderr
}

pub fn count(name: &str) -> i64 {
    let name = CString::new(name).unwrap();
    call_in(&RUNTIME, "rosehipCpuCount", &[name.as_ptr() as u64]) as i64
}

pub fn wave_size() -> u32 {
    const WARP_SIZE: i32 = 87;
    made!(hipDeviceGetAttribute(WARP_SIZE, 0)) as u32
}

pub fn new_stream() -> u64 {
    const NON_BLOCKING: u32 = 1;
    made!(hipStreamCreateWithFlags(NON_BLOCKING))
}

/// Device memory that the test reads directly, so that looking at it waits for nothing.
#[derive(Clone, Copy)]
pub struct Words {
    pub address: u64,
    length: usize,
}

impl Words {
    pub fn untouched(length: usize) -> Self {
        Self { address: made!(hipMalloc(length * 4)), length }
    }

    pub fn zeroed(length: usize) -> Self {
        let words = Self::untouched(length);
        // SAFETY: device memory is host memory.
        unsafe { (words.address as *mut u32).write_bytes(0, length) };
        words
    }

    pub fn peek(self) -> Vec<u32> {
        // SAFETY: device memory is host memory.
        unsafe { std::slice::from_raw_parts(self.address as *const u32, self.length) }.to_vec()
    }
}

/// Gives the code, or with `-fgpu-rdc` the bitcode, or else the log.
pub fn compile(source: &str, options: &[&str]) -> Result<Vec<u8>, String> {
    let source = CString::new(source).unwrap();
    let texts: Vec<_> = options.iter().map(|&option| CString::new(option).unwrap()).collect();
    let pointers: Vec<_> = texts.iter().map(|text| text.as_ptr()).collect();
    let mut program = made!(hiprtcCreateProgram(source.as_ptr(), 0, 0, 0, 0));
    let compiled = status!(hiprtcCompileProgram(program, pointers.len(), &pointers[..])) == 0;
    let getter = match (compiled, options.contains(&"-fgpu-rdc")) {
        (false, _) => "hiprtcGetProgramLog",
        (true, false) => "hiprtcGetCode",
        (true, true) => "hiprtcGetBitcode",
    };
    let mut size = 0usize;
    call_in(&RUNTIME, &format!("{getter}Size"), &[program, &raw mut size as u64]);
    let mut bytes = vec![0u8; size];
    call_in(&RUNTIME, getter, &[program, bytes.as_mut_ptr() as u64]);
    ok!(hiprtcDestroyProgram(&mut program));
    if compiled { Ok(bytes) } else { Err(String::from_utf8_lossy(&bytes).into_owned()) }
}

/// The source of a kernel whose body sees `u32* words`, `u32 number`, `thread` and `block`.
pub fn kernel_source(threads: u32, declarations: &str, body: &str) -> String {
    let prelude = [
        include_str!("../../../src/jit/prelude/types.hip"),
        include_str!("../../../src/jit/prelude/amd.hip"),
        include_str!("../../../src/jit/prelude/numbers.hip"),
    ];
    format!(
        "#define TARGET_NVIDIA 0\n#define WAVE_SIZE {}\n#define THREADS {threads}
        namespace rosehip {{\n{}\n{declarations}
        struct Arguments {{ u32* words; u64 number; }};
        KERNEL(test, Arguments, arguments) {{
            u32* const words = arguments.words;
            const u32 number = arguments.number, thread = thread_index(), block = block_index();
            {body}
        }} }}",
        wave_size(),
        prelude.concat(),
    )
}

#[derive(Clone, Copy)]
pub struct Kernel {
    pub module: u64,
    pub function: u64,
    pub threads: u32,
    pub blocks: u32,
    pub shared_bytes: u32,
    pub stream: u64,
}

impl Kernel {
    pub fn new(threads: u32, body: &str) -> Self {
        Self::from_source(threads, &kernel_source(threads, "", body))
    }

    /// Appends the digit `number` to the first word, which so records the order of launches.
    pub fn appending() -> Self {
        Self::new(1, "words[0] = words[0] * 10 + number;")
    }

    pub fn from_source(threads: u32, source: &str) -> Self {
        Self::load(threads, &compile(source, &[]).unwrap_or_else(|log| panic!("{log}")))
    }

    pub fn load(threads: u32, code: &[u8]) -> Self {
        let module = made!(hipModuleLoadData(code));
        let function = made!(hipModuleGetFunction(module, c"test".as_ptr()));
        Self { module, function, threads, blocks: 1, shared_bytes: 4 * threads, stream: 0 }
    }

    pub fn on(self, stream: u64) -> Self {
        Self { stream, ..self }
    }

    pub fn launch_with(self, arguments: &[u64]) -> i32 {
        let Self { function, blocks, threads, shared_bytes: shared, stream, .. } = self;
        let size = size_of_val(arguments);
        let extra = &[1, arguments.as_ptr() as usize, 2, &raw const size as usize, 3][..];
        status!(hipModuleLaunchKernel(
            function, blocks, 1, 1, threads, 1, 1, shared, stream, 0, extra
        ))
    }

    pub fn launch(self, words: Words, number: u32) -> i32 {
        self.launch_with(&[words.address, number.into()])
    }

    pub fn run(self, words: Words, number: u32) -> Vec<u32> {
        assert_eq!(self.launch(words, number), 0);
        words.peek()
    }
}
