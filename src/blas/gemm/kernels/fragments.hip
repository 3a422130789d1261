// A wave's part of a tile: its operands as they are read from shared memory, and its results.
//
// No tile is ever transposed. Instead the rows are dealt to the lanes in whichever order lets them
// read 16 bytes at a time, and the results are put back in order as they leave.

using Unit = MatrixUnit<UnitFamily, InputA, InputB>;
using LayoutA = TileLayout<StagedA, TILE_M, A_K_MAJOR, 0>;
using LayoutB = TileLayout<StagedB, TILE_N, B_K_MAJOR, STAGES * LayoutA::BYTES>;

constexpr int WAVE_M = TILE_M / WAVES_M, WAVE_N = TILE_N / WAVES_N;
// The groups of lanes take k in turns, a RUN at a time. A round gives each lane VALUES of them.
constexpr int VALUES = RUN > UNIT_DEPTH ? RUN : UNIT_DEPTH;
constexpr int ROUND = VALUES * Unit::GROUPS, ROUNDS = TILE_K / ROUND;
constexpr int PARTS = is_complex<Total> ? 2 : 1;
static_assert(Unit::DEPTH == UNIT_DEPTH && TILE_K % ROUND == 0);

DEVICE u32 wave_row() { return u32(wave_index()) % WAVES_M * WAVE_M; }
DEVICE u32 wave_column() { return u32(wave_index()) / WAVES_M * WAVE_N; }

// In integers, which leaves the floating-point pipes to the products.
template <class Real> DEVICE Real flip_sign(Real x, bool flip) {
    using Bits = Either<sizeof(Real) == 8, u64, u32>;
    return bit_cast<Real>(bit_cast<Bits>(x) ^ Bits(flip) << (8 * sizeof(Real) - 1));
}

template <class T> DEVICE void conjugate_if(T& x, bool wanted) {
    if constexpr (is_complex<T>) x.im = flip_sign(x.im, wanted);
}

// A lane's share of an operand for one round: some k for each of its rows.
template <class Layout, class Operand, int WAVE_ROWS, int LANES, int MOST_SPAN>
struct Fragment {
    using Staged = typename Layout::Staged;
    static constexpr int SLOTS = WAVE_ROWS / LANES, CHUNK = Layout::CHUNK;
    // How many of a lane's rows are neighbours.
    static constexpr int SPAN = Layout::K_MAJOR ? 1 : smaller(SLOTS, MOST_SPAN);

    using Values = Pack<Staged, VALUES>;
    // As Values, each narrow element would get a register of its own.
    using Held = Either<(sizeof(Staged) < 4), Pack<u32, sizeof(Values) / 4>, Values>;

    Held held[SLOTS];

    static DEVICE u32 row(u32 slot, u32 lane) {
        return slot / SPAN * SPAN * LANES + lane * SPAN + slot % SPAN;
    }

    DEVICE void read(int stage, int round, u32 first_row, u32 lane) {
        const u32 own = Layout::offset_of(first_row + row(0, lane), Unit::group() * RUN);
        constexpr int DEEP = Layout::K_MAJOR ? smaller(RUN, CHUNK) : 1;
        Values values[SLOTS];
        UNROLL for (int k = 0; k < VALUES; k += DEEP) {
            UNROLL for (int slot = 0; slot < SLOTS; slot += SPAN) {
                const u32 along_k = round * ROUND + k / RUN * RUN * Unit::GROUPS + k % RUN;
                const u32 fixed = Layout::offset_of(row(slot, 0), along_k);
                const auto pack = load_pack<DEEP * SPAN>(Layout::at(stage, own, fixed));
                UNROLL for (int i = 0; i < DEEP * SPAN; i++)
                    values[slot + i % SPAN][k + i / SPAN] = pack[i];
            }
        }
        UNROLL for (int slot = 0; slot < SLOTS; slot++) held[slot] = bit_cast<Held>(values[slot]);
    }

    // The real (0) or imaginary (1) parts of one instruction's values, negated on request.
    DEVICE Pack<Operand, UNIT_DEPTH> operand(int slot, int k, int part, bool negate) const {
        Pack<Operand, UNIT_DEPTH> pack;
        UNROLL for (int i = 0; i < UNIT_DEPTH; i++) {
            const Staged x = bit_cast<Values>(held[slot])[k + i];
            if constexpr (is_complex<Staged>)
                pack[i] = flip_sign(convert<Operand>(part == 0 ? x.re : x.im), negate);
            else pack[i] = convert<Operand>(x);
        }
        return pack;
    }
};

using FragmentA = Fragment<LayoutA, InputA, WAVE_M, Unit::LANES_M, LayoutA::CHUNK>;
// Where an instruction takes several runs, it wants a column's in neighbouring registers.
using FragmentB =
    Fragment<LayoutB, InputB, WAVE_N, Unit::LANES_N, RUN < UNIT_DEPTH ? 1 : LayoutB::CHUNK>;

struct Fragments {
    FragmentA a;
    FragmentB b;

    DEVICE Fragments(int stage, int round) {
        a.read(stage, round, wave_row(), Unit::m_lane());
        b.read(stage, round, wave_column(), Unit::n_lane());
    }
};

