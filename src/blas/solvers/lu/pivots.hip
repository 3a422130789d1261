// What the LU kernels share: choosing a pivot, following the swaps, and eliminating with it.

// A row's claim to be the pivot. Sizes are compared as integers, so that all lanes agree even on a
// NaN. Of equal sizes the lowest place wins, as in LAPACK.
struct Claim {
    using Bits = Either<sizeof(RealOf<T>) == 8, u64, u32>;

    Bits size = 0;
    u32 place = ~0u;

    static DEVICE Claim of(T value, u32 place) { return {bit_cast<Bits>(size_of(value)), place}; }

    DEVICE void yield_to(Claim other) {
        if (other.size > size || (other.size == size && other.place < place)) *this = other;
    }

    // Every lane of the wave must call it. Each team of LANES neighbours gets its own best.
    template <int LANES> DEVICE Claim best_among() const {
#if __CUDA_ARCH__ >= 800
        if (LANES == WAVE_SIZE) return best_of_wave();
#endif
        Claim best = *this;
        UNROLL for (int mask = 1; mask < LANES; mask *= 2)
            best.yield_to({shuffle_xor(best.size, mask), shuffle_xor(best.place, mask)});
        return best;
    }

#if __CUDA_ARCH__ >= 800
    // One instruction compares a word across the wave, and each word narrows the field.
    DEVICE Claim best_of_wave() const {
        constexpr u32 ALL_LANES = ~0u;
        constexpr int SHIFT = 8 * (sizeof(Bits) - sizeof(u32));
        const u32 high = size >> SHIFT, highest = __reduce_max_sync(ALL_LANES, high);
        Bits best = Bits(highest) << SHIFT;
        if (SHIFT > 0) best |= __reduce_max_sync(ALL_LANES, high == highest ? u32(size) : 0);
        return {best, __reduce_min_sync(ALL_LANES, size == best ? place : ~0u)};
    }
#endif
};

// A zero pivot is reported, and leaves its column as it is.
DEVICE Divisor<T> divisor_for(T pivot) { return pivot == T{} ? convert<T>(1) : pivot; }

// Where a row was before it, or another, was swapped.
DEVICE int before_swap(int row, int one, int other) {
    return row == one ? other : row == other ? one : row;
}

// Moves row[first] to the end of its run of columns. A loop that does so after each column always
// finds the next in the same register, and so can stay rolled. Unrolled, these kernels take seconds
// to compile, and outgrow the instruction cache.
DEVICE void rotate(T* row, int first, int end) {
    const T finished = row[first];
    UNROLL for (int j = first + 1; j < end; j++) row[j - 1] = row[j];
    row[end - 1] = finished;
}
