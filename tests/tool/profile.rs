//! `rosehip run --profile`.

use std::collections::HashMap;
use std::process::{Command, ExitStatus};

use crate::assert_holds;
use crate::client::{CLIENT, run_client, with_runtime};

const PRODUCT: &str = "hipblasSgemm transA=N transB=N m=3 n=3 k=3";

struct Profile {
    status: ExitStatus,
    printed: String,
    /// By routine and shape, and then by column.
    rows: HashMap<String, HashMap<String, f64>>,
}

impl Profile {
    /// With work deferred, so that no kernel has run until the program waits for it.
    fn of(actions: &str) -> Self {
        Self::of_run(|options| run_client(options, actions))
    }

    fn of_run(command: impl FnOnce(&[&str]) -> Command) -> Self {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut command = command(&["--profile", "--profile-tsv", file.path().to_str().unwrap()]);
        let output = command.env("ROSEHIP_CPU_HARSH", "defer").output().unwrap();
        let text = std::fs::read_to_string(file).unwrap();
        let mut lines = text.lines().map(|line| line.split('\t').collect::<Vec<_>>());
        let headings = lines.next().unwrap();
        let row = |cells: Vec<&str>| {
            let columns = headings.iter().zip(&cells).skip(2);
            let columns = columns.map(|(name, cell)| (name.to_string(), cell.parse().unwrap()));
            (cells[..2].join(" ").trim().to_owned(), columns.collect())
        };
        let printed = String::from_utf8(output.stderr).unwrap();
        Self { status: output.status, printed, rows: lines.map(row).collect() }
    }

    #[track_caller]
    fn get<const N: usize>(&self, row: &str, columns: [&str; N]) -> [f64; N] {
        let row = self.rows.get(row).unwrap_or_else(|| panic!("no {row} in {}", self.printed));
        columns.map(|column| row[column])
    }
}

#[test]
fn calls_are_listed_by_routine_and_shape_with_their_times() {
    let cache = tempfile::tempdir().unwrap();
    let profile = Profile::of_run(|options| {
        let mut command = run_client(options, "fft fft");
        command.env("ROSEHIP_CACHE_DIR", cache.path());
        command
    });
    let columns = ["calls", "device_ms", "compiles", "compile_ms", "untimed_launches"];
    let [calls, _, compiles, compile_time, _] =
        profile.get("hipfftPlan1d C2C single 8 batch=1", columns);
    assert!(calls == 2.0 && compiles >= 1.0 && compile_time > 0.0, "{}", profile.printed);
    let [calls, device_time, rest @ ..] =
        profile.get("hipfftExecC2C C2C single 8 batch=1", columns);
    assert!(calls == 2.0 && device_time > 0.0 && rest == [0.0; 3], "{}", profile.printed);
    assert_eq!(profile.rows.len(), 3);

    let total: Vec<_> = profile.printed.lines().last().unwrap().split_whitespace().collect();
    assert_eq!([total[0], total[2], total[4]], ["6", &compiles.to_string(), "total"]);
}

#[test]
fn every_thread_and_process_counts() {
    let profile = Profile::of_run(|options| {
        let mut shell = crate::rosehip(&[&["run"], options].concat());
        shell.args(["sh", "-c", "\"$0\" threads & \"$0\" fork threads; wait"]).arg(&*CLIENT);
        with_runtime(&mut shell);
        shell
    });
    let counts = profile.get(PRODUCT, ["calls", "untimed_launches"]);
    assert_eq!(counts, [2.0 * 8.0 * 25.0 + 1.0, 0.0], "{}", profile.printed);
}

#[test]
fn a_capture_is_counted_and_left_whole() {
    let profile = Profile::of("capture");
    assert!(profile.status.success(), "{}", profile.printed);
    assert_eq!(
        profile.get(PRODUCT, ["calls", "captured_launches", "untimed_launches"]),
        [2.0, 1.0, 0.0]
    );
    assert_holds(&profile.printed, "[1 captured]");
}

#[test]
fn a_program_that_is_killed_keeps_its_profile() {
    let profile = Profile::of("gemm queue synchronize sleep queue kill");
    let [calls, untimed, time] = profile.get(PRODUCT, ["calls", "untimed_launches", "device_ms"]);
    assert!([calls, untimed] == [3.0, 1.0] && time > 0.0, "{}", profile.printed);
    assert_holds(&profile.printed, "[1 untimed]");
}

#[test]
fn exit_does_not_wait_for_the_device() {
    let profile = Profile::of("queue");
    assert!(profile.status.success());
    assert_eq!(profile.get(PRODUCT, ["calls", "untimed_launches"]), [1.0, 1.0]);
}

#[test]
fn ever_new_shapes_come_to_share_a_row() {
    let profile = Profile::of("shapes");
    let refused = "hipblasSgemm transA=N transB=N m=-1 n=0 k=3";
    assert_eq!(profile.get(refused, ["calls", "failed_calls"]), [1.0, 1.0]);
    assert_eq!(profile.get("hipblasSgemm (other shapes)", ["calls"]), [5001.0 - 4096.0]);
    assert_eq!(profile.rows.len(), 4096 + 2);
    assert_holds(&profile.printed, "4058 more rows");
}
