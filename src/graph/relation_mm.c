/* segment_mm and gather_mm, as GEMMs on blocks of outputs that share a relation. Each GEMM has one
 * thread and the blocks do not depend on the threads, so neither do the bits of "native". */
#include "../arithmetic/check.h"
#include "../gemm/plan.h"
#include "../parallel.h"
#include "../status.h"
#include "graph.h"
#include "ids.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { BLOCK_ROWS = 240, BLOCK_COLS = 512, ROWS_AHEAD = 8 };
enum { LINE_BYTES = 64, PRODUCTS_PER_NANOSECOND = 16 };

/* A message belongs to the thread that failed, so the first is carried back to the caller. */
typedef struct failure {
    atomic_int status;
    char message[256];
} failure;

typedef struct plan {
    softmma_relation_mm_desc desc;
    const softmma_context *context;
    softmma_context one_thread;
    softmma_arithmetic fma; /* if it has a rule, it stands for the architecture */
    int64_t *offsets;       /* where each relation's rows begin, and then their end */
    int64_t *rows;          /* the rows by relation; NULL if they are in that order already */
    int64_t *first_blocks;  /* as `offsets`, but counting blocks down */
    int64_t blocks_across;
    size_t gathered_bytes, gemm_bytes; /* the two parts of a thread's scratch */
    failure failure;
} plan;

static void plan_free(plan *p) {
    free(p->offsets);
    free(p->rows);
    free(p->first_blocks);
}

#define PLAN __attribute__((cleanup(plan_free))) plan

static softmma_gemm_desc product_of(const plan *p, int64_t rows, int64_t cols) {
    const softmma_relation_mm_desc *desc = &p->desc;
    softmma_gemm_desc product = SOFTMMA_GEMM_DESC_INIT;
    if (p->fma.rule)
        product.arithmetic = &p->fma;
    else
        product.arch = desc->arch;
    product.m = rows;
    product.n = cols;
    product.k = desc->k;
    product.a = desc->a;
    product.b = desc->b;
    product.d = desc->d;
    return product;
}

static softmma_status check(const plan *p) {
    const softmma_relation_mm_desc *desc = &p->desc;
    SMM_TRY(smm_check_id_bits(desc->id_bits));
    smm_region a = {"A", &desc->a, desc->m, desc->k, 1}, d = {"D", &desc->d, desc->m, desc->n, 1};
    smm_region b = {"B", &desc->b, desc->k, desc->n, desc->relations};
    SMM_TRY(smm_check_input(&a));
    SMM_TRY(smm_check_input(&b));
    SMM_TRY(smm_check_output(&d));
    SMM_TRY(smm_check_apart(&d, &a));
    SMM_TRY(smm_check_apart(&d, &b));

    softmma_gemm_desc product = product_of(p, desc->m, desc->n);
    return softmma_gemm_plan(p->context, &product, NULL);
}

/* On blocks this small, the AVX-512 kernels for a chain of FMAs outrun OpenBLAS. */
static void prefer_own_kernel(plan *p) {
    const softmma_relation_mm_desc *desc = &p->desc;
    const char *best = softmma_cpu_kernel(0);
    bool is_wide = desc->a.format == SOFTMMA_F32 || desc->a.format == SOFTMMA_F64;
    if (strcasecmp(desc->arch, "native") == 0 && is_wide && desc->b.format == desc->a.format &&
        best && strstr(best, "avx512"))
        smm_arithmetic_plain(&p->fma, desc->a.format, desc->b.format);
}

static softmma_status begin(plan *p, const softmma_context *context,
                            const softmma_relation_mm_desc *given) {
    SMM_TRY(SMM_READ(softmma_relation_mm_desc, &p->desc, given, progress));
    SMM_TRY(smm_graph_context(&p->context, context));
    p->one_thread = *p->context;
    p->one_thread.threads = 1;
    SMM_TRY(check(p));
    prefer_own_kernel(p);
    p->offsets = smm_new_ids(p->desc.relations + 1);
    p->first_blocks = smm_new_ids(p->desc.relations + 1);
    return p->offsets && p->first_blocks ? SOFTMMA_OK : SMM_NO_MEMORY("the relations");
}

