#include "native.h"

#include "../status.h"
#include "xsmm.h"

static const char *option_of_exact_products(const softmma_gemm_desc *desc) {
    if (desc->instruction) return "instruction";
    if (desc->k_order || desc->tile_m || desc->tile_k) return "k order or tile";
    if (desc->a_index.format || desc->a_index.data) return "sparse A";
    if (desc->a_scale.format || desc->a_scale.data || desc->b_scale.format || desc->b_scale.data)
        return "scales";
    if (desc->packed_b) return "packed B";
    if (desc->flags & ~SOFTMMA_ACCUMULATE) return "flag but SOFTMMA_ACCUMULATE";
    return NULL;
}

static softmma_status fail_for_formats(const softmma_gemm_desc *desc) {
    return SMM_UNSUPPORTED("native has no product of %s and %s%s%s",
                           smm_format_name(desc->a.format), smm_format_name(desc->b.format),
                           desc->accumulator ? " into " : "",
                           desc->accumulator ? smm_format_name(desc->accumulator) : "");
}

/* Integer sums are the same in any order, and the exact kernels are faster than widening to f32.
 * gfx1201 has an instruction for every mixture of signs. */
static softmma_status multiply_integers(const softmma_context *context,
                                        const softmma_gemm_desc *desc,
                                        softmma_gemm_report *report) {
    softmma_gemm_desc exact = *desc;
    exact.size = sizeof exact;
    exact.arch = "gfx1201";
    exact.report = NULL;
    const softmma_instruction *instruction;
    if (softmma_gemm_instruction(&exact, &instruction) != SOFTMMA_OK) return fail_for_formats(desc);
    report->kernel = "softmma";
    return softmma_gemm(context, &exact);
}

static softmma_status choose_accumulator(smm_job *job, const softmma_gemm_desc *desc) {
    bool needs_f64 = desc->a.format == SOFTMMA_F64 || desc->b.format == SOFTMMA_F64;
    softmma_format least = needs_f64 ? SOFTMMA_F64 : SOFTMMA_F32;
    job->accumulator = desc->accumulator ? desc->accumulator : least;
    if (job->accumulator == least || job->accumulator == SOFTMMA_F64) return SOFTMMA_OK;
    return fail_for_formats(desc);
}

/* The bits of a scalar as f32 or f64. The floating-point environment is the default one. */
static uint64_t scalar_bits(softmma_format format, double value) {
    float single = (float)value;
    return smm_load(format == SOFTMMA_F64 ? (void *)&value : &single, 0, smm_bytes(format));
}

static softmma_status set_scalars(smm_job *job, const softmma_gemm_desc *desc) {
    bool scales = desc->alpha != 1 || (desc->beta != 0 && desc->beta != 1);
    if (scales && desc->flags & SOFTMMA_ACCUMULATE)
        return SMM_INVALID("SOFTMMA_ACCUMULATE leaves no place for alpha or beta");
    job->alpha = scalar_bits(job->accumulator, desc->alpha);
    job->beta = scalar_bits(job->accumulator, desc->beta);
    job->scales_result = scales;
    job->adds_c = scales && !smm_is_zero(smm_decode(job->accumulator, job->beta));
    job->accumulate = !scales && (desc->beta == 1 || desc->flags & SOFTMMA_ACCUMULATE);
    return SOFTMMA_OK;
}

softmma_status smm_native_check_options(const softmma_context *context,
                                        const softmma_gemm_desc *desc) {
    if (context->backend != &smm_cpu_backend)
        return SMM_UNSUPPORTED("native runs on the cpu backend, not on %s", context->backend->name);
    const char *option = option_of_exact_products(desc);
    return option ? SMM_UNSUPPORTED("native takes no %s", option) : SOFTMMA_OK;
}

softmma_status smm_native_gemm(const softmma_context *context, const softmma_gemm_desc *desc,
                               softmma_gemm_report *report) {
    if (!smm_is_floating(desc->a.format) || !smm_is_floating(desc->b.format))
        return multiply_integers(context, desc, report);

    smm_job job = {.context = context,
                   .m = desc->m,
                   .n = desc->n,
                   .k = desc->k,
                   .depth = desc->k,
                   .batch = desc->batch,
                   .a = desc->a,
                   .b = desc->b,
                   .c = desc->c,
                   .d = desc->d,
                   .progress = desc->progress,
                   .progress_user = desc->progress_user,
                   .report = report};
    SMM_TRY(choose_accumulator(&job, desc));
    SMM_TRY(set_scalars(&job, desc));
    report->kernel = "softmma";
    if (!job.m || !job.n || !job.batch) return SOFTMMA_OK;

    softmma_status status;
    return smm_xsmm_native_gemm(&job, &status) ? status : smm_native_blocks(&job);
}
