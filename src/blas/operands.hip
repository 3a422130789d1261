// The kernels' side of operands.rs and scalar.rs. How a batch is addressed and where a scalar lives
// are run-time data, so they add no kernels. Each `of` gives one member of the batch.

// Says that an address is in device memory. Otherwise the compiler allows for shared memory, with
// slower loads that on AMD also hold up every wait for shared memory.
template <class T> DEVICE T* global_pointer(u64 address) {
#if TARGET_NVIDIA
    return static_cast<T*>(__cvta_global_to_generic(address));
#elif defined(__AMDGCN__)
    return (T*)reinterpret_cast<__attribute__((address_space(1))) T*>(address);
#else
    return reinterpret_cast<T*>(address);
#endif
}

template <class T> struct Array {
    u64 base;
    i64 stride, offset;
    u64 is_table;

    DEVICE T* of(i64 member) const {
        const u64 start =
            is_table ? global_pointer<const u64>(base)[member] : base + member * stride * sizeof(T);
        return global_pointer<T>(start + offset * sizeof(T));
    }
};

template <class T> struct VectorView {
    T* first;
    i64 increment;

    DEVICE T& operator[](i64 index) const { return first[index * increment]; }
};

template <class T> struct Vector {
    Array<T> data;
    i64 increment;

    DEVICE VectorView<T> of(i64 member) const { return {data.of(member), increment}; }
};

template <class T> struct MatrixView {
    T* first;
    i64 leading_dimension;

    DEVICE T& operator()(i64 row, i64 column) const {
        return first[row + column * leading_dimension];
    }
};

template <class T> struct Matrix {
    Array<T> data;
    i64 leading_dimension;

    DEVICE MatrixView<T> of(i64 member) const { return {data.of(member), leading_dimension}; }
};

template <class T> struct Scalar {
    const T* on_device;
    i64 stride;
    T by_value[16 / sizeof(T)];

    DEVICE T of(i64 member) const {
        const T value = by_value[0];
        return on_device ? T(on_device[member * stride]) : T(value);
    }
};
