// One block transforms a tile: a few lines of points, in shared memory.
//
// A point's index is a number in mixed radix, and each stage transforms one digit of it, in place.
// So a stage needs one barrier, and any number of threads can share its butterflies. The first
// stage reads device memory and the last one writes it, with the threads numbered along whichever
// digits are adjacent there: undoing the digit reversal costs nothing. Several axes are merely more
// digits, and a convolution runs the stages forward and then backward, with no reordering at all.

template <int P, int D, Numbering N> constexpr int weight = PASSES[P].digits[D].weights[int(N)];

// How much more the number TO changes than the digits below would suggest, when digit D goes up.
template <int P, int D, Numbering FROM, Numbering TO> DEVICE constexpr int carry() {
    int amount = weight<P, D, TO>;
    for (int d = 0; d < PASSES[P].digit_count; d++) {
        const Digit below = PASSES[P].digits[d];
        if (d != D && below.weights[int(FROM)] * below.radix == weight<P, D, FROM>)
            amount -= below.weights[int(TO)] * below.radix;
    }
    return amount;
}

// The same point in another numbering.
template <int P, Numbering FROM, Numbering TO> DEVICE int renumber(int point) {
    int sum = 0;
    for_each_constant<PASSES[P].digit_count>([&](auto digit) {
        constexpr int D = decltype(digit)::value, CARRY = carry<P, D, FROM, TO>();
        sum += quotient<weight<P, D, FROM>>(point) * CARRY;
    });
    return sum;
}

template <int P> struct Tile {
    static constexpr Method METHOD = PASSES[P].method;
    static constexpr int POINTS = PASSES[P].points, LINES = PASSES[P].lines;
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
    const Position origin;
    const int lines_present;

    DEVICE Position position(int line) const {
        constexpr int INPUT_STRIDE = PASSES[P].input.line_stride;
        constexpr int OUTPUT_STRIDE = PASSES[P].output.line_stride;
        Position step = pass.lines.step;
        if (INPUT_STRIDE != 0) step.input = INPUT_STRIDE;
        if (OUTPUT_STRIDE != 0) step.output = OUTPUT_STRIDE;
        return advance(origin, step, line);
    }
    DEVICE Source<P> source(int line) const { return {{pass, position(line)}}; }
    DEVICE Target<P> target(int line) const { return {{pass, position(line)}}; }

    template <Numbering N> DEVICE static int slot(int line, int point) {
        constexpr int PITCH = PASSES[P].pitch;
        return line * PITCH + renumber<P, N, Numbering::Slot>(point);
    }

    // Padding keeps a wave's accesses in different banks. A tile with no room for it is swizzled.
    DEVICE static Value& at(int slot) {
        constexpr int SHIFT = PASSES[P].swizzle_shift, BANK_ROW = 128 / sizeof(Value);
        if (SHIFT > 0) slot ^= slot >> SHIFT & (BANK_ROW - 1);
        return shared_memory<Pack<Value, 1>>()[slot][0];
    }
};

// The butterflies of digit D, numbered in ORDER.
template <int P, int D, Numbering ORDER> struct Butterfly {
    static constexpr int RADIX = PASSES[P].digits[D].radix, STEP = weight<P, D, ORDER>;
    static constexpr int PER_LINE = Tile<P>::POINTS / RADIX;
    // After every STEP first points come the other points of those butterflies.
    static constexpr int SKIPPED = STEP < PER_LINE ? STEP * (RADIX - 1) : 0;

    int line;
    int first;
    Value points[RADIX];

    DEVICE explicit Butterfly(Piece piece)
        : line(piece.line), first(piece.index + quotient<STEP>(piece.index) * SKIPPED) {}

    DEVICE Value& shared(int r) const {
        return Tile<P>::at(Tile<P>::template slot<ORDER>(line, first) +
                           r * weight<P, D, Numbering::Slot>);
    }
    DEVICE void read() { UNROLL for (int r = 0; r < RADIX; r++) points[r] = shared(r); }
    DEVICE void write() const { UNROLL for (int r = 0; r < RADIX; r++) shared(r) = points[r]; }

    // The roots that join this digit to the later ones of its axis.
    DEVICE void twiddle(const PassArguments& pass) {
        constexpr Digit DIGIT = PASSES[P].digits[D];
        constexpr int SPAN = DIGIT.span, FIRST = DIGIT.first_twiddle;
        constexpr int UNIT = weight<P, D, Numbering::Input> / SPAN;
        if constexpr (SPAN > 1) {
            const int later =
                remainder<SPAN>(quotient<UNIT>(renumber<P, ORDER, Numbering::Input>(first)));
            Value roots[RADIX];
            geometric_series<true>(roots, [&](int bit) {
                return look_up(pass.stage_twiddles, i64(later) + (FIRST + bit * SPAN));
            });
            UNROLL for (int r = 1; r < RADIX; r++) points[r] = points[r] * roots[r];
        }
    }
};

