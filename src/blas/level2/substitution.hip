// Solves op(A) x = b by substitution, in one launch.
//
// A block owns a strip of HEIGHT rows, which it gets by ticket, so it only ever waits for blocks
// that are running. The time goes into the chain from one strip's solution to the next one's, so
// all else is done before each wait: the next tile is in registers, and the strip's own triangle is
// in shared memory, with each row divided by its diagonal element. Nothing is inverted.

struct Arguments {
    i64 first_block, members, strips;
    u32* counters;
    Systems systems;
};

// The neighbouring threads of a row take turns along it.
constexpr int ROW_THREADS = THREADS / HEIGHT, SHARE = HEIGHT / ROW_THREADS;
using Share = Pack<T, SHARE>;
// The triangle is kept as a staircase of rectangles, within which addresses differ by constants.
constexpr int PANELS = HEIGHT / PANEL;

struct Shared {
    // An earlier strip's solution, as the threads of a row share it, padded to separate banks.
    Pack<T, SHARE + PACK_LENGTH> known[ROW_THREADS];
    // The right sides that are left for the triangle, and then their solutions.
    T values[HEIGHT];
    T panels[PANEL * PANEL * PANELS * (PANELS + 1) / 2];

    DEVICE T& triangle(int row, int panel, int column_in_panel) {
        const int earlier = PANEL * PANEL * (panel * PANELS - panel * (panel - 1) / 2);
        const int top = panel * PANEL;
        return panels[earlier + column_in_panel * (HEIGHT - top) + row - top];
    }
};

DEVICE u32 draw_block_ticket(const Arguments& job) {
    u32& ticket = *shared_memory<u32>();
    if (thread_index() == 0) {
        ticket = draw_ticket(job.counters);
        if (ticket + 1 == job.members * job.strips) *job.counters = 0;
    }
    block_barrier();
    return ticket;
}

DEVICE void stage_triangle(const System& system, i64 top, Divisor<T> diagonal, Shared& shared) {
    const int row = thread_index() / ROW_THREADS, turn = thread_index() % ROW_THREADS;
    const Share share = system.load_left<SHARE, ROW_THREADS>(top + row, top + turn);
    UNROLL for (int k = 0; k < SHARE; k++) {
        const int panel = k * ROW_THREADS / PANEL, column = k * ROW_THREADS % PANEL + turn;
        const T scaled = diagonal.divide(conjugate_if(system.all.conjugates, share[k]));
        if (row >= panel * PANEL) shared.triangle(row, panel, column) = -scaled;
    }
}

// What the earlier strips' unknowns contribute to this thread's row.
DEVICE T sum_of_known(const System& system, i64 top, const u32* solved, Shared& shared) {
    const int row = thread_index() / ROW_THREADS, turn = thread_index() % ROW_THREADS;
    const bool conjugates = system.all.conjugates;
    // Even a diagonal matrix waits for the strip before, so that strips are counted in order.
    const i64 first = larger<i64>(top - larger<i64>(system.diagonals_below(), 1), 0) / HEIGHT;
    T sums[4] = {};
    for (i64 strip = first; strip < top / HEIGHT; strip++) {
        const Share share = system.load_left<SHARE, ROW_THREADS>(top + row, strip * HEIGHT + turn);
        if (thread_index() == 0) acquire_at_least(solved, strip + 1);
        block_barrier();
        if (thread_index() < HEIGHT) {
            const T known = system.unknown(strip * HEIGHT + thread_index());
            shared.known[turn][row] = conjugate_if(conjugates, known);
        }
        block_barrier();
        UNROLL for (int k = 0; k < SHARE; k++) {
            sums[k % 4] = fused(share[k], shared.known[turn][k], sums[k % 4]);
        }
    }
    const T sum = conjugate_if(conjugates, (sums[0] + sums[1]) + (sums[2] + sums[3]));
    return sum_in_team(sum, 1, ROW_THREADS);
}

// One wave solves the strip, with every WAVE_SIZE-th row in a lane. A shuffle takes several times
// as long as a multiplication, so each lane fetches STRIDE rows at once and solves them for itself.
// What a lane holds for a row that is already solved is never used again.
DEVICE void solve_triangle(int rows, Shared& shared) {
    constexpr int LAYERS = HEIGHT / WAVE_SIZE;
    const int lane = lane_index();
    T own[LAYERS];
    UNROLL for (int i = 0; i < LAYERS; i++) own[i] = shared.values[i * WAVE_SIZE + lane];
    wave_barrier();
    UNROLL for (int panel = 0; panel < PANELS; panel++) {
        const int top = panel * PANEL, layer = top / WAVE_SIZE, end = smaller(rows - top, PANEL);
        ROLLED for (int first = 0; first < end; first += STRIDE) {
            Pack<T, STRIDE> next;
            UNROLL for (int k = 0; k < STRIDE; k++) {
                next[k] = shuffle(own[layer], top % WAVE_SIZE + first + k);
            }
            UNROLL for (int k = 0; k < STRIDE; k++) {
                UNROLL for (int later = k + 1; later < STRIDE; later++) {
                    const T element = shared.triangle(top + first + later, panel, first + k);
                    next[later] = fused(element, next[k], next[later]);
                }
                UNROLL for (int i = layer; i < LAYERS; i++) {
                    const T element = shared.triangle(i * WAVE_SIZE + lane, panel, first + k);
                    own[i] = fused(element, next[k], own[i]);
                }
            }
            if (lane == 0) store_pack(shared.values + top + first, next);
        }
    }
}

KERNEL(substitution, Arguments, job) {
    const u32 ticket = job.strips > 1 ? draw_block_ticket(job) : job.first_block + block_index();
    const i64 member = ticket % u32(job.members), strip = ticket / u32(job.members);
    const System system(job.systems, member);
    Shared& shared = *shared_memory<Shared>();
    u32* solved = job.counters + 1 + member;

    const i64 top = strip * HEIGHT, row = top + thread_index() / ROW_THREADS;
    const int rows = smaller<i64>(system.order() - top, HEIGHT);
    const Divisor<T> diagonal(system.diagonal(row));
    const T right_side = system.right_side(row);
    stage_triangle(system, top, diagonal, shared);
    const T remainder = diagonal.divide(right_side - sum_of_known(system, top, solved, shared));
    if (thread_index() % ROW_THREADS == 0) shared.values[row - top] = remainder;
    block_barrier();
    if (wave_index() == 0) solve_triangle(rows, shared);
    block_barrier();
    if (thread_index() < rows) system.unknown(top + thread_index()) = shared.values[thread_index()];

    if (job.strips == 1) return;
    block_barrier();
    if (thread_index() != 0) return;
    if (strip + 1 < job.strips) release_add(solved, 1);
    else *solved = 0;
}
