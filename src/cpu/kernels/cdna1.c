/* CDNA1's exact sums, in f64, where every product is exact and nothing overflows. NaNs and
 * infinities take care of themselves. All of it runs rounding downward.
 *
 * Fast path. Sum in f64, and round to 24 bits with integer operations. The guard is the
 * processor's inexact flag: if it stays clear, every sum was exact.
 *
 * Otherwise bracket each sum, from below and (by summing its negation) from above. Rounding is
 * monotonic, so if both bounds round alike, the sum does too. The few lanes left go to the model.
 *
 * Rounding to 24 bits is rounding to f32 only in f32's normal range. While the inputs are inside
 * the window, a sum of products is a multiple of 2^-92 below 2^76, which can neither bring c
 * below that range nor carry it above. Outside the window, each bracket is checked for it. */
#include "../../convert.h"
#include "decode.h"
#include "kernels.h"
#include "modes.h"

enum { PAIR = REGISTER_VECTORS, COLS = PAIR * WIDE_LANES, TILE_ROWS = 16 * REGISTER_ROWS };

typedef struct packed_a {
    bool outside_window[TILE_ROWS];
    _Alignas(VECTOR_BYTES) double values[]; /* [row][k] */
} packed_a;

typedef struct packed_b {
    bool outside_window;
    _Alignas(VECTOR_BYTES) doubles values[][PAIR];
} packed_b;

static size_t a_bytes(const smm_plan *plan, int rows, int depth) {
    (void)plan;
    return sizeof(packed_a) + sizeof(double) * rows * row_pitch(depth);
}

static size_t b_bytes(const smm_plan *plan, int depth) {
    (void)plan;
    return sizeof(packed_b) + sizeof(doubles[PAIR]) * whole_slabs(depth);
}

/* One vector of raw values fills two of doubles. */
INLINE ints pack_vector(const decoder *d, doubles *to, const uint32_t *raw) {
    floats x = decode(d, raw);
    UNROLLED (v, 2)
        to[v] = widen_floats((const float *)&x + v * WIDE_LANES);
    return is_finite_outside_window(x);
}

static void pack_a(const smm_plan *plan, void *packed, const smm_raw *raw, int rows, int depth) {
    decoder d = decoder_for(plan->arithmetic.a);
    packed_a *a = packed;
    for (int i = 0; i < rows; i++) {
        ints outside = {0};
        for (int k = 0; k < depth; k += LANES)
            outside |= pack_vector(&d, (doubles *)(a->values + i * row_pitch(depth) + k),
                                   raw->values + i * raw->pitch + k);
        a->outside_window[i] = ANY(outside);
    }
}

static void pack_b(const smm_plan *plan, void *packed, const smm_raw *raw, int first) {
    decoder d = decoder_for(plan->arithmetic.b);
    packed_b *b = packed;
    ints outside = {0};
    for (int k = 0; k < SMM_SLAB; k++)
        outside |= pack_vector(&d, b->values[first + k], raw->values + k * raw->pitch);
    b->outside_window = (first && b->outside_window) || ANY(outside);
}

enum { DROPPED_BITS = 52 - 23 };

INLINE doubles round_to_24_bits(doubles x) {
    longs bits = (longs)x;
    uint64_t dropped = smm_mask(DROPPED_BITS);
    return (doubles)((bits + dropped / 2 + (bits >> DROPPED_BITS & 1)) & ~dropped);
}

INLINE doubles without_minus_zero(doubles x) {
    return (doubles)((longs)x & (longs)(x != 0));
}

INLINE const double *a_row(const smm_tile_work *work, int row) {
    return ((const packed_a *)work->a)->values + row * row_pitch(work->depth);
}

INLINE float *c_at(const smm_tile_work *work, int row, int v) {
    return (float *)work->c + row * work->pitch + v * WIDE_LANES;
}

INLINE void store(const smm_tile_work *work, int row, int v, doubles x) {
    x = SELECT(wide_is_nan(x), splat_double(-__builtin_nan("")), x);
    *(half_floats *)c_at(work, row, v) = narrow_doubles(x);
}

/* Writes nothing, and returns false, if a sum was inexact. */
INLINE bool try_exact(const smm_tile_work *work, int row, int rows, int group) {
    const packed_b *b = work->b;
    const double *a = a_row(work, row);
    ptrdiff_t pitch = row_pitch(work->depth);
    doubles sums[REGISTER_ROWS][PAIR], results[REGISTER_ROWS][PAIR];
    UNROLLED (i, rows) {
        __builtin_prefetch(c_at(work, row + rows + i, 0));
        UNROLLED (v, PAIR)
            sums[i][v] = widen_floats(c_at(work, row + i, v));
    }
    for (ptrdiff_t first = work->first, end = work->end; first < end; first += group)
        UNROLLED (k, group)
            UNROLLED (i, rows)
                UNROLLED (v, PAIR) {
                    sums[i][v] = wide_add_exact(splat_double(a[i * pitch + first + k]),
                                                b->values[first + k][v], sums[i][v]);
                    if (k == group - 1) sums[i][v] = round_to_24_bits(sums[i][v]);
                    PIN(sums[i][v]);
                }
    UNROLLED (i, rows)
        UNROLLED (v, PAIR)
            results[i][v] = sums[i][v];

    if (was_inexact()) return false;
    UNROLLED (i, rows)
        UNROLLED (v, PAIR)
            store(work, row + i, v, without_minus_zero(results[i][v]));
    return true;
}

typedef struct bracket {
    doubles low, high, c;
    longs doubtful, out_of_range;
} bracket;

