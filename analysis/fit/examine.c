#include "examine.h"

#include "fit.h"
#include "probes.h"

enum {
    LEAST_PROBES = 1024,   /* for a fit that is worth refuting */
    CHALLENGES = 8,        /* inputs in a round, for each probe */
    MOST_FITTED = 1 << 16, /* so many leave nothing to refute, and take much memory */
    ROUNDS = 6,
    ENOUGH = 16 /* refutations, which end a round */
};

typedef struct examiner {
    session *s;
    const examination *job;
    rng r;
    fit_input kept;
    vector_case *batch;
} examiner;

static softmma_status keep(examiner *e, int place) {
    e->job->keep(e->job->user, &e->batch[place], place);
    if (e->job->probes < LEAST_PROBES || e->kept.cases == MOST_FITTED) return SOFTMMA_OK;
    return fit_input_add(e->s, &e->kept, &e->batch[place], 0);
}

static softmma_status ask_probes(examiner *e) {
    for (int64_t left = e->job->probes; left > 0; left -= EXAMINE_BATCH) {
        int count = (int)least(left, EXAMINE_BATCH);
        for (int i = 0; i < count; i++)
            probe_draw(&e->r, &e->job->shape, &e->batch[i]);
        ATTEMPT(e->job->ask(e->job->user, e->batch, count));
        for (int i = 0; i < count; i++)
            ATTEMPT(keep(e, i));
    }
    return SOFTMMA_OK;
}

static softmma_status challenge(examiner *e, const softmma_arithmetic *x, int *refutations) {
    const softmma_arithmetic *shape = &e->job->shape;
    *refutations = 0;
    for (int64_t left = CHALLENGES * e->job->probes; left > 0 && *refutations < ENOUGH;
         left -= EXAMINE_BATCH) {
        for (int i = 0; i < EXAMINE_BATCH; i++)
            if (i % 4)
                class_draw(&e->r, shape, i % INPUT_CLASSES, &e->batch[i]);
            else
                probe_draw(&e->r, shape, &e->batch[i]);
        ATTEMPT(e->job->ask(e->job->user, e->batch, EXAMINE_BATCH));
        for (int i = 0; i < EXAMINE_BATCH; i++) {
            uint64_t result;
            if (fit_library_result(x, shape, &e->batch[i], &result) && result == e->batch[i].d)
                continue;
            ATTEMPT(keep(e, i));
            ++*refutations;
        }
    }
    return SOFTMMA_OK;
}

softmma_status examine(session *s, const examination *job) {
    examiner e = {.s = s, .job = job, .r = {job->seed}};
    ALLOCATE(s, e.batch, EXAMINE_BATCH);
    ATTEMPT(fit_input_begin_shape(s, &e.kept, &job->shape));
    ATTEMPT(ask_probes(&e));
    if (!e.kept.cases || e.kept.cases == MOST_FITTED) return SOFTMMA_OK;
    for (int round = 0, refutations = 1; round < ROUNDS && refutations; round++) {
        fit_result result;
        ATTEMPT(fit_run(s, &e.kept, FIT_BRIEF, &result));
        if (result.misses) break;
        ATTEMPT(challenge(&e, &result.pools->x, &refutations));
    }
    return SOFTMMA_OK;
}
