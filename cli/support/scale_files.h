/* Reading a product's block scales from files. */
#ifndef SOFTMMA_SCALE_FILES_H
#define SOFTMMA_SCALE_FILES_H

#include "analysis/scales.h"
#include "operands.h"

/* All zero is none. */
typedef struct scale_options {
    const char *a, *b, *type;
} scale_options;

#define SCALE_TYPE_OPTION(help, target) TEXT_OPTION("--scale-type", "e8m0|e4m3", help, target)
#define SCALE_OPTIONS(target)                                                                      \
    TEXT_OPTION("--scale-a", "FILE", "A's scales: m x k/32 for MX, m x k/16 for NVFP4",            \
                &(target)->a),                                                                     \
        TEXT_OPTION("--scale-b", "FILE", "B's scales: k/32 x n, or k/16 x n", &(target)->b),       \
        SCALE_TYPE_OPTION("the scales' type, if their shape cannot say", &(target)->type)

typedef struct scale_files {
    array a, b;
    scaling kind;
} scale_files;

/* Gives them to the product, which has its sizes. They are transposed if their operand is.
 * Start from all zero, and free them even after a failure. */
exit_status scale_files_read(scale_files *x, softmma_gemm_desc *product, axes batch,
                             scalings offered, const scale_options *options,
                             const operand_options *elements);
void scale_files_free(scale_files *x);

#endif
