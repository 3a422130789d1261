// Solves Poisson's equation ∇²u = f in a periodic box: transform f, divide each bin by -|k|², and
// transform back. Both transforms are real and in place, and they share one work area.

#include <hipfft/hipfft.h>
#include <math.h>

#include "check.h"

// The box is 2π wide. In place, a row of NZ reals is padded to the size of its BINS complex bins.
enum { NX = 32, NY = 48, NZ = 40, BINS = NZ / 2 + 1 };
static const double TWO_PI = 6.283185307179586;

static union {
    double values[NX][NY][2 * BINS];
    hipfftDoubleComplex bins[NX][NY][BINS];
} field;

// The solution that we should find, and in `laplacian` the f that gives it.
static double solution(int i, int j, int k, double* laplacian) {
    const double x = TWO_PI * i / NX, y = TWO_PI * j / NY, z = TWO_PI * k / NZ;
    const double u = exp(sin(x)) * sin(2 * y) * cos(3 * z);
    *laplacian = (cos(x) * cos(x) - sin(x) - 2 * 2 - 3 * 3) * u;
    return u;
}

// The upper half of an axis holds the negative frequencies.
static int frequency(int index, int length) { return 2 * index <= length ? index : index - length; }

// A HIP program would do this in a kernel or in a callback. This one needs no GPU compiler.
static void divide_by_laplacian(void* data) {
    CHECK(rosehipMemcpy(&field, data, sizeof field));
    for (int i = 0; i < NX; i++) {
        for (int j = 0; j < NY; j++) {
            for (int k = 0; k < BINS; k++) {
                const double square = pow(frequency(i, NX), 2) + pow(frequency(j, NY), 2) + k * k;
                const double factor = square > 0 ? -1 / square : 0;
                field.bins[i][j][k].x *= factor;
                field.bins[i][j][k].y *= factor;
            }
        }
    }
    CHECK(rosehipMemcpy(data, &field, sizeof field));
}

static hipfftHandle plan(hipfftType type, double scale, size_t* most_work_bytes) {
    hipfftHandle handle;
    size_t work_bytes;
    CHECK(hipfftCreate(&handle));
    CHECK(hipfftSetAutoAllocation(handle, 0));
    CHECK(hipfftExtPlanScaleFactor(handle, scale));
    CHECK(hipfftMakePlan3d(handle, NX, NY, NZ, type, &work_bytes));
    if (work_bytes > *most_work_bytes) *most_work_bytes = work_bytes;
    return handle;
}

static void solve(void) {
    size_t work_bytes = 0;
    const hipfftHandle forward = plan(HIPFFT_D2Z, 1, &work_bytes);
    const hipfftHandle backward = plan(HIPFFT_Z2D, 1.0 / (NX * NY * NZ), &work_bytes);
    void *data, *work_area;
    CHECK(rosehipMalloc(&data, sizeof field));
    CHECK(rosehipMalloc(&work_area, work_bytes));
    CHECK(hipfftSetWorkArea(forward, work_area));
    CHECK(hipfftSetWorkArea(backward, work_area));

    CHECK(rosehipMemcpy(data, &field, sizeof field));
    CHECK(hipfftExecD2Z(forward, data, data));
    divide_by_laplacian(data);
    CHECK(hipfftExecZ2D(backward, data, data));
    CHECK(rosehipMemcpy(&field, data, sizeof field));

    CHECK(hipfftDestroy(forward));
    CHECK(hipfftDestroy(backward));
    CHECK(rosehipFree(work_area));
    CHECK(rosehipFree(data));
}

int main(void) {
    for (int i = 0; i < NX; i++)
        for (int j = 0; j < NY; j++)
            for (int k = 0; k < NZ; k++) solution(i, j, k, &field.values[i][j][k]);
    solve();

    double error = 0, unused;
    for (int i = 0; i < NX; i++)
        for (int j = 0; j < NY; j++)
            for (int k = 0; k < NZ; k++)
                error = hypot(error, field.values[i][j][k] - solution(i, j, k, &unused));
    error /= sqrt(NX * NY * NZ);
    printf("solved on %d x %d x %d points, with an RMS error of %.1e\n", NX, NY, NZ, error);
    return error < 1e-13 ? EXIT_SUCCESS : EXIT_FAILURE;
}
