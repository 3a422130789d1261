// Large batches of tiny products, with M and K compiled in. Such work is bound by memory, so the
// aim is to read each matrix once, with every load in flight together, and no padding.
//
// A block has several teams of threads. A team copies its member's A and B to shared memory, and
// then each of its threads computes THREAD_M x THREAD_N results, whose rows and columns are
// interleaved with its neighbours'. The kernel serves every n from LEAST_N to MOST_N, with larger
// teams for the larger ones.

constexpr int TEAM_M = (M + THREAD_M - 1) / THREAD_M;
constexpr bool KNOWS_N = LEAST_N == MOST_N;
// The values of k that are unrolled together: whole packs, and few enough to compile quickly.
constexpr int STRIDE = K <= 32 ? K : 8;

struct Arguments {
    Matrix<StoredA> a;
    Matrix<StoredB> b;
    Destination to;
    i64 members, first_block;
    u32 teams, member_size;
    i32 conjugate_a, conjugate_b;
};

// A thread's place in its team.
struct Seat {
    u32 rank, team_size;
};

// A thread's share of an operand of some rows by K, whose lines are read WIDTH elements at a time.
// Its tile lies as it does, unless it is TURNED so that the pitch need not depend on the rows.
template <class Stored, class Rounded, bool K_MAJOR, bool TURNED, int WIDTH, int PITCH, int PASSES>
struct Share {
    const u32 rows, packs = rows * K / WIDTH, per_line = (K_MAJOR ? K : rows) / WIDTH;
    Pack<Stored, WIDTH> held[PASSES];

    DEVICE Share(u32 rows) : rows(rows) {}

    DEVICE u32 line(u32 pack) const { return pack / per_line; }
    DEVICE u32 place(u32 pack) const { return pack % per_line * WIDTH; }

    DEVICE void fetch(MatrixView<Stored> matrix, Seat seat) {
        UNROLL for (int pass = 0; pass < PASSES; pass++) {
            const u32 pack = smaller(seat.rank + pass * seat.team_size, packs - 1);
            const Stored* from = &matrix(place(pack), line(pack));
            // A complex number need only be aligned as its parts are.
            if constexpr (WIDTH > 1 || ALIGNED) held[pass] = load_pack<WIDTH>(from);
            else held[pass][0] = *from;
        }
    }

    DEVICE void land(Total* tile, Seat seat, bool conjugated) const {
        UNROLL for (int pass = 0; pass < PASSES; pass++) {
            const u32 wanted = seat.rank + pass * seat.team_size, pack = smaller(wanted, packs - 1);
            Pack<Total, WIDTH> values;
            UNROLL for (int i = 0; i < WIDTH; i++) {
                values[i] = convert<Total>(convert<Rounded>(held[pass][i]));
                if (conjugated) values[i] = conjugate(values[i]);
            }
            const u32 at = TURNED ? place(pack) * PITCH + line(pack)
                                  : line(pack) * PITCH + place(pack);
            if (wanted < packs) store_pack(tile + at, values);
        }
    }

    // Rows past the last repeat it. Their results are dropped.
    DEVICE Total element(const Total* tile, u32 row, int first, int k) const {
        row = smaller(row, rows - 1);
        if (!K_MAJOR && !TURNED) return (tile + first * PITCH)[k * PITCH + row];
        return load_pack<WIDTH>(tile + first + row * PITCH + k / WIDTH * WIDTH)[k % WIDTH];
    }
};

// The loads of a thread in the team that has most.
struct Passes {
    static constexpr int LEAST_TEAM = TEAM_M * divide_up(LEAST_N, THREAD_N);
    static constexpr int OF_A = divide_up(M * K / WIDTH_A, LEAST_TEAM);
    static constexpr int OF_B = KNOWS_N ? divide_up(MOST_N * K / WIDTH_B, LEAST_TEAM)
                                        : divide_up(THREAD_N * K / WIDTH_B, TEAM_M);
};
using ShareA = Share<StoredA, RoundedA, A_K_MAJOR, false, WIDTH_A, PITCH_A, Passes::OF_A>;
using ShareB = Share<StoredB, RoundedB, B_K_MAJOR, B_TURNED, WIDTH_B, PITCH_B, Passes::OF_B>;

KERNEL(gemm_tiny, Arguments, arguments) {
    const u32 n = KNOWS_N ? MOST_N : arguments.to.n, team_n = divide_up<u32>(n, THREAD_N);
    const u32 team_size = TEAM_M * team_n;
    const u32 team = u32(thread_index()) / team_size, rank = u32(thread_index()) % team_size;
    const i64 member = (arguments.first_block + block_index()) * arguments.teams + team;
    const bool active = team < arguments.teams && member < arguments.members;
    const bool multiplies = active && !is_zero(arguments.to.alpha.of(member));
    Total* const tile_a = shared_memory<Total>() + team * arguments.member_size;
    Total* const tile_b = tile_a + SIZE_A;

    ShareA a(M);
    ShareB b(n);
    if (multiplies) {
        const Seat seat = {rank, team_size};
        a.fetch(arguments.a.of(member), seat);
        b.fetch(arguments.b.of(member), seat);
        a.land(tile_a, seat, arguments.conjugate_a);
        b.land(tile_b, seat, arguments.conjugate_b);
    }
    block_barrier();
    if (!active) return;

    const auto row = [&](int i) -> int { return rank % TEAM_M + i * TEAM_M; };
    const auto column = [&](int j) -> int { return rank / TEAM_M + j * team_n; };
    Total sums[THREAD_N][THREAD_M] = {};
    const auto add_products = [&](int first, int further) {
        Total left[THREAD_M];
        UNROLL for (int i = 0; i < THREAD_M; i++)
            left[i] = a.element(tile_a, row(i), first, further);
        UNROLL for (int j = 0; j < THREAD_N; j++) {
            const Total right = b.element(tile_b, column(j), first, further);
            UNROLL for (int i = 0; i < THREAD_M; i++)
                sums[j][i] = fused(left[i], right, sums[j][i]);
        }
    };
    if (multiplies) {
        _Pragma("unroll 1") for (int first = 0; first < K / STRIDE * STRIDE; first += STRIDE)
            UNROLL for (int k = 0; k < STRIDE; k++) add_products(first, k);
        UNROLL for (int k = 0; k < K % STRIDE; k++) add_products(K / STRIDE * STRIDE, k);
    }

    const Writer<M, MOST_N> writer(arguments.to, member, 0, 0);
    Output old[THREAD_N][THREAD_M] = {};
    if (!is_zero(writer.beta))
        UNROLL for (int j = 0; j < THREAD_N; j++)
            UNROLL for (int i = 0; i < THREAD_M; i++)
                if (row(i) < M && column(j) < int(n)) old[j][i] = *writer.in_c({row(i), column(j)});
    UNROLL for (int j = 0; j < THREAD_N; j++)
        UNROLL for (int i = 0; i < THREAD_M; i++)
            if (row(i) < M && column(j) < int(n))
                *writer.in_d({row(i), column(j)}) = writer.result(sums[j][i], old[j][i]);
}
