// The warps that shift gathered lines into line, in place. A line's chunks and its overhang pass
// through registers, so each is read about once and written once.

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
    const u32 left_lines = left.tile_lines, own = lane_index() % WARP_LINES;
    const u32 lines = uniform(left_lines + (GATHERS_RIGHT ? right.tile_lines : 0));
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
