// An operand's way from device memory to shared memory. A and B are handled alike, as ROWS x k
// matrices. A tile keeps the operand's own orientation: it is made of lines, which run along k if
// the operand is K_MAJOR and across it otherwise, and lines are made of 16-byte chunks.

enum Form : i32 { GENERAL, SYMMETRIC, HERMITIAN, TRIANGULAR, UNIT_TRIANGULAR };

// Mirrors `Input` in tiled.rs.
template <class Stored> struct Input {
    Matrix<Stored> matrix;
    Form form;
    i32 side;  // 1 if the elements with row >= k are stored, -1 if those with row <= k, 0 if all

    // Narrows the range of k to where the given rows can be other than zero.
    DEVICE void skip_zeros(i64 first_row, int rows, i64& first_k, i64& end_k) const {
        if (form < TRIANGULAR) return;
        if (side > 0) end_k = smaller(end_k, first_row + rows);
        else first_k = larger(first_k, first_row / TILE_K * TILE_K);
    }
};

template <class Element, int ROW_COUNT, bool ALONG_K> struct TileLayout {
    using Staged = Element;
    static constexpr bool K_MAJOR = ALONG_K;
    static constexpr int ROWS = ROW_COUNT, SIZE = ROWS * TILE_K;
    static constexpr int LENGTH = K_MAJOR ? TILE_K : ROWS, LINES = SIZE / LENGTH;
    static constexpr int CHUNK = 16 / sizeof(Staged), CHUNKS = LENGTH / CHUNK;
    // The neighbouring values of k that a lane reads together.
    static constexpr int RUN = larger(CHUNK, UNIT_DEPTH);

    // A line's chunks are permuted, so that lanes that read together meet different banks. Those
    // are eight lines of one chunk, or two lines of four, along k; and four runs of two, across it.
    static DEVICE u32 offset(u32 line, u32 place) {
        const u32 permutation = K_MAJOR ? line % 2 * 4 + line / 2 % 4 : line / RUN % 4 * 2;
        return line * LENGTH + (place ^ permutation % CHUNKS * CHUNK);
    }
    static DEVICE u32 offset_of(u32 row, u32 k) { return K_MAJOR ? offset(row, k) : offset(k, row); }
};

