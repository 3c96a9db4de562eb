#include "native.h"

#include "../status.h"

softmma_status smm_native_gemm(const softmma_context *context, const softmma_gemm_desc *desc,
                               softmma_gemm_report *report) {
    (void)context, (void)desc, (void)report;
    return SMM_UNSUPPORTED("this build has no BLAS for the native architecture");
}
