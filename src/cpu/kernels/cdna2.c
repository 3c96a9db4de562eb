/* CDNA2's tree of f32 operations, run as those operations.
 *
 * Inputs are flushed as they are packed, and NaNs and infinities take care of themselves.
 *
 * Fast path. If every finite input is zero or inside the window, each product is exact, so it
 * may be fused with the addition that follows. Each sum of products is a multiple of 2^-92, so
 * neither it nor its sum with a normal c can be subnormal; and a c that enters as +0 or normal
 * never becomes -0. Nothing is left to flush.
 *
 * Otherwise the tile runs unfused, with the processor flushing results, and c is read anew at
 * each instruction. */
#include "decode.h"
#include "kernels.h"
#include "modes.h"

/* B's values for four k stay in registers while the rows go by; c stays in the cache. */
enum { VECTORS = VECTOR_BYTES == 64 ? 4 : 2, COLS = VECTORS * LANES, RUN = 16, TILE_ROWS = 64 };

typedef struct packed_a {
    _Alignas(VECTOR_BYTES) bool outside_window;
    _Alignas(VECTOR_BYTES) float values[]; /* [k / RUN][row][k % RUN] */
} packed_a;

typedef struct packed_b {
    _Alignas(VECTOR_BYTES) bool outside_window;
    _Alignas(VECTOR_BYTES) floats values[][VECTORS];
} packed_b;

static size_t a_bytes(const smm_plan *plan, int rows, int depth) {
    (void)plan;
    return sizeof(packed_a) + sizeof(float) * rows * whole_slabs(depth);
}

static size_t b_bytes(const smm_plan *plan, int depth) {
    (void)plan;
    return sizeof(packed_b) + sizeof(floats[VECTORS]) * whole_slabs(depth);
}

INLINE floats read_input(const decoder *d, const uint32_t *raw, ints *outside) {
    floats x = decode(d, raw);
    x = (floats)((ints)x & ~is_below_normal(d, x));
    if (d->like_f32) *outside |= is_finite_outside_window(x);
    return x;
}

static void pack_a(const smm_plan *plan, void *packed, const smm_raw *raw, int rows, int depth) {
    decoder d = decoder_for(plan->arithmetic.a);
    packed_a *a = packed;
    ints outside = {0};
    for (int i = 0; i < rows; i++) {
        const uint32_t *from = raw->values + i * raw->pitch;
        for (int k = 0; k < depth; k += RUN)
            UNROLLED (v, RUN / LANES)
                ((floats *)(a->values + k * rows + i * RUN))[v] =
                    read_input(&d, from + k + v * LANES, &outside);
    }
    a->outside_window = ANY(outside);
}

static void pack_b(const smm_plan *plan, void *packed, const smm_raw *given, int first) {
    decoder d = decoder_for(plan->arithmetic.b);
    smm_raw raw = *given;
    packed_b *b = packed;
    ints outside = {0};
    for (int k = 0; k < raw.lines; k++)
        UNROLLED (v, VECTORS)
            b->values[first + k][v] =
                read_input(&d, raw.values + k * raw.pitch + v * LANES, &outside);
    b->outside_window = (first && b->outside_window) || ANY(outside);
}

INLINE floats sum_pair(const float *a, floats b0, floats b1, bool fast) {
    return fast ? add_exact(splat_float(a[1]), b1, a[0] * b0) : a[0] * b0 + a[1] * b1;
}

/* Takes `count` k of every row, in steps of `group`. */
INLINE void take_steps(floats (*c)[VECTORS], int rows, const float *a, const floats (*b)[VECTORS],
                       int group, int count, bool fast, bool enters) {
    floats y[4][VECTORS];
    UNROLLED (k, count)
        UNROLLED (v, VECTORS)
            y[k][v] = b[k][v];
#pragma GCC unroll 4
    for (int i = 0; i < rows; i++, a += RUN) {
        float x[4];
        UNROLLED (k, count)
            x[k] = a[k];
        UNROLLED (v, VECTORS) {
            floats sum = enters ? c[i][v] + 0.0F : c[i][v];
            floats low = sum_pair(x, y[0][v], y[1][v], fast);
            if (count == 2) {
                c[i][v] = sum + low;
            } else {
                floats high = sum_pair(x + 2, y[2][v], y[3][v], fast);
                c[i][v] = group == 4 ? sum + (low + high) : (sum + low) + high;
            }
        }
    }
}

INLINE const float *a_at(const smm_tile_work *work, int k) {
    return ((const packed_a *)work->a)->values + k / RUN * RUN * work->rows + k % RUN;
}

INLINE void run_fast(floats (*c)[VECTORS], const smm_tile_work *work, int group) {
    const packed_b *b = work->b;
    for (int k = work->first; k < work->end; k += 4) {
        /* The next lines of B, and a row of the next tile. */
        UNROLLED (line, 4)
            prefetch_vectors(b->values + k + 8 + line, VECTORS);
        prefetch_vectors((const float *)work->c + k / 4 * work->pitch + COLS, VECTORS);
        take_steps(c, work->rows, a_at(work, k), b->values + k, group, 4, true, false);
    }
}

INLINE void run_flushing(floats (*c)[VECTORS], const smm_tile_work *work, int group, int products) {
    const packed_b *b = work->b;
    set_mode(FLUSH_TO_ZERO);
    for (int k = work->first; k < work->end; k += group)
        if (k % products == 0)
            take_steps(c, work->rows, a_at(work, k), b->values + k, group, group, false, true);
        else
            take_steps(c, work->rows, a_at(work, k), b->values + k, group, group, false, false);
    set_mode(TO_NEAREST);
}

static int multiply(const smm_plan *plan, const smm_tile_work *work) {
    _Alignas(VECTOR_BYTES) floats c[TILE_ROWS][VECTORS];
    for (int i = 0; i < work->rows; i++)
        UNROLLED (v, VECTORS) {
            floats x = ((const floats *)((const float *)work->c + i * work->pitch))[v];
            c[i][v] = (floats)((ints)x & (field_of(x) != 0)); /* a subnormal or -0 enters as +0 */
        }

    int group = plan->arithmetic.group, products = plan->arithmetic.products;
    bool fast = !((const packed_a *)work->a)->outside_window &&
                !((const packed_b *)work->b)->outside_window && products >= 4;
    if (group == 4 && fast)
        run_fast(c, work, 4);
    else if (fast)
        run_fast(c, work, 2);
    else if (group == 4)
        run_flushing(c, work, 4, products);
    else
        run_flushing(c, work, 2, products);

    for (int i = 0; i < work->rows; i++)
        UNROLLED (v, VECTORS)
            ((floats *)((float *)work->c + i * work->pitch))[v] =
                SELECT(is_nan(c[i][v]), own_nan(plan), c[i][v]);
    return fast ? 0 : work->rows * (work->end - work->first) / group;
}

const smm_kernel *cdna2_kernel(const smm_plan *plan) {
    static const smm_kernel kernel = {.rows = TILE_ROWS,
                                      .cols = COLS,
                                      .depth = 256,
                                      .row_step = 1,
                                      .col_step = COLS,
                                      .nanoseconds = 0.16F,
                                      .a_bytes = a_bytes,
                                      .b_bytes = b_bytes,
                                      .pack_a = pack_a,
                                      .pack_b = pack_b,
                                      .multiply = multiply};
    return plan->sparse ? NULL : &kernel;
}
