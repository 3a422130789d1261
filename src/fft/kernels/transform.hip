// The kernel of every transform. Each block takes one tile of one pass.
//
// With several passes, the batch is cut into items that depend only on themselves. Each pass then
// follows a few megabytes behind the one before, so what they hand over stays in the last-level
// cache. Blocks draw tickets, and wait only for the work of earlier tickets.

// Where a tile's first line is, and how many lines are left from there on.
struct Location {
    Position origin;
    int lines_present;
};

template <int P> DEVICE Location locate(const PassArguments& pass, u32 tile) {
    constexpr u32 LINES = Tile<P>::LINES;
    u32 rest = tile < pass.line_tiles ? 0 : tile / u32(pass.line_tiles);
    const u64 first_line = u64(tile - rest * u32(pass.line_tiles)) * LINES;
    Position origin = advance({}, pass.lines.step, first_line);
    _Pragma("unroll 1") for (int i = 0; rest != 0; i++) {
        origin = advance(origin, pass.loops[i].step, rest % u32(pass.loops[i].length));
        rest /= u32(pass.loops[i].length);
    }
    return {origin, int(smaller<u64>(LINES, pass.lines.length - first_line))};
}

template <int P> using EarlyDigits = IndicesBelow<Tile<P>::LAST>;

template <int P, int... D>
DEVICE void transform_tile(const PassArguments& pass, const Location& location, Indices<D...>) {
    using T = Tile<P>;
    const T tile{pass, location.origin, T::LINES == 1 ? 1 : location.lines_present};
    if constexpr (T::INPUT_ROUTE == Route::Copied) Copy<P>::in(tile);
    if constexpr (T::INPUT_ROUTE == Route::Split) Split<P>::in(tile);

    (Stage<P, D, Way::Forward>::run(tile), ...);
    if constexpr (T::METHOD == Method::Plain) {
        Stage<P, T::LAST, Way::Forward>::run(tile);
    } else {
        Stage<P, T::LAST, Way::Turning>::run(tile);
        (Stage<P, T::LAST - 1 - D, Way::Backward>::run(tile), ...);
    }

    if constexpr (T::OUTPUT_ROUTE == Route::Copied) Copy<P>::out(tile);
    if constexpr (T::OUTPUT_ROUTE == Route::Split) Split<P>::out(tile);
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

// Data that the cache holds whole needs no pipeline, and the kernel is started for each pass.
DEVICE bool is_pipelined(const Schedule& schedule) { return schedule.counters != nullptr; }

DEVICE Job next_job(const Arguments& arguments) {
    const Schedule& schedule = arguments.passes[0].schedule;
    if (is_pipelined(schedule)) return job_of(arguments, draw_ticket(schedule.counters));
    const u32 tile = schedule.first_block + block_index();
    return {schedule.only_pass, tile / arguments.passes[schedule.only_pass].tiles_per_item, tile};
}

// One thread finds the job and its place for the whole block.
DEVICE void announce_job(const Arguments& arguments, Job& job, Location& location) {
    const Schedule& schedule = arguments.passes[0].schedule;
    const Job own = next_job(arguments);
    for_each_constant<PASS_COUNT>([&](auto index) {
        if (own.pass != index.value) return;
        const PassArguments& pass = arguments.passes[index.value];
        Location found = locate<index.value>(pass, own.tile);
        const u32 place_in_ring = own.item % schedule.ring_items;
        found.origin.input += pass.input.ring_stride * place_in_ring;
        found.origin.output += pass.output.ring_stride * place_in_ring;
        if (schedule.last_band_width > 0 && (own.item + 1) % schedule.bands == 0) {
            const int first_line = own.tile % u32(pass.line_tiles) * Tile<index.value>::LINES;
            found.lines_present =
                smaller<int>(found.lines_present, schedule.last_band_width - first_line);
        }
        location = found;
    });
    job = own;
    if (is_pipelined(schedule)) wait_until_ready(arguments, own);
}

template <int... P> DEVICE void run_next_job(const Arguments& arguments, Indices<P...>) {
    const Schedule& schedule = arguments.passes[0].schedule;
    Job& announced_job = *shared_memory<Job>(sizeof(Location));
    Location& announced_location = *shared_memory<Location>();
    if (thread_index() == 0) announce_job(arguments, announced_job, announced_location);
    block_barrier();
    const Job job = announced_job;
    if (job.pass == Job::NONE) return;

    const Location location = announced_location;
    block_barrier();
    const u32 pass = location.lines_present > 0 ? job.pass : Job::NONE;
    ((pass == P ? transform_tile<P>(arguments.passes[P], location, EarlyDigits<P>{}) : void()),
     ...);

    const bool is_awaited =
        job.pass + 1 < PASS_COUNT || job.item + schedule.ring_items < schedule.items;
    if (!is_awaited || !is_pipelined(schedule)) return;
    block_barrier();
    if (thread_index() == 0) release_add(finished_tiles(schedule, job.pass, job.item), 1);
}

KERNEL(transform, Arguments, arguments) {
    const PassArguments& pass = arguments.passes[0];
    const u32 tile = pass.schedule.first_block + block_index();
    if constexpr (PASS_COUNT > 1) run_next_job(arguments, IndicesBelow<PASS_COUNT>{});
    else transform_tile<0>(pass, locate<0>(pass, tile), EarlyDigits<0>{});
}
