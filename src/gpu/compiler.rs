//! hipRTC and NVRTC: source text in, a code object out.

use std::ffi::{CString, c_char, c_int};
use std::path::Path;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

use super::backend::{process_is_exiting, watch_for_exit};
use super::compiler_files::{self, stamp};
use super::deep_stack::on_deep_stack;
use super::driver::{Handle, SUCCESS};
use super::libraries::{Library, function_table, text_from_c, text_in};
use super::{BackendKind, Description, Error, MatrixUnits, Result, Vendor, linker, nvjitlink};
use crate::log::log;

/// The CPU runtime's export that names its C++ compiler.
pub(super) const CPU_COMPILER: &str = "rosehipCpuCompiler";

const INVALID_OPTION: c_int = 5;
/// The options with which AMD's and NVIDIA's compilers stop at code that can be linked.
const LINKABLE_OPTIONS: [&str; 2] = ["-fgpu-rdc", "-dlto"];

function_table! {
    struct CompilerCalls {
        version = hiprtcVersion | nvrtcVersion(*mut c_int, *mut c_int);
        create = hiprtcCreateProgram | nvrtcCreateProgram(
            *mut Handle, *const c_char, *const c_char, c_int,
            *const *const c_char, *const *const c_char,
        );
        destroy = hiprtcDestroyProgram | nvrtcDestroyProgram(*mut Handle);
        compile = hiprtcCompileProgram | nvrtcCompileProgram(Handle, c_int, *const *const c_char);
        log_size = hiprtcGetProgramLogSize | nvrtcGetProgramLogSize(Handle, *mut usize);
        log = hiprtcGetProgramLog | nvrtcGetProgramLog(Handle, *mut c_char);
        code_size = hiprtcGetCodeSize | nvrtcGetCUBINSize(Handle, *mut usize);
        code = hiprtcGetCode | nvrtcGetCUBIN(Handle, *mut c_char);
        linkable_size = hiprtcGetBitcodeSize | nvrtcGetLTOIRSize(Handle, *mut usize);
        linkable = hiprtcGetBitcode | nvrtcGetLTOIR(Handle, *mut c_char);
    }
}

function_table! {
    /// AMD's code object manager, which does hipRTC's work.
    struct ComgrCalls {
        target_count = amd_comgr_get_isa_count(*mut usize);
        target_name = amd_comgr_get_isa_name(usize, *mut *const c_char);
    }
}

pub struct Compiler {
    kind: BackendKind,
    library: Library,
    calls: CompilerCalls,
    version: (c_int, c_int),
    identity: String,
    /// hipRTC 6 crashes on any other processor. `None` where asking is not needed, or not possible.
    known_processors: Option<Vec<String>>,
}

impl Compiler {
    /// The compiler that goes with a runtime.
    pub(super) fn find(kind: BackendKind, runtime: &Path) -> Result<Self> {
        let library = match kind {
            BackendKind::Cpu => Library::open(runtime),
            BackendKind::Hip => compiler_files::hiprtc(runtime),
            BackendKind::Cuda => compiler_files::nvrtc(runtime),
        };
        Self::bind(kind, library?)
    }

    /// The compiler in the file `path`. It needs no device.
    pub fn open(kind: BackendKind, path: &Path) -> Result<Self> {
        Self::bind(kind, Library::open(path)?)
    }

    fn bind(kind: BackendKind, library: Library) -> Result<Self> {
        let vendor = if kind == BackendKind::Cuda { Vendor::Nvidia } else { Vendor::Amd };
        let calls = CompilerCalls::bind(library, vendor)?;
        let path = library.path_of(calls.version.name)?;
        let (mut major, mut minor) = (0, 0);
        // SAFETY: it writes two integers.
        unsafe { (calls.version.address)(&mut major, &mut minor) };

        let (identity, known_processors) = match kind {
            BackendKind::Cpu => (cpu_compiler(library)?, None),
            BackendKind::Hip => {
                let comgr = compiler_files::comgr(&path);
                let comgr_file = comgr.and_then(|it| it.path_of("amd_comgr_get_isa_count").ok());
                let files = [Some(path), comgr_file].into_iter().flatten();
                let parts: Vec<_> = files.map(|file| stamp(&file)).chain(added_options()).collect();
                (format!("hipRTC: {}", parts.join(", ")), comgr.and_then(processors_of))
            }
            BackendKind::Cuda => {
                compiler_files::load_nvrtc_builtins(&path);
                (format!("NVRTC {major}.{minor}: {}", stamp(&path)), None)
            }
        };
        let compiler =
            Self { kind, library, calls, version: (major, minor), identity, known_processors };
        compiler.watch_for_teardown();
        Ok(compiler)
    }

