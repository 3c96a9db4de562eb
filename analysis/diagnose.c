#include "diagnose.h"

/* The deviation that rounding in an f32 or f64 accumulator stays within. It grows linearly
 * because matrix cores truncate, so their errors do not cancel. */
static double fine_tolerance(const search *x) {
    softmma_format stored = narrowest(&x->formats);
    if (!is_floating(stored)) return 0;
    return (stored == SOFTMMA_F64 ? 0x1p-53 : 0x1p-24) * (32 + (double)x->product.k / 4);
}

/* The same for 16-bit sums, fp8 adders that keep few bits, and inputs narrowed to bf16. */
static double coarse_tolerance(const search *x) {
    const softmma_gemm_desc *p = &x->product;
    softmma_format stored = narrowest(&x->formats);
    double depth = sqrt((double)p->k + 16), tolerance = 0;
    if (!is_floating(stored)) return 0;
    if (bytes_of(stored) == 2) tolerance = ulp_at(stored, 1) * depth;
    if (bytes_of(p->a.format) == 1) tolerance = fmax(tolerance, 0x1p-10 * depth);
    if (bytes_of(p->a.format) >= 4) tolerance = fmax(tolerance, 0x1p-5);
    return fmin(tolerance, GROSS_DEVIATION);
}

/* ---- Mistakes in the whole product ---- */

typedef struct inquiry {
    const search *search;
    diagnosis *best;
    double to_beat;
} inquiry;

