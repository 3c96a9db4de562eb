/* The arithmetic of one output. Here a softmma_arithmetic is always checked, and has its defaults
 * filled in. */
#ifndef SMM_ARITHMETIC_H
#define SMM_ARITHMETIC_H

#include "format.h"

enum {
    SMM_MAX_K = 128,    /* of an instruction */
    SMM_MAX_GROUP = 64, /* products in a step */
    SMM_MAX_PARTS = 8,
    SMM_LEAST_SCALE_BLOCK = 16,
    SMM_MAX_SCALES = SMM_MAX_K / SMM_LEAST_SCALE_BLOCK,
    SMM_LEAST_UNIT = -400 /* finer than any grid that a term asks for */
};

/* Fills in the fields whose default is not zero. */
void smm_arithmetic_complete(softmma_arithmetic *x);

/* Makes an instruction take this many products. If they are fewer than a step's, it is one short
 * step, with as many parts as they fill. */
void smm_arithmetic_set_products(softmma_arithmetic *x, int products);

/* Whether they differ in their names at most. */
bool smm_same_arithmetic(const softmma_arithmetic *x, const softmma_arithmetic *y);

/* The place in its instruction of the `i`th product that the steps take. */
static inline int smm_product_taken(const softmma_arithmetic *x, int i) {
    int step = i / x->group, at = i % x->group, part = x->group / smm_max(x->parts, 1);
    if (x->interleaved) at = at % part * x->parts + at / part;
    if (!x->deal) return step * x->group + at;
    return (at / x->deal * (x->products / x->group) + step) * x->deal + at % x->deal;
}

/* The exponent of a format's subnormals and of its least normal values. */
static inline int smm_least_exponent(softmma_format format) {
    return 1 - smm_formats[format].info.bias;
}

static inline uint64_t smm_scale_one(const softmma_arithmetic *x) {
    return smm_encode(x->scale, smm_from_units(1, 0), 0);
}

/* The scales of each factor in one instruction. */
static inline int smm_scale_count(const softmma_arithmetic *x) {
    return x->scale ? x->products / x->scale_block : 0;
}

/* Bit patterns. For a sparse instruction, b holds the values that the indices select. */
typedef struct smm_factors {
    const uint64_t *a, *b;
    const uint64_t *scale_a, *scale_b; /* read only if the arithmetic has scales */
} smm_factors;

typedef struct smm_trace {
    softmma_observer *observer;
    void *user;
} smm_trace;

/* An event that concerns no one product. */
softmma_event smm_event(softmma_stage stage, const char *subject, const char *rule,
                        smm_number before, smm_number after);

/* One output of one instruction. `trace` may be NULL. */
uint64_t smm_dot(const softmma_arithmetic *arithmetic, const smm_factors *factors, uint64_t c,
                 const smm_trace *trace);

#endif
