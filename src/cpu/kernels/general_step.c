/* The general step. A row is four vectors, which take each branch on a constant together.
 *
 * A NaN or an infinity among the terms leaves the result not finite. One test of the results finds
 * that and overflow, and only then are they settled. */
#include "../../convert.h"
#include "emulator/step.h"
#include "general.h"
#include "modes.h"

#define EACH_VECTOR(v) UNROLLED (v, GENERAL_VECTORS)

/* The arithmetic, and what follows from its format d. */
typedef struct rules {
    softmma_arithmetic x;
    int fraction_bits;
    double least_normal;
    double least_power; /* below which a result gains no finer last place */
    double overflow;    /* the least result that does */
} rules;

static rules rules_of(const softmma_arithmetic *x) {
    const softmma_format_info *d = &smm_formats[x->d].info;
    double least_normal = two_to(smm_least_exponent(x->d));
    return (rules){.x = *x,
                   .fraction_bits = d->fraction_bits,
                   .least_normal = least_normal,
                   .least_power = x->flush_results ? 0x1p-500 : least_normal,
                   .overflow = two_to(d->bias + 1)};
}

/* One row's factors. */
typedef struct factors {
    const general_term *a;
    const general_line *b;
} factors;

INLINE const general_line *line_of(factors f, int k) {
    return (const general_line *)((const char *)f.b + f.a[k].offset);
}

INLINE doubles product(factors f, int k, int v) {
    return f.a[k].value * line_of(f, k)->values[v];
}

/* ---- Rounding ---- */

INLINE doubles inverse_of(doubles power) {
    return (doubles)(((uint64_t)2046 << 52) - (longs)power);
}

INLINE doubles with_sign_of(doubles sign, doubles size) {
    return (doubles)(((longs)sign & F64_SIGN) | (longs)size);
}

INLINE doubles unless(longs mask, doubles x) {
    return (doubles)((longs)x & ~mask);
}

INLINE doubles whole(doubles x, softmma_rounding rounding) {
    switch (rounding) {
    case SOFTMMA_ROUND_EVEN: return wide_nearest(x);
    case SOFTMMA_ROUND_AWAY: return with_sign_of(x, wide_truncate(wide_magnitude(x) + 0.5));
    case SOFTMMA_ROUND_FLOOR: return wide_floor(x);
    default: return wide_truncate(x);
    }
}

INLINE void make_whole_by(general_row x, softmma_rounding rounding) {
    EACH_VECTOR (v)
        x[v] = whole(x[v], rounding);
}

INLINE void make_whole(general_row x, softmma_rounding rounding) {
    if (rounding == SOFTMMA_ROUND_CUT)
        make_whole_by(x, SOFTMMA_ROUND_CUT);
    else if (rounding == SOFTMMA_ROUND_EVEN)
        make_whole_by(x, SOFTMMA_ROUND_EVEN);
    else if (rounding == SOFTMMA_ROUND_FLOOR)
        make_whole_by(x, SOFTMMA_ROUND_FLOOR);
    else
        make_whole_by(x, SOFTMMA_ROUND_AWAY);
}

INLINE void round_to_bits(general_row x, int fraction_bits, double least_power,
                          softmma_rounding rounding) {
    general_row unit;
    EACH_VECTOR (v) {
        doubles power = max_doubles(power_of(x[v]), splat_double(least_power));
        unit[v] = (doubles)((longs)power - ((uint64_t)fraction_bits << 52));
        x[v] *= inverse_of(unit[v]);
    }
    make_whole(x, rounding);
    EACH_VECTOR (v)
        x[v] *= unit[v];
}

/* smm_finish, but for overflow. */
INLINE void finish(const rules *r, general_row x) {
    round_to_bits(x, r->fraction_bits, r->least_power, r->x.rounding);
    if (r->x.flush_results) {
        uint64_t lost = r->x.unsigned_zero ? UINT64_MAX : ~F64_SIGN;
        EACH_VECTOR (v)
            x[v] = unless((longs)(wide_magnitude(x[v]) < r->least_normal) & lost, x[v]);
    } else if (r->x.unsigned_zero) {
        EACH_VECTOR (v)
            x[v] = unless((longs)(x[v] == 0), x[v]);
    }
}

