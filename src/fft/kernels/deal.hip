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

// Knowing the range, the compiler drops the checks that no thread can fail.
DEVICE int thread_in_block() {
    const int thread = thread_index();
    if (u32(thread) >= THREADS) __builtin_unreachable();
    return thread;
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

    // How many rounds to load for at once, given the registers for so many points.
    DEVICE static constexpr int rounds_at_once(int points) {
        return divide_up(ROUNDS, divide_up(ROUNDS, larger(1, points / SIZE)));
    }

    // This thread's piece in a round, which may lie outside the grid.
    DEVICE static Piece piece(int round) {
        const int thread = thread_in_block();
        int column, row;
        if constexpr (KEEPS_COLUMN) {
            column = remainder<WIDTH>(thread);
            row = round * ROWS_PER_ROUND + quotient<WIDTH>(thread);
        } else if constexpr (IS_STEADY) {
            column = remainder<ROUNDS_PER_ROW>(round) * THREADS + thread;
            row = quotient<ROUNDS_PER_ROW>(round);
        } else {
            column = remainder<WIDTH>(round * THREADS + thread);
            row = quotient<WIDTH>(round * THREADS + thread);
        }
        return {LINES_FIRST ? column : row, LINES_FIRST ? row : column};
    }

    // Whether this thread has no piece in any round, when only so many lines are present.
    DEVICE static bool is_idle(int lines) {
        const int thread = thread_in_block();
        return KEEPS_COLUMN && (thread >= ROWS_PER_ROUND * WIDTH ||
                                (LINES_FIRST && remainder<WIDTH>(thread) >= lines));
    }

    // Whether the piece of a thread that is not idle lies in the grid.
    DEVICE static bool has(const Piece& own, int lines) {
        return has_row(own, lines) && has_column(own, lines);
    }

    // Calls body(piece) for each of this thread's pieces.
    template <class Body> DEVICE static void for_each(int lines, Body body) {
        if (is_idle(lines)) return;
        NO_UNROLL for (int round = 0; round < ROUNDS; round++) {
            const Piece own = piece(round);
            if (has(own, lines)) body(own);
        }
    }

    // Calls start(piece, state) for several of this thread's pieces, and then finish(piece, state).
    // So all their loads are under way before it waits for the first.
    template <class State, int POINTS_AT_ONCE, class Start, class Finish>
    DEVICE static void in_two_steps(int lines, Start start, Finish finish) {
        constexpr int COUNT = rounds_at_once(POINTS_AT_ONCE);
        if (is_idle(lines)) return;
        UNROLL for (int first = 0; first < ROUNDS; first += COUNT) {
            State states[COUNT];
            in_rounds(first, lines, states, start);
            in_rounds(first, lines, states, finish);
        }
    }

private:
    DEVICE static bool has_row(const Piece& own, int lines) {
        return LINES_FIRST ? own.index < PER_LINE : own.line < lines;
    }

    DEVICE static bool has_column(const Piece& own, int lines) {
        if (KEEPS_COLUMN || (!IS_STEADY && !LINES_FIRST)) return true;
        return LINES_FIRST ? own.line < lines : own.index < PER_LINE;
    }

    // Leaving at the first missing row, and not merely skipping it, lets a round reuse the
    // arithmetic of those before.
    template <class State, int COUNT, class Body>
    DEVICE static void in_rounds(int first, int lines, State (&states)[COUNT], Body body) {
        UNROLL for (int i = 0; i < COUNT; i++) {
            const Piece own = piece(first + i);
            if (!has_row(own, lines)) {
                // AMD's compiler keeps the states in memory if the loop can be left.
                if constexpr (TARGET_NVIDIA) return;
                continue;
            }
            if (has_column(own, lines)) body(own, states[i]);
        }
    }
};
