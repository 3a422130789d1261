// Solves with, or multiplies by, a lower triangle of up to ORDER rows. The host's views turn every
// side, triangle and transposition into that one case, with the vectors as columns.
//
// A GROUP of threads keeps one member's triangle in shared memory. Within it, a team of LANES lanes
// keeps VECTORS vectors in registers, row i in slot i / LANES of lane i % LANES. So the triangle's
// columns are applied one after another with a shuffle each, and with no barrier.
//
// A smaller triangle starts at `first_row`, since the columns that it then skips are the longest.

constexpr int SLOTS = ORDER / LANES, TEAMS = GROUP / LANES;

struct Arguments {
    i64 first_block, vectors, members;
    Scalar<T> alpha;
    View<const T> triangle, from;
    View<T> to;
    i32 first_row, conjugates, has_unit_diagonal, is_stored_by_rows;
};

struct Place {
    int row, column;
    const T* address;
};

// The order in which a group loads a triangle. It pairs each long line with a short one, which it
// walks from the far corner. So no thread is idle, and neighbours read neighbours in memory.
struct Folding {
    static constexpr int LAST = ORDER - 1;
    static_assert(GROUP % ORDER == 0);

    const bool by_rows;
    const T* const corner;
    const i64 to_far_corner, along_step, line_step;

    DEVICE Folding(View<const T>::Member triangle, bool by_rows)
        : by_rows(by_rows), corner(&triangle(0, 0)),
          to_far_corner(LAST * (triangle.down + triangle.across)),
          along_step(by_rows ? triangle.across : triangle.down),
          line_step(by_rows ? triangle.down : triangle.across) {}

    DEVICE Place place(u32 rank, int step) const {
        const int along = rank % ORDER, line = rank / ORDER + step * (GROUP / ORDER);
        const int row = by_rows ? line : along, column = by_rows ? along : line;
        const i64 offset = along * along_step + line * line_step;
        if ((along < line) == by_rows) return {row, column, corner + offset};
        return {LAST - row, LAST - column, corner + (to_far_corner - offset)};
    }
};

// For a solve, the elements off the diagonal are negated.
struct SharedTriangle {
    T* const elements = shared_memory<T>() + thread_index() / GROUP * TRIANGLE_ELEMENTS;

    // A column leaves out the slots above its diagonal. Its length is odd, to vary the banks.
    DEVICE T& operator()(int row, int slot, int lane) const {
        const int top = slot * LANES, earlier_slots = top * (ORDER + 1) - top * (top - LANES) / 2;
        return elements[earlier_slots + lane * (ORDER + 1 - top) + row - top];
    }
    DEVICE T& operator()(u32 row, u32 column) const {
        return (*this)(row, column / LANES, column % LANES);
    }

    DEVICE void load(const Arguments& job, i64 member) const {
        constexpr int STEPS = ORDER * ORDER / 2 / GROUP;
        constexpr int IN_FLIGHT = smaller(STEPS, MOST_IN_FLIGHT);
        const auto triangle = job.triangle.of(member);
        const u32 rank = u32(thread_index()) % GROUP;
        const auto taken = [&](T stored) { return job.conjugates ? conjugate(stored) : stored; };
        const bool has_diagonal = rank >= job.first_row && rank < ORDER && !job.has_unit_diagonal;
        const T diagonal = has_diagonal ? triangle(rank, rank) : convert<T>(1);
        const Folding folding(triangle, job.is_stored_by_rows);
        ROLLED for (int first = 0; first < STEPS; first += IN_FLIGHT) {
            T values[IN_FLIGHT];
            UNROLL for (int i = 0; i < IN_FLIGHT; i++) {
                const Place at = folding.place(rank, first + i);
                const bool is_stored = at.column >= job.first_row && at.column < at.row;
                values[i] = is_stored ? *at.address : T{};
            }
            UNROLL for (int i = 0; i < IN_FLIGHT; i++) {
                const Place at = folding.place(rank, first + i);
                if (at.column < at.row)
                    (*this)(at.row, at.column) = taken(SOLVES ? -values[i] : values[i]);
            }
        }
        if (rank < ORDER) (*this)(rank, rank) = taken(diagonal);
    }
};

