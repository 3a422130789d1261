// What differs by target, for NVIDIA GPUs. amd.hip says what each name promises.

#if CLUSTER_BLOCKS > 1
#define CLUSTER_SHAPE __cluster_dims__(CLUSTER_BLOCKS, 1, 1)
#else
#define CLUSTER_SHAPE
#endif

// A kernel that starts early is placed on the device while the one before it drains. It may touch
// no memory until that one has ended.
DEVICE void wait_for_earlier_work() {
#if STARTS_EARLY
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

#define KERNEL(name, Arguments, arguments)                                                       \
    DEVICE void name##_body(const Arguments&);                                                   \
    extern "C" __global__ void CLUSTER_SHAPE __launch_bounds__(THREADS, RESIDENT_BLOCKS)         \
        name(const __grid_constant__ Arguments arguments) {                                      \
        wait_for_earlier_work();                                                                 \
        name##_body(arguments);                                                                  \
    }                                                                                            \
    DEVICE void name##_body(const Arguments& arguments)

extern __shared__ __align__(1024) char block_shared_memory[];

template <class T> DEVICE T* shared_memory(int byte_offset = 0) {
    return reinterpret_cast<T*>(block_shared_memory + byte_offset);
}

DEVICE int thread_index() { return threadIdx.x; }
DEVICE u32 block_index() { return blockIdx.x; }

DEVICE void block_barrier() { __syncthreads(); }
DEVICE void wave_barrier() { __syncwarp(); }

DEVICE u32 shuffle_word(u32 word, int lane) { return __shfl_sync(0xffffffff, word, lane); }

DEVICE u32 draw_ticket(u32* counter) { return atomicAdd(counter, 1); }

DEVICE u32 release_add(u32* counter, u32 amount) {
    u32 earlier;
    asm volatile("atom.release.gpu.global.add.u32 %0, [%1], %2;"
                 : "=r"(earlier)
                 : "l"(counter), "r"(amount)
                 : "memory");
    return earlier;
}
DEVICE void acquire_at_least(const u32* counter, u32 count) {
    u32 seen;
    do {
        asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
    } while (seen < count);
}

DEVICE float widen(f16 x) {
    float wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x.bits));
    return wide;
}
DEVICE f16 round_to_f16(float x) {
    f16 narrow;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(narrow.bits) : "f"(x));
    return narrow;
}
DEVICE bf16 round_to_bf16(float x) {
#if __CUDA_ARCH__ >= 800
    bf16 narrow;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(narrow.bits) : "f"(x));
    return narrow;
#else
    return round_to_bf16_by_bits(x);
#endif
}

DEVICE float fused(float a, float b, float c) { return __fmaf_rn(a, b, c); }
DEVICE double fused(double a, double b, double c) { return __fma_rn(a, b, c); }
DEVICE float square_root(float x) { return __fsqrt_rn(x); }
DEVICE double square_root(double x) { return __dsqrt_rn(x); }
DEVICE float magnitude(float x) { return fabsf(x); }
DEVICE double magnitude(double x) { return fabs(x); }

template <int N, class T> DEVICE Pack<T, N> load_pack_once(const T* address) {
    Pack<u64, 2> words{};
    if constexpr (sizeof(T) * N == 16) {
        asm volatile("ld.global.cs.v2.u64 {%0, %1}, [%2];"
                     : "=l"(words[0]), "=l"(words[1])
                     : "l"(address));
        return bit_cast<Pack<T, N>>(words);
    } else if constexpr (sizeof(T) * N == 8) {
        asm volatile("ld.global.cs.u64 %0, [%1];" : "=l"(words[0]) : "l"(address));
        return bit_cast<Pack<T, N>>(words[0]);
    } else if constexpr (sizeof(T) * N == 4) {
        u32 word;
        asm volatile("ld.global.cs.u32 %0, [%1];" : "=r"(word) : "l"(address));
        return bit_cast<Pack<T, N>>(word);
    } else {
        return load_pack<N>(address);
    }
}
template <int N, class T> DEVICE void store_pack_once(T* address, const Pack<T, N>& pack) {
    if constexpr (sizeof(T) * N == 16) {
        const auto words = bit_cast<Pack<u64, 2>>(pack);
        asm volatile("st.global.cs.v2.u64 [%0], {%1, %2};" ::"l"(address), "l"(words[0]),
                     "l"(words[1]));
    } else if constexpr (sizeof(T) * N == 8) {
        asm volatile("st.global.cs.u64 [%0], %1;" ::"l"(address), "l"(bit_cast<u64>(pack)));
    } else if constexpr (sizeof(T) * N == 4) {
        asm volatile("st.global.cs.u32 [%0], %1;" ::"l"(address), "r"(bit_cast<u32>(pack)));
    } else {
        store_pack(address, pack);
    }
}
