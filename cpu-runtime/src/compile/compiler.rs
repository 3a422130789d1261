//! Finds and runs the C++ compiler.

use std::ffi::CString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{env, fs};

use super::CodeObject;
use crate::architecture::{self, Architecture};
use crate::counters::Counter;
use crate::execute::{LARGEST_FRAME, matrix};
use crate::settings::settings;

const DEVICE_HEADER: &str = include_str!("device.hpp");

/// Most kernels run for less time than they take to compile, so these favour compiling.
const COMPILE_FLAGS: &str = "-std=c++17 -O1 -pipe -fPIC -nostdinc -fvisibility=hidden \
    -fno-exceptions -fno-rtti -fno-asynchronous-unwind-tables -fno-stack-protector \
    -fno-threadsafe-statics -fno-math-errno -fno-strict-aliasing -Wno-attributes -Wno-psabi \
    -Wno-unknown-warning-option";
const ALIGNMENT_FLAGS: &str = "-fsanitize=alignment -fsanitize-undefined-trap-on-error";
/// Two mappings for each module instead of four, as a process may load thousands.
const LINK_FLAGS: &str = "-shared -nostdlib -s -Wl,-z,norelro,-z,noseparate-code";
const LIBRARIES: [&str; 2] = ["-lm", "-lgcc"];

/// A code object and the compiler's remarks, or else the remarks alone.
pub type Outcome = Result<(Vec<u8>, String), String>;

pub struct Request<'a> {
    pub source: &'a str,
    pub target: &'a str,
    /// Options such as `-DNAME=1`.
    pub definitions: Vec<&'a str>,
    /// Whether to stop at an object file, for `link`.
    pub relocatable: bool,
}

pub struct Compiler {
    program: PathBuf,
    flags: Vec<String>,
    /// Changes whenever the same source could give different code.
    pub identity: CString,
}

impl Compiler {
    pub fn get() -> Result<&'static Self, String> {
        static FOUND: LazyLock<Result<Compiler, String>> = LazyLock::new(Compiler::find);
        FOUND.as_ref().map_err(String::clone)
    }

    fn find() -> Result<Self, String> {
        let command = env::var("CXX").unwrap_or_default();
        let mut words = command.split_whitespace();
        let name = words.next().unwrap_or("c++");
        let (program, file) = locate(name).ok_or_else(|| {
            format!("there is no C++ compiler '{name}': install g++ or clang++, or set CXX")
        })?;

        let checks = if settings().harsh.check_alignment { ALIGNMENT_FLAGS } else { "" };
        let ours = [COMPILE_FLAGS, processor_flags(), checks].map(str::split_whitespace);
        let mut flags: Vec<_> = words.chain(ours.into_iter().flatten()).map(String::from).collect();
        // The first is for Clang, with a pragma in the device header, and the second for GCC.
        flags.extend(["-W", "-Werror="].map(|it| format!("{it}frame-larger-than={LARGEST_FRAME}")));

        let mut hasher = DefaultHasher::new();
        (DEVICE_HEADER, LINK_FLAGS, matrix::all_declarations()).hash(&mut hasher);
        (env::consts::ARCH, &flags, file.size(), file.mtime()).hash(&mut hasher);
        let real_path = program.canonicalize().unwrap_or_else(|_| program.clone());
        let identity = format!("{} (set-up {:016x})", real_path.display(), hasher.finish());
        Ok(Self { program, flags, identity: CString::new(identity).unwrap_or_default() })
    }

    pub fn compile(&self, request: &Request) -> Outcome {
        let target = request.target;
        let architecture =
            Architecture::named(architecture::without_features(target)).ok_or_else(|| {
                format!("unknown target '{target}': this runtime has {}", architecture::names())
            })?;
        Counter::Compiles.add(1);
        let source = target_header(architecture) + "#line 1\n" + request.source;
        self.run(target, |command, folder| {
            fs::write(folder.join("kernel.cpp"), source)?;
            command.args(&request.definitions).arg(folder.join("kernel.cpp"));
            if request.relocatable {
                command.arg("-c");
            } else {
                command.args(LINK_FLAGS.split(' ')).args(LIBRARIES);
            }
            Ok(())
        })
    }

    pub fn link(&self, objects: &[CodeObject]) -> Outcome {
        let target = objects.first().ok_or("there is nothing to link")?.target;
        if objects.iter().any(|object| object.target != target) {
            return Err("the objects are for different targets".into());
        }
        self.run(target, |command, folder| {
            for (number, object) in objects.iter().enumerate() {
                let path = folder.join(format!("{number}.o"));
                fs::write(&path, object.elf)?;
                command.arg(path);
            }
            // A function that no object defines must fail the link, as it does for a GPU.
            command.args(LINK_FLAGS.split(' ')).args(LIBRARIES).args(["-lc", "-Wl,-z,defs"]);
            Ok(())
        })
    }

    /// Runs the compiler on the inputs that `prepare` puts in a temporary folder.
    fn run(
        &self,
        target: &str,
        prepare: impl FnOnce(&mut Command, &Path) -> io::Result<()>,
    ) -> Outcome {
        // AMD's hipRTC too gives an empty log when it has nowhere to write.
        let folder = tempfile::tempdir().map_err(|_| String::new())?;
        let product = folder.path().join("product");
        let mut command = Command::new(&self.program);
        command.args(&self.flags).arg("-o").arg(&product);
        let (succeeded, log) = prepare(&mut command, folder.path())
            .and_then(|()| run_for_log(command))
            .map_err(|error| format!("cannot run {}: {error}", self.program.display()))?;
        match fs::read(product) {
            Ok(elf) if succeeded => Ok((CodeObject { target, elf: &elf }.to_bytes(), log)),
            _ => Err(format!("{log}{} failed", self.program.display())),
        }
    }
}

