// How results leave. A group of warps rounds its sums into spare registers and goes on to its next
// task at once. Between that one's steps it sends them off, a parcel at a time. Without BULK_STORE,
// C and D are not aligned as the copy engine needs.

struct Outlet {
    static constexpr int MOST_OUTBOXES = 4;
    // The rows of the right operand whose results can wait in registers together.
    static constexpr int ROUND = HELD_PARCELS * LINE;
    static_assert(WIDEST % LINE == 0);

    const Arguments& arguments;
    const u32 group, warp;  // in the group
    u32 next_outbox = 0;
    // A task has results for `width` rows of the right operand. Those from `next` to `end` wait.
    Parcel held[HELD_PARCELS];
    Task task;
    int next = 0, end = 0, width = 0;

    DEVICE bool is_busy() const { return next < end; }
    DEVICE bool has_more_rounds() const { return ROUND < WIDEST && end < width; }

    DEVICE void prefetch_c(const Task& coming) const {
        if (!READS_C || is_zero(coming.factor(arguments.to.beta))) return;
        constexpr u32 LINES = (A_IS_LEFT ? GROUP_ROWS : WIDEST) / LINE;
        const Window c = window(coming);
        const int lines = larger(c.size.column, 0) * LINES, stride = GROUP_THREADS;
        NO_UNROLL for (u32 index = thread_index() % stride; int(index) < lines; index += stride) {
            const Place at = {int(index % LINES * LINE), int(index / LINES)};
            if (at.row < c.size.row) prefetch(c.in(arguments.to.c, at));
        }
        wave_barrier();
    }

    // A sector that results share with a matrix's padding is written far sooner if it is cached.
    DEVICE void prefetch_edges(const Task& coming) const {
        const Matrix<Output>& d = arguments.to.d;
        const bool is_padded = d.leading_dimension != arguments.to.m;
        if (BULK_STORE || !arguments.streams_results || !is_padded) return;
        const Window own = window(coming);
        const u32 index = thread_index() % GROUP_THREADS;
        const int row = (index % 2 == 0 ? 0 : int(arguments.to.m) - 1) - own.corner.row;
        const int columns = row >= 0 && row < own.size.row ? own.size.column : 0;
        NO_UNROLL for (int column = index / 2; column < columns; column += GROUP_THREADS / 2)
            prefetch(own.in(d, {row, column}));
        wave_barrier();
    }

    DEVICE void begin(const Task& finished) {
        task = finished;
        const Place size = window(task).size;
        width = size.row > 0 && size.column > 0 ? (A_IS_LEFT ? size.column : size.row) : 0;
        end = 0;
    }

    // Takes as many of the sums as can wait, once none do.
    DEVICE void hold_round() {
        next = end;
        end = smaller(next + ROUND, width);
        const Total alpha = task.factor(arguments.to.alpha), beta = task.factor(arguments.to.beta);
        if constexpr (READS_C) hold_c(!is_zero(beta));
        // Registers cannot be indexed, so each parcel has code of its own. The branches keep the
        // compiler from working on all at once.
        for_each_constant<WIDEST / LINE>([&](auto parcel) INLINED {
            constexpr int PARCEL = parcel.value, RIGHT_ROW = PARCEL * LINE;
            const bool is_in_round = ROUND >= WIDEST || next == RIGHT_ROW / ROUND * ROUND;
            if (is_in_round && RIGHT_ROW < end)
                scale<PARCEL>(held[PARCEL % HELD_PARCELS], alpha, beta);
        });
    }

    DEVICE void send_next() {
        const Outbox outbox = free_outbox();
        const Share share(outbox);
        with_held(next, [&](const Parcel& parcel) INLINED { share.store(parcel); });
        if constexpr (BULK_STORE) publish_to_engines();
        meet();
        if constexpr (BULK_STORE) {
            send_in_bulk(outbox);
        } else {
            const Outbox before = outbox_at((next_outbox ? next_outbox : arguments.outboxes) - 1);
            const int start = A_IS_LEFT ? 0 : -next * int(sizeof(Output));
            UnalignedCopy{outbox, before, columns_of_d(), start}.run();
        }
        if (++next_outbox == arguments.outboxes) next_outbox = 0;
        next += LINE;
    }

    DEVICE void finish() const {
        if (BULK_STORE && is_elected()) await_stores<0>();
    }

  private:
    DEVICE Window window(const Task& of) const {
        const Place corner = meeting(of.first_row(LEFT) + group * GROUP_ROWS, of.first_row(RIGHT));
        const Place most = meeting(GROUP_ROWS, arguments.width);
        const Place size = {smaller(int(arguments.to.m) - corner.row, most.row),
                            smaller(int(arguments.to.n) - corner.column, most.column)};
        return {of.member, corner, size};
    }
    // Those of the next parcel. Each split has columns of its own.
    DEVICE Columns<Chunk> columns_of_d() const {
        Window d = window(task);
        d.corner.column += task.split * u32(arguments.to.n);
        return {arguments.to.d, d, warp, next};
    }

    // With B on the left, a warp fills just the lines that the copy engine sends for it.
    DEVICE void meet() const {
        if constexpr (A_IS_LEFT || !BULK_STORE) group_barrier(group);
        else wave_barrier();
    }

