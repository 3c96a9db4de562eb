/* The general step's way for results that are subnormal, too large or not finite. */
#include "general_rounding.h"

INLINE void round_above(softmma_rounding rounding, general_row x, int fraction_bits,
                        double least_power) {
    EACH_VECTOR (v) {
        doubles power = max_doubles(power_of(x[v]), splat_double(least_power));
        doubles unit = (doubles)((longs)power - ((uint64_t)fraction_bits << 52));
        doubles rounded = whole(rounding, x[v] * inverse_of(unit)) * unit;
        x[v] =
            rounding == SOFTMMA_ROUND_AWAY ? SELECT(wide_is_nan(rounded), x[v], rounded) : rounded;
    }
}

INLINE void bound(const rules *r, general_row x) {
    double largest = r->overflow - r->overflow * two_to(-1 - r->fraction_bits);
    doubles instead = splat_double(r->x.saturate ? largest : __builtin_inf());
    EACH_VECTOR (v) {
        doubles size = wide_magnitude(x[v]);
        x[v] = SELECT((size >= r->overflow) & (size < __builtin_inf()), with_sign_of(x[v], instead),
                      x[v]);
    }
}

void general_finish(const rules *r, general_row x) {
    double least_power = r->x.flush_results ? 0x1p-500 : r->least_normal;
    if (r->x.sum_bits) {
        BY_ROUNDING(round_above, r->x.sum_rounding, x, r->x.sum_bits, least_power);
        EACH_VECTOR (v)
            x[v] = unless((longs)(x[v] == 0), x[v]);
    }
    BY_ROUNDING(round_above, r->x.rounding, x, r->fraction_bits, least_power);
    if (r->x.flush_results)
        EACH_VECTOR (v)
            x[v] = flushed(x[v], r->x.d, SOFTMMA_SUBNORMALS_ZERO);
    if (r->x.unsigned_zero)
        EACH_VECTOR (v)
            x[v] = unless((longs)(x[v] == 0), x[v]);
    bound(r, x);
}

/* f64's own sums follow the rules' for NaNs and infinities. */
void general_settle(const rules *r, factors f, bool overflows, const general_row c,
                    general_row results) {
    general_row products = {0};
    longs factor_is_nan[GENERAL_VECTORS] = {0};
    for (int k = 0; k < r->x.group; k++)
        EACH_VECTOR (v) {
            doubles p = product(f, k, v);
            products[v] +=
                overflows ? SELECT(wide_magnitude(p) >= 0x1p128, p * __builtin_inf(), p) : p;
        }
    for (int k = 0; r->x.factor_nan != r->x.nan && k < r->x.group; k++)
        EACH_VECTOR (v)
            factor_is_nan[v] |=
                wide_is_nan(splat_double(f.a[k].value)) | wide_is_nan(line_of(f, k)->values[v]);

    EACH_VECTOR (v) {
        doubles sum = products[v] + c[v], special = with_own_nan(r, sum);
        if (r->x.payloads)
            special = SELECT(wide_is_nan(c[v]) & ~wide_is_nan(products[v]), c[v], special);
        special = SELECT(factor_is_nan[v], nan_of(r, r->x.factor_nan), special);
        results[v] = SELECT(wide_magnitude(sum) < __builtin_inf(), results[v], special);
    }
}

void general_flush_c(const softmma_arithmetic *x, general_row *c, int rows) {
    softmma_format d = x->d;
    softmma_subnormals reading = x->subnormal_c;
    for (int row = 0; reading && row < rows; row++)
        EACH_VECTOR (v)
            c[row][v] = flushed(c[row][v], d, reading);
}

void general_add_c(const softmma_arithmetic *x, general_row *c, const general_row *sums, int rows) {
    const rules r = rules_of(x);
    for (int row = 0; row < rows; row++) {
        general_row sum;
        EACH_VECTOR (v)
            sum[v] = c[row][v] + sums[row][v];
        if (is_ordinary(&r, sum)) {
            keep_bits(SOFTMMA_ROUND_EVEN, sum, r.fraction_bits);
        } else {
            round_above(SOFTMMA_ROUND_EVEN, sum, r.fraction_bits, r.least_normal);
            bound(&r, sum);
            EACH_VECTOR (v)
                sum[v] = with_own_nan(&r, sum[v]);
        }
        EACH_VECTOR (v)
            c[row][v] = sum[v];
    }
}
