// The operands of y = alpha A x + beta y, and its last step. A mirrored matrix comes without its
// diagonal, so that every stored element counts twice.

struct Product {
    Stored a;
    Vector<const T> x;
    Vector<T> y;
    Scalar<T> alpha, beta;
    // Whether elements are conjugated where they are transposed.
    u64 conjugates;

    // With alpha zero, A and x may be null.
    DEVICE bool reads_inputs(i64 member) const { return !(alpha.of(member) == T{}); }

    // Sets the N elements of y from `first` on, or those before `end`, given those of A x.
    template <int N> DEVICE void finish(i64 member, i64 first, i64 end, Pack<T, N> sums) const {
        const int count = smaller<i64>(end - first, N);
        const T keeps = beta.of(member);
        const bool keeps_all = keeps == convert<T>(1);
        if (reads_inputs(member)) {
            const T factor = alpha.of(member);
            UNROLL for (int i = 0; i < N; i++) sums[i] = factor * sums[i];
        } else if (keeps_all) {
            return;
        }
        const VectorView<T> output = y.of(member);
        if (!(keeps == T{})) {
            const Pack<T, N> old = load_run<N>(output, first, count);
            // A complex product with one would turn an infinity into a NaN.
            UNROLL for (int i = 0; i < N; i++) {
                sums[i] = keeps_all ? old[i] + sums[i] : fused(keeps, old[i], sums[i]);
            }
        }
        UNROLL for (int i = 0; i < N; i++) {
            if (i < count) output[first + i] = sums[i];
        }
    }

    // What a mirrored matrix's diagonal adds to an element of A x.
    DEVICE T diagonal_term(i64 member, i64 index) const {
        if (index >= a.shape.rows) return T{};
        return real_part_if(conjugates, a.of(member)(index, index)) * x.of(member)[index];
    }
};
