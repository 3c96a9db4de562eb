#include "mistakes.h"

#include <string.h>

typedef struct inquiry {
    const search *search;
    diagnosis *best;
    double to_beat;
} inquiry;

/* Of mistakes that fit to within rounding, the first stands. */
static void weigh(inquiry *q, diagnosis mistake) {
    const search *x = q->search;
    double misfit = misfit_of(&mistake.product, &x->sample, AS_GIVEN, narrowest(&x->formats)).high;
    misfit = fmax(misfit, fine_tolerance(x));
    if (misfit >= q->to_beat) return;
    *q->best = mistake;
    q->best->is_mistaken = true;
    q->to_beat = misfit;
}

/* A matrix stored in one order, as a kernel that assumes the other sees it. */
static softmma_status misread(session *s, softmma_matrix *seen, softmma_matrix x, int64_t rows,
                              int64_t cols, softmma_order order) {
    ATTEMPT(copy_matrix(s, &x, x, rows, cols, x.format, order));
    *seen = order == SOFTMMA_ROW_MAJOR
                ? softmma_matrix_view(x.data, x.format, rows, SOFTMMA_COL_MAJOR)
                : softmma_matrix_view(x.data, x.format, cols, SOFTMMA_ROW_MAJOR);
    return SOFTMMA_OK;
}

static softmma_status weigh_transposes(session *s, inquiry *q, softmma_order order) {
    const softmma_gemm_desc *p = &q->search->product;
    softmma_matrix a, b, d;
    ATTEMPT(misread(s, &a, p->a, p->m, p->k, order));
    ATTEMPT(misread(s, &b, p->b, p->k, p->n, order));
    ATTEMPT(misread(s, &d, p->d, p->m, p->n, order));
    for (int which = 1; which < 8; which++) {
        ATTEMPT(session_poll(s, 0));
        diagnosis mistake = {VERDICT_TRANSPOSED, *p, .misread = {which & 1, which & 2, which & 4}};
        if (mistake.misread[0]) mistake.product.a = a;
        if (mistake.misread[1]) mistake.product.b = b;
        if (mistake.misread[2]) mistake.product.d = d;
        weigh(q, mistake);
    }
    return SOFTMMA_OK;
}

/* Follows the sample's running sums, to find the k at which they are nearest to D. */
static void weigh_missing_tail(inquiry *q) {
    const softmma_gemm_desc *p = &q->search->product;
    const sample *outputs = &q->search->sample;
    double left[SAMPLE_SIZE], scales[SAMPLE_SIZE], best = INFINITY;
    for (int i = 0; i < outputs->count; i++) {
        softmma_position at = outputs->at[i];
        left[i] =
            value_at(&p->d, at.row, at.col) - (p->c.data ? value_at(&p->c, at.row, at.col) : 0);
        scales[i] = estimate_at(p, at, AS_GIVEN).scale;
    }
    diagnosis mistake = {VERDICT_MISSING_K_TAIL, *p};
    for (int64_t k = 0; k < p->k - 1; k++) {
        double total = 0;
        for (int i = 0; i < outputs->count; i++) {
            left[i] -=
                value_at(&p->a, outputs->at[i].row, k) * value_at(&p->b, k, outputs->at[i].col);
            total += fmin(1, fabs(left[i]) / scales[i]);
        }
        if (total > best) continue;
        best = total;
        mistake.product.k = k + 1;
    }
    /* With few outputs, some k fits by chance. */
    if (outputs->count - outputs->telling >= 4) weigh(q, mistake);
}

/* The operands are encoded as `a` and `b`, and their bits read in the other encoding. */
static softmma_status weigh_encoding(session *s, inquiry *q, softmma_format a, softmma_format b) {
    bool fnuz = a == SOFTMMA_E4M3_FNUZ || a == SOFTMMA_E5M2_FNUZ;
    diagnosis mistake = {fnuz ? VERDICT_FNUZ_AS_OCP : VERDICT_OCP_AS_FNUZ};
    ATTEMPT(convert_operands(s, &mistake.product, &q->search->product, a, b));
    mistake.product.a.format = other_encoding(a);
    mistake.product.b.format = other_encoding(b);
    weigh(q, mistake);
    return SOFTMMA_OK;
}

static softmma_status weigh_encodings(session *s, inquiry *q) {
    softmma_format a = q->search->product.a.format, b = q->search->product.b.format;
    if (other_encoding(a) != a) return weigh_encoding(s, q, a, b);
    for (softmma_format fp8 = SOFTMMA_E4M3; bytes_of(a) >= 2 && fp8 <= SOFTMMA_E5M2_FNUZ; fp8++)
        ATTEMPT(weigh_encoding(s, q, fp8, fp8));
    return SOFTMMA_OK;
}

softmma_status find_mistake(session *s, diagnosis *found, const search *x) {
    /* A mistake must account for nearly all of the deviation. */
    inquiry q = {x, found, fmax(fmin(x->misfit.high, 1) / 8, nextafter(fine_tolerance(x), 1))};
    ATTEMPT(weigh_encodings(s, &q));
    ATTEMPT(weigh_transposes(s, &q, SOFTMMA_ROW_MAJOR));
    ATTEMPT(weigh_transposes(s, &q, SOFTMMA_COL_MAJOR));
    weigh_missing_tail(&q);
    return SOFTMMA_OK;
}

/* ---- Mistakes that a pattern shows ---- */

static void skip_k(char *row, size_t bytes, int64_t count, k_set set) {
    for (int64_t start = 0; start + set.first < count; start += set.period ? set.period : count)
        memset(row + (start + set.first) * bytes, 0,
               (least(start + set.last + 1, count) - start - set.first) * bytes);
}

static void swap_k(char *row, size_t bytes, k_set pair) {
    char held[sizeof(double)];
    memcpy(held, row + pair.first * bytes, bytes);
    memcpy(row + pair.first * bytes, row + pair.last * bytes, bytes);
    memcpy(row + pair.last * bytes, held, bytes);
}

static softmma_status change_a(session *s, diagnosis *found) {
    softmma_gemm_desc *p = &found->product;
    ATTEMPT(copy_matrix(s, &p->a, p->a, p->m, p->k, p->a.format, SOFTMMA_ROW_MAJOR));
    for (int64_t i = 0; i < p->m; i++) {
        char *row = view_from(p->a, i, 0).data;
        if (found->verdict == VERDICT_SKIPPED_K)
            skip_k(row, bytes_of(p->a.format), p->k, found->pattern.k);
        else
            swap_k(row, bytes_of(p->a.format), found->pattern.k);
    }
    return SOFTMMA_OK;
}

softmma_status make_mistake(session *s, diagnosis *found) {
    softmma_gemm_desc *p = &found->product;
    switch (found->verdict) {
    case VERDICT_MISSING_K_TAIL: p->k = found->pattern.k.first; break;
    case VERDICT_SKIPPED_K:
    case VERDICT_SWAPPED_K: ATTEMPT(change_a(s, found)); break;
    case VERDICT_SCALED:
        /* A chain that starts from C has no alpha. */
        if (!is_floating(p->d.format) || p->c.data) return SOFTMMA_OK;
        p->alpha = found->amount;
        break;
    default: return SOFTMMA_OK;
    }
    found->is_mistaken = true;
    return SOFTMMA_OK;
}
