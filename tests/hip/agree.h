/* The test matrix as an assertion. */
#ifndef SOFTMMA_TEST_AGREE_H
#define SOFTMMA_TEST_AGREE_H

#include "analysis/validation/matrix.h"
#include "harness.h"

#include <stdio.h>

/* Against the reference. Trials run side by side, so each has one thread. */
static inline matrix_plan quick_plan(softmma_backend backend) {
    return (matrix_plan){
        {{test_context(backend, NULL, 1), test_context(SOFTMMA_BACKEND_REFERENCE, NULL, 1)}},
        .seed = 1,
        .cases = 1,
        .quick = true};
}

static inline void expect_agreement(const matrix_plan *plan,
                                    const softmma_instruction *instruction) {
    matrix_row row;
    const char *arch = instruction->arch->name;
    session s = {0};
    EXPECT(matrix_run(&s, plan, instruction, &row) == SOFTMMA_OK, "%s on %s did not run: %s",
           instruction->name, arch, session_error(&s));
    for (input_class kind = 0; kind < INPUT_CLASSES; kind++) {
        EXPECT(row.parts[KNOWN_MODES].cells[kind].outputs >= plan->cases,
               "%s on %s has too few outputs", instruction->name, arch);
        for (mode_set modes = 0; modes < MODE_SETS; modes++) {
            const outcome *cell = &row.parts[modes].cells[kind];
            EXPECT(!cell->mismatches, "%s on %s, seed %d, class %s: %s", instruction->name, arch,
                   (int)plan->seed, input_class_name(kind), cell->first.where);
        }
    }
}

#endif
