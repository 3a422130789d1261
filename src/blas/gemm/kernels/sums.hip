// A wave's results: how they are summed in its registers, and how they leave.

// AMD's compiler would put the arithmetic off, and hold every round's fragments meanwhile. It can
// be left to place MFMA, whose sums may be in registers of another kind.
template <class Sums> DEVICE void pin([[maybe_unused]] Sums& sums) {
#ifdef __AMDGCN__
    if constexpr (is_same<Sums, Pack<RealOf<Total>, 1>>) asm volatile("" : "+v"(sums[0]));
    else if constexpr (!is_same<UnitFamily, Mfma>) asm volatile("" : "+v"(sums));
#endif
}

// Arithmetic only ever gives quiet ones, which the upper word tells.
template <class T> DEVICE bool is_nan(T x) {
    if constexpr (is_same<T, double>) return u32(bit_cast<u64>(x) >> 31) > 0xffe00001;
    else return x != x;
}

using Window = Writer<WAVE_M, WAVE_N, WRITES_TRIANGLE>;

struct WaveSums {
    static constexpr int DOWN = DealA::SLOTS / Unit::A_SLOTS, ACROSS = DealB::SLOTS;
    // A real unit sums the two parts of complex results apart.
    static constexpr int PARTS = is_complex<Total> && !is_complex<InputA> ? 2 : 1;
    // A complex one keeps the imaginary parts this far after the real ones.
    static constexpr int TO_IMAGINARY = is_complex<InputA> ? Unit::SUMS / 2 : 0;
    // The columns that a lane has results in, for each slot of B.
    static constexpr int COLUMNS = (Unit::SUMS - TO_IMAGINARY) / Unit::A_SLOTS;

    // A lane's sums, as they move in up to 16 bytes at a time.
    using Sum = SumOf<RealOf<InputA>>;
    static constexpr int SLICE = smaller<int>(Unit::SUMS, 16 / sizeof(Sum));
    static constexpr int LANE_SLICES = ACROSS * DOWN * PARTS * Unit::SUMS / SLICE;
    using Slice = Pack<Sum, SLICE>;

    // NVRTC 13.0 forgets to wait for a lone chain of double-precision products that a loop carries.
    static_assert(!is_same<UnitFamily, Mma> || DOWN * ACROSS * PARTS > 1);

    Unit::Sums sums[ACROSS][DOWN][PARTS] = {};

    DEVICE void add_product(const Fragments& fragments, u64 b_sign) {
        UNROLL for (int k = 0; k < VALUES; k += UNIT_DEPTH)
            UNROLL for (int pair = 0; pair < PARTS * PARTS; pair++)
                add_parts(fragments, pair / 2, pair % 2, k, b_sign);
        UNROLL for (auto& column : sums)
            UNROLL for (auto& parts : column)
                UNROLL for (auto& sum : parts) pin(sum);
    }

    // Leaves zeros behind. In memory the threads' slices alternate.
    DEVICE void move_out(Slice* to) {
        UNROLL for (int index = 0; index < LANE_SLICES; index++) {
            Unit::Sums& part = part_with(index * SLICE);
            Slice slice;
            UNROLL for (int i = 0; i < SLICE; i++) {
                slice[i] = part[index * SLICE % Unit::SUMS + i];
                part[index * SLICE % Unit::SUMS + i] = 0;
            }
            store_wide(to + index * THREADS, slice);
        }
    }

    DEVICE void add(const Slice* from) {
        UNROLL for (int index = 0; index < LANE_SLICES; index++) {
            Unit::Sums& part = part_with(index * SLICE);
            const Slice slice = from[index * THREADS];
            UNROLL for (int i = 0; i < SLICE; i++) part[index * SLICE % Unit::SUMS + i] += slice[i];
        }
    }

    DEVICE void conjugate(u64 sign) {
        UNROLL for (auto& column : sums)
            UNROLL for (auto& parts : column)
                UNROLL for (int i = TO_IMAGINARY; i < Unit::SUMS; i++)
                    parts[PARTS - 1][i] = flip_sign<Sum>(parts[PARTS - 1][i], sign & SIGN_BIT);
    }

    // Whether any in the wave is NaN.
    DEVICE bool has_nan() const {
        u32 found = 0;
        UNROLL for (const auto& column : sums)
            UNROLL for (const auto& parts : column)
                UNROLL for (const auto& part : parts)
                    UNROLL for (int i = 0; i < Unit::SUMS; i++) found |= is_nan(part[i]);
        UNROLL for (int mask = 1; mask < WAVE_SIZE; mask *= 2) found |= shuffle_xor(found, mask);
        return found;
    }

    DEVICE void write(const Window& window, u64 sign) {
        if (!window.contains({0, 0}) || window.is_outside()) return;
        if (window.takes_packs<PACK>()) write_packs(window, sign);
        else write_elements(window, sign);
    }

  private:
    static constexpr int PACK = smaller<int>(16 / sizeof(Output), DealA::SPAN);
    static constexpr int OUTBOX_PITCH = WAVE_M + 16 / sizeof(Total);

    // That which holds a lane's sum of this index, counting through them all.
    DEVICE Unit::Sums& part_with(int sum) {
        const int part = sum / Unit::SUMS;
        return sums[part / PARTS / DOWN][part / PARTS % DOWN][part % PARTS];
    }

    template <class Left, class Right, class Of = Unit>
    static DEVICE void multiply(const Left* left, Right right, Unit::Sums& sums, u64 b_sign) {
        if constexpr (is_complex<InputA>) Of::multiply(left, right, sums, b_sign);
        else Of::multiply(left, right, sums);
    }

