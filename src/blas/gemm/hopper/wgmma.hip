// Hopper's matrix instruction. A group of four warps starts sums += left * right over 32 bytes of
// k, where the left has 64 rows and the right any multiple of 16 up to WIDEST: its width. A step is
// four of these. It jumps to the code for its width, so one kernel serves them all.
//
// Lane 4r + g of warp w holds, in sums[4j + 2h + e], the sum for row 16w + 8h + r of the left and
// row 8j + 2g + e of the right.

constexpr int GROUP_WARPS = 4, GROUP_ROWS = 64, WARP_ROWS = GROUP_ROWS / GROUP_WARPS;
constexpr int WIDTH_UNIT = 16, QUARTERS = 4, MOST_SUMS = 128;

// Those past WIDEST are never used, and take no registers.
using Sums = Total[MOST_SUMS];

// A quarter of a step's operand, in shared memory.
template <bool K_MAJOR> struct Described {
    u64 descriptor;
};

// A quarter of a left operand of TF32, in registers. Lane 4r + g holds, in [2q + h], row 8h + r of
// the warp's at k = 4q + g.
using Fragment = Pack<u32, 4>;

DEVICE void group_barrier(u32 group) {
    asm volatile("bar.sync %0, %1;" :: "r"(group + 1), "n"(GROUP_WARPS * WAVE_SIZE) : "memory");
}

// Waits for all of the group's steps but the last PENDING.
template <int PENDING> DEVICE void await_steps() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" :: "n"(PENDING) : "memory");
}

// Keeps the compiler from moving a use of the sums across a wait.
template <class Sum> DEVICE void pin(Sum (&sums)[MOST_SUMS]) {
    UNROLL for (int i = 0; i < MOST_SUMS; i++) {
        if constexpr (is_same<Sum, float>) asm volatile("" : "+f"(sums[i]) :: "memory");
        else asm volatile("" : "+r"(sums[i]) :: "memory");
    }
}

// PTX wants every register spelled out.
#define SUMS_16 "%0,%1,%2,%3,%4,%5,%6,%7"
#define SUMS_32 SUMS_16 ",%8,%9,%10,%11,%12,%13,%14,%15"
#define SUMS_48 SUMS_32 ",%16,%17,%18,%19,%20,%21,%22,%23"
#define SUMS_64 SUMS_48 ",%24,%25,%26,%27,%28,%29,%30,%31"
#define SUMS_80 SUMS_64 ",%32,%33,%34,%35,%36,%37,%38,%39"
#define SUMS_96 SUMS_80 ",%40,%41,%42,%43,%44,%45,%46,%47"
#define SUMS_112 SUMS_96 ",%48,%49,%50,%51,%52,%53,%54,%55"
#define SUMS_128 SUMS_112 ",%56,%57,%58,%59,%60,%61,%62,%63"
#define SUMS_144 SUMS_128 ",%64,%65,%66,%67,%68,%69,%70,%71"
#define SUMS_160 SUMS_144 ",%72,%73,%74,%75,%76,%77,%78,%79"
#define SUMS_176 SUMS_160 ",%80,%81,%82,%83,%84,%85,%86,%87"
#define SUMS_192 SUMS_176 ",%88,%89,%90,%91,%92,%93,%94,%95"
#define SUMS_208 SUMS_192 ",%96,%97,%98,%99,%100,%101,%102,%103"
#define SUMS_224 SUMS_208 ",%104,%105,%106,%107,%108,%109,%110,%111"
#define SUMS_240 SUMS_224 ",%112,%113,%114,%115,%116,%117,%118,%119"
#define SUMS_256 SUMS_240 ",%120,%121,%122,%123,%124,%125,%126,%127"

// The host defines EACH_WIDTH as the one of these that ends at WIDEST.
#define WIDTHS_TO_128(F, ...)                                                                    \
    F(16, __VA_ARGS__) F(32, __VA_ARGS__) F(48, __VA_ARGS__) F(64, __VA_ARGS__)                  \
    F(80, __VA_ARGS__) F(96, __VA_ARGS__) F(112, __VA_ARGS__) F(128, __VA_ARGS__)
#define WIDTHS_TO_192(F, ...)                                                                    \
    WIDTHS_TO_128(F, __VA_ARGS__)                                                                \
    F(144, __VA_ARGS__) F(160, __VA_ARGS__) F(176, __VA_ARGS__) F(192, __VA_ARGS__)
