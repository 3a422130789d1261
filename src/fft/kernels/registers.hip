// A row of up to twice the size of shared memory, which stays in the block's registers.
//
// Each thread holds all its butterflies of a stage at once. Between two stages the real parts go
// through shared memory, and then the imaginary parts through the same slots. That takes three
// barriers where a tile takes one, but saves a trip through device memory.

// The pieces that a thread holds, when the block has COUNT in all.
template <int COUNT> struct Holding {
    static constexpr int ROUNDS = divide_up(COUNT, THREADS);
    DEVICE static int index(int round) { return round * THREADS + thread_in_block(); }
    DEVICE static bool has(int round) { return index(round) < COUNT; }
};

template <int P, int D> struct HeldStage {
    using Usual = Stage<P, D, Way::Forward>;
    using B = typename Usual::B;
    using Own = Holding<B::PER_LINE>;

    // Calls visit(point, slot) for each point that this thread holds.
    template <class Visit> DEVICE static void for_each_slot(Value* held, Visit visit) {
        UNROLL for (int round = 0; round < Own::ROUNDS; round++) {
            if (!Own::has(round)) continue;
            const int slot = B(Piece{0, Own::index(round)}).first_slot();
            UNROLL for (int r = 0; r < B::RADIX; r++)
                visit(held[round * B::RADIX + r],
                      Tile<P>::template at<Real>(slot, r * B::SLOT_STEP));
        }
    }

    DEVICE static void run(const Tile<P>& tile, Value* held) {
        typename Tile<P>::Stored fetched[Own::ROUNDS][B::RADIX];
        if constexpr (Usual::LOADS) {
            UNROLL for (int round = 0; round < Own::ROUNDS; round++) {
                const int first = B::first_point(Own::index(round));
                if (Own::has(round)) tile.source(0).template fetch<B::STEP>(first, fetched[round]);
            }
        }
        UNROLL for (int round = 0; round < Own::ROUNDS; round++) {
            if (!Own::has(round)) continue;
            B b(Piece{0, Own::index(round)});
            Value* const own = held + round * B::RADIX;
            if constexpr (Usual::LOADS)
                tile.source(0).template prepare<B::STEP>(b.first, fetched[round], b.points);
            else UNROLL for (int r = 0; r < B::RADIX; r++) assign(b.points[r], own[r]);
            butterfly(b.points);
            b.twiddle(tile.pass);
            if constexpr (Usual::STORES) tile.target(0).template store<B::STEP>(b.first, b.points);
            else UNROLL for (int r = 0; r < B::RADIX; r++) assign(own[r], b.points[r]);
        }
    }
};

// The split of a real row, on the side that is numbered N. A thread holds pairs of bins.
template <int P, Numbering N> struct HeldSplit {
    using T = Tile<P>;
    using Bin = typename Split<P>::Bin;
    using Own = Holding<T::POINTS / 2 + 1>;

    template <class Visit> DEVICE static void for_each_slot(Value* held, Visit visit) {
        UNROLL for (int round = 0; round < Own::ROUNDS; round++) {
            if (!Own::has(round)) continue;
            const int k = Own::index(round), mirror = k == 0 ? 0 : T::POINTS - k;
            // Where the two bins share a slot, it is the lower that must be left there.
            visit(held[2 * round + 1], T::template at<Real>(T::template slot<N>(0, mirror)));
            visit(held[2 * round], T::template at<Real>(T::template slot<N>(0, k)));
        }
    }

    DEVICE static void in(const T& tile, Value* held) {
        UNROLL for (int round = 0; round < Own::ROUNDS; round++) {
            if (!Own::has(round)) continue;
            const Bin own{0, 0, Own::index(round)};
            typename Split<P>::FetchedPair fetched;
            Split<P>::fetch_pair(tile, own, fetched);
            Split<P>::join(tile, own, fetched, held[2 * round], held[2 * round + 1]);
        }
    }

    // No load can overtake a store, so the roots are all looked up first.
    DEVICE static void out(const T& tile, Value* held) {
        UNROLL for (int round = 0; round < Own::ROUNDS; round++) {
            if (!Own::has(round)) continue;
            const Value root = look_up(tile.pass.split_twiddles, Own::index(round));
            Split<P>::butterfly(held[2 * round], held[2 * round + 1], {root.im, -root.re});
        }
        UNROLL for (int round = 0; round < Own::ROUNDS; round++) {
            if (!Own::has(round)) continue;
            const Bin own{0, 0, Own::index(round)};
            own.store(tile, held[2 * round]);
            if (!own.is_middle()) own.mirror().store(tile, held[2 * round + 1]);
        }
    }
};

// No barrier comes first: a thread writes the slots that it has read last, and no other has.
template <class From, class To> DEVICE void exchange(Value* held) {
    From::for_each_slot(held, [](Value& point, Real& slot) INLINED { slot = point.re; });
    block_barrier();
    To::for_each_slot(held, [](Value& point, Real& slot) INLINED { point.re = slot; });
    block_barrier();
    From::for_each_slot(held, [](Value& point, Real& slot) INLINED { slot = point.im; });
    block_barrier();
    To::for_each_slot(held, [](Value& point, Real& slot) INLINED { point.im = slot; });
}

template <int P, int... D>
DEVICE void transform_in_registers(const PassArguments& pass, const Location& location,
                                   Indices<D...>) {
    using T = Tile<P>;
    using SplitIn = HeldSplit<P, Numbering::Input>;
    using SplitOut = HeldSplit<P, Numbering::Output>;
    const T tile{pass, location.origin, 1};
    Value held[POINTS_IN_REGISTERS];
    if constexpr (T::INPUT_ROUTE == Route::Split) {
        SplitIn::in(tile, held);
        exchange<SplitIn, HeldStage<P, 0>>(held);
    }
    ((HeldStage<P, D>::run(tile, held), after_stage<P, D>(pass),
      exchange<HeldStage<P, D>, HeldStage<P, D + 1>>(held)),
     ...);
    HeldStage<P, T::LAST>::run(tile, held);
    if constexpr (T::OUTPUT_ROUTE == Route::Split) {
        exchange<HeldStage<P, T::LAST>, SplitOut>(held);
        SplitOut::out(tile, held);
    }
}
