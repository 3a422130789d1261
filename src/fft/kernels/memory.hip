// The two ends of a pass: how a line's points come from device memory, and go back to it. A thread
// moves a run of points, `first + r * STEP`, and all that is done point by point is fused in here.

template <bool STREAMED, int N, class T> DEVICE Pack<T, N> load_hinted(const T* address) {
#if TARGET_NVIDIA
    if constexpr (STREAMED && sizeof(T) * N == 4) {
        u32 w;
        asm volatile("ld.global.cs.u32 %0, [%1];" : "=r"(w) : "l"(address));
        return bit_cast<Pack<T, N>>(w);
    } else if constexpr (STREAMED && sizeof(T) * N == 8) {
        Pack<u32, 2> w;
        asm volatile("ld.global.cs.v2.u32 {%0, %1}, [%2];" : "=r"(w[0]), "=r"(w[1]) : "l"(address));
        return bit_cast<Pack<T, N>>(w);
    } else if constexpr (STREAMED && sizeof(T) * N == 16) {
        Pack<u64, 2> w;
        asm volatile("ld.global.cs.v2.u64 {%0, %1}, [%2];" : "=l"(w[0]), "=l"(w[1]) : "l"(address));
        return bit_cast<Pack<T, N>>(w);
    } else
#endif
    return load_pack<N>(address);
}
template <bool STREAMED, int N, class T> DEVICE void store_hinted(T* address, Pack<T, N> pack) {
#if TARGET_NVIDIA
    if constexpr (STREAMED && sizeof(T) * N == 4) {
        asm volatile("st.global.cs.u32 [%1], %0;" :: "r"(bit_cast<u32>(pack)), "l"(address));
    } else if constexpr (STREAMED && sizeof(T) * N == 8) {
        auto w = bit_cast<Pack<u32, 2>>(pack);
        asm volatile("st.global.cs.v2.u32 [%2], {%0, %1};" :: "r"(w[0]), "r"(w[1]), "l"(address));
    } else if constexpr (STREAMED && sizeof(T) * N == 16) {
        auto w = bit_cast<Pack<u64, 2>>(pack);
        asm volatile("st.global.cs.v2.u64 [%2], {%0, %1};" :: "l"(w[0]), "l"(w[1]), "l"(address));
    } else
#endif
    store_pack(address, pack);
}

