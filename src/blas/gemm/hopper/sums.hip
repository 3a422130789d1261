// wgmma's sums. They are registers that only assembly names, which spares the compiler from
// following 128 values round every loop.
//
// A tile's width comes in units of 16 rows of the right operand, and a thread has eight sums for
// each. Lane 4r + g of warp w holds, in sum 4j + 2h + e of unit u, that for row 16w + 8h + r of the
// left operand and row 16u + 8j + 2g + e of the right.

constexpr int WIDTH_UNIT = 16, UNIT_SUMS = WIDTH_UNIT / 2;

// PTX wants every register spelled out.
#define UNIT_OF(u)                                                                               \
    "sum" #u "_0,sum" #u "_1,sum" #u "_2,sum" #u "_3,"                                           \
    "sum" #u "_4,sum" #u "_5,sum" #u "_6,sum" #u "_7"
#define SUMS_16 UNIT_OF(0)
#define SUMS_32 SUMS_16 "," UNIT_OF(1)
#define SUMS_48 SUMS_32 "," UNIT_OF(2)
#define SUMS_64 SUMS_48 "," UNIT_OF(3)
#define SUMS_80 SUMS_64 "," UNIT_OF(4)
#define SUMS_96 SUMS_80 "," UNIT_OF(5)
#define SUMS_112 SUMS_96 "," UNIT_OF(6)
#define SUMS_128 SUMS_112 "," UNIT_OF(7)
#define SUMS_144 SUMS_128 "," UNIT_OF(8)
#define SUMS_160 SUMS_144 "," UNIT_OF(9)
#define SUMS_176 SUMS_160 "," UNIT_OF(10)
#define SUMS_192 SUMS_176 "," UNIT_OF(11)
#define SUMS_208 SUMS_192 "," UNIT_OF(12)
#define SUMS_224 SUMS_208 "," UNIT_OF(13)
#define SUMS_240 SUMS_224 "," UNIT_OF(14)
#define SUMS_256 SUMS_240 "," UNIT_OF(15)

// Those past WIDEST are never used, and take no registers.
DEVICE void declare_sums() { asm volatile(".reg .b32 " SUMS_256 ";"); }

template <int UNIT> DEVICE Pack<Total, UNIT_SUMS> read_sums() {
    Pack<u32, UNIT_SUMS> bits;
#define READ(i) "mov.b32 %" #i ", sum%8_" #i ";"
    asm volatile(READ(0) READ(1) READ(2) READ(3) READ(4) READ(5) READ(6) READ(7)
                 : "=r"(bits[0]), "=r"(bits[1]), "=r"(bits[2]), "=r"(bits[3]), "=r"(bits[4]),
                   "=r"(bits[5]), "=r"(bits[6]), "=r"(bits[7])
                 : "n"(UNIT));
    return bit_cast<Pack<Total, UNIT_SUMS>>(bits);
}

// alpha * sums + beta * old, for 16-bit outputs. As one statement it compiles much sooner.
template <int UNIT> DEVICE Chunk added_to(Chunk old, float alpha, float beta) {
#define ADD_PAIR(type, word, first, second)                                                      \
    "mov.b32 {old0, old1}, %" #word "; cvt.f32." type " c0, old0; cvt.f32." type " c1, old1;"    \
    "mul.f32 d0, sum%6_" #first ", %4; mul.f32 d1, sum%6_" #second ", %4;"                       \
    "fma.rn.f32 d0, c0, %5, d0; fma.rn.f32 d1, c1, %5, d1;"                                      \
    "cvt.rn." type "x2.f32 %" #word ", d1, d0;"
#define ADD_UNIT(type)                                                                           \
    asm volatile("{ .reg .b16 old<2>; .reg .f32 c<2>, d<2>;" ADD_PAIR(type, 0, 0, 1)             \
                 ADD_PAIR(type, 1, 2, 3) ADD_PAIR(type, 2, 4, 5) ADD_PAIR(type, 3, 6, 7) "}"     \
                 : "+r"(old[0]), "+r"(old[1]), "+r"(old[2]), "+r"(old[3])                        \
                 : "f"(alpha), "f"(beta), "n"(UNIT))
    if constexpr (is_same<Output, f16>) ADD_UNIT("f16");
    else ADD_UNIT("bf16");
    return old;
}

DEVICE void clear_sums() {
#define CLEAR(i) "mov.b32 sum%0_" #i ", 0;"
    for_each_constant<WIDEST / WIDTH_UNIT>([](auto unit) INLINED {
        asm volatile(CLEAR(0) CLEAR(1) CLEAR(2) CLEAR(3) CLEAR(4) CLEAR(5) CLEAR(6) CLEAR(7)
                     :: "n"(unit.value));
    });
}
