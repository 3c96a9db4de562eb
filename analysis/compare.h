/* One product on several architectures, against the exact one. */
#ifndef SOFTMMA_COMPARE_H
#define SOFTMMA_COMPARE_H

#include "exact.h"

#include <stdio.h>

enum {
    COMPARE_MAX_ARCHS = 32,
    /* Level 0 is an error of up to half an ULP, and each level doubles it. The last has no end. */
    ERROR_LEVELS = 12,
    MAP_SIDE = 64
};

/* Errors are in ULPs of the output format at the exact value. Positive is away from zero. */
typedef struct arch_result {
    const softmma_instruction *instruction;
    softmma_matrix d;
    int64_t correctly_rounded;
    double median_error, p99_error; /* of magnitudes */
    double bias;                    /* the sum of the finite errors over the sum of their ULPs */
    int64_t flushed_inputs, flushed_outputs, overflows;
    int64_t recoded_inputs;           /* changed on the way to the architecture's own fp8 */
    int64_t equal[COMPARE_MAX_ARCHS]; /* outputs with the same bits on each architecture */

    softmma_position worst;
    double worst_error;
    const char *worst_command;

    int64_t histogram[2 * ERROR_LEVELS - 1]; /* level 0 is in the middle */
    uint8_t map[MAP_SIDE][MAP_SIDE];         /* the highest level in each cell */
} arch_result;

typedef struct comparison {
    softmma_gemm_desc product;
    int map_rows, map_cols;
    int count;
    arch_result *archs;
} comparison;

/* Reads the product's sizes, A, B, C, flags, accumulator and D's format, if it has one. With no
 * `archs`, takes one for each arithmetic that can multiply the formats. */
softmma_status compare_archs(session *s, comparison *c, const softmma_gemm_desc *product,
                             const softmma_arch *const *archs, int count);

/* A count of outputs as a percentage. */
double comparison_share(const comparison *c, int64_t count);

const arch_result *comparison_worst(const comparison *c);

void comparison_print(FILE *file, const comparison *c);
void comparison_write_json(FILE *file, const comparison *c);
void comparison_write_html(FILE *file, const comparison *c);

#endif
