// y = alpha op(A) x + beta y, reading A once, in patches whose columns are 16 bytes.
//
// A task is a strip of y. Its threads stand `width` abreast, each with SUMS elements of the strip,
// and as deep as the host chose: the layers take turns along the sums, over just the stored
// diagonals, and then add up. So a thin matrix spreads its long side over the device, and tiny ones
// lie many to a block. A MIRRORED strip is its stored rows plus its stored columns.

struct Arguments {
    Teams teams;
    i64 strips;
    u32 width_log2;
    float cached_share;
    Product product;
};

using Sums = Pack<T, SUMS>;

struct Share {
    // The strip's elements of y, and the first of this thread's.
    i64 strip_begin, strip_end, own;
    i64 layer, layers;

    // Calls take(first) for this layer's runs of TERMS terms, of those from `before` the strip to
    // `after` it.
    template <class Take>
    DEVICE void for_each_run(i64 before, i64 after, i64 terms, Take take) const {
        const i64 begin = larger<i64>(strip_begin - before, 0) / TERMS * TERMS;
        const i64 end = smaller(strip_end + after, terms);
        for (i64 first = begin + layer * TERMS; first < end; first += layers * TERMS) take(first);
    }
};

template <int N>
DEVICE void add_rows(Pack<T, N>& sums, const Share& share, const StoredView& a,
                     VectorView<const T> x) {
    share.for_each_run(a.shape.below, a.shape.above, a.shape.columns, [&](i64 column) INLINED {
        a.with_patch<N, TERMS>(share.own, column, [&](auto& patch) INLINED {
            const auto factors = load_run<TERMS>(x, column, patch.extent.columns);
            patch.for_each([&](int i, int j, T element) INLINED {
                sums[i] = fused(element, factors[j], sums[i]);
            });
        });
    });
}

template <int N>
DEVICE void add_columns(Pack<T, N>& sums, const Share& share, const StoredView& a,
                        VectorView<const T> x, bool conjugates) {
    // It takes less to conjugate x and the sums than A.
    const auto conjugate_all = [&](auto& pack, int length) INLINED {
        UNROLL for (int i = 0; i < length; i++) pack[i] = conjugate_if(conjugates, pack[i]);
    };
    conjugate_all(sums, N);
    share.for_each_run(a.shape.above, a.shape.below, a.shape.rows, [&](i64 row) INLINED {
        a.with_patch<TERMS, N>(row, share.own, [&](auto& patch) INLINED {
            auto factors = load_run<TERMS>(x, row, patch.extent.rows);
            conjugate_all(factors, TERMS);
            patch.for_each([&](int i, int j, T element) INLINED {
                sums[j] = fused(element, factors[i], sums[j]);
            });
        });
    });
    conjugate_all(sums, N);
}

KERNEL(matrix_vector, Arguments, job) {
    const Product& product = job.product;
    const Seat seat = job.teams.seat();
    const int width = 1 << job.width_log2, depth = job.teams.size() >> job.width_log2;
    const i64 member = u64(seat.task) / u64(job.strips);
    const i64 begin = (seat.task - member * job.strips) * width * SUMS;
    const Share share{begin, begin + width * SUMS, begin + (seat.rank & (width - 1)) * SUMS,
                      seat.part * depth + (seat.rank >> job.width_log2), job.teams.parts * depth};
    const i64 outputs = TRANSPOSED ? product.a.shape.columns : product.a.shape.rows;

    Sums sums{};
    if (seat.task < job.teams.tasks && share.own < outputs && product.reads_inputs(member)) {
        const StoredView a = product.a.of(member, job.cached_share);
        const VectorView<const T> x = product.x.of(member);
        Sums diagonal{};
        UNROLL for (int i = 0; i < SUMS; i++) {
            if (MIRRORED && share.layer == 0)
                diagonal[i] = product.diagonal_term(member, share.own + i);
        }
        if constexpr (!TRANSPOSED) add_rows(sums, share, a, x);
        if constexpr (TRANSPOSED || MIRRORED) add_columns(sums, share, a, x, product.conjugates);
        if (MIRRORED) sums = sums + diagonal;
    }
    if (job.teams.add_up(seat, sums, width)) product.finish(member, share.own, outputs, sums);
}
