// Ends what symmetric_product.hip began: adds up each element's partial sums in order, and sets y.
// A task is a strip of WIDTH packs, whose threads take turns through the slots.

struct Arguments {
    Teams teams;
    i64 slots, slot_length;
    const T* partial_sums;
    Product product;
};

KERNEL(symmetric_sum, Arguments, job) {
    using Sums = Pack<T, PACK_LENGTH>;
    const Seat seat = job.teams.seat();
    const u32 packs = job.slot_length / PACK_LENGTH, strips = packs / WIDTH;
    const u32 member = u32(seat.task) / strips;
    const int pack = u32(seat.task) % strips * WIDTH + seat.rank % WIDTH;
    auto* slots = reinterpret_cast<const Sums*>(job.partial_sums) + member * job.slots * packs;
    Sums sums{};
    const i64 first = pack * PACK_LENGTH, order = job.product.a.shape.rows;
    if (first < order && job.product.reads_inputs(member)) {
        sums = sum_every(slots + pack, seat.rank / WIDTH * packs, THREADS / WIDTH * packs,
                         job.slots * packs);
    }
    sums = sum_in_team(sums, WIDTH, THREADS);
    if (seat.rank < WIDTH) job.product.finish(member, first, order, sums);
}
