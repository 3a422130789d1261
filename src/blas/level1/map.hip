// Applies OPERATION to each pair (x[i], y[i]). A team takes one run of neighbouring elements, and
// each thread loads all of its share before it stores any, so that many loads are in flight and x
// may be y. Contiguous, aligned runs move 16 bytes at a time; others one element at a time.

struct Arguments {
    Teams teams;
    i64 length;
    u64 is_sequential;
    Vector<T> x, y;
    Scalar<Factor> factor;
    Scalar<RealOf<Factor>> cosine;
    Array<const T> parameters_on_device;
    double parameters[5];
};

// What an operation is unless it says otherwise. An idle one touches neither vector.
struct OnBoth {
    static constexpr bool WRITES_X = true, READS_Y = true, WRITES_Y = true;
    DEVICE void prepare(const Arguments&, i64) {}
    DEVICE bool is_idle() const { return false; }
};

struct Copy : OnBoth {
    static constexpr bool WRITES_X = false, READS_Y = false;
    DEVICE void apply(T& x, T& y) const { y = x; }
};

struct Swap : OnBoth {
    DEVICE void apply(T& x, T& y) const {
        const T old_x = x;
        x = y;
        y = old_x;
    }
};

struct WithFactor : OnBoth {
    Widened<Factor> factor;
    DEVICE void prepare(const Arguments& job, i64 member) {
        factor = widened(job.factor.of(member));
    }
};

struct Scale : WithFactor {
    static constexpr bool READS_Y = false, WRITES_Y = false;
    DEVICE bool is_idle() const { return factor == convert<Widened<Factor>>(1); }
    DEVICE void apply(T& x, T&) const { x = convert<T>(factor * widened(x)); }
};

struct AddMultiple : WithFactor {
    static constexpr bool WRITES_X = false;
    DEVICE bool is_idle() const { return factor == Widened<Factor>{}; }
    DEVICE void apply(T& x, T& y) const {
        y = convert<T>(fused(convert<Widened<T>>(factor), widened(x), widened(y)));
    }
};

// The factor is the sine.
struct Rotate : WithFactor {
    RealOf<Widened<Factor>> cosine;
    DEVICE void prepare(const Arguments& job, i64 member) {
        WithFactor::prepare(job, member);
        cosine = widened(job.cosine.of(member));
    }
    DEVICE void apply(T& x, T& y) const {
        const Widened<T> old_x = widened(x), old_y = widened(y);
        x = convert<T>(cosine * old_x + factor * old_y);
        y = convert<T>(cosine * old_y - conjugate(factor) * old_x);
    }
};

// A 2 x 2 matrix. Its flag says which entries are implied: -2 all, -1 none, 0 the diagonal's and 1
// the others.
struct Transform : OnBoth {
    using Real = RealOf<Widened<T>>;
    Real flag, h11, h21, h12, h22;
    DEVICE void prepare(const Arguments& job, i64 member) {
        const auto parameter = [&](int index) {
            if (job.parameters_on_device.base == 0) return Real(job.parameters[index]);
            return convert<Real>(job.parameters_on_device.of(member)[index]);
        };
        flag = parameter(0);
        h11 = flag == 0 ? 1 : parameter(1);
        h21 = flag > 0 ? -1 : parameter(2);
        h12 = flag > 0 ? 1 : parameter(3);
        h22 = flag == 0 ? 1 : parameter(4);
    }
    DEVICE bool is_idle() const { return flag == -2; }
    DEVICE void apply(T& x, T& y) const {
        const Widened<T> old_x = widened(x), old_y = widened(y);
        x = convert<T>(h11 * old_x + h12 * old_y);
        y = convert<T>(h21 * old_x + h22 * old_y);
    }
};

using Operation = OPERATION;

// Unlike a Pack of one, it asks for no more alignment than T does.
struct Single {
    T at[1];
};

// Maps COUNT units, a Pack or a Single each, that lie `step` elements apart.
template <class Unit, int COUNT>
DEVICE void map_units(const Operation& operation, VectorView<T> x, VectorView<T> y, i64 first,
                      int step, i64 length) {
    const auto unit = [&](VectorView<T> vector, int i) -> Unit& {
        return reinterpret_cast<Unit&>(vector[first + i * step]);
    };
    Unit xs[COUNT], ys[COUNT];
    UNROLL for (int i = 0; i < COUNT; i++) {
        if (first + i * step >= length) continue;
        xs[i] = unit(x, i);
        if (Operation::READS_Y) ys[i] = unit(y, i);
    }
    UNROLL for (int i = 0; i < COUNT; i++) {
        if (first + i * step >= length) continue;
        UNROLL for (int j = 0; j < int(sizeof(Unit) / sizeof(T)); j++) {
            operation.apply(xs[i].at[j], ys[i].at[j]);
        }
        if (Operation::WRITES_X) unit(x, i) = xs[i];
        if (Operation::WRITES_Y) unit(y, i) = ys[i];
    }
}

KERNEL(map, Arguments, job) {
    const Seat seat = job.teams.seat();
    if (seat.task >= job.teams.tasks) return;
    Operation operation;
    operation.prepare(job, seat.task);
    if (operation.is_idle()) return;

    const VectorView<T> x = job.x.of(seat.task), y = job.y.of(seat.task);
    const int size = job.teams.size(), run = size * PACKS * PACK_LENGTH;
    const i64 start = seat.part * run, length = job.length;
    const bool has_whole_packs = start + run <= length || length % PACK_LENGTH == 0;
    if (has_whole_packs && moves_in_packs(x) && moves_in_packs(y)) {
        map_units<Pack<T, PACK_LENGTH>, PACKS>(operation, {x.first, 1}, {y.first, 1},
                                               start + seat.rank * PACK_LENGTH,
                                               size * PACK_LENGTH, length);
    } else if (job.is_sequential) {
        ROLLED for (i64 i = 0; i < length; i++) map_units<Single, 1>(operation, x, y, i, 0, length);
    } else {
        // Each has an address of its own, so more at once would cost the packs' path registers.
        constexpr int SINGLES = smaller(PACKS * PACK_LENGTH, 4);
        ROLLED for (int offset = seat.rank; offset < run; offset += SINGLES * size) {
            map_units<Single, SINGLES>(operation, x, y, start + offset, size, length);
        }
    }
}
