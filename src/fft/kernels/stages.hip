// One block transforms a tile: a few lines of points, in shared memory.
//
// A point's index is a number in mixed radix, and each stage transforms one digit of it, in place.
// So a stage needs one barrier, and any number of threads can share its butterflies. The first
// stage reads device memory and the last one writes it, with the threads numbered along whichever
// digits are adjacent there: undoing the digit reversal costs nothing. Several axes are merely more
// digits, and a convolution runs the stages forward and then backward, with no reordering at all.

template <int P, int D, Numbering N> constexpr int weight = PASSES[P].digits[D].weight(N);

// How much more the number `to` changes than the digits below would suggest, when a digit goes up.
DEVICE constexpr int carry(const Pass& pass, int digit, Numbering from, Numbering to) {
    const Digit own = pass.digits[digit];
    int amount = own.weight(to);
    for (int d = 0; d < pass.digit_count; d++) {
        const Digit below = pass.digits[d];
        if (d != digit && below.weight(from) * below.radix == own.weight(from))
            amount -= below.weight(to) * below.radix;
    }
    return amount;
}

template <int P> using AllDigits = IndicesBelow<PASSES[P].digit_count>;

// The same point in another numbering.
template <int P, Numbering FROM, Numbering TO, int... D>
DEVICE int renumber(int point, Indices<D...>) {
    return (... +
            (quotient<weight<P, D, FROM>>(point) * Constant<carry(PASSES[P], D, FROM, TO)>::value));
}

template <int P> struct Tile {
    static constexpr Method METHOD = PASSES[P].method;
    static constexpr int POINTS = PASSES[P].points, LINES = PASSES[P].lines;
    static constexpr int BUNDLE = PASSES[P].bundle;
    static constexpr int LAST = PASSES[P].digit_count - 1;
    static constexpr Route INPUT_ROUTE = PASSES[P].input.route;
    static constexpr Route OUTPUT_ROUTE = PASSES[P].output.route;
    static constexpr bool INPUT_LINES_FIRST = PASSES[P].input.lines_first;
    static constexpr bool OUTPUT_LINES_FIRST = PASSES[P].output.lines_first;
    // A convolution gives its result in the places of its input.
    static constexpr Numbering RESULT =
        METHOD == Method::Plain ? Numbering::Output : Numbering::Input;
    using Stored = typename Source<P>::Stored;

    const PassArguments& pass;
    const Position& origin;
    const int lines_present;

    DEVICE Position position(int line) const {
        constexpr int INPUT_STRIDE = PASSES[P].input.line_stride;
        constexpr int OUTPUT_STRIDE = PASSES[P].output.line_stride;
        const Position& step = pass.lines.step;
        if constexpr (LINES == 1) return origin;
        const int steps = BUNDLE > 1 ? quotient<BUNDLE>(line) : line;
        Position own{origin.input + (INPUT_STRIDE != 0 ? INPUT_STRIDE : step.input) * steps,
                     origin.output + (OUTPUT_STRIDE != 0 ? OUTPUT_STRIDE : step.output) * steps,
                     origin.twiddle + step.twiddle * steps, origin.place + step.place * steps,
                     origin.fold + step.fold * steps};
        if constexpr (BUNDLE > 1) advance(own, pass.bundle_step, remainder<BUNDLE>(line));
        return own;
    }
    DEVICE Source<P> source(int line) const { return {{pass, position(line)}}; }
    DEVICE Target<P> target(int line) const { return {{pass, position(line)}}; }

    template <Numbering N> DEVICE static int slot(int line, int point) {
        constexpr int PITCH = PASSES[P].pitch;
        return line * PITCH + renumber<P, N, Numbering::Slot>(point, AllDigits<P>{});
    }

    // Padding keeps a wave's accesses in different banks. A tile with no room for it is swizzled.
    template <class Slot = Value> DEVICE static Slot& at(int slot, int further = 0) {
        constexpr int SHIFT = PASSES[P].swizzle_shift, BANKS = 128 / sizeof(Slot) - 1;
        auto* const slots = shared_memory<Pack<Slot, 1>>();
        if constexpr (SHIFT == 0) {
            return (slots + slot)[further].at[0];
        } else if constexpr (PASSES[P].pitch == POINTS && (POINTS & (POINTS - 1)) == 0) {
            // Digits are then bits of their own, so most of `further` stays a constant offset.
            const int bank = (further ^ further >> SHIFT) & BANKS;
            return (slots + (slot ^ (slot >> SHIFT & BANKS) ^ bank))[further & ~BANKS].at[0];
        } else {
            slot += further;
            return slots[slot ^ (slot >> SHIFT & BANKS)].at[0];
        }
    }
};

