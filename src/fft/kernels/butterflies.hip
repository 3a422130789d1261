// Forward transforms of a few points in one thread's registers. Every loop unrolls, which turns
// the roots into constants in the instructions.

using Value = Complex<Real>;

template <int N> struct Roots {
    Value at[N];
};

template <int N> DEVICE constexpr Roots<N> all_roots() {
    Roots<N> roots{};
    for (int power = 0; power < N; power++) {
        const c64 root = root_of_unity(power, N);
        roots.at[power] = {Real(root.re), Real(root.im)};
    }
    return roots;
}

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
    return n % 8 == 0 ? 4 : prime;
}

DEVICE Value times_i(Value x) { return {-x.im, x.re}; }

template <int N> DEVICE void butterfly(Value (&x)[N]);

// Points j and N - j meet the same cosine and opposite sines, which saves three products in four.
template <int N> DEVICE void odd_prime_butterfly(Value (&x)[N]) {
    constexpr Roots<N> ROOTS = all_roots<N>();
    constexpr int PAIRS = N / 2;
    const Value first = x[0];
    Value sums[PAIRS], differences[PAIRS];
    UNROLL for (int j = 1; j <= PAIRS; j++) {
        sums[j - 1] = x[j] + x[N - j];
        differences[j - 1] = x[j] - x[N - j];
        x[0] = x[0] + sums[j - 1];
    }
    UNROLL for (int k = 1; k <= PAIRS; k++) {
        Value even = first + ROOTS.at[k].re * sums[0];
        Value odd = ROOTS.at[k].im * differences[0];
        UNROLL for (int j = 2; j <= PAIRS; j++) {
            even = even + ROOTS.at[j * k % N].re * sums[j - 1];
            odd = odd + ROOTS.at[j * k % N].im * differences[j - 1];
        }
        x[k] = even + times_i(odd);
        x[N - k] = even - times_i(odd);
    }
}

// Columns, then rows: Good and Thomas's way for coprime sides, else Cooley and Tukey's.
template <int ROWS, int COLUMNS> DEVICE void composite_butterfly(Value (&x)[ROWS * COLUMNS]) {
    constexpr int N = ROWS * COLUMNS;
    constexpr bool COPRIME = COLUMNS % smallest_prime_factor(ROWS) != 0;
    constexpr Roots<N> ROOTS = all_roots<N>();
    Value rows[ROWS][COLUMNS];
    UNROLL for (int c = 0; c < COLUMNS; c++) {
        Value column[ROWS];
        UNROLL for (int r = 0; r < ROWS; r++) column[r] =
            x[(COLUMNS * r + (COPRIME ? ROWS : 1) * c) % N];
        butterfly(column);
        UNROLL for (int r = 0; r < ROWS; r++) {
            if (COPRIME || r * c == 0) rows[r][c] = column[r];
            else if (4 * r * c == N) rows[r][c] = -times_i(column[r]);
            else rows[r][c] = column[r] * ROOTS.at[r * c];
        }
    }
    UNROLL for (int r = 0; r < ROWS; r++) butterfly(rows[r]);
    UNROLL for (int k = 0; k < N; k++) x[k] = rows[k % ROWS][COPRIME ? k % COLUMNS : k / ROWS];
}

template <int N> DEVICE void butterfly(Value (&x)[N]) {
    if constexpr (N == 2) {
        const Value difference = x[0] - x[1];
        x[0] = x[0] + x[1];
        x[1] = difference;
    } else if constexpr (smallest_prime_factor(N) < N) {
        composite_butterfly<first_factor(N), N / first_factor(N)>(x);
    } else if constexpr (N > 1) {
        odd_prime_butterfly(x);
    }
}

// Fills in first · step^r for every r, given step^1, step^2, step^4 and so on. A product costs less
// than a load, and is at most log2(N) roundings from exact. The first is left as the caller set it.
template <bool FIRST_IS_ONE, int N, class StepToThe>
DEVICE void geometric_series(Value (&terms)[N], StepToThe step_to_the) {
    UNROLL for (int bit = 0; (1 << bit) < N; bit++) {
        const int known = 1 << bit;
        const Value factor = step_to_the(bit);
        terms[known] = FIRST_IS_ONE ? factor : terms[0] * factor;
        UNROLL for (int r = 1; r < N / 2; r++) if (r < known && known + r < N) terms[known + r] =
            terms[r] * factor;
    }
}
