/* segment_mm and gather_mm, as GEMMs on blocks of rows that share a relation. The blocks do not
 * depend on the threads, and so neither do the bits of "native". */
#include "../parallel.h"
#include "../status.h"
#include "ids.h"

#include <softmma/graph.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { BLOCK_ROWS = 240, LINE_BYTES = 64, PRODUCTS_PER_NANOSECOND = 16 };

/* A message belongs to the thread that failed, so the first is carried back to the caller. */
typedef struct failure {
    atomic_int status;
    char message[256];
} failure;

typedef struct plan {
    softmma_relation_mm_desc desc;
    const softmma_context *context;
    int64_t *offsets;      /* where each relation's rows begin, and then their end */
    int64_t *rows;         /* the rows by relation; NULL if they are in that order already */
    int64_t *first_blocks; /* as `offsets`, but counting blocks */
    failure failure;
} plan;

static void plan_free(plan *p) {
    free(p->offsets);
    free(p->rows);
    free(p->first_blocks);
}

#define PLAN __attribute__((cleanup(plan_free))) plan

static softmma_gemm_desc product_of(const softmma_relation_mm_desc *desc, int64_t rows) {
    softmma_gemm_desc product = SOFTMMA_GEMM_DESC_INIT;
    product.arch = desc->arch;
    product.m = rows;
    product.n = desc->n;
    product.k = desc->k;
    product.a = desc->a;
    product.b = desc->b;
    product.d = desc->d;
    return product;
}

static softmma_status check(const softmma_context *context, const softmma_relation_mm_desc *desc) {
    SMM_TRY(smm_check_id_bits(desc->id_bits));
    smm_region a = {"A", &desc->a, desc->m, desc->k, 1}, d = {"D", &desc->d, desc->m, desc->n, 1};
    smm_region b = {"B", &desc->b, desc->k, desc->n, desc->relations};
    SMM_TRY(smm_check_input(&a));
    SMM_TRY(smm_check_input(&b));
    SMM_TRY(smm_check_output(&d));
    SMM_TRY(smm_check_apart(&d, &a));
    SMM_TRY(smm_check_apart(&d, &b));

    /* A product of no rows checks the architecture and the formats. */
    softmma_gemm_desc empty = product_of(desc, 0);
    return softmma_gemm(context, &empty);
}

static softmma_status begin(plan *p, const softmma_context *context,
                            const softmma_relation_mm_desc *given) {
    p->context = smm_context_or_default(context);
    SMM_TRY(SMM_READ(softmma_relation_mm_desc, &p->desc, given, progress));
    SMM_TRY(check(p->context, &p->desc));
    p->offsets = smm_new_ids(p->desc.relations + 1);
    p->first_blocks = smm_new_ids(p->desc.relations + 1);
    return p->offsets && p->first_blocks ? SOFTMMA_OK : SMM_NO_MEMORY("the relations");
}

static softmma_matrix from_row(softmma_matrix x, int64_t batch, int64_t row) {
    if (x.data) x.data = smm_address(&x, batch, row, 0);
    return x;
}

static size_t block_bytes(const softmma_matrix *x, int64_t cols) {
    return smm_round_up(BLOCK_ROWS * cols * smm_bytes(x->format), LINE_BYTES);
}

static void copy_row(const softmma_matrix *to, int64_t to_row, const softmma_matrix *from,
                     int64_t from_row, int64_t cols) {
    smm_copy(smm_address(to, 0, to_row, 0), to->col_stride, smm_address(from, 0, from_row, 0),
             from->col_stride, smm_bytes(to->format), cols);
}

static softmma_status multiply_gathered(const plan *p, softmma_gemm_desc *product,
                                        const int64_t *rows, char *scratch) {
    const softmma_relation_mm_desc *desc = &p->desc;
    product->a = softmma_matrix_view(scratch, desc->a.format, desc->k, SOFTMMA_ROW_MAJOR);
    product->d = softmma_matrix_view(scratch + block_bytes(&desc->a, desc->k), desc->d.format,
                                     desc->n, SOFTMMA_ROW_MAJOR);
    for (int64_t i = 0; desc->k && i < product->m; i++)
        copy_row(&product->a, i, &desc->a, rows[i], desc->k);
    SMM_TRY(softmma_gemm(p->context, product));
    for (int64_t i = 0; i < product->m; i++)
        copy_row(&desc->d, rows[i], &product->d, i, desc->n);
    return SOFTMMA_OK;
}

static int is_cancelled(void *worker, double done) {
    return !smm_worker_continues(worker, done);
}

static softmma_status multiply_block(const plan *p, int64_t block, const smm_worker *worker) {
    int64_t relation = smm_search(p->first_blocks, p->desc.relations, 0, block + 1) - 1;
    int64_t first = p->offsets[relation] + (block - p->first_blocks[relation]) * BLOCK_ROWS;
    softmma_gemm_desc product =
        product_of(&p->desc, smm_min64(BLOCK_ROWS, p->offsets[relation + 1] - first));
    product.b = from_row(product.b, relation, 0);
    product.progress = p->desc.progress ? is_cancelled : NULL;
    product.progress_user = (void *)worker;
    if (p->rows) return multiply_gathered(p, &product, p->rows + first, worker->scratch);
    product.a = from_row(product.a, 0, first);
    product.d = from_row(product.d, 0, first);
    return softmma_gemm(p->context, &product);
}

static void run_block(const void *argument, int64_t block, const smm_worker *worker) {
    plan *p = (plan *)argument;
    if (p->failure.status != SOFTMMA_OK) return;
    int none = SOFTMMA_OK, status = multiply_block(p, block, worker);
    if (status != SOFTMMA_OK && atomic_compare_exchange_strong(&p->failure.status, &none, status))
        snprintf(p->failure.message, sizeof p->failure.message, "%s", softmma_last_error());
}

static softmma_status run(plan *p) {
    const softmma_relation_mm_desc *desc = &p->desc;
    if (!desc->m || !desc->n) return SOFTMMA_OK;
    for (int64_t r = 0; r < desc->relations; r++)
        p->first_blocks[r + 1] =
            p->first_blocks[r] + smm_ceil_div(p->offsets[r + 1] - p->offsets[r], BLOCK_ROWS);

    double products = (double)desc->m * (double)desc->n * (double)desc->k;
    size_t gathered = block_bytes(&desc->a, desc->k) + block_bytes(&desc->d, desc->n);
    SMM_TRY(smm_parallel(
        &(smm_work){.run = run_block,
                    .argument = p,
                    .tasks = p->first_blocks[desc->relations],
                    .threads = smm_threads_for(p->context, products / PRODUCTS_PER_NANOSECOND),
                    .scratch_bytes = p->rows ? gathered : 0,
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
