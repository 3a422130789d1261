// A wave's operands, as they are read from shared memory.
//
// No tile is ever transposed. Instead the rows are dealt to the lanes in an order that lets them
// read and write 16 bytes at a time.

using Unit = MatrixUnit<UnitFamily, InputA, InputB>;

constexpr int WAVE_M = TILE_M / WAVES_M, WAVE_N = TILE_N / WAVES_N;
// The groups of lanes take k in turns, a RUN at a time. A round gives each lane VALUES of them.
constexpr int VALUES = RUN > UNIT_DEPTH ? RUN : UNIT_DEPTH;
constexpr int ROUND = VALUES * Unit::GROUPS, ROUNDS = TILE_K / ROUND;
static_assert(Unit::DEPTH == UNIT_DEPTH && TILE_K % ROUND == 0);

using DealA = Deal<Unit::LANES_M, WAVE_M / Unit::LANES_M, 16 / sizeof(StagedA)>;
// Where an instruction takes several runs, it wants a column's in neighbouring registers.
constexpr bool READS_ALONG_N = RUN >= UNIT_DEPTH && (!B_K_MAJOR || B_KIND == SYMMETRIC);
using DealB = Deal<Unit::LANES_N, WAVE_N / Unit::LANES_N, READS_ALONG_N ? 16 / sizeof(StagedB) : 1>;

template <bool K_MAJOR> using LayoutA = TileLayout<StagedA, TILE_M, DealA, K_MAJOR, 0>;
template <bool K_MAJOR>
using LayoutB = TileLayout<StagedB, TILE_N, DealB, K_MAJOR, STAGES * LayoutA<K_MAJOR>::BYTES>;

DEVICE u32 wave_row() { return u32(wave_index()) % WAVES_M * WAVE_M; }
DEVICE u32 wave_column() { return u32(wave_index()) / WAVES_M * WAVE_N; }

// Of the eight bytes of two words, those that the selector's four bytes name.
DEVICE u32 pick_bytes(u32 low, u32 high, u32 selector) {
#ifdef __AMDGCN__
    return __builtin_amdgcn_perm(high, low, selector);
#elif TARGET_NVIDIA
    const u32 pairs = selector | selector >> 4;
    return __byte_perm(low, high, (pairs & 0xff) | (pairs >> 8 & 0xff00));
#else
    u32 picked = 0;
    UNROLL for (int shift = 0; shift < 32; shift += 8)
        picked |= u32(u8((u64(high) << 32 | low) >> u8(selector >> shift) * 8)) << shift;
    return picked;
#endif
}

// The word that the elements at one place of 2 or 4 lines make.
template <class Line, int SIDE> DEVICE u32 column_of(const Line (&lines)[SIDE], int place) {
    const u32 halves = place % 2 == 0 ? 0x05040100 : 0x07060302;
    const u32 bytes = place % 4 < 2 ? 0x05010400 : 0x07030602;
    const auto word = [&](int line) { return lines[line][place / SIDE]; };
    if constexpr (SIDE == 2) return pick_bytes(word(0), word(1), halves);
    else
        return pick_bytes(pick_bytes(word(0), word(1), bytes), pick_bytes(word(2), word(3), bytes),
                          halves);
}

