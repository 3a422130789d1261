// The end of every product: D = alpha * sums + beta * C, inside the matrix and its triangle.

// Sums as they leave a kernel's registers.
using Total = Either<is_same<Factor, f16>, float, Factor>;

// Signs are flipped in integers, which leaves the floating-point pipes to the products. A `sign`
// is this or zero.
constexpr u64 SIGN_BIT = 1ull << 63;

template <class Real> DEVICE Real flip_sign(Real x, u64 sign) {
    using Bits = Either<sizeof(Real) == 8, u64, u32>;
    return bit_cast<Real>(bit_cast<Bits>(x) ^ Bits(sign >> (64 - 8 * sizeof(Real))));
}

template <class T> DEVICE void conjugate_by(T& x, u64 sign) {
    if constexpr (is_complex<T>) x.im = flip_sign(x.im, sign & SIGN_BIT);
}

// Alpha or beta. Mirrors `Coefficient` in arguments.rs.
template <class T> struct Coefficient {
    Scalar<RealOf<T>> parts;
    i32 is_real, conjugated;

    DEVICE auto of(i64 member) const {
        if constexpr (is_complex<T>) {
            const i64 first = member * parts.stride * (is_real ? 1 : 2);
            auto re = parts.by_value[0], im = parts.by_value[1];
            if (parts.on_device) re = parts.on_device[first];
            if (parts.on_device && !is_real) im = parts.on_device[first + 1];
            T value = {re, im};
            conjugate_by(value, conjugated ? SIGN_BIT : 0);
            return value;
        } else return convert<Total>(parts.of(member));
    }
};

