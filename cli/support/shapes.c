#include "shapes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MISFIT(...) BAD_INPUT("the shapes do not fit: " __VA_ARGS__)

axes shape_of_matrices(axes batch, int64_t rows, int64_t cols) {
    batch.at[batch.count++] = rows;
    batch.at[batch.count++] = cols;
    return batch;
}

static axes batch_of(const array *x) {
    axes batch = x->shape;
    batch.count = batch.count > 2 ? batch.count - 2 : 0;
    return batch;
}

/* Axes are matched from the last, and one that is absent has an extent of 1. */
static int64_t extent_from_end(axes shape, int back) {
    return back <= shape.count ? shape.at[shape.count - back] : 1;
}

/* ---- Moving elements ---- */

/* Replaces the array by one of `shape` in C's order. A step along each axis of that is one of
 * `strides` in the old one. */
static exit_status gather(array *x, axes shape, const int64_t *strides) {
    array result = *x;
    result.by_columns = false;
    TRY(array_set_shape(&result, shape));
    TRY(array_allocate(&result));
    int64_t index[MAX_AXES] = {0}, from = 0, bytes = x->bytes;
    for (int64_t to = 0, count = array_count(&result); to < count; to++) {
        memcpy((char *)result.data + to * bytes, (char *)x->data + from * bytes, bytes);
        for (int i = shape.count - 1; i >= 0; i--) {
            from += strides[i];
            if (++index[i] < shape.at[i]) break;
            from -= index[i] * strides[i];
            index[i] = 0;
        }
    }
    array_free(x);
    *x = result;
    return EXIT_OK;
}

/* Gives each matrix of `batch`, to which the array's own axes broadcast, a copy of its own. */
static exit_status copy_for(array *x, axes batch) {
    softmma_matrix view = array_view(x);
    int64_t strides[MAX_AXES], stride = x->rows * x->cols;
    for (int back = 1; back <= batch.count; back++) {
        int64_t extent = extent_from_end(batch_of(x), back);
        strides[batch.count - back] = extent == 1 ? 0 : stride;
        stride *= extent;
    }
    strides[batch.count] = view.row_stride;
    strides[batch.count + 1] = view.col_stride;
    return gather(x, shape_of_matrices(batch, x->rows, x->cols), strides);
}

exit_status array_order_by_rows(array *x) {
    return x->by_columns ? copy_for(x, batch_of(x)) : EXIT_OK;
}

static exit_status reshape(array *x, axes shape) {
    TRY(array_order_by_rows(x));
    return array_set_shape(x, shape);
}

exit_status array_take_fortran_order(array *x) {
    x->by_columns = x->shape.count == 2;
    if (x->shape.count <= 2) return EXIT_OK;
    int64_t strides[MAX_AXES] = {1};
    for (int i = 1; i < x->shape.count; i++)
        strides[i] = strides[i - 1] * x->shape.at[i - 1];
    return gather(x, x->shape, strides);
}

void array_transpose(array *x) {
    int64_t rows = x->cols, cols = x->rows;
    x->shape = shape_of_matrices(batch_of(x), rows, cols);
    x->rows = rows;
    x->cols = cols;
    x->by_columns = !x->by_columns;
}

exit_status array_orient(array *x, softmma_operand operand, bool transpose) {
    if (!x->shape.count)
        return BAD_INPUT("%s has 0 dimensions: it is one number, not a matrix", x->name);
    x->is_vector = x->shape.count == 1;
    if (x->is_vector) x->shape = (axes){2, {1, x->cols}};
    x->is_transposed = transpose && !x->is_vector;
    if (x->is_transposed || (x->is_vector && operand == SOFTMMA_B)) array_transpose(x);
    return EXIT_OK;
}

/* ---- Batch axes ---- */

static bool broadcasts_to(axes own, axes batch) {
    for (int back = 1; back <= own.count; back++) {
        int64_t extent = extent_from_end(own, back);
        if (extent != 1 && extent != extent_from_end(batch, back)) return false;
    }
    return true;
}

static exit_status refuse_batch(const array *x, axes batch) {
    return MISFIT("%s holds %s matri%s, but the product has %s", x->name,
                  spell_shape(batch_of(x)).text, x->batch == 1 ? "x" : "ces",
                  spell_shape(batch).text);
}

