/* The aligned rule, which most matrix cores follow.
 *
 * A grid is the multiples of a power of two, its unit. The products and c share one that keeps a
 * fixed number of bits below their largest exponents. Terms are rounded onto it and added exactly,
 * and the total is rounded to a result. The products may first be summed in parts, each on a grid
 * of its own. */
#include "../step.h"

/* The largest exponent of the nonzero terms. */
static int largest_exponent(const smm_number *terms, int count) {
    int largest = SMM_NO_EXPONENT;
    for (int k = 0; k < count; k++)
        if (!smm_is_zero(terms[k])) largest = smm_max(largest, terms[k].exponent);
    return largest;
}

static void overflow_products(const smm_step *s, smm_number *p) {
    for (int k = 0; k < s->arithmetic->group; k++)
        if (smm_is_finite(p[k]) && smm_leading_bit(p[k]) >= 128)
            p[k] = smm_replace(s, "product", "overflows", k, p[k], smm_infinity(p[k].negative));
}

/* A product whose sign differs from c's is negated by one's complement and never corrected, so it
 * loses one more unit, even if it is exact or zero. */
static int64_t complemented(const smm_step *s, int k, smm_number product, int unit) {
    int64_t units = smm_align(s, "product", k, product, unit, SOFTMMA_ROUND_CUT);
    if (product.negative == s->c.negative) return units;
    int64_t further = units + (product.negative ? -1 : 1);
    smm_replace(s, "product", "opposes c and loses a unit", k, smm_from_units(units, unit),
                smm_from_units(further, unit));
    return further;
}

static int64_t sum_products(const smm_step *s, const smm_number *p, int first, int count,
                            int unit) {
    softmma_rounding rounding = s->arithmetic->product_rounding;
    int64_t sum = 0;
    for (int k = first; k < first + count; k++)
        sum += rounding == SOFTMMA_ROUND_COMPLEMENT
                   ? complemented(s, k, p[k], unit)
                   : smm_align(s, "product", k, p[k], unit, rounding);
    return sum;
}

static const char *name_of_part(const softmma_arithmetic *x, int part) {
    static const char *const names[SMM_MAX_PARTS] = {"part 1", "part 2", "part 3", "part 4",
                                                     "part 5", "part 6", "part 7", "part 8"};
    if (x->parts == 1) return "products";
    if (x->parts > 2) return names[part];
    if (x->interleaved) return part ? "odd products" : "even products";
    return part ? "second half" : "first half";
}

/* Sums each part on its own grid, and then all of them on that of `unit`. */
static int64_t sum_parts(const smm_step *s, const smm_number *p, int unit) {
    const softmma_arithmetic *x = s->arithmetic;
    smm_number sums[SMM_MAX_PARTS];
    for (int part = 0, count = x->group / x->parts; part < x->parts; part++) {
        int own = largest_exponent(p + part * count, count) - x->product_bits;
        sums[part] = smm_from_units(sum_products(s, p, part * count, count, own), own);
    }
    int64_t total = 0;
    for (int part = 0; part < x->parts; part++)
        total +=
            x->parts == 1 && unit == sums[0].unit
                ? smm_to_units(sums[0], unit, SOFTMMA_ROUND_CUT)
                : smm_align(s, name_of_part(x, part), SMM_NO_K, sums[part], unit, x->part_rounding);
    return total;
}

/* The products' share of the total. Alone, they would have the unit `own`. */
static int64_t align_products(const smm_step *s, const smm_number *p, int own, int unit) {
    const softmma_arithmetic *x = s->arithmetic;
    if (x->c_joins == SOFTMMA_JOIN_PRODUCTS) return sum_products(s, p, 0, x->group, unit);
    if (x->c_joins == SOFTMMA_JOIN_PARTS) return sum_parts(s, p, unit);
    smm_number sum = smm_from_units(sum_parts(s, p, own), own);
    return smm_align(s, "products", SMM_NO_K, sum, unit, x->part_rounding);
}

static int64_t align_c(const smm_step *s, int unit) {
    const softmma_arithmetic *x = s->arithmetic;
    smm_number c = s->c;
    if (x->c_dropped && !smm_is_zero(c) && unit - c.exponent >= x->c_dropped)
        c = smm_replace(s, "c", "is too small and dropped", SMM_NO_K, c, smm_zero(false));
    return smm_align(s, "c", SMM_NO_K, c, unit, x->c_rounding);
}

uint64_t smm_aligned_step(const smm_step *s) {
    const softmma_arithmetic *x = s->arithmetic;
    smm_number p[SMM_MAX_GROUP];
    smm_products(s, p);
    if (x->products_overflow && !x->saturate) overflow_products(s, p);
    uint64_t settled;
    if (smm_specials_settle(s, p, &settled)) return settled;

    int products_unit = largest_exponent(p, x->group) - x->part_bits;
    int c_unit = largest_exponent(&s->c, 1) - x->c_bits;
    int unit = smm_max(smm_max(products_unit, c_unit), x->least_unit);

    /* In the order in which they meet, for the observer's sake. */
    bool c_is_first = x->c_joins == SOFTMMA_JOIN_PRODUCTS;
    int64_t total = c_is_first ? align_c(s, unit) : 0;
    total += align_products(s, p, products_unit, unit);
    if (!c_is_first) total += align_c(s, unit);
    return smm_finish(s, "sum", smm_from_units(total, unit));
}
