//! A product's candidates: those that the library's own models rank.

use anyhow::{Context, Result, bail, ensure};
use rosehip::blas::call::Context as Handle;
use rosehip::blas::data_type::DataType;
use rosehip::blas::gemm::arithmetic::Precision;
use rosehip::blas::gemm::choice::{self, Choice};
use rosehip::blas::gemm::tuned::{self, Multiplication};
use rosehip::blas::gemm::{self, Options, Product, Shape};
use rosehip::blas::modes::Op;
use rosehip::blas::operands::{Addressing, Array, Matrix};
use rosehip::blas::scalar::Scalar as Factor;
use rosehip::gpu::{Address, Buffer, Description};
use rosehip::tuning::Pick;

use super::arena::{Call, Tunable};
use crate::bench::arrays::{Arrays, Operand, Role};
use crate::bench::blas::tolerance_of_sums;
use crate::bench::case::ensure_addressable;
use crate::bench::element::{Element, Scalar};

const FULL_ALIGNMENT: i64 = 16;

impl Tunable for Multiplication {
    fn title(&self) -> String {
        let Self { types, m, n, k, members, alignment, .. } = *self;
        let inputs = match types.precision {
            Precision::Tf32 => "tf32".to_owned(),
            _ => format!("{:?}", types.stored[0]).to_lowercase(),
        };
        let [a, b] = ops(self).map(|op| if op.transposes() { 'T' } else { 'N' });
        let note = match (self.has_pointer_tables, alignment == [FULL_ALIGNMENT; 3]) {
            (true, _) => " by pointers",
            (false, true) => "",
            (false, false) => " unaligned",
        };
        format!("gemm {inputs} {a}{b} {m}x{n}x{k} {members}{note}")
    }

    fn operands(&self) -> Result<Vec<Operand>> {
        let operand = |(stored, role): (Stored, Role)| {
            let sizes = [stored.leading_dimension, stored.columns, self.members];
            let sizes = sizes.map(|size| size as usize);
            ensure_addressable(sizes)?;
            Ok(Operand::new(element_of(stored.data_type)?, sizes.iter().product(), role))
        };
        let roles = [Role::Input, Role::Input, Role::Output];
        stored(self).into_iter().zip(roles).map(operand).collect()
    }

    fn tolerance(&self) -> f64 {
        let scalar = |data_type| element_of(data_type).map_or(Scalar::Double, |it| it.scalar);
        let inputs = match self.types.precision {
            Precision::Full | Precision::Exact => 0.0,
            // TF32 has the mantissa of a half.
            Precision::Tf32 => Scalar::Half.epsilon(),
            Precision::Rounded(_) => Scalar::BFloat.epsilon(),
        };
        let (output, sums) = (scalar(self.types.output), scalar(self.types.factor));
        inputs + tolerance_of_sums(output, sums, self.k as usize)
    }

    fn out_of_place(&self) -> Option<Self> {
        None
    }

    fn near(&self, device: &Description, _: &Pick) -> Vec<Pick> {
        choice::candidates(&shape(self), device).iter().map(tuned::pick_of).collect()
    }

    fn identity(&self, device: &Description, pick: &Pick) -> Option<String> {
        Some(tuned::pick_of(&chosen(&shape(self), device, pick)?).to_string())
    }

    fn prepare<'a>(&self, pick: &Pick, arrays: &'a Arrays) -> Result<Call<'a>> {
        let mut addresses = [0, 1, 2].map(|operand| arrays.address(operand));
        let mut tables: Vec<Buffer> = Vec::new();
        if self.has_pointer_tables {
            for (operand, address) in addresses.iter_mut().enumerate() {
                tables.push(arrays.pointer_table(operand, self.members as usize)?);
                *address = tables[operand].address();
            }
        }
        let product = product(self, addresses);
        ensure!(Self::of(&product.shape()) == Some(*self), "its alignment cannot be reproduced");
        let choice = chosen(&product.shape(), arrays.device.description(), pick);
        let (choice, handle) = (choice.context("it is no candidate")?, Handle::on(arrays.device));
        let is_default = *pick == Pick::default();
        Ok(Box::new(move || {
            let _in_use = &tables;
            // Untuned, a product may go to gemv, which is no candidate.
            let call = handle.call();
            Ok(if is_default { product.run(&call) } else { product.run_as(&call, choice) }?)
        }))
    }
}

