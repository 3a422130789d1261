//! Products by a kernel that the test names, whichever the models would choose. The operands are
//! small whole numbers, so each result, and all that lies around it, must be right to the bit.

use rosehip::blas::call::Context;
use rosehip::blas::gemm::arithmetic::Precision;
use rosehip::blas::gemm::choice::Choice;
use rosehip::blas::gemm::{Operand, Options, Product, Shape};
use rosehip::blas::modes::Op;
use rosehip::blas::operands::{Addressing, Array, Matrix};
use rosehip::blas::scalar::Scalar;
use rosehip::gpu::{Buffer, Description, Device, Stream};

use super::data_type;
use crate::prelude::*;

/// Elements from a matrix to where there is no memory.
const FAR_AWAY: i64 = 1 << 40;
/// A batch's members repeat after this many.
const DIFFERENT_MEMBERS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Placing {
    Aligned,
    Odd,
    /// Odd, and with no padding.
    Packed,
    InTable,
    /// Its members are out of alignment in different ways.
    OddInTable,
}

#[derive(Clone, Copy, Debug)]
pub struct Problem {
    pub elements: [Element; 2],
    pub ops: [Op; 2],
    pub placing: Placing,
    pub sizes: [usize; 3],
    pub members: usize,
    /// Alpha and beta.
    pub scalars: &'static [[f64; 2]],
}

/// A batch of matrices, with NaN or another value that would show between their columns.
struct Stored {
    bytes: Vec<u8>,
    element: Element,
    leading_dimension: usize,
    stride: usize,
    offset: usize,
}

impl Stored {
    fn new(problem: &Problem, element: Element, members: &[Values]) -> Self {
        let offset = usize::from(!matches!(problem.placing, Placing::Aligned | Placing::InTable));
        let leading_dimension = match problem.placing {
            Placing::Packed => members[0].nrows(),
            _ => members[0].nrows().next_multiple_of(16) + 16 + offset,
        };
        let (stride, size) = (leading_dimension * members[0].ncols(), element.bytes());
        let mut bytes = vec![0xff; stride * members.len() * size];
        for (member, values) in members.iter().enumerate() {
            for (column, values) in values.column_iter().enumerate() {
                let first = member * stride + column * leading_dimension;
                let places = bytes[first * size..].chunks_mut(size);
                values.iter().zip(places).for_each(|(&value, to)| element.encode(value, to));
            }
        }
        let batch = bytes.repeat(problem.members / members.len());
        // The buffer ends with the last element, so that a sanitizer sees any read past it.
        let end = batch.len() - (leading_dimension - members[0].nrows()) * size;
        let bytes = [&vec![0xff; offset * size], &batch[..end]].concat();
        Self { bytes, element, leading_dimension, stride, offset }
    }

    /// The buffers must outlive the matrix's use. The first has the elements.
    fn upload(&self, device: &'static Device, placing: Placing) -> (Matrix, [Buffer; 2]) {
        let (data_type, size) = (data_type(self.element), self.element.bytes());
        let elements = Buffer::holding(device, &self.bytes).unwrap();
        let starts = (0..self.bytes.len()).step_by(self.stride * size);
        let starts: Vec<_> = starts.map(|at| elements.address().offset(at as i64)).collect();
        let table = Buffer::holding(device, &starts).unwrap();
        let data = match placing {
            Placing::InTable | Placing::OddInTable => Array {
                addressing: Addressing::Table,
                ..Array::strided(data_type, table.address(), 0)
            },
            _ => Array::strided(data_type, elements.address(), self.stride as i64),
        };
        let leading_dimension = self.leading_dimension as i64;
        (Matrix { data: data.skip(self.offset as i64), leading_dimension }, [elements, table])
    }
}

impl Problem {
    pub fn check_by(self, choices: impl Fn(&Shape, &Description) -> Vec<Choice>) {
        let Self { elements: [input, output], ops, placing, sizes: [m, n, k], members, .. } = self;
        let random = &mut Rng::with_seed(k as u64);
        let [a, b, c] = [(m, k), (k, n), (m, n)].map(|(rows, columns)| {
            let mut matrix =
                || Values::from_fn(rows, columns, |_, _| f64::from(random.i8(-2..3)).into());
            (0..members.min(DIFFERENT_MEMBERS)).map(|_| matrix()).collect::<Vec<_>>()
        });
        let handle = Context::new().unwrap();
        let device = handle.call().device;
        let stored = |values: &[Values], op: Op| {
            let as_stored = |it: &Values| if op.transposes() { it.transpose() } else { it.clone() };
            let values: Vec<_> = values.iter().map(as_stored).collect();
            let (matrix, buffers) = Stored::new(&self, input, &values).upload(device, placing);
            (Operand::general(matrix, op), buffers)
        };
        let (on_device, old) =
            ([stored(&a, ops[0]), stored(&b, ops[1])], Stored::new(&self, output, &c));
        let precision = if input == S { Precision::Tf32 } else { Precision::Full };
        let zero = Buffer::holding(device, &[0u32]).unwrap();

        for &scalars in self.scalars {
            let result =
                |i: usize| product(scalars[0].into(), &a[i], &b[i], scalars[1].into(), &c[i]);
            // Adding zero leaves no negative zero.
            let results: Vec<_> = (0..c.len()).map(|i| result(i).add_scalar(0.0.into())).collect();
            let expected = Stored::new(&self, output, &results).bytes;
            let factor = data_type(output).widened();
            let [mut alpha, beta] = scalars.map(|it| Scalar::constant(factor, it));
            let (mut a, mut b) = (on_device[0].0, on_device[1].0);
            if alpha.is(0.0) {
                // Only the kernel can see this zero, and must not read the operands.
                alpha = Scalar::on_device(factor, zero.address());
                for operand in [&mut a, &mut b] {
                    operand.matrix.data = operand.matrix.data.skip(FAR_AWAY);
                }
            }
            let [m, n, k, members] = [m, n, k, members].map(|size| size as i64);
            let options = Options { precision, ..Options::default() };
            let with_fresh_c = || {
                let (c, buffers) = old.upload(device, placing);
                (Product { m, n, k, alpha, a, b, beta, c, members, options }, buffers)
            };
            for choice in choices(&with_fresh_c().0.shape(), device.description()) {
                let (product, buffers) = with_fresh_c();
                product.run_as(&handle.call(), choice).unwrap();
                let mut found = vec![0u8; expected.len()];
                device.download(Stream::DEFAULT, &mut found, buffers[0].address()).unwrap();
                assert!(found == expected, "{self:?} by {choice:?} with {scalars:?}");
            }
        }
    }
}
