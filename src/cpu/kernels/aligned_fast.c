/* The aligned kernel's fast step, in f32 and int32.
 *
 * Its premises: every input is zero or has an exponent within +-WINDOW, and c is finite and
 * zero or at least 2^-97. Then:
 *  - a * b is exact, since significands have at most 11 bits, and so is scaling it or c by a
 *    power of two. Where scaling underflows, the term lies wholly below the grid, and all that
 *    counts is that a floored one stays nonzero: it is at least 2^-145.
 *  - Converting a scaled term to an integer is the model's alignment, and the sum fits 32 bits.
 *    (On Hopper, packing checks that it does.)
 *  - Converting the sum back is the model's one rounding, and unscaling it is exact. The result
 *    is c or a multiple of 2^-97, and products below 2^78 cannot carry c to infinity. So the
 *    premises hold for the next step.
 *
 * A "scale" here is the bits of an f32 power of two, the inverse of a grid's unit. */
#include "aligned.h"
#include "modes.h"

/* The constants that a step is compiled for. */
typedef struct shape {
    smm_rule rule;
    int group;
    softmma_format d;
    bool gathers;
    bool eight_bit; /* for NVIDIA, Ada's short result */
} shape;

/* Columns go two vectors at a time, so a narrow tile skips the rest. */
enum { PAIR = 2 };

#define FIELD(value) ((uint32_t)(value) << 23)

INLINE floats unit_of(words scale) {
    return (floats)(FIELD(254) - scale);
}

/* The scale that keeps `bits` below c's exponent. For zero it is larger than any other. */
INLINE words scale_of(floats c, int bits) {
    return FIELD(254 + bits) - ((words)c & F32_EXPONENT);
}

/* One row's factors. */
typedef struct factors {
    const float *a;
    const uint32_t *codes;
    const a_notes *notes;
    const uint16_t *offsets;
    const b_line *b;
} factors;

INLINE const b_line *line_of(shape is, factors f, int k) {
    return is.gathers ? (const b_line *)((const char *)f.b + f.offsets[k]) : f.b + k;
}

/* The products first, first + stride, ... that are aligned together. */
typedef struct subset {
    int first, count, stride;
} subset;

/* The exponent field of a subset's scale, in each column. If all its products are zero that is
 * `finest`, and 254 makes the unit zero. */
INLINE bytes find_grid(shape is, factors f, subset of, uint8_t finest) {
    bytes grid = (bytes){0} + finest;
    UNROLLED (i, of.count) {
        int k = of.first + i * of.stride;
        grid = min_bytes(grid, saturating_add((bytes)splat(f.codes[k]), line_of(is, f, k)->codes));
    }
    return grid;
}

INLINE words scale_in(bytes grid, int v) {
    return (v < 3 ? (words)grid << (23 - 8 * v) : (words)grid >> 1) & F32_EXPONENT;
}

INLINE ints align_product(shape is, floats scaled) {
    if (is.rule == SMM_RULE_RDNA4) return floor_to_int(scaled);
    if (is.rule == SMM_RULE_RDNA3) return truncate_to_int(scaled) + ((ints)scaled >> 31);
    return truncate_to_int(scaled);
}

/* Adds a subset's aligned products to `sums`, in the vectors from `v`. */
INLINE void add_products(shape is, factors f, subset of, int v, const words scales[PAIR],
                         ints sums[PAIR]) {
    UNROLLED (i, of.count) {
        int k = of.first + i * of.stride;
        const floats *b = line_of(is, f, k)->values + v;
        UNROLLED (p, PAIR) {
            sums[p] += align_product(is, f.a[k] * b[p] * (floats)scales[p]);
            PIN(sums[p]);
        }
    }
}

INLINE ints regrid(ints sum, words from, words to) {
    return shift_floor(sum, (from - to) >> 23);
}

/* Rounds total * unit to f16 at once. Beyond 2^20, the six lowest bits are far below f16's
 * last place and collapse into a seventh, which leaves few enough for f32 to hold.
 *
 * An overflow is moved up to 2^80 or more, where later products cannot bring it back. It stands
 * for infinity until the general step or the end of the chain makes it one. */
