/* Generated from src/abi/ by cbindgen. Do not edit. */
/* Transforms across MPI processes. These calls need a library built with ROSEHIP_MPI. */
#ifndef HIPFFT_MP_H
#define HIPFFT_MP_H

#include "hipfftXt.h"

typedef enum hipfftMpCommType {
    HIPFFT_COMM_MPI = 0,
    HIPFFT_COMM_NONE = 1,
} hipfftMpCommType;
#define hipfftMpCommType_t hipfftMpCommType

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Spreads the next plan over the ranks of the MPI_Comm at comm_handle, all of which must call
// this. From then on they must all plan, ask for sizes and execute together too.
hipfftResult hipfftMpAttachComm(hipfftHandle plan, hipfftMpCommType comm_type, void *comm_handle);

// Gives this rank's boxes of the input and the output: for each axis, slowest first, the first
// index, one past the last, and the stride. Planning checks that all ranks' boxes tile the array.
hipfftResult hipfftXtSetDistribution(hipfftHandle plan, int rank, const long long *input_lower, const long long *input_upper, const long long *output_lower, const long long *output_upper, const long long *input_stride, const long long *output_stride);

// For the hipfftExec calls on plain pointers: a forward transform reads the first format and
// writes the second, and a backward one the other way round.
hipfftResult hipfftXtSetSubformatDefault(hipfftHandle plan, hipfftXtSubFormat subformat_forward, hipfftXtSubFormat subformat_inverse);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif
