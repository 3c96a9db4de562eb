#include "readings.h"

#include <string.h>

static softmma_status convert_elements(session *s, softmma_matrix *x, int64_t count,
                                       softmma_format format, uint32_t rounding) {
    if (x->format == format) return SOFTMMA_OK;
    char *elements;
    ALLOCATE(s, elements, count * bytes_of(format));
    ATTEMPT(softmma_convert(elements, format, x->data, x->format, count, rounding, NULL));
    x->data = elements;
    x->format = format;
    return SOFTMMA_OK;
}

static bool have_same_operands(const softmma_gemm_desc *p, const softmma_gemm_desc *q) {
    return p->a.format == q->a.format && p->b.format == q->b.format &&
           memcmp(p->a.data, q->a.data, p->m * p->k * bytes_of(p->a.format)) == 0 &&
           memcmp(p->b.data, q->b.data, p->k * p->n * bytes_of(p->b.format)) == 0;
}

/* `added` lacks only its product. Roundings that give the same operands are one reading. */
static softmma_status add_reading(session *s, search *x, reading added, softmma_format a,
                                  softmma_format b) {
    softmma_gemm_desc *p = &added.product;
    *p = x->given.product;
    ATTEMPT(convert_elements(s, &p->a, p->m * p->k, a, added.rounding));
    ATTEMPT(convert_elements(s, &p->b, p->k * p->n, b, added.rounding));
    reading **end = &x->readings;
    for (; *end; end = &(*end)->next)
        if (have_same_operands(&(*end)->product, p)) return SOFTMMA_OK;
    ALLOCATE(s, *end, 1);
    **end = added;
    ATTEMPT(add_arithmetics(s, &x->arithmetics, *end, x->only, 0));
    uint32_t saturation = x->formats.saturation;
    return saturation ? add_arithmetics(s, &x->arithmetics, *end, x->only, saturation) : SOFTMMA_OK;
}

static softmma_status add_input(session *s, search *x, softmma_format a, softmma_format b) {
    return add_reading(s, x, (reading){0}, a, b);
}

/* Those of one byte come first. */
static const softmma_format narrow_formats[] = {
    SOFTMMA_E4M3, SOFTMMA_E5M2, SOFTMMA_E4M3_FNUZ, SOFTMMA_E5M2_FNUZ, SOFTMMA_E2M1,
    SOFTMMA_E2M3, SOFTMMA_E3M2, SOFTMMA_BF16,      SOFTMMA_F16,       SOFTMMA_XF32};
enum { NARROW_FORMATS = sizeof narrow_formats / sizeof *narrow_formats };

/* Where no format of one byte holds both A and B, each may have had its own. */
static softmma_status add_mixed_inputs(session *s, search *x) {
    const softmma_gemm_desc *p = &x->product;
    for (const softmma_format *a = narrow_formats; bytes_of(*a) == 1; a++) {
        if (!holds_matrix(*a, &p->a, p->m, p->k)) continue;
        for (const softmma_format *b = narrow_formats; bytes_of(*b) == 1; b++)
            if (holds_matrix(*b, &p->b, p->k, p->n)) ATTEMPT(add_input(s, x, *a, *b));
    }
    return SOFTMMA_OK;
}

/* Inputs may have been widened to be saved. */
static softmma_status add_exact_inputs(session *s, search *x) {
    int own = bytes_of(x->product.a.format);
    bool fit_one_byte = false;
    for (int i = 0; i < NARROW_FORMATS; i++) {
        softmma_format format = narrow_formats[i];
        if ((own <= 2 && bytes_of(format) >= own) || !holds_operands(&x->product, format)) continue;
        fit_one_byte |= bytes_of(format) == 1;
        ATTEMPT(add_input(s, x, format, format));
    }
    return fit_one_byte ? SOFTMMA_OK : add_mixed_inputs(s, x);
}

static const uint32_t roundings[] = {0, SOFTMMA_TOWARD_ZERO, SOFTMMA_TIES_AWAY};
static const softmma_format mixtures[][2] = {{SOFTMMA_E4M3, SOFTMMA_E5M2},
                                             {SOFTMMA_E4M3_FNUZ, SOFTMMA_E5M2_FNUZ},
                                             {SOFTMMA_F16, SOFTMMA_BF16}};
enum {
    ROUNDINGS = sizeof roundings / sizeof *roundings,
    UNMIXED = NARROW_FORMATS * ROUNDINGS,
    NARROWINGS = UNMIXED + 2 * (sizeof mixtures / sizeof *mixtures)
};

/* Each format in each rounding, and then each mixture both ways round, rounded to even. */
static narrowing narrowing_at(int index) {
    if (index >= UNMIXED) {
        const softmma_format *pair = mixtures[(index - UNMIXED) / 2];
        return (narrowing){.a = pair[index % 2], .b = pair[1 - index % 2]};
    }
    softmma_format format = narrow_formats[index / ROUNDINGS];
    return (narrowing){.a = format, .b = format, .rounding = roundings[index % ROUNDINGS]};
}

