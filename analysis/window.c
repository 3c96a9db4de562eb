#include "window.h"

#include "inputs.h"

#include <string.h>

/* A long k gets fewer outputs, down to a number that still shows a pattern. */
enum { MAX_TERMS = 1 << 22, MIN_WINDOW = 256, DRAWS = 4 };

softmma_status window_open(session *s, window *w, const search *x, lines rows, lines cols) {
    const softmma_gemm_desc *p = &x->product;
    *w = (window){.rows = rows,
                  .cols = cols,
                  .count = rows.count * cols.count,
                  .k = p->k,
                  .stored = narrowest(&x->formats)};
    ALLOCATE(s, w->a, rows.count * w->k);
    ALLOCATE(s, w->b, cols.count * w->k);
    ALLOCATE(s, w->d, w->count);
    ALLOCATE(s, w->c, w->count);
    ALLOCATE(s, w->value, w->count);
    ALLOCATE(s, w->scale, w->count);
    for (int i = 0; i < w->count; i++) {
        int64_t row = rows.at[i / cols.count], col = cols.at[i % cols.count];
        w->d[i] = value_at(&p->d, row, col);
        w->c[i] = p->c.data ? value_at(&p->c, row, col) : 0;
    }
    return SOFTMMA_OK;
}

static bool is_new_row(const lines *chosen, softmma_matrix x, int64_t row, int64_t k) {
    for (int i = 0; i < chosen->count; i++)
        if (memcmp(view_from(x, chosen->at[i], 0).data, view_from(x, row, 0).data,
                   k * bytes_of(x.format)) == 0)
            return false;
    return true;
}

/* One from each of `wanted` equal stretches, unless those drawn there repeat earlier ones. */
static softmma_status choose_rows(session *s, lines *chosen, softmma_matrix x, int64_t rows,
                                  int64_t k, int64_t wanted) {
    rng r = {1};
    *chosen = (lines){0};
    ALLOCATE(s, chosen->at, wanted);
    for (int64_t i = 0; i < wanted; i++)
        for (int draw = 0; draw < DRAWS; draw++) {
            int64_t row = rng_between(&r, i * rows / wanted, (i + 1) * rows / wanted - 1);
            if (!is_new_row(chosen, x, row, k)) continue;
            chosen->at[chosen->count++] = row;
            break;
        }
    return SOFTMMA_OK;
}

softmma_status window_open_sample(session *s, window *w, const search *x) {
    const softmma_gemm_desc *p = &x->given.product;
    int64_t outputs = (int64_t)fmax(MIN_WINDOW, (double)least(MAX_WINDOW, MAX_TERMS / p->k));
    int64_t side = (int64_t)sqrt((double)outputs), longest = outputs / 2;
    int64_t m = least(least(p->m, longest), outputs / least(p->n, side));
    int64_t n = least(least(p->n, longest), outputs / m);
    lines rows, cols;
    ATTEMPT(choose_rows(s, &rows, p->a, p->m, p->k, m));
    ATTEMPT(choose_rows(s, &cols, transposed(p->b), p->n, p->k, n));
    return window_open(s, w, x, rows, cols);
}

double usable_scale(double scale, softmma_format stored) {
    if (stored == SOFTMMA_F16) return fmax(scale, 0x1p-14);
    return fmax(scale, stored == SOFTMMA_F64 ? 0x1p-1022 : 0x1p-126);
}

static softmma_status widen_rows(double *values, softmma_matrix x, lines rows, int64_t k) {
    for (int i = 0; i < rows.count; i++)
        ATTEMPT(softmma_convert(values + i * k, SOFTMMA_F64, view_from(x, rows.at[i], 0).data,
                                x.format, k, 0, NULL));
    return SOFTMMA_OK;
}

/* For f64 terms whose squares are out of range. */
static double slow_norm(const double *a, const double *b, int64_t count, double norm) {
    for (int64_t k = 0; k < count; k++)
        norm = hypot(norm, a[k] * b[k]);
    return norm;
}

softmma_status window_read(window *w, const reading *inputs) {
    ATTEMPT(widen_rows(w->a, inputs->product.a, w->rows, w->k));
    ATTEMPT(widen_rows(w->b, transposed(inputs->product.b), w->cols, w->k));
    for (int i = 0; i < w->count; i++) {
        const double *a = row_of(w, i), *b = column_of(w, i);
        double sum = w->c[i], squares = sum * sum;
        for (int64_t k = 0; k < w->k; k++) {
            double term = a[k] * b[k];
            sum += term;
            squares += term * term;
        }
        bool is_extreme = w->stored == SOFTMMA_F64 && !isnormal(squares);
        double norm = is_extreme ? slow_norm(a, b, w->k, w->c[i]) : sqrt(squares);
        w->value[i] = sum;
        w->scale[i] = usable_scale(norm + fabs(sum), w->stored);
    }
    return SOFTMMA_OK;
}

static softmma_status gather_rows(session *s, softmma_matrix *x, lines rows, int64_t k) {
    size_t bytes = k * bytes_of(x->format);
    char *elements;
    ALLOCATE(s, elements, rows.count * bytes);
    for (int i = 0; i < rows.count; i++)
        memcpy(elements + i * bytes, view_from(*x, rows.at[i], 0).data, bytes);
    *x = softmma_matrix_view(elements, x->format, k, SOFTMMA_ROW_MAJOR);
    return SOFTMMA_OK;
}

softmma_status window_product(session *s, softmma_gemm_desc *part, const window *w,
                              const softmma_gemm_desc *whole) {
    *part = *whole;
    part->m = w->rows.count;
    part->n = w->cols.count;
    part->b = transposed(part->b);
    ATTEMPT(gather_rows(s, &part->a, w->rows, w->k));
    ATTEMPT(gather_rows(s, &part->b, w->cols, w->k));
    part->b = transposed(part->b);
    if (!whole->c.data) return SOFTMMA_OK;
    return copy_matrix(s, &part->c, doubles_view(w->c, part->n), part->m, part->n, whole->c.format,
                       SOFTMMA_ROW_MAJOR);
}
