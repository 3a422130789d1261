// Makes a column's reflector as LAPACK does. Everything is divided by the column's largest part
// first, so that no square overflows or vanishes.

using Real = RealOf<T>;

DEVICE Real largest_of(Real a, Real b) { return a > b || a != a ? a : b; }
DEVICE Real largest_part(T x) {
    const auto parts = convert<Complex<Real>>(x);
    return largest_of(magnitude(parts.re), magnitude(parts.im));
}
DEVICE Real squared(T x) { return convert<Real>(conjugate(x) * x); }

// Without it the reflector is the identity: tau is zero, and the column stays as it is.
DEVICE bool needs_reflector(T diagonal, Real largest_below) {
    return largest_below != 0 || convert<Complex<Real>>(diagonal).im != 0;
}

struct Unit {
    Real size;
    Divisor<Real> divisor;

    DEVICE Unit(Real size) : size(size), divisor(size) {}
    DEVICE T measure(T x) const { return divisor.boost * x * divisor.inverse; }
};

struct Reflector {
    Unit unit;
    T factor, tau, new_diagonal;

    // The squares are those below the diagonal, measured in `unit`.
    DEVICE Reflector(Unit unit, T diagonal, Real sum_of_squares) : unit(unit) {
        const T alpha = unit.measure(diagonal);
        const Real norm = square_root(sum_of_squares + squared(alpha));
        const Real beta = convert<Real>(alpha) >= 0 ? -norm : norm;
        factor = reciprocal(alpha - convert<T>(beta));
        tau = (convert<T>(beta) - alpha) * reciprocal(beta);
        new_diagonal = convert<T>(beta * unit.size);
    }

    DEVICE T element_for(T below) const { return unit.measure(below) * factor; }
};

// Gives the tau of column k. A `Crew` is the threads that share the column. It has a `SIZE`, this
// thread's `rank()`, and a `total(x, turn, combine)` that all must call.
template <class Crew, class Columns> DEVICE T make_reflector(Columns a, int k, int height) {
    const i64 first = k + 1 + Crew::rank();
    const T diagonal = a(k, k);
    Real largest = 0;
    for (i64 i = first; i < height; i += Crew::SIZE)
        largest = largest_of(largest, largest_part(a(i, k)));
    largest = Crew::total(largest, 0, [](Real a, Real b) { return largest_of(a, b); });

    const Unit unit(largest_of(largest, largest_part(diagonal)));
    Real sum = 0;
    for (i64 i = first; i < height; i += Crew::SIZE) sum += squared(unit.measure(a(i, k)));
    sum = Crew::total(sum, 1, [](Real a, Real b) { return a + b; });
    if (!needs_reflector(diagonal, largest)) return {};

    const Reflector reflector(unit, diagonal, sum);
    for (i64 i = first; i < height; i += Crew::SIZE) a(i, k) = reflector.element_for(a(i, k));
    if (Crew::rank() == 0) a(k, k) = reflector.new_diagonal;
    return reflector.tau;
}
