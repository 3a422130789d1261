// How results leave. A group of warps rounds its sums into spare registers and goes on to its next
// task at once. Between that one's steps it sends them off, a parcel at a time. Without BULK_STORE,
// C and D are not aligned as the copy engine needs.

struct Outlet {
    static constexpr int MOST_OUTBOXES = 4;
    // The rows of the right operand whose results can wait in registers together.
    static constexpr int ROUND = HELD_PARCELS * LINE;

    const Arguments& arguments;
    const u32 group, warp;  // in the group
    u32 next_outbox = 0;
    // The results that wait are those of `task` for the right operand's rows from `next` to `end`.
    Parcel held[HELD_PARCELS];
    Task task;
    int next = 0, end = 0;

    DEVICE void prefetch_c(const Task& coming) const {
        if (warp == 0 && !is_zero(coming.factor(arguments.to.beta))) window(coming).prefetch();
        wave_barrier();
    }

    // Sends what still waits, and then as much of these sums as cannot wait.
    DEVICE void take(const Sums& sums, const Task& finished, bool is_last) {
        const bool has_rows = finished.left_row() + group * GROUP_ROWS < arguments.left.rows;
        const int rest = int(arguments.right.rows) - finished.right_row();
        const int width = has_rows ? smaller<int>(rest, arguments.width) : 0;
        _Pragma("unroll 1") for (int first = 0; first < width || is_last; first += ROUND) {
            _Pragma("unroll 1") while (next < end) send_next();
            if (first >= width) break;
            task = finished;
            next = first;
            end = smaller(first + ROUND, width);
            hold(sums);
        }
        if (BULK_STORE && is_last && is_elected()) await_stores<0>();
    }

    DEVICE void send_next() {
        if (next >= end) return;
        const Outbox outbox = free_outbox();
        with_held(next, [&](const Parcel& parcel) { outbox.fill(parcel); });
        if constexpr (BULK_STORE) publish_to_engines();
        meet();
        if constexpr (BULK_STORE) {
            send_in_bulk(outbox);
        } else {
            const Outbox before = outbox_at((next_outbox ? next_outbox : arguments.outboxes) - 1);
            UnalignedCopy{outbox, before, window(task), outbox.first_place(next)}.run();
        }
        if (++next_outbox == arguments.outboxes) next_outbox = 0;
        next += LINE;
    }

  private:
    DEVICE Place corner(const Task& of) const {
        return meeting(of.left_row() + group * GROUP_ROWS, of.right_row());
    }
    DEVICE Window window(const Task& of) const {
        const Place first = corner(of), size = meeting(GROUP_ROWS, arguments.width);
        return {arguments.to, of.member, first.row, first.column, of.split, size};
    }

    // With B on the left, a warp fills just the lines that it sends.
    DEVICE void meet() const {
        if constexpr (A_IS_LEFT) group_barrier(group);
        else wave_barrier();
    }

    DEVICE Outbox outbox_at(u32 index) const {
        const u32 offset = (group * arguments.outboxes + index) * OUTBOX_BYTES;
        return {shared_memory<u8>(arguments.outboxes_at + offset), warp};
    }
    DEVICE Outbox free_outbox() const {
        if (BULK_STORE && is_elected())
            for_each_constant<MOST_OUTBOXES>([&](auto others) {
                if (arguments.outboxes == others.value + 1) await_stores<others.value>();
            });
        meet();
        return outbox_at(next_outbox);
    }

