// Roots of unity in double precision, for constants at compile time and for tables at run time.

// cos x + i sin x for x in [0, π/4], where nine terms of each series leave less than a rounding.
DEVICE constexpr c64 turn_by_small_angle(double x) {
    constexpr int TERMS = 9;
    double cosine = 1, sine_over_x = 1;
    UNROLL for (int term = TERMS; term > 0; term--) {
        cosine = 1 - x * x * (1.0 / ((2 * term - 1) * 2 * term)) * cosine;
        sine_over_x = 1 - x * x * (1.0 / (2 * term * (2 * term + 1))) * sine_over_x;
    }
    return {cosine, x * sine_over_x};
}

// exp(-2πi · power / order), for power < order. The angle is reduced in integers, so exactly.
DEVICE constexpr c64 root_of_unity(u64 power, u64 order) {
    constexpr double EIGHTH_TURN = 0.78539816339744830962;
    const u64 octant = 8 * power / order;
    const u64 past_octant = 8 * power - octant * order;
    const u64 from_axis = octant % 2 ? order - past_octant : past_octant;
    const c64 near = turn_by_small_angle(EIGHTH_TURN * (double(from_axis) / double(order)));

    const bool is_steep = (octant + 1) & 2;
    const double cosine = is_steep ? near.im : near.re;
    const double sine = is_steep ? near.re : near.im;
    return {(octant + 2) & 4 ? -cosine : cosine, octant & 4 ? sine : -sine};
}
