/* Small f32 and f64 products, one or a batch, on libxsmm's kernels. */
#ifndef SMM_XSMM_H
#define SMM_XSMM_H

#include "../job.h"

/* Either takes the job, sets `status` and the report's kernel, and returns true; or returns false
 * and has touched no matrix. A job with an arithmetic is taken only where that gives its bits. One
 * without is summed in any order, with A and B widened to the accumulator's format. */
bool smm_xsmm_gemm(const smm_job *job, softmma_status *status);

/* 0 for a job that it would not take. */
size_t smm_xsmm_workspace(const smm_job *job);

#endif
