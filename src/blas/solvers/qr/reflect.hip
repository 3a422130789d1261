// A reflector is I - tau * v * v', where v is a column from the diagonal down, with 1 in place of
// the diagonal. Teams of LANES lanes apply it, each to one column at a time.

using Member = View<T>::Member;

// Every lane of the wave must call it. Each team of WIDTH neighbours gets its own total.
template <int WIDTH, class Value, class Combine>
DEVICE Value total_among(Value x, Combine combine) {
    UNROLL for (int mask = 1; mask < WIDTH; mask *= 2) x = combine(x, shuffle_xor(x, mask));
    return x;
}

// Applies reflector k to rows k up to `end` of a column. Lane i % LANES always takes row i, so
// one reflector can follow another with no barrier. A team with no column passes an `end` of 0.
DEVICE void reflect(Member reflectors, int k, bool conjugated, T tau, Member c, i64 column,
                    int end) {
    // Calls `body` with each of this lane's rows, and its elements of v and of the column.
    const auto for_each_row = [&](auto body) {
        constexpr int IN_FLIGHT = 4;
        const int first = k + u32(thread_index() - k) % LANES;
        for (i64 start = first; start < end; start += IN_FLIGHT * LANES) {
            T v[IN_FLIGHT], x[IN_FLIGHT];
            UNROLL for (int r = 0; r < IN_FLIGHT; r++) {
                const i64 i = start + r * LANES;
                v[r] = i < end && i > k ? reflectors(i, k) : convert<T>(1);
                x[r] = i < end ? c(i, column) : T{};
            }
            UNROLL for (int r = 0; r < IN_FLIGHT; r++)
                if (start + r * LANES < end)
                    body(start + r * LANES, conjugated ? conjugate(v[r]) : v[r], x[r]);
        }
    };
    T dot = {};
    for_each_row([&](i64, T v, T x) { dot = fused(conjugate(v), x, dot); });
    const T factor = -tau * total_among<LANES>(dot, [](T a, T b) { return a + b; });
    if (tau == T{}) return;
    for_each_row([&](i64 i, T v, T x) { c(i, column) = fused(v, factor, x); });
}