static uint64_t f32_bits(double x) {
    return smm_load(&(float){(float)x}, 0, sizeof(float));
}

static double step_by_model(const smm_model *model, const double *a, const doubles *b, int lane,
                            double c) {
    uint64_t x[4], y[4];
    for (int k = 0; k < model->group; k++) {
        x[k] = f32_bits(a[k]);
        y[k] = f32_bits(b[k * PAIR][lane]);
    }
    smm_arithmetic one_step = {model, SOFTMMA_F32, SOFTMMA_F32, SOFTMMA_F32, model->group};
    return softmma_decode(SOFTMMA_F32, smm_dot(&one_step, &(smm_factors){x, y}, f32_bits(c), NULL));
}

/* Bounds that are neighbours hold no tie between them, so the odd one rounds as the sum does. */
static __attribute__((noinline)) doubles resolve(const smm_model *model, const double *a,
                                                 const doubles *b, const bracket *sum,
                                                 doubles result) {
    longs low = (longs)sum->low, high = (longs)sum->high;
    longs neighbours = (longs)(high - low + 1 <= 2) & ~sum->out_of_range;
    result = SELECT(neighbours & sum->doubtful,
                    round_to_24_bits(SELECT(-(low & 1), sum->low, sum->high)), result);
    longs left = (sum->doubtful & ~neighbours) | sum->out_of_range;
    for (int lane = 0; ANY(left) && lane < WIDE_LANES; lane++)
        if (left[lane]) result[lane] = step_by_model(model, a, b, lane, sum->c[lane]);
    return result;
}

INLINE longs is_out_of_range(doubles x) {
    doubles size = wide_magnitude(x);
    return (longs)(((size < 0x1p-126) & (size > 0)) |
                   ((size >= 0x1p128) & (size < __builtin_inf())));
}

INLINE doubles bracket_step(const smm_model *model, const double *a, const doubles *b, doubles c,
                            int group, bool checks_range) {
    doubles low = a[0] * b[0], negated_high = -low;
    UNROLLED (k, group - 1) {
        doubles x = splat_double(a[k + 1]), y = b[(k + 1) * PAIR];
        low = wide_add_exact(x, y, low);
        negated_high = wide_add_exact(-x, y, negated_high);
    }
    low += c;
    negated_high -= c;
    PIN(negated_high); /* lest the compiler cancel the negations */
    doubles high = -negated_high, result = round_to_24_bits(low);

    longs doubtful = (longs)(result < round_to_24_bits(high)), out_of_range = {0};
    if (checks_range) {
        out_of_range =
            is_out_of_range(result) | (doubtful & is_out_of_range(round_to_24_bits(high)));
        result = without_minus_zero(result);
    }
    if (__builtin_expect(ANY(doubtful | out_of_range), false))
        return resolve(model, a, b, &(bracket){low, high, c, doubtful, out_of_range}, result);
    return result;
}

INLINE void bracket_row(const smm_model *model, const smm_tile_work *work, int row, int group,
                        bool checks_range) {
    const packed_b *b = work->b;
    const double *a = a_row(work, row);
    doubles c[PAIR];
    UNROLLED (v, PAIR)
        c[v] = widen_floats(c_at(work, row, v));
    for (int k = work->first, end = work->end; k < end; k += group)
        UNROLLED (v, PAIR)
            c[v] = bracket_step(model, a + k, &b->values[k][v], c[v], group, checks_range);
    UNROLLED (v, PAIR)
        store(work, row, v, checks_range ? c[v] : without_minus_zero(c[v]));
}

INLINE bool leaves_window(const smm_tile_work *work, int row, int rows) {
    const packed_a *a = work->a;
    return ((const packed_b *)work->b)->outside_window ||
           memchr(a->outside_window + row, true, rows);
}

INLINE int multiply_by(const smm_model *model, const smm_tile_work *work, int group) {
    int bracketed_rows = 0, misses_in_a_row = 0;
    set_mode(DOWNWARD);
    for (int row = 0, rows; row < work->rows; row += rows) {
        rows = row + REGISTER_ROWS <= work->rows ? REGISTER_ROWS : 2;
        /* After two misses, the rest of the tile is not worth trying. */
        if (misses_in_a_row < 2 && !leaves_window(work, row, rows)) {
            bool exact = rows == 2 ? try_exact(work, row, 2, group)
                                   : try_exact(work, row, REGISTER_ROWS, group);
            misses_in_a_row = exact ? 0 : misses_in_a_row + 1;
            if (exact) continue;
        }
        for (int i = row; i < row + rows; i++)
            if (leaves_window(work, i, 1))
                bracket_row(model, work, i, group, true);
            else
                bracket_row(model, work, i, group, false);
        bracketed_rows += rows;
        set_mode(DOWNWARD);
    }
    set_mode(TO_NEAREST);
    return bracketed_rows * (work->end - work->first) / group;
}

static int multiply(const smm_plan *plan, const smm_tile_work *work) {
    const smm_model *model = plan->arithmetic.model;
    return model->group == 4 ? multiply_by(model, work, 4) : multiply_by(model, work, 2);
}

const smm_kernel *cdna1_kernel(const smm_plan *plan) {
    (void)plan;
    static const smm_kernel kernel = {TILE_ROWS, COLS,    VECTOR_BYTES == 64 ? 192 : 256,
                                      2,         COLS,    0.45F,
                                      a_bytes,   b_bytes, pack_a,
                                      pack_b,    multiply};
    return &kernel;
}
