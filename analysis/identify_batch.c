/* A batch that shares its B is one tall product, which is also how PyTorch runs it. Of any other,
 * one matrix is searched, and a match stands only if it reproduces them all. */
#include "identify.h"

/* Another search is for a matrix that told too little, so few are needed. */
enum { MOST_SEARCHES = 3 };

/* ---- Choosing a matrix ---- */

/* The squares of D's errors, over those of the f64 product. */
static softmma_status measure_error(session *s, double *error, const softmma_gemm_desc *p) {
    softmma_gemm_desc wide;
    double *sums, errors = 0, squares = 0;
    ATTEMPT(convert_operands(s, &wide, p, SOFTMMA_F64, SOFTMMA_F64));
    ATTEMPT(multiply_in_f64(s, &wide, &sums));
    for (int64_t i = 0; i < p->m * p->n; i++) {
        if (!isfinite(sums[i])) continue;
        double difference = value_at(&p->d, i / p->n, i % p->n) - sums[i];
        errors += isnan(difference) ? INFINITY : difference * difference;
        squares += sums[i] * sums[i];
    }
    *error = errors > 0 ? errors / squares : 0;
    return SOFTMMA_OK;
}

/* The matrix that is farthest off has the bug if any has, and is not all zeros. */
static softmma_status find_farthest(session *s, int64_t *farthest, const softmma_gemm_desc *batch) {
    double largest = 0;
    *farthest = 0;
    for (int64_t place = 0; place < batch->batch; place++) {
        const struct allocation *mark = s->allocations;
        softmma_gemm_desc one = product_at(batch, place);
        double error;
        ATTEMPT(measure_error(s, &error, &one));
        session_release(s, mark);
        if (error > largest) largest = error, *farthest = place;
    }
    return SOFTMMA_OK;
}

/* ---- Trying a match on the whole batch ---- */

/* `missed` gets the place of the first matrix that differs, or else the batch's size. */
static softmma_status try_on_batch(session *s, int64_t *missed, const candidate *c,
                                   const softmma_gemm_desc *batch) {
    const struct allocation *mark = s->allocations;
    softmma_gemm_desc p = candidate_product(c);
    uint32_t rounding = c->arithmetic->reading->rounding;
    p.batch = batch->batch;
    p.m = batch->m;
    p.c = batch->c;
    ATTEMPT(copy_batch(s, &p.a, batch->a, p.batch, p.m, p.k, p.a.format, rounding));
    ATTEMPT(copy_batch(s, &p.b, batch->b, p.batch, p.k, p.n, p.b.format, rounding));
    ATTEMPT(allocate_batch(s, &p.d, p.batch, p.m, p.n, p.d.format));
    ATTEMPT(session_gemm(s, p, 1));

    int64_t outputs = p.m * p.n, equal = 0;
    for (; equal < p.batch * outputs; equal++) {
        softmma_matrix given = matrix_at(batch->d, equal / outputs);
        if (!same_value(value_at(&given, equal % outputs / p.n, equal % p.n),
                        value_at(&p.d, equal / p.n, equal % p.n)))
            break;
    }
    *missed = equal / outputs;
    session_release(s, mark);
    return SOFTMMA_OK;
}

/* Keeps the matches that reproduce the batch. `missed` is as for the one that gets farthest. */
static softmma_status sift_matches(session *s, int64_t *missed, identification *found,
                                   const softmma_gemm_desc *batch) {
    search *x = &found->search;
    int kept = 0;
    *missed = 0;
    for (int i = 0; i < x->match_count; i++) {
        int64_t own;
        ATTEMPT(try_on_batch(s, &own, &x->matches[i], batch));
        if (own > *missed) *missed = own;
        if (own < batch->batch) continue;
        found->commands[kept] = found->commands[i];
        x->matches[kept++] = x->matches[i];
    }
    x->match_count = kept;
    if (kept) found->nearest = x->matches[0];
    return SOFTMMA_OK;
}

static softmma_status identify_by_one(session *s, identification *found,
                                      const softmma_gemm_desc *batch, int64_t d_rows,
                                      int64_t d_cols, const softmma_arch *only) {
    int64_t place = 0, missed = 0;
    if (d_rows == batch->m && d_cols == batch->n) ATTEMPT(find_farthest(s, &place, batch));
    for (int searches = 0; searches < MOST_SEARCHES; searches++, place = missed) {
        softmma_gemm_desc one = product_at(batch, place);
        ATTEMPT(identify_output(s, found, &one, d_rows, d_cols, only));
        found->batch = (searched_batch){s->batch, .place = place};
        if (found->diagnosis.verdict != VERDICT_MATCH) return SOFTMMA_OK;
        ATTEMPT(sift_matches(s, &missed, found, batch));
        if (missed == batch->batch) return SOFTMMA_OK;
    }
    found->diagnosis.verdict = VERDICT_INCONCLUSIVE;
    found->diagnosis.doubt = DOUBT_MIXED_BATCH;
    return SOFTMMA_OK;
}

/* Tensile's orders depend on an output's row, so a command for the batch may give other bits. */
static softmma_status drop_false_commands(session *s, identification *found,
                                          const softmma_gemm_desc *batch) {
    const search *x = &found->search;
    if (!x->match_count && found->nearest.tensile.depth) found->commands[0] = NULL;
    for (int i = 0; i < x->match_count; i++) {
        int64_t missed;
        if (!x->matches[i].tensile.depth || !found->commands[i]) continue;
        ATTEMPT(try_on_batch(s, &missed, &x->matches[i], batch));
        if (missed < batch->batch) found->commands[i] = NULL;
    }
    return SOFTMMA_OK;
}

softmma_status identify_batch(session *s, identification *found, const softmma_gemm_desc *batch,
                              int64_t d_rows, int64_t d_cols, const softmma_arch *only) {
    if (batch->batch == 1) return identify_output(s, found, batch, d_rows, d_cols, only);
    if (!batch->batch || !batch->m || !batch->n || !batch->k)
        return REFUSE(s, SOFTMMA_INVALID, "A or B is empty, so there is nothing to identify");
    softmma_gemm_desc tall = *batch;
    if (d_rows != batch->m || d_cols != batch->n || !stack_rows(&tall))
        return identify_by_one(s, found, batch, d_rows, d_cols, only);
    ATTEMPT(identify_output(s, found, &tall, tall.m, tall.n, only));
    found->batch = (searched_batch){s->batch, .is_stacked = true};
    return drop_false_commands(s, found, batch);
}
