#include "terms.h"

#include <string.h>

enum { MAX_PERIOD = 512, REACH = 32, MAX_MOVES = 8, SWAP_TRIES = 3 };

softmma_status term_sums_allocate(session *s, term_sums *sums, int64_t k) {
    ALLOCATE(s, sums->along, k);
    ALLOCATE(s, sums->power, k);
    ALLOCATE(s, sums->overlap, k);
    return SOFTMMA_OK;
}

double sum_of_terms(const window *w, int output, k_set set) {
    const double *a = row_of(w, output), *b = column_of(w, output);
    double sum = 0;
    for (int64_t start = 0; start < w->k; start += set.period ? set.period : w->k)
        for (int64_t k = start + set.first; k <= start + set.last && k < w->k; k++)
            sum += a[k] * b[k];
    return sum;
}

double change_from_swap(const window *w, int output, k_set k) {
    const double *a = row_of(w, output), *b = column_of(w, output);
    return (a[k.last] - a[k.first]) * (b[k.first] - b[k.last]);
}

/* ---- Each k alone ---- */

/* These two are for values that are not in units of the scale. */
static double weight_of(const residual *r, const window *w, int i) {
    return is_usable(r, i) ? 1 / variance_at(r, i) / w->scale[i] / w->scale[i] : 0;
}
static double error_of(const residual *r, const window *w, int i) {
    return r->error[i] * w->scale[i];
}

static void clear(term_sums *sums, int64_t k) {
    memset(sums->along, 0, k * sizeof(double));
    memset(sums->power, 0, k * sizeof(double));
    memset(sums->overlap, 0, k * sizeof(double));
}

static void sum_over_outputs(term_sums *sums, const residual *r, const window *w) {
    clear(sums, w->k);
    for (int i = 0; i < w->count; i++) {
        if (!is_usable(r, i)) continue;
        const double *a = row_of(w, i), *b = column_of(w, i);
        double weight = weight_of(r, w, i), error = weight * error_of(r, w, i);
        double product = weight * (w->value[i] - w->c[i]);
#pragma omp simd
        for (int64_t k = 0; k < w->k; k++) {
            double term = a[k] * b[k];
            sums->along[k] += error * term;
            sums->power[k] += weight * term * term;
            sums->overlap[k] += product * term;
        }
    }
}

/* Terms of one sign all resemble each other. Without their part of A B they are nearly unrelated,
 * so that the sums of several k can be added. */
static void remove_product(term_sums *sums, const window *w) {
    double along = 0, power = 0;
    for (int64_t k = 0; k < w->k; k++) {
        along += sums->along[k];
        power += sums->overlap[k];
    }
    for (int64_t k = 0; k < w->k && power > 0; k++) {
        sums->along[k] -= sums->overlap[k] * (along / power);
        sums->power[k] -= sums->overlap[k] * (sums->overlap[k] / power);
    }
}

/* ---- Runs of k ---- */

/* The score is the power that the best multiple of the terms takes from the residual. */
typedef struct choice {
    k_set k;
    double score;
} choice;

static void offer(choice *best, k_set k, double along, double power) {
    if (power > 0 && along * along > best->score * power * (1 + 1e-9))
        *best = (choice){k, along * along / power};
}

static void offer_runs(choice *best, const double *alongs, const double *powers, int64_t count,
                       int64_t period) {
    for (int64_t length = 1; length < count; length += 1 + length / 16) {
        double along = 0, power = 0, largest = 0;
        for (int64_t k = 0; k < count; k++) {
            along += alongs[k] - (k >= length ? alongs[k - length] : 0);
            power += powers[k] - (k >= length ? powers[k - length] : 0);
            largest = fmax(largest, power);
            /* What a far larger k leaves in the running sums is rounding. */
            if (k + 1 >= length && power > 0x1p-30 * largest)
                offer(best, (k_set){k + 1 - length, k, period}, along, power);
        }
    }
}

static k_set likeliest_run(const term_sums *sums, int64_t k) {
    choice best = {0};
    offer_runs(&best, sums->along, sums->power, k, 0);
    return best.k;
}

/* The same k of every tile. */
static k_set likeliest_repeat(const term_sums *sums, int64_t count) {
    choice best = {0};
    for (int period = 2; period <= MAX_PERIOD && period < count; period *= 2) {
        double along[MAX_PERIOD] = {0}, power[MAX_PERIOD] = {0};
        for (int64_t k = 0; k < count; k++) {
            along[k & (period - 1)] += sums->along[k];
            power[k & (period - 1)] += sums->power[k];
        }
        offer_runs(&best, along, power, period, period);
    }
    return best.k;
}

