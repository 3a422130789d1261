/* Generated from src/abi/ by cbindgen. Do not edit. */
/* The release of hipFFT whose behaviour rosehip matches. */
#ifndef HIPFFT_VERSION_H_
#define HIPFFT_VERSION_H_

#define hipfftVersionMajor 1
#define hipfftVersionMinor 0
#define hipfftVersionPatch 18
#define hipfftVersionTweak

#endif