// One of the butterflies of digit D, which are numbered in ORDER.
template <int P, int D, Numbering ORDER> struct Butterfly {
    static constexpr int RADIX = PASSES[P].digits[D].radix;
    static constexpr int STEP = weight<P, D, ORDER>, SLOT_STEP = weight<P, D, Numbering::Slot>;
    static constexpr int PER_LINE = Tile<P>::POINTS / RADIX;
    // Of a line's butterflies, and of the first digit's values, those of one block of a cluster.
    static constexpr int PER_BLOCK = PER_LINE / CLUSTER_BLOCKS;
    static constexpr int FIRST_RADIX = PASSES[P].digits[0].radix;
    static constexpr int OWN = FIRST_RADIX / CLUSTER_BLOCKS;

    int line;
    int first;
    Value points[RADIX];

    // After every STEP first points come the other points of those butterflies.
    DEVICE static int first_point(int index) {
        if constexpr (CLUSTER_BLOCKS > 1 && ORDER == Numbering::Input)
            index += rank_in_cluster() * PER_BLOCK;
        else if constexpr (CLUSTER_BLOCKS > 1)
            index += quotient<OWN>(index) * (FIRST_RADIX - OWN) + rank_in_cluster() * OWN;
        return index + quotient<STEP>(index) * (STEP < PER_LINE ? STEP * (RADIX - 1) : 0);
    }

    DEVICE explicit Butterfly(const Piece& piece)
        : line(piece.line), first(first_point(piece.index)) {}

    DEVICE int first_slot() const {
        constexpr int BLOCK_SLOTS = D > 0 ? OWN * weight<P, 0, Numbering::Slot> : 0;
        return Tile<P>::template slot<ORDER>(line, first) - rank_in_cluster() * BLOCK_SLOTS;
    }
    DEVICE void read() {
        const int slot = first_slot();
        UNROLL for (int r = 0; r < RADIX; r++) assign(points[r], Tile<P>::at(slot, r * SLOT_STEP));
    }
    DEVICE void write() const {
        const int slot = first_slot();
        UNROLL for (int r = 0; r < RADIX; r++) {
            if constexpr (CLUSTER_BLOCKS > 1 && D == 0)
                send_to_block(r / OWN, Tile<P>::at(slot, r % OWN * SLOT_STEP), points[r]);
            else assign(Tile<P>::at(slot, r * SLOT_STEP), points[r]);
        }
    }
    DEVICE void write_reals() const {
        const int slot = first_slot();
        UNROLL for (int r = 0; r < RADIX; r++) Tile<P>::at(slot, r * SLOT_STEP).re = points[r].re;
    }

    // The roots that join this digit to the later ones of its axis.
    DEVICE void twiddle(const PassArguments& pass) {
        constexpr int SPAN = PASSES[P].digits[D].span, FIRST = PASSES[P].digits[D].first_twiddle;
        constexpr int UNIT = weight<P, D, Numbering::Input> / SPAN, BITS = bits_below(RADIX);
        if constexpr (SPAN > 1) {
            const int in_input = renumber<P, ORDER, Numbering::Input>(first, AllDigits<P>{});
            const i64 later = remainder<SPAN>(quotient<UNIT>(in_input));
            Value roots[RADIX];
            UNROLL for (int bit = 0; bit < BITS; bit++)
                assign(roots[1 << bit], look_up(pass.stage_twiddles, later + (FIRST + bit * SPAN)));
            multiply_by_powers<true>(points, roots);
        }
    }

    // The middle of a convolution. Its second transform is a forward one too: Bluestein's works on
    // conjugates, and Rader's wants its result reversed.
    DEVICE void multiply_by_spectrum(const Tile<P>& tile) {
        const i64 place = (PASSES[P].is_part ? tile.position(line).place : 0) + first;
        const Value sum{points[0].re, points[0].im};
        UNROLL for (int r = 0; r < RADIX; r++) {
            multiply(points[r], points[r], look_up(tile.pass.spectrum, place + r * STEP));
            if constexpr (Tile<P>::METHOD == Method::Bluestein) points[r].im = -points[r].im;
        }
        if constexpr (Tile<P>::METHOD == Method::Rader) {
            if (first != 0) return;
            Value& left_out = tile.at(tile.template slot<Numbering::Input>(line, Tile<P>::POINTS));
            assign(points[0], points[0] + left_out);
            assign(left_out, left_out + sum);
        }
    }
};

