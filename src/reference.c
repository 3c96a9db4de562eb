/* The reference backend: every output straight from the scalar models. */
#include "parallel.h"
#include "trace.h"

enum { NANOSECONDS_PER_PRODUCT = 20, OUTPUTS_PER_TASK = 64 };

typedef struct execution {
    const smm_wave *wave;
    const softmma_images *images;
} execution;

static void execute_one(const void *argument, int64_t task, const smm_worker *worker) {
    (void)worker;
    const execution *e = argument;
    softmma_images one = smm_images_at(e->wave, e->images, task);
    smm_wave_execute(e->wave, &one);
}

static softmma_status execute(const softmma_op *op, const softmma_images *images) {
    double products = (double)images->count * smm_wave_products(&op->wave);
    return smm_parallel(
        &(smm_work){execute_one, &(execution){&op->wave, images}, images->count,
                    smm_threads_for(op->context, products * NANOSECONDS_PER_PRODUCT)});
}

typedef struct output {
    int64_t batch, i, j;
} output;

static uint64_t scale_at(const softmma_matrix *scales, int64_t batch, int64_t i, int64_t j,
                         bool inside) {
    return scales->data && inside ? smm_get(scales, batch, i, j) : SMM_SCALE_ONE;
}

/* The instruction that begins at position `first` of an output's chain. */
static uint64_t run_instruction(const smm_job *job, output at, int64_t first, uint64_t c) {
    uint64_t a[SMM_MAX_K], b[SMM_MAX_K];
    int64_t ks[SMM_MAX_K];
    for (int s = 0; s < job->arithmetic.products; s++) {
        int64_t col = job->wave->sparse ? first / 2 + s : smm_job_k(job, first + s), k = col;
        bool stored = col < smm_job_a_cols(job);
        if (job->wave->sparse)
            k = stored ? first + smm_sparse_k(s, (int)smm_get(&job->a_index, at.batch, at.i, col))
                       : job->k;
        a[s] = stored ? smm_get(&job->a, at.batch, at.i, col) : 0;
        b[s] = k < job->k ? smm_get(&job->b, at.batch, k, at.j) : 0;
        ks[s] = k;
    }
    if (!job->wave->scaled) return smm_job_dot(job, &(smm_factors){a, b}, ks, c);

    uint64_t scale_a[SMM_MAX_K / SMM_SCALE_BLOCK], scale_b[SMM_MAX_K / SMM_SCALE_BLOCK];
    for (int s = 0; s < job->arithmetic.products / SMM_SCALE_BLOCK; s++) {
        int64_t block = first / SMM_SCALE_BLOCK + s;
        bool inside = block * SMM_SCALE_BLOCK < job->k;
        scale_a[s] = scale_at(&job->a_scale, at.batch, at.i, block, inside);
        scale_b[s] = scale_at(&job->b_scale, at.batch, block, at.j, inside);
    }
    return smm_job_dot(job, &(smm_factors){a, b, scale_a, scale_b}, ks, c);
}

static uint64_t run_chain(const smm_job *job, output at, uint64_t c) {
    softmma_format wide = job->arithmetic.d, narrow = job->accumulator;
    for (int64_t first = 0; first < job->depth; first += job->wave->desc.instruction->k) {
        if (narrow != wide) c = smm_recode(wide, narrow, c, 0);
        c = run_instruction(job, at, first, c);
        if (narrow == wide) continue;
        smm_trace_rounding(job, SOFTMMA_STAGE_ROUND, "accumulator", smm_decode(wide, c), narrow);
        c = smm_recode(narrow, wide, c, 0);
    }
    return c;
}

static void multiply_run(const void *argument, int64_t task, const smm_worker *worker) {
    const smm_job *job = argument;
    int64_t runs = smm_ceil_div(job->n, OUTPUTS_PER_TASK);
    output first = {task / runs / job->m, task / runs % job->m, task % runs * OUTPUTS_PER_TASK};
    int count = (int)smm_min64(OUTPUTS_PER_TASK, job->n - first.j);
    int bytes = smm_bytes(job->accumulator);

    void *chains = worker->scratch;
    smm_job_start(job, first.batch, first.i, first.j, count, chains);
    for (int j = 0; j < count; j++) {
        output at = {first.batch, first.i, first.j + j};
        smm_store(chains, j, bytes, run_chain(job, at, smm_load(chains, j, bytes)));
    }
    smm_job_finish(job, first.batch, first.i, first.j, count, chains);
}

static softmma_status gemm(const smm_job *job) {
    job->report->kernel = smm_reference_backend.name;
    int64_t tasks = job->batch * job->m * smm_ceil_div(job->n, OUTPUTS_PER_TASK);
    int threads = smm_threads_for(job->context, smm_job_products(job) * NANOSECONDS_PER_PRODUCT);
    return smm_parallel_job(
        job, (smm_work){multiply_run, job, tasks, threads, OUTPUTS_PER_TASK * sizeof(uint64_t)});
}

const smm_backend smm_reference_backend = {"reference", .execute = execute, .gemm = gemm};