    /// Tells this compiler from every other, and from its own next release.
    pub fn identity(&self) -> &str {
        &self.identity
    }

    /// The options that [`Self::compile`] is meant to get for a device.
    pub fn options(&self, device: &Description) -> Vec<String> {
        let architecture = &device.architecture;
        let (target, rest): (_, &[_]) = match device.vendor {
            Vendor::Amd => (format!("--offload-arch={architecture}"), &["-O3"]),
            Vendor::Nvidia => {
                (format!("--gpu-architecture={}", nvidia_target(device)), &["-default-device"])
            }
        };
        let rest = rest.iter().chain(&["-std=c++17"]).map(|&option| option.to_owned());
        [target].into_iter().chain(rest).collect()
    }

    pub fn compile(
        &self,
        kernel: &str,
        source: &str,
        device: &Description,
        options: &[String],
    ) -> Result<Vec<u8>> {
        if self.kind != BackendKind::Cpu && process_is_exiting() {
            return Err(Error::Unavailable(format!(
                "the kernel {kernel} cannot be compiled, as the process is exiting and the \
                 compiler has shut down; make such a call once before the exit"
            )));
        }
        let processor = device.processor();
        let is_known = |known: &Vec<String>| known.iter().any(|name| name == processor);
        if !self.known_processors.as_ref().is_none_or(is_known) {
            return Err(self.unknown_target(device));
        }
        // Our kernels use no built-in header, and leaving those out saves most of a compile's time.
        // Not every release has the options for it.
        let headerless: &[_] = match device.vendor {
            Vendor::Amd => &["--hiprtc-no-builtin-header", "-nogpuinc"],
            Vendor::Nvidia => &["--minimal"],
        };
        let options = options.iter().map(String::as_str);
        let failure = match self.run(source, options.clone().chain(headerless.iter().copied())) {
            Ok(code) => return Ok(code),
            Err(failure) if failure.blames_any_of(headerless) => match self.run(source, options) {
                Ok(code) => return Ok(code),
                Err(failure) => failure,
            },
            Err(failure) => failure,
        };
        log!(Kernels, "the compiler's log for {kernel}:\n{}", failure.log);
        if failure.status == INVALID_OPTION {
            return Err(self.unknown_target(device));
        }
        Err(Error::Compile { kernel: kernel.to_owned(), reason: failure.in_one_line() })
    }

    /// As [`Self::compile`], for a kernel that calls functions in `objects`. AMD's linker works for
    /// the current device.
    pub fn compile_and_link(
        &self,
        kernel: &str,
        source: &str,
        device: &Description,
        options: &[String],
        objects: &[Arc<[u8]>],
    ) -> Result<Vec<u8>> {
        let linkable = LINKABLE_OPTIONS[usize::from(device.vendor == Vendor::Nvidia)].to_owned();
        let ours = self.compile(kernel, source, device, &[options, &[linkable]].concat())?;
        let inputs: Vec<&[u8]> = objects.iter().map(Arc::as_ref).chain([&ours[..]]).collect();
        let _turn = self.take_turn();
        let linked = match device.vendor {
            Vendor::Amd => linker::link(self.library, &inputs),
            Vendor::Nvidia => {
                let nvrtc = self.library.path_of(self.calls.version.name)?;
                nvjitlink::link(&nvrtc, self.version, &nvidia_target(device), &inputs)
            }
        };
        self.watch_for_teardown();
        linked
    }

    /// Any run of a vendor's compiler may register exit handlers, after which it would crash.
    fn watch_for_teardown(&self) {
        if self.kind != BackendKind::Cpu {
            watch_for_exit();
        }
    }

