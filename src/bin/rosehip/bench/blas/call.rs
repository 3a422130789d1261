//! Makes a BLAS case's call, in hipBLAS's or cuBLAS's spelling.

use anyhow::Result;
use rosehip::gpu::{Address, Buffer};

use super::{BlasProblem, Compute, Fill, Op, ROUTINES, Routine, Side};
use crate::bench::arrays::Arrays;
use crate::bench::element::Scalar;
use crate::library::{Dialect, Function, Library, Owned, call};

const POINTER_MODE_DEVICE: i32 = 1;

/// Room and alignment for a scalar of any type.
#[derive(Default)]
#[repr(C, align(16))]
struct HostScalar([u8; 16]);

/// An operand's address, leading dimension and step from one batch member to the next.
#[derive(Clone, Copy)]
struct Argument(Address, i32, i64);

pub struct Call<'a> {
    problem: &'a BlasProblem,
    dialect: Dialect,
    function: Function,
    handle: Owned<usize>,
    arguments: [Argument; 4],
    /// Alpha and beta.
    scalars: [HostScalar; 2],
    scalars_on_device: Option<Buffer>,
    _pointer_tables: Vec<Buffer>,
}

impl<'a> Call<'a> {
    pub fn new(problem: &'a BlasProblem, library: &Library, arrays: &Arrays) -> Result<Self> {
        let function = |name: &str| find(library, name);
        let routine = function(&problem.function_name())?;
        let handle = Owned::<usize>::create(function("Create")?, function("Destroy")?)?;
        let gives_scalars = matches!(
            problem.routine,
            Routine::Dot | Routine::Nrm2 | Routine::Iamax | Routine::Rotg
        );
        if gives_scalars || problem.has_device_scalars {
            // SAFETY: these are SetPointerMode's parameters.
            unsafe { call!(function("SetPointerMode")?, handle.handle(), POINTER_MODE_DEVICE) }?;
        }
        let mut arguments = [Argument(Address::NULL, 0, 0); 4];
        let mut pointer_tables = Vec::new();
        for (operand, shape) in problem.shapes().into_iter().enumerate() {
            let mut address = arrays.address(operand);
            if problem.takes_pointer_table(operand) {
                let table = arrays.pointer_table(operand, problem.batch)?;
                address = table.address();
                pointer_tables.push(table);
            }
            arguments[operand] =
                Argument(address, shape.leading_dimension as i32, shape.len() as i64);
        }
        let scalars = [problem.alpha(), problem.beta()].map(|value| {
            let (kind, mut scalar) = (problem.scalar_type(), HostScalar::default());
            kind.encode(value, &mut scalar.0[..kind.bytes()]);
            scalar
        });
        let upload = || Buffer::holding(arrays.device, &scalars.each_ref().map(|scalar| scalar.0));
        Ok(Self {
            scalars_on_device: problem.has_device_scalars.then(upload).transpose()?,
            problem,
            dialect: library.dialect,
            function: routine,
            handle,
            arguments,
            scalars,
            _pointer_tables: pointer_tables,
        })
    }

    pub fn queue(&self) -> Result<()> {
        let (problem, dialect, function) = (self.problem, self.dialect, &self.function);
        let on_device = self.scalars_on_device.as_ref().map(Buffer::address);
        let alpha = on_device.unwrap_or(Address::of(&self.scalars));
        let (handle, beta) = (self.handle.handle(), alpha.offset(size_of::<HostScalar>() as i64));
        let [m, n, k, batch] = [problem.m, problem.n, problem.k, problem.batch].map(|it| it as i32);
        let (op, op_b) = (dialect.op(problem.op), dialect.op(problem.second_op));
        let (side, fill) = (dialect.side(problem.side), dialect.fill(problem.fill));
        let (diagonal, algorithm) = (dialect.non_unit_diagonal(), dialect.default_algorithm());
        let compute = problem.compute.map(|compute| dialect.compute(compute));
        let (input, output) = (problem.element.data_type(), problem.result_element().data_type());
        let [
            Argument(a, lda, step_a),
            Argument(b, ldb, step_b),
            Argument(c, ldc, step_c),
            Argument(d, ..),
        ] = self.arguments;
        let (increment, stride, mut bad_argument) = (1i32, 1i64, 0i32);
        // SAFETY: each arm passes the C parameters of the function that `function_name` chose, and
        // the arrays have the problem's shapes.
        unsafe {
            match (problem.routine, batch, compute) {
                (Routine::Axpy, ..) => {
                    call!(function, handle, n, alpha, a, increment, b, increment)
                }
                (Routine::Scal, ..) => call!(function, handle, n, alpha, a, increment),
                (Routine::Dot, ..) => call!(function, handle, n, a, increment, b, increment, c),
                (Routine::Nrm2 | Routine::Iamax, ..) => call!(function, handle, n, a, increment, b),
                (Routine::Rotg, ..) => call! {
                    function, handle, a, stride, b, stride, c, stride, d, stride, n
                },
                (Routine::Gemv, 1, _) => call! {
                    function, handle, op, m, n, alpha, a, lda, b, increment, beta, c, increment
                },
                (Routine::Gemv, ..) => call! {
                    function, handle, op, m, n, alpha, a, lda, step_a, b, increment, step_b,
                    beta, c, increment, step_c, batch
                },
                (Routine::Ger, ..) => call! {
                    function, handle, m, n, alpha, a, increment, b, increment, c, ldc
                },
                (Routine::Symv, ..) => call! {
                    function, handle, fill, n, alpha, a, lda, b, increment, beta, c, increment
                },
                (Routine::Trsv, ..) => call! {
                    function, handle, fill, op, diagonal, n, a, lda, b, increment
                },
                (Routine::Gemm, 1, None) => call! {
                    function, handle, op, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc
                },
                (Routine::Gemm, _, None) => call! {
                    function, handle, op, op_b, m, n, k, alpha, a, lda, step_a, b, ldb, step_b,
                    beta, c, ldc, step_c, batch
                },
                (Routine::Gemm, 1, Some(compute)) => call! {
                    function, handle, op, op_b, m, n, k, alpha, a, input, lda, b, input, ldb,
                    beta, c, output, ldc, compute, algorithm
                },
                (Routine::Gemm, _, Some(compute)) => call! {
                    function, handle, op, op_b, m, n, k, alpha, a, input, lda, step_a,
                    b, input, ldb, step_b, beta, c, output, ldc, step_c, batch, compute, algorithm
                },
                (Routine::Syrk, ..) => call! {
                    function, handle, fill, op, n, k, alpha, a, lda, beta, b, ldb
                },
                (Routine::Symm, ..) => call! {
                    function, handle, side, fill, m, n, alpha, a, lda, b, ldb, beta, c, ldc
                },
                (Routine::Trmm, ..) => call! {
                    function, handle, side, fill, op, diagonal, m, n, alpha, a, lda, b, ldb, c, ldc
                },
                (Routine::Trsm, 1, _) => call! {
                    function, handle, side, fill, op, diagonal, m, n, alpha, a, lda, b, ldb
                },
                (Routine::Trsm, ..) => call! {
                    function, handle, side, fill, op, diagonal, m, n, alpha, a, lda, b, ldb, batch
                },
                (Routine::Geam, ..) => call! {
                    function, handle, op, op_b, m, n, alpha, a, lda, alpha, b, ldb, c, ldc
                },
                (Routine::Dgmm, ..) => call! {
                    function, handle, side, m, n, a, lda, b, increment, c, ldc
                },
                (Routine::Getrf, ..) => call!(function, handle, n, a, lda, b, c, batch),
                (Routine::Getrs, ..) => call! {
                    function, handle, op, m, n, a, lda, c, b, ldb, &raw mut bad_argument, batch
                },
                (Routine::Gels, ..) => call! {
                    function, handle, op, m, n, k, a, lda, b, ldb, &raw mut bad_argument, c, batch
                },
            }
        }
    }
}

