//! HIP's error codes, as far as this runtime gives them.

use std::ffi::CStr;
use std::fmt::Display;
use std::io::Write;

pub type Result<T = ()> = std::result::Result<T, Error>;

macro_rules! errors {
    ($($name:ident = $code:literal, $text:literal;)*) => {
        /// Each is named as in HIP, less the prefix `hipError`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Error {
            $($name = $code,)*
        }

        /// The code, name and text of each error.
        const DESCRIPTIONS: &[(i32, &str, &CStr)] =
            &[$(($code, concat!("hipError", stringify!($name), "\0"), $text),)*];
    };
}

errors! {
    InvalidValue = 1, c"invalid argument";
    OutOfMemory = 2, c"out of memory";
    InvalidConfiguration = 9, c"invalid configuration argument";
    InvalidPitchValue = 12, c"invalid pitch argument";
    InvalidSymbol = 13, c"invalid device symbol";
    InvalidMemcpyDirection = 21, c"invalid copy direction for memcpy";
    InvalidDeviceFunction = 98, c"invalid device function";
    InvalidDevice = 101, c"invalid device ordinal";
    InvalidImage = 200, c"device kernel image is invalid";
    NoBinaryForGpu = 209, c"no kernel image is available for execution on the device";
    InvalidHandle = 400, c"invalid resource handle";
    IllegalState = 401, c"the operation cannot be performed in the present state";
    NotFound = 500, c"named symbol not found";
    NotReady = 600, c"device not ready";
    IllegalAddress = 700, c"an illegal memory access was encountered";
    PeerAccessAlreadyEnabled = 704, c"peer access is already enabled";
    PeerAccessNotEnabled = 705, c"peer access has not been enabled";
    LaunchFailure = 719, c"unspecified launch failure";
    NotSupported = 801, c"operation not supported";
    StreamCaptureUnsupported = 900, c"operation not permitted when stream is capturing";
    StreamCaptureInvalidated = 901, c"operation failed due to a previous error during capture";
    StreamCaptureMerge = 902, c"operation would merge separate capture sequences";
    StreamCaptureUnmatched = 903, c"capture was not ended in the same stream as it began";
    StreamCaptureUnjoined = 904, c"capturing stream has unjoined work";
    StreamCaptureIsolation = 905, c"dependency created on uncaptured work in another stream";
    StreamCaptureImplicit = 906, c"the default stream would depend on a capturing stream";
    CapturedEvent = 907, c"operation not permitted on an event recorded in a capturing stream";
    StreamCaptureWrongThread = 908, c"capture was not ended in the thread that began it";
    Unknown = 999, c"unknown error";
}

impl Error {
    /// Says on standard error what the code alone cannot.
    pub fn because(self, reason: impl Display) -> Self {
        // With standard error closed, the code is all that is left to give.
        let _ = writeln!(std::io::stderr(), "rosehip CPU runtime: {reason}");
        self
    }
}

/// `Ok` if the condition holds.
pub fn require(condition: bool, otherwise: Error) -> Result {
    if condition { Ok(()) } else { Err(otherwise) }
}

/// The name and the text of a status code.
pub fn describe(status: i32) -> (&'static CStr, &'static CStr) {
    if status == 0 {
        return (c"hipSuccess", c"no error");
    }
    match DESCRIPTIONS.iter().find(|(code, ..)| *code == status) {
        Some((_, name, text)) => {
            (CStr::from_bytes_with_nul(name.as_bytes()).unwrap_or_default(), text)
        }
        None => describe(Error::Unknown as i32),
    }
}