INLINE floats round_f16(const aligned_step *s, ints total, floats unit) {
    ints low = ((ints)absolute(total) > 1 << 20) & 63;
    floats x = round_to_f16(to_float((total | ((total & low) + low)) & ~low) * unit);
    ints overflowed = magnitude(x) > F16_LARGEST;
    if (__builtin_expect(s->plan->arithmetic.saturate, false))
        return SELECT(overflowed, ((words)x & F32_SIGN) | (words)splat_float(F16_LARGEST), x);
    return (floats)((words)x | ((words)overflowed & FIELD(64)));
}

/* ---- CDNA3 ---- */

/* Adds c on the products' grid, or on one 29 bits below c if that is coarser; the sum then has
 * 29 to 31 bits. The model keeps 32 and floors the rest, so of the bits shifted out of the
 * products, the top three to one count, as a sticky bit. */
INLINE floats cdna3_add(shape is, floats c, ints products, words products_scale) {
    words scale = min_words(products_scale, scale_of(c, 29)),
          shift = (products_scale - scale) >> 23;
    floats scaled = c * (floats)scale;
    ints c_units = floor_to_int(scaled);
    if (is.eight_bit) c_units &= magnitude(scaled) >= 0.5F;
    ints total = shift_floor(products, shift) + c_units;
    words lost = shift_right(shift_right((words)products << 3, shift) & 7, absolute(total) >> 29);
    return to_float(total | (ints)min_words(lost, splat(1))) * unit_of(scale);
}

/* A span is the size of the largest sum of inputs over the finest last place among them: for A
 * of four values, for B of one. If the two multiply to at most 2^24, each sum of four products
 * is exact in f32, and every product lies on the grid, so that nothing is cut or floored. */
INLINE bool spans_fit(const aligned_step *s, factors f) {
    return f.notes->span * s->b_span <= 0x1p24F;
}

INLINE void add_exact_products(shape is, factors f, int v, const words scales[PAIR],
                               ints sums[PAIR]) {
    UNROLLED (first, 4) {
        floats partial[PAIR];
        UNROLLED (i, 4) {
            int k = first + 4 * i;
            const floats *b = line_of(is, f, k)->values + v;
            UNROLLED (p, PAIR)
                partial[p] = i ? add_exact(splat_float(f.a[k]), b[p], partial[p]) : f.a[k] * b[p];
        }
        UNROLLED (p, PAIR) {
            sums[p] += truncate_to_int(partial[p] * (floats)scales[p]);
            PIN(sums[p]);
        }
    }
}

/* ---- Each step is three passes over the rows: grids, products, and the sum with c. Short
 * loops of independent rows keep the processor's pipes full. ---- */

typedef struct row_state {
    words scales[2][VECTORS]; /* for each subset */
    ints sums[2][VECTORS];
} row_state;

INLINE int subsets_of(shape is) {
    return is.rule == SMM_RULE_RDNA4 || (is.rule == SMM_RULE_CDNA3 && is.eight_bit) ? 2 : 1;
}

INLINE subset subset_of(shape is, int h) {
    int count = is.group / subsets_of(is);
    return is.rule == SMM_RULE_RDNA4 ? (subset){h * count, count, 1}
                                     : (subset){h, count, subsets_of(is)};
}

INLINE void cdna3_pair(shape is, const aligned_step *s, factors f, const bytes grids[2], int v,
                       floats *c) {
    words scales[PAIR];
    ints sums[PAIR] = {0};
    UNROLLED (p, PAIR)
        scales[p] = scale_in(is.eight_bit ? min_bytes(grids[0], grids[1]) : grids[0], v + p);
    if (!is.eight_bit) {
        add_products(is, f, subset_of(is, 0), v, scales, sums);
    } else if (spans_fit(s, f)) {
        add_exact_products(is, f, v, scales, sums);
    } else {
        UNROLLED (h, 2) {
            words own[PAIR] = {scale_in(grids[h], v), scale_in(grids[h], v + 1)};
            ints part[PAIR] = {0};
            add_products(is, f, subset_of(is, h), v, own, part);
            UNROLLED (p, PAIR)
                sums[p] += regrid(part[p], own[p], scales[p]);
        }
    }
    UNROLLED (p, PAIR)
        c[p] = cdna3_add(is, c[p], sums[p], scales[p]);
}

/* ---- RDNA ---- */

