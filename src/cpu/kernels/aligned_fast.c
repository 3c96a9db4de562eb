/* The aligned kernel's fast step, in f32 and int32.
 *
 * Its premises: every input is zero or has an exponent within +-WINDOW, and c is finite and
 * zero or at least 2^-97. Then:
 *  - a * b is exact, since significands have at most 11 bits, and so is scaling it or c by a
 *    power of two. Where scaling underflows, the term lies wholly below the grid, and all that
 *    counts is that a floored one stays nonzero: it is at least 2^-145.
 *  - Converting a scaled term to an integer is the rule's alignment, and the sum fits 32 bits.
 *    (With 25 kept bits, packing checks that 16 products do, and 32 are summed in halves.)
 *  - Converting the sum back is the rule's one rounding, and unscaling it is exact. If a product
 *    is not zero the result is a multiple of 2^-97, and otherwise it has c's exponent. Products
 *    total less than 2^78, which cannot carry c to infinity. So the premises still hold.
 *
 * A "grid" is the multiples of the unit that a step aligns its terms to. A "scale" is the bits of
 * an f32 power of two, the inverse of that unit. */
#include "aligned.h"
#include "modes.h"

/* The constants that a step is compiled for. */
typedef struct shape {
    smm_family family;
    int group;
    softmma_format d;
    bool gathers;
    bool variant; /* CDNA3: even and odd k apart. CDNA4: lossy parts. NVIDIA: a short result */
    int vectors;  /* all of a row's, or fewer for a narrow tile */
    bool adds_exponents, cuts_nothing; /* shortcuts that a guard allows */
} shape;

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
    const float *a; /* with the codes RUN further on */
    const a_notes *notes;
    const uint16_t *offsets;
    const b_line *b;
    ptrdiff_t rows; /* from one run to the next */
} factors;

INLINE const float *a_at(factors f, int k) {
    return f.a + k / RUN * f.rows * (ptrdiff_t)(sizeof(a_run) / sizeof *f.a) + k % RUN;
}

INLINE const b_line *line_of(shape is, factors f, int k) {
    return is.gathers ? (const b_line *)((const char *)f.b + f.offsets[k]) : f.b + k;
}

/* Products are taken in subsets: the parts that are aligned apart, or else the runs. */
INLINE int grids_of(shape is) {
    if (is.family == SMM_FAMILY_CDNA4) return is.variant ? 4 : 1;
    bool by_parity = is.family == SMM_FAMILY_CDNA3 && is.variant && !is.cuts_nothing;
    return is.family == SMM_FAMILY_RDNA4 || by_parity ? 2 : 1;
}

INLINE int subsets_of(shape is) {
    return smm_max(grids_of(is), is.group / RUN);
}

INLINE int subset_size(shape is) {
    return is.group / subsets_of(is);
}

INLINE int member_of(shape is, int subset, int i) {
    return is.family == SMM_FAMILY_CDNA3 ? subset + i * subsets_of(is)
                                         : subset * subset_size(is) + i;
}

/* The exponent field of each grid's scale, in each column. */
typedef struct grids {
    bytes of[4];
} grids;

/* Where all products are zero the field is `finest`. */
INLINE grids find_grids(shape is, factors f, uint8_t finest) {
    grids found = {0};
    UNROLLED (h, subsets_of(is)) {
        bytes grid = h < grids_of(is) ? (bytes){0} + finest : found.of[0];
        UNROLLED (i, subset_size(is)) {
            int k = member_of(is, h, i);
            grid = min_bytes(grid, saturating_add((bytes)splat_float(a_at(f, k)[RUN]),
                                                  line_of(is, f, k)->codes));
        }
        PIN(grid);
        found.of[h % grids_of(is)] = grid;
    }
    return found;
}

INLINE bytes coarsest_of(shape is, grids grid) {
    bytes coarsest = grid.of[0];
    UNROLLED (h, grids_of(is) - 1)
        coarsest = min_bytes(coarsest, grid.of[h + 1]);
    return coarsest;
}

INLINE void find_scales(shape is, words scales[VECTORS], bytes grid) {
    UNROLLED (v, is.vectors)
        scales[v] = (v < 3 ? (words)grid << (23 - 8 * v) : (words)grid >> 1) & F32_EXPONENT;
}

