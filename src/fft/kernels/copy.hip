// The way between device memory and a tile when the butterflies' own runs would be too short.
//
// A copy takes points in their own order, so it is coalesced however short the lines are. Rader's
// method sorts them by logarithm on the way, and keeps point 0 in a slot past the others.

template <int P> struct Copy {
    using T = Tile<P>;
    static constexpr int COUNT = T::POINTS + (T::METHOD == Method::Rader);
    static constexpr int AT_ONCE = POINTS_IN_REGISTERS * 3 / 4;

    template <Numbering N> DEVICE static int slot(const T& tile, Piece piece) {
        const bool is_sorted = T::METHOD == Method::Rader;
        return T::template slot<N>(
            piece.line, is_sorted ? int(tile.pass.logarithms[piece.index]) : piece.index);
    }

    DEVICE static void in(const T& tile) {
        struct State {
            int slot;
            typename T::Stored fetched[1];
        };
        Deal<T::LINES, COUNT, T::INPUT_LINES_FIRST, 1>::template in_two_steps<State, AT_ONCE>(
            tile.lines_present,
            [&](Piece piece, State& state) INLINED {
                tile.source(piece.line).template fetch<COUNT>(piece.index, state.fetched);
                state.slot = slot<Numbering::Input>(tile, piece);
            },
            [&](Piece piece, State& state) INLINED {
                Value point[1];
                tile.source(piece.line).template prepare<COUNT>(piece.index, state.fetched, point);
                T::at(state.slot) = point[0];
            });
    }

    DEVICE static void out(const T& tile) {
        block_barrier();
        Deal<T::LINES, COUNT, T::OUTPUT_LINES_FIRST, 1>::template in_two_steps<int, AT_ONCE>(
            tile.lines_present,
            [&](Piece piece, int& from) INLINED { from = slot<T::RESULT>(tile, piece); },
            [&](Piece piece, int from) INLINED {
                Value point[1] = {T::at(from)};
                tile.target(piece.line).template store<COUNT>(piece.index, point);
            });
    }
};
