// One end of a pass: where each point of a line lies in memory, if it is held at all, and the roots
// that it meets there. A thread asks about a run of points, `first + r * STEP`.

template <int P, bool IS_INPUT> struct End {
    static constexpr EndTraits TRAITS = IS_INPUT ? PASSES[P].input : PASSES[P].output;
    static constexpr Form FORM = TRAITS.form;
    static constexpr Reach REACH = TRAITS.reach;
    static constexpr bool IS_HINTED = TRAITS.is_hinted && REACH == Reach::Wide;
    static constexpr int STRIDE = TRAITS.stride;
    static constexpr bool LINES_FIRST = TRAITS.lines_first;
    static constexpr bool IS_CHIRPED = TRAITS.is_chirped;
    static constexpr int TWIDDLE_LEVELS = TRAITS.twiddle_levels;
    static constexpr bool IS_PART = PASSES[P].is_part;
    static constexpr int POINTS = PASSES[P].points;
    static constexpr int ROW_POINTS = PASSES[P].row_points, ROWS = POINTS / ROW_POINTS;
    static constexpr bool HAS_ROW_STRIDE = TRAITS.has_row_stride;
    static constexpr int ROW_LENGTH = ROW_POINTS + (PASSES[P].method == Method::Rader);
    // Whether a real transform's symmetry is this end's business, and not a split stage's.
    static constexpr bool FOLDS = FORM == Form::Hermitian && TRAITS.route != Route::Split;
    // Whether the tile's own points are real here, with no root between them and memory.
    static constexpr bool IS_PLAINLY_REAL = FORM == Form::Real && !IS_CHIRPED && !TWIDDLE_LEVELS;

    using Part = Either<TRAITS.is_widened, Real, Storage>;
    using Stored = Complex<Part>;
    using Index = Either<IS_PART, i64, int>;

    const PassArguments& pass;
    const Position line;

    DEVICE const SideArguments& side() const { return IS_INPUT ? pass.input : pass.output; }

    DEVICE i64 stride() const { return STRIDE != 0 ? STRIDE : side().stride; }

    DEVICE i64 offset(int row, int column) const {
        return (IS_INPUT ? line.input : line.output) + side().row_stride * row + stride() * column;
    }
    DEVICE i64 offset(int point) const {
        if constexpr (!HAS_ROW_STRIDE) return offset(0, point);
        else return offset(quotient<ROW_POINTS>(point), remainder<ROW_POINTS>(point));
    }

    // Only an end that is part of a longer transform has points that are not its own indices.
    DEVICE Index whole_index(int point) const {
        return IS_PART ? line.place + pass.place_stride * point : point;
    }
    DEVICE Index whole_length() const {
        return IS_PART || IS_CHIRPED ? pass.whole_length : ROW_LENGTH;
    }

    // Which side of the middle of its whole row a point is on: negative before it, zero on it. The
    // first point of a run is below STEP, so for most of the run the compiler can tell.
    template <int STEP> DEVICE int past_middle(int first, int r) const {
        if constexpr (IS_CHIRPED) {
            const Index distance = 2 * whole_index(first + r * STEP) - whole_length();
            return distance < 0 ? -1 : distance > 0;
        } else {
            if constexpr (ROWS > 1) first = remainder<ROW_POINTS>(first);
            // A run down a column stays in the same place in each row.
            if constexpr (ROWS > 1 && STEP >= ROW_POINTS) r = 0;
            if (2 * r * STEP > ROW_LENGTH) return 1;
            if (2 * (r + 1) * STEP <= ROW_LENGTH) return -1;
            // In quarters of a point. The line's place is a fraction of one.
            const i64 past_half = 2 * line.place - pass.place_stride;
            const int fraction =
                !IS_PART || line.place == 0 ? 0 : 2 + (past_half > 0) - (past_half < 0);
            return 4 * (first + r * STEP) + fraction - 2 * ROW_LENGTH;
        }
    }

    // A Hermitian array holds the upper half of a spectrum as the conjugates of the lower.
    template <int STEP> DEVICE bool is_mirrored(int first, int r) const {
        if constexpr (FOLDS) return past_middle<STEP>(first, r) > 0;
        else return false;
    }

    // Whether the mirror images of this line's points are in the line too.
    DEVICE bool mirrors_itself() const {
        return !IS_PART || IS_CHIRPED || line.fold == 0 || 2 * line.fold == pass.fold_period;
    }

    // By `least_padding`, Bluestein's padding fills at least the last half, or the last third of a
    // real line. That part then costs no code at all.
    template <int STEP> DEVICE static bool is_surely_padding(int r) {
        if constexpr (FORM == Form::Real) return IS_CHIRPED && 3 * r * STEP > 2 * POINTS;
        else return IS_CHIRPED && 2 * r * STEP > POINTS;
    }

    // Calls visit(r, offset) for each point of a run that has an element of its own in memory.
    template <int COUNT, int STEP, class Visit>
    DEVICE void for_each_held(int first, Visit visit) const {
        const i64 own = offset(first), step = COUNT > 1 ? offset(STEP) - offset(0) : 0;
        UNROLL for (int r = 0; r < COUNT; r++) {
            if constexpr (IS_CHIRPED) {
                if (is_surely_padding<STEP>(r)) continue;
                // Compared with a constant, a point's index needs no register of its own.
                const Index further = (IS_PART ? pass.place_stride : 1) * r * STEP;
                if (further >= whole_length() - whole_index(first)) continue;
            }
            if constexpr (FOLDS) {
                if (is_mirrored<STEP>(first, r)) {
                    const i64 to_mirror = whole_length() - 2 * whole_index(first);
                    const i64 mirror = own + to_mirror * side().mirror_stride;
                    if (!mirrors_itself()) visit(r, mirror - r * step);
                    continue;
                }
            }
            visit(r, own + r * step);
        }
    }

    // A root of a long transform is a product of one entry from each level of its table.
    DEVICE Value joining_root(u32 point) const {
        constexpr int LEVEL_BITS = 8, LEVEL_SIZE = 1 << LEVEL_BITS;
        using Power = Either<TWIDDLE_LEVELS * LEVEL_BITS <= 32, u32, u64>;
        if constexpr (ROWS > 1) return look_up(side().twiddles, u32(line.twiddle) * ROWS + point);
        const Power power = Power(line.twiddle) * point;
        if constexpr (TWIDDLE_LEVELS == 1) return look_up(side().twiddles, power);
        Value root = look_up(side().twiddles, power % LEVEL_SIZE);
        UNROLL for (int level = 1; level < TWIDDLE_LEVELS; level++) {
            const u32 entry = (power >> level * LEVEL_BITS) % LEVEL_SIZE;
            root = root * look_up(side().twiddles, level * LEVEL_SIZE + entry);
        }
        return root;
    }

    // In a line of several rows, as a partial pass has, the twiddles go by rows.
    template <int STEP, int COUNT> DEVICE void twiddle(int first, Value (&run)[COUNT]) const {
        if constexpr (TWIDDLE_LEVELS > 0) {
            constexpr int UNIT = ROWS > 1 ? ROW_POINTS : 1;
            constexpr int BITS = bits_below(COUNT);
            Value roots[COUNT];
            assign(roots[0], joining_root(quotient<UNIT>(first)));
            if constexpr (STEP < UNIT) {
                UNROLL for (Value& point : run) multiply(point, point, roots[0]);
            } else {
                UNROLL for (int bit = 0; bit < BITS; bit++)
                    assign(roots[1 << bit], joining_root(STEP / UNIT << bit));
                multiply_by_powers<false>(run, roots);
            }
        }
    }

    template <int STEP> DEVICE void chirp(int first, int r, Value& value) const {
        // Added in 64 bits, the steps become constants in the loads, which then share one address.
        const i64 index = IS_PART ? whole_index(first + r * STEP) : i64(first) + r * STEP;
        if (is_surely_padding<STEP>(r)) value.re = value.im = 0;
        else multiply(value, value, look_up(pass.chirp, index));
    }
};
