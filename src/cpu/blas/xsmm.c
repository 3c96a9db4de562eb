#include "src/cpu/xsmm.h"

#include "jit.h"
#include "operand.h"
#include "src/parallel.h"

#ifdef SMM_HAS_LIBXSMM
#include <immintrin.h>

enum { SMALL_PRODUCTS = 64 * 64 * 64, TASK_PRODUCTS = 1 << 19, PRODUCTS_PER_NANOSECOND = 32 };

typedef struct plan {
    const smm_job *job;
    smm_job transposed; /* if the job is */
    smm_operand a, b, d;
    smm_jit_kernel *kernel;
    bool exact;
    bool reads_c;      /* the chains start from a C that is not already in place */
    int64_t task_size; /* in products of the batch */
} plan;

/* The exact arithmetic differs from the CPU's FMAs in two ways. Its NaN is always the same
 * one, and each padded k adds +0, which turns -0 into +0. Adding -0 changes nothing. */

__attribute__((target("avx2"))) static void settle_f32(float *x, int64_t count, bool padded,
                                                       float nan) {
    float padding = padded ? 0.0F : -0.0F;
    for (int64_t j = 0; j < count; j++) {
        float sum = x[j] + padding;
        x[j] = sum != sum ? nan : sum;
    }
}

__attribute__((target("avx2"))) static void settle_f64(double *x, int64_t count, bool padded,
                                                       double nan) {
    double padding = padded ? 0.0 : -0.0;
    for (int64_t j = 0; j < count; j++) {
        double sum = x[j] + padding;
        x[j] = sum != sum ? nan : sum;
    }
}

static void settle(const plan *p, void *chains) {
    const smm_job *job = p->job;
    bool padded = job->depth > job->k, is_one_run = p->d.ld == job->n;
    int64_t runs = is_one_run ? 1 : job->m, length = is_one_run ? job->m * job->n : job->n;
    union {
        uint64_t bits;
        double f64;
        float f32;
    } nan = {job->arithmetic.nan};
    for (int64_t i = 0; i < runs; i++)
        if (job->accumulator == SOFTMMA_F64)
            settle_f64((double *)chains + i * p->d.ld, length, padded, nan.f64);
        else
            settle_f32((float *)chains + i * p->d.ld, length, padded, nan.f32);
}

/* The kernels leave the vector registers' upper halves in use, which slows SSE code. */
__attribute__((target("avx"))) static void leave_avx(void) {
    _mm256_zeroupper();
}

/* `scratch` has room for the copies of A, B and D, in that order. */
static void multiply_copies(const plan *p, int64_t batch, char *scratch) {
    const smm_job *job = p->job;
    int m = (int)job->m, n = (int)job->n, k = (int)job->k;
    smm_patch outputs = {batch, 0, 0, m, n};
    const void *a = smm_operand_fetch(&p->a, (smm_patch){batch, 0, 0, m, k}, scratch);
    const void *b =
        smm_operand_fetch(&p->b, (smm_patch){batch, 0, 0, k, n}, scratch + p->a.copy_bytes);
    void *chains = p->d.copy_bytes ? scratch + p->a.copy_bytes + p->b.copy_bytes
                                   : smm_address(&job->d, batch, 0, 0);
    if (p->reads_c) smm_patch_start(job, outputs, chains, p->d.ld);
    p->kernel(b, a, chains);
    leave_avx();
    if (p->exact) settle(p, chains);
    if (p->d.copy_bytes) smm_patch_finish(job, outputs, chains, p->d.ld);
}

/* A kernel may take only nanoseconds, so the loop keeps all that it needs in registers. */
static void multiply_in_place(const plan *p, int64_t first, int64_t end) {
    const smm_job *job = p->job;
    int64_t bytes = smm_bytes(job->accumulator), a_step = job->a.batch_stride * bytes;
    int64_t b_step = job->b.batch_stride * bytes, d_step = job->d.batch_stride * bytes;
    char *a = job->a.data, *b = job->b.data, *d = job->d.data;
    smm_jit_kernel *kernel = p->kernel;
    if (!p->reads_c && !p->exact)
        for (int64_t batch = first; batch < end; batch++)
            kernel(b + batch * b_step, a + batch * a_step, d + batch * d_step);
    else
        for (int64_t batch = first; batch < end; batch++) {
            smm_patch outputs = {batch, 0, 0, (int)job->m, (int)job->n};
            if (p->reads_c) smm_patch_start(job, outputs, d + batch * d_step, p->d.ld);
            kernel(b + batch * b_step, a + batch * a_step, d + batch * d_step);
            if (p->exact) settle(p, d + batch * d_step);
        }
    leave_avx();
}

