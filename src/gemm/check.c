/* The matrices of a planned GEMM: their extents, their overlaps, and what indices and scales hold.
 */
#include "../cpu/packed.h"
#include "../status.h"
#include "plan.h"

static softmma_status check_side_input(const smm_region *x, softmma_format format,
                                       const smm_region *d) {
    if (!x->view->format && !x->view->data) return SOFTMMA_OK;
    if (x->view->format != format)
        return SMM_INVALID("%s must be %s, not %s", x->name, smm_format_name(format),
                           smm_format_name(x->view->format));
    SMM_TRY(smm_check_input(x));
    return smm_check_apart(d, x);
}

/* The hardware has no room for a scale's sign. */
static softmma_status check_scales(const smm_region *x, softmma_format format,
                                   const smm_region *d) {
    SMM_TRY(check_side_input(x, format, d));
    if (format != SOFTMMA_E4M3 || !x->view->data) return SOFTMMA_OK;
    for (int64_t batch = 0; batch < smm_min64(x->batch, x->view->batch_stride ? x->batch : 1);
         batch++)
        for (int64_t i = 0; i < x->rows; i++)
            for (int64_t j = 0; j < x->cols; j++) {
                smm_number scale = smm_decode(format, smm_get(x->view, batch, i, j));
                if (scale.negative && smm_is_finite(scale) && scale.magnitude)
                    return SMM_INVALID("%s is negative at row %lld, column %lld", x->name,
                                       (long long)i, (long long)j);
            }
    return SOFTMMA_OK;
}

static softmma_status check_indices(const smm_job *job) {
    const softmma_matrix *index = &job->a_index;
    if (!index->format)
        return SMM_INVALID("%s is sparse and needs a_index", job->op.instruction->name);
    int64_t cols = smm_job_a_cols(job), step = index->col_stride;
    for (int64_t batch = 0; cols && batch < (index->batch_stride ? job->batch : 1); batch++)
        for (int64_t i = 0; i < job->m; i++) {
            const uint8_t *row = smm_address(index, batch, i, 0);
            for (int64_t s = 0; s < cols; s += 2)
                if (row[s * step] >= row[(s + 1) * step] || row[(s + 1) * step] > 3)
                    return SMM_INVALID("a_index has %d and %d at row %lld, column %lld; each pair "
                                       "must rise within 0 to 3",
                                       row[s * step], row[(s + 1) * step], (long long)i,
                                       (long long)s);
        }
    return SOFTMMA_OK;
}

/* A product with no outputs reads nothing, so its pointers go unchecked. */
softmma_status smm_gemm_check(const smm_gemm_plan *plan) {
    const smm_job *job = &plan->job;
    int64_t m = job->m, n = job->n, batch = m && n ? job->batch : 0;
    int64_t a_cols = smm_job_a_cols(job), b_batch = job->packed_b ? 0 : batch;
    smm_region a = {"A", &job->a, m, a_cols, batch}, b = {"B", &job->b, job->k, n, b_batch};
    smm_region c = {"C", &job->c, m, n, batch}, d = {"D", &job->d, m, n, batch};
    SMM_TRY(smm_check_input(&a));
    SMM_TRY(smm_check_input(&b));
    SMM_TRY(smm_check_output(&d));
    SMM_TRY(smm_check_apart(&d, &a));
    SMM_TRY(smm_check_apart(&d, &b));
    if (job->accumulate || job->adds_c) {
        SMM_TRY(smm_check_input(&c));
        SMM_TRY(smm_check_apart_or_same(&d, &c));
    }
    if (job->arithmetic.scale) {
        int64_t scales = smm_job_scales(job);
        SMM_TRY(check_scales(&(smm_region){"a_scale", &job->a_scale, m, scales, batch},
                             job->arithmetic.scale, &d));
        SMM_TRY(check_scales(&(smm_region){"b_scale", &job->b_scale, scales, n, b_batch},
                             job->arithmetic.scale, &d));
    }
    if (job->packed_b) SMM_TRY(smm_packed_check(job->packed_b, job));
    if (!job->sparse) return SOFTMMA_OK;
    SMM_TRY(check_side_input(&(smm_region){"a_index", &job->a_index, m, a_cols, batch}, SOFTMMA_U8,
                             &d));
    return batch ? check_indices(job) : SOFTMMA_OK;
}

softmma_status smm_gemm_check_b(const smm_gemm_plan *plan) {
    const smm_job *job = &plan->job;
    SMM_TRY(smm_check_input(&(smm_region){"B", &job->b, job->k, job->n, 1}));
    if (!job->arithmetic.scale) return SOFTMMA_OK;
    return check_scales(&(smm_region){"b_scale", &job->b_scale, smm_job_scales(job), job->n, 1},
                        job->arithmetic.scale, &(smm_region){0});
}
