// Adds the partial sums of a product whose k was split, and writes the result. A block takes a few
// results, and `teams` threads share the splits of each. The order of the sum is fixed.

struct Arguments {
    Matrix<Total> partials;
    Destination to;
    i64 splits, members;
    i64 teams;
};

KERNEL(gemm_combine, Arguments, arguments) {
    const Destination& to = arguments.to;
    const u32 teams = arguments.teams, results = THREADS / teams;
    const u32 team = thread_index() / results;
    // Scratch is bounded, so 32 bits can count the results.
    const u32 index = block_index() * results + thread_index() % results;
    const u32 m = to.m, n = to.n, row = index % m, column = index / m % n, member = index / m / n;
    const bool wanted = member < arguments.members && (i64(row) - column) * to.side >= 0;

    Total sum = {};
    if (wanted) {
        const i64 leading = arguments.partials.leading_dimension;
        const Total* partials = arguments.partials.of(member).first + row + column * leading;
        _Pragma("unroll 8") for (int split = team; split < arguments.splits; split += teams)
            sum = sum + partials[split * leading * n];
    }
    Total* shares = shared_memory<Total>() + thread_index();
    *shares = sum;
    block_barrier();
    if (!wanted || team != 0) return;

    for (u32 other = 1; other < teams; other++) sum = sum + shares[other * results];
    const Writer<1> writer(to, member);
    writer.write(row, column, {{sum}}, writer.read(row, column));
}
