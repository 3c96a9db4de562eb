/* One product on several architectures or arithmetics, against the exact one. */
#ifndef SOFTMMA_COMPARE_H
#define SOFTMMA_COMPARE_H

#include "compare_inputs.h"
#include "exact.h"
#include "scales.h"

#include <stdio.h>

enum {
    COMPARE_MAX_ARCHS = 32,
    /* Level 0 is an error of up to half an ULP, and each level doubles it. The last has no end. */
    ERROR_LEVELS = 12,
    MAP_SIDE = 64
};

/* Errors are in ULPs of the output format at the exact value. Positive is away from zero. */
typedef struct arch_result {
    target where;
    /* An architecture has the first, and a set the second. */
    const softmma_instruction *instruction;
    const softmma_arithmetic *arithmetic;
    char label[SOFTMMA_NAME_BYTES + 8]; /* the name of either, with #2 or the like if it is taken */

    softmma_format a, b; /* as it multiplies them */
    softmma_matrix d;
    int64_t correctly_rounded;
    double median_error, p99_error; /* of magnitudes */
    double bias;                    /* the sum of the finite errors over the sum of their ULPs */
    int64_t flushed_inputs, flushed_outputs, overflows;
    input_losses inputs;
    int64_t equal[COMPARE_MAX_ARCHS]; /* outputs with the same bits on each architecture */

    softmma_position worst;
    double worst_error;
    const char *worst_command;

    int64_t histogram[2 * ERROR_LEVELS - 1]; /* level 0 is in the middle */
    uint8_t map[MAP_SIDE][MAP_SIDE];         /* the highest level in each cell */
} arch_result;

typedef struct comparison_request {
    /* Its sizes and batch, A and B as they were given, C, beta, scales, flags and accumulator. */
    softmma_gemm_desc product;
    int scale_block;
    /* Names of formats, or NULL. "fp8" and "bf8" are each architecture's own. */
    const char *type_a, *type_b, *output_type;
    uint32_t conversion; /* the flags for rounding A and B */
    /* With neither, one architecture is taken for each arithmetic that can multiply the formats. */
    const softmma_arch *const *archs;
    int arch_count;
    const arithmetic_set *sets;
    int set_count;
} comparison_request;

typedef struct comparison {
    softmma_gemm_desc product; /* with the formats that the first architecture rounds to */
    axes batch; /* whose matrices are measured together, and drawn one below another */
    bool saturates;
    int map_rows, map_cols;
    int count;
    arch_result *archs;
} comparison;

/* No architecture's figures depend on the others. */
softmma_status compare_archs(session *s, comparison *c, const comparison_request *wanted);

static inline int64_t comparison_outputs(const comparison *c) {
    return c->product.batch * c->product.m * c->product.n;
}

/* A count of outputs as a percentage. */
double comparison_share(const comparison *c, int64_t count);

const arch_result *comparison_worst(const comparison *c);

/* Lines on where its arithmetic is from, unless that is known to be its architecture, and on what
 * its conversions did to the inputs, if they did more than round. `write` prints the user's text.
 */
typedef int text_writer(const char *text, FILE *file);
void comparison_print_notes(FILE *file, const comparison *c, const arch_result *r,
                            text_writer *write);

/* Its instruction's, or "none". */
const char *evidence_of_result(const arch_result *r);

/* The scales that any of the request's architectures and sets has. */
scalings comparison_scalings(const comparison_request *wanted);

/* The sizes and the formats, with `times` between the sizes. */
void comparison_print_title(FILE *file, const comparison *c, const char *times);

void comparison_print(FILE *file, const comparison *c);
void comparison_write_json(FILE *file, const comparison *c);
void comparison_write_html(FILE *file, const comparison *c);

#endif
