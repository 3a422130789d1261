// Copies an operand into the one form that Hopper's copy engine and wgmma take for every type:
// aligned, and contiguous along k. A block turns one SIDE x SIDE square in shared memory.

struct Arguments {
    Matrix<Stored> from;
    Matrix<Staged> to;
    Scalar<Factor> alpha;
    i64 rows, k, first_block;
};

constexpr int LINES_AT_ONCE = THREADS / SIDE, PASSES = SIDE / LINES_AT_ONCE;
constexpr int CHUNK = 16 / sizeof(Staged), CHUNKS = SIDE / CHUNK;
constexpr int PITCH = SIDE + 4 / sizeof(Staged);

KERNEL(gemm_repack, Arguments, arguments) {
    const u32 block = arguments.first_block + block_index();
    const u32 deep = divide_up<i64>(arguments.k, SIDE), down = divide_up<i64>(arguments.rows, SIDE);
    const i64 first_k = block % deep * SIDE, first_row = block / deep % down * SIDE;
    const i64 member = block / deep / down;
    if (convert<double>(arguments.alpha.of(member)) == 0) return;
    const int rows = smaller<i64>(arguments.rows - first_row, SIDE);
    const int depth = smaller<i64>(arguments.k - first_k, SIDE);

    const i64 leading = arguments.from.leading_dimension;
    const Stored* from = arguments.from.of(member).first +
                         (K_MAJOR ? first_row * leading + first_k : first_k * leading + first_row);
    const int place = u32(thread_index()) % SIDE, first_line = u32(thread_index()) / SIDE;
    Stored held[PASSES];
    UNROLL for (int pass = 0; pass < PASSES; pass++) {
        const int line = first_line + pass * LINES_AT_ONCE;
        const bool present = K_MAJOR ? line < rows && place < depth : line < depth && place < rows;
        held[pass] = present ? from[line * leading + place] : Stored{};
    }
    Staged* square = shared_memory<Staged>();
    UNROLL for (int pass = 0; pass < PASSES; pass++) {
        const int line = first_line + pass * LINES_AT_ONCE;
        square[K_MAJOR ? line * PITCH + place : place * PITCH + line] =
            convert<Staged>(convert<Rounded>(held[pass]));
    }
    block_barrier();

    const auto to = arguments.to.of(member);
    UNROLL for (int index = thread_index(); index < SIDE * CHUNKS; index += THREADS) {
        const int row = index / CHUNKS, k = index % CHUNKS * CHUNK;
        const u32* words = reinterpret_cast<const u32*>(square + row * PITCH + k);
        if (row < rows && k < depth)
            store_pack<4>(reinterpret_cast<u32*>(&to(first_k + k, first_row + row)),
                          {{words[0], words[1], words[2], words[3]}});
    }
}
