/* What tensor_read chooses among. Each fills in an array that has only its name, from a file that
 * can seek. `name` is NULL if the user gave none. */
#ifndef SOFTMMA_READERS_H
#define SOFTMMA_READERS_H

#include "cli/support/array.h"

#include <stdio.h>

exit_status npz_read(array *x, FILE *file, const char *path, const char *name);
exit_status safetensors_read(array *x, FILE *file, const char *path, const char *name);

/* Reads a sharded model's index. `word` gets the SHARD:NAME to read instead, and must be freed. */
exit_status index_find(char **word, FILE *file, const char *path, const char *name);

/* Says how to convert it. */
exit_status refuse_pickle(const char *path);

#endif
