// The first part of every kernel's source: integer types and compile-time tools. The compilers'
// own headers change between releases, so nothing here or in the other preludes uses them.

#if TARGET_NVIDIA
#define DEVICE __device__ __forceinline__
#else
#define DEVICE __attribute__((device, always_inline)) inline
#endif
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
// For a lambda, after its parameters. It spares the compiler from optimising the body twice.
#define INLINED __attribute__((always_inline))

using i8 = signed char;
using u8 = unsigned char;
using i16 = short;
using u16 = unsigned short;
using i32 = int;
using u32 = unsigned int;
using i64 = long long;
using u64 = unsigned long long;

// Storage only: arithmetic on these is done in float.
struct f16 {
    u16 bits;
};
struct bf16 {
    u16 bits;
};

template <class A, class B> constexpr bool is_same = false;
template <class A> constexpr bool is_same<A, A> = true;

template <bool FIRST, class A, class B> struct Choice {
    using Type = A;
};
template <class A, class B> struct Choice<false, A, B> {
    using Type = B;
};
template <bool FIRST, class A, class B> using Either = typename Choice<FIRST, A, B>::Type;

template <class T> DEVICE constexpr T smaller(T a, T b) { return b < a ? b : a; }
template <class T> DEVICE constexpr T larger(T a, T b) { return a < b ? b : a; }
template <class T> DEVICE constexpr T divide_up(T a, T b) { return (a + b - 1) / b; }

template <class To, class From> DEVICE To bit_cast(const From& from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
#if TARGET_NVIDIA
    memcpy(&to, &from, sizeof(To));
#else
    __builtin_memcpy(&to, &from, sizeof(To));
#endif
    return to;
}

// For targets that have no instruction for it.
DEVICE bf16 round_to_bf16_by_bits(float x) {
    const u32 bits = bit_cast<u32>(x);
    const u32 to_nearest_even = bits + 0x7fff + (bits >> 16 & 1);
    const u32 quiet_nan = bits | 0x400000;
    return {static_cast<u16>((x == x ? to_nearest_even : quiet_nan) >> 16)};
}

// N neighbouring elements, aligned so that they move in as few instructions as the target has.
template <class T, int N>
struct alignas(smaller<u64>(16, (sizeof(T) * N) & (0 - sizeof(T) * N))) Pack {
    T at[N];
    DEVICE T& operator[](int i) { return at[i]; }
    DEVICE const T& operator[](int i) const { return at[i]; }
};

template <int N, class T> DEVICE Pack<T, N> load_pack(const T* address) {
    return *reinterpret_cast<const Pack<T, N>*>(address);
}
template <int N, class T> DEVICE void store_pack(T* address, const Pack<T, N>& pack) {
    *reinterpret_cast<Pack<T, N>*>(address) = pack;
}

template <int VALUE> struct Constant {
    static constexpr int value = VALUE;
};

// Calls body(Constant<i>) for each i below N, for loops whose index is a template argument.
template <int N, int FIRST = 0, class Body> DEVICE void for_each_constant(Body&& body) {
    if constexpr (N == 1) {
        body(Constant<FIRST>{});
    } else if constexpr (N > 1) {
        for_each_constant<N / 2, FIRST>(body);
        for_each_constant<N - N / 2, FIRST + N / 2>(body);
    }
}

// 0 to N - 1 as a pack, for folds.
template <int... I> struct Indices {};
template <int N, int... I> struct CountDown : CountDown<N - 1, N - 1, I...> {};
template <int... I> struct CountDown<0, I...> {
    using Type = Indices<I...>;
};
template <int N> using IndicesBelow = typename CountDown<N>::Type;
