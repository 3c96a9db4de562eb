#include "judge.h"

#include "../arithmetic_set.h"
#include "quick.h"

#include <math.h>

/* Any miss costs this much, and then one for each bit of its distance in last places. */
enum { MISS = 8, WRONG_NAN = 4, FARTHEST = 32 };

/* So many cases that refuted an arithmetic stay at the front of a set. */
enum { RECENT = 128 };

/* ---- Sets ---- */

static int class_of(softmma_format format) {
    const softmma_format_info *info = softmma_format_describe(format);
    return info->bits <= 8 ? 0 : info->fraction_bits <= 10 ? 1 : 2;
}

bool fit_kinds_are_alike(const fit_kind *x, const fit_kind *y) {
    return x->shape.d == y->shape.d && x->shape.scale == y->shape.scale &&
           x->shape.scale_block == y->shape.scale_block &&
           class_of(x->shape.a) == class_of(y->shape.a);
}

static bool is_nan(softmma_format format, uint64_t bits) {
    return isnan(softmma_decode(format, bits));
}

static void note_nan(fit_set *set, uint64_t bits) {
    for (int i = 0; i < set->nan_count; i++)
        if (set->nans[i] == bits) return;
    if (set->nan_count < FIT_MAX_NANS) set->nans[set->nan_count++] = bits;
}

/* A NaN may be an operand's, so those where c is none come first, and of them those where no
 * factor is one either. */
static void find_nans(fit_set *set) {
    softmma_format d = set->shape.d;
    if (d == SOFTMMA_I32) return;
    note_nan(set, softmma_encode(d, NAN, 0));
    note_nan(set, softmma_encode(d, -NAN, 0));
    for (int pass = d == SOFTMMA_F64 ? 0 : 1; pass < 3; pass++)
        for (int64_t i = 0; i < set->count && set->nan_count < FIT_MAX_NANS; i++) {
            const fit_case *one = set->cases[i];
            if (one->any_nan || !is_nan(d, one->d) || (pass < 2 && is_nan(d, one->c))) continue;
            bool is_own = true;
            vector_case products;
            if (pass == 0) fit_record_products(one->record, &products);
            for (int k = 0; pass == 0 && k < one->kind->shape.products; k++)
                is_own &= !is_nan(d, products.a[k]) && !is_nan(d, products.b[k]);
            if (is_own) note_nan(set, one->d);
        }
}

softmma_status fit_set_make(session *s, fit_set *set, fit_kind *const *kinds, int count) {
    *set = (fit_set){.shape = kinds[0]->shape};
    int64_t cases = 0;
    for (int i = 0; i < count; i++)
        cases += kinds[i]->count;
    set->cases = (const fit_case **)session_allocate(s, cases, sizeof(void *));
    if (!set->cases) return SOFTMMA_NO_MEMORY;
    for (int i = 0; i < count; i++) {
        const softmma_arithmetic *shape = &kinds[i]->shape;
        if (shape->products > set->shape.products) set->shape.products = shape->products;
        if (set->shape.a == SOFTMMA_E2M1) set->shape.a = shape->a;
        if (set->shape.b == SOFTMMA_E2M1) set->shape.b = shape->b;
        for (int64_t j = 0; j < kinds[i]->count; j++)
            set->cases[set->count++] = &kinds[i]->cases[j];
    }
    find_nans(set);
    return SOFTMMA_OK;
}

/* ---- Results ---- */

void fit_reshape(softmma_arithmetic *x, const softmma_arithmetic *shape) {
    x->a = shape->a;
    x->b = shape->b;
    x->scale = shape->scale;
    x->scale_block = shape->scale_block;
    resize_arithmetic(x, shape->products);
}

bool fit_library_result(const softmma_arithmetic *x, const softmma_arithmetic *shape,
                        const vector_case *products, uint64_t *result) {
    softmma_arithmetic own = *x;
    fit_reshape(&own, shape);
    softmma_dots dots = vector_case_dots(products, result);
    return softmma_arithmetic_dots(&own, &dots) == SOFTMMA_OK;
}

static bool accepts(const fit_case *one, uint64_t result) {
    return one->any_nan ? is_nan(one->kind->shape.d, result) : result == one->d;
}

bool fit_library_agrees(const softmma_arithmetic *x, const fit_case *one, uint64_t *result) {
    softmma_arithmetic own = *x;
    own.saturate |= one->saturates;
    vector_case products;
    fit_record_products(one->record, &products);
    *result = 0;
    return fit_library_result(&own, &one->kind->shape, &products, result) && accepts(one, *result);
}

static int cost_of_miss(const fit_case *one, uint64_t result) {
    softmma_format d = one->kind->shape.d;
    if (d == SOFTMMA_I32 || one->any_nan) return MISS + FARTHEST;
    if (!one->is_finite && is_nan(d, result) && is_nan(d, one->d)) return WRONG_NAN;
    uint64_t sign = (uint64_t)1 << (d == SOFTMMA_F64 ? 63 : d == SOFTMMA_F32 ? 31 : 15);
    uint64_t x = result & ~sign, y = one->d & ~sign;
    uint64_t distance = (result ^ one->d) & sign ? x + y : x > y ? x - y : y - x;
    return MISS + (int)least(64 - __builtin_clzll(distance | 1), FARTHEST);
}

int fit_cost(const softmma_arithmetic *x, const fit_case *one, int64_t *work) {
    const softmma_arithmetic *shape = &one->kind->shape;
    uint64_t result;
    if (x->rule != SOFTMMA_RULE_ALIGNED || !one->is_finite) {
        *work += 500 + 60 * shape->products;
        return fit_library_agrees(x, one, &result) ? 0 : cost_of_miss(one, result);
    }
    *work += 50 + 10 * one->term_count;
    if (x->products == shape->products) {
        result = quick_result(x, one);
    } else {
        softmma_arithmetic own = *x;
        fit_reshape(&own, shape);
        result = quick_result(&own, one);
    }
    return accepts(one, result) ? 0 : cost_of_miss(one, result);
}

fit_score fit_score_of(const softmma_arithmetic *x, const fit_set *set, int64_t *work) {
    fit_score score = {*x};
    for (int64_t i = 0; i < set->count; i++) {
        int cost = fit_cost(x, set->cases[i], work);
        score.misses += cost != 0;
        score.cost += cost;
    }
    return score;
}

bool fit_explains(const softmma_arithmetic *x, fit_set *set) {
    for (int64_t i = 0, work = 0; i < set->count; i++) {
        const fit_case *one = set->cases[i];
        if (!fit_cost(x, one, &work)) continue;
        int64_t front = least(i, RECENT);
        set->cases[i] = set->cases[front];
        for (; front > 0; front--)
            set->cases[front] = set->cases[front - 1];
        set->cases[0] = one;
        return false;
    }
    return true;
}
