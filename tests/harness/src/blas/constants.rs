//! Upstream's enumerators, without their prefixes.

pub const SUCCESS: i32 = 0;
pub const NOT_INITIALIZED: i32 = 1;
pub const INVALID_VALUE: i32 = 3;
pub const NOT_SUPPORTED: i32 = 7;
pub const HANDLE_IS_NULLPTR: i32 = 9;
pub const INVALID_ENUM: i32 = 10;

pub const POINTER_MODE_HOST: i32 = 0;
pub const POINTER_MODE_DEVICE: i32 = 1;

pub const OP_N: i32 = 111;
pub const OP_T: i32 = 112;
pub const OP_C: i32 = 113;
pub const UPPER: i32 = 121;
pub const LOWER: i32 = 122;
pub const FULL: i32 = 123;
pub const NON_UNIT: i32 = 131;
pub const UNIT: i32 = 132;
pub const LEFT: i32 = 141;
pub const RIGHT: i32 = 142;
pub const BOTH: i32 = 143;
pub const GEMM_DEFAULT: i32 = 160;
