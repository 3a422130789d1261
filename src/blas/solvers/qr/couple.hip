// The upper triangle T for which a block of reflectors is I - V * T * V', from their taus and the
// products V' * V. Its rows are independent, so a thread takes one, and keeps it in shared memory.

struct Arguments {
    i64 first_block;
    Matrix<const T> products;
    Matrix<T> t;
    Array<const T> tau;
    i32 count, conjugated;
};

KERNEL(qr_couple, Arguments, job) {
    const i64 member = job.first_block + block_index();
    const int row = thread_index();
    if (row >= job.count) return;
    const auto products = job.products.of(member);
    const MatrixView<T> t = {shared_memory<T>(), THREADS};
    for (int j = 0; j < job.count; j++) {
        T sum = {};
        _Pragma("unroll 8") for (int k = 0; k < j; k++) sum = fused(t(row, k), products(k, j), sum);
        const T stored = job.tau.of(member)[j], tau = job.conjugated ? conjugate(stored) : stored;
        t(row, j) = j < row ? T{} : j == row ? tau : -tau * sum;
    }
    for (int j = 0; j < job.count; j++) job.t.of(member)(row, j) = t(row, j);
}
