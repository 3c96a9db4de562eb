/* Each kind of case joins the first pool that can take it, or else is fitted and begins one. */
#include "fit.h"

#include "search.h"

#include <stdlib.h>
#include <string.h>

enum {
    SLIGHT = 32,     /* a search that may well be in vain gets this many times less effort */
    BRIEF = 8,       /* and a brief one so many times less */
    FEW_MISSES = 20, /* one case in so many, or fewer, may be corrupt */
    MANY_MISSES = 4  /* arithmetics that miss one in so many of each other's cases are two */
};

typedef struct fitter {
    session *s;
    fit_result *result;
    builtins *known;
    softmma_arithmetic *hints; /* room for one for each pool, and one more */
    fit_depth depth;
    int failures;
    double done;
} fitter;

/* What explains a set, or is nearest to it. */
typedef struct answer {
    fit_score score;
    const builtin *known;
} answer;

/* ---- The order of kinds ---- */

static bool is_sparse(const fit_kind *kind) {
    return kind->instruction->modifiers & SOFTMMA_HAS_INDEX;
}

/* NVIDIA's libraries use wgmma and tcgen05 where a card has them. */
static bool is_warp_level(const fit_kind *kind) {
    return strncmp(kind->instruction->name, "mma.", 4) == 0;
}

static int by_use(const void *first, const void *second) {
    const fit_kind *x = *(fit_kind *const *)first, *y = *(fit_kind *const *)second;
    int64_t differences[] = {is_sparse(x) - is_sparse(y),
                             is_warp_level(x) - is_warp_level(y),
                             y->shape.products - x->shape.products,
                             y->count - x->count,
                             strcmp(x->instruction->name, y->instruction->name),
                             (int)x->shape.a - (int)y->shape.a,
                             (int)x->shape.b - (int)y->shape.b};
    for (size_t i = 0; i < sizeof differences / sizeof *differences; i++)
        if (differences[i]) return differences[i] < 0 ? -1 : 1;
    return 0;
}

/* ---- Fitting one set ---- */

static fit_score score_on(softmma_arithmetic x, const fit_set *set) {
    fit_reshape(&x, &set->shape);
    if (softmma_arithmetic_check(&x) != SOFTMMA_OK)
        return (fit_score){x, INT64_MAX / 64, INT64_MAX};
    return fit_score_of(&x, set, &(int64_t){0});
}

static bool explains(softmma_arithmetic x, fit_set *set, answer *found) {
    fit_reshape(&x, &set->shape);
    if (softmma_arithmetic_check(&x) != SOFTMMA_OK || !fit_explains(&x, set)) return false;
    *found = (answer){{x}};
    return true;
}

static bool is_built_in(const fitter *f, fit_kind *const *kinds, int count, fit_set *set,
                        answer *found) {
    const builtin *known = builtins_explaining(f->known, kinds, count, set);
    if (!known) return false;
    *found = (answer){.known = known};
    return builtin_reshaped(known, &set->shape, &found->score.x);
}

static softmma_status search(fitter *f, const fit_set *set, const softmma_arithmetic *hint,
                             int64_t effort, answer *found) {
    fit_search how = {.known = f->known, .hints = f->hints, .effort = effort, .done = f->done};
    if (hint) f->hints[how.hint_count++] = *hint;
    for (int i = 0; i < f->result->pool_count; i++)
        f->hints[how.hint_count++] = f->result->pools[i].x;
    found->known = NULL;
    return fit_search_run(f->s, &how, set, &found->score);
}

/* The encodings differ fourfold in every product, so any arithmetic tells which is meant. */
static void choose_encoding(fit_kind *kind, fit_set *set) {
    int64_t costs[2];
    for (int other = 0; other < 2; other++) {
        if (other) fit_kind_swap_encoding(kind);
        softmma_arithmetic x;
        set->shape = kind->shape;
        plain_arithmetic(set, SOFTMMA_RULE_ALIGNED, &x);
        costs[other] = score_on(x, set).cost;
    }
    if (costs[0] <= costs[1]) fit_kind_swap_encoding(kind);
    set->shape = kind->shape;
}