INLINE floats rdna_round(shape is, const aligned_step *s, ints total, floats unit) {
    if (is.d == SOFTMMA_F16) return round_f16(s, total, unit);
    floats x = add_exact(to_float(total), unit, (floats){0}); /* never -0 */
    return is.d == SOFTMMA_BF16 ? (floats)((words)x & 0xffff0000) : x;
}

/* A zero f16 c still has the exponent -14. */
enum { RDNA_C_BITS = 26, RDNA_F16_FINEST = 127 + 14 + RDNA_C_BITS };

/* The scale carries c's sign, so a product that opposes c comes out negative. */
INLINE void rdna3_pair(shape is, const aligned_step *s, factors f, bytes grid, int v, floats *c) {
    words scales[PAIR];
    ints sums[PAIR];
    UNROLLED (p, PAIR) {
        scales[p] = min_words(scale_in(grid, v + p), scale_of(c[p], RDNA_C_BITS)) |
                    ((words)c[p] & F32_SIGN);
        sums[p] = truncate_to_int(c[p] * (floats)scales[p]);
    }
    add_products(is, f, subset_of(is, 0), v, scales, sums);
    UNROLLED (p, PAIR)
        c[p] = rdna_round(is, s, sums[p], unit_of(scales[p]));
}

INLINE void rdna4_pair(shape is, const aligned_step *s, factors f, const bytes grids[2], int v,
                       floats *c) {
    words own[2][PAIR];
    ints sums[2][PAIR] = {0};
    UNROLLED (h, 2) {
        UNROLLED (p, PAIR)
            own[h][p] = scale_in(grids[h], v + p);
        add_products(is, f, subset_of(is, h), v, own[h], sums[h]);
    }
    UNROLLED (p, PAIR) {
        words scale = min_words(min_words(own[0][p], own[1][p]), scale_of(c[p], RDNA_C_BITS));
        if (is.d == SOFTMMA_F16) scale = min_words(scale, splat(FIELD(RDNA_F16_FINEST)));
        floats scaled = c[p] * (floats)scale;
        ints counts = magnitude(scaled) >= 1;
        if (is.d == SOFTMMA_F16) counts |= (floats)scale >= 0x1p14F;
        ints total = (floor_to_int(scaled) & counts) + regrid(sums[0][p], own[0][p], scale) +
                     regrid(sums[1][p], own[1][p], scale);
        c[p] = rdna_round(is, s, total, unit_of(scale));
    }
}

/* ---- NVIDIA. An f32 step runs rounding toward zero. ---- */

INLINE void nvidia_pair(shape is, const aligned_step *s, factors f, bytes grid, int bits, int v,
                        floats *c) {
    words scales[PAIR];
    ints sums[PAIR];
    UNROLLED (p, PAIR) {
        words of_c = scale_of(c[p], bits);
        if (is.d == SOFTMMA_F16) /* a subnormal has the exponent -14, and zero has none */
            of_c = min_words(of_c, FIELD(127 + 14 + bits) | (words)(c[p] == 0));
        scales[p] = min_words(scale_in(grid, v + p), of_c);
        sums[p] = truncate_to_int(c[p] * (floats)scales[p]);
    }
    add_products(is, f, subset_of(is, 0), v, scales, sums);
    UNROLLED (p, PAIR) {
        floats unit = unit_of(scales[p]);
        c[p] = is.d == SOFTMMA_F16 ? round_f16(s, sums[p], unit) : to_float(sums[p]) * unit;
        if (is.eight_bit) c[p] = (floats)((words)c[p] & ~(uint32_t)smm_mask(23 - 13));
    }
}

INLINE uint8_t finest_grid(shape is, const smm_plan *plan) {
    if (is.d != SOFTMMA_F16 || is.rule == SMM_RULE_RDNA4) return 254;
    if (is.rule == SMM_RULE_RDNA3) return RDNA_F16_FINEST;
    return (uint8_t)(127 + kept_bits(plan) - plan->arithmetic.model->floor_f16);
}

INLINE factors factors_of(const aligned_step *s, int row) {
    factors f = {s->a[row].values + s->position, s->a[row].codes + s->position, s->notes + row,
                 s->notes[row].offsets + s->position, s->b};
    __asm__("" : "+r"(f.b)); /* reload B for each row, rather than spill copies of it */
    return f;
}