    // Registers cannot be indexed, so these two have code for each parcel and for each round.
    template <class Body> DEVICE void with_held(u32 right, Body&& body) {
        for_each_constant<HELD_PARCELS>([&](auto index) {
            if (right / LINE % HELD_PARCELS == index.value) body(held[index.value]);
        });
    }
    // Calls body(two sums, their outputs in `held`) for the round from `next` on.
    template <class Body> DEVICE void for_each_pair(const Sums& sums, Body&& body) {
        for_each_constant<divide_up(WIDEST, ROUND)>([&](auto round) {
            constexpr int FIRST = round.value * ROUND / 2;
            if (next != 2 * FIRST) return;
            UNROLL for (int i = 0; i < smaller(ROUND / 2, WIDEST / 2 - FIRST); i += 2) {
                // The branch also keeps the compiler from working on every parcel at once.
                if (i > 0 && i % PARCEL_SUMS == 0 && next + 2 * i >= end) return;
                const int word = i % PARCEL_SUMS * sizeof(Output) / sizeof(u32);
                body(&sums[FIRST + i], &held[i / PARCEL_SUMS].word(word));
            }
        });
    }

    template <class Sum> static DEVICE void put(u32* words, Sum first, Sum second) {
        if constexpr (sizeof(Output) == 2) {
            words[0] = round_pair<Output>(first, second);
        } else {
            words[0] = bit_cast<u32>(first);
            words[1] = bit_cast<u32>(second);
        }
    }
    static DEVICE Total get(const u32* words, int which) {
        if constexpr (sizeof(Output) == 2)
            return convert<Total>(bit_cast<Pack<Output, 4 / sizeof(Output)>>(words[0])[which]);
        else return bit_cast<Total>(words[which]);
    }

    DEVICE void hold(const Sums& sums) {
        const Total alpha = task.factor(arguments.to.alpha), beta = task.factor(arguments.to.beta);
        if (is_zero(beta))
            return for_each_pair(sums, [&](const Total* pair, u32* words) {
                put(words, alpha * pair[0], alpha * pair[1]);
            });
        hold_c();
        for_each_pair(sums, [&](const Total* pair, u32* words) {
            put(words, fused(beta, get(words, 0), alpha * pair[0]),
                fused(beta, get(words, 1), alpha * pair[1]));
        });
    }

    // Brings C into `held` by the way that results leave. An aligned C first lands there as it
    // comes, so that all of its loads are in flight together.
    DEVICE void hold_c() {
        const Window c = window(task);
        const Outbox outbox = free_outbox();
        UNROLL for (int index = 0; BULK_STORE && index < HELD_PARCELS; index++)
            outbox.for_each_piece<Chunk>(next + index * LINE, [&](int turn, Chunk&, Place at) {
                held[index].chunks[turn] = c.contains(at) ? load_wide<Chunk>(c.in_c(at)) : Chunk{};
            });
        _Pragma("unroll 1") for (int right = next; right < end; right += LINE) {
            if constexpr (!BULK_STORE)
                outbox.for_each_piece<Output>(right, [&](int, Output& piece, Place at) {
                    piece = c.contains(at) ? *c.in_c(at) : Output{};
                });
            with_held(right, [&](Parcel& parcel) {
                if constexpr (BULK_STORE)
                    outbox.for_each_piece<Chunk>(right, [&](int turn, Chunk& piece, Place) {
                        piece = parcel.chunks[turn];
                    });
                meet();
                outbox.empty(parcel);
            });
            meet();
        }
    }

    DEVICE void send_in_bulk(const Outbox& outbox) const {
        // The copy engine stops at the edge of the matrix, but not at that of the tile.
        const bool is_whole = A_IS_LEFT || next + LINE <= arguments.width;
        if (!is_whole) {
            const Window d = window(task);
            outbox.for_each_piece<Chunk>(next, [&](int, const Chunk& piece, Place at) {
                store_if(d.contains(at), d.in_d(at), Chunk(piece));
            });
        }
        if (!is_elected()) return;
        const Place first = corner(task), at = outbox.first_place(next);
        const int matrix = task.member * arguments.schedule.splits + task.split;
        if (is_whole && (!A_IS_LEFT || at.column < end))
            store_box(arguments.d_map, {first.row + at.row, first.column + at.column, matrix},
                      box_hint(arguments.streams_results), &outbox.at<u8>(0, 0));
        close_stores();
    }
};
