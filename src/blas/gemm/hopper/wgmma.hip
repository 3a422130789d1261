// Hopper's matrix instruction. A group of four warps starts sums += left * right over 32 bytes of
// k, where the left has 64 rows and the right a multiple of 16: its width. A step is four of
// these. It jumps to the code for its width, so one kernel serves several.

constexpr int QUARTERS = 4;

// An operand in shared memory, as wgmma finds it: by a start, the distance between boxes, the
// distance between groups of eight lines, and the swizzle. Distances are in units of 16 bytes.
template <bool K_MAJOR> struct Described {
    static constexpr u32 ADDRESS_MASK = 0x3ffff, SWIZZLE_128 = 1;
    static constexpr u32 BOX = K_MAJOR ? 1 : BOX_BYTES / 16, EIGHT_LINES = 8 * LINE_BYTES / 16;
    static constexpr u32 QUARTER = (K_MAJOR ? LINE_BYTES : BOX_BYTES) / QUARTERS / 16;
    u32 low;

    static DEVICE Described at(u32 address) { return {(address & ADDRESS_MASK) / 16 | BOX << 16}; }
    DEVICE u64 quarter(int index) const {
        constexpr u32 HIGH = EIGHT_LINES | SWIZZLE_128 << 30;
        return bit_cast<u64>(Pack<u32, 2>{{low + index * QUARTER, HIGH}});
    }
};

// A quarter of a left operand of TF32, in registers. Lane 4r + g holds, in [2q + h], row 8h + r of
// the warp's at k = 4q + g.
using Fragment = Pack<u32, 4>;
using Fragments = Pack<Fragment, QUARTERS>;

DEVICE void group_barrier(u32 group) {
    asm volatile("bar.sync %0, %1;" :: "r"(group + 1), "n"(GROUP_THREADS) : "memory");
}

// The assembler's time grows with the square of each instruction's width. So a kernel has only the
// widths from NARROWEST on, WIDTH_STRIDE apart. The host defines EACH_WIDTH as their list.
#define WIDTHS_TO_96(F, ...)                                                                     \
    F(16, __VA_ARGS__) F(32, __VA_ARGS__) F(48, __VA_ARGS__) F(64, __VA_ARGS__)                  \
    F(80, __VA_ARGS__) F(96, __VA_ARGS__)
#define NARROW_WIDTHS(F, ...) WIDTHS_TO_96(F, __VA_ARGS__) F(112, __VA_ARGS__) F(128, __VA_ARGS__)
#define WIDTHS_TO_192(F, ...)                                                                    \
    NARROW_WIDTHS(F, __VA_ARGS__)                                                                \
    F(144, __VA_ARGS__) F(160, __VA_ARGS__) F(176, __VA_ARGS__) F(192, __VA_ARGS__)
#define WIDE_WIDTHS(F, ...)                                                                      \
    F(144, __VA_ARGS__) F(160, __VA_ARGS__) F(176, __VA_ARGS__) F(192, __VA_ARGS__)              \
    F(208, __VA_ARGS__) F(224, __VA_ARGS__) F(240, __VA_ARGS__) F(256, __VA_ARGS__)
#define ODD_WIDE_WIDTHS(F, ...)                                                                  \
    F(144, __VA_ARGS__) F(176, __VA_ARGS__) F(208, __VA_ARGS__) F(240, __VA_ARGS__)
#define EVEN_WIDE_WIDTHS(F, ...)                                                                 \
    F(160, __VA_ARGS__) F(192, __VA_ARGS__) F(224, __VA_ARGS__) F(256, __VA_ARGS__)

// For the same reason a wide step is a loop over its quarters, each of which is then awaited as a
// group of its own. A narrow step is too short to hide that loop, and registers cannot be indexed.
constexpr bool IS_ROLLED = NARROWEST > WIDTH_UNIT && !LEFT_IN_REGISTERS;

// Waits for all of the group's steps but the last PENDING.
template <int PENDING> DEVICE void await_steps() {
    constexpr int GROUPS_PENDING = IS_ROLLED ? PENDING * QUARTERS : PENDING;
    asm volatile("wgmma.wait_group.sync.aligned %0;" :: "n"(GROUPS_PENDING) : "memory");
}

#define WGMMA(width, types, left, right, adds, options)                                          \
    "wgmma.mma_async.sync.aligned.m64n" #width types " {" SUMS_##width "}," left "," right ","   \
    adds options ";"
