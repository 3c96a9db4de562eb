#include "../status.h"
#include "packed.h"

static softmma_status execute(const softmma_op *op, const softmma_images *images) {
    return smm_reference_backend.execute(op, images);
}

static softmma_status gemm(const smm_job *job) {
    return smm_reference_backend.gemm(job);
}

const smm_backend smm_cpu_backend = {"cpu", .execute = execute, .gemm = gemm};

const char *softmma_cpu_kernel(size_t index) {
    return index ? NULL : "reference";
}

softmma_status smm_packed_create(softmma_packed **packed, const smm_job *job) {
    (void)packed, (void)job;
    return SMM_UNSUPPORTED("this build has no kernels to pack for");
}

void smm_packed_describe(const softmma_packed *packed, softmma_gemm_desc *desc) {
    (void)packed, (void)desc;
}

softmma_status smm_packed_check(const softmma_packed *packed, const smm_job *job) {
    return smm_packed_create((softmma_packed **)&packed, job);
}

void softmma_packed_destroy(softmma_packed *packed) {
    (void)packed;
}
