/* As much of rocBLAS as keeps a handle's state. Like the real one, it trusts its handles. */

#include "rocblas_stand_in.h"

#include <stdlib.h>

int rocblas_live_handles;

int rocblas_create_handle(rocblas_handle* handle) {
    *handle = calloc(1, sizeof **handle);
    rocblas_live_handles++;
    return 0;
}

int rocblas_destroy_handle(rocblas_handle handle) {
    free(handle);
    rocblas_live_handles--;
    return 0;
}

int rocblas_set_workspace(rocblas_handle handle, void* workspace, size_t bytes) {
    handle->workspace = workspace;
    handle->workspace_bytes = bytes;
    return 0;
}

#define SETTING(Type, name)                                      \
    int rocblas_set_##name(rocblas_handle handle, Type value) {  \
        handle->name = value;                                    \
        return 0;                                                \
    }                                                            \
    int rocblas_get_##name(rocblas_handle handle, Type* value) { \
        *value = handle->name;                                   \
        return 0;                                                \
    }

SETTING(void*, stream)
SETTING(int, pointer_mode)
SETTING(int, atomics_mode)
SETTING(int, math_mode)
