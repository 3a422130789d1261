// The way between device memory and a tile when the butterflies' own runs would be too short.
//
// A copy takes points in their own order, so it is coalesced however short the lines are. Rader's
// method sorts them by logarithm on the way, and keeps point 0 in a slot past the others.

template <int P> struct Copy {
    using T = Tile<P>;
    static constexpr int ROWS = Source<P>::ROWS, ROW_LENGTH = Source<P>::ROW_LENGTH;
    static constexpr int COUNT = ROWS * ROW_LENGTH;
    static constexpr int AT_ONCE = POINTS_IN_REGISTERS * 3 / 4;

    // Where memory holds just the lower half of each row, no thread is spent on the upper.
    template <class End>
    static constexpr int ROW_PIECES =
        End::FOLDS && !End::IS_PART && !End::IS_CHIRPED ? ROW_LENGTH / 2 + 1 : ROW_LENGTH;
    template <class End> using Pieces = Deal<T::LINES, ROWS * ROW_PIECES<End>, End::LINES_FIRST, 1>;

    template <class End> DEVICE static int point_of(Piece piece) {
        constexpr int SKIPPED = ROW_LENGTH - ROW_PIECES<End>;
        if constexpr (ROWS == 1 || SKIPPED == 0) return piece.index;
        else return piece.index + quotient<ROW_PIECES<End>>(piece.index) * SKIPPED;
    }

    template <Numbering N> DEVICE static int slot(const T& tile, int line, int point) {
        const bool is_sorted = T::METHOD == Method::Rader;
        return T::template slot<N>(line, is_sorted ? int(tile.pass.logarithms[point]) : point);
    }

    DEVICE static void in(const T& tile) {
        constexpr int PIECES = ROW_PIECES<Source<P>>;
        struct State {
            int slot, mirror_slot;
            typename T::Stored fetched[1];
        };
        const auto start = [&](Piece piece, State& state) INLINED {
            const int point = point_of<Source<P>>(piece);
            tile.source(piece.line).template fetch<COUNT>(point, state.fetched);
            state.slot = slot<Numbering::Input>(tile, piece.line, point);
            if constexpr (PIECES < ROW_LENGTH) {
                const int column = ROWS > 1 ? remainder<PIECES>(piece.index) : point;
                const int mirror = column == 0 ? point : point + ROW_LENGTH - 2 * column;
                state.mirror_slot = slot<Numbering::Input>(tile, piece.line, mirror);
            }
        };
        const auto finish = [&](Piece piece, State& state) INLINED {
            Value run[1];
            const int point = point_of<Source<P>>(piece);
            tile.source(piece.line).template prepare<COUNT>(point, state.fetched, run);
            // This goes first, since a point can be its own mirror image.
            if constexpr (PIECES < ROW_LENGTH) T::at(state.mirror_slot) = {};
            T::at(state.slot) = run[0];
        };
        Pieces<Source<P>>::template in_two_steps<State, AT_ONCE>(tile.lines_present, start, finish);
    }

    DEVICE static void out(const T& tile) {
        const auto start = [&](Piece piece, int& from) INLINED {
            from = slot<T::RESULT>(tile, piece.line, point_of<Target<P>>(piece));
        };
        const auto finish = [&](Piece piece, int from) INLINED {
            Value run[1] = {T::at(from)};
            tile.target(piece.line).template store<COUNT>(point_of<Target<P>>(piece), run);
        };
        block_barrier();
        Pieces<Target<P>>::template in_two_steps<int, AT_ONCE>(tile.lines_present, start, finish);
    }
};
