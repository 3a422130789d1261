// The kernel of every transform. Each block takes one tile of one pass.
//
// With several passes, the batch is cut into items that depend only on themselves. Each pass then
// follows a few megabytes behind the one before, so what they hand over stays in the last-level
// cache. Blocks draw tickets, and wait only for the work of earlier tickets. Data that the cache
// holds whole needs none of that, and the same kernel is started for each pass.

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

// The first counter gives out the tickets, and has a cache line to itself.
constexpr u32 TICKET_LINE = 32;

DEVICE u32* finished_tiles(const Schedule& schedule, u32 pass, u32 item) {
    return schedule.counters + TICKET_LINE + item * PASS_COUNT + pass;
}

// A later pass waits for its input, and the first one for its place in the ring to be vacated.
DEVICE void wait_until_ready(const Arguments& arguments, Job job) {
    const Schedule& schedule = arguments.passes[0].schedule;
    if (job.pass == 0 && job.item < schedule.ring_items) return;
    const u32 pass = job.pass > 0 ? job.pass - 1 : PASS_COUNT - 1;
    const u32 item = job.pass > 0 ? job.item : job.item - schedule.ring_items;
    acquire_at_least(finished_tiles(schedule, pass, item), arguments.passes[pass].tiles_per_item);
}

// The last band of columns may be narrow, and some of its tiles empty.
DEVICE Location locate_in_bands(const Schedule& schedule, const PassArguments& pass, u32 tile) {
    Location location = locate(pass, tile);
    if (schedule.last_band_width > 0 && (tile / pass.tiles_per_item + 1) % schedule.bands == 0) {
        const int left = schedule.last_band_width - tile % pass.line_tiles * pass.tile_lines;
        location.lines_present = smaller(location.lines_present, left);
    }
    return location;
}

struct Assignment {
    Location location;
    Job job;
};

DEVICE Assignment draw_assignment(const Arguments& arguments) {
    const Schedule& schedule = arguments.passes[0].schedule;
    const Job job = job_of(arguments, draw_ticket(schedule.counters));
    if (job.pass == Job::NONE) return {{}, job};
    const PassArguments& pass = arguments.passes[job.pass];
    Location location = locate_in_bands(schedule, pass, job.tile);
    const u32 place_in_ring = job.item % schedule.ring_items;
    location.origin.input += pass.input.ring_stride * place_in_ring;
    location.origin.output += pass.output.ring_stride * place_in_ring;
    wait_until_ready(arguments, job);
    return {location, job};
}

DEVICE Assignment next_assignment(const Arguments& arguments) {
    const Schedule& schedule = arguments.passes[0].schedule;
    if (schedule.mode == Mode::OnePass) {
        const u32 pass = schedule.only_pass, tile = schedule.first_block + block_index();
        return {locate_in_bands(schedule, arguments.passes[pass], tile), {pass, 0, tile}};
    }
    // One thread draws for the whole block, and tells it through the memory of the tile.
    Assignment& announced = *shared_memory<Assignment>();
    if (thread_index() == 0) announced = draw_assignment(arguments);
    block_barrier();
    const Assignment assignment = announced;
    block_barrier();
    return assignment;
}

template <int... P> DEVICE void run_next_job(const Arguments& arguments, Indices<P...>) {
    const Schedule& schedule = arguments.passes[0].schedule;
    const auto [location, job] = next_assignment(arguments);
    if (job.pass == Job::NONE) return;
    const u32 pass = location.lines_present > 0 ? job.pass : Job::NONE;
    ((pass == P ? transform_tile<P>(arguments.passes[P], location, EarlyDigits<P>{}) : void()),
     ...);

    const bool is_awaited =
        job.pass + 1 < PASS_COUNT || job.item + schedule.ring_items < schedule.items;
    if (schedule.mode == Mode::OnePass || !is_awaited) return;
    block_barrier();
    if (thread_index() == 0) release_add(finished_tiles(schedule, job.pass, job.item), 1);
}

// A kernel follows a kernel sooner than it follows the runtime's own fill.
DEVICE void clear_counters(const Schedule& schedule) {
    const u64 counter = u64(schedule.first_block + block_index()) * THREADS + thread_index();
    if (counter < TICKET_LINE + u64(schedule.items) * PASS_COUNT) schedule.counters[counter] = 0;
}

template <int P> DEVICE void run_only_pass(const PassArguments& pass) {
    const u32 tile = (pass.schedule.first_block + block_index()) / CLUSTER_BLOCKS;
    if constexpr (PASSES[P].is_in_registers)
        transform_in_registers<P>(pass, locate(pass, tile), EarlyDigits<P>{});
    else transform_tile<P>(pass, locate(pass, tile), EarlyDigits<P>{});
}

KERNEL(transform, Arguments, arguments) {
    const PassArguments& pass = arguments.passes[0];
    if constexpr (PASS_COUNT == 1) run_only_pass<0>(pass);
    else if (pass.schedule.mode == Mode::Clear) clear_counters(pass.schedule);
    else run_next_job(arguments, IndicesBelow<PASS_COUNT>{});
}
