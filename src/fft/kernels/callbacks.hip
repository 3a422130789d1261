// Calls to the caller's own functions for loading and storing an element, through a pointer or by
// the name that the host gives in LINKED_LOAD or LINKED_STORE.

// Passed and returned as hipComplex and hipDoubleComplex are.
struct alignas(2 * sizeof(Storage)) CallbackComplex {
    Storage x, y;
};
template <int PARTS> using CallbackElement = Either<PARTS == 1, Storage, CallbackComplex>;

#if TARGET_NVIDIA
#define CALLERS_FUNCTION extern "C" __device__
#else
#define CALLERS_FUNCTION extern "C" __attribute__((device))
#endif

// A namespace of their own lets the caller's functions have names that we use too.
namespace linked {
#ifdef LINKED_LOAD
CALLERS_FUNCTION CallbackElement<LOAD_PARTS> LINKED_LOAD(void*, u64, void*, void*);
#endif
#ifdef LINKED_STORE
CALLERS_FUNCTION void LINKED_STORE(void*, u64, CallbackElement<STORE_PARTS>, void*, void*);
#endif
}

// A kernel gets only the registers that its own module names, whatever it calls through a pointer.
// These are all that a function has which was compiled for the largest block.
DEVICE void reserve_registers_for_callee() {
#ifdef __AMDGCN__
    asm volatile("" ::: "v127", "s95");
#endif
}

template <Reach REACH, int PARTS> DEVICE auto call_load(const SideArguments& side, i64 offset) {
    using Function = CallbackElement<PARTS> (*)(void*, u64, void*, void*);
    Function load = reinterpret_cast<Function>(side.callback);
    if constexpr (REACH == Reach::Pointer) reserve_registers_for_callee();
#ifdef LINKED_LOAD
    else load = linked::LINKED_LOAD;
#endif
    return bit_cast<Pack<Storage, PARTS>>(load(side.data, offset, side.callback_data, nullptr));
}

template <Reach REACH, int PARTS>
DEVICE void call_store(const SideArguments& side, i64 offset, Pack<Storage, PARTS> element) {
    using Element = CallbackElement<PARTS>;
    using Function = void (*)(void*, u64, Element, void*, void*);
    Function store = reinterpret_cast<Function>(side.callback);
    if constexpr (REACH == Reach::Pointer) reserve_registers_for_callee();
#ifdef LINKED_STORE
    else store = linked::LINKED_STORE;
#endif
    store(side.data, offset, bit_cast<Element>(element), side.callback_data, nullptr);
}
