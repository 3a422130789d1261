// What the host tells the transform kernel: the shape of each pass at compile time, from
// ../kernel.rs, and sizes and addresses at run time, from ../arguments.rs. The fields are explained
// in ../pass.rs and ../tile.rs.

enum class Form { Complex, Real, RealPairs, Hermitian };
enum class Route { Direct, Copied, Split };
enum class Reach { Wide, Narrow, Pointer, Linked };
enum class Method { Plain, Rader, Bluestein };
enum class Numbering { Input, Output, Slot };

struct EndTraits {
    Form form;
    Route route;
    Reach reach;
    bool is_widened;  // as half precision is, in scratch
    bool is_hinted;
    int stride;  // or 0, if only the arguments tell
    bool lines_first;
    bool is_chirped;
    bool has_row_stride;
    int twiddle_levels;
    int line_stride;  // likewise
};

// These have no DEVICE functions, which AMD's compiler would refuse in a constant's initialiser.
struct Digit {
    int radix;
    int input_weight, output_weight, slot_weight;
    int span;
    int first_twiddle;
    Numbering order;
    bool lines_first;

    constexpr int weight(Numbering numbering) const {
        if (numbering == Numbering::Slot) return slot_weight;
        return numbering == Numbering::Input ? input_weight : output_weight;
    }
};

struct Digits {
    static constexpr int MOST = 12;
    Digit at[MOST];

    constexpr Digit operator[](int d) const { return at[d]; }
};

struct Pass {
    Method method;
    bool is_part;
    bool is_in_registers;
    EndTraits input;
    EndTraits output;
    int points;
    int row_points;
    int half_length;
    int plane_rows;
    int lines;
    int bundle;
    int pitch;
    int swizzle_shift;
    int digit_count;
    Digits digits;
};

// A struct whose fields are set by name, which C++17 has no initialiser for.
#define RECORD(Type, ...) [] { Type it{}; __VA_ARGS__; return it; }()

constexpr Pass PASSES[] = PASS_LIST;
constexpr int PASS_COUNT = sizeof(PASSES) / sizeof(Pass);

// Where a line lies, or how that changes along a loop.
struct Position {
    i64 input;
    i64 output;
    i64 twiddle;
    i64 place;
    i64 fold;
};

struct Loop {
    u64 length;
    Position step;
};

constexpr int MAX_LOOPS = 8;

struct SideArguments {
    void* data;
    i64 stride;
    i64 row_stride;
    i64 ring_stride;
    i64 mirror_stride;
    const void* twiddles;
    void* callback;
    void* callback_data;
    union {
        Value scales;  // of the real and the imaginary parts
        c64 room_for_scales;
    };
};

enum class Mode : u32 { OnePass, Clear, Pipelined };

struct Schedule {
    u32* counters;
    u32 first_block;
    Mode mode;
    u32 only_pass;
    u32 prefetch_distance;
    u32 bands;
    u32 last_band_width;
    u32 padding;
    u32 items;
    u32 ring_items;
    u32 rounds_per_item;
    u32 lag_rounds;
    u32 tickets_per_round;
};

struct PassArguments {
    Schedule schedule;
    u32 tiles_per_item;
    u32 tickets_per_round;
    u32 line_tiles;
    u32 tile_lines;
    u64 is_streamed;
    SideArguments input;
    SideArguments output;
    const void* stage_twiddles;
    const void* split_twiddles;
    const void* spectrum;
    const void* chirp;
    const u32* logarithms;
    i64 whole_length;
    i64 place_stride;
    i64 fold_period;
    Loop lines;
    Position bundle_step;
    Loop loops[MAX_LOOPS];
};

struct Arguments {
    PassArguments passes[PASS_COUNT];
};

DEVICE void advance(Position& position, const Position& step, i64 count) {
    position.input += step.input * count, position.output += step.output * count;
    position.twiddle += step.twiddle * count, position.place += step.place * count;
    position.fold += step.fold * count;
}

DEVICE Value look_up(const void* table, i64 index) {
    const Pack<Real, 2> entry = static_cast<const Pack<Real, 2>*>(table)[index];
    return {entry.at[0], entry.at[1]};
}
