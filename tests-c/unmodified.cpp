// An ordinary program for AMD's stack. It runs an FFT and a GEMM on two streams, and then again
// from a graph.

#include <hip/hip_runtime_api.h>
#include <hipblas/hipblas.h>
#include <hipfft/hipfft.h>

#include <vector>

#include "check.h"

namespace {

constexpr int length = 256, m = 65, n = 40, k = 30;
constexpr float alpha = 3, beta = 0;

struct Mirrored {
    std::vector<float> host;
    float* device = nullptr;

    explicit Mirrored(int count) : host(count) { SUCCEED(hipMalloc(&device, bytes())); }
    Mirrored(const Mirrored&) = delete;
    ~Mirrored() { SUCCEED(hipFree(device)); }

    size_t bytes() const { return host.size() * sizeof(float); }
    hipfftComplex* complex() const { return reinterpret_cast<hipfftComplex*>(device); }

    void randomize() {
        fill(host.data(), host.size());
        SUCCEED(hipMemcpy(device, host.data(), bytes(), hipMemcpyHostToDevice));
    }
    const float* download() {
        SUCCEED(hipMemcpy(host.data(), device, bytes(), hipMemcpyDeviceToHost));
        return host.data();
    }
};

// Makes what `later` does next wait for what `earlier` has been given so far.
void order(hipStream_t earlier, hipStream_t later) {
    hipEvent_t event;
    SUCCEED(hipEventCreateWithFlags(&event, hipEventDisableTiming));
    SUCCEED(hipEventRecord(event, earlier));
    SUCCEED(hipStreamWaitEvent(later, event, 0));
    SUCCEED(hipEventDestroy(event));
}

template <class Work> void run_as_graph(hipStream_t stream, Work work) {
    hipGraph_t graph;
    hipGraphExec_t instance;
    SUCCEED(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    work();
    SUCCEED(hipStreamEndCapture(stream, &graph));
    SUCCEED(hipGraphInstantiate(&instance, graph, nullptr, nullptr, 0));
    SUCCEED(hipGraphLaunch(instance, stream));
    SUCCEED(hipStreamSynchronize(stream));
    SUCCEED(hipGraphExecDestroy(instance));
    SUCCEED(hipGraphDestroy(graph));
}

}  // namespace

int main() {
    hipDeviceProp_t properties;
    SUCCEED(hipGetDeviceProperties(&properties, 0));
    printf("%s (%s)\n", properties.name, properties.gcnArchName);

    hipStream_t first, second;
    SUCCEED(hipStreamCreateWithFlags(&first, hipStreamNonBlocking));
    SUCCEED(hipStreamCreateWithFlags(&second, hipStreamNonBlocking));
    hipfftHandle plan;
    SUCCEED(hipfftPlan1d(&plan, length, HIPFFT_C2C, 1));
    SUCCEED(hipfftSetStream(plan, first));
    hipblasHandle_t handle;
    SUCCEED(hipblasCreate(&handle));
    SUCCEED(hipblasSetStream(handle, second));

    Mirrored signal(2 * length), spectrum(2 * length), a(m * k), b(k * n), c(m * n);
    const auto work = [&] {
        order(first, second);
        SUCCEED(hipfftExecC2C(plan, signal.complex(), spectrum.complex(), HIPFFT_FORWARD));
        SUCCEED(hipblasSgemm(handle, HIPBLAS_OP_N, HIPBLAS_OP_N, m, n, k, &alpha, a.device, m,
                             b.device, k, &beta, c.device, m));
        order(second, first);
    };
    for (const bool from_graph : {false, true}) {
        for (Mirrored* input : {&signal, &a, &b}) input->randomize();
        if (from_graph) run_as_graph(first, work);
        else work();
        SUCCEED(hipStreamSynchronize(first));
        check_dft(length, signal.host.data(), spectrum.download());
        check_product(m, n, k, alpha, a.host.data(), b.host.data(), c.download());
    }

    SUCCEED(hipblasDestroy(handle));
    SUCCEED(hipfftDestroy(plan));
    SUCCEED(hipStreamDestroy(first));
    SUCCEED(hipStreamDestroy(second));
    SUCCEED(hipGetLastError());
}
