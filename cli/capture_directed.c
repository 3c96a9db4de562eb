#include "capture_directed.h"

#include "analysis/fit/examine.h"

#include <string.h>

enum { BATCH = EXAMINE_BATCH };

typedef struct batch {
    const trial *t;
    softmma_op *ops[SIDES];
    directed_visitor *visit;
    void *user;
    rng places; /* of sparse values */

    vector_case cases[BATCH];
    uint64_t a[BATCH * VECTOR_MAX_K], b[BATCH * VECTOR_MAX_K], index[BATCH * VECTOR_MAX_K / 2];
    uint64_t scale_a[BATCH * VECTOR_MAX_SCALES], scale_b[BATCH * VECTOR_MAX_SCALES];
    uint64_t c[BATCH], d[SIDES][BATCH];
} batch;

/* Moves each pair of stored products to two places of its four k. */
static void spread(vector_case *one, int k, rng *r) {
    vector_case stored = *one;
    memset(one->a, 0, sizeof one->a);
    memset(one->b, 0, sizeof one->b);
    one->has_index = true;
    for (int s = 0; s < k / 2; s += 2) {
        uint32_t pair = draw_index_pair(r);
        for (int i = s; i < s + 2; i++, pair >>= 2) {
            one->index[i] = pair & 3;
            one->a[2 * s + one->index[i]] = stored.a[i];
            one->b[2 * s + one->index[i]] = stored.b[i];
        }
    }
}

static void fill_batch(batch *all, const vector_case *stored, int count) {
    const softmma_instruction *x = all->t->op.instruction;
    size_t k = x->k, scales = scales_of(x), word = sizeof(uint64_t);
    for (int i = 0; i < count; i++) {
        vector_case *one = &all->cases[i];
        *one = stored[i];
        if (x->modifiers & SOFTMMA_HAS_INDEX) spread(one, x->k, &all->places);
        memcpy(all->a + i * k, one->a, k * word);
        memcpy(all->b + i * k, one->b, k * word);
        memcpy(all->index + i * (k / 2), one->index, k / 2 * word);
        memcpy(all->scale_a + i * scales, one->scale_a, scales * word);
        memcpy(all->scale_b + i * scales, one->scale_b, scales * word);
        all->c[i] = one->c;
    }
}

static softmma_status ask(void *user, vector_case *cases, int count) {
    batch *all = user;
    fill_batch(all, cases, count);
    for (int side = 0; side < SIDES; side++) {
        softmma_dots dots = {.size = sizeof dots,
                             .count = count,
                             .a = all->a,
                             .b = all->b,
                             .c = all->c,
                             .d = all->d[side],
                             .index = all->cases->has_index ? all->index : NULL,
                             .scale_a = all->scale_a,
                             .scale_b = all->scale_b};
        ATTEMPT(softmma_op_dots(all->ops[side], &dots));
    }
    for (int i = 0; i < count; i++)
        cases[i].d = all->cases[i].d = all->d[TESTED][i];
    return SOFTMMA_OK;
}

static void keep(void *user, const vector_case *stored, int place) {
    const batch *all = user;
    const softmma_instruction *x = all->t->op.instruction;
    uint64_t results[SIDES] = {[TESTED] = stored->d, [TRUSTED] = all->d[TRUSTED][place]};
    all->visit(all->user, &all->cases[place], !results_agree(all->t->pair, x, x->d, results));
}

static softmma_status examine_op(batch *all, int64_t count) {
    const trial *t = all->t;
    for (int side = 0; side < SIDES; side++)
        ATTEMPT(softmma_op_create(&all->ops[side], t->pair->contexts[side], &t->op));
    examination job = {.shape.size = sizeof job.shape,
                       .seed = rng_bits(&all->places),
                       .probes = count,
                       .ask = ask,
                       .keep = keep,
                       .user = all};
    ATTEMPT(softmma_op_arithmetic(all->ops[TRUSTED], &job.shape));
    ATTEMPT(softmma_arithmetic_check(&job.shape));
    return examine(t->session, &job);
}

softmma_status directed_run(const trial *t, int64_t count, directed_visitor *visit, void *user) {
    batch *all;
    ALLOCATE(t->session, all, 1);
    all->t = t;
    all->visit = visit;
    all->user = user;
    all->places.state = t->seed;
    softmma_status status = examine_op(all, count);
    for (int side = 0; side < SIDES; side++)
        softmma_op_destroy(all->ops[side]);
    return status;
}
