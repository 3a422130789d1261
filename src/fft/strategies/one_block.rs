//! Transforms that a block does whole: directly, or as Rader's or Bluestein's convolution.

use crate::fft::factors::{factorize, is_smooth, prime_factors, products_between};
use crate::fft::pass::{Core, Form, Method, Pass};
use crate::fft::planner::Planner;
use crate::fft::task::{Task, View};
use crate::fft::tile::LONG_RUN_POINTS;
use crate::fft::{Access, Kind, Precision, Tuning};

/// The primes of the lengths that a convolution is padded to.
pub const PADDING_PRIMES: [u64; 4] = [2, 3, 5, 7];
/// No convolution beats a butterfly of this length.
const LARGEST_CHEAP_PRIME: u64 = 13;
const MODEST_RADIX: u64 = 16;
/// How many stages small tiles do in the time that memory takes to move them, at 8 bytes a point.
const HIDDEN_STAGES: usize = 4;

// Costs are in instructions per point.
const STAGE_COST: f64 = 10.0;
const CHIRP_COST: f64 = 12.0;
const SORTING_COST: f64 = 30.0;
const SPLIT_COST: f64 = 56.0;

/// The cheapest pass that does all of `task`, if any fits a block.
pub fn pass(planner: &Planner, task: &Task) -> Option<Pass> {
    let (tuning, lengths) = (planner.tuning, task.lengths());
    let most_slots = tuning.largest_tile_bytes / planner.value_bytes();
    if lengths.iter().product::<u64>() > 2 * most_slots {
        return None;
    }
    if lengths.len() > 1 && !can_form_one_line(planner, task) {
        return None;
    }
    let mut passes = Vec::new();
    if lengths.iter().all(|&length| is_smooth(length, tuning.largest_prime)) {
        passes.push(plain_to_suit_memory(planner, task));
    }
    if let [length] = lengths[..]
        && !is_smooth(length, LARGEST_CHEAP_PRIME)
    {
        let is_halved = is_halved(task);
        let (kind, length) =
            if is_halved { (Kind::Complex, length / 2) } else { (task.kind, length) };
        let cores = rader(tuning, length).into_iter().chain(bluesteins(tuning, kind, length));
        passes.extend(cores.map(|core| convolving(task, Core { is_halved, ..core })));
    }
    passes
        .into_iter()
        .filter(|pass| pass.core.slots() * fewest_lines(planner, pass) <= most_slots)
        .min_by(|a, b| cost(&a.core).total_cmp(&cost(&b.core)))
}

/// Whether the axes of `task` fit a block together, and would not keep it busy for too long.
pub fn can_share_a_tile(planner: &Planner, task: &Task) -> bool {
    let allowed = planner.tuning.most_plane_instructions;
    let slowdown = if planner.problem.precision == Precision::Double { 2.0 } else { 1.0 };
    // In place there are no partial passes, so a volume's plane in two would cost a third trip.
    let overwrites_volume = planner.problem.in_place
        && planner.problem.axes.len() > task.axes.len()
        && planner.may_borrow_output();
    pass(planner, task).is_some_and(|Pass { core, .. }| {
        let split = if core.is_halved { SPLIT_COST * core.points() as f64 } else { 0.0 };
        overwrites_volume || (cost(&core) + split) * slowdown <= allowed as f64
    })
}

/// As [`plain`], but rows get the radices that suit their way to and from device memory.
fn plain_to_suit_memory(planner: &Planner, task: &Task) -> Pass {
    let tuning = planner.tuning;
    let mut pass = plain(tuning, task);
    if pass.column_element_bytes(planner.problem.precision).is_some() {
        return pass;
    }
    let largest_radix = tuning.largest_radix.min(MODEST_RADIX);
    let modest = plain(&Tuning { largest_radix, ..tuning.clone() }, task);
    // With half the bytes to a point, memory hides little, and one stage is the least there can be.
    let is_one_odd_butterfly =
        task.kind != Kind::Complex && !pass.core.is_halved && pass.core.radices.concat().len() == 1;
    if must_be_copied(task, &pass.core)
        || (memory_hides_stages(planner, task, &modest) && !is_one_odd_butterfly)
    {
        pass = modest;
    }
    if let [radices] = &mut pass.core.radices[..]
        && task.kind != Kind::RealToComplex
    {
        put_best_aligned_last(radices);
    }
    pass
}

/// Whether large radices leave a complex row runs that are too short to move directly.
fn must_be_copied(task: &Task, core: &Core) -> bool {
    let [radices] = &core.radices[..] else { return false };
    task.kind == Kind::Complex && matches!(radices[..], [_, run] if run < LONG_RUN_POINTS)
}

/// Whether `pass` is the whole problem and would wait for device memory, however its stages were
/// cut. Smaller butterflies then do better, as more threads fit, and compile in half the time.
fn memory_hides_stages(planner: &Planner, task: &Task, pass: &Pass) -> bool {
    let Planner { problem, tuning, .. } = planner;
    let whole: u64 = problem.axes.iter().map(|axis| axis.length).product();
    let is_full_width =
        problem.precision != Precision::Half && (task.kind == Kind::Complex || pass.core.is_halved);
    let hidden_stages = if is_full_width { HIDDEN_STAGES } else { HIDDEN_STAGES - 1 };
    task.lengths().iter().product::<u64>() == whole
        && pass.core.points() * planner.value_bytes() <= tuning.medium_tile_bytes
        && pass.core.radices.iter().flatten().count() <= hidden_stages
}

