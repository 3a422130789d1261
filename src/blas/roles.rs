//! How a routine becomes its C symbols.
//!
//! A routine is a public function in a public module, under a line that lists its instances:
//!
//! ```text
//! export!(Saxpy<F32>, Daxpy<F64>, Caxpy<C32>, Zaxpy<C64>);
//! pub fn axpy(call: &Call, n: Int, alpha: Scalar, x: Vector, y: Mut<Vector>, batch: Batch)
//! ```
//!
//! The build script reads both, and writes a symbol for each instance, batch form, integer width and
//! `_v2` spelling. The name of a parameter's type is its role, and decides what C passes for it:
//!
//! | Role | C parameters |
//! |---|---|
//! | `&Call` | the handle |
//! | `Int` | `int`, or `int64_t` in a `_64` symbol |
//! | `Batch` | the batch count. A routine without it has only the plain form |
//! | `Op`, `Fill`, `Diag`, `Side`, `DataType`, `ComputeType`, `GemmAlgo`, `GemmFlags` | that enum |
//! | `Ops` | a pointer to operations on the host |
//! | `Scalar` | a pointer that follows the pointer mode |
//! | `Pointer` | a pointer, the same in every form |
//! | `Array` | a pointer; a table of them when Batched; a pointer and a stride when StridedBatched |
//! | `Vector`, `Matrix` | as `Array`, with an increment or a leading dimension before the stride |
//!
//! The aliases below change the C side only. A role inside `Result<..>` gets its own failure to
//! decode, for routines whose checks come in another order than enums, handle, the rest.
//!
//! An instance with no type is an `Ex` routine, whose pointers are `void*`. Options for upstream's
//! irregularities follow a semicolon: `no_64`, `no_v2`, `only_batched`, `long_long_strides`,
//! `mutable_tables` and `constant_tables`.

/// Lists the instances of the routine below it. Only the build script reads this.
macro_rules! export {
    ($($instances:tt)*) => {};
}
pub(crate) use export;

pub type Int = i64;

/// Not `const` in C.
pub type Mut<Role> = Role;
/// Its elements have the instance's real type.
pub type Real<Role> = Role;
/// Its elements are `int`.
pub type Ints<Role> = Role;
/// Its elements are `Int`s.
pub type Indices<Role> = Role;
/// Its element type is an argument, right after the pointer.
pub type Typed<Role> = Role;
/// A `Matrix` that has its count of elements in place of a leading dimension.
pub type Counted<Role> = Role;
/// An `Array` that is never a table. Its stride is zero unless the form is StridedBatched.
pub type Flat<Role> = Role;