// One block's rows of an operand, tile after tile. `aim` names the next tile, `fetch` starts it on
// its way, and `land` completes it after the block has multiplied another. In between, it is in
// registers or, if ASYNCHRONOUS, in flight. A tile that cannot move in chunks is copied by `aim`,
// which leaves `fetch` free of branches, for the compiler to mix with the arithmetic.
template <class Stored, class Rounded, class Layout> struct Panel {
    using Staged = typename Layout::Staged;
    static constexpr bool K_MAJOR = Layout::K_MAJOR;
    static constexpr int ROWS = Layout::ROWS, CHUNK = Layout::CHUNK;
    static constexpr int LINES_AT_ONCE = THREADS / Layout::CHUNKS;
    static constexpr int PASSES = divide_up(Layout::LINES, LINES_AT_ONCE);
    using Chunk = Pack<Stored, CHUNK>;

    const Input<Stored>& input;
    const Stored* const matrix;
    const i64 first_row;
    const int rows;
    const bool has_chunks;
    const Stored* next_chunk;
    bool by_chunks;
    int lines_left;  // from this thread's first on
    Chunk held[PASSES];

    DEVICE Panel(const Input<Stored>& input, i64 member, i64 first_row, i64 all_rows, i64 first_k)
        : input(input), matrix(input.matrix.of(member).first), first_row(first_row),
          rows(smaller<i64>(all_rows - first_row, ROWS)),
          has_chunks(allows_wide<Chunk>(matrix, leading()) && (K_MAJOR || rows % CHUNK == 0)),
          next_chunk(address(first_row, first_k) + line(0) * leading() + place()) {}

    DEVICE void aim(Staged* tile, i64 first_k, int depth) {
        // How far the tile's corners lie inside the stored triangle.
        const i64 top_right = (first_row - first_k - (TILE_K - 1)) * input.side;
        const i64 bottom_left = (first_row + (ROWS - 1) - first_k) * input.side;
        const bool stored = !STRUCTURED || input.side == 0 || smaller(top_right, bottom_left) > 0;
        const bool mirrored = STRUCTURED && larger(top_right, bottom_left) < 0;

        by_chunks = depth > 0 && has_chunks && stored && (!K_MAJOR || depth % CHUNK == 0);
        const int lines = K_MAJOR ? rows : depth, length = K_MAJOR ? depth : rows;
        lines_left = by_chunks && place() < length ? lines - line(0) : 0;
        if (by_chunks || depth == 0) return;
        if (mirrored) copy_elements<!K_MAJOR>(tile, first_k, depth);
        else copy_elements<K_MAJOR>(tile, first_k, depth);
    }

    DEVICE void fetch(Staged* tile) {
        const Stored* from = next_chunk;
        UNROLL for (int pass = 0; pass < PASSES; pass++, from += LINES_AT_ONCE * leading()) {
            const bool present = pass * LINES_AT_ONCE < lines_left;
            if constexpr (ASYNCHRONOUS)
                start_copy<16>(chunk_in(tile, pass), from, present, by_chunks && has_line(pass));
            else held[pass] = present ? load_wide<Chunk>(from) : Chunk{};
        }
        next_chunk += K_MAJOR ? TILE_K : TILE_K * leading();
    }

    DEVICE void land(Staged* tile) {
        if (!by_chunks) return;
        UNROLL for (int pass = 0; pass < PASSES; pass++) {
            Pack<Staged, CHUNK> chunk;
            if constexpr (is_same<Stored, Staged> && is_same<Rounded, Staged>) chunk = held[pass];
            else UNROLL for (int i = 0; i < CHUNK; i++) chunk[i] = staged(held[pass][i]);
            if (has_line(pass)) store_pack(chunk_in(tile, pass), chunk);
        }
    }

  private:
    DEVICE i64 leading() const { return input.matrix.leading_dimension; }
    DEVICE const Stored* address(i64 row, i64 k) const {
        return matrix + (K_MAJOR ? row * leading() + k : k * leading() + row);
    }
    static DEVICE Staged staged(Stored x) { return convert<Staged>(convert<Rounded>(x)); }

    // Where this thread's chunks lie.
    static DEVICE int place() { return u32(thread_index()) % Layout::CHUNKS * CHUNK; }
    static DEVICE int line(int pass) {
        return u32(thread_index()) / Layout::CHUNKS + pass * LINES_AT_ONCE;
    }
    static DEVICE bool has_line(int pass) {
        return Layout::LINES % LINES_AT_ONCE == 0 || line(pass) < Layout::LINES;
    }
    static DEVICE Staged* chunk_in(Staged* tile, int pass) {
        return tile + Layout::offset(line(pass), place());
    }

    // Where an element comes from, and what becomes of it.
    struct Source {
        const Stored* address;
        bool present, mirrored, diagonal;
    };

    DEVICE Source locate(int row, int k, i64 first_k, int depth) const {
        const i64 matrix_row = first_row + row, matrix_k = first_k + k;
        Source source = {address(matrix_row, matrix_k), row < rows && k < depth, false, false};
        if (!STRUCTURED || input.side == 0) return source;
        source.diagonal = source.present && matrix_row == matrix_k;
        source.mirrored = (matrix_row - matrix_k) * input.side < 0;
        if (source.mirrored) source.address = address(matrix_k, matrix_row);
        if (source.mirrored && input.form >= TRIANGULAR) source.present = false;
        if (source.diagonal && input.form == UNIT_TRIANGULAR) source.present = false;
        return source;
    }

    DEVICE Staged value_of(const Source& source, Stored loaded) const {
        if constexpr (STRUCTURED) {
            if (input.form == UNIT_TRIANGULAR && source.diagonal) return convert<Staged>(1.0f);
            if (input.form == HERMITIAN && source.diagonal) return staged(real_part(loaded));
            if (input.form == HERMITIAN && source.mirrored) return staged(conjugate(loaded));
        }
        return staged(loaded);
    }

    // The way for any tile, one element at a time. Lanes lie along whichever side is contiguous.
    template <bool ALONG_K> DEVICE void copy_elements(Staged* tile, i64 first_k, int depth) const {
        constexpr int LENGTH = ALONG_K ? TILE_K : ROWS, LINES = Layout::SIZE / LENGTH;
        constexpr int AT_ONCE = THREADS / LENGTH;
        constexpr int IN_FLIGHT = smaller(LINES / AT_ONCE, ASYNCHRONOUS ? 4 : 8);
        static_assert(THREADS % LENGTH == 0 && LINES % AT_ONCE == 0);
        constexpr bool CAN_COPY = ASYNCHRONOUS && sizeof(Stored) >= 4 && sizeof(Stored) <= 8;
        const int place = u32(thread_index()) % LENGTH;

        _Pragma("unroll 1")
        for (int first = u32(thread_index()) / LENGTH; first < LINES; first += IN_FLIGHT * AT_ONCE) {
            Source sources[IN_FLIGHT];
            Staged* targets[IN_FLIGHT];
            bool verbatim = !STRUCTURED || input.form != HERMITIAN;
            UNROLL for (int i = 0; i < IN_FLIGHT; i++) {
                const int line = first + i * AT_ONCE;
                const int row = ALONG_K ? line : place, k = ALONG_K ? place : line;
                sources[i] = locate(row, k, first_k, depth);
                targets[i] = tile + Layout::offset_of(row, k);
                if (sources[i].diagonal && input.form == UNIT_TRIANGULAR) verbatim = false;
            }
            if constexpr (CAN_COPY) {
                if (verbatim && allows_wide<Pack<Stored, 1>>(matrix, 0)) {
                    UNROLL for (int i = 0; i < IN_FLIGHT; i++)
                        start_copy<sizeof(Stored)>(targets[i], sources[i].address,
                                                   sources[i].present, true);
                    continue;
                }
            }
            Stored loaded[IN_FLIGHT];
            UNROLL for (int i = 0; i < IN_FLIGHT; i++)
                loaded[i] = sources[i].present ? *sources[i].address : Stored{};
            UNROLL for (int i = 0; i < IN_FLIGHT; i++) *targets[i] = value_of(sources[i], loaded[i]);
        }
    }
};
