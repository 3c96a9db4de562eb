#include "diagnose.h"

#include "trial.h"

/* Fewer outputs, or fewer rows or columns, cannot show every pattern. */
enum { ENOUGH_OUTPUTS = 64, ENOUGH_LINES = 4 };

/* Rounding above this level hides the loss of whole tiles of k. A pattern hides others like it. */
static const double LARGE_LEVEL = 1.0 / 64, LARGE_EFFECT = 1.0 / 256;

/* A pattern with this share of the errors names the bug, whatever it leaves. */
static const double NEARLY_ALL = 0.9;

/* It grows linearly because matrix cores truncate, so their errors do not cancel. */
double fine_tolerance(const search *x) {
    softmma_format stored = narrowest(&x->formats);
    if (!is_floating(stored)) return 0;
    return (stored == SOFTMMA_F64 ? 0x1p-53 : 0x1p-24) * (32 + (double)x->product.k / 4);
}

/* ---- Naming a pattern ---- */

/* The number of fewest digits near x, since x is seen only through rounding. */
static double simplest_near(double x, double tolerance) {
    if (!isfinite(x)) return x;
    if (fabs(x) <= tolerance) return 0;
    double power_of_two = copysign(exp2(round(log2(fabs(x)))), x);
    if (fabs(power_of_two - x) <= tolerance) return power_of_two;
    for (int digits = 0; digits < 15; digits++) {
        double places = pow(10, digits - floor(log10(fabs(x))));
        double near =
            places >= 1 ? round(x * places) / places : round(x * places) * round(1 / places);
        if (fabs(near - x) <= tolerance) return near;
    }
    return x;
}

/* Besides chance, the multiple takes in any shrinking by the sums. */
static double amount_of(const pattern *p) {
    double bias = fabs(p->multiple) * p->noise / p->effect;
    double tolerance = fmin(4 * p->uncertainty + bias / 2, fabs(p->multiple) / 8);
    return simplest_near(p->multiple + !is_bias(p->kind), tolerance);
}

/* The window has only some of the rows and columns, so these are fitted again to all of D. */
static softmma_status find_amounts(const trial *tested, diagnosis *found) {
    const truth *t = &tested->truth;
    const softmma_gemm_desc *p = t->product;
    pattern_kind kind = found->pattern.kind;
    int64_t count = is_by_row(kind) ? p->m : p->n, length = is_by_row(kind) ? p->n : p->m;
    ALLOCATE(tested->session, found->amounts, count);
    for (int64_t line = 0; line < count; line++) {
        double along = 0, power = 0, squares = 0, noise = found->pattern.noise;
        for (int64_t at = 0; at < length; at++) {
            int64_t row = is_by_row(kind) ? line : at, col = is_by_row(kind) ? at : line;
            double d = value_at(&p->d, row, col), c = p->c.data ? value_at(&p->c, row, col) : 0;
            double value = t->values[row * p->n + col], scale = t->scales[row * p->n + col];
            double weight = 1 / (grain_of(d, scale, t->stored) + noise * noise);
            double shape = shape_of(kind, value, c) / scale, error = (d - value) / scale;
            if (!isfinite(error)) continue;
            along += weight * shape * error;
            power += weight * shape * shape;
            squares += shape * shape;
        }
        double drift = 16 * tested->residual.least_level * sqrt((double)length / squares);
        found->amounts[line] =
            simplest_near(along / power + !is_bias(kind), 2 / sqrt(power) + drift);
    }
    return SOFTMMA_OK;
}

static verdict kind_of_terms(const diagnosis *found) {
    k_set k = found->pattern.k;
    double times = 1 + found->pattern.multiple;
    if (found->is_partial && found->pattern.share < NEARLY_ALL) return VERDICT_WRONG_K;
    if (fabs(times - 2) < 0.125) return VERDICT_REPEATED_K;
    if (fabs(times) > 0.125) return VERDICT_WRONG_K;
    bool is_tail = !k.period && k.first > 0 && k.last == found->product.k - 1;
    return is_tail ? VERDICT_MISSING_K_TAIL : VERDICT_SKIPPED_K;
}

