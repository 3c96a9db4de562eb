/* A checked graph, and an operator on it as the kernels get it. */
#ifndef SMM_GRAPH_H
#define SMM_GRAPH_H

#include "../matrix.h"

#include <softmma/graph.h>

/* CSR by destination. An edge's "place" is its index in source_ids and edge_ids. */
struct softmma_graph {
    int64_t sources, destinations, edges;
    int id_bytes; /* of the caller's ids */
    int64_t *offsets, *source_ids, *edge_ids;
};

/* The context that `given` stands for, unless it is a GPU's. */
softmma_status smm_graph_context(const softmma_context **context, const softmma_context *given);

/* Rows lie all over memory, so each is asked for some time before it is needed. */
static inline __attribute__((always_inline)) void smm_prefetch_row(const char *row, int64_t bytes) {
    enum { LINE = 64, MOST = 1024 };
    bytes = smm_min64(bytes, MOST);
    for (int64_t at = 0; at < bytes; at += LINE)
        __builtin_prefetch(row + at);
    __builtin_prefetch(row + bytes - 1);
}

/* An operand, as one row of elements for each node or edge. */
typedef struct smm_rows {
    const char *name;
    const char *data; /* NULL if the operator does not read it */
    softmma_graph_target target;
    int64_t width;

    /* Broadcasting: run r begins at starts[r] of the row, and goes on by `step`, 1 or 0. */
    int64_t *starts;
    int step;
} smm_rows;

typedef struct smm_graph_job {
    const softmma_graph *graph;
    softmma_graph_op op;
    softmma_graph_reducer reducer;
    softmma_format format;
    smm_rows lhs, rhs;
    int64_t runs, run_length; /* of a broadcast row; a dot product sums each run */
    char *out;
    softmma_graph_target out_target; /* `out` has a row for each of these */
    int64_t out_width;
    void *arg_source, *arg_edge;
} smm_graph_job;

/* ---- features.c ---- */

/* Checks the features against the job's graph, op, names and targets, and describes them in the
 * job. Free the job even after a failure. */
softmma_status smm_graph_job_set_features(smm_graph_job *job, const softmma_features *lhs,
                                          const softmma_features *rhs, const softmma_features *out);
void smm_graph_job_free(smm_graph_job *job);

/* ---- kernels.h ---- */

/* Does the destinations from `first` to below `end`. */
typedef void smm_graph_kernel(const smm_graph_job *job, int64_t first, int64_t end, void *scratch);

typedef struct smm_graph_kernels {
    smm_graph_kernel *send_messages, *sum_plain_rows, *edge_softmax;
} smm_graph_kernels;

/* By the format of the arithmetic. */
extern const smm_graph_kernels smm_graph_kernels_f32, smm_graph_kernels_f64;

/* The scratch is this many vectors of this many bytes, each able to hold any row. */
enum { SMM_GRAPH_VECTORS = 6 };

static inline int64_t smm_graph_vector_bytes(const smm_graph_job *job) {
    int64_t widest = job->lhs.width > job->rhs.width ? job->lhs.width : job->rhs.width;
    return smm_round_up(8 * (widest > job->out_width ? widest : job->out_width), 64);
}

#endif
