#include "quick.h"

enum { NO_EXPONENT = -10000, MAX_PARTS = 8, OVERFLOW_EXPONENT = 128 };

/* One result in the making. The running value is kept as bits of the format d. */
typedef struct chain {
    const softmma_arithmetic *x;
    const fit_term *terms;
    places nonzero, negative;
    int fraction, least; /* d's fraction bits and least exponent */
    uint64_t sign, infinity;
    bool saturate;
} chain;

typedef struct number {
    int64_t value; /* in units of 2^unit */
    int unit;
} number;

static int larger(int x, int y) {
    return x > y ? x : y;
}

static int leading_bit(int64_t value) {
    return 63 - __builtin_clzll(value < 0 ? -value : value);
}

static inline int64_t to_units(number x, int unit, softmma_rounding rounding) {
    int shift = unit - x.unit;
    if (shift <= 0) return (int64_t)((uint64_t)x.value << (-shift & 63));
    if (shift > 62) shift = 62;
    int64_t lost = ((int64_t)1 << shift) - 1, minus = x.value >> 63;
    switch (rounding) {
    case SOFTMMA_ROUND_FLOOR: return x.value >> shift;
    case SOFTMMA_ROUND_EVEN: return (x.value + lost / 2 + (x.value >> shift & 1)) >> shift;
    case SOFTMMA_ROUND_AWAY: return (x.value + lost / 2 + 1 + minus) >> shift;
    default: return (x.value + (lost & minus)) >> shift;
    }
}

/* ---- The format d ---- */

static bool is_finite(const chain *s, uint64_t bits) {
    return (bits & ~s->sign) < s->infinity;
}

static number decoded(const chain *s, uint64_t bits) {
    int64_t code = (int64_t)(bits & ~s->sign), binade = larger((int)(code >> s->fraction), 1) - 1;
    int64_t size = code - (binade << s->fraction);
    return (number){bits & s->sign ? -size : size, (int)binade + s->least - s->fraction};
}

/* The bits of a nonzero x but for its sign. If `flush`, it is first rounded as if it were normal.
 */
static uint64_t rounded_code(const chain *s, number x, softmma_rounding rounding, bool flush) {
    int exponent = leading_bit(x.value) + x.unit;
    if (!flush) exponent = larger(exponent, s->least);
    int64_t units = to_units(x, exponent - s->fraction, rounding), one = (int64_t)1 << s->fraction;
    int64_t code = (exponent - s->least) * one + (units < 0 ? -units : units);
    if (flush && code < one) return 0;
    return code < (int64_t)s->infinity ? (uint64_t)code : s->infinity - s->saturate;
}

static uint64_t finish(const chain *s, number sum) {
    const softmma_arithmetic *x = s->x;
    if (sum.value && x->sum_bits) {
        int exponent = leading_bit(sum.value) + sum.unit;
        int unit = (x->flush_results ? exponent : larger(exponent, s->least)) - x->sum_bits;
        sum = (number){to_units(sum, unit, x->sum_rounding), unit};
    }
    if (!sum.value) return 0;
    uint64_t code = rounded_code(s, sum, x->rounding, x->flush_results);
    return sum.value < 0 && (code || !x->unsigned_zero) ? code | s->sign : code;
}

/* A term far below the other only needs to be nonzero. */
static uint64_t add_c_last(const chain *s, uint64_t sum, uint64_t c) {
    if (!is_finite(s, sum)) return sum;
    if (!((sum | c) & ~s->sign)) return sum & c;
    number x = decoded(s, sum), y = decoded(s, c);
    int unit = larger(x.unit, y.unit) - 30;
    number total = {0, unit};
    total.value += x.unit < unit ? (x.value > 0) - (x.value < 0) : to_units(x, unit, 0);
    total.value += y.unit < unit ? (y.value > 0) - (y.value < 0) : to_units(y, unit, 0);
    if (!total.value) return 0;
    return rounded_code(s, total, SOFTMMA_ROUND_EVEN, false) | (total.value < 0 ? s->sign : 0);
}

/* ---- A step ---- */

/* Its nonzero products. */
typedef struct step {
    const fit_term *terms[64];
    int parts[64];
    int count, largest, largest_of_part[MAX_PARTS];
} step;

static void gather(step *t, const chain *s, places mine) {
    const softmma_arithmetic *x = s->x;
    int run = x->deal ? x->deal : x->group, run_bits = __builtin_ctz(run);
    int turn_bits = __builtin_ctz(x->products) - __builtin_ctz(x->group) + run_bits;
    int part_bits = __builtin_ctz(x->group) - __builtin_ctz(x->parts);
    t->count = 0;
    t->largest = NO_EXPONENT;
    for (int part = 0; part < MAX_PARTS; part++)
        t->largest_of_part[part] = NO_EXPONENT;
    for (int half = 0; half < 2; half++)
        for (uint64_t rest = (uint64_t)(mine >> 64 * half); rest; rest &= rest - 1) {
            int k = 64 * half + __builtin_ctzll(rest);
            int at = (k >> turn_bits << run_bits) + (k & (run - 1));
            int part = x->interleaved ? at & (x->parts - 1) : at >> part_bits;
            int exponent = s->terms[k].exponents[x->exponents];
            t->largest = larger(t->largest, exponent);
            t->largest_of_part[part] = larger(t->largest_of_part[part], exponent);
            t->parts[t->count] = part;
            t->terms[t->count++] = &s->terms[k];
        }
}

