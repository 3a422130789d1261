//! hipRTC. What it calls bitcode is here an object file.

use std::ffi::{c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use parking_lot::Mutex;

use super::{Out, SUCCESS, Status, testing, text};
use crate::compile::{CodeObject, Compiler, Request};
use crate::handles::{Handle, Table};
use crate::settings::settings;

const HIPRTC_ERROR_OUT_OF_MEMORY: Status = 1;
const HIPRTC_ERROR_INVALID_INPUT: Status = 3;
const HIPRTC_ERROR_INVALID_PROGRAM: Status = 4;
const HIPRTC_ERROR_COMPILATION: Status = 6;
const HIPRTC_ERROR_INTERNAL_ERROR: Status = 11;
const HIPRTC_ERROR_LINKING: Status = 100;
const HIPRTC_JIT_INPUT_LLVM_BITCODE: i32 = 100;

/// What AMD's hipRTC reports in ROCm 6 and 7.
const VERSION: (i32, i32) = (9, 0);

type Result<T = ()> = std::result::Result<T, Status>;

#[derive(Default)]
struct Program {
    source: String,
    /// Ends with a zero byte, unless it is empty.
    log: Vec<u8>,
    code: Vec<u8>,
    bitcode: Vec<u8>,
}

#[derive(Default)]
struct Link {
    inputs: Vec<Vec<u8>>,
    code: Vec<u8>,
}

static PROGRAMS: Mutex<Table<Program>> = Mutex::new(Table::new());
static LINKS: Mutex<Table<Link>> = Mutex::new(Table::new());

fn call(body: impl FnOnce() -> Result) -> Status {
    let outcome = catch_unwind(AssertUnwindSafe(body));
    outcome.unwrap_or(Err(HIPRTC_ERROR_INTERNAL_ERROR)).err().unwrap_or(SUCCESS)
}

fn fallible_call(body: impl FnOnce() -> Result) -> Status {
    call(|| testing::inject_failure().map_err(|_| HIPRTC_ERROR_OUT_OF_MEMORY).and_then(|()| body()))
}

fn give<T>(out: Out<T>, value: impl FnOnce() -> T) -> Result {
    out.ok_or(HIPRTC_ERROR_INVALID_INPUT)?.write(value());
    Ok(())
}

fn with_program<T>(program: Handle, body: impl FnOnce(&mut Program) -> T) -> Result<T> {
    PROGRAMS.lock().get(program).map(body).map_err(|_| HIPRTC_ERROR_INVALID_PROGRAM)
}

fn with_link<T>(link: Handle, body: impl FnOnce(&mut Link) -> T) -> Result<T> {
    LINKS.lock().get(link).map(body).map_err(|_| HIPRTC_ERROR_INVALID_INPUT)
}

fn give_size(program: Handle, part: fn(&Program) -> &[u8], size: Out<usize>) -> Status {
    fallible_call(|| with_program(program, |program| give(size, || part(program).len()))?)
}

/// # Safety
/// `to` is null or has room for the part.
unsafe fn give_bytes(program: Handle, part: fn(&Program) -> &[u8], to: *mut u8) -> Status {
    if to.is_null() {
        return HIPRTC_ERROR_INVALID_INPUT;
    }
    // SAFETY: the caller's promise.
    let copy = |bytes: &[u8]| unsafe { to.copy_from(bytes.as_ptr(), bytes.len()) };
    fallible_call(|| with_program(program, |program| copy(part(program))))
}

/// Options that steer a GPU's code generation mean nothing here, and are passed over.
fn request<'a>(source: &'a str, options: &[&'a str]) -> Request<'a> {
    let target = options.iter().rev().find_map(|option| {
        option.strip_prefix("--offload-arch=").or(option.strip_prefix("--gpu-architecture="))
    });
    Request {
        source,
        target: target.unwrap_or(settings().architecture.target),
        definitions: options.iter().copied().filter(|option| option.starts_with("-D")).collect(),
        relocatable: options.contains(&"-fgpu-rdc"),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn hiprtcVersion(major: Out<i32>, minor: Out<i32>) -> Status {
    call(|| give(major, || VERSION.0).and(give(minor, || VERSION.1)))
}

#[unsafe(no_mangle)]
pub extern "C" fn hiprtcGetErrorString(status: Status) -> *const c_char {
    let name = match status {
        SUCCESS => c"HIPRTC_SUCCESS",
        HIPRTC_ERROR_OUT_OF_MEMORY => c"HIPRTC_ERROR_OUT_OF_MEMORY",
        HIPRTC_ERROR_INVALID_INPUT => c"HIPRTC_ERROR_INVALID_INPUT",
        HIPRTC_ERROR_INVALID_PROGRAM => c"HIPRTC_ERROR_INVALID_PROGRAM",
        HIPRTC_ERROR_COMPILATION => c"HIPRTC_ERROR_COMPILATION",
        HIPRTC_ERROR_LINKING => c"HIPRTC_ERROR_LINKING",
        _ => c"HIPRTC_ERROR_INTERNAL_ERROR",
    };
    name.as_ptr()
}

/// Kernels include nothing, so a program with headers is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hiprtcCreateProgram(
    program: Out<Handle>,
    source: *const c_char,
    _name: *const c_char,
    header_count: i32,
    _headers: *const *const c_char,
    _header_names: *const *const c_char,
) -> Status {
    fallible_call(|| {
        // SAFETY: the source is a C string.
        let source = unsafe { text(source) }.filter(|_| header_count == 0);
        let source = source.ok_or(HIPRTC_ERROR_INVALID_INPUT)?.into();
        give(program, || PROGRAMS.lock().insert(Program { source, ..Program::default() }))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hiprtcDestroyProgram(program: Option<&Handle>) -> Status {
    call(|| {
        let program = *program.ok_or(HIPRTC_ERROR_INVALID_INPUT)?;
        PROGRAMS.lock().remove(program).map(drop).map_err(|_| HIPRTC_ERROR_INVALID_PROGRAM)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hiprtcCompileProgram(
    program: Handle,
    option_count: i32,
    options: *const *const c_char,
) -> Status {
    fallible_call(|| {
        // SAFETY: there are this many options, each a C string.
        let option = |index| unsafe { text(*options.as_ref().map(|_| options.offset(index))?) };
        let options: Option<Vec<_>> = (0..option_count as isize).map(option).collect();
        let source = with_program(program, |program| program.source.clone())?;
        let request = request(&source, &options.ok_or(HIPRTC_ERROR_INVALID_INPUT)?);
        let (code, log) = match Compiler::get().and_then(|compiler| compiler.compile(&request)) {
            Ok((code, log)) => (Some(code), log),
            Err(log) => (None, log),
        };
        with_program(program, |program| {
            program.log = if log.is_empty() { Vec::new() } else { (log + "\0").into_bytes() };
            let product =
                if request.relocatable { &mut program.bitcode } else { &mut program.code };
            *product = code.ok_or(HIPRTC_ERROR_COMPILATION)?;
            Ok(())
        })?
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hiprtcGetProgramLogSize(program: Handle, size: Out<usize>) -> Status {
    give_size(program, |program| &program.log, size)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hiprtcGetProgramLog(program: Handle, log: *mut u8) -> Status {
    // SAFETY: the caller has made room.
    unsafe { give_bytes(program, |program| &program.log, log) }
}

#[unsafe(no_mangle)]
pub extern "C" fn hiprtcGetCodeSize(program: Handle, size: Out<usize>) -> Status {
    give_size(program, |program| &program.code, size)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hiprtcGetCode(program: Handle, code: *mut u8) -> Status {
    // SAFETY: the caller has made room.
    unsafe { give_bytes(program, |program| &program.code, code) }
}

#[unsafe(no_mangle)]
pub extern "C" fn hiprtcGetBitcodeSize(program: Handle, size: Out<usize>) -> Status {
    give_size(program, |program| &program.bitcode, size)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hiprtcGetBitcode(program: Handle, bitcode: *mut u8) -> Status {
    // SAFETY: the caller has made room.
    unsafe { give_bytes(program, |program| &program.bitcode, bitcode) }
}

#[unsafe(no_mangle)]
pub extern "C" fn hiprtcLinkCreate(
    _option_count: u32,
    _options: *const i32,
    _option_values: *const *const c_void,
    link: Out<Handle>,
) -> Status {
    call(|| give(link, || LINKS.lock().insert(Link::default())))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hiprtcLinkAddData(
    link: Handle,
    kind: i32,
    image: *const u8,
    bytes: usize,
    _name: *const c_char,
    _option_count: u32,
    _options: *const i32,
    _option_values: *const *const c_void,
) -> Status {
    if image.is_null() || bytes == 0 || kind != HIPRTC_JIT_INPUT_LLVM_BITCODE {
        return HIPRTC_ERROR_INVALID_INPUT;
    }
    // SAFETY: the image has this size.
    let image = unsafe { std::slice::from_raw_parts(image, bytes) };
    call(|| with_link(link, |link| link.inputs.push(image.to_vec())))
}

/// The code lives as long as the link does.
#[unsafe(no_mangle)]
pub extern "C" fn hiprtcLinkComplete(
    link: Handle,
    code: Out<*const u8>,
    size: Out<usize>,
) -> Status {
    call(|| {
        let inputs = with_link(link, |link| link.inputs.clone())?;
        let ours = inputs.iter().find_map(|input| CodeObject::parse(input));
        let target = ours.ok_or(HIPRTC_ERROR_LINKING)?.target;
        // An object file straight from the host's compiler suits any target.
        let objects: Vec<_> = inputs
            .iter()
            .map(|elf| CodeObject::parse(elf).unwrap_or(CodeObject { target, elf }))
            .collect();
        let linked = Compiler::get().and_then(|compiler| compiler.link(&objects));
        let (linked, _log) = linked.map_err(|_| HIPRTC_ERROR_LINKING)?;
        with_link(link, |link| {
            link.code = linked;
            give(code, || link.code.as_ptr()).and(give(size, || link.code.len()))
        })?
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hiprtcLinkDestroy(link: Handle) -> Status {
    call(|| LINKS.lock().remove(link).map(drop).map_err(|_| HIPRTC_ERROR_INVALID_INPUT))
}
