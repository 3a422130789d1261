// Adds the partial sums of a product whose k was split, and writes the result. A block takes a few
// packs of results, and `teams` threads share the splits of each. The order of the sum is fixed.

struct Arguments {
    Matrix<Total> partials;  // with columns of whole packs
    Destination to;
    i64 first_block;
    u32 splits, members, teams, packs_down;
    u64 admits_next_kernel;
};

using Sums = Pack<Total, WIDTH>;

DEVICE void add(Sums& sums, const Sums& more) {
    UNROLL for (int i = 0; i < WIDTH; i++) sums[i] = sums[i] + more[i];
}

KERNEL(gemm_combine, Arguments, arguments) {
    if (arguments.admits_next_kernel) admit_next_kernel();
    const Destination& to = arguments.to;
    const u32 teams = arguments.teams, packs = THREADS / teams, team = thread_index() / packs;
    // Scratch is bounded, so 32 bits can count the results.
    const u32 block = arguments.first_block + block_index();
    const u32 index = block * packs + thread_index() % packs, n = to.n;
    const u32 row = index % arguments.packs_down * WIDTH, columns = index / arguments.packs_down;
    const u32 column = columns % n, member = columns / n;
    const bool wanted = member < arguments.members;

    // What lies outside the matrix or its triangle was never written, and is dropped in the end.
    Sums sums = {};
    if (wanted) {
        const auto partials = arguments.partials.of(member);
        _Pragma("unroll 8") for (u32 split = team; split < arguments.splits; split += teams)
            add(sums, load_pack<WIDTH>(&partials(row, split * n + column)));
    }
    if (teams > 1) {
        Sums* shares = shared_memory<Sums>() + thread_index();
        *shares = sums;
        block_barrier();
        if (team != 0) return;
        for (u32 other = 1; other < teams; other++) add(sums, shares[other * packs]);
    }
    if (!wanted) return;
    const Writer<WIDTH, 1> writer(to, member, row, column);
    if (writer.takes_packs<WIDTH>()) return writer.write<true, 1, WIDTH>({Place{}}, {sums});
    UNROLL for (int i = 0; i < WIDTH; i++) writer.write<false, 1, 1>({Place{i, 0}}, {{sums[i]}});
}