#define UNROLLED_STEP(width, types, left_0, left_1, left_2, left_3, options)                     \
    "WIDTH_" #width ": wgmma.fence.sync.aligned;"                                                \
    WGMMA(width, types, left_0, "%2", "adds", options)                                           \
    WGMMA(width, types, left_1, "%3", "1", options)                                              \
    WGMMA(width, types, left_2, "%4", "1", options)                                              \
    WGMMA(width, types, left_3, "%5", "1", options)                                              \
    "wgmma.commit_group.sync.aligned; bra.uni DONE;"
// A descriptor's address is in its low word, and never carries.
#define ADVANCE(descriptor, amount)                                                              \
    "mov.b64 {low, high}, " descriptor "; add.u32 low, low, " amount ";"                         \
    "mov.b64 " descriptor ", {low, high};"
#define ROLLED_STEP(width, types, options)                                                       \
    "WIDTH_" #width ": .pragma \"nounroll\"; wgmma.fence.sync.aligned;"                          \
    WGMMA(width, types, "left", "right", "adds", options)                                        \
    "wgmma.commit_group.sync.aligned;" ADVANCE("left", "%12") ADVANCE("right", "%13")            \
    "add.u32 done, done, 1; setp.ne.u32 adds, done, 0; setp.lt.u32 more, done, 4;"               \
    "@more bra.uni WIDTH_" #width "; bra.uni DONE;"
#define ROLLED_START                                                                             \
    ".reg .pred more; .reg .b32 done, low, high; .reg .b64 left, right;"                         \
    "mov.b32 done, 0; mov.b64 left, %6; mov.b64 right, %2;"

// The operands are the width, whether to add, the right's quarters, and from %6 on the left's.
#define LABEL(width, ...) ", WIDTH_" #width
#define STEP_OF_ANY_WIDTH(start, ...)                                                            \
    "{ .reg .pred adds; setp.ne.u32 adds, %1, 0;" start                                          \
    "WIDTHS: .branchtargets DONE" EACH_WIDTH(LABEL, _) "; brx.idx.uni %0, WIDTHS;"               \
    EACH_WIDTH(__VA_ARGS__) "DONE: }"
#define EACH_QUARTER(operand)                                                                    \
    "l"(operand.quarter(0)), "l"(operand.quarter(1)), "l"(operand.quarter(2)),                   \
    "l"(operand.quarter(3))
#define ALL_BUT_LEFT "r"(width.place), "r"(step), EACH_QUARTER(right)

struct Width {
    u32 place;  // in its list, counted from 1

    DEVICE explicit Width(u32 rows) : place(uniform((rows - NARROWEST) / WIDTH_STRIDE + 1)) {}
};

// Step 0 overwrites the sums.
template <class T, bool LEFT_K_MAJOR, bool RIGHT_K_MAJOR>
DEVICE void start_step(Width width, int step, Described<LEFT_K_MAJOR> left,
                       Described<RIGHT_K_MAJOR> right) {
#define START(...)                                                                               \
    asm volatile(STEP_OF_ANY_WIDTH(__VA_ARGS__)                                                  \
                 :: ALL_BUT_LEFT, EACH_QUARTER(left), "n"(int(!LEFT_K_MAJOR)),                   \
                    "n"(int(!RIGHT_K_MAJOR)), "n"(Described<LEFT_K_MAJOR>::QUARTER),             \
                    "n"(Described<RIGHT_K_MAJOR>::QUARTER) : "memory")
#define START_STEP(types, options)                                                               \
    if constexpr (IS_ROLLED) START(ROLLED_START, ROLLED_STEP, types, options);                   \
    else START("", UNROLLED_STEP, types, "%6", "%7", "%8", "%9", options)
#define TRANSPOSING ", 1, 1, %10, %11"
    if constexpr (is_same<T, f16>) START_STEP("k16.f32.f16.f16", TRANSPOSING);
    else if constexpr (is_same<T, bf16>) START_STEP("k16.f32.bf16.bf16", TRANSPOSING);
    else if constexpr (is_same<T, tf32>) START_STEP("k8.f32.tf32.tf32", ", 1, 1");
    else START_STEP("k32.s32.s8.s8", "");
}

template <class T>
DEVICE void start_step(Width width, int step, const Fragments& left, Described<true> right) {
#define FRAGMENT(i) "r"(left[i][0]), "r"(left[i][1]), "r"(left[i][2]), "r"(left[i][3])
    asm volatile(STEP_OF_ANY_WIDTH("", UNROLLED_STEP, "k8.f32.tf32.tf32", "{%6,%7,%8,%9}",
                                   "{%10,%11,%12,%13}", "{%14,%15,%16,%17}", "{%18,%19,%20,%21}",
                                   ", 1, 1")
                 :: ALL_BUT_LEFT, FRAGMENT(0), FRAGMENT(1), FRAGMENT(2), FRAGMENT(3) : "memory");
}
