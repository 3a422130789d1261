//! `rosehip doctor`, on a sound machine and on several faulty ones.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::{assert_holds, expect_exit, rosehip};

/// No folder can be made under a file.
const UNUSABLE_FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml/folder");

#[test]
fn it_describes_and_tries_each_device() {
    let settings = [("ROSEHIP_CPU_DEVICES", "2"), ("ROSEHIP_CPU_ARCH", "gfx942")];
    let report = expect_exit(0, rosehip(&["doctor"]).envs(settings)).stdout;
    let report = report.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_holds(&report, "back end cpu");
    for part in ["architecture gfx942", "wave size 64", "gave the right result"] {
        assert_eq!(report.matches(part).count(), 2, "{part} in {report}");
    }
}

#[test]
fn it_fails_and_names_the_setting_to_mend() {
    for (variable, value) in [
        ("ROSEHIP_BACKEND", "vulkan"),
        ("ROSEHIP_CPU_DEVICES", "many"),
        ("ROSEHIP_CPU_ARCH", "gfx1"),
        ("TMPDIR", UNUSABLE_FOLDER),
        ("CXX", UNUSABLE_FOLDER),
    ] {
        let output = expect_exit(1, rosehip(&["doctor"]).env(variable, value));
        assert_holds(&output.stdout, "PROBLEM");
        assert_holds(&(output.stdout + &output.stderr), variable);
    }
}

#[test]
fn it_only_warns_of_what_rosehip_can_work_without() {
    let settings = [("ROSEHIP_CACHE_DIR", UNUSABLE_FOLDER), ("ROSEHIP_LOG", "loud")];
    let report = expect_exit(0, rosehip(&["doctor"]).envs(settings)).stdout;
    assert_holds(&report, "WARNING: ROSEHIP_LOG is 'loud'");
    assert_holds(&report, &format!("WARNING: cannot write to {UNUSABLE_FOLDER}"));
}

#[test]
fn it_warns_of_a_cache_that_other_users_can_write() {
    let home = tempfile::tempdir().unwrap();
    let cache = home.path().join("rosehip");
    fs::create_dir(&cache).unwrap();
    fs::set_permissions(&cache, Permissions::from_mode(0o777)).unwrap();
    let mut command = rosehip(&["doctor"]);
    command.env_remove("ROSEHIP_CACHE_DIR").env("XDG_CACHE_HOME", home.path());
    assert_holds(&expect_exit(0, &mut command).stdout, "WARNING: other users can write");
}
