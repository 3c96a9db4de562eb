#include "matrix.h"

#include "images.h"

#include <assert.h>
#include <stdlib.h>

#ifdef _OPENMP
#include <omp.h>
#endif

enum { LAYOUTS = 8, MAX_COMBINATIONS = 2048, OUTPUTS_PER_TRIAL = 1 << 16 };

typedef struct planned {
    trial_function *run;
    trial trial;
} planned;

typedef struct schedule {
    const matrix_plan *plan;
    matrix_row *row;
    rng seeds;
    softmma_op_desc ops[MAX_COMBINATIONS]; /* row->combinations of them */
    planned *trials;
    int64_t count, room;

    /* While trials run */
    int64_t first_mismatch[INPUT_CLASSES]; /* the trial that each cell's is from */
    int64_t finished;
    _Atomic exit_status status;
} schedule;

/* ---- Planning ---- */

static exit_status add_combination(schedule *s, const softmma_op_desc *desc) {
    for (int side = 0; side < SIDES; side++) {
        softmma_op *op;
        softmma_status status = softmma_op_create(&op, s->plan->pair.contexts[side], desc);
        if (status == SOFTMMA_UNSUPPORTED && s->row->combinations > 0) {
            s->row->skipped++;
            return EXIT_OK;
        }
        TRY(checked(status));
        softmma_op_destroy(op);
    }
    assert(s->row->combinations < MAX_COMBINATIONS);
    s->ops[s->row->combinations++] = *desc;
    return EXIT_OK;
}

static exit_status add_trial(schedule *s, trial_function *run, trial t) {
    if (s->count == s->room) {
        s->room = 2 * s->room + MAX_COMBINATIONS;
        planned *grown = realloc(s->trials, s->room * sizeof *grown);
        if (!grown) return NO_MEMORY("the list of trials");
        s->trials = grown;
    }
    t.pair = &s->plan->pair;
    t.seed = rng_bits(&s->seeds);
    s->trials[s->count++] = (planned){run, t};
    return EXIT_OK;
}

static exit_status add_images(schedule *s, const softmma_op_desc *op, input_class kind,
                              int64_t cases) {
    int per_image = outputs_per_image(op->instruction);
    do {
        int64_t outputs = cases < OUTPUTS_PER_TRIAL ? cases : OUTPUTS_PER_TRIAL;
        int64_t images = outputs > 0 ? (outputs + per_image - 1) / per_image : 1;
        TRY(add_trial(s, try_images, (trial){.op = *op, .kind = kind, .images = images}));
        cases -= images * per_image;
    } while (cases > 0);
    return EXIT_OK;
}

static bool meets(const schedule *s, int turn, input_class kind) {
    return !s->plan->quick || turn % INPUT_CLASSES == (int)kind;
}

static exit_status add_wave(schedule *s, const softmma_instruction *instruction, int wave) {
    int plain = s->row->combinations;
    softmma_op_desc desc = {sizeof desc, instruction, wave};
    do
        TRY(add_combination(s, &desc));
    while (softmma_op_desc_next(&desc));

    int others = s->row->combinations - plain - 1;
    for (input_class kind = 0; kind < INPUT_CLASSES; kind++) {
        TRY(add_images(s, &desc, kind, s->plan->cases));
        for (int i = 1; i <= others; i++)
            if (meets(s, i, kind))
                TRY(add_images(s, &s->ops[plain + i], kind, s->plan->cases / others));
    }
    return EXIT_OK;
}

/* A GEMM or a tile has the usual wave size, and only the modifiers that its types ask for. */
static softmma_op_desc draw_types(schedule *s) {
    for (;;) {
        softmma_op_desc op = s->ops[rng_between(&s->seeds, 0, s->row->combinations - 1)];
        if (op.wave == op.instruction->arch->wave && only_chooses_types(&op)) return op;
    }
}

static exit_status add_products(schedule *s, const softmma_instruction *instruction) {
    for (input_class kind = 0; kind < INPUT_CLASSES; kind++)
        for (int layout = 0; layout < LAYOUTS; layout++) {
            if (s->plan->quick && layout != (int)kind % LAYOUTS) continue;
            trial t = {.op = draw_types(s), .kind = kind, .layout = layout};
            TRY(add_trial(s, try_gemm, t));
            if (instruction->blocks == 1) TRY(add_trial(s, try_fragments, t));
        }
    return EXIT_OK;
}

/* ---- Running ---- */

static void record(schedule *s, int64_t number, const outcome *out) {
    input_class kind = s->trials[number].trial.kind;
    outcome *cell = &s->row->cells[kind];
    if (out->mismatches && (!cell->mismatches || number < s->first_mismatch[kind])) {
        cell->first = out->first;
        s->first_mismatch[kind] = number;
    }
    cell->outputs += out->outputs;
    cell->mismatches += out->mismatches;
    s->finished++;
    if (s->plan->progress)
        s->plan->progress(s->plan->progress_user, (double)s->finished / (double)s->count);
}

static void run_trial(schedule *s, int64_t number) {
    if (s->status != EXIT_OK) return;
    outcome out = {0};
    exit_status status = s->trials[number].run(&s->trials[number].trial, &out);
    if (status != EXIT_OK) s->status = status;
#pragma omp critical
    record(s, number, &out);
}

/* The first runs alone, so that a GPU which cannot start says so once. */
static exit_status run_trials(schedule *s) {
    run_trial(s, 0);
#pragma omp parallel for schedule(dynamic)                                                         \
    num_threads(s->plan->threads ? s->plan->threads : omp_get_max_threads())
    for (int64_t number = 1; number < s->count; number++)
        run_trial(s, number);
    return s->status;
}

static exit_status plan_and_run(schedule *s, const softmma_instruction *instruction) {
    for (int wave = 32; wave <= 64; wave *= 2)
        if (instruction->waves & wave) TRY(add_wave(s, instruction, wave));
    TRY(add_products(s, instruction));
    TRY(run_trials(s));
    for (int kind = 0; kind < INPUT_CLASSES; kind++)
        TRY(mismatch_shrink(&s->plan->pair, &s->row->cells[kind].first));
    return EXIT_OK;
}

exit_status matrix_run(const matrix_plan *plan, const softmma_instruction *instruction,
                       matrix_row *row) {
    *row = (matrix_row){0};
    schedule s = {plan, row, {instruction_seed(plan->seed, instruction)}};
    exit_status status = plan_and_run(&s, instruction);
    free(s.trials);
    return status;
}