static verdict kind_of_pattern(const diagnosis *found) {
    static const verdict verdicts[] = {[PATTERN_FACTOR] = VERDICT_SCALED,
                                       [PATTERN_C] = VERDICT_WRONG_C,
                                       [PATTERN_NEGATIVES] = VERDICT_ACTIVATION,
                                       [PATTERN_BIAS] = VERDICT_BIAS,
                                       [PATTERN_SWAP] = VERDICT_SWAPPED_K,
                                       [PATTERN_COLUMN_BIASES] = VERDICT_COLUMN_BIASES,
                                       [PATTERN_ROW_BIASES] = VERDICT_ROW_BIASES,
                                       [PATTERN_COLUMN_FACTORS] = VERDICT_COLUMN_FACTORS,
                                       [PATTERN_ROW_FACTORS] = VERDICT_ROW_FACTORS};
    const pattern *p = &found->pattern;
    bool is_fragment = found->is_partial && p->share < NEARLY_ALL;
    /* A D that has nothing to do with the product lacks all of its terms. */
    bool is_unrelated = p->kind == PATTERN_FACTOR && found->amount == 0;
    if (p->kind == PATTERN_TERMS) {
        bool is_most = !p->k.period && 2 * (p->k.last - p->k.first + 1) > found->product.k;
        return is_fragment && (is_most || p->share < 0.3) ? VERDICT_UNEXPLAINED
                                                          : kind_of_terms(found);
    }
    if (p->kind == PATTERN_SWAP && fabs(p->multiple - 1) > 0.25) return VERDICT_UNEXPLAINED;
    return is_fragment || is_unrelated ? VERDICT_UNEXPLAINED : verdicts[p->kind];
}

/* ---- The verdict ---- */

static softmma_status leaves_more_than_rounding(trial *t, const residual *left, bool *fails) {
    *fails = false;
    if (left->level <= 16 * left->least_level) return SOFTMMA_OK;
    ATTEMPT(test_coherence(t, left, fails));
    return *fails ? SOFTMMA_OK : test_size(t, left, fails);
}

static bool fills_a_tile(const outliers *wrong, int64_t outputs) {
    return wrong->count && box_of(wrong) < outputs && 2 * wrong->count > box_of(wrong);
}

/* Of a pattern and outliers, the one that says more. A pattern of k may well spare most outputs,
 * whereas one bad row also fits a factor for each row. */
static verdict kind_of_bug(const diagnosis *found) {
    int64_t outputs = found->product.m * found->product.n;
    const outliers *wrong = &found->wrong;
    const pattern *p = &found->pattern;
    verdict named = p->evidence ? kind_of_pattern(found) : VERDICT_UNEXPLAINED;
    bool is_tile = fills_a_tile(wrong, outputs);
    bool are_few =
        wrong->count && 2 * (found->are_related ? box_of(wrong) : wrong->count) <= outputs;
    if (!is_tile && !are_few) return named;
    bool says_more = named != VERDICT_UNEXPLAINED && wrong->count > 1 &&
                     (is_tile ? !is_by_line(p->kind) && p->share >= NEARLY_ALL : p->share > 0.6);
    return says_more ? named : VERDICT_BAD_TILE;
}

static bool are_equal(const softmma_gemm_desc *p, softmma_matrix x, softmma_matrix y) {
    for (int64_t i = 0; i < p->m; i++)
        for (int64_t j = 0; j < p->n; j++)
            if (!same_value(value_at(&x, i, j), value_at(&y, i, j))) return false;
    return true;
}

static bool is_constant(const softmma_gemm_desc *p, softmma_matrix x) {
    return are_equal(p, x, (softmma_matrix){.data = x.data, .format = x.format});
}

/* A wrong D that is still C, or has one value throughout. */
static bool name_blank(const trial *t, diagnosis *found) {
    const softmma_gemm_desc *p = &found->product;
    found->is_c = p->c.data && are_equal(p, p->d, p->c);
    if (!found->is_c && !is_constant(p, p->d)) return false;
    double d = value_at(&p->d, 0, 0), value = t->truth.values[0];
    bool should_be_constant = is_constant(p, doubles_view(t->truth.values, p->n));
    bool has_product = !found->is_c && should_be_constant && isnormal(d);
    if (has_product && (p->c.data || !isnormal(value) || p->m * p->n == 1)) return false;
    *found = (diagnosis){.verdict = has_product ? VERDICT_SCALED : VERDICT_UNWRITTEN,
                         .product = *p,
                         .amount = has_product ? d / value : d,
                         .is_c = found->is_c,
                         .correctly_rounded = found->correctly_rounded};
    return true;
}

