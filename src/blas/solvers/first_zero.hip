// Finds the first zero on each member's diagonal. LANES lanes share a member.

struct Arguments {
    i64 first_block, members, order;
    Matrix<const T> matrix;
    i32* info;
};

KERNEL(first_zero, Arguments, job) {
    const i64 member = ((job.first_block + block_index()) * THREADS + thread_index()) / LANES;
    const int lane = thread_index() % LANES;
    const i64 order = member < job.members ? job.order : 0;
    i32 first = order;
    for (i64 i = lane; i < first; i += LANES)
        if (job.matrix.of(member)(i, i) == T{}) first = i;
    UNROLL for (int mask = 1; mask < LANES; mask *= 2)
        first = smaller(first, shuffle_xor(first, mask));
    if (lane == 0 && member < job.members) job.info[member] = first < order ? first + 1 : 0;
}
