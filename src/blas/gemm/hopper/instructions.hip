// Hopper's own instructions, but for wgmma: clusters, barriers in shared memory, the copy engine,
// and moves of small matrices. Shared memory is mostly named by 32-bit addresses.

// Like KERNEL, but each warp calls wait_for_earlier_work itself, once it has set up what it can.
#define EARLY_KERNEL(name, Arguments, arguments)                                                 \
    extern "C" __global__ void CLUSTER_SHAPE __launch_bounds__(THREADS, RESIDENT_BLOCKS)         \
        name(const __grid_constant__ Arguments arguments)

// A whole group of four warps gives up registers, or takes those that another gave up.
template <int KEPT> DEVICE void give_registers() {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" :: "n"(KEPT));
}
template <int WANTED> DEVICE void take_registers() {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" :: "n"(WANTED));
}

DEVICE u32 shared_address(const void* pointer) { return __cvta_generic_to_shared(pointer); }
DEVICE u32 shared_address(u32 offset) { return shared_address(shared_memory<u8>(offset)); }

// True in one lane of a warp, always the same. The compiler then knows that the lane is alone.
DEVICE bool is_elected() {
    u32 elected;
    asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p; }"
                 : "=r"(elected));
    return elected;
}

// A value that a warp's lanes share. The compiler then knows so, and will not work it out again.
template <class T> DEVICE T uniform(T value) { return shuffle(value, 0); }

DEVICE u32 rank_in_cluster() { return block_index() % CLUSTER_BLOCKS; }

// It publishes no ordinary writes, which would take a fence over the whole device.
DEVICE void cluster_barrier() {
    asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
}

// A barrier whose phase ends once its arrivals, and any bytes announced, have come.
struct Barrier {
    u32 address;

    DEVICE void set_up(int arrivals) const {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;"
                     "fence.mbarrier_init.release.cluster;"
                     :: "r"(address), "r"(arrivals) : "memory");
    }
    DEVICE void arrive_expecting(int bytes) const {
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                     :: "r"(address), "r"(bytes) : "memory");
    }
    // Arrives once the chunks that this thread has started to copy are in.
    DEVICE void arrive_after_copies() const {
        asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];"
                     :: "r"(address) : "memory");
    }
    // The same, and publishes this thread's ordinary stores too.
    DEVICE void arrive_after_copies_and_stores() const {
        asm volatile("cp.async.mbarrier.arrive.shared::cta.b64 [%0];"
                     "mbarrier.arrive.shared::cta.b64 _, [%0];" :: "r"(address) : "memory");
    }
    // Arrives at this barrier's twin in a block of the cluster.
    DEVICE void arrive_in(u32 block) const {
        if constexpr (CLUSTER_BLOCKS == 1)
            asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" :: "r"(address) : "memory");
        else
            asm volatile("{ .reg .b32 twin; mapa.shared::cluster.u32 twin, %0, %1;"
                         "mbarrier.arrive.shared::cluster.b64 _, [twin]; }"
                         :: "r"(address), "r"(block) : "memory");
    }
    DEVICE void await(u32 parity) const {
        asm volatile("{ .reg .pred done; AGAIN:"
                     "mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;"
                     "@!done bra AGAIN; }"
                     :: "r"(address), "r"(parity) : "memory");
    }
};

struct alignas(64) TensorMap {
    u64 opaque[16];
};

// Where a box starts in its tensor.
struct Corner {
    int x, y, z;
};

DEVICE void prefetch_map(const TensorMap& map) {
    asm volatile("prefetch.tensormap [%0];" :: "l"(&map));
}

// What the L2 cache is told of a box: to drop it first, or nothing. The prelude's hint for ordinary
// data is not the same as none, and slows lines that several blocks read.
DEVICE u64 box_hint(bool is_streamed) {
    constexpr u64 NONE = 0x1000000000000000;
    return is_streamed ? cache_hint(true) : NONE;
}

// Asks the L2 cache for a box.
DEVICE void prefetch_box(const TensorMap& map, Corner at) {
    asm volatile("cp.async.bulk.prefetch.tensor.3d.L2.global [%0, {%1, %2, %3}];"
                 :: "l"(&map), "r"(at.x), "r"(at.y), "r"(at.z));
}

