/* One output, step by step. */
#ifndef SOFTMMA_EXPLAIN_H
#define SOFTMMA_EXPLAIN_H

#include "exact.h"
#include "json.h"

enum { EXPLAIN_MAX_K = 1 << 20, EXPLAIN_DEFAULT_STEPS = 8 };

typedef struct explained_event {
    softmma_event event;
    double error; /* what it adds to the result's */
} explained_event;

typedef struct explanation {
    const softmma_instruction *instruction; /* NULL if an arithmetic was given */
    const char *arithmetic;                 /* its name */
    softmma_evidence evidence;              /* 0 if it was given */
    axes batch;
    softmma_position at; /* its row is -1 for a vector case */
    softmma_format format;
    uint64_t result;
    exact_value exact;
    const uint64_t *expected; /* or NULL: what a vector file holds */

    /* A step runs from its SOFTMMA_STAGE_STEP to the next, or to a SOFTMMA_STAGE_COMBINE. */
    explained_event *events;
    int64_t event_count, step_count;
} explanation;

/* If the product's D has no format, it is the accumulator's. The position's batch must exist. */
softmma_status explain_output(session *s, explanation *e, const softmma_gemm_desc *product,
                              softmma_position at);

/* `dots` holds one case. */
softmma_status explain_case(session *s, explanation *e, const softmma_op_desc *op,
                            const softmma_dots *dots);

double double_of(softmma_value x);

/* Shows in full the `steps` steps with the largest errors, or every one if that is 0. */
softmma_status explanation_print(session *s, FILE *file, const explanation *e, int64_t steps);
void explanation_write_json(FILE *file, const explanation *e);

#endif
