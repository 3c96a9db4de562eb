/* The pseudo-architecture "native": BLAS speed, and no promise about the low bits. */
#ifndef SMM_NATIVE_H
#define SMM_NATIVE_H

#include "../backend.h"

softmma_status smm_native_check_options(const softmma_context *context,
                                        const softmma_gemm_desc *desc);

/* The descriptor's sizes, matrices and options have been checked, but not its formats. */
softmma_status smm_native_gemm(const softmma_context *context, const softmma_gemm_desc *desc,
                               softmma_gemm_report *report);

/* For a job with an f32 or f64 accumulator that holds every value of A and B, and no wave. */
softmma_status smm_native_blocks(const smm_job *job);

#endif