/* Adding to the exponent field spares the multipliers, which are the busiest units. It needs a
 * scale from 1 to 2^126, which `is_modest` promises: then a product stays in range, and a zero
 * becomes less than 1, so that it is still cut to zero. */
INLINE floats scaled_by(shape is, floats product, words scale) {
    if (is.adds_exponents) return (floats)((words)product + (scale - FIELD(127)));
    return product * (floats)scale;
}

/* Like operations stand together, which the processor spreads best over its units. */
INLINE void add_products(shape is, factors f, int subset, const words scales[VECTORS],
                         ints sums[VECTORS]) {
    UNROLLED (i, subset_size(is)) {
        int k = member_of(is, subset, i);
        floats terms[VECTORS];
        ints units[VECTORS];
        UNROLLED (v, is.vectors)
            terms[v] = pinned(*a_at(f, k) * line_of(is, f, k)->values[v]);
        UNROLLED (v, is.vectors)
            terms[v] = pinned(scaled_by(is, terms[v], scales[v]));
        UNROLLED (v, is.vectors) {
            units[v] =
                is.family == SMM_FAMILY_RDNA4 ? floor_to_int(terms[v]) : truncate_to_int(terms[v]);
            if (is.family == SMM_FAMILY_RDNA3) units[v] += (ints)terms[v] >> 31;
            PIN(units[v]);
        }
        UNROLLED (v, is.vectors) {
            sums[v] += units[v];
            PIN(sums[v]);
        }
    }
}

/* Sums each subset on its own grid, and floors it onto one `finer` bits below that of `scales`. */
INLINE void add_subsets(shape is, factors f, grids grid, const words scales[VECTORS], int finer,
                        ints totals[VECTORS]) {
    UNROLLED (h, subsets_of(is)) {
        words own[VECTORS];
        ints sums[VECTORS] = {0};
        find_scales(is, own, grid.of[h]);
        add_products(is, f, h, own, sums);
        UNROLLED (v, is.vectors) {
            if (finer) sums[v] = (ints)((words)sums[v] << finer);
            ints total = totals[v] + shift_floor(sums[v], (own[v] - scales[v]) >> 23);
            PIN(total);
            totals[v] = total;
        }
    }
}

/* ---- f16 results ----
 *
 * The step runs rounding toward zero, and sets the last bit of an inexact f32. Rounding that to
 * f16 afterwards gives what rounding the sum itself would. */

INLINE floats to_odd_float(ints total) {
    floats x = to_float(total);
    return (floats)((words)x | min_words((words)(total - truncate_to_int(x)), splat(1)));
}

/* An overflow is moved up to 2^80 or more, where later products cannot bring it back. It stands
 * for infinity until the general step or the end of the chain makes it one. */
static void settle_overflows(aligned_step *s, int first, int rows, int vectors) {
    s->is_modest = false;
    words kept = splat(s->plan->arithmetic.saturate ? F32_SIGN : UINT32_MAX);
    words added = s->plan->arithmetic.saturate ? (words)splat_float(F16_LARGEST) : splat(FIELD(64));
    for (int row = first; row < first + rows; row++)
        for (floats *c = c_row(s, row), *end = c + vectors; c < end; c++)
            *c = SELECT(magnitude(*c) > F16_LARGEST, ((words)*c & kept) | added, *c);
}

INLINE void round_rows_to_f16(shape is, aligned_step *s, int first, int rows) {
    words largest = {0};
    for (int row = first; row < first + rows; row++)
        UNROLLED (v, is.vectors) {
            floats *c = c_row(s, row) + v;
            largest = max_words(largest, (words)*c & F32_EXPONENT);
            *c = round_to_f16(*c);
        }
    if (ANY((floats)largest >= 0x1p15F)) settle_overflows(s, first, rows, is.vectors);
}

