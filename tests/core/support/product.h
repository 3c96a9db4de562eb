/* A seeded GEMM with all its matrices, and its chains worked out an instruction at a time. */
#ifndef SOFTMMA_TEST_PRODUCT_H
#define SOFTMMA_TEST_PRODUCT_H

#include "grid.h"

typedef struct product {
    softmma_gemm_desc desc;
    softmma_op_desc op; /* the instruction, with the modifiers that give it desc's formats */
    grid a, b, c, d, index, scale_a, scale_b;
} product;

/* One of the pairs of formats that the instruction takes, and perhaps its saturation. */
softmma_op_desc draw_formats(rng *r, const softmma_instruction *instruction);

/* Whether the instruction's inputs' format can stand in for its accumulator's. */
bool can_narrow(const softmma_instruction *instruction);

typedef struct product_plan {
    softmma_op_desc op;
    int64_t m, n, k, batch;
    input_class kind;
    int styles;                       /* each matrix draws a grid_style below this; or 0 */
    softmma_format accumulator, c, d; /* by default the instruction's, and the accumulator's */
} product_plan;

/* `desc` names the instruction and is ready to run. */
product product_new(rng *r, product_plan plan);

/* One row-major product of ordinary values, with no modifiers. */
product product_plain(const char *arch, const char *name, int m, int n, int k);

/* Every chain, from +0 or from C as desc's flags say. */
grid product_chains(const product *p);

#endif
