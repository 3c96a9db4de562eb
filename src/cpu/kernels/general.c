/* The kernel for every floating arithmetic that the others decline. Packing settles the order of
 * the products, sparsity, flushing and scales, and leaves the rest to the general step. */
#include "general.h"

#include "../../convert.h"
#include "decode.h"

#include <string.h>

enum { TILE_ROWS = 64, DEPTH = SMM_MAX_K };

typedef struct packed_a {
    bool has_extremes;
    _Alignas(64) general_term terms[]; /* [step][row][product] */
} packed_a;

typedef struct packed_b {
    bool has_extremes;
    _Alignas(64) general_line lines[];
} packed_b;

static size_t a_bytes(const smm_plan *plan, int rows, int depth) {
    (void)plan;
    return sizeof(packed_a) + sizeof(general_term) * rows * depth;
}

static size_t b_bytes(const smm_plan *plan, int depth) {
    return sizeof(packed_b) + sizeof(general_line) * whole_slabs(depth << plan->sparse);
}

/* Values, and 2 to their exponents. */
typedef struct inputs {
    doubles values, powers;
} inputs;

INLINE inputs no_scale(void) {
    return (inputs){splat_double(1), splat_double(1)};
}

static inputs read_scale(const softmma_arithmetic *x, uint32_t bits) {
    smm_number scale = smm_decode(x->scale, bits);
    scale.negative = false;
    return (inputs){splat_double(smm_to_double(scale)), splat_double(two_to(scale.exponent))};
}

INLINE inputs read_inputs(const softmma_arithmetic *x, softmma_format format, const float *decoded,
                          inputs scale) {
    doubles values = flushed(widen_floats(decoded), format, x->subnormal_inputs);
    if (x->exponents == SOFTMMA_EXPONENTS_SCALES)
        return (inputs){values * scale.values, scale.powers};
    int least = smm_least_exponent(x->exponents == SOFTMMA_EXPONENTS_F16 ? SOFTMMA_F16 : format);
    doubles powers = max_doubles(power_of(values), splat_double(two_to(least)));
    return (inputs){values * scale.values, powers * scale.powers};
}

/* A row of A as it is stored. Returns which values are extreme. */
static longs read_row(const smm_plan *plan, general_term *terms, const smm_raw *raw, int row,
                      int depth) {
    const softmma_arithmetic *x = &plan->arithmetic;
    decoder format = decoder_for(x->a);
    floats decoded[DEPTH / LANES];
    for (int k = 0; k < depth; k += LANES)
        decoded[k / LANES] = decode(&format, raw->values + row * raw->pitch + k);

    inputs scale = no_scale();
    longs extreme = {0};
    for (int first = 0; first < depth; first += WIDE_LANES) {
        if (x->scale && first % x->scale_block == 0)
            scale = read_scale(x, raw->scales[row * SMM_ROW_SCALES + first / x->scale_block]);
        inputs in = read_inputs(x, x->a, (const float *)decoded + first, scale);
        longs fields = exponent_field(in.values, in.powers);
        extreme |= is_extreme(in.values);
        for (int lane = 0, k = first; lane < WIDE_LANES; lane++, k++) {
            int line = plan->sparse ? k / 2 * 4 + (int)raw->index[row * raw->pitch + k] : k;
            terms[k] = term_of(in.values[lane], fields[lane], line);
        }
    }
    return extreme;
}

static void pack_a(const smm_plan *plan, void *packed, const smm_raw *raw, int rows, int depth) {
    const softmma_arithmetic *x = &plan->arithmetic;
    int places[DEPTH];
    for (int i = 0; i < depth; i++)
        places[i] = i - i % x->products + smm_product_taken(x, i % x->products);

    packed_a *a = packed;
    longs extreme = {0};
    for (int row = 0; row < rows; row++) {
        general_term stored[DEPTH];
        extreme |= read_row(plan, stored, raw, row, depth);
        for (int i = 0, last = x->group - 1; i < depth; i++)
            a->terms[(i & ~last) * rows + row * x->group + (i & last)] = stored[places[i]];
    }
    a->has_extremes = ANY(extreme);
}

static void read_scales(const softmma_arithmetic *x, inputs scales[GENERAL_VECTORS],
                        const uint32_t *raw) {
    for (int col = 0; col < GENERAL_COLS; col++) {
        inputs scale = read_scale(x, raw[col]);
        scales[col / WIDE_LANES].values[col % WIDE_LANES] = scale.values[0];
        scales[col / WIDE_LANES].powers[col % WIDE_LANES] = scale.powers[0];
    }
}

