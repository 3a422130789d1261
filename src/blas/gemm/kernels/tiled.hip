// The product for any shape, type and target. A block computes TILE_M x TILE_N results, and each of
// its WAVES_M x WAVES_N waves keeps a part of them in registers. The block walks along k through a
// ring of STAGES tiles of A and B in shared memory, and multiplies the oldest while the others are
// on their way. Each step has one barrier and no branch: whatever is irregular ends a run of steps.

struct Arguments {
    Input<StoredA> a;
    Input<StoredB> b;
    Destination to;
    Schedule schedule;
    i64 first_block;
    i32 conjugate_b, conjugate_sums;
};

// Both operands' tiles, in order.
struct Supply {
    Panel<StoredA, RoundedA, LayoutA> a;
    Panel<StoredB, RoundedB, LayoutB> b;
    // The stage of the oldest tile. The one before it is being filled.
    int stage = 0;

    DEVICE int following() const { return stage + 1 == STAGES ? 0 : stage + 1; }
    DEVICE int filling() const { return stage == 0 ? STAGES - 1 : stage - 1; }
    DEVICE Fragments read(int round) const { return {stage, round}; }

    DEVICE int aim(i64 k, i64 end_k) {
        return smaller(a.aim(filling(), k, end_k), b.aim(filling(), k, end_k));
    }

    DEVICE void fetch() {
        a.fetch(filling());
        b.fetch(filling());
        if constexpr (ASYNCHRONOUS) close_copy_group();
    }

    // Gives up the oldest tile, and waits until the whole block can see the next.
    DEVICE void advance() {
        if constexpr (ASYNCHRONOUS) {
            await_copy_groups<STAGES - 2>();
        } else {
            a.land(filling());
            b.land(filling());
        }
        block_barrier();
        stage = following();
    }
};

DEVICE void run_steps(int steps, Supply& supply, WaveSums& sums, bool conjugate_b) {
    _Pragma("unroll 1") do {
        supply.fetch();
        UNROLL for (int round = 0; round < ROUNDS; round++)
            sums.add_product(supply.read(round), conjugate_b);
        supply.advance();
    } while (--steps > 0);
}

// The same, but each round's fragments are read during the round before, even across the barrier.
DEVICE void run_steps_reading_ahead(int steps, Supply& supply, WaveSums& sums, bool conjugate_b) {
    Fragments now = supply.read(0);
    _Pragma("unroll 1") do {
        supply.fetch();
        UNROLL for (int round = 1; round <= ROUNDS; round++) {
            if (round == ROUNDS) supply.advance();
            const Fragments next = supply.read(round % ROUNDS);
            sums.add_product(now, conjugate_b);
            now = next;
        }
    } while (--steps > 0);
}

DEVICE void sum_along_k(const Arguments& arguments, const Job<i64>& job, WaveSums& sums) {
    i64 first_k = job.first_k, end_k = job.end_k;
    if constexpr (TRIANGULAR) {
        arguments.a.skip_zeros(job.row, TILE_M, first_k, end_k);
        arguments.b.skip_zeros(job.column, TILE_N, first_k, end_k);
    }
    Supply supply = {{arguments.a, job.member, job.row, arguments.to.m, first_k},
                     {arguments.b, job.member, job.column, arguments.to.n, first_k}};

    // The multiplying follows LEAD tiles behind the fetching.
    constexpr int LEAD = STAGES - 1;
    const int tiles = divide_up<i64>(end_k - first_k, TILE_K);
    for (int fetched = 0; fetched < tiles + LEAD;) {
        const int alike = supply.aim(first_k + i64(fetched) * TILE_K, end_k);
        if (fetched < LEAD) {
            supply.fetch();
            if (!ASYNCHRONOUS || fetched == LEAD - 1) supply.advance();
            else supply.stage = supply.following();
            fetched++;
        } else {
            const int steps = fetched < tiles ? larger(alike, 1) : tiles + LEAD - fetched;
            if constexpr (READS_AHEAD)
                run_steps_reading_ahead(steps, supply, sums, arguments.conjugate_b);
            else run_steps(steps, supply, sums, arguments.conjugate_b);
            fetched += steps;
        }
    }
    // The results will leave through the same memory, which the last step has read ahead in.
    if constexpr (READS_AHEAD) block_barrier();
}

KERNEL(gemm_tiled, Arguments, arguments) {
    const Destination& to = arguments.to;
    const Job<i64> job(arguments.schedule, arguments.first_block + block_index(), TILE_M, TILE_N);
    const bool is_above = job.row + TILE_M <= job.column, is_below = job.column + TILE_N <= job.row;
    if ((to.side > 0 && is_above) || (to.side < 0 && is_below)) return;

    const auto window = [&] {
        const i64 row = job.row + wave_row(), column = job.column + wave_column();
        return Window(to, job.member, row, column, job.split);
    };
    window().prefetch();
    WaveSums sums;
    if (!is_zero(to.alpha.of(job.member))) sum_along_k(arguments, job, sums);
    sums.write(window(), arguments.conjugate_sums);
}
