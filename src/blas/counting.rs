//! Cutting lengths into pieces.

pub fn divide_up(dividend: i64, divisor: i64) -> i64 {
    (dividend + divisor - 1) / divisor
}

/// The length of the fewest equal pieces that cover `length`, with none over `longest`.
pub fn even_piece(length: i64, longest: i64) -> i64 {
    divide_up(length, divide_up(length, longest))
}

pub fn next_power_of_two(count: i64) -> i64 {
    (count as u64).next_power_of_two() as i64
}

/// The start and the length of each piece of `0..length`. Only the last is shorter than `longest`.
pub fn pieces(length: i64, longest: i64) -> impl DoubleEndedIterator<Item = (i64, i64)> {
    let starts = (0..divide_up(length, longest)).map(move |index| index * longest);
    starts.map(move |start| (start, longest.min(length - start)))
}
