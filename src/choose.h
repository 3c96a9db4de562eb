/* Choosing the instruction for a tile or a GEMM. */
#ifndef SMM_CHOOSE_H
#define SMM_CHOOSE_H

#include "backend.h"

typedef struct smm_wish {
    const char *arch, *instruction; /* the instruction may be NULL */
    softmma_format a, b;
    softmma_format accumulator; /* or 0 for f32, f64 or i32 */
    int m, n, k;                /* of a tile; each may be 0 for any */
    bool sparse; /* required, as a scale is; a named instruction may have them unasked */
    softmma_format scale;
    bool needs_layout;
    softmma_k_order k_order;
    bool pads; /* the tile may be partial, as in rocWMMA 2.x */
    int wave;
    uint32_t flags;
} smm_wish;

/* Sets the modifiers that give the instruction the wished formats. */
softmma_status smm_choose(softmma_op_desc *desc, const smm_wish *wish);

softmma_status smm_check_k_order(const smm_wave *wave, softmma_k_order order);

#endif
