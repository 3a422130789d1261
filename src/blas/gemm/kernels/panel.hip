// An operand's way from device memory to shared memory. A and B are handled alike, as ROWS x k
// matrices. A tile keeps the operand's own orientation: it is made of lines, which run along k if
// the operand is K_MAJOR and across it otherwise, and lines are made of 16-byte chunks.

// Mirrors `Diagonal` in triangles.rs.
enum Diagonal : i32 { AS_STORED, REAL_PARTS, ONES, ZEROS };

// Mirrors `Input` in tiled.rs.
template <class Stored> struct Input {
    Matrix<Stored> matrix;
    i32 side;  // 1 if it is zero where row < k, -1 if where row > k, 0 if it is no triangle
    Diagonal diagonal;

    // Narrows the range of k to where the given rows can be other than zero.
    DEVICE void skip_zeros(i64 first_row, int rows, i64& first_k, i64& end_k) const {
        if (side > 0) end_k = smaller(end_k, first_row + rows);
        if (side < 0) first_k = larger(first_k, first_row / TILE_K * TILE_K);
    }
};

// The stages of an operand's tiles follow each other in shared memory, from byte START on.
template <class Element, int ROW_COUNT, bool ALONG_K, int START> struct TileLayout {
    using Staged = Element;
    static constexpr bool K_MAJOR = ALONG_K;
    static constexpr int ROWS = ROW_COUNT, SIZE = ROWS * TILE_K, BYTES = SIZE * sizeof(Staged);
    static constexpr int LENGTH = K_MAJOR ? TILE_K : ROWS, LINES = SIZE / LENGTH;
    static constexpr int CHUNK = 16 / sizeof(Staged), CHUNKS = LENGTH / CHUNK;

    // A line's chunks are permuted, so that lanes that read together meet different banks. Along k
    // those cover 8, 4 or 2 lines, with 1, 2 or 4 chunks of each; across k, 2 chunks of 4 runs.
    static DEVICE u32 offset(u32 line, u32 place) {
        const u32 reversed = (line & 1) << 2 | (line & 2) | (line & 4) >> 2;
        const u32 permutation = K_MAJOR ? reversed : line / RUN % 4 * 2;
        return (line * LENGTH + (place ^ permutation % CHUNKS * CHUNK)) * sizeof(Staged);
    }
    static DEVICE u32 offset_of(u32 row, u32 k) {
        return K_MAJOR ? offset(row, k) : offset(k, row);
    }

    // The element whose line and place are the sums of two parts with no bit in common, given the
    // parts' offsets. A thread's `own` part takes one register, and `fixed` is mostly an immediate.
    static DEVICE Staged* at(int stage, u32 own, u32 fixed = 0) {
        constexpr u32 PERMUTED = (smaller(CHUNKS, 8) - 1) * 16;
        const u32 moving = (stage * BYTES + own) ^ (fixed & PERMUTED);
        return reinterpret_cast<Staged*>(shared_memory<u8>(START + (fixed & ~PERMUTED)) + moving);
    }
};

