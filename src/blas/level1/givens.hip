// The formulas of givens.rs, for operands on the device: one thread for each member of the batch.

struct Arguments {
    Teams teams;
    Array<T> operands[5];
};

constexpr double IDENTITY_FLAG = -2, FULL_FLAG = -1;
constexpr double UNIT_DIAGONAL_FLAG = 0, UNIT_OFF_DIAGONAL_FLAG = 1;
constexpr double GAMMA = 4096;

DEVICE double hypotenuse(double x, double y) {
    const double longer = larger(magnitude(x), magnitude(y));
    if (longer == 0) return magnitude(x + y);
    return longer * square_root((x / longer) * (x / longer) + (y / longer) * (y / longer));
}

DEVICE c64 operator/(c64 x, double divisor) { return {x.re / divisor, x.im / divisor}; }

template <class R> DEVICE void rotation(R& a, R& b, R& c, R& s) {
    const double x = a, y = b;
    const bool x_leads = magnitude(x) > magnitude(y);
    const double radius = (x_leads ? x : y) < 0 ? -hypotenuse(x, y) : hypotenuse(x, y);
    const double cosine = y == 0 ? 1 : x / radius, sine = y == 0 ? 0 : y / radius;
    a = radius;
    b = x_leads || y == 0 ? sine : cosine == 0 ? 1 : 1 / cosine;
    c = cosine;
    s = sine;
}

template <class R> DEVICE void rotation(Complex<R>& a, Complex<R>& b, R& c, Complex<R>& s) {
    const c64 x = convert<c64>(a), y = convert<c64>(b);
    const double size = hypotenuse(x.re, x.im), radius = hypotenuse(size, hypotenuse(y.re, y.im));
    a = convert<Complex<R>>(size == 0 ? y : x / size * radius);
    c = size == 0 ? 0 : size / radius;
    s = convert<Complex<R>>(size == 0 ? c64{1, 0} : x / size * (conjugate(y) / radius));
}

DEVICE void make_rotation(const Array<T>* operands, i64 member) {
    const auto cosines = bit_cast<Array<RealOf<T>>>(operands[2]);
    rotation(*operands[0].of(member), *operands[1].of(member), *cosines.of(member),
             *operands[3].of(member));
}

struct ModifiedRotation {
    double flag, rows[2][2], weights[2], x;

    static DEVICE ModifiedRotation eliminating(double d1, double d2, double x, double y) {
        const ModifiedRotation none{FULL_FLAG};
        const double p1 = d1 * x, p2 = d2 * y;
        if (d1 < 0) return none;
        if (magnitude(p1 * x) > magnitude(p2 * y)) {
            const double h21 = -y / x, h12 = p2 / p1, growth = 1 - h12 * h21;
            if (!(growth > 0)) return none;
            return {UNIT_DIAGONAL_FLAG, {{1, h12}, {h21, 1}}, {d1 / growth, d2 / growth},
                    x * growth};
        }
        if (d2 < 0) return none;
        const double h11 = p1 / p2, h22 = x / y, growth = 1 + h11 * h22;
        return {UNIT_OFF_DIAGONAL_FLAG, {{h11, 1}, {-1, h22}}, {d2 / growth, d1 / growth},
                y * growth};
    }

    DEVICE void rescale(int row) {
        double& weight = weights[row];
        // Zero and infinity are their own doubles, and no scaling helps them.
        while (weight != 2 * weight) {
            const bool is_large = magnitude(weight) >= GAMMA * GAMMA;
            if (!is_large && !(magnitude(weight) <= 1 / (GAMMA * GAMMA))) return;
            const double factor = is_large ? GAMMA : 1 / GAMMA;
            flag = FULL_FLAG;
            weight /= factor * factor;
            rows[row][0] *= factor;
            rows[row][1] *= factor;
            if (row == 0) x *= factor;
        }
    }
};

template <class R> DEVICE void make_modified_rotation(const Array<R>* operands, i64 member) {
    R &d1 = *operands[0].of(member), &d2 = *operands[1].of(member), &x1 = *operands[2].of(member);
    const double y1 = *operands[3].of(member);
    R* param = operands[4].of(member);
    if (d1 >= 0 && d2 * y1 == 0) {
        param[0] = IDENTITY_FLAG;
        return;
    }
    auto made = ModifiedRotation::eliminating(d1, d2, x1, y1);
    made.rescale(0);
    made.rescale(1);
    d1 = made.weights[0], d2 = made.weights[1], x1 = made.x, param[0] = made.flag;
    if (made.flag != UNIT_DIAGONAL_FLAG) param[1] = made.rows[0][0], param[4] = made.rows[1][1];
    if (made.flag != UNIT_OFF_DIAGONAL_FLAG) param[2] = made.rows[1][0], param[3] = made.rows[0][1];
}

KERNEL(givens, Arguments, job) {
    const i64 member = job.teams.seat().task;
    if (member < job.teams.tasks) MAKE(job.operands, member);
}
