/* One output of one instruction, with the values that feed it: a line of a vector file. */
#ifndef SOFTMMA_CASE_H
#define SOFTMMA_CASE_H

#include <softmma/op.h>
#include <stdbool.h>

enum { VECTOR_MAX_K = 128, VECTOR_MAX_SCALES = VECTOR_MAX_K / 16 };

typedef struct vector_case {
    uint64_t a[VECTOR_MAX_K], b[VECTOR_MAX_K], c, d;
    bool any_nan;   /* d is `nan`, not a bit pattern */
    bool has_index; /* only a sparse instruction's case may */
    uint64_t index[VECTOR_MAX_K / 2];
    /* Only for a scaled instruction. They are read as 1.0 where a file has none. */
    uint64_t scale_a[VECTOR_MAX_SCALES], scale_b[VECTOR_MAX_SCALES];
} vector_case;

/* The scales of each factor in a case, and the bits of one that is 1.0. */
static inline int scales_of(const softmma_instruction *instruction) {
    return instruction->scale ? instruction->k / instruction->scale_block : 0;
}
static inline uint64_t scale_one_of(const softmma_instruction *instruction) {
    return softmma_encode(instruction->scale, 1, 0);
}

/* The case as an argument of softmma_op_dots or softmma_op_trace, which then writes `result`. */
static inline softmma_dots vector_case_dots(const vector_case *one, uint64_t *result) {
    return (softmma_dots){.size = sizeof(softmma_dots),
                          .count = 1,
                          .a = one->a,
                          .b = one->b,
                          .c = &one->c,
                          .d = result,
                          .index = one->has_index ? one->index : NULL,
                          .scale_a = one->scale_a,
                          .scale_b = one->scale_b};
}

#endif
