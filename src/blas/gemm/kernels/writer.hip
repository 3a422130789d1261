// The end of every product: D = alpha * sums + beta * C, inside the matrix and its triangle.

// Sums as they leave a kernel's registers.
using Total = Either<is_same<Factor, f16>, float, Factor>;

// Alpha or beta. Mirrors `Coefficient` in arguments.rs.
struct Coefficient {
    Scalar<Factor> scalar;
    i32 is_real, conjugated;

    DEVICE Total of(i64 member) const {
        if (is_complex<Factor> && is_real)
            return convert<Total>(bit_cast<Scalar<RealOf<Factor>>>(scalar).of(member));
        const Total value = convert<Total>(scalar.of(member));
        return conjugated ? conjugate(value) : value;
    }
};

// Mirrors `Destination` in arguments.rs.
struct Destination {
    Matrix<Output> c, d;
    Coefficient alpha, beta;
    i64 m, n;
    i32 side;  // 1 writes the lower triangle, -1 the upper, 0 everything
    i32 real_diagonal;
};

// These compare bits. While another block multiplies doubles on the matrix units, every other
// instruction on doubles waits hundreds of clocks for its turn.
template <class T> DEVICE bool is_zero(T x) {
    if constexpr (is_complex<T>) return is_zero(x.re) && is_zero(x.im);
    else if constexpr (is_same<T, double>) return bit_cast<u64>(x) << 1 == 0;
    else return x == 0;
}
template <class T> DEVICE bool is_one(T x) {
    if constexpr (is_complex<T>) return is_one(x.re) && is_zero(x.im);
    else if constexpr (is_same<T, double>) return bit_cast<u64>(x) == bit_cast<u64>(1.0);
    else return x == 1;
}

template <class T> DEVICE T real_part(T x) { return convert<T>(convert<RealOf<T>>(x)); }

// A place in a window.
struct Place {
    int row, column;
};

// A window on one member's results, which is small enough for 32-bit places. Results are written
// in packs of WIDTH rows.
template <int WIDTH> struct Writer {
    using Outputs = Pack<Output, WIDTH>;
    using Totals = Pack<Total, WIDTH>;
    static constexpr i64 REACH = 1 << 16;

    const Destination& to;
    const Total alpha, beta;
    const Output* const c;
    Output* const d;
    const int rows, columns;
    const int diagonal;  // row - column, in the window, on the matrix's diagonal

    DEVICE Writer(const Destination& to, i64 member, i64 row, i64 column, i64 split = 0)
        : to(to), alpha(to.alpha.of(member)), beta(to.beta.of(member)),
          c(&to.c.of(member)(row, column)), d(&to.d.of(member)(row, split * to.n + column)),
          rows(smaller(to.m - row, REACH)), columns(smaller(to.n - column, REACH)),
          diagonal(larger(-REACH, smaller(column - row, REACH))) {}

    DEVICE const Output* in_c(Place at) const {
        return c + at.row + at.column * to.c.leading_dimension;
    }
    DEVICE Output* in_d(Place at) const { return d + at.row + at.column * to.d.leading_dimension; }

    // Asks the cache for a part of C, on behalf of a wave.
    DEVICE void prefetch(int height, int width) const {
        constexpr int LINE = 128 / sizeof(Output);
        if (!TARGET_NVIDIA || is_zero(beta)) return;
        const int lines = divide_up(height, LINE);
        for (int index = lane_index(); index < lines * width; index += WAVE_SIZE) {
            const Place at = {index % lines * LINE, index / lines};
            if (covers(at)) prefetch_line(in_c(at));
        }
    }

    DEVICE Output result(Total sum, Output old) const {
        return convert<Output>(fused(alpha, sum, fused(beta, convert<Total>(old), Total{})));
    }

    // All the reads are in flight together, and the arithmetic, if there is any, comes in one burst.
    template <int COUNT> DEVICE void write(const Place (&at)[COUNT], const Totals (&sums)[COUNT]) const {
        Outputs packs[COUNT] = {};
        if (!is_zero(beta)) UNROLL for (int i = 0; i < COUNT; i++) packs[i] = load(at[i]);
        if (is_zero(beta) && is_one(alpha))
            UNROLL for (int i = 0; i < COUNT; i++)
                UNROLL for (int e = 0; e < WIDTH; e++) packs[i][e] = convert<Output>(sums[i][e]);
        else
            UNROLL for (int i = 0; i < COUNT; i++)
                UNROLL for (int e = 0; e < WIDTH; e++) packs[i][e] = result(sums[i][e], packs[i][e]);
        UNROLL for (int i = 0; i < COUNT; i++) store(at[i], packs[i]);
    }

  private:
    // How far a place lies inside the triangle.
    DEVICE int depth(Place at) const { return (at.row - at.column - diagonal) * to.side; }
    DEVICE bool covers(Place at) const { return at.row < rows && at.column < columns && depth(at) >= 0; }

    // Whether a pack is written whole, with no element on a diagonal.
    DEVICE bool is_plain(Place at) const {
        const Place last = {at.row + WIDTH - 1, at.column};
        return covers(last) && (to.side == 0 || smaller(depth(at), depth(last)) > 0);
    }

    DEVICE Output on_diagonal(Output x, Place at) const {
        return is_complex<Output> && to.real_diagonal && depth(at) == 0 ? real_part(x) : x;
    }

    DEVICE Outputs load(Place at) const {
        if (is_plain(at) && allows_wide<Outputs>(c, to.c.leading_dimension))
            return load_wide<Outputs>(in_c(at));
        Outputs pack = {};
        UNROLL for (int e = 0; e < WIDTH; e++) {
            const Place element = {at.row + e, at.column};
            if (covers(element)) pack[e] = on_diagonal(in_c(at)[e], element);
        }
        return pack;
    }

    DEVICE void store(Place at, const Outputs& pack) const {
        if (is_plain(at) && allows_wide<Outputs>(d, to.d.leading_dimension))
            return store_wide(in_d(at), pack);
        UNROLL for (int e = 0; e < WIDTH; e++) {
            const Place element = {at.row + e, at.column};
            if (covers(element)) in_d(at)[e] = on_diagonal(pack[e], element);
        }
    }
};