static void pack_b(const smm_plan *plan, void *packed, const smm_raw *raw, int first) {
    const softmma_arithmetic *x = &plan->arithmetic;
    decoder format = decoder_for(x->b);
    packed_b *b = packed;
    inputs scales[GENERAL_VECTORS] = {no_scale(), no_scale(), no_scale(), no_scale()};
    longs extreme = {0};
    for (int k = 0; k < raw->lines; k++) {
        if (x->scale && k % x->scale_block == 0)
            read_scales(x, scales, raw->scales + k / x->scale_block * raw->pitch);
        const uint32_t *from = raw->values + k * raw->pitch;
        floats decoded[] = {decode(&format, from), decode(&format, from + LANES)};
        longs fields = {0};
        UNROLLED (v, GENERAL_VECTORS) {
            inputs in = read_inputs(x, x->b, (const float *)decoded + v * WIDE_LANES, scales[v]);
            b->lines[first + k].values[v] = in.values;
            fields |= exponent_field(in.values, in.powers) << 16 * v;
            extreme |= is_extreme(in.values);
        }
        b->lines[first + k].exponents = (halves)fields;
    }
    b->has_extremes = (first && b->has_extremes) || ANY(extreme);
}

static void take_step(const softmma_arithmetic *x, const general_work *step) {
    switch (x->rule) {
    case SOFTMMA_RULE_EXACT: general_exact_step(x, step); break;
    case SOFTMMA_RULE_TREE: general_tree_step(x, step); break;
    default: general_aligned_step(x, step); break;
    }
}

/* Some of a tile's rows. */
typedef struct row_run {
    int first, count;
} row_run;

/* Accumulators, and room for the next step's. */
typedef struct chains {
    general_row *now, *next;
} chains;

static void take_steps(const softmma_arithmetic *x, const smm_tile_work *work, row_run rows,
                       int first, chains *c) {
    const packed_a *a = work->a;
    const packed_b *b = work->b;
    for (int k = first; k < first + x->products; k += x->group) {
        take_step(x, &(general_work){.c = c->now,
                                     .results = c->next,
                                     .rows = rows.count,
                                     .a = a->terms + k * work->rows + rows.first * x->group,
                                     .b = b->lines,
                                     .has_extremes = a->has_extremes || b->has_extremes});
        *c = (chains){c->next, c->now};
    }
}

static void take_instruction(const softmma_arithmetic *x, const smm_tile_work *work, row_run rows,
                             int first, chains *c) {
    /* A flushed result needs no flushing as c, but for the sign of a zero. */
    bool is_flushed = first > work->first && x->flush_results && !x->c_last &&
                      (x->unsigned_zero || x->subnormal_c == SOFTMMA_SUBNORMALS_ZERO);
    if (!is_flushed) general_flush_c(x, c->now, rows.count);
    if (!x->c_last) {
        take_steps(x, work, rows, first, c);
        return;
    }
    _Alignas(64) general_row zeros[GENERAL_ROWS];
    chains sums = {memset(zeros, 0, rows.count * sizeof *zeros), c->next};
    take_steps(x, work, rows, first, &sums);
    general_add_c(x, c->now, sums.now, rows.count);
}

static void multiply_rows(const softmma_arithmetic *x, const smm_tile_work *work, row_run rows) {
    float *held = (float *)work->c + rows.first * work->pitch;
    _Alignas(64) general_row room[2][GENERAL_ROWS];
    chains c = {room[0], room[1]};
    for (int row = 0; row < rows.count; row++)
        UNROLLED (v, GENERAL_VECTORS)
            c.now[row][v] = widen_floats(held + row * work->pitch + v * WIDE_LANES);
    for (int first = work->first; first < work->end; first += x->products)
        take_instruction(x, work, rows, first, &c);
    for (int row = 0; row < rows.count; row++)
        UNROLLED (v, GENERAL_VECTORS)
            ((half_floats *)(held + row * work->pitch))[v] = narrow_doubles(c.now[row][v]);
}

static int multiply(const smm_plan *plan, const smm_tile_work *work) {
    for (int row = 0; row < work->rows; row += GENERAL_ROWS)
        multiply_rows(&plan->arithmetic, work,
                      (row_run){row, smm_min(GENERAL_ROWS, work->rows - row)});
    return work->rows * (work->end - work->first) / plan->arithmetic.group;
}

const smm_kernel *general_kernel(const smm_plan *plan) {
    (void)plan;
    static const smm_kernel kernel = {.rows = TILE_ROWS,
                                      .cols = GENERAL_COLS,
                                      .depth = DEPTH,
                                      .row_step = 1,
                                      .col_step = GENERAL_COLS,
                                      .nanoseconds = 2,
                                      .a_bytes = a_bytes,
                                      .b_bytes = b_bytes,
                                      .pack_a = pack_a,
                                      .pack_b = pack_b,
                                      .multiply = multiply};
    return &kernel;
}
