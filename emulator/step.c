#include "step.h"

static softmma_value value_of(smm_number x) {
    return (softmma_value){x.kind, x.negative, x.unit, (uint64_t)(x.magnitude >> 64),
                           (uint64_t)x.magnitude};
}

softmma_event smm_event(softmma_stage stage, const char *subject, const char *rule,
                        smm_number before, smm_number after) {
    return (softmma_event){stage, subject, rule, SMM_NO_K, value_of(before), value_of(after)};
}

static void send(const smm_step *step, int k, softmma_event event) {
    if (k != SMM_NO_K) event.k = step->places[k];
    step->trace->observer(step->trace->user, &event);
}

void smm_report(const smm_step *step, softmma_stage stage, const char *subject, const char *rule,
                int k, smm_number before, smm_number after) {
    if (step->trace) send(step, k, smm_event(stage, subject, rule, before, after));
}

void smm_report_product(const smm_step *step, int k) {
    smm_number product = smm_multiply(step->a[k], step->b[k]);
    softmma_event event = smm_event(SOFTMMA_STAGE_PRODUCT, "product", "exact", product, product);
    event.a = value_of(step->a[k]);
    event.b = value_of(step->b[k]);
    send(step, k, event);
}

/* The unit of x's last place, with so many fraction bits. */
static int unit_for(smm_number x, int fraction_bits, int least) {
    return smm_max(smm_leading_bit(x), least) - fraction_bits;
}

static smm_number rounded_to_d(const smm_step *step, const char *subject, smm_number x,
                               softmma_rounding rounding, int least) {
    static const char *const rules[] = {[SOFTMMA_ROUND_CUT] = "rounded toward zero",
                                        [SOFTMMA_ROUND_EVEN] = "rounded to nearest even",
                                        [SOFTMMA_ROUND_AWAY] = "rounded to nearest, ties away",
                                        [SOFTMMA_ROUND_FLOOR] = "rounded down"};
    softmma_format d = step->arithmetic->d;
    int unit = unit_for(x, smm_formats[d].info.fraction_bits, least);
    smm_number rounded = smm_from_units(smm_to_units(x, unit, rounding), unit);
    rounded.negative = x.negative;
    if (rounded.exponent > smm_formats[d].info.bias)
        rounded = smm_decode(
            d, smm_encode(d, rounded, step->arithmetic->saturate ? SOFTMMA_SATURATE : 0));
    if (!step->trace) return rounded;

    softmma_event event = smm_event(SOFTMMA_STAGE_ROUND, subject, rules[rounding], x, rounded);
    event.format = d;
    send(step, SMM_NO_K, event);
    return rounded;
}

uint64_t smm_round(const smm_step *step, const char *subject, smm_number x,
                   softmma_rounding rounding) {
    softmma_format d = step->arithmetic->d;
    return smm_encode(d, rounded_to_d(step, subject, x, rounding, smm_least_exponent(d)), 0);
}

uint64_t smm_finish(const smm_step *step, const char *subject, smm_number x) {
    const softmma_arithmetic *rules = step->arithmetic;
    int normal = smm_least_exponent(rules->d);
    int least = rules->flush_results ? SMM_NO_EXPONENT : normal;
    if (rules->sum_bits) {
        int unit = unit_for(x, rules->sum_bits, smm_is_zero(x) ? normal : least);
        x = smm_from_units(smm_align(step, subject, SMM_NO_K, x, unit, rules->sum_rounding), unit);
    }
    x = rounded_to_d(step, subject, x, rules->rounding, smm_is_zero(x) ? normal : least);
    if (rules->flush_results && smm_is_finite(x) && x.magnitude && smm_leading_bit(x) < normal)
        x = smm_replace(step, subject, "is subnormal and flushed", SMM_NO_K, x,
                        smm_zero(x.negative));
    if (rules->unsigned_zero && smm_is_zero(x) && x.negative)
        x = smm_replace(step, subject, "loses its sign", SMM_NO_K, x, smm_zero(false));
    return smm_encode(rules->d, x, 0);
}

uint64_t smm_settle(const smm_step *step, smm_number special, uint64_t nan) {
    softmma_format format = step->arithmetic->d;
    bool is_nan = special.kind == SOFTMMA_NAN;
    uint64_t bits = is_nan ? nan : smm_encode(format, special, 0);
    smm_report(step, SOFTMMA_STAGE_SPECIAL, "sum", is_nan ? "is NaN" : "is infinite", SMM_NO_K,
               step->c, smm_decode(format, bits));
    return bits;
}

bool smm_specials_settle(const smm_step *step, const smm_number *products, uint64_t *result) {
    const softmma_arithmetic *x = step->arithmetic;
    smm_number terms[] = {smm_sum_specials(products, x->group), step->c};
    smm_number special = smm_sum_specials(terms, 2);
    if (smm_is_finite(special)) return false;

    /* In rising priority. */
    uint64_t nan = x->nan;
    if (x->payloads && step->c.kind == SOFTMMA_NAN) nan = smm_encode(x->d, step->c, 0);
    if (terms[0].kind == SOFTMMA_NAN) nan = x->nan;
    for (int k = 0; k < x->group; k++)
        if (step->a[k].kind == SOFTMMA_NAN || step->b[k].kind == SOFTMMA_NAN) nan = x->factor_nan;
    *result = smm_settle(step, special, nan);
    return true;
}
