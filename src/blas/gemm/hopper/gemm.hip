// The product on Hopper, for 16-bit floats, TF32 and bytes. Blocks stay resident and take task
// after task. The last warps keep a ring of stages filled, GROUPS groups of four warps multiply
// them with wgmma, and results leave while the next task is under way.
//
// Either A or B is wgmma's left operand, of which each group takes 64 rows. How many rows of the
// right one a tile has, its width, is only known at run time. So the host can cut any product into
// tiles that fill the device, with few kernels.

// One lane releases a stage for its warp, in each block of the cluster. But racecheck orders only
// the threads that arrive, so where threads both write and read a stage, all of them do.
constexpr int RELEASING_LANES = GATHERS && LEFT_IN_REGISTERS ? WAVE_SIZE : CLUSTER_BLOCKS;

DEVICE void release(Barrier emptied) {
    if constexpr (LEFT_IN_REGISTERS) wave_barrier();  // all have read
    if (lane_index() < RELEASING_LANES) emptied.arrive_in(lane_index());
}

// What a group multiplies.
struct Operands {
    LeftTiles left;
    const RightTiles right;
    const Width width;
};

// Takes so many steps, and meanwhile sends all the results that wait: a parcel after each step.
DEVICE void sum_along_k(Ring& ring, const Operands& operands, int steps, Outlet& outlet) {
    const auto& [left, right, width] = operands;
    Barrier previous = {};
    int step = 0;
    NO_UNROLL do {
        const int pause = outlet.is_busy() ? smaller(step + 1, steps) : steps;
        NO_UNROLL for (; step < pause; step++, ring.advance()) {
            ring.filled().await(ring.parity);
            start_step<Staged>(width, step, left.at(ring), right.at(ring));
            if constexpr (!LEFT_IN_REGISTERS) await_steps<1>();
            if (step > 0) release(previous);
            previous = ring.emptied();
        }
        if (outlet.is_busy()) outlet.send_next();
    } while (step < steps || outlet.is_busy());
    await_steps<0>();
    if (steps > 0) release(previous);
}

// Each turn ends by handing the outlet a round of results. One that has no task only sends those of
// the turn before: when the sums hold more rounds, and at the very end.
DEVICE void multiply_tiles(const Arguments& arguments, u32 warp) {
    Tasks tasks = {arguments};
    Ring ring = {arguments};
    Outlet outlet = {arguments, warp / GROUP_WARPS, warp % GROUP_WARPS};
    Operands operands = {{outlet.group * GROUP_ROWS * LINE_BYTES, outlet.warp},
                         {arguments.feeds[RIGHT].offset},
                         Width(arguments.width)};
    while (true) {
        const bool has_task = !outlet.has_more_rounds() && tasks.advance();
        const Task task = tasks.current();
        int steps = 0;
        if (has_task) {
            if (tasks.is_first()) wait_for_earlier_work();
            outlet.prefetch_c(task);
            outlet.prefetch_edges(task);
            const Range range(arguments, task);
            operands.left.begin(arguments, task, range);
            steps = range.steps();
        }
        sum_along_k(ring, operands, steps, outlet);
        if (has_task && steps == 0) clear_sums();
        if (has_task) outlet.begin(task);
        else if (!outlet.has_more_rounds()) break;
        outlet.hold_round();
    }
    outlet.finish();
}

EARLY_KERNEL(gemm_hopper, Arguments, arguments) {
    declare_sums();
    if (thread_index() == THREADS - 1) {
        if constexpr (!GATHERS) prefetch_maps(arguments, LEFT);
        if constexpr (!GATHERS_RIGHT) prefetch_maps(arguments, RIGHT);
        if constexpr (BULK_STORE) prefetch_map(arguments.d_map);
    }
    if (Ring ring = {arguments}; thread_index() < arguments.stages) {
        ring.stage = thread_index();
        ring.filled().set_up(GATHERS ? GATHERING_THREADS + !GATHERS_RIGHT : 2);
        if constexpr (SHIFTS) ring.gathered().set_up(GATHERING_THREADS);
        ring.emptied().set_up(MULTIPLYING_WARPS * RELEASING_LANES);
    }
    if constexpr (CLUSTER_BLOCKS > 1) cluster_barrier();
    else block_barrier();

    // In most blocks the sums need more than an even share of the registers.
    constexpr bool MOVES_REGISTERS = LOADING_REGISTERS != 0;
    const u32 warp = uniform(wave_index());
    if (warp < MULTIPLYING_WARPS) {
        if constexpr (MOVES_REGISTERS) take_registers<MULTIPLYING_REGISTERS>();
        multiply_tiles(arguments, warp);
    } else {
        if constexpr (MOVES_REGISTERS) give_registers<LOADING_REGISTERS>();
        const u32 loader = warp - MULTIPLYING_WARPS;
        if (SHIFTS && loader >= GATHERING_WARPS) shift_tiles(arguments, loader - GATHERING_WARPS);
        else if (GATHERS) gather_tiles(arguments, loader);
        else if (loader <= RIGHT) load_tiles(arguments, Side(loader));
    }
}
