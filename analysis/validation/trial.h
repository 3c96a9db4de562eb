/* A trial gives the same seeded inputs to two backends and compares what they make of them. */
#ifndef SOFTMMA_TRIAL_H
#define SOFTMMA_TRIAL_H

#include "analysis/inputs.h"
#include "support/vectors.h"

enum { TESTED, TRUSTED, SIDES };
enum { OPERANDS = SOFTMMA_SCALE_B + 1 };

/* What surrounds every output, and fills the gaps of every matrix: a NaN or a huge value. */
enum { GUARD = 0x7f, GUARD_BYTES = 256 };

typedef struct backends {
    const softmma_context *contexts[SIDES];
} backends;

/* Whether any NaN matches any other: so it is for a GPU whose NaN bits we do not know. */
bool nans_are_alike(const backends *pair, const softmma_instruction *instruction);

bool results_agree(const backends *pair, const softmma_instruction *instruction,
                   softmma_format format, const uint64_t results[SIDES]);

bool guard_is_whole(const void *memory, size_t bytes);

typedef struct trial {
    const backends *pair;
    softmma_op_desc op;
    input_class kind;
    uint64_t seed;
    int64_t images; /* of a trial of register images */
    int layout;     /* of the others: bits 0, 1 and 2 make A, B and D column major */
} trial;

/* A seed that depends on `seed` and the instruction alone, so that a run narrowed to one
 * instruction meets the inputs that the whole run met. */
uint64_t instruction_seed(uint64_t seed, const softmma_instruction *instruction);

/* Whether the op's modifiers do no more than choose formats and saturation, as a GEMM's can. */
bool only_chooses_types(const softmma_op_desc *op);

/* Two rising places of a sparse group, the first in bits 1:0 and the second in bits 3:2. */
uint32_t draw_index_pair(rng *r);

enum { WHERE_BYTES = 512 };

typedef struct mismatch {
    char where[WHERE_BYTES];
    bool has_case; /* false if no one instruction's result is to blame */
    bool shrunk;
    softmma_op_desc op;
    vector_case one; /* its d is the tested backend's */
    uint64_t trusted_d;
} mismatch;

typedef struct outcome {
    int64_t outputs, mismatches;
    mismatch first;
} outcome;

/* Counts a mismatch. If it is the first, describes it and returns true. */
bool outcome_note(outcome *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Each adds to an outcome that starts as zeros. */
typedef exit_status trial_function(const trial *t, outcome *out);
trial_function try_images, try_gemm, try_fragments;

/* Gives position k of the row or column of `operand` that feeds some output. */
typedef uint64_t operand_reader(const void *source, softmma_operand operand, int k);

/* Fills in all of a case but c and d. */
void case_gather(vector_case *one, const softmma_instruction *instruction, operand_reader *read,
                 const void *source);

/* Runs m's case alone on both backends, and puts their results in it. */
exit_status mismatch_rerun(const backends *pair, mismatch *m, bool *differ);

/* Clears whatever the mismatch does not need: modifiers, products, then single bits. */
exit_status mismatch_shrink(const backends *pair, mismatch *m);

#endif
