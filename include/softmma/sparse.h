/* 2:4 sparsity: at most two nonzero values in each four columns of a row. A last group of
 * fewer than four counts as padded with zeros. Both zeros count as zero; NaN does not.
 * Each call takes `batch` matrices of rows x cols, runs on the calling thread and allocates
 * nothing. */
#ifndef SOFTMMA_SPARSE_H
#define SOFTMMA_SPARSE_H

#include <softmma/matrix.h>

typedef enum softmma_prune_mode {
    /* Keeps the pair with the largest sum of magnitudes in each four; of equals, the first. */
    SOFTMMA_PRUNE_STRIP = 0,
    /* Keeps two in each row and each column of every 4 x 4 tile, with the largest such sum. */
    SOFTMMA_PRUNE_TILE = 1
} softmma_prune_mode;

/* Counts the groups of four that hold more than two nonzero values. */
SOFTMMA_API softmma_status softmma_sparse_check(const softmma_matrix *matrix, int64_t rows,
                                                int64_t cols, int64_t batch, int64_t *violations);

/* Copies `matrix` with the pruned values set to +0. As in hipSPARSELt, whose ties and NaNs it
 * follows, sums are in f32; f64 keeps its own. `pruned` has the same format, and may be the same
 * view. */
SOFTMMA_API softmma_status softmma_sparse_prune(const softmma_matrix *pruned,
                                                const softmma_matrix *matrix, int64_t rows,
                                                int64_t cols, int64_t batch,
                                                softmma_prune_mode mode);

/* Writes two values and their places (U8, 0 to 3) for each four columns: rows x 2 ceil(cols/4)
 * of each. An empty group takes places 2 and 3; a lone value is paired with place 3, or with 2
 * if it is at 3. Every stored zero is +0. A matrix that is not 2:4 is SOFTMMA_INVALID. */
SOFTMMA_API softmma_status softmma_sparse_compress(const softmma_matrix *values,
                                                   const softmma_matrix *index,
                                                   const softmma_matrix *matrix, int64_t rows,
                                                   int64_t cols, int64_t batch);

#endif
