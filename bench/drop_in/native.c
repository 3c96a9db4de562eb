/* native, through softmma_gemm and through rocBLAS, against the library that it runs on. */
#include "drop_in.h"

#include <cblas.h>
#include <libxsmm.h>
#include <stdio.h>

#define N rocblas_operation_none

enum { LARGEST_FOR_LIBXSMM = 64, LEAST_TIMED_PRODUCTS = 1 << 26 };

/* Square products of adjacent arrays. As column-major ones they are B A. */
typedef struct product {
    softmma_gemm_desc desc;
    rocblas_handle handle;
    int size, batch;
    int calls; /* in one timing */
} product;

static bool is_double(const product *p) {
    return p->desc.a.format == SOFTMMA_F64;
}

static void on_openblas(const void *argument) {
    const product *p = argument;
    const softmma_gemm_desc *g = &p->desc;
    int n = p->size;
    for (int call = 0; call < p->calls; call++)
        if (is_double(p))
            cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, g->b.data, n,
                        g->a.data, n, 0, g->d.data, n);
        else
            cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, g->b.data, n,
                        g->a.data, n, 0, g->d.data, n);
}

/* One dispatch for each batch, as there is behind softmma_gemm. */
static void on_libxsmm(const void *argument) {
    const product *p = argument;
    const softmma_gemm_desc *g = &p->desc;
    int n = p->size, prefetch = LIBXSMM_GEMM_PREFETCH_NONE;
    int64_t bytes = n * n * (is_double(p) ? sizeof(double) : sizeof(float));
    for (int call = 0; call < p->calls; call++) {
        libxsmm_xmmfunction kernel;
        if (is_double(p))
            kernel.dmm = libxsmm_dmmdispatch(n, n, n, 0, 0, 0, 0, &(double){0}, 0, &prefetch);
        else
            kernel.smm = libxsmm_smmdispatch(n, n, n, 0, 0, 0, 0, &(float){0}, 0, &prefetch);
        require(kernel.xmm, "libxsmm has a kernel");
        for (int64_t at = 0; at < p->batch * bytes; at += bytes)
            kernel.xmm((char *)g->b.data + at, (char *)g->a.data + at, (char *)g->d.data + at);
    }
}

static void on_softmma(const void *argument) {
    const product *p = argument;
    for (int call = 0; call < p->calls; call++)
        must(softmma_gemm(NULL, &p->desc));
}

static void on_rocblas(const void *argument) {
    const product *p = argument;
    const softmma_gemm_desc *g = &p->desc;
    int n = p->size, stride = n * n;
    for (int call = 0; call < p->calls; call++)
        if (is_double(p))
            CALL(rocblas_dgemm_strided_batched(p->handle, N, N, n, n, n, &(double){1}, g->b.data, n,
                                               stride, g->a.data, n, stride, &(double){0},
                                               g->d.data, n, stride, p->batch));
        else
            CALL(rocblas_sgemm_strided_batched(p->handle, N, N, n, n, n, &(float){1}, g->b.data, n,
                                               stride, g->a.data, n, stride, &(float){0}, g->d.data,
                                               n, stride, p->batch));
}

static void check_agreement(const product *p, const timed *list, int count) {
    int64_t outputs = (int64_t)p->batch * p->size * p->size;
    size_t bytes = outputs * softmma_format_describe(p->desc.d.format)->bytes;
    list[0].run(p);
    void *expected = memcpy(allocate(bytes), p->desc.d.data, bytes);
    for (int i = 1; i < count; i++) {
        memset(p->desc.d.data, 0, bytes);
        list[i].run(p);
        require_near(&p->desc.d, expected, outputs, p->size);
    }
    free(expected);
}

static void add_product(const settings *s, softmma_format format, int size, int batch) {
    bool is_small = size <= LARGEST_FOR_LIBXSMM;
    char name[64];
    (void)snprintf(name, sizeof name, "%s, %d of %d^3, %s", softmma_format_describe(format)->name,
                   batch, size, is_small ? "libxsmm" : "OpenBLAS");
    if (!is_wanted(s, name)) return;

    const arithmetic x = {.arch = "native", .input = format, .accumulator = format};
    product p = {make_workload(&x, DATA_NORMAL, batch, size, size, size), handle_for("native"),
                 size, batch,
                 1 + (int)(LEAST_TIMED_PRODUCTS / ((int64_t)batch * size * size * size))};
    timed list[] = {{is_small ? on_libxsmm : on_openblas, &p}, {on_softmma, &p}, {on_rocblas, &p}};
    check_agreement(&p, list, 3);
    time_in_turn(list, 3, s->repeats, true);
    add_row(name, (double[]){list[0].best / p.calls * 1e6, list[1].best / list[0].best,
                             list[2].best / list[0].best});
    free_workload(&p.desc);
    CALL(rocblas_destroy_handle(p.handle));
}

void bench_native(const settings *s) {
    static const char *const columns[] = {"direct us", "softmma", "rocBLAS", NULL};
    static const int shapes[][2] = {{1024, 1}, {128, 1},  {64, 16}, {16, 4096},
                                    {16, 128}, {8, 1024}, {64, 1},  {16, 1}};
    begin_table("native", "native: time over that of the library, called directly", columns);
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        add_product(s, SOFTMMA_F32, shapes[i][0], shapes[i][1]);
        add_product(s, SOFTMMA_F64, shapes[i][0], shapes[i][1]);
    }
    end_table();
}
