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

template <class T> DEVICE bool is_zero(T x) { return x == T{}; }

template <class T> DEVICE T real_part(T x) { return convert<T>(convert<RealOf<T>>(x)); }

// Writes one member of the batch, WIDTH rows at a time. Reading is a step of its own, so that a
// thread can have several reads in flight.
template <int WIDTH> struct Writer {
    using Outputs = Pack<Output, WIDTH>;

    const Destination& to;
    const Total alpha, beta;
    const Output* c;
    Output* d;
    bool aligned;

    DEVICE Writer(const Destination& to, i64 member)
        : to(to), alpha(to.alpha.of(member)),
          beta(to.beta.of(member)), c(to.c.of(member).first), d(to.d.of(member).first) {
        aligned = allows_wide<Outputs>(c, to.c.leading_dimension) && allows_wide<Outputs>(d, to.d.leading_dimension);
    }

    DEVICE bool covers(i64 row, i64 column) const {
        return row < to.m && column < to.n && (row - column) * to.side >= 0;
    }

    // Whether a pack moves in one access: all of it is written, and none is on a diagonal.
    DEVICE bool is_plain(i64 row, i64 column) const {
        const bool in_triangle = to.side == 0 || (to.side > 0 ? row > column : row + WIDTH <= column);
        return aligned && row + WIDTH <= to.m && column < to.n && in_triangle;
    }

    DEVICE Outputs read(i64 row, i64 column) const {
        Outputs old = {};
        if (is_zero(beta)) return old;
        const Output* from = c + row + column * to.c.leading_dimension;
        if (is_plain(row, column)) return load_wide<Outputs>(from);
        UNROLL for (int i = 0; i < WIDTH; i++)
            if (covers(row + i, column)) old[i] = on_diagonal(from[i], row + i, column);
        return old;
    }

    DEVICE void write(i64 row, i64 column, Pack<Total, WIDTH> sums, Outputs old) const {
        Outputs results;
        UNROLL for (int i = 0; i < WIDTH; i++) results[i] = result(sums[i], old[i]);
        Output* address = d + row + column * to.d.leading_dimension;
        if (is_plain(row, column)) return store_wide(address, results);
        UNROLL for (int i = 0; i < WIDTH; i++)
            if (covers(row + i, column)) address[i] = on_diagonal(results[i], row + i, column);
    }

    DEVICE Output result(Total sum, Output old) const {
        return convert<Output>(fused(alpha, sum, fused(beta, convert<Total>(old), Total{})));
    }

    DEVICE Output on_diagonal(Output x, i64 row, i64 column) const {
        return is_complex<Output> && to.real_diagonal && row == column ? real_part(x) : x;
    }
};
