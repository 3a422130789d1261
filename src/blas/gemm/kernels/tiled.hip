// The product for any shape, type and target. A block computes TILE_M x TILE_N results, and each of
// its WAVES_M x WAVES_N waves keeps a part of them in registers all along k.

struct Arguments {
    Input<StoredA, A_KIND> a;
    Input<StoredB, B_KIND> b;
    Destination to;
    Schedule schedule;
    Tail tail;
    i64 first_block;
    u64 b_sign, sums_sign;  // for the imaginary parts of each
};

// Working out a block's job again is cheaper than keeping it in registers all along k.
DEVICE i64 own_block(const Arguments& arguments) {
    return arguments.first_block + afresh_for_all(block_index());
}

// The schedule walks a rectangle. For a triangle of C, that is made of squares of the tile's longer
// side: the first half of the lower triangle's columns, and above them the rest, turned round.
DEVICE void unfold(Job<i64>& job, const Destination& to) {
    constexpr u64 SIDE = larger(TILE_M, TILE_N);
    const u32 squares = divide_up<u64>(to.n, SIDE), is_even = ~squares & 1;
    const u32 down = job.row / SIDE, across = job.column / SIDE;
    const bool is_turned = down < across + is_even;
    const u32 far = is_turned ? squares - 1 - down : down - is_even;
    const u32 near = is_turned ? squares - is_even - across : across;
    job.row = (to.side > 0 ? far : near) * SIDE + job.row % SIDE;
    job.column = (to.side > 0 ? near : far) * SIDE + job.column % SIDE;
}

DEVICE Job<i64> job_of(const Arguments& arguments, i64 block) {
    Job<i64> job = arguments.tail.job_of(block, arguments.schedule);
    if (WRITES_TRIANGLE) unfold(job, arguments.to);
    return job;
}

DEVICE Window window_of(const Destination& to, const Job<i64>& job) {
    return {to, job.member, job.row + wave_row(), job.column + wave_column(), job.split};
}

// Blocks run in step. If all asked the cache for C at once, their tiles of A and B would queue
// behind it. So each picks another of the last few tiles.
DEVICE int tile_for_prefetch(u64 length) {
    constexpr u32 SPREAD = 16, GOLDEN_FRACTION = 0x9e3779b9;
    const u32 tiles = divide_up<u64>(length, TILE_K);
    return tiles - 1 - (u64(block_index() * GOLDEN_FRACTION) * smaller(tiles, SPREAD) >> 32);
}

template <bool MIRRORED>
DEVICE void sum_over(Range range, const Arguments& arguments, const Job<i64>& job, u64 b_sign,
                     WaveSums& sums) {
    const Destination& to = arguments.to;
    if (range.first >= range.end) return;
    const u64 length = range.end - range.first;
    const Supply<MIRRORED> supply = {{arguments.a, job.member, job.row, to.m, range.first},
                                     {arguments.b, job.member, job.column, to.n, range.first}};
    const bool prefetches = TARGET_NVIDIA && !MIRRORED && !is_zero(to.beta.of(job.member));
    const auto prefetch = [&] {
        if (!MIRRORED) window_of(to, job_of(arguments, own_block(arguments))).prefetch();
    };
    const int tile = prefetches ? tile_for_prefetch(length) : -1;
    walk(supply, length, sums, b_sign, Errand<decltype(prefetch)>{tile, prefetch});
}

// The job's k at which rows of A and columns of B both have stored elements.
DEVICE Range stored_range(const Arguments& arguments, const Job<i64>& job, i64 row, int rows,
                          i64 column, int columns) {
    const Range of_a = arguments.a.stored({job.first_k, job.end_k}, row, rows);
    return arguments.b.stored(of_a, column, columns);
}

template <bool MIRRORS = A_KIND == SYMMETRIC || B_KIND == SYMMETRIC>
DEVICE void sum_along_k(const Arguments& arguments, const Job<i64>& job, WaveSums& sums) {
    if constexpr (MIRRORS) {
        const Range all = {job.first_k, job.end_k};
        const Range mirrored = A_KIND == SYMMETRIC ? arguments.a.unstored(all, job.row, TILE_M)
                                                   : arguments.b.unstored(all, job.column, TILE_N);
        const Diagonal diagonal = A_KIND == SYMMETRIC ? arguments.a.diagonal : arguments.b.diagonal;
        const u64 sign = diagonal == HERMITIAN ? SIGN_BIT : 0;
        sum_over<MIRRORS>(mirrored, arguments, job, arguments.b_sign ^ sign, sums);
        // conj(A) * B = conj(A * conj(B)).
        if (is_complex<Total> && A_KIND == SYMMETRIC) sums.conjugate(sign);
    }
    const Range stored = stored_range(arguments, job, job.row, TILE_M, job.column, TILE_N);
    sum_over<false>(stored, arguments, job, arguments.b_sign, sums);
}

// The zeros beside a triangle turn an infinity in the other operand into a NaN in results that do
// not depend on it. So a wave that finds a NaN starts again, slowly and with no such zeros.
template <class Operands> DEVICE void sum_one_by_one(const Operands& arguments, Job<i64> job) {
    const Window window = window_of(arguments.to, job);
    ROLLED for (u32 at = afresh(lane_index()); at < WAVE_M * WAVE_N; at += WAVE_SIZE) {
        const Place place = {int(at % WAVE_M), int(at / WAVE_M)};
        if (!window.contains(place)) continue;
        const i64 row = job.row + wave_row() + place.row;
        const i64 column = job.column + wave_column() + place.column;
        const Range range = stored_range(arguments, job, row, 1, column, 1);
        Total sum = {};
        ROLLED for (i64 k = range.first; k < range.end; k++) {
            const auto left = arguments.a.template element<A_K_MAJOR>(job.member, row, k);
            auto right = arguments.b.template element<B_K_MAJOR>(job.member, column, k);
            conjugate_by(right, arguments.b_sign);
            sum = fused(convert<Total>(left), convert<Total>(right), sum);
        }
        conjugate_by(sum, arguments.sums_sign);
        window.write<false, 1, 1>({place}, {{sum}});
    }
}

template <bool HAS_ZEROS = A_KIND == TRIANGULAR || B_KIND == TRIANGULAR>
DEVICE void finish(const Arguments& arguments, WaveSums& sums) {
    const i64 block = own_block(arguments);
    const Job<i64> job = job_of(arguments, block);
    if constexpr (HAS_ZEROS) {
        if (sums.has_nan()) return sum_one_by_one(arguments, job);
    } else {
        if (arguments.tail.has(block) && !arguments.tail.add_up(block, sums)) return;
    }
    sums.write(window_of(arguments.to, job), arguments.sums_sign);
}

KERNEL(gemm_tiled, Arguments, arguments) {
    const Destination& to = arguments.to;
    const Job<i64> job = job_of(arguments, arguments.first_block + block_index());
    if (WRITES_TRIANGLE && larger(job.row, job.column) >= to.n) return;

    WaveSums sums;
    if (!is_zero(to.alpha.of(job.member))) sum_along_k(arguments, job, sums);
    finish(arguments, sums);
}
