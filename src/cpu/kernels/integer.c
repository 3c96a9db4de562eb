/* Integers. Values are widened to 16 bits and taken two at a time, which is exact.
 *
 * Packed A is rows of pairs, and packed B one row of vectors for each pair. A sparse row picks one
 * of six pairs in each four k, so B holds all six, and each pair of A is followed by the offset
 * of its own. */
#include "integer.h"

enum { SPARSE_VECTORS = MOST_VECTORS, CHOICES = 6 };

INLINE int vectors_of(bool sparse) {
    return sparse ? SPARSE_VECTORS : REGISTER_VECTORS;
}

/* In words. */
INLINE int a_pitch(bool sparse, int depth) {
    return row_pitch(depth) / (sparse ? 1 : 2);
}

static size_t a_bytes(const smm_plan *plan, int rows, int depth) {
    return sizeof(uint32_t) * rows * a_pitch(plan->sparse, depth);
}

static size_t b_bytes(const smm_plan *plan, int depth) {
    size_t pairs = whole_slabs(depth) / 2;
    return pairs * (plan->sparse ? CHOICES : 1) * vectors_of(plan->sparse) * VECTOR_BYTES;
}

#define PAIR_OF(w, low, high) ((WIDEN(w, low) & 0xffff) | WIDEN(w, high) << 16)

/* Numbers the pairs 01, 02, 12, 03, 13, 23 from 0. The front end refuses any other. */
INLINE uint32_t choice_of(uint32_t low, uint32_t high) {
    return high * (high - 1) / 2 + low;
}

static void pack_a(const smm_plan *plan, void *packed, const smm_raw *raw, int rows, int depth) {
    widener w = widener_for(plan->arithmetic.a);
    for (int i = 0; i < rows; i++) {
        uint32_t *restrict to = (uint32_t *)packed + i * a_pitch(plan->sparse, depth);
        const uint32_t *restrict from = raw->values + i * raw->pitch;
        if (!plan->sparse) {
            for (int s = 0; s < depth; s++)
                ((uint16_t *)to)[s] = (uint16_t)WIDEN(w, from[s]);
            continue;
        }
        const uint32_t *restrict index = raw->index + i * raw->pitch;
        for (int pair = 0; pair < depth / 2; pair++) {
            uint32_t choice = pair * CHOICES + choice_of(index[2 * pair], index[2 * pair + 1]);
            to[2 * pair] = PAIR_OF(w, from[2 * pair], from[2 * pair + 1]);
            to[2 * pair + 1] = choice * SPARSE_VECTORS * VECTOR_BYTES;
        }
    }
}

INLINE void pack_pair(words *to, widener w, const smm_raw *raw, int low, int high, int vectors) {
    const words *x = (const words *)(raw->values + low * raw->pitch);
    const words *y = (const words *)(raw->values + high * raw->pitch);
    UNROLLED (v, vectors)
        to[v] = PAIR_OF(w, x[v], y[v]);
}

static void pack_b(const smm_plan *plan, void *packed, const smm_raw *given, int first) {
    widener w = widener_for(plan->arithmetic.b);
    smm_raw raw = *given;
    if (!plan->sparse) {
        words *to = (words *)packed + first / 2 * REGISTER_VECTORS;
        for (int k = 0; k < raw.lines; k += 2, to += REGISTER_VECTORS)
            pack_pair(to, w, &raw, k, k + 1, REGISTER_VECTORS);
        return;
    }
    words *to = (words *)packed + first / 4 * CHOICES * SPARSE_VECTORS;
    for (int k = 0; k < raw.lines; k += 4)
        UNROLLED (high, 4)
            UNROLLED (low, high) {
                pack_pair(to, w, &raw, k + low, k + high, SPARSE_VECTORS);
                to += SPARSE_VECTORS;
            }
}

/* Adds to `rows` rows of c, modulo 2^32. */
INLINE void add_products(const smm_tile_work *work, int row, int rows, bool sparse) {
    uint32_t *c = c_row(work, row);
    int first = work->first, end = work->end, pitch = work->pitch;
    int vectors = vectors_of(sparse), from_row_to_row = a_pitch(sparse, work->depth);
    const uint32_t *a = (const uint32_t *)work->a + row * from_row_to_row;
    const char *b = work->b;

    words sums[REGISTER_ROWS][SPARSE_VECTORS];
    UNROLLED (i, rows) {
        prefetch_vectors(c + (i + REGISTER_ROWS) * pitch, vectors);
        UNROLLED (v, vectors)
            sums[i][v] = ((const words *)(c + i * pitch))[v];
    }
#pragma GCC unroll 2
    for (ptrdiff_t pair = first / 2; pair < end / 2; pair++)
        UNROLLED (i, rows) {
            const uint32_t *entry = a + i * from_row_to_row + (sparse ? 2 * pair : pair);
            const words *y =
                (const words *)(b + (sparse ? entry[1] : pair * vectors * VECTOR_BYTES));
            UNROLLED (v, vectors) {
                sums[i][v] = add_pair_products(sums[i][v], splat(entry[0]), y[v]);
                PIN(sums[i][v]);
            }
        }
    UNROLLED (i, rows)
        UNROLLED (v, vectors)
            ((words *)(c + i * pitch))[v] = sums[i][v];
}

static void add_row(const smm_plan *plan, const smm_tile_work *work, int row) {
    if (plan->sparse)
        add_products(work, row, 1, true);
    else
        add_products(work, row, 1, false);
}

INLINE int multiply(const smm_plan *plan, const smm_tile_work *work, bool sparse) {
    int general_steps = 0;
    for (int row = 0, rows; row < work->rows; row += rows) {
        rows = sparse || row + REGISTER_ROWS > work->rows ? LEAST_ROWS : REGISTER_ROWS;
        if (may_saturate(plan, work, row, rows))
            general_steps += saturate_rows(plan, work, row, rows, add_row);
        else if (rows == REGISTER_ROWS)
            add_products(work, row, REGISTER_ROWS, false);
        else
            add_products(work, row, LEAST_ROWS, sparse);
    }
    return general_steps;
}

static int multiply_dense(const smm_plan *plan, const smm_tile_work *work) {
    return multiply(plan, work, false);
}

static int multiply_sparse(const smm_plan *plan, const smm_tile_work *work) {
    return multiply(plan, work, true);
}

const smm_kernel *integer_kernel(const smm_plan *plan) {
    enum { COLS = REGISTER_VECTORS * LANES, SPARSE_COLS = SPARSE_VECTORS * LANES };
    static const smm_kernel dense = {.rows = TILE_ROWS,
                                     .cols = COLS,
                                     .depth = VECTOR_BYTES == 64 ? 384 : 512,
                                     .row_step = LEAST_ROWS,
                                     .col_step = COLS,
                                     .nanoseconds = 0.08F,
                                     .a_bytes = a_bytes,
                                     .b_bytes = b_bytes,
                                     .pack_a = pack_a,
                                     .pack_b = pack_b,
                                     .multiply = multiply_dense};
    static const smm_kernel sparse = {.rows = 2 * TILE_ROWS,
                                      .cols = SPARSE_COLS,
                                      .depth = 64,
                                      .row_step = LEAST_ROWS,
                                      .col_step = SPARSE_COLS,
                                      .nanoseconds = 0.1F,
                                      .a_bytes = a_bytes,
                                      .b_bytes = b_bytes,
                                      .pack_a = pack_a,
                                      .pack_b = pack_b,
                                      .multiply = multiply_sparse};
    return plan->sparse ? &sparse : &dense;
}
