/* Generated from src/abi/ by cbindgen. Do not edit. */
/* Descriptors of arrays on several GPUs. docs/multi-gpu.md shows how they are cut. */
#ifndef HIPLIBXT_H_
#define HIPLIBXT_H_

#include <stddef.h>

#define MAX_HIP_DESCRIPTOR_GPUS 64

typedef enum hiplibFormat {
    HIPLIB_FORMAT_HIPFFT = 0,
    HIPLIB_FORMAT_UNDEFINED = 1,
} hiplibFormat;

typedef enum hipfftXtCopyType {
    HIPFFT_COPY_HOST_TO_DEVICE = 0,
    HIPFFT_COPY_DEVICE_TO_HOST = 1,
    HIPFFT_COPY_DEVICE_TO_DEVICE = 2,
    HIPFFT_COPY_UNDEFINED = 3,
} hipfftXtCopyType;

typedef struct hipXtDesc {
    int version;
    int nGPUs;
    int GPUs[MAX_HIP_DESCRIPTOR_GPUS];
    // Each GPU's piece, or NULL if it has none.
    void *data[MAX_HIP_DESCRIPTOR_GPUS];
    // In bytes.
    size_t size[MAX_HIP_DESCRIPTOR_GPUS];
    void *hipXtState;
} hipXtDesc;

typedef struct hipLibXtDesc {
    int version;
    struct hipXtDesc *descriptor;
    enum hiplibFormat library;
    // A hipfftXtSubFormat: how the array is cut at present.
    int subFormat;
    void *libDescriptor;
} hipLibXtDesc;

/* Upstream's tags for these types. */
#define hipXtDesc_t hipXtDesc
#define hiplibFormat_t hiplibFormat
#define hipLibXtDesc_t hipLibXtDesc
#define hipfftXtCopyType_t hipfftXtCopyType

#endif
