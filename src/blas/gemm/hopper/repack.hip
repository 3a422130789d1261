// Copies an operand into a form that Hopper's copy engine and wgmma take: converted, with columns
// that start on whole lines, and if need be transposed. A block moves one SIDE x SIDE square
// through shared memory.

struct Arguments {
    Matrix<Stored> from;
    Matrix<Staged> to;
    Scalar<Factor> alpha;
    i64 rows, columns;  // of the copy
    i64 first_block;
};

constexpr int LINES_AT_ONCE = THREADS / SIDE, PASSES = SIDE / LINES_AT_ONCE;
constexpr int CHUNK = 16 / sizeof(Staged), CHUNKS = SIDE / CHUNK;
constexpr int PITCH = SIDE + 4 / sizeof(Staged);

KERNEL(gemm_repack, Arguments, arguments) {
    const u32 block = arguments.first_block + block_index();
    const u32 down = divide_up<i64>(arguments.rows, SIDE);
    const u32 across = divide_up<i64>(arguments.columns, SIDE);
    const i64 first_row = block % down * SIDE, first_column = block / down % across * SIDE;
    const i64 member = block / down / across;
    if (convert<double>(arguments.alpha.of(member)) == 0) return;
    const int rows = smaller<i64>(arguments.rows - first_row, SIDE);
    const int columns = smaller<i64>(arguments.columns - first_column, SIDE);

    // A line is a column of the operand as it is stored.
    const auto whole = arguments.from.of(member);
    const Stored* from =
        TRANSPOSES ? &whole(first_column, first_row) : &whole(first_row, first_column);
    const int lines = TRANSPOSES ? rows : columns, length = TRANSPOSES ? columns : rows;
    const int place = u32(thread_index()) % SIDE, first_line = u32(thread_index()) / SIDE;
    Stored held[PASSES];
    UNROLL for (int pass = 0; pass < PASSES; pass++) {
        const int line = first_line + pass * LINES_AT_ONCE;
        const bool present = line < lines && place < length;
        held[pass] = present ? from[line * whole.leading_dimension + place] : Stored{};
    }
    Staged* square = shared_memory<Staged>();
    UNROLL for (int pass = 0; pass < PASSES; pass++) {
        const int line = first_line + pass * LINES_AT_ONCE;
        square[TRANSPOSES ? place * PITCH + line : line * PITCH + place] =
            convert<Staged>(convert<Rounded>(held[pass]));
    }
    block_barrier();

    const auto to = arguments.to.of(member);
    UNROLL for (int index = thread_index(); index < SIDE * CHUNKS; index += THREADS) {
        const int column = index / CHUNKS, row = index % CHUNKS * CHUNK;
        const u32* words = reinterpret_cast<const u32*>(square + column * PITCH + row);
        if (row < rows && column < columns)
            store_pack<4>(reinterpret_cast<u32*>(&to(first_row + row, first_column + column)),
                          {{words[0], words[1], words[2], words[3]}});
    }
}
