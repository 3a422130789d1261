// Solves small systems, or many at once. A team of lanes takes one system, a strip of rows at a
// time with a row in each lane, so it needs no barrier and a wave may solve several.

struct Arguments {
    Teams teams;
    Systems systems;
};

// Subtracts what `count` columns from `left` on contribute to a row. Lane k of the team offers the
// unknown of the k-th.
template <class Offer>
DEVICE void subtract_columns(T& own, const System& system, i64 row, i64 left, int count,
                             int first_lane, Offer offer) {
    constexpr int IN_FLIGHT = 8;
    for (int first = 0; first < count; first += IN_FLIGHT) {
        const auto run = system.load_left<IN_FLIGHT, 1>(row, left + first);
        UNROLL for (int k = 0; k < IN_FLIGHT; k++) {
            if (first + k >= count) break;
            const T known = shuffle(offer(), first_lane + first + k);
            if (run.has(k)) own = fused(-run.elements[k], known, own);
        }
    }
}

KERNEL(team_substitution, Arguments, job) {
    const Seat seat = job.teams.seat();
    // Every lane must join in the shuffles, so those with no system go through the last one.
    const System system(job.systems, smaller(seat.task, job.teams.tasks - 1));
    const bool has_system = seat.task < job.teams.tasks;
    const int height = job.teams.size(), first_lane = lane_index() - seat.rank;
    for (i64 top = 0; top < system.order(); top += height) {
        const i64 row = top + seat.rank;
        const Divisor<T> diagonal(system.diagonal(row));
        T own = has_system ? system.element_of_x(row) : T{};
        const i64 reached = larger<i64>(top - system.diagonals_below(), 0);
        for (i64 left = reached & -height; left < top; left += height) {
            // This very lane solved for it.
            const T known = has_system ? system.element_of_x(left + seat.rank) : T{};
            subtract_columns(own, system, row, left, height, first_lane, [&] { return known; });
        }
        const int rows = smaller<i64>(system.order() - top, height);
        subtract_columns(own, system, row, top, rows - 1, first_lane,
                         [&] { return diagonal.divide(own); });
        if (has_system && seat.rank < rows) system.set_unknown(row, diagonal.divide(own));
    }
}
