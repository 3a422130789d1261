//! Runs `client.c` in a folder of made-up runtimes.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use rosehip_harness::library::built_file;
use rosehip_harness::toolchain::{output_of, repository};
use tempfile::TempDir;

pub struct Machine {
    folder: TempDir,
}

#[derive(Debug)]
pub struct Outcome {
    pub backend: String,
    /// Of the FFT and of the GEMM.
    pub statuses: Vec<i32>,
    pub messages: Vec<String>,
}

impl Machine {
    /// One with no GPU runtime. `system/` is on its library search path, and hides any real one.
    pub fn new() -> Self {
        let machine = Self { folder: tempfile::tempdir().unwrap() };
        let no_devices = "int hipGetDeviceCount(int* count) { *count = 0; return 100; }";
        let hip = machine.library("system/libamdhip64.so", no_devices);
        for name in ["libamdhip64.so.6", "libamdhip64.so.7", "libcuda.so.1"] {
            fs::copy(&hip, hip.with_file_name(name)).unwrap();
        }
        let library = built_file("librosehip.so");
        let mut compile = Command::new("cc");
        compile.args(["-Wall", "-Wextra", "-Werror", "-I"]).arg(repository().join("include"));
        compile.arg(repository().join("tests/backend/client.c")).arg(&library);
        compile.arg(format!("-Wl,-rpath,{}", library.parent().unwrap().display()));
        output_of(compile.args(["-ldl", "-lm", "-o"]).arg(machine.path("client")));
        machine
    }

    /// A place for a file, in a folder that exists.
    pub fn path(&self, name: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn library(&self, name: &str, source: &str) -> PathBuf {
        let (path, source_path) = (self.path(name), self.path("library.c"));
        fs::write(&source_path, source).unwrap();
        output_of(Command::new("cc").args(["-shared", "-fPIC", "-o"]).args([&path, &source_path]));
        path
    }

    /// A library that ends any process which loads it.
    pub fn decoy(&self, name: &str) {
        let source = "#include <stdlib.h>\n__attribute__((constructor)) void trap() { exit(99); }";
        self.library(name, source);
    }

    /// The CPU runtime without the export that tells it from AMD's runtime and hipRTC.
    pub fn disguised_runtime(&self, name: &str) -> PathBuf {
        const MARK: &[u8] = b"rosehipCpuCompiler\0";
        let mut bytes = fs::read(built_file("librosehip_cpu.so")).unwrap();
        let exported_name = bytes.windows(MARK.len()).position(|window| window == MARK).unwrap();
        bytes[exported_name] = b'_';
        fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    /// The client, which has a cache that other tests have warmed.
    pub fn client(&self) -> Client {
        let mut command = Command::new(self.path("client"));
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("ROSEHIP_")) {
            command.env_remove(name);
        }
        Client(command)
            .with("LD_LIBRARY_PATH", self.path("system"))
            .with("ROCM_PATH", self.path("rocm"))
            .with("ROSEHIP_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("client-cache"))
    }

    /// The client, with a cache of this machine's own.
    pub fn cold_client(&self) -> Client {
        self.client().with("ROSEHIP_CACHE_DIR", self.path("cache"))
    }
}

pub struct Client(Command);

impl Client {
    pub fn with(mut self, variable: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.env(variable, value);
        self
    }

    pub fn loading(mut self, library: &Path) -> Self {
        self.0.arg(library);
        self
    }

    /// Starts the process, which may then end in any way.
    pub fn start(mut self) -> Child {
        self.0.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    }

    /// The process must end by itself, whatever its calls gave.
    pub fn run(mut self) -> Outcome {
        let output = self.0.output().unwrap();
        assert!(output.status.success(), "{output:?}");
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        let mut words = stdout.split(' ');
        Outcome {
            backend: words.next().unwrap().into(),
            statuses: words.map(|word| word.parse().unwrap()).collect(),
            messages: stderr.lines().map(String::from).collect(),
        }
    }
}

impl Outcome {
    #[track_caller]
    pub fn served_by(self, backend: &str) -> Self {
        assert!(self.backend == backend && self.statuses == [0, 0], "{self:#?}");
        self
    }

    #[track_caller]
    pub fn failed(self) -> Self {
        assert!(!self.statuses.contains(&0), "{self:#?}");
        self
    }

    /// Each text is part of one line on standard error, and there are no other lines.
    #[track_caller]
    pub fn saying(self, texts: &[&str]) {
        let fit = self.messages.iter().zip(texts).all(|(line, text)| line.contains(text));
        assert!(fit && self.messages.len() == texts.len(), "{self:#?}");
    }

    pub fn lines_with(&self, text: &str) -> usize {
        self.messages.iter().filter(|line| line.contains(text)).count()
    }
}
