//! `rosehip warm`: compiles what a recorded run needs into one file.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Permissions;
use std::io::{self, IsTerminal, Read, Seek, Write};
use std::num::NonZeroUsize;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf, absolute};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use indicatif::BinaryBytes;
use rayon::prelude::*;
use rosehip::gpu::{BackendKind, Compiler, Device};
use rosehip::jit::Variant;
use rosehip::jit::kernel_file::{self, KernelFile, Key};
use rosehip::recording::{self, Recording};
use rosehip::rehearsal::{Needs, rehearse};
use rosehip::tuning;
use tempfile::NamedTempFile;

use crate::progress::Progress;
use crate::text_file;

const READ_ONLY: u32 = 0o444;

#[derive(clap::Args)]
#[command(after_help = "Example:
  rosehip run --record calls.txt -- ./simulate small.dat   # once, on a GPU
  rosehip warm calls.txt                                   # anywhere; writes calls.kernels
  srun rosehip run --kernels calls.kernels -- ./simulate large.dat")]
pub struct Options {
    /// Files from `rosehip run --record` or ROSEHIP_RECORD
    #[arg(required = true, value_name = "RECORDING")]
    recordings: Vec<PathBuf>,

    /// The file to write [default: the first recording's name, ending in .kernels]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// How many kernels to compile at once [default: one for each core]
    #[arg(short, long, value_name = "COUNT")]
    jobs: Option<NonZeroUsize>,

    /// The libhiprtc.so or libnvrtc.so to use [default: that of ROCM_PATH or CUDA_PATH]
    #[arg(long, value_name = "FILE")]
    compiler: Option<PathBuf>,

    /// Print the kernels that are needed, and compile nothing
    #[arg(long)]
    list: bool,
}

struct Job {
    device: &'static Device,
    variant: Variant,
}

pub fn run(options: &Options) -> Result<()> {
    let mut jobs = Vec::new();
    for path in &options.recordings {
        jobs.extend(jobs_for(path).with_context(|| path.display().to_string())?);
    }
    if let Some(file) = tuning::in_use() {
        eprintln!("These kernels are for a job that has the tuning file {}.", file.path.display());
    }
    if options.list {
        let line =
            |job: &Job| format!("{} {}\n", job.device.description().architecture, job.variant);
        let lines: BTreeSet<_> = jobs.iter().map(line).collect();
        return Ok(io::stdout().write_all(String::from_iter(lines).as_bytes())?);
    }
    let output = options.output.clone().unwrap_or(options.recordings[0].with_extension("kernels"));
    let mut draft = start_draft(&output)?;
    let start = Instant::now();
    let kernels = compile_all(jobs, options)?;

    let publish = || -> io::Result<u64> {
        KernelFile::write(&kernels, &mut draft)?;
        draft.as_file().sync_all()?;
        Ok(draft.persist(&output)?.metadata()?.len())
    };
    let bytes = publish().with_context(|| format!("cannot write {}", output.display()))?;
    let (count, size, time) = (kernels.len(), BinaryBytes(bytes), start.elapsed());
    let setting = format!("{}={}", kernel_file::VARIABLE, absolute(output)?.display());
    writeln!(io::stdout(), "Compiled {count} kernels ({size}) in {time:.1?}. In the job, set")?;
    Ok(writeln!(io::stdout(), "{setting}")?)
}

fn jobs_for(path: &Path) -> Result<Vec<Job>> {
    let advice = "cannot read it; `rosehip run --record FILE -- PROGRAM` makes a recording";
    let recording = Recording::parse(&text_file::read(path).context(advice)?)?;
    ensure!(!recording.calls.is_empty(), "it holds no call; `rosehip run` tells if none reach us");
    let jobs =
        |Needs { device, kernels }| kernels.into_iter().map(move |variant| Job { device, variant });
    Ok(rehearse(&recording)?.into_iter().flat_map(jobs).collect())
}

/// A file that takes the place of `output` in one step, so that running jobs never see half of it.
fn start_draft(output: &Path) -> Result<NamedTempFile> {
    ensure!(
        !output.exists() || kernel_file::is_one(output),
        "{} is not a file of kernels, so it is left as it is; name another with --output",
        output.display()
    );
    let folder = absolute(output)?.with_file_name("");
    let draft =
        tempfile::Builder::new().permissions(Permissions::from_mode(READ_ONLY)).tempfile_in(folder);
    draft.with_context(|| {
        format!("cannot write {}; name another file with --output", output.display())
    })
}

fn compile_all(jobs: Vec<Job>, options: &Options) -> Result<BTreeMap<Key, Vec<u8>>> {
    let mut distinct = BTreeMap::new();
    for job in jobs {
        let source = job.variant.source(job.device.description());
        distinct.insert(kernel_file::key(job.device, &source)?, (job, source));
    }
    let progress = Progress::new("compiling", distinct.len())?;
    let compile = |(key, (job, source)): (Key, (Job, String))| {
        let code = compile_in_own_process(&job, &source, options.compiler.as_deref())?;
        progress.step();
        Ok((key, code))
    };
    let threads = options.jobs.map_or(0, NonZeroUsize::get);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    pool.install(|| Vec::from_iter(distinct).into_par_iter().with_max_len(1).map(compile).collect())
}

/// AMD's compiler does one thing at a time in a process, so each kernel gets one.
fn compile_in_own_process(job: &Job, source: &str, compiler: Option<&Path>) -> Result<Vec<u8>> {
    let mut input = tempfile::tempfile().context("set TMPDIR to a folder that can be written")?;
    input.write_all(source.as_bytes())?;
    input.rewind()?;
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["compile", job.variant.entry(), &recording::without_calls(job.device)]);
    let output = command.args(compiler).stdin(input).output()?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    match complaint.trim().trim_start_matches("rosehip: ") {
        _ if output.status.success() => Ok(output.stdout),
        "" => bail!("the compiler ended with {} on {}", output.status, job.variant),
        complaint => bail!("{complaint}"),
    }
}

/// What `warm` runs for each kernel: the source on standard input, the code on standard output.
#[derive(clap::Args)]
pub struct Compile {
    kernel: String,
    /// A recording that holds the device
    recording: String,
    compiler: Option<PathBuf>,
}

pub fn compile(options: &Compile) -> Result<()> {
    ensure!(!io::stdout().is_terminal(), "this command is for `rosehip warm` to run");
    let (backend, description) =
        Recording::parse(&options.recording)?.devices.pop().context("no device")?;
    // Its kernels are filed under the compiler of the runtime that is beside us.
    ensure!(
        backend != BackendKind::Cpu || options.compiler.is_none(),
        "the CPU runtime takes its compiler from CXX, not --compiler"
    );
    let device = Device::imaginary(backend, description);
    let named =
        options.compiler.as_deref().map(|path| Compiler::open(backend, path)).transpose()?;
    let compiler = match &named {
        Some(compiler) => compiler,
        None => device.backend().compiler().context("no compiler; --compiler can name one")?,
    };
    let mut source = String::new();
    io::stdin().read_to_string(&mut source)?;
    let description = device.description();
    let code =
        compiler.compile(&options.kernel, &source, description, &compiler.options(description))?;
    Ok(io::stdout().write_all(&code)?)
}
