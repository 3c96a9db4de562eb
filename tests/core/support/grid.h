/* Matrices for tests, with guard bytes around and between their elements. They are freed when
 * the test ends. */
#ifndef SOFTMMA_TEST_GRID_H
#define SOFTMMA_TEST_GRID_H

#include "harness.h"

/* Bits that say how a grid lies in memory. With none it is row major and tight. */
enum grid_style {
    GRID_BY_COLUMNS = 1,
    GRID_PADDED = 2,     /* gaps after each row (or column) and each batch */
    GRID_MISALIGNED = 4, /* at an odd address */
    GRID_SPACED = 8,     /* a gap after each element */
    GRID_ROWS_REVERSED = 16,
    GRID_COLS_REVERSED = 32,
    GRID_BATCH_REVERSED = 64,
    GRID_STYLES = 128,
    GRID_FRAGMENT_STYLES = 8 /* those that a leading dimension and an order can describe */
};

typedef struct grid {
    softmma_matrix view;
    int64_t rows, cols, batch;
    int style;
    uint8_t *memory;
    size_t bytes;
} grid;

/* Its elements start as guard bytes too. */
grid grid_new(softmma_format format, int64_t rows, int64_t cols, int64_t batch, int style);

void *grid_address(const grid *x, int64_t batch, int64_t i, int64_t j);
uint64_t grid_get(const grid *x, int64_t batch, int64_t i, int64_t j);
void grid_set(const grid *x, int64_t batch, int64_t i, int64_t j, uint64_t bits);

/* For fragment calls. */
int64_t grid_ld(const grid *x);
softmma_order grid_order(const grid *x);

void grid_fill(const grid *x, rng *r, input_class kind);

/* With pairs of sparse indices that rise. */
void grid_fill_indices(const grid *x, rng *r);

/* Compares the elements, and checks that `got` has all its guard bytes. */
void grid_expect(const grid *got, const grid *expected, const char *what);

/* Nothing at all has been written. */
void grid_expect_untouched(const grid *x);

#endif
