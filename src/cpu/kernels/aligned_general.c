/* The aligned kernel's general step: the models' rules, line for line, in f64.
 *
 * It needs no guard. Every product, scaled or not, is exact in f64 and far from its limits; every
 * aligned sum has under 40 bits; and converting to f32 is the model's rounding, with subnormals
 * and overflow. An exponent is held as its power of two, and that of zero as 0. */
#include "aligned.h"
#include "emulator/models/rdna.h"

#include <string.h>

enum { MAX_LINES = 4 * RUN };

/* Stands for the exponent of a sum with no nonzero product. */
#define NO_POWER 0x1p-700

typedef struct row_of_a {
    double values[RUN], powers[RUN];
    uint8_t lines[RUN]; /* of B */
    bool risky;
} row_of_a;

/* One vector of columns. */
typedef struct columns_of_b {
    doubles values[MAX_LINES], powers[MAX_LINES];
    bool risky;
} columns_of_b;

typedef struct rules {
    const smm_model *model;
    softmma_format d;
    int group;
    bool saturates;
    double least_c;                 /* the power of a subnormal c */
    double factor_nan, invalid_nan; /* with the payloads of D's */
} rules;

/* One step of one vector. */
typedef struct terms {
    const row_of_a *a;
    const columns_of_b *b;
    doubles c;
} terms;

INLINE doubles power_of(doubles x) {
    return (doubles)((longs)x & F64_EXPONENT);
}
INLINE doubles inverse_of(doubles power) {
    return (doubles)(((uint64_t)2046 << 52) - (longs)power);
}
INLINE doubles at_least(doubles x, double least) {
    return max_doubles(x, splat_double(least));
}
INLINE doubles only_if(longs mask, doubles x) {
    return (doubles)((longs)x & mask);
}
INLINE doubles two_to(longs exponent) {
    return (doubles)((exponent + 1023) << 52);
}
INLINE double scalar_two_to(int exponent) {
    return two_to((longs){0} + (uint64_t)exponent)[0];
}

INLINE doubles floor_to(doubles x, doubles unit) {
    return wide_floor(x * inverse_of(unit)) * unit;
}
INLINE doubles cut_to(doubles x, doubles unit) {
    return wide_truncate(x * inverse_of(unit)) * unit;
}

INLINE doubles product(const terms *t, int k) {
    return t->a->values[k] * t->b->values[t->a->lines[k]];
}

/* Of `count` products from `first`, `stride` apart. */
INLINE doubles largest_power(const terms *t, int first, int count, int stride) {
    doubles largest[2] = {splat_double(NO_POWER), splat_double(NO_POWER)};
    for (int i = 0; i < count; i += 2)
        UNROLLED (h, 2) {
            int k = first + (i + h) * stride;
            largest[h] = max_doubles(largest[h], t->a->powers[k] * t->b->powers[t->a->lines[k]]);
        }
    return max_doubles(largest[0], largest[1]);
}

INLINE doubles sum_aligned(const terms *t, int first, int count, int stride, doubles unit,
                           bool floors) {
    doubles scale = inverse_of(unit), sums[2] = {0};
    for (int i = 0; i < count; i += 2)
        UNROLLED (h, 2) {
            doubles scaled = product(t, first + (i + h) * stride) * scale;
            sums[h] += floors ? wide_floor(scaled) : wide_truncate(scaled);
        }
    return (sums[0] + sums[1]) * unit;
}

INLINE doubles with_sign_of(doubles sign, double size) {
    return (doubles)(((longs)sign & F64_SIGN) | (longs)splat_double(size));
}

/* To nearest even in D's format, with zero always +0; bf16 is f32's upper half. */
INLINE doubles round_result(const rules *r, doubles x) {
    if (r->d == SOFTMMA_F16) {
        doubles shifter = at_least(power_of(x), 0x1p-14) * 0x1.8p42;
        x = (x + shifter) - shifter;
        return SELECT(wide_magnitude(x) > F16_LARGEST,
                      with_sign_of(x, r->saturates ? F16_LARGEST : __builtin_inf()), x);
    }
    half_floats rounded = narrow_doubles(x) + 0.0F;
    typedef uint32_t half_words VECTOR_OF(VECTOR_BYTES / 2);
    if (r->d == SOFTMMA_BF16) rounded = (half_floats)((half_words)rounded & 0xffff0000);
    return widen_floats((const float *)&rounded);
}

