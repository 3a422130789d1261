//! `librosehip.so`, and calls to its exports by name.

use std::collections::BTreeSet;
use std::ffi::{CStr, c_char};
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};

use libloading::Library;

/// An argument as it sits in a register or a stack slot.
pub trait Word {
    fn word(self) -> u64;
}

macro_rules! words_by_cast {
    ($($integer:ty),*) => {
        $(impl Word for $integer {
            fn word(self) -> u64 {
                self as u64
            }
        })*
    };
}
words_by_cast!(i32, u32, i64, u64, usize);

impl<T> Word for *const T {
    fn word(self) -> u64 {
        self as u64
    }
}

impl<T> Word for *mut T {
    fn word(self) -> u64 {
        self as u64
    }
}

impl<T> Word for &mut T {
    fn word(self) -> u64 {
        std::ptr::from_mut(self) as u64
    }
}

impl<T> Word for &[T] {
    fn word(self) -> u64 {
        self.as_ptr() as u64
    }
}

/// Calls an export whose parameters are all integers or pointers, and gives its status.
#[macro_export]
macro_rules! call {
    ($name:expr $(, $argument:expr)* $(,)?) => {
        $crate::library::call(&$name, &[$($crate::Word::word($argument)),*])
    };
}

/// As [`call!`], for a call that must succeed.
#[macro_export]
macro_rules! succeed {
    ($($call:tt)*) => {
        assert_eq!($crate::call!($($call)*), 0, "{}", $crate::last_error())
    };
}

/// A file of the build: beside the test program in a bundle, and one folder up under Cargo.
pub fn built_file(name: &str) -> PathBuf {
    let program = std::env::current_exe().unwrap();
    let beside = program.with_file_name(name);
    let folder = program.parent().unwrap();
    // Cargo's `deps` folder holds a library too, but not the CPU runtime that goes with it.
    if folder.ends_with("deps") { folder.with_file_name(name) } else { beside }
}

pub fn library() -> &'static Library {
    static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
        // SAFETY: the library's initialisers ask nothing of us.
        unsafe { Library::new(built_file("librosehip.so")) }.expect("build the workspace first")
    });
    &LIBRARY
}

pub fn call(name: &str, words: &[u64]) -> i32 {
    note_call(name);
    call_in(library(), name, words) as i32
}

/// Adds the name to the file that `ROSEHIP_TEST_CALLS` gives, so that a run of the whole suite can
/// show that it has called every export.
pub fn note_call(name: &str) {
    static NOTED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if NOTED.lock().unwrap().insert(name.to_owned())
        && let Some(path) = std::env::var_os("ROSEHIP_TEST_CALLS")
    {
        let mut file = File::options().create(true).append(true).open(path).unwrap();
        file.write_all(format!("{name}\n").as_bytes()).unwrap();
    }
}

/// Calls a function that returns a C string.
pub fn call_for_text(name: &str, words: &[u64]) -> String {
    note_call(name);
    let text = call_in(library(), name, words) as *const c_char;
    // SAFETY: the tests use this only for functions that return a C string.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

/// On 64-bit Linux every integer or pointer argument takes one register or stack slot, and the
/// caller clears the stack. So one signature with more than enough parameters fits every function.
#[rustfmt::skip]
pub fn call_in(library: &Library, name: &str, words: &[u64]) -> u64 {
    type Widest = unsafe extern "C" fn(
        u64, u64, u64, u64, u64, u64, u64, u64, u64, u64, u64, u64, u64, u64,
        u64, u64, u64, u64, u64, u64, u64, u64, u64, u64, u64, u64, u64, u64,
    ) -> u64;
    let mut w = [0; 28];
    w[..words.len()].copy_from_slice(words);
    // SAFETY: the signature fits, as said above. A test answers for its pointers as C code would.
    unsafe {
        library.get::<Widest>(name.as_bytes()).unwrap_or_else(|cause| panic!("{cause}"))(
            w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13],
            w[14], w[15], w[16], w[17], w[18], w[19], w[20], w[21], w[22], w[23], w[24], w[25],
            w[26], w[27],
        )
    }
}

/// "hip", "cuda" or "cpu".
pub fn backend_name() -> String {
    call_for_text("rosehipBackendName", &[])
}

pub fn last_error() -> String {
    call_for_text("rosehipLastError", &[])
}
