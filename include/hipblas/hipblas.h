/* Generated from src/abi/ by cbindgen. Do not edit. */
/* hipBLAS, with the prototypes of ROCm 7. Define ROSEHIP_ROCM6 for those of ROCm 6, where
   HIPBLAS_V2 and ROCM_MATHLIBS_API_USE_HIP_COMPLEX mean what they do upstream. */
#ifndef HIPBLAS_H
#define HIPBLAS_H

#include "../hipblas-common/hipblas-common.h"
#include "../rosehip-hip-types.h"
#include "hipblas-export.h"
#include "hipblas-version.h"

typedef void *hipblasHandle_t;

typedef int64_t hipblasStride;
typedef int8_t hipblasInt8;

#if defined(__cplusplus) && defined(HIPBLAS_USE_HIP_HALF)
#include <hip/hip_fp16.h>
typedef __half hipblasHalf;
#else
typedef uint16_t hipblasHalf;
#endif

#ifdef HIPBLAS_USE_HIP_BFLOAT16
#include <hip/hip_bfloat16.h>
typedef hip_bfloat16 hipblasBfloat16;
#else
typedef struct hipblasBfloat16 {
    uint16_t data;
} hipblasBfloat16;
#endif

typedef enum hipblasPointerMode_t {
    HIPBLAS_POINTER_MODE_HOST = 0,
    HIPBLAS_POINTER_MODE_DEVICE = 1,
} hipblasPointerMode_t;

typedef enum hipblasMath_t {
    HIPBLAS_DEFAULT_MATH = 0,
    HIPBLAS_XF32_XDL_MATH = 1,
    HIPBLAS_PEDANTIC_MATH = 2,
    HIPBLAS_TF32_TENSOR_OP_MATH = 3,
    HIPBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 4,
    HIPBLAS_TENSOR_OP_MATH = 5,
} hipblasMath_t;

typedef enum hipblasGemmAlgo_t {
    HIPBLAS_GEMM_DEFAULT = 160,
} hipblasGemmAlgo_t;

typedef enum hipblasAtomicsMode_t {
    HIPBLAS_ATOMICS_NOT_ALLOWED = 0,
    HIPBLAS_ATOMICS_ALLOWED = 1,
} hipblasAtomicsMode_t;

typedef enum hipblasGemmFlags_t {
    HIPBLAS_GEMM_FLAGS_NONE = 0,
    HIPBLAS_GEMM_FLAGS_USE_CU_EFFICIENCY = 2,
    HIPBLAS_GEMM_FLAGS_FP16_ALT_IMPL = 4,
    HIPBLAS_GEMM_FLAGS_CHECK_SOLUTION_INDEX = 8,
    HIPBLAS_GEMM_FLAGS_FP16_ALT_IMPL_RNZ = 16,
} hipblasGemmFlags_t;

typedef enum hipblasLibraryProperty_t {
    HIPBLAS_MAJOR_VERSION = 0,
    HIPBLAS_MINOR_VERSION = 1,
    HIPBLAS_PATCH_LEVEL = 2,
} hipblasLibraryProperty_t;

#ifndef HIPBLAS_FILL_MODE_DECLARED
#define HIPBLAS_FILL_MODE_DECLARED
typedef enum hipblasFillMode_t {
    HIPBLAS_FILL_MODE_UPPER = 121,
    HIPBLAS_FILL_MODE_LOWER = 122,
    HIPBLAS_FILL_MODE_FULL = 123,
} hipblasFillMode_t;
#endif

#ifndef HIPBLAS_DIAG_TYPE_DECLARED
#define HIPBLAS_DIAG_TYPE_DECLARED
typedef enum hipblasDiagType_t {
    HIPBLAS_DIAG_NON_UNIT = 131,
    HIPBLAS_DIAG_UNIT = 132,
} hipblasDiagType_t;
#endif

#ifndef HIPBLAS_SIDE_MODE_DECLARED
#define HIPBLAS_SIDE_MODE_DECLARED
typedef enum hipblasSideMode_t {
    HIPBLAS_SIDE_LEFT = 141,
    HIPBLAS_SIDE_RIGHT = 142,
    HIPBLAS_SIDE_BOTH = 143,
} hipblasSideMode_t;
#endif

/* Every symbol takes the types of either release, so only these names differ between the two. */
#if !defined(ROSEHIP_ROCM6) && !defined(HIPBLAS_V2)
#define HIPBLAS_V2
#endif

#ifdef ROSEHIP_ROCM6
#ifdef ROCM_MATHLIBS_API_USE_HIP_COMPLEX
typedef hipComplex hipblasComplex;
typedef hipDoubleComplex hipblasDoubleComplex;
#else
#ifdef __cplusplus
#define ROSEHIP_COMPLEX_METHODS(Name, Real)                                                        \
    Name() = default;                                                                              \
    Name(Real re, Real im = 0) : x(re), y(im) {}                                                   \
    Real real() const { return x; }                                                                \
    Real imag() const { return y; }                                                                \
    void real(Real re) { x = re; }                                                                 \
    void imag(Real im) { y = im; }
