// A real row of even length is transformed as half as many complex points. In the two spectra, bin
// k of a row and bin HALF - k of the mirror row then depend on each other alone, through one
// butterfly. The edge, where k is 0, goes apart: it is the only pair that shares a slot.

template <int P> struct Split {
    using T = Tile<P>;
    using Stored = typename T::Stored;
    static constexpr int HALF = PASSES[P].row_points, ROWS = T::POINTS / HALF;
    static constexpr int AT_ONCE = POINTS_IN_REGISTERS * 3 / 4;
    using Edges = Deal<T::LINES * ROWS, 1, false, 2>;
    template <bool LINES_FIRST> using Pairs = Deal<T::LINES * ROWS, HALF / 2, LINES_FIRST, 2>;

    struct Bin {
        int line, row, k;

        DEVICE Bin mirror() const { return {line, row == 0 ? 0 : ROWS - row, HALF - k}; }
        // A middle bin's mirror image is itself, or the first bin of another pair.
        DEVICE bool is_middle() const { return 2 * k == HALF; }

        template <Numbering N> DEVICE Value& shared() const {
            return T::at(T::template slot<N>(line, row * HALF) + T::template slot<N>(0, k));
        }

        DEVICE Stored fetch(const T& tile) const {
            const auto source = tile.source(line);
            Stored point;
            source.read_point(source.offset(row, k), point);
            return point;
        }

        DEVICE Value prepared(const T& tile, Stored fetched) const {
            Value run[1];
            tile.source(line).template prepare<1>(row * HALF, {fetched}, run);
            return run[0];
        }

        DEVICE void store(const T& tile, Value value) const {
            const auto target = tile.target(line);
            Value run[1] = {value};
            target.template twiddle<1>(row * HALF, run);
            target.write_point(target.offset(row, k), run[0]);
        }
    };

    DEVICE static Bin bin(int row_of_tile, int k) {
        return {quotient<ROWS>(row_of_tile), remainder<ROWS>(row_of_tile), k};
    }

    DEVICE static void butterfly(Value& low, Value& high, Value root) {
        const Value even = low + conjugate(high);
        const Value odd = (low - conjugate(high)) * root;
        low = even + odd;
        high = conjugate(even - odd);
    }

    // Of the first and last columns, only what is the spectrum of real numbers counts.
    DEVICE static Value hermitian_part(const T& tile, Bin own) {
        const Value value = own.prepared(tile, own.fetch(tile));
        if constexpr (ROWS == 1) return {value.re, 0};
        const Bin image{own.line, own.mirror().row, own.k};
        return Real(0.5) * (value + conjugate(image.prepared(tile, image.fetch(tile))));
    }

    DEVICE static void in(const T& tile) {
        struct Fetched {
            Value root;
            Stored low, high;
        };
        const auto start = [&](Piece piece, Fetched& fetched) INLINED {
            const Bin own = bin(piece.line, piece.index + 1);
            fetched = {look_up(tile.pass.split_twiddles, own.k), own.fetch(tile), {}};
            if (ROWS > 1 || !own.is_middle()) fetched.high = own.mirror().fetch(tile);
        };
        const auto finish = [&](Piece piece, Fetched& fetched) INLINED {
            const Bin own = bin(piece.line, piece.index + 1), mirror = own.mirror();
            Value low = own.prepared(tile, fetched.low);
            Value high = ROWS > 1 || !own.is_middle() ? mirror.prepared(tile, fetched.high) : low;
            butterfly(low, high, times_i(fetched.root));
            own.template shared<Numbering::Input>() = low;
            if (!own.is_middle()) mirror.template shared<Numbering::Input>() = high;
        };
        const int rows = tile.lines_present * ROWS;
        if constexpr (HALF > 1)
            Pairs<T::INPUT_LINES_FIRST>::template in_two_steps<Fetched, AT_ONCE>(rows, start,
                                                                                 finish);
        Edges::for_each(rows, [&](Piece piece) INLINED {
            const Bin own = bin(piece.line, 0);
            Value low = hermitian_part(tile, own), high = hermitian_part(tile, own.mirror());
            butterfly(low, high, {0, 1});
            own.template shared<Numbering::Input>() = low;
        });
    }

    // Leaves out a factor of a half, which the host has put in the scale.
    DEVICE static void out(const T& tile) {
        const auto split = [&](Bin own, Bin image, Value root) INLINED {
            Value low = own.template shared<Numbering::Output>();
            Value high = image.template shared<Numbering::Output>();
            butterfly(low, high, -times_i(root));
            own.store(tile, low);
            if (!own.is_middle()) own.mirror().store(tile, high);
        };
        const auto start = [&](Piece piece, Value& root) INLINED {
            root = look_up(tile.pass.split_twiddles, piece.index + 1);
        };
        const auto finish = [&](Piece piece, Value root) INLINED {
            const Bin own = bin(piece.line, piece.index + 1);
            split(own, own.mirror(), root);
        };
        const int rows = tile.lines_present * ROWS;
        block_barrier();
        Edges::for_each(rows, [&](Piece piece) INLINED {
            const Bin own = bin(piece.line, 0);
            split(own, {own.line, own.mirror().row, 0}, {1, 0});
        });
        if constexpr (HALF > 1)
            Pairs<T::OUTPUT_LINES_FIRST>::template in_two_steps<Value, AT_ONCE>(rows, start,
                                                                                finish);
    }
};
