/* The hip backend: every instruction runs on the GPU's own matrix cores. */
#include "../status.h"
#include "card.h"

#include <stdlib.h>

static softmma_status open_card(softmma_context *context, const softmma_context_desc *desc) {
    smm_card *card;
    SMM_TRY(smm_card_open(&card, desc->device));
    context->state = card;
    context->device = smm_card_device(card);
    return SOFTMMA_OK;
}

static void close_card(softmma_context *context) {
    smm_card_close(context->state);
}

static softmma_status prepare(softmma_op *op) {
    return smm_card_check(op->context->state, &op->wave);
}

/* Each set of images is a chain of one step. */
static softmma_status execute(const softmma_op *op, const softmma_images *in) {
    smm_chains chains = {.wave = &op->wave,
                         .batch = in->count,
                         .rows = 1,
                         .cols = 1,
                         .depth = 1,
                         .inputs = {in->a, in->b, in->c, in->index, in->scale_a, in->scale_b}};
    SMM_TRY(smm_chains_check(&chains));

    /* The results land aside, so that a copy which fails halfway leaves d whole. */
    size_t bytes = smm_chains_bytes(&chains, SOFTMMA_D);
    chains.results = malloc(bytes);
    if (!chains.results) return SMM_NO_MEMORY("register images");
    softmma_status status = smm_card_run(op->context->state, &chains);
    if (status == SOFTMMA_OK) memcpy(in->d, chains.results, bytes);
    free(chains.results);
    return status;
}

static softmma_status launch(const softmma_context *context, const softmma_launch *desc) {
    return smm_card_launch(context->state, desc);
}

const smm_backend smm_hip_backend = {.name = "hip",
                                     .open = open_card,
                                     .close = close_card,
                                     .prepare = prepare,
                                     .execute = execute,
                                     .gemm = smm_hip_gemm,
                                     .launch = launch};
