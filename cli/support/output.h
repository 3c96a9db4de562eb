/* Output files that appear whole or not at all. The bytes go to a temporary file beside the
 * target, which takes its place at the end; after a failure or a signal, an existing file is
 * as it was. A device or a pipe is written directly, and "-" is standard output. */
#ifndef SOFTMMA_OUTPUT_H
#define SOFTMMA_OUTPUT_H

#include "report.h"

#include <stdio.h>

typedef struct output {
    FILE *file; /* write here, without checking: output_close finds any error */
    const char *path;
    char *target, *temporary;
    struct output *next;
} output;

/* `out` must stay in place, and `path` must last, until it is closed. */
exit_status output_open(output *out, const char *path);

/* Keeps the file if `status` is EXIT_OK and discards it otherwise. Returns `status`, or the
 * failure to write. */
exit_status output_close(output *out, exit_status status);

#endif
