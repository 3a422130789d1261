// The formats that only products use. Each converts to and from float, which is all that `convert`
// asks of a type.

// A float with 10 bits of fraction. Matrix instructions drop the other 13, so this rounds first.
struct tf32 {
    u32 bits;

    tf32() = default;
    DEVICE explicit tf32(float x) : bits(bit_cast<u32>(x) + (x == x ? 0x1000 : 0)) {}
};

// AMD's FNUZ formats: no infinity and no negative zero, whose code is the one NaN.
template <int FRACTION_BITS, int BIAS> struct Fnuz {
    static constexpr u32 SIGN = 0x80;
    static constexpr u32 LARGEST = 0x7f;
    static constexpr u32 SMALLEST_NORMAL = 1 << FRACTION_BITS;
    static constexpr int DROPPED_BITS = 23 - FRACTION_BITS;
    static constexpr u32 REBIAS = (127 - BIAS) << FRACTION_BITS;
    static constexpr float SUBNORMAL_STEP = 1.0f / (1 << (BIAS - 1 + FRACTION_BITS));
    static constexpr u32 FLOAT_INFINITY = 0x7f800000;

    u8 bits;

    Fnuz() = default;

    // Rounds to nearest even. Finite values saturate; the rest become NaN.
    DEVICE explicit Fnuz(float x) {
        const u32 size = bit_cast<u32>(magnitude(x));
        const u32 half = (1 << (DROPPED_BITS - 1)) - 1 + (size >> DROPPED_BITS & 1);
        const u32 normal = smaller(((size + half) >> DROPPED_BITS) - REBIAS, LARGEST);
        // Adding 2^23 leaves the nearest integer in the low bits.
        const u32 subnormal = bit_cast<u32>(magnitude(x) / SUBNORMAL_STEP + 0x1p23f) & LARGEST;
        const u32 code = magnitude(x) < SMALLEST_NORMAL * SUBNORMAL_STEP ? subnormal : normal;
        bits = size >= FLOAT_INFINITY ? SIGN : code | (x < 0 && code != 0 ? SIGN : 0);
    }

    DEVICE operator float() const {
        const u32 code = bits & LARGEST;
        const float normal = bit_cast<float>((code + REBIAS) << DROPPED_BITS);
        const float size = code < SMALLEST_NORMAL ? code * SUBNORMAL_STEP : normal;
        return bits == SIGN ? bit_cast<float>(~0u) : bits & SIGN ? -size : size;
    }
};

struct f8 : Fnuz<3, 8> {
    using Fnuz::Fnuz;
};
struct bf8 : Fnuz<2, 16> {
    using Fnuz::Fnuz;
};
