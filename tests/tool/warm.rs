//! Recording a run, `rosehip warm`, and a job that uses its file.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use rosehip::jit::kernel_file::KernelFile;
use rosehip_harness::toolchain::toolchain;

use crate::client::run_client;
use crate::folder::Folder;
use crate::stored_files::RECORDING;
use crate::{assert_holds, rosehip};

const ACTIONS: &str = "fft gemm";
const RESULTS: &str = "fft 0\ngemm 0\n";

/// The kernels that a log shows to have been loaded, from wherever, or compiled.
pub fn kernels_in(log: &str) -> BTreeSet<&str> {
    let lines = log.lines().filter_map(|line| line.strip_prefix("rosehip: "));
    let loaded =
        lines.filter_map(|line| line.strip_prefix("loaded ").or(line.strip_prefix("compiled ")));
    loaded.map(|rest| &rest[..=rest.rfind('>').unwrap()]).collect()
}

#[test]
fn a_job_with_the_file_compiles_nothing() {
    let folder = Folder::new();
    let on_card = |options: &[&str]| {
        let mut command = run_client(options, ACTIONS);
        command.env("ROSEHIP_CPU_ARCH", "gfx1100");
        command
    };
    folder.run(0, &mut on_card(&["--record", "calls.txt"]));
    let once = fs::read_to_string(folder.path("calls.txt")).unwrap();
    folder.run(0, &mut on_card(&["--record", "calls.txt"]));
    assert_eq!(fs::read_to_string(folder.path("calls.txt")).unwrap(), once);

    // The machine that warms has no usable back end, and so no such card.
    let mut warm = rosehip(&["warm", "calls.txt"]);
    let warmed = folder.run(0, warm.env("ROSEHIP_BACKEND", "cuda").env_remove("ROSEHIP_CPU_ARCH"));
    let file = folder.path("calls.kernels");
    let count = KernelFile::open(&file).unwrap().keys().count();
    assert_holds(&warmed.stderr, &format!("compiling {count}/{count}"));
    assert_holds(&warmed.stdout, "ROSEHIP_KERNELS=/");
    assert!(file.metadata().unwrap().permissions().readonly());

    let mut job = on_card(&["--kernels", "calls.kernels"]);
    let output = folder.run(0, job.env("ROSEHIP_LOG", "kernels").env("ROSEHIP_CACHE_DIR", "cache"));
    assert_eq!(output.stdout, RESULTS);
    assert_eq!(output.stderr.matches("from ROSEHIP_KERNELS").count(), count, "{}", output.stderr);
    assert_eq!(kernels_in(&output.stderr).len(), count);
    assert!(!folder.path("cache").exists());

    let other_card = folder.run(0, &mut run_client(&["--kernels", "calls.kernels"], ACTIONS));
    assert_eq!(other_card.stdout, RESULTS);
    assert_eq!(other_card.stderr.matches("lacks a").count(), 1, "{}", other_card.stderr);

    let mut bytes = fs::read(&file).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(folder.path("damaged"), bytes).unwrap();
    let damaged = folder.run(0, &mut on_card(&["--kernels", "damaged"]));
    assert_eq!(damaged.stdout, RESULTS);
    assert_holds(&damaged.stderr, "damaged is damaged; make it again");
}

#[test]
fn a_rehearsal_needs_the_very_kernels_that_the_run_did() {
    let folder = Folder::holding("cases.tsv", include_str!("routines.tsv"));
    let mut bench = rosehip(&["bench", "--cases", "cases.tsv", "--measure", "first-result"]);
    let log = folder
        .run(0, bench.env("ROSEHIP_RECORD", "calls.txt").env("ROSEHIP_LOG", "kernels"))
        .stderr;
    let listed = folder.run(0, &mut rosehip(&["warm", "--list", "calls.txt"])).stdout;
    let listed: BTreeSet<_> = listed.lines().map(|line| line.split_once(' ').unwrap().1).collect();
    assert!(listed.len() > 20);
    assert_eq!(listed, kernels_in(&log));
}