struct Vectors {
    const int lane = u32(thread_index()) % LANES;
    T x[SLOTS][VECTORS] = {};

    // Calls `body` with each register, and its element of the view.
    template <class Member, class Body>
    DEVICE void pair_with(const Member view, const Arguments& job, i64 first_vector, Body body) {
        UNROLL for (int v = 0; v < VECTORS; v++) {
            const i64 vector = first_vector + v * TEAMS;
            const int skipped = vector < job.vectors ? job.first_row - lane : ORDER;
            auto* element = &view(lane, vector);
            UNROLL for (int slot = 0; slot < SLOTS; slot++, element += LANES * view.down)
                if (slot * LANES >= skipped) body(x[slot][v], *element);
        }
    }

    DEVICE void scale(T alpha) {
        UNROLL for (int slot = 0; slot < SLOTS; slot++)
            UNROLL for (int v = 0; v < VECTORS; v++) x[slot][v] = alpha * x[slot][v];
    }

    // Applies the columns whose diagonal elements belong to SLOT. A solve takes each column's
    // factor as the earlier columns have left it, and a product takes it as it was.
    template <int SLOT> DEVICE void apply(const SharedTriangle& triangle, int first_row) {
        constexpr int TOP = SLOT * LANES;
        const T own_diagonal = triangle(TOP + lane, SLOT, lane);
        const Divisor<T> divisor(own_diagonal);
        T original[VECTORS];
        UNROLL for (int v = 0; v < VECTORS; v++) {
            original[v] = x[SLOT][v];
            if (!SOLVES) x[SLOT][v] = own_diagonal * original[v];
        }
        const auto apply_column = [&](int owner) INLINED {
            T factors[VECTORS];
            UNROLL for (int v = 0; v < VECTORS; v++) {
                const T offered = SOLVES ? divisor.divide(x[SLOT][v]) : original[v];
                factors[v] = shuffle(offered, lane_index() - lane + owner);
            }
            UNROLL for (int slot = SLOT; slot < SLOTS; slot++) {
                if (slot == SLOT && lane <= owner) continue;
                const T element = triangle(slot * LANES + lane, SLOT, owner);
                UNROLL for (int v = 0; v < VECTORS; v++)
                    x[slot][v] = fused(element, factors[v], x[slot][v]);
            }
        };
        ROLLED for (int run = larger(first_row - TOP, 0) / RUN * RUN; run < LANES; run += RUN)
            UNROLL for (int step = 0; step < RUN; step++) apply_column(run + step);
        UNROLL for (int v = 0; v < VECTORS; v++)
            if (SOLVES) x[SLOT][v] = divisor.divide(x[SLOT][v]);
    }
};

KERNEL(triangular_leaf, Arguments, job) {
    const u64 group = ((job.first_block + block_index()) * THREADS + thread_index()) / u64(GROUP);
    const u64 groups_per_member = divide_up<u64>(job.vectors, TEAMS * VECTORS);
    const i64 member = smaller<i64>(group / groups_per_member, job.members - 1);
    // For a group past the end of the batch, this is past the last vector.
    const i64 first_vector = (group - member * groups_per_member) * (TEAMS * VECTORS) +
                             u32(thread_index()) % GROUP / LANES;

    Vectors vectors;
    const T alpha = job.alpha.of(0);
    if (!(alpha == T{})) {
        vectors.pair_with(job.from.of(member), job, first_vector, [](T& x, T from) { x = from; });
        const SharedTriangle triangle;
        triangle.load(job, member);
        if (!(alpha == convert<T>(1))) vectors.scale(alpha);
        if (GROUP <= WAVE_SIZE) wave_barrier();
        else block_barrier();
        if (GROUP > WAVE_SIZE && first_vector - lane_index() / LANES >= job.vectors) return;
        for_each_constant<SLOTS>([&](auto step) INLINED {
            constexpr int SLOT = SOLVES ? decltype(step)::value : SLOTS - 1 - decltype(step)::value;
            if ((SLOT + 1) * LANES > job.first_row) vectors.apply<SLOT>(triangle, job.first_row);
        });
    }
    vectors.pair_with(job.to.of(member), job, first_vector, [](T x, T& to) { to = x; });
}
