/* The aligned kernel's way past its guards: some rows of one step are unpacked for the general
 * step. */
#include "aligned.h"
#include "general.h"

enum { MAX_LINES = 4 * RUN };

INLINE int unfolded_exponent(int scale) {
    return scale - smm_max(-FOLDED_SCALE, smm_min(FOLDED_SCALE, scale));
}

/* What a block scale adds to packed values, and the least power of their exponents. */
typedef struct scaling {
    doubles unfolded, least_power;
} scaling;

INLINE scaling scaling_for(const smm_plan *plan, softmma_format format, int scale) {
    return (scaling){splat_double(two_to(unfolded_exponent(scale))),
                     splat_double(two_to((int)least_field(plan, format) - 127 + scale))};
}

INLINE longs unpack(doubles *values, const float *packed, scaling by, longs *extreme) {
    *values = widen_floats(packed) * by.unfolded;
    *extreme |= is_extreme(*values);
    return exponent_field(*values, max_doubles(power_of(*values), by.least_power));
}

/* The narrowest tile fills half of a general row, which then holds it twice. */
INLINE int general_vectors(const aligned_step *s) {
    return smm_min(GENERAL_VECTORS, 2 * vectors_for(s->cols));
}

/* The line of B that the step's `k`th product takes. */
INLINE int line_of(const aligned_step *s, int row, int k) {
    return gathers(s->plan) ? (int)(s->notes[row].offsets[s->position + k] / sizeof(b_line)) : k;
}

/* `terms_at` has the place among the terms of each product. */
static void unpack_a(general_term *terms, const aligned_step *s, int row, const int *terms_at,
                     longs *extreme) {
    const softmma_arithmetic *x = &s->plan->arithmetic;
    scaling by = scaling_for(s->plan, x->a, x->scale ? s->notes[row].scale : 0);
    float packed[2 * RUN] = {0};
    for (int k = 0; k < x->group; k++)
        packed[k] = s->a[k / RUN * s->rows + row].values[s->position + k % RUN];
    for (int first = 0; first < x->group; first += WIDE_LANES) {
        doubles values;
        longs fields = unpack(&values, packed + first, by, extreme);
        for (int lane = 0, k = first; lane < WIDE_LANES && k < x->group; lane++, k++)
            terms[terms_at[k]] = term_of(values[lane], fields[lane], line_of(s, row, k));
    }
}

static void unpack_b(general_line *lines, const aligned_step *s, int first_col, longs *extreme) {
    const softmma_arithmetic *x = &s->plan->arithmetic;
    scaling by[GENERAL_VECTORS];
    UNROLLED (v, GENERAL_VECTORS)
        by[v] = scaling_for(s->plan, x->b, 0);
    for (int col = 0; x->scale && col < general_vectors(s) * WIDE_LANES; col++) {
        scaling own = scaling_for(s->plan, x->b, s->b_notes->scales[first_col + col]);
        by[col / WIDE_LANES].unfolded[col % WIDE_LANES] = own.unfolded[0];
        by[col / WIDE_LANES].least_power[col % WIDE_LANES] = own.least_power[0];
    }
    int vectors = general_vectors(s);
    for (int k = 0; k < s->b_lines; k++) {
        const float *packed = (const float *)s->b[k].values + first_col;
        longs fields = {0};
        UNROLLED (v, GENERAL_VECTORS)
            fields |= unpack(&lines[k].values[v], packed + (v & (vectors - 1)) * WIDE_LANES, by[v],
                             extreme)
                      << 16 * v;
        lines[k].exponents = (halves)fields;
    }
}

static void take_columns(const aligned_step *s, general_work work, float *const *rows, int col) {
    const softmma_arithmetic *x = &s->plan->arithmetic;
    _Alignas(64) general_line lines[MAX_LINES];
    _Alignas(64) general_row c[GENERAL_ROWS], results[GENERAL_ROWS];
    longs extreme = {0};
    unpack_b(lines, s, col, &extreme);

    int vectors = general_vectors(s);
    for (int i = 0; i < work.rows; i++)
        UNROLLED (v, GENERAL_VECTORS) {
            doubles held = widen_floats(rows[i] + col + (v & (vectors - 1)) * WIDE_LANES);
            if (x->d == SOFTMMA_F16) /* the fast step's stand-in for infinity */
                held = SELECT(wide_magnitude(held) > F16_LARGEST, held * __builtin_inf(), held);
            c[i][v] = held;
        }
    work.c = c;
    work.results = results;
    work.b = lines;
    work.has_extremes |= ANY(extreme);
    general_flush_c(x, c, work.rows); /* a family that flushes c has flushed its results too */
    general_aligned_step(x, &work);
    for (int i = 0; i < work.rows; i++)
        for (int v = 0; v < vectors; v++)
            ((half_floats *)(rows[i] + col))[v] = narrow_doubles(results[i][v]);
}

void aligned_general(const aligned_step *s, row_set rows) {
    const softmma_arithmetic *x = &s->plan->arithmetic;
    int terms_at[2 * RUN];
    for (int i = 0; i < x->group; i++) /* packing has dealt the products to their steps */
        terms_at[x->interleaved ? smm_product_taken(x, i) : i] = i;

    while (rows) {
        general_term terms[GENERAL_ROWS * 2 * RUN];
        float *c[GENERAL_ROWS];
        longs extreme = {0};
        general_work work = {.a = terms};
        for (; rows && work.rows < GENERAL_ROWS; rows &= rows - 1, work.rows++) {
            unpack_a(terms + work.rows * x->group, s, __builtin_ctzll(rows), terms_at, &extreme);
            c[work.rows] = (float *)c_row(s, __builtin_ctzll(rows));
        }
        work.has_extremes = ANY(extreme);
        for (int col = 0; col < s->cols; col += GENERAL_COLS)
            take_columns(s, work, c, col);
    }
}
