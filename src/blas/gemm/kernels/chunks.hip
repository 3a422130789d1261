// Moving data that may be unaligned, in aligned chunks.

// The most that a thread moves at once.
using Chunk = Pack<u32, 4>;
constexpr int CHUNK_BYTES = sizeof(Chunk);

// Some whole elements from the start of a chunk, and then zeros. Nothing past them is read.
template <class Element> DEVICE Chunk first_bytes(u64 from, int bytes) {
    const auto load = [&](auto zero) INLINED {
        using T = decltype(zero);
        const bool exists = sizeof(T) >= sizeof(Element) && (bytes & sizeof(T)) != 0;
        return exists ? *global_pointer<const T>(from + (bytes & -2 * sizeof(T))) : zero;
    };
    const u64 eight = load(u64()), four = load(u32()), two = load(u16()), one = load(u8());
    const u64 few = two | one << (bytes & 2) * 8, rest = four | few << (bytes & 4) * 8;
    return bit_cast<Chunk>(bytes & 8 ? Pack<u64, 2>{{eight, rest}} : Pack<u64, 2>{{rest, 0}});
}

#if TARGET_NVIDIA

// The chunk that starts so many bytes into `first` and ends in `second`.
DEVICE Chunk straddling(Chunk first, Chunk second, u32 bytes) {
    u32 words[8] = {first[0],  first[1],  first[2],  first[3],
                    second[0], second[1], second[2], second[3]};
    UNROLL for (int i = 0; i < 6; i++) words[i] = bytes & 8 ? words[i + 2] : words[i];
    UNROLL for (int i = 0; i < 5; i++) words[i] = bytes & 4 ? words[i + 1] : words[i];
    Chunk chunk;
    UNROLL for (int i = 0; i < 4; i++)
        chunk[i] = __funnelshift_r(words[i], words[i + 1], 8 * bytes);
    return chunk;
}

// A store with no branch around it, so that the work for several can overlap.
template <class T> DEVICE void store_if(bool wanted, void* to, const T& value) {
#define STORE_IF(what, ...)                                                                      \
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; @p st.global." what "; }"                \
                 :: "r"(u32(wanted)), "l"(to), __VA_ARGS__)
    if constexpr (sizeof(T) == 2) STORE_IF("u16 [%1], %2", "h"(bit_cast<u16>(value)));
    else if constexpr (sizeof(T) == 4) STORE_IF("u32 [%1], %2", "r"(bit_cast<u32>(value)));
    else
        STORE_IF("v4.u32 [%1], {%2, %3, %4, %5}", "r"(value[0]), "r"(value[1]), "r"(value[2]),
                 "r"(value[3]));
}

// And such a load, which otherwise gives zeros.
template <class T> DEVICE T load_if(bool wanted, const void* from) {
#define LOAD_IF(condition, what, ...)                                                            \
    asm volatile("{ .reg .pred p; setp.ne.u32 p, " condition ", 0; @p ld.global." what "; }"     \
                 : __VA_ARGS__ : "r"(u32(wanted)), "l"(from))
    Either<sizeof(T) == 2, u16, Either<sizeof(T) == 4, u32, Chunk>> bits = {};
    if constexpr (sizeof(T) == 2) LOAD_IF("%1", "u16 %0, [%2]", "+h"(bits));
    else if constexpr (sizeof(T) == 4) LOAD_IF("%1", "u32 %0, [%2]", "+r"(bits));
    else
        LOAD_IF("%4", "v4.u32 {%0, %1, %2, %3}, [%5]", "+r"(bits[0]), "+r"(bits[1]), "+r"(bits[2]),
                "+r"(bits[3]));
    return bit_cast<T>(bits);
}

#endif
