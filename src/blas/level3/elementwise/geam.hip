// C = alpha * op(A) + beta * op(B) + diagonal * I. A transposed operand is read along its own
// columns and turned in shared memory, so every access to device memory is in order.

enum Op : i32 { NONE, TRANSPOSE, CONJUGATE_TRANSPOSE };

struct Term {
    Scalar<T> factor;
    Matrix<const T> matrix;
    i64 op;
};

struct Arguments {
    i64 first_block;
    TileGrid grid;
    Term terms[2];
    double diagonal;
    Matrix<T> c;
};

// A gap after every 32 elements spreads a tile's rows over the banks.
DEVICE T& staged(const Tile& tile, Tile::Place at) {
    const int group_start = (thread_index() - tile.rank) * ELEMENTS;
    const int index = group_start + (at.column << tile.height_bits) + at.row;
    return shared_memory<T>()[index + index / 32];
}

DEVICE void read_transposed(const Tile& tile, MatrixView<const T> matrix, T (&values)[ELEMENTS]) {
    UNROLL for (int i = 0; i < ELEMENTS; i++) {
        const auto at = tile.along_rows(i);
        const i64 row = tile.first_column + at.column, column = tile.first_row + at.row;
        values[i] = tile.has(at) ? matrix(row, column) : T{};
    }
    block_barrier();
    UNROLL for (int i = 0; i < ELEMENTS; i++) staged(tile, tile.along_rows(i)) = values[i];
    block_barrier();
    UNROLL for (int i = 0; i < ELEMENTS; i++) values[i] = staged(tile, tile.down_columns(i));
}

DEVICE void add(const Tile& tile, const Term& term, T (&sums)[ELEMENTS]) {
    const T factor = term.factor.of(0);
    if (factor == T{}) return;
    T values[ELEMENTS];
    if (TRANSPOSES && term.op != NONE) read_transposed(tile, term.matrix.of(tile.member), values);
    else tile.read(term.matrix.of(tile.member), values);
    UNROLL for (int i = 0; i < ELEMENTS; i++) {
        const T value = term.op == CONJUGATE_TRANSPOSE ? conjugate(values[i]) : values[i];
        // A plain copy keeps an infinite part from spoiling the other.
        sums[i] = factor == convert<T>(1) ? sums[i] + value : fused(factor, value, sums[i]);
    }
}

KERNEL(geam, Arguments, job) {
    const Tile tile(job.grid, job.first_block + block_index());
    T sums[ELEMENTS] = {};
    add(tile, job.terms[0], sums);
    add(tile, job.terms[1], sums);
    const auto c = job.c.of(tile.member);
    const T diagonal = convert<T>(job.diagonal);
    UNROLL for (int i = 0; i < ELEMENTS; i++) {
        const auto at = tile.down_columns(i);
        const i64 row = tile.first_row + at.row, column = tile.first_column + at.column;
        if (tile.has(at)) c(row, column) = row == column ? sums[i] + diagonal : sums[i];
    }
}
