// An FFT and a matrix product on whichever back end is there, each checked against its definition.
// The hipfft and hipblas calls are those of any HIP program. Memory comes from rosehip.h, so that
// this one needs no GPU toolkit to build.

#include <hipblas/hipblas.h>
#include <hipfft/hipfft.h>
#include <rosehip.h>

#include <complex.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "check.h"

enum { LENGTH = 1000, M = 96, N = 80, K = 64 };
static const double TOLERANCE = 1e-6;
static const double TURN = 6.283185307179586;

static float random_number(void) { return 2.0f * rand() / (float)RAND_MAX - 1.0f; }

static void* copy_to_device(const void* values, size_t bytes) {
    void* array;
    CHECK(rosehipMalloc(&array, bytes));
    CHECK(rosehipMemcpy(array, values, bytes));
    return array;
}

// The relative error of a forward transform, done in place.
static double fft_error(void) {
    static float complex signal[LENGTH], spectrum[LENGTH];
    for (int i = 0; i < LENGTH; i++) signal[i] = random_number() + I * random_number();
    hipfftComplex* data = copy_to_device(signal, sizeof signal);

    hipfftHandle plan;
    CHECK(hipfftPlan1d(&plan, LENGTH, HIPFFT_C2C, 1));
    CHECK(hipfftExecC2C(plan, data, data, HIPFFT_FORWARD));
    CHECK(rosehipMemcpy(spectrum, data, sizeof spectrum));
    CHECK(hipfftDestroy(plan));
    CHECK(rosehipFree(data));

    double error = 0, size = 0;
    for (int frequency = 0; frequency < LENGTH; frequency++) {
        double complex expected = 0;
        for (int i = 0; i < LENGTH; i++)
            expected += signal[i] * cexp(-TURN * I * frequency * i / LENGTH);
        error = hypot(error, cabs(spectrum[frequency] - expected));
        size = hypot(size, cabs(expected));
    }
    return error / size;
}

// The relative error of C = A B. The matrices are column-major.
static double gemm_error(void) {
    static float a[M * K], b[K * N], c[M * N];
    for (int i = 0; i < M * K; i++) a[i] = random_number();
    for (int i = 0; i < K * N; i++) b[i] = random_number();
    float* device_a = copy_to_device(a, sizeof a);
    float* device_b = copy_to_device(b, sizeof b);
    float* device_c = copy_to_device(c, sizeof c);

    hipblasHandle_t handle;
    const float alpha = 1, beta = 0;
    CHECK(hipblasCreate(&handle));
    CHECK(hipblasSgemm(handle, HIPBLAS_OP_N, HIPBLAS_OP_N, M, N, K, &alpha, device_a, M, device_b,
                       K, &beta, device_c, M));
    CHECK(rosehipMemcpy(c, device_c, sizeof c));
    CHECK(hipblasDestroy(handle));
    CHECK(rosehipFree(device_a));
    CHECK(rosehipFree(device_b));
    CHECK(rosehipFree(device_c));

    double error = 0, size = 0;
    for (int column = 0; column < N; column++) {
        for (int row = 0; row < M; row++) {
            double expected = 0;
            for (int i = 0; i < K; i++) expected += (double)a[row + i * M] * b[i + column * K];
            error = hypot(error, c[row + column * M] - expected);
            size = hypot(size, expected);
        }
    }
    return error / size;
}

static bool report(const char* job, double error) {
    const bool is_right = error < TOLERANCE;
    printf("%s: %s, with a relative error of %.1e\n", job, is_right ? "right" : "WRONG", error);
    return is_right;
}

int main(void) {
    printf("back end: %s\n", rosehipBackendName());
    const bool fft_is_right = report("FFT", fft_error());
    const bool gemm_is_right = report("GEMM", gemm_error());
    return fft_is_right && gemm_is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
