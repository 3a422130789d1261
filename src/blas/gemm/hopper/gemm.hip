// The product on Hopper, for 16-bit floats, TF32 and bytes. Blocks stay resident and take task
// after task. The last warps keep a ring of stages filled, GROUPS groups of four warps multiply
// them with wgmma, and results leave while the next task is under way.
//
// Either A or B is wgmma's left operand, of which each group takes 64 rows. How many rows of the
// right one a tile has, its width, is only known at run time. So the host can cut any product into
// tiles that fill the device, without more kernels.

constexpr int MULTIPLYING_WARPS = GROUPS * GROUP_WARPS;

// An operand's tiles as wgmma finds them: by a start, the distance between boxes, the distance
// between groups of eight lines, and the swizzle. Distances are in units of 16 bytes.
template <bool K_MAJOR> struct DescribedTiles {
    static constexpr u32 ADDRESS_MASK = 0x3ffff, SWIZZLE_128 = 1;
    static constexpr u32 BOX = K_MAJOR ? 1 : BOX_BYTES / 16, EIGHT_LINES = 8 * LINE_BYTES / 16;
    static constexpr u32 QUARTER = (K_MAJOR ? LINE_BYTES : BOX_BYTES) / QUARTERS / 16;
    const u32 first;

    DEVICE DescribedTiles(u32 offset, u32 = 0)
        : first(uniform((shared_address(offset) & ADDRESS_MASK) / 16 | BOX << 16)) {}

    DEVICE Described<K_MAJOR> at(const Ring& ring, int quarter) const {
        const u32 stage = ring.stage * (ring.arguments.stage_bytes / 16);
        const u32 start = first + stage + quarter * QUARTER;
        return {bit_cast<u64>(Pack<u32, 2>{{start, EIGHT_LINES | SWIZZLE_128 << 30}})};
    }
};

// wgmma transposes only 16-bit elements. But it takes its left operand from registers too, so TF32
// that does not run along k is read into those.
struct ReadTiles {
    const u32 offset, warp;

    DEVICE Fragment at(const Ring& ring, int quarter) const {
        // Odd lanes read their two values of k in the other order, which avoids bank conflicts.
        const u32 is_odd = lane_index() % 2, k = quarter * 8 + lane_index() % 4;
        Fragment fragment;
        UNROLL for (int half = 0; half < 2; half++) {
            const u32 row = warp * WARP_ROWS + half * 8 + lane_index() / 4;
            const auto read = [&](u32 k) {
                const u32 byte = swizzled(row / TILE_K * TILE_K + k, row % TILE_K * sizeof(u32));
                return *shared_memory<u32>(offset + ring.offset() + byte);
            };
            const u32 first = read(k + 4 * is_odd), second = read(k + 4 * (1 - is_odd));
            fragment[half] = is_odd ? second : first;
            fragment[2 + half] = is_odd ? first : second;
        }
        return fragment;
    }
};

constexpr bool LEFT_IN_REGISTERS = !LEFT_K_MAJOR && is_same<Staged, tf32>;
// wgmma reads on behalf of whole warps, so one lane can release a stage for its warp. Where lanes
// have read what other lanes will overwrite, each arrives for itself.
constexpr int RELEASING_LANES = GATHERS && LEFT_IN_REGISTERS ? WAVE_SIZE : CLUSTER_BLOCKS;
using LeftTiles = Either<LEFT_IN_REGISTERS, ReadTiles, DescribedTiles<LEFT_K_MAJOR>>;
using RightTiles = DescribedTiles<RIGHT_K_MAJOR>;

DEVICE void sum_along_k(Sums& sums, Ring& ring, int steps, Outlet& outlet) {
    const auto release = [](Barrier emptied) {
        if (lane_index() < RELEASING_LANES) emptied.arrive_in(lane_index());
    };
    const LeftTiles left_tiles = {outlet.group * GROUP_ROWS * LINE_BYTES, outlet.warp};
    const RightTiles right_tiles = {ring.arguments.right.offset};
    Barrier previous = {};
    _Pragma("unroll 1") for (int step = 0; step < steps; step++, ring.advance()) {
        ring.filled().await(ring.parity);
        decltype(left_tiles.at(ring, 0)) left[QUARTERS];
        Described<RIGHT_K_MAJOR> right[QUARTERS];
        UNROLL for (int quarter = 0; quarter < QUARTERS; quarter++) {
            left[quarter] = left_tiles.at(ring, quarter);
            right[quarter] = right_tiles.at(ring, quarter);
        }
        start_step<Staged>(sums, ring.arguments.width, step, left, right);
        if constexpr (!LEFT_IN_REGISTERS) {
            await_steps<1>();
            if (step > 0) release(previous);
            previous = ring.emptied();
        }
        outlet.send_next();
        // Registers that feed a product must wait for its end. Meanwhile another group multiplies.
        if constexpr (LEFT_IN_REGISTERS) {
            await_steps<0>();
            wave_barrier();  // one lane releases what all have read
            release(ring.emptied());
        }
    }
    await_steps<0>();
    if (!LEFT_IN_REGISTERS && steps > 0) release(previous);
}

DEVICE void multiply_tiles(const Arguments& arguments, u32 warp) {
    Tasks tasks = {arguments};
    wait_for_earlier_work();
    Outlet outlet = {arguments, warp / GROUP_WARPS, warp % GROUP_WARPS};
    Sums sums;
    for (Ring ring = {arguments}; tasks.remain();) {
        const Task task = tasks.current();
        outlet.prefetch_c(task);
        const int steps = tasks.steps(task);
        sum_along_k(sums, ring, steps, outlet);
        pin(sums);
        if (steps == 0) UNROLL for (Total& sum : sums) sum = 0;
        tasks.advance();
        outlet.take(sums, task, !tasks.remain());
    }
}

EARLY_KERNEL(gemm_hopper, Arguments, arguments) {
    if (thread_index() == THREADS - 1) {
        if constexpr (!GATHERS) prefetch_map(arguments.left_map);
        prefetch_map(arguments.right_map);
        if constexpr (BULK_STORE) prefetch_map(arguments.d_map);
    }
    if (Ring ring = {arguments}; thread_index() < arguments.stages) {
        ring.stage = thread_index();
        ring.filled().set_up(GATHERS ? GROUP_WARPS * WAVE_SIZE + 1 : 2);
        ring.emptied().set_up(MULTIPLYING_WARPS * RELEASING_LANES);
    }
    if constexpr (CLUSTER_BLOCKS > 1) cluster_barrier();
    else block_barrier();

    // Several groups need more than an even share of the registers.
    const u32 warp = uniform(wave_index());
    if (warp < MULTIPLYING_WARPS) {
        if constexpr (GROUPS > 1) take_registers<MULTIPLYING_REGISTERS>();
        multiply_tiles(arguments, warp);
    } else {
        if constexpr (GROUPS > 1) give_registers<LOADING_REGISTERS>();
        if constexpr (GATHERS) gather_tiles(arguments, warp % GROUP_WARPS);
        else if (warp == MULTIPLYING_WARPS) load_tiles<true>(arguments);
        else if (warp == MULTIPLYING_WARPS + 1) load_tiles<false>(arguments);
        if (warp == MULTIPLYING_WARPS) admit_next_kernel();
    }

    // No block may leave while another can still signal its barriers.
    if constexpr (CLUSTER_BLOCKS > 1) cluster_barrier();
}
