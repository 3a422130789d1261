/* What the excerpts of C in the docs leave to the reader, so that they can be compiled. */

typedef int MPI_Comm;
#define MPI_COMM_WORLD 0

#include <hipfft/hipfft.h>
#include <hipfft/hipfftMp.h>
#include <hipfft/hipfftXt.h>

extern hipfftHandle plan;
extern hipStream_t stream;
extern void *input, *output, *area, *areas[], *host;
extern size_t work_bytes[];
extern long long in_lower[], in_upper[], in_strides[], out_lower[], out_upper[], out_strides[];
