/* Integers on AVX-512 VNNI, which adds four products of an unsigned and a signed byte exactly.
 *
 * Where A and B are both signed or both unsigned, A is packed with its top bit flipped. That adds
 * the same to each of its values, so a row of flipped zeros gives what must be taken off again.
 *
 * Packed A is rows of words that each hold four k, with a sparse row's zeros written out. Packed B
 * is one row of vectors for each four k. */
#include "integer.h"

enum { VECTORS = MOST_VECTORS, COLS = VECTORS * LANES, DEPTH = 512 };

#define TOP_BITS 0x80808080U

INLINE bool is_signed(softmma_format format) {
    return widener_for(format).sign;
}

INLINE uint32_t a_flip(const smm_plan *plan) {
    return is_signed(plan->arithmetic.a) == is_signed(plan->arithmetic.b) ? TOP_BITS : 0;
}

/* The words that so many products fill. */
INLINE int quads_of(const smm_plan *plan, int products) {
    return products >> (2 - plan->sparse);
}

static size_t a_bytes(const smm_plan *plan, int rows, int depth) {
    return sizeof(uint32_t) * rows * quads_of(plan, row_pitch(depth));
}

static size_t b_bytes(const smm_plan *plan, int depth) {
    return sizeof(words[VECTORS]) * quads_of(plan, whole_slabs(depth));
}

static void pack_a(const smm_plan *plan, void *packed, const smm_raw *raw, int rows, int depth) {
    widener w = widener_for(plan->arithmetic.a);
    uint32_t flip = a_flip(plan);
    for (int i = 0; i < rows; i++) {
        uint32_t *to = (uint32_t *)packed + i * quads_of(plan, row_pitch(depth));
        const words *from = (const words *)(raw->values + i * raw->pitch);
        for (int v = 0; v * LANES < depth; v++) {
            words values = WIDEN(w, from[v]) & 0xff;
            if (plan->sparse) {
                values <<= 8 * ((const words *)(raw->index + i * raw->pitch))[v];
                longs pairs = (longs)values | (longs)values >> 32;
                _mm256_storeu_si256((__m256i *)to + v,
                                    _mm512_cvtepi64_epi32((__m512i)(pairs ^ flip)));
            } else {
                _mm_storeu_si128((__m128i *)to + v, _mm512_cvtepi32_epi8((__m512i)(values ^ flip)));
            }
        }
    }
}

static void pack_b(const smm_plan *plan, void *packed, const smm_raw *given, int first) {
    widener w = widener_for(plan->arithmetic.b);
    smm_raw raw = *given;
    words *to = (words *)packed + first / 4 * VECTORS;
    for (int k = 0; k < raw.lines; k += 4)
        UNROLLED (v, VECTORS) {
            words quad = {0};
            UNROLLED (i, 4)
                quad |= (WIDEN(w, ((const words *)(raw.values + (k + i) * raw.pitch))[v]) & 0xff)
                        << 8 * i;
            *to++ = quad;
        }
}

INLINE words add_quad_products(words sum, words a, words b, bool b_is_signed) {
    sum = (words)_mm512_dpbusd_epi32((__m512i)sum, (__m512i)(b_is_signed ? a : b),
                                     (__m512i)(b_is_signed ? b : a));
    PIN(sum);
    return sum;
}

/* What flipping A adds to each column. */
typedef struct excess {
    words of[VECTORS];
} excess;

INLINE excess excess_of(const smm_plan *plan, const smm_tile_work *work, bool b_is_signed) {
    const words *b = work->b;
    excess found = {0};
    for (int quad = quads_of(plan, work->first); a_flip(plan) && quad < quads_of(plan, work->end);
         quad++)
        UNROLLED (v, VECTORS)
            found.of[v] =
                add_quad_products(found.of[v], splat(TOP_BITS), b[quad * VECTORS + v], b_is_signed);
    return found;
}

/* Adds to `rows` rows of c, modulo 2^32. */
INLINE void add_products(const smm_plan *plan, const smm_tile_work *work, int row, int rows,
                         const excess *extra, bool b_is_signed) {
    ptrdiff_t a_pitch = quads_of(plan, row_pitch(work->depth)), pitch = work->pitch;
    const uint32_t *a = (const uint32_t *)work->a + row * a_pitch;
    const words *b = work->b;
    uint32_t *c = c_row(work, row);

    words sums[REGISTER_ROWS][VECTORS];
    UNROLLED (i, rows)
        UNROLLED (v, VECTORS) {
            __builtin_prefetch(c + (i + rows) * pitch + v * LANES);
            sums[i][v] = ((const words *)(c + i * pitch))[v] - extra->of[v];
        }
    for (ptrdiff_t quad = quads_of(plan, work->first), end = quads_of(plan, work->end); quad < end;
         quad++)
        UNROLLED (i, rows)
            UNROLLED (v, VECTORS)
                sums[i][v] = add_quad_products(sums[i][v], splat(a[i * a_pitch + quad]),
                                               b[quad * VECTORS + v], b_is_signed);
    UNROLLED (i, rows)
        UNROLLED (v, VECTORS)
            ((words *)(c + i * pitch))[v] = sums[i][v];
}

static void add_row(const smm_plan *plan, const smm_tile_work *work, int row) {
    bool b_is_signed = is_signed(plan->arithmetic.b);
    excess extra = excess_of(plan, work, b_is_signed);
    add_products(plan, work, row, 1, &extra, b_is_signed);
}

INLINE int multiply_by(const smm_plan *plan, const smm_tile_work *work, bool b_is_signed) {
    excess extra = excess_of(plan, work, b_is_signed);
    int general_steps = 0;
    for (int row = 0, rows; row < work->rows; row += rows) {
        rows = row + REGISTER_ROWS > work->rows ? LEAST_ROWS : REGISTER_ROWS;
        if (may_saturate(plan, work, row, rows))
            general_steps += saturate_rows(plan, work, row, rows, add_row);
        else if (rows == REGISTER_ROWS)
            add_products(plan, work, row, REGISTER_ROWS, &extra, b_is_signed);
        else
            add_products(plan, work, row, LEAST_ROWS, &extra, b_is_signed);
    }
    return general_steps;
}

static int multiply(const smm_plan *plan, const smm_tile_work *work) {
    return is_signed(plan->arithmetic.b) ? multiply_by(plan, work, true)
                                         : multiply_by(plan, work, false);
}

const smm_kernel *smm_vnni_kernel(const smm_plan *plan) {
    static const smm_kernel dense = {.rows = TILE_ROWS,
                                     .cols = COLS,
                                     .depth = DEPTH,
                                     .row_step = LEAST_ROWS,
                                     .col_step = COLS,
                                     .nanoseconds = 0.03F,
                                     .a_bytes = a_bytes,
                                     .b_bytes = b_bytes,
                                     .pack_a = pack_a,
                                     .pack_b = pack_b,
                                     .multiply = multiply};
    static const smm_kernel sparse = {.rows = TILE_ROWS,
                                      .cols = COLS,
                                      .depth = DEPTH / 2,
                                      .row_step = LEAST_ROWS,
                                      .col_step = COLS,
                                      .nanoseconds = 0.03F,
                                      .a_bytes = a_bytes,
                                      .b_bytes = b_bytes,
                                      .pack_a = pack_a,
                                      .pack_b = pack_b,
                                      .multiply = multiply};
    /* Neither an instruction nor a step that saturates may end within a word. */
    const softmma_arithmetic *x = &plan->arithmetic;
    if (!quads_of(plan, x->saturate ? x->group : x->products)) return integer_kernel(plan);
    return plan->sparse ? &sparse : &dense;
}
