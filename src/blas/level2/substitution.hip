// Solves op(A) x = b by substitution, in one launch.
//
// A block owns a strip of HEIGHT rows, which it gets by ticket, so it only ever waits for blocks
// that are running. The time goes into the chain from one strip's solution to the next one's, so
// all else is done before each wait: the next tile is in registers, and the strip's own triangle is
// in shared memory, with each row divided by its diagonal element. No block of A is inverted.

struct Arguments {
    i64 first_block, members, strips;
    u32* counters;
    Systems systems;
};

// The threads of a row take turns along it.
constexpr int TURNS = THREADS / HEIGHT, SHARE = HEIGHT / TURNS;
constexpr int PANELS = HEIGHT / PANEL;

// A pack longer than it needs to be, so that the next starts in another bank.
template <int N> using Padded = Pack<T, N + PACK_LENGTH>;

struct Shared {
    // An earlier strip's solution, by turn.
    Padded<SHARE> known[TURNS];
    // Each turn's part of the right sides that are left for the triangle.
    T remainders[TURNS][HEIGHT];
    Pack<T, PANEL> solutions[PANELS];
    // The triangle, negated, as a staircase of panels of columns.
    Padded<PANEL> panel_rows[PANEL * PANELS * (PANELS + 1) / 2];

    DEVICE Padded<PANEL>& triangle(int row, int panel) {
        return panel_rows[row + panel * HEIGHT - PANEL * (panel * (panel + 1) / 2)];
    }
};

// Neighbouring threads are placed on neighbouring elements of A.
struct Place {
    int row, turn;

    DEVICE Place(bool transposes)
        : row(transposes ? thread_index() / TURNS : thread_index() % HEIGHT),
          turn(transposes ? thread_index() % TURNS : thread_index() / HEIGHT) {}
};

// Several sums at once, so that no multiplication waits for the one before.
template <int N, int STORED> DEVICE T dot(const Pack<T, N>& left, const Pack<T, STORED>& right) {
    T sums[4] = {};
    UNROLL for (int k = 0; k < N; k++) sums[k % 4] = fused(left[k], right[k], sums[k % 4]);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

DEVICE u32 draw_block_ticket(const Arguments& job) {
    u32& ticket = *shared_memory<u32>();
    if (thread_index() == 0) {
        ticket = draw_ticket(job.counters);
        if (ticket + 1 == job.members * job.strips) *job.counters = 0;
    }
    block_barrier();
    return ticket;
}

DEVICE void stage_triangle(const System& system, i64 top, Place place, Divisor<T> diagonal,
                           Shared& shared) {
    const auto share = system.load_left<SHARE, TURNS>(top + place.row, top + place.turn);
    UNROLL for (int k = 0; k < SHARE; k++) {
        const int panel = k * TURNS / PANEL, column = k * TURNS % PANEL + place.turn;
        const T scaled = diagonal.divide(conjugate_if(system.all.conjugates, share[k]));
        if (place.row >= panel * PANEL) shared.triangle(place.row, panel)[column] = -scaled;
    }
}

// This thread's part of what the earlier strips' unknowns contribute to its row.
DEVICE T sum_of_known(const System& system, i64 top, Place place, const u32* solved,
                      Shared& shared) {
    const bool conjugates = system.all.conjugates;
    // Even a diagonal matrix waits for the strip before, so that strips are counted in order.
    const i64 first = larger<i64>(top - larger<i64>(system.diagonals_below(), 1), 0) / HEIGHT;
    T sum{};
    for (i64 strip = first; strip < top / HEIGHT; strip++) {
        const i64 left = strip * HEIGHT;
        const auto share = system.load_left<SHARE, TURNS>(top + place.row, left + place.turn);
        if (thread_index() == 0) acquire_at_least(solved, strip + 1);
        block_barrier();
        if (const int column = thread_index(); column < HEIGHT) {
            const T known = system.unknown(left + column);
            shared.known[column % TURNS][column / TURNS] = conjugate_if(conjugates, known);
        }
        block_barrier();
        sum = sum + dot(share, shared.known[place.turn]);
    }
    return conjugate_if(conjugates, sum);
}

// One wave solves a panel's square. A shuffle takes several times as long as a multiplication, so
// every lane fetches STRIDE rows at once and solves them for itself. Once a lane's row is solved,
// what `own` becomes is never used.
DEVICE void solve_square(int panel, const Pack<T, PANEL>& elements, T& own, Shared& shared) {
    constexpr int STRIDE = 4;
    const int top = panel * PANEL, row = thread_index() - top;
    T solution{};
    UNROLL for (int first = 0; first < PANEL; first += STRIDE) {
        T next[STRIDE];
        UNROLL for (int k = 0; k < STRIDE; k++) next[k] = shuffle(own, top % WAVE_SIZE + first + k);
        UNROLL for (int k = 0; k < STRIDE; k++) {
            const Padded<PANEL>& equation = shared.triangle(top + first + k, panel);
            UNROLL for (int earlier = 0; earlier < k; earlier++) {
                next[k] = fused(equation[first + earlier], next[earlier], next[k]);
            }
            own = fused(elements[first + k], next[k], own);
            if (row == first + k) solution = next[k];
        }
    }
    if (row >= 0 && row < PANEL) shared.solutions[panel][row] = solution;
}

// The first HEIGHT threads have a row each. Those of the later waves load their part of a panel
// while its square is being solved.
DEVICE void solve_triangle(int rows, Shared& shared) {
    const int row = thread_index();
    const bool has_row = row < HEIGHT;
    T own{};
    UNROLL for (int turn = 0; turn < TURNS; turn++) {
        if (has_row) own = own + shared.remainders[turn][row];
    }
    ROLLED for (int panel = 0; panel * PANEL < rows; panel++) {
        const int solving_wave = panel * PANEL / WAVE_SIZE;
        Pack<T, PANEL> elements;
        const bool takes_part = has_row && wave_index() >= solving_wave;
        if (takes_part) {
            elements = load_pack<PANEL>(shared.triangle(larger(row, panel * PANEL), panel).at);
            if (wave_index() == solving_wave) solve_square(panel, elements, own, shared);
        }
        block_barrier();
        if (takes_part && wave_index() > solving_wave) {
            own = own + dot(elements, shared.solutions[panel]);
        }
    }
}

KERNEL(substitution, Arguments, job) {
    const u32 ticket = job.strips > 1 ? draw_block_ticket(job) : job.first_block + block_index();
    const i64 member = ticket % u32(job.members), strip = ticket / u32(job.members);
    const System system(job.systems, member);
    const Place place(job.systems.transposes);
    const i64 top = strip * HEIGHT;
    const int rows = smaller<i64>(system.order() - top, HEIGHT);
    Shared& shared = *shared_memory<Shared>();
    u32* solved = job.counters + 1 + member;

    const Divisor<T> diagonal(system.diagonal(top + place.row));
    const T right_side = place.turn == 0 ? system.right_side(top + place.row) : T{};
    stage_triangle(system, top, place, diagonal, shared);
    const T remainder = right_side - sum_of_known(system, top, place, solved, shared);
    shared.remainders[place.turn][place.row] = diagonal.divide(remainder);
    block_barrier();
    solve_triangle(rows, shared);
    if (const int row = thread_index(); row < rows) {
        system.unknown(top + row) = shared.solutions[row / PANEL][row % PANEL];
    }

    if (job.strips == 1) return;
    block_barrier();
    if (thread_index() != 0) return;
    if (strip + 1 < job.strips) release_add(solved, 1);
    else *solved = 0;
}
