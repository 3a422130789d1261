/* A matrix product from C, with our headers, on whichever back end is there. */

#include <hipblas/hipblas.h>
#include <rosehip.h>

#include "check.h"

enum { M = 70, N = 33, K = 50 };

static float* on_device(const float* values, size_t bytes) {
    void* copy;
    SUCCEED(rosehipMalloc(&copy, bytes));
    SUCCEED(rosehipMemcpy(copy, values, bytes));
    return copy;
}

int main(void) {
    static float a[M * K], b[K * N], c[M * N];
    fill(a, M * K);
    fill(b, K * N);
    float* device_a = on_device(a, sizeof a);
    float* device_b = on_device(b, sizeof b);
    float* device_c = on_device(c, sizeof c);

    hipblasHandle_t handle;
    const hipblasOperation_t as_is = HIPBLAS_OP_N;
    const float alpha = 2, beta = 0;
    SUCCEED(hipblasCreate(&handle));
    SUCCEED(hipblasSgemm(handle, as_is, as_is, M, N, K, &alpha, device_a, M, device_b, K, &beta,
                         device_c, M));
    CHECK(hipblasSgemm(handle, as_is, as_is, M, N, K, &beta, device_a, M - 1, device_b, K, &beta,
                       device_c, M) == HIPBLAS_STATUS_INVALID_VALUE);
    SUCCEED(rosehipMemcpy(c, device_c, sizeof c));
    check_product(M, N, K, alpha, a, b, c);

    SUCCEED(hipblasDestroy(handle));
    SUCCEED(rosehipFree(device_a));
    SUCCEED(rosehipFree(device_b));
    SUCCEED(rosehipFree(device_c));
    return EXIT_SUCCESS;
}
