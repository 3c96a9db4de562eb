/* A trial gives the same seeded inputs to two backends and compares what they make of them. */
#ifndef SOFTMMA_TRIAL_H
#define SOFTMMA_TRIAL_H

#include "analysis/case.h"
#include "analysis/inputs.h"
#include "analysis/session.h"

enum { TESTED, TRUSTED, SIDES };
enum { OPERANDS = SOFTMMA_SCALE_B + 1 };

/* What surrounds every output, and fills the gaps of every matrix: a NaN or a huge value. */
enum { GUARD = 0x7f, GUARD_BYTES = 256 };

typedef struct backends {
    const softmma_context *contexts[SIDES];
} backends;

/* NULL, or why a backend cannot run the instruction at all. The text is softmma_last_error's. */
const char *why_unsupported(const backends *pair, const softmma_instruction *instruction);

/* Whether any NaN matches any other: so it is for a GPU whose NaN bits we do not know. */
bool nans_are_alike(const backends *pair, const softmma_instruction *instruction);

bool results_agree(const backends *pair, const softmma_instruction *instruction,
                   softmma_format format, const uint64_t results[SIDES]);

bool guard_is_whole(const void *memory, size_t bytes);

/* An instruction's evidence does not cover a mode whose effect is assumed, such as FP16_OVFL on
 * CDNA, so those are counted apart. */
typedef enum mode_set { KNOWN_MODES, ASSUMED_MODES, MODE_SETS } mode_set;

/* `evidence` is that of an op or a product of the instruction. */
static inline mode_set modes_of(const softmma_instruction *instruction, softmma_evidence evidence) {
    return evidence == instruction->evidence ? KNOWN_MODES : ASSUMED_MODES;
}

static inline softmma_evidence evidence_in(const softmma_instruction *instruction, mode_set modes) {
    return modes == KNOWN_MODES ? instruction->evidence : SOFTMMA_ASSUMED;
}

typedef struct trial {
    session *session; /* holds its memory, and says why it failed */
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
    softmma_evidence evidence; /* of what a trial ran, which a mode may have lowered */
} outcome;

/* Counts a mismatch. If it is the first, describes it and returns true. */
bool outcome_note(outcome *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Each adds to an outcome that starts as zeros. */
typedef softmma_status trial_function(const trial *t, outcome *out);
trial_function try_images, try_gemm, try_fragments;

/* Gives position k of the row or column of `operand` that feeds some output. */
typedef uint64_t operand_reader(const void *source, softmma_operand operand, int k);

/* Fills in all of a case but c and d. */
void case_gather(vector_case *one, const softmma_instruction *instruction, operand_reader *read,
                 const void *source);

/* Runs m's case alone on both backends, and puts their results in it. */
softmma_status mismatch_rerun(const backends *pair, mismatch *m, bool *differ);

/* Clears whatever the mismatch does not need: modifiers, products, then single bits. */
softmma_status mismatch_shrink(const backends *pair, mismatch *m);

#endif
