//! Every kind of block of Hopper's kernel, whichever the models would choose. The operands are
//! small whole numbers, so each result, and all that lies around it, must be right to the bit.

use rosehip::blas::call::Context;
use rosehip::blas::gemm::arithmetic::Precision;
use rosehip::blas::gemm::choice::{Choice, Method};
use rosehip::blas::gemm::hopper::Block::{self, *};
use rosehip::blas::gemm::hopper::Gathered::{self, *};
use rosehip::blas::gemm::hopper::Tiling;
use rosehip::blas::gemm::split::Split;
use rosehip::blas::gemm::{Operand, Options, Product};
use rosehip::blas::modes::Op::{self, Transpose};
use rosehip::blas::operands::{Addressing, Array, Matrix};
use rosehip::blas::scalar::Scalar;
use rosehip::gpu::{Buffer, Device, MatrixUnits, Stream};

use super::data_type;
use crate::prelude::*;

/// A whole number of steps in every type.
const SPLIT_DEPTH: i64 = 256;
/// Elements from a matrix to where there is no memory.
const FAR_AWAY: i64 = 1 << 40;
/// A batch's members repeat after this many.
const DIFFERENT_MEMBERS: usize = 3;

type Kind = (Block, Gathered);
const KINDS: [Kind; 8] = [
    (Half, Neither),
    (Single, Neither),
    (Double, Neither),
    (Triple, Neither),
    (Single, Left),
    (Double, Left),
    (Half, Both),
    (Double, Both),
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Placing {
    Aligned,
    Odd,
    /// Odd, and with no padding.
    Packed,
    InTable,
    /// Its members are out of alignment in different ways.
    OddInTable,
}

#[derive(Clone, Copy, Debug)]
struct Problem {
    elements: [Element; 2],
    ops: [Op; 2],
    placing: Placing,
    sizes: [usize; 3],
    members: usize,
    /// Alpha and beta.
    scalars: &'static [[f64; 2]],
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
    /// Each block at its narrowest, at its widest, and at widths that end within a parcel.
    fn choices(self, kinds: &[Kind]) -> Vec<Choice> {
        let (neither, a, b, both) = ([false; 2], [true, false], [false, true], [true; 2]);
        let outlines = match self.placing {
            Placing::Aligned => vec![
                ((Half, Neither), 0, neither),
                ((Single, Neither), 1, a),
                ((Double, Neither), 0, both),
                ((Double, Neither), 1, b),
                ((Double, Neither), 1, both),
                ((Triple, Neither), 0, b),
                ((Triple, Neither), 1, neither),
            ],
            _ => vec![
                ((Double, Left), 0, neither),
                ((Half, Both), 1, neither),
                ((Double, Left), 1, neither),
                ((Single, Left), 0, neither),
                ((Half, Both), 0, neither),
                ((Double, Both), 0, neither),
                ((Double, Both), 1, neither),
                ((Single, Neither), 0, a),
                ((Double, Neither), 1, a),
            ],
        };
        let k = self.sizes[2] as i64;
        let mut choices = Vec::new();
        for (turn, (kind @ (block, gathered), left, shares)) in outlines.into_iter().enumerate() {
            let widest = block.widest(gathered);
            let widths = [16, 80, 144, widest].into_iter().filter(|&it| it <= widest);
            for width in widths.filter(|_| kinds.contains(&kind)) {
                let realigned = (width == 80 && gathered == Neither).then_some(left);
                let tiling = Tiling { block, gathered, left, width, shares, realigned };
                let split = (turn < 2).then(|| Split::evenly(k, SPLIT_DEPTH, 2));
                let splits = [Split::whole(k)].into_iter().chain(split);
                let method = Method::Hopper(tiling);
                choices.extend(splits.map(|split| Choice { method, split, clocks: 0.0 }));
            }
        }
        choices
    }

    fn check(self, kinds: &[Kind]) {
        let choices = self.choices(kinds);
        if choices.is_empty() || !has_wgmma() {
            return;
        }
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
            for &choice in &choices {
                let (c, buffers) = old.upload(device, placing);
                let [m, n, k, members] = [m, n, k, members].map(|size| size as i64);
                let options = Options { precision, ..Options::default() };
                let product = Product { m, n, k, alpha, a, b, beta, c, members, options };
                product.run_as(&handle.call(), choice).unwrap();
                let mut found = vec![0u8; expected.len()];
                device.download(Stream::DEFAULT, &mut found, buffers[0].address()).unwrap();
                assert!(found == expected, "{self:?} by {choice:?} with {scalars:?}");
            }
        }
    }
}

