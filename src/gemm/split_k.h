/* Split-K, in front of the backends: they run the chains, and this adds them up. */
#ifndef SMM_SPLIT_K_H
#define SMM_SPLIT_K_H

#include "../job.h"

bool smm_split_is_asked(const softmma_gemm_desc *desc);

/* Checks the descriptor's split and sets the job's, which is otherwise planned. */
softmma_status smm_split_plan(smm_job *job, const softmma_gemm_desc *desc);

/* Runs a job on its context's backend, split or not. */
softmma_status smm_split_gemm(const smm_job *job);

#endif
