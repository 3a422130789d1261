// A x for a large symmetric or Hermitian A, reading its triangle once.
//
// A block takes one square tile, and makes both the sums along its rows and those down its columns.
// They go to slots in scratch, each as long as y: one for each column of tiles of the whole matrix,
// and one more for the mirror image of the tiles on the diagonal. The last tile to add to a strip
// of y sums its slots in order, so there are no atomic additions, and a call repeats bit for bit.

struct Arguments {
    i64 first_block, side, tiles;
    double cached_share;
    T* partial_sums;
    u32* arrivals;
    Product product;

    DEVICE T* slot(i64 member, i64 index) const {
        return partial_sums + (member * (tiles + 1) + index) * tiles * side;
    }
};

// The block's threads stand LANES down and GROUPS across, with a patch each.
constexpr int GROUPS = THREADS / LANES;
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

DEVICE void multiply_tile(const Arguments& job, i64 member, i64 top, i64 left, T* row_slot,
                          T* column_slot) {
    const Product& product = job.product;
    const int side = job.side;
    const StoredView a = product.a.of(member, job.cached_share);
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
    ROLLED for (int j = thread_index(); j < side; j += THREADS) {
        const T diagonal = top == left ? product.diagonal_term(member, left + j) : T{};
        column_slot[j] = column_totals[j] + diagonal;
    }
}

// The threads stand abreast along the strip, and take turns through the slots.
DEVICE void finish_strip(const Arguments& job, i64 member, int strip) {
    const int packs = job.side / PACK_LENGTH, width = smaller(packs, THREADS);
    const int slot_packs = job.tiles * packs, rank = thread_index();
    const auto* slots = reinterpret_cast<const RowSums*>(job.slot(member, 0));
    const i64 order = job.product.a.shape.rows;
    ROLLED for (int start = 0; start < packs; start += width) {
        const int pack = strip * packs + start + (rank & (width - 1));
        const i64 first = i64(pack) * PACK_LENGTH;
        RowSums sums{};
        if (first < order && job.product.reads_inputs(member)) {
            sums = sum_every(slots + pack, rank / width * slot_packs, THREADS / width * slot_packs,
                             (job.tiles + 1) * slot_packs);
        }
        sums = sum_in_team(sums, width, THREADS);
        if (rank < width) job.product.finish(member, first, order, sums);
        block_barrier();
    }
}

struct Tile {
    int row, column;

    // Counts down a long column of the triangle, and then a short one that makes up the length.
    static DEVICE Tile numbered(u32 index, int tiles, bool is_lower) {
        const int pair = index / (tiles + 1), down = index % (tiles + 1), last = tiles - 1;
        const Tile lower =
            pair + down < tiles ? Tile{pair + down, pair} : Tile{down - 1, last - pair};
        return is_lower ? lower : Tile{last - lower.row, last - lower.column};
    }
};

KERNEL(symmetric_product, Arguments, job) {
    const u32 block = job.first_block + block_index(), tiles = job.tiles;
    const u32 tiles_per_member = tiles * (tiles + 1) / 2, member = block / tiles_per_member;
    const bool is_lower = job.product.a.shape.above < 0;
    const Tile tile = Tile::numbered(block % tiles_per_member, tiles, is_lower);
    const bool is_diagonal = tile.row == tile.column;
    if (job.product.reads_inputs(member)) {
        const i64 top = tile.row * job.side, left = tile.column * job.side;
        multiply_tile(job, member, top, left, job.slot(member, tile.column) + top,
                      job.slot(member, is_diagonal ? tiles : tile.row) + left);
    }

    u32* is_last = shared_memory<u32>();
    block_barrier();
    if (const int which = thread_index(); which < 2) {
        u32* arrivals = job.arrivals + member * tiles + (which == 0 ? tile.row : tile.column);
        is_last[which] = !(is_diagonal && which == 1) && arrives_last(arrivals, tiles);
    }
    block_barrier();
    const bool finishes_row = is_last[0], finishes_column = is_last[1];
    block_barrier();
    ROLLED for (int which = finishes_row ? 0 : 1; which < (finishes_column ? 2 : 1); which++) {
        finish_strip(job, member, which == 0 ? tile.row : tile.column);
    }
}
