/* What the integer kernels share: widening, and saturation.
 *
 * Without saturation, sums modulo 2^32 may be grouped in any way. With it, the guard is that no
 * accumulator of a row can reach a limit within the call; rows that fail go step by step. */
#ifndef SMM_INTEGER_H
#define SMM_INTEGER_H

#include "kernels.h"

enum {
    TILE_ROWS = 16 * REGISTER_ROWS,
    LEAST_ROWS = 2,
    MOST_VECTORS = 4,
    LARGEST_PRODUCT = 255 * 255
};

typedef struct widener {
    uint32_t mask, sign;
} widener;

INLINE widener widener_for(softmma_format format) {
    bool is_signed = smm_formats[format].info.kind == SOFTMMA_SIGNED;
    return (widener){(uint32_t)smm_mask(smm_bits(format)),
                     is_signed ? (uint32_t)smm_sign_bit(format) : 0};
}

/* For words or vectors of them. */
#define WIDEN(w, x) ((((x) & (w).mask) ^ (w).sign) - (w).sign)

INLINE uint32_t *c_row(const smm_tile_work *work, int row) {
    return (uint32_t *)work->c + row * work->pitch;
}

INLINE bool may_saturate(const smm_plan *plan, const smm_tile_work *work, int row, int rows) {
    if (!plan->arithmetic.saturate) return false;
    words largest = {0};
    for (int i = row; i < row + rows; i++)
        for (int v = 0; v < plan->kernel->cols / LANES; v++)
            largest = max_words(largest, absolute(((const ints *)c_row(work, i))[v]));
    return ANY(largest > (uint32_t)(INT32_MAX - (work->end - work->first) * LARGEST_PRODUCT));
}

INLINE words saturating_sum(words x, words y) {
    words sum = x + y;
    ints overflowed = (ints)((x ^ sum) & (y ^ sum)) >> 31;
    return SELECT(overflowed, (x >> 31) + INT32_MAX, sum);
}

/* Adds the products of `work` to one row of its c, modulo 2^32. */
typedef void row_adder(const smm_plan *plan, const smm_tile_work *work, int row);

/* Returns the steps taken. */
INLINE int saturate_rows(const smm_plan *plan, const smm_tile_work *work, int row, int rows,
                         row_adder *add_row) {
    int group = plan->arithmetic.group;
    smm_tile_work step = *work;
    step.pitch = 0;
    for (int i = row; i < row + rows; i++)
        for (step.first = work->first; step.first < work->end; step.first = step.end) {
            words sums[MOST_VECTORS] = {0}, *c = (words *)c_row(work, i);
            step.c = sums;
            step.end = step.first + group;
            add_row(plan, &step, i);
            for (int v = 0; v < plan->kernel->cols / LANES; v++)
                c[v] = saturating_sum(c[v], sums[v]);
        }
    return rows * (work->end - work->first) / group;
}

#endif