enum class Way { Forward, Turning, Backward };

// The middle of a convolution. Its second transform is a forward one too: Bluestein's works on
// conjugates, and Rader's wants its result reversed.
template <int P, class B> DEVICE void multiply_by_spectrum(const Tile<P>& tile, B& b) {
    const i64 first = (PASSES[P].is_part ? tile.position(b.line).place : 0) + b.first;
    const Value sum = b.points[0];
    UNROLL for (int r = 0; r < B::RADIX; r++) {
        b.points[r] = b.points[r] * look_up(tile.pass.spectrum, first + r * B::STEP);
        if (Tile<P>::METHOD == Method::Bluestein) b.points[r] = conjugate(b.points[r]);
    }
    if (Tile<P>::METHOD == Method::Rader && b.first == 0) {
        Value& left_out = tile.at(tile.template slot<Numbering::Input>(b.line, Tile<P>::POINTS));
        b.points[0] = b.points[0] + left_out;
        left_out = left_out + sum;
    }
}

template <int P, int D, Way WAY> DEVICE void run_stage(const Tile<P>& tile) {
    using T = Tile<P>;
    constexpr bool IS_FIRST = D == 0 && WAY != Way::Backward;
    constexpr bool IS_LAST =
        T::METHOD == Method::Plain ? D == T::LAST : D == 0 && WAY != Way::Forward;
    constexpr bool LOADS = IS_FIRST && T::INPUT_ROUTE == Route::Direct;
    constexpr bool STORES = IS_LAST && T::OUTPUT_ROUTE == Route::Direct;
    constexpr Numbering ORDER = LOADS    ? Numbering::Input
                                : STORES ? T::RESULT
                                         : PASSES[P].digits[D].order;
    constexpr bool LINES_FIRST = STORES ? T::OUTPUT_LINES_FIRST : PASSES[P].digits[D].lines_first;
    using B = Butterfly<P, D, ORDER>;
    using Pieces = Deal<T::LINES, B::PER_LINE, LINES_FIRST, B::RADIX>;

    const auto transform = [&](B& b) {
        if constexpr (WAY == Way::Backward) b.twiddle(tile.pass);
        butterfly(b.points);
        if constexpr (WAY == Way::Forward) b.twiddle(tile.pass);
        if constexpr (WAY == Way::Turning) {
            multiply_by_spectrum(tile, b);
            butterfly(b.points);
        }
        if constexpr (STORES) tile.target(b.line).template store<B::STEP>(b.first, b.points);
        else b.write();
    };

    if constexpr (LOADS) {
        using Fetched = typename T::Stored[B::RADIX];
        const auto start = [&](Piece piece, Fetched& fetched) {
            tile.source(piece.line).template fetch<B::STEP>(B(piece).first, fetched);
        };
        const auto finish = [&](Piece piece, Fetched& fetched) {
            B b(piece);
            tile.source(b.line).template prepare<B::STEP>(b.first, fetched, b.points);
            transform(b);
        };
        constexpr int AT_ONCE = POINTS_IN_REGISTERS - B::RADIX / 2;
        Pieces::template in_two_steps<Fetched, AT_ONCE>(tile.lines_present, start, finish);
    } else {
        block_barrier();
        Pieces::for_each(tile.lines_present, [&](Piece piece) {
            B b(piece);
            b.read();
            transform(b);
        });
    }
}