INLINE void take_step(shape is, const aligned_step *given, int first, int rows) {
    aligned_step s = *given;
    uint8_t finest = finest_grid(is, s.plan);
    int bits = kept_bits(s.plan);
    bool truncates = is.rule == SMM_RULE_NVIDIA && is.d == SOFTMMA_F32;
    if (truncates) set_mode(TOWARD_ZERO);

    _Alignas(64) bytes grids[TILE_ROWS][2];
    for (int row = first; row < first + rows; row++)
        UNROLLED (h, subsets_of(is))
            grids[row][h] = find_grid(is, factors_of(&s, row), subset_of(is, h), finest);

    UNROLLED (pair, VECTORS / PAIR) {
        int v = pair * PAIR;
        if (v * LANES >= s.cols) break;
        for (int row = first; row < first + rows; row++) {
            factors f = factors_of(&s, row);
            floats *at = c_row(&s, row) + v, c[PAIR] = {at[0], at[1]};
            switch (is.rule) {
            case SMM_RULE_CDNA3: cdna3_pair(is, &s, f, grids[row], v, c); break;
            case SMM_RULE_RDNA3: rdna3_pair(is, &s, f, grids[row][0], v, c); break;
            case SMM_RULE_RDNA4: rdna4_pair(is, &s, f, grids[row], v, c); break;
            default: nvidia_pair(is, &s, f, grids[row][0], bits, v, c); break;
            }
            UNROLLED (p, PAIR)
                at[p] = c[p];
        }
    }
    if (truncates) set_mode(TO_NEAREST);
}

// clang-format off
/*        rule   group  d    gathers eight_bit */
#define SHAPES(X) \
    X(CDNA3,   4, F32,  0, 0) \
    X(CDNA3,   8, F32,  0, 0) X(CDNA3,   8, F32,  1, 0) \
    X(CDNA3,  16, F32,  0, 1) X(CDNA3,  16, F32,  1, 1) \
    X(RDNA3,   2, F32,  0, 0) \
    X(RDNA3,   2, F16,  0, 0) \
    X(RDNA3,   2, BF16, 0, 0) \
    X(RDNA4,   4, F32,  0, 0) X(RDNA4,   4, F32,  1, 0) \
    X(RDNA4,   4, F16,  0, 0) X(RDNA4,   4, F16,  1, 0) \
    X(RDNA4,   4, BF16, 0, 0) X(RDNA4,   4, BF16, 1, 0) \
    X(RDNA4,   8, F32,  0, 1) X(RDNA4,   8, F32,  1, 1) \
    X(NVIDIA,  4, F32,  0, 0) \
    X(NVIDIA,  8, F32,  0, 0) X(NVIDIA,  8, F32,  1, 0) \
    X(NVIDIA, 16, F32,  0, 0) X(NVIDIA, 16, F32,  1, 0) \
    X(NVIDIA,  8, F16,  0, 0) X(NVIDIA,  8, F16,  1, 0) \
    X(NVIDIA, 16, F16,  0, 0) X(NVIDIA, 16, F16,  1, 0) \
    X(NVIDIA, 16, F32,  0, 1)

#define SHAPE(rule, group, d, gathers, eight_bit) {SMM_RULE_##rule, group, SOFTMMA_##d, gathers, eight_bit}
#define NAME(rule, group, d, gathers, eight_bit) step_##rule##_##group##_##d##_##gathers##eight_bit
#define DEFINE(...) \
    static void NAME(__VA_ARGS__)(const aligned_step *s, int row, int rows) { \
        take_step((shape)SHAPE(__VA_ARGS__), s, row, rows); \
    }
#define ENTRY(...) {SHAPE(__VA_ARGS__), NAME(__VA_ARGS__)},

SHAPES(DEFINE)
static const struct { shape is; fast_step *step; } steps[] = {SHAPES(ENTRY)};
// clang-format on

fast_step *aligned_fast(const smm_plan *plan) {
    const smm_model *model = plan->arithmetic.model;
    shape wanted = {is_widened(plan) ? SMM_RULE_NVIDIA : model->rule, group_of(plan),
                    plan->arithmetic.d, gathers(plan),
                    model->eight_bit || model->result_bits == 13};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        shape is = steps[i].is;
        if (is.rule == wanted.rule && is.group == wanted.group && is.d == wanted.d &&
            is.gathers == wanted.gathers && is.eight_bit == wanted.eight_bit)
            return steps[i].step;
    }
    return NULL;
}
