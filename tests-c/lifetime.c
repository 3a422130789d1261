/* The library at the edges of a process's life: after a fork before its first use, across dlclose
   and a second dlopen, and in an exit handler that was registered before anything else. */

#define _POSIX_C_SOURCE 200809L
#include <dlfcn.h>
#include <hipblas/hipblas.h>
#include <hipfft/hipfft.h>
#include <rosehip.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

enum { SIDE = 4, LENGTH = 8, COUNT = 16 };

static void* library;
static hipblasHandle_t handle;
static hipfftHandle plan;

#define LOADED(function) (__extension__(__typeof__(function)*) dlsym(library, #function))

static void open_library(const char* path) { CHECK(library = dlopen(path, RTLD_NOW)); }

static void create(void) {
    SUCCEED(LOADED(hipblasCreate)(&handle));
    SUCCEED(LOADED(hipfftPlan1d)(&plan, LENGTH, HIPFFT_C2C, 1));
}

static void compute(void) {
    const float one = 1, zero = 0;
    float input[COUNT], output[COUNT];
    void *from, *to;
    fill(input, COUNT);
    SUCCEED(LOADED(rosehipMalloc)(&from, sizeof input));
    SUCCEED(LOADED(rosehipMalloc)(&to, sizeof output));
    SUCCEED(LOADED(rosehipMemcpy)(from, input, sizeof input));

    SUCCEED(LOADED(hipfftExecC2C)(plan, from, to, HIPFFT_FORWARD));
    SUCCEED(LOADED(rosehipMemcpy)(output, to, sizeof output));
    check_dft(LENGTH, input, output);

    SUCCEED(LOADED(hipblasSgemm)(handle, HIPBLAS_OP_N, HIPBLAS_OP_N, SIDE, SIDE, SIDE, &one, from,
                                 SIDE, from, SIDE, &zero, to, SIDE));
    SUCCEED(LOADED(rosehipMemcpy)(output, to, sizeof output));
    check_product(SIDE, SIDE, SIDE, one, input, input, output);
    SUCCEED(LOADED(rosehipFree)(from));
    SUCCEED(LOADED(rosehipFree)(to));
}

static void destroy(void) {
    /* A GPU's runtime may have shut down by now, and then only destroying can be asked for. */
    if (strcmp(LOADED(rosehipBackendName)(), "cpu") == 0) compute();
    SUCCEED(LOADED(hipblasDestroy)(handle));
    SUCCEED(LOADED(hipfftDestroy)(plan));
}

int main(int count, char** arguments) {
    CHECK(count == 2 && atexit(destroy) == 0);
    open_library(arguments[1]);
    const pid_t child = fork();
    CHECK(child >= 0);

    create();
    compute();
    SUCCEED(dlclose(library));
    open_library(arguments[1]);
    compute();

    int status = 0;
    if (child > 0) CHECK(waitpid(child, &status, 0) == child && status == 0);
    return EXIT_SUCCESS;
}
