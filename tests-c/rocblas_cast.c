/* A program that casts a hipBLAS handle and hands it to rocBLAS, as PyTorch and QMCPACK do. */

#include <hipblas/hipblas.h>

#include "check.h"
#include "rocblas_stand_in.h"

int main(void) {
    hipblasHandle_t handle;
    SUCCEED(hipblasCreate(&handle));
    CHECK(rocblas_live_handles == 1);
    const rocblas_handle cast = handle;

    /* No work goes to these, so any addresses serve. */
    char first_stream, second_stream, workspace[64];
    SUCCEED(hipblasSetStream(handle, (hipStream_t)&first_stream));
    SUCCEED(hipblasSetPointerMode(handle, HIPBLAS_POINTER_MODE_DEVICE));
    SUCCEED(hipblasSetAtomicsMode(handle, HIPBLAS_ATOMICS_ALLOWED));
    SUCCEED(hipblasSetMathMode(handle, HIPBLAS_XF32_XDL_MATH));
    SUCCEED(hipblasSetWorkspace(handle, workspace, sizeof workspace));
    CHECK(cast->stream == &first_stream && cast->pointer_mode == 1);
    CHECK(cast->atomics_mode == 1 && cast->math_mode == 1);
    CHECK(cast->workspace == workspace && cast->workspace_bytes == sizeof workspace);

    hipStream_t stream;
    cast->stream = &second_stream;
    SUCCEED(hipblasGetStream(handle, &stream));
    CHECK(stream == (hipStream_t)&second_stream);

    /* A result on the host, on the default stream: right only if rocBLAS's settings count. */
    const float* nothing = NULL;
    float sum = 1;
    cast->stream = NULL;
    cast->pointer_mode = 0;
    SUCCEED(hipblasSasum(handle, 0, nothing, 1, &sum));
    CHECK(sum == 0);

    SUCCEED(hipblasDestroy(handle));
    CHECK(rocblas_live_handles == 0);
    CHECK(hipblasDestroy(handle) == HIPBLAS_STATUS_NOT_INITIALIZED);
    return EXIT_SUCCESS;
}