/* ---- One block ---- */

static softmma_matrix starting_at(softmma_matrix x, int64_t batch, int64_t row, int64_t col) {
    if (x.data) x.data = smm_address(&x, batch, row, col);
    return x;
}

/* `row` counts the rows in the order of their relations. */
typedef struct block {
    int64_t relation, row, col, rows, cols;
} block;

static block block_of(const plan *p, int64_t task) {
    int64_t down = task / p->blocks_across, col = task % p->blocks_across * BLOCK_COLS;
    int64_t relation = smm_search(p->first_blocks, p->desc.relations, 0, down + 1) - 1;
    int64_t row = p->offsets[relation] + (down - p->first_blocks[relation]) * BLOCK_ROWS;
    return (block){relation, row, col, smm_min64(BLOCK_ROWS, p->offsets[relation + 1] - row),
                   smm_min64(BLOCK_COLS, p->desc.n - col)};
}

static size_t copy_bytes(const plan *p, const softmma_matrix *x, int64_t cols) {
    int64_t rows = smm_min64(BLOCK_ROWS, p->desc.m);
    return smm_round_up(rows * cols * smm_bytes(x->format), LINE_BYTES);
}

/* Rows that are out of order have copies of A and D in `gathered`. */
static softmma_gemm_desc product_for(const plan *p, block at, char *gathered) {
    const softmma_relation_mm_desc *desc = &p->desc;
    softmma_gemm_desc product = product_of(p, at.rows, at.cols);
    product.b = starting_at(desc->b, at.relation, 0, at.col);
    if (p->rows) {
        product.a = softmma_matrix_view(gathered, desc->a.format, desc->k, SOFTMMA_ROW_MAJOR);
        product.d = softmma_matrix_view(gathered + copy_bytes(p, &desc->a, desc->k), desc->d.format,
                                        at.cols, SOFTMMA_ROW_MAJOR);
    } else {
        product.a = starting_at(desc->a, 0, at.row, 0);
        product.d = starting_at(desc->d, 0, at.row, at.col);
    }
    return product;
}

/* Moves the listed rows of `whole` to the consecutive rows of `copy`, or back. */
static void move_rows(const softmma_matrix *whole, const softmma_matrix *copy, const int64_t *rows,
                      int64_t count, int64_t cols, bool back) {
    int bytes = smm_bytes(whole->format);
    for (int64_t i = 0; cols && i < count; i++) {
        if (i + ROWS_AHEAD < count && whole->col_stride == 1)
            smm_prefetch_row(smm_address(whole, 0, rows[i + ROWS_AHEAD], 0), cols * bytes);
        void *far = smm_address(whole, 0, rows[i], 0), *near = smm_address(copy, 0, i, 0);
        if (back)
            smm_copy(far, whole->col_stride, near, 1, bytes, cols);
        else
            smm_copy(near, 1, far, whole->col_stride, bytes, cols);
    }
}

static int is_cancelled(void *worker, double done) {
    return !smm_worker_continues(worker, done);
}

static softmma_status multiply_block(const plan *p, block at, const smm_worker *worker) {
    char *scratch = worker->scratch;
    softmma_gemm_desc product = product_for(p, at, scratch);
    product.progress = p->desc.progress ? is_cancelled : NULL;
    product.progress_user = (void *)worker;
    softmma_matrix d = starting_at(p->desc.d, 0, 0, at.col);

    if (p->rows) move_rows(&p->desc.a, &product.a, p->rows + at.row, at.rows, product.k, false);
    smm_workspace rest = {scratch + p->gathered_bytes, p->gemm_bytes};
    SMM_TRY(smm_gemm_within(&p->one_thread, &product, rest));
    if (p->rows) move_rows(&d, &product.d, p->rows + at.row, at.rows, at.cols, true);
    return SOFTMMA_OK;
}

static void run_block(const void *argument, int64_t task, const smm_worker *worker) {
    plan *p = (plan *)argument;
    if (p->failure.status != SOFTMMA_OK) return;
    int none = SOFTMMA_OK, status = multiply_block(p, block_of(p, task), worker);
    if (status != SOFTMMA_OK && atomic_compare_exchange_strong(&p->failure.status, &none, status))
        snprintf(p->failure.message, sizeof p->failure.message, "%s", softmma_last_error());
}