/* ---- Overflow, infinities and NaNs ---- */

/* Whether every result is finite in the format d. */
INLINE bool all_fit(const rules *r, const general_row x) {
    doubles total = {0};
    EACH_VECTOR (v)
        total += wide_magnitude(x[v]);
    if (!ANY(~(longs)(total < r->overflow))) return true;
    longs fit = ~(longs){0};
    EACH_VECTOR (v)
        fit &= (longs)(wide_magnitude(x[v]) < r->overflow);
    return !ANY(~fit);
}

INLINE doubles bounded(const rules *r, doubles x) {
    double largest = r->overflow - r->overflow * two_to(-1 - r->fraction_bits);
    doubles size = wide_magnitude(x),
            instead = splat_double(r->x.saturate ? largest : __builtin_inf());
    return SELECT((size >= r->overflow) & (size < __builtin_inf()), with_sign_of(x, instead), x);
}

/* A NaN of the format d, with its payload. */
INLINE doubles nan_of(const rules *r, uint64_t bits) {
    uint64_t sign = bits >> (smm_bits(r->x.d) - 1) << 63;
    return (doubles)((longs){0} + (sign | F64_EXPONENT | bits << (52 - r->fraction_bits)));
}

INLINE doubles with_own_nan(const rules *r, doubles x) {
    return SELECT(wide_is_nan(x), nan_of(r, r->x.nan), x);
}

/* smm_specials_settle, where f64's own sums follow the same rule. */
static __attribute__((noinline)) void settle(const rules *r, factors f, bool overflows,
                                             const general_row c, general_row result) {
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
        result[v] = SELECT(wide_magnitude(sum) < __builtin_inf(), bounded(r, result[v]), special);
    }
}

INLINE void store_settled(const rules *r, factors f, bool overflows, general_row c,
                          const general_row result) {
    if (__builtin_expect(overflows || !all_fit(r, result), false)) {
        general_row settled;
        EACH_VECTOR (v)
            settled[v] = result[v];
        settle(r, f, overflows, c, settled);
        EACH_VECTOR (v)
            c[v] = settled[v];
    } else {
        EACH_VECTOR (v)
            c[v] = result[v];
    }
}

/* ---- The aligned rule ---- */

/* The field of the largest exponent among some products. All zeros have a very small one. */
INLINE halves largest_exponent(factors f, int first, int count) {
    halves largest = (halves){0} + (1023 - 500);
#pragma GCC unroll 2
    for (int k = first; k < first + count; k++)
        largest = max_halves(largest, (halves)splat(f.a[k].exponent) + line_of(f, k)->exponents);
    return largest;
}

INLINE void spread_powers(general_row powers, halves fields) {
    EACH_VECTOR (v)
        powers[v] = power_of((doubles)((longs)fields << (52 - 16 * v)));
}

/* Adds products to `sums`, as whole numbers once they are scaled. For one's complement, a scale has
 * c's sign, and so a product that opposes c comes out negative. */
INLINE void add_products_by(factors f, int first, int count, const general_row scales,
                            general_row sums, softmma_rounding rounding) {
#pragma GCC unroll 2
    for (int k = first; k < first + count; k++)
        EACH_VECTOR (v) {
            doubles scaled = product(f, k, v) * scales[v];
            sums[v] += whole(scaled, rounding);
            if (rounding == SOFTMMA_ROUND_COMPLEMENT)
                sums[v] += with_sign_of(scaled, splat_double(0.5));
        }
}