static number term_at(const step *t, int i) {
    return (number){t->terms[i]->value, t->terms[i]->unit};
}

/* Returns c, unless a product's overflow makes the result infinite or a NaN. */
static uint64_t after_overflows(const chain *s, const step *t, uint64_t c) {
    for (int i = 0; i < t->count; i++) {
        number product = term_at(t, i);
        if (leading_bit(product.value) + product.unit < OVERFLOW_EXPONENT) continue;
        uint64_t infinity = s->infinity | (product.value < 0 ? s->sign : 0);
        c = is_finite(s, c) || c == infinity ? infinity : s->x->nan;
    }
    return c;
}

static int64_t sum_parts(const softmma_arithmetic *x, const step *t, int unit) {
    int64_t sums[MAX_PARTS] = {0}, total = 0;
    for (int i = 0; i < t->count; i++)
        sums[t->parts[i]] += to_units(
            term_at(t, i), t->largest_of_part[t->parts[i]] - x->product_bits, x->product_rounding);
    for (int part = 0; part < x->parts; part++)
        if (sums[part])
            total += to_units((number){sums[part], t->largest_of_part[part] - x->product_bits},
                              unit, x->part_rounding);
    return total;
}

static int64_t align_products(const softmma_arithmetic *x, const step *t, int unit) {
    if (x->c_joins == SOFTMMA_JOIN_PARTS) return sum_parts(x, t, unit);
    int own = t->largest - x->part_bits;
    if (x->c_joins == SOFTMMA_JOIN_SUM)
        return to_units((number){sum_parts(x, t, own), own}, unit, x->part_rounding);
    int64_t total = 0;
    for (int i = 0; i < t->count; i++)
        total += to_units(term_at(t, i), unit, x->product_rounding);
    return total;
}

/* The units that ones' complement adds, for the products that oppose c. */
static int complements(const chain *s, places mine, uint64_t c) {
    places negative = s->negative & mine;
    int count =
        __builtin_popcountll((uint64_t)negative) + __builtin_popcountll((uint64_t)(negative >> 64));
    return c & s->sign ? s->x->group - count : -count;
}

static uint64_t take_step(const chain *s, places mine, uint64_t c) {
    const softmma_arithmetic *x = s->x;
    step t;
    gather(&t, s, mine & s->nonzero);
    if (x->products_overflow && !s->saturate && t.largest > OVERFLOW_EXPONENT - 16)
        c = after_overflows(s, &t, c);
    if (!is_finite(s, c)) return c;

    number addend = decoded(s, c);
    int exponent = addend.value ? addend.unit + s->fraction : NO_EXPONENT;
    int unit = larger(larger(t.largest - x->part_bits, exponent - x->c_bits), x->least_unit);
    int64_t total = align_products(x, &t, unit);
    if (x->product_rounding == SOFTMMA_ROUND_COMPLEMENT) total += complements(s, mine, c);
    if (!x->c_dropped || unit - exponent < x->c_dropped)
        total += to_units(addend, unit, x->c_rounding);
    return finish(s, (number){total, unit});
}

/* ---- The instruction ---- */

static uint64_t entering_c(const chain *s, uint64_t c) {
    if (!s->x->subnormal_c || (c & ~s->sign) >> s->fraction) return c;
    return s->x->subnormal_c == SOFTMMA_SUBNORMALS_ZERO ? c & s->sign : 0;
}

static uint64_t take_steps(const chain *s, uint64_t c) {
    const softmma_arithmetic *x = s->x;
    int run = x->deal ? x->deal : x->group, steps = x->products >> __builtin_ctz(x->group);
    places mine = ((places)1 << run) - 1;
    for (int turn = run * steps; turn < x->products; turn *= 2)
        mine |= mine << turn;

    /* Once a step without products leaves c as it is, so would the next. */
    bool is_settled = false, zeros_count = x->product_rounding == SOFTMMA_ROUND_COMPLEMENT;
    for (; steps; steps--, mine <<= run) {
        bool is_empty = !(mine & (zeros_count ? s->nonzero | s->negative : s->nonzero));
        if (is_empty && is_settled) continue;
        uint64_t next = take_step(s, mine, c);
        is_settled = is_empty && next == c;
        c = next;
    }
    return c;
}

uint64_t quick_result(const softmma_arithmetic *x, const fit_case *one) {
    int fraction = x->d == SOFTMMA_F32 ? 23 : x->d == SOFTMMA_F16 ? 10 : 7;
    uint64_t sign = (uint64_t)1 << (x->d == SOFTMMA_F32 ? 31 : 15);
    bool reads_plus_zero = x->subnormal_inputs == SOFTMMA_SUBNORMALS_PLUS_ZERO;
    chain s = {.x = x,
               .terms = one->terms,
               .nonzero = x->subnormal_inputs ? one->nonzero & ~one->subnormal : one->nonzero,
               .negative = reads_plus_zero ? one->negative_if_plus_zero : one->negative,
               .fraction = fraction,
               .least = x->d == SOFTMMA_F16 ? -14 : -126,
               .sign = sign,
               .infinity = sign - ((uint64_t)1 << fraction),
               .saturate = x->saturate || one->saturates};
    uint64_t c = entering_c(&s, one->c);
    return x->c_last ? add_c_last(&s, take_steps(&s, 0), c) : take_steps(&s, c);
}
