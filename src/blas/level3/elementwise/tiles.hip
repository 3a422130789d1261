// Deals a batch of matrices out in tiles. A group of threads takes one tile, ELEMENTS to a thread
// and in the order of memory. The host shapes the tiles after the matrices, so that thin ones keep
// the threads busy, and small ones share a block.

// Mirrors `TileGrid` in tiles.rs.
struct TileGrid {
    i64 rows, columns, members;
    i32 height_bits, width_bits;
};

// One thread's part of a tile.
struct Tile {
    struct Place {
        int row, column;
    };

    const int height_bits, width_bits, group_size, rank;
    i64 member, first_row, first_column;
    // How much of the tile lies inside its matrix.
    int rows, columns;

    DEVICE Tile(const TileGrid& all, i64 block)
        : height_bits(all.height_bits), width_bits(all.width_bits),
          group_size((1 << (height_bits + width_bits)) / ELEMENTS),
          rank(thread_index() & (group_size - 1)) {
        const u64 thread = block * THREADS + thread_index();
        const u64 index = thread * ELEMENTS >> (height_bits + width_bits);
        const u64 down = ((all.rows - 1) >> height_bits) + 1;
        const u64 across = ((all.columns - 1) >> width_bits) + 1;
        member = index / down / across;
        first_row = index % down << height_bits;
        first_column = index / down % across << width_bits;
        rows = member < all.members ? smaller<i64>(all.rows - first_row, 1 << height_bits) : 0;
        columns = smaller<i64>(all.columns - first_column, 1 << width_bits);
        member = smaller(member, all.members - 1);
    }

    DEVICE bool has(Place place) const { return place.row < rows && place.column < columns; }

    // This thread's i-th element, with neighbouring threads in one column or in one row.
    DEVICE Place down_columns(int i) const {
        const int index = i * group_size + rank;
        return {index & ((1 << height_bits) - 1), index >> height_bits};
    }
    DEVICE Place along_rows(int i) const {
        const int index = i * group_size + rank;
        return {index >> width_bits, index & ((1 << width_bits) - 1)};
    }

    template <class Element>
    DEVICE void read(MatrixView<const Element> matrix, Element (&values)[ELEMENTS]) const {
        UNROLL for (int i = 0; i < ELEMENTS; i++) {
            const Place at = down_columns(i);
            values[i] = has(at) ? matrix(first_row + at.row, first_column + at.column) : Element{};
        }
    }
};