/* Scores `k`, then the runs that it grows into by up to `steps` more k at one end. */
static void offer_exactly(choice *best, const residual *r, const window *w, k_set k, int steps,
                          bool downward) {
    double along[2 * REACH + 1] = {0}, power[2 * REACH + 1] = {0};
    for (int i = 0; i < w->count; i++) {
        if (!is_usable(r, i)) continue;
        const double *a = row_of(w, i), *b = column_of(w, i);
        double weight = weight_of(r, w, i), error = error_of(r, w, i), sum = sum_of_terms(w, i, k);
        for (int step = 0; step <= steps; step++) {
            int64_t added = downward ? k.first - step : k.last + step;
            if (step) sum += a[added] * b[added];
            along[step] += weight * sum * error;
            power[step] += weight * sum * sum;
        }
    }
    for (int step = 0; step <= steps; step++, downward ? k.first-- : k.last++)
        offer(best, k, along[step], power[step]);
}

/* The sums of single k place the ends of a long run only roughly. */
static void move_ends(choice *best, const residual *r, const window *w) {
    for (int move = 0; move < MAX_MOVES; move++) {
        double before = best->score;
        k_set k = best->k;
        int64_t inward = least(REACH, k.last - k.first), outward = least(REACH, k.first);
        offer_exactly(best, r, w, (k_set){k.first + inward, k.last}, inward + outward, true);
        k = best->k;
        inward = least(REACH, k.last - k.first), outward = least(REACH, w->k - 1 - k.last);
        offer_exactly(best, r, w, (k_set){k.first, k.last - inward}, inward + outward, false);
        if (best->score < 1.01 * before) return;
    }
}

k_set likeliest_terms(const residual *r, const window *w, term_sums *scratch) {
    choice run = {0}, repeat = {0};
    sum_over_outputs(scratch, r, w);
    for (int pass = 0; pass < 2; pass++) {
        if (pass) remove_product(scratch, w);
        offer_exactly(&run, r, w, likeliest_run(scratch, w->k), 0, false);
        offer_exactly(&repeat, r, w, likeliest_repeat(scratch, w->k), 0, false);
    }
    move_ends(&run, r, w);
    return repeat.score > run.score * (1 + 1e-9) ? repeat.k : run.k;
}

/* ---- Swaps ---- */

/* Takes the k whose term is most surely missing out of the running. */
static int64_t take_most_missed(term_sums *sums, int64_t count) {
    choice best = {0};
    for (int64_t k = 0; k < count; k++)
        if (sums->along[k] < 0) offer(&best, (k_set){k, k}, sums->along[k], sums->power[k]);
    sums->along[best.k.first] = 0;
    return best.k.first;
}

static void offer_partners(choice *best, const residual *r, const window *w, term_sums *sums,
                           int64_t missed) {
    clear(sums, w->k);
    for (int i = 0; i < w->count; i++) {
        if (!is_usable(r, i)) continue;
        const double *a = row_of(w, i), *b = column_of(w, i);
        double weight = weight_of(r, w, i), error = weight * error_of(r, w, i);
        double own_a = a[missed], own_b = b[missed];
#pragma omp simd
        for (int64_t k = 0; k < w->k; k++) {
            double change = (a[k] - own_a) * (own_b - b[k]);
            sums->along[k] += error * change;
            sums->power[k] += weight * change * change;
        }
    }
    for (int64_t k = 0; k < w->k; k++)
        if (sums->along[k] > 0)
            offer(best, k < missed ? (k_set){k, missed} : (k_set){missed, k}, sums->along[k],
                  sums->power[k]);
}

/* A swap loses the terms of both its k, so one of them is among those most missed. */
k_set likeliest_swap(const residual *r, const window *w, term_sums *scratch) {
    int64_t missed[SWAP_TRIES];
    sum_over_outputs(scratch, r, w);
    remove_product(scratch, w);
    for (int i = 0; i < SWAP_TRIES; i++)
        missed[i] = take_most_missed(scratch, w->k);
    choice best = {0};
    for (int i = 0; i < SWAP_TRIES; i++)
        offer_partners(&best, r, w, scratch, missed[i]);
    return best.k;
}
