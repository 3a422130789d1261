// Forward transforms of a few points in one thread's registers. Every loop unrolls, which turns
// the roots into constants in the instructions.
//
// The arithmetic is spelt in reals: operators on complex structs take far longer to compile.

using Value = Complex<Real>;

template <int N> struct Roots {
    Value at[N];
    // Of each root's angle, or 0 for a right angle.
    Real tangents[N];
};

template <int N> DEVICE constexpr Roots<N> all_roots() {
    Roots<N> roots{};
    for (int power = 0; power < N; power++) {
        const c64 root = root_of_unity(power, N);
        roots.at[power] = {Real(root.re), Real(root.im)};
        roots.tangents[power] = root.re == 0 ? 0 : root.im / root.re;
    }
    return roots;
}

template <int N> constexpr Roots<N> ROOTS = all_roots<N>();

DEVICE constexpr int smallest_prime_factor(int n) {
    for (int factor = 2; factor < n; factor++)
        if (n % factor == 0) return factor;
    return n;
}

// The factor to split off: one that is coprime to the rest if there is one, as that needs no roots.
DEVICE constexpr int first_factor(int n) {
    const int prime = smallest_prime_factor(n);
    int power = prime;
    while (n % (power * prime) == 0) power *= prime;
    if (power < n) return power;
    return n % 4 == 0 ? 4 : prime;
}

DEVICE Value times_i(Value x) { return {-x.im, x.re}; }

DEVICE void assign(Value& to, const Value& from) { to.re = from.re, to.im = from.im; }

DEVICE void multiply(Value& product, const Value& a, const Value& b) {
    const Real re = a.re * b.re - a.im * b.im, im = a.re * b.im + a.im * b.re;
    product.re = re, product.im = im;
}

// The cosine is factored out, so that its product can fuse with the additions to come.
template <int N> DEVICE void multiply_by_root(Value& product, const Value& x, u32 power) {
    const Real re = x.re, im = x.im;
    const Real cosine = ROOTS<N>.at[power].re, tangent = ROOTS<N>.tangents[power];
    if (power == 0) product.re = re, product.im = im;
    else if (4 * power == N) product.re = im, product.im = -re;
    else product.re = cosine * (re - tangent * im), product.im = cosine * (im + tangent * re);
}

// Points j and N - j meet the same cosine and opposite sines, which saves three products in four.
template <int N, int... J> DEVICE void odd_prime_butterfly(Value (&x)[N], Indices<J...>) {
    const Real first_re = x[0].re, first_im = x[0].im;
    const Real sums_re[] = {x[J + 1].re + x[N - 1 - J].re...};
    const Real sums_im[] = {x[J + 1].im + x[N - 1 - J].im...};
    const Real differences_re[] = {x[J + 1].re - x[N - 1 - J].re...};
    const Real differences_im[] = {x[J + 1].im - x[N - 1 - J].im...};
    x[0].re = (first_re + ... + sums_re[J]), x[0].im = (first_im + ... + sums_im[J]);
    UNROLL for (u32 k = 1; k <= N / 2; k++) {
        const Real even_re = (first_re + ... + (ROOTS<N>.at[(J + 1) * k % N].re * sums_re[J]));
        const Real even_im = (first_im + ... + (ROOTS<N>.at[(J + 1) * k % N].re * sums_im[J]));
        const Real odd_re = (... + (ROOTS<N>.at[(J + 1) * k % N].im * differences_re[J]));
        const Real odd_im = (... + (ROOTS<N>.at[(J + 1) * k % N].im * differences_im[J]));
        x[k].re = even_re - odd_im, x[k].im = even_im + odd_re;
        x[N - k].re = even_re + odd_im, x[N - k].im = even_im - odd_re;
    }
}

DEVICE void butterfly(Value (&)[1]) {}

DEVICE void butterfly(Value (&x)[2]) {
    const Real re = x[0].re - x[1].re, im = x[0].im - x[1].im;
    x[0].re += x[1].re, x[0].im += x[1].im;
    x[1].re = re, x[1].im = im;
}

DEVICE void butterfly(Value (&x)[4]) {
    const Value even_sum{x[0].re + x[2].re, x[0].im + x[2].im};
    const Value odd_sum{x[1].re + x[3].re, x[1].im + x[3].im};
    const Value even_difference{x[0].re - x[2].re, x[0].im - x[2].im};
    const Value odd_turned{x[1].im - x[3].im, x[3].re - x[1].re};
    x[0].re = even_sum.re + odd_sum.re, x[0].im = even_sum.im + odd_sum.im;
    x[2].re = even_sum.re - odd_sum.re, x[2].im = even_sum.im - odd_sum.im;
    x[1].re = even_difference.re + odd_turned.re, x[1].im = even_difference.im + odd_turned.im;
    x[3].re = even_difference.re - odd_turned.re, x[3].im = even_difference.im - odd_turned.im;
}

// Columns, then rows: Good and Thomas's way for coprime sides, else Cooley and Tukey's.
template <int N> DEVICE void butterfly(Value (&x)[N]) {
    constexpr int ROWS = first_factor(N), COLUMNS = N / ROWS;
    constexpr bool COPRIME = COLUMNS % smallest_prime_factor(N) != 0;
    if constexpr (ROWS == N) {
        odd_prime_butterfly(x, IndicesBelow<N / 2>{});
    } else {
        Value rows[ROWS][COLUMNS];
        UNROLL for (u32 c = 0; c < COLUMNS; c++) {
            Value column[ROWS];
            UNROLL for (u32 r = 0; r < ROWS; r++)
                assign(column[r], x[(COLUMNS * r + (COPRIME ? ROWS : 1) * c) % N]);
            butterfly(column);
            UNROLL for (u32 r = 0; r < ROWS; r++) {
                if constexpr (COPRIME) assign(rows[r][c], column[r]);
                else multiply_by_root<N>(rows[r][c], column[r], r * c);
            }
        }
        UNROLL for (u32 r = 0; r < ROWS; r++) butterfly(rows[r]);
        UNROLL for (u32 k = 0; k < N; k++)
            assign(x[k], rows[k % ROWS][COPRIME ? k % COLUMNS : k / ROWS]);
    }
}

DEVICE constexpr int bits_below(int n) { return n > 1 ? 1 + bits_below((n + 1) / 2) : 0; }

// Multiplies each x[r] by factors[0] · step^r, given step^r in factors[r] for r = 1, 2, 4, ...
// A product costs less than a load, and is at most log2(N) roundings from exact.
template <bool FIRST_IS_ONE, int N>
DEVICE void multiply_by_powers(Value (&x)[N], const Value (&factors)[N]) {
    Value products[N];
    if constexpr (!FIRST_IS_ONE) assign(products[0], factors[0]), multiply(x[0], x[0], factors[0]);
    UNROLL for (u32 r = 1; r < N; r++) {
        const u32 lowest_bit = r & -r;
        if (FIRST_IS_ONE && r == lowest_bit) assign(products[r], factors[r]);
        else multiply(products[r], products[r - lowest_bit], factors[lowest_bit]);
        multiply(x[r], x[r], products[r]);
    }
}
