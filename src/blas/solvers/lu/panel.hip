// LU of a panel of any height and width, in place, by one block for each member. It goes by strips
// of STRIP columns. Each thread keeps ROWS rows of the strip in registers while it is factored, at
// one barrier a column. Then each brings its rows of the other columns up to date. So the panel
// passes through the caches once a strip, and shared memory does not limit its size.
//
// A strip that is too tall for registers (ROWS is 0) is one column, and stays where it is.

constexpr int WAVES = THREADS / WAVE_SIZE;
static_assert(ROWS > 0 || STRIP == 1);

struct Arguments {
    i64 first_block;
    Matrix<T> a;
    Array<i32> pivots;
    i32* info;
    // `corner` is the panel's place on the diagonal of the whole matrix.
    i32 height, width, corner, pivoting;
};

struct Row {
    T at[STRIP];
};

struct Shared {
    struct alignas(PACK_BYTES) PaddedRow : Row {
        char gap[PACK_BYTES];
    };
    // Columns take these in turn, so that a fast wave cannot overwrite what a slow one reads.
    struct Offers {
        PaddedRow best_rows[WAVES], top_row;
        Claim claims[WAVES];
    } offers[2];
    // The strip's top square, by rows, and the same rows of some other columns, by columns.
    PaddedRow square[STRIP], tops[COLUMNS];
    i32 pivots[STRIP];
};
static_assert(sizeof(Shared) <= SHARED_BYTES);

// Rows and columns count from the strip's first element, so the columns to its left are negative.
struct Strip {
    const MatrixView<T> a;
    const int height, width;
    Shared& shared = *shared_memory<Shared>();
    Row held[larger(ROWS, 1)];

    template <class Body> DEVICE void for_each_row(Body body) {
        if constexpr (ROWS == 0) {
            for (int i = thread_index(); i < height; i += THREADS)
                body(i, reinterpret_cast<Row&>(a(i, 0)));
        } else {
            UNROLL for (int r = 0; r < ROWS; r++)
                if (r * THREADS + thread_index() < height)
                    body(r * THREADS + thread_index(), held[r]);
        }
    }

    // Calls `body` with each element that is held, from column `first` on, and its place in memory.
    template <class Body> DEVICE void for_each_element(int first, Body body) {
        T* column = &a(thread_index(), -first);
        UNROLL for (int j = 0; j < STRIP; j++, column += a.leading_dimension) {
            if (u32(j - first) >= u32(width)) continue;
            UNROLL for (int r = 0; r < ROWS; r++)
                if (r * THREADS + thread_index() < height) body(held[r].at[j], column[r * THREADS]);
        }
    }

    // Gives the first column whose pivot is zero, or else the width. Only the first wave knows.
    DEVICE int factor(bool pivoting) {
        UNROLL for (Row& row : held) row = {};
        for_each_element(0, [](T& own, T in_matrix) INLINED { own = in_matrix; });
        const bool wave_has_rows = wave_index() * WAVE_SIZE < height;
        int first_zero = width;
        ROLLED for (int k = 0; k < width; k++) {
            if (wave_has_rows) offer_pivot(k, pivoting);
            block_barrier();
            if (wave_has_rows && eliminate(k) == T{}) first_zero = smaller(first_zero, k);
        }
        // A narrow strip has not rotated all the way round.
        for_each_element(STRIP - width, [](T own, T& in_matrix) INLINED { in_matrix = own; });
        if (const int i = thread_index(); i < smaller(STRIP, height))
            static_cast<Row&>(shared.square[i]) = ROWS > 0 ? held[0] : Row{a(i, 0)};
        block_barrier();
        return first_zero;
    }

    DEVICE void offer_pivot(int k, bool pivoting) {
        Claim claim;
        for_each_row([&](int i, Row& row) INLINED {
            if (i == k || (pivoting && i > k)) claim.yield_to(Claim::of(row.at[0], i));
        });
        claim = claim.best_among<WAVE_SIZE>();
        auto& offers = shared.offers[k % 2];
        if (lane_index() == 0) offers.claims[wave_index()] = claim;
        for_each_row([&](int i, Row& row) INLINED {
            if (i == claim.place) static_cast<Row&>(offers.best_rows[wave_index()]) = row;
            if (i == k) static_cast<Row&>(offers.top_row) = row;
        });
    }

