#include "patterns.h"

enum { REFITS = 3 };

double shape_of(pattern_kind kind, double value, double c) {
    switch (kind) {
    case PATTERN_C: return c;
    case PATTERN_NEGATIVES: return fmin(value, 0);
    case PATTERN_BIAS:
    case PATTERN_COLUMN_BIASES:
    case PATTERN_ROW_BIASES: return 1;
    default: return value - c;
    }
}

static void choose_shape(pattern *p, const residual *r, const window *w, term_sums *scratch,
                         double *shape) {
    if (p->kind == PATTERN_TERMS) p->k = likeliest_terms(r, w, scratch);
    if (p->kind == PATTERN_SWAP) p->k = likeliest_swap(r, w, scratch);
    for (int i = 0; i < w->count; i++) {
        double x = p->kind == PATTERN_TERMS  ? sum_of_terms(w, i, p->k)
                   : p->kind == PATTERN_SWAP ? change_from_swap(w, i, p->k)
                                             : shape_of(p->kind, w->value[i], w->c[i]);
        shape[i] = is_usable(r, i) ? x / w->scale[i] : 0;
    }
}

/* The outputs that share one multiple. */
typedef struct groups {
    int count, size;
    int apart, along;
} groups;

static groups groups_of(pattern_kind kind, const window *w) {
    int rows = w->rows.count, cols = w->cols.count;
    if (is_by_row(kind)) return (groups){.count = rows, .size = cols, .apart = cols, .along = 1};
    if (is_by_column(kind)) return (groups){.count = cols, .size = rows, .apart = 1, .along = cols};
    return (groups){.count = 1, .size = w->count, .along = 1};
}

/* One step of weighted least squares. The first weighs all of a size alike, so that a pattern in a
 * few outputs is not dismissed as wild. */
static void improve(pattern *p, residual *left, groups g, const double *shape, bool is_first) {
    for (int group = 0; group < g.count; group++) {
        int first = group * g.apart, end = first + g.size * g.along;
        double along = 0, power = 0;
        for (int i = first; i < end; i += g.along) {
            double weight = is_first ? 1 / variance_at(left, i) : weight_at(left, i);
            along += weight * shape[i] * left->error[i];
            power += weight * shape[i] * shape[i];
        }
        if (!(power > 0) || !isfinite(along / power)) continue;
        for (int i = first; i < end; i += g.along)
            left->error[i] -= along / power * shape[i];
        p->multiple += along / power;
        p->uncertainty = 1 / sqrt(power);
    }
    residual_refit(left);
}

static double cost_of_choices(pattern_kind kind, int multiples, int64_t k) {
    bool chooses_k = kind == PATTERN_TERMS || kind == PATTERN_SWAP;
    return 1.5 * multiples + (chooses_k ? 2 * log((double)k + 1) : 0);
}

static void measure(pattern *p, const residual *r, const residual *left) {
    double power = 0, before = 0, after = 0;
    for (int i = 0; i < r->count; i++) {
        double fitted = r->error[i] - left->error[i], weight = 1 / variance_at(r, i);
        power += fitted * fitted;
        before += weight * r->error[i] * r->error[i];
        after += weight * left->error[i] * left->error[i];
        p->strength += fitted * fitted / variance_at(left, i) / r->usable;
    }
    p->effect = sqrt(power / r->usable);
    p->share = before > 0 ? 1 - after / before : 0;
    p->noise = visible_level(left);
}

pattern fit_pattern(pattern_kind kind, const residual *r, const window *w, term_sums *scratch,
                    residual *left) {
    pattern p = {.kind = kind, .noise = r->level};
    groups g = groups_of(kind, w);
    *left = *r;
    if (r->usable < 2 * g.count) return p;

    double shape[MAX_WINDOW];
    choose_shape(&p, r, w, scratch, shape);
    for (int i = 0; i < REFITS; i++)
        improve(&p, left, g, shape, i == 0);
    double spare = 1 - (double)g.count / r->usable;
    p.evidence =
        spare * (surprise_of(r) - surprise_of(left)) - cost_of_choices(kind, g.count, w->k);
    measure(&p, r, left);
    return p;
}
