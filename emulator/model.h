/* The arithmetic of one output. An instruction is a chain of steps: each takes the next group
 * of products and the running value c, and returns a new c in the format of D. */
#ifndef SMM_MODEL_H
#define SMM_MODEL_H

#include "format.h"

enum {
    SMM_MAX_K = 128,    /* of an instruction */
    SMM_MAX_GROUP = 32, /* products in a floating step */
    SMM_SCALE_BLOCK = SOFTMMA_SCALE_BLOCK,
    SMM_SCALE_ONE = SOFTMMA_SCALE_ONE
};

/* One for each step function in models/. The vector kernels dispatch on it too. */
typedef enum smm_rule {
    SMM_RULE_INTEGER,
    SMM_RULE_FMA,
    SMM_RULE_CDNA1,
    SMM_RULE_CDNA2,
    SMM_RULE_CDNA3,
    SMM_RULE_RDNA3,
    SMM_RULE_RDNA4,
    SMM_RULE_NVIDIA,
    SMM_RULE_NVIDIA_WIDENED
} smm_rule;

typedef struct smm_step smm_step;

typedef struct smm_model {
    const char *name;
    smm_rule rule;
    uint64_t (*step)(const smm_step *step);
    int group;           /* products in a step; an instruction with fewer takes one short step */
    bool nan_bits_known; /* where the arithmetic is measured */
    bool eight_bit;      /* CDNA3, RDNA4: the variant for 8-bit and narrower inputs */
    bool keeps_payloads; /* FMA: a NaN operand is passed on */
    int kept_bits;       /* NVIDIA: below the largest exponent */
    int result_bits;     /* NVIDIA: fraction bits of an f32 result */
    int floor_f32, floor_f16; /* NVIDIA: the least that the largest exponent counts as */
} smm_model;

extern const smm_model smm_integer_2, smm_integer_4, smm_integer_8, smm_integer_16, smm_integer_64;
extern const smm_model smm_fma_amd, smm_fma_nvidia;
extern const smm_model smm_cdna1_2, smm_cdna1_4;
extern const smm_model smm_cdna2_2, smm_cdna2_4;
extern const smm_model smm_cdna3, smm_cdna3_xf32, smm_cdna3_fp8;
extern const smm_model smm_rdna3;
extern const smm_model smm_rdna4, smm_rdna4_fp8;
extern const smm_model smm_ampere, smm_ampere_tf32, smm_ada_fp8;
extern const smm_model smm_hopper, smm_hopper_tf32, smm_hopper_fp8;

/* Everything that an output depends on, besides its operands. */
typedef struct smm_arithmetic {
    const smm_model *model;
    softmma_format a, b, d;
    int products;  /* of one instruction: K, or K/2 if it is sparse */
    bool saturate; /* CLAMP or FP16_OVFL */
} smm_arithmetic;

/* Bit patterns. For a sparse instruction, b holds the values that the indices select. */
typedef struct smm_factors {
    const uint64_t *a, *b;
    const uint64_t *scale_a, *scale_b; /* one for each SMM_SCALE_BLOCK products, or NULL */
} smm_factors;

typedef struct smm_trace {
    softmma_observer *observer;
    void *user;
} smm_trace;

/* An event that concerns no one product. */
softmma_event smm_event(softmma_stage stage, const char *subject, const char *rule,
                        smm_number before, smm_number after);

/* One output of one instruction. `trace` may be NULL. */
uint64_t smm_dot(const smm_arithmetic *arithmetic, const smm_factors *factors, uint64_t c,
                 const smm_trace *trace);

#endif
