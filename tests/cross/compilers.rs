//! The vendors' compilers, driven as the library drives them.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rosehip::gpu::{BackendKind, Compiler, Description, Result};
use rosehip::jit::Variant;
use rosehip_harness::isolation::run_again;
use rosehip_harness::toolchain::toolchain;

use crate::code_object::CodeObject;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Toolchain {
    Rocm6,
    Rocm7,
    Nvrtc,
    Nvrtc12,
}

static CUDA: LazyLock<PathBuf> = LazyLock::new(|| toolchain("nvrtc").join("nvidia/cu13"));

impl Toolchain {
    fn library(self) -> (BackendKind, PathBuf) {
        const IN_ROCM_7: &str = "usr/lib/x86_64-linux-gnu/libhiprtc.so.7";
        const IN_CUDA_12: &str = "nvidia/cuda_nvrtc/lib/libnvrtc.so.12";
        match self {
            Self::Rocm6 => (BackendKind::Hip, toolchain("hiprtc6").join("lib/libhiprtc.so.6")),
            Self::Rocm7 => (BackendKind::Hip, toolchain("rocm7").join(IN_ROCM_7)),
            Self::Nvrtc => (BackendKind::Cuda, CUDA.join("lib/libnvrtc.so.13")),
            Self::Nvrtc12 => (BackendKind::Cuda, toolchain("nvrtc12").join(IN_CUDA_12)),
        }
    }

    pub fn in_own_process(self, body: impl FnOnce(&Compiler)) {
        let (kind, library) = self.library();
        // ROCm 7 is built for a newer C library than the system's, and comes with that one.
        let folder = library.parent().unwrap();
        let loader = folder.join("ld-linux-x86-64.so.2");
        let with_loader = [loader.as_os_str(), "--library-path".as_ref(), folder.as_os_str()];
        let launcher: &[_] = if self == Self::Rocm7 { &with_loader } else { &[] };

        let output = run_again(launcher, &[], || body(&Compiler::open(kind, &library).unwrap()));
        print!("{}", String::from_utf8_lossy(&output.stdout));
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{}\n{stderr}", output.status);
    }

    /// Code objects stay in the build folder, to look at and to spare the next run.
    pub fn compile(
        self,
        compiler: &Compiler,
        variant: &Variant,
        device: &Description,
    ) -> Result<CodeObject> {
        let (source, options) = (variant.source(device), compiler.options(device));
        let key =
            blake3::hash([compiler.identity(), &options.concat(), &source].concat().as_bytes());
        let name = format!("{}-{}-{:.12}", variant.entry(), device.processor(), key.to_hex());
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        if !path.exists() {
            let code = compiler.compile(variant.entry(), &source, device, &options)?;
            std::fs::write(&path, code).unwrap();
        }
        Ok(match self {
            Self::Nvrtc | Self::Nvrtc12 => CodeObject::read_nvidia(path, &CUDA.join("bin")),
            Self::Rocm6 | Self::Rocm7 => CodeObject::read_amd(path),
        })
    }
}
