// One thread for each element of the batch, in the order of memory.

struct Arguments {
    i64 first_block, rows, columns, members;
    Matrix<const T> a;
    Vector<const T> x;
    Matrix<T> c;
};

KERNEL(dgmm, Arguments, job) {
    const i64 element = (job.first_block + block_index()) * THREADS + thread_index();
    const i64 row = element % job.rows, column = element / job.rows % job.columns;
    const i64 member = element / job.rows / job.columns;
    if (member >= job.members) return;
    const T factor = job.x.of(member)[SCALES_ROWS ? row : column];
    job.c.of(member)(row, column) = job.a.of(member)(row, column) * factor;
}