static softmma_status name_bug(trial *t, diagnosis *found) {
    if (name_blank(t, found)) return SOFTMMA_OK;
    const pattern *p = &found->pattern;
    if (p->evidence) found->amount = amount_of(p);
    ceiling highest;
    ATTEMPT(find_ceiling(t, &t->residual, &highest));
    double quiet = quiet_level(&t->residual, &t->window);
    bool rest_is_wrong = is_far_above(t, quiet, highest.level);
    if (rest_is_wrong) found->wrong = (outliers){0};

    found->verdict = kind_of_bug(found);
    if (found->verdict == VERDICT_BAD_TILE) return SOFTMMA_OK;
    if (found->verdict != VERDICT_UNEXPLAINED) found->wrong = (outliers){0};
    if (found->verdict == VERDICT_UNEXPLAINED && !found->wrong.count)
        return find_outliers(t->session, &found->wrong, &t->truth, highest.level);
    bool has_amounts = is_by_line(p->kind) && found->verdict != VERDICT_UNEXPLAINED;
    return has_amounts ? find_amounts(t, found) : SOFTMMA_OK;
}

/* What would keep a bug from showing. */
static doubt doubt_about(const trial *t) {
    const window *w = &t->window;
    const softmma_gemm_desc *p = &t->search->product;
    bool has_few = p->m * p->n < ENOUGH_OUTPUTS || least(p->m, p->n) < ENOUGH_LINES;
    bool sees_few =
        t->residual.usable < ENOUGH_OUTPUTS || least(w->rows.count, w->cols.count) < ENOUGH_LINES;
    if (has_few && 2 * t->residual.usable > least(p->m * p->n, ENOUGH_OUTPUTS))
        return DOUBT_FEW_OUTPUTS;
    if (sees_few) return DOUBT_DEGENERATE_INPUTS;
    bool is_large = t->residual.level > LARGE_LEVEL || t->excused.effect > LARGE_EFFECT;
    return is_large ? DOUBT_LARGE_ERROR : NO_DOUBT;
}

static void name_rounding(const trial *t, diagnosis *found) {
    if (t->is_fine) {
        found->verdict = VERDICT_ROUNDING;
    } else if (is_truncated(&t->truth)) {
        found->verdict = VERDICT_TRUNCATED;
    } else {
        found->doubt =
            isfinite(found->largest_deviation) ? doubt_about(t) : DOUBT_DEGENERATE_INPUTS;
        found->verdict = found->doubt ? VERDICT_INCONCLUSIVE : VERDICT_COARSE_ROUNDING;
    }
}

softmma_status diagnose(session *s, diagnosis *found, const search *x) {
    trial *t;
    residual *left;
    ALLOCATE(s, t, 1);
    ALLOCATE(s, left, 1);
    ATTEMPT(trial_open(s, t, x));
    *found = (diagnosis){.product = x->product,
                         .correctly_rounded = t->truth.correctly_rounded,
                         .truncated = t->truth.truncated,
                         .largest_deviation = largest_deviation(&t->truth),
                         .typical_deviation = t->residual.level};
    t->is_fine = found->largest_deviation <= fine_tolerance(x);

    bool is_too_large, is_wrong_constant;
    ATTEMPT(test_patterns(t, &found->pattern, left));
    ATTEMPT(test_outliers(t, &found->wrong));
    ATTEMPT(test_coherence(t, &t->residual, &found->are_related));
    ATTEMPT(test_size(t, &t->residual, &is_too_large));
    ATTEMPT(test_constant(t, &is_wrong_constant));
    if (found->pattern.evidence) ATTEMPT(leaves_more_than_rounding(t, left, &found->is_partial));
    bool is_inexact = !is_floating(t->window.stored) && !t->is_fine;
    if (found->pattern.evidence || found->wrong.count || found->are_related || is_too_large ||
        is_wrong_constant || is_inexact)
        return name_bug(t, found);
    name_rounding(t, found);
    return SOFTMMA_OK;
}
