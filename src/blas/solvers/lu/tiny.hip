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
};

KERNEL(lu_tiny, Arguments, job) {
    const i64 team = ((job.first_block + block_index()) * THREADS + thread_index()) / LANES;
    const i64 member = smaller(team, job.members - 1);
    const auto a = job.a.of(member);
    Lane lane;
    const bool has_row = lane.index < ORDER && team == member;
    UNROLL for (int j = 0; j < ORDER; j++) lane.row[j] = has_row ? a(lane.index, j) : convert<T>(1);

    for_each_constant<divide_up(ORDER, RUN)>([&](auto run) {
        constexpr int FIRST = decltype(run)::value * RUN, END = smaller(FIRST + RUN, ORDER);
        _Pragma("unroll 1") for (int k = FIRST; k < END; k++)
            lane.eliminate<FIRST, END>(k, job.pivoting);
    });

    if (!has_row) return;
    UNROLL for (int j = 0; j < ORDER; j++) a(lane.position, j) = lane.row[j];
    if (job.pivoting) job.pivots.of(member)[lane.index] = lane.pivot_of_index;
    if (lane.index == 0) job.info[member] = lane.info;
}
