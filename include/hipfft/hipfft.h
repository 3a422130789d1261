/* Generated from src/abi/ by cbindgen. Do not edit. */
/* hipFFT's core interface: plans, work areas and execution. docs/fft.md is the manual. */
#ifndef HIPFFT_H_
#define HIPFFT_H_

#include "../rosehip-hip-types.h"
#include "hipfft-export.h"
#include "hipfft-version.h"

/* An int needs the library to be built with the feature int-fft-handles. */
#ifdef __HIP_PLATFORM_NVIDIA__
typedef int hipfftHandle;
#else
typedef struct hipfftHandle_t *hipfftHandle;
#endif

// The exponent's sign in a forward transform.
#define HIPFFT_FORWARD -1

// The exponent's sign in a backward transform. Neither direction normalises.
#define HIPFFT_BACKWARD 1

typedef float hipfftReal;

typedef double hipfftDoubleReal;

typedef hipComplex hipfftComplex;

typedef hipDoubleComplex hipfftDoubleComplex;
typedef enum hipfftResult {
    HIPFFT_SUCCESS = 0,
    HIPFFT_INVALID_PLAN = 1,
    HIPFFT_ALLOC_FAILED = 2,
    HIPFFT_INVALID_TYPE = 3,
    HIPFFT_INVALID_VALUE = 4,
    HIPFFT_INTERNAL_ERROR = 5,
    HIPFFT_EXEC_FAILED = 6,
    HIPFFT_SETUP_FAILED = 7,
    HIPFFT_INVALID_SIZE = 8,
    HIPFFT_UNALIGNED_DATA = 9,
    HIPFFT_INCOMPLETE_PARAMETER_LIST = 10,
    HIPFFT_INVALID_DEVICE = 11,
    HIPFFT_PARSE_ERROR = 12,
    HIPFFT_NO_WORKSPACE = 13,
    HIPFFT_NOT_IMPLEMENTED = 14,
    HIPFFT_NOT_SUPPORTED = 16,
} hipfftResult;

typedef enum hipfftType {
    HIPFFT_C2C = 41,
    HIPFFT_R2C = 42,
    HIPFFT_C2R = 44,
    HIPFFT_Z2Z = 105,
    HIPFFT_D2Z = 106,
    HIPFFT_Z2D = 108,
} hipfftType;

typedef enum hipfftLibraryPropertyType {
    HIPFFT_MAJOR_VERSION = 0,
    HIPFFT_MINOR_VERSION = 1,
    HIPFFT_PATCH_LEVEL = 2,
} hipfftLibraryPropertyType;

/* Upstream's tags for these enums. */
#define hipfftResult_t hipfftResult
#define hipfftType_t hipfftType
#define hipfftLibraryPropertyType_t hipfftLibraryPropertyType

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

hipfftResult hipfftCreate(hipfftHandle *plan);

// NULL is allowed. Transforms that are still on a stream run to their end.
hipfftResult hipfftDestroy(hipfftHandle plan);
hipfftResult hipfftSetStream(hipfftHandle plan, hipStream_t stream);

// Multiplies the output, in both directions, of a plan that is made after this call.
hipfftResult hipfftExtPlanScaleFactor(hipfftHandle plan, double scalefactor);

// With 0, planning allocates no work area. A plan that is given none allocates when it first runs.
hipfftResult hipfftSetAutoAllocation(hipfftHandle plan, int autoAllocate);

// Makes the plan use this device memory as scratch, and give up its own. NULL undoes that.
hipfftResult hipfftSetWorkArea(hipfftHandle plan, void *workArea);

// 10000 * major + 100 * minor + patch.
hipfftResult hipfftGetVersion(int *version);
hipfftResult hipfftGetProperty(hipfftLibraryPropertyType type, int *value);

// The hipfftPlan calls create a handle and plan with it. The handle is stored, and must be
// destroyed, even if planning fails.
hipfftResult hipfftPlan1d(hipfftHandle *plan, int nx, hipfftType type, int batch);
hipfftResult hipfftPlan2d(hipfftHandle *plan, int nx, int ny, hipfftType type);
hipfftResult hipfftPlan3d(hipfftHandle *plan, int nx, int ny, int nz, hipfftType type);

// Element (i0, i1, i2) of transform b is at b*dist + ((i0*embed[1] + i1)*embed[2] + i2)*stride.
// With both embeds NULL the data is packed, and the strides and distances have no effect.
hipfftResult hipfftPlanMany(hipfftHandle *plan, int rank, int *n, int *inembed, int istride, int idist, int *onembed, int ostride, int odist, hipfftType type, int batch);

