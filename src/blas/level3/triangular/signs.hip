// Stores 1 and -1, or two zeros if alpha is zero. A solve's later steps take these as their
// factors, so that with a zero alpha on the device none of them reads the triangle.

struct Arguments {
    Scalar<T> alpha;
    T* signs;
};

KERNEL(signs, Arguments, job) {
    const T one = convert<T>(job.alpha.of(0) == T{} ? 0 : 1);
    job.signs[0] = one;
    job.signs[1] = -one;
}
