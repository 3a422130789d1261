// The kernels' side of view.rs.

template <class T> struct View {
    Array<T> data;
    i64 down, across;

    struct Member {
        T* first;
        i64 down, across;

        DEVICE T& operator()(i64 row, i64 column) const {
            return first[row * down + column * across];
        }
    };

    DEVICE Member of(i64 member) const { return {data.of(member), down, across}; }
};
