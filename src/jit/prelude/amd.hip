// What differs by target, for AMD GPUs and for the CPU runtime, which supplies the same builtins.
// nvidia.hip defines the same names. Grids and blocks have one dimension.

#ifndef ROSEHIP_CPU_RUNTIME  // It defines these two in its own way.
// Opens a kernel. Its one parameter is a struct that the host mirrors.
#define KERNEL(name, Arguments, arguments)                                                       \
    extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, THREADS),                   \
                              amdgpu_waves_per_eu(WAVES_PER_SIMD))) void                         \
    name(const Arguments arguments)

extern __attribute__((shared, aligned(16))) char block_shared_memory[];
#endif

// The block's shared memory, of the size that the host gave.
template <class T> DEVICE T* shared_memory(int byte_offset = 0) {
    return reinterpret_cast<T*>(block_shared_memory + byte_offset);
}

DEVICE int thread_index() { return __builtin_amdgcn_workitem_id_x(); }
DEVICE u32 block_index() { return __builtin_amdgcn_workgroup_id_x(); }

DEVICE void block_barrier() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// Orders shared memory among the lanes of one wave, all of which must call it.
DEVICE void wave_barrier() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

DEVICE u32 shuffle_word(u32 word, int lane) { return __builtin_amdgcn_ds_bpermute(lane * 4, word); }

// Adds one to a counter in device memory and gives its earlier value. It orders nothing.
DEVICE u32 draw_ticket(u32* counter) { return __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED); }

// How blocks hand over ordinary stores. The writer passes a block barrier, and then one thread
// releases; one of the reader's threads acquires, and then its block passes a barrier. On cards
// with several L2 caches nothing weaker reaches the other side.
DEVICE u32 release_add(u32* counter, u32 amount) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
    return __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
}
DEVICE void acquire_at_least(const u32* counter, u32 count) {
    while (__atomic_load_n(counter, __ATOMIC_RELAXED) < count) __builtin_amdgcn_s_sleep(1);
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
}

// Hands over 64 bits in one atomic access, so a reader can poll for a tag among them. It needs no
// fence, and so orders nothing else.
DEVICE void post_box(u64* box, u64 contents) { __atomic_store_n(box, contents, __ATOMIC_RELAXED); }
DEVICE u64 peek_box(const u64* box) { return __atomic_load_n(box, __ATOMIC_RELAXED); }
DEVICE void pause_between_peeks() { __builtin_amdgcn_s_sleep(1); }

DEVICE float widen(f16 x) { return bit_cast<_Float16>(x); }
DEVICE f16 round_to_f16(float x) { return bit_cast<f16>(static_cast<_Float16>(x)); }
DEVICE bf16 round_to_bf16(float x) { return round_to_bf16_by_bits(x); }

DEVICE float fused(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
DEVICE double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }
DEVICE float square_root(float x) { return __builtin_sqrtf(x); }
DEVICE double square_root(double x) { return __builtin_sqrt(x); }
DEVICE float magnitude(float x) { return __builtin_fabsf(x); }
DEVICE double magnitude(double x) { return __builtin_fabs(x); }

// Lets the next kernel be placed on the device, and set itself up, where a GPU can do that.
DEVICE void admit_next_kernel() {}

// Asks the last-level cache for what lies at an address. Most of AMD's GPUs cannot.
DEVICE void prefetch(const void*) {}

// Tells the cache that the data round this will be read too. Whether AMD's hints would pay, here
// and below, is not known.
template <int N, class T> DEVICE Pack<T, N> load_pack_with_neighbours(const T* address) {
    return load_pack<N>(address);
}

// Likewise, for data that this block will not touch again. If it is streamed, nothing soon will.
DEVICE u64 cache_hint(bool) { return 0; }
// The same, where all but this share of the data is streamed.
DEVICE u64 cache_hint_keeping(float) { return 0; }
template <int N, class T> DEVICE Pack<T, N> load_pack_hinted(const T* address, u64) {
    return load_pack<N>(address);
}
template <int N, class T> DEVICE void store_pack_hinted(T* address, const Pack<T, N>& pack, u64) {
    store_pack(address, pack);
}
