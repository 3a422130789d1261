# rosehip, as the package hipblas.
include("${CMAKE_CURRENT_LIST_DIR}/import.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../hipblas-common/hipblas-common-config.cmake")

rosehip_find_hip()
rosehip_import(roc::hipblas librosehip_blas.so include roc::hipblas-common ${rosehip_hip})
rosehip_describe(hipblas HIPBLAS roc::hipblas)

# A program chooses between the two sets of prototypes by HIP's version, so the header must too.
if(hip_FOUND AND hip_VERSION VERSION_LESS 7)
    set_target_properties(roc::hipblas PROPERTIES INTERFACE_COMPILE_DEFINITIONS ROSEHIP_ROCM6)
endif()