/* Of mistakes that fit to within rounding, the first stands. */
static void weigh(inquiry *q, diagnosis mistake) {
    const search *x = q->search;
    double misfit =
        misfit_of(&mistake.product, &x->sample, SOFTMMA_NO_FORMAT, narrowest(&x->formats)).high;
    misfit = fmax(misfit, fine_tolerance(x));
    if (misfit >= q->to_beat) return;
    *q->best = mistake;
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
        diagnosis mistake = {VERDICT_TRANSPOSED, *p, {which & 1, which & 2, which & 4}};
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
        scales[i] = estimate_at(p, at, SOFTMMA_NO_FORMAT).scale;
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

/* The factor is the one of fewest digits that fits, since it is seen only through rounding. */
static void weigh_scaling(inquiry *q) {
    const search *x = q->search;
    double ratios[SAMPLE_SIZE];
    int count = 0;
    for (int i = x->sample.telling; i < x->sample.count; i++) {
        softmma_position at = x->sample.at[i];
        ratios[count] = value_at(&x->product.d, at.row, at.col) /
                        estimate_at(&x->product, at, SOFTMMA_NO_FORMAT).value;
        count += isfinite(ratios[count]) != 0;
    }
    double factor = median_of(ratios, count);
    if (count < 4 || factor == 0 || x->product.c.data || !is_floating(x->product.d.format)) return;
    diagnosis mistake = {VERDICT_SCALED, x->product};
    mistake.product.alpha =
        rounded_to(SOFTMMA_E4M3, factor / ldexp(1, ilogb(factor))) * ldexp(1, ilogb(factor));
    if (fabs(mistake.product.alpha / factor - 1) > 0x1p-9) mistake.product.alpha = factor;
    /* Truncation shrinks every sum a little, which is rounding and not a factor. */
    if (fabs(factor - 1) > fmax(0x1p-6, coarse_tolerance(x))) weigh(q, mistake);
}

softmma_status find_mistake(session *s, diagnosis *found, const search *x) {
    if (x->misfit.high <= fine_tolerance(x)) return SOFTMMA_OK;
    /* A mistake must account for nearly all of the deviation. */
    inquiry q = {x, found, fmax(fmin(x->misfit.high, 1) / 8, nextafter(fine_tolerance(x), 1))};
    ATTEMPT(weigh_encodings(s, &q));
    ATTEMPT(weigh_transposes(s, &q, SOFTMMA_ROW_MAJOR));
    ATTEMPT(weigh_transposes(s, &q, SOFTMMA_COL_MAJOR));
    weigh_missing_tail(&q);
    weigh_scaling(&q);
    return SOFTMMA_OK;
}

/* ---- Every output ---- */

static void square(softmma_matrix x, int64_t count) {
    double *values = x.data;
    for (int64_t i = 0; i < count; i++)
        values[i] *= values[i];
}

/* For each output, the sum of its terms' squares. The product's operands are overwritten. */
static softmma_status sum_squares(session *s, softmma_gemm_desc p, double **squares) {
    square(p.a, p.m * p.k);
    square(p.b, p.k * p.n);
    p.alpha *= p.alpha;
    p.c = (softmma_matrix){0};
    return multiply_in_f64(s, &p, squares);
}

static void count_roundings(diagnosis *found, const search *x, const double *values) {
    const softmma_gemm_desc *p = &x->product;
    softmma_format stored = narrowest(&x->formats);
    for (int64_t index = 0; index < p->m * p->n; index++) {
        double d = value_at(&p->d, index / p->n, index % p->n);
        uint64_t cut = softmma_encode(stored, values[index], SOFTMMA_TOWARD_ZERO);
        found->correctly_rounded += same_value(d, rounded_to(stored, values[index]));
        found->truncated += same_value(d, softmma_decode(stored, cut));
    }
}

static void note_wrong(diagnosis *found, softmma_position at, double d) {
    if (found->wrong++ == 0) found->first = found->last = at;
    found->wrong_zeros += d == 0;
    found->first.col = least(found->first.col, at.col);
    found->last.row = at.row;
    if (at.col > found->last.col) found->last.col = at.col;
}

/* An output may be as coarse as the sample is, up to what rounding can do. It may always have been
 * rounded once more to D's format, and a few times if the telling outputs show it. They count for
 * no more than that, since a bad tile may hold them all. */
static double output_tolerance(const search *x) {
    softmma_format stored = narrowest(&x->formats);
    if (!is_floating(stored)) return 0;
    double ulp = ulp_at(stored, 1), rerounded = fmin(fmax(32 * x->misfit.telling, ulp), 4 * ulp);
    double sampled = fmax(32 * x->misfit.typical, rerounded);
    return fmax(fine_tolerance(x), fmin(sampled, coarse_tolerance(x)));
}

static void find_wrong(diagnosis *found, const search *x, const softmma_matrix *outputs,
                       const double *values, const double *squares) {
    const softmma_gemm_desc *p = &x->product;
    softmma_format stored = narrowest(&x->formats);
    double tolerance = output_tolerance(x);
    for (int64_t index = 0; index < p->m * p->n; index++) {
        softmma_position at = {0, index / p->n, index % p->n};
        double d = value_at(&p->d, at.row, at.col), near = value_at(outputs, at.row, at.col);
        double c = p->c.data ? value_at(&p->c, at.row, at.col) : 0;
        estimate truth = {values[index], sqrt(squares[index] + c * c) + fabs(values[index])};
        double off =
            fmin(deviation(d, truth, stored), deviation(d, (estimate){near, truth.scale}, stored));
        found->equal += same_value(d, near);
        if (off > tolerance)
            note_wrong(found, at, d);
        else
            found->largest_deviation = fmax(found->largest_deviation, off);
    }
}

static verdict kind_of_rounding(const diagnosis *found, const search *x) {
    if (found->largest_deviation <= fine_tolerance(x)) return VERDICT_ROUNDING;
    int64_t outputs = x->product.m * x->product.n;
    bool cutting_fits = 4 * (outputs - found->truncated + 1) < outputs - found->correctly_rounded;
    return cutting_fits ? VERDICT_TRUNCATED : VERDICT_COARSE_ROUNDING;
}

static verdict kind_of_fault(const diagnosis *found, const search *x) {
    int64_t outputs = x->product.m * x->product.n;
    int64_t box =
        (found->last.row - found->first.row + 1) * (found->last.col - found->first.col + 1);
    bool is_local = box < outputs && (2 * found->wrong > box || 2 * box <= outputs);
    bool rest_is_right = 2 * found->wrong <= outputs && x->misfit.typical <= fine_tolerance(x);
    return is_local || rest_is_right ? VERDICT_BAD_TILE : VERDICT_UNEXPLAINED;
}

softmma_status judge_outputs(session *s, diagnosis *found, const search *x, const candidate *best,
                             const softmma_matrix *outputs) {
    softmma_gemm_desc wide;
    double *values, *squares;
    ATTEMPT(convert_operands(s, &wide, &best->arithmetic->product, SOFTMMA_F64, SOFTMMA_F64));
    ATTEMPT(multiply_in_f64(s, &wide, &values));
    count_roundings(found, x, values);
    if (!outputs) {
        found->equal = wide.m * wide.n;
        return SOFTMMA_OK;
    }
    ATTEMPT(sum_squares(s, wide, &squares));
    find_wrong(found, x, outputs, values, squares);
    if (found->verdict == VERDICT_MATCH)
        found->verdict = found->wrong ? kind_of_fault(found, x) : kind_of_rounding(found, x);
    return SOFTMMA_OK;
}
