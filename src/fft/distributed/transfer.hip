// Copies a strided box of words, to this device's memory or a peer's. The runtimes' own copies of
// rows reach about half of the memory's speed, and take only two dimensions at a time.
//
// Adjacent threads take adjacent words. The grid is small and strides over the box, so it leaves
// room for the transforms that it overlaps with, and each thread keeps several loads in flight.

struct Axis {
    u64 length, from_stride, to_stride;
};

struct Arguments {
    const char* from;
    char* to;
    u64 word_bytes, words, blocks;
    // Fastest first, with strides in bytes.
    u64 axis_count;
    Axis axes[MOST_AXES];
};

struct Offsets {
    u64 from, to;
};

DEVICE Offsets locate(const Arguments& box, u64 word) {
    Offsets offsets = {};
    UNROLL for (int axis = 0; axis < MOST_AXES; axis++) {
        if (axis == box.axis_count) break;
        const u64 slower = axis + 1 == box.axis_count ? 0 : word / box.axes[axis].length;
        const u64 position = word - slower * box.axes[axis].length;
        offsets.from += position * box.axes[axis].from_stride;
        offsets.to += position * box.axes[axis].to_stride;
        word = slower;
    }
    return offsets;
}

// AMD's compiler keeps an array of packs in scratch memory unless they are copied part by part.
template <class T, int N> DEVICE void assign(Pack<T, N>& to, const Pack<T, N>& from) {
    UNROLL for (int i = 0; i < N; i++) to[i] = from[i];
}

template <class Word> DEVICE void copy_words(const Arguments& box) {
    constexpr u64 BLOCK_WORDS = THREADS * WORDS_IN_FLIGHT;
    const u64 start = block_index() * BLOCK_WORDS + thread_index();
    for (u64 first = start; first < box.words; first += box.blocks * BLOCK_WORDS) {
        Word words[WORDS_IN_FLIGHT];
        u64 targets[WORDS_IN_FLIGHT];
        UNROLL for (int i = 0; i < WORDS_IN_FLIGHT; i++) {
            const Offsets offsets = locate(box, smaller(first + i * THREADS, box.words - 1));
            assign(words[i], Word(*reinterpret_cast<const Word*>(box.from + offsets.from)));
            targets[i] = offsets.to;
        }
        UNROLL for (int i = 0; i < WORDS_IN_FLIGHT; i++)
            if (first + i * THREADS < box.words)
                *reinterpret_cast<Word*>(box.to + targets[i]) = words[i];
    }
}

KERNEL(transfer, Arguments, box) {
    if (box.word_bytes == 16) copy_words<Pack<u32, 4>>(box);
    else if (box.word_bytes == 8) copy_words<Pack<u32, 2>>(box);
    else if (box.word_bytes == 4) copy_words<Pack<u32, 1>>(box);
    else copy_words<Pack<u16, 1>>(box);
}
