// The operands of y = alpha A x + beta y, and its last step. A MIRRORED matrix comes without its
// diagonal, so that every stored element counts twice; the diagonal is added here.

struct Product {
    Stored a;
    Vector<const T> x;
    Vector<T> y;
    Scalar<T> alpha, beta;
    // Whether elements are conjugated where they are transposed.
    u64 conjugates;

    // With alpha zero, A and x may be null.
    DEVICE bool reads_inputs(i64 member) const { return !(alpha.of(member) == T{}); }

    // Sets y[index], given that element of A x.
    DEVICE void finish(i64 member, i64 index, T sum) const {
        const T keeps = beta.of(member);
        if (reads_inputs(member)) {
            if (MIRRORED) {
                const T diagonal = real_part_if(conjugates, a.of(member)(index, index));
                sum = fused(diagonal, x.of(member)[index], sum);
            }
            sum = alpha.of(member) * sum;
        } else if (keeps == convert<T>(1)) {
            return;
        }
        T& output = y.of(member)[index];
        if (keeps == T{}) output = sum;
        else output = keeps == convert<T>(1) ? output + sum : fused(keeps, output, sum);
    }
};
