// The kernel of every transform. Each block takes one tile of one pass.
//
// With several passes, the batch is cut into items that depend only on themselves. Each pass then
// follows a few megabytes behind the one before, so what they hand over stays in the last-level
// cache. Blocks draw tickets, and wait only for the work of earlier tickets.

template <int P> DEVICE Tile<P> locate_tile(const PassArguments& pass, u32 number, u32 item) {
    constexpr u32 LINES = Tile<P>::LINES;
    u32 rest = number / u32(pass.line_tiles);
    const u64 first_line = u64(number - rest * u32(pass.line_tiles)) * LINES;
    Position origin = advance({}, pass.lines.step, first_line);
    _Pragma("unroll 1") for (int i = 0; rest != 0; i++) {
        origin = advance(origin, pass.loops[i].step, rest % u32(pass.loops[i].length));
        rest /= u32(pass.loops[i].length);
    }
    if constexpr (PASS_COUNT > 1) {
        const u32 place_in_ring = item % pass.schedule.ring_items;
        origin.input += pass.input.ring_stride * place_in_ring;
        origin.output += pass.output.ring_stride * place_in_ring;
    }
    return {pass, origin, u32(smaller<u64>(LINES, pass.lines.length - first_line))};
}

template <int P> DEVICE void transform_tile(const Tile<P>& tile) {
    using T = Tile<P>;
    if constexpr (T::INPUT_ROUTE == Route::Copied) copy_in(tile);
    if constexpr (T::INPUT_ROUTE == Route::Split) merge_in(tile);

    for_each_constant<T::LAST>([&](auto d) { run_stage<P, decltype(d)::value, Way::Forward>(tile); });
    if constexpr (T::METHOD == Method::Plain) {
        run_stage<P, T::LAST, Way::Forward>(tile);
    } else {
        run_stage<P, T::LAST, Way::Turning>(tile);
        for_each_constant<T::LAST>(
            [&](auto d) { run_stage<P, T::LAST - 1 - decltype(d)::value, Way::Backward>(tile); });
    }

    if constexpr (T::OUTPUT_ROUTE == Route::Copied) copy_out(tile);
    if constexpr (T::OUTPUT_ROUTE == Route::Split) split_out(tile);
}

// What a ticket stands for. Those at the ends of the pipeline, or of an item, stand for nothing.
struct Job {
    static constexpr u32 NONE = PASS_COUNT;
    u32 pass;
    u32 item;
    u32 tile;
};

// Tickets come in rounds, each with a few tiles of every pass.
DEVICE Job job_of(const Arguments& arguments, u32 ticket) {
    const Schedule& schedule = arguments.passes[0].schedule;
    u32 round = ticket / schedule.tickets_per_round, turn = ticket % schedule.tickets_per_round;
    u32 pass = 0;
    for (; turn >= arguments.passes[pass].tickets_per_round; pass++) {
        if (round < schedule.lag_rounds) return {Job::NONE, 0, 0};
        turn -= arguments.passes[pass].tickets_per_round;
        round -= schedule.lag_rounds;
    }
    const PassArguments& own = arguments.passes[pass];
    const u32 item = round / schedule.rounds_per_item;
    const u32 tile = round % schedule.rounds_per_item * own.tickets_per_round + turn;
    if (item >= schedule.items || tile >= own.tiles_per_item) return {Job::NONE, 0, 0};
    return {pass, item, item * own.tiles_per_item + tile};
}

// The first counter gives out the tickets. The others count each item's finished tiles.
DEVICE u32* finished_tiles(const Schedule& schedule, u32 pass, u32 item) {
    constexpr u32 TICKET_LINE = 32;
    return schedule.counters + TICKET_LINE + item * PASS_COUNT + pass;
}

// A later pass waits for its input, and the first one for its place in the ring to be vacated.
DEVICE void wait_until_ready(const Arguments& arguments, Job job) {
    const Schedule& schedule = arguments.passes[0].schedule;
    if (job.pass == Job::NONE || (job.pass == 0 && job.item < schedule.ring_items)) return;
    const u32 pass = job.pass > 0 ? job.pass - 1 : PASS_COUNT - 1;
    const u32 item = job.pass > 0 ? job.item : job.item - schedule.ring_items;
    acquire_at_least(finished_tiles(schedule, pass, item), arguments.passes[pass].tiles_per_item);
}

DEVICE void run_next_job(const Arguments& arguments) {
    const Schedule& schedule = arguments.passes[0].schedule;
    Job& announced = *shared_memory<Job>();
    if (thread_index() == 0) {
        announced = job_of(arguments, draw_ticket(schedule.counters));
        wait_until_ready(arguments, announced);
    }
    block_barrier();
    const Job job = announced;
    if (job.pass == Job::NONE) return;
    block_barrier();

    for_each_constant<PASS_COUNT>([&](auto pass) {
        constexpr int P = decltype(pass)::value;
        if (job.pass == P) transform_tile(locate_tile<P>(arguments.passes[P], job.tile, job.item));
    });
    block_barrier();
    if (thread_index() == 0) release_add(finished_tiles(schedule, job.pass, job.item), 1);
}

KERNEL(transform, Arguments, arguments) {
    const PassArguments& pass = arguments.passes[0];
    if constexpr (PASS_COUNT > 1) run_next_job(arguments);
    else transform_tile(locate_tile<0>(pass, pass.schedule.first_block + block_index(), 0));
}
