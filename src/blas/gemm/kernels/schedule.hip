// The order of a product's jobs. A job is one tile of results of one member of the batch, over one
// split of k. Split s leaves its sums in the columns from s * n on, for combine.hip to add.

// Mirrors its namesake in arguments.rs. A true division takes a hundred clocks or more, which every
// block would spend several times before its first load.
struct Reciprocal {
    u64 scaled;

    template <class Index> DEVICE Index times(Index x) const {
#if TARGET_NVIDIA
        return __umul64hi(u64(x + 1), scaled);
#else
        return static_cast<unsigned __int128>(u64(x + 1)) * scaled >> 64;
#endif
    }
};

// Mirrors `Schedule` in arguments.rs. A member has fewer than 2^32 jobs.
struct Schedule {
    i64 k, split_depth;
    u32 down, across;  // tiles
    u32 band;          // rows of tiles that are walked together, so that they share the cache
    u32 splits;
    i64 backwards;  // whether the last tiles have the most work, and so should start first
    Reciprocal per_member, per_split, per_band, per_height, per_last_height;
};

// Index is wide enough for the jobs' count and for the matrices' sides.
template <class Index> struct Job {
    Index member, split, row, column, first_k, end_k;

    DEVICE Job(const Schedule& schedule, Index index, int tile_m, int tile_n) {
        const u32 tiles = schedule.down * schedule.across;
        member = schedule.per_member.times(index);
        const u32 in_member = index - member * (tiles * schedule.splits);
        split = schedule.per_split.times(in_member);
        first_k = split * Index(schedule.split_depth);
        end_k = smaller<Index>(schedule.k, first_k + schedule.split_depth);

        const u32 forwards = in_member - u32(split) * tiles;
        const u32 tile = schedule.backwards ? tiles - 1 - forwards : forwards;
        const u32 top = schedule.per_band.times(tile) * schedule.band;
        const u32 height = smaller(schedule.band, schedule.down - top);
        const u32 in_band = tile - top * schedule.across;
        const bool is_short = height < schedule.band;
        const u32 from_left =
            (is_short ? schedule.per_last_height : schedule.per_height).times(in_band);
        row = Index(top + in_band - from_left * height) * tile_m;
        column = Index(from_left) * tile_n;
    }
};
