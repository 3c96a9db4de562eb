#include "trial.h"

/* Independent errors reach this evidence, or this coherence, about once in 100,000 times. */
static const double ENOUGH_EVIDENCE = 12, ENOUGH_COHERENCE = 8;

/* How many times a control's effect D's must be. */
static const double MARGIN = 2;

/* How a reading fits D, as it is and with a factor. */
typedef struct fit {
    double surprise, surprise_with_factor;
    double level;
    int usable;
} fit;

static softmma_status fit_reading(trial *t, const reading *inputs, fit *found) {
    ATTEMPT(session_poll(t->session, 0));
    ATTEMPT(window_read(&t->window, inputs));
    residual *r = &t->residual, left;
    residual_of(r, &t->window, t->window.d);
    fit_pattern(PATTERN_FACTOR, r, &t->window, &t->scratch, &left);
    *found = (fit){.surprise = surprise_of(r),
                   .surprise_with_factor = surprise_of(&left),
                   .level = r->level,
                   .usable = r->usable};
    return SOFTMMA_OK;
}

/* Cutting the inputs shrinks the outputs, and so fits any bug that does. Overflowing them leaves
 * fewer outputs to fit. Neither shows that they were narrowed. */
static bool fits_clearly_better(fit narrowed, fit given) {
    double clearly = ENOUGH_EVIDENCE / 2;
    return narrowed.surprise < given.surprise - clearly &&
           narrowed.surprise_with_factor < given.surprise_with_factor + clearly &&
           (narrowed.usable >= given.usable || narrowed.level < given.level / 4);
}

static softmma_status choose_inputs(trial *t) {
    fit given, own;
    t->inputs = &t->search->given;
    ATTEMPT(fit_reading(t, t->inputs, &given));
    double least_surprise = INFINITY;
    for (const reading *r = t->search->readings; r; r = r->next) {
        if (!r->is_rounded) continue;
        ATTEMPT(fit_reading(t, r, &own));
        if (own.surprise >= least_surprise || !fits_clearly_better(own, given)) continue;
        t->inputs = r;
        least_surprise = own.surprise;
    }
    return window_read(&t->window, t->inputs);
}

softmma_status trial_open(session *s, trial *t, const search *x) {
    *t = (trial){.session = s, .search = x};
    window *w = &t->window;
    ATTEMPT(window_open_sample(s, w, x));
    ATTEMPT(term_sums_allocate(s, &t->scratch, w->k));
    ATTEMPT(choose_inputs(t));
    ATTEMPT(truth_of(s, &t->truth, x, t->inputs, true));
    double outputs[MAX_WINDOW];
    for (int i = 0; i < w->count; i++)
        outputs[i] = centred(&t->truth, w->d[i]);
    residual_of(&t->residual, w, outputs);
    return SOFTMMA_OK;
}

static softmma_status prepare_controls(trial *t) {
    if (t->control_outputs.values) return SOFTMMA_OK;
    ATTEMPT(list_controls(t->session, &t->controls, t->search, t->inputs, &t->window));
    ATTEMPT(run_controls(t->session, &t->control_outputs, t->controls, &t->window));
    drop_unlike_controls(&t->controls, &t->control_outputs, &t->window);
    return SOFTMMA_OK;
}

static void control_residual(residual *r, const trial *t, int index) {
    residual_of(r, &t->window, t->control_outputs.values + index * t->window.count);
}

static double root_mean_square(const residual *r) {
    double sum = 0;
    for (int i = 0; i < r->count; i++)
        sum += r->error[i] * r->error[i];
    return r->usable ? sqrt(sum / r->usable) : 0;
}

/* The share of a control's effect that D may have. Rounding cannot have a pattern without noise, so
 * a control that is noisier than D excuses less. Few outputs measure their noise poorly. */
static double discount(const trial *t, double noise, double control_noise) {
    double ratio = (1.5 + 16.0 / (t->residual.usable + 1)) * noise / control_noise;
    return ratio < 1 ? ratio * ratio : 1;
}

