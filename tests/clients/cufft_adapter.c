/* For tests only: gives the cuFFT calls that PyTorch makes to rosehip, when preloaded.

   The two interfaces agree on statuses, directions and data types. A cuFFT handle is an int, which
   every handle of ours fits. */

#include <hipfft/hipfftXt.h>
#include <stdint.h>

static hipfftHandle ours(int plan) { return (hipfftHandle)(intptr_t)plan; }

int cufftCreate(int* plan) {
    hipfftHandle created = NULL;
    const hipfftResult status = hipfftCreate(&created);
    *plan = (int)(intptr_t)created;
    return status;
}

int cufftDestroy(int plan) { return hipfftDestroy(ours(plan)); }

int cufftSetAutoAllocation(int plan, int is_on) {
    return hipfftSetAutoAllocation(ours(plan), is_on);
}

int cufftSetStream(int plan, hipStream_t stream) { return hipfftSetStream(ours(plan), stream); }

int cufftSetWorkArea(int plan, void* area) { return hipfftSetWorkArea(ours(plan), area); }

int cufftXtMakePlanMany(int plan, int rank, long long* lengths, long long* input_embed,
                        long long input_stride, long long input_distance, hipDataType input_type,
                        long long* output_embed, long long output_stride, long long output_distance,
                        hipDataType output_type, long long batch, size_t* work_bytes,
                        hipDataType execution_type) {
    return hipfftXtMakePlanMany(ours(plan), rank, lengths, input_embed, input_stride,
                                input_distance, input_type, output_embed, output_stride,
                                output_distance, output_type, batch, work_bytes, execution_type);
}

int cufftXtExec(int plan, void* input, void* output, int direction) {
    return hipfftXtExec(ours(plan), input, output, direction);
}
