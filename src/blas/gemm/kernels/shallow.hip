// Products with a k of at most DEPTH, which take as long as C does to write. So the aim is to spend
// few instructions on each result: a thread keeps one row of A in registers, and walks along that
// row of C, while B's columns wait in shared memory.
//
// A block has `rows` x `columns` results. Where its rows are few, several teams of threads take the
// columns in turn.

using Line = Pack<Total, DEPTH>;

// A, or the transpose of B. This and `Arguments` mirror shallow.rs.
struct Lines {
    Array<Total> data;
    i64 row_step, k_step;
    u64 sign;  // for the imaginary parts

    // Past its depth, a line goes on in zeros.
    DEVICE Line of(i64 member, i64 row, int depth) const {
        Line line = {};
        if (depth == 0) return line;
        const Total* from = data.of(member) + row * row_step;
        UNROLL for (int k = 0; k < DEPTH; k++, from += k_step)
            if (k < depth) line[k] = *from;
        UNROLL for (Total& x : line.at) conjugate_by(x, sign);
        return line;
    }
};

struct Arguments {
    Lines a, b;
    Destination to;
    i64 first_block;
    Reciprocal per_down, per_member;
    u32 down, across;  // blocks
    u32 rows, columns, teams, k;
};

using Window = Writer<THREADS, THREADS, false>;

// A thread's way along its row. If WHOLE, both parts of a complex result leave in one store, which
// fills its sectors at once.
template <bool WHOLE> struct Walk {
    const Window& window;
    const Line& left;
    const int step;
    int column;
    const Output* c;
    Output* d;
    const i64 c_step = step * window.to.c.leading_dimension;
    const i64 d_step = step * window.to.d.leading_dimension;

    DEVICE void run() {
        if (WHOLE && is_zero(window.beta)) overwrite();
        finish();
    }

  private:
    // With a beta of zero, and as far as whole turns go.
    DEVICE void overwrite() {
        constexpr int TURN = 4;
        NO_UNROLL while (column + (TURN - 1) * step < window.columns)
            UNROLL for (int i = 0; i < TURN; i++) write({});
    }

    // A turn's loads are in flight together.
    DEVICE void finish() {
        constexpr int TURN = 64 / sizeof(Output);
        const bool reads_c = !is_zero(window.beta);
        NO_UNROLL while (column < window.columns) {
            Output old[TURN] = {};
            if (reads_c)
                UNROLL for (int i = 0; i < TURN; i++, c += c_step)
                    if (column + i * step < window.columns) old[i] = *c;
            UNROLL for (int i = 0; i < TURN; i++) {
                if (column >= window.columns) return;
                write(old[i]);
            }
        }
    }

    DEVICE void write(Output old) {
        const Line right = shared_memory<Line>()[column];
        Total sum = {};
        UNROLL for (int k = 0; k < DEPTH; k++) sum = fused(left[k], right[k], sum);
        const Output result = window.result(sum, old);
        if constexpr (WHOLE) store_wide(d, Pack<Output, 1>{{result}});
        else *d = result;
        d += d_step;
        column += step;
    }
};

KERNEL(gemm_shallow, Arguments, arguments) {
    const i64 block = arguments.first_block + block_index();
    const i64 member = arguments.per_member.times(block), strip = arguments.per_down.times(block);
    const i64 first_row = (block - strip * arguments.down) * arguments.rows;
    const i64 first_column = (strip - member * arguments.across) * arguments.columns;
    const Place size = {int(arguments.rows), int(arguments.columns)};
    const Window window(arguments.to, member, first_row, first_column, 0, size);
    const int thread = thread_index(), team = u32(thread) / arguments.rows;
    const Place own = {thread - team * size.row, team};
    const bool is_active = team < int(arguments.teams) && own.row < window.rows;
    const int depth = is_zero(window.alpha) ? 0 : arguments.k;

    const Line left = arguments.a.of(member, first_row + own.row, is_active ? depth : 0);
    if (thread < window.columns)
        shared_memory<Line>()[thread] = arguments.b.of(member, first_column + thread, depth);
    block_barrier();
    if (!is_active) return;
    const int teams = arguments.teams;
    const Output* c = window.in_c(own);
    Output* d = window.in_d(own);
    if (!is_complex<Output> || allows_wide<Pack<Output, 1>>(d, 0))
        Walk<true>{window, left, teams, team, c, d}.run();
    else Walk<false>{window, left, teams, team, c, d}.run();
}
