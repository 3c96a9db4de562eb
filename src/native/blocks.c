/* Native products of any size. Arrays that OpenBLAS can take go to it whole, and the rest a block
 * at a time. Without OpenBLAS, the exact f32 and f64 kernels multiply the blocks. */
#include "../arithmetic/check.h"
#include "../cpu/blas/operand.h"
#include "../gemm/plan.h"
#include "../parallel.h"
#include "../status.h"
#include "native.h"
#include "openblas.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

enum { BLOCK = 1024, WHOLE = 1 << 30, PRODUCTS_PER_NANOSECOND = 32, TASKS_PER_THREAD = 4 };
enum { CBLAS_ROW_MAJOR = 101, CBLAS_NO_TRANS = 111, CBLAS_TRANS = 112 };

static void (*sgemm)(int order, int trans_a, int trans_b, int m, int n, int k, float alpha,
                     const void *a, int lda, const void *b, int ldb, float beta, void *c, int ldc);
static void (*dgemm)(int order, int trans_a, int trans_b, int m, int n, int k, double alpha,
                     const void *a, int lda, const void *b, int ldb, double beta, void *c, int ldc);

static void find_gemms(void) {
    sgemm = (__typeof__(sgemm))smm_openblas_symbol("cblas_sgemm");
    dgemm = (__typeof__(dgemm))smm_openblas_symbol("cblas_dgemm");
}

static bool has_openblas(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_gemms);
    return sgemm && dgemm;
}

typedef struct plan {
    smm_job job; /* its ends only move C and D; the scalars are applied in between */
    double alpha, beta;
    smm_operand a, b, d;
    int64_t block, blocks_down, blocks_across;
    softmma_context exact;  /* for steps on the exact kernels */
    softmma_arithmetic fma; /* theirs */
    size_t exact_bytes;     /* their working space */
    bool on_openblas;
    atomic_bool *out_of_memory;
} plan;

/* d = alpha a b + beta d, on arrays laid out as the plan says. */
typedef struct step {
    int m, n, k;
    const void *a, *b;
    void *d;
    double beta;
} step;

static void step_on_openblas(const plan *p, const step *s) {
    int trans_a = p->a.transposed ? CBLAS_TRANS : CBLAS_NO_TRANS;
    int trans_b = p->b.transposed ? CBLAS_TRANS : CBLAS_NO_TRANS;
    int lda = (int)p->a.ld, ldb = (int)p->b.ld, ldd = (int)p->d.ld;
    if (p->job.accumulator == SOFTMMA_F64)
        dgemm(CBLAS_ROW_MAJOR, trans_a, trans_b, s->m, s->n, s->k, p->alpha, s->a, lda, s->b, ldb,
              s->beta, s->d, ldd);
    else
        sgemm(CBLAS_ROW_MAJOR, trans_a, trans_b, s->m, s->n, s->k, (float)p->alpha, s->a, lda, s->b,
              ldb, (float)s->beta, s->d, ldd);
}

static softmma_matrix view_of(const smm_operand *x, const void *array) {
    return softmma_matrix_view(array, x->format, x->ld,
                               x->transposed ? SOFTMMA_COL_MAJOR : SOFTMMA_ROW_MAJOR);
}

static softmma_gemm_desc exact_step(const plan *p, const step *s) {
    return (softmma_gemm_desc){.size = sizeof(softmma_gemm_desc),
                               .alpha = p->alpha,
                               .beta = s->beta,
                               .batch = 1,
                               .arithmetic = &p->fma,
                               .m = s->m,
                               .n = s->n,
                               .k = s->k,
                               .a = view_of(&p->a, s->a),
                               .b = view_of(&p->b, s->b),
                               .c = view_of(&p->d, s->d),
                               .d = view_of(&p->d, s->d)};
}

static void step_on_exact_kernels(const plan *p, const step *s, char *memory) {
    softmma_gemm_desc desc = exact_step(p, s);
    smm_workspace workspace = {memory, p->exact_bytes};
    if (smm_gemm_within(&p->exact, &desc, workspace) != SOFTMMA_OK) *p->out_of_memory = true;
}

static int block_length(const plan *p, int64_t first, int64_t extent) {
    return (int)smm_min64(p->block, extent - first);
}

/* A thread's scratch has the copies of A, B and D, and then the exact kernels' working space. */
static size_t copy_bytes(const plan *p) {
    return p->a.copy_bytes + p->b.copy_bytes + p->d.copy_bytes;
}

static char *part_of(void *scratch, size_t offset) {
    return scratch ? (char *)scratch + offset : NULL;
}

