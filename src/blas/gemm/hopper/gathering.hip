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
    const u32 own_line = thread_index() % GATHERING_THREADS / LINE_CHUNKS;
    const u32 own_byte = thread_index() % LINE_CHUNKS * CHUNK_BYTES;
    const u64 pitch = feed.matrix.leading_dimension * sizeof(Staged);
    // Those of the first stage.
    const u32 tile = uniform(shared_address(feed.offset));
    const u32 overhangs =
        uniform(shared_address(arguments.overhangs_at + feed.offset / LINE_BYTES * OVERHANG_BYTES));
    u64 start;  // of its first line
    int rows;

    DEVICE void begin(const Task& task, Range range) {
        start = line_start<SIDE>(arguments, task, range, own_line);
        rows = uniform(smaller<int>(feed.rows - task.first_row(SIDE), feed.bytes / LINE_BYTES));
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
    template <bool AT_END> DEVICE void copy_box(const Ring& ring, int row, int depth) const {
        const int length = (K_MAJOR ? depth : rows - row) * sizeof(Staged);
        const u32 stage = ring.offset();
        UNROLL for (int set = 0; set < PERIOD; set += GATHERING_THREADS / LINE_CHUNKS) {
            const u64 address = start + set * pitch;
            const int shift = address % SECTOR_BYTES, first = own_line + set;
            const u64 sector = address - shift + row * (K_MAJOR ? pitch : sizeof(Staged));
            const auto copy = [&](u32 to, u32 further, int byte, bool is_needed) INLINED {
                const int line = first + further, rest = shift + length - byte;
                const bool is_wanted = is_needed && (K_MAJOR ? row + line < rows : rest > 0);
                const bool is_within_k = K_MAJOR || line < depth;
                const int bytes = is_within_k ? larger(0, smaller(rest, CHUNK_BYTES)) : 0;
                const u64 from = sector + byte + further * pitch;
                if constexpr (AT_END) start_copy_if(is_wanted, stage + to, from, bytes);
                else start_copy_if(is_wanted, stage + to, from);
            };
            const u32 byte_in_line = IS_SHIFTED ? as_gathered(own_byte, shift) : own_byte;
            const u32 chunk = tile + row * LINE_BYTES + swizzled(first, byte_in_line);
            UNROLL for (int further = 0; further < BOX; further += PERIOD)
                copy(chunk + further * LINE_BYTES, further, own_byte, true);
            // The eight lanes take the overhangs of different lines.
            const u32 byte = own_byte % OVERHANG_BYTES;
            const u32 further = own_byte / OVERHANG_BYTES * PERIOD;
            copy(overhangs + (row + first + further) * OVERHANG_BYTES + byte, further,
                 LINE_BYTES + byte, further < BOX && shift > int(byte));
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
            (SHIFTS ? ring.gathered() : ring.filled()).arrive_after_copies();
            if (!GATHERS_RIGHT && warp == 0 && is_elected()) loader.load(ring);
            if constexpr (!GATHERS_RIGHT) loader.advance();
        }
    }
    if (warp == 0) admit_next_kernel();
    close_copy_group();
    await_copy_groups<0>();
}

constexpr int WARP_LINES = WAVE_SIZE / 2;

// Two lanes of a warp take half of a line each.
DEVICE void shift_into_line(const Ring& ring, u32 line, u32 shift) {
    // The copy engine would have rounded these.
    constexpr bool ROUNDS = is_same<Staged, tf32>;
    constexpr int CHUNKS = LINE_CHUNKS / 2;
    if (!ROUNDS && !__any_sync(0xffffffff, shift != 0)) return;
    const u32 half = lane_index() / WARP_LINES * CHUNKS * CHUNK_BYTES;
    const u32 start = ring.offset() + swizzled(line, 0);
    Chunk chunks[CHUNKS + 1];
    UNROLL for (int i = 0; i <= CHUNKS; i++) {
        const u32 byte = half + (shift / CHUNK_BYTES + i) * CHUNK_BYTES;
        const bool overhangs = i > CHUNKS - OVERHANG_BYTES / CHUNK_BYTES && byte >= LINE_BYTES;
        chunks[i] = *shared_memory<Chunk>(overhangs ? ring.overhang(line, byte - LINE_BYTES)
                                                    : start ^ as_gathered(byte, shift));
    }
    wave_barrier();
    UNROLL for (int i = 0; i < CHUNKS; i++) {
        Chunk in_line = straddling(chunks[i], chunks[i + 1], shift & -sizeof(Staged));
        if constexpr (ROUNDS)
            UNROLL for (u32& word : in_line.at) word = tf32(bit_cast<float>(word)).bits;
        *shared_memory<Chunk>(start ^ half ^ i * CHUNK_BYTES) = in_line;
    }
}

// A stage's lines, the left ones and then the right ones, go to the warps in turn.
DEVICE void shift_tiles(const Arguments& arguments, u32 warp) {
    Ring ring = {arguments};
    const auto& [left, right] = arguments.feeds;
    const u32 left_lines = left.bytes / LINE_BYTES, own = lane_index() % WARP_LINES;
    const u32 lines = uniform(left_lines + (GATHERS_RIGHT ? right.bytes / LINE_BYTES : 0));
    const u32 first = (LEFT_IN_REGISTERS ? left_lines : 0) + warp * WARP_LINES;
    for (Tasks tasks = {arguments}; tasks.advance();) {
        const Task task = tasks.current();
        if (tasks.is_first()) wait_for_earlier_work();
        const Range range(arguments, task);
        const u32 on_left = line_start<LEFT>(arguments, task, range, first + own);
        const u32 on_right = line_start<RIGHT>(arguments, task, range, first + own - left_lines);
        NO_UNROLL for (int steps = range.steps(); steps > 0; steps--, ring.advance()) {
            ring.gathered().await(ring.parity);
            NO_UNROLL for (u32 line = first; line < lines; line += GATHERING_WARPS * WARP_LINES) {
                const u32 address = GATHERS_RIGHT && line >= left_lines ? on_right : on_left;
                shift_into_line(ring, line + own, address % SECTOR_BYTES);
            }
            publish_to_engines();
            ring.filled().arrive_in(0);
        }
    }
}