INLINE floats to_result(shape is, ints total, words scale) {
    if (is.d == SOFTMMA_F16) return to_odd_float(total) * unit_of(scale);
    floats x = is.family == SMM_FAMILY_RDNA3
                   ? add_exact(to_float(total), unit_of(scale), (floats){0})
                   : to_float(total) * unit_of(scale);
    if (is.d == SOFTMMA_BF16) return (floats)((words)x & 0xffff0000);
    bool is_short = is.family == SMM_FAMILY_NVIDIA && is.variant;
    return is_short ? (floats)((words)x & ~(uint32_t)smm_mask(23 - 13)) : x;
}

/* ---- CDNA3 ---- */

/* Adds c on the products' grid, or on one 29 bits below c if that is coarser.
 *
 * On the coarser grid the products lose bits, and a sticky bit stands for those that the rule
 * keeps: three, less one for each bit by which the sum is longer than 29. There is just room for
 * it. Sixteen 8-bit products cancel at most 29/32 of c, which leaves the sum 26 bits or more.
 * After a shift past 29 the bit may be wrong, but then the sum is c or one less, and no tie. */
INLINE floats cdna3_add(shape is, floats c, ints products, words products_scale) {
    words scale = min_words(products_scale, scale_of(c, 29)),
          shift = (products_scale - scale) >> 23;
    floats scaled = c * (floats)scale;
    ints c_units = floor_to_int(scaled);
    if (is.variant) c_units &= magnitude(scaled) >= 0.5F;
    ints total = shift_floor(products, shift) + c_units;
    words lost = shift_right(shift_right((words)products << 3, shift) & 7, absolute(total) >> 29);
    return to_result(is, total | (ints)min_words(lost, splat(1)), scale);
}

/* The shortcut for 8-bit inputs. If the last places of A's and B's integers multiply to at least
 * the grid's unit in every column, then no product is cut and no sum floored: the result is the
 * exact sum of the integers' products, shifted onto the grid. */
INLINE bytes integers_grid(const aligned_step *s, factors f, int run) {
    return saturating_add((bytes)splat(f.notes[run * f.rows].base), s->integers[run].bases);
}

INLINE bool integers_fit(shape is, const aligned_step *s, factors f, grids grid) {
    ints misfits = {0};
    UNROLLED (run, subsets_of(is)) {
        bytes own = integers_grid(s, f, run);
        misfits |= (words)min_bytes(own, grid.of[0]) != (words)own;
    }
    return !ANY(misfits);
}

INLINE void add_integers(shape is, const aligned_step *s, factors f, grids grid, int run,
                         ints totals[VECTORS]) {
    const b_integers *b = s->integers + run;
    __asm__("" : "+r"(b));
    words sums[VECTORS] = {0};
    UNROLLED (pair, RUN / 2)
        UNROLLED (v, is.vectors) {
            words sum = add_pair_products(sums[v], splat(f.notes[run * f.rows].pairs[pair]),
                                          b->pairs[pair][v]);
            PIN(sum);
            sums[v] = sum;
        }
    words shifts = (words)(grid.of[0] - integers_grid(s, f, run));
    UNROLLED (v, is.vectors)
        totals[v] += (ints)(sums[v] << (shifts >> 8 * v & 31));
}

/* ---- CDNA4 ---- */

/* The same addition in f64, since 32 products and c can pass 32 bits. The sum is floored to 32
 * bits by clearing the rest, after moving a negative one away from zero. */
INLINE floats cdna4_add(floats c, ints products, words products_scale) {
    words scale = min_words(products_scale, scale_of(c, 32));
    ints units = shift_floor(products, (products_scale - scale) >> 23);
    floats scaled = c * (floats)scale;
    scaled = (floats)((ints)scaled & (magnitude(scaled) >= 0.5F));
    doubles totals[2];
    UNROLLED (h, 2) {
        doubles total = wide_floor(widen_floats((const float *)&scaled + h * WIDE_LANES)) +
                        widen_ints((const int32_t *)&units + h * WIDE_LANES);
        uint64_t rest = smm_mask(53 - 32);
        totals[h] = (doubles)(((longs)total + ((longs)(total < 0) & rest)) & ~rest);
    }
    return narrow_pair(totals) * unit_of(scale);
}

/* The bits by which CDNA4's shared grid is finer than its coarsest part's. */
INLINE int finer_bits(shape is) {
    return is.family == SMM_FAMILY_CDNA4 && is.variant ? 24 - 13 : 0;
}

