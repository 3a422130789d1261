// NVIDIA's matrix instruction, from sm_80 on.
#if TARGET_NVIDIA

// In mma.sync, lane 4r + g holds row r of A, column r of B, and of the results that row in columns
// 2g and 2g + 1.
struct Quads {
    static constexpr int LANES_M = 8, LANES_N = 8, GROUPS = 4, DEPTH = UNIT_DEPTH;

    static DEVICE u32 m_lane() { return u32(lane_index()) / 4; }
    static DEVICE u32 n_lane() { return m_lane(); }
    static DEVICE u32 group() { return u32(lane_index()) % 4; }
    static DEVICE u32 sum_column(int i) { return group() * 2 + i % 2; }
};

// 16 x 8 results, of which a lane has two rows.
template <class T> struct MatrixUnit<Mma, T, T> : Quads {
    static constexpr int A_SLOTS = 2, SUMS = 4;
    using Sums = Pack<SumOf<T>, SUMS>;

#define MMA(shape_and_types, sum, word)                                                          \
    asm("mma.sync.aligned." shape_and_types " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "           \
        "{%0,%1,%2,%3};"                                                                         \
        : sum(sums[0]), sum(sums[1]), sum(sums[2]), sum(sums[3])                                 \
        : word(top[0]), word(bottom[0]), word(top[1]), word(bottom[1]), word(right[0]),          \
          word(right[1]))

    template <class Feed> static DEVICE void multiply(const Feed* a, Feed b, Sums& sums) {
        using Words = Either<is_same<T, double>, Pack<T, DEPTH>, Pack<u32, 2>>;
        const auto top = bit_cast<Words>(a[0]), bottom = bit_cast<Words>(a[1]);
        const auto right = bit_cast<Words>(b);
        if constexpr (is_same<T, f16>) MMA("m16n8k16.row.col.f32.f16.f16.f32", "+f", "r");
        else if constexpr (is_same<T, bf16>) MMA("m16n8k16.row.col.f32.bf16.bf16.f32", "+f", "r");
        else if constexpr (is_same<T, tf32>) MMA("m16n8k8.row.col.f32.tf32.tf32.f32", "+f", "r");
        else if constexpr (is_same<T, i8>) MMA("m16n8k32.row.col.s32.s8.s8.s32", "+r", "r");
        else if constexpr (DEPTH == 2) MMA("m16n8k8.row.col.f64.f64.f64.f64", "+d", "d");
        else multiply_doubles(top[0], bottom[0], right[0], sums);
    }

    // Hopper runs the older 8 x 8 shape at half speed.
    static DEVICE void multiply_doubles(double top, double bottom, double right, Sums& sums) {
#if __CUDA_ARCH__ >= 900
        asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
            "{%0,%1,%2,%3};"
#else
        asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%4}, {%6}, {%0,%1};"
            "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2,%3}, {%5}, {%6}, {%2,%3};"
#endif
            : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
            : "d"(top), "d"(bottom), "d"(right));
    }
};

// Hopper's 8 x 8 complex results. A lane's two rows are the real and the imaginary parts of one,
// and its two values of k are the parts of B's element, just as they were read.
template <> struct MatrixUnit<Mma, c64, c64> : Quads {
    static constexpr int A_SLOTS = 1, SUMS = 4;
    using Sums = Pack<double, SUMS>;

    // B is conjugated by way of A. If two of A's registers were known to be equal, the compiler
    // would gather all four anew for each instruction.
    template <class Feed>
    static DEVICE void multiply(const Feed* a, Feed b, Sums& sums, u64 b_sign) {
        const c64 left = (*a)[0];
        const double top[] = {left.re, flip_sign(left.im, b_sign ^ SIGN_BIT)};
        const double bottom[] = {left.im, flip_sign(left.re, b_sign)};
        const double right[] = {b[0].re, b[0].im};
        MMA("m16n8k8.row.col.f64.f64.f64.f64", "+d", "d");
    }
};

#endif
