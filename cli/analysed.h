/* What the commands explain, compare and identify have in common. */
#ifndef SOFTMMA_ANALYSED_H
#define SOFTMMA_ANALYSED_H

#include "analysis/session.h"
#include "support/scale_files.h"

/* The files that are analysed, and the session that does it. Start from all zero, and leave it in
 * place. */
typedef struct analysed {
    softmma_context *context;
    session session;
    array a, b, c, d;
    scale_files scales;
    product_shape shape;
    softmma_gemm_desc product;
    const char *words[32];
} analysed;

exit_status analysed_open(analysed *x, const char *label, const context_options *where);

/* Reads A, B and C, whose path may be NULL. `arch` says what fp8 and bf8 mean. */
exit_status analysed_read(analysed *x, const operand_options *options, const char *arch,
                          const char *a, const char *b, const char *c);

/* Likewise, for any use. `paths` are A's, B's and C's. `scales` are only named in commands. */
exit_status analysed_read_for(analysed *x, const operand_options *options, const operand_use *use,
                              const char *const paths[3], const scale_options *scales);

/* Reads a D. One that holds integers or raw bytes is brought to `format`, if that is one. `name`
 * is what the user called it, or NULL. */
exit_status read_outputs(array *x, const char *path, softmma_format format, const char *name,
                         const operand_options *options);

/* Ends the progress line, and is the exit status for the session's call. */
exit_status analysed_status(const analysed *x, softmma_status status);

void analysed_close(analysed *x);

#endif
