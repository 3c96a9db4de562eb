/* Arrays of any format, for the tests of the drop-in libraries. They last until the test ends. */
#ifndef SOFTMMA_TEST_DROP_IN_ARRAYS_H
#define SOFTMMA_TEST_DROP_IN_ARRAYS_H

#include "harness.h"

typedef struct array {
    char *data;
    softmma_format format;
    int64_t count;
    int bytes; /* of an element */
} array;

array array_of_zeros(softmma_format format, int64_t count);
array array_of(softmma_format format, const double *values, int64_t count);
array array_copy(array x);

/* Whole numbers from -3 to 3, whose sums are exact in any order, or else N(0,1). */
array array_drawn(rng *r, softmma_format format, int64_t count, bool whole);

void *array_at(array x, int64_t index);
double array_get(array x, int64_t index);
void array_set(array x, int64_t index, double value);

/* Compares bits. */
void expect_same_arrays(array actual, array expected);

#define ARRAY(format, ...)                                                                         \
    array_of(format, (double[]){__VA_ARGS__}, COUNT(((double[]){__VA_ARGS__})))

#define STATUS(call, expected) ck_assert_int_eq(call, expected)

/* Success is 0 in both libraries. */
#define WORKS(call) EXPECT((call) == 0, "%s failed", #call)

#endif
