// Filling the ring with a left operand that the copy engine cannot take: one that is unaligned, or
// in a table of pointers. The last warps copy the aligned chunks that cover each line: eight into
// the line's place, and the ninth, its overhang, to the end of the stage. A few steps later, when
// they have arrived, they shift them into line, unless the operand is read into registers.
//
// Eight lanes share a line. A thread's lines are a multiple of 16 apart, so all are out of
// alignment by as many bytes.

constexpr int GATHERING_THREADS = THREADS - MULTIPLYING_WARPS * WAVE_SIZE;
constexpr int LINES_AT_ONCE = GATHERING_THREADS / LINE_CHUNKS;
constexpr int BOX_LINES = LEFT_K_MAJOR ? GROUPS * GROUP_ROWS : TILE_K;

DEVICE u32 own_line() { return u32(thread_index()) / LINE_CHUNKS % LINES_AT_ONCE; }
DEVICE u32 own_byte() { return u32(thread_index()) % LINE_CHUNKS * CHUNK_BYTES; }

// Where in shared memory a thread's chunk lies, so many lines after its first, and its overhang.
DEVICE u32 own_chunk(const Ring& ring, int lines) {
    return ring.offset() + swizzled(own_line(), own_byte()) + lines * LINE_BYTES;
}
DEVICE u32 own_overhang(const Ring& ring, int lines) {
    return ring.offset() + ring.arguments.overhangs_at + (own_line() + lines) * CHUNK_BYTES;
}

// The address of a line of a task's first tile. Without any depth the operand need not exist.
DEVICE u64 line_start(const Feed& feed, const Task& task, Range range, int line) {
    if (range.depth == 0) return 0;
    const auto matrix = feed.matrix.of(task.member);
    const int row = task.left_row(), k = range.first;
    return reinterpret_cast<u64>(LEFT_K_MAJOR ? &matrix(k, row + line) : &matrix(row, k + line));
}

// A thread's part in copying a task's tiles.
struct Gatherer {
    const Feed& feed;
    const int rows;  // from the tile's first on
    int depth;       // what remains of k
    u64 first_byte;  // of its first line

    DEVICE Gatherer(const Arguments& arguments, const Task& task, Range range)
        : feed(arguments.feeds[LEFT]), rows(int(feed.rows) - task.left_row()), depth(range.depth),
          first_byte(line_start(feed, task, range, own_line())) {}

    DEVICE u32 shift() const { return first_byte % CHUNK_BYTES; }
    DEVICE u64 pitch() const { return feed.matrix.leading_dimension * sizeof(Staged); }

    DEVICE void copy_tile(const Ring& ring) {
        NO_UNROLL for (int box = 0; box < (LEFT_K_MAJOR ? 1 : feed.boxes); box++)
            copy_box(ring, box);
        first_byte += LEFT_K_MAJOR ? LINE_BYTES : TILE_K * pitch();
        depth -= TILE_K;
    }

  private:
    DEVICE void copy_box(const Ring& ring, int box) const {
        const int length = smaller(LEFT_K_MAJOR ? depth : rows - box * TILE_K, TILE_K);
        const int end = length > 0 ? shift() + length * sizeof(Staged) : 0;
        const u64 start = first_byte - shift() + box * LINE_BYTES;
        // Rows past the operand's end reach only sums that are dropped, but k goes on in zeros.
        const int lines = (LEFT_K_MAJOR ? rows : TILE_K) - own_line();
        const auto copy = [&](u32 to, int line, int byte) {
            const bool exists = LEFT_K_MAJOR || line + int(own_line()) < depth;
            const int bytes = exists ? larger(0, smaller(end - byte, CHUNK_BYTES)) : 0;
            start_copy_of(bytes, shared_address(to), start + line * pitch() + byte);
        };
        UNROLL for (int line = 0; line < BOX_LINES; line += LINES_AT_ONCE)
            if (line < lines) copy(own_chunk(ring, box * TILE_K + line), line, own_byte());
        // Each of the eight lanes takes the overhang of another of their lines.
        const int line = own_byte() / CHUNK_BYTES * LINES_AT_ONCE;
        if (line < smaller(lines, BOX_LINES) && shift() != 0)
            copy(own_overhang(ring, box * TILE_K + line), line, LINE_BYTES);
    }
};

