// The kernels' side of stored.rs, and the patch: the small rectangle of a matrix that one thread
// loads at a time, with all its loads in flight together.

constexpr int PACK_LENGTH = PACK_BYTES / sizeof(T);

template <class E> DEVICE E conjugate_if(bool conjugates, E x) {
    return conjugates ? conjugate(x) : x;
}
template <class E> DEVICE E real_part_if(bool is_real, E x) {
    return is_real ? convert<E>(convert<RealOf<E>>(x)) : x;
}

// Which elements (i, j) of a patch are stored.
struct Extent {
    int rows, columns, above, below;

    DEVICE bool has(int i, int j) const {
        return i < rows && j < columns && j - i <= above && i - j <= below;
    }
};

struct Shape {
    i64 rows, columns, above, below, step, growth;

    DEVICE i64 offset(i64 row, i64 column) const {
        return row + column * step + growth * i64(u64(column * (column + 1)) / 2);
    }

    template <int ROWS, int COLUMNS> DEVICE Extent extent(i64 row, i64 column) const {
        const auto clamp = [](i64 count, int most) {
            return int(larger<i64>(-ROWS - COLUMNS, smaller<i64>(count, most)));
        };
        return {clamp(rows - row, ROWS), clamp(columns - column, COLUMNS),
                clamp(above - (column - row), COLUMNS), clamp(below - (row - column), ROWS)};
    }

    template <int ROWS, int COLUMNS> DEVICE bool has_all(i64 row, i64 column) const {
        return row + ROWS <= rows && column + COLUMNS <= columns &&
               column + COLUMNS - 1 - row <= above && row + ROWS - 1 - column <= below;
    }
};

template <int ROWS, int COLUMNS> struct Patch {
    Pack<T, ROWS> columns[COLUMNS];
    Extent extent;
    // It is all stored, and its columns are aligned.
    bool is_whole;

    // Calls visit(i, j, element) for those that are stored.
    template <class Visit> DEVICE void for_each(Visit visit) {
        UNROLL for (int j = 0; j < COLUMNS; j++) {
            UNROLL for (int i = 0; i < ROWS; i++) {
                if (extent.has(i, j)) visit(i, j, columns[j][i]);
            }
        }
    }
};

struct StoredView {
    T* first;
    Shape shape;
    bool has_aligned_columns;
    u64 hint;

    DEVICE T& operator()(i64 row, i64 column) const { return first[shape.offset(row, column)]; }

    // By parts, since a complex number need not be aligned in full.
    DEVICE T load(const T* address) const {
        using Real = RealOf<T>;
        constexpr int PARTS = sizeof(T) / sizeof(Real);
        Pack<Real, PARTS> parts;
        UNROLL for (int i = 0; i < PARTS; i++)
            parts[i] = load_pack_hinted<1>(reinterpret_cast<const Real*>(address) + i, hint)[0];
        return bit_cast<T>(parts);
    }

    // Calls visit(j, address) with the address of (row, column + j).
    template <int COLUMNS, class Visit>
    DEVICE void along_row(i64 row, i64 column, Visit visit) const {
        T* address = &(*this)(row, column);
        i64 step = shape.step + shape.growth * (column + 1);
        UNROLL for (int j = 0; j < COLUMNS; j++) {
            visit(j, address);
            address += step;
            step += shape.growth;
        }
    }

    // Calls use(patch) for the patch that starts at (row, column), where `row` is a multiple of
    // PACK_LENGTH. `use` is compiled twice, so that whole patches pay for no checks.
    template <int ROWS, int COLUMNS, class Use>
    DEVICE void with_patch(i64 row, i64 column, Use use) const {
        if (has_aligned_columns && shape.has_all<ROWS, COLUMNS>(row, column)) {
            Patch<ROWS, COLUMNS> patch{{}, {ROWS, COLUMNS, COLUMNS, ROWS}, true};
            const T* corner = first + row + column * shape.step;
            UNROLL for (int j = 0; j < COLUMNS; j++) {
                patch.columns[j] = load_pack_hinted<ROWS>(corner + j * shape.step, hint);
            }
            use(patch);
        } else {
            Patch<ROWS, COLUMNS> patch{{}, shape.extent<ROWS, COLUMNS>(row, column), false};
            along_row<COLUMNS>(row, column, [&](int j, const T* address) INLINED {
                UNROLL for (int i = 0; i < ROWS; i++) {
                    if (patch.extent.has(i, j)) patch.columns[j][i] = load(address + i);
                }
            });
            use(patch);
        }
    }

    template <int ROWS, int COLUMNS>
    DEVICE void store(i64 row, i64 column, const Patch<ROWS, COLUMNS>& patch) const {
        along_row<COLUMNS>(row, column, [&](int j, T* address) INLINED {
            if (patch.is_whole) return store_pack(address, patch.columns[j]);
            UNROLL for (int i = 0; i < ROWS; i++) {
                if (patch.extent.has(i, j)) address[i] = patch.columns[j][i];
            }
        });
    }
};

struct Stored {
    Array<T> data;
    Shape shape;

    // The cache drops all but `cached_share` of its patches first.
    DEVICE StoredView of(i64 member, float cached_share = 1) const {
        T* first = data.of(member);
        return {first, shape,
                starts_pack(first) && shape.step % PACK_LENGTH == 0 && shape.growth == 0,
                cache_hint_keeping(cached_share)};
    }
};

// N elements from `first` on, of which only the first `present` exist. The others are zero.
template <int N, class E> DEVICE Pack<T, N> load_run(VectorView<E> vector, i64 first, int present) {
    Pack<T, N> run{};
    const T* address = &vector[first];
    UNROLL for (int i = 0; i < N; i++) {
        if (i < present) run[i] = address[i * vector.increment];
    }
    return run;
}
