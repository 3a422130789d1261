// C = diag(x) * A or A * diag(x). A thread reads all its elements before it writes any.

struct Arguments {
    i64 first_block;
    TileGrid grid;
    Matrix<const T> a;
    Vector<const T> x;
    Matrix<T> c;
    i64 scales_rows;
};

KERNEL(dgmm, Arguments, job) {
    const Tile tile(job.grid, job.first_block + block_index());
    T values[ELEMENTS], factors[ELEMENTS];
    tile.read(job.a.of(tile.member), values);
    const auto x = job.x.of(tile.member);
    UNROLL for (int i = 0; i < ELEMENTS; i++) {
        const auto at = tile.down_columns(i);
        const i64 index = job.scales_rows ? tile.first_row + at.row : tile.first_column + at.column;
        factors[i] = tile.has(at) ? x[index] : T{};
    }
    const auto c = job.c.of(tile.member);
    UNROLL for (int i = 0; i < ELEMENTS; i++) {
        const auto at = tile.down_columns(i);
        const T product = values[i] * factors[i];
        if (tile.has(at)) c(tile.first_row + at.row, tile.first_column + at.column) = product;
    }
}
