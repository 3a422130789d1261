// The steps between the local transforms of an axis that is cut. The axis is folded into a matrix
// of `columns` columns, and a device has a packed box of it: [outer][row][column][inner]. The input
// is a box with the same columns. One thread gathers one element of the output.

struct Arguments {
    const void* input;
    void* output;
    u64 first_block, count;
    u64 first_row, rows, input_rows, first_column, box_columns, inner;
    u64 columns, length;
    u64 is_backward;
    // Only for a convolution.
    u64 residue, residues, inputs, outputs;
    u64 is_input_real, is_output_real;
    double scale;
};

enum Operation { TWIDDLE, MIRROR, UNMIRROR, FILTER, WRAP, MULTIPLY, UNWRAP };

using Stored = Complex<Storage>;
using Working = Either<is_same<Storage, f16>, c32, Stored>;

struct Cell {
    const Arguments& job;
    u64 index, outer, row, box_column, inner;

    DEVICE u64 column() const { return job.first_column + box_column; }
    // Its index along the axis.
    DEVICE u64 position() const { return (job.first_row + row) * job.columns + column(); }
    DEVICE u64 opposite_column() const { return job.box_columns - 1 - box_column; }

    template <class T> DEVICE c64 read(u64 input_row, u64 input_column) const {
        const u64 line = (outer * job.input_rows + input_row) * job.box_columns + input_column;
        return convert<c64>(static_cast<const T*>(job.input)[line * job.inner + inner]);
    }
    template <class T> DEVICE T& output() const { return static_cast<T*>(job.output)[index]; }
    template <class T> DEVICE void write(c64 value) const { output<T>() = convert<T>(value); }

    DEVICE c64 root(u64 power, u64 order) const {
        const c64 forward = root_of_unity(power, order);
        return job.is_backward ? conjugate(forward) : forward;
    }
};

DEVICE Cell cell_at(const Arguments& job, u64 index) {
    const u64 line = job.inner == 1 ? index : index / job.inner;
    const u64 row = line / job.box_columns;
    const u64 outer = row < job.rows ? 0 : row / job.rows;
    const u64 box_column = line - row * job.box_columns;
    return {job, index, outer, row - outer * job.rows, box_column, index - line * job.inner};
}

DEVICE bool is_own_mirror(u64 bin, u64 length) { return bin == 0 || 2 * bin == length; }

// The spectrum of real data, from whole columns to half ones. The upper half of the output has the
// top of each column, and the lower half the tops of their mirror images.
DEVICE c64 mirrored(const Cell& cell) {
    const u64 half = cell.job.rows / 2;
    if (cell.row < half) return cell.read<Stored>(cell.row, cell.box_column);
    const u64 row = cell.job.input_rows - 1 - (cell.row - half);
    return conjugate(cell.read<Stored>(row, cell.opposite_column()));
}

// The way back. It reads only bins of the half spectrum, since no others were sent.
DEVICE c64 unmirrored(const Cell& cell) {
    const Arguments& job = cell.job;
    const u64 bin = cell.position();
    if (2 * bin <= job.length) {
        const c64 value = cell.read<Stored>(cell.row, cell.box_column);
        return {value.re, is_own_mirror(bin, job.length) ? 0 : value.im};
    }
    const u64 row = job.rows - cell.row - (cell.column() > 0);
    return conjugate(is_own_mirror(cell.column(), job.columns)
                         ? cell.read<Stored>(row, cell.box_column)
                         : cell.read<Stored>(job.input_rows / 2 + row, cell.opposite_column()));
}

// The root of order 2 · length whose power is index². The square may not fit 64 bits, but the
// remainder does, and the quotient in double precision is off by one at most.
DEVICE c64 chirp(const Cell& cell, u64 index) {
    const i64 order = 2 * cell.job.length;
    const u64 quotient = double(index) * double(index) / double(order);
    const i64 power = index * index - quotient * order;
    return cell.root(power < 0 ? power + order : power < order ? power : power - order, order);
}

// Turns the convolution of one residue into a cyclic one, in a block of this many rows.
DEVICE c64 twist(const Cell& cell, u64 block_rows) {
    const u64 padded = cell.job.residues * block_rows * cell.job.columns;
    return root_of_unity(cell.job.residue * cell.position() % padded, padded);
}

// The twisted sum of the terms below `end` that lie a whole number of blocks after this cell.
template <class Term> DEVICE c64 wrapped(const Cell& cell, u64 end, Term term) {
    const Arguments& job = cell.job;
    const c64 step = root_of_unity(job.residue, job.residues);
    c64 sum = {}, factor = twist(cell, job.rows);
    for (u64 row = cell.row; row * job.columns + cell.column() < end; row += job.rows) {
        sum = fused(term(row, row * job.columns + cell.column()), factor, sum);
        factor = factor * step;
    }
    return sum;
}

DEVICE c64 wrapped_filter(const Cell& cell) {
    const Arguments& job = cell.job;
    const u64 padded = job.residues * job.rows * job.columns;
    const c64 sum = wrapped(cell, padded, [&](u64, u64 index) {
        if (index >= job.outputs && padded - index >= job.inputs) return c64{};
        return conjugate(chirp(cell, index < job.outputs ? index : padded - index));
    });
    return sum * (1 / double(padded));
}

DEVICE c64 wrapped_input(const Cell& cell) {
    const Arguments& job = cell.job;
    return wrapped(cell, job.inputs, [&](u64 row, u64 index) {
        c64 value = job.is_input_real ? cell.read<Storage>(row, cell.box_column)
                                      : cell.read<Stored>(row, cell.box_column);
        // A bin's mirror image adds as much to the real part of the result as the bin does.
        if (job.is_output_real)
            value = is_own_mirror(index, job.length) ? c64{value.re, 0} : value + value;
        return value * chirp(cell, index);
    });
}

template <class T> DEVICE void add_residue(const Cell& cell) {
    const Arguments& job = cell.job;
    const c64 block = cell.read<Working>(cell.row % job.input_rows, cell.box_column);
    const c64 term = conjugate(block * twist(cell, job.input_rows)) * chirp(cell, cell.position());
    const c64 earlier = job.residue == 0 ? c64{} : convert<c64>(cell.output<T>());
    cell.write<T>(earlier + term * job.scale);
}

KERNEL(pointwise, Arguments, job) {
    const u64 index = (job.first_block + block_index()) * THREADS + thread_index();
    if (index >= job.count) return;
    const Cell cell = cell_at(job, index);

    if constexpr (OPERATION == TWIDDLE) {
        const c64 twiddle = cell.root((job.first_row + cell.row) * cell.column(), job.length);
        cell.write<Stored>(cell.read<Stored>(cell.row, cell.box_column) * twiddle);
    } else if constexpr (OPERATION == MIRROR) {
        cell.write<Stored>(mirrored(cell));
    } else if constexpr (OPERATION == UNMIRROR) {
        cell.write<Stored>(unmirrored(cell));
    } else if constexpr (OPERATION == FILTER) {
        cell.write<Stored>(wrapped_filter(cell));
    } else if constexpr (OPERATION == WRAP) {
        cell.write<Working>(wrapped_input(cell));
    } else if constexpr (OPERATION == MULTIPLY) {
        const c64 filter = cell.read<Stored>(cell.row, cell.box_column);
        cell.write<Stored>(conjugate(filter * convert<c64>(cell.output<Stored>())));
    } else if (cell.position() < job.outputs) {
        job.is_output_real ? add_residue<Storage>(cell) : add_residue<Stored>(cell);
    }
}