// One end of pass P.
template <int P, bool IS_INPUT> struct End {
    static constexpr Side SIDE = IS_INPUT ? PASSES[P].input : PASSES[P].output;
    static constexpr Form FORM = SIDE.form;
    static constexpr Reach REACH = SIDE.reach;
    static constexpr bool IS_STREAMED = SIDE.is_streamed;
    static constexpr bool HAS_UNIT_STRIDE = SIDE.has_unit_stride;
    static constexpr bool IS_CHIRPED = SIDE.is_chirped;
    static constexpr int TWIDDLE_LEVELS = SIDE.twiddle_levels;
    static constexpr bool IS_PART = PASSES[P].is_part;
    static constexpr u32 POINTS = PASSES[P].points;
    // Whether a real transform's symmetry is this end's business, and not a split stage's.
    static constexpr bool FOLDS = FORM == Form::Hermitian && SIDE.route != Route::Split;

    using Part = Either<SIDE.is_scratch, Real, Storage>;
    using Stored = Complex<Part>;
    using Index = Either<IS_PART, i64, int>;

    const PassArguments& pass;
    const Position line;

    DEVICE const SideArguments& side() const { return IS_INPUT ? pass.input : pass.output; }

    DEVICE i64 offset(u32 point) const {
        const i64 start = IS_INPUT ? line.input : line.output;
        return start + (HAS_UNIT_STRIDE ? 1 : side().stride) * point;
    }

    // Only an end that is part of a longer transform has points that are not its own indices.
    DEVICE Index whole_index(u32 point) const {
        return IS_PART ? line.place + pass.place_stride * point : point;
    }

    DEVICE Index whole_length() const {
        constexpr u32 LENGTH = POINTS + (PASSES[P].method == Method::Rader);
        return IS_PART || IS_CHIRPED ? pass.whole_length : LENGTH;
    }

    // Bluestein's padding fills at least the second half, which then costs no code at all.
    DEVICE bool is_padding(u32 first, u32 past_first) const {
        if (!IS_CHIRPED) return false;
        return 2 * past_first > POINTS || whole_index(first + past_first) >= whole_length();
    }

    // A Hermitian array holds the upper half of a spectrum as the conjugates of the lower.
    DEVICE bool is_mirrored(u32 point) const {
        return FOLDS && 2 * whole_index(point) > whole_length();
    }

    // Whether the mirror images of this line's points are in the line too.
    DEVICE bool mirrors_itself() const {
        return !IS_PART || line.fold == 0 || 2 * line.fold == pass.fold_period;
    }

    // Calls visit(r, offset) for each point of a run that has an element of its own in memory.
    template <int COUNT, int STEP, class Visit> DEVICE void for_each_held(u32 first, Visit visit) const {
        const i64 step = (HAS_UNIT_STRIDE ? 1 : side().stride) * STEP;
        i64 at = offset(first);
        UNROLL for (int r = 0; r < COUNT; r++, at += step) {
            const u32 point = first + r * STEP;
            if (is_padding(first, r * STEP) || (is_mirrored(point) && mirrors_itself())) continue;
            const i64 to_mirror = (whole_length() - 2 * whole_index(point)) * side().mirror_stride;
            visit(r, IS_PART && is_mirrored(point) ? at + to_mirror : at);
        }
    }

    // A root of a long transform is a product of one entry from each level of the large table.
    DEVICE Value large_twiddle(u32 point) const {
        constexpr int LEVEL_BITS = 8, LEVEL_SIZE = 1 << LEVEL_BITS;
        using Power = Either<TWIDDLE_LEVELS * LEVEL_BITS <= 32, u32, u64>;
        const Power power = Power(line.twiddle) * point;
        Value root = look_up(side().twiddles, power % LEVEL_SIZE);
        UNROLL for (int level = 1; level < TWIDDLE_LEVELS; level++) {
            const u32 entry = (power >> level * LEVEL_BITS) % LEVEL_SIZE;
            root = root * look_up(side().twiddles, level * LEVEL_SIZE + entry);
        }
        return root;
    }

    template <int STEP, int COUNT> DEVICE void twiddle(u32 first, Value (&run)[COUNT]) const {
        if constexpr (TWIDDLE_LEVELS > 0) {
            Value roots[COUNT];
            roots[0] = large_twiddle(first);
            geometric_series<false>(roots, [&](int bit) { return large_twiddle(STEP << bit); });
            UNROLL for (int r = 0; r < COUNT; r++) run[r] = run[r] * roots[r];
        }
    }

    DEVICE Value chirped(u32 first, u32 past_first, Value value) const {
        if (2 * past_first > POINTS) return {};
        return value * look_up(pass.chirp, whole_index(first + past_first));
    }
};

// Every read of the caller's input is here. The offset counts elements, and PARTS reals make one.
template <class End, int PARTS> DEVICE auto read_element(const SideArguments& side, i64 offset) {
    using Part = typename End::Part;
    const Part* address = static_cast<const Part*>(side.data) + PARTS * offset;
    Pack<Part, PARTS> element;
    if constexpr (End::REACH == Reach::Wide) element = load_hinted<End::IS_STREAMED, PARTS>(address);
    else if constexpr (End::REACH != Reach::Narrow) element = call_load<End::REACH, PARTS>(side, offset);
    else UNROLL for (int part = 0; part < PARTS; part++) element[part] = address[part];
    return element;
}

