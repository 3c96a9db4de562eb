#include "constants.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* `NUMBER_OR_NONE` and `POWER_OR_NONE` have 0 as one more value, after the others. */
typedef enum value_kind {
    CHOICE,
    NUMBER,
    NUMBER_OR_NONE,
    POWER,
    POWER_OR_NONE,
    NAN_BITS
} value_kind;

#define AT(field) offsetof(softmma_arithmetic, field)

/* For powers of two, `least` and `most` are the exponents. */
static const struct description {
    const char *word;
    size_t offset;
    value_kind kind;
    int least, most;
} table[FIT_CHOICES] = {
    [FIT_RULE] = {"rule", AT(rule), CHOICE, SOFTMMA_RULE_ALIGNED, SOFTMMA_RULE_TREE},
    [FIT_GROUP] = {"group", AT(group), POWER, 0, 6},
    [FIT_DEAL] = {"deal", AT(deal), POWER_OR_NONE, 0, 5},
    [FIT_C_LAST] = {"c-last", AT(c_last), CHOICE, 0, 1},
    [FIT_SUBNORMAL_INPUTS] = {"subnormal-inputs", AT(subnormal_inputs), CHOICE, 0, 2},
    [FIT_SUBNORMAL_C] = {"subnormal-c", AT(subnormal_c), CHOICE, 0, 2},
    [FIT_C_JOINS] = {"c-joins", AT(c_joins), CHOICE, 0, 2},
    [FIT_PARTS] = {"parts", AT(parts), POWER, 0, 3},
    [FIT_INTERLEAVED] = {"interleaved", AT(interleaved), CHOICE, 0, 1},
    [FIT_EXPONENTS] = {"exponents", AT(exponents), CHOICE, 0, 2},
    [FIT_PRODUCT_BITS] = {"product-bits", AT(product_bits), NUMBER, 4, 40},
    [FIT_PRODUCT_ROUNDING] = {"product-rounding", AT(product_rounding), CHOICE, 0, 4},
    [FIT_PART_BITS] = {"part-bits", AT(part_bits), NUMBER, 4, 40},
    [FIT_PART_ROUNDING] = {"part-rounding", AT(part_rounding), CHOICE, 0, 3},
    [FIT_C_BITS] = {"c-bits", AT(c_bits), NUMBER, 4, 48},
    [FIT_C_ROUNDING] = {"c-rounding", AT(c_rounding), CHOICE, 0, 3},
    [FIT_LEAST_UNIT] = {"least-unit", AT(least_unit), NUMBER, FIT_NO_LEAST_UNIT, -1},
    [FIT_C_DROPPED] = {"c-dropped", AT(c_dropped), NUMBER_OR_NONE, 1, 64},
    [FIT_PRODUCTS_OVERFLOW] = {"products-overflow", AT(products_overflow), CHOICE, 0, 1},
    [FIT_SUM_BITS] = {"sum-bits", AT(sum_bits), NUMBER_OR_NONE, 4, 48},
    [FIT_SUM_ROUNDING] = {"sum-rounding", AT(sum_rounding), CHOICE, 0, 3},
    [FIT_ROUNDING] = {"rounding", AT(rounding), CHOICE, 0, 3},
    [FIT_SATURATE] = {"saturate", AT(saturate), CHOICE, 0, 1},
    [FIT_FLUSH_RESULTS] = {"flush-results", AT(flush_results), CHOICE, 0, 1},
    [FIT_UNSIGNED_ZERO] = {"unsigned-zero", AT(unsigned_zero), CHOICE, 0, 1},
    [FIT_PAYLOADS] = {"payloads", AT(payloads), CHOICE, 0, 2},
    [FIT_NAN] = {"nan", AT(nan), NAN_BITS},
    [FIT_FACTOR_NAN] = {"factor-nan", AT(factor_nan), NAN_BITS},
    [FIT_ALL_BITS] = {NULL, AT(product_bits), NUMBER, 4, 40},
    [FIT_GRID_BITS] = {NULL, AT(product_bits), NUMBER, 4, 40},
    [FIT_ALL_ROUNDINGS] = {NULL, AT(product_rounding), CHOICE, 0, 3}};

const char *constant_word(constant which) {
    return table[which].word;
}

