/* Counts what a kernel does, over any number of its launches. */
#ifndef SMX_SUMMARY_H
#define SMX_SUMMARY_H

#include "banks.h"

#define SMX_CLASSES(X)                                                                             \
    X(SMX_MATRIX_CLASS, "matrix")                                                                  \
    X(SMX_VECTOR_CLASS, "vector ALU")                                                              \
    X(SMX_SCALAR_CLASS, "scalar ALU")                                                              \
    X(SMX_LDS_CLASS, "LDS")                                                                        \
    X(SMX_VECTOR_MEMORY_CLASS, "vector memory")                                                    \
    X(SMX_SCRATCH_CLASS, "scratch")                                                                \
    X(SMX_SCALAR_MEMORY_CLASS, "scalar memory")                                                    \
    X(SMX_BRANCH_CLASS, "branch")                                                                  \
    X(SMX_BARRIER_CLASS, "barrier")                                                                \
    X(SMX_WAIT_CLASS, "wait")                                                                      \
    X(SMX_OTHER_CLASS, "other")

#define SMX_ENUMERATOR(enumerator, name) enumerator,
typedef enum smx_class { SMX_CLASSES(SMX_ENUMERATOR) SMX_CLASS_COUNT } smx_class;
#undef SMX_ENUMERATOR

const char *smx_class_name(smx_class class);

typedef struct smx_matrix_count {
    const softmma_instruction *instruction;
    softmma_evidence evidence; /* with its modifiers, and the mode that it ran in */
    uint64_t executed;
} smx_matrix_count;

typedef struct smx_bank_count {
    const smx_step *step;
    smx_source_line place;
    smx_bank_rule rule;
    uint64_t accesses; /* an instruction with two addresses makes two */
    smx_conflicts conflicts;
} smx_bank_count;

/* All zeros is an empty one. It must be cleared before the kernel's program is destroyed. */
typedef struct smx_summary {
    uint64_t launches, failures, blocks;
    uint32_t most_dynamic_lds;
    uint64_t executed[SMX_CLASS_COUNT]; /* once for each wave */
    smx_matrix_count *matrices;
    size_t matrix_count;
    smx_bank_count *banks;
    size_t bank_count;
} smx_summary;

/* Does as smx_run(), and adds to the summary. The launch keeps to one thread, so that even the
 * loops in which workgroups contend or wait for each other take the same number of turns. */
bool smx_summary_run(smx_summary *summary, const smx_launch *launch, smx_error *error);

/* After the last launch, leaves one bank count for each line of source and mnemonic, those with
 * most conflicts first. */
void smx_summary_finish(smx_summary *summary);

void smx_summary_clear(smx_summary *summary);

#endif