/* Whether another rounding may fit, given how that to even does. None moves values much less. */
static bool may_differ(const search *x, softmma_format format, misfit even, bool are_narrow) {
    bool changes_nothing = even.telling == x->misfit.telling && worse_of(even) > 0;
    bool is_too_coarse = isfinite(worse_of(even)) && worse_of(even) > 8 * worse_of(x->misfit);
    return !changes_nothing && !is_too_coarse && x->misfit.typical < 1 &&
           !(are_narrow && bytes_of(format) == 1);
}

static softmma_status measure_narrowings(session *s, const search *x, misfit *misfits,
                                         bool are_narrow) {
    for (int i = 0; i < NARROWINGS; i++) {
        ATTEMPT(session_poll(s, 0));
        narrowing how = narrowing_at(i);
        misfits[i] = (misfit){INFINITY, INFINITY, INFINITY};
        if (how.rounding && !may_differ(x, how.a, misfits[i - i % ROUNDINGS], are_narrow)) continue;
        misfit own = misfit_of(&x->product, &x->sample, how, narrowest(&x->formats));
        bool fits_badly = worse_of(own) > 4 * worse_of(x->misfit); /* which spares the test */
        if (fits_badly || !ruins(&x->product, &x->sample, how)) misfits[i] = own;
    }
    return SOFTMMA_OK;
}

/* It is tried if it fits the sample about as well as any; if the inputs are narrow already, or
 * it is a mixture, it must also fit better than they do. */
static softmma_status add_narrowing(session *s, search *x, narrowing how, misfit own, misfit given,
                                    bool are_narrow) {
    bool is_better = worse_of(own) < worse_of(given) / 2 && own.typical <= given.typical;
    bool fits = worse_of(own) <= 4 * worse_of(x->misfit) && worse_of(own) < GROSS_DEVIATION;
    /* An xf32 instruction cuts whatever f32 words it is given. */
    bool is_cut_xf32 = how.a == SOFTMMA_XF32 && how.rounding == SOFTMMA_TOWARD_ZERO &&
                       x->product.a.format == SOFTMMA_F32;
    if (!is_cut_xf32 && (!fits || ((are_narrow || how.a != how.b) && !is_better)))
        return SOFTMMA_OK;
    reading added = {.rounding = how.rounding,
                     .is_rounded = true,
                     .is_long_shot = how.rounding && !(fits && (is_better || is_cut_xf32))};
    return add_reading(s, x, added, how.a, how.b);
}

/* They may have been rounded after they were saved. f16 often has xf32's values, and is the
 * likelier to have been rounded to even, but not otherwise. */
static softmma_status add_rounded_inputs(session *s, search *x) {
    bool are_narrow = x->arithmetics || bytes_of(x->product.a.format) == 2;
    misfit given = x->misfit, misfits[NARROWINGS];
    ATTEMPT(measure_narrowings(s, x, misfits, are_narrow));
    for (int i = 0; i < NARROWINGS; i++)
        if (worse_of(misfits[i]) < worse_of(x->misfit) / 2) x->misfit = misfits[i];
    for (int rounding = 0; rounding < ROUNDINGS; rounding++)
        for (int format = 0; format < NARROW_FORMATS; format++) {
            int i = (rounding ? NARROW_FORMATS - 1 - format : format) * ROUNDINGS + rounding;
            ATTEMPT(add_narrowing(s, x, narrowing_at(i), misfits[i], given, are_narrow));
        }
    for (int i = UNMIXED; i < NARROWINGS; i++)
        ATTEMPT(add_narrowing(s, x, narrowing_at(i), misfits[i], given, are_narrow));
    return SOFTMMA_OK;
}

/* Any floating input may also have gone through plain f32 multiply-adds. */
softmma_status add_readings(session *s, search *x) {
    const softmma_gemm_desc *p = &x->product;
    softmma_format own = p->a.format;
    ATTEMPT(convert_operands(s, &x->given.product, p, own, p->b.format));
    x->misfit = misfit_of(p, &x->sample, AS_GIVEN, narrowest(&x->formats));
    if (is_floating(own) && bytes_of(own) > 1 && own != SOFTMMA_XF32) {
        ATTEMPT(add_exact_inputs(s, x));
        ATTEMPT(add_rounded_inputs(s, x));
    }
    ATTEMPT(add_input(s, x, own, p->b.format));
    if (!is_floating(own)) return SOFTMMA_OK;
    ATTEMPT(add_input(s, x, SOFTMMA_F32, SOFTMMA_F32));
    if (bytes_of(own) < 4) return SOFTMMA_OK;

    /* Large errors hide how the inputs were narrowed: those of sums in D's 16 bits, or of a bug on
     * an architecture that takes nothing wider. */
    softmma_format stored = narrowest(&x->formats);
    if (bytes_of(stored) != 2 && x->arithmetics) return SOFTMMA_OK;
    if (x->arithmetics && x->misfit.typical < GROSS_DEVIATION / 2) return SOFTMMA_OK;
    softmma_format format = bytes_of(stored) == 2 ? stored : SOFTMMA_BF16;
    if (ruins(p, &x->sample, (narrowing){.a = format, .b = format})) return SOFTMMA_OK;
    return add_reading(s, x, (reading){.is_rounded = true, .is_long_shot = true}, format, format);
}
