// Products in narrow types whose whole k fits in shared memory, at any alignment. Such work is
// short, so there is one round of copies, one barrier, and little to set up.
//
// A team of waves has a patch of one member's results, and takes its tiles in turn. The operands
// keep their orientation, and their pitches are congruent to those in device memory. So aligned
// chunks land on aligned chunks with no shifting, and lanes then pick out single elements.
//
// Shared memory has each wave's outbox, and then each team's A and B.

using Unit = MatrixUnit<UnitFamily, Input, Input>;
using Feed = Pack<Either<(sizeof(Input) < 4), u32, Input>, UNIT_DEPTH * sizeof(Input) / 4>;
using Window = Writer<TILE_M, TILE_N, false>;

constexpr int WAVES = THREADS / WAVE_SIZE, STEP = Unit::GROUPS * UNIT_DEPTH;

// A, or the transpose of B. This and `Arguments` mirror compact.rs.
struct Source {
    Matrix<Stored> matrix;
    Reciprocal per_line;
    u32 chunks;  // the most that cover a line
    u32 pitch, offset, patch_rows;
};

struct Arguments {
    Source a, b;
    Destination to;
    Reciprocal per_down, per_member;
    u32 first_block, patches;
    u32 down, across;  // patches
    u32 team_log;      // of its waves
    u32 team_bytes, k, unused;
};

// The rows of an operand that a patch needs.
template <bool K_MAJOR> struct Slab {
    const Source& source;
    const int rows;
    u32 first;     // where its first element is in shared memory
    u64 end;       // of its last in device memory
    u32 cut = 0;   // where this thread has yet to put the chunk with that one, if anywhere

    DEVICE void start_copies(i64 member, i64 row, int depth, u32 rank, u32 team_size) {
        const auto matrix = source.matrix.of(member);
        const u64 start = reinterpret_cast<u64>(K_MAJOR ? &matrix(0, row) : &matrix(row, 0));
        const u64 apart = matrix.leading_dimension * sizeof(Stored);
        const u32 lines = K_MAJOR ? rows : depth;
        const int length = (K_MAJOR ? depth : rows) * sizeof(Stored);
        first += start % CHUNK_BYTES;
        end = start + (lines - 1) * apart + u32(length);
        for (u32 index = rank; index < lines * source.chunks; index += team_size) {
            const u32 line = source.per_line.times(index), at = first + line * source.pitch;
            const int byte = (index - line * source.chunks) * CHUNK_BYTES - at % CHUNK_BYTES;
            const u64 from = start + line * apart + byte;
            const bool is_whole = from + CHUNK_BYTES <= end;
            if (byte < length && !is_whole) cut = at + byte;
            copy_chunk(at + byte, from, byte < length && is_whole);
        }
    }

    // Only lines shorter than a chunk can share the last, and a wave takes all of those at once.
    DEVICE void copy_last_chunk() const {
        if (cut != 0)
            *shared_memory<Chunk>(cut) = first_bytes<Stored>(end & -CHUNK_BYTES, end % CHUNK_BYTES);
    }

  private:
    // Through L1, or blocks that share a small operand would all queue for its few lines of L2.
    static DEVICE void copy_chunk(u32 to, u64 address, bool wanted) {
        const Chunk* from = global_pointer<const Chunk>(address);
        if constexpr (TARGET_NVIDIA)
            start_copy<CHUNK_BYTES, true>(shared_memory<u8>(to), from, true, wanted);
        else if (wanted) *shared_memory<Chunk>(to) = *from;
    }
};

