#include "matrix.h"

#include "outputs.h"
#include "status.h"

#include <stdlib.h>

__extension__ typedef __int128 i128;

softmma_matrix softmma_matrix_view(const void *data, softmma_format format, int64_t ld,
                                   softmma_order order) {
    softmma_matrix by_rows = {(void *)data, format, ld, 1, 0};
    return order == SOFTMMA_COL_MAJOR ? smm_transposed(by_rows) : by_rows;
}

/* A region's lowest address, and the one past its highest. */
typedef struct range {
    i128 start, end;
} range;

static inline range range_of(const smm_region *x) {
    const softmma_matrix *view = x->view;
    i128 down = (i128)view->row_stride * (x->rows - 1);
    i128 across = (i128)view->col_stride * (x->cols - 1);
    i128 along = (i128)view->batch_stride * (x->batch - 1);
    i128 below = (down < 0 ? down : 0) + (across < 0 ? across : 0) + (along < 0 ? along : 0);
    i128 above = down + across + along - below;
    uint64_t bytes = smm_bytes(view->format);
    return (range){(uintptr_t)view->data + below * bytes,
                   (uintptr_t)view->data + (above + 1) * bytes};
}

/* A checked region's three axes, in bytes and without their signs. */
typedef struct footprint {
    int bytes;
    struct axis {
        int64_t stride, reach; /* both 0 if it has one element */
    } axes[3];
} footprint;

static inline struct axis axis_of(int64_t stride, int64_t count, int bytes) {
    stride = count > 1 ? llabs(stride) * bytes : 0;
    return (struct axis){stride, stride * (count - 1)};
}

static inline footprint footprint_of(const smm_region *x) {
    const softmma_matrix *view = x->view;
    int bytes = smm_bytes(view->format);
    return (footprint){bytes,
                       {axis_of(view->row_stride, x->rows, bytes),
                        axis_of(view->col_stride, x->cols, bytes),
                        axis_of(view->batch_stride, x->batch, bytes)}};
}

/* Whether an axis steps clear of all that the axes with no longer strides reach. */
static inline bool steps_clear(const footprint *f, int axis) {
    const struct axis *x = &f->axes[axis], *y = &f->axes[(axis + 1) % 3],
                      *z = &f->axes[(axis + 2) % 3];
    return x->stride >= f->bytes + (y->stride <= x->stride ? y->reach : 0) +
                            (z->stride <= x->stride ? z->reach : 0);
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
    range r = range_of(x);
    if (r.end - r.start > (i128)1 << 62 || r.start <= 0)
        return SMM_INVALID("%s's strides reach outside the address space", x->name);
    return SOFTMMA_OK;
}

softmma_status smm_check_output(const smm_region *x) {
    SMM_TRY(smm_check_input(x));
    if (is_empty(x)) return SOFTMMA_OK;
    smm_announce_output(x->view->data);
    footprint f = footprint_of(x);
    if ((x->rows > 1 && !steps_clear(&f, 0)) || (x->cols > 1 && !steps_clear(&f, 1)) ||
        (x->batch > 1 && !steps_clear(&f, 2)))
        return SMM_INVALID("%s's strides are too small for %lld x %lld in a batch of %lld: its "
                           "elements would overlap",
                           x->name, (long long)x->rows, (long long)x->cols, (long long)x->batch);
    return SOFTMMA_OK;
}

/* The span of the axes whose strides are not multiples of `period`. Modulo the period, the
 * whole region lies within it. */
static int64_t span_within(const footprint *f, int64_t period) {
    int64_t total = f->bytes;
    for (int i = 0; i < 3; i++)
        if (f->axes[i].stride % period) total += f->axes[i].reach;
    return total;
}

/* y starts `distance` bytes after x. */
static bool apart_modulo(const footprint *x, const footprint *y, int64_t distance, int64_t period) {
    if (period == 0) return false;
    int64_t gap = (distance % period + period) % period;
    return span_within(x, period) <= gap && span_within(y, period) <= period - gap;
}

static bool interleave(const smm_region *x, const smm_region *y, int64_t distance) {
    footprint fx = footprint_of(x), fy = footprint_of(y);
    for (int i = 0; i < 3; i++)
        if (apart_modulo(&fx, &fy, distance, fx.axes[i].stride) ||
            apart_modulo(&fx, &fy, distance, fy.axes[i].stride))
            return true;
    return false;
}

softmma_status smm_check_apart(const smm_region *x, const smm_region *y) {
    if (is_empty(x) || is_empty(y)) return SOFTMMA_OK;
    range rx = range_of(x), ry = range_of(y);
    if (rx.end <= ry.start || ry.end <= rx.start ||
        interleave(x, y, (int64_t)(ry.start - rx.start)))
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
