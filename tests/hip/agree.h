/* The test matrix as an assertion. */
#ifndef SOFTMMA_TEST_AGREE_H
#define SOFTMMA_TEST_AGREE_H

#include "analysis/validation/matrix.h"
#include "harness.h"

/* Against the reference. */
static inline matrix_plan quick_plan(softmma_backend backend) {
    return (matrix_plan){
        {{test_context(backend, NULL, 0), test_context(SOFTMMA_BACKEND_REFERENCE, NULL, 0)}},
        .seed = 1,
        .cases = 1,
        .quick = true};
}

static inline void expect_agreement(const matrix_plan *plan,
                                    const softmma_instruction *instruction) {
    matrix_row row;
    const char *arch = instruction->arch->name;
    EXPECT(matrix_run(plan, instruction, &row) == EXIT_OK, "%s on %s did not run",
           instruction->name, arch);
    for (input_class kind = 0; kind < INPUT_CLASSES; kind++) {
        const outcome *cell = &row.cells[kind];
        EXPECT(cell->outputs >= plan->cases, "%s on %s has too few outputs", instruction->name,
               arch);
        EXPECT(!cell->mismatches, "%s on %s, seed %d, class %s: %s", instruction->name, arch,
               (int)plan->seed, input_class_name(kind), cell->first.where);
    }
}

#endif
