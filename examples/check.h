// Ends the program, with rosehip's account of what went wrong, unless a call succeeds.

#include <rosehip.h>
#include <stdio.h>
#include <stdlib.h>

// hipFFT, hipBLAS and rosehip.h all give 0 for success.
#define CHECK(call)                                                                        \
    do {                                                                                   \
        const int status = (call);                                                         \
        if (status != 0) {                                                                 \
            fprintf(stderr, "%s gave status %d: %s\n", #call, status, rosehipLastError()); \
            exit(EXIT_FAILURE);                                                            \
        }                                                                                  \
    } while (0)
