// Solves op(A) x = b in one launch, with a block for each strip of HEIGHT rows.
//
// A block gets its strip by ticket, so it only ever waits for blocks that are running. The time
// goes into the chain from one strip's solution to the next one's, so all else is done before each
// wait: the next tiles are in registers, and the diagonal block is ready. A solution travels in
// tagged words, which spares both sides a fence.

struct Arguments {
    i64 first_block, members, strips, reach;
    u32* tickets;
    u64* boxes;
    Systems systems;
};

struct Shared {
    // Earlier strips' solutions take these in turn, so that one barrier is enough for each.
    SharedVector known[2];
    DiagonalBlock::Shared diagonal_block;
    u32 ticket;
};
static_assert(sizeof(Shared) <= SHARED_BYTES);

// The solutions of a member's last `reach` strips, which are all that the next one needs. The tag
// of each is its strip's number, from one.
struct Mailbox {
    static constexpr int WORDS = sizeof(T) / sizeof(u32), STRIP_WORDS = HEIGHT * WORDS;
    static_assert(WORDS <= TURNS);

    u64* boxes;
    u32 reach;

    DEVICE u64* of_strip(u32 strip) const { return boxes + strip % reach * STRIP_WORDS; }

    DEVICE void post(u32 strip, T unknown) const {
        const auto words = bit_cast<Pack<u32, WORDS>>(unknown);
        u32 word = 0;
        UNROLL for (int i = 0; i < WORDS; i++) word = i == own_turn() ? u32(words[i]) : u32(word);
        u64* box = of_strip(strip) + own_row() * WORDS + own_turn();
        if (own_turn() < WORDS) post_box(box, u64(strip + 1) << 32 | word);
    }

    DEVICE u64 peek(u32 strip) const {
        return thread_index() < STRIP_WORDS ? peek_box(of_strip(strip) + thread_index()) : 0;
    }

    // Waits only if what an earlier peek has `seen` is not yet the strip's solution.
    DEVICE void receive(u32 strip, u64 seen, SharedVector& known) const {
        if (const u32 index = thread_index(); index < STRIP_WORDS) {
            const u64* box = of_strip(strip) + index;
            while (seen >> 32 != strip + 1) {
                pause_between_peeks();
                seen = peek_box(box);
            }
            reinterpret_cast<u32*>(&known[index / WORDS])[index % WORDS] = seen;
        }
        block_barrier();
    }

    DEVICE void empty() const {
        for (u32 i = thread_index(); i < reach * STRIP_WORDS; i += THREADS)
            post_box(boxes + i, 0);
    }
};

DEVICE u32 draw_block_ticket(const Arguments& job, u32& ticket) {
    if (thread_index() == 0) {
        ticket = draw_ticket(job.tickets);
        if (ticket + 1 == job.members * job.strips) *job.tickets = 0;
    }
    block_barrier();
    return ticket;
}

// Takes from this thread's row what the earlier strips' unknowns contribute to it.
DEVICE T subtract_known(T right_side, const System& system, int strip, Mailbox mailbox,
                        Shared& shared) {
    const i64 row = i64(strip) * HEIGHT + own_row();
    const int count = smaller<int>(strip, mailbox.reach), first = strip - count;
    T sum = own_turn() == 0 ? T(right_side) : T{};
    // The last group of tiles is whole, so that nothing is loaded just before the last wait.
    const int first_group = strip - divide_up(count, TILES) * TILES;
    ROLLED for (int group = first_group; group < strip; group += TILES) {
        u64 early_mail[TILES];
        UNROLL for (int i = 0; i < TILES; i++)
            early_mail[i] = mailbox.peek(larger(group + i, first));
        const i64 left = i64(group) * HEIGHT + own_turn();
        const auto tiles = system.load_left<TILES * SHARE, TURNS>(row, left);
        UNROLL for (int i = 0; i < TILES; i++) {
            if (group + i < first) continue;
            SharedVector& received = shared.known[(group + i) & 1];
            mailbox.receive(group + i, early_mail[i], received);
            const Share known = received.own_share();
            const auto subtract = [&](int k, T part) INLINED {
                const int at = i * SHARE + k;
                if (at * TURNS < tiles.begin) return part;
                return fused(-tiles.elements[at], known[k], part);
            };
            sum = sum + sum_over_share<T>(subtract);
        }
    }
    return sum_over_turns(sum);
}

KERNEL(strip_substitution, Arguments, job) {
    Shared& shared = *shared_memory<Shared>();
    const u32 ticket =
        job.strips > 1 ? draw_block_ticket(job, shared.ticket) : job.first_block + block_index();
    const u32 member = ticket % u32(job.members), strip = ticket / u32(job.members);
    const System system(job.systems, member);
    const Mailbox mailbox{job.boxes + member * job.reach * Mailbox::STRIP_WORDS, u32(job.reach)};
    const i64 top = i64(strip) * HEIGHT;
    const int rows = smaller<i64>(system.order() - top, HEIGHT);

    T right_side = system.element_of_x(top + own_row()), unknown;
    DiagonalBlock block(system, top, shared.diagonal_block);
    bool is_solved = false;
    // The first strip has no wait to spend on an inverse.
    if (strip > 0) {
        block.invert();
        right_side = subtract_known(right_side, system, strip, mailbox, shared);
        is_solved = block.solve_by_inverse(right_side, unknown);
    }
    if (!is_solved) {
        const int diagonals_below = smaller<i64>(system.diagonals_below(), HEIGHT);
        unknown = block.solve_by_substitution(right_side, rows, diagonals_below);
    }

    // Each strip waits for the one before, so when the last has its mail, all have had theirs.
    if (strip + 1 < job.strips) mailbox.post(strip, unknown);
    else if (strip > 0) mailbox.empty();
    if (own_turn() == 0 && own_row() < rows) system.set_unknown(top + own_row(), unknown);
}
