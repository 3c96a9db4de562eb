/* NumPy's .npy files: versions 1 to 3, C or Fortran order, either byte order. */
#ifndef SOFTMMA_NPY_H
#define SOFTMMA_NPY_H

#include "array.h"

#include <stdio.h>

/* Reads an array of two or three dimensions, and names it by `path`, which must last. Free it
 * with array_free, even after a failure. */
exit_status npy_read(array *x, const char *path);

/* `path` only names the open file. */
exit_status npy_read_file(array *x, FILE *file, const char *path);

/* Whether NumPy has a dtype that holds the format's elements as they are. */
bool npy_has_format(softmma_format format);

/* A format that NumPy lacks is written as its bit patterns, in unsigned integers.
 * Errors are left in the stream, for output_close to find. */
void npy_write(FILE *file, const array *x);

#endif
