#include "matrix.h"

#include "images.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

enum { LAYOUTS = 8, MAX_COMBINATIONS = 2048, OUTPUTS_PER_TRIAL = 1 << 16 };

typedef struct planned {
    trial_function *run;
    trial trial;
} planned;

typedef struct schedule {
    session *session;
    const matrix_plan *plan;
    matrix_row *row;
    rng seeds;
    softmma_op_desc ops[MAX_COMBINATIONS]; /* row->combinations of them */
    planned *trials;
    int64_t count, room;

    /* While trials run */
    pthread_mutex_t lock;                             /* over these, the row and the session */
    int64_t first_mismatch[MODE_SETS][INPUT_CLASSES]; /* the trial that each cell's is from */
    int64_t finished;
    _Atomic softmma_status status;
} schedule;

/* ---- Planning ---- */

static softmma_status add_combination(schedule *s, const softmma_op_desc *desc) {
    mode_set modes = KNOWN_MODES;
    for (int side = TRUSTED; side >= TESTED; side--) {
        softmma_op *op;
        softmma_status status = softmma_op_create(&op, s->plan->pair.contexts[side], desc);
        if (status == SOFTMMA_UNSUPPORTED && s->row->combinations > 0) {
            s->row->parts[modes].skipped++;
            return SOFTMMA_OK;
        }
        ATTEMPT(status);
        modes = modes_of(desc->instruction, softmma_op_evidence(op));
        softmma_op_destroy(op);
    }
    assert(s->row->combinations < MAX_COMBINATIONS);
    s->ops[s->row->combinations++] = *desc;
    s->row->parts[modes].combinations++;
    return SOFTMMA_OK;
}

static softmma_status add_trial(schedule *s, trial_function *run, trial t) {
    if (s->count == s->room) {
        s->room = 2 * s->room + MAX_COMBINATIONS;
        planned *grown = realloc(s->trials, s->room * sizeof *grown);
        if (!grown)
            return REFUSE(s->session, SOFTMMA_NO_MEMORY, "out of memory for the list of trials");
        s->trials = grown;
    }
    t.pair = &s->plan->pair;
    t.seed = rng_bits(&s->seeds);
    s->trials[s->count++] = (planned){run, t};
    return SOFTMMA_OK;
}

static softmma_status add_images(schedule *s, const softmma_op_desc *op, input_class kind,
                                 int64_t cases) {
    int per_image = outputs_per_image(op->instruction);
    do {
        int64_t outputs = cases < OUTPUTS_PER_TRIAL ? cases : OUTPUTS_PER_TRIAL;
        int64_t images = outputs > 0 ? (outputs + per_image - 1) / per_image : 1;
        ATTEMPT(add_trial(s, try_images, (trial){.op = *op, .kind = kind, .images = images}));
        cases -= images * per_image;
    } while (cases > 0);
    return SOFTMMA_OK;
}

static bool meets(const schedule *s, int turn, input_class kind) {
    return !s->plan->quick || turn % INPUT_CLASSES == (int)kind;
}

static softmma_status add_wave(schedule *s, const softmma_instruction *instruction, int wave) {
    int plain = s->row->combinations;
    softmma_op_desc desc = {sizeof desc, instruction, wave};
    do
        ATTEMPT(add_combination(s, &desc));
    while (softmma_op_desc_next(&desc));

    int others = s->row->combinations - plain - 1;
    for (input_class kind = 0; kind < INPUT_CLASSES; kind++) {
        ATTEMPT(add_images(s, &desc, kind, s->plan->cases));
        for (int i = 1; i <= others; i++)
            if (meets(s, i, kind))
                ATTEMPT(add_images(s, &s->ops[plain + i], kind, s->plan->cases / others));
    }
    return SOFTMMA_OK;
}

/* A GEMM or a tile has the usual wave size, and only the modifiers that its types ask for. */
static softmma_op_desc draw_types(schedule *s) {
    for (;;) {
        softmma_op_desc op = s->ops[rng_between(&s->seeds, 0, s->row->combinations - 1)];
        if (op.wave == op.instruction->arch->wave && only_chooses_types(&op)) return op;
    }
}

static softmma_status add_products(schedule *s, const softmma_instruction *instruction) {
    for (input_class kind = 0; kind < INPUT_CLASSES; kind++)
        for (int layout = 0; layout < LAYOUTS; layout++) {
            if (s->plan->quick && layout != (int)kind % LAYOUTS) continue;
            trial t = {.op = draw_types(s), .kind = kind, .layout = layout};
            ATTEMPT(add_trial(s, try_gemm, t));
            if (instruction->blocks == 1 && instruction->has_layout)
                ATTEMPT(add_trial(s, try_fragments, t));
        }
    return SOFTMMA_OK;
}

/* ---- Running ---- */

static void record(schedule *s, int64_t number, const outcome *out) {
    const trial *t = &s->trials[number].trial;
    mode_set modes = modes_of(t->op.instruction, out->evidence);
    outcome *cell = &s->row->parts[modes].cells[t->kind];
    int64_t *first = &s->first_mismatch[modes][t->kind];
    if (out->mismatches && (!cell->mismatches || number < *first)) {
        cell->first = out->first;
        *first = number;
    }
    cell->outputs += out->outputs;
    cell->mismatches += out->mismatches;
    s->finished++;
    s->status = session_poll(s->session, (double)s->finished / (double)s->count);
}

static void run_trial(void *argument, int64_t number) {
    schedule *s = argument;
    if (s->status != SOFTMMA_OK) return;
    session own = {0};
    trial t = s->trials[number].trial;
    t.session = &own;
    outcome out = {0};
    softmma_status status = s->trials[number].run(&t, &out);
    session_end(&own);

    pthread_mutex_lock(&s->lock);
    if (s->status == SOFTMMA_OK && status != SOFTMMA_OK)
        s->status = REFUSE(s->session, status, "%s", session_error(&own));
    if (s->status == SOFTMMA_OK) record(s, number, &out);
    pthread_mutex_unlock(&s->lock);
}

static softmma_status plan_and_run(schedule *s, const softmma_instruction *instruction) {
    for (int wave = 32; wave <= 64; wave *= 2)
        if (instruction->waves & wave) ATTEMPT(add_wave(s, instruction, wave));
    ATTEMPT(add_products(s, instruction));
    session_parallel(s->session, run_trial, s, s->count);
    ATTEMPT(s->status);
    for (mode_set modes = 0; modes < MODE_SETS; modes++)
        for (int kind = 0; kind < INPUT_CLASSES; kind++)
            ATTEMPT(mismatch_shrink(&s->plan->pair, &s->row->parts[modes].cells[kind].first));
    return SOFTMMA_OK;
}

softmma_status matrix_run(session *s, const matrix_plan *plan,
                          const softmma_instruction *instruction, matrix_row *row) {
    *row = (matrix_row){0};
    schedule work = {.session = s,
                     .plan = plan,
                     .row = row,
                     .seeds = {instruction_seed(plan->seed, instruction)},
                     .lock = PTHREAD_MUTEX_INITIALIZER};
    softmma_status status = plan_and_run(&work, instruction);
    free(work.trials);
    return status;
}
