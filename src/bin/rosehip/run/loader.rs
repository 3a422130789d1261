//! Has the dynamic loader give a program our library in place of AMD's.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::Permissions;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, absolute};
use std::process::Command;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::library::{Interface, Library};

pub const NO_TEMPORARY_FILES: &str = "cannot write a temporary file; set TMPDIR to a usable folder";

const UPSTREAM_NAMES: [(Interface, &str); 5] = [
    (Interface::Fft, "libhipfft.so"),
    (Interface::Fft, "libhipfft.so.0"),
    (Interface::Blas, "libhipblas.so"),
    (Interface::Blas, "libhipblas.so.2"),
    (Interface::Blas, "libhipblas.so.3"),
];

/// The loader's lists have no way to quote their separators, nor the `$` of `$ORIGIN`.
fn can_be_listed(path: &Path) -> bool {
    !path.as_os_str().as_bytes().iter().any(|byte| b" :;$".contains(byte))
}

/// A private folder whose path the loader's lists can hold.
pub fn temporary_folder() -> Result<TempDir> {
    let usual = absolute(env::temp_dir()).ok().filter(|folder| can_be_listed(folder));
    let mut builder = tempfile::Builder::new();
    builder.prefix("rosehip-run-").permissions(Permissions::from_mode(0o700));
    builder.tempdir_in(usual.unwrap_or("/tmp".into())).context(NO_TEMPORARY_FILES)
}

/// Preloading wins the symbols of a program that links AMD's library, wherever it finds that. Links
/// under AMD's names, in `folder`, serve one that opens it by name, or a machine that lacks it.
pub fn put_us_first(command: &mut Command, only: Option<Interface>, folder: &Path) -> Result<()> {
    let name = match only {
        None => "librosehip.so",
        Some(Interface::Fft) => "librosehip_fft.so",
        Some(Interface::Blas) => "librosehip_blas.so",
    };
    // The loader would only warn of a library that it cannot use, and go on with AMD's.
    Library::open_ours()?;
    let library = Library::open_beside_us(name)?.path;

    let replaced = UPSTREAM_NAMES.iter().filter(|(half, _)| only.is_none_or(|only| only == *half));
    for link in replaced.map(|&(_, link)| link).chain([name]) {
        symlink(&library, folder.join(link)).context(NO_TEMPORARY_FILES)?;
    }
    // The real path also serves processes that outlive the folder, or that run on other machines.
    let preloaded = if can_be_listed(&library) { library } else { folder.join(name) };

    // The user's own come first: a sanitiser insists on that, and a tracer passes its calls on.
    let [users_preloads, users_folders] =
        ["LD_PRELOAD", "LD_LIBRARY_PATH"].map(|list| env::var_os(list).unwrap_or_default());
    command.env("LD_PRELOAD", joined([&users_preloads, preloaded.as_os_str()]));
    command.env("LD_LIBRARY_PATH", joined([folder.as_os_str(), &users_folders]));
    Ok(())
}

/// An empty entry would mean the working folder.
fn joined(lists: [&OsStr; 2]) -> OsString {
    lists.into_iter().filter(|list| !list.is_empty()).collect::<Vec<_>>().join(":".as_ref())
}
