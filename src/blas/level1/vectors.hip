// What the kernels on vectors of T share.

constexpr int PACK_LENGTH = PACK_BYTES / sizeof(T);

// The type that arithmetic on E is done in.
template <class E> using Widened = Either<sizeof(E) == 2, float, E>;
template <class E> DEVICE Widened<E> widened(E value) { return convert<Widened<E>>(value); }

// Only the kernel can tell, when a batch is a table of pointers.
template <class E> DEVICE bool moves_in_packs(VectorView<E> vector) {
    return vector.increment == 1 && starts_pack(vector.first);
}
