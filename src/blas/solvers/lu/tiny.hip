// LU of many matrices of exactly ORDER rows, each read and written once. A team of LANES lanes
// takes MEMBERS matrices, and each lane keeps a row of each in registers. No row ever moves between
// lanes: a swap only changes the positions that two of them will be stored at.

struct Arguments {
    i64 first_block, members;
    Matrix<T> a;
    Array<i32> pivots;
    i32* info;
    i64 pivoting;
};

struct Lane {
    const int index = u32(thread_index()) % LANES;
    int position = index, pivot_of_index = 0, info = 0;
    T row[ORDER];

    // Eliminates column k, which has rotated to the front of the run from FIRST up to END.
    template <int FIRST, int END> DEVICE void eliminate(int k, bool pivoting) {
        const bool competes = position == k || (pivoting && position > k && position < ORDER);
        const u32 own_place = position * WAVE_SIZE + lane_index();
        const Claim claim = competes ? Claim::of(row[FIRST], own_place) : Claim{};
        const u32 place = claim.best_among<LANES>().place;
        const int pivot_lane = place % WAVE_SIZE, pivot_position = place / WAVE_SIZE;
        if (index == k) pivot_of_index = pivot_position + 1;
        position = before_swap(position, k, pivot_position);

        const T pivot = shuffle(row[FIRST], pivot_lane);
        if (pivot == T{} && info == 0) info = k + 1;
        const T multiplier = divisor_for(pivot).divide(row[FIRST]);
        if (position > k) row[FIRST] = multiplier;
        UNROLL for (int j = FIRST + 1; j < ORDER; j++) {
            const bool is_finished = j < END && j - FIRST >= END - k;
            const T above = shuffle(row[j], pivot_lane);
            if (position > k && !is_finished) row[j] = fused(-multiplier, above, row[j]);
        }
        rotate(row, FIRST, END);
    }

    DEVICE void factor(bool pivoting) {
        for_each_constant<divide_up(ORDER, RUN)>([&](auto run) INLINED {
            constexpr int FIRST = decltype(run)::value * RUN, END = smaller(FIRST + RUN, ORDER);
            ROLLED for (int k = FIRST; k < END; k++) eliminate<FIRST, END>(k, pivoting);
        });
    }

    DEVICE void load(MatrixView<T> a, bool has_row) {
        UNROLL for (int j = 0; j < ORDER; j++) row[j] = has_row ? a(index, j) : convert<T>(1);
    }

    DEVICE void store(MatrixView<T> a, const Arguments& job, i64 member) const {
        UNROLL for (int j = 0; j < ORDER; j++) a(position, j) = row[j];
        if (job.pivoting) job.pivots.of(member)[index] = pivot_of_index;
        if (index == 0) job.info[member] = info;
    }
};

KERNEL(lu_tiny, Arguments, job) {
    constexpr int TEAMS = THREADS / LANES;
    const i64 first = (job.first_block + block_index()) * TEAMS * MEMBERS + thread_index() / LANES;
    Lane lanes[MEMBERS];
    MatrixView<T> matrices[MEMBERS];
    const auto has_row = [&](int m) INLINED {
        return lanes[m].index < ORDER && first + m * TEAMS < job.members;
    };
    UNROLL for (int m = 0; m < MEMBERS; m++)
        matrices[m] = job.a.of(smaller(first + m * TEAMS, job.members - 1));
    UNROLL for (int m = 0; m < MEMBERS; m++) lanes[m].load(matrices[m], has_row(m));
    UNROLL for (int m = 0; m < MEMBERS; m++) {
        lanes[m].factor(job.pivoting);
        if (has_row(m)) lanes[m].store(matrices[m], job, first + m * TEAMS);
    }
}
