/* Some other hipFFT, for a program to link to. Every call of it fails. */

#include "other_library.h"

FAILING("hipFFT", hipfftPlan1d)
FAILING("hipFFT", hipfftSetStream)
FAILING("hipFFT", hipfftExecC2C)
FAILING("hipFFT", hipfftDestroy)
