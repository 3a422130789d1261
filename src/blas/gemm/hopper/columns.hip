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

    u32 column;  // the first of this lane's, in the parcel
    int byte;    // where its piece lies in each
    u8* start;   // of that column in the matrix
    i64 stride;  // to this lane's next column
    int columns, bytes;  // that the parcel's task has, from that start on

    // The parcel starts at this row of the right operand.
    DEVICE Columns(const Matrix<Output>& matrix, const Window& window, u32 warp, int right) {
        const u32 lane = afresh(lane_index());
        column = warp * COLUMNS + lane / LANES;
        byte = lane % LANES * sizeof(Piece);
        const Place parcel = meeting(0, right), first = {parcel.row, parcel.column + int(column)};
        start = reinterpret_cast<u8*>(window.in(matrix, first));
        stride = matrix.leading_dimension * AT_ONCE * sizeof(Output);
        columns = window.size.column - first.column;
        bytes = (window.size.row - first.row) * sizeof(Output);
    }

    // To the next parcel.
    DEVICE void advance() {
        start += A_IS_LEFT ? stride * (LINE / AT_ONCE) : LINE_BYTES;
        if constexpr (A_IS_LEFT) columns -= LINE;
        else bytes -= LINE_BYTES;
    }

    // Calls body(turn, the column in the parcel, its start in the matrix, whether it exists).
    template <class Body> DEVICE void for_each(Body&& body) const {
        u8* to = start;
        UNROLL for (int turn = 0; turn < TURNS; turn++, to += stride)
            body(turn, column + turn * AT_ONCE, to, turn * AT_ONCE < columns);
    }
};

// Copies a warp's columns to a D that is not aligned, in whole chunks but for their ends. With B on
// the left a column goes on from parcel to parcel. It then leaves in whole sectors, which the cache
// takes faster than parts of one, and which can begin in the outbox `before`.
struct UnalignedCopy {
    static constexpr int SIZE = sizeof(Output), SECTOR_BYTES = 32;
    static constexpr int UNIT = A_IS_LEFT ? CHUNK_BYTES : SECTOR_BYTES;

    const Outbox outbox, before;
    const Columns<Chunk> d;
    const int start;  // of the columns, in bytes from that of the parcel

    DEVICE void run() const {
        const bool has_heads = start == 0, has_tails = d.bytes <= COLUMN_BYTES;
        const int reach = has_tails ? d.bytes + UNIT - CHUNK_BYTES : COLUMN_BYTES;
        NO_UNROLL for (int first = 0; first < reach; first += COLUMN_BYTES) copy_chunks(first);
        NO_UNROLL for (int end = !has_heads; end <= has_tails; end++) copy_end(end * d.bytes);
    }

  private:
    template <class T> DEVICE T read(u32 column, int byte) const {
        const Outbox from = {!A_IS_LEFT && byte < 0 ? before.offset : outbox.offset};
        return from.at<T>(column, u32(byte) % COLUMN_BYTES);
    }

    // There are no branches here, so that the work for the columns overlaps.
    DEVICE void copy_chunks(int first) const {
        d.for_each([&](int, u32 column, u8* to, bool exists) INLINED {
            const int byte = first + d.byte - int(reinterpret_cast<u64>(to) % UNIT);
            const int aligned = byte & -CHUNK_BYTES;
            const Chunk low = read<Chunk>(column, aligned);
            const Chunk high = read<Chunk>(column, aligned + CHUNK_BYTES);
            const Chunk chunk = straddling(low, high, byte & -SIZE);
            store_if(exists && byte >= start && byte + CHUNK_BYTES <= d.bytes, to + byte, chunk);
        });
    }

    // Each lane takes an element of the chunk that this end of the columns cuts through.
    DEVICE void copy_end(int end) const {
        const int element = d.byte / CHUNK_BYTES * SIZE;
        d.for_each([&](int, u32 column, u8* to, bool exists) INLINED {
            const int cut = (reinterpret_cast<u64>(to) + end) % CHUNK_BYTES;
            const int byte = end - cut + element % CHUNK_BYTES;
            const bool is_wanted = exists && cut != 0 && element < CHUNK_BYTES;
            store_if(is_wanted && byte >= start && byte < d.bytes, to + byte,
                     read<Output>(column, byte));
        });
    }
};