INLINE void cdna_row(shape is, const aligned_step *s, factors f, grids grid, floats *c) {
    words scales[VECTORS];
    ints sums[VECTORS] = {0};
    find_scales(is, scales, coarsest_of(is, grid));
    if (grids_of(is) > 1)
        add_subsets(is, f, grid, scales, finer_bits(is), sums);
    else
        UNROLLED (run, subsets_of(is))
            if (is.cuts_nothing)
                add_integers(is, s, f, grid, run, sums);
            else
                add_products(is, f, run, scales, sums);
    UNROLLED (v, is.vectors)
        c[v] = is.family == SMM_FAMILY_CDNA3
                   ? cdna3_add(is, c[v], sums[v], scales[v])
                   : cdna4_add(c[v], sums[v], scales[v] + FIELD(finer_bits(is)));
}

/* ---- RDNA ---- */

/* A zero f16 c still has the exponent -14. */
enum { RDNA_C_BITS = 26, RDNA_F16_FINEST = 127 + 14 + RDNA_C_BITS };

/* The scale carries c's sign, so a product that opposes c comes out negative. to_result() adds
 * +0, lest that sign reach a zero. */
INLINE void rdna3_row(shape is, factors f, grids grid, floats *c) {
    words scales[VECTORS];
    ints sums[VECTORS];
    find_scales(is, scales, grid.of[0]);
    UNROLLED (v, is.vectors) {
        scales[v] = min_words(scales[v], scale_of(c[v], RDNA_C_BITS)) | ((words)c[v] & F32_SIGN);
        sums[v] = truncate_to_int(c[v] * (floats)scales[v]);
    }
    add_products(is, f, 0, scales, sums);
    UNROLLED (v, is.vectors)
        c[v] = to_result(is, sums[v], scales[v]);
}

INLINE void rdna4_row(shape is, factors f, grids grid, floats *c) {
    words scales[VECTORS];
    ints totals[VECTORS];
    bytes coarser = coarsest_of(is, grid);
    find_scales(is, scales,
                is.d == SOFTMMA_F16 ? min_bytes(coarser, (bytes){0} + RDNA_F16_FINEST) : coarser);
    UNROLLED (v, is.vectors) {
        scales[v] = min_words(scales[v], scale_of(c[v], RDNA_C_BITS));
        floats scaled = c[v] * (floats)scales[v];
        ints counts = magnitude(scaled) >= 1;
        if (is.d == SOFTMMA_F16) counts |= (floats)scales[v] >= 0x1p14F;
        totals[v] = floor_to_int(scaled) & counts;
    }
    add_subsets(is, f, grid, scales, 0, totals);
    UNROLLED (v, is.vectors)
        c[v] = to_result(is, totals[v], scales[v]);
}

/* ---- NVIDIA. The step runs rounding toward zero. ---- */

/* x + y, rounded once. It may have 33 bits, but its two pieces are exact. */
INLINE floats sum_to_float(ints x, ints y) {
    return add_exact(to_float((x >> 8) + (y >> 8)), splat_float(256),
                     to_float((x & 255) + (y & 255)));
}

INLINE void nvidia_row(shape is, factors f, grids grid, int bits, floats *c) {
    words scales[VECTORS];
    ints sums[VECTORS];
    find_scales(is, scales, grid.of[0]);
    UNROLLED (v, is.vectors) {
        scales[v] = min_words(scales[v], scale_of(c[v], bits));
        if (is.d == SOFTMMA_F16) /* a subnormal has the exponent -14, and zero has none */
            scales[v] = min_words(scales[v], FIELD(127 + 14 + bits) | (words)(c[v] == 0));
        sums[v] = truncate_to_int(c[v] * (floats)scales[v]);
    }
    add_products(is, f, 0, scales, sums);
    if (subsets_of(is) == 2 && is.d == SOFTMMA_F32 && !is.variant) {
        ints second[VECTORS] = {0};
        add_products(is, f, 1, scales, second);
        UNROLLED (v, is.vectors)
            c[v] = sum_to_float(sums[v], second[v]) * unit_of(scales[v]);
        return;
    }
    if (subsets_of(is) == 2) add_products(is, f, 1, scales, sums);
    UNROLLED (v, is.vectors)
        c[v] = to_result(is, sums[v], scales[v]);
}

