#include "identify.h"

#include "mistakes.h"
#include "recipe.h"

#include <inttypes.h>

enum { MAX_K = 1 << 22 };

static softmma_status check_sizes(session *s, const softmma_gemm_desc *p, int64_t d_rows,
                                  int64_t d_cols) {
    if (!p->m || !p->n || !p->k)
        return REFUSE(s, SOFTMMA_INVALID, "A or B is empty, so there is nothing to identify");
    if (p->k > MAX_K)
        return REFUSE(s, SOFTMMA_INVALID, "k is %" PRId64 ", but identify takes at most 2^22",
                      p->k);
    if ((d_rows == p->m && d_cols == p->n) || (d_rows == p->n && d_cols == p->m)) return SOFTMMA_OK;
    return REFUSE(s, SOFTMMA_INVALID,
                  "the shapes do not fit: D is %" PRId64 " x %" PRId64
                  ", but the product is %" PRId64 " x %" PRId64,
                  d_rows, d_cols, p->m, p->n);
}

static softmma_status search_all_splits(session *s, search *x) {
    if (x->has_tried_splits || s->skips_splits) return SOFTMMA_OK;
    x->has_tried_splits = true;
    if (!(x->misfit.typical < GROSS_DEVIATION)) return SOFTMMA_OK;
    ATTEMPT(search_splits(s, x));
    return x->match_count ? SOFTMMA_OK : search_tensile(s, x);
}

/* Begins a search for the mistaken product in place of the given one's. */
static softmma_status search_mistake(session *s, search *x, const diagnosis *why) {
    /* The architecture that was asked for may not have the mistaken encoding. */
    bool recoded = why->product.a.format != x->product.a.format;
    ATTEMPT(search_begin(s, x, &why->product, recoded ? NULL : x->only));
    return search_plain_chains(s, x);
}

/* A mistake that fits the sample stands only if D has a bug at all, since a sum that stalls also
 * fits a missing tail. Where there are too few outputs for the tests, a close fit decides. */
static bool stands(const diagnosis *guess, const diagnosis *tested, const search *x) {
    if (!guess->is_mistaken || tested->verdict == VERDICT_UNWRITTEN) return false;
    bool is_named =
        tested->pattern.evidence && !tested->is_partial && tested->verdict < VERDICT_BAD_TILE;
    if (is_bug(tested->verdict)) return guess->verdict != VERDICT_MISSING_K_TAIL || !is_named;
    softmma_format stored = narrowest(&x->formats);
    if (tested->doubt != DOUBT_FEW_OUTPUTS || x->misfit.typical < ulp_at(stored, 1)) return false;
    return misfit_of(&guess->product, &x->sample, AS_GIVEN, stored).high <= fine_tolerance(x);
}

/* Whatever the tests accuse D of, a split that reproduces it clears it. That search is long, so it
 * is spared where the mistake reproduces D. */
static softmma_status settle(session *s, identification *found, diagnosis tested) {
    search *x = &found->search, *mistaken;
    ALLOCATE(s, mistaken, 1);
    *mistaken = *x;
    ATTEMPT(make_mistake(s, &tested));
    if (tested.is_mistaken) ATTEMPT(search_mistake(s, mistaken, &tested));
    if (!mistaken->match_count) ATTEMPT(search_all_splits(s, x));
    if (x->match_count) return SOFTMMA_OK;

    found->diagnosis = tested;
    if (!tested.is_mistaken) return SOFTMMA_OK;
    *x = *mistaken;
    bool is_gross = tested.verdict == VERDICT_SCALED || tested.verdict == VERDICT_MISSING_K_TAIL;
    x->cut_short |= x->match_count || !is_gross;
    return x->cut_short ? SOFTMMA_OK : search_all_splits(s, x);
}

static softmma_status find_candidates(session *s, identification *found, const softmma_arch *only) {
    search *x = &found->search;
    diagnosis *why = &found->diagnosis, guess = *why, tested;
    ATTEMPT(search_begin(s, x, &why->product, only));
    ATTEMPT(search_plain_chains(s, x));
    if (x->match_count || why->is_mistaken) return search_all_splits(s, x);

    /* A D that looks right is likelier to be a split than a bug. */
    bool looks_right = x->misfit.high <= fine_tolerance(x);
    ATTEMPT(looks_right ? search_all_splits(s, x) : find_mistake(s, &guess, x));
    if (x->match_count) return SOFTMMA_OK;
    ATTEMPT(diagnose(s, &tested, x));
    if (!stands(&guess, &tested, x)) return settle(s, found, tested);
    *why = guess;
    ATTEMPT(search_mistake(s, x, why));
    return search_all_splits(s, x);
}

static softmma_status find_nearest(session *s, identification *found) {
    search *x = &found->search;
    const softmma_gemm_desc *p = &x->product;
    found->nearest = x->matches[0];
    found->equal = p->m * p->n;
    if (x->match_count) return SOFTMMA_OK;

    softmma_matrix outputs;
    ATTEMPT(search_nearest(s, x, &found->nearest, &outputs));
    for (int64_t i = 0; i < p->m; i++)
        for (int64_t j = 0; j < p->n; j++)
            found->equal -= !same_value(value_at(&p->d, i, j), value_at(&outputs, i, j));
    return SOFTMMA_OK;
}

static softmma_status write_commands(session *s, identification *found) {
    const search *x = &found->search;
    for (int i = 0; i < (x->match_count ? x->match_count : 1); i++) {
        const candidate *c = x->match_count ? &x->matches[i] : &found->nearest;
        softmma_gemm_desc product = candidate_product(c);
        ATTEMPT(recipe_rounding_command(s, &found->commands[i], &product,
                                        c->arithmetic->reading->rounding));
    }
    return SOFTMMA_OK;
}

softmma_status identify_output(session *s, identification *found, const softmma_gemm_desc *product,
                               int64_t d_rows, int64_t d_cols, const softmma_arch *only) {
    ATTEMPT(check_sizes(s, product, d_rows, d_cols));
    *found = (identification){product->m, product->n, product->k, {VERDICT_MATCH, *product}};
    diagnosis *why = &found->diagnosis;
    if (d_rows != product->m) {
        why->verdict = VERDICT_TRANSPOSED;
        why->is_mistaken = why->misread[2] = true;
        why->product.d = transposed(product->d);
    }
    ATTEMPT(find_candidates(s, found, only));
    ATTEMPT(find_nearest(s, found));
    if (why->verdict == VERDICT_MATCH || why->is_mistaken) {
        truth t;
        ATTEMPT(truth_of(s, &t, &found->search, found->nearest.arithmetic->reading, false));
        why->correctly_rounded = t.correctly_rounded;
    }
    return why->is_mistaken ? SOFTMMA_OK : write_commands(s, found);
}
