/* Generated from src/abi/ by cbindgen. Do not edit. */
/* rosehip's own calls. With them a program needs no GPU toolkit, and runs on every back end. */
#ifndef ROSEHIP_H
#define ROSEHIP_H

#include "rosehip-hip-types.h"

typedef enum rosehipStatus_t {
    ROSEHIP_SUCCESS = 0,
    ROSEHIP_INVALID_VALUE = 1,
    ROSEHIP_OUT_OF_MEMORY = 2,
    // No back end could be had, or it failed. rosehipLastError says why.
    ROSEHIP_RUNTIME_ERROR = 3,
    ROSEHIP_INTERNAL_ERROR = 4,
} rosehipStatus_t;
#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Allocates memory on the current device. Zero bytes give NULL.
rosehipStatus_t rosehipMalloc(void **pointer, size_t bytes);

// Frees what rosehipMalloc gave, once the device has finished with it. NULL is allowed.
rosehipStatus_t rosehipFree(void *pointer);

// Copies between host and device memory, either way or within one. It follows the work of the
// default stream, and is done when it returns.
rosehipStatus_t rosehipMemcpy(void *to, const void *from, size_t bytes);

// Waits for the work of a stream of the current device. NULL is the default stream.
rosehipStatus_t rosehipSynchronize(hipStream_t stream);

// "hip", "cuda" or "cpu". If no back end can be had it is "none", and rosehipLastError says why.
const char *rosehipBackendName(void);

// Describes the last hipFFT, hipBLAS or rosehip call that failed in this thread; "" if none has.
// The text lasts until the thread's next failure.
const char *rosehipLastError(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif
