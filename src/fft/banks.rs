//! Lays a tile out in shared memory so that its stages meet few bank conflicts. It plays through
//! the first threads' accesses of every stage, and searches for the padding that serves them best.

use std::sync::LazyLock;

use foldhash::HashMap;
use parking_lot::Mutex;

use super::Side;
use super::pass::{Method, SIDES};
use super::tile::{Digit, Route, TileShape};

/// The width of all the banks together, on every GPU that we know.
const BANK_ROW_BYTES: u64 = 128;
const SAMPLED_THREADS: u64 = 96;
/// How many conflicts per access a tile of twice the size would have to save.
const SIZE_COST: f64 = 4.0;

/// How a stage deals out its work to the threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Order {
    /// Neighbouring threads take points that are neighbours on this side.
    pub along: Side,
    pub lines_first: bool,
}

#[derive(Clone, Debug)]
pub struct BankLayout {
    /// The weight of each digit in shared memory.
    pub strides: Vec<u64>,
    /// From one line to the next.
    pub pitch: u64,
    /// If not zero, a slot's bits from this one up are folded into its bank.
    pub swizzle_shift: u32,
    /// The order of each stage, where device memory does not dictate it.
    pub orders: Vec<Order>,
}

pub fn lay_out(shape: &TileShape, most_bytes: u64) -> BankLayout {
    static KNOWN: LazyLock<Mutex<HashMap<(TileShape, u64), BankLayout>>> =
        LazyLock::new(Mutex::default);
    let mut known = KNOWN.lock();
    let entry = known.entry((shape.clone(), most_bytes));
    entry.or_insert_with(|| Search::new(shape, most_bytes).best_layout()).clone()
}

/// For each sampled thread, the line and the digits of the first point that it touches.
struct Pattern {
    order: Order,
    threads: Vec<(u64, Vec<u64>)>,
}

struct Search<'a> {
    shape: &'a TileShape,
    most_slots: u64,
    banks: u64,
    /// The patterns that each access can choose from: first those of the stages, then the others.
    accesses: Vec<Vec<Pattern>>,
}

impl<'a> Search<'a> {
    fn new(shape: &'a TileShape, most_bytes: u64) -> Self {
        let stage_patterns = |stage| {
            let orders = stage_orders(shape, stage).into_iter();
            orders.map(|order| Pattern::new(shape, Some(stage), order)).collect()
        };
        let mut accesses: Vec<Vec<_>> = (0..shape.digits.len()).map(stage_patterns).collect();
        for side in SIDES {
            let gate = shape.gate(side);
            let along = if shape.method == Method::Plain { side } else { Side::Input };
            if gate.route != Route::Direct {
                let order = Order { along, lines_first: gate.lines_first };
                accesses.push(vec![Pattern::new(shape, None, order)]);
            }
        }
        let banks = BANK_ROW_BYTES / shape.slot_bytes;
        Self { shape, most_slots: most_bytes / shape.slot_bytes, banks, accesses }
    }

    fn best_layout(&self) -> BankLayout {
        let mut padding = vec![0; self.shape.digits.len()];
        let mut best = self.evaluate(&padding, 0);
        for _sweep in 0..2 {
            for place in (0..padding.len()).rev() {
                let mut trial = padding.clone();
                for amount in 0..self.banks {
                    trial[place] = amount;
                    let outcome = self.evaluate(&trial, 0);
                    if outcome.0 < best.0 {
                        (best, padding[place]) = (outcome, amount);
                    }
                }
            }
        }
        let slots = self.shape.lines * best.1.pitch;
        if slots + self.banks > self.most_slots && slots.is_multiple_of(self.banks) {
            let swizzled =
                (self.banks.ilog2()..slots.ilog2()).map(|shift| self.evaluate(&padding, shift));
            best = swizzled.fold(best, |best, other| if other.0 < best.0 { other } else { best });
        }
        best.1
    }

