#include "values.h"

#include <stdlib.h>
#include <string.h>

softmma_format other_encoding(softmma_format format) {
    switch (format) {
    case SOFTMMA_E4M3: return SOFTMMA_E4M3_FNUZ;
    case SOFTMMA_E5M2: return SOFTMMA_E5M2_FNUZ;
    case SOFTMMA_E4M3_FNUZ: return SOFTMMA_E4M3;
    case SOFTMMA_E5M2_FNUZ: return SOFTMMA_E5M2;
    default: return format;
    }
}

softmma_format accumulator_of(const softmma_gemm_desc *product,
                              const softmma_instruction *instruction) {
    if (product->accumulator) return product->accumulator;
    if (product->arithmetic) return product->arithmetic->d;
    if (instruction) return instruction->d;
    return product->a.format == SOFTMMA_F64 ? SOFTMMA_F64
           : is_floating(product->a.format) ? SOFTMMA_F32
                                            : SOFTMMA_I32;
}

softmma_status evidence_for(const session *s, softmma_gemm_desc product,
                            softmma_evidence *evidence) {
    softmma_gemm_report report = {.size = sizeof report};
    product.report = &report;
    ATTEMPT(softmma_gemm_plan(s->context, &product, NULL));
    *evidence = report.evidence;
    return SOFTMMA_OK;
}

double rounded_to(softmma_format format, double x) {
    return softmma_decode(format, softmma_encode(format, x, 0));
}

static double least_normal(const softmma_format_info *info) {
    return ldexp(1, 1 - info->bias);
}

double ulp_at(softmma_format format, double x) {
    const softmma_format_info *info = softmma_format_describe(format);
    if (info->kind != SOFTMMA_FLOATING) return 1;
    if (!isfinite(x)) return INFINITY;
    return ldexp(1, ilogb(fmax(fabs(x), least_normal(info))) - info->fraction_bits);
}

bool is_subnormal_in(softmma_format format, double x) {
    return x != 0 && is_floating(format) && fabs(x) < least_normal(softmma_format_describe(format));
}

bool is_odd_in(softmma_format format, double x) {
    return softmma_encode(format, x, 0) & 1;
}

softmma_matrix view_from(softmma_matrix x, int64_t i, int64_t j) {
    if (x.data)
        x.data = (char *)x.data + (i * x.row_stride + j * x.col_stride) * bytes_of(x.format);
    return x;
}

softmma_matrix transposed(softmma_matrix x) {
    return (softmma_matrix){x.data, x.format, x.col_stride, x.row_stride};
}

double value_at(const softmma_matrix *x, int64_t i, int64_t j) {
    uint64_t bits = 0;
    memcpy(&bits, view_from(*x, i, j).data, bytes_of(x->format));
    return softmma_decode(x->format, bits);
}

bool holds_matrix(softmma_format format, const softmma_matrix *x, int64_t rows, int64_t cols) {
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < cols; j++) {
            double value = value_at(x, i, j);
            if (rounded_to(format, value) != value && !isnan(value)) return false;
        }
    return true;
}

bool holds_operands(const softmma_gemm_desc *p, softmma_format format) {
    return holds_matrix(format, &p->a, p->m, p->k) && holds_matrix(format, &p->b, p->k, p->n);
}

bool cuts_inputs(const softmma_gemm_desc *product) {
    if (product->a.format != SOFTMMA_XF32) return false;
    softmma_gemm_desc words = *product;
    words.a.format = words.b.format = SOFTMMA_F32;
    return !holds_operands(&words, SOFTMMA_XF32);
}

softmma_status allocate_batch(session *s, softmma_matrix *x, int64_t batch, int64_t rows,
                              int64_t cols, softmma_format format) {
    char *elements;
    ALLOCATE(s, elements, batch * rows * cols * bytes_of(format));
    *x = (softmma_matrix){elements, format, cols, 1, batch > 1 ? rows * cols : 0};
    return SOFTMMA_OK;
}

softmma_status copy_batch(session *s, softmma_matrix *copy, softmma_matrix x, int64_t batch,
                          int64_t rows, int64_t cols, softmma_format format, uint32_t flags) {
    int64_t matrices = matrices_in(x, batch);
    int bytes = bytes_of(x.format);
    char *gathered;
    ATTEMPT(allocate_batch(s, copy, matrices, rows, cols, format));
    ALLOCATE(s, gathered, cols * bytes);
    for (int64_t i = 0; i < matrices * rows && cols; i++) {
        const char *row = view_from(matrix_at(x, i / rows), i % rows, 0).data;
        for (int64_t j = 0; j < cols; j++)
            memcpy(gathered + j * bytes, row + j * x.col_stride * bytes, bytes);
        ATTEMPT(softmma_convert(view_from(*copy, i, 0).data, format, gathered, x.format, cols,
                                flags, NULL));
    }
    return SOFTMMA_OK;
}

softmma_status copy_matrix(session *s, softmma_matrix *copy, softmma_matrix x, int64_t rows,
                           int64_t cols, softmma_format format, softmma_order order) {
    if (order == SOFTMMA_ROW_MAJOR) return copy_batch(s, copy, x, 1, rows, cols, format, 0);
    ATTEMPT(copy_batch(s, copy, transposed(x), 1, cols, rows, format, 0));
    *copy = transposed(*copy);
    return SOFTMMA_OK;
}

softmma_status convert_operands(session *s, softmma_gemm_desc *converted,
                                const softmma_gemm_desc *product, softmma_format a,
                                softmma_format b) {
    *converted = *product;
    ATTEMPT(
        copy_matrix(s, &converted->a, product->a, product->m, product->k, a, SOFTMMA_ROW_MAJOR));
    return copy_matrix(s, &converted->b, product->b, product->k, product->n, b, SOFTMMA_COL_MAJOR);
}

softmma_status multiply_in_f64(session *s, const softmma_gemm_desc *product, double **values) {
    ALLOCATE(s, *values, product->m * product->n);
    softmma_gemm_desc desc = SOFTMMA_GEMM_DESC_INIT;
    softmma_arithmetic fma = {.size = sizeof fma};
    ATTEMPT(softmma_arithmetic_plain(&fma, SOFTMMA_F64, SOFTMMA_F64));
    fma.payloads = SOFTMMA_PAYLOADS_ALL; /* or a kernel is generated, and kept, for each shape */
    desc.arithmetic = &fma;
    desc.alpha = product->alpha;
    desc.m = product->m;
    desc.n = product->n;
    desc.k = product->k;
    desc.a = product->a;
    desc.b = product->b;
    desc.c = product->c;
    desc.d = doubles_view(*values, product->n);
    desc.flags = product->c.data ? SOFTMMA_ACCUMULATE : 0;
    return session_gemm(s, desc, 0);
}

double percentage(int64_t count, int64_t total) {
    double share = 100 * (double)count / (double)total;
    return count == 0 || count == total ? share : fmin(fmax(share, 0.1), 99.9);
}

static int rising(const void *x, const void *y) {
    return (*(const double *)x > *(const double *)y) - (*(const double *)x < *(const double *)y);
}

void sort_rising(double *values, int64_t count) {
    qsort(values, count, sizeof *values, rising);
}

double median_of(double *values, int64_t count) {
    sort_rising(values, count);
    return count ? values[(count - 1) / 2] : 0;
}
