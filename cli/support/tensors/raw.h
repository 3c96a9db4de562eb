/* Files of little-endian elements in C's order and nothing else, described as
 * TYPE:SHAPE[:OFFSET]. */
#ifndef SOFTMMA_RAW_H
#define SOFTMMA_RAW_H

#include "cli/support/array.h"

#include <stdio.h>

typedef struct raw_layout {
    softmma_format format;
    axes shape;     /* one of too many axes has their count, and only the first extents */
    bool is_paired; /* the last axis counts bytes of two elements */
    int64_t offset; /* negative if the array is the whole file */
} raw_layout;

/* Whether the description is well formed. Otherwise it may be a tensor's name. */
bool raw_parse(raw_layout *layout, const char *description);

/* Says what is wrong with one that is not. */
exit_status raw_refuse(const char *path, const char *description);

/* Fills in an array that has only its name. */
exit_status raw_read(array *x, FILE *file, const char *path, const raw_layout *layout);

#endif