fn run_for_log(mut command: Command) -> io::Result<(bool, String)> {
    command.env_remove("LD_PRELOAD").stdin(Stdio::null()).stdout(Stdio::null());
    if host_ignores_children() {
        // A compiler that inherited that could not wait for its own. This forces a full fork.
        // SAFETY: `signal` may be called between fork and exec.
        unsafe {
            command.pre_exec(|| {
                libc::signal(libc::SIGCHLD, libc::SIG_DFL);
                Ok(())
            })
        };
    }
    let mut child = command.stderr(Stdio::piped()).spawn()?;
    let mut log = Vec::new();
    child.stderr.take().map(|mut stderr| stderr.read_to_end(&mut log)).transpose()?;
    // A host that reaps all of its children leaves us no status, and only the product tells.
    let succeeded = child.wait().map_or(true, |status| status.success());
    Ok((succeeded, String::from_utf8_lossy(&log).into_owned()))
}

fn host_ignores_children() -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGCHLD, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// The executable file that a shell would run for this name.
fn locate(name: &str) -> Option<(PathBuf, fs::Metadata)> {
    const EXECUTABLE: u32 = 0o111;
    let search_path = env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
    let candidates: Vec<_> = if name.contains('/') {
        vec![std::path::absolute(name).ok()?]
    } else {
        env::split_paths(&search_path).map(|folder| folder.join(name)).collect()
    };
    candidates.into_iter().find_map(|path| {
        let file = path.metadata().ok()?;
        (file.is_file() && file.mode() & EXECUTABLE != 0).then_some((path, file))
    })
}

/// Instructions for fused multiply-adds and half-precision conversions, in place of calls.
fn processor_flags() -> &'static str {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("fma") && is_x86_feature_detected!("f16c") {
        return "-mfma -mf16c";
    }
    ""
}

/// The device header, with the macros and the matrix builtins of one architecture.
fn target_header(architecture: &Architecture) -> String {
    let macros = architecture.version().map_or(String::new(), |(major, _)| {
        format!("#define __{}__ 1\n#define __GFX{major}__ 1\n", architecture.name())
    });
    macros + DEVICE_HEADER + &matrix::declarations(architecture.matrix_units)
}
