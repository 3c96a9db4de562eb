/* The test matrix, over any two backends. For one instruction it crosses every class of input
 * with every wave size and combination of modifiers, on register images, and with every layout
 * of A, B and D in memory, through GEMM and through fragments. */
#ifndef SOFTMMA_TEST_MATRIX_H
#define SOFTMMA_TEST_MATRIX_H

#include "trial.h"

typedef struct matrix_plan {
    backends pair;
    uint64_t seed;
    /* The least outputs for each wave size and class with no modifier set. The combinations of
     * modifiers share as many again, and each gets an image at least. */
    int64_t cases;
    bool quick; /* each combination of modifiers, and each layout, meets one class only */
} matrix_plan;

typedef struct matrix_part {
    outcome cells[INPUT_CLASSES]; /* the first mismatch of each is shrunk */
    int combinations;             /* of wave size and modifiers, that ran */
    int skipped;                  /* those that a backend does not support */
} matrix_part;

typedef struct matrix_row {
    matrix_part parts[MODE_SETS];
    int combinations; /* of both parts */
} matrix_row;

/* Mismatches are no failure. The row depends on the seed, and never on the threads. Trials run on
 * the session's threads, any of which may call its progress function, one at a time. */
softmma_status matrix_run(session *s, const matrix_plan *plan,
                          const softmma_instruction *instruction, matrix_row *row);

#endif
