// A group's results cross shared memory a parcel at a time, so that they meet C in whole lines. An
// outbox holds a parcel as 64 lines in the order of C, and each warp moves 16 of them.

// The results in a line. A parcel spans as many rows of the right operand, and 64 of the left.
constexpr int LINE = LINE_BYTES / sizeof(Output), PARCEL_COLUMNS = A_IS_LEFT ? LINE : GROUP_ROWS;
constexpr int OUTBOX_BYTES = GROUP_ROWS * LINE_BYTES;

// A thread's share of a parcel: its sums in their order, as outputs.
constexpr int PARCEL_SUMS = LINE / 2, PARCEL_CHUNKS = 4;
struct Parcel {
    Chunk chunks[PARCEL_CHUNKS];

    DEVICE u32& word(int i) { return chunks[i / 4][i % 4]; }
    DEVICE u32 word(int i) const { return chunks[i / 4][i % 4]; }
};

// The place in C that these rows of the operands meet at.
DEVICE Place meeting(int left, int right) {
    return A_IS_LEFT ? Place{left, right} : Place{right, left};
}

// A group's part of C and D.
using Window = Writer<A_IS_LEFT ? GROUP_ROWS : WIDEST, A_IS_LEFT ? WIDEST : GROUP_ROWS>;

// An outbox, as one warp of its group sees it.
struct Outbox {
    u8* start;
    u32 warp;

    DEVICE void fill(const Parcel& parcel) const {
        if constexpr (sizeof(Output) == 2) {
            const u32 lane = afresh(lane_index());
            UNROLL for (int i = 0; i < PARCEL_CHUNKS; i++)
                store_matrices<A_IS_LEFT>(matrices(lane, i), parcel.chunks[i]);
        } else if constexpr (A_IS_LEFT) {
            UNROLL for (int i = 0; i < PARCEL_SUMS; i++) *sum(i) = parcel.word(i);
        } else {
            UNROLL for (int i = 0; i < PARCEL_SUMS; i += 2)
                store_pack<2>(sum(i), {{parcel.word(i), parcel.word(i + 1)}});
        }
    }

    DEVICE void empty(Parcel& parcel) const {
        if constexpr (sizeof(Output) == 2) {
            const u32 lane = afresh(lane_index());
            UNROLL for (int i = 0; i < PARCEL_CHUNKS; i++)
                parcel.chunks[i] = load_matrices<A_IS_LEFT>(matrices(lane, i));
        } else {
            UNROLL for (int i = 0; i < PARCEL_SUMS; i++) parcel.word(i) = *sum(i);
        }
    }

    // A byte of one of this warp's lines.
    template <class T> DEVICE T& at(u32 line, u32 byte) const {
        return *reinterpret_cast<T*>(start + warp * WARP_ROWS * LINE_BYTES + swizzled(line, byte));
    }

    // Where in the window these lines start, if the parcel does at this row of the right operand.
    DEVICE Place first_place(int right) const {
        const u32 line = warp * WARP_ROWS;
        const Place parcel = meeting(0, right);
        return {parcel.row + int(line / PARCEL_COLUMNS * LINE),
                parcel.column + int(line % PARCEL_COLUMNS)};
    }

    // Calls body(turn, the piece, its place in the window) for this lane's pieces of these lines.
    template <class Piece, class Body> DEVICE void for_each_piece(int right, Body&& body) const {
        constexpr int PIECES = LINE_BYTES / sizeof(Piece);
        const Place first = first_place(right);
        const u32 lane = afresh(lane_index());
        UNROLL for (int turn = 0; turn < WARP_ROWS * PIECES / WAVE_SIZE; turn++) {
            const u32 line = turn * WAVE_SIZE / PIECES + lane / PIECES;
            const u32 byte = (turn * WAVE_SIZE + lane) % PIECES * sizeof(Piece);
            body(turn, at<Piece>(line, byte),
                 Place{first.row + int(byte / sizeof(Output)), first.column + int(line)});
        }
    }

