#include "identify.h"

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

/* Mistakes are looked for before splits, since that is quicker and a mistake hides any split. */
static softmma_status find_candidates(session *s, identification *found, const softmma_arch *only) {
    search *x = &found->search;
    diagnosis *why = &found->diagnosis;
    ATTEMPT(search_begin(s, x, &why->product, only));
    ATTEMPT(search_plain_chains(s, x));
    if (!x->match_count && why->verdict == VERDICT_MATCH) {
        ATTEMPT(find_mistake(s, why, x));
        if (why->verdict != VERDICT_MATCH) {
            /* The architecture that was asked for may not have the mistaken encoding. */
            bool recoded = why->product.a.format != x->product.a.format;
            ATTEMPT(search_begin(s, x, &why->product, recoded ? NULL : only));
            ATTEMPT(search_plain_chains(s, x));
        }
    }
    return x->misfit.typical < GROSS_DEVIATION ? search_splits(s, x) : SOFTMMA_OK;
}

static softmma_status write_commands(session *s, identification *found) {
    const search *x = &found->search;
    for (int i = 0; i < (x->match_count ? x->match_count : 1); i++) {
        softmma_gemm_desc product =
            candidate_product(x->match_count ? &x->matches[i] : &found->nearest);
        ATTEMPT(recipe_command(s, &found->commands[i], &product, NULL));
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
        why->misread[2] = true;
        why->product.d = transposed(product->d);
    }
    ATTEMPT(find_candidates(s, found, only));

    search *x = &found->search;
    softmma_matrix outputs;
    found->nearest = x->matches[0];
    if (!x->match_count) ATTEMPT(search_nearest(s, x, &found->nearest, &outputs));
    ATTEMPT(judge_outputs(s, why, x, &found->nearest, x->match_count ? NULL : &outputs));
    return is_mistake(why->verdict) ? SOFTMMA_OK : write_commands(s, found);
}