// Mirrors `Destination` in arguments.rs.
struct Destination {
    Matrix<Output> c, d;
    Coefficient<Factor> alpha, beta;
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

// A window of up to HEIGHT x WIDTH on one member's results, in which places take only 32 bits.
// The tests for a triangle take longer than the writing, so a kernel may rule one out.
template <int HEIGHT, int WIDTH, bool MAY_BE_TRIANGLE = true> struct Writer {
    static constexpr i64 REACH = larger(HEIGHT, WIDTH);

    const Destination& to;
    const Total alpha, beta;
    const Output* const c;
    Output* const d;
    const int rows, columns;  // those inside the matrix
    const int diagonal;       // row - column on the matrix's diagonal, if that is within reach

    DEVICE Writer(const Destination& to, i64 member, i64 row, i64 column, i64 split = 0,
                  Place size = {HEIGHT, WIDTH})
        : to(to), alpha(to.alpha.of(member)), beta(to.beta.of(member)),
          c(&to.c.of(member)(row, column)), d(&to.d.of(member)(row, split * to.n + column)),
          rows(smaller<i64>(to.m - row, size.row)),
          columns(smaller<i64>(to.n - column, size.column)),
          diagonal(larger(-REACH, smaller(column - row, REACH))) {}

    // The part from `corner` on. Where places in it are constants, so is most of their arithmetic.
    DEVICE Writer from(Place corner) const { return {*this, corner}; }

    DEVICE bool contains(Place at) const { return at.row < rows && at.column < columns; }
    DEVICE const Output* in_c(Place at) const {
        return c + at.row + at.column * to.c.leading_dimension;
    }
    DEVICE Output* in_d(Place at) const { return d + at.row + at.column * to.d.leading_dimension; }

    // Asks the cache for the window of C, on behalf of a wave.
    DEVICE void prefetch() const {
        constexpr int LINE = 128 / sizeof(Output), LINES = divide_up(HEIGHT, LINE);
        if (!TARGET_NVIDIA || is_zero(beta)) return;
        _Pragma("unroll 1")
        for (u32 index = lane_index(); index < LINES * WIDTH; index += WAVE_SIZE) {
            const Place at = {int(index % LINES * LINE), int(index / LINES)};
            if (covers(at)) rosehip::prefetch(in_c(at));
        }
    }

    DEVICE Output result(Total sum, Output old) const {
        // Multiplied out, a complex one would turn an infinite part's neighbour into NaN.
        if (is_complex<Total> && is_zero(beta) && is_one(alpha)) return convert<Output>(sum);
        if (is_complex<Total> && is_one(beta)) return added(sum, old);
        return added(sum, fused(beta, convert<Total>(old), Total{}));
    }

    // Whether the window is all outside the triangle, and whether it is all well inside.
    DEVICE bool is_outside() const { return larger(top_right(), bottom_left()) < 0; }
    DEVICE bool is_inside() const {
        return side() == 0 || smaller(top_right(), bottom_left()) > 0;
    }

    // Whether it can be written in whole packs of PACK rows.
    template <int PACK> DEVICE bool takes_packs() const {
        using Outputs = Pack<Output, PACK>;
        return is_inside() && rows % PACK == 0 && allows_wide<Outputs>(c, to.c.leading_dimension) &&
               allows_wide<Outputs>(d, to.d.leading_dimension);
    }

    // Writes such packs if WHOLE, and otherwise single elements of any window. All the reads are in
    // flight together, and the arithmetic, if there is any, comes in one burst.
    template <bool WHOLE, int COUNT, int PACK>
    DEVICE void write(const Place (&at)[COUNT], const Pack<Total, PACK> (&sums)[COUNT]) const {
        Pack<Output, PACK> packs[COUNT] = {};
        if (!is_zero(beta)) {
            UNROLL for (int i = 0; i < COUNT; i++) {
                if (WHOLE && contains(at[i])) packs[i] = load_wide<Pack<Output, PACK>>(in_c(at[i]));
                if (!WHOLE && covers(at[i])) packs[i][0] = *in_c(at[i]);
            }
        }
        if (is_zero(beta) && is_one(alpha)) {
            UNROLL for (int i = 0; i < COUNT; i++)
                UNROLL for (int e = 0; e < PACK; e++) packs[i][e] = convert<Output>(sums[i][e]);
        } else if (WHOLE && sizeof(RealOf<Total>) == sizeof(double) && is_one(beta)) {
            UNROLL for (int i = 0; i < COUNT; i++)
                UNROLL for (int e = 0; e < PACK; e++) packs[i][e] = added(sums[i][e], packs[i][e]);
        } else {
            UNROLL for (int i = 0; i < COUNT; i++) {
                if (!WHOLE) packs[i][0] = kept(packs[i][0], at[i]);
                UNROLL for (int e = 0; e < PACK; e++) packs[i][e] = result(sums[i][e], packs[i][e]);
            }
        }
        UNROLL for (int i = 0; i < COUNT; i++) {
            if (WHOLE && contains(at[i])) store_wide(in_d(at[i]), packs[i]);
            if (!WHOLE && covers(at[i])) *in_d(at[i]) = kept(packs[i][0], at[i]);
        }
    }

  private:
    DEVICE Writer(const Writer& whole, Place corner)
        : to(whole.to), alpha(whole.alpha), beta(whole.beta), c(afresh(whole.in_c(corner))),
          d(afresh(whole.in_d(corner))), rows(whole.rows - corner.row),
          columns(whole.columns - corner.column),
          diagonal(whole.diagonal + corner.column - corner.row) {}

    DEVICE int side() const { return MAY_BE_TRIANGLE ? to.side : 0; }

    // How far a place lies inside the triangle.
    DEVICE int depth(Place at) const { return (at.row - at.column - diagonal) * side(); }
    DEVICE int top_right() const { return depth({0, WIDTH - 1}); }
    DEVICE int bottom_left() const { return depth({HEIGHT - 1, 0}); }
    DEVICE bool covers(Place at) const { return contains(at) && depth(at) >= 0; }

    template <class T> DEVICE Output added(Total sum, T to_this) const {
        return convert<Output>(fused(alpha, sum, convert<Total>(to_this)));
    }

    // What C keeps of a value at this place.
    DEVICE Output kept(Output x, Place at) const {
        if (!MAY_BE_TRIANGLE || !is_complex<Output>) return x;
        return to.real_diagonal && depth(at) == 0 ? real_part(x) : x;
    }
};