    // Eliminates column k, which has rotated to the front of the rows. Gives the pivot.
    DEVICE T eliminate(int k) {
        const auto& offers = shared.offers[k % 2];
        const int wave = lane_index() % WAVES;
        const Claim claim = wave * WAVE_SIZE < height ? offers.claims[wave] : Claim{};
        const u32 pivot_row = claim.best_among<WAVES>().place;
        if (thread_index() == 0) shared.pivots[k] = pivot_row;
        const Row& above = offers.best_rows[pivot_row % THREADS / WAVE_SIZE];
        const Divisor<T> divisor = divisor_for(above.at[0]);
        for_each_row([&](int i, Row& row) INLINED {
            if (i == k || i == pivot_row) row = i == k ? above : offers.top_row;
            if (i > k) {
                row.at[0] = divisor.divide(row.at[0]);
                UNROLL for (int j = 1; j < STRIP; j++)
                    if (j < STRIP - k) row.at[j] = fused(-row.at[0], above.at[j], row.at[j]);
            }
            rotate(row.at, 0, STRIP);
        });
        return above.at[0];
    }

    // Where a row was before the strip's swaps. For one below the square, that is in the square or
    // where it is now.
    DEVICE int origin_of(int row) const {
        UNROLL for (int k = STRIP - 1; k >= 0; k--)
            if (k < width) row = before_swap(row, k, shared.pivots[k]);
        return row;
    }

    // Swaps the rows of other columns, and if they are to the right, eliminates in them. Their top
    // rows wait in shared memory, so that the rows below can still read what they replace.
    DEVICE void update(int first, int count) {
        constexpr int COLUMNS_AT_ONCE = THREADS / STRIP;
        const int top = u32(thread_index()) % STRIP, start = u32(thread_index()) / STRIP;
        const int origin = origin_of(top), end = top < width ? count : 0;
        _Pragma("unroll 4") for (int j = start; j < end; j += COLUMNS_AT_ONCE)
            shared.tops[j].at[top] = a(origin, first + j);
        block_barrier();
        if (first > 0) {
            if (thread_index() < count) substitute(shared.tops[thread_index()]);
            block_barrier();
        }
        for (int i = width + thread_index(); i < height; i += THREADS) {
            const int from = origin_of(i);
            if (first > 0) eliminate_in(i, from, first, count);
            else if (from != i) move(i, from, first, count);
        }
        block_barrier();
        for (int j = start; j < end; j += COLUMNS_AT_ONCE)
            a(top, first + j) = shared.tops[j].at[top];
    }

    // Solves with the square's unit lower triangle. A strip with columns to its right is whole.
    DEVICE void substitute(Row& in_shared) const {
        Row column = in_shared;
        UNROLL for (int i = 1; i < STRIP; i++)
            UNROLL for (int k = 0; k < i; k++)
                column.at[i] = fused(-shared.square[i].at[k], column.at[k], column.at[i]);
        in_shared = column;
    }

    DEVICE void eliminate_in(int i, int from, int first, int count) const {
        Row row;
        UNROLL for (int k = 0; k < STRIP; k++) row.at[k] = a(i, k);
        transform(i, from, first, count, [&](T value, int j) INLINED {
            UNROLL for (int k = 0; k < STRIP; k++)
                value = fused(-row.at[k], shared.tops[j].at[k], value);
            return value;
        });
    }

    DEVICE void move(int i, int from, int first, int count) const {
        transform(i, from, first, count, [](T value, int) { return value; });
    }

    // The compiler cannot move a load before a store to the same matrix, so loads go in groups.
    template <class Change>
    DEVICE void transform(int i, int from, int first, int count, Change change) const {
        const T* source = &a(from, first);
        T* target = &a(i, first);
        ROLLED for (int start = 0; start < count; start += IN_FLIGHT) {
            T values[IN_FLIGHT];
            UNROLL for (int j = 0; j < IN_FLIGHT; j++, source += a.leading_dimension)
                values[j] = start + j < count ? *source : T{};
            UNROLL for (int j = 0; j < IN_FLIGHT; j++, target += a.leading_dimension) {
                const T value = change(values[j], start + j);
                if (start + j < count) *target = value;
            }
        }
    }
};

KERNEL(lu_panel, Arguments, job) {
    const i64 member = job.first_block + block_index();
    const auto a = job.a.of(member);
    int info = job.corner == 0 ? 0 : job.info[member];
    for (int first = 0; first < job.width; first += STRIP) {
        const int right = job.width - first, width = smaller(right, STRIP);
        const int corner = job.corner + first;
        Strip strip{{&a(first, first), a.leading_dimension}, job.height - first, width};
        const int first_zero = strip.factor(job.pivoting);
        if (info == 0 && first_zero < width) info = corner + first_zero + 1;
        if (job.pivoting && thread_index() < width) {
            const int pivot = corner + strip.shared.pivots[thread_index()] + 1;
            job.pivots.of(member)[corner + thread_index()] = pivot;
        }
        int column = job.pivoting && first > 0 ? -first : width;
        while (column < right) {
            const int count = smaller((column < 0 ? 0 : right) - column, COLUMNS);
            strip.update(column, count);
            column = column + count == 0 ? width : column + count;
        }
        block_barrier();
    }
    if (thread_index() == 0) job.info[member] = info;
}