// A lane's way along k, in SLOTS rows that are APART. The sums of rows past the last are dropped.
template <bool K_MAJOR, int SLOTS, int APART> struct Reader {
    const u32 along;  // to the next k
    const u8* places[K_MAJOR ? SLOTS : 1];

    // The groups of lanes take k in turn, so that they share words.
    DEVICE Reader(const Slab<K_MAJOR>& slab, int row)
        : along(K_MAJOR ? sizeof(Stored) : slab.source.pitch) {
        UNROLL for (const u8*& place : places) {
            const u32 down =
                K_MAJOR ? smaller(row, slab.rows - 1) * slab.source.pitch : row * sizeof(Stored);
            place = shared_memory<u8>(slab.first + down + Unit::group() * along);
            row += APART;
        }
    }

    // `depth` is what remains of k, which goes on in zeros.
    DEVICE Feed feed(int slot, int depth) const {
        const u8* place = K_MAJOR ? places[slot] : places[0] + slot * APART * sizeof(Stored);
        Pack<Input, UNIT_DEPTH> values;
        UNROLL for (int i = 0; i < UNIT_DEPTH; i++, place += Unit::GROUPS * along) {
            const bool exists = depth == STEP || int(Unit::group()) + i * Unit::GROUPS < depth;
            values[i] = convert<Input>(exists ? *reinterpret_cast<const Stored*>(place) : Stored{});
        }
        return bit_cast<Feed>(values);
    }

    DEVICE void advance() {
        UNROLL for (const u8*& place : places) place += STEP * along;
    }
};

// A wave's results.
struct Tile {
    static constexpr int A_SLOTS = TILE_M / Unit::LANES_M, B_SLOTS = TILE_N / Unit::LANES_N;
    static constexpr int DOWN = A_SLOTS / Unit::A_SLOTS, COLUMNS = Unit::SUMS / Unit::A_SLOTS;
    // A lane's results in a slot of B.
    static constexpr int EACH = A_SLOTS * COLUMNS;

    const Window window;
    Unit::Sums sums[B_SLOTS][DOWN] = {};

    DEVICE void multiply(const Slab<A_K_MAJOR>& a, const Slab<B_K_MAJOR>& b, Place at, int depth) {
        Reader<A_K_MAJOR, A_SLOTS, Unit::LANES_M> rows(a, at.row + Unit::m_lane());
        Reader<B_K_MAJOR, B_SLOTS, Unit::LANES_N> columns(b, at.column + Unit::n_lane());
        const auto step = [&](int depth) INLINED {
            Feed left[A_SLOTS];
            UNROLL for (int i = 0; i < A_SLOTS; i++) left[i] = rows.feed(i, depth);
            UNROLL for (int j = 0; j < B_SLOTS; j++) {
                if (j == B_SLOTS / 2 && !has_slot(j)) break;
                const Feed right = columns.feed(j, depth);
                UNROLL for (int i = 0; i < DOWN; i++)
                    Unit::multiply(left + i * Unit::A_SLOTS, right, sums[j][i]);
            }
        };
        NO_UNROLL for (; depth >= STEP; depth -= STEP, rows.advance(), columns.advance())
            step(STEP);
        if (depth > 0) step(depth & (STEP - 1));
    }

    // Through the outbox, so that neighbouring lanes have neighbouring packs of SIZE results.
    template <int SIZE> DEVICE void write() const {
        using Outputs = Pack<Output, SIZE>;
        constexpr int LANES_DOWN = TILE_M / SIZE, APART = WAVE_SIZE / LANES_DOWN;
        constexpr int TURNS = Unit::LANES_N / APART;
        const u32 lane = afresh(lane_index()) % WAVE_SIZE;
        const Place own = {int(lane % LANES_DOWN * SIZE), int(lane / LANES_DOWN)};
        const int columns = own.row < window.rows ? window.columns - own.column : 0;
        const int old_columns = READS_C && !is_zero(window.beta) ? columns : 0;
        const Output* c = window.in_c(own);
        Output* d = window.in_d(own);
        UNROLL for (int j = 0; j < B_SLOTS; j++) {
            if (j > 0 && !has_slot(j)) break;
            Outputs outputs[TURNS] = {};
            UNROLL for (int turn = 0; READS_C && turn < TURNS; turn++) {
                if ((j * TURNS + turn) * APART < old_columns) outputs[turn] = load_wide<Outputs>(c);
                c = afresh(c + APART * window.to.c.leading_dimension);
            }
            post(j);
            UNROLL for (int turn = 0; turn < TURNS; turn++) {
                const auto totals = load_pack<SIZE>(outbox(own.row, own.column + turn * APART));
                UNROLL for (int i = 0; i < SIZE; i++)
                    outputs[turn][i] = window.result(totals[i], outputs[turn][i]);
            }
            UNROLL for (int turn = 0; turn < TURNS; turn++) {
                if ((j * TURNS + turn) * APART < columns) store_wide(d, outputs[turn]);
                d = afresh(d + APART * window.to.d.leading_dimension);
            }
        }
    }

