// Filling the ring through the copy engine, with a warp for each operand.

// The boxes that this block fetches of a task's tiles of one operand.
template <bool IS_LEFT> struct Loader {
    static constexpr bool K_MAJOR = IS_LEFT ? LEFT_K_MAJOR : RIGHT_K_MAJOR;

    const TensorMap& map;
    const Feed& feed;
    const int first_line = feed.half() * feed.lines;
    Corner corner;

    DEVICE Loader(const Arguments& arguments, const Task& task)
        : map(IS_LEFT ? arguments.left_map : arguments.right_map),
          feed(IS_LEFT ? arguments.left : arguments.right) {
        const int row = IS_LEFT ? task.left_row() : task.right_row();
        const int k = task.first_k(arguments.schedule), member = task.member * feed.is_batched;
        corner = {K_MAJOR ? k : row, (K_MAJOR ? row : k) + first_line, member};
    }

    DEVICE void advance() { (K_MAJOR ? corner.x : corner.y) += TILE_K; }

    DEVICE void load(const Ring& ring) const {
        const u32 to = shared_address(feed.offset + first_line * LINE_BYTES) + ring.offset();
        const u32 rank = rank_in_cluster();
        const u16 blocks = feed.is_shared() ? 1 << rank | 1 << (rank ^ feed.sharing_bit) : 0;
        const u64 hint = box_hint(feed.early_tiles != 0);
        ring.filled().arrive_expecting(feed.bytes);
        for_each_box([&](int box, Corner at) {
            load_box(to + box * BOX_BYTES, blocks, map, at, hint, ring.filled());
        });
    }

    // Keeps memory busy while the kernel before this one ends. Whatever that still writes reaches
    // the same cache, so nothing stale is read.
    DEVICE void prefetch() {
        _Pragma("unroll 1") for (int tile = 0; tile < feed.early_tiles; tile++, advance())
            for_each_box([&](int, Corner at) { prefetch_box(map, at); });
    }

  private:
    template <class Body> DEVICE void for_each_box(Body&& body) const {
        int box = 0;
        _Pragma("unroll 1") do body(box, Corner{corner.x + box * TILE_K, corner.y, corner.z});
        while (!K_MAJOR && ++box < feed.boxes);
    }
};

template <bool IS_LEFT> DEVICE void load_tiles(const Arguments& arguments) {
    Tasks tasks = {arguments};
    // A scalar on the device cannot be read yet, and if it is zero the operands need not exist.
    const bool may_prefetch = !arguments.to.alpha.parts.on_device;
    if (Loader<IS_LEFT> first(arguments, tasks.current()); may_prefetch && is_elected())
        first.prefetch();
    wait_for_earlier_work();
    for (Ring ring = {arguments}; tasks.remain(); tasks.advance()) {
        const Task task = tasks.current();
        Loader<IS_LEFT> loader(arguments, task);
        _Pragma("unroll 1") for (int steps = tasks.steps(task); steps > 0; steps--) {
            ring.emptied().await(ring.parity ^ 1);
            if (is_elected()) loader.load(ring);
            loader.advance();
            ring.advance();
        }
    }
}
