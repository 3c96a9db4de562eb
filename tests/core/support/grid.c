#include "grid.h"

#include <inttypes.h>

enum { GUARD = 0xa5, MARGIN = 64 };

static int bytes_of(const grid *x) {
    return softmma_format_describe(x->view.format)->bytes;
}

static void reverse(grid *x, int64_t *stride, int64_t count) {
    if (count) x->view.data = (char *)x->view.data + *stride * (count - 1) * bytes_of(x);
    *stride = -*stride;
}

grid grid_new(softmma_format format, int64_t rows, int64_t cols, int64_t batch, int style) {
    bool by_columns = style & GRID_BY_COLUMNS;
    int64_t step = style & GRID_SPACED ? 2 : 1, gap = style & GRID_PADDED ? 3 : 0;
    int64_t ld = (by_columns ? rows : cols) * step + gap;
    int64_t plane = (by_columns ? cols : rows) * ld + gap;
    grid x = {
        {NULL, format, by_columns ? step : ld, by_columns ? ld : step, plane}, rows, cols, batch};
    x.style = style;
    x.bytes = batch * plane * bytes_of(&x) + 2 * MARGIN;
    x.memory = memset(test_alloc(x.bytes), GUARD, x.bytes);
    x.view.data = x.memory + MARGIN + (style & GRID_MISALIGNED ? 1 : 0);
    if (!rows || !cols) return x;
    if (style & GRID_ROWS_REVERSED) reverse(&x, &x.view.row_stride, rows);
    if (style & GRID_COLS_REVERSED) reverse(&x, &x.view.col_stride, cols);
    if (style & GRID_BATCH_REVERSED) reverse(&x, &x.view.batch_stride, batch);
    return x;
}

void *grid_address(const grid *x, int64_t batch, int64_t i, int64_t j) {
    const softmma_matrix *v = &x->view;
    int64_t index = batch * v->batch_stride + i * v->row_stride + j * v->col_stride;
    return (char *)v->data + index * bytes_of(x);
}

uint64_t grid_get(const grid *x, int64_t batch, int64_t i, int64_t j) {
    uint64_t bits = 0;
    memcpy(&bits, grid_address(x, batch, i, j), bytes_of(x));
    return bits;
}

void grid_set(const grid *x, int64_t batch, int64_t i, int64_t j, uint64_t bits) {
    memcpy(grid_address(x, batch, i, j), &bits, bytes_of(x));
}

softmma_order grid_order(const grid *x) {
    return x->style & GRID_BY_COLUMNS ? SOFTMMA_COL_MAJOR : SOFTMMA_ROW_MAJOR;
}

int64_t grid_ld(const grid *x) {
    return x->style & GRID_BY_COLUMNS ? x->view.col_stride : x->view.row_stride;
}

void grid_fill(const grid *x, rng *r, input_class kind) {
    for (int64_t batch = 0; batch < x->batch; batch++)
        for (int64_t i = 0; i < x->rows; i++)
            for (int64_t j = 0; j < x->cols; j++)
                grid_set(x, batch, i, j, input_draw(r, x->view.format, kind));
}

void grid_fill_indices(const grid *x, rng *r) {
    for (int64_t batch = 0; batch < x->batch; batch++)
        for (int64_t i = 0; i < x->rows; i++)
            for (int64_t j = 0; j < x->cols; j += 2) {
                int64_t first = rng_between(r, 0, 2);
                grid_set(x, batch, i, j, first);
                grid_set(x, batch, i, j + 1, rng_between(r, first + 1, 3));
            }
}

static void expect_guards(const uint8_t *memory, size_t bytes, const char *what) {
    for (size_t i = 0; i < bytes; i++)
        EXPECT(memory[i] == GUARD, "%s: byte %zu of %zu was overwritten", what, i, bytes);
}

void grid_expect(const grid *got, const grid *expected, const char *what) {
    uint8_t *rest = memcpy(test_alloc(got->bytes), got->memory, got->bytes);
    for (int64_t batch = 0; batch < got->batch; batch++)
        for (int64_t i = 0; i < got->rows; i++)
            for (int64_t j = 0; j < got->cols; j++) {
                uint64_t x = grid_get(got, batch, i, j), y = grid_get(expected, batch, i, j);
                EXPECT(x == y, "%s: [%d][%d] of batch %d is %" PRIx64 ", not %" PRIx64, what,
                       (int)i, (int)j, (int)batch, x, y);
                size_t offset = (uint8_t *)grid_address(got, batch, i, j) - got->memory;
                memset(rest + offset, GUARD, bytes_of(got));
            }
    expect_guards(rest, got->bytes, what);
}

void grid_expect_untouched(const grid *x) {
    expect_guards(x->memory, x->bytes, "a matrix that should be untouched");
}
