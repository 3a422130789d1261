// A few routines in cuFFT's and cuBLAS's spelling, straight from their definitions, on the host's
// memory. STAND_IN_FAULT plants a fault in each result: "inexact", "unwritten" for one element in
// the middle, "crash" or "hang". Under -DHIP_SPELLING, its GEMM passes for a build of rosehip.

#include <unistd.h>
#include <cmath>
#include <complex>
#include <cstdlib>
#include <deque>
#include <string>

namespace {

constexpr int SUCCESS = 0, NOT_SUPPORTED = 16;
constexpr int COMPLEX_DOUBLE = 5, FILL_LOWER = 0, SIDE_LEFT = 0, NON_UNIT = 0;
constexpr size_t SCRATCH_BYTES = 3 << 20;

#ifdef HIP_SPELLING
#define BLAS(name) hipblas##name
constexpr int OP_N = 111;
#else
#define BLAS(name) cublas##name##_v2
constexpr int OP_N = 0;
#endif

using Complex = std::complex<double>;

template <class T> void store(T* output, long index, long count, T value) {
    static const char* const setting = std::getenv("STAND_IN_FAULT");
    static const std::string fault = setting ? setting : "";
    if (fault == "crash") std::abort();
    if (fault == "hang") pause();
    if (fault == "unwritten" && index == count / 2) return;
    output[index] = fault == "inexact" ? value * (1 + 1e-11) : value;
}

double element(const double* matrix, int op, int leading, int row, int column) {
    return op == OP_N ? matrix[row + column * leading] : matrix[column + row * leading];
}

struct Plan {
    long long length, batch, stride, distance;
};
std::deque<Plan> plans;

}  // namespace

extern "C" {

int cufftCreate(int* handle) {
    *handle = plans.size();
    plans.emplace_back();
    return SUCCESS;
}

int cufftDestroy(int) { return SUCCESS; }

int cufftXtMakePlanMany(int handle, int rank, long long* lengths, long long* embed,
                        long long stride, long long distance, int input_type, long long*, long long,
                        long long, int output_type, long long batch, size_t* scratch, int) {
    if (rank != 1 || input_type != COMPLEX_DOUBLE || output_type != COMPLEX_DOUBLE)
        return NOT_SUPPORTED;
    plans[handle] = {lengths[0], batch, embed ? stride : 1, embed ? distance : lengths[0]};
    *scratch = SCRATCH_BYTES;
    return SUCCESS;
}

int cufftXtExec(int handle, const Complex* input, Complex* output, int direction) {
    const auto [length, batch, stride, distance] = plans[handle];
    for (long member = 0; member < batch; member++) {
        for (long k = 0; k < length; k++) {
            Complex sum = 0;
            for (long j = 0; j < length; j++) {
                const double angle = direction * 2 * M_PI * (j * k % length) / length;
                sum += input[member * distance + j * stride] * std::polar(1.0, angle);
            }
            store(output, member * distance + k * stride, length * batch, sum);
        }
    }
    return SUCCESS;
}

int BLAS(Create)(void** handle) {
    *handle = &plans;
    return SUCCESS;
}

int BLAS(Destroy)(void*) { return SUCCESS; }

int BLAS(Dgemm)(void*, int op_a, int op_b, int m, int n, int k, const double* alpha,
                const double* a, int lda, const double* b, int ldb, const double*, double* c,
                int ldc) {
    for (int column = 0; column < n; column++) {
        for (int row = 0; row < m; row++) {
            double sum = 0;
            for (int i = 0; i < k; i++)
                sum += element(a, op_a, lda, row, i) * element(b, op_b, ldb, i, column);
            store(c, row + column * ldc, m * n, *alpha * sum);
        }
    }
    return SUCCESS;
}

int BLAS(Dtrsm)(void*, int side, int fill, int op, int diagonal, int m, int n, const double*,
                const double* a, int lda, double* b, int ldb) {
    if (side != SIDE_LEFT || fill != FILL_LOWER || op != OP_N || diagonal != NON_UNIT)
        return NOT_SUPPORTED;
    for (int column = 0; column < n; column++) {
        for (int row = 0; row < m; row++) {
            double rest = b[row + column * ldb];
            for (int i = 0; i < row; i++) rest -= a[row + i * lda] * b[i + column * ldb];
            store(b, row + column * ldb, m * n, rest / a[row + row * lda]);
        }
    }
    return SUCCESS;
}
}
