// Householder QR of a panel that the caches can hold, in place, by one block for each member. The
// whole block makes a column's reflector, and then its teams share the columns to the right.

using Real = RealOf<T>;
constexpr int WAVES = THREADS / WAVE_SIZE, TEAMS = THREADS / LANES;

struct Arguments {
    i64 first_block;
    View<T> a;
    Array<T> tau;
    i32 height, width;
};

// Calls with no other barrier between them must take different turns, 0 and 1.
template <class Combine> DEVICE Real block_total(Real x, int turn, Combine combine) {
    Real* partials = shared_memory<Real>() + turn * WAVES;
    x = total_among<WAVE_SIZE>(x, combine);
    if (lane_index() == 0) partials[wave_index()] = x;
    block_barrier();
    return total_among<WAVES>(partials[lane_index() % WAVES], combine);
}

DEVICE Real largest_of(Real a, Real b) { return a > b || a != a ? a : b; }
DEVICE Real largest_part(T x) {
    const auto parts = convert<Complex<Real>>(x);
    return largest_of(magnitude(parts.re), magnitude(parts.im));
}
DEVICE Real squared(T x) { return convert<Real>(conjugate(x) * x); }

// LAPACK's reflector for column k, whose tau it gives. Everything is divided by the column's
// largest part first, so that no square overflows or vanishes.
DEVICE T make_reflector(Member a, int k, int height) {
    const i64 first = k + 1 + thread_index();
    const T diagonal = a(k, k);
    Real largest = 0;
    for (i64 i = first; i < height; i += THREADS)
        largest = largest_of(largest, largest_part(a(i, k)));
    largest = block_total(largest, 0, [](Real a, Real b) { return largest_of(a, b); });
    if (largest == 0 && convert<Complex<Real>>(diagonal).im == 0) return {};

    largest = largest_of(largest, largest_part(diagonal));
    const Divisor<Real> unit(largest);
    const auto scaled = [&](T x) { return unit.boost * x * unit.inverse; };
    Real sum = 0;
    for (i64 i = first; i < height; i += THREADS) sum += squared(scaled(a(i, k)));
    sum = block_total(sum, 1, [](Real a, Real b) { return a + b; });

    const T alpha = scaled(diagonal);
    const Real norm = square_root(sum + squared(alpha));
    const Real beta = convert<Real>(alpha) >= 0 ? -norm : norm;
    const T factor = reciprocal(alpha - convert<T>(beta));
    for (i64 i = first; i < height; i += THREADS) a(i, k) = scaled(a(i, k)) * factor;
    if (thread_index() == 0) a(k, k) = convert<T>(beta * largest);
    return (convert<T>(beta) - alpha) * reciprocal(beta);
}

KERNEL(qr_factor, Arguments, job) {
    const i64 member = job.first_block + block_index();
    const Member a = job.a.of(member);
    for (int k = 0; k < job.width; k++) {
        const T tau = make_reflector(a, k, job.height);
        if (thread_index() == 0) job.tau.of(member)[k] = tau;
        block_barrier();
        const int wave_offset = wave_index() * (WAVE_SIZE / LANES);
        for (i64 first = k + 1 + wave_offset; first < job.width; first += TEAMS) {
            const i64 column = first + lane_index() / LANES;
            reflect(a, k, false, conjugate(tau), a, column, column < job.width ? job.height : 0);
        }
        block_barrier();
    }
}
