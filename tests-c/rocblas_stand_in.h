#include <stddef.h>

typedef struct {
    void *stream, *workspace;
    size_t workspace_bytes;
    int pointer_mode, atomics_mode, math_mode;
}* rocblas_handle;

extern int rocblas_live_handles;
