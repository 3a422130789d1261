//! The runtime that the library has chosen, used directly as a calling program would use it.

use std::sync::LazyLock;

use libloading::Library;

use crate::library::{built_file, call_in};
use crate::{Word, backend_name};

const STREAM_NON_BLOCKING: u64 = 1;

struct Runtime {
    library: Library,
    is_cuda: bool,
}

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let backend = backend_name();
    let paths = match backend.as_str() {
        "cpu" => vec![built_file("librosehip_cpu.so")],
        "cuda" => vec!["libcuda.so.1".into()],
        _ => vec!["libamdhip64.so.7".into(), "libamdhip64.so.6".into()],
    };
    // SAFETY: the library has loaded it already, so no initialiser runs.
    let library = paths.iter().find_map(|path| unsafe { Library::new(path) }.ok()).unwrap();
    Runtime { library, is_cuda: backend == "cuda" }
});

/// Calls a function of the HIP runtime or the CPU runtime, and gives its status.
pub fn call_hip(name: &str, words: &[u64]) -> i32 {
    call_in(&RUNTIME.library, name, words) as i32
}

/// One of the CPU runtime's counts over the whole process, such as "allocations".
pub fn cpu_runtime_count(name: &str) -> i64 {
    call_in(&RUNTIME.library, "rosehipCpuCount", &[format!("{name}\0").as_bytes().word()]) as i64
}

/// Calls whichever of the two functions the runtime has. It must succeed.
pub fn call_either(hip: &str, cuda: &str, words: &[u64]) {
    let call = |name, words: &[u64]| {
        assert_eq!(call_in(&RUNTIME.library, name, words) as i32, 0, "{name} failed");
    };
    if RUNTIME.is_cuda {
        // Each test has a thread of its own, which starts with no context.
        let mut context = 0u64;
        call("cuDevicePrimaryCtxRetain", &[(&mut context).word(), 0]);
        call("cuCtxSetCurrent", &[context]);
    }
    call(if RUNTIME.is_cuda { cuda } else { hip }, words);
}

/// A stream that does not wait for the default one.
pub struct Stream(u64);

/// What a capture forbids: unsafe calls in any thread, or in its own only.
#[derive(Clone, Copy)]
pub enum CaptureMode {
    /// Fails other tests that run at the same time, so use it in a process of its own.
    Global = 0,
    ThreadLocal = 1,
}

impl Stream {
    pub fn create() -> Self {
        let mut stream = 0u64;
        let words = [(&mut stream).word(), STREAM_NON_BLOCKING];
        call_either("hipStreamCreateWithFlags", "cuStreamCreate", &words);
        Self(stream)
    }

    pub fn synchronize(&self) {
        call_either("hipStreamSynchronize", "cuStreamSynchronize", &[self.0]);
    }

    /// The graph of what `work` puts on this stream. It fails if `work` breaks the capture.
    pub fn capture(&self, mode: CaptureMode, work: impl FnOnce()) -> Graph {
        call_either("hipStreamBeginCapture", "cuStreamBeginCapture_v2", &[self.0, mode as u64]);
        work();
        let (mut graph, mut executable) = (0u64, 0u64);
        call_either("hipStreamEndCapture", "cuStreamEndCapture", &[self.0, (&mut graph).word()]);
        let words = [(&mut executable).word(), graph];
        call_either("hipGraphInstantiate", "cuGraphInstantiateWithFlags", &words);
        call_either("hipGraphDestroy", "cuGraphDestroy", &[graph]);
        Graph(executable)
    }
}

impl Word for &Stream {
    fn word(self) -> u64 {
        self.0
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            call_either("hipStreamDestroy", "cuStreamDestroy_v2", &[self.0]);
        }
    }
}

pub struct Graph(u64);

impl Graph {
    pub fn launch(&self, stream: &Stream) {
        call_either("hipGraphLaunch", "cuGraphLaunch", &[self.0, stream.0]);
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            call_either("hipGraphExecDestroy", "cuGraphExecDestroy", &[self.0]);
        }
    }
}
