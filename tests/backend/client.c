/* Loads the libraries that its arguments name, privately as Python does. It then prints the back
   end's name, and the status of an FFT and of a GEMM, whose results it checks if they succeed. */

#include <dlfcn.h>
#include <hipblas/hipblas.h>
#include <hipfft/hipfft.h>
#include <rosehip.h>

#include "../../tests-c/check.h"

enum { LENGTH = 8, SIDE = 3, UNTOUCHED = 77 };

/* Host memory serves, as every runtime here is the CPU runtime. */
static int transform(void) {
    static float input[2 * LENGTH], output[2 * LENGTH] = {UNTOUCHED};
    fill(input, 2 * LENGTH);
    hipfftHandle plan;
    int status = hipfftPlan1d(&plan, LENGTH, HIPFFT_C2C, 1);
    if (status == 0) status = hipfftExecC2C(plan, (void*)input, (void*)output, HIPFFT_FORWARD);
    if (status == 0) check_dft(LENGTH, input, output);
    else CHECK(output[0] == UNTOUCHED);
    return status;
}

static int multiply(void) {
    static float a[SIDE * SIDE], c[SIDE * SIDE] = {UNTOUCHED};
    const float one = 1, zero = 0;
    fill(a, SIDE * SIDE);
    hipblasHandle_t handle;
    int status = hipblasCreate(&handle);
    if (status == 0) {
        status = hipblasSgemm(handle, HIPBLAS_OP_N, HIPBLAS_OP_N, SIDE, SIDE, SIDE, &one, a, SIDE,
                              a, SIDE, &zero, c, SIDE);
    }
    if (status == 0) check_product(SIDE, SIDE, SIDE, one, a, a, c);
    else CHECK(c[0] == UNTOUCHED);
    return status;
}

int main(int count, char** arguments) {
    for (int i = 1; i < count; i++) CHECK(dlopen(arguments[i], RTLD_NOW | RTLD_LOCAL));
    printf("%s", rosehipBackendName());
    printf(" %d", transform());
    printf(" %d", multiply());
    return EXIT_SUCCESS;
}