INLINE doubles cdna3(const rules *r, const terms *t) {
    doubles power, products, c = t->c, c_power = at_least(power_of(c), r->least_c);
    if (r->model->eight_bit) {
        doubles even = largest_power(t, 0, RUN / 2, 2), odd = largest_power(t, 1, RUN / 2, 2);
        power = max_doubles(even, odd);
        products = floor_to(sum_aligned(t, 0, RUN / 2, 2, even * 0x1p-24, false), power * 0x1p-24) +
                   floor_to(sum_aligned(t, 1, RUN / 2, 2, odd * 0x1p-24, false), power * 0x1p-24);
        c = only_if((longs)(power <= c_power * 0x1p25), c);
    } else {
        power = largest_power(t, 0, r->group, 1);
        products = sum_aligned(t, 0, r->group, 1, power * 0x1p-24, false);
    }
    power = max_doubles(power, c_power);
    doubles total = floor_to(products, power * 0x1p-32) + floor_to(c, power * 0x1p-24);
    return floor_to(total, at_least(power_of(total), 0x1p-126) * 0x1p-31) + 0.0;
}

INLINE doubles rdna3(const rules *r, const terms *t) {
    doubles size = wide_magnitude(t->c), c_power = at_least(power_of(size), r->least_c);
    if (r->d != SOFTMMA_F16) {
        size = only_if((longs)(size >= r->least_c), size);
        c_power = power_of(size);
    }
    doubles unit = max_doubles(largest_power(t, 0, 2, 1) * 0x1p-24, c_power * 0x1p-26);
    doubles along_c = (doubles)((longs)unit | ((longs)t->c & F64_SIGN));
    doubles total = wide_truncate(size * inverse_of(unit));
    UNROLLED (k, 2) {
        doubles scaled = product(t, k) * inverse_of(along_c);
        total += wide_truncate(scaled) + (with_sign_of(scaled, 0.5) - 0.5);
    }
    total *= along_c;
    /* What would round to less than 2^-126 in 24 bits is flushed; so is an all-zero step's. */
    return round_result(r, only_if((longs)(wide_magnitude(total) >= 0x1.ffffffp-127), total));
}

INLINE doubles rdna4(const rules *r, const terms *t) {
    int half = r->group / 2;
    doubles sums[2], unit = at_least(power_of(t->c), r->least_c) * 0x1p-26;
    UNROLLED (h, 2) {
        doubles own = largest_power(t, h * half, half, 1) * 0x1p-24;
        sums[h] = sum_aligned(t, h * half, half, 1, own, true);
        unit = max_doubles(unit, own);
    }
    doubles c = only_if((longs)((wide_magnitude(t->c) >= unit) | (unit <= r->least_c)), t->c);
    return round_result(r, floor_to(c, unit) + floor_to(sums[0], unit) + floor_to(sums[1], unit));
}

INLINE doubles nvidia(const rules *r, const terms *t) {
    const smm_model *model = r->model;
    doubles c_power = only_if((longs)(t->c != 0), at_least(power_of(t->c), r->least_c));
    double least = scalar_two_to(r->d == SOFTMMA_F16 ? model->floor_f16 : model->floor_f32);
    doubles power = at_least(max_doubles(largest_power(t, 0, r->group, 1), c_power), least);
    doubles unit = power * scalar_two_to(-model->kept_bits);
    doubles total = cut_to(t->c, unit) + sum_aligned(t, 0, r->group, 1, unit, false);
    if (r->d == SOFTMMA_F16) return round_result(r, total);
    return cut_to(total, at_least(power_of(total), 0x1p-126) * scalar_two_to(-model->result_bits)) +
           0.0;
}

/* Replaces `result` where a NaN or an infinity settles the step. f64's own sums follow the
 * models' rule for them. */
INLINE doubles settle(const rules *r, const terms *t, doubles result) {
    smm_rule rule = r->model->rule;
    doubles products = {0};
    longs factor_is_nan = {0};
    for (int k = 0; (t->a->risky || t->b->risky) && k < r->group; k++) {
        doubles p = product(t, k);
        if (rule == SMM_RULE_CDNA3)
            p = SELECT(wide_magnitude(p) >= 0x1p128, p * __builtin_inf(), p);
        products += p;
        factor_is_nan |=
            wide_is_nan(splat_double(t->a->values[k])) | wide_is_nan(t->b->values[t->a->lines[k]]);
    }
    doubles sum = products + t->c, nan = splat_double(r->invalid_nan);
    if (rule == SMM_RULE_RDNA3 || rule == SMM_RULE_RDNA4) {
        nan = SELECT(wide_is_nan(t->c) & ~wide_is_nan(products), t->c, nan);
        nan = SELECT(factor_is_nan, splat_double(r->factor_nan), nan);
    }
    return SELECT(wide_magnitude(sum) < __builtin_inf(), result,
                  SELECT(wide_is_nan(sum), nan, sum));
}

/* Widens packed values and finds their exponents. Returns which are risky: not finite, or large
 * enough for a product to reach 2^128. */