/// Where a library has a `_v2` name, that is the current form: cuBLAS's takes a handle, and
/// ROCm 6's takes the type enums that ROCm 7 gives to the plain name.
fn find(library: &Library, name: &str) -> Result<Function> {
    let prefix = library.dialect.pick("hipblas", "cublas");
    library
        .function(&format!("{prefix}{name}_v2"))
        .or_else(|_| library.function(&format!("{prefix}{name}")))
}

impl BlasProblem {
    /// Without the library's prefix, as in `DgemmStridedBatched`.
    fn function_name(&self) -> String {
        let batching = match (self.routine, self.batch) {
            (Routine::Getrf | Routine::Getrs | Routine::Gels, _) | (Routine::Trsm, 2..) => {
                "Batched"
            }
            (Routine::Rotg, _) | (_, 2..) => "StridedBatched",
            _ => "",
        };
        if self.compute.is_some() {
            return format!("Gemm{batching}Ex");
        }
        let is_complex = self.element.is_complex();
        let (real, complex) =
            if self.element.scalar == Scalar::Single { ("S", "C") } else { ("D", "Z") };
        let letter = if is_complex { complex } else { real };
        let listed = ROUTINES.iter().find(|(_, (routine, ..))| *routine == self.routine);
        let (name, _) = listed.expect("every routine is listed");
        match self.routine {
            Routine::Iamax => format!("I{}amax", letter.to_lowercase()),
            Routine::Nrm2 if is_complex => format!("{real}{}nrm2", complex.to_lowercase()),
            Routine::Dot | Routine::Ger if is_complex => format!("{letter}{name}u"),
            _ => format!("{letter}{name}{batching}"),
        }
    }

    fn takes_pointer_table(&self, operand: usize) -> bool {
        matches!(
            (self.routine, self.batch, operand),
            (Routine::Getrf, _, 0)
                | (Routine::Getrs | Routine::Gels, _, 0 | 1)
                | (Routine::Trsm, 2.., _)
        )
    }
}

/// The enum values of hipblas.h and cublas_api.h.
impl Dialect {
    fn pick<T>(self, hip: T, cuda: T) -> T {
        if self == Self::Hip { hip } else { cuda }
    }

    fn op(self, op: Op) -> i32 {
        match op {
            Op::Plain => self.pick(111, 0),
            Op::Transposed => self.pick(112, 1),
            Op::Adjoint => self.pick(113, 2),
        }
    }

    fn fill(self, fill: Fill) -> i32 {
        match fill {
            Fill::Upper => self.pick(121, 1),
            Fill::Lower => self.pick(122, 0),
        }
    }

    fn side(self, side: Side) -> i32 {
        match side {
            Side::Left => self.pick(141, 0),
            Side::Right => self.pick(142, 1),
        }
    }

    fn compute(self, compute: Compute) -> i32 {
        match compute {
            Compute::Single => self.pick(2, 68),
            Compute::TensorFloat => self.pick(6, 77),
            Compute::Integer => self.pick(9, 72),
        }
    }

    fn non_unit_diagonal(self) -> i32 {
        self.pick(131, 0)
    }

    fn default_algorithm(self) -> i32 {
        self.pick(160, -1)
    }
}
