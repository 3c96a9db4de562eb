/* Loading and storing fragments. */
#include "status.h"
#include "tile.h"

/* The elements that a load or a store moves: those within `rows` x `cols` whose row-major
 * number in the fragment is in [first, end). */
typedef struct transfer {
    softmma_matrix view;
    int rows, cols;
    int first, end;
} transfer;

typedef struct request {
    const void *data;
    int64_t ld;
    softmma_order order;
    int64_t rows, cols;
    int32_t index, count;
} request;

static softmma_status plan(transfer *t, const softmma_fragment *fragment, const request *r) {
    SMM_REQUIRE(fragment);
    if (r->order != SOFTMMA_ROW_MAJOR && r->order != SOFTMMA_COL_MAJOR)
        return SMM_INVALID("%d is neither SOFTMMA_ROW_MAJOR nor SOFTMMA_COL_MAJOR", r->order);
    if (r->ld < 0 || r->ld > SMM_MAX_EXTENT)
        return SMM_INVALID("a leading dimension of %lld is not from 0 to 2^40", (long long)r->ld);
    if (r->rows < 0 || r->cols < 0) return SMM_INVALID("the rows or columns left are negative");
    if (r->index < 0 || r->index >= r->count)
        return SMM_INVALID("wave %d is not one of %d", r->index, r->count);

    const softmma_layout *shape = &smm_operand_of(fragment)->shape;
    int64_t elements = shape->rows * shape->cols;
    *t = (transfer){softmma_matrix_view(r->data, shape->format, r->ld, r->order),
                    (int)smm_min64(r->rows, shape->rows), (int)smm_min64(r->cols, shape->cols),
                    (int)(elements * r->index / r->count),
                    (int)(elements * (r->index + 1) / r->count)};
    if (!r->data && t->rows && t->cols) return SMM_INVALID("data is NULL");
    return SOFTMMA_OK;
}

/* Builds each register whole, from the elements that its slots hold. */
static inline __attribute__((always_inline)) void
load_registers(softmma_fragment *fragment, const softmma_matrix *view, int bytes) {
    const smm_tile_operand *x = smm_operand_of(fragment);
    int wave = x->shape.wave, per_word = 4 / bytes;
    const void *data = view->data;
    int64_t row_stride = view->row_stride, col_stride = view->col_stride;
    for (int r = 0, registers = x->shape.registers; r < registers; r++) {
        const smm_cell *cells = x->cells + r * per_word * wave;
        for (int lane = 0; lane < wave; lane++) {
            uint32_t word = 0;
            for (int s = 0; s < per_word; s++) {
                smm_cell cell = cells[s * wave + lane];
                int64_t at = cell.row * row_stride + cell.col * col_stride;
                word |= (uint32_t)smm_load(data, at, bytes) << 8 * bytes * s;
            }
            fragment->words[r * wave + lane] = word;
        }
    }
}

/* Takes the usual case: a whole tile of whole bytes that fill their registers. */
static bool load_whole(softmma_fragment *fragment, const transfer *t) {
    const softmma_layout *shape = &smm_operand_of(fragment)->shape;
    if (t->rows < shape->rows || t->cols < shape->cols ||
        (t->end - t->first) * shape->copies * shape->bits != shape->registers * shape->wave * 32)
        return false;
    switch (shape->bits) {
    case 8: load_registers(fragment, &t->view, 1); return true;
    case 16: load_registers(fragment, &t->view, 2); return true;
    case 32: load_registers(fragment, &t->view, 4); return true;
    default: return false;
    }
}

static softmma_status check_indices(const transfer *t, const softmma_layout *shape) {
    for (int e = t->first; e < t->end; e++) {
        int i = e / shape->cols, j = e % shape->cols;
        if (i < t->rows && j < t->cols)
            SMM_TRY(smm_check_bits(shape, SOFTMMA_INDEX, smm_get(&t->view, 0, i, j)));
    }
    return SOFTMMA_OK;
}

/* Beyond the matrix a value is +0, a scale is 1 and a pair of indices is 0 and 1. */
static uint64_t padding(softmma_operand operand, int col) {
    if (operand == SOFTMMA_INDEX) return col % 2;
    return operand == SOFTMMA_SCALE_A || operand == SOFTMMA_SCALE_B ? SOFTMMA_SCALE_ONE : 0;
}

static softmma_status load(softmma_fragment *fragment, const request *r) {
    transfer t;
    SMM_TRY(plan(&t, fragment, r));
    if (load_whole(fragment, &t)) return SOFTMMA_OK;

    const smm_tile_operand *x = smm_operand_of(fragment);
    if (fragment->operand == SOFTMMA_INDEX) SMM_TRY(check_indices(&t, &x->shape));
    for (int e = t.first; e < t.end; e++) {
        int i = e / x->shape.cols, j = e % x->shape.cols;
        uint64_t bits =
            i < t.rows && j < t.cols ? smm_get(&t.view, 0, i, j) : padding(fragment->operand, j);
        for (int copy = 0; copy < x->shape.copies; copy++)
            smm_fragment_write(fragment, x->addresses[copy * x->shape.rows * x->shape.cols + e],
                               bits);
    }
    return SOFTMMA_OK;
}

static softmma_status store(const softmma_fragment *fragment, const request *r) {
    transfer t;
    SMM_TRY(plan(&t, fragment, r));
    SMM_TRY(smm_check_output(&(smm_region){"the destination", &t.view, t.rows, t.cols, 1}));
    const smm_tile_operand *x = smm_operand_of(fragment);
    for (int i = 0; i < t.rows; i++)
        for (int j = 0, e = i * x->shape.cols; j < t.cols; j++, e++)
            if (e >= t.first && e < t.end)
                smm_set(&t.view, 0, i, j, smm_fragment_read(fragment, x->addresses[e]));
    return SOFTMMA_OK;
}

softmma_status softmma_fragment_load(softmma_fragment *fragment, const void *data, int64_t ld,
                                     softmma_order order) {
    return softmma_fragment_load_coop(fragment, data, ld, order, 0, 1);
}

softmma_status softmma_fragment_store(void *data, const softmma_fragment *fragment, int64_t ld,
                                      softmma_order order) {
    return softmma_fragment_store_coop(data, fragment, ld, order, 0, 1);
}

softmma_status softmma_fragment_load_partial(softmma_fragment *fragment, const void *data,
                                             int64_t ld, softmma_order order, int64_t rows,
                                             int64_t cols) {
    return load(fragment, &(request){data, ld, order, rows, cols, 0, 1});
}

softmma_status softmma_fragment_store_partial(void *data, const softmma_fragment *fragment,
                                              int64_t ld, softmma_order order, int64_t rows,
                                              int64_t cols) {
    return store(fragment, &(request){data, ld, order, rows, cols, 0, 1});
}

softmma_status softmma_fragment_load_coop(softmma_fragment *fragment, const void *data, int64_t ld,
                                          softmma_order order, int32_t index, int32_t count) {
    return load(fragment, &(request){data, ld, order, INT64_MAX, INT64_MAX, index, count});
}

softmma_status softmma_fragment_store_coop(void *data, const softmma_fragment *fragment, int64_t ld,
                                           softmma_order order, int32_t index, int32_t count) {
    return store(fragment, &(request){data, ld, order, INT64_MAX, INT64_MAX, index, count});
}
