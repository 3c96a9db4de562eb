/* Vector files, as docs/vectors.md defines them. They are read a case at a time. */
#ifndef SOFTMMA_VECTORS_H
#define SOFTMMA_VECTORS_H

#include "analysis/case.h"
#include "report.h"

#include <stdbool.h>
#include <stdio.h>

enum { VECTOR_MAX_LINE = 65536 }; /* bytes */

/* ---- Reading ---- */

/* Called for each case, which stands at `line`. `new_header` is true for the first case below
 * each header. A failure ends the reading and is its result. */
typedef exit_status vector_visitor(void *user, const vector_header *header, bool new_header,
                                   const vector_case *one, int64_t line);

/* "-" is standard input. */
exit_status vectors_read(const char *path, vector_visitor *visit, void *user);

/* Likewise, but the arch line may say anything or be absent. The header's instruction is that of
 * the first architecture with the mnemonic, so the encoding of its 8-bit floats means nothing. */
exit_status vectors_read_any_arch(const char *path, vector_visitor *visit, void *user);

/* `path` only names the open file in messages. */
exit_status vectors_read_file(FILE *file, const char *path, vector_visitor *visit, void *user);

/* Calls `visit` for `path`, or if that is a folder, for each .txt file and probe file under it in
 * order of name. The name that it gets lasts only for the call. */
typedef exit_status vector_file_visitor(void *user, const char *path);
exit_status vectors_walk(const char *path, vector_file_visitor *visit, void *user);

/* Those hold the results of other instructions than matrix ones; see probes/files.h. */
#define PROBE_EXTENSION ".probe"
bool is_probe_file(const char *path);

#endif