fn chosen(shape: &Shape, device: &Description, pick: &Pick) -> Option<Choice> {
    match *pick == Pick::default() {
        true => Some(choice::best(shape, device)),
        false => tuned::candidate(shape, device, pick),
    }
}

/// How one matrix of a member lies in memory.
struct Stored {
    data_type: DataType,
    leading_dimension: i64,
    columns: i64,
}

/// A, B and C, with columns that are no more aligned than the problem says.
fn stored(problem: &Multiplication) -> [Stored; 3] {
    let Multiplication { types, m, n, k, alignment, .. } = *problem;
    let matrix = |data_type: DataType, op: Op, rows: i64, columns: i64, alignment: i64| {
        let (rows, columns) = if op.transposes() { (columns, rows) } else { (rows, columns) };
        let wanted = alignment.max(data_type.bytes()).ilog2();
        let is_as_wanted =
            |rows: &i64| ((rows * data_type.bytes()) | FULL_ALIGNMENT).trailing_zeros() == wanted;
        Stored {
            data_type,
            leading_dimension: (rows..).find(is_as_wanted).unwrap_or(rows),
            columns,
        }
    };
    let ([a, b], [op_a, op_b]) = (types.stored, ops(problem));
    // Of a C in a table nothing is certain, and most are aligned.
    let of_c = if problem.has_pointer_tables { FULL_ALIGNMENT } else { alignment[2] };
    let c = matrix(types.output, Op::None, m, n, of_c);
    [matrix(a, op_a, m, k, alignment[0]), matrix(b, op_b, k, n, alignment[1]), c]
}

fn ops(problem: &Multiplication) -> [Op; 2] {
    let [a, b] = problem.k_major;
    [a, !b].map(|transposes| if transposes { Op::Transpose } else { Op::None })
}

fn shape(problem: &Multiplication) -> Shape {
    product(problem, [Address::NULL; 3]).shape()
}

/// `C = op(A) * op(B)`.
fn product(problem: &Multiplication, addresses: [Address; 3]) -> Product {
    let Multiplication { types, m, n, k, members, .. } = *problem;
    let [a, b, c] = [0, 1, 2].map(|operand| {
        let Stored { data_type, leading_dimension, columns } = stored(problem)[operand];
        let stride = leading_dimension.wrapping_mul(columns);
        let mut data = Array::strided(data_type, addresses[operand], stride);
        if problem.has_pointer_tables {
            data.addressing = Addressing::Table;
        }
        Matrix { data, leading_dimension }
    });
    let ([op_a, op_b], factor) = (ops(problem), |value: f64| Factor::constant(types.factor, value));
    let (a, b) = (gemm::Operand::general(a, op_a), gemm::Operand::general(b, op_b));
    let options = Options { precision: types.precision, ..Options::default() };
    Product { m, n, k, alpha: factor(1.0), a, b, beta: factor(0.0), c, members, options }
}

fn element_of(data_type: DataType) -> Result<Element> {
    Ok(match data_type {
        DataType::F16 => Scalar::Half.real(),
        DataType::BF16 => Scalar::BFloat.real(),
        DataType::F32 => Scalar::Single.real(),
        DataType::F64 => Scalar::Double.real(),
        DataType::C32 => Scalar::Single.complex(),
        DataType::C64 => Scalar::Double.complex(),
        DataType::I8 => Scalar::Int8.real(),
        DataType::I32 => Scalar::Int32.real(),
        other => bail!("the type {other:?} is not tuned"),
    })
}
