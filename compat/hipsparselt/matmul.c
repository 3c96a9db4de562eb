/* The product, as softmma's sparse GEMM. */
#include "../arch.h"
#include "../stream.h"
#include "compressed.h"
#include "epilogue.h"
#include "work.h"

#include <stdlib.h>

/* Each is NULL where it is not needed. */
typedef struct buffers {
    uint8_t *places;
    char *expanded; /* native has no sparse product, so it gets the factor with its zeros */
    void *sums;
} buffers;

static softmma_matrix transposed(softmma_matrix x) {
    return (softmma_matrix){x.data, x.format, x.col_stride, x.row_stride};
}

/* softmma's own epilogue does as much for 16-bit inputs, and takes no extra pass. */
static bool needs_epilogue(const lt_plan *plan) {
    const lt_epilogue *e = &plan->epilogue;
    return plan->sparse.matrix.format == SOFTMMA_I8 || e->has_alpha_vector || e->bias ||
           e->activation != LT_NO_ACTIVATION;
}

static void expand(char *expanded, const lt_factor *x, const softmma_matrix *values,
                   const uint8_t *places) {
    int bytes = softmma_format_describe(values->format)->bytes;
    memset(expanded, 0, x->rows * x->k * bytes);
    for (int64_t i = 0; i < x->rows; i++)
        for (int64_t s = 0; s < x->k / 2; s++)
            memcpy(expanded + (i * x->k + s / 2 * 4 + *places++) * bytes,
                   (char *)values->data + (i * values->row_stride + s * values->col_stride) * bytes,
                   bytes);
}

static void set_sparse_factor(softmma_gemm_desc *desc, const lt_factor *x, const void *compressed,
                              int64_t batch, const buffers *room) {
    lt_compressed stored = lt_compressed_at(x, compressed, batch);
    lt_unpack_places(room->places, &stored);
    if (room->expanded) {
        expand(room->expanded, x, &stored.values, room->places);
        desc->a = softmma_matrix_view(room->expanded, x->matrix.format, x->k, SOFTMMA_ROW_MAJOR);
    } else {
        desc->a = stored.values;
        desc->a_index = softmma_matrix_view(room->places, SOFTMMA_U8, x->k / 2, SOFTMMA_ROW_MAJOR);
    }
}

static void set_outputs(softmma_gemm_desc *desc, const lt_plan *plan, const lt_arguments *arguments,
                        int64_t batch, void *sums) {
    if (sums) {
        bool by_rows = plan->d.order == HIPSPARSE_ORDER_ROW;
        desc->d = softmma_matrix_view(
            sums, desc->a.format == SOFTMMA_I8 ? SOFTMMA_I32 : SOFTMMA_F32,
            by_rows ? plan->d.cols : plan->d.rows, by_rows ? SOFTMMA_ROW_MAJOR : SOFTMMA_COL_MAJOR);
    } else {
        desc->alpha = *arguments->alpha;
        desc->beta = arguments->beta;
        desc->c = lt_matrix_view(&plan->c, arguments->c, batch);
        desc->d = lt_matrix_view(&plan->d, arguments->d, batch);
    }
    if (plan->a_is_sparse) return;
    desc->c = transposed(desc->c);
    desc->d = transposed(desc->d);
}

static softmma_status multiply(const char *arch, const lt_plan *plan, const lt_arguments *arguments,
                               const buffers *room) {
    softmma_gemm_desc desc = SOFTMMA_GEMM_DESC_INIT;
    desc.arch = arch;
    desc.m = plan->sparse.rows;
    desc.n = plan->dense.rows;
    desc.k = plan->dense.k;
    for (int batch = 0; batch < plan->d.batches; batch++) {
        if (batch < lt_stored_batches(&plan->sparse.matrix))
            set_sparse_factor(&desc, &plan->sparse, arguments->sparse, batch, room);
        desc.b = transposed(lt_factor_view(&plan->dense, arguments->dense, batch));
        set_outputs(&desc, plan, arguments, batch, room->sums);
        softmma_status status = softmma_gemm(NULL, &desc);
        if (status != SOFTMMA_OK) return status;
        if (room->sums) lt_finish(plan, arguments, batch, room->sums);
    }
    return SOFTMMA_OK;
}

