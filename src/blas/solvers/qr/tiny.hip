// Householder QR of small matrices, each read and written once. A team of LANES lanes keeps one in
// shared memory, and beside it any other columns that are to get the adjoint of Q. The lanes share
// out a column's rows to make its reflector, and then the columns to its right to apply it.

struct Arguments {
    i64 first_block, members;
    View<T> a, others;
    Array<T> tau;
    // `step` is from one column to the next in shared memory.
    i32 height, width, other_columns, step;
};

struct Team {
    static constexpr int SIZE = LANES;

    static DEVICE int rank() { return u32(thread_index()) % LANES; }
    template <class Combine> static DEVICE Real total(Real x, int, Combine combine) {
        wave_barrier();
        return total_among<LANES>(x, combine);
    }
};

struct SharedColumns {
    T* first;
    int step;

    DEVICE T& operator()(int row, int column) const { return first[row + column * step]; }
};

// AMD's compiler would copy whole complex numbers by way of scratch memory.
template <class E> DEVICE E by_parts(const E& x) {
    if constexpr (is_complex<E>) return {x.re, x.im};
    else return x;
}

template <class From, class To> DEVICE void copy(From from, To to, int height, int width) {
    constexpr int IN_FLIGHT = 4;
    ROLLED for (int i = Team::rank(); i < height; i += LANES) {
        ROLLED for (int first = 0; first < width; first += IN_FLIGHT) {
            T values[IN_FLIGHT];
            UNROLL for (int j = 0; j < IN_FLIGHT; j++)
                values[j] = from(i, smaller(first + j, width - 1));
            UNROLL for (int j = 0; j < IN_FLIGHT; j++)
                if (first + j < width) to(i, first + j) = by_parts(values[j]);
        }
    }
}

// Applies reflector k to the columns on its right. Each has LANES / COLUMNS lanes, which take turns
// down it.
DEVICE void reflect_columns(SharedColumns a, int k, T tau, int columns, int height) {
    constexpr int TURNS = LANES / COLUMNS;
    const int turn = Team::rank() / COLUMNS;
    ROLLED for (int first = k + 1; first < columns; first += COLUMNS) {
        const int column = first + Team::rank() % COLUMNS;
        const bool is_changed = column < columns && !(tau == T{});
        const int top = k + 1 + turn, end = is_changed ? height : 0;
        const T* __restrict__ v = &a(0, k);
        T* __restrict__ x = &a(0, column);
        T dot = is_changed && turn == 0 ? T(x[k]) : T{};
        _Pragma("unroll 4") for (int i = top; i < end; i += TURNS)
            dot = fused(conjugate(v[i]), x[i], dot);
        UNROLL for (int mask = COLUMNS; mask < LANES; mask *= 2) dot = dot + shuffle_xor(dot, mask);
        const T factor = -tau * dot;
        if (is_changed && turn == 0) x[k] = x[k] + factor;
        _Pragma("unroll 4") for (int i = top; i < end; i += TURNS) x[i] = fused(v[i], factor, x[i]);
    }
}

KERNEL(qr_tiny, Arguments, job) {
    const i64 team = ((job.first_block + block_index()) * THREADS + thread_index()) / LANES;
    const i64 member = smaller(team, job.members - 1);
    const int columns = job.width + job.other_columns;
    const int team_start = thread_index() / LANES * columns * job.step;
    const SharedColumns a{shared_memory<T>() + team_start, job.step};
    const SharedColumns others{&a(0, job.width), job.step};
    // A team past the end of the batch has no rows, and only joins in the shuffles.
    const int height = team == member ? job.height : 0;
    copy(job.a.of(member), a, height, job.width);
    copy(job.others.of(member), others, height, job.other_columns);
    wave_barrier();

    ROLLED for (int k = 0; k < job.width; k++) {
        const T made = make_reflector<Team>(a, k, height), tau = height > 0 ? T(made) : T{};
        if (height > 0 && Team::rank() == 0) job.tau.of(member)[k] = tau;
        wave_barrier();
        reflect_columns(a, k, conjugate(tau), columns, height);
        wave_barrier();
    }
    copy(a, job.a.of(member), height, job.width);
    copy(others, job.others.of(member), height, job.other_columns);
}