/* ---- The rows of a step ---- */

/* On RDNA3 even zero terms add up to something, and 254 makes their unit zero. */
INLINE uint8_t finest_grid(shape is, const smm_plan *plan) {
    if (is.family == SMM_FAMILY_RDNA3) return is.d == SOFTMMA_F16 ? RDNA_F16_FINEST : 254;
    if (is.d != SOFTMMA_F16 || is.family == SMM_FAMILY_RDNA4)
        return (uint8_t)(253 - finer_bits(is));
    return (uint8_t)smm_min(253, 127 - plan->arithmetic.least_unit);
}

/* The next row's. Past the last there are runs to read in vain, but no offsets to follow. */
INLINE factors next_row(shape is, factors f, bool is_last) {
    f.a += sizeof(a_run) / sizeof *f.a;
    f.notes++;
    if (!is.gathers || !is_last) f.offsets += sizeof(a_notes) / sizeof *f.offsets;
    /* Keeps addresses simple, and has B read anew for each row rather than spilled. */
    __asm__("" : "+r"(f.a), "+r"(f.b));
    if (is.gathers) __asm__("" : "+r"(f.offsets));
    return f;
}

/* A row's grids are found while the row before is multiplied, which keeps the units busy.
 * Returns the rows that were left out because their integers do not fit. */
INLINE row_set take_rows(shape is, aligned_step *given, int first, int rows) {
    aligned_step s = *given;
    uint8_t finest = finest_grid(is, s.plan);
    int bits = kept_bits(s.plan);
    if (is.d == SOFTMMA_F16) set_mode(TOWARD_ZERO);

    factors next = {.a = s.a[first].values + s.position,
                    .notes = s.notes + first,
                    .offsets = s.notes[first].offsets + s.position,
                    .b = s.b,
                    .rows = s.rows};
    grids next_grid = find_grids(is, next, finest);
    float *at = (float *)c_row(&s, first);
    row_set misfits = 0;
    for (int left = rows; left > 0; left--, at += s.pitch) {
        factors f = next;
        grids grid = next_grid;
        next = next_row(is, f, left == 1);
        next_grid = find_grids(is, next, finest);
        if (is.cuts_nothing && __builtin_expect(!integers_fit(is, &s, f, grid), false)) {
            misfits |= (row_set)1 << (first + rows - left);
            continue;
        }

        floats c[VECTORS];
        UNROLLED (v, is.vectors)
            c[v] = ((floats *)at)[v];
        switch (is.family) {
        case SMM_FAMILY_CDNA3:
        case SMM_FAMILY_CDNA4: cdna_row(is, &s, f, grid, c); break;
        case SMM_FAMILY_RDNA3: rdna3_row(is, f, grid, c); break;
        case SMM_FAMILY_RDNA4: rdna4_row(is, f, grid, c); break;
        default: nvidia_row(is, f, grid, bits, c); break;
        }
        UNROLLED (v, is.vectors)
            ((floats *)at)[v] = c[v];
    }
    if (is.d == SOFTMMA_F16) {
        set_mode(TO_NEAREST);
        round_rows_to_f16(is, given, first, rows);
    }
    return misfits;
}

INLINE void take_rows_by_best_way(shape is, aligned_step *s, int first, int rows) {
    shape shortcut = is;
    shortcut.cuts_nothing = is.family == SMM_FAMILY_CDNA3
                                ? is.variant && !is.gathers
                                : is.family == SMM_FAMILY_CDNA4 && !is.variant;
    shortcut.adds_exponents =
        is.family == SMM_FAMILY_NVIDIA && !is.variant && is.vectors == VECTORS;
    if (shortcut.cuts_nothing) {
        for (row_set left = take_rows(shortcut, s, first, rows); left; left = after_first_run(left))
            take_rows(is, s, __builtin_ctzll(left), first_run_length(left));
    } else if (shortcut.adds_exponents && s->is_modest) {
        take_rows(shortcut, s, first, rows);
    } else {
        take_rows(is, s, first, rows);
    }
}