    /// AMD's compiler is not safe to run twice at once in one process.
    fn take_turn(&self) -> Option<MutexGuard<'static, ()>> {
        static HIPRTC_TURN: Mutex<()> = Mutex::new(());
        (self.kind == BackendKind::Hip).then(|| HIPRTC_TURN.lock())
    }

    fn unknown_target(&self, device: &Description) -> Error {
        Error::Unavailable(format!(
            "the compiler does not know this GPU's architecture, {}; \
             install a release of {} that does",
            device.architecture,
            if device.vendor == Vendor::Amd { "ROCm" } else { "CUDA" },
        ))
    }

    fn run<'a>(
        &self,
        source: &str,
        options: impl Iterator<Item = &'a str>,
    ) -> std::result::Result<Vec<u8>, Failure> {
        let _turn = self.take_turn();
        let c_text = |text: &str| CString::new(text).expect("sources and options hold no NUL");
        let source = c_text(source);
        let options: Vec<_> = options.collect();
        let is_linkable = options.iter().any(|option| LINKABLE_OPTIONS.contains(option));
        let options: Vec<_> = options.into_iter().map(c_text).collect();
        let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        let calls = &self.calls;
        let mut program = null_mut();
        // SAFETY: the strings outlive the calls, and each output has the size that was asked for.
        unsafe {
            let name = c"kernel.hip".as_ptr();
            let status =
                (calls.create.address)(&mut program, source.as_ptr(), name, 0, null(), null());
            if status != SUCCESS {
                return Err(Failure { status, log: format!("{} failed", calls.create.name) });
            }
            let status = on_deep_stack(|| {
                (calls.compile.address)(program, options.len() as c_int, options.as_ptr())
            });
            self.watch_for_teardown();
            let (size_of, read) = match status {
                SUCCESS if is_linkable => (calls.linkable_size, calls.linkable),
                SUCCESS => (calls.code_size, calls.code),
                _ => (calls.log_size, calls.log),
            };
            let mut size = 0;
            let size_status = (size_of.address)(program, &mut size);
            // hipRTC's log has no NUL of its own.
            let mut output = vec![0u8; size + 1];
            let read_status = match size_status {
                SUCCESS => (read.address)(program, output.as_mut_ptr().cast()),
                failure => failure,
            };
            (calls.destroy.address)(&mut program);
            match (status, read_status) {
                (SUCCESS, SUCCESS) if size > 0 => Ok(output[..size].to_vec()),
                (SUCCESS, status) => Err(Failure { status, log: format!("{} failed", read.name) }),
                _ => Err(Failure { status, log: text_in(&output) }),
            }
        }
    }
}

struct Failure {
    status: c_int,
    log: String,
}

impl Failure {
    fn blames_any_of(&self, options: &[&str]) -> bool {
        self.status == INVALID_OPTION || options.iter().any(|option| self.log.contains(option))
    }

    fn in_one_line(&self) -> String {
        let mut lines = self.log.lines().filter(|line| !line.trim().is_empty());
        match lines.clone().find(|line| line.contains("error")).or(lines.next()) {
            Some(line) => line.to_owned(),
            None => format!(
                "the compiler gave no reason; \
                 check that TMPDIR ({}) is a writable folder with room",
                std::env::temp_dir().display()
            ),
        }
    }
}

/// With the suffix that allows an architecture's own instructions, where we use some.
fn nvidia_target(device: &Description) -> String {
    let suffix = if device.matrix_units == MatrixUnits::Wgmma { "a" } else { "" };
    format!("{}{suffix}", device.architecture)
}

/// The options that the environment adds to hipRTC's, which change the code as ours do.
fn added_options() -> impl Iterator<Item = String> {
    let variables = [
        "HIPRTC_COMPILE_OPTIONS_APPEND",
        "HIPRTC_LINK_OPTIONS_APPEND",
        "AMD_COMGR_DRIVER_OPTIONS_APPEND",
    ];
    let setting = |name| Some(format!("{name}={}", std::env::var_os(name)?.to_string_lossy()));
    variables.into_iter().filter_map(setting)
}

fn cpu_compiler(runtime: Library) -> Result<String> {
    // SAFETY: the CPU runtime's function has this type, and gives a static C string or null.
    let identity = unsafe {
        let function = runtime.function::<unsafe extern "C" fn() -> *const c_char>(CPU_COMPILER)?;
        text_from_c((function.address)())
    };
    if identity.is_empty() {
        let advice = "the CPU runtime found no C++ compiler; install g++ or clang++, or set CXX";
        return Err(Error::Unavailable(advice.to_owned()));
    }
    Ok(identity)
}

fn processors_of(comgr: Library) -> Option<Vec<String>> {
    let calls = ComgrCalls::bind(comgr, Vendor::Amd).ok()?;
    let mut count = 0;
    // SAFETY: it writes one integer.
    (unsafe { (calls.target_count.address)(&mut count) } == SUCCESS).then_some(())?;
    let processor = |index| {
        let mut name = null();
        // SAFETY: for an index below the count it stores a static C string.
        let target = unsafe {
            (calls.target_name.address)(index, &mut name);
            text_from_c(name)
        };
        target.trim_start_matches("amdgcn-amd-amdhsa--").to_owned()
    };
    Some((0..count).map(processor).collect())
}
