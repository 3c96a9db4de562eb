#include "sample.h"

#include "inputs.h"

static double output_at(const softmma_gemm_desc *product, softmma_position at) {
    return value_at(&product->d, at.row, at.col);
}

/* Keeps the smallest in rising order. Zeros tell nothing: they may never have been written. */
static void offer(sample *s, double *magnitudes, softmma_position at, double magnitude) {
    if (magnitude == 0 || !isfinite(magnitude)) return;
    if (s->telling == SAMPLE_TELLING && magnitude >= magnitudes[SAMPLE_TELLING - 1]) return;
    if (s->telling < SAMPLE_TELLING) s->telling++;
    int place = s->telling - 1;
    for (; place > 0 && magnitudes[place - 1] > magnitude; place--) {
        magnitudes[place] = magnitudes[place - 1];
        s->at[place] = s->at[place - 1];
    }
    magnitudes[place] = magnitude;
    s->at[place] = at;
}

sample sample_of(const softmma_gemm_desc *product) {
    sample s = {0};
    double magnitudes[SAMPLE_TELLING];
    for (softmma_position at = {0}; at.row < product->m; at.row++)
        for (at.col = 0; at.col < product->n; at.col++)
            offer(&s, magnitudes, at, fabs(output_at(product, at)));

    /* One from each of as many equal stretches of D, so that none is drawn twice. */
    rng r = {1};
    int64_t outputs = product->m * product->n,
            wanted = least(outputs, SAMPLE_SIZE - SAMPLE_TELLING);
    s.count = s.telling;
    for (int64_t i = 0; i < wanted; i++) {
        int64_t index = rng_between(&r, i * outputs / wanted, (i + 1) * outputs / wanted - 1);
        s.at[s.count++] = (softmma_position){0, index / product->n, index % product->n};
    }
    return s;
}

static double narrowed(double x, narrowing how) {
    return how.format ? softmma_decode(how.format, softmma_encode(how.format, x, how.rounding)) : x;
}

estimate estimate_at(const softmma_gemm_desc *product, softmma_position at, narrowing inputs) {
    double sum = product->c.data ? value_at(&product->c, at.row, at.col) : 0, squares = sum * sum;
    for (int64_t k = 0; k < product->k; k++) {
        double a = value_at(&product->a, at.row, k), b = value_at(&product->b, k, at.col);
        double term = narrowed(a, inputs) * narrowed(b, inputs);
        sum += term;
        squares += term * term;
    }
    return (estimate){product->alpha * sum, fabs(product->alpha) * (sqrt(squares) + fabs(sum))};
}

double deviation(double d, estimate e, softmma_format stored) {
    if (!isfinite(d) || !isfinite(e.value))
        return isfinite(d) || isfinite(stored ? rounded_to(stored, e.value) : e.value) ? INFINITY
                                                                                       : 0;
    double distance = fabs(d - e.value) - (stored ? ulp_at(stored, d) / 2 : 0);
    return distance > 0 ? distance / fmin(e.scale, 0x1p1023) : 0;
}

misfit misfit_of(const softmma_gemm_desc *product, const sample *outputs, narrowing inputs,
                 softmma_format stored) {
    double deviations[SAMPLE_SIZE];
    for (int i = 0; i < outputs->count; i++) {
        softmma_position at = outputs->at[i];
        deviations[i] = deviation(output_at(product, at), estimate_at(product, at, inputs),
                                  i < outputs->telling ? SOFTMMA_NO_FORMAT : stored);
    }
    double *random = deviations + outputs->telling;
    int count = outputs->count - outputs->telling;
    misfit m = {median_of(deviations, outputs->telling), median_of(random, count)};
    m.high = random[(7 * count - 1) / 8];
    return m;
}

output_formats output_formats_of(const softmma_gemm_desc *product) {
    static const softmma_format narrower[] = {SOFTMMA_F32, SOFTMMA_F16, SOFTMMA_BF16};
    softmma_format own = product->d.format;
    output_formats formats = {1, {own}};
    for (int i = 0; i < 3; i++)
        if (is_floating(own) && bytes_of(narrower[i]) < bytes_of(own) &&
            holds_matrix(narrower[i], &product->d, product->m, product->n))
            formats.at[formats.count++] = narrower[i];
    return formats;
}
