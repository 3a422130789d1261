//! The engine of matrix products. [`Product::run`] is its one entry point.
//!
//! A product is reduced to a [`Shape`], which is plain data. From that and the device's description
//! [`choice`] ranks the ways to compute it, and one of five kernels does so.

pub mod arithmetic;
pub mod choice;
pub mod compact;
pub mod designs;
pub mod grouped;
pub mod hopper;
pub mod routines;
pub mod shallow;
pub mod split;
pub mod tiled;
pub mod tiny;
pub mod tuned;

mod arguments;
mod costs;
mod model;
mod one_vector;
pub mod tail;
mod triangles;

use arithmetic::{Precision, Types};
use choice::{Choice, Method};
pub use triangles::Kind;

use super::prelude::*;

const CACHE_LINE_BYTES: i64 = 128;

/// `C = alpha * op(A) * op(B) + beta * C` for each member of a batch, with op(A) of m x k and op(B)
/// of k x n. The arguments have been checked, and C overlaps neither A nor B.
///
/// Where alpha or k is zero A and B are not read, and where beta is zero C is not. With complex
/// matrices either scalar may be real.
#[derive(Clone, Copy, Debug)]
pub struct Product {
    pub m: i64,
    pub n: i64,
    pub k: i64,
    pub alpha: Scalar,
    pub a: Operand,
    pub b: Operand,
    pub beta: Scalar,
    pub c: Matrix,
    pub members: i64,
    pub options: Options,
}

/// What plain products leave at its default.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Of all but a general C only the named triangle is touched. A Hermitian one's diagonal is
    /// taken as real, and left so. Such a C is square.
    pub c_structure: Structure,
    /// Where the result goes instead of C.
    pub d: Option<Matrix>,
    pub conjugates_alpha: bool,
    pub precision: Precision,
}

impl Default for Options {
    fn default() -> Self {
        let precision = Precision::Full;
        Self { c_structure: Structure::General, d: None, conjugates_alpha: false, precision }
    }
}

/// A factor of a product. `structure` describes the matrix as it is stored, before `op`, with its
/// diagonal starting at its first element. What it leaves out is never read. A symmetric or
/// Hermitian operand takes no `op`, and the other one must be general.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub matrix: Matrix,
    pub op: Op,
    pub structure: Structure,
}

impl Operand {
    pub fn general(matrix: Matrix, op: Op) -> Self {
        Self { matrix, op, structure: Structure::General }
    }
}

/// What a choice of kernel depends on. Pairs are for A and B.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub m: i64,
    pub n: i64,
    pub k: i64,
    pub members: i64,
    pub types: Types,
    /// Whether neighbours along k are neighbours in memory.
    pub k_major: [bool; 2],
    pub alignment: [Alignment; 2],
    /// The largest power of two of bytes, up to a line of the cache, that columns lie apart by.
    pub line_alignment: [i64; 2],
    /// The certain alignment of C and D.
    pub output_alignment: i64,
    pub kinds: [Kind; 2],
    pub writes_triangle: bool,
    /// Whether beta may be other than zero.
    pub reads_c: bool,
}

impl Shape {
    /// Those of op(A), or of the transpose of op(B).
    fn rows(&self, operand: usize) -> i64 {
        [self.m, self.n][operand]
    }

    /// One product of m x n x k with general, aligned matrices, both contiguous along k.
    pub fn plain(types: Types, [m, n, k]: [i64; 3]) -> Self {
        Self {
            m,
            n,
            k,
            members: 1,
            types,
            k_major: [true; 2],
            alignment: [Alignment::Certain(16); 2],
            line_alignment: [CACHE_LINE_BYTES; 2],
            output_alignment: 16,
            kinds: [Kind::General; 2],
            writes_triangle: false,
            reads_c: false,
        }
    }

    /// Whether every matrix is general.
    pub fn is_plain(&self) -> bool {
        self.kinds == [Kind::General; 2] && !self.writes_triangle
    }
}

