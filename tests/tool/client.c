/* A program for `rosehip run`, which does what each of its arguments says in turn. It is linked to
   other libraries called hipFFT and hipBLAS. Host memory serves, as the runtime is the CPU's. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <hipblas/hipblas.h>
#include <hipfft/hipfft.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../tests-c/check.h"

enum { LENGTH = 8, SIDE = 3, THREADS = 8, CALLS_PER_THREAD = 25, SHAPES = 5000 };

static hipStream_t stream;

/* Calls a function of the runtime. */
#define RUNTIME(name, ...)                                          \
    do {                                                            \
        void* runtime = dlopen(getenv("CLIENT_RUNTIME"), RTLD_NOW); \
        CHECK(runtime);                                             \
        SUCCEED(((int (*)())dlsym(runtime, #name))(__VA_ARGS__));   \
    } while (0)

/* Each of these two gives the first status that is not success. */
static int transform(void) {
    float input[2 * LENGTH], output[2 * LENGTH];
    fill(input, 2 * LENGTH);
    hipfftHandle plan;
    const int status = hipfftPlan1d(&plan, LENGTH, HIPFFT_C2C, 1);
    if (status != 0) return status;
    SUCCEED(hipfftExecC2C(plan, (void*)input, (void*)output, HIPFFT_FORWARD));
    RUNTIME(hipDeviceSynchronize);
    check_dft(LENGTH, input, output);
    return hipfftDestroy(plan);
}

static int queue_product(hipblasHandle_t handle, int m, int n, const float* a, float* c) {
    const float alpha = 2, beta = 0;
    return hipblasSgemm(handle, HIPBLAS_OP_N, HIPBLAS_OP_N, m, n, SIDE, &alpha, a, m, a, SIDE,
                        &beta, c, m);
}

static int multiply(void) {
    /* Aligned, so that every call makes the same line in a recording. */
    _Alignas(128) float a[SIDE * SIDE], c[SIDE * SIDE];
    fill(a, SIDE * SIDE);
    hipblasHandle_t handle;
    const int status = hipblasCreate(&handle);
    if (status != 0) return status;
    SUCCEED(queue_product(handle, SIDE, SIDE, a, c));
    RUNTIME(hipDeviceSynchronize);
    check_product(SIDE, SIDE, SIDE, 2, a, a, c);
    return hipblasDestroy(handle);
}

static void* multiply_often(void* unused) {
    for (int i = 0; i < CALLS_PER_THREAD; i++) SUCCEED(multiply());
    return unused;
}

static void multiply_in_threads(void) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) SUCCEED(pthread_create(&threads[i], 0, multiply_often, 0));
    for (int i = 0; i < THREADS; i++) SUCCEED(pthread_join(threads[i], 0));
}

static void multiply_in_a_fork(void) {
    if (fork() == 0) exit(multiply());
    int status;
    CHECK(wait(&status) > 0 && status == 0);
}

/* The first product is still under way when the capture of the second begins. */
static void capture(void) {
    static float a[SIDE * SIDE], c[SIDE * SIDE], captured[SIDE * SIDE];
    fill(a, SIDE * SIDE);
    hipblasHandle_t handle;
    void *graph, *executable;
    SUCCEED(hipblasCreate(&handle));
    RUNTIME(hipStreamCreate, &stream);
    SUCCEED(hipblasSetStream(handle, stream));
    SUCCEED(queue_product(handle, SIDE, SIDE, a, c));
    RUNTIME(hipStreamBeginCapture, stream, 0);
    SUCCEED(queue_product(handle, SIDE, SIDE, a, captured));
    RUNTIME(hipStreamEndCapture, stream, &graph);
    RUNTIME(hipGraphInstantiate, &executable, graph, NULL, NULL, (size_t)0);
    RUNTIME(hipGraphLaunch, executable, stream);
    RUNTIME(hipDeviceSynchronize);
    check_product(SIDE, SIDE, SIDE, 2, a, a, captured);
    SUCCEED(hipblasDestroy(handle));
}

/* Leaves the handle alone, so that no later call can read the product's time. */
static void queue_and_leave(void) {
    static float a[SIDE * SIDE], c[SIDE * SIDE];
    hipblasHandle_t handle;
    SUCCEED(hipblasCreate(&handle));
    SUCCEED(queue_product(handle, SIDE, SIDE, a, c));
}

/* A product that is refused, and then empty ones. */
static void call_with_many_shapes(void) {
    float unused;
    hipblasHandle_t handle;
    SUCCEED(hipblasCreate(&handle));
    CHECK(queue_product(handle, -1, 0, &unused, &unused) != 0);
    for (int m = 1; m <= SHAPES; m++) SUCCEED(queue_product(handle, m, 0, &unused, &unused));
}

/* The other hipBLAS lacks this routine. */
#pragma weak hipblasSgemmGroupedBatched

static void multiply_in_groups(void) {
    static float a[SIDE * SIDE], c[2][SIDE * SIDE];
    const hipblasOperation_t plain[] = {HIPBLAS_OP_N, HIPBLAS_OP_N};
    const int sides[] = {SIDE, SIDE - 1}, members[] = {1, 1};
    const float alphas[] = {2, 1}, betas[] = {0, 0}, *inputs[] = {a, a};
    float* outputs[] = {c[0], c[1]};
    hipblasHandle_t handle;
    SUCCEED(hipblasCreate(&handle));
    SUCCEED(hipblasSgemmGroupedBatched(handle, plain, plain, sides, sides, sides, alphas, inputs,
                                       sides, inputs, sides, betas, outputs, sides, 2, members));
    RUNTIME(hipDeviceSynchronize);
}

/* Prints the status of a Create that is looked up in the library of this name. */
static void open_by_name(const char* name) {
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL), *handle;
    CHECK(library);
    int (*create)(void**) = dlsym(library, strstr(name, "fft") ? "hipfftCreate" : "hipblasCreate");
    printf("%s %d\n", name, create ? create(&handle) : -1);
}

static void wait_for_a_signal(void) {
    puts("ready");
    for (;;) pause();
}

static void exit_with(int signal) { _exit(signal); }

int main(int count, char** words) {
    setbuf(stdout, NULL);
    signal(SIGUSR1, exit_with);
    for (char** word = words + 1; word < words + count; word++) {
        if (!strcmp(*word, "fft")) printf("fft %d\n", transform());
        else if (!strcmp(*word, "gemm")) printf("gemm %d\n", multiply());
        else if (!strcmp(*word, "grouped")) multiply_in_groups();
        else if (!strcmp(*word, "threads")) multiply_in_threads();
        else if (!strcmp(*word, "fork")) multiply_in_a_fork();
        else if (!strcmp(*word, "capture")) capture();
        else if (!strcmp(*word, "queue")) queue_and_leave();
        else if (!strcmp(*word, "synchronize")) RUNTIME(hipDeviceSynchronize);
        else if (!strcmp(*word, "sleep")) usleep(500 * 1000);
        else if (!strcmp(*word, "shapes")) call_with_many_shapes();
        else if (!strcmp(*word, "pause")) wait_for_a_signal();
        else if (!strcmp(*word, "kill")) raise(SIGKILL);
        else open_by_name(*word);
    }
    return EXIT_SUCCESS;
}
