#include "matrix.h"

#include "status.h"

__extension__ typedef __int128 i128;

softmma_matrix softmma_matrix_view(const void *data, softmma_format format, int64_t ld,
                                   softmma_order order) {
    softmma_matrix by_rows = {(void *)data, format, ld, 1, 0};
    return order == SOFTMMA_COL_MAJOR ? smm_transposed(by_rows) : by_rows;
}

/* A region in bytes: its lowest address, and its three axes by rising stride. */
typedef struct footprint {
    i128 start;
    int bytes;
    struct axis {
        i128 stride;
        int64_t count;
    } axes[3];
} footprint;

static footprint footprint_of(const smm_region *x) {
    const softmma_matrix *view = x->view;
    footprint f = {
        (uintptr_t)view->data,
        smm_bytes(view->format),
        {{view->row_stride, x->rows}, {view->col_stride, x->cols}, {view->batch_stride, x->batch}}};
    for (int i = 0; i < 3; i++) {
        struct axis axis = f.axes[i];
        axis.stride *= axis.count > 1 ? f.bytes : 0;
        if (axis.stride < 0) {
            f.start += axis.stride * (axis.count - 1);
            axis.stride = -axis.stride;
        }
        int at = i;
        for (; at > 0 && f.axes[at - 1].stride > axis.stride; at--)
            f.axes[at] = f.axes[at - 1];
        f.axes[at] = axis;
    }
    return f;
}

/* The bytes from the first to the last that the first `axes` axes reach. */
static i128 span(const footprint *f, int axes) {
    i128 total = f->bytes;
    for (int i = 0; i < axes; i++)
        total += f->axes[i].stride * (f->axes[i].count - 1);
    return total;
}

static bool is_empty(const smm_region *x) {
    return !x->rows || !x->cols || !x->batch;
}

softmma_status smm_check_input(const smm_region *x) {
    long long extents[] = {x->rows, x->cols, x->batch};
    for (int i = 0; i < 3; i++)
        if (extents[i] < 0 || extents[i] > SMM_MAX_EXTENT)
            return SMM_INVALID("%s is %lld x %lld in a batch of %lld; each must be from 0 to 2^40",
                               x->name, extents[0], extents[1], extents[2]);
    if (!smm_format_exists(x->view->format)) return SMM_INVALID("%s has no known format", x->name);
    if (is_empty(x)) return SOFTMMA_OK;
    if (!x->view->data) return SMM_INVALID("%s's data is NULL", x->name);
    footprint f = footprint_of(x);
    if (span(&f, 3) > (i128)1 << 62 || f.start <= 0)
        return SMM_INVALID("%s's strides reach outside the address space", x->name);
    return SOFTMMA_OK;
}

softmma_status smm_check_output(const smm_region *x) {
    SMM_TRY(smm_check_input(x));
    if (is_empty(x)) return SOFTMMA_OK;
    footprint f = footprint_of(x);
    for (int i = 0; i < 3; i++)
        if (f.axes[i].count > 1 && f.axes[i].stride < span(&f, i))
            return SMM_INVALID("%s's strides are too small for %lld x %lld in a batch of %lld: its "
                               "elements would overlap",
                               x->name, (long long)x->rows, (long long)x->cols,
                               (long long)x->batch);
    return SOFTMMA_OK;
}

/* The span of the axes whose strides are not multiples of `period`. Modulo the period, the
 * whole region lies within it. */
static i128 span_within(const footprint *f, i128 period) {
    i128 total = f->bytes;
    for (int i = 0; i < 3; i++)
        if (f->axes[i].stride % period) total += f->axes[i].stride * (f->axes[i].count - 1);
    return total;
}

static bool apart_modulo(const footprint *x, const footprint *y, i128 period) {
    if (period == 0) return false;
    i128 gap = ((y->start - x->start) % period + period) % period;
    return span_within(x, period) <= gap && gap + span_within(y, period) <= period;
}

softmma_status smm_check_apart(const smm_region *x, const smm_region *y) {
    if (is_empty(x) || is_empty(y)) return SOFTMMA_OK;
    footprint fx = footprint_of(x), fy = footprint_of(y);
    if (fx.start + span(&fx, 3) <= fy.start || fy.start + span(&fy, 3) <= fx.start)
        return SOFTMMA_OK;
    for (int i = 0; i < 3; i++)
        if (apart_modulo(&fx, &fy, fx.axes[i].stride) || apart_modulo(&fx, &fy, fy.axes[i].stride))
            return SOFTMMA_OK;
    return SMM_INVALID("%s overlaps %s", x->name, y->name);
}

softmma_status smm_check_apart_or_same(const smm_region *x, const smm_region *y) {
    const softmma_matrix *p = x->view, *q = y->view;
    bool same = p->data == q->data && smm_bytes(p->format) == smm_bytes(q->format) &&
                (x->rows == 1 || p->row_stride == q->row_stride) &&
                (x->cols == 1 || p->col_stride == q->col_stride) &&
                (x->batch == 1 || p->batch_stride == q->batch_stride);
    return same ? SOFTMMA_OK : smm_check_apart(x, y);
}
