// What the warps that load and those that multiply have in common: the arguments, the tasks, and
// the ring of stages in shared memory.
//
// A stage holds 128 bytes of k of the left tile and then of the right, in swizzled lines of 128
// bytes. A line runs along k if the operand does. Otherwise it runs across, and there is a box of
// lines for each 128 bytes of rows. Then come the overhangs of any lines that are gathered.

constexpr int GROUP_WARPS = 4, GROUP_ROWS = 64, WARP_ROWS = GROUP_ROWS / GROUP_WARPS;
constexpr int GROUP_THREADS = GROUP_WARPS * WAVE_SIZE, MULTIPLYING_WARPS = GROUPS * GROUP_WARPS;
constexpr int LINE_BYTES = 128, LINE_CHUNKS = LINE_BYTES / CHUNK_BYTES;
constexpr int SECTOR_BYTES = 32, OVERHANG_BYTES = SECTOR_BYTES;
constexpr int TILE_K = LINE_BYTES / sizeof(Staged), BOX_BYTES = TILE_K * LINE_BYTES;

// wgmma transposes only 16-bit elements. But it takes its left operand from registers too, so TF32
// that does not run along k is read into those.
constexpr bool LEFT_IN_REGISTERS = !LEFT_K_MAJOR && is_same<Staged, tf32>;

// Where a byte of a line lies in the copy engine's swizzle, which spreads lines over the banks.
DEVICE u32 swizzled(u32 line, u32 byte) {
    return line * LINE_BYTES + (byte ^ line % LINE_CHUNKS * CHUNK_BYTES);
}

// How an operand reaches a stage. This, `Maps` and `Arguments` mirror launch.rs.
struct Feed {
    Matrix<Staged> matrix;
    u32 rows, is_batched;
    u32 offset, tile_lines;  // of its tile in a stage
    u32 bytes;               // that arrive there
    u32 boxes, last_box_row, lines;  // that this block fetches of a tile
    // Blocks whose ranks differ in just this bit need the same tiles, and each fetches half.
    u32 sharing_bit;
    // Not 0 if it is read once and is too large for the cache. Then so many tiles are asked for
    // while the kernel before this one ends.
    u32 early_tiles;
    // From this member on, one may end within the same chunk as its allocation.
    u64 first_at_edge;

    // A mask of those two blocks, or 0.
    DEVICE u32 sharers() const {
        return sharing_bit ? 1 << rank_in_cluster() | 1 << (rank_in_cluster() ^ sharing_bit) : 0;
    }
    DEVICE u32 half() const { return (rank_in_cluster() & sharing_bit) != 0; }
};

// Pairs are for these operands.
enum Side { LEFT, RIGHT };

DEVICE constexpr bool is_k_major(Side side) { return side == LEFT ? LEFT_K_MAJOR : RIGHT_K_MAJOR; }

// A tile's last box may have shorter lines. They still lie a whole line apart in the stage, and
// what is between them reaches only sums that are dropped.
struct Maps {
    TensorMap last_box, other_boxes;
};

struct Arguments {
    Maps maps[2];
    TensorMap d_map;
    Destination to;
    Schedule schedule;
    Feed feeds[2];
    Place tile_size, job_size;  // of a block and of a cluster
    u32 jobs, clusters, width;
    u32 stages, stage_bytes, overhangs_at;
    u32 outboxes, outboxes_at, barriers_at;
    u32 streams_results;
};

// A place in the ring.
struct Ring {
    static constexpr u32 BARRIER_BYTES = 8, BARRIERS = GATHERS ? 3 : 2;

    const Arguments& arguments;
    const u32 barriers = uniform(shared_address(arguments.barriers_at));
    u32 stage = 0, parity = 0;

    DEVICE u32 offset() const { return stage * arguments.stage_bytes; }
    DEVICE u32 overhang(u32 line, u32 byte) const {
        return offset() + arguments.overhangs_at + line * OVERHANG_BYTES + byte;
    }
    DEVICE Barrier filled() const { return {barriers + BARRIERS * stage * BARRIER_BYTES}; }
    DEVICE Barrier emptied() const { return {filled().address + BARRIER_BYTES}; }
    DEVICE Barrier gathered() const { return {emptied().address + BARRIER_BYTES}; }
    DEVICE void advance() {
        if (++stage < arguments.stages) return;
        stage = 0;
        parity ^= 1;
    }
};

// One block's part of a job.
struct Task {
    u32 member, split, row, column;

    DEVICE int first_row(Side side) const { return (side == LEFT) == A_IS_LEFT ? row : column; }
    DEVICE Total factor(const Coefficient<Factor>& coefficient) const {
        const Total value = coefficient.of(member);
        return coefficient.parts.on_device ? uniform(value) : value;
    }
    DEVICE int first_k(const Schedule& schedule) const { return split * u32(schedule.split_depth); }
};

// A task's range of k. It is empty if alpha is zero, when the operands must not be read.
struct Range {
    int first, depth;

    DEVICE Range(const Arguments& arguments, const Task& task)
        : first(task.first_k(arguments.schedule)),
          depth(smaller<int>(arguments.schedule.split_depth, int(arguments.schedule.k) - first)) {
        if (is_zero(task.factor(arguments.to.alpha))) depth = 0;
    }

    DEVICE int steps() const { return divide_up<u32>(depth, TILE_K); }
};

// A block's tasks, for a whole warp to go through. Finding one is a long chain of arithmetic, which
// would hold up short ones, so each lane finds another of the next 32.
struct Tasks {
    const Arguments& arguments;
    u32 job = block_index() / CLUSTER_BLOCKS - arguments.clusters;
    u32 turn = ~0u;
    Task own = {};

    // Moves to the first task or to the next, if there is one.
    DEVICE bool advance() {
        job += arguments.clusters;
        if (job >= arguments.jobs) return false;
        if (++turn % WAVE_SIZE == 0) own = find();
        return true;
    }
    DEVICE bool is_first() const { return turn == 0; }
    DEVICE Task current() const { return shuffle(own, turn % WAVE_SIZE); }

  private:
    DEVICE Task find() const {
        const u32 index = job + afresh(lane_index()) * arguments.clusters;
        const Place tile = arguments.tile_size, size = arguments.job_size;
        const Job<u32> whole(arguments.schedule, index, size.row, size.column);
        // Blocks that share the tiles of one operand have different ones of the other.
        const Feed& a = arguments.feeds[A_IS_LEFT ? LEFT : RIGHT];
        const Feed& b = arguments.feeds[A_IS_LEFT ? RIGHT : LEFT];
        return {whole.member, whole.split, whole.row + b.half() * tile.row,
                whole.column + a.half() * tile.column};
    }
};
