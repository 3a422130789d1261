// An operand's way from device memory to shared memory.

// These mirror their namesakes in triangles.rs.
enum Kind { GENERAL, TRIANGULAR, SYMMETRIC };
enum Diagonal : i32 { AS_STORED, HERMITIAN, ONES };

// Some values of k.
struct Range {
    i64 first, end;
};

// Where a block has got to along k: a tile's index and depth, and the whole tiles from it on.
struct Progress {
    int tile, depth, whole_tiles;
};

// Mirrors `Input` in tiled.rs.
template <class Stored, Kind KIND> struct Input {
    Matrix<Stored> matrix;
    i32 side;  // 1 if it is stored where row >= k, -1 if where row <= k
    Diagonal diagonal;

    // The part of a range in which any of the given rows is stored, and the rest.
    DEVICE Range stored(Range range, i64 first_row, int rows) const {
        if (KIND == GENERAL) return range;
        if (side > 0) return {range.first, smaller(range.end, first_row + rows)};
        return {larger(range.first, first_row), range.end};
    }
    DEVICE Range unstored(Range range, i64 first_row, int rows) const {
        if (side > 0) return {larger(range.first, first_row + rows), range.end};
        return {range.first, smaller(range.end, first_row)};
    }

    // One that `stored` has allowed.
    template <bool K_MAJOR> DEVICE Stored element(i64 member, i64 row, i64 k) const {
        if (KIND == TRIANGULAR && diagonal == ONES && row == k) return convert<Stored>(1);
        return K_MAJOR ? matrix.of(member)(k, row) : matrix.of(member)(row, k);
    }
};

// One block's rows of an operand, tile after tile. `fetch` starts a tile on its way, in pieces of
// a chunk or of one element. If ASYNCHRONOUS it arrives by itself; otherwise it waits in registers
// for `land`. A long k has no branch in `fetch`, so the compiler can mix it with the arithmetic.
// What is irregular is left to `aim`, which is called only where a tile differs from the last.
template <class Stored, class Rounded, class Layout, Kind KIND, bool BY_ELEMENTS>
struct Panel {
    using Staged = typename Layout::Staged;
    static constexpr bool K_MAJOR = Layout::K_MAJOR;
    static constexpr int ROWS = Layout::ROWS, LENGTH = Layout::LENGTH;
    static constexpr int PIECE = BY_ELEMENTS ? 1 : Layout::CHUNK, PIECES = LENGTH / PIECE;
    static constexpr int LINES_AT_ONCE = THREADS / PIECES;
    static constexpr int PASSES = divide_up(Layout::LINES, LINES_AT_ONCE);
    // Many blocks share the thin side of a long tile, and would queue for its few lines of L2.
    static constexpr bool THROUGH_L1 = BY_ELEMENTS || 4 * ROWS * ROWS <= TILE_M * TILE_N;
    using Part = RealOf<Stored>;
    using Piece = Pack<Stored, PIECE>;
    // As a Piece, each narrow element would get a register of its own.
    using Words = Pack<u32, sizeof(Piece) / 4>;

    const i64 leading;
    const int side;
    const Diagonal diagonal;
    const i64 to_diagonal;  // along k, from the first tile's corner
    const int rows;
    const Stored* next_piece;
    bool is_aligned, by_pieces = false;
    int lines_left = 0;  // from this thread's first on
    Words held[PASSES];

    template <class Source>
    DEVICE Panel(const Source& input, i64 member, i64 first_row, i64 all_rows, i64 first_k)
        : leading(input.matrix.leading_dimension), side(input.side), diagonal(input.diagonal),
          to_diagonal(first_row - first_k), rows(smaller<i64>(all_rows - first_row, ROWS)) {
        const auto matrix = input.matrix.of(member);
        const Stored* corner = K_MAJOR ? &matrix(first_k, first_row) : &matrix(first_row, first_k);
        next_piece = corner + first_source() * leading + place();
        is_aligned = allows_wide<Piece>(corner, leading);
    }

    // Prepares for the next tile, or copies it if it cannot move in pieces. Gives the number of
    // whole tiles from this one on that need no other preparation.
    DEVICE int aim(int stage, Progress next) {
        const int lines = K_MAJOR ? rows : next.depth, length = K_MAJOR ? next.depth : rows;
        const i64 ahead = to_diagonal - i64(next.tile) * TILE_K;
        const bool is_dense = KIND == GENERAL || (side > 0 ? ahead >= next.depth : ahead <= -rows);
        by_pieces = next.depth > 0 && is_dense && length % PIECE == 0 && is_aligned;
        const u32 thread = afresh(thread_index()) % THREADS;
        lines_left = by_pieces && place(thread) < length ? lines - first_source(thread) : 0;
        if (!by_pieces && next.depth > 0) copy_elements(stage, thread, {lines, length, ahead});
        if (!by_pieces) return 0;
        if (KIND != GENERAL && side > 0) return smaller<i64>(next.whole_tiles, u64(ahead) / TILE_K);
        return next.whole_tiles;
    }

    DEVICE void fetch(int stage) {
        // Over a short k, many of the steps have nothing left to fetch.
        if (!BY_ELEMENTS || READS_AHEAD || by_pieces) fetch_pieces(stage);
        next_piece += K_MAJOR ? TILE_K : TILE_K * leading;
    }

    DEVICE void land(int stage) {
        UNROLL for (Words& words : held) hold(words);
        if (!by_pieces) return;
        UNROLL for (int pass = 0; pass < PASSES; pass++) {
            if (!has_line(pass)) break;
            if constexpr (is_same<Stored, Staged> && is_same<Rounded, Staged>) {
                *reinterpret_cast<Words*>(piece_in(stage, pass)) = held[pass];
            } else {
                const auto stored = bit_cast<Piece>(held[pass]);
                Pack<Staged, PIECE> piece;
                UNROLL for (int i = 0; i < PIECE; i++) piece[i] = staged(stored[i]);
                store_pack(piece_in(stage, pass), piece);
            }
        }
    }