static void run_task(const void *argument, int64_t task, const smm_worker *worker) {
    const plan *p = argument;
    int64_t first = task * p->task_size, end = smm_min64(first + p->task_size, p->job->batch);
    if (!worker->scratch)
        multiply_in_place(p, first, end);
    else
        for (int64_t batch = first; batch < end; batch++)
            multiply_copies(p, batch, worker->scratch);
}

static bool is_small(const smm_job *job) {
    return job->k > 0 && job->k <= SMM_JIT_MAX_EXTENT && job->m <= SMM_JIT_MAX_EXTENT &&
           job->n <= SMM_JIT_MAX_EXTENT && job->m * job->n * job->k <= SMALL_PRODUCTS;
}

/* Where a NaN's payload is passed on, its bits would depend on the order of an FMA's operands. */
static bool is_plain_chain(const smm_job *job) {
    const softmma_arithmetic *x = &job->arithmetic;
    return x->rule == SOFTMMA_RULE_FMA && !x->payloads && !x->saturate && !job->permuted &&
           !job->packed_b && !job->trace && job->accumulator == x->d;
}

/* False if the job is not for these kernels. */
static bool make_plan(plan *p, const smm_job *job) {
    p->exact = job->arithmetic.rule;
    if (!is_small(job) || (p->exact && !is_plain_chain(job))) return false;
    if (smm_runs_by_columns(job)) {
        p->transposed = *job;
        smm_job_transpose(&p->transposed);
        job = &p->transposed;
    }
    p->job = job;
    smm_operand_limits limits = {job->accumulator, SMM_JIT_MAX_LD, SMM_JIT_MAX_EXTENT};
    p->a = smm_operand_plan(&job->a, job->m, job->k, &limits, true);
    p->b = smm_operand_plan(&job->b, job->k, job->n, &limits, false);
    p->d = job->scales_result ? smm_operand_plan_copy(&job->d, job->m, job->n, &limits)
                              : smm_operand_plan(&job->d, job->m, job->n, &limits, false);
    p->reads_c = job->accumulate && (p->d.copy_bytes || !smm_c_is_d(job));
    p->task_size = TASK_PRODUCTS / (job->m * job->n * job->k);

    uint32_t flags = (job->accumulator == SOFTMMA_F64 ? SMM_JIT_F64 : 0) |
                     (p->a.transposed ? SMM_JIT_TRANSPOSED_A : 0) |
                     (job->accumulate ? SMM_JIT_ADDS : 0) | (p->exact ? SMM_JIT_CHAIN : 0);
    p->kernel = smm_jit_find(&(smm_jit_shape){(int)job->m, (int)job->n, (int)job->k, (int)p->a.ld,
                                              (int)p->b.ld, (int)p->d.ld, flags});
    return p->kernel;
}

static size_t copy_bytes(const plan *p) {
    return p->a.copy_bytes + p->b.copy_bytes + p->d.copy_bytes;
}

static smm_work work_of(const plan *p) {
    const smm_job *job = p->job;
    return (smm_work){
        .run = run_task,
        .argument = p,
        .tasks = smm_ceil_div(job->batch, p->task_size),
        .threads = smm_threads_for(job->context, smm_job_products(job) / PRODUCTS_PER_NANOSECOND),
        .scratch_bytes = copy_bytes(p)};
}

bool smm_xsmm_gemm(const smm_job *job, softmma_status *status) {
    plan p;
    if (!make_plan(&p, job)) return false;
    job->report->kernel = "libxsmm";

    /* Making up a team of one would take as long as the kernel. */
    if (job->batch <= p.task_size && !copy_bytes(&p) && !job->progress) {
        multiply_in_place(&p, 0, job->batch);
        *status = SOFTMMA_OK;
    } else {
        *status = smm_parallel_job(job, work_of(&p));
    }
    return true;
}

size_t smm_xsmm_workspace(const smm_job *job) {
    plan p;
    if (!make_plan(&p, job)) return 0;
    smm_work work = work_of(&p);
    return smm_work_bytes(&work);
}

#else
bool smm_xsmm_gemm(const smm_job *job, softmma_status *status) {
    (void)job, (void)status;
    return false;
}

size_t smm_xsmm_workspace(const smm_job *job) {
    (void)job;
    return 0;
}
#endif
