// Large batches of tiny products, with M, N and K compiled in. Such work is bound by memory, so
// the aim is to read each matrix once, with every load in flight together, and no padding.
//
// A block has MEMBERS teams of threads. A team copies its member's A and B to shared memory as they
// lie, and then each of its threads computes THREAD_M x THREAD_N results, whose rows and columns
// are interleaved with its neighbours'.

constexpr int TEAM_M = (M + THREAD_M - 1) / THREAD_M, TEAM_N = (N + THREAD_N - 1) / THREAD_N;
constexpr int TEAM = TEAM_M * TEAM_N;
// The values of k that are unrolled together: whole packs, and few enough to compile quickly.
constexpr int STRIDE = K <= 32 ? K : 8;

struct Arguments {
    Matrix<StoredA> a;
    Matrix<StoredB> b;
    Destination to;
    i64 members, first_block;
    i32 conjugate_a, conjugate_b;
};

// A thread's share of a ROWS x K operand, whose lines are read WIDTH elements at a time.
template <class Stored, class Rounded, int ROWS, bool K_MAJOR, int WIDTH, int PITCH> struct Share {
    static constexpr int LENGTH = K_MAJOR ? K : ROWS, PER_LINE = LENGTH / WIDTH;
    static constexpr int PACKS = ROWS * K / WIDTH, PASSES = divide_up(PACKS, TEAM);

    Pack<Stored, WIDTH> held[PASSES];

    static DEVICE u32 line(u32 pack) { return pack / PER_LINE; }
    static DEVICE u32 place(u32 pack) { return pack % PER_LINE * WIDTH; }

    DEVICE void fetch(const Stored* matrix, i64 leading, u32 rank) {
        UNROLL for (int pass = 0; pass < PASSES; pass++) {
            const u32 pack = smaller<u32>(rank + pass * TEAM, PACKS - 1);
            const Stored* from = matrix + line(pack) * leading + place(pack);
            // A complex number need only be aligned as its parts are.
            if constexpr (WIDTH > 1 || ALIGNED) held[pass] = load_pack<WIDTH>(from);
            else held[pass][0] = *from;
        }
    }

    DEVICE void land(Total* tile, u32 rank, bool conjugated) const {
        UNROLL for (int pass = 0; pass < PASSES; pass++) {
            const u32 pack = rank + pass * TEAM;
            Pack<Total, WIDTH> values;
            UNROLL for (int i = 0; i < WIDTH; i++) {
                values[i] = convert<Total>(convert<Rounded>(held[pass][i]));
                if (conjugated) values[i] = conjugate(values[i]);
            }
            if (pack < PACKS) store_pack(tile + line(pack) * PITCH + place(pack), values);
        }
    }

    // Rows past the last repeat it. Their results are dropped.
    static DEVICE Total element(const Total* tile, u32 row, int first, int k) {
        row = smaller<u32>(row, ROWS - 1);
        tile += K_MAJOR ? first : first * PITCH;
        return K_MAJOR ? load_pack<WIDTH>(tile + row * PITCH + k / WIDTH * WIDTH)[k % WIDTH]
                       : tile[k * PITCH + row];
    }
};

using ShareA = Share<StoredA, RoundedA, M, A_K_MAJOR, WIDTH_A, PITCH_A>;
using ShareB = Share<StoredB, RoundedB, N, B_K_MAJOR, WIDTH_B, PITCH_B>;

KERNEL(gemm_tiny, Arguments, arguments) {
    const u32 team = u32(thread_index()) / TEAM, rank = u32(thread_index()) % TEAM;
    const i64 member = (arguments.first_block + block_index()) * MEMBERS + team;
    const bool active = team < MEMBERS && member < arguments.members;
    const bool multiplies = active && !is_zero(arguments.to.alpha.of(member));
    Total* const tile_a = shared_memory<Total>() + team * MEMBER_SIZE;
    Total* const tile_b = tile_a + SIZE_A;

    if (multiplies) {
        ShareA a;
        ShareB b;
        a.fetch(arguments.a.of(member).first, arguments.a.leading_dimension, rank);
        b.fetch(arguments.b.of(member).first, arguments.b.leading_dimension, rank);
        a.land(tile_a, rank, arguments.conjugate_a);
        b.land(tile_b, rank, arguments.conjugate_b);
    }
    block_barrier();
    if (!active) return;

    const auto row = [&](int i) -> int { return rank % TEAM_M + i * TEAM_M; };
    const auto column = [&](int j) -> int { return rank / TEAM_M + j * TEAM_N; };
    Total sums[THREAD_N][THREAD_M] = {};
    const auto add_products = [&](int first, int further) {
        Total left[THREAD_M];
        UNROLL for (int i = 0; i < THREAD_M; i++)
            left[i] = ShareA::element(tile_a, row(i), first, further);
        UNROLL for (int j = 0; j < THREAD_N; j++) {
            const Total right = ShareB::element(tile_b, column(j), first, further);
            UNROLL for (int i = 0; i < THREAD_M; i++)
                sums[j][i] = fused(left[i], right, sums[j][i]);
        }
    };
    if (multiplies) {
        _Pragma("unroll 1") for (int first = 0; first < K / STRIDE * STRIDE; first += STRIDE)
            UNROLL for (int k = 0; k < STRIDE; k++) add_products(first, k);
        UNROLL for (int k = 0; k < K % STRIDE; k++) add_products(K / STRIDE * STRIDE, k);
    }

    const Writer<M, N> writer(arguments.to, member, 0, 0);
    Output old[THREAD_N][THREAD_M] = {};
    if (!is_zero(writer.beta))
        UNROLL for (int j = 0; j < THREAD_N; j++)
            UNROLL for (int i = 0; i < THREAD_M; i++)
                if (row(i) < M && column(j) < N) old[j][i] = *writer.in_c({row(i), column(j)});
    UNROLL for (int j = 0; j < THREAD_N; j++)
        UNROLL for (int i = 0; i < THREAD_M; i++)
            if (row(i) < M && column(j) < N)
                *writer.in_d({row(i), column(j)}) = writer.result(sums[j][i], old[j][i]);
}