/* A task is one block of outputs. */
static void run_task(const void *argument, int64_t task, const smm_worker *worker) {
    const plan *p = argument;
    const smm_job *job = &p->job;
    int64_t batch = task / p->blocks_across / p->blocks_down;
    int64_t i = task / p->blocks_across % p->blocks_down * p->block;
    int64_t j = task % p->blocks_across * p->block;
    smm_patch outputs = {batch, i, j, block_length(p, i, job->m), block_length(p, j, job->n)};

    char *a_copy = worker->scratch, *b_copy = part_of(a_copy, p->a.copy_bytes);
    char *d_copy = part_of(b_copy, p->b.copy_bytes);
    step s = {.m = outputs.rows, .n = outputs.cols, .beta = p->beta};
    s.d = p->d.copy_bytes ? d_copy : smm_address(&job->d, batch, i, j);
    if (job->accumulate && (p->d.copy_bytes || !smm_c_is_d(job)))
        smm_patch_start(job, outputs, s.d, p->d.ld);

    /* With k = 0 there is still one step, to apply beta. */
    for (int64_t k = 0; k == 0 || k < job->k; k += p->block) {
        if (k && !smm_worker_continues(worker, (double)k / (double)job->k)) return;
        s.k = block_length(p, k, job->k);
        s.a = smm_operand_fetch(&p->a, (smm_patch){batch, i, k, s.m, s.k}, a_copy);
        s.b = smm_operand_fetch(&p->b, (smm_patch){batch, k, j, s.k, s.n}, b_copy);
        if (p->on_openblas)
            step_on_openblas(p, &s);
        else
            step_on_exact_kernels(p, &s, part_of(d_copy, p->d.copy_bytes));
        s.beta = 1;
    }
    if (p->d.copy_bytes) smm_patch_finish(job, outputs, s.d, p->d.ld);
}

/* The length of the first block along an extent, or of the last. */
static int end_length(const plan *p, int64_t extent, bool last) {
    return block_length(p, last && extent ? (extent - 1) / p->block * p->block : 0, extent);
}

/* Measures each kind of step, so that none has to allocate once D is partly written. */
static size_t measure_exact_steps(const plan *p) {
    size_t most = 0;
    for (int kind = 0; kind < 16; kind++) {
        step s = {.m = end_length(p, p->job.m, kind & 1),
                  .n = end_length(p, p->job.n, kind & 2),
                  .k = end_length(p, p->job.k, kind & 4),
                  .beta = kind & 8 ? 1 : p->beta};
        softmma_gemm_desc desc = exact_step(p, &s);
        smm_gemm_plan exact;
        if (smm_gemm_make_plan(&exact, &p->exact, &desc) != SOFTMMA_OK) continue;
        size_t bytes = smm_gemm_workspace(&exact);
        if (bytes > most) most = bytes;
    }
    return most;
}

static void make_plan(plan *p, const smm_job *given) {
    smm_job *job = &p->job;
    *job = *given;
    p->alpha = softmma_decode(job->accumulator, job->alpha);
    p->beta = job->accumulate ? 1 : softmma_decode(job->accumulator, job->beta);
    job->accumulate |= job->adds_c;
    job->scales_result = job->adds_c = false;
    if (smm_runs_by_columns(job)) smm_job_transpose(job);
    smm_arithmetic_plain(&p->fma, job->accumulator, job->accumulator);

    smm_operand_limits limits = {job->accumulator, INT32_MAX, BLOCK};
    p->a = smm_operand_plan(&job->a, job->m, job->k, &limits, true);
    p->b = smm_operand_plan(&job->b, job->k, job->n, &limits, true);
    p->d = smm_operand_plan(&job->d, job->m, job->n, &limits, false);
    p->block = copy_bytes(p) || job->progress ? BLOCK : WHOLE;
    p->blocks_down = smm_ceil_div(job->m, p->block);
    p->blocks_across = smm_ceil_div(job->n, p->block);
}

static smm_work plan_work(plan *p, const smm_job *job) {
    *p = (plan){.exact = *job->context};
    make_plan(p, job);

    /* Many tasks share the threads among them; a few give all the threads to each step. */
    int64_t tasks = job->batch * p->blocks_down * p->blocks_across;
    int team = smm_threads_for(job->context, smm_job_products(job) / PRODUCTS_PER_NANOSECOND);
    if (tasks < TASKS_PER_THREAD * team) team = 1;
    p->exact.threads = team > 1 ? 1 : smm_threads_for(job->context, INFINITY);

    p->on_openblas = has_openblas() && smm_openblas_has_room(team);
    if (!p->on_openblas) p->exact_bytes = measure_exact_steps(p);
    return (smm_work){.run = run_task,
                      .argument = p,
                      .tasks = tasks,
                      .threads = team,
                      .scratch_bytes = copy_bytes(p) + p->exact_bytes};
}

size_t smm_native_blocks_workspace(const smm_job *job) {
    plan p;
    smm_work work = plan_work(&p, job);
    return smm_work_bytes(&work);
}

softmma_status smm_native_blocks(const smm_job *job) {
    atomic_bool out_of_memory = false;
    plan p;
    smm_work work = plan_work(&p, job);
    p.out_of_memory = &out_of_memory;
    if (p.on_openblas) {
        job->report->kernel = "openblas";
        smm_openblas_limit_threads(p.exact.threads);
    }
    softmma_status status = smm_parallel_job(job, work);
    if (p.on_openblas) smm_openblas_lift_limit();
    return out_of_memory ? SMM_NO_MEMORY("working space") : status;
}
