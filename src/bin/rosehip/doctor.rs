//! `rosehip doctor`: says what rosehip finds on this machine, and what to do about what it lacks.

use std::fmt::Display;
use std::fs::DirBuilder;
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, bail, ensure};
use indicatif::{BinaryBytes, HumanCount};
use rosehip::blas::gemm::tuned::Multiplication;
use rosehip::fft::tuned::Transform;
use rosehip::gpu::{
    self, Backend, BackendKind, Buffer, Compiler, Description, Device, Kernel, Stream,
};
use rosehip::jit::{self, Program};
use rosehip::tuning::{self, Table};
use rosehip::{log, program};

use crate::library::Library;

static PROBE: Program = program!("probe", ["probe.hip"]);
const PROBE_THREADS: u32 = 128;

const LABEL_WIDTH: usize = 20;

pub fn run() -> Result<()> {
    let mut findings = Findings::default();
    findings.say("rosehip", env!("CARGO_PKG_VERSION"))?;
    findings.require("library", our_library())?;
    findings.prefer("log", log::setting().map(|level| format!("{level:?}").to_lowercase()))?;
    findings.prefer("kernel cache", cache())?;
    findings.prefer("tuning file", tuning_file())?;
    match gpu::backend() {
        Ok(backend) => examine_backend(&mut findings, backend)?,
        Err(error) => findings.fault("back end", error)?,
    }
    ensure!(!findings.has_fault, "unusable here, until each line marked PROBLEM is mended");
    Ok(writeln!(io::stdout(), "\nrosehip can work here.")?)
}

/// Prints each finding at once, so that a driver that crashes leaves the earlier ones on show.
#[derive(Default)]
struct Findings {
    has_fault: bool,
}

impl Findings {
    fn say(&self, label: &str, text: impl Display) -> io::Result<()> {
        writeln!(io::stdout(), "{label:LABEL_WIDTH$} {text}")
    }

    fn fault(&mut self, label: &str, error: impl Display) -> io::Result<()> {
        self.has_fault = true;
        self.say(label, format_args!("PROBLEM: {error:#}"))
    }

    /// Something that rosehip cannot work without.
    fn require(&mut self, label: &str, finding: Result<String>) -> io::Result<()> {
        match finding {
            Ok(text) => self.say(label, text),
            Err(error) => self.fault(label, error),
        }
    }

    /// Something that rosehip works better with.
    fn prefer(&self, label: &str, finding: Result<String, impl Display>) -> io::Result<()> {
        self.say(label, finding.unwrap_or_else(|error| format!("WARNING: {error:#}")))
    }
}

fn our_library() -> Result<String> {
    Ok(Library::open_ours()?.path.display().to_string())
}

fn cache() -> Result<String> {
    let advice = "every process will compile its kernels anew; set ROSEHIP_CACHE_DIR";
    let folder = jit::cache_folder().with_context(|| format!("with no home folder, {advice}"))?;
    let count_entries = || -> io::Result<usize> {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        tempfile::tempfile_in(folder)?.write_all(b"probe")?;
        Ok(folder.read_dir()?.count())
    };
    let folder = folder.display();
    let entries = count_entries()
        .map_err(|cause| anyhow!("cannot write to {folder} ({}), so {advice}", cause.kind()))?;
    ensure!(jit::cache_is_trusted(), "other users can write to {folder}, so {advice}");
    Ok(format!("{folder}, with {} kernels", HumanCount(entries as u64)))
}

fn tuning_file() -> Result<String> {
    let Some(location) = tuning::location() else { return Ok("off".to_owned()) };
    let path = location.path.display();
    let Some(file) = location.read().context("it is ignored")? else {
        return Ok(format!("none; `rosehip tune` would make {path}"));
    };
    let unreadable =
        [Table::<Transform>::of(&file).unreadable, Table::<Multiplication>::of(&file).unreadable];
    let mut unusable = file.unknown_entries().chain(unreadable.into_iter().flatten());
    match unusable.next() {
        None => Ok(format!("{path}, with {} entries", file.entries.len())),
        Some(first) => {
            bail!("{} entries of {path} go unused; see {first}", 1 + unusable.count())
        }
    }
}

fn temporary_folder() -> Result<String> {
    let folder = std::env::temp_dir();
    let written = tempfile::tempfile_in(&folder).and_then(|mut file| file.write_all(b"probe"));
    let folder = folder.display();
    written.map(|()| folder.to_string()).map_err(|cause| {
        anyhow!("cannot write to {folder} ({}); set TMPDIR to a writable folder", cause.kind())
    })
}

