// The product on Hopper, for 16-bit floats, TF32 and bytes. Blocks stay resident and take job after
// job. One thread keeps the copy engine filling a ring of STAGES tiles; groups of four warps
// multiply them with wgmma; and results leave through the copy engine while the next job starts.
// The blocks of a cluster lie side by side, and each fetches its share of their A for all.
//
// Tiles are made of boxes of 64 lines of 128 bytes, in the engine's 128-byte swizzle. wgmma
// computes the transpose of C, so that a lane's neighbouring sums are neighbours in memory: each
// group of warps has 64 columns and all TILE_M rows.

constexpr int LINE_BYTES = 128, BOX_LINES = 64, BOX_BYTES = BOX_LINES * LINE_BYTES;
constexpr int TILE_K = LINE_BYTES / sizeof(Staged);
constexpr int BOXES_A = TILE_M / BOX_LINES, BOXES_B = TILE_N / BOX_LINES;
constexpr int STAGE_BYTES = (BOXES_A + BOXES_B) * BOX_BYTES;
constexpr int WARP_COLUMNS = 16, MULTIPLYING_WARPS = TILE_N / WARP_COLUMNS;
// An outbox holds 128 bytes of each of a warp's columns.
constexpr int OUTBOX_ROWS = LINE_BYTES / sizeof(Output), OUTBOX_BYTES = WARP_COLUMNS * LINE_BYTES;
constexpr int OUTBOXES_AT = STAGES * STAGE_BYTES;
constexpr int BARRIERS_AT = OUTBOXES_AT + MULTIPLYING_WARPS * OUTBOXES * OUTBOX_BYTES;
// The largest tile needs more than an even share of the registers. Only a whole group of warps can
// give up its own, so there the loading thread has one.
constexpr bool TRADES_REGISTERS = THREADS == (MULTIPLYING_WARPS + 4) * WAVE_SIZE;

struct Arguments {
    TensorMap a, b, d;
    Destination to;
    Schedule schedule;
    u32 jobs, clusters;
    i32 a_is_batched, b_is_batched;
    i32 loaded_bytes;  // in a step: the boxes of a thin operand have only the lines that it has
};

DEVICE Barrier barrier(u32 index) {
    return {shared_address(shared_memory<u64>(BARRIERS_AT) + index)};
}

// A place in the ring of stages.
struct Ring {
    u32 stage = 0, parity = 0;

    DEVICE u32 tile() const { return shared_address(shared_memory<u8>()) + stage * STAGE_BYTES; }
    DEVICE Barrier filled() const { return barrier(stage); }
    DEVICE Barrier emptied() const { return barrier(STAGES + stage); }
    DEVICE void advance() {
        if (++stage < STAGES) return;
        stage = 0;
        parity ^= 1;
    }
};

// Calls body(job, steps along k) for each of this block's jobs.
template <class Body> DEVICE void for_each_job(const Arguments& arguments, Body&& body) {
    const u32 cluster = block_index() / CLUSTER_BLOCKS;
    for (u32 index = cluster; index < arguments.jobs; index += arguments.clusters) {
        Job<u32> job(arguments.schedule, index, TILE_M, TILE_N * CLUSTER_BLOCKS);
        job.column += block_index() % CLUSTER_BLOCKS * TILE_N;
        const bool multiplies = !is_zero(arguments.to.alpha.of(job.member));
        body(job, multiplies ? divide_up<int>(job.end_k - job.first_k, TILE_K) : 0);
    }
}

template <bool K_MAJOR, int BOXES, int BLOCKS>
DEVICE void load_tile(u32 tile, const TensorMap& map, int first_row, int k, int member,
                      Barrier filled) {
    UNROLL for (int share = 0; share < BOXES / BLOCKS; share++) {
        const int box = share * BLOCKS + block_index() % BLOCKS, row = first_row + box * BOX_LINES;
        load_box<BLOCKS>(tile + box * BOX_BYTES, map, K_MAJOR ? k : row, K_MAJOR ? row : k, member,
                         filled);
    }
}