impl Product {
    pub fn run(mut self, call: &Call) -> Result<()> {
        if self.is_empty() || self.changes_nothing() {
            return Ok(());
        }
        if !self.multiplies() {
            (self.k, self.alpha) = (0, Scalar::constant(self.alpha.data_type, 0.0));
        }
        let shape = self.shape();
        let tuned = tuned::look_up(&shape, call.device);
        if let Some(matrix_vector) = self.as_matrix_vector().filter(|_| tuned.is_none()) {
            return matrix_vector.run(call, self.members);
        }
        let choice = tuned.unwrap_or_else(|| call.choices().best(&shape, call.description()));
        call.compiling_together(|call| self.run_as(call, choice))
    }

    /// Runs a product by one of its [`choice::candidates`]. It must not be empty.
    pub fn run_as(self, call: &Call, choice: Choice) -> Result<()> {
        split::run(call, self, choice, |product| match choice.method {
            Method::Tiled(design) => design.run(call, product, choice.split),
            Method::Tiny(design) => design.run(call, product),
            Method::Shallow => shallow::run(call, product),
            Method::Compact(design) => design.run(call, product),
            Method::Hopper(tiling) => tiling.run(call, product, choice.split),
        })
    }

    pub fn shape(&self) -> Shape {
        let (a, b, output) = (self.a, self.b, self.c.data_type());
        let scalars = self.beta.data_type;
        Shape {
            m: self.m,
            n: self.n,
            k: self.k,
            members: self.members,
            types: Types {
                stored: [a.matrix.data_type(), b.matrix.data_type()],
                output,
                factor: if output.is_complex() { scalars.complex() } else { scalars },
                precision: self.options.precision,
            },
            k_major: [a.op.transposes(), !b.op.transposes()],
            alignment: [Alignment::of(a.matrix), Alignment::of(b.matrix)],
            line_alignment: [line_alignment(a.matrix), line_alignment(b.matrix)],
            output_alignment: Alignment::of(self.c)
                .certain()
                .min(Alignment::of(self.d()).certain()),
            kinds: [a, b].map(|operand| Kind::of(operand.structure)),
            writes_triangle: self.options.c_structure != Structure::General,
            reads_c: !self.beta.is(0.0),
        }
    }

    fn is_empty(&self) -> bool {
        self.m == 0 || self.n == 0 || self.members == 0
    }

    fn multiplies(&self) -> bool {
        self.k != 0 && !self.alpha.is(0.0)
    }

    fn changes_nothing(&self) -> bool {
        !self.multiplies() && self.beta.is(1.0) && self.options.d.is_none()
    }

    fn d(&self) -> Matrix {
        self.options.d.unwrap_or(self.c)
    }
}

fn line_alignment(matrix: Matrix) -> i64 {
    let column_bytes = matrix.leading_dimension.wrapping_mul(matrix.data_type().bytes());
    1 << (column_bytes | CACHE_LINE_BYTES).trailing_zeros()
}

/// The largest power of two of bytes, up to 16, on which every column starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Alignment {
    Certain(i64),
    /// The members are in a table, or run backwards. This holds if each starts on as many bytes.
    Likely(i64),
}

impl Alignment {
    fn of(matrix: Matrix) -> Self {
        let element_bytes = matrix.data_type().bytes();
        let common = |bytes: i64| 1 << (bytes | 16).trailing_zeros();
        let inner = (matrix.leading_dimension | matrix.data.offset).wrapping_mul(element_bytes);
        match matrix.data.addressing {
            Addressing::Strided(0..) => {
                let bytes = [16, 8, 4, 2].into_iter().find(|&bytes| matrix.is_aligned_to(bytes));
                Self::Certain(bytes.unwrap_or(1))
            }
            _ => Self::Likely(common(inner)),
        }
    }

    fn certain(self) -> i64 {
        match self {
            Self::Certain(bytes) => bytes,
            Self::Likely(_) => 1,
        }
    }

    fn likely(self) -> i64 {
        let (Self::Certain(bytes) | Self::Likely(bytes)) = self;
        bytes
    }
}