const char *constant_text(char text[FIT_WORD_BYTES], const softmma_arithmetic *x, constant which) {
    char file[4096], start[FIT_WORD_BYTES];
    size_t length;
    *text = 0;
    if (softmma_arithmetic_print(file, sizeof file, &length, x, 1) != SOFTMMA_OK) return text;
    snprintf(start, sizeof start, "\n%s ", table[which].word);
    const char *line = strstr(file, start);
    if (line) sscanf(line, "%*s %23s", text);
    if (line && (which == FIT_PART_BITS || which == FIT_C_BITS))
        snprintf(text, FIT_WORD_BYTES, "%d", which == FIT_C_BITS ? x->c_bits : x->part_bits);
    return text;
}

bool constant_is_number(constant which) {
    return table[which].kind == NUMBER || table[which].kind == NUMBER_OR_NONE;
}

/* ---- Values ---- */

int constant_values(const fit_set *set, constant which) {
    const struct description *d = &table[which];
    if (d->kind == NAN_BITS) return set->nan_count;
    return d->most - d->least + 1 + (d->kind == NUMBER_OR_NONE || d->kind == POWER_OR_NONE);
}

static int32_t value_at(const struct description *d, int number) {
    int value = d->least + number;
    return value > d->most ? 0 : d->kind == POWER || d->kind == POWER_OR_NONE ? 1 << value : value;
}

int constant_number(const fit_set *set, const softmma_arithmetic *x, constant which) {
    const struct description *d = &table[which];
    const void *field = (const char *)x + d->offset;
    for (int number = 0; number < constant_values(set, which); number++)
        if (d->kind == NAN_BITS ? set->nans[number] == *(const uint64_t *)field
                                : value_at(d, number) == *(const int32_t *)field)
            return number;
    return -1;
}

static void change_rule(softmma_arithmetic *x, softmma_rule rule) {
    if (rule == x->rule) return;
    x->rule = rule;
    memset(&x->c_joins, 0, AT(rounding) - AT(c_joins));
    x->c_last = false;
    if (rule == SOFTMMA_RULE_TREE) {
        x->payloads = SOFTMMA_PAYLOADS_NONE;
        x->factor_nan = x->nan;
    }
    if (rule != SOFTMMA_RULE_ALIGNED) return;
    x->product_bits = x->part_bits = x->c_bits = table[FIT_PRODUCT_BITS].most;
    x->parts = 1;
    if (x->group == 1) x->group = 2;
}

static void change_joining(softmma_arithmetic *x, softmma_joining joins) {
    if (x->c_joins == SOFTMMA_JOIN_PRODUCTS && joins != x->c_joins) {
        if (x->product_rounding == SOFTMMA_ROUND_COMPLEMENT)
            x->product_rounding = SOFTMMA_ROUND_CUT;
        x->part_rounding = x->product_rounding;
    }
    if (joins == SOFTMMA_JOIN_PRODUCTS && x->parts) {
        x->parts = 1;
        x->product_bits = x->part_bits = (int32_t)least(x->product_bits, x->part_bits);
    }
}

void constant_set(const fit_set *set, softmma_arithmetic *x, constant which, int number) {
    if (table[which].kind == NAN_BITS) {
        if (which == FIT_FACTOR_NAN || x->factor_nan == x->nan) x->factor_nan = set->nans[number];
        if (which == FIT_NAN) x->nan = set->nans[number];
        return;
    }
    int32_t value = value_at(&table[which], number);
    switch (which) {
    case FIT_RULE: change_rule(x, value); break;
    case FIT_C_JOINS: change_joining(x, value); break;
    case FIT_GROUP:
        if (x->deal >= value || value == x->products) x->deal = 0;
        if (x->parts > value / 2) x->parts = value / 2;
        break;
    case FIT_PRODUCT_BITS:
        if (x->c_joins == SOFTMMA_JOIN_PRODUCTS) x->part_bits = value;
        break;
    case FIT_ALL_BITS: x->part_bits = x->c_bits = value; break;
    case FIT_GRID_BITS:
        x->part_bits += value - x->product_bits;
        x->c_bits += value - x->product_bits;
        break;
    case FIT_ALL_ROUNDINGS: x->part_rounding = x->c_rounding = value; break;
    default: break;
    }
    memcpy((char *)x + table[which].offset, &value, sizeof value);
}

bool same_constants(const softmma_arithmetic *x, const softmma_arithmetic *y) {
    return memcmp(&x->rule, &y->rule, sizeof *x - AT(rule)) == 0;
}

