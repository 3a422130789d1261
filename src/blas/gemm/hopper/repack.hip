// Copies operands into a form that Hopper's copy engine and wgmma take: converted, with aligned
// columns, and if need be transposed. The first blocks serve A and the others B.
//
// A block takes a tile of the operand as it is stored. A thread makes four chunks of the copy, each
// from a run of neighbouring elements that it cuts out of the aligned chunks around them.

// These mirror repack.rs.
template <class Stored> struct Copy {
    Matrix<Stored> from;
    Matrix<Staged> to;
    u32 rows, columns;  // as it is stored
    u32 down, across;   // tiles
    u32 runs_down_log;  // in a tile
    u32 blocks;
};

struct Arguments {
    Copy<StoredA> a;
    Copy<StoredB> b;
    Scalar<Factor> alpha;
};

constexpr int RUN = CHUNK_BYTES / sizeof(Staged), RUNS_EACH = 4;

// The aligned chunks around a run. Nothing from `end` on is read.
template <class Stored> struct Surroundings {
    static constexpr int CHUNKS = divide_up<int>(RUN * sizeof(Stored), CHUNK_BYTES);

    Chunk chunks[CHUNKS + 1];
    u32 shift;

    DEVICE void load(const Stored* run, const void* end, bool exists) {
        shift = reinterpret_cast<u64>(run) % CHUNK_BYTES;
        UNROLL for (int i = 0; i <= CHUNKS; i++) {
            const u8* from = reinterpret_cast<const u8*>(run) - shift + i * CHUNK_BYTES;
            const bool is_needed = exists && i * CHUNK_BYTES < shift + RUN * sizeof(Stored);
            const i64 rest = is_needed ? static_cast<const u8*>(end) - from : 0;
            const bool is_cut = u64(rest - 1) < CHUNK_BYTES - 1;
            if (is_cut) chunks[i] = first_bytes<Stored>(reinterpret_cast<u64>(from), rest);
            else chunks[i] = load_if<Chunk>(rest > 0, from);
        }
    }

    template <class Rounded> DEVICE Chunk converted() const {
        Pack<Chunk, CHUNKS> in_line;
        UNROLL for (int i = 0; i < CHUNKS; i++)
            in_line[i] = straddling(chunks[i], chunks[i + 1], shift & -sizeof(Stored));
        if constexpr (is_same<Stored, Staged> && is_same<Rounded, Staged>) return in_line[0];
        const auto stored = bit_cast<Pack<Stored, sizeof(in_line) / sizeof(Stored)>>(in_line);
        Pack<Staged, RUN> staged;
        UNROLL for (int i = 0; i < RUN; i++)
            staged[i] = convert<Staged>(convert<Rounded>(stored[i]));
        return bit_cast<Chunk>(staged);
    }
};

// A square tile crosses shared memory, and a thread comes away with a run of four of its rows.
struct Transposer {
    static constexpr u32 SIDE = sizeof(Staged) == 1 ? 128 : 64, RUNS_DOWN = SIDE / RUN;

    // The swizzle spreads the columns that a warp reads together over the banks.
    template <class T> static DEVICE T& at(u32 row, u32 column) {
        const u32 byte = row * sizeof(Staged) ^ column / RUN % 8 * CHUNK_BYTES;
        return *shared_memory<T>(column * SIDE * sizeof(Staged) + byte);
    }

    // Calls store(row, first column, chunk).
    template <class Store> static DEVICE void read_out(Store&& store) {
        const u32 row = thread_index() / RUNS_DOWN * RUNS_EACH;
        const u32 column = thread_index() % RUNS_DOWN * RUN;
        Pack<Staged, RUN> runs[RUNS_EACH];
        UNROLL for (int across = 0; across < RUN; across++) {
            const auto rows = at<Pack<Staged, RUNS_EACH>>(row, column + across);
            UNROLL for (int i = 0; i < RUNS_EACH; i++) runs[i][across] = rows[i];
        }
        UNROLL for (int i = 0; i < RUNS_EACH; i++) store(row + i, column, bit_cast<Chunk>(runs[i]));
    }
};

template <class Rounded, bool TRANSPOSES, class Stored>
DEVICE void copy_tile(const Copy<Stored>& copy, const Scalar<Factor>& alpha, u32 block) {
    const u32 member = block / copy.down / copy.across;
    if (convert<float>(alpha.of(member)) == 0) return;
    const u32 runs_down = 1 << copy.runs_down_log, at_once = THREADS >> copy.runs_down_log;
    const u32 top = block % copy.down * runs_down * RUN;
    const u32 first = block / copy.down % copy.across * at_once * RUNS_EACH;
    const u32 row = (thread_index() & (runs_down - 1)) * RUN;
    const auto column = [&](int turn) INLINED {
        return (thread_index() >> copy.runs_down_log) + turn * at_once;
    };
    const auto exists = [&](u32 row, u32 column) INLINED {
        return top + row < copy.rows && first + column < copy.columns;
    };

    const auto from = copy.from.of(member);
    Surroundings<Stored> runs[RUNS_EACH];
    UNROLL for (int turn = 0; turn < RUNS_EACH; turn++)
        runs[turn].load(&from(top + row, first + column(turn)), &from(copy.rows, copy.columns - 1),
                        exists(row, column(turn)));

    const auto to = copy.to.of(member);
    UNROLL for (int turn = 0; turn < RUNS_EACH; turn++) {
        const Chunk chunk = runs[turn].template converted<Rounded>();
        if constexpr (TRANSPOSES) Transposer::at<Chunk>(row, column(turn)) = chunk;
        else store_if(exists(row, column(turn)), &to(top + row, first + column(turn)), chunk);
    }
    if constexpr (TRANSPOSES) {
        block_barrier();
        Transposer::read_out([&](u32 row, u32 column, Chunk chunk) INLINED {
            store_if(exists(row, column), &to(first + column, top + row), chunk);
        });
    }
}

KERNEL(gemm_repack, Arguments, arguments) {
    admit_next_kernel();
    const u32 block = block_index(), of_a = arguments.a.blocks;
    if (block < of_a) copy_tile<RoundedA, TRANSPOSES_A>(arguments.a, arguments.alpha, block);
    else copy_tile<RoundedB, TRANSPOSES_B>(arguments.b, arguments.alpha, block - of_a);
}