INLINE void take_step(shape is, aligned_step *s, int first, int rows) {
    shape wide = is, narrow = is, narrowest = is;
    wide.vectors = VECTORS;
    narrow.vectors = VECTORS / 2;
    narrowest.vectors = FEWEST_VECTORS;
    if (vectors_for(s->cols) == VECTORS)
        take_rows_by_best_way(wide, s, first, rows);
    else if (FEWEST_VECTORS == 1 && vectors_for(s->cols) == 1)
        take_rows_by_best_way(narrowest, s, first, rows);
    else
        take_rows_by_best_way(narrow, s, first, rows);
}

// clang-format off
/*    family group  d  gathers variant */
#define SHAPES(X) \
    X(CDNA3,   4, F32,  0, 0) \
    X(CDNA3,   8, F32,  0, 0) X(CDNA3,   8, F32,  1, 0) \
    X(CDNA3,  16, F32,  0, 1) X(CDNA3,  16, F32,  1, 1) \
    X(CDNA4,  32, F32,  0, 0) \
    X(CDNA4,  32, F32,  0, 1) \
    X(RDNA3,   2, F32,  0, 0) \
    X(RDNA3,   2, F16,  0, 0) \
    X(RDNA3,   2, BF16, 0, 0) \
    X(RDNA4,   4, F32,  0, 0) X(RDNA4,   4, F32,  1, 0) \
    X(RDNA4,   4, F16,  0, 0) X(RDNA4,   4, F16,  1, 0) \
    X(RDNA4,   4, BF16, 0, 0) X(RDNA4,   4, BF16, 1, 0) \
    X(RDNA4,   8, F32,  0, 0) X(RDNA4,   8, F32,  1, 0) \
    X(NVIDIA,  4, F32,  0, 0) \
    X(NVIDIA,  8, F32,  0, 0) X(NVIDIA,  8, F32,  1, 0) \
    X(NVIDIA, 16, F32,  0, 0) X(NVIDIA, 16, F32,  1, 0) \
    X(NVIDIA, 32, F32,  0, 0) \
    X(NVIDIA,  4, F16,  0, 0) \
    X(NVIDIA,  8, F16,  0, 0) X(NVIDIA,  8, F16,  1, 0) \
    X(NVIDIA, 16, F16,  0, 0) X(NVIDIA, 16, F16,  1, 0) \
    X(NVIDIA, 32, F16,  0, 0) \
    X(NVIDIA, 16, F32,  0, 1) \
    X(NVIDIA, 32, F32,  0, 1)

#define SHAPE(family, group, d, gathers, variant) {SMM_FAMILY_##family, group, SOFTMMA_##d, gathers, variant}
#define NAME(family, group, d, gathers, variant) step_##family##_##group##_##d##_##gathers##variant
#define DEFINE(...) \
    static void NAME(__VA_ARGS__)(aligned_step *s, int row, int rows) { \
        take_step((shape)SHAPE(__VA_ARGS__), s, row, rows); \
    }
#define ENTRY(...) {SHAPE(__VA_ARGS__), NAME(__VA_ARGS__)},

SHAPES(DEFINE)
static const struct { shape is; fast_step *step; } steps[] = {SHAPES(ENTRY)};
// clang-format on

static bool is_variant(const smm_plan *plan) {
    switch (plan->family) {
    case SMM_FAMILY_CDNA3: return plan->arithmetic.parts == 2;
    case SMM_FAMILY_CDNA4: return has_lossy_parts(plan);
    case SMM_FAMILY_RDNA3:
    case SMM_FAMILY_RDNA4: return false;
    default: return plan->arithmetic.sum_bits;
    }
}

fast_step *aligned_fast(const smm_plan *plan) {
    shape wanted = {.family = is_widened(plan) ? SMM_FAMILY_NVIDIA : plan->family,
                    .group = plan->arithmetic.group,
                    .d = plan->arithmetic.d,
                    .gathers = gathers(plan),
                    .variant = is_variant(plan)};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        shape is = steps[i].is;
        if (is.family == wanted.family && is.group == wanted.group && is.d == wanted.d &&
            is.gathers == wanted.gathers && is.variant == wanted.variant)
            return steps[i].step;
    }
    return NULL;
}