#[test]
fn a_grouped_products_arrays_are_recorded() {
    let folder = Folder::new();
    let mut run = run_client(&["--record", "calls.txt"], "grouped");
    let log = folder.run(0, run.env("ROSEHIP_LOG", "kernels")).stderr;
    let recording = fs::read_to_string(folder.path("calls.txt")).unwrap();
    assert_holds(&recording, "m_array=[3,4:2");
    let listed = folder.run(0, &mut rosehip(&["warm", "--list", "calls.txt"])).stdout;
    assert_eq!(
        listed.lines().map(|line| line.split_once(' ').unwrap().1).collect::<BTreeSet<_>>(),
        kernels_in(&log)
    );
}

#[test]
fn processes_and_threads_share_one_recording() {
    let folder = Folder::new();
    folder.run(0, &mut run_client(&["--record", "calls.txt"], "fork threads fft shapes"));
    let text = fs::read_to_string(folder.path("calls.txt")).unwrap();
    let count = |start| text.lines().filter(|line| line.starts_with(start)).count();
    assert_eq!(
        [count("rosehip recording 1"), count("device "), count("fft ")],
        [1, 1, 2],
        "{text}"
    );
    assert_eq!(count("hipblasSgemm "), 1, "{text}");
    assert_holds(&text, "m=3 n=3 k=3 alpha=[2] A=@1+0 lda=3 B=@1+0");
}

#[test]
fn a_file_of_the_wrong_kind_is_named_and_left_alone() {
    let folder = Folder::holding("notes.txt", "\nmy notes\n");
    fs::write(folder.path("calls.txt"), RECORDING).unwrap();
    fs::write(folder.path("empty.txt"), "").unwrap();
    for (arguments, complaint) in [
        ("warm notes.txt", "notes.txt: line 2: a recording starts with 'rosehip recording 1'"),
        ("warm missing.txt", "missing.txt: cannot read it"),
        ("warm empty.txt", "it holds no call"),
        ("warm calls.txt -o notes.txt", "notes.txt is not a file of kernels, so it is left"),
        ("warm calls.txt -o missing/file", "cannot write missing/file"),
        ("warm calls.txt --compiler notes.txt", "notes.txt"),
        ("run --record notes.txt true", "notes.txt is left as it is"),
        ("run --record missing/file true", "cannot record to missing/file"),
        ("run --kernels calls.txt true", "calls.txt is not a file of kernels"),
    ] {
        let arguments: Vec<_> = arguments.split(' ').collect();
        assert_holds(&folder.run(1, &mut rosehip(&arguments)).stderr, complaint);
    }
    let mut job = run_client(&[], ACTIONS);
    let output =
        folder.run(0, job.env("ROSEHIP_RECORD", "notes.txt").env("ROSEHIP_KERNELS", "notes.txt"));
    assert_eq!((&*output.stdout, output.stderr.lines().count()), (RESULTS, 2), "{}", output.stderr);
    assert_eq!(fs::read_to_string(folder.path("notes.txt")).unwrap(), "\nmy notes\n");
    assert_eq!(folder.path("").read_dir().unwrap().count(), 3);
}

/// `machine` is the number that the code objects' ELF headers must have.
fn warm_for(backend: &str, variable: &str, toolkit: &Path, machine: u16) {
    let is_kept = |line: &&str| {
        line.starts_with("rosehip") || line.contains(backend) || line.starts_with("hipblasSaxpy")
    };
    let recording = RECORDING.lines().filter(is_kept).collect::<Vec<_>>().join("\n");
    let folder = Folder::holding("calls.txt", &recording);
    folder.run(0, rosehip(&["warm", "calls.txt"]).env(variable, toolkit));
    let file = KernelFile::open(&folder.path("calls.kernels")).unwrap();
    let code = file.code(file.keys().next().unwrap()).unwrap().unwrap();
    assert!(code.starts_with(b"\x7fELF") && code[18..20] == machine.to_le_bytes());
}

#[test]
#[ignore = "needs a vendor's compiler"]
fn the_vendors_compilers_serve_with_no_gpu() {
    const EM_CUDA: u16 = 190;
    const EM_AMDGPU: u16 = 224;
    warm_for("backend=hip", "ROCM_PATH", &toolchain("hiprtc6"), EM_AMDGPU);
    warm_for(
        "backend=cuda",
        "LD_LIBRARY_PATH",
        &toolchain("nvrtc").join("nvidia/cu13/lib"),
        EM_CUDA,
    );
}
