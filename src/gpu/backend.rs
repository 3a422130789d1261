//! Chooses the runtime that this process works with, once.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use once_cell::sync::OnceCell;

use super::cuda::Cuda;
use super::driver::Driver;
use super::hip::Hip;
use super::libraries::{self, Library};
use super::{Compiler, Error, Result, compiler};
use crate::log::log;
use crate::settings;

const CPU_RUNTIME: &str = "librosehip_cpu";
const HIP_RUNTIME: &str = "libamdhip64";
const CUDA_DRIVER: &str = "libcuda";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BackendKind {
    Hip,
    Cuda,
    Cpu,
}

impl BackendKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Hip => "hip",
            Self::Cuda => "cuda",
            Self::Cpu => "cpu",
        }
    }
}

pub struct Backend {
    kind: BackendKind,
    runtime_path: PathBuf,
    driver: Box<dyn Driver>,
    compiler: OnceCell<Result<Compiler>>,
}

/// The process's back end. A failure to find one is remembered.
pub fn backend() -> Result<&'static Backend> {
    static BACKEND: LazyLock<Result<Backend>> = LazyLock::new(|| choose()?.bind());
    BACKEND.as_ref().map_err(Error::clone)
}

impl Backend {
    /// One with a driver of ours, and the compiler that would go with an installed runtime.
    pub(super) fn without_runtime(kind: BackendKind, driver: Box<dyn Driver>) -> Self {
        let runtime_path = match kind {
            BackendKind::Hip => rocm_libraries().join(format!("{HIP_RUNTIME}.so")),
            BackendKind::Cuda => format!("{CUDA_DRIVER}.so.1").into(),
            BackendKind::Cpu => libraries::own_file().with_file_name(format!("{CPU_RUNTIME}.so")),
        };
        Self { kind, runtime_path, driver, compiler: OnceCell::new() }
    }

    pub fn kind(&self) -> BackendKind {
        self.kind
    }

    pub fn runtime_path(&self) -> &Path {
        &self.runtime_path
    }

    /// Opened on first use. A failure to find it is remembered.
    pub fn compiler(&self) -> Result<&Compiler> {
        let find = || Compiler::find(self.kind, &self.runtime_path);
        self.compiler.get_or_init(find).as_ref().map_err(Error::clone)
    }

    pub(super) fn driver(&self) -> &dyn Driver {
        &*self.driver
    }
}

fn choose() -> Result<Runtime> {
    use BackendKind::*;
    let choices = [Hip, Cuda, Cpu].map(|kind| (kind.name(), kind));
    let named = settings::choice("ROSEHIP_BACKEND", &choices)
        .map_err(|bad| Error::Unavailable(bad.to_string()))?;
    match named {
        Some(Cpu) => {
            if let Some(gpu) = loaded_gpu().filter(|runtime| runtime.kind != Cpu) {
                let name = gpu.kind.name();
                log!(
                    Errors,
                    "ROSEHIP_BACKEND is cpu, which cannot read this program's {name} memory"
                );
            }
            cpu()
        }
        Some(kind) => loaded(kind).or_else(|| installed(kind)).ok_or_else(|| {
            Error::Unavailable(format!(
                "ROSEHIP_BACKEND is {}, but no such runtime with a device was found; \
                 put its folder on LD_LIBRARY_PATH, or unset the variable",
                kind.name()
            ))
        }),
        None => match loaded_gpu().or_else(|| installed(Hip)).or_else(|| installed(Cuda)) {
            Some(runtime) => Ok(runtime),
            None => cpu().inspect(|_| log!(Errors, "found no GPU, so the CPU runtime will serve")),
        },
    }
}

/// A runtime that has devices, though it may yet prove too old for us.
struct Runtime {
    kind: BackendKind,
    library: Library,
}

fn loaded_gpu() -> Option<Runtime> {
    loaded(BackendKind::Hip).or_else(|| loaded(BackendKind::Cuda))
}

fn loaded(kind: BackendKind) -> Option<Runtime> {
    let stem = if kind == BackendKind::Cuda { CUDA_DRIVER } else { HIP_RUNTIME };
    libraries::loaded(&[stem]).iter().find_map(|path| with_devices(kind, path))
}

fn installed(kind: BackendKind) -> Option<Runtime> {
    if kind == BackendKind::Cuda {
        return with_devices(kind, Path::new("libcuda.so.1"));
    }
    let names = [".so.7", ".so.6", ".so"].map(|version| format!("{HIP_RUNTIME}{version}"));
    let in_rocm = names.iter().map(|name| rocm_libraries().join(name));
    names.iter().map(PathBuf::from).chain(in_rocm).find_map(|path| with_devices(kind, &path))
}

fn rocm_libraries() -> PathBuf {
    settings::path("ROCM_PATH").unwrap_or("/opt/rocm".into()).join("lib")
}

fn with_devices(kind: BackendKind, path: &Path) -> Option<Runtime> {
    let library = Library::open(path).ok()?;
    if kind == BackendKind::Cuda {
        return Cuda::has_devices(library).then_some(Runtime { kind, library });
    }
    // The CPU runtime can stand in under HIP's name.
    let is_ours = library.path_of(compiler::CPU_COMPILER).is_ok();
    let kind = if is_ours { BackendKind::Cpu } else { kind };
    Hip::has_devices(library).then_some(Runtime { kind, library })
}

fn cpu() -> Result<Runtime> {
    let file = format!("{CPU_RUNTIME}.so");
    let beside_us = libraries::own_file().with_file_name(&file);
    let places = libraries::loaded(&[CPU_RUNTIME]).into_iter().chain([beside_us, (&file).into()]);
    let library = Library::open_first(places).ok_or_else(|| {
        Error::Unavailable(format!("found no CPU runtime; put {file} beside librosehip.so"))
    })?;
    Ok(Runtime { kind: BackendKind::Cpu, library })
}

impl Runtime {
    fn bind(self) -> Result<Backend> {
        let Self { kind, library } = self;
        let (driver, witness): (Box<dyn Driver>, _) = match kind {
            BackendKind::Hip => (Box::new(Hip::bind(library)?), "hipMalloc"),
            BackendKind::Cpu => (Box::new(Hip::bind(library)?), compiler::CPU_COMPILER),
            BackendKind::Cuda => (Box::new(Cuda::bind(library)?), "cuInit"),
        };
        let runtime_path = library.path_of(witness)?;
        log!(Kernels, "the back end is {}, from {}", kind.name(), runtime_path.display());
        watch_for_exit();
        Ok(Backend { kind, runtime_path, driver, compiler: OnceCell::new() })
    }
}

static EXITING: AtomicBool = AtomicBool::new(false);

/// Whether the runtime or its compiler may have shut down, and must be left alone.
pub fn process_is_exiting() -> bool {
    EXITING.load(Ordering::Relaxed)
}

/// Exit handlers run last to first, so ours runs before all that have been registered so far.
pub(super) fn watch_for_exit() {
    extern "C" fn note_exit() {
        EXITING.store(true, Ordering::Relaxed);
    }
    // SAFETY: the handler only stores a flag, and this library is never unloaded.
    unsafe { libc::atexit(note_exit) };
}
