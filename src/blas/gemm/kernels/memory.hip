// Wide accesses to device memory. Left to themselves, compilers take a pack of narrow elements
// apart, and then share its pieces with the code for the matrix's edges.

// Hides that a value is always the same. The compiler would otherwise work out all that follows
// from it before the enclosing loop, and hold it in registers throughout.
DEVICE u32 afresh(u32 value) {
#if TARGET_NVIDIA
    asm volatile("" : "+r"(value));
#elif defined(__AMDGCN__)
    asm volatile("" : "+v"(value));
#endif
    return value;
}

// The same for an address in device memory, which the compiler would otherwise take apart and work
// out again for each of its neighbours.
template <class T> DEVICE T* afresh(T* address) {
#if TARGET_NVIDIA
    u64 bits = __cvta_generic_to_global(address);
    asm volatile("" : "+l"(bits));
    return global_pointer<T>(bits);
#else
    return address;
#endif
}

// The same for a value that all lanes share.
DEVICE u32 afresh_for_all(u32 value) {
#ifdef __AMDGCN__
    asm volatile("" : "+s"(value));
    return value;
#else
    return afresh(value);
#endif
}

// AMD's compiler would move a load down to where its value is used, and wait for it there. No
// instruction crosses a `hold_order`, and what `hold` takes must have been loaded by then.
DEVICE void hold_order() {
#ifdef __AMDGCN__
    __builtin_amdgcn_sched_barrier(0);
#endif
}
template <int N> DEVICE void hold([[maybe_unused]] Pack<u32, N>& words) {
#ifdef __AMDGCN__
    UNROLL for (int i = 0; i < N; i++) asm volatile("" : "+v"(words[i]));
#endif
}

#if TARGET_NVIDIA

// Whether packs of type P can move in one access, in every column of a matrix.
template <class P, class T> DEVICE bool allows_wide(const T* matrix, i64 leading) {
    return (reinterpret_cast<u64>(matrix) | leading * sizeof(T)) % alignof(P) == 0;
}

template <class P> DEVICE P load_wide(const void* from) {
    if constexpr (sizeof(P) % 16 != 0) return *static_cast<const P*>(from);
    else {
        Pack<u32, sizeof(P) / 4> words;
        UNROLL for (int i = 0; i < sizeof(P) / 4; i += 4)
            asm volatile("ld.global.v4.u32 {%0,%1,%2,%3}, [%4];"
                         : "=r"(words[i]), "=r"(words[i + 1]), "=r"(words[i + 2]),
                           "=r"(words[i + 3])
                         : "l"(static_cast<const u32*>(from) + i));
        return bit_cast<P>(words);
    }
}

template <class P> DEVICE P load_or_zero(const void* from, bool present) {
    return present ? load_wide<P>(from) : P{};
}

template <class P> DEVICE void store_wide(void* to, const P& pack) {
    if constexpr (sizeof(P) != 16) *static_cast<P*>(to) = pack;
    else {
        const auto words = bit_cast<Pack<u32, 4>>(pack);
        asm volatile("st.global.v4.u32 [%0], {%1,%2,%3,%4};"
                     :: "l"(to), "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3]));
    }
}

// If `wanted`, starts to fill BYTES of shared memory: from `from` if `present`, or else with zeros.
template <int BYTES, bool THROUGH_L1 = (BYTES < 16)>
DEVICE void start_copy(void* to, const void* from, bool present, bool wanted) {
#define START_COPY(caching)                                                                      \
    asm volatile("{ .reg .pred absent, wanted; setp.eq.u32 absent, %2, 0;"                       \
                 "setp.ne.u32 wanted, %3, 0;"                                                    \
                 "@wanted cp.async." caching " [%0], [%1], %4, absent; }"                        \
                 :: "r"(u32(__cvta_generic_to_shared(to))), "l"(from), "r"(u32(present)),        \
                    "r"(u32(wanted)), "n"(BYTES) : "memory")
    if constexpr (THROUGH_L1) START_COPY("ca.shared.global");
    else START_COPY("cg.shared.global.L2::128B");
}

// Closes a group of copies, and waits for all of this thread's groups but the last PENDING.
DEVICE void close_copy_group() { asm volatile("cp.async.commit_group;" ::: "memory"); }
template <int PENDING> DEVICE void await_copy_groups() {
    asm volatile("cp.async.wait_group %0;" :: "n"(PENDING) : "memory");
}

#else

template <class T, int N> struct SimdOf {
    typedef T Type __attribute__((vector_size(sizeof(T) * N)));
};
template <class T, int N> using Simd = typename SimdOf<T, N>::Type;

template <class P> struct __attribute__((packed, may_alias)) Unaligned {
    using Word = Either<sizeof(P) % 4 == 0, u32, u8>;
    Simd<Word, sizeof(P) / sizeof(Word)> words;
};

// AMD's loads and stores take any address.
template <class P, class T> DEVICE bool allows_wide(const T*, i64) { return true; }

template <class P> DEVICE P load_wide(const void* from) {
    const auto words = static_cast<const Unaligned<P>*>(from)->words;
    return bit_cast<P>(words);
}

// A load that only some lanes make would cost a branch, and a wait for all earlier loads.
__attribute__((device, used)) Pack<u32, 16> zeros;
template <class P> DEVICE P load_or_zero(const void* from, bool present) {
    static_assert(sizeof(P) <= sizeof(zeros));
    return load_wide<P>(present ? from : global_pointer<const void>(reinterpret_cast<u64>(&zeros)));
}

template <class P> DEVICE void store_wide(void* to, const P& pack) {
    static_cast<Unaligned<P>*>(to)->words = bit_cast<decltype(Unaligned<P>::words)>(pack);
}

// Only NVIDIA's kernels are ASYNCHRONOUS.
template <int BYTES, bool = false> DEVICE void start_copy(void*, const void*, bool, bool);
DEVICE void close_copy_group();
template <int PENDING> DEVICE void await_copy_groups();

#endif
