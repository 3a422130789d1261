// A x for a large symmetric or Hermitian A, reading its triangle once.
//
// A block takes one square tile, and makes both the sums along its rows and those down its columns.
// They go to slots in scratch, each as long as y: one for each column of tiles of the whole matrix,
// and one more for the mirror image of the tiles on the diagonal. symmetric_sum.hip adds the slots
// up in order, so there are no atomic additions and the bits are the same every time.

struct Arguments {
    i64 first_block, side, tiles;
    T* partial_sums;
    Product product;

    DEVICE T* slot(i64 member, i64 index) const {
        return partial_sums + (member * (tiles + 1) + index) * tiles * side;
    }
};

// The block's threads stand LANES down and GROUPS across, with a patch each.
constexpr int LANES = 32, GROUPS = THREADS / LANES;
constexpr int PASS_ROWS = LANES * PACK_LENGTH, PASS_COLUMNS = GROUPS * PATCH_COLUMNS;
using RowSums = Pack<T, PACK_LENGTH>;
using ColumnSums = Pack<T, PATCH_COLUMNS>;

// Sums each of a group's columns over its lanes, and gives column lane / (LANES / PATCH_COLUMNS).
// Each exchange halves the columns that a lane still carries.
DEVICE T sum_over_lanes(ColumnSums sums) {
    int distance = LANES / 2;
    UNROLL for (int kept = PATCH_COLUMNS / 2; kept > 0; kept /= 2, distance /= 2) {
        const bool keeps_upper = lane_index() & distance;
        UNROLL for (int j = 0; j < PATCH_COLUMNS / 2; j++) {
            if (j >= kept) continue;
            const T lower = sums[j], upper = sums[j + kept];
            sums[j] = (keeps_upper ? T(upper) : T(lower)) +
                      shuffle_xor(keeps_upper ? T(lower) : T(upper), distance);
        }
    }
    UNROLL for (; distance > 0; distance /= 2) sums[0] = sums[0] + shuffle_xor(sums[0], distance);
    return sums[0];
}

DEVICE void multiply_tile(const Product& product, i64 member, i64 top, i64 left, int side,
                          T* row_slot, T* column_slot) {
    const StoredView a = product.a.of(member);
    const VectorView<const T> x = product.x.of(member);
    const int lane = thread_index() % LANES, group = thread_index() / LANES;
    const int height = smaller<i64>(side, a.shape.rows - top);
    T* column_totals = shared_memory<T>(THREADS * sizeof(RowSums));
    for (int down = 0; down < height; down += PASS_ROWS) {
        const i64 row = top + down + lane * PACK_LENGTH;
        const auto row_factors = load_run<PACK_LENGTH>(x, row, height - (row - top));
        RowSums row_sums{};
        for (int across = group * PATCH_COLUMNS; across < side; across += PASS_COLUMNS) {
            const i64 column = left + across;
            ColumnSums column_sums{};
            a.with_patch<PACK_LENGTH, PATCH_COLUMNS>(row, column, [&](auto& patch) INLINED {
                const auto factors = load_run<PATCH_COLUMNS>(x, column, patch.extent.columns);
                patch.for_each([&](int i, int j, T element) INLINED {
                    const T mirrored = conjugate_if(product.conjugates, element);
                    row_sums[i] = fused(element, factors[j], row_sums[i]);
                    column_sums[j] = fused(mirrored, row_factors[i], column_sums[j]);
                });
            });
            constexpr int LANES_PER_COLUMN = LANES / PATCH_COLUMNS;
            const T sum = sum_over_lanes(column_sums);
            T& total = column_totals[across + lane / LANES_PER_COLUMN];
            if (lane % LANES_PER_COLUMN == 0) total = down == 0 ? sum : total + sum;
        }
        row_sums = sum_in_team(row_sums, LANES, THREADS);
        if (group == 0) store_pack(row_slot + down + lane * PACK_LENGTH, row_sums);
        block_barrier();
    }
    ROLLED for (int j = thread_index(); j < side; j += THREADS) column_slot[j] = column_totals[j];
}

KERNEL(symmetric_product, Arguments, job) {
    const u32 block = job.first_block + block_index(), tiles = job.tiles;
    const u32 row = block % tiles, column = block / tiles % tiles, member = block / tiles / tiles;
    const bool is_lower = job.product.a.shape.above < 0;
    if ((is_lower ? row < column : row > column) || !job.product.reads_inputs(member)) return;
    const i64 top = row * job.side, left = column * job.side;
    multiply_tile(job.product, member, top, left, job.side, job.slot(member, column) + top,
                  job.slot(member, row == column ? tiles : row) + left);
}
