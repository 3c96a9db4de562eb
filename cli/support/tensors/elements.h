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

/* The type of a file's bytes. A file has no architecture, so "fp8" and "bf8" are refused. A type of
 * 4 bits with x2 after it is two to a byte, as in PyTorch's float4_e2m1fn_x2. */
softmma_status find_stored_format(const char *name, softmma_format *format, bool *is_paired);

/* Turns a shape that counts such bytes into one that counts their elements. */
exit_status double_last_axis(array *x);

/* Splits each byte into two elements along the last axis, the low half first. */
exit_status elements_split_bytes(array *x);

#endif