// The hipfftMakePlan calls plan with a handle from hipfftCreate. workSize may be NULL; otherwise
// it receives one size for each of the plan's devices.
hipfftResult hipfftMakePlan1d(hipfftHandle plan, int nx, hipfftType type, int batch, size_t *workSize);
hipfftResult hipfftMakePlan2d(hipfftHandle plan, int nx, int ny, hipfftType type, size_t *workSize);
hipfftResult hipfftMakePlan3d(hipfftHandle plan, int nx, int ny, int nz, hipfftType type, size_t *workSize);
hipfftResult hipfftMakePlanMany(hipfftHandle plan, int rank, int *n, int *inembed, int istride, int idist, int *onembed, int ostride, int odist, hipfftType type, int batch, size_t *workSize);
hipfftResult hipfftMakePlanMany64(hipfftHandle plan, int rank, long long *n, long long *inembed, long long istride, long long idist, long long *onembed, long long ostride, long long odist, hipfftType type, long long batch, size_t *workSize);

// The only plan call that offers half precision.
hipfftResult hipfftXtMakePlanMany(hipfftHandle plan, int rank, long long *n, long long *inembed, long long istride, long long idist, hipDataType inputType, long long *onembed, long long ostride, long long odist, hipDataType outputType, long long batch, size_t *workSize, hipDataType executionType);

// The estimates are exact, for the current device.
hipfftResult hipfftEstimate1d(int nx, hipfftType type, int batch, size_t *workSize);
hipfftResult hipfftEstimate2d(int nx, int ny, hipfftType type, size_t *workSize);
hipfftResult hipfftEstimate3d(int nx, int ny, int nz, hipfftType type, size_t *workSize);
hipfftResult hipfftEstimateMany(int rank, int *n, int *inembed, int istride, int idist, int *onembed, int ostride, int odist, hipfftType type, int batch, size_t *workSize);

// The hipfftGetSize calls give what the same hipfftMakePlan call would. The handle may be NULL.
hipfftResult hipfftGetSize1d(hipfftHandle plan, int nx, hipfftType type, int batch, size_t *workSize);
hipfftResult hipfftGetSize2d(hipfftHandle plan, int nx, int ny, hipfftType type, size_t *workSize);
hipfftResult hipfftGetSize3d(hipfftHandle plan, int nx, int ny, int nz, hipfftType type, size_t *workSize);
hipfftResult hipfftGetSizeMany(hipfftHandle plan, int rank, int *n, int *inembed, int istride, int idist, int *onembed, int ostride, int odist, hipfftType type, int batch, size_t *workSize);
hipfftResult hipfftGetSizeMany64(hipfftHandle plan, int rank, long long *n, long long *inembed, long long istride, long long idist, long long *onembed, long long ostride, long long odist, hipfftType type, long long batch, size_t *workSize);
hipfftResult hipfftXtGetSizeMany(hipfftHandle plan, int rank, long long *n, long long *inembed, long long istride, long long idist, hipDataType inputType, long long *onembed, long long ostride, long long odist, hipDataType outputType, long long batch, size_t *workSize, hipDataType executionType);

// The work area's size for the plan that has been made, or 0 before that.
hipfftResult hipfftGetSize(hipfftHandle plan, size_t *workSize);

// The hipfftExec calls put a transform on the plan's stream. It is in place if the two pointers
// are equal. Otherwise only a complex-to-real transform may change its input.
hipfftResult hipfftExecC2C(hipfftHandle plan, hipfftComplex *idata, hipfftComplex *odata, int direction);
hipfftResult hipfftExecR2C(hipfftHandle plan, hipfftReal *idata, hipfftComplex *odata);
hipfftResult hipfftExecC2R(hipfftHandle plan, hipfftComplex *idata, hipfftReal *odata);
hipfftResult hipfftExecZ2Z(hipfftHandle plan, hipfftDoubleComplex *idata, hipfftDoubleComplex *odata, int direction);
hipfftResult hipfftExecD2Z(hipfftHandle plan, hipfftDoubleReal *idata, hipfftDoubleComplex *odata);
hipfftResult hipfftExecZ2D(hipfftHandle plan, hipfftDoubleComplex *idata, hipfftDoubleReal *odata);

// Runs a plan of any type.
hipfftResult hipfftXtExec(hipfftHandle plan, void *input, void *output, int direction);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif
