//! The engine that adds outer products to a matrix.

use bytemuck::{Pod, Zeroable};

use super::stored::{Stored, StoredArgument};
use crate::blas::packs::{PACK_BYTES, pack_length};
use crate::blas::prelude::*;
use crate::blas::teams::{THREADS, Teams};
use crate::jit::{Program, Variant};
use crate::program;

static RANK_UPDATE: Program = program!(
    "rank_update",
    ["../operands.hip", "../packs.hip", "../teams.hip", "stored.hip", "rank_update.hip"]
);
const PATCH_COLUMNS: i64 = 4;
/// Where packs are not aligned a patch is one row, so that neighbouring lanes read neighbours.
const ROW_PATCH_COLUMNS: i64 = 8;

/// What is added. The Hermitian ones leave the diagonal real.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Terms {
    /// alpha x yᵀ
    Transposed,
    /// alpha x yᴴ
    Conjugated,
    /// alpha x xᴴ
    Hermitian,
    /// alpha x yᵀ and its transpose
    SymmetricPair,
    /// alpha x yᴴ and its conjugate transpose
    HermitianPair,
}
use Terms::*;

#[derive(Clone, Copy)]
pub struct RankUpdate {
    pub terms: Terms,
    pub alpha: Scalar,
    pub x: Vector,
    pub y: Vector,
    pub a: Stored,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    teams: Teams,
    strips: i64,
    a: StoredArgument,
    x: VectorArgument,
    y: VectorArgument,
    alpha: ScalarArgument,
    conjugates: u32,
    is_hermitian: u32,
}

impl Terms {
    pub fn variant(self, data_type: DataType, [rows, columns]: [i64; 2]) -> Variant {
        let factor = if self == Hermitian { data_type.real() } else { data_type };
        RANK_UPDATE
            .variant(THREADS as u32)
            .alias("T", data_type.name())
            .alias("Factor", factor.name())
            .int("PATCH_ROWS", rows)
            .int("PATCH_COLUMNS", columns)
            .flag("IS_PAIR", matches!(self, SymmetricPair | HermitianPair))
    }
}

fn patch_for(a: Stored) -> [i64; 2] {
    let pack = pack_length(a.data_type());
    let takes_packs = pack == 1 || a.has_columns_aligned_to(PACK_BYTES);
    if takes_packs { [pack, PATCH_COLUMNS] } else { [1, ROW_PATCH_COLUMNS] }
}

impl RankUpdate {
    pub fn run(self, call: &Call, members: i64) -> Result<()> {
        let Self { terms, alpha, x, y, a } = self;
        let patch @ [rows, columns] = patch_for(a);
        let kernel = terms.variant(a.data_type(), patch);
        let is_hermitian = matches!(terms, Hermitian | HermitianPair);
        let strips = divide_up(a.shape.columns, columns);
        let patches = divide_up(a.shape.rows, rows);
        Teams::new(members * strips, patches).launch(call, &kernel, |teams| Arguments {
            teams,
            strips,
            a: a.argument(),
            x: x.argument(a.shape.rows),
            y: y.argument(a.shape.columns),
            alpha: alpha.argument(),
            conjugates: (is_hermitian || terms == Conjugated).into(),
            is_hermitian: is_hermitian.into(),
        })
    }
}