  private:
    DEVICE u32* in_parcel(Place at) const {
        const u32 line = u32(at.row) / LINE * PARCEL_COLUMNS + at.column;
        return reinterpret_cast<u32*>(start + swizzled(line, u32(at.row) % LINE * sizeof(Output)));
    }
    DEVICE u32* sum(int i) const {
        return in_parcel(meeting(warp * WARP_ROWS + i / 2 % 2 * 8 + lane_index() / 4,
                                 i / 4 * 8 + lane_index() % 4 * 2 + i % 2));
    }
    // Where this lane points when a chunk of its parcel moves as matrices.
    DEVICE u32* matrices(u32 lane, int chunk) const {
        const u32 line = lane % 8, matrix = lane / 8;
        const Place at = meeting(warp * WARP_ROWS + matrix % 2 * 8, 16 * chunk + matrix / 2 * 8);
        return in_parcel({at.row, at.column + int(line)});
    }
};

// Copies a warp's lines to a D that is not aligned. The cache is slow to take part of a sector, so
// a column goes out in whole ones but for its two ends. With B on the left a column goes on from
// parcel to parcel, and a sector can begin in the outbox before.
struct UnalignedCopy {
    static constexpr int SECTOR_BYTES = 32, SIZE = sizeof(Output);

    const Outbox outbox, before;
    const Window& window;
    const Place first;
    const u32 lane = afresh(lane_index());
    // The ends of the columns, in bytes from the start of the lines.
    const int start = A_IS_LEFT ? 0 : -first.row * SIZE;
    const int stop = smaller(window.rows - first.row, A_IS_LEFT ? LINE : WIDEST) * SIZE;

    DEVICE void run() const {
        for_each_line<LINE_CHUNKS>([&](const Line& line) {
            const int byte = lane % LINE_CHUNKS * CHUNK_BYTES - line.misalignment();
            const int aligned = byte & -CHUNK_BYTES;
            const Chunk chunk = straddling(read<Chunk>(line, aligned),
                                           read<Chunk>(line, aligned + CHUNK_BYTES), byte & -SIZE);
            store_if(line.exists && byte >= line.head && byte < line.tail, line.to + byte, chunk);
        });
        const bool has_heads = start == 0, has_tails = stop <= LINE_BYTES;
        if (!has_heads && !has_tails) return;
        for_each_line<SECTOR_BYTES / SIZE>([&](const Line& line) {
            const int early = lane * SIZE % SECTOR_BYTES, late = line.tail + early;
            store_if(line.exists && has_heads && early < smaller(line.head, stop), line.to + early,
                     read<Output>(line, early));
            store_if(line.exists && has_tails && late < stop, line.to + late,
                     read<Output>(line, late));
        });
    }

  private:
    struct Line {
        u32 index;
        bool exists;
        u8* to;
        int head, tail;  // where its column's whole sectors begin and end

        DEVICE int misalignment() const { return reinterpret_cast<u64>(to) % SECTOR_BYTES; }
    };

    template <class T> DEVICE T read(const Line& line, int byte) const {
        const Outbox from = {!A_IS_LEFT && byte < 0 ? before.start : outbox.start, outbox.warp};
        return from.at<T>(line.index, u32(byte) % LINE_BYTES);
    }

    template <int LANES, class Body> DEVICE void for_each_line(Body&& body) const {
        constexpr int AT_ONCE = WAVE_SIZE / LANES;
        Line line = {lane / LANES};
        line.to = reinterpret_cast<u8*>(window.in_d({first.row, first.column + int(line.index)}));
        _Pragma("unroll 2") for (int turn = 0; turn < WARP_ROWS / AT_ONCE; turn++) {
            line.exists = first.column + int(line.index) < window.columns;
            line.head = start + (-line.misalignment() & (SECTOR_BYTES - 1));
            const int past_sectors = (line.misalignment() + stop) & (SECTOR_BYTES - 1);
            line.tail = larger(line.head, stop - past_sectors);
            body(line);
            line.index += AT_ONCE;
            line.to += AT_ONCE * window.to.d.leading_dimension * SIZE;
        }
    }
};
