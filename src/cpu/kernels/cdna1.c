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

/* Rounding needs registers too, so there are fewer rows than usual. */
enum {
    ROWS = VECTOR_BYTES == 64 ? 6 : 4,
    PAIR = REGISTER_VECTORS,
    COLS = PAIR * WIDE_LANES,
    TILE_ROWS = 96
};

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
    for (int k = 0; k < raw->lines; k++)
        outside |= pack_vector(&d, b->values[first + k], raw->values + k * raw->pitch);
    b->outside_window = (first && b->outside_window) || ANY(outside);
}

enum { DROPPED_BITS = 52 - 23 };

/* What rounds x to nearest even, if it is added before the dropped bits are cleared. */
INLINE longs increment_for(doubles x) {
    return smm_mask(DROPPED_BITS - 1) + ((longs)x >> DROPPED_BITS & 1);
}

INLINE doubles round_by(doubles x, longs increment) {
    return (doubles)(((longs)x + increment) & ~smm_mask(DROPPED_BITS));
}

INLINE doubles round_to_24_bits(doubles x) {
    return round_by(x, increment_for(x));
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
    doubles sums[ROWS][PAIR], results[ROWS][PAIR];
    UNROLLED (i, rows) {
        __builtin_prefetch(c_at(work, row + rows + i, 0));
        UNROLLED (v, PAIR)
            sums[i][v] = widen_floats(c_at(work, row + i, v));
    }
    for (ptrdiff_t first = work->first, end = work->end; first < end; first += group) {
        UNROLLED (k, group)
            UNROLLED (i, rows)
                UNROLLED (v, PAIR) {
                    doubles sum = wide_add_exact(splat_double(a[i * pitch + first + k]),
                                                 b->values[first + k][v], sums[i][v]);
                    PIN(sum);
                    sums[i][v] = sum;
                }
        UNROLLED (i, rows)
            UNROLLED (v, PAIR) {
                doubles rounded = round_to_24_bits(sums[i][v]);
                PIN(rounded);
                sums[i][v] = rounded;
            }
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

/* The exact sum lies strictly between the bounds, unless they are equal. */
typedef struct bracket {
    doubles low, high;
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

INLINE longs is_out_of_range(doubles x) {
    doubles size = wide_magnitude(x);
    return (longs)(((size < 0x1p-126) & (size > 0)) |
                   ((size >= 0x1p128) & (size < __builtin_inf())));
}

/* Bounds that are neighbours hold no tie between them, so the odd one rounds as the sum does. */
static __attribute__((noinline)) doubles resolve(const smm_model *model, const double *a,
                                                 const doubles *b, doubles c, doubles low,
                                                 doubles high) {
    longs doubtful = (longs)(round_to_24_bits(low) < round_to_24_bits(high));
    longs neighbours = (longs)((longs)high - (longs)low + 1 <= 2);
    doubles result = round_to_24_bits(SELECT(neighbours & -((longs)high & 1), high, low));
    longs left = (doubtful & ~neighbours) | is_out_of_range(result);
    result = without_minus_zero(result);
    for (int lane = 0; ANY(left) && lane < WIDE_LANES; lane++)
        if (left[lane]) result[lane] = step_by_model(model, a, b, lane, c[lane]);
    return result;
}

INLINE bracket bracket_sum(const double *a, const doubles *b, doubles c, int group) {
    doubles low = a[0] * b[0], negated_high = -low;
    UNROLLED (k, group - 1) {
        doubles x = splat_double(a[k + 1]), y = b[(k + 1) * PAIR];
        low = wide_add_exact(x, y, low);
        negated_high = wide_subtract_exact(x, y, negated_high);
    }
    negated_high -= c;
    PIN(negated_high); /* lest the compiler cancel the negations */
    return (bracket){low + c, -negated_high};
}

/* The upper bound may borrow the lower's increment: that misjudges it only if it is a tie and
 * differs from the lower, and then the sum is not that tie. */
INLINE void bracket_step(const smm_model *model, const double *a, const doubles *b, doubles c[PAIR],
                         int group, bool checks_range) {
    doubles results[PAIR];
    longs doubtful = {0};
    UNROLLED (v, PAIR) {
        bracket sum = bracket_sum(a, b + v, c[v], group);
        longs increment = increment_for(sum.low);
        results[v] = round_by(sum.low, increment);
        doubtful |= (longs)(results[v] < round_by(sum.high, increment));
        if (checks_range) {
            doubtful |= is_out_of_range(results[v]);
            results[v] = without_minus_zero(results[v]);
        }
    }
    bool settled = !ANY(doubtful);
    UNROLLED (v, PAIR)
        if (__builtin_expect(settled, true)) {
            c[v] = results[v];
        } else {
            bracket sum = bracket_sum(a, b + v, c[v], group);
            c[v] = resolve(model, a, b + v, c[v], sum.low, sum.high);
        }
}

INLINE void bracket_row(const smm_model *model, const smm_tile_work *work, int row, int group,
                        bool checks_range) {
    const packed_b *b = work->b;
    const double *a = a_row(work, row);
    doubles c[PAIR];
    UNROLLED (v, PAIR)
        c[v] = widen_floats(c_at(work, row, v));
    for (ptrdiff_t k = work->first, end = work->end; k < end; k += group)
        bracket_step(model, a + k, b->values[k], c, group, checks_range);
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
        rows = row + ROWS <= work->rows ? ROWS : 2;
        /* After two misses, the rest of the tile is not worth trying. */
        if (misses_in_a_row < 2 && !leaves_window(work, row, rows)) {
            bool exact =
                rows == 2 ? try_exact(work, row, 2, group) : try_exact(work, row, ROWS, group);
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
