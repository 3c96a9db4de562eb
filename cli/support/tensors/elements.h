/* The elements of an array that has its type and shape, as files hold them. */
#ifndef SOFTMMA_ELEMENTS_H
#define SOFTMMA_ELEMENTS_H

#include "cli/support/array.h"

#include <stdio.h>

/* Fails if the file ends within this `part` of what is called `name`. */
exit_status read_bytes(void *bytes, size_t count, FILE *file, const char *name, const char *part);

/* What a regular file has beyond its position; otherwise -1. */
int64_t bytes_left(FILE *file);

/* The bytes that the elements take at `bits` each, or -1 if those are not whole. */
int64_t packed_size(const array *x, int bits);

/* Elements of fewer than 8 `bits` lie end to end, the first in the lowest bits, and get a byte
 * each. They must fill whole bytes. */
exit_status elements_read(array *x, FILE *file, int bits, bool is_big_endian);

/* Splits each byte into two elements along the last axis, the low half first. */
exit_status elements_split_bytes(array *x);

#endif