#else
#define ROSEHIP_COMPLEX_METHODS(Name, Real)
#endif
typedef struct hipblasComplex {
    float x, y;
    ROSEHIP_COMPLEX_METHODS(hipblasComplex, float)
} hipblasComplex;
typedef struct hipblasDoubleComplex {
    double x, y;
    ROSEHIP_COMPLEX_METHODS(hipblasDoubleComplex, double)
} hipblasDoubleComplex;
#endif
#endif

#ifdef HIPBLAS_V2
typedef hipComplex rosehipAbiComplex;

typedef hipDoubleComplex rosehipAbiDoubleComplex;

typedef hipDataType rosehipAbiDataType;
typedef hipblasComputeType_t rosehipAbiComputeType;
#else
typedef enum hipblasDatatype_t {
    HIPBLAS_R_16F = 150,
    HIPBLAS_R_32F = 151,
    HIPBLAS_R_64F = 152,
    HIPBLAS_C_16F = 153,
    HIPBLAS_C_32F = 154,
    HIPBLAS_C_64F = 155,
    HIPBLAS_R_8I = 160,
    HIPBLAS_R_8U = 161,
    HIPBLAS_R_32I = 162,
    HIPBLAS_R_32U = 163,
    HIPBLAS_C_8I = 164,
    HIPBLAS_C_8U = 165,
    HIPBLAS_C_32I = 166,
    HIPBLAS_C_32U = 167,
    HIPBLAS_R_16B = 168,
    HIPBLAS_C_16B = 169,
    HIPBLAS_DATATYPE_INVALID = 255,
} hipblasDatatype_t;
typedef hipblasComplex rosehipAbiComplex;
typedef hipblasDoubleComplex rosehipAbiDoubleComplex;
typedef hipblasDatatype_t rosehipAbiDataType;
typedef hipblasDatatype_t rosehipAbiComputeType;
#endif

#if defined(ROSEHIP_ROCM6) && defined(HIPBLAS_V2)
typedef hipDataType hipblasDatatype_t;
#define HIPBLAS_R_16F HIP_R_16F
#define HIPBLAS_C_16F HIP_C_16F
#define HIPBLAS_R_32F HIP_R_32F
#define HIPBLAS_C_32F HIP_C_32F
#define HIPBLAS_R_64F HIP_R_64F
#define HIPBLAS_C_64F HIP_C_64F
#define HIPBLAS_R_8I HIP_R_8I
#define HIPBLAS_C_8I HIP_C_8I
#define HIPBLAS_R_8U HIP_R_8U
#define HIPBLAS_C_8U HIP_C_8U
#define HIPBLAS_R_32I HIP_R_32I
#define HIPBLAS_C_32I HIP_C_32I
#define HIPBLAS_R_32U HIP_R_32U
#define HIPBLAS_C_32U HIP_C_32U
#define HIPBLAS_R_16B HIP_R_16BF
#define HIPBLAS_C_16B HIP_C_16BF
#define HIPBLAS_DATATYPE_INVALID ((hipDataType)31)
#endif

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

