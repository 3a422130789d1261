// The kernels' side of packs.rs, and a mark for loops.

#define ROLLED _Pragma("unroll 1")

constexpr int PACK_BYTES = 16;

template <class E> DEVICE bool starts_pack(const E* address) {
    return reinterpret_cast<u64>(address) % PACK_BYTES == 0;
}

template <class E, int N> DEVICE Pack<E, N> operator+(Pack<E, N> a, const Pack<E, N>& b) {
    UNROLL for (int i = 0; i < N; i++) a[i] = a[i] + b[i];
    return a;
}
