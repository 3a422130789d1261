// AMD's matrix instructions, all on 16 x 16 results. They get B first and A second, and so give the
// transpose of what their manuals show: lane l holds column l % 16 of B, and that row of A and of
// the results. The families differ in how lanes share k and the results' columns.
#if !TARGET_NVIDIA

// A pack's bits as the builtins take them.
template <class T, class From> DEVICE auto as_vector(const From& pack) {
    return bit_cast<Simd<T, sizeof(From) / sizeof(T)>>(pack);
}

// With a plain cast, the compiler would read each from shared memory by itself.
template <class Words> DEVICE i64 as_long(const Words& words) {
    return bit_cast<i64>(Simd<u32, 2>{words[0], words[1]});
}

#ifdef __AMDGCN__
using BuiltinBf16 = __bf16;
#else
using BuiltinBf16 = i16;
#endif

template <class Sum, int RUNS, int VALUES> struct SixteenSquare {
    static constexpr int LANES_M = 16, LANES_N = 16, GROUPS = RUNS;
    static constexpr int A_SLOTS = 1, DEPTH = VALUES, SUMS = 16 * 16 / WAVE_SIZE;
    using Sums = Simd<Sum, SUMS>;

    static DEVICE u32 m_lane() { return u32(lane_index()) % 16; }
    static DEVICE u32 n_lane() { return m_lane(); }
    static DEVICE u32 sixteens() { return u32(lane_index()) / 16; }
    static DEVICE u32 group() { return sixteens() % GROUPS; }
};

// CDNA. Later cards take more values of k at once, which the host knows.
template <class A, class B>
struct MatrixUnit<Mfma, A, B> : SixteenSquare<SumOf<A>, 4, UNIT_DEPTH> {
    static DEVICE u32 sum_column(int i) {
        const u32 quarter = MatrixUnit::sixteens();
        return is_same<A, double> ? 4 * i + quarter : 4 * quarter + i;
    }

#define MFMA(name, operand) \
    sums = __builtin_amdgcn_mfma_##name(operand(b), operand(*a), sums, 0, 0, 0)

    template <class Feed, class Sums>
    static DEVICE void multiply(const Feed* a, Feed b, Sums& sums) {
        constexpr int DEPTH = sizeof(Feed) / sizeof(A);
        constexpr bool A_IS_F8 = is_same<A, f8>, B_IS_F8 = is_same<B, f8>;
        if constexpr (is_same<A, double>) MFMA(f64_16x16x4f64, bit_cast<A>);
        else if constexpr (is_same<A, float>) MFMA(f32_16x16x4f32, bit_cast<A>);
        else if constexpr (is_same<A, tf32>) MFMA(f32_16x16x8_xf32, as_vector<float>);
        else if constexpr (is_same<A, bf16> && DEPTH == 4)
            MFMA(f32_16x16x16bf16_1k, as_vector<i16>);
        else if constexpr (is_same<A, bf16>) MFMA(f32_16x16x32_bf16, as_vector<BuiltinBf16>);
        else if constexpr (is_same<A, f16> && DEPTH == 4)
            MFMA(f32_16x16x16f16, as_vector<_Float16>);
        else if constexpr (is_same<A, f16>) MFMA(f32_16x16x32_f16, as_vector<_Float16>);
        else if constexpr (is_same<A, i8> && DEPTH == 4) MFMA(i32_16x16x16i8, bit_cast<i32>);
        else if constexpr (is_same<A, i8> && DEPTH == 8) MFMA(i32_16x16x32_i8, as_long);
        else if constexpr (is_same<A, i8>) MFMA(i32_16x16x64_i8, as_vector<i32>);
        else if constexpr (A_IS_F8 && B_IS_F8) MFMA(f32_16x16x32_fp8_fp8, as_long);
        else if constexpr (B_IS_F8) MFMA(f32_16x16x32_fp8_bf8, as_long);
        else if constexpr (A_IS_F8) MFMA(f32_16x16x32_bf8_fp8, as_long);
        else MFMA(f32_16x16x32_bf8_bf8, as_long);
    }
};

#define WMMA(name, Part) __builtin_amdgcn_wmma_##name(as_vector<Part>(b), as_vector<Part>(*a), sums)
#define SIGNED_WMMA(name)                                                                        \
    __builtin_amdgcn_wmma_##name(true, as_vector<i32>(b), true, as_vector<i32>(*a), sums, false)

// RDNA 3: both halves of the wave hold all 16 values of k, and they take the columns in turn.
template <class T> struct MatrixUnit<Wmma11, T, T> : SixteenSquare<SumOf<T>, 1, 16> {
    static DEVICE u32 sum_column(int i) { return 2 * i + MatrixUnit::sixteens(); }

    template <class Feed, class Sums>
    static DEVICE void multiply(const Feed* a, Feed b, Sums& sums) {
        if constexpr (is_same<T, f16>) sums = WMMA(f32_16x16x16_f16_w32, _Float16);
        else if constexpr (is_same<T, bf16>) sums = WMMA(f32_16x16x16_bf16_w32, i16);
        else sums = SIGNED_WMMA(i32_16x16x16_iu8_w32);
    }
};

// RDNA 4: each half of the wave holds half of k, and eight neighbouring columns.
template <class T> struct MatrixUnit<Wmma12, T, T> : SixteenSquare<SumOf<T>, 2, 8> {
    static DEVICE u32 sum_column(int i) { return 8 * MatrixUnit::sixteens() + i; }

    template <class Feed, class Sums>
    static DEVICE void multiply(const Feed* a, Feed b, Sums& sums) {
        if constexpr (is_same<T, f16>) sums = WMMA(f32_16x16x16_f16_w32_gfx12, _Float16);
        else if constexpr (is_same<T, bf16>) sums = WMMA(f32_16x16x16_bf16_w32_gfx12, i16);
        else sums = SIGNED_WMMA(i32_16x16x16_iu8_w32_gfx12);
    }
};

// Cards before those: a lane's own dot product of two halves or four bytes.
template <class T> struct MatrixUnit<Dot, T, T> : LaneGrid<SumOf<T>, 4 / sizeof(T)> {
    template <class Feed, class Sums>
    static DEVICE void multiply(const Feed* a, Feed b, Sums& sums) {
        if constexpr (is_same<T, f16>)
            sums[0] = __builtin_amdgcn_fdot2(as_vector<_Float16>(*a), as_vector<_Float16>(b),
                                             sums[0], false);
        else sums[0] = __builtin_amdgcn_sdot4(bit_cast<i32>(*a), bit_cast<i32>(b), sums[0], false);
    }
};

#endif
