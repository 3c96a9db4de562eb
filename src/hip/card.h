/* One GPU, and running chains of an instruction on it. */
#ifndef SMM_HIP_CARD_H
#define SMM_HIP_CARD_H

#include "../backend.h"

typedef struct smm_card smm_card;

softmma_status smm_card_open(smm_card **card, int ordinal);
void smm_card_close(smm_card *card);
const softmma_device *smm_card_device(const smm_card *card);

/* Fails unless the card can run this instruction with these modifiers. */
softmma_status smm_card_check(const smm_card *card, const smm_wave *wave);

/* Register images in the host's memory, arranged as device/launch.h says. */
typedef struct smm_chains {
    const smm_wave *wave;
    int64_t batch, rows, cols, depth;
    const uint32_t *inputs[SMM_OPERANDS]; /* those of D are where the chains start */
    uint32_t *results;                    /* may be those of D; spoilt by a failure */
    softmma_format narrowed;              /* if set, D is rounded to this after each step */
    bool tiled;                           /* use the tiled kernel */
    softmma_progress *progress;           /* or NULL */
    void *progress_user;
    double seconds; /* gains the time that kernels take */
} smm_chains;

/* Fails if there are more images than a launch can number. Ask before the next two. */
softmma_status smm_chains_check(const smm_chains *chains);

/* Of all images of an operand; 0 if the instruction lacks it. */
size_t smm_chains_bytes(const smm_chains *chains, softmma_operand operand);

/* Holds nothing on the card when it returns, and leaves the thread's current device as it was. */
softmma_status smm_card_run(smm_card *card, smm_chains *chains);

/* Likewise. */
softmma_status smm_card_launch(const smm_card *card, const softmma_launch *launch);

/* The backend's `gemm`. */
softmma_status smm_hip_gemm(const smm_job *job);

#endif
