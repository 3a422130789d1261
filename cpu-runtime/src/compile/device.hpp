// Put before every kernel's source: AMD's compiler builtins, for the host's C++ compiler.
// Each thread is a fiber, and a builtin that involves other threads hands it back to the runtime.

#ifdef __clang__
#pragma clang diagnostic error "-Wframe-larger-than="
#endif

#define ROSEHIP_CPU_RUNTIME 1
#define ROSEHIP_CPU_INLINE static inline __attribute__((always_inline))
#define ROSEHIP_CPU_EXPORT __attribute__((visibility("default")))

namespace rosehip_cpu {

// The three structs and the enum are mirrored in execute/interface.rs.
struct Thread {
    unsigned index;
    unsigned block;
    char* shared_memory;
};

enum class Wait : unsigned { block_barrier, wave_barrier, shuffle, matrix, sleep };

struct Runtime {
    const Thread* (*current_thread)();
    unsigned (*wait)(const Thread* thread, Wait reason, unsigned selector, unsigned long operand);
};

struct Entry {
    void (*run)(const void* arguments);
    unsigned argument_bytes;
    unsigned most_threads;
};

// The runtime fills this in when it loads the module. Weak, as linked objects each have one.
extern "C" {
ROSEHIP_CPU_EXPORT __attribute__((weak)) Runtime rosehip_cpu_runtime;
}

// Constant for the life of a fiber, so the compiler may ask once.
static __attribute__((const, noinline, unused)) const Thread* self() {
    return rosehip_cpu_runtime.current_thread();
}

ROSEHIP_CPU_INLINE unsigned wait(Wait reason, unsigned selector = 0, unsigned long operand = 0) {
    return rosehip_cpu_runtime.wait(self(), reason, selector, operand);
}

// One lane's part in a matrix instruction. The runtime declares those that the target has.
template <int FACTOR_BYTES, int SUM_BYTES, int MODIFIERS, class Factors, class Sums>
ROSEHIP_CPU_INLINE Sums multiply(unsigned instruction, Factors a, Factors b, Sums sums) {
    static_assert(sizeof a == FACTOR_BYTES && sizeof sums == SUM_BYTES, "wrong operand size");
    static_assert(MODIFIERS == 0, "the CPU runtime models no broadcast, swizzle or clamp");
    void* operands[] = {&a, &b, &sums};
    wait(Wait::matrix, instruction, reinterpret_cast<unsigned long>(operands));
    return sums;
}

#if defined(__x86_64__) && !defined(__FLT16_MAX__)
// For compilers without _Float16: just its conversions, rounding to nearest even.
struct Half {
    unsigned short bits;

    Half() = default;
    explicit Half(float value) {
        unsigned word;
        __builtin_memcpy(&word, &value, sizeof word);
        const unsigned sign = word >> 16 & 0x8000, size = word & 0x7fffffff;
        const float absolute = __builtin_fabsf(value);
        if (value != value) bits = sign | 0x7e00;
        else if (absolute >= 65520.f) bits = sign | 0x7c00;
        else if (absolute < 0x1p-14f) bits = sign | unsigned(__builtin_rintf(absolute * 0x1p24f));
        else bits = sign | (size - (112u << 23) + 0xfff + (size >> 13 & 1)) >> 13;
    }
    operator float() const {
        const bool finite = (bits & 0x7c00) != 0x7c00;
        const unsigned word =
            (bits & 0x8000u) << 16 | (bits & 0x7fffu) << 13 | !finite * 255u << 23;
        float scaled_down;
        __builtin_memcpy(&scaled_down, &word, sizeof word);
        return scaled_down * 0x1p112f;
    }
};
#define _Float16 rosehip_cpu::Half
#elif defined(__aarch64__) && !defined(__clang__) && __GNUC__ < 13
#define _Float16 __fp16
#endif

}  // namespace rosehip_cpu

// The two names that the prelude leaves to us.
#define block_shared_memory (rosehip_cpu::self()->shared_memory)
#define KERNEL(name, Arguments, arguments)                                                         \
    static void name(const Arguments& __restrict);                                                 \
    extern "C" ROSEHIP_CPU_EXPORT const rosehip_cpu::Entry rosehip_cpu_entry_##name = {            \
        [](const void* bytes) { name(*static_cast<const Arguments*>(bytes)); }, sizeof(Arguments), \
        THREADS};                                                                                  \
    __attribute__((noinline)) static void name(const Arguments& __restrict arguments)

ROSEHIP_CPU_INLINE unsigned __builtin_amdgcn_workitem_id_x() { return rosehip_cpu::self()->index; }
ROSEHIP_CPU_INLINE unsigned __builtin_amdgcn_workgroup_id_x() { return rosehip_cpu::self()->block; }

#define __builtin_amdgcn_fence(order, ...) __atomic_thread_fence(order)

ROSEHIP_CPU_INLINE void __builtin_amdgcn_s_barrier() {
    rosehip_cpu::wait(rosehip_cpu::Wait::block_barrier);
}
ROSEHIP_CPU_INLINE void __builtin_amdgcn_wave_barrier() {
    rosehip_cpu::wait(rosehip_cpu::Wait::wave_barrier);
}
ROSEHIP_CPU_INLINE void __builtin_amdgcn_s_sleep(int) {
    rosehip_cpu::wait(rosehip_cpu::Wait::sleep);
}
ROSEHIP_CPU_INLINE int __builtin_amdgcn_ds_bpermute(int lane_in_bytes, int word) {
    return rosehip_cpu::wait(rosehip_cpu::Wait::shuffle, unsigned(lane_in_bytes) / 4, word);
}

// Dot products within one lane. gfx1010 has neither, and from gfx11 sdot4 gives way to sudot4.
#if !defined(__gfx1010__)
template <class Halves>
ROSEHIP_CPU_INLINE float __builtin_amdgcn_fdot2(Halves a, Halves b, float sum, bool) {
    return float(a[0]) * float(b[0]) + float(a[1]) * float(b[1]) + sum;
}
#if !defined(__GFX11__) && !defined(__GFX12__)
ROSEHIP_CPU_INLINE int __builtin_amdgcn_sdot4(int a, int b, int sum, bool) {
    using Byte = signed char;
    unsigned wrapping = sum;
    for (int shift = 0; shift < 32; shift += 8) wrapping += Byte(a >> shift) * Byte(b >> shift);
    return wrapping;
}
#endif
#endif

// Hints to a GPU's scheduler.
ROSEHIP_CPU_INLINE void __builtin_amdgcn_sched_barrier(int) {}
ROSEHIP_CPU_INLINE void __builtin_amdgcn_sched_group_barrier(int, int, int) {}
ROSEHIP_CPU_INLINE void __builtin_amdgcn_s_setprio(int) {}

// Left to choose what to inline, the host's compiler takes a quarter less time over a kernel.
#define always_inline unused
