// A 3D transform across MPI ranks: mpirun -n 4 pencils. Each rank has pencils along z on input and
// along x on output. The input is one plane wave, so the spectrum has one bin that is not zero.

#include <hipfft/hipfftMp.h>
#include <math.h>
#include <mpi.h>

#include "check.h"

enum { SIDE = 24, X = 0, Y = 1, Z = 2 };
static const int WAVE[3] = {3, 20, 7};
static const double TWO_PI = 6.283185307179586;

typedef struct {
    long long lower[3], upper[3], strides[3], count;
} Box;

// This rank's packed box, on a grid of ranks that cuts the two given axes.
static Box pencils(int first_axis, int second_axis) {
    int rank, ranks, grid[2] = {0, 0};
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Dims_create(ranks, 2, grid);
    const int axes[2] = {first_axis, second_axis}, place[2] = {rank / grid[1], rank % grid[1]};
    Box box = {.upper = {SIDE, SIDE, SIDE}, .count = 1};
    for (int i = 0; i < 2; i++) {
        box.lower[axes[i]] = SIDE * place[i] / grid[i];
        box.upper[axes[i]] = SIDE * (place[i] + 1) / grid[i];
    }
    for (int axis = Z; axis >= X; axis--) {
        box.strides[axis] = box.count;
        box.count *= box.upper[axis] - box.lower[axis];
    }
    return box;
}

static long long coordinate(const Box* box, long long index, int axis) {
    return box->lower[axis] + index / box->strides[axis] % (box->upper[axis] - box->lower[axis]);
}

int main(int argument_count, char** arguments) {
    MPI_Init(&argument_count, &arguments);
    const Box in = pencils(X, Y), out = pencils(Y, Z);
    hipfftHandle plan;
    MPI_Comm world = MPI_COMM_WORLD;
    CHECK(hipfftCreate(&plan));
    CHECK(hipfftMpAttachComm(plan, HIPFFT_COMM_MPI, &world));
    CHECK(hipfftXtSetDistribution(plan, 3, in.lower, in.upper, out.lower, out.upper, in.strides,
                                  out.strides));
    CHECK(hipfftExtPlanScaleFactor(plan, 1.0 / (SIDE * SIDE * SIDE)));
    CHECK(hipfftMakePlan3d(plan, SIDE, SIDE, SIDE, HIPFFT_Z2Z, NULL));

    static hipfftDoubleComplex values[SIDE * SIDE * SIDE];
    for (long long i = 0; i < in.count; i++) {
        double phase = 0;
        for (int axis = X; axis <= Z; axis++)
            phase += TWO_PI * WAVE[axis] * coordinate(&in, i, axis) / SIDE;
        values[i].x = cos(phase), values[i].y = sin(phase);
    }
    void *input, *output;
    CHECK(rosehipMalloc(&input, in.count * sizeof *values));
    CHECK(rosehipMalloc(&output, out.count * sizeof *values));
    CHECK(rosehipMemcpy(input, values, in.count * sizeof *values));
    CHECK(hipfftExecZ2Z(plan, input, output, HIPFFT_FORWARD));
    CHECK(rosehipMemcpy(values, output, out.count * sizeof *values));
    CHECK(hipfftDestroy(plan));
    CHECK(rosehipFree(input));
    CHECK(rosehipFree(output));

    double error = 0;
    for (long long i = 0; i < out.count; i++) {
        int is_the_wave = 1;
        for (int axis = X; axis <= Z; axis++)
            is_the_wave &= coordinate(&out, i, axis) == WAVE[axis];
        error = hypot(error, hypot(values[i].x - is_the_wave, values[i].y));
    }
    printf("this rank's %lld bins have an error of %.1e\n", out.count, error);
    MPI_Finalize();
    return error < 1e-12 ? EXIT_SUCCESS : EXIT_FAILURE;
}
