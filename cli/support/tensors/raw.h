/* Files of little-endian elements in C's order and nothing else, described as
 * TYPE:SHAPE[:OFFSET]. */
#ifndef SOFTMMA_RAW_H
#define SOFTMMA_RAW_H

#include "cli/support/array.h"

#include <stdio.h>

/* Whether it begins with a type and a colon. Otherwise it is a tensor's name. */
bool raw_is_described(const char *description);

/* Says what is wrong with the type of one that is not. */
exit_status raw_refuse_type(const char *description);

/* Fills in an array that has only its name. */
exit_status raw_read(array *x, FILE *file, const char *path, const char *description);

#endif
