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

DEVICE void admit_next_kernel() {
#if STARTS_EARLY
    asm volatile("griddepcontrol.launch_dependents;");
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

DEVICE void post_box(u64* box, u64 contents) {
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(box), "l"(contents) : "memory");
}
DEVICE u64 peek_box(const u64* box) {
    u64 contents;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(contents) : "l"(box) : "memory");
    return contents;
}
DEVICE void pause_between_peeks() {}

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

DEVICE void prefetch(const void* address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

// The size of a pack, if this GPU takes hints.
template <class T, int N> constexpr int HINTED_BYTES = __CUDA_ARCH__ >= 800 ? sizeof(T) * N : 0;

template <int N, class T> DEVICE Pack<T, N> load_pack_with_neighbours(const T* address) {
    Pack<u64, 2> words{};
    if constexpr (HINTED_BYTES<T, N> == 16) {
        asm volatile("ld.global.cg.L2::128B.v2.u64 {%0, %1}, [%2];"
                     : "=l"(words[0]), "=l"(words[1])
                     : "l"(address));
        return bit_cast<Pack<T, N>>(words);
    } else if constexpr (HINTED_BYTES<T, N> == 8) {
        asm volatile("ld.global.cg.L2::128B.u64 %0, [%1];" : "=l"(words[0]) : "l"(address));
        return bit_cast<Pack<T, N>>(words[0]);
    } else if constexpr (HINTED_BYTES<T, N> == 4) {
        u32 word;
        asm volatile("ld.global.cg.L2::128B.u32 %0, [%1];" : "=r"(word) : "l"(address));
        return bit_cast<Pack<T, N>>(word);
    } else {
        return load_pack<N>(address);
    }
}

DEVICE u64 cache_hint(bool is_streamed) {
    u64 streamed = 0, usual = 0;
#if __CUDA_ARCH__ >= 800
    asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(streamed));
    asm("createpolicy.fractional.L2::evict_normal.b64 %0;" : "=l"(usual));
#endif
    return is_streamed ? streamed : usual;
}
DEVICE u64 cache_hint_keeping(float share) {
    u64 mixed = 0;
#if __CUDA_ARCH__ >= 800
    asm("createpolicy.fractional.L2::evict_normal.L2::evict_first.b64 %0, %1;"
        : "=l"(mixed)
        : "f"(share > 0 ? share : 1));
#endif
    return share > 0 ? mixed : cache_hint(true);
}
template <int N, class T> DEVICE Pack<T, N> load_pack_hinted(const T* address, u64 hint) {
    Pack<u64, 2> words{};
    if constexpr (HINTED_BYTES<T, N> == 16) {
        asm volatile("ld.global.cs.L2::cache_hint.L2::128B.v2.u64 {%0, %1}, [%2], %3;"
                     : "=l"(words[0]), "=l"(words[1])
                     : "l"(address), "l"(hint));
        return bit_cast<Pack<T, N>>(words);
    } else if constexpr (HINTED_BYTES<T, N> == 8) {
        asm volatile("ld.global.cs.L2::cache_hint.L2::128B.u64 %0, [%1], %2;"
                     : "=l"(words[0])
                     : "l"(address), "l"(hint));
        return bit_cast<Pack<T, N>>(words[0]);
    } else if constexpr (HINTED_BYTES<T, N> == 4) {
        u32 word;
        // Words this narrow were slower with `.cs`, in loads and stores together.
        asm volatile("ld.global.L2::cache_hint.L2::128B.u32 %0, [%1], %2;"
                     : "=r"(word)
                     : "l"(address), "l"(hint));
        return bit_cast<Pack<T, N>>(word);
    } else {
        return load_pack<N>(address);
    }
}
template <int N, class T>
DEVICE void store_pack_hinted(T* address, const Pack<T, N>& pack, u64 hint) {
    if constexpr (HINTED_BYTES<T, N> == 16) {
        const auto words = bit_cast<Pack<u64, 2>>(pack);
        asm volatile("st.global.cs.L2::cache_hint.v2.u64 [%0], {%1, %2}, %3;" ::"l"(address),
                     "l"(words[0]), "l"(words[1]), "l"(hint));
    } else if constexpr (HINTED_BYTES<T, N> == 8) {
        asm volatile("st.global.cs.L2::cache_hint.u64 [%0], %1, %2;" ::"l"(address),
                     "l"(bit_cast<u64>(pack)), "l"(hint));
    } else if constexpr (HINTED_BYTES<T, N> == 4) {
        asm volatile("st.global.L2::cache_hint.u32 [%0], %1, %2;" ::"l"(address),
                     "r"(bit_cast<u32>(pack)), "l"(hint));
    } else {
        store_pack(address, pack);
    }
}
