#include "climb.h"

enum { MAX_SAMPLE = 512, ADDED = 24, LEAST_RACE = 12 };

typedef struct entry {
    const fit_case *one;
    int cost; /* for the climber's arithmetic */
} entry;

typedef struct climber {
    climb *job;
    rng r;
    softmma_arithmetic x;
    entry sample[MAX_SAMPLE]; /* those that x misses come first */
    int count, misses;
    bool has_improved;
} climber;

static void swap(entry *x, entry *y) {
    entry kept = *x;
    *x = *y;
    *y = kept;
}

static void sort_sample(climber *c) {
    c->misses = 0;
    for (int i = 0; i < c->count; i++)
        if (c->sample[i].cost) swap(&c->sample[i], &c->sample[c->misses++]);
}

static bool goes_on(const climber *c) {
    return c->misses && c->job->work < c->job->most_work;
}

/* A case that refuted one arithmetic may well refute the next, so it moves up among those met. */
static void promote(climber *c, int place) {
    unsigned earlier = (3U * c->misses + place) / 4;
    swap(&c->sample[place], &c->sample[earlier]);
}

/* Takes y if its cost on the sample is lower, or with `sideways` no higher. Most candidates are
 * bad, so it stops at the first cases that make that certain or very likely. */
static void try_arithmetic(climber *c, const softmma_arithmetic *y, bool sideways) {
    int costs[MAX_SAMPLE];
    int64_t rise = 0, squares = 0;
    for (int i = 0; i < c->count; i++) {
        if (i >= c->misses && rise >= sideways) {
            if (i > c->misses && i > 0) promote(c, i - 1);
            return;
        }
        if (i >= LEAST_RACE && rise > 0 && rise * rise > 4 * squares) return;
        costs[i] = fit_cost(y, c->sample[i].one, &c->job->work);
        int64_t change = costs[i] - c->sample[i].cost;
        rise += change;
        squares += change * change;
    }
    if (rise >= sideways) return;
    for (int i = 0; i < c->count; i++)
        c->sample[i].cost = costs[i];
    sort_sample(c);
    c->x = *y;
    c->has_improved |= rise < 0;
}

static bool try_change(void *user, const softmma_arithmetic *changed) {
    climber *c = user;
    try_arithmetic(c, changed, false);
    return goes_on(c);
}

/* Changes that cost nothing are taken, since two constants may only show together. */
static void wander(climber *c) {
    for (int tries = 0; tries < c->job->patience && !c->has_improved && goes_on(c); tries++) {
        softmma_arithmetic y = c->x;
        constants_shake(c->job->set, &y, (int)rng_between(&c->r, 1, 3), &c->r);
        try_arithmetic(c, &y, true);
    }
}

static void descend(climber *c) {
    for (c->has_improved = true; c->has_improved && goes_on(c);) {
        c->has_improved = false;
        constants_sweep(c->job->set, &c->x, &c->r, try_change, c);
        wander(c);
        if (!c->has_improved && goes_on(c))
            constants_sweep(c->job->set, &c->x, &c->r, try_change, c);
    }
}

static bool is_sampled(const climber *c, const fit_case *one) {
    for (int i = 0; i < c->count; i++)
        if (c->sample[i].one == one) return true;
    return false;
}

/* The others are slow, and most arithmetics agree on them. They join when they are missed. */
static void draw_sample(climber *c) {
    const fit_set *set = c->job->set;
    for (int tries = 0; c->count < c->job->sample && tries < 4 * c->job->sample; tries++) {
        const fit_case *one = set->cases[rng_between(&c->r, 0, set->count - 1)];
        if (one->is_finite && !is_sampled(c, one))
            c->sample[c->count++] = (entry){one, fit_cost(&c->x, one, &c->job->work)};
    }
    sort_sample(c);
}

/* Scores the arithmetic on every case, and adds a few of its misses to the sample. */
static fit_score check_on_all(climber *c) {
    const fit_set *set = c->job->set;
    fit_score score = {c->x};
    entry added[ADDED];
    int64_t unseen = 0;
    for (int64_t i = 0; i < set->count; i++) {
        entry e = {set->cases[i], fit_cost(&c->x, set->cases[i], &c->job->work)};
        score.misses += e.cost != 0;
        score.cost += e.cost;
        if (!e.cost || (unseen < 4 * (int64_t)ADDED && is_sampled(c, e.one))) continue;
        int64_t place = unseen < ADDED ? unseen : rng_between(&c->r, 0, unseen);
        if (place < ADDED) added[place] = e;
        unseen++;
    }
    for (int i = 0; i < least(unseen, ADDED); i++)
        c->sample[c->count < MAX_SAMPLE ? c->count++ : rng_between(&c->r, 0, MAX_SAMPLE - 1)] =
            added[i];
    sort_sample(c);
    return score;
}

void climb_run(climb *job) {
    climber c = {.job = job, .r = {job->seed}, .x = job->start};
    job->best.cost = INT64_MAX;
    draw_sample(&c);
    for (bool is_worth_more = true; is_worth_more;) {
        descend(&c);
        bool fits_sample = !c.misses;
        fit_score score = check_on_all(&c);
        is_worth_more =
            goes_on(&c) && (fits_sample || score.cost < job->best.cost - job->best.cost / 16);
        if (score.cost < job->best.cost) job->best = score;
    }
}
