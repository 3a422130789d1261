// A 3D transform and its inverse on several GPUs, named on the command line: multi_gpu 0 1 2 3.
// The spectrum stays shuffled in between, which saves an exchange each way.

#include <hipfft/hipfftXt.h>
#include <math.h>

#include "check.h"

enum { SIDE = 64, POINTS = SIDE * SIDE * SIDE };

static hipfftHandle plan(int count, int* gpus, hipfftType type, double scale) {
    hipfftHandle handle;
    size_t work_bytes[MAX_HIP_DESCRIPTOR_GPUS];
    CHECK(hipfftCreate(&handle));
    CHECK(hipfftXtSetGPUs(handle, count, gpus));
    CHECK(hipfftExtPlanScaleFactor(handle, scale));
    CHECK(hipfftMakePlan3d(handle, SIDE, SIDE, SIDE, type, work_bytes));
    return handle;
}

int main(int argument_count, char** arguments) {
    // Without arguments, two pieces on the first GPU.
    int gpus[MAX_HIP_DESCRIPTOR_GPUS] = {0};
    const int count = argument_count > 1 ? argument_count - 1 : 2;
    for (int i = 1; i < argument_count && i <= MAX_HIP_DESCRIPTOR_GPUS; i++)
        gpus[i - 1] = atoi(arguments[i]);
    const hipfftHandle forward = plan(count, gpus, HIPFFT_R2C, 1);
    const hipfftHandle backward = plan(count, gpus, HIPFFT_C2R, 1.0 / POINTS);

    static float values[POINTS], result[POINTS];
    for (int i = 0; i < POINTS; i++) values[i] = sinf(i);
    hipLibXtDesc* data;
    CHECK(hipfftXtMalloc(forward, &data, HIPFFT_XT_FORMAT_INPLACE_SHUFFLED));
    CHECK(hipfftXtMemcpy(forward, data, values, HIPFFT_COPY_HOST_TO_DEVICE));

    CHECK(hipfftXtExecDescriptorR2C(forward, data, data));
    // This is where a program would run its own kernels on the pieces of the spectrum.
    const hipXtDesc* pieces = data->descriptor;
    for (int i = 0; i < pieces->nGPUs; i++)
        printf("GPU %d has %zu bytes at %p\n", pieces->GPUs[i], pieces->size[i], pieces->data[i]);
    CHECK(hipfftXtExecDescriptorC2R(backward, data, data));

    CHECK(hipfftXtMemcpy(backward, result, data, HIPFFT_COPY_DEVICE_TO_HOST));
    CHECK(hipfftXtFree(data));
    CHECK(hipfftDestroy(forward));
    CHECK(hipfftDestroy(backward));

    double error = 0;
    for (int i = 0; i < POINTS; i++) error = hypot(error, result[i] - values[i]);
    error /= sqrt(POINTS);
    printf("there and back, with an RMS error of %.1e\n", error);
    return error < 1e-6 ? EXIT_SUCCESS : EXIT_FAILURE;
}