DEVICE void shift_into_line(const Ring& ring, u32 shift) {
    // The copy engine would have rounded these.
    constexpr bool ROUNDS = is_same<Staged, tf32>;
    constexpr int AT_ONCE = smaller(GROUP_ROWS, BOX_LINES) / LINES_AT_ONCE;
    if (!ROUNDS && !__any_sync(0xffffffff, shift != 0)) return;
    const bool is_last = own_byte() == LINE_BYTES - CHUNK_BYTES;
    const u32 to_next = own_byte() ^ (own_byte() + CHUNK_BYTES);
    const int lines = ring.arguments.feeds[LEFT].bytes / LINE_BYTES;
    NO_UNROLL for (int first = 0; first < lines; first += AT_ONCE * LINES_AT_ONCE) {
        Chunk chunks[AT_ONCE];
        UNROLL for (int i = 0; i < AT_ONCE; i++) {
            const int line = first + i * LINES_AT_ONCE;
            const u32 own = own_chunk(ring, line);
            const u32 next = is_last ? own_overhang(ring, line) : own ^ to_next;
            chunks[i] = straddling(*shared_memory<Chunk>(own), *shared_memory<Chunk>(next),
                                   shift & ~u32(sizeof(Staged) - 1));
            if constexpr (ROUNDS)
                UNROLL for (u32& word : chunks[i].at) word = tf32(bit_cast<float>(word)).bits;
        }
        wave_barrier();
        UNROLL for (int i = 0; i < AT_ONCE; i++)
            *shared_memory<Chunk>(own_chunk(ring, first + i * LINES_AT_ONCE)) = chunks[i];
    }
}

// The steps that have been copied but not shifted.
struct Backlog {
    static constexpr int LONGEST = 3, SHIFT_BITS = 4;

    Ring oldest;
    u32 shifts = 0;  // the newest lowest
    int steps = 0;

    DEVICE void add(u32 shift) {
        close_copy_group();
        shifts = shifts << SHIFT_BITS | shift;
        steps++;
    }

    DEVICE void shorten(bool to_nothing) {
        // The warps that multiply hold on to two stages.
        const int most = to_nothing ? 0 : smaller<int>(oldest.arguments.stages - 2, LONGEST);
        NO_UNROLL while (steps > most) finish_oldest();
    }

  private:
    DEVICE void finish_oldest() {
        steps--;
        for_each_constant<LONGEST + 1>([&](auto newer) {
            if (steps == newer.value) await_copy_groups<newer.value>();
        });
        if constexpr (!LEFT_IN_REGISTERS) {
            wave_barrier();
            shift_into_line(oldest, (shifts >> steps * SHIFT_BITS) % CHUNK_BYTES);
            publish_to_engines();
        }
        oldest.filled().arrive_in(0);
        oldest.advance();
    }
};

// The first warp also has the copy engine load the right operand.
DEVICE void gather_tiles(const Arguments& arguments, u32 warp) {
    wait_for_earlier_work();
    Ring ring = {arguments};
    Backlog backlog = {ring};
    Loader right(arguments, RIGHT);
    // A last turn without a task ends the backlog, so the code for that is needed only once.
    Tasks tasks = {arguments};
    for (bool has_task = true; has_task;) {
        has_task = tasks.advance();
        const Task task = tasks.current();
        const Range range(arguments, task);
        Gatherer left(arguments, task, range);
        right.begin(arguments.schedule, task);
        int steps = has_task ? range.steps() : 0;
        NO_UNROLL do {
            if (steps > 0) {
                ring.emptied().await(ring.parity ^ 1);
                if (warp == 0 && is_elected()) right.load(ring);
                left.copy_tile(ring);
                backlog.add(left.shift());
                right.advance();
                ring.advance();
            }
            backlog.shorten(!has_task);
        } while (--steps > 0);
    }
}