fn examine_backend(findings: &mut Findings, backend: &Backend) -> Result<()> {
    let kind = backend.kind();
    findings
        .say("back end", format!("{}, from {}", kind.name(), backend.runtime_path().display()))?;
    if kind == BackendKind::Cpu {
        let advice = "no GPU is in use; one needs ROCm 6+ (see ROCM_PATH) or a CUDA 12+ driver";
        findings.say("", advice)?;
    }
    // NVRTC works in memory, and the other compilers in files.
    if kind != BackendKind::Cuda {
        findings.require("temporary files", temporary_folder())?;
    }
    let compiler = backend.compiler();
    match &compiler {
        Ok(compiler) => findings.say("compiler", compiler.identity())?,
        Err(error) => findings.fault("compiler", error)?,
    }
    let count = match Device::count() {
        Ok(0) => return Ok(findings.fault("devices", "the back end has none")?),
        Ok(count) => count,
        Err(error) => return Ok(findings.fault("devices", error)?),
    };
    for number in 0..count {
        writeln!(io::stdout())?;
        let label = format!("device {number}");
        match Device::numbered(number) {
            Ok(device) => examine_device(findings, &label, device, compiler.as_deref().ok())?,
            Err(error) => findings.fault(&label, error)?,
        }
    }
    Ok(())
}

fn examine_device(
    findings: &mut Findings,
    label: &str,
    device: &'static Device,
    compiler: Option<&Compiler>,
) -> io::Result<()> {
    findings.say(label, &device.description().name)?;
    for (label, text) in describe(device.description()) {
        findings.say(&format!("  {label}"), text)?;
    }
    if let Some(Ok(Some(file))) = tuning::location().map(|location| location.read()) {
        let entries = file.entries.iter().filter(|entry| entry.is_for(device.description()));
        findings.say("  tuning entries", entries.count())?;
    }
    compiler.map_or(Ok(()), |compiler| findings.require("  test kernel", probe(device, compiler)))
}

fn describe(description: &Description) -> [(&'static str, String); 12] {
    // No `..`, so that a new field cannot be left out.
    let Description {
        name: _,
        architecture,
        vendor,
        total_memory,
        shared_memory_per_block,
        shared_memory_per_multiprocessor,
        registers_per_multiprocessor,
        wave_size,
        max_threads_per_block,
        max_threads_per_multiprocessor,
        max_grid_blocks,
        max_cluster_blocks,
        clock_khz,
        multiprocessors,
        pci_bus,
        pci_device,
        last_level_cache,
        matrix_units,
    } = description;
    let limits = |block: &dyn Display, multiprocessor: &dyn Display| {
        format!("{block} per block, {multiprocessor} per multiprocessor")
    };
    let bytes = |&count: &u32| BinaryBytes(count.into());
    let shared = limits(&bytes(shared_memory_per_block), &bytes(shared_memory_per_multiprocessor));
    [
        ("architecture", architecture.clone()),
        ("kernel dialect", format!("{vendor:?}").to_uppercase()),
        ("PCI address", format!("{pci_bus:02x}:{pci_device:02x}")),
        ("multiprocessors", format!("{multiprocessors}, at {} MHz", clock_khz / 1000)),
        ("memory", BinaryBytes(*total_memory).to_string()),
        ("last-level cache", BinaryBytes(*last_level_cache).to_string()),
        ("shared memory", shared),
        ("registers", format!("{registers_per_multiprocessor} per multiprocessor")),
        ("wave size", wave_size.to_string()),
        ("threads", limits(max_threads_per_block, max_threads_per_multiprocessor)),
        ("blocks", format!("{max_grid_blocks} per grid, {max_cluster_blocks} per cluster")),
        ("matrix units", format!("{matrix_units:?}").to_lowercase()),
    ]
}

/// Compiles a kernel, whatever the cache holds, and checks what it computes.
fn probe(device: &'static Device, compiler: &Compiler) -> Result<String> {
    let mut numbers = Vec::from_iter(0..PROBE_THREADS);
    let variant = PROBE.variant(PROBE_THREADS).shared_bytes(size_of_val(&*numbers) as u32);
    let description = device.description();
    let (source, options) = (variant.source(description), compiler.options(description));
    let start = Instant::now();
    let code = compiler.compile(PROBE.entry, &source, description, &options)?;
    let compile_time = start.elapsed();

    let kernel = Kernel::load(device, &code, PROBE.entry, variant.shape(), variant.to_string())
        .context("the runtime refused it; check that runtime and compiler are of one release")?;
    let buffer = Buffer::holding(device, &numbers)?;
    kernel.launch(Stream::DEFAULT, 1, &buffer.address())?;
    device.download(Stream::DEFAULT, &mut numbers, buffer.address())?;
    let expected = (0..PROBE_THREADS).map(|thread| PROBE_THREADS - 1 - (thread ^ 1));
    ensure!(expected.eq(numbers), "it gave a wrong result; please report this whole output");
    Ok(format!("compiled in {compile_time:.0?}, and gave the right result"))
}
