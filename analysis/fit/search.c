#include "search.h"

#include "climb.h"

enum {
    GLANCE = 48, /* cases by which starting points are ranked */
    STARTS = 12, /* the best of them, which are kept */
    ROUND = 4,   /* climbs that run side by side */
    RETURNS = 24 /* to the same nearest from new starts, after which no better is expected */
};

typedef struct start {
    softmma_arithmetic x;
    int64_t cost;
} start;

typedef struct searcher {
    const fit_search *how;
    const fit_set *set;
    rng r;
    const fit_case *glance[GLANCE];
    start starts[STARTS], of_other_rules[2]; /* the latter are exact and tree */
    int start_count, climbs, returns;
    int64_t work;
    fit_score best, base; /* changes are tried on the base, which may be a worse one */
    int base_age;
} searcher;

/* ---- Starting points ---- */

static int64_t glance_at(searcher *h, const softmma_arithmetic *x, int64_t to_beat) {
    int64_t cost = 0;
    for (int i = 0; i < GLANCE && cost < to_beat; i++)
        cost += fit_cost(x, h->glance[i], &h->work);
    return cost;
}

/* Starts with equal costs are likely to be the same in all that matters. */
static void offer(searcher *h, softmma_arithmetic x) {
    fit_reshape(&x, &h->set->shape);
    if (x.d != h->set->shape.d || softmma_arithmetic_check(&x) != SOFTMMA_OK) return;
    if (x.rule == SOFTMMA_RULE_EXACT || x.rule == SOFTMMA_RULE_TREE) {
        start *own = &h->of_other_rules[x.rule == SOFTMMA_RULE_TREE];
        int64_t cost = glance_at(h, &x, own->cost);
        if (cost < own->cost) *own = (start){x, cost};
        return;
    }
    int64_t to_beat = h->start_count == STARTS ? h->starts[STARTS - 1].cost : INT64_MAX;
    start next = {x, glance_at(h, &x, to_beat)};
    for (int i = 0; i < h->start_count; i++) {
        start held = h->starts[i];
        if (next.cost == held.cost) return;
        if (next.cost > held.cost) continue;
        h->starts[i] = next;
        next = held;
    }
    if (h->start_count < STARTS) h->starts[h->start_count++] = next;
}

static void offer_grids(searcher *h, softmma_arithmetic x) {
    for (int bits = 0; bits < constant_values(h->set, FIT_ALL_BITS); bits++)
        for (int rounding = 0; rounding < constant_values(h->set, FIT_ALL_ROUNDINGS); rounding++) {
            constant_set(h->set, &x, FIT_ALL_BITS, bits);
            constant_set(h->set, &x, FIT_ALL_ROUNDINGS, rounding);
            offer(h, x);
        }
}

static void offer_rule(searcher *h, softmma_rule rule) {
    softmma_arithmetic x;
    if (!plain_arithmetic(h->set, rule, &x)) return;
    offer(h, x);
    for (; rule <= SOFTMMA_RULE_TREE && x.group; x.group /= 2)
        for (x.rounding = SOFTMMA_ROUND_CUT; x.rounding <= SOFTMMA_ROUND_EVEN; x.rounding++)
            (rule == SOFTMMA_RULE_ALIGNED ? offer_grids : offer)(h, x);
}

static void find_starts(searcher *h) {
    for (int i = 0; i < GLANCE; i++)
        for (int tries = 0; tries < 8 && !(tries && h->glance[i]->is_finite); tries++)
            h->glance[i] = h->set->cases[rng_between(&h->r, 0, h->set->count - 1)];
    h->of_other_rules[0].cost = h->of_other_rules[1].cost = INT64_MAX;
    for (int i = 0; i < h->how->hint_count; i++)
        offer(h, h->how->hints[i]);
    for (softmma_rule rule = SOFTMMA_RULE_ALIGNED; rule <= SOFTMMA_RULE_INTEGER; rule++)
        offer_rule(h, rule);
    for (int i = 0; i < h->how->known->count; i++)
        offer(h, h->how->known->at[i].x);
}

/* ---- Rounds of climbs ---- */

static climb climb_from(searcher *h, const softmma_arithmetic *x) {
    int64_t left = h->how->effort - h->work;
    return (climb){.set = h->set,
                   .start = *x,
                   .seed = rng_bits(&h->r),
                   .sample = 64 << rng_between(&h->r, 0, 2),
                   .patience = x->rule == SOFTMMA_RULE_ALIGNED ? 1000 : 100,
                   .most_work = least(left / ROUND, FIT_FULL_EFFORT / 32)};
}

/* Half the climbs shake the base, and the others begin anew. */
static bool begins_anew(int place) {
    return place % 2 == 0;
}

static climb next_climb(searcher *h, int place) {
    int number = h->climbs++;
    softmma_arithmetic x = h->base.x;
    if (!begins_anew(place)) {
        constants_shake(h->set, &x, (int)rng_between(&h->r, 2, 10), &h->r);
        return climb_from(h, &x);
    }
    x = h->starts[(number / ROUND + 1) % h->start_count].x;
    if (place || number / ROUND >= h->start_count) constants_shake(h->set, &x, 40, &h->r);
    return climb_from(h, &x);
}

static void take_result(searcher *h, const climb *job, bool is_new) {
    enum { BASE_LIFE = 24 };
    h->work += job->work;
    h->returns += is_new && job->best.cost == h->best.cost;
    if (job->best.cost < h->best.cost) {
        h->best = job->best;
        h->returns = 0;
    }
    bool is_stale = ++h->base_age > BASE_LIFE && is_new;
    if (job->best.cost < h->base.cost || is_stale) h->base_age = 0;
    if (job->best.cost <= h->base.cost || is_stale) h->base = job->best;
}

static void run_climb(void *jobs, int64_t index) {
    climb_run((climb *)jobs + index);
}

static void climb_alone(searcher *h, const softmma_arithmetic *x) {
    if (!h->best.cost) return;
    climb job = climb_from(h, x);
    climb_run(&job);
    take_result(h, &job, true);
}

/* The other rules have few constants, and a climb settles them. It is slow, so it comes first
 * only where it looks as good as any. */
static void first_climbs(searcher *h) {
    for (int late = 0; late < 2; late++) {
        for (const start *other = h->of_other_rules; other < h->of_other_rules + 2; other++)
            if (other->cost != INT64_MAX && (other->cost > h->starts->cost) == late &&
                other->cost <= 2 * h->starts->cost + GLANCE)
                climb_alone(h, &other->x);
        if (!late) climb_alone(h, &h->starts->x);
    }
}

softmma_status fit_search_run(session *s, const fit_search *how, const fit_set *set,
                              fit_score *best) {
    searcher h = {.how = how, .set = set, .best.cost = INT64_MAX, .base.cost = INT64_MAX};
    find_starts(&h);
    first_climbs(&h);
    while (h.best.cost && h.work < how->effort - how->effort / 16 && h.returns < RETURNS) {
        ATTEMPT(session_poll(s, how->done));
        climb jobs[ROUND];
        for (int i = 0; i < ROUND; i++)
            jobs[i] = next_climb(&h, i);
        session_parallel(s, run_climb, jobs, ROUND);
        for (int i = 0; i < ROUND; i++)
            take_result(&h, &jobs[i], begins_anew(i));
    }
    *best = h.best;
    return SOFTMMA_OK;
}
