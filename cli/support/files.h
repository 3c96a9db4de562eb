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
    FILE_JSON,
    FILE_ZIP,
    FILE_SAFETENSORS,
    FILE_PICKLE,
    FILE_BINARY
} file_kind;

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* From the first bytes of a file, which a zero must follow. */
file_kind kind_of_head(const char *head, size_t length);

/* Reads them, and leaves the file's position as it is. A pipe's kind is unknown. */
file_kind kind_of_open_file(int descriptor);

/* Such as "a .npy file", for any kind that is known. */
const char *kind_name(file_kind kind);

/* "-" is standard input. Refuses a file that is also an output, or standard output. */
exit_status input_open(FILE **file, const char *path);
void input_close(FILE *file);

/* Notes that the existing file `about` is to be written, and refuses it if it is an input. */
exit_status claim_output(const char *path, const struct stat *about);

/* Whether the word has the suffix of a file of named tensors, with or without a name after it. */
bool names_tensor_file(const char *word);

/* Refuses to write a file of `kind` under such a name. */
exit_status check_output_name(const char *path, file_kind kind);

/* Refuses to let a file of `kind` take the place of one that is plainly of another. */
exit_status check_replaceable(const char *path, file_kind kind);

/* Of the start of `path`, up to and with its last slash. */
int folder_length(const char *path);

bool same_file(const struct stat *x, const struct stat *y);
bool are_one_file(const char *path, const char *other);
bool is_open_as(const struct stat *about, int descriptor);

/* Whether `path` is "-", or another name for what standard output writes to. */
bool is_standard_output(const char *path);

#endif
