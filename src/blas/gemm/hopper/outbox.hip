// A group's results cross shared memory a parcel at a time, so that they meet C in whole lines. An
// outbox holds a parcel as 64 swizzled lines: the first line of each of its columns, and then any
// second one.

// The results in a line. A parcel spans as many rows of the right operand, and 64 of the left.
constexpr int LINE = LINE_BYTES / sizeof(Output), PARCEL_COLUMNS = A_IS_LEFT ? LINE : GROUP_ROWS;
constexpr int OUTBOX_BYTES = GROUP_ROWS * LINE_BYTES, COLUMN_BYTES = OUTBOX_BYTES / PARCEL_COLUMNS;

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

// An outbox, as one warp of its group sees it.
struct Outbox {
    u32 offset, warp;

    // A byte of a column of the parcel.
    template <class T> DEVICE T& at(u32 column, u32 byte) const {
        return *shared_memory<T>(offset + in_parcel(column, byte));
    }
    static DEVICE u32 in_parcel(u32 column, u32 byte) {
        const u32 line = COLUMN_BYTES > LINE_BYTES ? byte / LINE_BYTES * PARCEL_COLUMNS : 0;
        return swizzled(line + column, byte % LINE_BYTES);
    }
};

// Where a thread's share of a parcel lies in an outbox.
struct Share {
    u32 places[4];

    DEVICE Share(const Outbox& outbox) {
        const u32 lane = afresh(lane_index()), first = outbox.warp * WARP_ROWS;
        UNROLL for (int i = 0; i < 4; i++) {
            Place at;
            if constexpr (sizeof(Output) == 2) {
                // Each lane points at a line of one of four matrices.
                at = meeting(first + lane / 8 % 2 * 8, 16 * i + lane / 16 * 8);
                at.column += lane % 8;
            } else if constexpr (A_IS_LEFT) {
                at = meeting(first + i / 2 * 8 + lane / 4, lane % 4 * 2 + i % 2);
            } else {
                at = meeting(first + lane / 4, i * 8 + lane % 4 * 2);
            }
            places[i] = outbox.offset + Outbox::in_parcel(at.column, at.row * sizeof(Output));
        }
    }

    DEVICE void store(const Parcel& parcel) const {
        if constexpr (sizeof(Output) == 2) {
            UNROLL for (int i = 0; i < PARCEL_CHUNKS; i++)
                store_matrices<A_IS_LEFT>(shared_address(places[i]), parcel.chunks[i]);
        } else if constexpr (A_IS_LEFT) {
            UNROLL for (int i = 0; i < PARCEL_SUMS; i++) *sum(i) = parcel.word(i);
        } else {
            UNROLL for (int i = 0; i < PARCEL_SUMS; i += 2)
                store_pack<2>(sum(i), {{parcel.word(i), parcel.word(i + 1)}});
        }
    }

    DEVICE void load(Parcel& parcel) const {
        if constexpr (sizeof(Output) == 2) {
            UNROLL for (int i = 0; i < PARCEL_CHUNKS; i++)
                parcel.chunks[i] = load_matrices<A_IS_LEFT>(shared_address(places[i]));
        } else {
            UNROLL for (int i = 0; i < PARCEL_SUMS; i++) parcel.word(i) = *sum(i);
        }
    }

  private:
    // The swizzle repeats after eight lines.
    DEVICE u32* sum(int i) const {
        if constexpr (A_IS_LEFT) return shared_memory<u32>(places[i % 4]) + i / 4 * 8 * LINE;
        else return shared_memory<u32>(places[i / 4]) + i / 2 % 2 * 8 * LINE + i % 2;
    }
};
