/* Some other hipBLAS, for a program to link to. Every call of it fails. */

#include "other_library.h"

FAILING("hipBLAS", hipblasCreate)
FAILING("hipBLAS", hipblasSetStream)
FAILING("hipBLAS", hipblasSgemm)
FAILING("hipBLAS", hipblasDestroy)
