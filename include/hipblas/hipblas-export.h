/* Generated from src/abi/ by cbindgen. Do not edit. */
#ifndef HIPBLAS_EXPORT_H
#define HIPBLAS_EXPORT_H

#ifndef HIPBLAS_EXPORT
#define HIPBLAS_EXPORT __attribute__((visibility("default")))
#endif

#endif