// Starts to copy a box in: to this block, or if it IS_SHARED to the same place in each of a mask of
// the cluster's `blocks`. What lies outside the tensor reads as zero.
template <bool IS_SHARED>
DEVICE void load_box(u32 to, u16 blocks, const TensorMap& map, Corner at, u64 hint,
                     Barrier arrived) {
#define LOAD_BOX(how, operands)                                                                  \
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"   \
                 how ".L2::cache_hint [%0], [%1, {%2, %3, %4}], [%5], " operands ";"             \
                 :: "r"(to), "l"(&map), "r"(at.x), "r"(at.y), "r"(at.z), "r"(arrived.address),   \
                    "h"(blocks), "l"(hint) : "memory")
    if constexpr (IS_SHARED) LOAD_BOX(".multicast::cluster", "%6, %7");
    else LOAD_BOX("", "%7");
}

// Starts to copy a box out. What lies outside the tensor is dropped.
DEVICE void store_box(const TensorMap& map, Corner at, u64 hint, u32 from) {
    asm volatile("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group.L2::cache_hint"
                 " [%0, {%1, %2, %3}], [%4], %5;"
                 :: "l"(&map), "r"(at.x), "r"(at.y), "r"(at.z), "r"(from), "l"(hint) : "memory");
}

// Closes a group of stores, which may be empty, and waits until all of this thread's groups but
// the last PENDING have read their boxes.
DEVICE void close_stores() { asm volatile("cp.async.bulk.commit_group;" ::: "memory"); }
template <int PENDING> DEVICE void await_stores() {
    asm volatile("cp.async.bulk.wait_group.read %0;" :: "n"(PENDING) : "memory");
}

// Makes this thread's writes to shared memory visible to the copy engine and to wgmma.
DEVICE void publish_to_engines() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

// These start to fill a chunk of shared memory: whole, or with so many bytes and zeros after them.
#define START_COPY_IF(size, ...)                                                                 \
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0;"                                         \
                 "@p cp.async.cg.shared.global.L2::128B [%1], [%2], " size "; }"                 \
                 :: "r"(u32(wanted)), __VA_ARGS__ : "memory")
DEVICE void start_copy_if(bool wanted, u32 to, u64 from) {
    START_COPY_IF("16", "r"(to), "l"(from));
}
DEVICE void start_copy_if(bool wanted, u32 to, u64 from, int bytes) {
    START_COPY_IF("16, %3", "r"(to), "l"(from), "r"(bytes));
}

// These move four 8 x 8 matrices of 16-bit values. Lane 4r + g holds columns 2g and 2g + 1 of row r
// of each. Lane 8i + r says where row r of matrix i lies, or its column r if they are TRANSPOSED.
template <bool TRANSPOSED> DEVICE void store_matrices(u32 to, Chunk pairs) {
#define STORE_MATRICES(how)                                                                      \
    asm volatile("stmatrix.sync.aligned.m8n8.x4" how ".shared.b16 [%0], {%1, %2, %3, %4};"       \
                 :: "r"(to), "r"(pairs[0]), "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3])          \
                 : "memory")
    if constexpr (TRANSPOSED) STORE_MATRICES(".trans");
    else STORE_MATRICES("");
}

template <bool TRANSPOSED> DEVICE Chunk load_matrices(u32 from) {
    Chunk pairs;
#define LOAD_MATRICES(how)                                                                       \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" how ".shared.b16 {%0, %1, %2, %3}, [%4];"       \
                 : "=r"(pairs[0]), "=r"(pairs[1]), "=r"(pairs[2]), "=r"(pairs[3])                \
                 : "r"(from) : "memory")
    if constexpr (TRANSPOSED) LOAD_MATRICES(".trans");
    else LOAD_MATRICES("");
    return pairs;
}

template <class Half> DEVICE u32 round_pair(float first, float second) {
    u32 pair;
    if constexpr (is_same<Half, f16>)
        asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
    else asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
    return pair;
}
