// A real row of even length is transformed as half as many complex points. In the two spectra, bin
// k of a row and bin HALF - k of the mirror row then depend on each other alone, through one
// butterfly. In the tile, bin HALF shares the slot of bin 0.

template <int P> struct Split {
    using T = Tile<P>;
    using Stored = typename T::Stored;
    static constexpr int HALF = PASSES[P].half_length, ROWS = T::POINTS / PASSES[P].row_points;
    static constexpr int PLANE_ROWS = PASSES[P].plane_rows, PLANES = ROWS / PLANE_ROWS;
    static constexpr int AT_ONCE = POINTS_IN_REGISTERS * 3 / 4;
    // The pairs of bins from k = FIRST on.
    template <bool LINES_FIRST, int FIRST = 0>
    using Pairs = Deal<T::LINES * ROWS, HALF / 2 + 1 - FIRST, LINES_FIRST, 2>;

    struct Bin {
        int line, row, k;

        DEVICE int mirror_row() const {
            const int plane = PLANES > 1 ? quotient<PLANE_ROWS>(row) : 0;
            const int in_plane = row - plane * PLANE_ROWS;
            return (plane == 0 ? 0 : PLANES - plane) * PLANE_ROWS +
                   (in_plane == 0 ? 0 : PLANE_ROWS - in_plane);
        }
        DEVICE Bin mirror() const { return {line, mirror_row(), HALF - k}; }
        // A middle bin's mirror image is itself, or the first bin of another pair.
        DEVICE bool is_middle() const { return 2 * k == HALF; }

        // The tile's way in and out, with what a convolution does there.
        template <Numbering N> DEVICE Value& shared(const T& tile) const {
            int column = k == HALF ? 0 : k;
            if constexpr (T::METHOD == Method::Rader) column = tile.pass.logarithms[column];
            return T::at(T::template slot<N>(line, row * HALF) + T::template slot<N>(0, column));
        }
        DEVICE void write(const T& tile, Value& value) const {
            if constexpr (T::METHOD == Method::Bluestein)
                multiply(value, value, look_up(tile.pass.chirp, k));
            assign(shared<Numbering::Input>(tile), value);
        }
        DEVICE void read(const T& tile, Value& value) const {
            assign(value, shared<T::RESULT>(tile));
            if constexpr (T::METHOD == Method::Bluestein)
                multiply(value, conjugate(value), look_up(tile.pass.chirp, k == HALF ? 0 : k));
        }

        DEVICE void fetch(const T& tile, Stored (&fetched)[1]) const {
            const auto source = tile.source(line);
            source.read_point(source.offset(row, k), fetched[0]);
        }

        DEVICE Value prepared(const T& tile, const Stored (&fetched)[1]) const {
            Value run[1];
            tile.source(line).template prepare<1>(row * HALF, fetched, run);
            return {run[0].re, run[0].im};
        }

        DEVICE void store(const T& tile, const Value& value) const {
            const auto target = tile.target(line);
            Value run[1] = {{value.re, value.im}};
            target.template twiddle<1>(row * HALF, run);
            target.write_point(target.offset(row, k), run[0]);
        }
    };

    DEVICE static Bin bin(int row_of_tile, int k) {
        return {quotient<ROWS>(row_of_tile), remainder<ROWS>(row_of_tile), k};
    }

    DEVICE static void butterfly(Value& low, Value& high, const Value& root) {
        const Value even{low.re + high.re, low.im - high.im};
        Value odd{low.re - high.re, low.im + high.im};
        multiply(odd, odd, root);
        low.re = even.re + odd.re, low.im = even.im + odd.im;
        high.re = even.re - odd.re, high.im = odd.im - even.im;
    }

    // Of the first and last columns, only what is the spectrum of real numbers counts.
    DEVICE static void keep_hermitian_part(const T& tile, const Bin& own, Value& value) {
        if constexpr (ROWS == 1) {
            value.im = 0;
        } else {
            const Bin image{own.line, own.mirror_row(), own.k};
            Stored fetched[1];
            image.fetch(tile, fetched);
            const Value other = image.prepared(tile, fetched);
            value.re = (value.re + other.re) / 2, value.im = (value.im - other.im) / 2;
        }
    }

    struct FetchedPair {
        Value root;
        Stored low[1], high[1];
    };

    DEVICE static void fetch_pair(const T& tile, const Bin& own, FetchedPair& fetched) {
        assign(fetched.root, look_up(tile.pass.split_twiddles, own.k));
        own.fetch(tile, fetched.low);
        if (ROWS > 1 || !own.is_middle()) own.mirror().fetch(tile, fetched.high);
        else fetched.high[0].re = fetched.high[0].im = {};
    }

    DEVICE static void join(const T& tile, const Bin& own, const FetchedPair& fetched, Value& low,
                            Value& high) {
        const Bin mirror = own.mirror();
        assign(low, own.prepared(tile, fetched.low));
        assign(high, mirror.prepared(tile, fetched.high));
        if (ROWS == 1 && own.is_middle()) assign(high, low);
        if (own.k == 0) {
            keep_hermitian_part(tile, own, low);
            keep_hermitian_part(tile, mirror, high);
        }
        butterfly(low, high, {-fetched.root.im, fetched.root.re});
    }

    DEVICE static void join_pair(const T& tile, const Bin& own, const FetchedPair& fetched) {
        Value low, high;
        join(tile, own, fetched, low, high);
        own.write(tile, low);
        if (own.k > 0 && !own.is_middle()) own.mirror().write(tile, high);
    }

    // Among several rows the pairs at the edge need more loads, so they go last, by themselves.
    DEVICE static void in(const T& tile) {
        constexpr int FIRST = ROWS > 1;
        const int rows = tile.lines_present * ROWS;
        Pairs<T::INPUT_LINES_FIRST, FIRST>::template in_two_steps<FetchedPair, AT_ONCE>(
            rows,
            [&](const Piece& piece, FetchedPair& fetched) INLINED {
                fetch_pair(tile, bin(piece.line, FIRST + piece.index), fetched);
            },
            [&](const Piece& piece, const FetchedPair& fetched) INLINED {
                join_pair(tile, bin(piece.line, FIRST + piece.index), fetched);
            });
        if constexpr (T::METHOD == Method::Bluestein) {
            using Padding = Deal<T::LINES, T::POINTS - HALF, false, 1>;
            Padding::for_each(rows, [](const Piece& piece) INLINED {
                T::at(T::template slot<Numbering::Input>(piece.line, HALF + piece.index)) = {};
            });
        }
        if constexpr (ROWS > 1) {
            Deal<T::LINES * ROWS, 1, false, 2>::for_each(rows, [&](const Piece& piece) INLINED {
                FetchedPair fetched;
                fetch_pair(tile, bin(piece.line, 0), fetched);
                join_pair(tile, bin(piece.line, 0), fetched);
            });
        }
    }

    // Leaves out a factor of a half, which the host has put in the scale.
    //
    // A sector of memory that is written in parts, at different times, is slow. So where a pair's
    // bins lie in different short rows, a thread keeps only one, and the rows are stored in order.
    DEVICE static void out(const T& tile) {
        constexpr int LONGEST_SHORT_ROW = 32;
        constexpr bool BY_PAIRS = T::OUTPUT_LINES_FIRST || ROWS <= 2 || HALF > LONGEST_SHORT_ROW;
        using Bins = Deal<T::LINES * ROWS, HALF + 1, false, 1>;
        using Pieces = Either<BY_PAIRS, Pairs<T::OUTPUT_LINES_FIRST>, Bins>;
        const auto start = [&](const Piece& piece, Value& root) INLINED {
            const bool is_upper = !BY_PAIRS && 2 * piece.index > HALF;
            const int entry = is_upper ? HALF - piece.index : piece.index;
            assign(root, look_up(tile.pass.split_twiddles, entry));
            if (is_upper) root.re = -root.re;
        };
        const auto finish = [&](const Piece& piece, const Value& root) INLINED {
            const Bin own = bin(piece.line, piece.index), mirror = own.mirror();
            Value low, high;
            own.read(tile, low), mirror.read(tile, high);
            butterfly(low, high, {root.im, -root.re});
            own.store(tile, low);
            if (BY_PAIRS && !own.is_middle()) mirror.store(tile, high);
        };
        block_barrier();
        Pieces::template in_two_steps<Value, AT_ONCE>(tile.lines_present * ROWS, start, finish);
    }
};
