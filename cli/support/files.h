/* Which file a name leads to and what it holds, so that no output destroys another's data. */
#ifndef SOFTMMA_FILES_H
#define SOFTMMA_FILES_H

#include "report.h"

#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

typedef enum file_kind {
    FILE_UNKNOWN,
    FILE_NPY,
    FILE_HTML,
    FILE_SVG,
    FILE_VECTORS,
    FILE_ARITHMETIC,
    FILE_ZIP,
    FILE_BINARY
} file_kind;

/* "-" is standard input. Refuses a file that is also an output, or standard output. */
exit_status input_open(FILE **file, const char *path);
void input_close(FILE *file);

/* Notes that the existing file `about` is to be written, and refuses it if it is an input. */
exit_status claim_output(const char *path, const struct stat *about);

/* Refuses to let a file of `kind` take the place of one that is plainly of another. */
exit_status check_replaceable(const char *path, file_kind kind);

bool are_one_file(const char *path, const char *other);
bool is_open_as(const struct stat *about, int descriptor);

/* Whether `path` is "-", or another name for what standard output writes to. */
bool is_standard_output(const char *path);

#endif
