/* A B that was packed once, for many products. */
#ifndef SMM_PACKED_H
#define SMM_PACKED_H

#include "../backend.h"

/* `job` has its arithmetic, n, k and a checked B. */
softmma_status smm_packed_create(softmma_packed **packed, const smm_job *job);

/* Gives a descriptor the formats of the B and the scales that `packed` stands for. */
void smm_packed_describe(const softmma_packed *packed, softmma_gemm_desc *desc);

/* Whether it was packed for a job like this one. */
softmma_status smm_packed_check(const softmma_packed *packed, const smm_job *job);

/* The panels from column `col` on, for the products from `first`. */
const void *smm_packed_panels(const softmma_packed *packed, int64_t first, int64_t col);

#endif