/* ---- Moves ---- */

enum { MAX_TOGETHER = 4 };

static const struct move {
    int count;
    constant constants[MAX_TOGETHER];
} moves[] = {{2, {FIT_RULE, FIT_GROUP}},
             {2, {FIT_RULE, FIT_ALL_BITS}},
             {3, {FIT_GROUP, FIT_DEAL, FIT_C_LAST}},
             {4, {FIT_GROUP, FIT_C_JOINS, FIT_PARTS, FIT_INTERLEAVED}},
             {2, {FIT_ALL_BITS, FIT_ALL_ROUNDINGS}},
             {2, {FIT_EXPONENTS, FIT_GRID_BITS}},
             {2, {FIT_PRODUCT_BITS, FIT_PRODUCT_ROUNDING}},
             {3, {FIT_C_JOINS, FIT_PRODUCT_ROUNDING, FIT_PART_ROUNDING}},
             {2, {FIT_C_JOINS, FIT_PRODUCT_BITS}},
             {2, {FIT_C_JOINS, FIT_PART_BITS}},
             {2, {FIT_PART_BITS, FIT_PART_ROUNDING}},
             {2, {FIT_C_BITS, FIT_C_ROUNDING}},
             {2, {FIT_SUM_BITS, FIT_SUM_ROUNDING}},
             {2, {FIT_SUM_ROUNDING, FIT_ROUNDING}},
             {1, {FIT_LEAST_UNIT}},
             {1, {FIT_C_DROPPED}},
             {2, {FIT_SUBNORMAL_INPUTS, FIT_SUBNORMAL_C}},
             {2, {FIT_FLUSH_RESULTS, FIT_UNSIGNED_ZERO}},
             {2, {FIT_SATURATE, FIT_PRODUCTS_OVERFLOW}},
             {1, {FIT_GROUP}},
             {2, {FIT_PAYLOADS, FIT_NAN}},
             {3, {FIT_PAYLOADS, FIT_NAN, FIT_FACTOR_NAN}}};

enum { MOVES = sizeof moves / sizeof *moves };

/* A deal that deals nothing is valid, but only another way to say none. */
static bool is_valid(softmma_arithmetic *x) {
    if (x->deal && (x->deal >= x->group || x->group == x->products)) return false;
    return softmma_arithmetic_check(x) == SOFTMMA_OK;
}

static bool make_moves(const fit_set *set, const softmma_arithmetic *x, const struct move *move,
                       change_visitor *visit, void *user) {
    int combinations = 1;
    for (int i = 0; i < move->count; i++)
        combinations *= constant_values(set, move->constants[i]);
    softmma_arithmetic last = *x;
    for (int combination = 0; combination < combinations; combination++) {
        softmma_arithmetic changed = *x;
        for (int i = 0, stride = combinations; i < move->count; i++) {
            int values = constant_values(set, move->constants[i]);
            stride /= values;
            constant_set(set, &changed, move->constants[i], combination / stride % values);
        }
        if (!is_valid(&changed) || same_constants(&changed, x) || same_constants(&changed, &last))
            continue;
        last = changed;
        if (!visit(user, &changed)) return false;
    }
    return true;
}

void constants_sweep(const fit_set *set, const softmma_arithmetic *x, rng *r, change_visitor *visit,
                     void *user) {
    int order[MOVES] = {0};
    for (int i = 0; i < MOVES; i++) {
        int other = (int)rng_between(r, 0, i);
        order[i] = order[other];
        order[other] = i;
    }
    for (int i = 0; i < MOVES; i++)
        if (!make_moves(set, x, &moves[order[i]], visit, user)) return;
}

static void change_at_random(const fit_set *set, softmma_arithmetic *x, rng *r) {
    /* What places the grids is drawn more often than the flags, which sweeps get right. */
    bool of_grids = rng_between(r, 0, 1);
    constant which = of_grids ? rng_between(r, FIT_C_JOINS, FIT_ROUNDING)
                              : rng_between(r, FIT_GROUP, FIT_CHOICES - 1);
    int values = constant_values(set, which);
    if (!values) return;
    int number = (int)rng_between(r, 0, values - 1);
    if (constant_is_number(which) && rng_between(r, 0, 1))
        number = constant_number(set, x, which) + (int)rng_between(r, -2, 2);
    if (number >= 0 && number < values) constant_set(set, x, which, number);
}

