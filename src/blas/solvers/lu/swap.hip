// Applies a run of pivots' row swaps to some columns, SWAPS at a time. Those touch at most
// 2 * SWAPS rows, and a team has a thread for each. The thread follows its row back through the
// swaps, and then moves it in one step, so that no swap waits for the one before it.

constexpr int TEAM = 2 * SWAPS;

struct Arguments {
    i64 first_block, columns, members;
    Matrix<T> a;
    Array<const i32> pivots;
    i32 first, count;
    i64 backwards;
};

KERNEL(swap_rows, Arguments, job) {
    const u64 team = ((job.first_block + block_index()) * THREADS + thread_index()) / TEAM;
    const u64 teams_per_member = divide_up<u64>(job.columns, COLUMNS);
    const i64 member = smaller<i64>(team / teams_per_member, job.members - 1);
    // For a team past the end of the batch, this is past the last column.
    const i64 first_column = (team - member * teams_per_member) * COLUMNS;
    const auto a = job.a.of(member);
    const i32* pivots = job.pivots.of(member);
    const int own_step = u32(thread_index()) % SWAPS;
    const auto swapped_at = [&](int step) {
        return job.first + (job.backwards ? job.count - 1 - step : step);
    };

    for (int done = 0; done < job.count; done += SWAPS) {
        const int steps = smaller(job.count - done, SWAPS);
        const int own = swapped_at(done + smaller(own_step, steps - 1));
        const int row = u32(thread_index()) % TEAM < SWAPS ? own : pivots[own] - 1;
        int origin = row;
        UNROLL for (int step = SWAPS - 1; step >= 0; step--) {
            const int swapped = swapped_at(done + step);
            if (step < steps) origin = before_swap(origin, swapped, pivots[swapped] - 1);
        }
        const i64 columns = origin != row && own_step < steps ? job.columns - first_column : 0;
        T values[COLUMNS];
        UNROLL for (int j = 0; j < COLUMNS; j++)
            if (j < columns) values[j] = a(origin, first_column + j);
        block_barrier();
        UNROLL for (int j = 0; j < COLUMNS; j++)
            if (j < columns) a(row, first_column + j) = values[j];
        block_barrier();
    }
}
