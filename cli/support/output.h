/* Output files that appear whole or not at all. The bytes go to a temporary file beside the
 * target, which takes its place at the end; after a failure or a signal, an existing file is
 * as it was. A link is followed. A device, a pipe and an open descriptor such as /dev/stdout are
 * written directly, and "-" is standard output. */
#ifndef SOFTMMA_OUTPUT_H
#define SOFTMMA_OUTPUT_H

#include "files.h"

#include <stdio.h>

typedef struct output {
    FILE *file; /* write here, without checking: output_close finds any error */
    const char *path;
    char *target, *temporary;
    struct output *next;
} output;

/* `out` must stay in place, and `path` must last, until it is closed. Refuses an input, and an
 * existing file that is plainly not of this kind. */
exit_status output_open(output *out, const char *path, file_kind kind);

/* Keeps the file if `status` is EXIT_OK and discards it otherwise. Returns `status`, or the
 * failure to write. */
exit_status output_close(output *out, exit_status status);

/* Refuses `path` if it is standard output, to which `other` is going. */
exit_status keep_off_standard_output(const char *path, const char *other);

/* Removes the temporary files of all open outputs. Safe in a signal handler. */
void outputs_abandon(void);

#endif
