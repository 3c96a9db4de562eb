/* Shrinking a mismatch: each simplification is tried on both backends, and kept if they still
 * differ. It ends when no single one can be kept. */
#include "trial.h"

static softmma_status run_case(const softmma_context *context, const mismatch *m,
                               uint64_t *result) {
    softmma_op *op;
    ATTEMPT(softmma_op_create(&op, context, &m->op));
    softmma_dots dots = vector_case_dots(&m->one, result);
    softmma_status status = softmma_op_dots(op, &dots);
    softmma_op_destroy(op);
    return status;
}

softmma_status mismatch_rerun(const backends *pair, mismatch *m, bool *differ) {
    ATTEMPT(run_case(pair->contexts[TESTED], m, &m->one.d));
    ATTEMPT(run_case(pair->contexts[TRUSTED], m, &m->trusted_d));
    *differ = !results_agree(pair, m->op.instruction, m->op.instruction->d,
                             (uint64_t[]){m->one.d, m->trusted_d});
    return SOFTMMA_OK;
}

typedef struct shrinker {
    const backends *pair;
    mismatch *best, next; /* `next` is `best` until it is edited for a try */
    bool changed;
} shrinker;

static softmma_status try_next(shrinker *s) {
    bool recurs;
    ATTEMPT(mismatch_rerun(s->pair, &s->next, &recurs));
    if (recurs) *s->best = s->next;
    s->next = *s->best;
    s->changed |= recurs;
    return SOFTMMA_OK;
}

/* `value` is in s->next. */
static softmma_status try_value(shrinker *s, uint64_t *value, uint64_t simpler) {
    if (*value == simpler) return SOFTMMA_OK;
    *value = simpler;
    return try_next(s);
}

/* CBSZ and BLGP stay where they are the formats of the values. */
static softmma_status drop_modifiers(shrinker *s) {
    softmma_op_desc *op = &s->next.op;
    uint32_t *fields[] = {&op->flags,    &op->neg,  &op->neg_hi, &op->opsel,
                          &op->opsel_hi, &op->abid, &op->cbsz,   &op->blgp};
    int count = op->instruction->modifiers & SOFTMMA_HAS_FORMATS ? 6 : 8;
    for (int i = 0; i < count; i++)
        if (*fields[i]) {
            *fields[i] = 0;
            ATTEMPT(try_next(s));
        }
    return SOFTMMA_OK;
}

/* Halves first, then quarters and so on, which takes few tries when few products matter. */
static softmma_status drop_products(shrinker *s) {
    vector_case *one = &s->next.one;
    int depth = s->next.op.instruction->k;
    for (int run = depth; run > 0; run /= 2)
        for (int first = 0; first < depth; first += run) {
            uint64_t held = 0;
            for (int k = first; k < first + run; k++) {
                held |= one->a[k] | one->b[k];
                one->a[k] = one->b[k] = 0;
            }
            if (held) ATTEMPT(try_next(s));
        }
    return SOFTMMA_OK;
}

static softmma_status drop_scales(shrinker *s) {
    const softmma_instruction *instruction = s->next.op.instruction;
    for (int i = 0; i < scales_of(instruction); i++) {
        ATTEMPT(try_value(s, &s->next.one.scale_a[i], scale_one_of(instruction)));
        ATTEMPT(try_value(s, &s->next.one.scale_b[i], scale_one_of(instruction)));
    }
    return SOFTMMA_OK;
}

static softmma_status drop_bits(shrinker *s, uint64_t *value) {
    ATTEMPT(try_value(s, value, 0));
    for (int bit = 0; bit < 64; bit++)
        ATTEMPT(try_value(s, value, *value & ~((uint64_t)1 << bit)));
    return SOFTMMA_OK;
}

softmma_status mismatch_shrink(const backends *pair, mismatch *m) {
    if (!m->has_case) return SOFTMMA_OK;
    shrinker s = {pair, m, *m};
    s.next.shrunk = true; /* which holds if this first try, of the case as it is, is kept */
    ATTEMPT(try_next(&s));
    while (s.changed) {
        s.changed = false;
        ATTEMPT(drop_modifiers(&s));
        ATTEMPT(drop_products(&s));
        ATTEMPT(drop_scales(&s));
        ATTEMPT(drop_bits(&s, &s.next.one.c));
        for (int k = 0; k < m->op.instruction->k; k++) {
            ATTEMPT(drop_bits(&s, &s.next.one.a[k]));
            ATTEMPT(drop_bits(&s, &s.next.one.b[k]));
        }
    }
    return SOFTMMA_OK;
}
