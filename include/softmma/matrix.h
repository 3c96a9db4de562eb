/* Views of the caller's matrices, and the orders in which k may be summed. */
#ifndef SOFTMMA_MATRIX_H
#define SOFTMMA_MATRIX_H

#include <softmma/format.h>

typedef enum softmma_order { SOFTMMA_ROW_MAJOR = 0, SOFTMMA_COL_MAJOR = 1 } softmma_order;

/* Element (i, j) of batch b is b * batch_stride + i * row_stride + j * col_stride elements
 * after `data`. Strides may be negative, and an input's may be zero. To transpose, swap the
 * row and column strides. Inputs are only read, although `data` is not const. */
typedef struct softmma_matrix {
    void *data;
    softmma_format format;
    int64_t row_stride, col_stride, batch_stride;
} softmma_matrix;

/* A view with leading dimension `ld` and batch stride 0. It borrows `data`, and is checked only
 * where it is used. */
SOFTMMA_API softmma_matrix softmma_matrix_view(const void *data, softmma_format format, int64_t ld,
                                               softmma_order order);

/* Which k of memory go to which instruction of a tile, and in which position. */
typedef enum softmma_k_order {
    SOFTMMA_K_RISING = 0,      /* memory order is the ISA's order */
    SOFTMMA_K_ROCWMMA_2 = 1,   /* as rocWMMA 2.x loads a fragment */
    SOFTMMA_K_ROCWMMA_1_7 = 2, /* as rocWMMA 1.7 does */
    SOFTMMA_K_ROCWMMA_1_6 = 3  /* as rocWMMA 1.6 does; it differs from 1.7 on gfx11 */
} softmma_k_order;

#endif