    DEVICE Outbox outbox_at(u32 index) const {
        const u32 offset = (group * arguments.outboxes + index) * OUTBOX_BYTES;
        return {arguments.outboxes_at + offset, warp};
    }
    DEVICE Outbox free_outbox() const {
        if (BULK_STORE && is_elected())
            for_each_constant<MOST_OUTBOXES>([&](auto others) INLINED {
                if (arguments.outboxes == others.value + 1) await_stores<others.value>();
            });
        meet();
        return outbox_at(next_outbox);
    }

    template <class Body> DEVICE void with_held(u32 right, Body&& body) {
        for_each_constant<HELD_PARCELS>([&](auto index) INLINED {
            if (right / LINE % HELD_PARCELS == index.value) body(held[index.value]);
        });
    }

    // The parcel holds C, if that is read.
    template <int PARCEL> static DEVICE void scale(Parcel& parcel, Total alpha, Total beta) {
        for_each_constant<LINE / WIDTH_UNIT>([&](auto index) INLINED {
            constexpr int UNIT = PARCEL * LINE / WIDTH_UNIT + index.value;
            if constexpr (sizeof(Output) == 2) {
                scale_unit<UNIT>(parcel.chunks[index.value], alpha, beta);
            } else {
                const auto sums = read_sums<UNIT>();
                UNROLL for (int i = 0; i < UNIT_SUMS; i++) {
                    u32& word = parcel.word(index.value * UNIT_SUMS + i);
                    const Total scaled = alpha * sums[i], old = bit_cast<Total>(word);
                    word = bit_cast<u32>(READS_C ? fused(beta, old, scaled) : scaled);
                }
            }
        });
    }
    template <int UNIT> static DEVICE void scale_unit(Chunk& pairs, float alpha, float beta) {
        if constexpr (READS_C) {
            pairs = added_to<UNIT>(pairs, alpha, beta);
        } else {
            const auto sums = read_sums<UNIT>();
            UNROLL for (int i = 0; i < UNIT_SUMS; i += 2)
                pairs[i / 2] = round_pair<Output>(alpha * sums[i], alpha * sums[i + 1]);
        }
    }

    // Brings C, or else zeros, into `held` by the way that results leave.
    DEVICE void hold_c(bool is_read) {
        const Outbox outbox = free_outbox();
        const Share share(outbox);
        Columns<Either<BULK_STORE, Chunk, Output>> c = {arguments.to.c, window(task), warp, next};
        if (!is_read) c.columns = 0;
        load_early(c);
        NO_UNROLL for (int right = next; right < end; right += LINE) {
            put_c(outbox, c, right);
            meet();
            with_held(right, [&](Parcel& parcel) INLINED { share.load(parcel); });
            meet();
        }
    }

    // An aligned C first lands in `held` as it comes, so that all its loads are in flight together.
    DEVICE void load_early(Columns<Chunk> c) {
        UNROLL for (Parcel& parcel : held) {
            c.for_each([&](int turn, u32, const u8* from, bool exists) INLINED {
                parcel.chunks[turn] = load_if<Chunk>(exists && c.byte < c.bytes, from + c.byte);
            });
            c.advance();
        }
    }
    DEVICE void put_c(const Outbox& outbox, const Columns<Chunk>& c, int right) {
        with_held(right, [&](const Parcel& parcel) INLINED {
            c.for_each([&](int turn, u32 column, const u8*, bool) INLINED {
                outbox.at<Chunk>(column, c.byte) = parcel.chunks[turn];
            });
        });
    }

    // An unaligned one comes by elements, a parcel at a time.
    DEVICE void load_early(const Columns<Output>&) {}
    DEVICE void put_c(const Outbox& outbox, Columns<Output>& c, int) {
        NO_UNROLL for (int byte = c.byte; byte < COLUMN_BYTES; byte += c.SPAN) {
            Output loaded[Columns<Output>::TURNS];
            c.for_each([&](int turn, u32, const u8* from, bool exists) INLINED {
                loaded[turn] = load_if<Output>(exists && byte < c.bytes, from + byte);
            });
            c.for_each([&](int turn, u32 column, const u8*, bool) INLINED {
                outbox.at<Output>(column, byte) = loaded[turn];
            });
        }
        c.advance();
    }

    DEVICE void send_in_bulk(const Outbox& outbox) const {
        // The copy engine stops at the edge of the matrix, but not at that of the tile.
        const bool is_whole = A_IS_LEFT || next + LINE <= arguments.width;
        if (!is_whole) {
            const auto d = columns_of_d();
            d.for_each([&](int, u32 column, u8* to, bool exists) INLINED {
                const Chunk chunk = outbox.at<Chunk>(column, d.byte);
                store_if(exists && d.byte < d.bytes, to + d.byte, chunk);
            });
        }
        if (!is_elected()) return;
        const u32 line = warp * WARP_ROWS;
        const Place corner = window(task).corner, parcel = meeting(0, next);
        const Place at = {parcel.row + int(line / PARCEL_COLUMNS * LINE),
                          parcel.column + int(line % PARCEL_COLUMNS)};
        const int matrix = task.member * arguments.schedule.splits + task.split;
        if (is_whole && (!A_IS_LEFT || at.column < end))
            store_box(arguments.d_map, {corner.row + at.row, corner.column + at.column, matrix},
                      box_hint(arguments.streams_results),
                      shared_address(outbox.offset + line * LINE_BYTES));
        close_stores();
    }
};
