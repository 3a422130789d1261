// A caller's callbacks. Each multiplies an element by a weight that depends on its offset, and
// counts its calls for that offset. The test defines DEVICE, Real, INPUT_PARTS and OUTPUT_PARTS.

struct alignas(2 * sizeof(Real)) Complex {
    Real x, y;
};
template <int PARTS> struct Element {
    using Type = Complex;
};
template <> struct Element<1> {
    using Type = Real;
};
using Input = Element<INPUT_PARTS>::Type;
using Output = Element<OUTPUT_PARTS>::Type;
using Offset = unsigned long long;

static DEVICE Real weighed(Real value, Offset offset) { return value * Real(1 << offset % 3); }
static DEVICE Complex weighed(Complex value, Offset offset) {
    return {weighed(value.x, offset), weighed(value.y, offset)};
}

static DEVICE void count(void* counts, Offset offset, void* shared) {
    const int amount = shared ? 100 : 1;
#ifdef __CUDACC__
    atomicAdd(static_cast<int*>(counts) + offset, amount);
#else
    __atomic_fetch_add(static_cast<int*>(counts) + offset, amount, __ATOMIC_RELAXED);
#endif
}

extern "C" DEVICE Input load(void* data, Offset offset, void* counts, void* shared) {
    count(counts, offset, shared);
    return weighed(static_cast<Input*>(data)[offset], offset);
}

extern "C" DEVICE void store(void* data, Offset offset, Output value, void* counts, void* shared) {
    count(counts, offset, shared);
    static_cast<Output*>(data)[offset] = weighed(value, offset);
}
