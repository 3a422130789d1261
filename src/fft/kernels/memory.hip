// How a line's points come from device memory, and go back to it. A thread moves a run of points,
// and all that is done point by point is fused in here.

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
        if constexpr (Base::ROWS > 1) {
            const bool is_along_row = STEP < Base::ROW_POINTS;
            const bool is_first = remainder<Base::ROW_POINTS>(first) == 0 && !(is_along_row && r);
            if (past_middle == 0 || is_first) return value;
        } else if (past_middle == 0 || (r == 0 && this->whole_index(first) == 0)) {
            return {value.re, 0};
        }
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
