// What a block does with one tile of one pass.

// Where a tile's first line is, and how many lines it has, or bundles of them.
struct Location {
    Position origin;
    int lines_present;
};

DEVICE Location locate(const PassArguments& pass, u32 tile) {
    u32 rest = !HAS_OUTER_LOOPS || tile < pass.line_tiles ? 0 : tile / pass.line_tiles;
    const u64 first_line = u64(tile - rest * pass.line_tiles) * pass.tile_lines;
    Location location{{}, int(smaller<u64>(pass.tile_lines, pass.lines.length - first_line))};
    advance(location.origin, pass.lines.step, first_line);
    if constexpr (HAS_OUTER_LOOPS) {
        NO_UNROLL for (int i = 0; rest != 0; i++) {
            advance(location.origin, pass.loops[i].step, rest % u32(pass.loops[i].length));
            rest /= u32(pass.loops[i].length);
        }
    }
    return location;
}

// A block with a very large tile has few others beside it, and leaves device memory idle while it
// computes. So it asks the cache for a tile that another block will soon begin.
template <int P> DEVICE void prefetch_later_tile(const PassArguments& pass) {
    using T = Tile<P>;
    using Stored = typename T::Stored;
    const u32 number = pass.schedule.first_block + block_index() + pass.schedule.prefetch_distance;
    if (number >= pass.tiles_per_item) return;
    const Location later = locate(pass, number);
    const T tile{pass, later.origin, later.lines_present * T::BUNDLE};
    constexpr int CACHE_LINE = 128, STEP = CACHE_LINE / sizeof(Stored);
    constexpr int ACROSS = divide_up(T::INPUT_LINES_FIRST ? T::LINES : T::POINTS, STEP);
    constexpr int COUNT = ACROSS * (T::INPUT_LINES_FIRST ? T::POINTS : T::LINES);
    constexpr bool IS_PADDED = Source<P>::IS_CHIRPED ||
                               (T::METHOD == Method::Bluestein && T::INPUT_ROUTE == Route::Split);
    const int points = IS_PADDED ? pass.whole_length : T::POINTS;
    NO_UNROLL for (int piece = thread_index(); piece < COUNT; piece += THREADS) {
        const int fast = remainder<ACROSS>(piece) * STEP, slow = quotient<ACROSS>(piece);
        const int line = T::INPUT_LINES_FIRST ? fast : slow;
        const int point = T::INPUT_LINES_FIRST ? slow : fast;
        if (line < tile.lines_present && point < points)
            prefetch(static_cast<const Stored*>(pass.input.data) + tile.source(line).offset(point));
    }
}

// By the end of the first stage the block's own loads have arrived.
template <int P, int D> DEVICE void after_stage(const PassArguments& pass) {
    if constexpr (PREFETCHES && D == 0) prefetch_later_tile<P>(pass);
}

template <int P> using EarlyDigits = IndicesBelow<Tile<P>::LAST>;

template <int P, int... D>
DEVICE void transform_tile(const PassArguments& pass, const Location& location, Indices<D...>) {
    using T = Tile<P>;
    const T tile{pass, location.origin, T::LINES == 1 ? 1 : location.lines_present * T::BUNDLE};
    if constexpr (T::INPUT_ROUTE == Route::Copied) Copy<P>::in(tile);
    if constexpr (T::INPUT_ROUTE == Route::Split) Split<P>::in(tile);

    ((Stage<P, D, Way::Forward>::run(tile), after_stage<P, D>(pass)), ...);
    if constexpr (T::METHOD == Method::Plain) {
        Stage<P, T::LAST, Way::Forward>::run(tile);
    } else {
        Stage<P, T::LAST, Way::Turning>::run(tile);
        (Stage<P, T::LAST - 1 - D, Way::Backward>::run(tile), ...);
    }

    if constexpr (T::OUTPUT_ROUTE == Route::Copied) Copy<P>::out(tile);
    if constexpr (T::OUTPUT_ROUTE == Route::Split) Split<P>::out(tile);
}
