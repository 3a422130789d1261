// Solves with the LU factors of matrices of up to LANES rows, or inverts them, in one launch. A
// team takes a member. Each lane keeps a row of op(A) in registers, and that row of VECTORS columns
// of B at a time. The swaps only change which row of B a lane loads or stores.

struct Arguments {
    i64 first_block, members;
    View<const T> factors;
    Matrix<T> b;
    Array<const i32> pivots;
    // If it is given, B starts as the identity, and this gets the first zero on the diagonal.
    i32* info;
    i32 order, columns, transposes, conjugates;
};

struct Lane {
    const int order;
    const int index = u32(thread_index()) % LANES, first_lane = lane_index() - index;
    T row[LANES] = {};

    // Where this lane's row was before all the swaps.
    DEVICE int origin(const i32* pivots) const {
        const int own_pivot = index < order ? pivots[index] - 1 : index;
        int origin = index;
        UNROLL for (int k = LANES - 1; k >= 0; k--)
            origin = before_swap(origin, k, shuffle(own_pivot, first_lane + k));
        return origin;
    }

    template <bool FORWARDS> DEVICE void substitute(T (&x)[VECTORS], Divisor<T> diagonal) const {
        UNROLL for (int step = 0; step < LANES - 1; step++) {
            const int k = FORWARDS ? step : LANES - 1 - step;
            if (k >= order) continue;
            UNROLL for (int v = 0; v < VECTORS; v++) {
                const T known = shuffle(diagonal.divide(x[v]), first_lane + k);
                if (FORWARDS ? index > k : index < k) x[v] = fused(-row[k], known, x[v]);
            }
        }
        UNROLL for (int v = 0; v < VECTORS; v++) x[v] = diagonal.divide(x[v]);
    }
};

KERNEL(lu_tiny_solve, Arguments, job) {
    const i64 team = ((job.first_block + block_index()) * THREADS + thread_index()) / LANES;
    const i64 member = smaller(team, job.members - 1);
    const auto factors = job.factors.of(member);
    const auto b = job.b.of(member);
    const auto taken = [&](T stored) { return job.conjugates ? conjugate(stored) : stored; };
    Lane lane{job.order};
    const int index = lane.index;
    const bool has_row = index < job.order && team == member;
    UNROLL for (int j = 0; j < LANES; j++)
        if (has_row && j < job.order) lane.row[j] = taken(factors(index, j));
    const T one = convert<T>(1), diagonal = has_row ? taken(factors(index, index)) : one;
    const int origin = job.pivots.base ? lane.origin(job.pivots.of(member)) : index;
    const int from = job.transposes ? index : origin, to = job.transposes ? origin : index;
    const Divisor<T> lower(job.transposes ? diagonal : one), upper(job.transposes ? one : diagonal);

    if (job.info) {
        int first_zero = diagonal == T{} ? index : LANES;
        UNROLL for (int mask = 1; mask < LANES; mask *= 2)
            first_zero = smaller(first_zero, shuffle_xor(first_zero, mask));
        if (has_row && index == 0) job.info[member] = first_zero < LANES ? first_zero + 1 : 0;
    }
    ROLLED for (int first = 0; first < job.columns; first += VECTORS) {
        const int count = has_row ? job.columns - first : 0;
        T x[VECTORS] = {};
        UNROLL for (int v = 0; v < VECTORS; v++)
            if (v < count) x[v] = job.info ? convert<T>(from == first + v) : T(b(from, first + v));
        lane.substitute<true>(x, lower);
        lane.substitute<false>(x, upper);
        UNROLL for (int v = 0; v < VECTORS; v++)
            if (v < count) b(to, first + v) = x[v];
    }
}
