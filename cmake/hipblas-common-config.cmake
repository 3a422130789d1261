# rosehip, as the package hipblas-common, which has only headers.
include("${CMAKE_CURRENT_LIST_DIR}/import.cmake")

if(NOT TARGET roc::hipblas-common)
    add_library(roc::hipblas-common INTERFACE IMPORTED)
    set_target_properties(roc::hipblas-common PROPERTIES
        INTERFACE_INCLUDE_DIRECTORIES "${rosehip_prefix}/include")
endif()
rosehip_describe(hipblas-common HIPBLAS-COMMON roc::hipblas-common)
