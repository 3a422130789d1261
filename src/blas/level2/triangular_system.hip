// The systems op(A) x = b of a batch. Rows and columns are counted in the order that they are
// solved in, so that every system is a lower one.

struct Systems {
    Stored a;
    Vector<T> x;
    u32 transposes, conjugates, is_backward, has_unit_diagonal;
};

struct System {
    const Systems& all;
    const T* a;
    VectorView<T> x;

    DEVICE System(const Systems& all, i64 member)
        : all(all), a(all.a.data.of(member)), x(all.x.of(member)) {}

    DEVICE i64 order() const { return all.a.shape.rows; }
    DEVICE i64 diagonals_below() const { return all.a.shape.above + all.a.shape.below; }
    DEVICE i64 stored_index(i64 index) const {
        return all.is_backward ? order() - 1 - index : index;
    }
    DEVICE T& unknown(i64 index) const { return x[stored_index(index)]; }

    DEVICE i64 offset(i64 row, i64 column) const {
        const i64 i = stored_index(row), j = stored_index(column);
        return all.transposes ? all.a.shape.offset(j, i) : all.a.shape.offset(i, j);
    }

    // Rows past the last are those of the identity.
    DEVICE T right_side(i64 row) const { return row < order() ? T(unknown(row)) : T{}; }
    DEVICE T diagonal(i64 row) const {
        if (all.has_unit_diagonal || row >= order()) return convert<T>(1);
        return conjugate_if(all.conjugates, a[offset(row, row)]);
    }

    // N elements of a row, STEP apart from `column` on, and not yet conjugated. All but those that
    // are stored left of the diagonal are zero.
    template <int N, int STEP> DEVICE Pack<T, N> load_left(i64 row, i64 column) const {
        const int end = row < order() ? smaller<i64>(row - column, N * STEP) : 0;
        const int begin = smaller<i64>(larger<i64>(row - diagonals_below() - column, 0), N * STEP);
        // Offsets are at most quadratic in the column, so two differences give them all.
        const T* address = a + offset(row, column);
        i64 step = offset(row, column + STEP) - offset(row, column);
        const i64 growth = all.transposes ? 0 : all.a.shape.growth * STEP * STEP;
        Pack<T, N> elements{};
        UNROLL for (int k = 0; k < N; k++) {
            if (k * STEP >= begin && k * STEP < end) elements[k] = *address;
            address += step;
            step += growth;
        }
        return elements;
    }
};