INLINE void add_products(const rules *r, factors f, int first, int count, const general_row scales,
                         general_row sums) {
    if (r->x.product_rounding == SOFTMMA_ROUND_CUT)
        add_products_by(f, first, count, scales, sums, SOFTMMA_ROUND_CUT);
    else if (r->x.product_rounding == SOFTMMA_ROUND_FLOOR)
        add_products_by(f, first, count, scales, sums, SOFTMMA_ROUND_FLOOR);
    else if (r->x.product_rounding == SOFTMMA_ROUND_EVEN)
        add_products_by(f, first, count, scales, sums, SOFTMMA_ROUND_EVEN);
    else
        add_products_by(f, first, count, scales, sums, SOFTMMA_ROUND_AWAY);
}

INLINE void add_complemented(const rules *r, factors f, const general_row c,
                             const general_row scales, general_row totals) {
    general_row along_c, sums;
    EACH_VECTOR (v) {
        along_c[v] = with_sign_of(c[v], scales[v]);
        sums[v] = splat_double(-0.5 * r->x.group); /* each product adds its sign times a half */
    }
    add_products_by(f, 0, r->x.group, along_c, sums, SOFTMMA_ROUND_COMPLEMENT);
    EACH_VECTOR (v)
        totals[v] += (doubles)((longs)sums[v] ^ ((longs)c[v] & F64_SIGN));
}

/* Sums each part on its own grid, and adds it to `totals` on that of `scales`. */
INLINE void add_parts(const rules *r, factors f, int parts, const halves *exponents,
                      const general_row scales, general_row totals) {
    int count = r->x.group >> __builtin_ctz(parts);
    for (int part = 0; part < parts; part++) {
        general_row own, sums = {0};
        spread_powers(own, (int16_t)(2046 + r->x.product_bits) - exponents[part]);
        add_products(r, f, part * count, count, own, sums);
        EACH_VECTOR (v)
            sums[v] *= inverse_of(own[v]) * scales[v];
        make_whole(sums, r->x.part_rounding);
        EACH_VECTOR (v)
            totals[v] += sums[v];
    }
}

INLINE void add_sum_of_parts(const rules *r, factors f, int parts, const halves *exponents,
                             halves own_unit, const general_row scales, general_row totals) {
    general_row own, sums = {0};
    spread_powers(own, 2046 - own_unit);
    add_parts(r, f, parts, exponents, own, sums);
    EACH_VECTOR (v)
        sums[v] *= inverse_of(own[v]) * scales[v];
    make_whole(sums, r->x.part_rounding);
    EACH_VECTOR (v)
        totals[v] += sums[v];
}

/* Finds the shared grid, from the field of the products' unit, and puts c on it. */
INLINE void align_c(const rules *r, const general_row c, halves products_unit, general_row scales,
                    general_row totals) {
    general_row units, powers;
    spread_powers(units,
                  max_halves(products_unit, (halves){0} + (int16_t)(1023 + r->x.least_unit)));
    EACH_VECTOR (v) {
        powers[v] = max_doubles(power_of(c[v]), splat_double(r->least_normal));
        doubles c_unit = (doubles)((longs)powers[v] - ((uint64_t)r->x.c_bits << 52));
        units[v] = max_doubles(units[v], unless((longs)(c[v] == 0), c_unit));
        scales[v] = inverse_of(units[v]);
        totals[v] = c[v] * scales[v];
    }
    if (r->x.c_dropped)
        EACH_VECTOR (v)
            totals[v] = unless((longs)(powers[v] * two_to(r->x.c_dropped) <= units[v]), totals[v]);
    make_whole(totals, r->x.c_rounding);
}