    /// The cost and layout of leaving `padding[d]` slots free after all values of digit `d`.
    fn evaluate(&self, padding: &[u64], swizzle_shift: u32) -> (f64, BankLayout) {
        let TileShape { digits, lines, method, .. } = self.shape;
        let mut fastest_first: Vec<_> = (0..digits.len()).collect();
        fastest_first.sort_by_key(|&digit| digits[digit].input_weight);
        let (mut strides, mut pitch) = (vec![0; digits.len()], 1);
        for digit in fastest_first {
            strides[digit] = pitch;
            pitch = pitch * digits[digit].radix + padding[digit];
        }
        pitch += u64::from(*method == Method::Rader);

        let mut layout = BankLayout { strides, pitch, swizzle_shift, orders: Vec::new() };
        if lines * pitch > self.most_slots && padding.iter().any(|&amount| amount > 0) {
            return (f64::INFINITY, layout);
        }
        let mut cost = SIZE_COST * pitch as f64 / self.shape.points() as f64;
        for patterns in &self.accesses {
            let costs =
                patterns.iter().map(|each| (each.conflicts(&layout, self.banks), each.order));
            let (least, order) =
                costs.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is an order");
            cost += least;
            layout.orders.push(order);
        }
        layout.orders.truncate(digits.len());
        (cost, layout)
    }
}

/// The orders that a stage may take, the preferred one first.
fn stage_orders(shape: &TileShape, stage: usize) -> Vec<Order> {
    const SHORT_LINE_BUTTERFLIES: u64 = 16;
    let is_last = stage + 1 == shape.digits.len();
    let dictated = |along| vec![Order { along, lines_first: shape.gate(along).lines_first }];
    if stage == 0 && shape.input.route == Route::Direct {
        return dictated(Side::Input);
    }
    if is_last && shape.method == Method::Plain && shape.output.route == Route::Direct {
        return dictated(Side::Output);
    }
    // The middle of a convolution reads the spectrum, which is in the order of the output.
    let is_turning = is_last && shape.method != Method::Plain;
    let sides = if is_turning { &SIDES[1..] } else { &SIDES[..] };
    let has_short_lines = shape.points() / shape.digits[stage].radix < SHORT_LINE_BUTTERFLIES;
    let may_cross_lines = shape.input.lines_first || shape.output.lines_first || has_short_lines;
    let ways = if may_cross_lines { &[true, false][..] } else { &[false] };
    let orders = |&lines_first| sides.iter().map(move |&along| Order { along, lines_first });
    ways.iter().flat_map(orders).collect()
}

impl Pattern {
    /// The accesses of a stage's butterflies, or of a copy.
    fn new(shape: &TileShape, stage: Option<usize>, order: Order) -> Self {
        let weight = |digit: &Digit| match order.along {
            Side::Input => digit.input_weight,
            Side::Output => digit.output_weight,
        };
        let own = stage.map(|stage| &shape.digits[stage]);
        let (radix, step) = own.map_or((1, 1), |digit| (digit.radix, weight(digit)));
        let per_line = shape.points() / radix;
        let threads = (0..SAMPLED_THREADS.min(shape.lines * per_line)).map(|thread| {
            let (line, index) = match order.lines_first {
                true => (thread % shape.lines, thread / shape.lines),
                false => (thread / per_line, thread % per_line),
            };
            let point = index / step * step * radix + index % step;
            (line, shape.digits.iter().map(|digit| point / weight(digit) % digit.radix).collect())
        });
        Self { order, threads: threads.collect() }
    }

    /// The mean number of turns that the banks take to serve as many threads as there are banks.
    fn conflicts(&self, layout: &BankLayout, banks: u64) -> f64 {
        let mut turns = 0;
        for together in self.threads.chunks(banks as usize) {
            let mut waiting = [0_u32; BANK_ROW_BYTES as usize / size_of::<f32>()];
            for (line, digits) in together {
                let mut slot = line * layout.pitch;
                for (digit, stride) in digits.iter().zip(&layout.strides) {
                    slot += digit * stride;
                }
                if layout.swizzle_shift > 0 {
                    slot ^= slot >> layout.swizzle_shift;
                }
                waiting[(slot % banks) as usize] += 1;
            }
            turns += waiting.into_iter().max().unwrap_or(0);
        }
        f64::from(turns) / self.threads.len().div_ceil(banks as usize) as f64
    }
}
