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
    const int first = k + u32(thread_index() - k) % LANES;
    const auto v = [&](int i) {
        return i == k ? convert<T>(1) : conjugated ? conjugate(reflectors(i, k)) : reflectors(i, k);
    };
    T dot = {};
    _Pragma("unroll 4") for (i64 i = first; i < end; i += LANES)
        dot = fused(conjugate(v(i)), c(i, column), dot);
    const T factor = -tau * total_among<LANES>(dot, [](T a, T b) { return a + b; });
    if (tau == T{}) return;

    constexpr int IN_FLIGHT = 4;
    for (i64 start = first; start < end; start += IN_FLIGHT * LANES) {
        T values[IN_FLIGHT];
        UNROLL for (int r = 0; r < IN_FLIGHT; r++) {
            const i64 i = start + r * LANES;
            if (i < end) values[r] = fused(v(i), factor, c(i, column));
        }
        UNROLL for (int r = 0; r < IN_FLIGHT; r++)
            if (start + r * LANES < end) c(start + r * LANES, column) = values[r];
    }
}