DEVICE void load_tiles(const Arguments& arguments) {
    Ring ring;
    for_each_job(arguments, [&](const Job<u32>& job, int steps) {
        const int member_a = arguments.a_is_batched ? job.member : 0;
        const int member_b = arguments.b_is_batched ? job.member : 0;
        _Pragma("unroll 1") for (int step = 0; step < steps; step++, ring.advance()) {
            const int k = job.first_k + step * TILE_K;
            ring.emptied().await(ring.parity ^ 1);
            ring.filled().arrive_expecting(arguments.loaded_bytes);
            const u32 tile_a = ring.tile(), tile_b = tile_a + BOXES_A * BOX_BYTES;
            load_tile<A_K_MAJOR, BOXES_A, CLUSTER_BLOCKS>(
                tile_a, arguments.a, job.row, k, member_a, ring.filled());
            load_tile<B_K_MAJOR, BOXES_B, 1>(
                tile_b, arguments.b, job.column, k, member_b, ring.filled());
        }
    });
}

// How wgmma finds a quarter of a tile's k: its start, the distance between boxes, the distance
// between groups of eight lines, and the swizzle. Distances are in units of 16 bytes.
template <bool K_MAJOR> DEVICE u64 describe(u32 tile, int quarter) {
    constexpr u64 ADDRESS_MASK = 0x3ffff, SWIZZLE_128 = 1;
    constexpr u64 BOX = K_MAJOR ? 1 : BOX_BYTES / 16, EIGHT_LINES = 8 * LINE_BYTES / 16;
    constexpr int QUARTER = (K_MAJOR ? LINE_BYTES : BOX_BYTES) / 4 / 16;
    const u32 start = (tile & ADDRESS_MASK) / 16 + quarter * QUARTER;
    return start | BOX << 16 | EIGHT_LINES << 32 | SWIZZLE_128 << 62;
}

using Sums = Total[TILE_M / 2];

DEVICE void sum_along_k(Sums& sums, Ring& ring, int steps, u32 warp) {
    const auto release = [](Barrier emptied) {
        if (lane_index() < CLUSTER_BLOCKS) emptied.arrive_in(lane_index());
    };
    Barrier previous = {};
    pin(sums);
    _Pragma("unroll 1") for (int step = 0; step < steps; step++, ring.advance()) {
        const u32 tile_a = ring.tile(), tile_b = tile_a + (BOXES_A + warp / 4) * BOX_BYTES;
        ring.filled().await(ring.parity);
        open_products();
        UNROLL for (int quarter = 0; quarter < 4; quarter++)
            start_product<Staged, B_K_MAJOR, A_K_MAJOR>(sums, describe<B_K_MAJOR>(tile_b, quarter),
                                                        describe<A_K_MAJOR>(tile_a, quarter));
        close_products();
        await_products<1>();
        if (step > 0) release(previous);
        previous = ring.emptied();
    }
    await_products<0>();
    pin(sums);
    if (steps > 0) release(previous);
}

// A warp's results on their way out. Without BULK_STORE, C is not as the copy engine needs it.
struct Outlet {
    static constexpr int WIDTH = BULK_STORE ? 2 : 1;
    static constexpr int OUTBOX_SUMS = OUTBOX_ROWS / 2;
    using Window = Writer<TILE_M, WARP_COLUMNS>;
    using Results = Total[OUTBOX_SUMS];

    const Arguments& arguments;
    const u32 warp;
    u32 next_outbox = 0;

    // Where this lane's sum i lies in the warp's results.
    static DEVICE int row_of(int i) { return i / 4 * 8 + lane_index() % 4 * 2 + i % 2; }
    static DEVICE int column_of(int i) { return i / 2 % 2 * 8 + lane_index() / 4; }

    static DEVICE Output* place(u8* outbox, u32 row, u32 column) {
        const u32 byte = row * sizeof(Output) ^ column % 8 * 16;
        return reinterpret_cast<Output*>(outbox + column * LINE_BYTES + byte);
    }

    DEVICE u32 first_column(const Job<u32>& job) const { return job.column + warp * WARP_COLUMNS; }
    DEVICE Window window(const Job<u32>& job) const {
        return {arguments.to, job.member, job.row, first_column(job), job.split};
    }

