// How a step's operands get from a stage to wgmma.

// Tiles that wgmma reads by itself.
template <bool K_MAJOR> struct DescribedTiles {
    const Described<K_MAJOR> first;

    DEVICE DescribedTiles(u32 offset, u32 = 0)
        : first(uniform(Described<K_MAJOR>::at(shared_address(offset)))) {}

    DEVICE void begin(const Arguments&, const Task&, Range) {}
    DEVICE Described<K_MAJOR> at(const Ring& ring) const {
        return {first.low + ring.stage * (ring.arguments.stage_bytes / 16)};
    }
};

// A warp's rows of a left operand that goes through registers. A lane reads two rows at two values
// of k for each quarter. A gathered operand is shifted and rounded on the way.
struct ReadTiles {
    const u32 offset, warp;
    u32 places[2][2];   // of the first quarter's elements in a stage
    u32 strides[2][2];  // from one quarter's to the next one's

    DEVICE void begin(const Arguments& arguments, const Task& task, Range range) {
        const u32 first_row = offset / LINE_BYTES + warp * WARP_ROWS + lane_index() / 4;
        // Past a thin tile lies what others may be writing.
        const u32 last_row = arguments.feeds[LEFT].tile_lines - 1;
        UNROLL for (int turn = 0; turn < 2; turn++) {
            const u32 start = GATHERS ? line_start<LEFT>(arguments, task, range, own_k(turn)) : 0;
            UNROLL for (int half = 0; half < 2; half++) {
                const u32 row = smaller(first_row + half * 8, last_row);
                const u32 line = row / TILE_K * TILE_K + own_k(turn);
                const u32 byte = row % TILE_K * sizeof(u32) + start % SECTOR_BYTES;
                const bool overhangs = GATHERS && byte >= LINE_BYTES;
                const u32 overhang = arguments.overhangs_at + line * OVERHANG_BYTES;
                places[half][turn] =
                    overhangs ? overhang + byte % LINE_BYTES : swizzled(line, byte);
                strides[half][turn] = QUARTER_K * (overhangs ? OVERHANG_BYTES : LINE_BYTES);
            }
        }
    }

    // The step before needs its registers until it ends, so it is awaited once the reads are made.
    DEVICE Fragments at(const Ring& ring) const {
        u32 words[QUARTERS][2][2];
        UNROLL for (int quarter = 0; quarter < QUARTERS; quarter++)
            UNROLL for (int i = 0; i < 4; i++)
                words[quarter][i / 2][i % 2] = read(ring, quarter, i / 2, i % 2);
        await_steps<0>();
        Fragments fragments;
        UNROLL for (int quarter = 0; quarter < QUARTERS; quarter++)
            UNROLL for (int i = 0; i < 4; i++) {
                const auto& both = words[quarter][i % 2];
                fragments[quarter][i] = selected(is_odd(), both[1 - i / 2], both[i / 2]);
            }
        return fragments;
    }

  private:
    static constexpr u32 QUARTER_K = TILE_K / QUARTERS;

    // Odd lanes read their two values of k in the other order, which avoids bank conflicts.
    static DEVICE u32 is_odd() { return lane_index() % 2; }
    static DEVICE u32 own_k(int turn) { return lane_index() % 4 + 4 * (turn ^ is_odd()); }

    DEVICE u32 read(const Ring& ring, int quarter, int half, int turn) const {
        const u32 stride = GATHERS ? strides[half][turn] : QUARTER_K * LINE_BYTES;
        const u8* first = shared_memory<u8>(ring.offset() + places[half][turn]);
        const float element = *reinterpret_cast<const float*>(first + quarter * stride);
        return GATHERS ? tf32(element).bits : bit_cast<u32>(element);
    }

    // A choice that the compiler cannot move across a wait.
    static DEVICE u32 selected(bool takes_first, u32 first, u32 second) {
        u32 word;
        asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; selp.u32 %0, %2, %3, p; }"
                     : "=r"(word) : "r"(u32(takes_first)), "r"(first), "r"(second));
        return word;
    }
};

using LeftTiles = Either<LEFT_IN_REGISTERS, ReadTiles, DescribedTiles<LEFT_K_MAJOR>>;
using RightTiles = DescribedTiles<RIGHT_K_MAJOR>;
