/* A batch of FFTs from C, with our headers, on whichever back end is there. */

#include <hipfft/hipfft.h>
#include <rosehip.h>

#include "check.h"

enum { LENGTH = 360, BATCH = 5 };

int main(void) {
    static float input[BATCH][2 * LENGTH], output[BATCH][2 * LENGTH];
    for (int i = 0; i < BATCH; i++) fill(input[i], 2 * LENGTH);
    void* data;
    SUCCEED(rosehipMalloc(&data, sizeof input));
    SUCCEED(rosehipMemcpy(data, input, sizeof input));

    hipfftHandle plan;
    SUCCEED(hipfftPlan1d(&plan, LENGTH, HIPFFT_C2C, BATCH));
    SUCCEED(hipfftExecC2C(plan, data, data, HIPFFT_FORWARD));
    SUCCEED(rosehipMemcpy(output, data, sizeof output));
    for (int i = 0; i < BATCH; i++) check_dft(LENGTH, input[i], output[i]);

    SUCCEED(hipfftDestroy(plan));
    CHECK(hipfftExecC2C(plan, data, data, HIPFFT_FORWARD) == HIPFFT_INVALID_PLAN);
    SUCCEED(rosehipFree(data));
    return EXIT_SUCCESS;
}
