/* Small f32 and f64 products, one or a batch, on libxsmm's kernels.
 *
 * Each function either takes the job, sets `status` and the report's kernel, and returns true; or
 * returns false and has touched no matrix. */
#ifndef SMM_XSMM_H
#define SMM_XSMM_H

#include "../job.h"

/* Takes a job only where it gives the bits of the job's own arithmetic. */
bool smm_xsmm_gemm(const smm_job *job, softmma_status *status);

/* For "native": sums in any order, and widens A and B to the accumulator's format. The job needs
 * no wave or arithmetic, and may be left transposed as a whole. */
bool smm_xsmm_native_gemm(smm_job *job, softmma_status *status);

#endif