/* Where nothing fits, most kinds fail alike, so each failure leaves the next less effort. */
static softmma_status search_kind(fitter *f, fit_kind *kind, fit_set *set, answer *found) {
    int64_t effort = FIT_FULL_EFFORT >> least(2 * (int64_t)f->failures, 7);
    if (f->depth == FIT_BRIEF) effort /= BRIEF;
    ATTEMPT(search(f, set, NULL, effort, found));
    if (found->score.misses > set->count / FEW_MISSES && kind->has_two_encodings) {
        answer other;
        fit_kind_swap_encoding(kind);
        set->shape = kind->shape;
        ATTEMPT(search(f, set, NULL, effort / SLIGHT, &other));
        if (other.score.cost < found->score.cost)
            *found = other;
        else
            fit_kind_swap_encoding(kind);
        set->shape = kind->shape;
    }
    f->failures += found->score.misses > 0;
    return SOFTMMA_OK;
}

/* ---- Pools ---- */

static void join(fit_pool *pool, fit_kind *kind, const answer *both) {
    pool->kinds[pool->kind_count++] = kind;
    pool->misses += both->score.misses;
    pool->known = both->known;
    pool->x = both->score.x;
    kind->pool = pool;
}

static softmma_status set_with(fitter *f, fit_pool *pool, fit_kind *kind, fit_set *both) {
    pool->kinds[pool->kind_count] = kind;
    return fit_set_make(f->s, both, pool->kinds, pool->kind_count + 1);
}

/* Joins the kind if the pool's arithmetic explains it. Two built-in arithmetics are more plausible
 * than one that is stretched over both, so if both are built in, it must be the same one. */
static softmma_status try_as_it_is(fitter *f, fit_pool *pool, fit_kind *kind, fit_set *own,
                                   bool own_is_known) {
    answer both;
    bool stays_known = pool->known && builtin_takes(pool->known, &kind->shape);
    bool both_known = pool->known && own_is_known;
    if ((stays_known || !both_known) && explains(pool->x, own, &both)) {
        join(pool, kind, &(answer){{pool->x}, stays_known ? pool->known : NULL});
    } else if (both_known && !pool->misses) {
        fit_set set;
        ATTEMPT(set_with(f, pool, kind, &set));
        if (is_built_in(f, pool->kinds, pool->kind_count + 1, &set, &both)) join(pool, kind, &both);
    }
    return SOFTMMA_OK;
}

/* Joins the kind if some arithmetic explains both, or if the pool's is as near as its own. */
static softmma_status try_together(fitter *f, fit_pool *pool, fit_kind *kind, const fit_set *own,
                                   const answer *alone) {
    fit_score crossed = score_on(pool->x, own);
    if (alone->score.misses && crossed.cost <= alone->score.cost + alone->score.cost / 16)
        join(pool, kind, &(answer){{pool->x, crossed.misses}});
    if (alone->score.misses || pool->misses || (pool->known && alone->known)) return SOFTMMA_OK;

    fit_set set;
    ATTEMPT(set_with(f, pool, kind, &set));
    answer both = {score_on(alone->score.x, &set)};
    if (both.score.misses > (set.count - own->count) / MANY_MISSES &&
        crossed.misses > own->count / MANY_MISSES)
        return SOFTMMA_OK;
    if (both.score.misses)
        ATTEMPT(search(f, &set, &alone->score.x, FIT_FULL_EFFORT / SLIGHT, &both));
    if (!both.score.misses) join(pool, kind, &both);
    return SOFTMMA_OK;
}

static softmma_status place(fitter *f, fit_kind *kind) {
    fit_pool *pools = f->result->pools, *end = pools + f->result->pool_count;
    fit_set own;
    kind->pool = NULL;
    ATTEMPT(fit_kind_prepare(f->s, kind));
    ATTEMPT(fit_set_make(f->s, &own, &kind, 1));
    if (kind->has_two_encodings) choose_encoding(kind, &own);

    answer alone;
    bool is_known = is_built_in(f, &kind, 1, &own, &alone);
    for (fit_pool *pool = pools; pool < end && !kind->pool; pool++)
        if (fit_kinds_are_alike(*pool->kinds, kind))
            ATTEMPT(try_as_it_is(f, pool, kind, &own, is_known));
    if (kind->pool) return SOFTMMA_OK;

    if (!is_known) ATTEMPT(search_kind(f, kind, &own, &alone));
    for (fit_pool *pool = pools; pool < end && !kind->pool; pool++)
        if (fit_kinds_are_alike(*pool->kinds, kind))
            ATTEMPT(try_together(f, pool, kind, &own, &alone));
    if (kind->pool) return SOFTMMA_OK;

    end->kinds = (fit_kind **)session_allocate(f->s, f->result->kind_count, sizeof(void *));
    if (!end->kinds) return SOFTMMA_NO_MEMORY;
    f->result->pool_count++;
    join(end, kind, &alone);
    return SOFTMMA_OK;
}

