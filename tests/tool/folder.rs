//! A temporary folder to run commands in.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::{Output, expect_exit};

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn holding(name: &str, text: &str) -> Self {
        let folder = Self::new();
        fs::write(folder.path(name), text).unwrap();
        folder
    }

    #[track_caller]
    pub fn run(&self, code: i32, command: &mut Command) -> Output {
        expect_exit(code, command.current_dir(self.0.path()))
    }
}
