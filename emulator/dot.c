/* One output of one instruction: its factors are read, and its steps taken in turn. */
#include "step.h"

static smm_number flushed(const smm_step *s, const char *subject, int i, smm_number x,
                          softmma_subnormals reading) {
    if (reading == SOFTMMA_SUBNORMALS_ZERO && smm_is_subnormal(x))
        return smm_replace(s, subject, "is subnormal and flushed", i, x, smm_zero(x.negative));
    if (reading == SOFTMMA_SUBNORMALS_PLUS_ZERO &&
        (smm_is_subnormal(x) || (smm_is_zero(x) && x.negative)))
        return smm_replace(s, subject, "is read as +0", i, x, smm_zero(false));
    return x;
}

/* The step's `i`th a or b, as its multiplier gets it. */
static smm_number read_factor(const smm_step *s, const char *subject, int i, softmma_format format,
                              const uint64_t *values, const uint64_t *scales) {
    const softmma_arithmetic *x = s->arithmetic;
    int k = s->places[i];
    smm_number factor = smm_decode(format, values[k]);
    if (x->subnormal_inputs) factor = flushed(s, subject, i, factor, x->subnormal_inputs);
    if (x->exponents == SOFTMMA_EXPONENTS_F16)
        factor = smm_decode(SOFTMMA_F16, smm_encode(SOFTMMA_F16, factor, 0));
    if (!x->scale) return factor;

    smm_number scale = smm_decode(x->scale, scales[k / x->scale_block]);
    scale.negative = false;
    if (x->exponents == SOFTMMA_EXPONENTS_SCALES) factor.exponent = 0;
    return smm_multiply(factor, scale);
}

static uint64_t take_step(const smm_step *s) {
    switch (s->arithmetic->rule) {
    case SOFTMMA_RULE_ALIGNED: return smm_aligned_step(s);
    case SOFTMMA_RULE_EXACT: return smm_exact_step(s);
    case SOFTMMA_RULE_TREE: return smm_tree_step(s);
    case SOFTMMA_RULE_FMA: return smm_fma_step(s);
    default: return smm_integer_step(s);
    }
}

/* An ordinary IEEE addition. */
static uint64_t add_c_last(const smm_step *s, uint64_t chain, smm_number c) {
    softmma_format d = s->arithmetic->d;
    smm_number sum = smm_add(smm_decode(d, chain), c);
    if (!smm_is_finite(sum)) return smm_settle(s, sum, s->arithmetic->nan);
    return smm_round(s, "sum with c", sum, SOFTMMA_ROUND_EVEN);
}

uint64_t smm_dot(const softmma_arithmetic *x, const smm_factors *factors, uint64_t c,
                 const smm_trace *trace) {
    smm_number a[SMM_MAX_GROUP], b[SMM_MAX_GROUP], entering = smm_decode(x->d, c);
    int places[SMM_MAX_GROUP];
    smm_step s = {.arithmetic = x, .trace = trace, .places = places, .a = a, .b = b};
    bool in_order = !x->deal && !x->interleaved;

    for (int first = 0; first < x->products; first += x->group) {
        for (int i = 0; i < x->group; i++)
            places[i] = in_order ? first + i : smm_product_taken(x, first + i);
        s.c = first ? smm_decode(x->d, c) : entering;
        if (first == 0 || !x->c_last)
            smm_report(&s, SOFTMMA_STAGE_STEP, "c", "enters", 0, s.c, s.c);
        if (first == 0) {
            entering = flushed(&s, "c", SMM_NO_K, entering, x->subnormal_c);
            s.c = x->c_last ? smm_zero(false) : entering;
        }
        for (int i = 0; i < x->group; i++) {
            a[i] = read_factor(&s, "a", i, x->a, factors->a, factors->scale_a);
            b[i] = read_factor(&s, "b", i, x->b, factors->b, factors->scale_b);
        }
        c = take_step(&s);
    }
    return x->c_last ? add_c_last(&s, c, entering) : c;
}
