// Applies a few reflectors, one after another, with a team for each column of each member.

struct Arguments {
    i64 first_block, columns, members;
    View<T> reflectors, c;
    Array<const T> tau;
    i32 length, count, conjugated, adjoint;
};

KERNEL(qr_apply, Arguments, job) {
    const u64 team = ((job.first_block + block_index()) * THREADS + thread_index()) / LANES;
    const i64 member = smaller<i64>(team / job.columns, job.members - 1);
    const i64 column = team - member * job.columns;
    const Member reflectors = job.reflectors.of(member), c = job.c.of(member);
    const int end = column < job.columns ? job.length : 0;
    for (int step = 0; step < job.count; step++) {
        const int k = job.adjoint ? step : job.count - 1 - step;
        const T stored = job.tau.of(member)[k];
        const T tau = job.adjoint != job.conjugated ? conjugate(stored) : stored;
        reflect(reflectors, k, job.conjugated, tau, c, column, end);
    }
}
