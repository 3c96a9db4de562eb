/* Running commands as a user does: in a shell, in a scratch folder, with softmma on the PATH.
 * $VECTORS is tests/vectors, and $SAMPLES is tests/cli/samples. */
#ifndef SOFTMMA_TEST_SHELL_H
#define SOFTMMA_TEST_SHELL_H

#include "harness.h"

#include <stdio.h>

/* Gives each test an empty working directory. */
void use_scratch_folder(TCase *tests);

/* Its texts last until the test ends. */
typedef struct outcome {
    const char *command;
    int status; /* as the shell's $? */
    const char *out, *err;
} outcome;

outcome shell(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The command must have ended with `status`, and have `words` on standard error. */
outcome expect_exit(outcome ran, int status, const char *words);

/* It must have ended with `status`, and printed exactly `text`. */
outcome expect_output(outcome ran, int status, const char *text);

/* It must have `words` on standard output. */
outcome expect_words(outcome ran, const char *words);

#define SUCCEEDS(...) expect_exit(shell(__VA_ARGS__), 0, "")

FILE *open_file(const char *path, const char *mode);
void write_bytes(const char *path, const void *bytes, size_t count);
void write_text(const char *path, const char *text);

/* The bytes, and a zero after them. `size` may be NULL. */
char *read_file(const char *path, size_t *size);

/* A .npy file with this dictionary, written without the code under test. */
void write_npy_header(const char *path, int version, const char *dictionary, const void *data,
                      size_t bytes);

/* Version 1 and C order. `descr` is like "<f4" and `shape` like "2, 3". */
void write_npy(const char *path, const char *descr, const char *shape, const void *data,
               size_t bytes);

/* The file must have this dtype, shape and data. */
void expect_npy(const char *path, const char *descr, const char *shape, const void *data,
                size_t bytes);

/* The last two arguments of those functions, from a list of values. */
#define VALUES(type, ...) (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})

#endif
