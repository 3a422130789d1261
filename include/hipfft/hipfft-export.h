/* Generated from src/abi/ by cbindgen. Do not edit. */
#ifndef HIPFFT_EXPORT_H
#define HIPFFT_EXPORT_H

#define HIPFFT_EXPORT __attribute__((visibility("default")))

#endif