/* ---- All blocks ---- */

/* Measures each shape of block, so that no GEMM has to allocate once D is partly written. */
static softmma_status size_scratch(plan *p, int64_t tasks) {
    const softmma_relation_mm_desc *desc = &p->desc;
    if (p->rows)
        p->gathered_bytes = copy_bytes(p, &desc->a, desc->k) +
                            copy_bytes(p, &desc->d, smm_min64(BLOCK_COLS, desc->n));
    char *gathered = malloc(p->gathered_bytes + 1);
    if (!gathered) return SMM_NO_MEMORY("working space");

    p->gemm_bytes = LINE_BYTES;
    bool measured[BLOCK_ROWS + 1][2] = {0};
    softmma_status status = SOFTMMA_OK;
    for (int64_t task = 0; task < tasks && status == SOFTMMA_OK; task++) {
        block at = block_of(p, task);
        bool *seen = &measured[at.rows][at.cols == BLOCK_COLS];
        if (*seen) continue;
        *seen = true;
        softmma_gemm_desc product = product_for(p, at, gathered);
        smm_gemm_plan gemm;
        status = smm_gemm_make_plan(&gemm, &p->one_thread, &product);
        size_t bytes = status == SOFTMMA_OK ? smm_gemm_workspace(&gemm) : 0;
        if (bytes > p->gemm_bytes) p->gemm_bytes = bytes;
    }
    free(gathered);
    return status;
}

static softmma_status run(plan *p) {
    const softmma_relation_mm_desc *desc = &p->desc;
    if (!desc->m || !desc->n) return SOFTMMA_OK;
    for (int64_t r = 0; r < desc->relations; r++)
        p->first_blocks[r + 1] =
            p->first_blocks[r] + smm_ceil_div(p->offsets[r + 1] - p->offsets[r], BLOCK_ROWS);
    p->blocks_across = smm_ceil_div(desc->n, BLOCK_COLS);
    int64_t tasks = p->first_blocks[desc->relations] * p->blocks_across;
    SMM_TRY(size_scratch(p, tasks));

    double products = (double)desc->m * (double)desc->n * (double)desc->k;
    SMM_TRY(smm_parallel(
        &(smm_work){.run = run_block,
                    .argument = p,
                    .tasks = tasks,
                    .threads = smm_threads_for(p->context, products / PRODUCTS_PER_NANOSECOND),
                    .scratch_bytes = p->gathered_bytes + p->gemm_bytes,
                    .progress = desc->progress,
                    .progress_user = desc->progress_user}));
    softmma_status status = p->failure.status;
    return status == SOFTMMA_OK ? SOFTMMA_OK : SMM_FAIL(status, "%s", p->failure.message);
}

softmma_status softmma_segment_mm(const softmma_context *context,
                                  const softmma_relation_mm_desc *desc) {
    PLAN p = {0};
    SMM_TRY(begin(&p, context, desc));
    smm_ids lengths = {"lengths", desc->lengths, desc->id_bits / 8, desc->relations};
    SMM_TRY(smm_check_ids(&lengths, desc->m + 1));
    int64_t total = 0;
    for (int64_t r = 0; r < desc->relations && total <= desc->m; r++)
        p.offsets[r + 1] = total += smm_id(&lengths, r);
    if (total != desc->m)
        return SMM_INVALID("the lengths add up to %s than the %lld rows of A",
                           total < desc->m ? "fewer" : "more", (long long)desc->m);
    return run(&p);
}

softmma_status softmma_gather_mm(const softmma_context *context,
                                 const softmma_relation_mm_desc *desc) {
    PLAN p = {0};
    SMM_TRY(begin(&p, context, desc));
    smm_ids relations = {"relation_ids", desc->relation_ids, desc->id_bits / 8, desc->m};
    SMM_TRY(smm_check_ids(&relations, desc->relations));
    if (!(p.rows = smm_new_ids(desc->m))) return SMM_NO_MEMORY("sorting the rows");
    smm_group_ids(&relations, desc->relations, p.offsets, p.rows);
    return run(&p);
}
