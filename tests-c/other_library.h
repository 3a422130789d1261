#include <stdio.h>

/* Defines a function that ignores its arguments and gives a status other than success. */
#define FAILING(library, name)                               \
    int name(void) {                                         \
        fputs("the other " library " was called\n", stderr); \
        return 1;                                            \
    }