// Every write of the caller's output is here.
template <class End, int PARTS>
DEVICE void write_element(const SideArguments& side, i64 offset, Pack<typename End::Part, PARTS> element) {
    using Part = typename End::Part;
    Part* address = static_cast<Part*>(side.data) + PARTS * offset;
    if constexpr (End::REACH == Reach::Wide) store_hinted<End::IS_STREAMED>(address, element);
    else if constexpr (End::REACH != Reach::Narrow) call_store<End::REACH>(side, offset, element);
    else UNROLL for (int part = 0; part < PARTS; part++) address[part] = element[part];
}

template <int P> struct Source : End<P, true> {
    using Base = End<P, true>;
    using Stored = typename Base::Stored;

    DEVICE Stored read_point(i64 offset) const {
        const SideArguments& side = this->side();
        if constexpr (Base::FORM == Form::Real) {
            return {read_element<Base, 1>(side, offset)[0], {}};
        } else if constexpr (Base::FORM == Form::RealPairs) {
            return {read_element<Base, 1>(side, offset)[0],
                    read_element<Base, 1>(side, offset + side.stride / 2)[0]};
        } else {
            return bit_cast<Stored>(read_element<Base, 2>(side, offset));
        }
    }

    // Only starts the loads, so that a thread can have many under way before it needs the first.
    template <int STEP, int COUNT> DEVICE void fetch(u32 first, Stored (&run)[COUNT]) const {
        UNROLL for (int r = 0; r < COUNT; r++) run[r] = {};
        this->template for_each_held<COUNT, STEP>(
            first, [&](int r, i64 offset) { run[r] = read_point(offset); });
    }

    // Where a line mirrors itself its upper half stays zero, so that each element is read once.
    // Doubling the lower half makes up for that in the real part of the result, which is all we keep.
    DEVICE Value unfolded(u32 point, Value value) const {
        if (!this->mirrors_itself()) return this->is_mirrored(point) ? conjugate(value) : value;
        const auto index = this->whole_index(point);
        if (index == 0 || 2 * index == this->whole_length()) return {value.re, 0};
        return value + value;
    }

    template <int STEP, int COUNT>
    DEVICE void prepare(u32 first, const Stored (&fetched)[COUNT], Value (&run)[COUNT]) const {
        UNROLL for (int r = 0; r < COUNT; r++) {
            run[r] = convert<Value>(fetched[r]);
            if (Base::FORM != Form::Real) run[r].im *= this->side().scales.im;
            if (Base::FOLDS) run[r] = unfolded(first + r * STEP, run[r]);
            if (Base::IS_CHIRPED) run[r] = this->chirped(first, r * STEP, run[r]);
        }
        this->template twiddle<STEP>(first, run);
    }
};

template <int P> struct Target : End<P, false> {
    using Base = End<P, false>;
    using Part = typename Base::Part;

    DEVICE void write_point(i64 offset, Value value) const {
        const SideArguments& side = this->side();
        const Part re = convert<Part>(value.re * side.scales.re);
        const Part im = convert<Part>(value.im * side.scales.im);
        if constexpr (Base::FORM == Form::Real) {
            write_element<Base, 1>(side, offset, {{re}});
        } else if constexpr (Base::FORM == Form::RealPairs) {
            write_element<Base, 1>(side, offset, {{re}});
            write_element<Base, 1>(side, offset + side.stride / 2, {{im}});
        } else {
            write_element<Base, 2>(side, offset, {{re, im}});
        }
    }

    template <int STEP, int COUNT> DEVICE void store(u32 first, Value (&run)[COUNT]) const {
        this->template twiddle<STEP>(first, run);
        UNROLL for (int r = 0; r < COUNT; r++) {
            if (Base::IS_CHIRPED) run[r] = this->chirped(first, r * STEP, conjugate(run[r]));
            if (Base::IS_PART && this->is_mirrored(first + r * STEP)) run[r] = conjugate(run[r]);
        }
        this->template for_each_held<COUNT, STEP>(
            first, [&](int r, i64 offset) { write_point(offset, run[r]); });
    }
};
