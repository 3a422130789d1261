// The order of a product's jobs. A job is one tile of results of one member of the batch, over one
// split of k. Split s leaves its sums in the columns from s * n on, for combine.hip to add.

// Mirrors `Schedule` in arguments.rs. A member has fewer than 2^32 jobs.
struct Schedule {
    i64 k, split_depth;
    u32 down, across;  // tiles
    u32 band;          // rows of tiles that are walked together, so that they share the cache
    u32 splits;
    i64 backwards;  // whether the last tiles have the most work, and so should start first
};

// Index is wide enough for the jobs' count and for the matrices' sides.
template <class Index> struct Job {
    Index member, split, row, column, first_k, end_k;

    DEVICE Job(const Schedule& schedule, Index index, int tile_m, int tile_n) {
        const u32 tiles = schedule.down * schedule.across;
        member = index / (tiles * schedule.splits);
        const u32 in_member = index - member * (tiles * schedule.splits);
        split = in_member / tiles;
        first_k = split * Index(schedule.split_depth);
        end_k = smaller<Index>(schedule.k, first_k + schedule.split_depth);

        const u32 forwards = in_member % tiles;
        const u32 tile = schedule.backwards ? tiles - 1 - forwards : forwards;
        const u32 top = tile / (schedule.band * schedule.across) * schedule.band;
        const u32 height = smaller(schedule.band, schedule.down - top);
        const u32 in_band = tile - top * schedule.across;
        row = Index(top + in_band % height) * tile_m;
        column = Index(in_band / height) * tile_n;
    }
};
