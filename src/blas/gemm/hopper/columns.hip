// Where parcels of results lie in C and D, and how they get to a D that is not aligned.

// A group's part of C and D.
struct Window {
    u32 member;
    Place corner, size;

    DEVICE Output* in(const Matrix<Output>& matrix, Place at) const {
        return &matrix.of(member)(corner.row + at.row, corner.column + at.column);
    }
};

// A warp's columns of a parcel, in C or in D, for pieces of a size. A lane takes one piece of some
// of the columns.
template <class Piece> struct Columns {
    static constexpr int LANES = smaller<int>(COLUMN_BYTES / sizeof(Piece), WAVE_SIZE);
    static constexpr int SPAN = LANES * sizeof(Piece), AT_ONCE = WAVE_SIZE / LANES;
    static constexpr int COLUMNS = PARCEL_COLUMNS / GROUP_WARPS, TURNS = COLUMNS / AT_ONCE;
    // In an unaligned D, a lane's columns lie so far apart that all are shifted by as many bytes.
    static constexpr int APART = BULK_STORE ? AT_ONCE : GROUP_WARPS * AT_ONCE;

    u32 column;  // the first of this lane's, in the parcel
    int byte;    // where its piece lies in each
    u8* start;   // of that column in the matrix
    i64 stride;  // to this lane's next column
    int columns, bytes;  // that the parcel's task has, from that start on

    // The parcel starts at this row of the right operand.
    DEVICE Columns(const Matrix<Output>& matrix, const Window& window, u32 warp, int right) {
        const u32 lane = afresh(lane_index());
        column = warp * (BULK_STORE ? COLUMNS : AT_ONCE) + lane / LANES;
        byte = lane % LANES * sizeof(Piece);
        const Place parcel = meeting(0, right), first = {parcel.row, parcel.column + int(column)};
        start = reinterpret_cast<u8*>(window.in(matrix, first));
        stride = matrix.leading_dimension * APART * sizeof(Output);
        columns = window.size.column - first.column;
        bytes = (window.size.row - first.row) * sizeof(Output);
    }

    // To the next parcel.
    DEVICE void advance() {
        start += A_IS_LEFT ? stride * (LINE / APART) : LINE_BYTES;
        if constexpr (A_IS_LEFT) columns -= LINE;
        else bytes -= LINE_BYTES;
    }

    // Calls body(turn, the column in the parcel, its start in the matrix, whether it exists).
    template <class Body> DEVICE void for_each(Body&& body) const {
        u8* to = start;
        UNROLL for (int turn = 0; turn < TURNS; turn++, to += stride)
            body(turn, column + turn * APART, to, turn * APART < columns);
    }
};

// Copies a warp's columns to a D that is not aligned, in whole chunks but for their ends. With B on
// the left a column goes on from parcel to parcel. It then leaves in whole sectors, which the cache
// takes faster than parts of one, and which can begin in the outbox `before`.
struct UnalignedCopy {
    static constexpr int SIZE = sizeof(Output);
    static constexpr int UNIT = A_IS_LEFT ? CHUNK_BYTES : SECTOR_BYTES;

    const Outbox outbox, before;
    const Columns<Chunk> d;
    const int start;  // of the columns, in bytes from that of the parcel
    const int shift = reinterpret_cast<u64>(d.start) % UNIT;

    DEVICE void run() const {
        const bool has_heads = start == 0, has_tails = d.bytes <= COLUMN_BYTES;
        d.for_each([&](int turn, u32, u8*, bool) INLINED { copy_chunk(turn, d.byte - shift); });
        // What a shifted column has past the parcel takes one turn, with a column for some lanes.
        if (!A_IS_LEFT && has_tails && d.bytes + UNIT - CHUNK_BYTES > COLUMN_BYTES)
            copy_chunk(d.byte / UNIT, COLUMN_BYTES + d.byte % UNIT - shift);
        NO_UNROLL for (int end = !has_heads; end <= has_tails; end++) copy_end(end * d.bytes);
    }

  private:
    // The swizzle is the same in each of a lane's columns.
    template <class T> DEVICE T read(int turn, int byte) const {
        const Outbox from = {!A_IS_LEFT && byte < 0 ? before.offset : outbox.offset};
        const T* first = &from.at<T>(d.column, u32(byte) % COLUMN_BYTES);
        return first[turn * d.APART * LINE_BYTES / sizeof(T)];
    }

    // There are no branches here, so that the work for the columns overlaps.
    template <class T> DEVICE void write(int turn, int byte, bool is_wanted, T piece) const {
        const bool is_inside = byte >= start && byte + int(sizeof(T)) <= d.bytes;
        const bool exists = turn * d.APART < d.columns;
        store_if(is_wanted && is_inside && exists, d.start + byte + turn * d.stride, piece);
    }

    DEVICE void copy_chunk(int turn, int byte) const {
        const int aligned = byte & -CHUNK_BYTES;
        const Chunk low = read<Chunk>(turn, aligned);
        const Chunk high = read<Chunk>(turn, aligned + CHUNK_BYTES);
        write(turn, byte, true, straddling(low, high, byte & -SIZE));
    }

    // Each lane takes an element of the chunk that this end of the columns cuts through.
    DEVICE void copy_end(int end) const {
        const int element = d.byte / CHUNK_BYTES * SIZE, cut = u32(shift + end) % CHUNK_BYTES;
        const int byte = end - cut + element % CHUNK_BYTES;
        UNROLL for (int turn = 0; turn < d.TURNS; turn++)
            write(turn, byte, cut != 0 && element < CHUNK_BYTES, read<Output>(turn, byte));
    }
};
