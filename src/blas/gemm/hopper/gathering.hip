// Filling the ring with operands that the copy engine cannot take: those that are unaligned, or in
// a table of pointers. Some warps copy the sectors that cover each line: four into the line's
// place, and the fifth, its overhang, to the end of the stage. Once they have arrived, other warps
// shift them into line, unless the operand is read into registers.
//
// Lines that are a multiple of PERIOD apart are out of alignment by as many bytes. A thread takes
// such lines together, so it works out little for each.

constexpr int PERIOD = larger<int>(SECTOR_BYTES / sizeof(Staged), 16);
constexpr bool SHIFTS = GATHERS_RIGHT || (GATHERS && !LEFT_IN_REGISTERS);
// Those that copy, and as many that shift.
constexpr int GATHERING_WARPS = (THREADS / WAVE_SIZE - MULTIPLYING_WARPS) / (SHIFTS ? 2 : 1);
constexpr int GATHERING_THREADS = GATHERING_WARPS * WAVE_SIZE;

// The address of a line of a task's first tile. Without any depth the operand need not exist.
template <Side SIDE>
DEVICE u64 line_start(const Arguments& arguments, const Task& task, Range range, int line) {
    if (range.depth == 0) return 0;
    const auto matrix = arguments.feeds[SIDE].matrix.of(task.member);
    const int row = task.first_row(SIDE), k = range.first;
    return reinterpret_cast<u64>(is_k_major(SIDE) ? &matrix(k, row + line)
                                                  : &matrix(row, k + line));
}

// A line that starts in the second chunk of a sector arrives with those of each sector swapped.
// Then most of what lanes read together to shift their lines lies in different banks.
DEVICE u32 as_gathered(u32 byte, u32 shift) { return byte ^ (shift & CHUNK_BYTES); }

