// The product for any shape, type and target. A block computes TILE_M x TILE_N results, and each of
// its WAVES_M x WAVES_N waves keeps a part of them in registers. The block walks along k through
// STAGES tiles of A and B in shared memory, multiplying one while the others are on their way.
//
// No tile is ever transposed. Instead the rows are dealt to the lanes in whichever order lets them
// read 16 bytes at a time, and the results are put back in order as they leave.

using Unit = MatrixUnit<UnitFamily, InputA, InputB>;
using LayoutA = TileLayout<StagedA, TILE_M, A_K_MAJOR>;
using LayoutB = TileLayout<StagedB, TILE_N, B_K_MAJOR>;

constexpr int WAVE_M = TILE_M / WAVES_M, WAVE_N = TILE_N / WAVES_N;
constexpr int RUN = LayoutA::RUN;
constexpr int ROUND = RUN * Unit::GROUPS;
constexpr int PARTS = is_complex<Total> ? 2 : 1;
static_assert(Unit::DEPTH == UNIT_DEPTH && TILE_K % ROUND == 0);

struct Arguments {
    Input<StoredA> a;
    Input<StoredB> b;
    Destination to;
    Schedule schedule;
    i64 first_block;
    i32 conjugate_b, conjugate_sums;
};

// A lane's share of an operand for one round: RUN values of k for each of its rows.
template <class Layout, class Operand, int WAVE_ROWS, int LANES> struct Fragment {
    using Staged = typename Layout::Staged;
    static constexpr int SLOTS = WAVE_ROWS / LANES, CHUNK = Layout::CHUNK;
    // How many of a lane's rows are neighbours.
    static constexpr int SPAN = Layout::K_MAJOR ? 1 : smaller(SLOTS, CHUNK);

    Pack<Staged, RUN> values[SLOTS];

    static DEVICE u32 row(u32 slot, u32 lane) {
        return slot / SPAN * SPAN * LANES + lane * SPAN + slot % SPAN;
    }

    DEVICE Fragment(const Staged* tile, u32 first_row, u32 lane, u32 first_k) {
        constexpr int DEEP = Layout::K_MAJOR ? CHUNK : 1;
        UNROLL for (int k = 0; k < RUN; k += DEEP) {
            UNROLL for (int slot = 0; slot < SLOTS; slot += SPAN) {
                const u32 offset = Layout::offset_of(first_row + row(slot, lane), first_k + k);
                const auto pack = load_pack<DEEP * SPAN>(tile + offset);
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
                pack[i] = convert<Operand>(flip_sign(part == 0 ? x.re : x.im, negate));
            else pack[i] = convert<Operand>(x);
        }
        return pack;
    }

    // In integers, which leaves the floating-point pipes to the products.
    template <class Real> static DEVICE Real flip_sign(Real x, bool flip) {
        using Bits = Either<sizeof(Real) == 8, u64, u32>;
        return bit_cast<Real>(bit_cast<Bits>(x) ^ Bits(flip) << (8 * sizeof(Real) - 1));
    }
};

using FragmentA = Fragment<LayoutA, InputA, WAVE_M, Unit::LANES_M>;
using FragmentB = Fragment<LayoutB, InputB, WAVE_N, Unit::LANES_N>;

// One wave's results.
struct WaveSums {
    static constexpr int DOWN = FragmentA::SLOTS / Unit::A_SLOTS, ACROSS = FragmentB::SLOTS;

    Unit::Sums sums[ACROSS][DOWN][PARTS] = {};

    static DEVICE u32 first_row() { return u32(wave_index()) % WAVES_M * WAVE_M; }
    static DEVICE u32 first_column() { return u32(wave_index()) / WAVES_M * WAVE_N; }

    // Calls `meanwhile` once it has read the last of the tiles, with arithmetic still to do.
    template <class Work>
    DEVICE void add_product(const StagedA* tile_a, const StagedB* tile_b, bool conjugate_b,
                            Work meanwhile) {
        UNROLL for (int round = 0; round < TILE_K; round += ROUND) {
            const u32 first_k = round + Unit::group() * RUN;
            const FragmentA a(tile_a, first_row(), Unit::m_lane(), first_k);
            const FragmentB b(tile_b, first_column(), Unit::n_lane(), first_k);
            if (round + ROUND == TILE_K) meanwhile();
            UNROLL for (int k = 0; k < RUN; k += UNIT_DEPTH)
                UNROLL for (int pair = 0; pair < PARTS * PARTS; pair++)
                    add_parts(a, pair / 2, b, pair % 2, k, conjugate_b);
        }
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
    static_assert(WAVE_SIZE * WIDTH % WAVE_M == 0);

    DEVICE void write(const Writer<WIDTH>& writer, i64 tile_row, i64 tile_column, bool conjugated) {
        constexpr int PACKS = WAVE_M / WIDTH * Unit::LANES_N;
        constexpr int IN_FLIGHT = smaller(divide_up(PACKS, WAVE_SIZE), 4);
        Total* columns = shared_memory<Total>() + wave_index() * PITCH * Unit::LANES_N;
        const u32 row = u32(lane_index()) % (WAVE_M / WIDTH) * WIDTH;
        const i64 matrix_row = tile_row + first_row() + row;

        _Pragma("unroll 1") for (int slot = 0; slot < ACROSS; slot++) {
            UNROLL for (int j = 0; j < ACROSS; j++)
                if (j == slot) lay_out(j, reinterpret_cast<RealOf<Total>*>(columns));
            wave_barrier();
            _Pragma("unroll 1")
            for (u32 first = lane_index(); first < PACKS; first += IN_FLIGHT * WAVE_SIZE) {
                const auto column = [&](int i) { return (first + i * WAVE_SIZE) / (WAVE_M / WIDTH); };
                const auto matrix_column = [&](int i) {
                    return tile_column + first_column() + FragmentB::row(slot, column(i));
                };
                Pack<Output, WIDTH> old[IN_FLIGHT];
                UNROLL for (int i = 0; i < IN_FLIGHT; i++)
                    old[i] = writer.read(matrix_row, matrix_column(i));
                UNROLL for (int i = 0; i < IN_FLIGHT; i++) {
                    auto totals = load_pack<WIDTH>(columns + column(i) * PITCH + row);
                    UNROLL for (int e = 0; e < WIDTH; e++)
                        if (conjugated) totals[e] = conjugate(totals[e]);
                    writer.write(matrix_row, matrix_column(i), totals, old[i]);
                }
            }
            wave_barrier();
        }
    }

    DEVICE void lay_out(int j, RealOf<Total>* columns) const {
        UNROLL for (int i = 0; i < DOWN; i++) {
            UNROLL for (int e = 0; e < Unit::SUMS; e++) {
                const u32 slot = i * Unit::A_SLOTS + Unit::sum_row(e) / Unit::LANES_M;
                const u32 row = FragmentA::row(slot, Unit::sum_row(e) % Unit::LANES_M);
                UNROLL for (int part = 0; part < PARTS; part++)
                    columns[(Unit::sum_column(e) * PITCH + row) * PARTS + part] = sums[j][i][part][e];
            }
        }
    }
};

DEVICE void sum_along_k(const Arguments& arguments, const Job<i64>& job, WaveSums& sums) {
    i64 first_k = job.first_k, end_k = job.end_k;
    if constexpr (STRUCTURED) {
        arguments.a.skip_zeros(job.row, TILE_M, first_k, end_k);
        arguments.b.skip_zeros(job.column, TILE_N, first_k, end_k);
    }
    const Destination& to = arguments.to;
    Panel<StoredA, RoundedA, LayoutA> a(arguments.a, job.member, job.row, to.m, first_k);
    Panel<StoredB, RoundedB, LayoutB> b(arguments.b, job.member, job.column, to.n, first_k);
    const auto tile_a = [](int stage) { return shared_memory<StagedA>() + stage * LayoutA::SIZE; };
    const auto tile_b = [&](int stage) {
        return reinterpret_cast<StagedB*>(tile_a(STAGES)) + stage * LayoutB::SIZE;
    };

    // `k` is where the fetching is, and the multiplying follows LEAD behind.
    constexpr int LEAD = (STAGES - 1) * TILE_K;
    int filling = 0;
    for (i64 k = first_k; k < end_k + LEAD; k += TILE_K) {
        const int oldest = filling + 1 == STAGES ? 0 : filling + 1;
        const int depth = larger<i64>(0, smaller<i64>(end_k - k, TILE_K));
        a.aim(tile_a(filling), k, depth);
        b.aim(tile_b(filling), k, depth);
        const auto fetch = [&] {
            a.fetch(tile_a(filling));
            b.fetch(tile_b(filling));
            if constexpr (ASYNCHRONOUS) close_copy_group();
        };
        const bool multiplies = k >= first_k + LEAD;
        if (!ASYNCHRONOUS || !multiplies) fetch();
        if (multiplies)
            sums.add_product(tile_a(oldest), tile_b(oldest), arguments.conjugate_b, [&] {
                if constexpr (ASYNCHRONOUS) fetch();
            });
        if constexpr (ASYNCHRONOUS) {
            await_copy_groups<STAGES - 2>();
        } else {
            a.land(tile_a(filling));
            b.land(tile_b(filling));
        }
        block_barrier();
        filling = oldest;
    }
}

KERNEL(gemm_tiled, Arguments, arguments) {
    const Job<i64> job(arguments.schedule, arguments.first_block + block_index(), TILE_M, TILE_N);
    const i32 side = arguments.to.side;
    if (side > 0 ? job.row + TILE_M <= job.column : side < 0 && job.column + TILE_N <= job.row) return;
    WaveSums sums;
    if (!is_zero(arguments.to.alpha.of(job.member))) sum_along_k(arguments, job, sums);
    Writer<WaveSums::WIDTH> writer(arguments.to, job.member);
    writer.d += job.split * arguments.to.n * arguments.to.d.leading_dimension;
    sums.write(writer, job.row, job.column, arguments.conjugate_sums);
}
