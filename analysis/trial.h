/* The tests of a D that no candidate reproduces. Each compares it with the controls. */
#ifndef SOFTMMA_TRIAL_H
#define SOFTMMA_TRIAL_H

#include "controls.h"
#include "outliers.h"
#include "patterns.h"

typedef struct trial {
    session *session;
    const search *search;
    const reading *inputs; /* the likeliest */
    truth truth;
    window window;
    residual residual;
    bool is_fine; /* no output is beyond a wide accumulator's rounding */

    control *controls;
    control_outputs control_outputs; /* on the window, once a test has needed them */
    term_sums scratch;
    pattern excused; /* one that D has, but so has a control */
} trial;

softmma_status trial_open(session *s, trial *t, const search *x);

/* The pattern with the most evidence among those that rounding does not give, and what it leaves.
 * If there is none, the pattern has no evidence. */
softmma_status test_patterns(trial *t, pattern *found, residual *left);

/* Outputs that err far more than the rest, where no control does. */
softmma_status test_outliers(trial *t, outliers *found);

/* Whether the errors of different rows go together as no control's do. Any wrong values of A or B
 * have that effect, unless they are spread over far more k than there are outputs. */
softmma_status test_coherence(trial *t, const residual *r, bool *fails);

/* The highest levels of the controls that shrink or grow not much more than `r`. */
typedef struct ceiling {
    double level, level_with_factor;
} ceiling;

softmma_status find_ceiling(trial *t, const residual *r, ceiling *found);

/* Whether a level of D's is too far above that of a control. */
bool is_far_above(const trial *t, double level, double control_level);

/* Whether the errors are far larger than any control's, as they are or with a factor. */
softmma_status test_size(trial *t, const residual *r, bool *fails);

/* For a product whose rows are all alike, and its columns, as when every input is 1: whether the
 * error is like no control's. */
softmma_status test_constant(trial *t, bool *fails);

#endif
