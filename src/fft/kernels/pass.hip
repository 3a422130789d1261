// What the host tells the transform kernel: the shape of each pass at compile time, from
// ../kernel.rs, and sizes and addresses at run time, from ../arguments.rs. The fields are explained
// in ../pass.rs and ../tile.rs.

enum class Form { Complex, Real, RealPairs, Hermitian };
enum class Route { Direct, Copied, Split };
enum class Reach { Wide, Narrow, Pointer, Linked };
enum class Method { Plain, Rader, Bluestein };
enum class Numbering { Input, Output, Slot };

struct Side {
    Form form;
    Route route;
    Reach reach;
    bool is_scratch;
    bool is_hinted;
    int stride;  // or 0, if only the arguments tell
    bool lines_first;
    bool is_chirped;
    bool has_row_stride;
    int twiddle_levels;
    int line_stride;  // likewise
};

struct Digit {
    int radix;
    int weights[3];  // by Numbering
    int span;
    int first_twiddle;
    Numbering order;
    bool lines_first;
};

constexpr int MAX_DIGITS = 12;

struct Pass {
    Method method;
    bool is_part;
    Side input;
    Side output;
    int points;
    int row_points;
    int lines;
    int pitch;
    int swizzle_shift;
    int digit_count;
    Digit digits[MAX_DIGITS];
};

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
    Loop loops[MAX_LOOPS];
};

struct Arguments {
    PassArguments passes[PASS_COUNT];
};

DEVICE Position advance(Position from, Position step, i64 count) {
    return {from.input + step.input * count, from.output + step.output * count,
            from.twiddle + step.twiddle * count, from.place + step.place * count,
            from.fold + step.fold * count};
}

DEVICE Value look_up(const void* table, i64 index) {
    const Pack<Real, 2> entry = static_cast<const Pack<Real, 2>*>(table)[index];
    return {entry.at[0], entry.at[1]};
}
