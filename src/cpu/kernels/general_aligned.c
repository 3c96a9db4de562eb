/* The general step of the aligned rule. Each stage takes all the rows before the next begins: a
 * row's whole step is too long a chain for the processor to overlap it with the next row's.
 *
 * A "scale" is the inverse of a grid's unit. A NaN or an infinity among the terms leaves the total
 * not finite, and only then is it looked for. */
#include "general_rounding.h"

/* What a row's stages hand on. */
typedef struct progress {
    general_row totals;         /* in units of the shared grid, or at first of the products' */
    halves unit, products_unit; /* of those two */
    halves c_exponent;
    halves exponents[SMM_MAX_PARTS];
} progress;

typedef struct step {
    rules r;
    general_work work;
    progress *rows;
} step;

/* ---- Grids, whose exponents are f64's fields ---- */

/* All zeros have a very small one. */
INLINE halves largest_exponent(factors f, int first, int count) {
    halves largest = (halves){0} + (1023 - 500);
    for (int k = first; k < first + count; k += 2)
        UNROLLED (i, 2)
            largest = max_halves(largest,
                                 (halves)splat(f.a[k + i].exponent) + line_of(f, k + i)->exponents);
    return largest;
}

/* 2 to the exponents of vector v. */
INLINE doubles power_at(halves fields, int v) {
    longs moved = (longs)fields << (52 - 16 * v);
    return v == 0 ? (doubles)moved : power_of((doubles)moved);
}

INLINE halves inverse_at(halves fields) {
    return 2046 - fields;
}

INLINE halves fields_of(const general_row x) {
    words even = upper_words(x[0], x[2]), odd = upper_words(x[1], x[3]);
    return (halves)((even >> 20 & 0x7ff) | (odd >> 4 & 0x7ff0000));
}

INLINE void find_exponents(const step *s, int parts, int count) {
    const softmma_arithmetic *x = &s->r.x;
    halves least_unit = (halves){0} + (int16_t)(1023 + x->least_unit);
    halves least_c = (halves){0} + (int16_t)(1023 + smm_least_exponent(x->d));
    for (int row = 0; row < s->work.rows; row++) {
        progress *p = &s->rows[row];
        factors f = factors_of(&s->work, parts * count, row);
        halves largest = p->exponents[0] = largest_exponent(f, 0, count);
        for (int part = 1; part < parts; part++)
            largest =
                max_halves(largest, p->exponents[part] = largest_exponent(f, part * count, count));
        halves products_unit = p->products_unit = largest - (int16_t)x->part_bits;
        halves c = fields_of(s->work.c[row]);
        c = p->c_exponent = max_halves(c, least_c) & (c > 0);
        halves c_unit = c - (int16_t)x->c_bits;
        p->unit = max_halves(max_halves(products_unit, least_unit), c_unit);
    }
}

/* ---- c ---- */

INLINE void make_whole(softmma_rounding rounding, general_row x) {
    EACH_VECTOR (v)
        x[v] = whole(rounding, x[v]);
}

/* c in units of the shared grid. One that is dropped gets the scale zero. */
INLINE void align_c(const step *s, int row, general_row units) {
    const softmma_arithmetic *x = &s->r.x;
    halves unit = s->rows[row].unit, scale = inverse_at(unit);
    if (x->c_dropped) scale &= unit - (int16_t)x->c_dropped < s->rows[row].c_exponent;
    EACH_VECTOR (v)
        units[v] = s->work.c[row][v] * power_at(scale, v);
    BY_ROUNDING(make_whole, x->c_rounding, units);
}

/* ---- Products ---- */

/* Under one's complement the scales have c's sign, so that a product which opposes c is negative.
 * With its last bit set, it is then floored to a unit less, even if it is whole or zero. */
INLINE doubles whole_product(softmma_rounding rounding, doubles x) {
    if (rounding == SOFTMMA_ROUND_COMPLEMENT) return wide_floor((doubles)((longs)x | 1));
    return whole(rounding, x);
}

INLINE void sum_products(softmma_rounding rounding, factors f, int first, int count,
                         const general_row scales, general_row sums) {
    EACH_VECTOR (v)
        sums[v] = whole_product(rounding, product(f, first, v) * scales[v]) +
                  whole_product(rounding, product(f, first + 1, v) * scales[v]);
    for (int k = first + 2; k < first + count; k += 2)
        EACH_VECTOR (v)
            sums[v] += whole_product(rounding, product(f, k, v) * scales[v]) +
                       whole_product(rounding, product(f, k + 1, v) * scales[v]);
}

INLINE void join_products(softmma_rounding rounding, const step *s, int group) {
    for (int row = 0; row < s->work.rows; row++) {
        progress *p = &s->rows[row];
        longs signs[GENERAL_VECTORS] = {0};
        general_row scales, sums;
        EACH_VECTOR (v) {
            if (rounding == SOFTMMA_ROUND_COMPLEMENT)
                signs[v] = (longs)s->work.c[row][v] & F64_SIGN;
            scales[v] = (doubles)((longs)power_at(inverse_at(p->unit), v) | signs[v]);
        }
        sum_products(rounding, factors_of(&s->work, group, row), 0, group, scales, sums);
        general_row c;
        align_c(s, row, c);
        EACH_VECTOR (v)
            p->totals[v] = c[v] + (doubles)((longs)sums[v] ^ signs[v]);
    }
}

