// An operand's tiles in shared memory. A and B are handled alike, as ROWS x k matrices. A tile
// keeps the operand's own orientation: it is made of lines, which run along k if the operand is
// K_MAJOR and across it otherwise, and lines are made of 16-byte chunks.

// Which of a wave's rows a lane has in each of its slots: SPAN neighbours at a time, so that it can
// read and write them in one access.
template <int LANE_COUNT, int SLOT_COUNT, int MOST_SPAN> struct Deal {
    static constexpr int LANES = LANE_COUNT, SLOTS = SLOT_COUNT, SPAN = smaller(SLOTS, MOST_SPAN);

    static DEVICE constexpr u32 row(u32 slot, u32 lane) {
        return slot / SPAN * SPAN * LANES + lane * SPAN + slot % SPAN;
    }
};

// The stages of an operand's tiles follow each other in shared memory, from byte START on.
template <class Element, int ROW_COUNT, class RowDeal, bool ALONG_K, int START> struct TileLayout {
    using Staged = Element;
    using Rows = RowDeal;
    static constexpr bool K_MAJOR = ALONG_K;
    static constexpr int ROWS = ROW_COUNT, SIZE = ROWS * TILE_K, BYTES = SIZE * sizeof(Staged);
    static constexpr int LENGTH = K_MAJOR ? TILE_K : ROWS, LINES = SIZE / LENGTH;
    static constexpr int CHUNK = 16 / sizeof(Staged), CHUNKS = LENGTH / CHUNK;

    // The operand's line that a tile's line holds. Rows lie in the order in which they are dealt.
    static DEVICE constexpr int source_of(u32 line) {
        return K_MAJOR ? Rows::row(line / Rows::LANES, line % Rows::LANES) : line;
    }

    // A line's chunks are permuted, so that lanes that read together meet different banks. Along k
    // those cover 8, 4 or 2 lines, with 1, 2 or 4 chunks of each; across k, 2 chunks of 4 runs.
    static DEVICE u32 offset(u32 line, u32 place) {
        const u32 reversed = (line & 1) << 2 | (line & 2) | (line & 4) >> 2;
        const u32 permutation = K_MAJOR ? reversed : line / RUN % 4 * 2;
        return (line * LENGTH + (place ^ permutation % CHUNKS * CHUNK)) * sizeof(Staged);
    }
    static DEVICE u32 offset_of(u32 slot, u32 lane, u32 k) {
        return K_MAJOR ? offset(slot * Rows::LANES + lane, k) : offset(k, Rows::row(slot, lane));
    }

    // The element whose line and place are the sums of two parts with no bit in common, given the
    // parts' offsets. A thread's `own` part takes one register, and `fixed` is mostly an immediate.
    static DEVICE Staged* at(int stage, u32 own, u32 fixed = 0) {
        constexpr u32 PERMUTED = (smaller(CHUNKS, 8) - 1) * 16;
        const u32 moving = (stage * BYTES + own) ^ (fixed & PERMUTED);
        return reinterpret_cast<Staged*>(shared_memory<u8>(START + (fixed & ~PERMUTED)) + moving);
    }
};
