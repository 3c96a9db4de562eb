#include "arrays.h"

array array_of_zeros(softmma_format format, int64_t count) {
    int bytes = softmma_format_describe(format)->bytes;
    return (array){test_alloc(count * bytes), format, count, bytes};
}

array array_of(softmma_format format, const double *values, int64_t count) {
    array x = array_of_zeros(format, count);
    for (int64_t i = 0; i < count; i++)
        array_set(x, i, values[i]);
    return x;
}

array array_copy(array x) {
    array copy = array_of_zeros(x.format, x.count);
    memcpy(copy.data, x.data, x.count * x.bytes);
    return copy;
}

array array_drawn(rng *r, softmma_format format, int64_t count, bool whole) {
    array x = array_of_zeros(format, count);
    if (!whole) input_fill(r, x.data, count, format, INPUT_NORMAL);
    for (int64_t i = 0; whole && i < count; i++)
        array_set(x, i, (double)rng_between(r, -3, 3));
    return x;
}

void *array_at(array x, int64_t index) {
    return x.data + index * x.bytes;
}

double array_get(array x, int64_t index) {
    uint64_t bits = 0;
    memcpy(&bits, array_at(x, index), x.bytes);
    return softmma_decode(x.format, bits);
}

void array_set(array x, int64_t index, double value) {
    uint64_t bits = softmma_encode(x.format, value, 0);
    memcpy(array_at(x, index), &bits, x.bytes);
}

void expect_same_arrays(array actual, array expected) {
    ck_assert_int_eq(actual.count, expected.count);
    for (int64_t i = 0; i < actual.count; i++)
        EXPECT(memcmp(array_at(actual, i), array_at(expected, i), actual.bytes) == 0,
               "element %lld is %a, not %a", (long long)i, array_get(actual, i),
               array_get(expected, i));
}