static softmma_status allocate_and_multiply(const char *arch, const lt_plan *plan,
                                            const lt_arguments *arguments) {
    const lt_factor *x = &plan->sparse;
    bool expands = smm_is_native(arch), finishes = needs_epilogue(plan);
    buffers room = {malloc(x->rows * x->k / 2),
                    expands ? malloc(x->rows * x->k * sizeof(uint16_t)) : NULL,
                    finishes ? malloc(plan->d.rows * plan->d.cols * sizeof(float)) : NULL};
    bool has_room = room.places && (room.expanded || !expands) && (room.sums || !finishes);
    softmma_status status = has_room ? multiply(arch, plan, arguments, &room) : SOFTMMA_NO_MEMORY;
    free(room.places);
    free(room.expanded);
    free(room.sums);
    return status;
}

static void note(smm_library_work *work, const lt_plan *plan, const lt_arguments *arguments) {
    work->inputs[0] =
        smm_box_of_bytes(arguments->sparse, lt_compressed_bytes(&plan->sparse.matrix));
    work->inputs[1] = lt_box_of(&plan->dense.matrix, arguments->dense);
    if (arguments->beta != 0) work->inputs[2] = lt_box_of(&plan->c, arguments->c);
    work->outputs[0] = lt_box_of(&plan->d, arguments->d);
    softmma_hip_note_work(work);
}

static hipsparseStatus_t matmul(const hipsparseLtHandle_t *handle,
                                const hipsparseLtMatmulPlan_t *plan, const void *alpha,
                                const void *a, const void *b, const void *beta, const void *c,
                                void *d, hipStream_t *streams, int32_t stream_count,
                                smm_library_work work) {
    lt_handle h;
    lt_plan x;
    LT_REQUIRE(LT_LOAD(h, handle, LT_HANDLE) && LT_LOAD(x, plan, LT_PLAN));
    LT_REQUIRE(alpha && a && b && beta && c && d && stream_count >= 0 &&
               (streams || !stream_count));
    for (int32_t i = 0; i < stream_count; i++)
        if (!smm_compat_may_use(SMM_HIPSPARSELT, streams[i])) return HIPSPARSE_STATUS_NOT_SUPPORTED;
    lt_arguments arguments = {
        alpha, *(const float *)beta, x.a_is_sparse ? a : b, x.a_is_sparse ? b : a, c, d};
    if (!lt_is_compressed(&x.sparse, arguments.sparse)) {
        smm_compat_complain(SMM_HIPSPARSELT, "%c is not the output of hipsparseLtSpMMACompress",
                            x.a_is_sparse ? 'A' : 'B');
        return HIPSPARSE_STATUS_INVALID_VALUE;
    }
    LT_TRY(lt_translate(allocate_and_multiply(h.arch, &x, &arguments)));
    if (stream_count) work.stream = streams[0];
    note(&work, &x, &arguments);
    return HIPSPARSE_STATUS_SUCCESS;
}

hipsparseStatus_t hipsparseLtMatmul(const hipsparseLtHandle_t *handle,
                                    const hipsparseLtMatmulPlan_t *plan, const void *alpha,
                                    const void *a, const void *b, const void *beta, const void *c,
                                    void *d, void *workspace, hipStream_t *streams,
                                    int32_t stream_count) {
    (void)workspace;
    return matmul(handle, plan, alpha, a, b, beta, c, d, streams, stream_count, LT_WORK_ON(NULL));
}

/* A search times its products, and so waits for them. */
hipsparseStatus_t hipsparseLtMatmulSearch(const hipsparseLtHandle_t *handle,
                                          hipsparseLtMatmulPlan_t *plan, const void *alpha,
                                          const void *a, const void *b, const void *beta,
                                          const void *c, void *d, void *workspace,
                                          hipStream_t *streams, int32_t stream_count) {
    (void)workspace;
    smm_library_work work = LT_WORK_ON(NULL);
    work.holds_host = true;
    return matmul(handle, plan, alpha, a, b, beta, c, d, streams, stream_count, work);
}
