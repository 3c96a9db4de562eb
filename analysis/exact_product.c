/* A whole exact product. f64 chains settle nearly every output, and a bound on their error says
 * which must be summed again without rounding. */
#include "exact.h"

enum { ROWS_PER_POLL = 32 };

typedef struct refinement {
    softmma_gemm_desc product; /* in f64, with k adjacent */
    softmma_format format;
    double *estimates, *row_norms, *col_norms;
    exact_value *values;
    int64_t first_row;
} refinement;

static softmma_status take_norms(session *s, double **norms, const double *lines, int64_t count,
                                 int64_t length) {
    ALLOCATE(s, *norms, count);
    for (int64_t i = 0; i < count; i++) {
        double squares = 0;
        for (int64_t k = 0; k < length; k++)
            squares += lines[i * length + k] * lines[i * length + k];
        (*norms)[i] = sqrt(squares);
    }
    return SOFTMMA_OK;
}

/* An f64 result is never settled by an f64 chain, and only its inputs can overflow one. */
static bool is_settled(softmma_format format, double estimate, double bound) {
    if (format == SOFTMMA_F64) return false;
    if (!isfinite(estimate)) return true;
    return bound <= ulp_at(format, estimate) / 128 &&
           rounded_to(format, estimate - bound) == rounded_to(format, estimate + bound);
}

static exact_value sum_exactly(const softmma_gemm_desc *p, int64_t i, int64_t j, double c) {
    const double *a = view_from(p->a, i, 0).data, *b = view_from(p->b, 0, j).data;
    exact_sum sum = {0};
    exact_add_product(&sum, c, 1);
    for (int64_t k = 0; k < p->k; k++)
        exact_add_product(&sum, a[k], b[k]);
    return exact_value_of(sum);
}

static void refine_row(void *argument, int64_t row) {
    const refinement *r = argument;
    const softmma_gemm_desc *p = &r->product;
    int64_t i = r->first_row + row;
    for (int64_t j = 0; j < p->n; j++) {
        double c = p->c.data ? value_at(&p->c, i, j) : 0;
        double bound = (double)(p->k + 2) * 0x1p-53 * (r->row_norms[i] * r->col_norms[j] + fabs(c));
        double estimate = r->estimates[i * p->n + j];
        r->values[i * p->n + j] = is_settled(r->format, estimate, bound) ? (exact_value){estimate}
                                                                         : sum_exactly(p, i, j, c);
    }
}

softmma_status exact_product(session *s, exact_value **values, const softmma_gemm_desc *product,
                             softmma_format format) {
    refinement r = {.format = format};
    int64_t m = product->m;
    ALLOCATE(s, r.values, m * product->n);
    ATTEMPT(convert_operands(s, &r.product, product, SOFTMMA_F64, SOFTMMA_F64));
    ATTEMPT(multiply_in_f64(s, &r.product, &r.estimates));
    ATTEMPT(take_norms(s, &r.row_norms, r.product.a.data, m, product->k));
    ATTEMPT(take_norms(s, &r.col_norms, r.product.b.data, product->n, product->k));
    for (; r.first_row < m; r.first_row += ROWS_PER_POLL) {
        ATTEMPT(session_poll(s, 0));
        session_parallel(s, refine_row, &r, least(ROWS_PER_POLL, m - r.first_row));
    }
    *values = r.values;
    return SOFTMMA_OK;
}