/* A control with far more of an effect than D is not how D was computed either. */
static bool is_like(double control_effect, double effect) {
    return MARGIN * control_effect >= effect && control_effect <= 16 * effect;
}

/* ---- Patterns ---- */

static bool is_notable(const trial *t, const pattern *p) {
    if (!(p->evidence > ENOUGH_EVIDENCE) || p->strength < (t->is_fine ? 3 : 0.5)) return false;
    return p->effect > 8 * t->residual.least_level;
}

static softmma_status is_excused(trial *t, const pattern *p, bool *excused) {
    ATTEMPT(prepare_controls(t));
    *excused = false;
    residual r, left;
    for (int i = 0; i < t->control_outputs.count && !*excused; i++) {
        ATTEMPT(session_poll(t->session, 0));
        control_residual(&r, t, i);
        if (MARGIN * root_mean_square(&r) < p->effect) continue;
        pattern own = fit_pattern(p->kind, &r, &t->window, &t->scratch, &left);
        /* That one sum shrinks says little about whether another may grow. */
        if (p->kind == PATTERN_FACTOR && p->multiple > 0 && own.multiple < 0) own.effect /= 4;
        *excused = is_like(own.effect * discount(t, p->noise, own.noise), p->effect);
    }
    return SOFTMMA_OK;
}

softmma_status test_patterns(trial *t, pattern *found, residual *left) {
    *found = (pattern){0};
    for (pattern_kind kind = 0; kind < PATTERN_KINDS; kind++) {
        ATTEMPT(session_poll(t->session, 0));
        pattern p = fit_pattern(kind, &t->residual, &t->window, &t->scratch, left);
        if (is_notable(t, &p) && p.evidence > 1.001 * found->evidence + 1) *found = p;
    }
    if (!found->evidence) return SOFTMMA_OK;
    bool excused;
    ATTEMPT(is_excused(t, found, &excused));
    if (excused) t->excused = *found;
    *found = excused ? (pattern){0}
                     : fit_pattern(found->kind, &t->residual, &t->window, &t->scratch, left);
    return SOFTMMA_OK;
}

/* ---- Outliers ---- */

/* Any output may have been rounded to D's format once more, or have had its own order of k. */
static double least_outlier_level(const trial *t) {
    softmma_format stored = t->window.stored;
    if (!is_floating(stored)) return 0;
    double wide = 4 * t->residual.least_level * (2 + sqrt((double)t->window.k) / 2);
    return fmax(wide, ulp_at(stored, 1) / 8);
}

static double outlier_level(const trial *t, const residual *r) {
    return fmax(quiet_level(r, &t->window), least_outlier_level(t));
}

/* Suspect i is where its row i and column i cross. */
static softmma_status open_suspects(trial *t, window *w, const outliers *found) {
    lines rows = {(int)least(found->count, MAX_SUSPECTS)}, cols = rows;
    ALLOCATE(t->session, rows.at, rows.count);
    ALLOCATE(t->session, cols.at, cols.count);
    for (int i = 0; i < rows.count; i++) {
        rows.at[i] = found->suspects[i].row;
        cols.at[i] = found->suspects[i].col;
    }
    ATTEMPT(window_open(t->session, w, t->search, rows, cols));
    return window_read(w, t->inputs);
}

static double error_of_suspects(const window *w, const double *outputs) {
    double sum = 0;
    for (int i = 0; i < w->count; i += w->cols.count + 1) {
        double off = deviation(outputs[i], (estimate){w->value[i], w->scale[i]}, w->stored);
        sum += fmin(off * off, 16);
    }
    return sqrt(sum / w->rows.count);
}

softmma_status test_outliers(trial *t, outliers *found) {
    double level = outlier_level(t, &t->residual);
    ATTEMPT(find_outliers(t->session, found, &t->truth, level));
    if (!found->count) return SOFTMMA_OK;

    window suspects;
    control_outputs there;
    ATTEMPT(prepare_controls(t));
    ATTEMPT(open_suspects(t, &suspects, found));
    ATTEMPT(run_controls(t->session, &there, t->controls, &suspects));
    double error = error_of_suspects(&suspects, suspects.d);
    residual r;
    for (int i = 0; i < there.count; i++) {
        control_residual(&r, t, i);
        double own_level = outlier_level(t, &r);
        double own =
            fmax(error_of_suspects(&suspects, there.values + i * suspects.count), own_level / 2);
        if (1.25 * MARGIN * own * discount(t, level, own_level) >= error) *found = (outliers){0};
    }
    return SOFTMMA_OK;
}

