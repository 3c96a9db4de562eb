#include "capture_directed.h"

#include "analysis/fit/probes.h"

#include <string.h>

enum { BATCH = 512 };

typedef struct batch {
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

static void draw_batch(batch *all, int count, const softmma_instruction *x,
                       const softmma_arithmetic *shape, rng *r) {
    size_t k = x->k, scales = scales_of(x), word = sizeof(uint64_t);
    for (int i = 0; i < count; i++) {
        vector_case *one = &all->cases[i];
        probe_draw(r, shape, one);
        if (x->modifiers & SOFTMMA_HAS_INDEX) spread(one, x->k, r);
        memcpy(all->a + i * k, one->a, k * word);
        memcpy(all->b + i * k, one->b, k * word);
        memcpy(all->index + i * (k / 2), one->index, k / 2 * word);
        memcpy(all->scale_a + i * scales, one->scale_a, scales * word);
        memcpy(all->scale_b + i * scales, one->scale_b, scales * word);
        all->c[i] = one->c;
    }
}

static softmma_status run_batch(batch *all, int count, softmma_op *const ops[SIDES]) {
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
        ATTEMPT(softmma_op_dots(ops[side], &dots));
    }
    return SOFTMMA_OK;
}

static softmma_status run_batches(const trial *t, softmma_op *ops[SIDES], int64_t count,
                                  directed_visitor *visit, void *user) {
    const softmma_instruction *x = t->op.instruction;
    for (int side = 0; side < SIDES; side++)
        ATTEMPT(softmma_op_create(&ops[side], t->pair->contexts[side], &t->op));
    softmma_arithmetic shape = {.size = sizeof shape};
    ATTEMPT(softmma_op_arithmetic(ops[TRUSTED], &shape));
    batch *all;
    ALLOCATE(t->session, all, 1);

    for (rng r = {t->seed}; count > 0; count -= BATCH) {
        int now = (int)least(count, BATCH);
        draw_batch(all, now, x, &shape, &r);
        ATTEMPT(run_batch(all, now, ops));
        for (int i = 0; i < now; i++) {
            uint64_t results[SIDES] = {all->d[TESTED][i], all->d[TRUSTED][i]};
            all->cases[i].d = results[TESTED];
            visit(user, &all->cases[i], !results_agree(t->pair, x, x->d, results));
        }
    }
    return SOFTMMA_OK;
}

softmma_status directed_run(const trial *t, int64_t count, directed_visitor *visit, void *user) {
    softmma_op *ops[SIDES] = {0};
    softmma_status status = run_batches(t, ops, count, visit, user);
    for (int side = 0; side < SIDES; side++)
        softmma_op_destroy(ops[side]);
    return status;
}