/* ---- Conclusions ---- */

/* In nonzero values, and then in set bits. */
static int64_t length_of(const fit_case *one) {
    vector_case read;
    fit_record_read(one->record, &read);
    int64_t values = read.c != 0, bits = __builtin_popcountll(read.c);
    for (int k = 0; k < one->kind->instruction->k; k++) {
        values += (read.a[k] != 0) + (read.b[k] != 0);
        bits += __builtin_popcountll(read.a[k]) + __builtin_popcountll(read.b[k]);
    }
    return values << 16 | bits;
}

static void check_by_library(fit_pool *pool) {
    int64_t shortest = INT64_MAX;
    pool->misses = 0;
    for (fit_kind **kind = pool->kinds; kind < pool->kinds + pool->kind_count; kind++)
        for (const fit_case *one = (*kind)->cases; one < (*kind)->cases + (*kind)->count; one++) {
            uint64_t result;
            pool->cases++;
            if (fit_library_agrees(&pool->x, one, &result)) continue;
            pool->misses++;
            pool->saturating_misses += one->saturates;
            if (length_of(one) >= shortest) continue;
            shortest = length_of(one);
            pool->counterexample = one;
            pool->counterexample_result = result;
        }
}

static void drop_misses(fit_set *set, const softmma_arithmetic *x) {
    int64_t kept = 0;
    for (int64_t i = 0; i < set->count; i++)
        if (!fit_cost(x, set->cases[i], &(int64_t){0})) set->cases[kept++] = set->cases[i];
    set->count = kept;
}

/* The nearest is made plausible too, by the cases that it explains, unless that takes it further
 * from the rest. */
static softmma_status make_plausible(fitter *f, fit_pool *pool, const fit_set *all) {
    fit_set explained;
    ATTEMPT(fit_set_make(f->s, &explained, pool->kinds, pool->kind_count));
    drop_misses(&explained, &pool->x);
    answer found = {{pool->x}};
    if (!is_built_in(f, pool->kinds, pool->kind_count, &explained, &found))
        fit_simplify(&explained, &found.score.x);
    int64_t cost = score_on(pool->x, all).cost;
    if (score_on(found.score.x, all).cost <= cost + cost / 16) pool->x = found.score.x;
    return SOFTMMA_OK;
}

static softmma_status conclude(fitter *f, fit_pool *pool) {
    fit_set set;
    ATTEMPT(fit_set_make(f->s, &set, pool->kinds, pool->kind_count));
    fit_reshape(&pool->x, &set.shape);
    if (!pool->known) ATTEMPT(make_plausible(f, pool, &set));
    if (!pool->known) pool->known = builtins_equal_to(f->known, &pool->x);
    check_by_library(pool);
    f->result->cases += pool->cases;
    f->result->misses += pool->misses;
    if (pool->misses || f->depth == FIT_BRIEF) return SOFTMMA_OK;
    return fit_find_open(f->s, pool->kinds, pool->kind_count, &set, &pool->x, pool->open,
                         &pool->open_count);
}

softmma_status fit_run(session *s, fit_input *input, fit_depth depth, fit_result *result) {
    fitter f = {.s = s, .result = result, .depth = depth};
    *result =
        (fit_result){.kinds = (fit_kind **)session_allocate(s, input->kind_count, sizeof(void *))};
    if (!result->kinds) return SOFTMMA_NO_MEMORY;
    ALLOCATE(s, result->pools, input->kind_count);
    ALLOCATE(s, f.hints, input->kind_count + 1);
    ALLOCATE(s, f.known, 1);
    ATTEMPT(builtins_list(f.known));
    for (fit_kind *kind = input->kinds; kind; kind = kind->next)
        if (kind->count) result->kinds[result->kind_count++] = kind;
    qsort((void *)result->kinds, result->kind_count, sizeof(void *), by_use);

    for (int i = 0; i < result->kind_count; i++) {
        ATTEMPT(session_poll(s, f.done = 0.75 * i / result->kind_count));
        ATTEMPT(place(&f, result->kinds[i]));
    }
    for (int i = 0; i < result->pool_count; i++) {
        ATTEMPT(session_poll(s, 0.75 + 0.25 * i / result->pool_count));
        ATTEMPT(conclude(&f, &result->pools[i]));
    }
    return SOFTMMA_OK;
}
