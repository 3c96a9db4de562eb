/* Blocks of a job's A and B, from the caller's memory into a kernel's packed forms. */
#ifndef SMM_OPERANDS_H
#define SMM_OPERANDS_H

#include "../job.h"
#include "kernel.h"

/* Rows of A or columns of B, and a stretch of their products. */
typedef struct smm_block {
    int64_t batch, start;
    int count;
    int64_t first;
    int depth;
} smm_block;

/* The products in a chain. */
static inline int64_t smm_chain_length(const smm_job *job) {
    return job->depth >> job->sparse;
}

static inline size_t smm_whole_lines(size_t bytes) {
    return (bytes + 63) / 64 * 64;
}

/* Packed B is panels of the kernel's width, this far apart. */
static inline size_t smm_panel_bytes(const smm_plan *plan, int depth) {
    return smm_whole_lines(plan->kernel->b_bytes(plan, depth));
}

/* The working space that packing blocks of up to these sizes needs. */
size_t smm_raw_bytes(const smm_plan *plan, int rows, int cols, int depth);

void smm_pack_a(const smm_plan *plan, const smm_job *job, const smm_block *block, void *packed,
                uint32_t *raw);
void smm_pack_b(const smm_plan *plan, const smm_job *job, const smm_block *block, void *packed,
                uint32_t *raw);

#endif
