// Measures how far two arrays of `Scalar` are apart. Each thread takes every `threads`-th number
// and writes its own two sums, which the host adds up.

struct Sums {
    double squared_difference, squared_reference;
};

struct Arguments {
    const Scalar* found;
    const Scalar* reference;
    Sums* sums;
    u64 count, threads, ignores_gaps;
};

KERNEL(difference, Arguments, arguments) {
    const u64 thread = u64(block_index()) * THREADS + thread_index();
    Sums sums = {0, 0};
    for (u64 i = thread; i < arguments.count; i += arguments.threads) {
        const double found = convert<double>(arguments.found[i]);
        const double reference = convert<double>(arguments.reference[i]);
        // NaN marks a place that the routine does not write.
        if (reference != reference && (found != found || arguments.ignores_gaps)) continue;
        sums.squared_difference += (found - reference) * (found - reference);
        sums.squared_reference += reference * reference;
    }
    arguments.sums[thread] = sums;
}
