/* A program that knows nothing of rosehip. It tries hipFFT and then hipBLAS, and says of each
   whether it works. With OPEN_BY_NAME it is linked to neither, and uses dlopen.

   Its arrays are the host's, so it needs the CPU runtime. */

#include <dlfcn.h>
#include <hipblas/hipblas.h>
#include <hipfft/hipfft.h>
#include <stdbool.h>

#include "../check.h"

#ifdef OPEN_BY_NAME
#define FUNCTION(library, name) ((__typeof__(name)*)look_up(library, #name))

static void* look_up(const char* library, const char* name) {
    void* opened = dlopen(library, RTLD_NOW);
    void* address = opened ? dlsym(opened, name) : NULL;
    if (!address) fprintf(stderr, "%s\n", dlerror());
    CHECK(address);
    return address;
}
#else
#define FUNCTION(library, name) name
#endif

#define FFT(name) FUNCTION("libhipfft.so.0", hipfft##name)
#define BLAS(name) FUNCTION("libhipblas.so.3", hipblas##name)

enum { LENGTH = 256, M = 70, N = 33, K = 50 };

static bool fft_works(void) {
    static hipfftComplex signal[LENGTH], spectrum[LENGTH];
    fill((float*)signal, 2 * LENGTH);
    hipfftHandle plan;
    if (FFT(Plan1d)(&plan, LENGTH, HIPFFT_C2C, 1) != HIPFFT_SUCCESS) return false;
    SUCCEED(FFT(ExecC2C)(plan, signal, spectrum, HIPFFT_FORWARD));
    SUCCEED(FFT(Destroy)(plan));
    check_dft(LENGTH, (float*)signal, (float*)spectrum);
    return true;
}

static bool blas_works(void) {
    static float a[M * K], b[K * N], c[M * N];
    const float alpha = 2, beta = 0;
    fill(a, M * K);
    fill(b, K * N);
    hipblasHandle_t handle;
    if (BLAS(Create)(&handle) != HIPBLAS_STATUS_SUCCESS) return false;
    SUCCEED(
        BLAS(Sgemm)(handle, HIPBLAS_OP_N, HIPBLAS_OP_N, M, N, K, &alpha, a, M, b, K, &beta, c, M));
    SUCCEED(BLAS(Destroy)(handle));
    check_product(M, N, K, alpha, a, b, c);
    return true;
}

int main(void) {
    const bool fft = fft_works(), blas = blas_works();
    printf("hipFFT %s, hipBLAS %s\n", fft ? "works" : "fails", blas ? "works" : "fails");
    return EXIT_SUCCESS;
}