fn has_wgmma() -> bool {
    let has = Device::current().unwrap().description().matrix_units == MatrixUnits::Wgmma;
    if !has {
        eprintln!("skipped: this device has no wgmma");
    }
    has
}

fn problems(members: usize) -> [Problem; 15] {
    use Placing::*;
    let (tn, nn) = ([Transpose, Op::None], [Op::None; 2]);
    let (nt, tt) = ([Op::None, Transpose], [Transpose; 2]);
    let (even, odd) = ([296, 280, 328], [291, 283, 333]);
    let scalars = &[[2.0, 0.0], [2.0, 3.0], [0.0, 3.0]];
    [
        ([H, H], tn, Aligned, even),
        ([Bf, Bf], nt, Aligned, even),
        ([S, S], nn, Aligned, even),
        ([S, S], tt, Aligned, [292, 9, 300]),
        ([I8, I32], nn, Aligned, even),
        ([H, H], nt, Odd, odd),
        ([Bf, Bf], tn, Odd, [77, 283, 333]),
        ([S, S], nt, Odd, odd),
        ([S, S], nn, Odd, [291, 5, 320]),
        ([S, S], tn, Odd, odd),
        ([I8, I32], tn, Odd, odd),
        ([H, S], nn, InTable, odd),
        ([H, H], nt, OddInTable, odd),
        // A chunk spans several columns, and the last whole step ends as near the end as it may.
        ([H, H], nt, Packed, [1, 3, 336]),
        ([H, H], nt, Packed, [3, 1, 335]),
    ]
    .map(|(elements, ops, placing, sizes)| Problem {
        elements,
        ops,
        placing,
        sizes,
        members,
        scalars,
    })
}

/// Blocks get several tasks each, and in the long batches more than 32.
#[test]
#[ignore = "needs a Hopper GPU"]
fn every_block_is_exact() {
    let problems = problems(45);
    let long_batch = |like: usize| Problem { sizes: [24, 40, 72], members: 9000, ..problems[like] };
    std::thread::scope(|scope| {
        for problem in problems.into_iter().chain([0, 5].map(long_batch)) {
            scope.spawn(move || problem.check(&KINDS));
        }
    });
}

/// Unaligned results are slow to leave, so one block of a cluster often ends well before the other.
#[test]
#[ignore = "needs a Hopper GPU"]
fn no_block_signals_one_that_has_left() {
    let like = problems(1)[5];
    let (ops, scalars) = ([Transpose; 2], &[[2.0, 0.0]; 8]);
    Problem { ops, sizes: [64, 256, 64], members: 939, scalars, ..like }
        .check(&[(Double, Neither)]);
}

/// Small enough for compute-sanitizer, which can take each in a process of its own.
mod few_members {
    use super::*;

    fn check(kind: Kind) {
        let smaller = |side: usize| if side > 200 { side - 144 } else { side };
        // A beta of zero has kernels of its own.
        let scalars = &[[2.0, 3.0], [2.0, 0.0]];
        let shrunk = |problem: Problem| {
            let [m, n, k] = problem.sizes;
            Problem { sizes: [smaller(m), smaller(n), k], scalars, ..problem }
        };
        // racecheck loses track of launches from several threads.
        problems(1).map(shrunk).into_iter().for_each(|problem| problem.check(&[kind]));
    }

    macro_rules! test_each {
        ($($name:ident: $kind:expr,)+) => {$(
            #[test]
            #[ignore = "needs a Hopper GPU"]
            fn $name() {
                check($kind);
            }
        )+};
    }
    test_each! {
        half: (Half, Neither),
        single: (Single, Neither),
        double: (Double, Neither),
        triple: (Triple, Neither),
        single_gathering_one: (Single, Left),
        double_gathering_one: (Double, Left),
        half_gathering_both: (Half, Both),
        double_gathering_both: (Double, Both),
    }
}
