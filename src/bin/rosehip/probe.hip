// Uses what every real kernel needs: global and shared memory, a barrier and a wave shuffle.
// One block reverses THREADS numbers, then neighbouring lanes swap theirs.

struct Arguments {
    u32* numbers;
};

KERNEL(probe, Arguments, arguments) {
    u32* shared = shared_memory<u32>();
    shared[thread_index()] = arguments.numbers[thread_index()];
    block_barrier();
    arguments.numbers[thread_index()] = shuffle_xor(shared[THREADS - 1 - thread_index()], 1);
}
