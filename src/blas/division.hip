// Division by one number, as a product with its reciprocal.

DEVICE float reciprocal(float x) { return 1 / x; }
DEVICE double reciprocal(double x) { return 1 / x; }

// Smith's method, which squares nothing and so keeps the whole range.
template <class R> DEVICE Complex<R> reciprocal(Complex<R> x) {
    const bool mostly_real = magnitude(x.re) >= magnitude(x.im);
    const R major = mostly_real ? x.re : x.im, minor = mostly_real ? x.im : x.re;
    const R ratio = minor / major, scale = 1 / fused(ratio, minor, major);
    return {mostly_real ? scale : ratio * scale, -(mostly_real ? ratio * scale : scale)};
}

// |re| + |im|, which BLAS and LAPACK compare numbers by.
template <class T> DEVICE RealOf<T> size_of(T x) {
    if constexpr (is_complex<T>) return magnitude(x.re) + magnitude(x.im);
    else return magnitude(x);
}

// Also right for a divisor so small that its own reciprocal would overflow.
template <class T> struct Divisor {
    using Real = RealOf<T>;
    static constexpr Real SMALL = 0x1p-100, BOOST = 0x1p64;

    Real boost;
    T inverse;

    DEVICE Divisor(T x) : boost(size_of(x) < SMALL ? BOOST : 1), inverse(reciprocal(boost * x)) {}
    DEVICE T divide(T dividend) const { return boost * dividend * inverse; }
};
