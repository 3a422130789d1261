// A wave's part of a tile: its operands as they are read from shared memory, and its results.
//
// No tile is ever transposed. Instead the rows are dealt to the lanes in whichever order lets them
// read 16 bytes at a time, and the results are put back in order as they leave.

using Unit = MatrixUnit<UnitFamily, InputA, InputB>;
using LayoutA = TileLayout<StagedA, TILE_M, A_K_MAJOR, 0>;
using LayoutB = TileLayout<StagedB, TILE_N, B_K_MAJOR, STAGES * LayoutA::BYTES>;

constexpr int WAVE_M = TILE_M / WAVES_M, WAVE_N = TILE_N / WAVES_N;
// The groups of lanes take k in turns, a RUN at a time. A round gives each lane VALUES of them.
constexpr int VALUES = larger(RUN, UNIT_DEPTH), ROUND = VALUES * Unit::GROUPS, ROUNDS = TILE_K / ROUND;
constexpr int PARTS = is_complex<Total> ? 2 : 1;
static_assert(Unit::DEPTH == UNIT_DEPTH && TILE_K % ROUND == 0);

DEVICE u32 wave_row() { return u32(wave_index()) % WAVES_M * WAVE_M; }
DEVICE u32 wave_column() { return u32(wave_index()) / WAVES_M * WAVE_N; }

// In integers, which leaves the floating-point pipes to the products.
template <class Real> DEVICE Real flip_sign(Real x, bool flip) {
    using Bits = Either<sizeof(Real) == 8, u64, u32>;
    return bit_cast<Real>(bit_cast<Bits>(x) ^ Bits(flip) << (8 * sizeof(Real) - 1));
}

// A lane's share of an operand for one round: some k for each of its rows.
template <class Layout, class Operand, int WAVE_ROWS, int LANES, int MOST_SPAN>
struct Fragment {
    using Staged = typename Layout::Staged;
    static constexpr int SLOTS = WAVE_ROWS / LANES, CHUNK = Layout::CHUNK;
    // How many of a lane's rows are neighbours.
    static constexpr int SPAN = Layout::K_MAJOR ? 1 : smaller(SLOTS, MOST_SPAN);

    Pack<Staged, VALUES> values[SLOTS];

    static DEVICE u32 row(u32 slot, u32 lane) {
        return slot / SPAN * SPAN * LANES + lane * SPAN + slot % SPAN;
    }

    DEVICE void read(int stage, int round, u32 first_row, u32 lane) {
        const u32 own = Layout::offset_of(first_row + row(0, lane), Unit::group() * RUN);
        constexpr int DEEP = Layout::K_MAJOR ? smaller(RUN, CHUNK) : 1;
        UNROLL for (int k = 0; k < VALUES; k += DEEP) {
            UNROLL for (int slot = 0; slot < SLOTS; slot += SPAN) {
                const u32 along_k = round * ROUND + k / RUN * RUN * Unit::GROUPS + k % RUN;
                const u32 fixed = Layout::offset_of(row(slot, 0), along_k);
                const auto pack = load_pack<DEEP * SPAN>(Layout::at(stage, own, fixed));
                UNROLL for (int i = 0; i < DEEP * SPAN; i++)
                    values[slot + i % SPAN][k + i / SPAN] = pack[i];
            }
        }
    }

    // The real (0) or imaginary (1) parts of one instruction's values, negated on request.
    DEVICE Pack<Operand, UNIT_DEPTH> operand(int slot, int k, int part, bool negate) const {
        Pack<Operand, UNIT_DEPTH> pack;
        UNROLL for (int i = 0; i < UNIT_DEPTH; i++) {
            const Staged x = values[slot][k + i];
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

    Fragments() = default;
    DEVICE Fragments(int stage, int round) {
        a.read(stage, round, wave_row(), Unit::m_lane());
        b.read(stage, round, wave_column(), Unit::n_lane());
    }
};

struct WaveSums {
    static constexpr int DOWN = FragmentA::SLOTS / Unit::A_SLOTS, ACROSS = FragmentB::SLOTS;

    // NVRTC 13.0 forgets to wait for a lone chain of double-precision products that a loop carries.
    static_assert(!is_same<UnitFamily, Mma> || DOWN * ACROSS * PARTS > 1);

    Unit::Sums sums[ACROSS][DOWN][PARTS] = {};

    DEVICE void add_product(const Fragments& fragments, bool conjugate_b) {
        UNROLL for (int k = 0; k < VALUES; k += UNIT_DEPTH)
            UNROLL for (int pair = 0; pair < PARTS * PARTS; pair++)
                add_parts(fragments.a, pair / 2, fragments.b, pair % 2, k, conjugate_b);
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
    // sees whole packs. The loop stays rolled, which keeps the code short.
    static constexpr int WIDTH = smaller<int>(16 / sizeof(Output), WAVE_M);
    static constexpr int PITCH = WAVE_M + 16 / sizeof(Total);

    DEVICE void write(const Writer<WIDTH>& writer, bool conjugated) const {
        constexpr int PACKS_DOWN = WAVE_M / WIDTH, PACKS = PACKS_DOWN * Unit::LANES_N;
        constexpr int AT_ONCE = smaller(divide_up(PACKS, WAVE_SIZE), 8 / PARTS);
        Total* columns = shared_memory<Total>() + wave_index() * PITCH * Unit::LANES_N;

        _Pragma("unroll 1") for (int slot = 0; slot < ACROSS; slot++) {
            UNROLL for (int j = 0; j < ACROSS; j++)
                if (j == slot) lay_out(j, reinterpret_cast<RealOf<Total>*>(columns), conjugated);
            wave_barrier();
            _Pragma("unroll 1")
            for (u32 first = lane_index(); first < PACKS; first += AT_ONCE * WAVE_SIZE) {
                Place places[AT_ONCE];
                Pack<Total, WIDTH> totals[AT_ONCE];
                UNROLL for (int i = 0; i < AT_ONCE; i++) {
                    const u32 pack = first + i * WAVE_SIZE;
                    const int row = pack % PACKS_DOWN * WIDTH, column = pack / PACKS_DOWN;
                    places[i] = {row, int(FragmentB::row(slot, column))};
                    totals[i] = load_pack<WIDTH>(columns + column * PITCH + row);
                }
                writer.write(places, totals);
            }
            wave_barrier();
        }
    }

    DEVICE void lay_out(int j, RealOf<Total>* columns, bool conjugated) const {
        UNROLL for (int i = 0; i < DOWN; i++) {
            UNROLL for (int e = 0; e < Unit::SUMS; e++) {
                const u32 slot = i * Unit::A_SLOTS + Unit::sum_row(e) / Unit::LANES_M;
                const u32 row = FragmentA::row(slot, Unit::sum_row(e) % Unit::LANES_M);
                RealOf<Total>* parts = columns + (Unit::sum_column(e) * PITCH + row) * PARTS;
                parts[0] = sums[j][i][0][e];
                if constexpr (PARTS == 2) parts[1] = flip_sign(sums[j][i][PARTS - 1][e], conjugated);
            }
        }
    }
};
