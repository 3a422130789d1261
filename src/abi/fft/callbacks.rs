//! The calls that give a plan device functions to load its input and store its output with.

use std::ffi::{CStr, c_char, c_void};
use std::sync::Arc;

use super::arguments::Element;
use super::handle::{Handle, hipfftHandle};
use super::types::hipfftResult::{self, *};
use super::types::hipfftXtCallbackType::{self, *};
use super::{Failure, Result, export, require};
use crate::abi::unchecked::Unchecked;
use crate::fft::{Access, Callback, LinkedFunction, Precision, Shape, Side};
use crate::gpu::{self, Address, BackendKind};

/// Sets the device function at callbacks[0], which is called once for each element and is passed
/// callbackData[0]. Both arrays are on the host. NVIDIA's GPUs need hipfftXtSetJITCallback instead.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipfftXtSetCallback(
    plan: hipfftHandle,
    callbacks: *mut *mut c_void,
    cbtype: Unchecked<hipfftXtCallbackType>,
    callbackData: *mut *mut c_void,
) -> hipfftResult {
    // SAFETY: each of the caller's arrays is null or has an entry.
    let (function, data) = unsafe { (first_entry(callbacks), first_entry(callbackData)) };
    export("hipfftXtSetCallback", &[&plan, &function, &cbtype, &data], || {
        let access = if function.is_null() { Access::Direct } else { Access::Pointer };
        plan.with(|handle| set(handle, cbtype, access, Callback { function, data }))
    })
}

/// Links the extern "C" device function symbol_name into the plan's kernels. The code is bitcode on
/// AMD's GPUs, LTO-IR on NVIDIA's and an object file on the CPU runtime. Without code, it clears.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipfftXtSetJITCallback(
    plan: hipfftHandle,
    symbol_name: *const c_char,
    bitcode_data: *const c_void,
    bitcode_len_bytes: usize,
    cbtype: Unchecked<hipfftXtCallbackType>,
    cbdata: *mut *mut c_void,
) -> hipfftResult {
    // SAFETY: the caller's array is null or has an entry.
    let data = unsafe { first_entry(cbdata) };
    // SAFETY: a name that is not null is a C string.
    let symbol = (!symbol_name.is_null()).then(|| unsafe { CStr::from_ptr(symbol_name) });
    let code = (!bitcode_data.is_null() && bitcode_len_bytes > 0)
        // SAFETY: code that is not null has the size that the caller gives.
        .then(|| unsafe { std::slice::from_raw_parts(bitcode_data.cast(), bitcode_len_bytes) });
    export("hipfftXtSetJITCallback", &[&plan, &symbol, &bitcode_len_bytes, &cbtype, &data], || {
        plan.with(|handle| {
            let access = match symbol.zip(code) {
                Some((symbol, code)) => linked(symbol, code)?,
                None => Access::Direct,
            };
            set(handle, cbtype, access, Callback { function: Address::NULL, data })
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipfftXtClearCallback(
    plan: hipfftHandle,
    cbtype: Unchecked<hipfftXtCallbackType>,
) -> hipfftResult {
    export("hipfftXtClearCallback", &[&plan, &cbtype], || {
        plan.with(|handle| set(handle, cbtype, Access::Direct, Callback::default()))
    })
}

/// As upstream, callbacks get no shared memory, so only 0 is accepted.
#[unsafe(no_mangle)]
pub extern "C" fn hipfftXtSetCallbackSharedSize(
    plan: hipfftHandle,
    cbtype: Unchecked<hipfftXtCallbackType>,
    sharedSize: usize,
) -> hipfftResult {
    export("hipfftXtSetCallbackSharedSize", &[&plan, &cbtype, &sharedSize], || {
        plan.with(|_| {
            decode(cbtype)?;
            require(sharedSize == 0, HIPFFT_INVALID_VALUE, "callbacks get no shared memory")
        })
    })
}

/// The elements that a handle's callbacks take, which its plan must have too.
#[derive(Default)]
pub struct DeclaredElements([Option<Element>; 2]);

impl DeclaredElements {
    pub fn check(&self, shape: &Shape) -> Result {
        let sides = [Side::Input, Side::Output].into_iter().zip(self.0);
        let mut declared = sides.filter_map(|(side, element)| Some((side, element?)));
        declared.try_for_each(|(side, element)| check_element(shape, side, element))
    }
}

fn set(
    handle: &mut Handle,
    cbtype: Unchecked<hipfftXtCallbackType>,
    access: Access,
    callback: Callback,
) -> Result {
    let (side, element) = decode(cbtype)?;
    if let Some(shape) = handle.shape() {
        check_element(shape, side, element)?;
    }
    if access == Access::Pointer && gpu::backend()?.kind() == BackendKind::Cuda {
        let advice = "NVIDIA's GPUs cannot call between modules; use hipfftXtSetJITCallback";
        return Err(Failure::explained(HIPFFT_NOT_SUPPORTED, advice));
    }
    let declared = (access != Access::Direct).then_some(element);
    handle.set_callback(side, access, callback)?;
    handle.callback_elements.0[side as usize] = declared;
    Ok(())
}

fn check_element(shape: &Shape, side: Side, element: Element) -> Result {
    let planned = if shape.kind.is_real(side) { Element::Real } else { Element::Complex };
    let rule = "the callback's type must be that of the plan's data";
    require(planned(shape.precision) == element, HIPFFT_INVALID_VALUE, rule)
}

fn decode(cbtype: Unchecked<hipfftXtCallbackType>) -> Result<(Side, Element)> {
    use Element::{Complex, Real};
    use Precision::{Double, Single};
    Ok(match cbtype.checked().unwrap_or(HIPFFT_CB_UNDEFINED) {
        HIPFFT_CB_LD_COMPLEX => (Side::Input, Complex(Single)),
        HIPFFT_CB_LD_COMPLEX_DOUBLE => (Side::Input, Complex(Double)),
        HIPFFT_CB_LD_REAL => (Side::Input, Real(Single)),
        HIPFFT_CB_LD_REAL_DOUBLE => (Side::Input, Real(Double)),
        HIPFFT_CB_ST_COMPLEX => (Side::Output, Complex(Single)),
        HIPFFT_CB_ST_COMPLEX_DOUBLE => (Side::Output, Complex(Double)),
        HIPFFT_CB_ST_REAL => (Side::Output, Real(Single)),
        HIPFFT_CB_ST_REAL_DOUBLE => (Side::Output, Real(Double)),
        HIPFFT_CB_UNDEFINED => return Err(HIPFFT_INVALID_VALUE.into()),
    })
}

/// The name goes into a kernel's source, so it must be an identifier and nothing more.
fn linked(symbol: &CStr, code: &[u8]) -> Result<Access> {
    let symbol = symbol.to_string_lossy().into_owned();
    let is_identifier = symbol.starts_with(|first: char| !first.is_ascii_digit())
        && symbol.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
    require(is_identifier, HIPFFT_INVALID_VALUE, "the symbol's name must be a C identifier")?;
    Ok(Access::Linked(Arc::new(LinkedFunction { symbol, code: code.into() })))
}

/// # Safety
/// `array` is null or has an entry.
unsafe fn first_entry(array: *mut *mut c_void) -> Address {
    // SAFETY: as the caller promises.
    unsafe { array.as_ref() }.map_or(Address::NULL, |&entry| Address::of(entry))
}
