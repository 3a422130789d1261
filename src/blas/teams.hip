// The kernels' side of teams.rs: which task a thread works on, and how a task's threads add up
// their sums. The order of additions depends on the launch's shape alone, so a call repeats bit for
// bit.

// One thread counts its block in at `counter`, between two barriers. The last of `expected` blocks
// sees what all the others wrote before, and leaves the counter at zero.
DEVICE bool arrives_last(u32* counter, u32 expected) {
    if (release_add(counter, 1) + 1 < expected) return false;
    acquire_at_least(counter, expected);
    *counter = 0;
    return true;
}

// The same for a whole block. It uses the first word of shared memory.
DEVICE bool is_last_to_arrive(u32* counter, u32 expected) {
    u32& is_last = *shared_memory<u32>();
    block_barrier();
    if (thread_index() == 0) is_last = arrives_last(counter, expected);
    block_barrier();
    const bool answer = is_last;
    block_barrier();
    return answer;
}

// In each team of `size` threads, the first `width` get the sums over every `width`-th thread.
template <class Sum> DEVICE Sum sum_in_team(Sum sum, int width, int size) {
    ROLLED for (int distance = width; distance < smaller(size, WAVE_SIZE); distance *= 2) {
        sum = sum + shuffle_xor(sum, distance);
    }
    const int step = larger(width, WAVE_SIZE), rank = thread_index() & (size - 1);
    if (size <= step) return sum;
    Sum* sums = shared_memory<Sum>() + thread_index();
    if ((rank & (step - 1)) < width) *sums = sum;
    block_barrier();
    if (rank < width) {
        ROLLED for (int other = step; other < size; other += step) sum = sum + sums[other];
    }
    return sum;
}

// The sum of every `step`-th value from `first` up to `end`, with several loads in flight.
template <class Sum> DEVICE Sum sum_every(const Sum* values, int first, int step, int end) {
    constexpr int IN_FLIGHT = smaller<int>(8, 8 * PACK_BYTES / sizeof(Sum));
    Sum sum{};
    ROLLED for (; first < end; first += IN_FLIGHT * step) {
        Sum loaded[IN_FLIGHT] = {};
        UNROLL for (int i = 0; i < IN_FLIGHT; i++) {
            if (first + i * step < end) loaded[i] = values[first + i * step];
        }
        UNROLL for (int i = 0; i < IN_FLIGHT; i++) sum = sum + loaded[i];
    }
    return sum;
}

// A thread's place: `rank` counts within its team.
struct Seat {
    i64 task, part;
    int rank;
};

struct Teams {
    i64 first_block, tasks, parts, size_log2;
    void* partial_sums;
    u32* arrivals;

    DEVICE int size() const { return 1 << size_log2; }

    // The last block may have seats past the last task.
    DEVICE Seat seat() const {
        const u64 team = ((first_block + block_index()) * THREADS + thread_index()) >> size_log2;
        const u64 task = tasks == 1 ? team >= u64(parts) : team / u64(parts);
        return {i64(task), i64(team - task * parts), thread_index() & (size() - 1)};
    }

    // Adds up `width` sums over all of a task's threads, and says whether this thread holds the
    // total of sum number `rank`. Every thread of the block must call it.
    template <class Sum> DEVICE bool add_up(Seat seat, Sum& sum, int width) const {
        sum = sum_in_team(sum, width, size());
        if (parts > 1) {
            Sum* partials = static_cast<Sum*>(partial_sums) + seat.task * parts * width;
            if (seat.rank < width) partials[seat.part * width + seat.rank] = sum;
            if (!is_last_to_arrive(arrivals + seat.task, parts)) return false;
            sum = sum_every(partials, seat.rank, THREADS, parts * width);
            sum = sum_in_team(sum, width, THREADS);
        }
        return seat.rank < width && seat.task < tasks;
    }
};
