// A block's walk along k, through a ring of STAGES tiles of A and B in shared memory. It multiplies
// the oldest while the others are on their way. Each step has one barrier and no branch: whatever
// is irregular ends a run of steps.

// Both operands' tiles, in order. What a symmetric operand does not store is its MIRRORED triangle,
// which has the other orientation.
template <bool MIRRORED> struct Supply {
    static constexpr bool TURNS_A = MIRRORED && A_KIND == SYMMETRIC;
    static constexpr bool TURNS_B = MIRRORED && B_KIND == SYMMETRIC;
    using TilesA = LayoutA<A_K_MAJOR != TURNS_A>;
    using TilesB = LayoutB<B_K_MAJOR != TURNS_B>;

    Panel<StoredA, RoundedA, TilesA, TURNS_A ? GENERAL : A_KIND, A_BY_ELEMENTS> a;
    Panel<StoredB, RoundedB, TilesB, TURNS_B ? GENERAL : B_KIND, B_BY_ELEMENTS> b;
    // The stage of the oldest tile. The one before it is being filled.
    int stage = 0;

    DEVICE int following() const { return stage + 1 == STAGES ? 0 : stage + 1; }
    DEVICE int filling() const { return stage == 0 ? STAGES - 1 : stage - 1; }

    DEVICE Fragments read(int round) const {
        Fragments fragments;
        fragments.a.read<TilesA>(stage, round, wave_row(), Unit::m_lane());
        fragments.b.read<TilesB>(stage, round, wave_column(), Unit::n_lane());
        return fragments;
    }

    DEVICE int aim(Progress next) {
        return smaller(a.aim(filling(), next), b.aim(filling(), next));
    }

    DEVICE void fetch() {
        a.fetch(filling());
        b.fetch(filling());
        if constexpr (ASYNCHRONOUS) close_copy_group();
        hold_order();
    }

    // Gives up the oldest tile, and waits until the whole block can see the next.
    DEVICE void advance() {
        if constexpr (ASYNCHRONOUS) {
            await_copy_groups<STAGES - 2>();
        } else {
            hold_order();
            a.land(filling());
            b.land(filling());
        }
        block_barrier();
        stage = following();
    }
};

template <class Ring> DEVICE void run_steps(int steps, Ring& supply, WaveSums& sums, u64 b_sign) {
    ROLLED do {
        supply.fetch();
        UNROLL for (int round = 0; round < ROUNDS; round++)
            sums.add_product(supply.read(round), b_sign);
        supply.advance();
    } while (--steps > 0);
}

// The same, but each round's fragments are read during the round before, even across the barrier.
template <class Ring>
DEVICE void run_steps_reading_ahead(int steps, Ring& supply, WaveSums& sums, u64 b_sign) {
    Fragments now = supply.read(0);
    ROLLED do {
        supply.fetch();
        UNROLL for (int round = 1; round <= ROUNDS; round++) {
            if (round == ROUNDS) supply.advance();
            const Fragments next = supply.read(round % ROUNDS);
            sums.add_product(now, b_sign);
            now = next;
        }
    } while (--steps > 0);
}

// Something to do on the way, before the tile with this index is fetched.
template <class Action> struct Errand {
    int tile;
    Action run;
};

// Adds the products over `length` values of k.
template <class Ring, class Action>
DEVICE void walk(Ring supply, u64 length, WaveSums& sums, u64 b_sign, Errand<Action> errand) {
    // The multiplying follows LEAD tiles behind the fetching.
    constexpr int LEAD = STAGES - 1;
    const int whole = length / TILE_K, rest = length % TILE_K, tiles = whole + (rest > 0);
    for (int fetched = 0; fetched < tiles + LEAD;) {
        if (fetched == errand.tile) errand.run();
        const int depth = fetched < whole ? TILE_K : fetched == whole ? rest : 0;
        const int alike = supply.aim({fetched, depth, larger(whole - fetched, 0)});
        if (fetched < LEAD) {
            supply.fetch();
            if (!ASYNCHRONOUS || fetched == LEAD - 1) supply.advance();
            else supply.stage = supply.following();
            fetched++;
        } else {
            int steps = fetched < tiles ? larger(alike, 1) : tiles + LEAD - fetched;
            if (fetched < errand.tile) steps = smaller(steps, errand.tile - fetched);
            if constexpr (READS_AHEAD) run_steps_reading_ahead(steps, supply, sums, b_sign);
            else run_steps(steps, supply, sums, b_sign);
            fetched += steps;
        }
    }
    // The memory is about to be used again, and the last step has read ahead in it.
    if constexpr (READS_AHEAD) block_barrier();
}
