// Filling the ring through the copy engine, with a warp for each operand. Its one lane can hardly
// keep up with narrow tiles, so all that it needs for a step is worked out once and kept.

DEVICE void prefetch_maps(const Arguments& arguments, Side side) {
    prefetch_map(arguments.maps[side].last_box);
    if (!is_k_major(side)) prefetch_map(arguments.maps[side].other_boxes);
}

// The boxes that this block fetches of one operand's tiles, counted from the last.
struct Loader {
    static constexpr int MOST_BOXES =
        divide_up(larger(LEFT_K_MAJOR ? 1 : GROUPS * GROUP_ROWS, RIGHT_K_MAJOR ? 1 : int(WIDEST)),
                  TILE_K);

    const Side side;
    const Feed& feed;
    const Maps& maps;
    const bool along_k = is_k_major(side);
    const int first_line = feed.half() * feed.lines;
    const u32 to =
        uniform(shared_address(feed.offset + (feed.last_box_row + first_line) * LINE_BYTES));
    const u32 bytes = uniform(feed.bytes), boxes = uniform(feed.boxes);
    const u32 blocks = CLUSTER_BLOCKS > 1 ? uniform(feed.sharers()) : 0;
    const u64 hint = uniform(box_hint(feed.early_tiles != 0));
    Corner corner;

    DEVICE Loader(const Arguments& arguments, Side side)
        : side(side), feed(arguments.feeds[side]), maps(*uniform(&arguments.maps[side])) {}

    DEVICE void begin(const Schedule& schedule, const Task& task) {
        const int row = task.first_row(side) + feed.last_box_row;
        const int k = task.first_k(schedule), member = task.member * feed.is_batched;
        corner = {along_k ? k : row, (along_k ? row : k) + first_line, member};
    }

    DEVICE void advance() {
        corner.x += along_k ? TILE_K : 0;
        corner.y += along_k ? 0 : TILE_K;
    }

    DEVICE void load(const Ring& ring) const {
        ring.filled().arrive_expecting(bytes);
        if (blocks != 0) load_boxes<true>(ring);
        else load_boxes<false>(ring);
    }

    // Keeps memory busy while the kernel before this one ends. Whatever that still writes reaches
    // the same cache, so nothing stale is read.
    DEVICE void prefetch() {
        NO_UNROLL for (int tile = 0; tile < feed.early_tiles; tile++, advance())
            NO_UNROLL for (int box = 0; box < boxes; box++)
                prefetch_box(map_of(box), corner_of(box));
    }

  private:
    DEVICE Corner corner_of(int box) const { return {corner.x - box * TILE_K, corner.y, corner.z}; }
    DEVICE const TensorMap& map_of(int box) const { return box ? maps.other_boxes : maps.last_box; }

    template <bool IS_SHARED> DEVICE void load_boxes(const Ring& ring) const {
        UNROLL for (int box = 0; box < MOST_BOXES; box++) {
            if (box > 0 && box >= boxes) return;
            const u32 start = to + ring.offset() - box * BOX_BYTES;
            load_box<IS_SHARED>(start, blocks, map_of(box), corner_of(box), hint, ring.filled());
        }
    }
};

DEVICE void load_tiles(const Arguments& arguments, Side side) {
    Ring ring = {arguments};
    Loader loader(arguments, side);
    for (Tasks tasks = {arguments}; tasks.advance();) {
        const Task task = tasks.current();
        loader.begin(arguments.schedule, task);
        if (tasks.is_first()) {
            // An alpha on the device cannot be read yet, and may mean that there are no operands.
            if (!arguments.to.alpha.parts.on_device && is_elected()) Loader(loader).prefetch();
            wait_for_earlier_work();
        }
        NO_UNROLL for (int steps = Range(arguments, task).steps(); steps > 0; steps--) {
            ring.emptied().await(ring.parity ^ 1);
            if (is_elected()) loader.load(ring);
            loader.advance();
            ring.advance();
        }
    }
    if (side != LEFT) return;
    admit_next_kernel();
    // A signal to a block that has left is a fault, so this one stays until the last have come. A
    // barrier across the cluster would not do: it can overtake them.
    if constexpr (CLUSTER_BLOCKS > 1)
        NO_UNROLL for (u32 stage = 0; stage < arguments.stages; stage++, ring.advance())
            ring.emptied().await(ring.parity ^ 1);
}
