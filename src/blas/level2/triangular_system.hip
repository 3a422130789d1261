// The systems op(A) x = b of a batch. Rows and columns are counted in the order that they are
// solved in, so that every system is a lower one. Where op conjugates, b and x are conjugated in
// place of A.

struct Systems {
    Stored a;
    Vector<T> x;
    u32 transposes, conjugates, is_backward, has_unit_diagonal;
};

// N elements of a row, STEP apart. Those that are not stored are zero, which must not multiply an
// infinity or a NaN.
template <int N, int STEP> struct RowRun {
    Pack<T, N> elements;
    int begin, end;

    DEVICE bool has(int k) const { return k * STEP >= begin && k * STEP < end; }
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

    DEVICE i64 offset(i64 row, i64 column) const {
        const i64 i = stored_index(row), j = stored_index(column);
        return all.transposes ? all.a.shape.offset(j, i) : all.a.shape.offset(i, j);
    }

    // The right side until the unknown is set. Rows past the last are those of the identity.
    DEVICE T element_of_x(i64 row) const {
        return row < order() ? conjugate_if(all.conjugates, x[stored_index(row)]) : T{};
    }
    DEVICE void set_unknown(i64 row, T value) const {
        x[stored_index(row)] = conjugate_if(all.conjugates, value);
    }
    DEVICE T diagonal(i64 row) const {
        if (all.has_unit_diagonal || row >= order()) return convert<T>(1);
        return a[offset(row, row)];
    }

    // The run from `column` on, which may be negative, as far as it is left of the diagonal.
    template <int N, int STEP> DEVICE RowRun<N, STEP> load_left(i64 row, i64 column) const {
        const int end = row < order() ? smaller<i64>(row - column, N * STEP) : 0;
        const i64 first_stored = larger<i64>(row - diagonals_below(), 0);
        const int begin = smaller<i64>(larger<i64>(first_stored - column, 0), N * STEP);
        // Offsets are at most quadratic in the column, so two differences give them all.
        const T* address = a + offset(row, column);
        i64 step = offset(row, column + STEP) - offset(row, column);
        const i64 growth = all.transposes ? 0 : all.a.shape.growth * STEP * STEP;
        RowRun<N, STEP> run{{}, begin, end};
        UNROLL for (int k = 0; k < N; k++) {
            if (run.has(k)) run.elements[k] = *address;
            address += step;
            step += growth;
        }
        return run;
    }
};
