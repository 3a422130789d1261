//! The LAPACK routines that hipBLAS has: LU and QR, and the solves that use them.

pub mod info;
pub mod lu;
pub mod qr;