// AMD's compiler would put the arithmetic off, and hold every round's fragments meanwhile. It can
// be left to place MFMA, whose sums may be in registers of another kind.
template <class Sums> DEVICE void pin([[maybe_unused]] Sums& sums) {
#ifdef __AMDGCN__
    if constexpr (is_same<Sums, Pack<RealOf<Total>, 1>>) asm volatile("" : "+v"(sums[0]));
    else if constexpr (!is_same<UnitFamily, Mfma>) asm volatile("" : "+v"(sums));
#endif
}

using Window = Writer<WAVE_M, WAVE_N>;

struct WaveSums {
    static constexpr int DOWN = FragmentA::SLOTS / Unit::A_SLOTS, ACROSS = FragmentB::SLOTS;

    // NVRTC 13.0 forgets to wait for a lone chain of double-precision products that a loop carries.
    static_assert(!is_same<UnitFamily, Mma> || DOWN * ACROSS * PARTS > 1);

    Unit::Sums sums[ACROSS][DOWN][PARTS] = {};

    DEVICE void add_product(const Fragments& fragments, bool conjugate_b) {
        UNROLL for (int k = 0; k < VALUES; k += UNIT_DEPTH)
            UNROLL for (int pair = 0; pair < PARTS * PARTS; pair++)
                add_parts(fragments.a, pair / 2, fragments.b, pair % 2, k, conjugate_b);
        UNROLL for (auto& column : sums)
            UNROLL for (auto& parts : column)
                UNROLL for (auto& sum : parts) pin(sum);
    }

    // One of the four real products that make a complex one.
    DEVICE void add_parts(const FragmentA& a, int a_part, const FragmentB& b, int b_part, int k,
                          bool conjugate_b) {
        const bool negate = b_part == 1 && conjugate_b != (a_part == 1);
        UNROLL for (int i = 0; i < DOWN; i++) {
            Pack<InputA, UNIT_DEPTH> left[Unit::A_SLOTS];
            UNROLL for (int slot = 0; slot < Unit::A_SLOTS; slot++)
                left[slot] = a.operand(i * Unit::A_SLOTS + slot, k, a_part, false);
            UNROLL for (int j = 0; j < ACROSS; j++)
                Unit::multiply(left, b.operand(j, k, b_part, negate), sums[j][i][a_part ^ b_part]);
        }
    }

    // The results leave through shared memory, LANES_N columns at a time, so that device memory
    // sees whole packs. The loops stay rolled, which keeps the code short.
    DEVICE void write(const Window& window, bool conjugated) const {
        constexpr int PACK = smaller<int>(16 / sizeof(Output), WAVE_M);
        if (window.is_outside()) return;
        const bool takes_packs = window.takes_packs<PACK>();
        _Pragma("unroll 1") for (int slot = 0; slot < ACROSS; slot++) {
            UNROLL for (int j = 0; j < ACROSS; j++)
                if (j == slot) lay_out(j);
            wave_barrier();
            if (takes_packs) drain<true, PACK>(window, slot, conjugated);
            else drain<false, 1>(window, slot, conjugated);
            wave_barrier();
        }
    }

  private:
    static DEVICE Total* outbox(u32 row, u32 column) {
        constexpr int PITCH = WAVE_M + 16 / sizeof(Total);
        return shared_memory<Total>() + (wave_index() * Unit::LANES_N + column) * PITCH + row;
    }

    DEVICE void lay_out(int j) const {
        UNROLL for (int i = 0; i < DOWN; i++) {
            UNROLL for (int e = 0; e < Unit::SUMS; e++) {
                const u32 slot = i * Unit::A_SLOTS + Unit::sum_row(e) / Unit::LANES_M;
                const u32 row = FragmentA::row(slot, Unit::sum_row(e) % Unit::LANES_M);
                auto parts = reinterpret_cast<RealOf<Total>*>(outbox(row, Unit::sum_column(e)));
                UNROLL for (int part = 0; part < PARTS; part++) parts[part] = sums[j][i][part][e];
            }
        }
    }

    template <bool WHOLE, int PACK>
    static DEVICE void drain(const Window& window, int slot, bool conjugated) {
        constexpr int PACKS_DOWN = WAVE_M / PACK, PACKS = PACKS_DOWN * Unit::LANES_N;
        // Small tiles hide the wait for C behind other blocks, and need their registers for that.
        constexpr int MOST = ACROSS * DOWN <= 4 ? 2 : (WHOLE ? 8 : 4) / PARTS;
        constexpr int AT_ONCE = smaller(divide_up(PACKS, WAVE_SIZE), MOST);
        _Pragma("unroll 1")
        for (u32 first = afresh(lane_index()); first < PACKS; first += AT_ONCE * WAVE_SIZE) {
            Place places[AT_ONCE];
            Pack<Total, PACK> totals[AT_ONCE];
            UNROLL for (int i = 0; i < AT_ONCE; i++) {
                const u32 pack = first + i * WAVE_SIZE;
                const int row = pack % PACKS_DOWN * PACK, column = pack / PACKS_DOWN;
                places[i] = {row, int(FragmentB::row(slot, column))};
                totals[i] = load_pack<PACK>(outbox(row, column));
                UNROLL for (int e = 0; e < PACK; e++) conjugate_if(totals[i][e], conjugated);
            }
            window.write<WHOLE>(places, totals);
        }
    }
};