hipblasStatus_t hipblasCreate(hipblasHandle_t *handle);
hipblasStatus_t hipblasDestroy(hipblasHandle_t handle);
hipblasStatus_t hipblasSetStream(hipblasHandle_t handle, hipStream_t stream);
hipblasStatus_t hipblasGetStream(hipblasHandle_t handle, hipStream_t *stream);
hipblasStatus_t hipblasSetPointerMode(hipblasHandle_t handle, hipblasPointerMode_t mode);
hipblasStatus_t hipblasGetPointerMode(hipblasHandle_t handle, hipblasPointerMode_t *mode);
hipblasStatus_t hipblasHgemm(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const hipblasHalf *alpha, const hipblasHalf *A, int lda, const hipblasHalf *B, int ldb, const hipblasHalf *beta, hipblasHalf *C, int ldc);
hipblasStatus_t hipblasHgemm_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const hipblasHalf *alpha, const hipblasHalf *A, int64_t lda, const hipblasHalf *B, int64_t ldb, const hipblasHalf *beta, hipblasHalf *C, int64_t ldc);
hipblasStatus_t hipblasHgemmBatched(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const hipblasHalf *alpha, const hipblasHalf *const *A, int lda, const hipblasHalf *const *B, int ldb, const hipblasHalf *beta, hipblasHalf *const *C, int ldc, int batchCount);
hipblasStatus_t hipblasHgemmBatched_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const hipblasHalf *alpha, const hipblasHalf *const *A, int64_t lda, const hipblasHalf *const *B, int64_t ldb, const hipblasHalf *beta, hipblasHalf *const *C, int64_t ldc, int64_t batchCount);
hipblasStatus_t hipblasHgemmStridedBatched(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const hipblasHalf *alpha, const hipblasHalf *A, int lda, long long strideA, const hipblasHalf *B, int ldb, long long strideB, const hipblasHalf *beta, hipblasHalf *C, int ldc, long long strideC, int batchCount);
hipblasStatus_t hipblasHgemmStridedBatched_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const hipblasHalf *alpha, const hipblasHalf *A, int64_t lda, long long strideA, const hipblasHalf *B, int64_t ldb, long long strideB, const hipblasHalf *beta, hipblasHalf *C, int64_t ldc, long long strideC, int64_t batchCount);
hipblasStatus_t hipblasSgemm(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const float *alpha, const float *A, int lda, const float *B, int ldb, const float *beta, float *C, int ldc);
hipblasStatus_t hipblasSgemm_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const float *alpha, const float *A, int64_t lda, const float *B, int64_t ldb, const float *beta, float *C, int64_t ldc);
hipblasStatus_t hipblasSgemmBatched(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const float *alpha, const float *const *A, int lda, const float *const *B, int ldb, const float *beta, float *const *C, int ldc, int batchCount);
hipblasStatus_t hipblasSgemmBatched_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const float *alpha, const float *const *A, int64_t lda, const float *const *B, int64_t ldb, const float *beta, float *const *C, int64_t ldc, int64_t batchCount);
hipblasStatus_t hipblasSgemmStridedBatched(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const float *alpha, const float *A, int lda, long long strideA, const float *B, int ldb, long long strideB, const float *beta, float *C, int ldc, long long strideC, int batchCount);
hipblasStatus_t hipblasSgemmStridedBatched_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const float *alpha, const float *A, int64_t lda, long long strideA, const float *B, int64_t ldb, long long strideB, const float *beta, float *C, int64_t ldc, long long strideC, int64_t batchCount);
hipblasStatus_t hipblasDgemm(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const double *alpha, const double *A, int lda, const double *B, int ldb, const double *beta, double *C, int ldc);
hipblasStatus_t hipblasDgemm_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const double *alpha, const double *A, int64_t lda, const double *B, int64_t ldb, const double *beta, double *C, int64_t ldc);
hipblasStatus_t hipblasDgemmBatched(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const double *alpha, const double *const *A, int lda, const double *const *B, int ldb, const double *beta, double *const *C, int ldc, int batchCount);
hipblasStatus_t hipblasDgemmBatched_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const double *alpha, const double *const *A, int64_t lda, const double *const *B, int64_t ldb, const double *beta, double *const *C, int64_t ldc, int64_t batchCount);
hipblasStatus_t hipblasDgemmStridedBatched(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const double *alpha, const double *A, int lda, long long strideA, const double *B, int ldb, long long strideB, const double *beta, double *C, int ldc, long long strideC, int batchCount);
hipblasStatus_t hipblasDgemmStridedBatched_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const double *alpha, const double *A, int64_t lda, long long strideA, const double *B, int64_t ldb, long long strideB, const double *beta, double *C, int64_t ldc, long long strideC, int64_t batchCount);
hipblasStatus_t hipblasCgemm(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const rosehipAbiComplex *alpha, const rosehipAbiComplex *A, int lda, const rosehipAbiComplex *B, int ldb, const rosehipAbiComplex *beta, rosehipAbiComplex *C, int ldc);
hipblasStatus_t hipblasCgemm_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const rosehipAbiComplex *alpha, const rosehipAbiComplex *A, int64_t lda, const rosehipAbiComplex *B, int64_t ldb, const rosehipAbiComplex *beta, rosehipAbiComplex *C, int64_t ldc);
hipblasStatus_t hipblasCgemm_v2(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const hipComplex *alpha, const hipComplex *A, int lda, const hipComplex *B, int ldb, const hipComplex *beta, hipComplex *C, int ldc);
hipblasStatus_t hipblasCgemm_v2_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const hipComplex *alpha, const hipComplex *A, int64_t lda, const hipComplex *B, int64_t ldb, const hipComplex *beta, hipComplex *C, int64_t ldc);
hipblasStatus_t hipblasCgemmBatched(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const rosehipAbiComplex *alpha, const rosehipAbiComplex *const *A, int lda, const rosehipAbiComplex *const *B, int ldb, const rosehipAbiComplex *beta, rosehipAbiComplex *const *C, int ldc, int batchCount);
hipblasStatus_t hipblasCgemmBatched_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const rosehipAbiComplex *alpha, const rosehipAbiComplex *const *A, int64_t lda, const rosehipAbiComplex *const *B, int64_t ldb, const rosehipAbiComplex *beta, rosehipAbiComplex *const *C, int64_t ldc, int64_t batchCount);
hipblasStatus_t hipblasCgemmBatched_v2(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const hipComplex *alpha, const hipComplex *const *A, int lda, const hipComplex *const *B, int ldb, const hipComplex *beta, hipComplex *const *C, int ldc, int batchCount);
hipblasStatus_t hipblasCgemmBatched_v2_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const hipComplex *alpha, const hipComplex *const *A, int64_t lda, const hipComplex *const *B, int64_t ldb, const hipComplex *beta, hipComplex *const *C, int64_t ldc, int64_t batchCount);
hipblasStatus_t hipblasCgemmStridedBatched(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const rosehipAbiComplex *alpha, const rosehipAbiComplex *A, int lda, long long strideA, const rosehipAbiComplex *B, int ldb, long long strideB, const rosehipAbiComplex *beta, rosehipAbiComplex *C, int ldc, long long strideC, int batchCount);
hipblasStatus_t hipblasCgemmStridedBatched_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const rosehipAbiComplex *alpha, const rosehipAbiComplex *A, int64_t lda, long long strideA, const rosehipAbiComplex *B, int64_t ldb, long long strideB, const rosehipAbiComplex *beta, rosehipAbiComplex *C, int64_t ldc, long long strideC, int64_t batchCount);
hipblasStatus_t hipblasCgemmStridedBatched_v2(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const hipComplex *alpha, const hipComplex *A, int lda, long long strideA, const hipComplex *B, int ldb, long long strideB, const hipComplex *beta, hipComplex *C, int ldc, long long strideC, int batchCount);
hipblasStatus_t hipblasCgemmStridedBatched_v2_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const hipComplex *alpha, const hipComplex *A, int64_t lda, long long strideA, const hipComplex *B, int64_t ldb, long long strideB, const hipComplex *beta, hipComplex *C, int64_t ldc, long long strideC, int64_t batchCount);
hipblasStatus_t hipblasZgemm(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const rosehipAbiDoubleComplex *alpha, const rosehipAbiDoubleComplex *A, int lda, const rosehipAbiDoubleComplex *B, int ldb, const rosehipAbiDoubleComplex *beta, rosehipAbiDoubleComplex *C, int ldc);
hipblasStatus_t hipblasZgemm_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const rosehipAbiDoubleComplex *alpha, const rosehipAbiDoubleComplex *A, int64_t lda, const rosehipAbiDoubleComplex *B, int64_t ldb, const rosehipAbiDoubleComplex *beta, rosehipAbiDoubleComplex *C, int64_t ldc);
hipblasStatus_t hipblasZgemm_v2(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const hipDoubleComplex *alpha, const hipDoubleComplex *A, int lda, const hipDoubleComplex *B, int ldb, const hipDoubleComplex *beta, hipDoubleComplex *C, int ldc);
hipblasStatus_t hipblasZgemm_v2_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const hipDoubleComplex *alpha, const hipDoubleComplex *A, int64_t lda, const hipDoubleComplex *B, int64_t ldb, const hipDoubleComplex *beta, hipDoubleComplex *C, int64_t ldc);
hipblasStatus_t hipblasZgemmBatched(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const rosehipAbiDoubleComplex *alpha, const rosehipAbiDoubleComplex *const *A, int lda, const rosehipAbiDoubleComplex *const *B, int ldb, const rosehipAbiDoubleComplex *beta, rosehipAbiDoubleComplex *const *C, int ldc, int batchCount);
hipblasStatus_t hipblasZgemmBatched_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const rosehipAbiDoubleComplex *alpha, const rosehipAbiDoubleComplex *const *A, int64_t lda, const rosehipAbiDoubleComplex *const *B, int64_t ldb, const rosehipAbiDoubleComplex *beta, rosehipAbiDoubleComplex *const *C, int64_t ldc, int64_t batchCount);
hipblasStatus_t hipblasZgemmBatched_v2(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const hipDoubleComplex *alpha, const hipDoubleComplex *const *A, int lda, const hipDoubleComplex *const *B, int ldb, const hipDoubleComplex *beta, hipDoubleComplex *const *C, int ldc, int batchCount);
hipblasStatus_t hipblasZgemmBatched_v2_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const hipDoubleComplex *alpha, const hipDoubleComplex *const *A, int64_t lda, const hipDoubleComplex *const *B, int64_t ldb, const hipDoubleComplex *beta, hipDoubleComplex *const *C, int64_t ldc, int64_t batchCount);
hipblasStatus_t hipblasZgemmStridedBatched(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const rosehipAbiDoubleComplex *alpha, const rosehipAbiDoubleComplex *A, int lda, long long strideA, const rosehipAbiDoubleComplex *B, int ldb, long long strideB, const rosehipAbiDoubleComplex *beta, rosehipAbiDoubleComplex *C, int ldc, long long strideC, int batchCount);
hipblasStatus_t hipblasZgemmStridedBatched_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const rosehipAbiDoubleComplex *alpha, const rosehipAbiDoubleComplex *A, int64_t lda, long long strideA, const rosehipAbiDoubleComplex *B, int64_t ldb, long long strideB, const rosehipAbiDoubleComplex *beta, rosehipAbiDoubleComplex *C, int64_t ldc, long long strideC, int64_t batchCount);
hipblasStatus_t hipblasZgemmStridedBatched_v2(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const hipDoubleComplex *alpha, const hipDoubleComplex *A, int lda, long long strideA, const hipDoubleComplex *B, int ldb, long long strideB, const hipDoubleComplex *beta, hipDoubleComplex *C, int ldc, long long strideC, int batchCount);
hipblasStatus_t hipblasZgemmStridedBatched_v2_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const hipDoubleComplex *alpha, const hipDoubleComplex *A, int64_t lda, long long strideA, const hipDoubleComplex *B, int64_t ldb, long long strideB, const hipDoubleComplex *beta, hipDoubleComplex *C, int64_t ldc, long long strideC, int64_t batchCount);
hipblasStatus_t hipblasGemmEx(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const void *alpha, const void *A, rosehipAbiDataType aType, int lda, const void *B, rosehipAbiDataType bType, int ldb, const void *beta, void *C, rosehipAbiDataType cType, int ldc, rosehipAbiComputeType computeType, hipblasGemmAlgo_t algo);
hipblasStatus_t hipblasGemmEx_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const void *alpha, const void *A, rosehipAbiDataType aType, int64_t lda, const void *B, rosehipAbiDataType bType, int64_t ldb, const void *beta, void *C, rosehipAbiDataType cType, int64_t ldc, rosehipAbiComputeType computeType, hipblasGemmAlgo_t algo);
hipblasStatus_t hipblasGemmEx_v2(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const void *alpha, const void *A, hipDataType aType, int lda, const void *B, hipDataType bType, int ldb, const void *beta, void *C, hipDataType cType, int ldc, hipblasComputeType_t computeType, hipblasGemmAlgo_t algo);
hipblasStatus_t hipblasGemmEx_v2_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const void *alpha, const void *A, hipDataType aType, int64_t lda, const void *B, hipDataType bType, int64_t ldb, const void *beta, void *C, hipDataType cType, int64_t ldc, hipblasComputeType_t computeType, hipblasGemmAlgo_t algo);
hipblasStatus_t hipblasGemmBatchedEx(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const void *alpha, const void **A, rosehipAbiDataType aType, int lda, const void **B, rosehipAbiDataType bType, int ldb, const void *beta, void **C, rosehipAbiDataType cType, int ldc, int batchCount, rosehipAbiComputeType computeType, hipblasGemmAlgo_t algo);
hipblasStatus_t hipblasGemmBatchedEx_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const void *alpha, const void **A, rosehipAbiDataType aType, int64_t lda, const void **B, rosehipAbiDataType bType, int64_t ldb, const void *beta, void **C, rosehipAbiDataType cType, int64_t ldc, int64_t batchCount, rosehipAbiComputeType computeType, hipblasGemmAlgo_t algo);
hipblasStatus_t hipblasGemmBatchedEx_v2(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const void *alpha, const void **A, hipDataType aType, int lda, const void **B, hipDataType bType, int ldb, const void *beta, void **C, hipDataType cType, int ldc, int batchCount, hipblasComputeType_t computeType, hipblasGemmAlgo_t algo);
hipblasStatus_t hipblasGemmBatchedEx_v2_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const void *alpha, const void **A, hipDataType aType, int64_t lda, const void **B, hipDataType bType, int64_t ldb, const void *beta, void **C, hipDataType cType, int64_t ldc, int64_t batchCount, hipblasComputeType_t computeType, hipblasGemmAlgo_t algo);
hipblasStatus_t hipblasGemmStridedBatchedEx(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const void *alpha, const void *A, rosehipAbiDataType aType, int lda, hipblasStride strideA, const void *B, rosehipAbiDataType bType, int ldb, hipblasStride strideB, const void *beta, void *C, rosehipAbiDataType cType, int ldc, hipblasStride strideC, int batchCount, rosehipAbiComputeType computeType, hipblasGemmAlgo_t algo);
hipblasStatus_t hipblasGemmStridedBatchedEx_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const void *alpha, const void *A, rosehipAbiDataType aType, int64_t lda, hipblasStride strideA, const void *B, rosehipAbiDataType bType, int64_t ldb, hipblasStride strideB, const void *beta, void *C, rosehipAbiDataType cType, int64_t ldc, hipblasStride strideC, int64_t batchCount, rosehipAbiComputeType computeType, hipblasGemmAlgo_t algo);
hipblasStatus_t hipblasGemmStridedBatchedEx_v2(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const void *alpha, const void *A, hipDataType aType, int lda, hipblasStride strideA, const void *B, hipDataType bType, int ldb, hipblasStride strideB, const void *beta, void *C, hipDataType cType, int ldc, hipblasStride strideC, int batchCount, hipblasComputeType_t computeType, hipblasGemmAlgo_t algo);
hipblasStatus_t hipblasGemmStridedBatchedEx_v2_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const void *alpha, const void *A, hipDataType aType, int64_t lda, hipblasStride strideA, const void *B, hipDataType bType, int64_t ldb, hipblasStride strideB, const void *beta, void *C, hipDataType cType, int64_t ldc, hipblasStride strideC, int64_t batchCount, hipblasComputeType_t computeType, hipblasGemmAlgo_t algo);
hipblasStatus_t hipblasGemmExWithFlags(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const void *alpha, const void *A, rosehipAbiDataType aType, int lda, const void *B, rosehipAbiDataType bType, int ldb, const void *beta, void *C, rosehipAbiDataType cType, int ldc, rosehipAbiComputeType computeType, hipblasGemmAlgo_t algo, hipblasGemmFlags_t flags);
hipblasStatus_t hipblasGemmExWithFlags_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const void *alpha, const void *A, rosehipAbiDataType aType, int64_t lda, const void *B, rosehipAbiDataType bType, int64_t ldb, const void *beta, void *C, rosehipAbiDataType cType, int64_t ldc, rosehipAbiComputeType computeType, hipblasGemmAlgo_t algo, hipblasGemmFlags_t flags);
hipblasStatus_t hipblasGemmExWithFlags_v2(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const void *alpha, const void *A, hipDataType aType, int lda, const void *B, hipDataType bType, int ldb, const void *beta, void *C, hipDataType cType, int ldc, hipblasComputeType_t computeType, hipblasGemmAlgo_t algo, hipblasGemmFlags_t flags);
hipblasStatus_t hipblasGemmExWithFlags_v2_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const void *alpha, const void *A, hipDataType aType, int64_t lda, const void *B, hipDataType bType, int64_t ldb, const void *beta, void *C, hipDataType cType, int64_t ldc, hipblasComputeType_t computeType, hipblasGemmAlgo_t algo, hipblasGemmFlags_t flags);
hipblasStatus_t hipblasGemmBatchedExWithFlags(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const void *alpha, const void **A, rosehipAbiDataType aType, int lda, const void **B, rosehipAbiDataType bType, int ldb, const void *beta, void **C, rosehipAbiDataType cType, int ldc, int batchCount, rosehipAbiComputeType computeType, hipblasGemmAlgo_t algo, hipblasGemmFlags_t flags);
hipblasStatus_t hipblasGemmBatchedExWithFlags_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const void *alpha, const void **A, rosehipAbiDataType aType, int64_t lda, const void **B, rosehipAbiDataType bType, int64_t ldb, const void *beta, void **C, rosehipAbiDataType cType, int64_t ldc, int64_t batchCount, rosehipAbiComputeType computeType, hipblasGemmAlgo_t algo, hipblasGemmFlags_t flags);
hipblasStatus_t hipblasGemmBatchedExWithFlags_v2(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const void *alpha, const void **A, hipDataType aType, int lda, const void **B, hipDataType bType, int ldb, const void *beta, void **C, hipDataType cType, int ldc, int batchCount, hipblasComputeType_t computeType, hipblasGemmAlgo_t algo, hipblasGemmFlags_t flags);
hipblasStatus_t hipblasGemmBatchedExWithFlags_v2_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const void *alpha, const void **A, hipDataType aType, int64_t lda, const void **B, hipDataType bType, int64_t ldb, const void *beta, void **C, hipDataType cType, int64_t ldc, int64_t batchCount, hipblasComputeType_t computeType, hipblasGemmAlgo_t algo, hipblasGemmFlags_t flags);
hipblasStatus_t hipblasGemmStridedBatchedExWithFlags(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const void *alpha, const void *A, rosehipAbiDataType aType, int lda, hipblasStride strideA, const void *B, rosehipAbiDataType bType, int ldb, hipblasStride strideB, const void *beta, void *C, rosehipAbiDataType cType, int ldc, hipblasStride strideC, int batchCount, rosehipAbiComputeType computeType, hipblasGemmAlgo_t algo, hipblasGemmFlags_t flags);
hipblasStatus_t hipblasGemmStridedBatchedExWithFlags_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const void *alpha, const void *A, rosehipAbiDataType aType, int64_t lda, hipblasStride strideA, const void *B, rosehipAbiDataType bType, int64_t ldb, hipblasStride strideB, const void *beta, void *C, rosehipAbiDataType cType, int64_t ldc, hipblasStride strideC, int64_t batchCount, rosehipAbiComputeType computeType, hipblasGemmAlgo_t algo, hipblasGemmFlags_t flags);
hipblasStatus_t hipblasGemmStridedBatchedExWithFlags_v2(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int m, int n, int k, const void *alpha, const void *A, hipDataType aType, int lda, hipblasStride strideA, const void *B, hipDataType bType, int ldb, hipblasStride strideB, const void *beta, void *C, hipDataType cType, int ldc, hipblasStride strideC, int batchCount, hipblasComputeType_t computeType, hipblasGemmAlgo_t algo, hipblasGemmFlags_t flags);
hipblasStatus_t hipblasGemmStridedBatchedExWithFlags_v2_64(hipblasHandle_t handle, hipblasOperation_t transA, hipblasOperation_t transB, int64_t m, int64_t n, int64_t k, const void *alpha, const void *A, hipDataType aType, int64_t lda, hipblasStride strideA, const void *B, hipDataType bType, int64_t ldb, hipblasStride strideB, const void *beta, void *C, hipDataType cType, int64_t ldc, hipblasStride strideC, int64_t batchCount, hipblasComputeType_t computeType, hipblasGemmAlgo_t algo, hipblasGemmFlags_t flags);
hipblasStatus_t hipblasSdgmm(hipblasHandle_t handle, hipblasSideMode_t side, int m, int n, const float *A, int lda, const float *x, int incx, float *C, int ldc);
hipblasStatus_t hipblasSdgmm_64(hipblasHandle_t handle, hipblasSideMode_t side, int64_t m, int64_t n, const float *A, int64_t lda, const float *x, int64_t incx, float *C, int64_t ldc);
hipblasStatus_t hipblasSdgmmBatched(hipblasHandle_t handle, hipblasSideMode_t side, int m, int n, const float *const *A, int lda, const float *const *x, int incx, float *const *C, int ldc, int batchCount);
hipblasStatus_t hipblasSdgmmBatched_64(hipblasHandle_t handle, hipblasSideMode_t side, int64_t m, int64_t n, const float *const *A, int64_t lda, const float *const *x, int64_t incx, float *const *C, int64_t ldc, int64_t batchCount);
hipblasStatus_t hipblasSdgmmStridedBatched(hipblasHandle_t handle, hipblasSideMode_t side, int m, int n, const float *A, int lda, hipblasStride strideA, const float *x, int incx, hipblasStride stridex, float *C, int ldc, hipblasStride strideC, int batchCount);
hipblasStatus_t hipblasSdgmmStridedBatched_64(hipblasHandle_t handle, hipblasSideMode_t side, int64_t m, int64_t n, const float *A, int64_t lda, hipblasStride strideA, const float *x, int64_t incx, hipblasStride stridex, float *C, int64_t ldc, hipblasStride strideC, int64_t batchCount);
hipblasStatus_t hipblasDdgmm(hipblasHandle_t handle, hipblasSideMode_t side, int m, int n, const double *A, int lda, const double *x, int incx, double *C, int ldc);
hipblasStatus_t hipblasDdgmm_64(hipblasHandle_t handle, hipblasSideMode_t side, int64_t m, int64_t n, const double *A, int64_t lda, const double *x, int64_t incx, double *C, int64_t ldc);
hipblasStatus_t hipblasDdgmmBatched(hipblasHandle_t handle, hipblasSideMode_t side, int m, int n, const double *const *A, int lda, const double *const *x, int incx, double *const *C, int ldc, int batchCount);
hipblasStatus_t hipblasDdgmmBatched_64(hipblasHandle_t handle, hipblasSideMode_t side, int64_t m, int64_t n, const double *const *A, int64_t lda, const double *const *x, int64_t incx, double *const *C, int64_t ldc, int64_t batchCount);
hipblasStatus_t hipblasDdgmmStridedBatched(hipblasHandle_t handle, hipblasSideMode_t side, int m, int n, const double *A, int lda, hipblasStride strideA, const double *x, int incx, hipblasStride stridex, double *C, int ldc, hipblasStride strideC, int batchCount);
hipblasStatus_t hipblasDdgmmStridedBatched_64(hipblasHandle_t handle, hipblasSideMode_t side, int64_t m, int64_t n, const double *A, int64_t lda, hipblasStride strideA, const double *x, int64_t incx, hipblasStride stridex, double *C, int64_t ldc, hipblasStride strideC, int64_t batchCount);
hipblasStatus_t hipblasCdgmm(hipblasHandle_t handle, hipblasSideMode_t side, int m, int n, const rosehipAbiComplex *A, int lda, const rosehipAbiComplex *x, int incx, rosehipAbiComplex *C, int ldc);
hipblasStatus_t hipblasCdgmm_64(hipblasHandle_t handle, hipblasSideMode_t side, int64_t m, int64_t n, const rosehipAbiComplex *A, int64_t lda, const rosehipAbiComplex *x, int64_t incx, rosehipAbiComplex *C, int64_t ldc);
hipblasStatus_t hipblasCdgmm_v2(hipblasHandle_t handle, hipblasSideMode_t side, int m, int n, const hipComplex *A, int lda, const hipComplex *x, int incx, hipComplex *C, int ldc);
hipblasStatus_t hipblasCdgmm_v2_64(hipblasHandle_t handle, hipblasSideMode_t side, int64_t m, int64_t n, const hipComplex *A, int64_t lda, const hipComplex *x, int64_t incx, hipComplex *C, int64_t ldc);
hipblasStatus_t hipblasCdgmmBatched(hipblasHandle_t handle, hipblasSideMode_t side, int m, int n, const rosehipAbiComplex *const *A, int lda, const rosehipAbiComplex *const *x, int incx, rosehipAbiComplex *const *C, int ldc, int batchCount);
hipblasStatus_t hipblasCdgmmBatched_64(hipblasHandle_t handle, hipblasSideMode_t side, int64_t m, int64_t n, const rosehipAbiComplex *const *A, int64_t lda, const rosehipAbiComplex *const *x, int64_t incx, rosehipAbiComplex *const *C, int64_t ldc, int64_t batchCount);
hipblasStatus_t hipblasCdgmmBatched_v2(hipblasHandle_t handle, hipblasSideMode_t side, int m, int n, const hipComplex *const *A, int lda, const hipComplex *const *x, int incx, hipComplex *const *C, int ldc, int batchCount);
hipblasStatus_t hipblasCdgmmBatched_v2_64(hipblasHandle_t handle, hipblasSideMode_t side, int64_t m, int64_t n, const hipComplex *const *A, int64_t lda, const hipComplex *const *x, int64_t incx, hipComplex *const *C, int64_t ldc, int64_t batchCount);
hipblasStatus_t hipblasCdgmmStridedBatched(hipblasHandle_t handle, hipblasSideMode_t side, int m, int n, const rosehipAbiComplex *A, int lda, hipblasStride strideA, const rosehipAbiComplex *x, int incx, hipblasStride stridex, rosehipAbiComplex *C, int ldc, hipblasStride strideC, int batchCount);
hipblasStatus_t hipblasCdgmmStridedBatched_64(hipblasHandle_t handle, hipblasSideMode_t side, int64_t m, int64_t n, const rosehipAbiComplex *A, int64_t lda, hipblasStride strideA, const rosehipAbiComplex *x, int64_t incx, hipblasStride stridex, rosehipAbiComplex *C, int64_t ldc, hipblasStride strideC, int64_t batchCount);
hipblasStatus_t hipblasCdgmmStridedBatched_v2(hipblasHandle_t handle, hipblasSideMode_t side, int m, int n, const hipComplex *A, int lda, hipblasStride strideA, const hipComplex *x, int incx, hipblasStride stridex, hipComplex *C, int ldc, hipblasStride strideC, int batchCount);
hipblasStatus_t hipblasCdgmmStridedBatched_v2_64(hipblasHandle_t handle, hipblasSideMode_t side, int64_t m, int64_t n, const hipComplex *A, int64_t lda, hipblasStride strideA, const hipComplex *x, int64_t incx, hipblasStride stridex, hipComplex *C, int64_t ldc, hipblasStride strideC, int64_t batchCount);
hipblasStatus_t hipblasZdgmm(hipblasHandle_t handle, hipblasSideMode_t side, int m, int n, const rosehipAbiDoubleComplex *A, int lda, const rosehipAbiDoubleComplex *x, int incx, rosehipAbiDoubleComplex *C, int ldc);
hipblasStatus_t hipblasZdgmm_64(hipblasHandle_t handle, hipblasSideMode_t side, int64_t m, int64_t n, const rosehipAbiDoubleComplex *A, int64_t lda, const rosehipAbiDoubleComplex *x, int64_t incx, rosehipAbiDoubleComplex *C, int64_t ldc);
hipblasStatus_t hipblasZdgmm_v2(hipblasHandle_t handle, hipblasSideMode_t side, int m, int n, const hipDoubleComplex *A, int lda, const hipDoubleComplex *x, int incx, hipDoubleComplex *C, int ldc);
hipblasStatus_t hipblasZdgmm_v2_64(hipblasHandle_t handle, hipblasSideMode_t side, int64_t m, int64_t n, const hipDoubleComplex *A, int64_t lda, const hipDoubleComplex *x, int64_t incx, hipDoubleComplex *C, int64_t ldc);
hipblasStatus_t hipblasZdgmmBatched(hipblasHandle_t handle, hipblasSideMode_t side, int m, int n, const rosehipAbiDoubleComplex *const *A, int lda, const rosehipAbiDoubleComplex *const *x, int incx, rosehipAbiDoubleComplex *const *C, int ldc, int batchCount);
hipblasStatus_t hipblasZdgmmBatched_64(hipblasHandle_t handle, hipblasSideMode_t side, int64_t m, int64_t n, const rosehipAbiDoubleComplex *const *A, int64_t lda, const rosehipAbiDoubleComplex *const *x, int64_t incx, rosehipAbiDoubleComplex *const *C, int64_t ldc, int64_t batchCount);
hipblasStatus_t hipblasZdgmmBatched_v2(hipblasHandle_t handle, hipblasSideMode_t side, int m, int n, const hipDoubleComplex *const *A, int lda, const hipDoubleComplex *const *x, int incx, hipDoubleComplex *const *C, int ldc, int batchCount);
hipblasStatus_t hipblasZdgmmBatched_v2_64(hipblasHandle_t handle, hipblasSideMode_t side, int64_t m, int64_t n, const hipDoubleComplex *const *A, int64_t lda, const hipDoubleComplex *const *x, int64_t incx, hipDoubleComplex *const *C, int64_t ldc, int64_t batchCount);
hipblasStatus_t hipblasZdgmmStridedBatched(hipblasHandle_t handle, hipblasSideMode_t side, int m, int n, const rosehipAbiDoubleComplex *A, int lda, hipblasStride strideA, const rosehipAbiDoubleComplex *x, int incx, hipblasStride stridex, rosehipAbiDoubleComplex *C, int ldc, hipblasStride strideC, int batchCount);
hipblasStatus_t hipblasZdgmmStridedBatched_64(hipblasHandle_t handle, hipblasSideMode_t side, int64_t m, int64_t n, const rosehipAbiDoubleComplex *A, int64_t lda, hipblasStride strideA, const rosehipAbiDoubleComplex *x, int64_t incx, hipblasStride stridex, rosehipAbiDoubleComplex *C, int64_t ldc, hipblasStride strideC, int64_t batchCount);
hipblasStatus_t hipblasZdgmmStridedBatched_v2(hipblasHandle_t handle, hipblasSideMode_t side, int m, int n, const hipDoubleComplex *A, int lda, hipblasStride strideA, const hipDoubleComplex *x, int incx, hipblasStride stridex, hipDoubleComplex *C, int ldc, hipblasStride strideC, int batchCount);
hipblasStatus_t hipblasZdgmmStridedBatched_v2_64(hipblasHandle_t handle, hipblasSideMode_t side, int64_t m, int64_t n, const hipDoubleComplex *A, int64_t lda, hipblasStride strideA, const hipDoubleComplex *x, int64_t incx, hipblasStride stridex, hipDoubleComplex *C, int64_t ldc, hipblasStride strideC, int64_t batchCount);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif
