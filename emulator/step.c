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
    if (k != SMM_NO_K) event.k = step->first + k;
    step->trace->observer(step->trace->user, &event);
}

void smm_report(const smm_step *step, softmma_stage stage, const char *subject, const char *rule,
                int k, smm_number before, smm_number after) {
    if (step->trace) send(step, k, smm_event(stage, subject, rule, before, after));
}

void smm_report_product(const smm_step *step, int k, smm_number x, smm_number y) {
    smm_number product = smm_multiply(x, y);
    softmma_event event = smm_event(SOFTMMA_STAGE_PRODUCT, "product", "exact", product, product);
    event.a = value_of(x);
    event.b = value_of(y);
    send(step, k, event);
}

uint64_t smm_round(const smm_step *step, const char *subject, smm_number x, softmma_format format,
                   smm_rounding rounding) {
    uint32_t flags = rounding == SMM_TOWARD_ZERO ? SOFTMMA_TOWARD_ZERO : 0;
    if (step->arithmetic->saturate && smm_is_finite(x)) flags |= SOFTMMA_SATURATE;
    uint64_t bits = smm_encode(format, x, flags);
    if (!step->trace) return bits;

    const char *rule =
        rounding == SMM_TOWARD_ZERO ? "rounded toward zero" : "rounded to nearest even";
    softmma_event event =
        smm_event(SOFTMMA_STAGE_ROUND, subject, rule, x, smm_decode(format, bits));
    event.format = format;
    send(step, SMM_NO_K, event);
    return bits;
}

uint64_t smm_round_unsigned_zero(const smm_step *step, smm_number sum, smm_rounding rounding) {
    softmma_format format = step->arithmetic->d;
    uint64_t bits = smm_round(step, "sum", sum, format, rounding);
    if (bits != smm_sign_bit(format)) return bits;
    smm_replace(step, "sum", "loses its sign", SMM_NO_K, smm_zero(true), smm_zero(false));
    return 0;
}

uint64_t smm_settle(const smm_step *step, smm_number special, uint64_t nan) {
    softmma_format format = step->arithmetic->d;
    bool is_nan = special.kind == SOFTMMA_NAN;
    uint64_t bits = is_nan ? nan : smm_encode(format, special, 0);
    smm_report(step, SOFTMMA_STAGE_SPECIAL, "sum", is_nan ? "is NaN" : "is infinite", SMM_NO_K,
               step->c, smm_decode(format, bits));
    return bits;
}

smm_number smm_step_specials(const smm_step *step, const smm_number *products) {
    smm_number terms[] = {smm_sum_specials(products, step->count), step->c};
    return smm_sum_specials(terms, 2);
}

static smm_number decode_factor(softmma_format format, const uint64_t *values,
                                const uint64_t *scales, int k) {
    smm_number x = smm_decode(format, values[k]);
    return scales ? smm_multiply(x, smm_decode(SOFTMMA_E8M0, scales[k / SMM_SCALE_BLOCK])) : x;
}

uint64_t smm_dot(const smm_arithmetic *arithmetic, const smm_factors *factors, uint64_t c,
                 const smm_trace *trace) {
    smm_number a[SMM_MAX_K], b[SMM_MAX_K];
    for (int k = 0; k < arithmetic->products; k++) {
        a[k] = decode_factor(arithmetic->a, factors->a, factors->scale_a, k);
        b[k] = decode_factor(arithmetic->b, factors->b, factors->scale_b, k);
    }

    int count = smm_min(arithmetic->model->group, arithmetic->products);
    for (int k = 0; k < arithmetic->products; k += count) {
        smm_step step = {arithmetic, trace, k, count, a + k, b + k, smm_decode(arithmetic->d, c)};
        if (trace) smm_report(&step, SOFTMMA_STAGE_STEP, "c", "enters", 0, step.c, step.c);
        c = arithmetic->model->step(&step);
    }
    return c;
}
