/* hipSPARSELt's product against rocBLAS's dense one of the same pruned matrix, as on gfx942. */
#include "drop_in.h"

#include <hipsparselt/hipsparselt.h>
#include <math.h>
#include <stdlib.h>

#define N rocblas_operation_none

static const struct row {
    const char *name;
    softmma_format format;
    hipDataType type;
    rocblas_datatype input, output;
    bool has_epilogue;
} rows[] = {
    {"sparse f16", SOFTMMA_F16, HIP_R_16F, rocblas_datatype_f16_r, rocblas_datatype_f16_r},
    {"sparse f16, bias and ReLU", SOFTMMA_F16, HIP_R_16F, rocblas_datatype_f16_r,
     rocblas_datatype_f16_r, true},
    {"sparse bf16", SOFTMMA_BF16, HIP_R_16BF, rocblas_datatype_bf16_r, rocblas_datatype_bf16_r},
    {"sparse i8", SOFTMMA_I8, HIP_R_8I, rocblas_datatype_i8_r, rocblas_datatype_i32_r},
};

/* Square, column-major matrices. */
typedef struct product {
    const struct row *row;
    int size;
    softmma_gemm_desc arrays; /* its D is the dense product's */
    void *compressed, *bias, *d;
    float alpha;
    rocblas_handle dense;
    hipsparseLtHandle_t handle;
    hipsparseLtMatmulPlan_t plan;
} product;

static bool is_integer(const product *p) {
    return p->row->format == SOFTMMA_I8;
}

static void set_epilogue(product *p, hipsparseLtMatmulDescriptor_t *matmul) {
    CALL(hipsparseLtMatmulDescSetAttribute(&p->handle, matmul, HIPSPARSELT_MATMUL_BIAS_POINTER,
                                           &p->bias, sizeof p->bias));
    CALL(hipsparseLtMatmulDescSetAttribute(&p->handle, matmul, HIPSPARSELT_MATMUL_ACTIVATION_RELU,
                                           &(int){1}, sizeof(int)));
}

static void plan_and_compress(product *p) {
    int n = p->size;
    hipsparseLtMatDescriptor_t sparse, dense;
    hipsparseLtMatmulDescriptor_t matmul;
    hipsparseLtMatmulAlgSelection_t selection;
    CALL(hipsparseLtInit(&p->handle));
    CALL(hipsparseLtStructuredDescriptorInit(&p->handle, &sparse, n, n, n, 16, p->row->type,
                                             HIPSPARSE_ORDER_COL, HIPSPARSELT_SPARSITY_50_PERCENT));
    CALL(hipsparseLtDenseDescriptorInit(&p->handle, &dense, n, n, n, 16, p->row->type,
                                        HIPSPARSE_ORDER_COL));
    CALL(hipsparseLtMatmulDescriptorInit(&p->handle, &matmul, 0, 0, &sparse, &dense, &dense, &dense,
                                         is_integer(p) ? HIPSPARSELT_COMPUTE_32I
                                                       : HIPSPARSELT_COMPUTE_32F));
    if (p->row->has_epilogue) set_epilogue(p, &matmul);
    CALL(hipsparseLtMatmulAlgSelectionInit(&p->handle, &selection, &matmul,
                                           HIPSPARSELT_MATMUL_ALG_DEFAULT));
    CALL(hipsparseLtMatmulPlanInit(&p->handle, &p->plan, &matmul, &selection));
    void *a = p->arrays.a.data;
    CALL(hipsparseLtSpMMAPrune(&p->handle, &matmul, a, a, HIPSPARSELT_PRUNE_SPMMA_STRIP, NULL));
    CALL(hipsparseLtSpMMACompress(&p->handle, &p->plan, a, p->compressed, NULL, NULL));
}

static void run_sparse(const void *argument) {
    const product *p = argument;
    CALL(hipsparseLtMatmul(&p->handle, &p->plan, &p->alpha, p->compressed, p->arrays.b.data,
                           &(float){0}, p->d, p->d, NULL, NULL, 0));
}

static void run_dense(const void *argument) {
    const product *p = argument;
    const softmma_gemm_desc *g = &p->arrays;
    int n = p->size;
    rocblas_datatype input = p->row->input, output = p->row->output;
    const void *one = is_integer(p) ? (void *)&(int){1} : &(float){1};
    CALL(rocblas_gemm_ex(p->dense, N, N, n, n, n, one, g->a.data, input, n, g->b.data, input, n,
                         &(int){0}, NULL, output, n, g->d.data, output, n,
                         is_integer(p) ? output : rocblas_datatype_f32_r,
                         rocblas_gemm_algo_standard, 0, 0));
}

/* Applies to the dense result what only the sparse product does. */
static void check_agreement(const product *p) {
    run_dense(p);
    run_sparse(p);
    int64_t count = (int64_t)p->size * p->size;
    const int32_t *sums = p->arrays.d.data;
    int16_t *halves = p->arrays.d.data;
    for (int64_t i = 0; i < count; i++)
        if (is_integer(p))
            require(((int8_t *)p->d)[i] == fmax(-128, fmin(127, rint(sums[i] * (double)p->alpha))),
                    "the two results agree");
        else if (p->row->has_epilogue && halves[i] < 0)
            halves[i] = 0;
    if (!is_integer(p)) require_near(&p->arrays.d, p->d, count, p->size);
}

static void add_product(const settings *s, const struct row *row) {
    int n = (int)s->size;
    size_t bytes = sizeof(uint16_t) * n * n;
    product p = {row, n, .compressed = allocate(bytes), allocate(bytes), allocate(bytes)};
    arithmetic x = {.input = row->format,
                    .accumulator = is_integer(&p) ? SOFTMMA_I32 : row->format};
    p.arrays = make_workload(&x, DATA_NORMAL, 1, n, n, n);
    p.alpha = is_integer(&p) ? 0x1p-12F : 1;
    p.dense = handle_for("gfx942");
    plan_and_compress(&p);
    check_agreement(&p);

    timed list[] = {{run_dense, &p}, {run_sparse, &p}};
    time_in_turn(list, 2, s->repeats, true);
    add_row(row->name,
            (double[]){list[0].best * 1e3, list[1].best * 1e3, list[0].best / list[1].best});
    free_workload(&p.arrays);
    free(p.compressed);
    free(p.bias);
    free(p.d);
    CALL(rocblas_destroy_handle(p.dense));
}

void bench_sparse(const settings *s) {
    static const char *const columns[] = {"dense ms", "sparse ms", "speed-up", NULL};
    begin_table("sparse", "hipSPARSELt against rocBLAS, as gfx942", columns);
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        if (is_wanted(s, rows[i].name)) add_product(s, &rows[i]);
    end_table();
}