#define WIDTHS_TO_256(F, ...)                                                                    \
    WIDTHS_TO_192(F, __VA_ARGS__)                                                                \
    F(208, __VA_ARGS__) F(224, __VA_ARGS__) F(240, __VA_ARGS__) F(256, __VA_ARGS__)

// All widths are one statement, since the compiler is slow over each that has so many operands.
// After the sums come the width, whether to add, the right's quarters, and from %134 on the left's.
#define WGMMA(width, types, left, right, adds, options)                                          \
    "wgmma.mma_async.sync.aligned.m64n" #width types " {" SUMS_##width "}," left "," right ","   \
    adds options ";"
#define LABEL(width, ...) ", WIDTH_" #width
#define STEP(width, types, left_0, left_1, left_2, left_3, options)                              \
    "WIDTH_" #width ": wgmma.fence.sync.aligned;"                                                \
    WGMMA(width, types, left_0, "%130", "adds", options)                                         \
    WGMMA(width, types, left_1, "%131", "1", options)                                            \
    WGMMA(width, types, left_2, "%132", "1", options)                                            \
    WGMMA(width, types, left_3, "%133", "1", options)                                            \
    "wgmma.commit_group.sync.aligned; bra.uni DONE;"
#define STEP_OF_ANY_WIDTH(...)                                                                   \
    "{ .reg .pred adds; setp.ne.u32 adds, %129, 0;"                                              \
    "WIDTHS: .branchtargets DONE" EACH_WIDTH(LABEL, _) "; brx.idx.uni %128, WIDTHS;"             \
    EACH_WIDTH(STEP, __VA_ARGS__) "DONE: }"

#define BIND_4(as, array, i) as(array[i]), as(array[i + 1]), as(array[i + 2]), as(array[i + 3])
#define BIND_8(as, i) BIND_4(as, sums, i), BIND_4(as, sums, i + 4)
#define BIND_32(as, i) BIND_8(as, i), BIND_8(as, i + 8), BIND_8(as, i + 16), BIND_8(as, i + 24)
#define DESCRIPTOR(quarter) "l"(quarter.descriptor)
#define BIND_ALL_BUT_LEFT(as)                                                                    \
    BIND_32(as, 0), BIND_32(as, 32), BIND_32(as, 64), BIND_32(as, 96)                            \
    : "r"(width / WIDTH_UNIT), "r"(u32(step > 0)), BIND_4(DESCRIPTOR, right, 0)

// Step 0 overwrites the sums.
template <class T, bool LEFT_K_MAJOR, bool RIGHT_K_MAJOR, class Sum>
DEVICE void start_step(Sum (&sums)[MOST_SUMS], u32 width, int step,
                       const Described<LEFT_K_MAJOR> (&left)[QUARTERS],
                       const Described<RIGHT_K_MAJOR> (&right)[QUARTERS]) {
#define START_STEP(types, as, options)                                                           \
    asm volatile(STEP_OF_ANY_WIDTH(types, "%134", "%135", "%136", "%137", options)               \
                 : BIND_ALL_BUT_LEFT(as), BIND_4(DESCRIPTOR, left, 0), "n"(int(!LEFT_K_MAJOR)),  \
                   "n"(int(!RIGHT_K_MAJOR))                                                      \
                 : "memory")
#define TRANSPOSING ", 1, 1, %138, %139"
    if constexpr (is_same<T, f16>) START_STEP("k16.f32.f16.f16", "+f", TRANSPOSING);
    else if constexpr (is_same<T, bf16>) START_STEP("k16.f32.bf16.bf16", "+f", TRANSPOSING);
    else if constexpr (is_same<T, tf32>) START_STEP("k8.f32.tf32.tf32", "+f", ", 1, 1");
    else START_STEP("k32.s32.s8.s8", "+r", "");
}

template <class T, class Sum>
DEVICE void start_step(Sum (&sums)[MOST_SUMS], u32 width, int step,
                       const Fragment (&left)[QUARTERS], const Described<true> (&right)[QUARTERS]) {
    asm volatile(STEP_OF_ANY_WIDTH("k8.f32.tf32.tf32", "{%134,%135,%136,%137}",
                                   "{%138,%139,%140,%141}", "{%142,%143,%144,%145}",
                                   "{%146,%147,%148,%149}", ", 1, 1")
                 : BIND_ALL_BUT_LEFT("+f"), BIND_4("r", left[0], 0), BIND_4("r", left[1], 0),
                   BIND_4("r", left[2], 0), BIND_4("r", left[3], 0)
                 : "memory");
}