INLINE void aligned_row(const rules *r, softmma_joining joining, factors f, bool overflows,
                        general_row c) {
    int parts = joining == SOFTMMA_JOIN_PRODUCTS ? 1 : r->x.parts;
    int count = r->x.group >> __builtin_ctz(parts);
    halves exponents[SMM_MAX_PARTS], largest = {0};
    for (int part = 0; part < parts; part++)
        largest = max_halves(largest, exponents[part] = largest_exponent(f, part * count, count));
    halves products_unit = largest - (int16_t)r->x.part_bits;

    general_row scales, totals;
    align_c(r, c, products_unit, scales, totals);
    if (joining == SOFTMMA_JOIN_SUM)
        add_sum_of_parts(r, f, parts, exponents, products_unit, scales, totals);
    else if (joining == SOFTMMA_JOIN_PARTS)
        add_parts(r, f, parts, exponents, scales, totals);
    else if (r->x.product_rounding == SOFTMMA_ROUND_COMPLEMENT)
        add_complemented(r, f, c, scales, totals);
    else
        add_products(r, f, 0, count, scales, totals);

    /* A zero here is +0. */
    EACH_VECTOR (v)
        totals[v] = wide_add_exact(totals[v], inverse_of(scales[v]), (doubles){0});
    if (r->x.sum_bits) {
        round_to_bits(totals, r->x.sum_bits, r->least_power, r->x.sum_rounding);
        EACH_VECTOR (v)
            totals[v] += 0.0;
    }
    finish(r, totals);
    store_settled(r, f, overflows, c, totals);
}

/* ---- The exact rule, rounding downward ----
 *
 * The sum is bracketed from below and, by summing its negation, from above. It lies strictly
 * between the bounds unless they are equal, and rounding is monotonic. */

static smm_number number_of(double x) {
    smm_number exact = smm_from_double(x);
    int zeros = exact.magnitude ? __builtin_ctzll((uint64_t)exact.magnitude) : 0;
    exact.magnitude >>= zeros;
    exact.unit += zeros;
    return exact;
}

static double step_by_reference(const rules *r, factors f, double c, int v, int lane) {
    smm_number a[SMM_MAX_GROUP], b[SMM_MAX_GROUP];
    for (int k = 0; k < r->x.group; k++) {
        a[k] = number_of(f.a[k].value);
        b[k] = number_of(line_of(f, k)->values[v][lane]);
    }
    smm_step step = {.arithmetic = &r->x, .a = a, .b = b, .c = number_of(c)};
    return smm_to_double(smm_decode(r->x.d, smm_exact_step(&step)));
}

/* The nearest value with its last bit set that lies between a bound and the other. It is no tie and
 * no value of d, so it rounds as what is just inside the bound does. */
INLINE doubles just_inside(doubles bound, doubles other) {
    longs is_outer = (longs)(wide_magnitude(bound) > wide_magnitude(other));
    return (doubles)(((longs)bound + is_outer) | ((longs)(bound != other) & 1));
}

static __attribute__((noinline)) void resolve(const rules *r, factors f, const general_row c,
                                              const general_row low, general_row high) {
    general_row from_low, from_high;
    EACH_VECTOR (v) {
        from_low[v] = just_inside(low[v], high[v]);
        from_high[v] = just_inside(high[v], low[v]);
    }
    finish(r, from_low);
    finish(r, from_high);
    for (int v = 0; v < GENERAL_VECTORS; v++) {
        longs undecided = (longs)(low[v] * high[v] <= 0) | (longs)(from_low[v] != from_high[v]);
        undecided &= (longs)(low[v] < high[v]);
        high[v] = from_high[v];
        for (int lane = 0; ANY(undecided) && lane < WIDE_LANES; lane++)
            if (undecided[lane]) high[v][lane] = step_by_reference(r, f, c[v][lane], v, lane);
    }
}

INLINE void exact_row(const rules *r, factors f, general_row c) {
    general_row low, negated_high, high;
    EACH_VECTOR (v) {
        low[v] = c[v];
        negated_high[v] = -c[v];
    }
    for (int k = 0; k < r->x.group; k++)
        EACH_VECTOR (v) {
            doubles a = splat_double(f.a[k].value), b = line_of(f, k)->values[v];
            low[v] = wide_add_exact(a, b, low[v]);
            negated_high[v] = wide_subtract_exact(a, b, negated_high[v]);
        }
    longs inexact = {0};
    EACH_VECTOR (v) {
        PIN(negated_high[v]); /* lest the compiler cancel the negations */
        high[v] = unless((longs)(negated_high[v] == 0), -negated_high[v]);
        inexact |= (longs)(low[v] < high[v]);
    }
    if (__builtin_expect(ANY(inexact), false)) {
        general_row bounds[2];
        EACH_VECTOR (v) {
            bounds[0][v] = low[v];
            bounds[1][v] = high[v];
        }
        resolve(r, f, c, bounds[0], bounds[1]);
        store_settled(r, f, false, c, bounds[1]);
    } else {
        finish(r, high);
        store_settled(r, f, false, c, high);
    }
}

