//! The routines whose types are arguments. Each checks upstream's table of types and goes on as
//! its plain routine does. Arithmetic on 16-bit data is always done in 32 bits.

use super::{is_empty, reductions, updates};
use crate::blas::prelude::DataType::*;
use crate::blas::prelude::*;

export!(AxpyEx);
pub fn axpy_ex(
    call: &Call,
    n: Int,
    alpha: Typed<Scalar>,
    x: Typed<Vector>,
    y: Typed<Mut<Vector>>,
    batch: Batch,
    executionType: DataType,
) -> Result<()> {
    if is_empty(n, batch) {
        return Ok(());
    }
    check_types(can_scale(alpha.data_type, common_type(x, y), executionType))?;
    updates::axpy(call, n, alpha, x, y, batch)
}

export!(ScalEx);
pub fn scal_ex(
    call: &Call,
    n: Int,
    alpha: Typed<Scalar>,
    x: Typed<Mut<Vector>>,
    batch: Batch,
    executionType: DataType,
) -> Result<()> {
    if is_empty(n, batch) || x.increment <= 0 {
        return Ok(());
    }
    let types = (alpha.data_type, x.data_type(), executionType);
    let by_real = matches!(types, (F32, C32, C32) | (F64, C64, C64));
    check_types(by_real || can_scale(alpha.data_type, x.data_type(), executionType))?;
    updates::scal(call, n, alpha, x, batch)
}

export!(DotEx);
pub fn dot_ex(
    call: &Call,
    n: Int,
    x: Typed<Vector>,
    y: Typed<Vector>,
    batch: Batch,
    result: Typed<Mut<Pointer>>,
    executionType: DataType,
) -> Result<()> {
    let (data, result_type) = (common_type(x, y), result.data_type);
    let is_special =
        matches!((data, result_type, executionType), (F16, F16, F16) | (F32, F64, F64));
    check_types(is_special || (result_type == data && executes_in(data, executionType)))?;
    reductions::dot(call, n, x, y, batch, result)
}

export!(DotcEx);
pub fn dotc_ex(
    call: &Call,
    n: Int,
    x: Typed<Vector>,
    y: Typed<Vector>,
    batch: Batch,
    result: Typed<Mut<Pointer>>,
    executionType: DataType,
) -> Result<()> {
    let data = common_type(x, y);
    if !data.is_complex() {
        return dot_ex(call, n, x, y, batch, result, executionType);
    }
    check_types(result.data_type == data && executionType == data)?;
    reductions::dotc(call, n, x, y, batch, result)
}

export!(Nrm2Ex);
pub fn nrm2_ex(
    call: &Call,
    n: Int,
    x: Typed<Vector>,
    batch: Batch,
    result: Typed<Mut<Pointer>>,
    executionType: DataType,
) -> Result<()> {
    let real = x.data_type().real();
    check_types(result.data_type == real && executes_in(real, executionType))?;
    reductions::nrm2(call, n, x, batch, result)
}

export!(RotEx);
pub fn rot_ex(
    call: &Call,
    n: Int,
    x: Typed<Mut<Vector>>,
    y: Typed<Mut<Vector>>,
    mut c: Scalar,
    s: Typed<Scalar>,
    batch: Batch,
    executionType: DataType,
) -> Result<()> {
    if is_empty(n, batch) {
        return Ok(());
    }
    let data = common_type(x, y);
    check_types([data, data.real()].contains(&s.data_type) && executes_in(data, executionType))?;
    // The cosine has the sine's type, but only its real part counts.
    c.data_type = s.data_type.real();
    updates::rot(call, n, x, y, c, s, batch)
}

fn common_type(x: Vector, y: Vector) -> DataType {
    if x.data_type() == y.data_type() { x.data_type() } else { Other }
}

fn executes_in(data: DataType, execution: DataType) -> bool {
    matches!(data, F16 | BF16 | F32 | F64 | C32 | C64) && execution == data.widened()
}

fn can_scale(alpha: DataType, data: DataType, execution: DataType) -> bool {
    (alpha, data, execution) == (F16, F16, F16)
        || (executes_in(data, execution) && [data, execution].contains(&alpha))
}

fn check_types(are_supported: bool) -> Result<()> {
    are_supported.then_some(()).ok_or(Error::NotSupported("the routine does not take these types"))
}
