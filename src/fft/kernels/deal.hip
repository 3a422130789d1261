// Deals a stage's work out to the threads of a block.

// For numbers below 2^16. The compilers' own way goes through 16-bit registers, and is slower.
template <u32 DIVISOR> DEVICE int quotient(u32 number) {
    if constexpr ((DIVISOR & (DIVISOR - 1)) == 0) return number / DIVISOR;
    else return u64(number) * u32(~0u / DIVISOR + 1) >> 32;
}
template <u32 DIVISOR> DEVICE int remainder(u32 number) {
    if constexpr ((DIVISOR & (DIVISOR - 1)) == 0) return number % DIVISOR;
    else return number - quotient<DIVISOR>(number) * DIVISOR;
}

// A piece of work: the line, and which of that line's pieces it is.
struct Piece {
    int line;
    int index;
};

// LINES × PER_LINE pieces of SIZE points make a grid, whose rows the threads take in rounds. If
// that idles few, each thread keeps its column, so that its addresses differ only by constants.
template <int LINES, int PER_LINE, bool LINES_FIRST, int SIZE> struct Deal {
    static constexpr int WIDTH = LINES_FIRST ? LINES : PER_LINE, HEIGHT = LINES * PER_LINE / WIDTH;
    static constexpr int ROWS_PER_ROUND = larger(1, THREADS / WIDTH);
    static constexpr int ROUNDS_PER_ROW = divide_up(WIDTH, THREADS);
    static constexpr int FEWEST_ROUNDS = divide_up(WIDTH * HEIGHT, THREADS);
    static constexpr int STEADY_ROUNDS = divide_up(HEIGHT, ROWS_PER_ROUND) * ROUNDS_PER_ROW;
    static constexpr bool IS_LIGHT = SIZE <= 2;
    static constexpr int SPARE_ROUNDS = IS_LIGHT ? FEWEST_ROUNDS / 2 : 0;
    static constexpr bool IS_STEADY = STEADY_ROUNDS <= FEWEST_ROUNDS + SPARE_ROUNDS;
    static constexpr bool KEEPS_COLUMN = IS_STEADY && WIDTH <= THREADS;
    static constexpr int ROUNDS = IS_STEADY ? STEADY_ROUNDS : FEWEST_ROUNDS;

    // Calls body(piece) for each of this thread's pieces.
    template <class Body> DEVICE static void for_each(int lines_present, Body body) {
        _Pragma("unroll 1") for (int round = 0; round < ROUNDS; round++)
            in_rounds<1>(round, lines_present, [&](int, Piece piece) { body(piece); });
    }

    // Calls start(piece, state) for several of this thread's pieces, and then finish(piece, state).
    // So all their loads are under way before it waits for the first.
    template <class State, int POINTS_AT_ONCE, class Start, class Finish>
    DEVICE static void in_two_steps(int lines_present, Start start, Finish finish) {
        constexpr int BATCHES = divide_up(ROUNDS, larger(1, POINTS_AT_ONCE / SIZE));
        constexpr int COUNT = divide_up(ROUNDS, BATCHES);
        const auto run_batch = [&](int first, State(&states)[COUNT]) {
            in_rounds<COUNT>(first, lines_present, [&](int i, Piece at) { start(at, states[i]); });
            in_rounds<COUNT>(first, lines_present, [&](int i, Piece at) { finish(at, states[i]); });
        };
        if constexpr (COUNT == 1) {
            for_each(lines_present, [&](Piece piece) {
                State state;
                start(piece, state);
                finish(piece, state);
            });
        } else if constexpr (BATCHES == 1 || IS_LIGHT) {
            for_each_constant<BATCHES>([&](auto batch) {
                State states[COUNT];
                run_batch(batch.value * COUNT, states);
            });
        } else {
            _Pragma("unroll 1") for (int first = 0; first < ROUNDS; first += COUNT) {
                // Left undefined, these would hold their registers all round the loop.
                State states[COUNT]{};
                run_batch(first, states);
            }
        }
    }

private:
    // Leaving at the first missing row, and not merely skipping it, lets a round reuse the
    // arithmetic of those before.
    template <int COUNT, class Body>
    DEVICE static void in_rounds(int first, int lines_present, Body body) {
        const int lines = LINES == 1 ? 1 : lines_present, thread = thread_index();
        if (thread < 0 || thread >= THREADS) __builtin_unreachable();
        if (KEEPS_COLUMN && thread >= ROWS_PER_ROUND * WIDTH) return;
        if (KEEPS_COLUMN && LINES_FIRST && remainder<WIDTH>(thread) >= lines) return;
        constexpr bool COLUMNS_ARE_THERE = KEEPS_COLUMN || (!IS_STEADY && !LINES_FIRST);
        UNROLL for (int i = 0; i < COUNT; i++) {
            const Cell at = cell(first + i, thread);
            if (at.row >= (LINES_FIRST ? HEIGHT : lines)) {
                // AMD's compiler keeps the states in memory if the loop can be left.
                if constexpr (TARGET_NVIDIA) return;
                continue;
            }
            if (COLUMNS_ARE_THERE || at.column < (LINES_FIRST ? lines : WIDTH))
                body(i, LINES_FIRST ? Piece{at.column, at.row} : Piece{at.row, at.column});
        }
    }

    struct Cell {
        int column, row;
    };

    DEVICE static Cell cell(int round, int thread) {
        const int number = round * THREADS + thread;
        if (KEEPS_COLUMN)
            return {remainder<WIDTH>(thread), round * ROWS_PER_ROUND + quotient<WIDTH>(thread)};
        if (!IS_STEADY) return {remainder<WIDTH>(number), quotient<WIDTH>(number)};
        return {remainder<ROUNDS_PER_ROW>(round) * THREADS + thread,
                quotient<ROUNDS_PER_ROW>(round)};
    }
};
