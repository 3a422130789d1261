#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

// Only ROCm 7's toolchain has it.
#if __has_include(<amd_comgr/amd_comgr.h>)
#include <amd_comgr/amd_comgr.h>
#define HAS_COMGR 1
#endif
