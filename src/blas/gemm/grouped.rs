//! Grouped products: several batches, each with sizes of its own, in one set of tables.

use super::arithmetic::Precision;
use super::routines::{by_math_mode, checked, computation};
use super::{Operand, Options, Product};
use crate::blas::prelude::*;

export!(SgemmGrouped<F32>, DgemmGrouped<F64>; only_batched);
pub fn gemm_grouped(
    call: &Call,
    transA_array: Ops,
    transB_array: Ops,
    m_array: Indices<Pointer>,
    n_array: Indices<Pointer>,
    k_array: Indices<Pointer>,
    alpha_array: Scalar,
    Aarray: Array,
    lda_array: Indices<Pointer>,
    Barray: Array,
    ldb_array: Indices<Pointer>,
    beta_array: Scalar,
    Carray: Mut<Array>,
    ldc_array: Indices<Pointer>,
    groups: Batch,
    group_size: Indices<Pointer>,
) -> Result<()> {
    Groups {
        ops: [transA_array, transB_array],
        sizes: [m_array, n_array, k_array, group_size],
        scalars: [alpha_array, beta_array],
        inputs: [(Aarray, lda_array), (Barray, ldb_array), (Carray, ldc_array)],
        output: None,
        precision: Precision::Full,
    }
    .run(call, groups.count)
}

export!(GemmGroupedEx; only_batched, no_v2, constant_tables);
pub fn gemm_grouped_ex(
    call: &Call,
    transA_array: Ops,
    transB_array: Ops,
    m_array: Indices<Pointer>,
    n_array: Indices<Pointer>,
    k_array: Indices<Pointer>,
    alpha_array: Scalar,
    Aarray: Typed<Array>,
    lda_array: Indices<Pointer>,
    Barray: Typed<Array>,
    ldb_array: Indices<Pointer>,
    beta_array: Scalar,
    Carray: Typed<Array>,
    ldc_array: Indices<Pointer>,
    Darray: Typed<Mut<Array>>,
    ldd_array: Indices<Pointer>,
    groups: Batch,
    group_size: Indices<Pointer>,
    computeType: ComputeType,
    _algo: GemmAlgo,
) -> Result<()> {
    let types = [Aarray, Barray, Carray].map(|array| array.data_type);
    let (factor, precision) = computation(types, computeType)?;
    if Darray.data_type != Carray.data_type {
        return Err(Error::NotSupported("C and D must have one type"));
    }
    Groups {
        ops: [transA_array, transB_array],
        sizes: [m_array, n_array, k_array, group_size],
        scalars: [alpha_array, beta_array].map(|scalar| scalar.of_type(factor)),
        inputs: [(Aarray, lda_array), (Barray, ldb_array), (Carray, ldc_array)],
        output: Some((Darray, ldd_array)),
        precision,
    }
    .run(call, groups.count)
}

export!(GemmGroupedExWithFlags; only_batched, no_v2, constant_tables);
pub fn gemm_grouped_ex_with_flags(
    call: &Call,
    transA_array: Ops,
    transB_array: Ops,
    m_array: Indices<Pointer>,
    n_array: Indices<Pointer>,
    k_array: Indices<Pointer>,
    alpha_array: Scalar,
    Aarray: Typed<Array>,
    lda_array: Indices<Pointer>,
    Barray: Typed<Array>,
    ldb_array: Indices<Pointer>,
    beta_array: Scalar,
    Carray: Typed<Array>,
    ldc_array: Indices<Pointer>,
    Darray: Typed<Mut<Array>>,
    ldd_array: Indices<Pointer>,
    groups: Batch,
    group_size: Indices<Pointer>,
    computeType: ComputeType,
    algo: GemmAlgo,
    _flags: GemmFlags,
) -> Result<()> {
    #[rustfmt::skip]
    return gemm_grouped_ex(
        call, transA_array, transB_array, m_array, n_array, k_array, alpha_array, Aarray, lda_array,
        Barray, ldb_array, beta_array, Carray, ldc_array, Darray, ldd_array, groups, group_size,
        computeType, algo,
    );
}

/// A table of every group's matrices, and each group's leading dimension.
type Matrices = (Array, Pointer);

/// Arrays with one entry for each group. Only the scalars' follow the pointer mode; the rest are on
/// the host.
struct Groups {
    ops: [Ops; 2],
    /// m, n, k and the number of members.
    sizes: [Pointer; 4],
    scalars: [Scalar; 2],
    inputs: [Matrices; 3],
    output: Option<Matrices>,
    precision: Precision,
}

impl Groups {
    /// Checks every group before it runs any, so that a bad call touches no output.
    fn run(&self, call: &Call, count: i64) -> Result<()> {
        check::sizes(&[count])?;
        let (mut products, mut first_member) = (Vec::new(), 0);
        for group in 0..count {
            let product = self.product(call, group, first_member)?;
            products.extend(checked(call, product)?);
            first_member += product.members;
        }
        call.compiling_together(|call| products.iter().try_for_each(|product| product.run(call)))
    }

    fn product(&self, call: &Call, group: i64, first_member: i64) -> Result<Product> {
        let integer = |array: Pointer| {
            let entry = match array.data_type {
                DataType::I64 => array.on_host.read(group),
                _ => array.on_host.read::<i32>(group).map(i64::from),
            };
            entry.ok_or(Error::InvalidValue("an array of the groups' sizes is null"))
        };
        let matrix = |(table, leading_dimensions): Matrices| -> Result<Matrix> {
            let is_null = table.address().is_null();
            let data = if is_null { table } else { table.skip_members(first_member) };
            Ok(Matrix { data, leading_dimension: integer(leading_dimensions)? })
        };
        let (op_a, op_b) = (self.ops[0].get(group)?, self.ops[1].get(group)?);
        let ([m, n, k, members], [a, b, c]) = (self.sizes.map(integer), self.inputs.map(matrix));
        let [alpha, beta] = self.scalars.map(|scalars| scalars.element(group));
        let (a, b) = (Operand::general(a?, op_a), Operand::general(b?, op_b));
        let (d, precision) =
            (self.output.map(matrix).transpose()?, by_math_mode(call, self.precision));
        let options = Options { d, precision, ..Options::default() };
        Ok(Product { m: m?, n: n?, k: k?, alpha, a, b, beta, c: c?, members: members?, options })
    }
}
