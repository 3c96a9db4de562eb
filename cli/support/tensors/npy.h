/* NumPy's .npy files: versions 1 to 3, C or Fortran order, either byte order. */
#ifndef SOFTMMA_NPY_H
#define SOFTMMA_NPY_H

#include "cli/support/array.h"

#include <stdio.h>

#define NPY_MAGIC "\x93NUMPY"
enum { NPY_MAGIC_BYTES = sizeof NPY_MAGIC - 1 };

/* Fills in an array that has only its name, and reads no further than its end. */
exit_status npy_read(array *x, FILE *file);
exit_status npy_read_after_magic(array *x, FILE *file);

/* Whether NumPy has a dtype that holds the format's elements as they are. */
bool npy_has_format(softmma_format format);

/* The array must be in C order. A format that NumPy lacks is written as its bit patterns, in
 * unsigned integers. Errors are left in the stream, for output_close to find. */
void npy_write(FILE *file, const array *x);

#endif
