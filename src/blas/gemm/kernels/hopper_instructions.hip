// Hopper's own instructions: barriers in shared memory, the copy engine, clusters and wgmma.
// Shared memory is named by 32-bit addresses.

struct alignas(64) TensorMap {
    u64 opaque[16];
};

DEVICE u32 shared_address(const void* pointer) { return __cvta_generic_to_shared(pointer); }

// True in one lane of a warp, always the same. The compiler then knows that the lane is alone.
DEVICE bool is_elected() {
    u32 elected;
    asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p; }"
                 : "=r"(elected));
    return elected;
}

// It publishes no ordinary writes, which would take a fence over the whole device.
DEVICE void cluster_barrier() {
    asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
}

DEVICE void prefetch(const TensorMap& map) {
    asm volatile("prefetch.tensormap [%0];" :: "l"(&map));
}

// Makes this thread's writes to shared memory visible to the copy engine.
DEVICE void publish_to_copy_engine() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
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

// Starts to copy a box to the same place in each of BLOCKS blocks. What lies outside reads as zero.
template <int BLOCKS>
DEVICE void load_box(u32 to, const TensorMap& map, int x, int y, int z, Barrier arrived) {
#define LOAD_BOX "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
    if constexpr (BLOCKS == 1)
        asm volatile(LOAD_BOX " [%0], [%1, {%2, %3, %4}], [%5];"
                     :: "r"(to), "l"(&map), "r"(x), "r"(y), "r"(z), "r"(arrived.address)
                     : "memory");
    else
        asm volatile(LOAD_BOX ".multicast::cluster [%0], [%1, {%2, %3, %4}], [%5], %6;"
                     :: "r"(to), "l"(&map), "r"(x), "r"(y), "r"(z), "r"(arrived.address),
                        "h"(u16((1 << BLOCKS) - 1)) : "memory");
}

// Starts to copy a box out. What lies outside is dropped.
DEVICE void store_box(const TensorMap& map, int x, int y, int z, const void* from) {
    asm volatile("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];"
                 "cp.async.bulk.commit_group;"
                 :: "l"(&map), "r"(x), "r"(y), "r"(z), "r"(shared_address(from)) : "memory");
}

// Waits until all of this thread's stores but the last PENDING have read their boxes.
template <int PENDING> DEVICE void await_stores() {
    asm volatile("cp.async.bulk.wait_group.read %0;" :: "n"(PENDING) : "memory");
}

DEVICE void open_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
DEVICE void close_products() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }
template <int PENDING> DEVICE void await_products() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" :: "n"(PENDING) : "memory");
}

// Keeps the compiler from moving a use of the sums across a wait.
template <class Sum, int COUNT> DEVICE void pin(Sum (&sums)[COUNT]) {
    UNROLL for (int i = 0; i < COUNT; i++) {
        if constexpr (is_same<Sum, float>) asm volatile("" : "+f"(sums[i]) :: "memory");
        else asm volatile("" : "+r"(sums[i]) :: "memory");
    }
}

// PTX wants every register of a wgmma spelled out.
#define TEN(tens) \
    "%" #tens "0,%" #tens "1,%" #tens "2,%" #tens "3,%" #tens "4,%" #tens "5,%" #tens "6,%" #tens \
    "7,%" #tens "8,%" #tens "9,"
#define FIRST_30 TEN() TEN(1) TEN(2)
#define FIRST_60 FIRST_30 TEN(3) TEN(4) TEN(5)
#define FIRST_120 FIRST_60 TEN(6) TEN(7) TEN(8) TEN(9) TEN(10) TEN(11)
#define OPERANDS_64 "{" FIRST_30 "%30,%31}, %32, %33"
#define OPERANDS_128 "{" FIRST_60 "%60,%61,%62,%63}, %64, %65"
#define OPERANDS_256 "{" FIRST_120 "%120,%121,%122,%123,%124,%125,%126,%127}, %128, %129"
#define TRANSPOSES_64 "%34, %35"
#define TRANSPOSES_128 "%66, %67"
#define TRANSPOSES_256 "%130, %131"
#define SUMS_8(as, i) as(sums[i]), as(sums[i + 1]), as(sums[i + 2]), as(sums[i + 3])
#define SUMS_32(as, i) SUMS_8(as, i), SUMS_8(as, i + 4), SUMS_8(as, i + 8), SUMS_8(as, i + 12)
#define SUMS_64(as, i) SUMS_32(as, i), SUMS_32(as, i + 16)
#define SUMS_128(as, i) SUMS_64(as, i), SUMS_64(as, i + 32)
#define SUMS_256(as, i) SUMS_128(as, i), SUMS_128(as, i + 64)
#define WGMMA(width, types, as, options)                                                         \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #width types " " OPERANDS_##width options ";" \
                 : SUMS_##width(as, 0)                                                           \
                 : "l"(left), "l"(right), "n"(int(!LEFT_K_MAJOR)), "n"(int(!RIGHT_K_MAJOR)))
#define WGMMA_OF_WIDTH(width)                                                                    \
    if constexpr (is_same<T, f16>)                                                               \
        WGMMA(width, "k16.f32.f16.f16", "+f", ", 1, 1, 1, " TRANSPOSES_##width);                 \
    else if constexpr (is_same<T, bf16>)                                                         \
        WGMMA(width, "k16.f32.bf16.bf16", "+f", ", 1, 1, 1, " TRANSPOSES_##width);               \
    else if constexpr (is_same<T, tf32>) WGMMA(width, "k8.f32.tf32.tf32", "+f", ", 1, 1, 1");    \
    else WGMMA(width, "k32.s32.s8.s8", "+r", ", 1")

// Four warps start sums += left * right over 32 bytes of k, on 64 x (2 * COUNT) results. Lane
// 4r + g of warp w holds, in sums[4j + 2h + e], row 16w + 8h + r of column 8j + 2g + e.
template <class T, bool LEFT_K_MAJOR, bool RIGHT_K_MAJOR, class Sum, int COUNT>
DEVICE void start_product(Sum (&sums)[COUNT], u64 left, u64 right) {
    if constexpr (COUNT == 32) { WGMMA_OF_WIDTH(64); }
    else if constexpr (COUNT == 64) { WGMMA_OF_WIDTH(128); }
    else { WGMMA_OF_WIDTH(256); }
}