  private:
    static DEVICE Staged staged(Stored x) { return convert<Staged>(convert<Rounded>(x)); }

    DEVICE void fetch_pieces(int stage) {
        const Stored* from = next_piece;
        UNROLL for (int pass = 0; pass < PASSES; pass++) {
            const bool present = lines_to(pass) < lines_left;
            const bool wanted = by_pieces && has_line(pass);
            if constexpr (ASYNCHRONOUS)
                start_copy<sizeof(Piece), THROUGH_L1>(piece_in(stage, pass), from, present, wanted);
            else held[pass] = load_or_zero<Words>(from, present);
            from += (lines_to(pass + 1) - lines_to(pass)) * leading;
        }
    }

    // Where this thread's pieces lie.
    static DEVICE int place(u32 thread = thread_index()) { return thread % PIECES * PIECE; }
    static DEVICE int line(int pass) { return u32(thread_index()) / PIECES + pass * LINES_AT_ONCE; }
    static DEVICE int first_source(u32 thread = thread_index()) {
        return Layout::source_of(thread / PIECES);
    }
    static DEVICE int lines_to(int pass) { return Layout::source_of(pass * LINES_AT_ONCE); }
    static DEVICE bool has_line(int pass) {
        return Layout::LINES % LINES_AT_ONCE == 0 || line(pass) < Layout::LINES;
    }
    static DEVICE Staged* piece_in(int stage, int pass) {
        const u32 own = Layout::offset(line(0), place());
        return Layout::at(stage, own, Layout::offset(pass * LINES_AT_ONCE, 0));
    }

    // The part of a tile that lies inside the operand, and how far along k the diagonal enters it.
    struct Extent {
        int lines, length;
        i64 to_diagonal;
    };

    // An element on its way to its place in a tile.
    struct Move {
        const Stored* from;
        bool present;
        int inside;  // the stored triangle: 0 on the diagonal, and negative outside
    };

    DEVICE Move locate(u32 index, const Stored* corner, Extent extent) const {
        const int line = Layout::source_of(index / LENGTH), place = index % LENGTH;
        const bool present = line < extent.lines && place < extent.length;
        Move move = {corner + line * leading + place, present, 1};
        if constexpr (KIND != GENERAL) {
            constexpr i64 REACH = ROWS + TILE_K;
            const int below = int(larger(-REACH, smaller(extent.to_diagonal, REACH))) +
                              (K_MAJOR ? line - place : place - line);
            if (move.present) move.inside = below * side;
            if (KIND == SYMMETRIC && move.inside < 0)
                move.from += (K_MAJOR ? -below : below) * (leading - 1);
            if (KIND == TRIANGULAR && move.inside < (diagonal == ONES)) move.present = false;
        }
        return move;
    }

    // What the operand is where `move` has fetched x.
    DEVICE Stored meaning(Stored x, const Move& move) const {
        if constexpr (KIND == TRIANGULAR) {
            if (move.inside == 0 && diagonal == ONES) return convert<Stored>(1);
        } else if constexpr (KIND == SYMMETRIC && is_complex<Stored>) {
            if (move.inside == 0 && diagonal == HERMITIAN) x.im = 0;
            conjugate_by(x, move.inside < 0 && diagonal == HERMITIAN ? SIGN_BIT : 0);
        }
        return x;
    }

    // A complex number need only be aligned as its parts are.
    DEVICE void start(const Move& move, Staged* to) const {
        const bool is_one = KIND == TRIANGULAR && move.inside == 0 && diagonal == ONES;
        if (is_one) *to = staged(meaning({}, move));
        UNROLL for (int part = 0; part < int(sizeof(Stored) / sizeof(Part)); part++)
            start_copy<sizeof(Part)>(reinterpret_cast<Part*>(to) + part,
                                     reinterpret_cast<const Part*>(move.from) + part, move.present,
                                     !is_one);
    }

    DEVICE void copy_elements(int stage, u32 own, Extent extent) const {
        constexpr bool MAY_CONJUGATE = KIND == SYMMETRIC && is_complex<Stored>;
        constexpr bool CAN_COPY = ASYNCHRONOUS && sizeof(Part) >= 4 && !MAY_CONJUGATE;
        // Only a diagonal brings copies here often.
        constexpr int MOST = CAN_COPY && KIND == GENERAL ? 1 : 4;
        constexpr int AT_ONCE = smaller(divide_up(Layout::SIZE, THREADS), MOST);
        const auto target = [&](u32 index) {
            return Layout::at(stage, Layout::offset(index / LENGTH, index % LENGTH));
        };

        const Stored* corner = next_piece - first_source(own) * leading - place(own);
        ROLLED for (u32 first = own; first < Layout::SIZE; first += AT_ONCE * THREADS) {
            Move moves[AT_ONCE];
            UNROLL for (int i = 0; i < AT_ONCE; i++)
                moves[i] = locate(first + i * THREADS, corner, extent);
            if constexpr (CAN_COPY) {
                UNROLL for (int i = 0; i < AT_ONCE; i++)
                    start(moves[i], target(first + i * THREADS));
            } else {
                Stored loaded[AT_ONCE];
                UNROLL for (int i = 0; i < AT_ONCE; i++)
                    loaded[i] = moves[i].present ? *moves[i].from : Stored{};
                UNROLL for (int i = 0; i < AT_ONCE; i++)
                    *target(first + i * THREADS) = staged(meaning(loaded[i], moves[i]));
            }
        }
    }
};
