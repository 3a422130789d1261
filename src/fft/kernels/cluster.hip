// A line that is too long for one block, in the shared memory of a cluster of them.
//
// Each block holds the points of a few values of the first digit. The first stage sends its results
// to their blocks, and the later stages never leave their own.

#if CLUSTER_BLOCKS > 1
// Every thread of the cluster must call it. It orders all their shared memory.
DEVICE void cluster_barrier() {
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

// A block's memory may be written only once it has started.
DEVICE void wait_for_cluster_to_start() {
    asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
}

// Stores `value` where that block has what this one has at `place`.
DEVICE void send_to_block(u32 rank, const Value& place, const Value& value) {
    u32 address = __cvta_generic_to_shared(&place);
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
    if constexpr (is_same<Real, float>) {
        asm volatile("st.shared::cluster.v2.f32 [%0], {%1, %2};" ::"r"(address),
                     "f"(float(value.re)), "f"(float(value.im)));
    } else {
        asm volatile("st.shared::cluster.v2.f64 [%0], {%1, %2};" ::"r"(address),
                     "d"(double(value.re)), "d"(double(value.im)));
    }
}
#else
DEVICE void cluster_barrier() { block_barrier(); }
DEVICE void wait_for_cluster_to_start() {}
DEVICE void send_to_block(u32, Value& place, const Value& value) { assign(place, value); }
#endif

DEVICE int rank_in_cluster() { return block_index() % CLUSTER_BLOCKS; }