    static constexpr int PACK = smaller<int>(EACH, CHUNK_BYTES / sizeof(Output));

  private:
    DEVICE bool has_slot(int j) const { return j * Unit::LANES_N < window.columns; }

    DEVICE void post(int j) const {
        wave_barrier();
        UNROLL for (int i = 0; i < A_SLOTS; i++)
            UNROLL for (int column = 0; column < COLUMNS; column++)
                *outbox(i * Unit::LANES_M + Unit::m_lane(), Unit::sum_column(column)) =
                    sums[j][i / Unit::A_SLOTS][i % Unit::A_SLOTS * COLUMNS + column];
        wave_barrier();
    }

    static DEVICE Total* outbox(u32 row, u32 column) {
        const u32 line = wave_index() * Unit::LANES_N + column;
        return shared_memory<Total>() + line * OUTBOX_PITCH + row;
    }
};

KERNEL(gemm_compact, Arguments, arguments) {
    const u32 team = wave_index() >> arguments.team_log, team_waves = 1 << arguments.team_log;
    const u32 block = arguments.first_block + block_index();
    const u32 wanted = (block * WAVES + wave_index()) >> arguments.team_log;
    const u32 patch = smaller(wanted, arguments.patches - 1);
    const u32 member = arguments.per_member.times(patch), strip = arguments.per_down.times(patch);
    const Place size = {int(arguments.a.patch_rows), int(arguments.b.patch_rows)};
    const u32 first_row = (patch - strip * arguments.down) * size.row;
    const u32 first_column = (strip - member * arguments.across) * size.column;
    const Window window(arguments.to, member, first_row, first_column, 0, size);
    const int depth = afresh(is_zero(window.alpha) || wanted != patch ? 0 : arguments.k);

    const u32 room = team * arguments.team_bytes;
    Slab<A_K_MAJOR> a = {arguments.a, window.rows, room + arguments.a.offset};
    Slab<B_K_MAJOR> b = {arguments.b, window.columns, room + arguments.b.offset};
    if (depth > 0) {
        const u32 team_size = team_waves * WAVE_SIZE, rank = thread_index() & (team_size - 1);
        a.start_copies(member, first_row, depth, rank, team_size);
        b.start_copies(member, first_column, depth, rank, team_size);
        a.copy_last_chunk();
        b.copy_last_chunk();
    }
    const auto for_each_tile = [&](auto&& work) INLINED {
        const int height = divide_up(window.rows, TILE_M) * TILE_M;
        Place at = {int(wave_index() & (team_waves - 1)) * TILE_M, 0};
        NO_UNROLL for (;; at.row += team_waves * TILE_M) {
            NO_UNROLL for (; at.row >= height; at.row -= height) at.column += TILE_N;
            if (at.column >= window.columns) return;
            work(at);
        }
    };
    if (READS_C) for_each_tile([&](Place at) INLINED { window.from(at).prefetch(); });
    if constexpr (TARGET_NVIDIA) {
        close_copy_group();
        await_copy_groups<0>();
    }
    block_barrier();
    if (wanted != patch) return;

    const bool takes_packs = window.takes_packs<Tile::PACK>();
    for_each_tile([&](Place at) INLINED {
        Tile tile = {window.from(at)};
        tile.multiply(a, b, at, depth);
        if (takes_packs) tile.write<Tile::PACK>();
        else tile.write<1>();
    });
}
