// The steps of a distributed 1D transform that treat each element by itself. The array is a matrix
// of `columns` columns, and a device has a packed box of it. One thread takes one element.

struct Arguments {
    const void* input;
    void* output;
    u64 first_block, count;
    u64 first_row, first_column, box_columns;
    u64 columns, length;
    u64 is_backward;
};

enum Operation { WIDEN, WEIGH, TWIDDLE, REAL_PART };

using Stored = Complex<Storage>;

// Its mirror image adds as much to the real part of the result as a bin itself does. Bins past
// the half were never sent, and are not read.
DEVICE c64 weighed(const Stored* address, u64 bin, u64 length) {
    if (2 * bin > length) return {};
    const c64 value = convert<c64>(*address);
    if (bin == 0 || 2 * bin == length) return {value.re, 0};
    return value + value;
}

KERNEL(pointwise, Arguments, arguments) {
    const u64 index = (arguments.first_block + block_index()) * THREADS + thread_index();
    if (index >= arguments.count) return;
    const u64 row = arguments.first_row + index / arguments.box_columns;
    const u64 column = arguments.first_column + index % arguments.box_columns;
    const Stored* input = static_cast<const Stored*>(arguments.input) + index;
    Stored* output = static_cast<Stored*>(arguments.output) + index;

    if constexpr (OPERATION == WIDEN) {
        *output = {static_cast<const Storage*>(arguments.input)[index], {}};
    } else if constexpr (OPERATION == WEIGH) {
        const u64 bin = row * arguments.columns + column;
        *output = convert<Stored>(weighed(input, bin, arguments.length));
    } else if constexpr (OPERATION == TWIDDLE) {
        const c64 root = root_of_unity(row * column, arguments.length);
        const c64 twiddle = arguments.is_backward ? conjugate(root) : root;
        *output = convert<Stored>(convert<c64>(*input) * twiddle);
    } else {
        static_cast<Storage*>(arguments.output)[index] = input->re;
    }
}
