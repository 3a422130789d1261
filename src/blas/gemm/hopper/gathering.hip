// Filling the ring with a left operand that the copy engine cannot take: one that is unaligned, or
// in a table of pointers. A group of warps copies the aligned chunks that cover each line: eight
// into the line's place, and the ninth, its overhang, to the end of the stage. A few steps later,
// when they have arrived, it shifts them into line.
//
// Eight lanes share a line. A thread takes every sixteenth line, since those are all out of
// alignment by as many bytes.

constexpr int LINES_AT_ONCE = GROUP_WARPS * WAVE_SIZE / LINE_CHUNKS;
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

// A thread's part in copying a task's tiles.
struct Gatherer {
    const Feed& feed;
    const int rows;  // from the tile's first on
    int depth;       // what remains of k
    u64 first_byte;  // of its first line

    DEVICE Gatherer(const Arguments& arguments, const Task& task)
        : feed(arguments.left), rows(int(feed.rows) - task.left_row()),
          depth(task.depth(arguments.schedule)) {
        const auto matrix = feed.matrix.of(task.member);
        const int row = task.left_row(), k = task.first_k(arguments.schedule);
        first_byte = reinterpret_cast<u64>(LEFT_K_MAJOR ? &matrix(k, row + own_line())
                                                        : &matrix(row, k + own_line()));
    }

    DEVICE u32 shift() const { return first_byte % CHUNK_BYTES; }
    DEVICE u64 pitch() const { return feed.matrix.leading_dimension * sizeof(Staged); }

    DEVICE void copy_tile(const Ring& ring) {
        _Pragma("unroll 1") for (int box = 0; box < (LEFT_K_MAJOR ? 1 : feed.boxes); box++)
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
        if (line < lines && shift() != 0)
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
    const int lines = ring.arguments.left.bytes / LINE_BYTES;
    _Pragma("unroll 1") for (int first = 0; first < lines; first += AT_ONCE * LINES_AT_ONCE) {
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
        // The warps that multiply hold on to two stages.
        if (++steps > smaller<int>(oldest.arguments.stages - 2, LONGEST)) finish_oldest();
    }

    DEVICE void finish_oldest() {
        steps--;
        for_each_constant<LONGEST + 1>([&](auto newer) {
            if (steps == newer.value) await_copy_groups<newer.value>();
        });
        wave_barrier();
        shift_into_line(oldest, (shifts >> steps * SHIFT_BITS) % CHUNK_BYTES);
        publish_to_engines();
        oldest.filled().arrive_in(0);
        oldest.advance();
    }
};

// The first warp also has the copy engine load the right operand.
DEVICE void gather_tiles(const Arguments& arguments, u32 warp) {
    Tasks tasks = {arguments};
    wait_for_earlier_work();
    Ring ring = {arguments};
    Backlog backlog = {ring};
    for (; tasks.remain(); tasks.advance()) {
        const Task task = tasks.current();
        int steps = tasks.steps(task);
        if (steps == 0) continue;
        Gatherer left(arguments, task);
        Loader<false> right(arguments, task);
        _Pragma("unroll 1") for (; steps > 0; steps--, ring.advance(), right.advance()) {
            ring.emptied().await(ring.parity ^ 1);
            if (warp == 0 && is_elected()) right.load(ring);
            left.copy_tile(ring);
            backlog.add(left.shift());
        }
    }
    _Pragma("unroll 1") while (backlog.steps > 0) backlog.finish_oldest();
}
