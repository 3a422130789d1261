// Householder QR of a panel that the caches can hold, in place, by one block for each member. The
// whole block makes a column's reflector, and then its teams share the columns to the right.

constexpr int WAVES = THREADS / WAVE_SIZE, TEAMS = THREADS / LANES;

struct Arguments {
    i64 first_block;
    View<T> a;
    Array<T> tau;
    i32 height, width;
};

struct Block {
    static constexpr int SIZE = THREADS;

    static DEVICE int rank() { return thread_index(); }

    // Calls with no other barrier between them must take different turns.
    template <class Combine> static DEVICE Real total(Real x, int turn, Combine combine) {
        Real* partials = shared_memory<Real>() + turn * WAVES;
        x = total_among<WAVE_SIZE>(x, combine);
        if (lane_index() == 0) partials[wave_index()] = x;
        block_barrier();
        return total_among<WAVES>(partials[lane_index() % WAVES], combine);
    }
};

KERNEL(qr_factor, Arguments, job) {
    const i64 member = job.first_block + block_index();
    const Member a = job.a.of(member);
    for (int k = 0; k < job.width; k++) {
        const T tau = make_reflector<Block>(a, k, job.height);
        if (thread_index() == 0) job.tau.of(member)[k] = tau;
        block_barrier();
        const int wave_offset = wave_index() * (WAVE_SIZE / LANES);
        for (i64 first = k + 1 + wave_offset; first < job.width; first += TEAMS) {
            const i64 column = first + lane_index() / LANES;
            reflect(a, k, false, conjugate(tau), a, column, column < job.width ? job.height : 0);
        }
        block_barrier();
    }
}