/* ---- Errors of no known shape ---- */

softmma_status test_coherence(trial *t, const residual *r, bool *fails) {
    coherence found = coherence_of(r, &t->window);
    *fails = !t->is_fine && found.score > ENOUGH_COHERENCE && found.size > 0.005;
    if (!*fails) return SOFTMMA_OK;
    ATTEMPT(prepare_controls(t));
    double noise = visible_level(r), effect = noise * sqrt(found.size);
    residual other;
    for (int i = 0; i < t->control_outputs.count && *fails; i++) {
        control_residual(&other, t, i);
        coherence own = coherence_of(&other, &t->window);
        double own_noise = visible_level(&other);
        if (own.score < ENOUGH_COHERENCE / 2) continue;
        *fails = MARGIN * own_noise * sqrt(own.size) * discount(t, noise, own_noise) < effect;
    }
    return SOFTMMA_OK;
}

softmma_status find_ceiling(trial *t, const residual *r, ceiling *found) {
    ATTEMPT(prepare_controls(t));
    residual other, left;
    pattern factor = fit_pattern(PATTERN_FACTOR, r, &t->window, &t->scratch, &left);
    double most_factor = 4 * (fabs(factor.multiple) + 3 * factor.uncertainty);
    *found = (ceiling){least_outlier_level(t), least_outlier_level(t)};
    for (int i = 0; i < t->control_outputs.count; i++) {
        control_residual(&other, t, i);
        if (other.level <= found->level_with_factor) continue;
        pattern own = fit_pattern(PATTERN_FACTOR, &other, &t->window, &t->scratch, &left);
        if (own.evidence > ENOUGH_EVIDENCE && fabs(own.multiple) > most_factor) continue;
        found->level = fmax(found->level, other.level);
        found->level_with_factor = fmax(found->level_with_factor, left.level);
    }
    return SOFTMMA_OK;
}

/* Few outputs measure a level poorly. */
bool is_far_above(const trial *t, double level, double control_level) {
    return level > control_level * (MARGIN + 8 / sqrt(t->residual.usable + 1));
}

softmma_status test_size(trial *t, const residual *r, bool *fails) {
    *fails = false;
    if (t->is_fine || !is_far_above(t, r->level, least_outlier_level(t))) return SOFTMMA_OK;
    ceiling highest;
    residual left;
    ATTEMPT(find_ceiling(t, r, &highest));
    fit_pattern(PATTERN_FACTOR, r, &t->window, &t->scratch, &left);
    *fails = is_far_above(t, r->level, highest.level) ||
             is_far_above(t, left.level, highest.level_with_factor);
    return SOFTMMA_OK;
}

/* One output has no level to measure. But where most orders sum it exactly, the few ways in which
 * the others go wrong are known. */
softmma_status test_constant(trial *t, bool *fails) {
    const window *w = &t->window;
    double error = w->d[0] - w->value[0];
    *fails = false;
    if (w->count > 1 || t->is_fine || !(fabs(error) > 2 * ulp_at(w->stored, w->d[0])))
        return SOFTMMA_OK;
    ATTEMPT(prepare_controls(t));
    int exact = 0, alike = 0;
    for (int i = 0; i < t->control_outputs.count; i++) {
        double own = t->control_outputs.values[i], ratio = (own - w->value[0]) / error;
        exact += ratio == 0;
        alike += ratio >= 1 / MARGIN && ratio <= 2 * MARGIN && (own == 0) == (w->d[0] == 0);
    }
    *fails = !alike && 2 * exact > t->control_outputs.count;
    return SOFTMMA_OK;
}