/* ---- The tree rule ----
 *
 * Rounding a sum of two f32 values to f64 first changes nothing, if both go to nearest or both
 * toward zero. */

INLINE void round_node(const rules *r, bool has_extremes, general_row x) {
    finish(r, x);
    if (has_extremes)
        EACH_VECTOR (v)
            x[v] = bounded(r, x[v]);
}

/* Sums wait on a stack, which is added up as a binary counter carries. */
INLINE void tree_row(const rules *r, factors f, bool has_extremes, general_row c) {
    general_row waiting[8], sum = {0}, *top = waiting;
    for (int k = 0; k < r->x.group; k++) {
        EACH_VECTOR (v)
            sum[v] = product(f, k, v);
        if (has_extremes || r->x.unsigned_zero) round_node(r, has_extremes, sum);
        for (int carries = k; carries & 1; carries >>= 1) {
            top--;
            EACH_VECTOR (v)
                sum[v] += (*top)[v];
            round_node(r, has_extremes, sum);
        }
        EACH_VECTOR (v)
            (*top)[v] = sum[v];
        top++;
    }
    EACH_VECTOR (v)
        sum[v] += c[v];
    finish(r, sum);
    bool fit = all_fit(r, sum);
    EACH_VECTOR (v)
        c[v] = fit ? sum[v] : with_own_nan(r, bounded(r, sum[v]));
}

/* ---- The rows of a step ---- */

INLINE factors factors_of(const rules *r, const general_work *work, int row) {
    return (factors){work->a + row * r->x.group, work->b};
}

INLINE void aligned_rows(const rules *r, const general_work *work, softmma_joining joining) {
    bool overflows = work->has_extremes && r->x.products_overflow && !r->x.saturate;
    for (int row = 0; row < work->rows; row++)
        aligned_row(r, joining, factors_of(r, work, row), overflows, work->c[row]);
}

static void exact_rows(const rules *r, const general_work *work) {
    set_mode(DOWNWARD);
    for (int row = 0; row < work->rows; row++)
        exact_row(r, factors_of(r, work, row), work->c[row]);
    set_mode(TO_NEAREST);
}

static void tree_rows(const rules *r, const general_work *work) {
    if (r->x.rounding == SOFTMMA_ROUND_CUT) set_mode(TOWARD_ZERO);
    for (int row = 0; row < work->rows; row++)
        tree_row(r, factors_of(r, work, row), work->has_extremes, work->c[row]);
    set_mode(TO_NEAREST);
}

void general_step(const softmma_arithmetic *x, const general_work *given) {
    const rules r = rules_of(x);
    const general_work work = *given;
    if (x->rule == SOFTMMA_RULE_EXACT)
        exact_rows(&r, &work);
    else if (x->rule == SOFTMMA_RULE_TREE)
        tree_rows(&r, &work);
    else if (x->c_joins == SOFTMMA_JOIN_SUM)
        aligned_rows(&r, &work, SOFTMMA_JOIN_SUM);
    else if (x->c_joins == SOFTMMA_JOIN_PARTS)
        aligned_rows(&r, &work, SOFTMMA_JOIN_PARTS);
    else
        aligned_rows(&r, &work, SOFTMMA_JOIN_PRODUCTS);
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
        round_to_bits(sum, r.fraction_bits, r.least_normal, SOFTMMA_ROUND_EVEN);
        bool fit = all_fit(&r, sum);
        EACH_VECTOR (v)
            c[row][v] = fit ? sum[v] : with_own_nan(&r, bounded(&r, sum[v]));
    }
}