void constants_shake(const fit_set *set, softmma_arithmetic *x, int count, rng *r) {
    for (int tries = 20 * count; count && tries; tries--) {
        softmma_arithmetic changed = *x;
        change_at_random(set, &changed, r);
        if (!is_valid(&changed) || same_constants(&changed, x)) continue;
        *x = changed;
        count--;
    }
}

/* ---- Plausibility ---- */

enum { USUAL_BITS = 24, LARGEST_GROUP = 64 };

bool plain_arithmetic(const fit_set *set, softmma_rule rule, softmma_arithmetic *x) {
    *x = set->shape;
    x->rule = rule;
    x->group = rule == SOFTMMA_RULE_FMA ? 1 : (int32_t)least(x->products, LARGEST_GROUP);
    if (rule == SOFTMMA_RULE_ALIGNED) x->product_bits = USUAL_BITS;
    if (rule <= SOFTMMA_RULE_TREE) x->rounding = SOFTMMA_ROUND_EVEN;
    return softmma_arithmetic_check(x) == SOFTMMA_OK;
}

/* A departure from the plain counts in hundreds. Smaller sums only choose within a range. */
static int oddness_of_grids(const softmma_arithmetic *x) {
    bool has_parts = x->c_joins != SOFTMMA_JOIN_PRODUCTS;
    softmma_rounding shared = has_parts ? x->part_rounding : x->product_rounding;
    int hundreds = 3 + x->c_joins + 3 * (x->parts > 1) + x->interleaved + 3 * x->c_last +
                   3 * (x->exponents != SOFTMMA_EXPONENTS_STORED) + 2 * x->products_overflow +
                   4 * (x->part_bits != x->product_bits) + 4 * (x->c_bits != x->part_bits) +
                   2 * (shared != x->product_rounding) + 2 * (shared != x->c_rounding) +
                   (x->product_rounding != SOFTMMA_ROUND_CUT) +
                   (x->product_rounding == SOFTMMA_ROUND_AWAY) +
                   2 * (x->product_rounding == SOFTMMA_ROUND_COMPLEMENT) +
                   5 * (x->least_unit != FIT_NO_LEAST_UNIT) + 5 * (x->c_dropped != 0) +
                   5 * (x->sum_bits != 0) + (x->sum_rounding != SOFTMMA_ROUND_CUT);
    return 100 * hundreds + 2 * abs(x->product_bits - USUAL_BITS) + x->parts +
           abs(x->part_bits - x->product_bits) + abs(x->c_bits - x->part_bits) + x->c_dropped +
           (x->sum_bits ? 48 - x->sum_bits : 0);
}

int oddness(const softmma_arithmetic *x) {
    uint64_t plain_nan = x->d == SOFTMMA_I32 ? 0 : softmma_encode(x->d, NAN, 0);
    int hundreds = (x->rule == SOFTMMA_RULE_TREE) + 4 * (x->deal != 0) + 2 * x->saturate +
                   2 * (x->subnormal_inputs != 0) + 2 * (x->subnormal_c != 0) +
                   2 * x->flush_results + x->unsigned_zero + (x->rounding > SOFTMMA_ROUND_EVEN) +
                   (x->payloads != 0) + (x->nan != plain_nan) + 2 * (x->factor_nan != x->nan);
    int rest = 10 * ilogb(LARGEST_GROUP / (double)x->group) + x->subnormal_inputs + x->subnormal_c +
               (x->rounding != SOFTMMA_ROUND_EVEN);
    return 100 * hundreds + rest + (x->rule == SOFTMMA_RULE_ALIGNED ? oddness_of_grids(x) : 0);
}

bool is_unusual_number(const softmma_arithmetic *x, constant which) {
    if (x->rule != SOFTMMA_RULE_ALIGNED) return false;
    switch (which) {
    case FIT_PRODUCT_BITS: return x->product_bits != USUAL_BITS;
    case FIT_PART_BITS: return x->part_bits != x->product_bits && x->part_bits != x->c_bits;
    case FIT_C_BITS: return x->c_bits != x->part_bits;
    case FIT_LEAST_UNIT: return x->least_unit != FIT_NO_LEAST_UNIT;
    case FIT_C_DROPPED: return x->c_dropped;
    case FIT_SUM_BITS: return x->sum_bits;
    default: return false;
    }
}
