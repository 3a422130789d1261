// Reduces each member of a batch to one number. A task's threads stride through the vector with
// several 16-byte loads in flight, and the last of its blocks to finish adds up all their sums.
// Other layouts load the same elements singly, so neither alignment nor increment changes a result.
//
// A reduction is a running sum that starts as {}, takes elements in rising order, and has a `+`.

struct Arguments {
    Teams teams;
    i64 length;
    Vector<const T> x, y;
    Result* results;
};

template <class R> DEVICE R sum_of_magnitudes(R x) { return magnitude(x); }
template <class R> DEVICE R sum_of_magnitudes(Complex<R> x) {
    return magnitude(x.re) + magnitude(x.im);
}

template <class E, bool CONJUGATES> struct Dot {
    using Sum = Widened<Either<(sizeof(Result) > sizeof(E)), Result, E>>;
    static constexpr bool READS_Y = true;
    Sum sum;

    DEVICE void take(E x, E y, i64) {
        sum = fused(convert<Sum>(CONJUGATES ? conjugate(x) : x), convert<Sum>(y), sum);
    }
    DEVICE Dot operator+(Dot other) const { return {sum + other.sum}; }
    DEVICE Sum result() const { return sum; }
};

template <class E> struct SumOfMagnitudes {
    static constexpr bool READS_Y = false;
    RealOf<E> sum;

    DEVICE void take(E x, E, i64) { sum += sum_of_magnitudes(x); }
    DEVICE SumOfMagnitudes operator+(SumOfMagnitudes other) const { return {sum + other.sum}; }
    DEVICE RealOf<E> result() const { return sum; }
};

// Blue's method: large and small elements have sums of their own, scaled by a power of two, so that
// no square overflows or underflows. The limits leave room for 2^36 elements.
template <class E> struct Norm {
    using Real = RealOf<Widened<E>>;
    static constexpr bool READS_Y = false;
    static constexpr Real LARGE = sizeof(Real) == 4 ? 0x1p40 : 0x1p400, SMALL = 1 / LARGE;
    static constexpr Real GROW = sizeof(Real) == 4 ? 0x1p86 : 0x1p600, SHRINK = 1 / GROW;
    Real small, medium, large;

    DEVICE void take_part(Real x) {
        if (magnitude(x) > LARGE) large = fused(x * SHRINK, x * SHRINK, large);
        else if (magnitude(x) < SMALL) small = fused(x * GROW, x * GROW, small);
        else medium = fused(x, x, medium);
    }
    DEVICE void take(E x, E, i64) {
        take_part(convert<Real>(x));
        if constexpr (is_complex<E>) take_part(x.im);
    }
    DEVICE Norm operator+(Norm other) const {
        return {small + other.small, medium + other.medium, large + other.large};
    }
    DEVICE Real result() const {
        if (large != 0) return square_root(large + medium * SHRINK * SHRINK) * GROW;
        if (medium != 0) return square_root(medium + small * SHRINK * SHRINK);
        return square_root(small) * SHRINK;
    }
};

// The first element with the highest score, which is SIGN times its size. A NaN never leads.
template <class E, int SIGN> struct IndexOfExtreme {
    static constexpr bool READS_Y = false;
    static constexpr u32 MINUS_INFINITY = 0xff800000;
    RealOf<E> score = bit_cast<float>(u32(MINUS_INFINITY));
    i64 index = 0;

    DEVICE void take(E x, E, i64 at) {
        const RealOf<E> own = SIGN * sum_of_magnitudes(x);
        if (own > score) score = own, index = at;
    }
    DEVICE IndexOfExtreme operator+(IndexOfExtreme other) const {
        const bool loses = other.score > score || (other.score == score && other.index < index);
        return {loses ? other.score : score, loses ? other.index : index};
    }
    DEVICE i64 result() const { return index + 1; }
};

using Reduction = REDUCTION;

// Takes PACKS packs that lie `step` elements apart. WHOLE ones are all there, and aligned.
template <bool WHOLE>
DEVICE void take_packs(Reduction& sum, VectorView<const T> x, VectorView<const T> y, i64 first,
                       int step, i64 length) {
    const auto load = [&](VectorView<const T> vector, i64 at) {
        if (WHOLE) return load_pack<PACK_LENGTH>(vector.first + at);
        Pack<T, PACK_LENGTH> pack{};
        UNROLL for (int j = 0; j < PACK_LENGTH; j++) {
            if (at + j < length) pack[j] = vector[at + j];
        }
        return pack;
    };
    Pack<T, PACK_LENGTH> xs[PACKS], ys[PACKS];
    UNROLL for (int i = 0; i < PACKS; i++) {
        xs[i] = load(x, first + i * step);
        ys[i] = Reduction::READS_Y ? load(y, first + i * step) : xs[i];
    }
    UNROLL for (int i = 0; i < PACKS; i++) {
        UNROLL for (int j = 0; j < PACK_LENGTH; j++) {
            const i64 at = first + i * step + j;
            if (WHOLE || at < length) sum.take(xs[i][j], ys[i][j], at);
        }
    }
}

KERNEL(reduce, Arguments, job) {
    const Seat seat = job.teams.seat();
    Reduction sum{};
    if (seat.task < job.teams.tasks) {
        const VectorView<const T> x = job.x.of(seat.task), y = job.y.of(seat.task);
        const int step = job.teams.size() * PACK_LENGTH;
        const i64 stride = job.teams.parts * PACKS * step, length = job.length;
        i64 first = seat.part * PACKS * step + seat.rank * PACK_LENGTH;
        if (moves_in_packs(x) && moves_in_packs(y)) {
            for (; first + (PACKS - 1) * step + PACK_LENGTH <= length; first += stride) {
                take_packs<true>(sum, x, y, first, step, length);
            }
        }
        for (; first < length; first += stride) take_packs<false>(sum, x, y, first, step, length);
    }
    if (job.teams.add_up(seat, sum, 1)) job.results[seat.task] = convert<Result>(sum.result());
}
