// The two ends of a pass: how a line's points come from device memory, and go back to it. A thread
// moves a run of points, `first + r * STEP`, and all that is done point by point is fused in here.

// One end of pass P.
template <int P, bool IS_INPUT> struct End {
    static constexpr EndTraits TRAITS = IS_INPUT ? PASSES[P].input : PASSES[P].output;
    static constexpr Form FORM = TRAITS.form;
    static constexpr Reach REACH = TRAITS.reach;
    static constexpr bool IS_HINTED = TRAITS.is_hinted && REACH == Reach::Wide;
    static constexpr int STRIDE = TRAITS.stride;
    static constexpr bool IS_CHIRPED = TRAITS.is_chirped;
    static constexpr int TWIDDLE_LEVELS = TRAITS.twiddle_levels;
    static constexpr bool IS_PART = PASSES[P].is_part;
    static constexpr int POINTS = PASSES[P].points;
    static constexpr int ROW_POINTS = PASSES[P].row_points, ROWS = POINTS / ROW_POINTS;
    static constexpr bool HAS_ROW_STRIDE = TRAITS.has_row_stride;
    static constexpr int LENGTH = POINTS + (PASSES[P].method == Method::Rader);
    // Whether a real transform's symmetry is this end's business, and not a split stage's.
    static constexpr bool FOLDS = FORM == Form::Hermitian && TRAITS.route != Route::Split;

    using Part = Either<TRAITS.is_scratch, Real, Storage>;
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
    DEVICE Index whole_length() const { return IS_PART || IS_CHIRPED ? pass.whole_length : LENGTH; }

    // Which side of the middle of the whole transform a point is on: negative before it, zero on
    // it. The first point of a run is below STEP, so for most of the run the compiler can tell.
    template <int STEP> DEVICE int past_middle(int first, int r) const {
        if (IS_CHIRPED) {
            const Index distance = 2 * whole_index(first + r * STEP) - whole_length();
            return distance < 0 ? -1 : distance > 0;
        }
        if (2 * r * STEP > LENGTH) return 1;
        if (2 * (r + 1) * STEP <= LENGTH) return -1;
        // In quarters of a point. The line's place is a fraction of one.
        const i64 past_half = 2 * line.place - pass.place_stride;
        const int fraction =
            !IS_PART || line.place == 0 ? 0 : 2 + (past_half > 0) - (past_half < 0);
        return 4 * (first + r * STEP) + fraction - 2 * LENGTH;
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

    // Bluestein's padding fills at least the second half, which then costs no code at all.
    template <int STEP> DEVICE static bool is_surely_padding(int r) {
        return IS_CHIRPED && 2 * r * STEP > POINTS;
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

// Every read of the caller's input is here. The offset counts elements, and PARTS reals make one.
template <class End, int PARTS> DEVICE auto read_element(const PassArguments& pass, i64 offset) {
    const SideArguments& side = pass.input;
    using Part = typename End::Part;
    const Part* address = static_cast<const Part*>(side.data) + PARTS * offset;
    if constexpr (End::IS_HINTED && PASS_COUNT == 1) {
        return load_pack_with_neighbours<PARTS>(address);
    } else if constexpr (End::IS_HINTED) {
        return load_pack_hinted<PARTS>(address, cache_hint(pass.is_streamed));
    } else if constexpr (End::REACH == Reach::Wide) {
        return load_pack<PARTS>(address);
    } else if constexpr (End::REACH == Reach::Narrow) {
        Pack<Part, PARTS> element;
        UNROLL for (int part = 0; part < PARTS; part++) element[part] = address[part];
        return element;
    } else {
        return call_load<End::REACH, PARTS>(side, offset);
    }
}

// Every write of the caller's output is here.
template <class End, int PARTS>
DEVICE void write_element(const PassArguments& pass, i64 offset,
                          Pack<typename End::Part, PARTS> element) {
    const SideArguments& side = pass.output;
    using Part = typename End::Part;
    Part* address = static_cast<Part*>(side.data) + PARTS * offset;
    if constexpr (End::IS_HINTED)
        store_pack_hinted(address, element, cache_hint(pass.is_streamed));
    else if constexpr (End::REACH == Reach::Wide) store_pack(address, element);
    else if constexpr (End::REACH != Reach::Narrow) call_store<End::REACH>(side, offset, element);
    else UNROLL for (int part = 0; part < PARTS; part++) address[part] = element[part];
}

template <int P> struct Source : End<P, true> {
    using Base = End<P, true>;
    using Stored = typename Base::Stored;

    DEVICE void read_point(i64 offset, Stored& point) const {
        const PassArguments& pass = this->pass;
        if constexpr (Base::FORM == Form::Real) {
            point.re = read_element<Base, 1>(pass, offset).at[0], point.im = {};
        } else if constexpr (Base::FORM == Form::RealPairs) {
            point.re = read_element<Base, 1>(pass, offset).at[0];
            point.im = read_element<Base, 1>(pass, offset + pass.input.stride / 2).at[0];
        } else {
            const auto element = read_element<Base, 2>(pass, offset);
            point.re = element.at[0], point.im = element.at[1];
        }
    }

    // Only starts the loads, so that a thread can have many under way before it needs the first.
    template <int STEP, int COUNT> DEVICE void fetch(int first, Stored (&run)[COUNT]) const {
        if constexpr (Base::IS_CHIRPED || Base::FOLDS)
            UNROLL for (int r = 0; r < COUNT; r++) run[r].re = run[r].im = {};
        this->template for_each_held<COUNT, STEP>(
            first, [&](int r, i64 offset) INLINED { read_point(offset, run[r]); });
    }

    // Where a line mirrors itself its upper half stays zero, so that each element is read once.
    // Doubling the lower half makes up for that in the real part of the result, which is all we
    // keep.
    template <int STEP> DEVICE Value unfolded(int first, int r, Value value) const {
        const int past_middle = this->template past_middle<STEP>(first, r);
        if (past_middle > 0) return conjugate(value);
        if (past_middle == 0 || (r == 0 && this->whole_index(first) == 0)) return {value.re, 0};
        return Real(this->mirrors_itself() ? 2 : 1) * value;
    }

    template <int STEP, int COUNT>
    DEVICE void prepare(int first, const Stored (&fetched)[COUNT], Value (&run)[COUNT]) const {
        UNROLL for (int r = 0; r < COUNT; r++) {
            run[r].re = convert<Real>(fetched[r].re), run[r].im = convert<Real>(fetched[r].im);
            if constexpr (Base::FORM != Form::Real) run[r].im *= this->pass.input.scales.im;
            if constexpr (Base::FOLDS) assign(run[r], unfolded<STEP>(first, r, run[r]));
            if constexpr (Base::IS_CHIRPED) this->template chirp<STEP>(first, r, run[r]);
        }
        this->template twiddle<STEP>(first, run);
    }
};

template <int P> struct Target : End<P, false> {
    using Base = End<P, false>;
    using Part = typename Base::Part;

    DEVICE void write_point(i64 offset, const Value& value) const {
        const PassArguments& pass = this->pass;
        const Part re = convert<Part>(value.re * pass.output.scales.re);
        const Part im = convert<Part>(value.im * pass.output.scales.im);
        if constexpr (Base::FORM == Form::Real) {
            write_element<Base, 1>(pass, offset, {{re}});
        } else if constexpr (Base::FORM == Form::RealPairs) {
            write_element<Base, 1>(pass, offset, {{re}});
            write_element<Base, 1>(pass, offset + pass.output.stride / 2, {{im}});
        } else {
            write_element<Base, 2>(pass, offset, {{re, im}});
        }
    }

    template <int STEP, int COUNT> DEVICE void store(int first, Value (&run)[COUNT]) const {
        this->template twiddle<STEP>(first, run);
        // Outside the stores' branches, the chirp's loads can all be under way at once.
        if constexpr (Base::IS_CHIRPED) {
            UNROLL for (int r = 0; r < COUNT; r++) {
                run[r].im = -run[r].im;
                this->template chirp<STEP>(first, r, run[r]);
            }
        }
        this->template for_each_held<COUNT, STEP>(first, [&](int r, i64 offset) INLINED {
            if constexpr (Base::IS_PART && Base::FOLDS)
                if (this->template is_mirrored<STEP>(first, r)) run[r].im = -run[r].im;
            write_point(offset, run[r]);
        });
    }
};
