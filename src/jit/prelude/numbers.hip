// The last part of the prelude: complex numbers, conversions and wave shuffles, for every target.

// Aligned as C aligns it, which is all that callers promise. A Pack of them is aligned in full.
template <class R> struct Complex {
    R re, im;
};
using c16 = Complex<f16>;
using c32 = Complex<float>;
using c64 = Complex<double>;

template <class T> struct Parts {
    using Real = T;
};
template <class R> struct Parts<Complex<R>> {
    using Real = R;
};
template <class T> using RealOf = typename Parts<T>::Real;
template <class T> constexpr bool is_complex = !is_same<T, RealOf<T>>;

template <class R> DEVICE Complex<R> operator-(Complex<R> a) { return {-a.re, -a.im}; }
template <class R> DEVICE Complex<R> operator+(Complex<R> a, Complex<R> b) {
    return {a.re + b.re, a.im + b.im};
}
template <class R> DEVICE Complex<R> operator-(Complex<R> a, Complex<R> b) {
    return {a.re - b.re, a.im - b.im};
}
template <class R> DEVICE Complex<R> operator*(Complex<R> a, Complex<R> b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
template <class R> DEVICE Complex<R> operator*(R a, Complex<R> b) { return {a * b.re, a * b.im}; }
template <class R> DEVICE Complex<R> operator*(Complex<R> a, R b) { return b * a; }
template <class R> DEVICE bool operator==(Complex<R> a, Complex<R> b) {
    return a.re == b.re && a.im == b.im;
}

// a * b + c.
DEVICE i32 fused(i32 a, i32 b, i32 c) { return u32(a) * u32(b) + u32(c); }
template <class R> DEVICE Complex<R> fused(Complex<R> a, Complex<R> b, Complex<R> c) {
    return {fused(-a.im, b.im, fused(a.re, b.re, c.re)),
            fused(a.im, b.re, fused(a.re, b.im, c.im))};
}

template <class T> DEVICE T conjugate(T x) { return x; }
template <class R> DEVICE Complex<R> conjugate(Complex<R> x) { return {x.re, -x.im}; }

DEVICE float widen(bf16 x) { return bit_cast<float>(u32(x.bits) << 16); }

// Between any two number types, rounding to nearest. From complex to real it takes the real part.
template <class To, class From> DEVICE To convert(From x) {
    using ToReal = RealOf<To>;
    if constexpr (is_same<To, From>) return x;
    else if constexpr (is_complex<To> && is_complex<From>)
        return {convert<ToReal>(x.re), convert<ToReal>(x.im)};
    else if constexpr (is_complex<To>) return {convert<ToReal>(x), ToReal{}};
    else if constexpr (is_complex<From>) return convert<To>(x.re);
    else if constexpr (is_same<From, f16> || is_same<From, bf16>) return convert<To>(widen(x));
    else if constexpr (is_same<To, f16>) return round_to_f16(x);
    else if constexpr (is_same<To, bf16>) return round_to_bf16(x);
    else return static_cast<To>(x);
}

DEVICE int lane_index() { return u32(thread_index()) % WAVE_SIZE; }
DEVICE int wave_index() { return u32(thread_index()) / WAVE_SIZE; }

// The value that another lane of this wave holds. Every lane of the wave must call it.
template <class T> DEVICE T shuffle(T value, int lane) {
    auto words = bit_cast<Pack<u32, sizeof(T) / 4>>(value);
    UNROLL for (int i = 0; i < int(sizeof(T) / 4); i++) words[i] = shuffle_word(words[i], lane);
    return bit_cast<T>(words);
}
template <class T> DEVICE T shuffle_xor(T value, int mask) {
    return shuffle(value, lane_index() ^ mask);
}
