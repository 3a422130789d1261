// A += alpha x y', and for a pair also the transpose of that. A task is a strip of PATCH_COLUMNS
// columns, and each of its threads loads one patch, updates it and stores it.

struct Arguments {
    Teams teams;
    i64 strips;
    Stored a;
    Vector<const T> x, y;
    Scalar<Factor> alpha;
    u32 conjugates, is_hermitian;
};

using UpdatedPatch = Patch<PATCH_ROWS, PATCH_COLUMNS>;

template <class F>
DEVICE void add_outer_product(UpdatedPatch& patch, i64 row, i64 column, F alpha,
                              VectorView<const T> left, VectorView<const T> right,
                              bool conjugates) {
    const auto lefts = load_run<PATCH_ROWS>(left, row, patch.extent.rows);
    const auto rights = load_run<PATCH_COLUMNS>(right, column, patch.extent.columns);
    patch.for_each([&](int i, int j, T& element) INLINED {
        element = fused(lefts[i], alpha * conjugate_if(conjugates, rights[j]), element);
    });
}

KERNEL(rank_update, Arguments, job) {
    const Seat seat = job.teams.seat();
    const i64 member = u64(seat.task) / u64(job.strips);
    const i64 row = (seat.part * THREADS + seat.rank) * PATCH_ROWS;
    const i64 column = (seat.task - member * job.strips) * PATCH_COLUMNS;
    const Shape& shape = job.a.shape;
    const bool is_stored = row < shape.rows && column - (row + PATCH_ROWS) < shape.above &&
                           row - (column + PATCH_COLUMNS) < shape.below;
    if (seat.task >= job.teams.tasks || !is_stored) return;
    const Factor alpha = job.alpha.of(member);
    if (alpha == Factor{}) return;

    const StoredView a = job.a.of(member);
    const VectorView<const T> x = job.x.of(member), y = job.y.of(member);
    const bool conjugates = job.conjugates;
    a.with_patch<PATCH_ROWS, PATCH_COLUMNS>(row, column, [&](UpdatedPatch& patch) INLINED {
        add_outer_product(patch, row, column, alpha, x, y, conjugates);
        if (IS_PAIR) {
            const Factor mirrored_alpha = conjugate_if(conjugates, alpha);
            add_outer_product(patch, row, column, mirrored_alpha, y, x, conjugates);
        }
        patch.for_each([&](int i, int j, T& element) INLINED {
            element = real_part_if(job.is_hermitian && row + i == column + j, element);
        });
        a.store(row, column, patch);
    });
}
