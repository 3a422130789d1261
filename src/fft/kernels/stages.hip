// One block transforms a tile: a few lines of points, in shared memory.
//
// A point's index is a number in mixed radix, and each stage transforms one digit of it, in place.
// So a stage needs one barrier, and any number of threads can share its butterflies. The first
// stage reads device memory and the last one writes it, with the threads numbered along whichever
// digits are adjacent there: undoing the digit reversal costs nothing. Several axes are merely more
// digits, and a convolution runs the stages forward and then backward, with no reordering at all.

template <int P, int D> constexpr int radix = PASSES[P].digits[D].radix;
template <int P, int D, Numbering N> constexpr u32 weight = PASSES[P].digits[D].weights[int(N)];

// How much more the number TO changes than the digits below would suggest, when digit D goes up.
template <int P, int D, Numbering FROM, Numbering TO> DEVICE constexpr int carry() {
    int amount = weight<P, D, TO>;
    for (int d = 0; d < PASSES[P].digit_count; d++) {
        const Digit below = PASSES[P].digits[d];
        if (d != D && u32(below.weights[int(FROM)] * below.radix) == weight<P, D, FROM>)
            amount -= below.weights[int(TO)] * below.radix;
    }
    return amount;
}

// The same point in another numbering.
template <int P, Numbering FROM, Numbering TO> DEVICE u32 renumber(u32 point) {
    u32 sum = 0;
    for_each_constant<PASSES[P].digit_count>([&](auto digit) {
        constexpr int D = decltype(digit)::value, CARRY = carry<P, D, FROM, TO>();
        sum += point / weight<P, D, FROM> * u32(CARRY);
    });
    return sum;
}

// A piece of a stage's work: the line, and which of that line's pieces it is.
struct Piece {
    u32 line;
    u32 index;
};

// Deals out LINES × PER_LINE pieces of SIZE points to the threads, in rounds. If it idles few
// threads, they keep their places in the grid from round to round, which saves index arithmetic.
template <u32 LINES, u32 PER_LINE, bool LINES_FIRST, u32 SIZE> struct Deal {
    static constexpr u32 WIDTH = LINES_FIRST ? LINES : PER_LINE, HEIGHT = LINES * PER_LINE / WIDTH;
    static constexpr u32 ROWS_PER_ROUND = larger<u32>(1, THREADS / WIDTH);
    static constexpr u32 ROUNDS_PER_ROW = divide_up<u32>(WIDTH, THREADS);
    static constexpr u32 FEWEST_ROUNDS = divide_up<u32>(WIDTH * HEIGHT, THREADS);
    static constexpr u32 STEADY_ROUNDS = divide_up(HEIGHT, ROWS_PER_ROUND) * ROUNDS_PER_ROW;
    static constexpr bool IS_STEADY = STEADY_ROUNDS <= FEWEST_ROUNDS + (SIZE <= 2) * FEWEST_ROUNDS / 2;
    static constexpr u32 ROUNDS = IS_STEADY ? STEADY_ROUNDS : FEWEST_ROUNDS;

    // Calls work(piece) if a piece falls to this thread in this round.
    template <class Work> DEVICE static void in_round(u32 round, u32 lines_present, Work work) {
        const u32 thread = u32(thread_index()) % THREADS, number = round * THREADS + thread;
        u32 column = number % WIDTH, row = number / WIDTH;
        if (IS_STEADY && WIDTH >= THREADS) {
            column = round % ROUNDS_PER_ROW * THREADS + thread;
            row = round / ROUNDS_PER_ROW;
        } else if (IS_STEADY) {
            column = thread < ROWS_PER_ROUND * WIDTH ? thread % WIDTH : WIDTH;
            row = round * ROWS_PER_ROUND + thread / WIDTH;
        }
        const Piece piece = LINES_FIRST ? Piece{column, row} : Piece{row, column};
        const bool is_there = piece.index < PER_LINE && piece.line < (LINES == 1 ? 1 : lines_present);
        if (is_there) work(LINES == 1 ? Piece{0, piece.index} : piece);
    }

    // Calls body(first round, Constant<count>) for even batches of at most POINTS points a thread.
    template <u32 POINTS, class Body> DEVICE static void in_batches(Body body) {
        constexpr u32 BATCHES = divide_up(ROUNDS, larger<u32>(1, POINTS / SIZE));
        constexpr int COUNT = divide_up(ROUNDS, BATCHES);
        _Pragma("unroll 1") for (u32 batch = 0; batch < BATCHES; batch++)
            body(batch * COUNT, Constant<COUNT>{});
    }
};

