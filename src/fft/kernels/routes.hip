// The ways between device memory and a tile, for when the butterflies cannot go there directly.

// A copy takes points in their own order, so it is coalesced however short the lines are. Rader's
// method sorts them by logarithm on the way, and keeps point 0 in a slot past the others.
template <int P> constexpr u32 copied_points = Tile<P>::POINTS + (Tile<P>::METHOD == Method::Rader);

template <Numbering N, int P> DEVICE Value& copied_point(const Tile<P>& tile, Piece piece) {
    const u32 point = Tile<P>::METHOD == Method::Rader ? tile.pass.logarithms[piece.index] : piece.index;
    return tile.at(tile.template slot<N>(piece.line, point));
}

template <int P> DEVICE void copy_in(const Tile<P>& tile) {
    tile.template for_each_fetched_piece<copied_points<P>, 1>(
        [&](Piece piece, auto& fetched) {
            tile.source(piece.line).template fetch<0>(piece.index, fetched);
        },
        [&](Piece piece, auto& fetched) {
            Value point[1];
            tile.source(piece.line).template prepare<0>(piece.index, fetched, point);
            copied_point<Numbering::Input>(tile, piece) = point[0];
        });
}

template <int P> DEVICE void copy_out(const Tile<P>& tile) {
    block_barrier();
    tile.template for_each_piece<copied_points<P>, Tile<P>::OUTPUT_LINES_FIRST, 1>([&](Piece piece) {
        Value point[1] = {copied_point<Tile<P>::RESULT>(tile, piece)};
        tile.target(piece.line).template store<0>(piece.index, point);
    });
}

// A real line of even length is transformed as half as many complex points. Bins k and POINTS - k
// of the two spectra then depend on each other alone, through one butterfly.
template <int P> constexpr u32 mirror_pairs = Tile<P>::POINTS / 2 + 1;

DEVICE void mirror_butterfly(Value& low, Value& high, Value root) {
    const Value even = low + conjugate(high);
    const Value odd = (low - conjugate(high)) * root;
    low = even + odd;
    high = conjugate(even - odd);
}

template <int P> DEVICE void merge_in(const Tile<P>& tile) {
    using Stored = typename Tile<P>::Stored;
    constexpr u32 POINTS = Tile<P>::POINTS;
    tile.template for_each_fetched_piece<mirror_pairs<P>, 2>(
        [&](Piece piece, Stored (&fetched)[2]) {
            const auto source = tile.source(piece.line);
            const u32 k = piece.index;
            fetched[0] = source.read_point(source.offset(k));
            if (2 * k != POINTS) fetched[1] = source.read_point(source.offset(POINTS - k));
        },
        [&](Piece piece, Stored (&fetched)[2]) {
            const u32 k = piece.index;
            Value low = convert<Value>(fetched[0]);
            Value high = 2 * k != POINTS ? convert<Value>(fetched[1]) : low;
            low.im = k == 0 ? 0 : low.im * tile.pass.input.scales.im;
            high.im = k == 0 ? 0 : high.im * tile.pass.input.scales.im;
            mirror_butterfly(low, high, times_i(look_up(tile.pass.split_twiddles, k)));
            tile.at(tile.template slot<Numbering::Input>(piece.line, k)) = low;
            if (k != 0) tile.at(tile.template slot<Numbering::Input>(piece.line, POINTS - k)) = high;
        });
}

// Leaves out a factor of a half, which the host has put in the scale.
template <int P> DEVICE void split_out(const Tile<P>& tile) {
    constexpr u32 POINTS = Tile<P>::POINTS;
    block_barrier();
    tile.template for_each_piece<mirror_pairs<P>, Tile<P>::OUTPUT_LINES_FIRST, 2>([&](Piece piece) {
        const u32 k = piece.index;
        Value low = tile.at(tile.template slot<Numbering::Output>(piece.line, k));
        Value high = tile.at(tile.template slot<Numbering::Output>(piece.line, k ? POINTS - k : 0));
        mirror_butterfly(low, high, -times_i(look_up(tile.pass.split_twiddles, k)));
        const auto target = tile.target(piece.line);
        target.write_point(target.offset(k), low);
        if (2 * k != POINTS) target.write_point(target.offset(POINTS - k), high);
    });
}