// A thread's part in copying a task's tiles of one operand. Eight lanes share a line.
template <Side SIDE> struct Gatherer {
    static constexpr bool K_MAJOR = is_k_major(SIDE);
    static constexpr bool IS_SHIFTED = SIDE == RIGHT || !LEFT_IN_REGISTERS;
    static constexpr int MOST_ROWS = SIDE == LEFT ? GROUPS * GROUP_ROWS : WIDEST;
    // A box has as many lines as rows.
    static constexpr int BOX = K_MAJOR ? GROUP_ROWS : TILE_K;

    const Arguments& arguments;
    const Feed& feed = arguments.feeds[SIDE];
    const u64 pitch = feed.matrix.leading_dimension * sizeof(Staged);
    // Those of the first stage.
    const u32 tile = uniform(shared_address(feed.offset));
    const u32 overhangs =
        uniform(shared_address(arguments.overhangs_at + feed.offset / LINE_BYTES * OVERHANG_BYTES));
    u64 start;  // of its first line
    int rows;
    bool is_at_edge = false;  // whether the task's last lines may end where the allocation does

    DEVICE void begin(const Task& task, Range range) {
        const u32 own_line = thread_index() % GATHERING_THREADS / LINE_CHUNKS;
        start = line_start<SIDE>(arguments, task, range, own_line);
        rows = uniform(smaller<int>(feed.rows - task.first_row(SIDE), feed.tile_lines));
        is_at_edge = task.member >= feed.first_at_edge &&
                     feed.rows - task.first_row(SIDE) - rows < PERIOD;
    }

    // `depth` is what remains of k. While more of the operand follows, whole chunks can be copied,
    // which takes a third of the instructions.
    DEVICE void copy_tile(const Ring& ring, int depth) {
        constexpr int AHEAD = CHUNK_BYTES;  // values of k, each with at least a byte
        if (depth >= TILE_K + AHEAD) {
            UNROLL for (int row = 0; row < MOST_ROWS; row += BOX)
                if (row == 0 || row < rows) copy_box<false>(ring, row, depth);
        } else {
            NO_UNROLL for (int row = 0; row < rows; row += BOX) copy_box<true>(ring, row, depth);
        }
        start += K_MAJOR ? LINE_BYTES : TILE_K * pitch;
    }

  private:
    // Rows past the operand's end reach only sums that are dropped, but k goes on in zeros.
    //
    // memcheck takes a copy of part of a chunk to read all of it. So at the edge, such parts of a
    // thread's last line and of overhangs take ordinary loads.
    template <bool AT_END> DEVICE void copy_box(const Ring& ring, int row, int depth) const {
        const int length = (K_MAJOR ? depth : rows - row) * sizeof(Staged);
        const int lines = K_MAJOR ? rows - row : depth;
        // There are too few registers to keep what both kinds of step would like to.
        const u32 thread = (AT_END ? afresh(thread_index()) : thread_index()) % GATHERING_THREADS;
        const u32 own_line = thread / LINE_CHUNKS, own_byte = thread % LINE_CHUNKS * CHUNK_BYTES;
        const u32 stage = ring.offset();
        UNROLL for (int set = 0; set < PERIOD; set += GATHERING_THREADS / LINE_CHUNKS) {
            const u64 address = start + set * pitch;
            const int shift = address % SECTOR_BYTES, first = own_line + set;
            const u64 sector = address - shift + row * (K_MAJOR ? pitch : sizeof(Staged));
            const auto copy = [&](u32 to, u32 further, int byte, bool is_needed) INLINED {
                const int line = first + further, rest = shift + length - byte;
                const bool is_wanted = is_needed && (K_MAJOR ? line < lines : rest > 0);
                const bool is_within_k = K_MAJOR || line < depth;
                const int bytes = is_within_k ? larger(0, smaller(rest, CHUNK_BYTES)) : 0;
                const u64 from = sector + byte + further * pitch;
                if constexpr (AT_END) start_copy_if(is_wanted, stage + to, from, bytes);
                else start_copy_if(is_wanted, stage + to, from);
            };
            const u32 byte_in_line = IS_SHIFTED ? as_gathered(own_byte, shift) : own_byte;
            const u32 chunk = tile + row * LINE_BYTES + swizzled(first, byte_in_line);
            // The eight lanes take the overhangs of different lines.
            const u32 byte = own_byte % OVERHANG_BYTES;
            const u32 beyond = own_byte / OVERHANG_BYTES * PERIOD;
            const u32 overhang = overhangs + (row + first + beyond) * OVERHANG_BYTES + byte;
            bool copies_overhang = beyond < BOX && shift > int(byte);
            int skipped = -1;
            if (AT_END && is_at_edge) {
                const auto is_cut = [&](int further, int byte) INLINED {
                    const bool is_part = u32(shift + length - byte - 1) < CHUNK_BYTES - 1;
                    return is_part && u32(further) < BOX && first + further < lines;
                };
                const int last = (lines - 1 - first) & -PERIOD;
                const bool cuts_line = is_cut(last, own_byte);
                // A line has just one part, so a thread has at most one of these.
                if (cuts_line || is_cut(beyond, LINE_BYTES + byte)) {
                    const int at = cuts_line ? own_byte : LINE_BYTES + byte;
                    const u32 to = stage + (cuts_line ? chunk + last * LINE_BYTES : overhang);
                    const u64 from = sector + at + (cuts_line ? last : beyond) * pitch;
                    *shared_memory<Chunk>(to - shared_address(0u)) =
                        first_bytes<Staged>(from, shift + length - at);
                    if (cuts_line) skipped = last;
                    else copies_overhang = false;
                }
            }
            UNROLL for (int further = 0; further < BOX; further += PERIOD)
                copy(chunk + further * LINE_BYTES, further, own_byte, further != skipped);
            copy(overhang, beyond, LINE_BYTES + byte, copies_overhang);
        }
    }
};

// Unless the right operand is gathered too, the first warp has the copy engine load it.
DEVICE void gather_tiles(const Arguments& arguments, u32 warp) {
    Ring ring = {arguments};
    Gatherer<LEFT> left = {arguments};
    Gatherer<RIGHT> right = {arguments};
    Loader loader(arguments, RIGHT);
    for (Tasks tasks = {arguments}; tasks.advance();) {
        const Task task = tasks.current();
        if (tasks.is_first()) wait_for_earlier_work();
        const Range range(arguments, task);
        left.begin(task, range);
        if constexpr (GATHERS_RIGHT) right.begin(task, range);
        else loader.begin(arguments.schedule, task);
        NO_UNROLL for (int depth = range.depth; depth > 0; depth -= TILE_K, ring.advance()) {
            ring.emptied().await(ring.parity ^ 1);
            left.copy_tile(ring, depth);
            if constexpr (GATHERS_RIGHT) right.copy_tile(ring, depth);
            const Barrier copied = SHIFTS ? ring.gathered() : ring.filled();
            if (left.is_at_edge || right.is_at_edge) copied.arrive_after_copies_and_stores();
            else copied.arrive_after_copies();
            if (!GATHERS_RIGHT && warp == 0 && is_elected()) loader.load(ring);
            if constexpr (!GATHERS_RIGHT) loader.advance();
        }
    }
    if (warp == 0) admit_next_kernel();
    close_copy_group();
    await_copy_groups<0>();
}
