// Uses each part of the prelude that differs by target. It is compiled, and never run.

struct Arguments {
    u32* counters;
    float* floats;
    double* doubles;
};

KERNEL(prelude, Arguments, arguments) {
    u32& ticket = *shared_memory<u32>();
    if (thread_index() == 0) {
        ticket = draw_ticket(arguments.counters);
        acquire_at_least(arguments.counters + 1, ticket);
    }
    block_barrier();

    const u32 index = block_index() * THREADS + thread_index();
    Pack<float, 4> pack = load_pack<4>(arguments.floats + 4 * index);
    pack[0] = convert<float>(convert<f16>(pack[0])) + convert<float>(convert<bf16>(pack[1]));
    pack[1] = square_root(magnitude(fused(pack[0], pack[2], pack[3])));
    store_pack(arguments.floats + 4 * index, pack);
    wave_barrier();
    const double other = shuffle_xor(arguments.doubles[index], 1);
    arguments.doubles[index] = square_root(magnitude(fused(other, other, double(ticket))));

    block_barrier();
    if (thread_index() == 0) release_add(arguments.counters + 1, 1);
}
