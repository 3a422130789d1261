// The reflector of one long column for each member, by many blocks. A first launch measures the
// column and sets its diagonal element and tau, and a second scales the rest.

struct Arguments {
    Teams teams;
    View<T> a;
    Array<T> tau;
    Reflector* reflectors;
    i32 height, scales;
};
static_assert(sizeof(Reflector) <= REFLECTOR_BYTES);

// A sum of squares, measured in the largest part that went into it.
struct Squares {
    Real largest, sum;

    static DEVICE Squares of(T x) {
        const Real largest = largest_part(x);
        return {largest, largest == 0 ? 0 : squared(Unit(largest).measure(x))};
    }
    DEVICE Real measured_in(Real size) const {
        return largest == 0 ? 0 : sum * (largest / size) * (largest / size);
    }
    DEVICE Squares operator+(Squares other) const {
        const Real size = largest_of(largest, other.largest);
        return {size, measured_in(size) + other.measured_in(size)};
    }
};

KERNEL(qr_tall, Arguments, job) {
    const Seat seat = job.teams.seat();
    const auto a = job.a.of(seat.task);
    const i64 first = 1 + seat.part * THREADS + seat.rank, step = job.teams.parts * THREADS;
    T& tau = *job.tau.of(seat.task);
    if (job.scales) {
        if (tau == T{}) return;
        const Reflector reflector = job.reflectors[seat.task];
        for (i64 i = first; i < job.height; i += step) a(i, 0) = reflector.element_for(a(i, 0));
        return;
    }

    Squares squares{};
    for (i64 i = first; i < job.height; i += step) squares = squares + Squares::of(a(i, 0));
    if (!job.teams.add_up(seat, squares, 1)) return;
    const T diagonal = a(0, 0);
    tau = T{};
    if (!needs_reflector(diagonal, squares.largest)) return;
    const Unit unit(largest_of(squares.largest, largest_part(diagonal)));
    const Reflector reflector(unit, diagonal, squares.measured_in(unit.size));
    job.reflectors[seat.task] = reflector;
    a(0, 0) = reflector.new_diagonal;
    tau = reflector.tau;
}