template <int P> struct Tile {
    static constexpr Method METHOD = PASSES[P].method;
    static constexpr u32 POINTS = PASSES[P].points, LINES = PASSES[P].lines;
    static constexpr int LAST = PASSES[P].digit_count - 1;
    static constexpr Route INPUT_ROUTE = PASSES[P].input.route;
    static constexpr Route OUTPUT_ROUTE = PASSES[P].output.route;
    static constexpr bool INPUT_LINES_FIRST = PASSES[P].input.lines_first;
    static constexpr bool OUTPUT_LINES_FIRST = PASSES[P].output.lines_first;
    // A convolution gives its result in the places of its input.
    static constexpr Numbering RESULT = METHOD == Method::Plain ? Numbering::Output : Numbering::Input;
    using Stored = typename Source<P>::Stored;

    const PassArguments& pass;
    const Position origin;
    const u32 lines_present;

    DEVICE Position position(u32 line) const {
        constexpr u32 INPUT_STRIDE = PASSES[P].input.line_stride;
        constexpr u32 OUTPUT_STRIDE = PASSES[P].output.line_stride;
        Position step = pass.lines.step;
        if (INPUT_STRIDE != 0) step.input = INPUT_STRIDE;
        if (OUTPUT_STRIDE != 0) step.output = OUTPUT_STRIDE;
        return advance(origin, step, line);
    }
    DEVICE Source<P> source(u32 line) const { return {{pass, position(line)}}; }
    DEVICE Target<P> target(u32 line) const { return {{pass, position(line)}}; }

    template <Numbering N> DEVICE static u32 slot(u32 line, u32 point) {
        constexpr u32 PITCH = PASSES[P].pitch;
        return line * PITCH + renumber<P, N, Numbering::Slot>(point);
    }

    // Padding keeps a wave's accesses in different banks. A tile with no room for it is swizzled.
    DEVICE static Value& at(u32 slot) {
        constexpr u32 SHIFT = PASSES[P].swizzle_shift, BANK_ROW = 128 / sizeof(Value);
        if (SHIFT > 0) slot ^= (slot >> SHIFT) % BANK_ROW;
        return shared_memory<Pack<Value, 1>>()[slot][0];
    }

    template <u32 PER_LINE, bool LINES_FIRST, u32 SIZE, class Work>
    DEVICE void for_each_piece(Work work) const {
        using Pieces = Deal<LINES, PER_LINE, LINES_FIRST, SIZE>;
        constexpr u32 POINTS_UNROLLED = SIZE <= 2 ? POINTS_IN_FLIGHT : 16;
        Pieces::template in_batches<POINTS_UNROLLED>([&](u32 first, auto count) {
            UNROLL for (int i = 0; i < count.value; i++)
                Pieces::in_round(first + i, lines_present, work);
        });
    }

    // Like for_each_piece, but starts several rounds' loads before it waits for any.
    template <u32 PER_LINE, u32 SIZE, class Fetch, class Work>
    DEVICE void for_each_fetched_piece(Fetch fetch, Work work) const {
        using Pieces = Deal<LINES, PER_LINE, INPUT_LINES_FIRST, SIZE>;
        Pieces::template in_batches<POINTS_IN_FLIGHT>([&](u32 first, auto count) {
            Stored fetched[count.value][SIZE];
            UNROLL for (int i = 0; i < count.value; i++)
                Pieces::in_round(first + i, lines_present, [&](Piece at) { fetch(at, fetched[i]); });
            UNROLL for (int i = 0; i < count.value; i++)
                Pieces::in_round(first + i, lines_present, [&](Piece at) { work(at, fetched[i]); });
        });
    }
};

// The butterflies of digit D, numbered in ORDER.
template <int P, int D, Numbering ORDER> struct Butterfly {
    static constexpr int RADIX = radix<P, D>, STEP = weight<P, D, ORDER>;
    static constexpr u32 PER_LINE = Tile<P>::POINTS / RADIX;

    u32 line;
    u32 first;
    Value points[RADIX];

    DEVICE explicit Butterfly(Piece piece)
        : line(piece.line),
          first(STEP == PER_LINE ? piece.index : piece.index + piece.index / STEP * (STEP * (RADIX - 1))) {}

    DEVICE Value& shared(int r) const {
        return Tile<P>::at(Tile<P>::template slot<ORDER>(line, first) + r * weight<P, D, Numbering::Slot>);
    }
    DEVICE void read() { UNROLL for (int r = 0; r < RADIX; r++) points[r] = shared(r); }
    DEVICE void write() const { UNROLL for (int r = 0; r < RADIX; r++) shared(r) = points[r]; }

    // The roots that join this digit to the later ones of its axis.
    DEVICE void twiddle(const PassArguments& pass) {
        constexpr Digit DIGIT = PASSES[P].digits[D];
        constexpr u32 SPAN = DIGIT.span, FIRST = DIGIT.first_twiddle;
        constexpr u32 UNIT = weight<P, D, Numbering::Input> / SPAN;
        if constexpr (SPAN > 1) {
            const u32 later = renumber<P, ORDER, Numbering::Input>(first) / UNIT % SPAN;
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
    constexpr bool IS_LAST = T::METHOD == Method::Plain ? D == T::LAST : D == 0 && WAY != Way::Forward;
    constexpr bool LOADS = IS_FIRST && T::INPUT_ROUTE == Route::Direct;
    constexpr bool STORES = IS_LAST && T::OUTPUT_ROUTE == Route::Direct;
    constexpr Numbering ORDER = LOADS ? Numbering::Input : STORES ? T::RESULT : PASSES[P].digits[D].order;
    constexpr bool LINES_FIRST = STORES ? T::OUTPUT_LINES_FIRST : PASSES[P].digits[D].lines_first;
    using B = Butterfly<P, D, ORDER>;

    const auto finish = [&](B& b) {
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
        tile.template for_each_fetched_piece<B::PER_LINE, B::RADIX>(
            [&](Piece piece, auto& fetched) {
                tile.source(piece.line).template fetch<B::STEP>(B(piece).first, fetched);
            },
            [&](Piece piece, auto& fetched) {
                B b(piece);
                tile.source(b.line).template prepare<B::STEP>(b.first, fetched, b.points);
                finish(b);
            });
    } else {
        block_barrier();
        tile.template for_each_piece<B::PER_LINE, LINES_FIRST, B::RADIX>([&](Piece piece) {
            B b(piece);
            b.read();
            finish(b);
        });
    }
}