/// The last stage stores runs of all the other radices' product. Loads suffer little from starting
/// within a cache line, but stores do.
fn put_best_aligned_last(radices: &mut [u64]) {
    let points: u64 = radices.iter().product();
    let alignment = |&stage: &usize| match points / radices[stage] {
        run if run < LONG_RUN_POINTS => 0,
        run => run.trailing_zeros().min(LONG_RUN_POINTS.ilog2()),
    };
    if let Some(best) = (0..radices.len()).max_by_key(alignment) {
        radices[best..].rotate_left(1);
    }
}

/// A real row of even length takes half as many complex points. Among others it needs two at least.
pub fn is_halved(task: &Task) -> bool {
    let length = task.dimensions[task.axis()].length;
    task.kind != Kind::Complex && length.is_multiple_of(2) && (length > 2 || task.axes.len() == 1)
}

/// Needs a smooth length.
pub fn plain(tuning: &Tuning, task: &Task) -> Pass {
    let mut lengths = task.lengths();
    let row = lengths.last_mut().expect("a task has an axis");
    let is_halved = is_halved(task);
    if is_halved {
        *row /= 2;
    }
    let core = Core::plain(lengths.into_iter().map(|points| radices(tuning, points)).collect());
    Pass::new(task, Core { is_halved, ..core })
}

/// Whether several axes lie so that they can be one line. The split of halved rows reads some
/// elements twice, which no callback may see.
fn can_form_one_line(planner: &Planner, task: &Task) -> bool {
    let (first, last) = (task.axes.start, task.axis());
    let is_in_order = |view: &View| {
        let is_packed = |outer: usize| {
            view.strides[outer] == view.strides[outer + 1] * task.dimensions[outer + 1].length
        };
        view.strides[last - 1] > view.strides[last] && (first..last - 1).all(is_packed)
    };
    let can_split = task.source.strides[last] == 1
        && task.target.strides[last] == 1
        && planner.problem.load == Access::Direct;
    is_in_order(&task.source) && is_in_order(&task.target) && (can_split || !is_halved(task))
}

fn rader(tuning: &Tuning, length: u64) -> Option<Core> {
    let applies = prime_factors(length).len() == 1 && is_smooth(length - 1, tuning.largest_prime);
    applies.then(|| convolution(tuning, Method::Rader, length - 1))
}

fn bluesteins(tuning: &Tuning, kind: Kind, length: u64) -> impl Iterator<Item = Core> {
    let least = least_padding(kind, length);
    let paddings = products_between(&PADDING_PRIMES, least, least + least / 3);
    paddings.into_iter().map(|padded| convolution(tuning, Method::Bluestein, padded))
}

/// Bluestein's chirp goes on at both ends, but where a split stage sees to it.
fn convolving(task: &Task, core: Core) -> Pass {
    let mut pass = Pass::new(task, core);
    pass.whole.drops_upper_half =
        pass.input.form == Form::Real && pass.core.method == Method::Bluestein;
    for end in [&mut pass.input, &mut pass.output] {
        let is_split = pass.core.is_halved && end.form == Form::Hermitian;
        end.is_chirped = pass.core.method == Method::Bluestein && !is_split;
    }
    pass
}

/// A filter needs a place for each lag from an input to an output. The chirp is even, so the two
/// ends of a complex transform's may share one. A real transform has just half of one side.
/// `is_surely_padding` in kernels/end.hip relies on these bounds.
pub fn least_padding(kind: Kind, length: u64) -> u64 {
    if kind == Kind::Complex { 2 * length - 2 } else { length + length / 2 }
}

pub fn convolution(tuning: &Tuning, method: Method, points: u64) -> Core {
    Core { method, ..Core::plain(vec![radices(tuning, points)]) }
}

/// As few stages as can be, and those as even as can be.
pub fn radices(tuning: &Tuning, points: u64) -> Vec<u64> {
    // A large prime needs many registers anyway.
    let Some(&largest_prime) = prime_factors(points).last() else { return vec![1] };
    factorize(points, 1, tuning.largest_radix.max(largest_prime), |radix| radix as f64)
}

/// Columns need neighbours in their tile. Axes that could go apart must not make do with few.
fn fewest_lines(planner: &Planner, pass: &Pass) -> u64 {
    let tuning = planner.tuning;
    let is_optional = pass.core.radices.len() > 1;
    let run_bytes = tuning.shortest_run_bytes * if is_optional { 2 } else { 1 };
    let element_bytes = pass.column_element_bytes(planner.problem.precision);
    element_bytes.map_or(1, |bytes| run_bytes.div_ceil(bytes))
}

/// The arithmetic for one point, however the length's primes are grouped into butterflies.
pub fn arithmetic_cost(length: u64) -> f64 {
    let of_prime = |p: u64| if p == 2 { 2.5 } else { ((p - 1) * (p + 3)) as f64 / p as f64 };
    prime_factors(length).into_iter().map(of_prime).sum()
}

pub fn cost_per_point(radices: &[u64]) -> f64 {
    radices.iter().map(|&radix| STAGE_COST + arithmetic_cost(radix)).sum()
}

fn cost(core: &Core) -> f64 {
    let transform: f64 = core.radices.iter().map(|radices| cost_per_point(radices)).sum();
    let per_point = match core.method {
        Method::Plain => transform,
        Method::Rader => 2.0 * transform + SORTING_COST,
        Method::Bluestein => 2.0 * transform + CHIRP_COST,
    };
    per_point * core.points() as f64
}
