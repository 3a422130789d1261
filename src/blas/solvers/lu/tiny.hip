// LU of many matrices of exactly ORDER rows, each read and written once. A team of LANES lanes
// takes a matrix, and each lane keeps one row in registers. No row ever moves between lanes: a swap
// only changes the positions that two of them will be stored at.

struct Arguments {
    i64 first_block, members;
    Matrix<T> a;
    Array<i32> pivots;
    i32* info;
    i64 pivoting;
};

KERNEL(lu_tiny, Arguments, job) {
    const i64 team = ((job.first_block + block_index()) * THREADS + thread_index()) / LANES;
    const i64 member = smaller(team, job.members - 1);
    const int lane = u32(thread_index()) % LANES;
    const bool has_row = lane < ORDER && team == member;
    const auto a = job.a.of(member);
    T row[ORDER];
    UNROLL for (int j = 0; j < ORDER; j++) row[j] = has_row ? a(lane, j) : convert<T>(1);

    int position = lane, own_pivot = 0, info = 0;
    UNROLL for (int k = 0; k < ORDER; k++) {
        const bool competes = position == k || (job.pivoting && position > k && position < ORDER);
        const u32 own_place = position * WAVE_SIZE + lane_index();
        const Claim claim = competes ? Claim::of(row[k], own_place) : Claim{};
        const u32 place = claim.best_among<LANES>().place;
        const int pivot_lane = place % WAVE_SIZE, pivot_position = place / WAVE_SIZE;
        if (lane == k) own_pivot = pivot_position + 1;
        position = before_swap(position, k, pivot_position);

        const T pivot = shuffle(row[k], pivot_lane);
        if (pivot == T{} && info == 0) info = k + 1;
        const T multiplier = divisor_for(pivot).divide(row[k]);
        if (position > k) row[k] = multiplier;
        UNROLL for (int j = k + 1; j < ORDER; j++) {
            const T above = shuffle(row[j], pivot_lane);
            if (position > k) row[j] = fused(-multiplier, above, row[j]);
        }
    }

    if (!has_row) return;
    UNROLL for (int j = 0; j < ORDER; j++) a(position, j) = row[j];
    if (job.pivoting) job.pivots.of(member)[lane] = own_pivot;
    if (lane == 0) job.info[member] = info;
}