INLINE longs unpack(doubles *values, doubles *powers, const float *packed, uint32_t field,
                    longs scale, doubles unfolded) {
    doubles x = *values = widen_floats(packed) * unfolded;
    *powers = only_if((longs)(x != 0), max_doubles(power_of(x), two_to(scale + field - 127)));
    return ~(longs)(wide_magnitude(x) < 0x1p64);
}

INLINE int unfolded_exponent(int scale) {
    return scale - smm_max(-FOLDED_SCALE, smm_min(FOLDED_SCALE, scale));
}

static void unpack_a(row_of_a *a, const aligned_step *s, int row, int group) {
    int scale = s->plan->scaled ? s->notes[row].scale : 0;
    _Alignas(64) float values[RUN] = {0};
    memcpy(values, s->a[row].values + s->position, group * sizeof *values);
    longs risky = {0};
    for (int k = 0; k < group; k += WIDE_LANES)
        risky |= unpack((doubles *)(a->values + k), (doubles *)(a->powers + k), values + k,
                        least_field(s->plan, s->plan->arithmetic.a), (longs){0} + (uint64_t)scale,
                        splat_double(scalar_two_to(unfolded_exponent(scale))));
    a->risky = ANY(risky);
    for (int k = 0; k < group; k++)
        a->lines[k] =
            (uint8_t)(gathers(s->plan) ? s->notes[row].offsets[s->position + k] / sizeof(b_line)
                                       : (size_t)k);
}

static void unpack_b(columns_of_b *b, const aligned_step *s, int col) {
    longs scale = {0}, unfolded = {0}, risky = {0};
    for (int lane = 0; s->plan->scaled && lane < WIDE_LANES; lane++) {
        scale[lane] = (uint64_t)s->b_notes->scales[col + lane];
        unfolded[lane] = (uint64_t)unfolded_exponent(s->b_notes->scales[col + lane]);
    }
    uint32_t field = least_field(s->plan, s->plan->arithmetic.b);
    for (int k = 0; k < s->b_lines; k++)
        risky |= unpack(b->values + k, b->powers + k, (const float *)s->b[k].values + col, field,
                        scale, two_to(unfolded));
    b->risky = ANY(risky);
}

static rules rules_of(const smm_plan *plan) {
    const smm_arithmetic *arithmetic = &plan->arithmetic;
    smm_rule rule = arithmetic->model->rule;
    uint32_t nan = rule == SMM_RULE_CDNA3 ? CDNA_NAN : (uint32_t)smm_sign_bit(arithmetic->d) - 1;
    smm_rdna_nans nans = {nan, nan};
    if (rule == SMM_RULE_RDNA3 || rule == SMM_RULE_RDNA4) nans = smm_rdna_nans_of(arithmetic);
    return (rules){arithmetic->model,
                   arithmetic->d,
                   group_of(plan),
                   arithmetic->saturate,
                   arithmetic->d == SOFTMMA_F16 ? 0x1p-14 : 0x1p-126,
                   softmma_decode(arithmetic->d, nans.factor),
                   softmma_decode(arithmetic->d, nans.invalid)};
}

INLINE void take_step(const rules *r, smm_rule rule, const row_of_a *a, const columns_of_b *b,
                      float *c) {
    terms t = {a, b, widen_floats(c)};
    if (r->d == SOFTMMA_F16) /* the fast step's stand-in for infinity */
        t.c = SELECT(wide_magnitude(t.c) > F16_LARGEST, t.c * __builtin_inf(), t.c);
    doubles result = rule == SMM_RULE_CDNA3   ? cdna3(r, &t)
                     : rule == SMM_RULE_RDNA3 ? rdna3(r, &t)
                     : rule == SMM_RULE_RDNA4 ? rdna4(r, &t)
                                              : nvidia(r, &t);
    if (a->risky || b->risky || ANY(~(longs)(wide_magnitude(t.c) < __builtin_inf())))
        result = settle(r, &t, result);
    *(half_floats *)c = narrow_doubles(result);
}

void aligned_general(const aligned_step *s, row_set rows) {
    rules r = rules_of(s->plan);
    _Alignas(64) row_of_a a[TILE_ROWS];
    float *c[TILE_ROWS];
    int count = 0;
    for (; rows; rows &= rows - 1, count++) {
        unpack_a(&a[count], s, __builtin_ctzll(rows), r.group);
        c[count] = (float *)c_row(s, __builtin_ctzll(rows));
    }
    for (int col = 0; col < s->cols; col += WIDE_LANES) {
        _Alignas(64) columns_of_b b;
        unpack_b(&b, s, col);
        for (int i = 0; i < count; i++)
            take_step(&r, r.model->rule, &a[i], &b, c[i] + col);
    }
}