    DEVICE void write(const Sums& sums, const Job<u32>& job) {
        const Window writer = window(job);
        UNROLL for (int top = 0; top < TILE_M; top += OUTBOX_ROWS) {
            if (top >= writer.rows || writer.columns <= 0) break;
            Results results;
            UNROLL for (int i = 0; i < OUTBOX_SUMS; i++)
                results[i] = writer.alpha * sums[top / 2 + i];
            if (!is_zero(writer.beta)) add_old(results, writer, top);
            u8* outbox = fill_outbox(results);
            if constexpr (BULK_STORE) {
                const int matrix = job.member * arguments.schedule.splits + job.split;
                if (is_elected())
                    store_box(arguments.d, job.row + top, first_column(job), matrix, outbox);
            } else {
                copy_out(outbox, writer, top);
            }
        }
    }

    static DEVICE void add_old(Results& results, const Window& writer, int top) {
        UNROLL for (int i = 0; i < OUTBOX_SUMS; i += WIDTH) {
            const Place at = {top + row_of(i), column_of(i)};
            Pack<Output, WIDTH> old = {};
            if (writer.contains(at)) old = load_pack<WIDTH>(writer.in_c(at));
            UNROLL for (int e = 0; e < WIDTH; e++)
                results[i + e] = fused(writer.beta, convert<Total>(old[e]), results[i + e]);
        }
    }

    DEVICE u8* fill_outbox(const Results& results) {
        const u32 index = warp * OUTBOXES + next_outbox;
        u8* outbox = shared_memory<u8>(OUTBOXES_AT + index * OUTBOX_BYTES);
        next_outbox = (next_outbox + 1) % OUTBOXES;
        if (BULK_STORE && is_elected()) await_stores<OUTBOXES - 1>();
        wave_barrier();
        UNROLL for (int i = 0; i < OUTBOX_SUMS; i += 2) {
            store_pack<2>(place(outbox, row_of(i), column_of(i)),
                          {{convert<Output>(results[i]), convert<Output>(results[i + 1])}});
        }
        if constexpr (BULK_STORE) publish_to_copy_engine();
        wave_barrier();
        return outbox;
    }

    static DEVICE void copy_out(u8* outbox, const Window& writer, int top) {
        _Pragma("unroll 4") for (int column = 0; column < writer.columns; column++)
            UNROLL for (int first = 0; first < OUTBOX_ROWS; first += WAVE_SIZE) {
                const int row = first + lane_index();
                if (top + row < writer.rows)
                    *writer.in_d({top + row, column}) = *place(outbox, row, column);
            }
    }
};

DEVICE void multiply_tiles(const Arguments& arguments, u32 warp) {
    Ring ring;
    Outlet outlet = {arguments, warp};
    for_each_job(arguments, [&](const Job<u32>& job, int steps) {
        outlet.window(job).prefetch();
        Sums sums = {};
        sum_along_k(sums, ring, steps, warp);
        outlet.write(sums, job);
    });
    if (BULK_STORE && is_elected()) await_stores<0>();
}

KERNEL(gemm_hopper, Arguments, arguments) {
    if (thread_index() == THREADS - 1) {
        prefetch(arguments.a);
        prefetch(arguments.b);
        if constexpr (BULK_STORE) prefetch(arguments.d);
    }
    if (thread_index() < STAGES) {
        const Ring ring = {u32(thread_index())};
        ring.filled().set_up(1);
        ring.emptied().set_up(MULTIPLYING_WARPS * CLUSTER_BLOCKS);
    }
    if constexpr (CLUSTER_BLOCKS > 1) cluster_barrier();
    else block_barrier();

    // The shuffle tells the compiler that a warp's lanes agree.
    const u32 warp = shuffle_word(wave_index(), 0);
    if (warp < MULTIPLYING_WARPS) {
        if constexpr (TRADES_REGISTERS) asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        multiply_tiles(arguments, warp);
    } else {
        if constexpr (TRADES_REGISTERS) asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
        if (warp == MULTIPLYING_WARPS && is_elected()) load_tiles(arguments);
    }

    // No block may leave while another can still signal its barriers.
    if constexpr (CLUSTER_BLOCKS > 1) cluster_barrier();
}