/* The field of what turns units of one grid into another's. Past 2^-200 only signs are left. */
INLINE halves ratio_of(halves from_unit, halves to_unit) {
    return max_halves(from_unit - to_unit, (halves){0} - 200) + 1023;
}

/* Sums one part on its own grid, and adds it to the totals: on the products' grid if it `gathers`.
 */
INLINE void add_part(softmma_rounding rounding, const step *s, int part, int count, bool gathers) {
    const softmma_arithmetic *x = &s->r.x;
    for (int row = 0; row < s->work.rows; row++) {
        progress *p = &s->rows[row];
        halves own = p->exponents[part] - (int16_t)x->product_bits;
        halves ratio = ratio_of(own, gathers ? p->products_unit : p->unit);
        general_row scales, sums;
        EACH_VECTOR (v)
            scales[v] = power_at(inverse_at(own), v);
        sum_products(rounding, factors_of(&s->work, x->group, row), part * count, count, scales,
                     sums);
        EACH_VECTOR (v)
            sums[v] *= power_at(ratio, v);
        BY_ROUNDING(make_whole, x->part_rounding, sums);
        general_row before = {0};
        if (part)
            EACH_VECTOR (v)
                before[v] = p->totals[v];
        else if (!gathers)
            align_c(s, row, before);
        EACH_VECTOR (v)
            p->totals[v] = before[v] + sums[v];
    }
}

INLINE void join_sums(softmma_rounding rounding, const step *s) {
    for (int row = 0; row < s->work.rows; row++) {
        progress *p = &s->rows[row];
        halves ratio = ratio_of(p->products_unit, p->unit);
        general_row c;
        align_c(s, row, c);
        EACH_VECTOR (v)
            p->totals[v] = c[v] + whole(rounding, p->totals[v] * power_at(ratio, v));
    }
}

INLINE void join_parts(const step *s, int count) {
    const softmma_arithmetic *x = &s->r.x;
    /* A lone part is on the products' grid already, unless that is coarser than its own. */
    bool gathers =
        x->c_joins == SOFTMMA_JOIN_SUM && (x->parts > 1 || x->part_bits < x->product_bits);
    for (int part = 0; part < x->parts; part++)
        BY_ROUNDING(add_part, x->product_rounding, s, part, count, gathers);
    if (gathers) BY_ROUNDING(join_sums, x->part_rounding, s);
}

/* ---- Results ---- */

/* Adding +0 gives a zero its sign. */
INLINE void unscale(const progress *p, general_row totals) {
    EACH_VECTOR (v)
        totals[v] = wide_add_exact(p->totals[v], power_at(p->unit, v), (doubles){0});
}

/* Returns whether every total was ordinary, and so is rounded rightly. */
INLINE bool finish_as_ordinary(softmma_rounding rounding, const step *s) {
    extremes seen = NO_EXTREMES;
    for (int row = 0; row < s->work.rows; row++) {
        general_row totals;
        unscale(&s->rows[row], totals);
        seen = including(seen, totals);
        if (s->r.x.sum_bits) BY_ROUNDING(keep_bits, s->r.x.sum_rounding, totals, s->r.x.sum_bits);
        keep_bits(rounding, totals, s->r.fraction_bits);
        EACH_VECTOR (v)
            s->work.results[row][v] = totals[v];
    }
    return are_ordinary(&s->r, seen);
}

static void finish_the_rest(const softmma_arithmetic *x, const general_work *work,
                            const progress *rows, bool overflows) {
    const rules r = rules_of(x);
    for (int row = 0; row < work->rows; row++) {
        general_row totals;
        unscale(&rows[row], totals);
        if (!overflows && is_ordinary(&r, totals)) continue;
        general_finish(&r, totals);
        general_settle(&r, factors_of(work, x->group, row), overflows, work->c[row], totals);
        EACH_VECTOR (v)
            work->results[row][v] = totals[v];
    }
}

/* `count` is the products in a part. */
INLINE void align_terms(const step *s, int count) {
    const softmma_arithmetic *x = &s->r.x;
    if (x->parts == 1)
        find_exponents(s, 1, count);
    else
        find_exponents(s, x->parts, count);
    if (x->c_joins != SOFTMMA_JOIN_PRODUCTS)
        join_parts(s, count);
    else if (x->product_rounding == SOFTMMA_ROUND_COMPLEMENT)
        join_products(SOFTMMA_ROUND_COMPLEMENT, s, count);
    else
        BY_ROUNDING(join_products, x->product_rounding, s, count);
}

void general_aligned_step(const softmma_arithmetic *x, const general_work *work) {
    _Alignas(64) progress rows[GENERAL_ROWS];
    const step s = {.r = rules_of(x), .work = *work, .rows = rows};
    if (x->group == 2 * x->parts)
        align_terms(&s, 2);
    else
        align_terms(&s, x->group / x->parts);

    bool overflows = work->has_extremes && x->products_overflow && !x->saturate;
    if (overflows || !BY_ROUNDING(finish_as_ordinary, x->rounding, &s))
        finish_the_rest(x, work, rows, overflows);
}