// A lane's share of an operand for one round: some k for each of its rows.
template <class Staged, class Operand, class Rows> struct Fragment {
    using Values = Pack<Staged, VALUES>;
    // As Values, each narrow element would get a register of its own.
    using Held = Either<(sizeof(Staged) < 4), Pack<u32, sizeof(Values) / 4>, Values>;
    static constexpr bool FEEDS_WORDS = sizeof(Operand) < 4;
    using Feed = Pack<Either<FEEDS_WORDS, u32, Operand>,
                      FEEDS_WORDS ? UNIT_DEPTH * sizeof(Operand) / 4 : UNIT_DEPTH>;

    Held held[Rows::SLOTS];

    template <class Layout> DEVICE void read(int stage, int round, u32 first_row, u32 lane) {
        const u32 own = Layout::offset_of(first_row / Rows::LANES, lane, Unit::group() * RUN);
        const auto address = [&](int slot, int value) {
            const u32 k = round * ROUND + value / RUN * RUN * Unit::GROUPS + value % RUN;
            return Layout::at(stage, own, Layout::offset_of(slot, 0, k));
        };
        if constexpr (Layout::K_MAJOR) read_along_k(address);
        else if constexpr (sizeof(Staged) < 4 && Rows::SPAN * sizeof(Staged) >= 4)
            read_words_across_k(address);
        else read_across_k(address);
    }

    // One instruction's values, of which a real unit takes either the real parts (0) or the
    // imaginary ones (1), with their sign flipped on request.
    DEVICE Feed operand(int slot, int k, int part, u64 sign) const {
        Feed feed;
        if constexpr (FEEDS_WORDS) {
            constexpr int WORDS = sizeof(Feed) / 4;
            UNROLL for (int i = 0; i < WORDS; i++) feed[i] = held[slot][k / UNIT_DEPTH * WORDS + i];
        } else {
            UNROLL for (int i = 0; i < UNIT_DEPTH; i++) {
                const Staged x = bit_cast<Values>(held[slot])[k + i];
                if constexpr (is_complex<Staged> && !is_complex<Operand>)
                    feed[i] = part == 0 ? convert<Operand>(x.re)
                                        : flip_sign(convert<Operand>(x.im), sign & SIGN_BIT);
                else feed[i] = convert<Operand>(x);
            }
        }
        return feed;
    }

  private:
    template <class Address> DEVICE void read_along_k(Address address) {
        constexpr int DEEP = smaller<int>(RUN, 16 / sizeof(Staged));
        using Word = Either<(sizeof(Staged) < 4), u32, Staged>;
        constexpr int WORDS = DEEP * sizeof(Staged) / sizeof(Word);
        UNROLL for (int run = 0; run < VALUES / DEEP; run++) {
            UNROLL for (int slot = 0; slot < Rows::SLOTS; slot++) {
                const auto words = load_pack<WORDS>((const Word*)address(slot, run * DEEP));
                UNROLL for (int i = 0; i < WORDS; i++) held[slot][run * WORDS + i] = words[i];
            }
        }
    }

    template <class Address> DEVICE void read_across_k(Address address) {
        Values values[Rows::SLOTS];
        UNROLL for (int k = 0; k < VALUES; k++) {
            UNROLL for (int slot = 0; slot < Rows::SLOTS; slot += Rows::SPAN) {
                const auto pack = load_pack<Rows::SPAN>(address(slot, k));
                UNROLL for (int i = 0; i < Rows::SPAN; i++) values[slot + i][k] = pack[i];
            }
        }
        UNROLL for (int slot = 0; slot < Rows::SLOTS; slot++)
            held[slot] = bit_cast<Held>(values[slot]);
    }

    // Narrow elements are transposed a square of words at a time.
    template <class Address> DEVICE void read_words_across_k(Address address) {
        constexpr int SIDE = 4 / sizeof(Staged), WORDS = Rows::SPAN / SIDE;
        UNROLL for (int k = 0; k < VALUES; k += SIDE) {
            UNROLL for (int slot = 0; slot < Rows::SLOTS; slot += Rows::SPAN) {
                Pack<u32, WORDS> lines[SIDE];
                UNROLL for (int i = 0; i < SIDE; i++)
                    lines[i] = load_pack<WORDS>((const u32*)address(slot, k + i));
                UNROLL for (int i = 0; i < Rows::SPAN; i++)
                    held[slot + i][k / SIDE] = column_of(lines, i);
            }
        }
    }
};

struct Fragments {
    Fragment<StagedA, InputA, DealA> a;
    Fragment<StagedB, InputB, DealB> b;
};