    // All of a product, or one of the four real ones that make a complex one.
    DEVICE void add_parts(const Fragments& fragments, int a_part, int b_part, int k, u64 b_sign) {
        const auto& [a, b] = fragments;
        const u64 sign = a_part == 1 ? b_sign ^ SIGN_BIT : b_sign;
        UNROLL for (int i = 0; i < DOWN; i++) {
            decltype(Fragments::a)::Feed left[Unit::A_SLOTS];
            UNROLL for (int slot = 0; slot < Unit::A_SLOTS; slot++)
                left[slot] = a.operand(i * Unit::A_SLOTS + slot, k, a_part, 0);
            UNROLL for (int j = 0; j < ACROSS; j++)
                multiply(left, b.operand(j, k, b_part, sign), sums[j][i][a_part ^ b_part], b_sign);
        }
    }

    DEVICE Total total(int a_slot, int b_slot, int column, u64 sign) const {
        const auto& parts = sums[b_slot][a_slot / Unit::A_SLOTS];
        const int index = a_slot % Unit::A_SLOTS * COLUMNS + column;
        const Sum real = parts[0][index], imaginary = parts[PARTS - 1][index + TO_IMAGINARY];
        if (!is_complex<Total>) return convert<Total>(real);
        return convert<Total>(Complex<Sum>{real, flip_sign(imaginary, sign & SIGN_BIT)});
    }

    // Results always leave from the first slots, so that the loops over slots can stay rolled. That
    // keeps the kernel quick to compile.
    template <int SLOTS> DEVICE void drop_first() {
        UNROLL for (int j = 0; j + SLOTS < ACROSS; j++)
            UNROLL for (int i = 0; i < DOWN; i++)
                UNROLL for (int part = 0; part < PARTS; part++)
                    sums[j][i][part] = sums[j + SLOTS][i][part];
    }

    // Straight from the registers, where a lane's rows are neighbours already.
    DEVICE void write_packs(const Window& window, u64 sign) {
        constexpr int PACKS_DOWN = DealA::SLOTS / PACK, TO_A_SLOT = PACKS_DOWN * COLUMNS;
        constexpr int MOST_IN_FLIGHT = ACROSS * TO_A_SLOT <= 8 || is_complex<Total> ? 4 : 8;
        constexpr int SLOTS = smaller(larger(MOST_IN_FLIGHT / TO_A_SLOT, 1), ACROSS);
        const int own_row = afresh(DealA::row(0, Unit::m_lane()));
        const u32 own_column = Unit::sum_column(0);
        ROLLED for (u32 turn = 0; turn < ACROSS / SLOTS; turn++) {
            Place places[SLOTS * TO_A_SLOT];
            Pack<Total, PACK> totals[SLOTS * TO_A_SLOT];
            UNROLL for (int i = 0; i < SLOTS * TO_A_SLOT; i++) {
                const int a_slot = i % PACKS_DOWN * PACK, b_slot = i / TO_A_SLOT;
                const int column = i / PACKS_DOWN % COLUMNS;
                const u32 across = Unit::sum_column(column) - own_column;
                places[i] = {int(DealA::row(a_slot, 0)), int(DealB::row(b_slot, across))};
                UNROLL for (int e = 0; e < PACK; e++)
                    totals[i][e] = total(a_slot + e, b_slot, column, sign);
            }
            drop_first<SLOTS>();
            const Place corner = {own_row, int(DealB::row(turn * SLOTS, own_column))};
            window.from(corner).write<true>(places, totals);
        }
    }

    // Through shared memory, so that neighbouring lanes have neighbouring elements.
    DEVICE void write_elements(const Window& window, u64 sign) {
        const u32 lane = afresh(lane_index()) % WAVE_SIZE;
        ROLLED for (int slot = 0; slot < ACROSS; slot++) {
            if (int(DealB::row(slot, 0)) >= window.columns) break;
            UNROLL for (int a_slot = 0; a_slot < DealA::SLOTS; a_slot++)
                UNROLL for (int column = 0; column < COLUMNS; column++)
                    *outbox(DealA::row(a_slot, Unit::m_lane()), Unit::sum_column(column)) =
                        total(a_slot, 0, column, sign);
            drop_first<1>();
            wave_barrier();
            drain(window, slot, lane);
            wave_barrier();
        }
    }

    static DEVICE Total* outbox(u32 row, u32 column) {
        const u32 line = wave_index() * Unit::LANES_N + column;
        return shared_memory<Total>() + line * OUTBOX_PITCH + row;
    }

    static DEVICE void drain(const Window& window, int slot, u32 lane) {
        constexpr int EACH = WAVE_M * Unit::LANES_N / WAVE_SIZE;
        // Small tiles hide the wait for C behind other blocks, and need their registers for that.
        // After a long k it matters less than the time to compile.
        constexpr bool CAN_WAIT = ACROSS * DOWN <= 4 || is_complex<Total> || READS_AHEAD;
        constexpr int AT_ONCE = smaller(EACH, CAN_WAIT ? 4 : 8);
        ROLLED for (u32 turn = 0; turn < EACH / AT_ONCE; turn++) {
            const u32 first = turn * AT_ONCE * WAVE_SIZE + lane;
            const int row = first % WAVE_M, column = first / WAVE_M;
            Place places[AT_ONCE];
            Pack<Total, 1> totals[AT_ONCE];
            UNROLL for (int i = 0; i < AT_ONCE; i++) {
                const int down = i * WAVE_SIZE % WAVE_M, across = i * WAVE_SIZE / WAVE_M;
                places[i] = {down, int(DealB::row(0, across))};
                totals[i] = load_pack<1>(outbox(row, column) + down + across * OUTBOX_PITCH);
            }
            window.from({row, int(DealB::row(slot, column))}).write<false>(places, totals);
        }
    }
};
