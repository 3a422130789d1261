// The triangle at the end of a strip of HEIGHT rows. TURNS lanes take turns along each row
// and hold a share of it each.
//
// Substitution is a chain of HEIGHT steps. A product with the inverse is one step, and a strip has
// time to invert while it waits. But an inverse can overflow or lose accuracy where substitution
// would not. So its answer stands only if every row's residual is as small as rounding explains.

using Real = RealOf<T>;
constexpr int TURNS = THREADS / HEIGHT, SHARE = HEIGHT / TURNS;
using Share = Pack<T, SHARE>;

// Neighbouring lanes have the same turn in two rows, which halves the cost of a wide shared load.
constexpr u32 PAIR = 2;
DEVICE int own_row() { return thread_index() / (PAIR * TURNS) * PAIR + thread_index() % PAIR; }
DEVICE int own_turn() { return thread_index() / PAIR % TURNS; }

// Unless NVIDIA's compiler can tell that a whole wave takes a branch, it compiles each shuffle in
// it twice. It can if the condition comes from a shuffle.
DEVICE int own_wave() { return shuffle(wave_index(), 0); }

template <class E> DEVICE E sum_over_turns(E sum) {
    UNROLL for (int distance = PAIR; distance < PAIR * TURNS; distance *= 2)
        sum = sum + shuffle_xor(sum, distance);
    return sum;
}

// Adds up what `add_term(k, sum)` adds, in several sums so that no step waits for the one before.
template <class E, class AddTerm> DEVICE E sum_over_share(AddTerm add_term) {
    E sums[4] = {};
    UNROLL for (int k = 0; k < SHARE; k++) sums[k % 4] = add_term(k, sums[k % 4]);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

DEVICE T row_times(const Share& row, const Share& vector) {
    return sum_over_turns(
        sum_over_share<T>([&](int k, T sum) INLINED { return fused(row[k], vector[k], sum); }));
}

// HEIGHT elements in shared memory. Each turn's share starts in another bank.
struct SharedVector {
    Pack<T, SHARE + PACK_LENGTH> shares[TURNS];

    DEVICE T& operator[](u32 index) { return shares[index % TURNS][index / TURNS]; }
    DEVICE Share own_share() const { return load_pack<SHARE>(shares[own_turn()].at); }
    DEVICE void set_own_row(T value) {
        if (own_turn() == 0) (*this)[own_row()] = value;
    }
};

struct DiagonalBlock {
    struct Shared {
        SharedVector right_sides, residuals, solution;
        // With zeros from the diagonal on.
        T rows[HEIGHT][HEIGHT + 1];
        T diagonal[HEIGHT], reciprocals[HEIGHT];
        // How many rows each attempt left with too large a residual.
        u32 misses[ATTEMPTS];
    };

    Shared& shared;
    Share lower, inverse;

    DEVICE DiagonalBlock(const System& system, i64 top, Shared& shared)
        : shared(shared),
          lower(system.load_left<SHARE, TURNS>(top + own_row(), top + own_turn()).elements) {
        const T diagonal = system.diagonal(top + own_row());
        UNROLL for (int k = 0; k < SHARE; k++)
            shared.rows[own_row()][k * TURNS + own_turn()] = lower[k];
        if (own_turn() == 0) {
            shared.diagonal[own_row()] = diagonal;
            shared.reciprocals[own_row()] = reciprocal(diagonal);
        }
        if (thread_index() < ATTEMPTS) shared.misses[thread_index()] = 0;
        block_barrier();
    }

    // A row's lanes solve for that row of the inverse, from the diagonal to the left.
    DEVICE void invert() {
        const int turn = own_turn(), rows_to_this_wave = (own_wave() + 1) * (WAVE_SIZE / TURNS);
        UNROLL for (int k = 0; k < SHARE; k++)
            inverse[k] = convert<T>(k * TURNS + turn == own_row() ? 1 : 0);
        UNROLL for (int last = SHARE - 1; last >= 0; last--) {
            if (last * TURNS >= rows_to_this_wave) continue;
            const T scale = shared.reciprocals[last * TURNS + turn];
            ROLLED for (int owner = TURNS - 1; owner >= 0; owner--) {
                const T solved = -shuffle_xor(scale * inverse[last], (turn ^ owner) * PAIR);
                const T* row = &shared.rows[last * TURNS + owner][turn];
                UNROLL for (int k = last; k >= 0; k--)
                    inverse[k] = fused(solved, row[k * TURNS], inverse[k]);
            }
            inverse[last] = scale * inverse[last];
        }
    }

    // Says whether the answer stands. Each attempt after the first corrects the one before.
    DEVICE bool solve_by_inverse(T right_side, T& unknown) {
        constexpr Real ROUNDING = sizeof(Real) == 4 ? 0x1p-21 : 0x1p-50;
        const T diagonal = shared.diagonal[own_row()];
        unknown = T{};
        shared.residuals.set_own_row(right_side);
        block_barrier();
        ROLLED for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            unknown = unknown + row_times(inverse, shared.residuals.own_share());
            shared.solution.set_own_row(unknown);
            block_barrier();
            const Share solution = shared.solution.own_share();
            const T residual = fused(-diagonal, unknown, right_side) - row_times(lower, solution);
            const Real sizes = sum_over_share<Real>([&](int k, Real sum) INLINED {
                return fused(size_of(lower[k]), size_of(solution[k]), sum);
            });
            const Real scale = fused(size_of(diagonal), size_of(unknown), sum_over_turns(sizes));
            const bool is_finite = scale - scale == 0;
            if (!(size_of(residual) <= ROUNDING * scale && is_finite) && own_turn() == 0)
                draw_ticket(&shared.misses[attempt]);
            shared.residuals.set_own_row(residual);
            block_barrier();
            if (shared.misses[attempt] == 0) return true;
        }
        return false;
    }

    DEVICE T solve_by_substitution(T right_side, int rows, int diagonals_below) {
        shared.right_sides.set_own_row(right_side);
        block_barrier();
        if (own_wave() == 0) substitute_in_wave(rows, diagonals_below);
        block_barrier();
        return shared.solution[own_row()];
    }

    // Row i is in slot i / LANES of lane i % LANES. Any further lanes repeat the first ones.
    DEVICE void substitute_in_wave(int rows, u32 diagonals_below) {
        constexpr int LANES = smaller(HEIGHT, WAVE_SIZE), SLOTS = HEIGHT / LANES;
        const int lane = lane_index() % LANES;
        T own[SLOTS];
        UNROLL for (int slot = 0; slot < SLOTS; slot++)
            own[slot] = shared.right_sides[slot * LANES + lane];
        UNROLL for (int slot = 0; slot < SLOTS; slot++) {
            const int top = slot * LANES, end = smaller(top + LANES, rows - 1);
            const Divisor<T> divisor(shared.diagonal[top + lane]);
            _Pragma("unroll 4") for (int column = top; column < end; column++) {
                const T known = shuffle(divisor.divide(own[slot]), column - top);
                UNROLL for (int later = slot; later < SLOTS; later++) {
                    const int row = later * LANES + lane;
                    const T reduced = fused(-shared.rows[row][column], known, own[later]);
                    if (u32(row - column - 1) < diagonals_below) own[later] = reduced;
                }
            }
            if (lane_index() < LANES) shared.solution[top + lane] = divisor.divide(own[slot]);
        }
    }
};
