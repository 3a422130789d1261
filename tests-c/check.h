/* What the C and C++ test programs share: a check, and references from the definitions. */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                                            \
    do {                                                                            \
        if (!(condition)) {                                                         \
            fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition); \
            exit(EXIT_FAILURE);                                                     \
        }                                                                           \
    } while (0)

/* Success is zero in every library. */
#define SUCCEED(call) CHECK((call) == 0)

/* Small whole numbers, so that sums of their products are exact. */
static inline void fill(float* values, int count) {
    for (int i = 0; i < count; i++) values[i] = (float)(rand() % 17 - 8);
}

/* Checks one forward transform of interleaved complex numbers. */
static inline void check_dft(int length, const float* input, const float* output) {
    const double turn = 2 * acos(-1.0);
    double error = 0, norm = 0;
    for (int k = 0; k < length; k++) {
        double re = 0, im = 0;
        for (int j = 0; j < length; j++) {
            const double angle = -turn * (j * k % length) / length;
            re += input[2 * j] * cos(angle) - input[2 * j + 1] * sin(angle);
            im += input[2 * j] * sin(angle) + input[2 * j + 1] * cos(angle);
        }
        error += pow(output[2 * k] - re, 2) + pow(output[2 * k + 1] - im, 2);
        norm += re * re + im * im;
    }
    CHECK(sqrt(error / norm) < 0x1p-24 * log2(length));
}

/* Checks that C is alpha A B, for column-major matrices without gaps. */
static inline void check_product(int m, int n, int k, float alpha, const float* a, const float* b,
                                 const float* c) {
    for (int column = 0; column < n; column++) {
        for (int row = 0; row < m; row++) {
            float sum = 0;
            for (int i = 0; i < k; i++) sum += a[row + i * m] * b[i + column * k];
            CHECK(c[row + column * m] == alpha * sum);
        }
    }
}