enum class Way { Forward, Turning, Backward };

// Where the stage of digit D gets its points and leaves them, and how it deals them out.
template <int P, int D, Way WAY> struct Stage {
    using T = Tile<P>;
    static constexpr bool IS_FIRST = D == 0 && WAY != Way::Backward;
    static constexpr bool IS_LAST =
        T::METHOD == Method::Plain ? D == T::LAST : D == 0 && WAY != Way::Forward;
    static constexpr bool LOADS = IS_FIRST && T::INPUT_ROUTE == Route::Direct;
    static constexpr bool STORES = IS_LAST && T::OUTPUT_ROUTE == Route::Direct;
    static constexpr Numbering UNLESS_LOADED = STORES ? T::RESULT : PASSES[P].digits[D].order;
    static constexpr Numbering ORDER = LOADS ? Numbering::Input : UNLESS_LOADED;
    static constexpr bool LINES_FIRST =
        STORES ? T::OUTPUT_LINES_FIRST : PASSES[P].digits[D].lines_first;
    using B = Butterfly<P, D, ORDER>;
    using Pieces = Deal<T::LINES, B::PER_BLOCK, LINES_FIRST, B::RADIX>;
    // A thread starts the loads of this many butterflies before it waits for the first.
    static constexpr int AT_ONCE =
        LOADS ? Pieces::rounds_at_once(POINTS_IN_REGISTERS - B::RADIX / 2) : 1;
    static constexpr bool REPEATS = AT_ONCE < Pieces::ROUNDS;
    // Seeing which imaginary parts are zero or unused, the compiler drops their arithmetic.
    static constexpr bool READS_REALS = IS_FIRST && Source<P>::IS_PLAINLY_REAL;
    static constexpr bool WRITES_REALS = IS_LAST && Target<P>::IS_PLAINLY_REAL;
    using Fetched = typename T::Stored[AT_ONCE][B::RADIX];

    DEVICE static void fetch_ahead(const T& tile, int round, Fetched& fetched) {
        UNROLL for (int i = 0; i < AT_ONCE; i++) {
            // Left undefined, these would hold their registers all round the loop.
            if constexpr (REPEATS) UNROLL for (auto& point : fetched[i]) point.re = point.im = {};
            const Piece piece = Pieces::piece(round + i);
            if (!Pieces::has(piece, tile.lines_present)) continue;
            const int first = B::first_point(piece.index);
            tile.source(piece.line).template fetch<B::STEP>(first, fetched[i]);
        }
    }

    // The compiler copies this body once for every call that it lies within, so it is in no lambda.
    DEVICE static void run(const T& tile) {
        if constexpr (LOADS) wait_for_cluster_to_start();
        else if constexpr (D == 1) cluster_barrier();
        else block_barrier();
        if (Pieces::is_idle(tile.lines_present)) return;
        int round = 0;
        NO_UNROLL do {
            Fetched fetched;
            if constexpr (AT_ONCE > 1) fetch_ahead(tile, round, fetched);
            UNROLL for (int i = 0; i < AT_ONCE; i++) {
                const Piece piece = Pieces::piece(round + i);
                if (!Pieces::has(piece, tile.lines_present)) continue;
                B b(piece);
                if constexpr (LOADS) {
                    const Source<P> source = tile.source(b.line);
                    if constexpr (AT_ONCE == 1) source.template fetch<B::STEP>(b.first, fetched[i]);
                    source.template prepare<B::STEP>(b.first, fetched[i], b.points);
                } else {
                    b.read();
                    if constexpr (READS_REALS) UNROLL for (Value& point : b.points) point.im = 0;
                }
                if constexpr (WAY == Way::Backward) b.twiddle(tile.pass);
                butterfly(b.points);
                if constexpr (WAY == Way::Forward) b.twiddle(tile.pass);
                if constexpr (WAY == Way::Turning) {
                    b.multiply_by_spectrum(tile);
                    butterfly(b.points);
                }
                if constexpr (!STORES && WRITES_REALS) b.write_reals();
                else if constexpr (!STORES) b.write();
                else tile.target(b.line).template store<B::STEP>(b.first, b.points);
            }
        } while (REPEATS && (round += AT_ONCE) < Pieces::ROUNDS);
    }
};
