/* Generated from src/abi/ by cbindgen. Do not edit. */
/* hipFFT's extended interface: callbacks and several GPUs. */
#ifndef HIPFFTXT_H_
#define HIPFFTXT_H_

#include "hipfft.h"
#include "hiplibxt.h"

/* A callback gets the data, the element's offset, the caller's pointer and a null pointer. */
typedef hipfftComplex (*hipfftCallbackLoadC)(void *, size_t, void *, void *);
typedef hipfftDoubleComplex (*hipfftCallbackLoadZ)(void *, size_t, void *, void *);
typedef hipfftReal (*hipfftCallbackLoadR)(void *, size_t, void *, void *);
typedef hipfftDoubleReal (*hipfftCallbackLoadD)(void *, size_t, void *, void *);
typedef void (*hipfftCallbackStoreC)(void *, size_t, hipfftComplex, void *, void *);
typedef void (*hipfftCallbackStoreZ)(void *, size_t, hipfftDoubleComplex, void *, void *);
typedef void (*hipfftCallbackStoreR)(void *, size_t, hipfftReal, void *, void *);
typedef void (*hipfftCallbackStoreD)(void *, size_t, hipfftDoubleReal, void *, void *);
typedef hipfftComplex (*hipfftJITCallbackLoadC)(void *, unsigned long long, void *, void *);
typedef hipfftDoubleComplex (*hipfftJITCallbackLoadZ)(void *, unsigned long long, void *, void *);
typedef hipfftReal (*hipfftJITCallbackLoadR)(void *, unsigned long long, void *, void *);
typedef hipfftDoubleReal (*hipfftJITCallbackLoadD)(void *, unsigned long long, void *, void *);
typedef void (*hipfftJITCallbackStoreC)(void *, unsigned long long, hipfftComplex, void *, void *);
typedef void (*hipfftJITCallbackStoreZ)(void *, unsigned long long, hipfftDoubleComplex, void *, void *);
typedef void (*hipfftJITCallbackStoreR)(void *, unsigned long long, hipfftReal, void *, void *);
typedef void (*hipfftJITCallbackStoreD)(void *, unsigned long long, hipfftDoubleReal, void *, void *);

typedef enum hipfftXtCallbackType {
    HIPFFT_CB_LD_COMPLEX = 0,
    HIPFFT_CB_LD_COMPLEX_DOUBLE = 1,
    HIPFFT_CB_LD_REAL = 2,
    HIPFFT_CB_LD_REAL_DOUBLE = 3,
    HIPFFT_CB_ST_COMPLEX = 4,
    HIPFFT_CB_ST_COMPLEX_DOUBLE = 5,
    HIPFFT_CB_ST_REAL = 6,
    HIPFFT_CB_ST_REAL_DOUBLE = 7,
    HIPFFT_CB_UNDEFINED = 8,
} hipfftXtCallbackType;

typedef enum hipfftXtSubFormat {
    HIPFFT_XT_FORMAT_INPUT = 0,
    HIPFFT_XT_FORMAT_OUTPUT = 1,
    HIPFFT_XT_FORMAT_INPLACE = 2,
    HIPFFT_XT_FORMAT_INPLACE_SHUFFLED = 3,
    HIPFFT_XT_FORMAT_1D_INPUT_SHUFFLED = 4,
    HIPFFT_FORMAT_UNDEFINED = 5,
} hipfftXtSubFormat;
#define hipfftXtCallbackType_t hipfftXtCallbackType
#define hipfftXtSubFormat_t hipfftXtSubFormat

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Sets the device function at callbacks[0], which is called once for each element and is passed
// callbackData[0]. Both arrays are on the host. NVIDIA's GPUs need hipfftXtSetJITCallback instead.
hipfftResult hipfftXtSetCallback(hipfftHandle plan, void **callbacks, hipfftXtCallbackType cbtype, void **callbackData);

// Links the extern "C" device function symbol_name into the plan's kernels. The code is bitcode on
// AMD's GPUs, LTO-IR on NVIDIA's and an object file on the CPU runtime. Without code, it clears.
hipfftResult hipfftXtSetJITCallback(hipfftHandle plan, const char *symbol_name, const void *bitcode_data, size_t bitcode_len_bytes, hipfftXtCallbackType cbtype, void **cbdata);
hipfftResult hipfftXtClearCallback(hipfftHandle plan, hipfftXtCallbackType cbtype);

// As upstream, callbacks get no shared memory, so only 0 is accepted.
hipfftResult hipfftXtSetCallbackSharedSize(hipfftHandle plan, hipfftXtCallbackType cbtype, size_t sharedSize);

// Spreads the next plan over these devices, 64 at most. One may be named more than once.
hipfftResult hipfftXtSetGPUs(hipfftHandle plan, int count, int *gpus);

// As hipfftSetWorkArea, with one area for each of the plan's devices.
hipfftResult hipfftXtSetWorkArea(hipfftHandle plan, void **workArea);

// Allocates the pieces of an array. Plans of the same sizes, precision and devices can share it.
hipfftResult hipfftXtMalloc(hipfftHandle plan, hipLibXtDesc **desc, hipfftXtSubFormat format);

// NULL is allowed.
hipfftResult hipfftXtFree(hipLibXtDesc *desc);

// Copies between a descriptor and the host, where the array is in natural order, or between two
// descriptors of any formats. The copy is done when it returns.
hipfftResult hipfftXtMemcpy(hipfftHandle plan, void *dest, void *src, hipfftXtCopyType type);

// Transforms a descriptor into another, or into itself. With a stream set on the plan it is
// ordered on that stream. Otherwise it follows the devices' default streams and waits for its end.
hipfftResult hipfftXtExecDescriptor(hipfftHandle plan, hipLibXtDesc *input, hipLibXtDesc *output, int direction);
hipfftResult hipfftXtExecDescriptorC2C(hipfftHandle plan, hipLibXtDesc *input, hipLibXtDesc *output, int direction);
hipfftResult hipfftXtExecDescriptorR2C(hipfftHandle plan, hipLibXtDesc *input, hipLibXtDesc *output);
hipfftResult hipfftXtExecDescriptorC2R(hipfftHandle plan, hipLibXtDesc *input, hipLibXtDesc *output);
hipfftResult hipfftXtExecDescriptorZ2Z(hipfftHandle plan, hipLibXtDesc *input, hipLibXtDesc *output, int direction);
hipfftResult hipfftXtExecDescriptorD2Z(hipfftHandle plan, hipLibXtDesc *input, hipLibXtDesc *output);
hipfftResult hipfftXtExecDescriptorZ2D(hipfftHandle plan, hipLibXtDesc *input, hipLibXtDesc *output);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif
