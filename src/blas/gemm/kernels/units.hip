// A unit is whatever multiplies for a wave: a matrix instruction, or plain arithmetic. All are
// described alike, so that one kernel serves them:
//
//   LANES_M, LANES_N   how many different rows of A, and columns of B, the lanes hold at once
//   GROUPS             into how many runs they cut k
//   m_lane(), n_lane(), group()   this lane's place among those
//   A_SLOTS            rows of A per lane, LANES_M apart
//   DEPTH              values of k per lane and row
//   Sums, SUMS         this lane's results, and their count
//   sum_column(i)      the column of result i. Results lie in the lane's own rows, slot after slot
//   multiply(a, b, sums)   for packs of DEPTH values, or of the words that narrow ones fill
//
// Which values of k a lane holds does not matter, as long as A and B agree. So every lane takes
// neighbouring ones, whatever the instruction's manual calls them, and reads them in one access.
template <class Family, class A, class B> struct MatrixUnit;
struct Fma;
struct HalfFma;
struct Dot;
struct Mma;
struct Mfma;
struct Wmma11;
struct Wmma12;

// The lanes form a grid, in which each works alone.
template <class Sum, int VALUES> struct LaneGrid {
    static constexpr int LANES_M = 8, LANES_N = WAVE_SIZE / LANES_M, GROUPS = 1;
    static constexpr int A_SLOTS = 1, DEPTH = VALUES, SUMS = 1;
    using Sums = Pack<Sum, 1>;

    static DEVICE u32 m_lane() { return u32(lane_index()) % LANES_M; }
    static DEVICE u32 n_lane() { return u32(lane_index()) / LANES_M; }
    static DEVICE u32 group() { return 0; }
    static DEVICE u32 sum_column(int) { return n_lane(); }
};

template <class T> struct MatrixUnit<Fma, T, T> : LaneGrid<T, 1> {
    static DEVICE void multiply(const Pack<T, 1>* a, Pack<T, 1> b, Pack<T, 1>& sums) {
        sums[0] = fused(a[0][0], b[0], sums[0]);
    }
};

// For callers who insist on sums in half precision.
template <class T> struct MatrixUnit<HalfFma, T, T> : LaneGrid<T, 1> {
    static DEVICE void multiply(const Pack<T, 1>* a, Pack<T, 1> b, Pack<T, 1>& sums) {
        sums[0] = widen(round_to_f16(fused(a[0][0], b[0], sums[0])));
    }
};

template <class T>
using SumOf =
    Either<is_same<T, double>, double, Either<is_same<T, i8> || is_same<T, i32>, i32, float>>;