/* The library has one stride for a batch, so a matrix that serves only some products is copied. */
static exit_status fit_batch(array *x, axes batch) {
    if (!broadcasts_to(batch_of(x), batch)) return refuse_batch(x, batch);
    return x->batch == 1 || x->batch == size_of_shape(batch) ? EXIT_OK : copy_for(x, batch);
}

static axes joint_batch(axes a, axes b) {
    axes joint = {a.count > b.count ? a.count : b.count};
    for (int back = 1; back <= joint.count; back++)
        joint.at[joint.count - back] = extent_from_end(extent_from_end(a, back) == 1 ? b : a, back);
    return joint;
}

/* ---- Products ---- */

static const char *once_transposed(const array *x) {
    return x->is_transposed ? " once transposed" : "";
}

static const char *transposing_advice(const array *a, const array *b) {
    if (!b->is_vector && a->cols == b->cols)
        return b->is_transposed ? "; they would fit without --transpose-b"
                                : "; they would fit with --transpose-b, as a linear layer's "
                                  "weight needs";
    if (!a->is_vector && a->rows == b->rows)
        return a->is_transposed ? "; they would fit without --transpose-a"
                                : "; they would fit with --transpose-a";
    if (!a->is_vector && !b->is_vector && a->rows == b->cols)
        return "; they would fit in the other order, or with both transposed";
    return "";
}

exit_status fit_factors(product_shape *shape, array *a, array *b) {
    if (a->cols != b->rows)
        return MISFIT("%s is %s%s and %s is %s%s, but A's columns must be as many as B's rows%s",
                      a->name, spell_shape(a->shape).text, once_transposed(a), b->name,
                      spell_shape(b->shape).text, once_transposed(b), transposing_advice(a, b));
    axes batch = joint_batch(batch_of(a), batch_of(b));
    array d = {.name = "the product", .bytes = sizeof(double)};
    TRY(array_set_shape(&d, shape_of_matrices(batch, a->rows, b->cols)));
    *shape = (product_shape){batch,
                             .m = a->rows,
                             .n = b->cols,
                             .k = a->cols,
                             .has_rows = !a->is_vector,
                             .has_cols = !b->is_vector,
                             .result = batch};
    if (shape->has_rows) shape->result.at[shape->result.count++] = shape->m;
    if (shape->has_cols) shape->result.at[shape->result.count++] = shape->n;
    TRY(fit_batch(b, batch));
    return fit_batch(a, batch);
}

exit_status fit_matrix(array *x, const char *role, axes batch, int64_t rows, int64_t cols) {
    if (x->rows == rows && x->cols == cols) return fit_batch(x, batch);
    return MISFIT("%s is %s%s, but %s must be %" PRId64 " x %" PRId64 "%s", x->name,
                  spell_shape(x->shape).text, once_transposed(x), role, rows, cols,
                  x->rows == cols && x->cols == rows ? "; it would fit if transposed" : "");
}

/* Gives an array that is laid out as the result the axes that the product's vectors lack. One with
 * more axes than the result has them already. */
static exit_status restore_axes(array *x, const product_shape *shape) {
    if (x->shape.count > shape->result.count || (shape->has_rows && shape->has_cols))
        return EXIT_OK;
    axes batch = x->shape;
    int64_t cols = shape->has_cols && batch.count ? batch.at[--batch.count] : 1;
    int64_t rows = shape->has_rows && batch.count ? batch.at[--batch.count] : 1;
    return reshape(x, shape_of_matrices(batch, rows, cols));
}

exit_status fit_addend(array *c, const product_shape *shape) {
    TRY(restore_axes(c, shape));
    if ((c->rows == shape->m || c->rows == 1) && (c->cols == shape->n || c->cols == 1))
        return fit_batch(c, shape->batch);
    if (c->shape.count > 1) return fit_matrix(c, "C", shape->batch, shape->m, shape->n);
    return MISFIT("%s has %" PRId64 " values, but a bias has one for each of D's %" PRId64
                  " columns",
                  c->name, c->cols, shape->n);
}

exit_status fit_outputs(array *d, const product_shape *shape) {
    TRY(restore_axes(d, shape));
    axes whole = shape_of_matrices(shape->batch, shape->m, shape->n);
    if (d->shape.count != whole.count && d->cols == shape->n &&
        array_count(d) == size_of_shape(whole))
        return reshape(d, whole);
    if (d->batch == size_of_shape(shape->batch)) return fit_batch(d, shape->batch);
    return refuse_batch(d, shape->batch);
}
