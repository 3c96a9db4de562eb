/* Pipes that hold a file which cannot be read from start to end, or is wanted more than once. */
#ifndef SOFTMMA_PIPES_H
#define SOFTMMA_PIPES_H

#include "report.h"

#include <stdio.h>

/* Goes back to the start of a file, of which the `length` bytes of `head` have been read. A pipe is
 * replaced by a nameless copy in $TMPDIR, which stays open until the process ends. */
exit_status make_seekable(FILE **file, const char *path, const char *head, size_t length);

/* The copy that has been made of the pipe at `path`, or NULL. */
FILE *copy_of_pipe(const char *path);

#endif
