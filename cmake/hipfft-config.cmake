# rosehip, as the package hipfft.
include("${CMAKE_CURRENT_LIST_DIR}/import.cmake")

rosehip_find_hip()
rosehip_import(hip::hipfft librosehip_fft.so include ${rosehip_hip})
rosehip_describe(hipfft HIPFFT hip::hipfft)
