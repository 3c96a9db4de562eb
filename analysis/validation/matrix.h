/* The test matrix, over any two backends. For one instruction it crosses every class of input
 * with every wave size and combination of modifiers, on register images, and with every layout
 * of A, B and D in memory, through GEMM and through fragments. */
#ifndef SOFTMMA_TEST_MATRIX_H
#define SOFTMMA_TEST_MATRIX_H

#include "trial.h"

#include <softmma/gemm.h>

typedef struct matrix_plan {
    backends pair;
    uint64_t seed;
    /* The least outputs for each wave size and class with no modifier set. The combinations of
     * modifiers share as many again, and each gets an image at least. */
    int64_t cases;
    bool quick;  /* each combination of modifiers, and each layout, meets one class only */
    int threads; /* 0 leaves it to OpenMP */
    softmma_progress *progress; /* or NULL; it cannot cancel */
    void *progress_user;
} matrix_plan;

typedef struct matrix_row {
    outcome cells[INPUT_CLASSES]; /* the first mismatch of each is shrunk */
    int combinations;             /* of wave size and modifiers, that ran */
    int skipped;                  /* those that a backend does not support */
} matrix_row;

/* Mismatches are no failure. The row depends on the seed, and never on the threads. */
exit_status matrix_run(const matrix_plan *plan, const softmma_instruction *instruction,
                       matrix_row *row);

#endif
