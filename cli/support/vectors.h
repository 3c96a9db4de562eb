/* Vector files, as docs/vectors.md defines them. They are read and written a case at a time. */
#ifndef SOFTMMA_VECTORS_H
#define SOFTMMA_VECTORS_H

#include "analysis/case.h"
#include "report.h"

#include <stdbool.h>
#include <stdio.h>

enum { VECTOR_MAX_LINE = 65536 }; /* bytes */

typedef enum vector_origin { ORIGIN_UNSTATED, ORIGIN_SILICON, ORIGIN_MODEL } vector_origin;

/* What the cases below a header share. */
typedef struct vector_header {
    softmma_op_desc op;
    vector_origin origin;
    softmma_format a, b, d;    /* after the op's modifiers */
    softmma_evidence evidence; /* likewise */
} vector_header;

/* Checks the op and finds its formats. */
softmma_status vector_header_init(vector_header *header, const softmma_op_desc *op,
                                  vector_origin origin);

/* Whether `result` is the d that the case expects. */
bool vector_case_accepts(const vector_case *one, const vector_header *header, uint64_t result);

/* The hexadecimal digits of an element. */
int hex_digits(softmma_format format);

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

/* ---- Writing ---- */

/* Writes "# " before each line of the text, which is cut at 1023 bytes. */
void vector_write_comment(FILE *file, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* A file may have any number of headers, each followed by its cases. */
void vector_write_header(FILE *file, const vector_header *header);
void vector_write_case(FILE *file, const vector_header *header, const vector_case *one);

#endif
