// Solves systems that have no more rows than a wave has lanes. A team takes one system, with a row
// in each lane, so a wave may solve several.

struct Arguments {
    Teams teams;
    Systems systems;
};

KERNEL(small_substitution, Arguments, job) {
    constexpr int IN_FLIGHT = 8;
    const Seat seat = job.teams.seat();
    // Every lane must join in the shuffles, so those with no system repeat the last one.
    const System system(job.systems, smaller(seat.task, job.teams.tasks - 1));
    const int row = seat.rank, order = system.order(), first_lane = lane_index() - row;
    const bool has_row = seat.task < job.teams.tasks && row < order;
    const Divisor<T> diagonal(system.diagonal(row));
    T own = has_row ? system.right_side(row) : T{};
    for (int first = 0; first < order - 1; first += IN_FLIGHT) {
        const auto elements = system.load_left<IN_FLIGHT, 1>(row, first);
        UNROLL for (int k = 0; k < IN_FLIGHT; k++) {
            if (first + k >= order - 1) break;
            const T element = conjugate_if(job.systems.conjugates, elements[k]);
            const T known = shuffle(diagonal.divide(own), first_lane + first + k);
            if (row > first + k) own = fused(-element, known, own);
        }
    }
    if (has_row) system.unknown(row) = diagonal.divide(own);
}
