/* What a GEMM tells its observer, besides what the rules do. */
#ifndef SMM_TRACE_H
#define SMM_TRACE_H

#include "job.h"

uint64_t smm_trace_dot(const smm_job *job, const smm_factors *factors, const int64_t *ks,
                       uint64_t c);

/* smm_dot for one instruction of a job. `ks` has the job's k of each product. */
static inline uint64_t smm_job_dot(const smm_job *job, const smm_factors *factors,
                                   const int64_t *ks, uint64_t c) {
    if (job->trace) return smm_trace_dot(job, factors, ks, c);
    return smm_dot(&job->arithmetic, factors, c, NULL);
}

/* If the job is traced, reports that `x` is rounded to `format`. */
void smm_trace_rounding(const smm_job *job, softmma_stage stage, const char *subject, smm_number x,
                        softmma_format format);

/* Reports how a traced job's `chain` became the accumulator at `scaled`, and that becomes D. */
void smm_trace_epilogue(const smm_job *job, uint64_t chain, const void *scaled);

#endif
