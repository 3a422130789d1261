/* Generated from src/abi/ by cbindgen. Do not edit. */
/* The release of hipBLAS whose interface the header shows. */
#ifndef HIPBLAS_VERSION_H
#define HIPBLAS_VERSION_H

#ifdef ROSEHIP_ROCM6
#define hipblasVersionMajor 2
#define hipblasVersionMinor 4
#else
#define hipblasVersionMajor 3
#define hipblasVersionMinor 2
#endif
#define hipblasVersionPatch 0
#define hipblaseVersionMinor hipblasVersionMinor /* Upstream has this spelling too. */

#endif