// One block's rows of an operand, tile after tile. `fetch` starts a tile on its way, in pieces of
// a chunk or of one element. If ASYNCHRONOUS it arrives by itself; otherwise it waits in registers
// for `land`. `fetch` has no branches, so that the compiler can mix it with the arithmetic. What
// is irregular is left to `aim`, which need only be called where a tile differs from the last.
template <class Stored, class Rounded, class Layout> struct Panel {
    using Staged = typename Layout::Staged;
    static constexpr bool K_MAJOR = Layout::K_MAJOR;
    static constexpr int ROWS = Layout::ROWS, LENGTH = Layout::LENGTH;
    static constexpr int PIECE = BY_ELEMENTS ? 1 : Layout::CHUNK, PIECES = LENGTH / PIECE;
    static constexpr int LINES_AT_ONCE = THREADS / PIECES;
    static constexpr int PASSES = divide_up(Layout::LINES, LINES_AT_ONCE);
    using Piece = Pack<Stored, PIECE>;
    // As a Piece, each narrow element would get a register of its own.
    using Words = Pack<u32, sizeof(Piece) / 4>;

    const Input<Stored>& input;
    const Stored* const matrix;
    const i64 first_row;
    const int rows;
    const Stored* next_piece;
    bool by_pieces = false;
    int lines_left = 0;  // from this thread's first on
    Words held[PASSES];

    DEVICE Panel(const Input<Stored>& input, i64 member, i64 first_row, i64 all_rows, i64 first_k)
        : input(input), matrix(input.matrix.of(member).first), first_row(first_row),
          rows(smaller<i64>(all_rows - first_row, ROWS)),
          next_piece(corner(first_k) + line(0) * leading() + place()) {}

    // Prepares for the tile at first_k, or copies it if it cannot move in pieces. Gives the number
    // of whole tiles from this one on that need no other preparation.
    DEVICE int aim(int stage, i64 first_k, i64 end_k) {
        const int depth = larger<i64>(0, smaller<i64>(end_k - first_k, TILE_K));
        const int lines = K_MAJOR ? rows : depth, length = K_MAJOR ? depth : rows;
        // Where the tiles end that lie wholly inside the operand and its triangle.
        i64 dense_end = end_k;
        if (TRIANGULAR && input.side > 0) dense_end = smaller(end_k, first_row);
        if (TRIANGULAR && input.side < 0 && first_k < first_row + rows) dense_end = first_k;

        by_pieces = depth > 0 && first_k + depth <= dense_end && length % PIECE == 0 &&
                    allows_wide<Piece>(matrix, leading());
        lines_left = by_pieces && place() < length ? lines - line(0) : 0;
        if (!by_pieces && depth > 0) copy_elements(stage, first_k, lines, length);
        return by_pieces ? u64(dense_end - first_k) / TILE_K : 0;
    }

    DEVICE void fetch(int stage) {
        const Stored* from = next_piece;
        UNROLL for (int pass = 0; pass < PASSES; pass++, from += LINES_AT_ONCE * leading()) {
            const bool present = pass * LINES_AT_ONCE < lines_left;
            const bool wanted = by_pieces && has_line(pass);
            if constexpr (ASYNCHRONOUS)
                start_copy<sizeof(Piece)>(piece_in(stage, pass), from, present, wanted);
            else held[pass] = present ? load_wide<Words>(from) : Words{};
        }
        next_piece += K_MAJOR ? TILE_K : TILE_K * leading();
    }

    DEVICE void land(int stage) {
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
    DEVICE i64 leading() const { return input.matrix.leading_dimension; }
    DEVICE const Stored* corner(i64 first_k) const {
        if constexpr (K_MAJOR) return matrix + first_row * leading() + first_k;
        else return matrix + first_k * leading() + first_row;
    }
    static DEVICE Staged staged(Stored x) { return convert<Staged>(convert<Rounded>(x)); }

    // Where this thread's pieces lie.
    static DEVICE int place() { return u32(thread_index()) % PIECES * PIECE; }
    static DEVICE int line(int pass) { return u32(thread_index()) / PIECES + pass * LINES_AT_ONCE; }
    static DEVICE bool has_line(int pass) {
        return Layout::LINES % LINES_AT_ONCE == 0 || line(pass) < Layout::LINES;
    }
    static DEVICE Staged* piece_in(int stage, int pass) {
        const u32 own = Layout::offset(line(0), place());
        return Layout::at(stage, own, Layout::offset(pass * LINES_AT_ONCE, 0));
    }

    // Where an element comes from and goes to, and whether it is one that is not taken as stored.
    struct Move {
        const Stored* from;
        Staged* to;
        bool present, special;
    };

    DEVICE Move locate(u32 index, int stage, i64 first_k, int lines, int length) const {
        const int line = index / LENGTH, place = index % LENGTH;
        Move move = {corner(first_k) + line * leading() + place,
                     Layout::at(stage, Layout::offset(line, place)),
                     line < lines && place < length, false};
        if constexpr (TRIANGULAR) {
            const int row = K_MAJOR ? line : place, k = K_MAJOR ? place : line;
            const i64 below_diagonal = (first_row + row) - (first_k + k);
            move.special = move.present && below_diagonal == 0 && input.diagonal != AS_STORED;
            if (below_diagonal * input.side < 0 || (move.special && input.diagonal != REAL_PARTS))
                move.present = false;
        }
        return move;
    }

    DEVICE static Stored load(const Move& move) { return move.present ? *move.from : Stored{}; }

    DEVICE void store(const Move& move, Stored loaded) const {
        if constexpr (TRIANGULAR)
            if (move.special)
                loaded = input.diagonal == ONES ? convert<Stored>(1) : real_part(loaded);
        *move.to = staged(loaded);
    }

    DEVICE void copy_elements(int stage, i64 first_k, int lines, int length) const {
        using Part = RealOf<Stored>;
        constexpr bool CAN_COPY = ASYNCHRONOUS && sizeof(Part) >= 4;
        constexpr int IN_FLIGHT = CAN_COPY ? 1 : smaller(divide_up(Layout::SIZE, THREADS), 4);

        const u32 own = afresh(thread_index());
        _Pragma("unroll 1")
        for (u32 first = own; first < Layout::SIZE; first += IN_FLIGHT * THREADS) {
            Move moves[IN_FLIGHT];
            UNROLL for (int i = 0; i < IN_FLIGHT; i++)
                moves[i] = locate(first + i * THREADS, stage, first_k, lines, length);
            if constexpr (CAN_COPY) {
                const Move& move = moves[0];
                if (move.special) store(move, load(move));
                UNROLL for (int part = 0; part < int(sizeof(Stored) / sizeof(Part)); part++)
                    start_copy<sizeof(Part)>(reinterpret_cast<Part*>(move.to) + part,
                                             reinterpret_cast<const Part*>(move.from) + part,
                                             move.present, !move.special);
            } else {
                Stored loaded[IN_FLIGHT];
                UNROLL for (int i = 0; i < IN_FLIGHT; i++) loaded[i] = load(moves[i]);
                UNROLL for (int i = 0; i < IN_FLIGHT; i++) store(moves[i], loaded[i]);
            }
        }
    }
};
