// The last tiles of a product, too few to fill the device, are each shared by several blocks, which
// take a piece of k apiece. They leave their sums in scratch, just as their registers hold them,
// and the last to finish adds them in a fixed order.

// Mirrors `Argument` in tail.rs.
struct Tail {
    i64 first_tile, depth;
    u32 tiles, pieces;
    Reciprocal per_piece;
    void* partial_sums;
    u32* arrivals;

    DEVICE bool has(i64 block) const { return block >= first_tile; }
    DEVICE u32 piece_of(i64 block) const { return per_piece.times(u32(block - first_tile)); }
    DEVICE u32 tile_of(i64 block) const { return block - first_tile - piece_of(block) * tiles; }

    DEVICE Job<i64> job_of(i64 block, const Schedule& schedule) const {
        Job<i64> job(schedule, has(block) ? first_tile + tile_of(block) : block, TILE_M, TILE_N);
        if (has(block)) {
            job.first_k = piece_of(block) * depth;
            job.end_k = smaller(job.end_k, job.first_k + depth);
        }
        return job;
    }

    // Says whether this block is the one that now has its tile's totals.
    DEVICE bool add_up(i64 block, WaveSums& sums) const {
        using Slice = WaveSums::Slice;
        constexpr u32 PIECE = WaveSums::LANE_SLICES * THREADS;
        Slice* const first = static_cast<Slice*>(partial_sums) +
                            (tile_of(block) * pieces * PIECE + afresh(thread_index()));
        sums.move_out(first + piece_of(block) * PIECE);
        if (!is_last_to_arrive(arrivals + tile_of(block), pieces)) return false;
        ROLLED for (u32 piece = 0; piece < pieces; piece++) sums.add(first + piece * PIECE);
        return true;
    }
};
