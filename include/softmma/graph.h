/* The matrix operators of graph neural networks, with DGL's meanings.
 *
 * Features are f64, f32, f16 or bf16; the 16-bit formats are widened to f32, and each result is
 * rounded once. Each output takes its edges in their stored order, so no bit depends on the
 * number of threads. gspmm, gsddmm and edge_softmax are plain IEEE arithmetic.
 *
 * softmma.h's rules of ownership, aliasing, threads and failures hold. Each operator uses up to the
 * context's threads, and refuses an output that overlaps features or another output. It fails with
 * SOFTMMA_UNSUPPORTED for another format or a hip context, with SOFTMMA_NO_MEMORY, and with
 * SOFTMMA_CANCELLED, which alone may leave outputs partly written. */
#ifndef SOFTMMA_GRAPH_H
#define SOFTMMA_GRAPH_H

#include <softmma/gemm.h>

/* Directed edges from sources to destinations, which are numbered separately. Each count is at
 * most 2^40, and below 2^31 with 32-bit ids. Give either `offsets` or `destination_ids`. */
typedef struct softmma_graph_desc {
    size_t size;
    int64_t sources, destinations, edges;
    int32_t id_bits; /* 32 or 64: these arrays, and arg-max results, are int32_t or int64_t */

    /* CSR, destinations + 1 of them: destination v has the edges from offsets[v] up to
     * offsets[v + 1]. They begin at 0, never fall, and end at `edges`. */
    const void *offsets;
    const void *source_ids;      /* one for each edge, as are the next two */
    const void *edge_ids;        /* each of 0 to edges - 1 once; NULL numbers them in order */
    const void *destination_ids; /* in any order; a destination keeps its edges in this one */
} softmma_graph_desc;

typedef struct softmma_graph softmma_graph;

/* Checks and copies the arrays, at 16 bytes an edge and 8 a destination. The graph is the caller's
 * to destroy. It never changes, so threads may share it. Fails with SOFTMMA_INVALID for an id out
 * of range or malformed offsets, and with SOFTMMA_NO_MEMORY. */
SOFTMMA_API softmma_status softmma_graph_create(softmma_graph **graph,
                                                const softmma_graph_desc *desc);
SOFTMMA_API void softmma_graph_destroy(softmma_graph *graph);

/* Writes the two ends of each edge, in the order of the edges' ids, to two separate arrays of
 * `edges` ids. */
SOFTMMA_API softmma_status softmma_graph_edges(const softmma_graph *graph, void *source_ids,
                                               void *destination_ids);

/* An array in C order with no gaps. shape[0] counts nodes or edges, and the other axes, at most
 * 15 of them with 2^30 elements in all, are the features of one. Between two operands those
 * broadcast as NumPy's do. An operator's features all have one format. */
typedef struct softmma_features {
    void *data;
    softmma_format format;
    int32_t rank;
    const int64_t *shape;
} softmma_features;

/* What an edge makes of its two operands. A copy ignores the other one. */
typedef enum softmma_graph_op {
    SOFTMMA_GRAPH_COPY_LHS = 0,
    SOFTMMA_GRAPH_COPY_RHS = 1,
    SOFTMMA_GRAPH_ADD = 2,
    SOFTMMA_GRAPH_SUB = 3,
    SOFTMMA_GRAPH_MUL = 4,
    SOFTMMA_GRAPH_DIV = 5, /* lhs * (1 / rhs), as in DGL */
    SOFTMMA_GRAPH_DOT = 6  /* gsddmm only: over the last axis, which is left with length 1 */
} softmma_graph_op;

/* With no edges these give 0, 0, -infinity and +infinity. For max and min each message, and a
 * division's reciprocal, is rounded to the features' format; of equal messages the first stored
 * wins, and a NaN beats every number. */
typedef enum softmma_graph_reducer {
    SOFTMMA_GRAPH_SUM = 0,
    SOFTMMA_GRAPH_MEAN = 1,
    SOFTMMA_GRAPH_MAX = 2,
    SOFTMMA_GRAPH_MIN = 3
} softmma_graph_reducer;

/* Whose features an operand holds. */
typedef enum softmma_graph_target {
    SOFTMMA_GRAPH_SOURCE = 0,
    SOFTMMA_GRAPH_DESTINATION = 1,
    SOFTMMA_GRAPH_EDGE = 2
} softmma_graph_target;

/* out[v] reduces op(lhs[u], rhs[e]) over the edges e from any u to v. */
typedef struct softmma_gspmm_desc {
    size_t size;
    const softmma_graph *graph;
    softmma_graph_op op;
    softmma_graph_reducer reducer;
    softmma_features lhs, rhs, out;

    /* Max and min, unless NULL: the u and the e that won each element of `out`, or 0 if it has
     * no edges. */
    void *arg_source, *arg_edge;

    softmma_progress *progress; /* or NULL, here and below */
    void *progress_user;
} softmma_gspmm_desc;

/* Fails with SOFTMMA_INVALID, as do the next two, if the features' rows do not match the graph,
 * their formats differ, or their shapes do not broadcast to that of `out`. */
SOFTMMA_API softmma_status softmma_gspmm(const softmma_context *context,
                                         const softmma_gspmm_desc *desc);

/* out[e] is op(lhs, rhs), each taken from edge e or one of its ends. */
typedef struct softmma_gsddmm_desc {
    size_t size;
    const softmma_graph *graph;
    softmma_graph_op op;
    softmma_graph_target lhs_target, rhs_target;
    softmma_features lhs, rhs, out;
    softmma_progress *progress;
    void *progress_user;
} softmma_gsddmm_desc;

SOFTMMA_API softmma_status softmma_gsddmm(const softmma_context *context,
                                          const softmma_gsddmm_desc *desc);

/* For each feature, the softmax of the logits of each destination's edges. */
typedef struct softmma_edge_softmax_desc {
    size_t size;
    const softmma_graph *graph;
    softmma_features logits, out;
    softmma_progress *progress;
    void *progress_user;
} softmma_edge_softmax_desc;

SOFTMMA_API softmma_status softmma_edge_softmax(const softmma_context *context,
                                                const softmma_edge_softmax_desc *desc);

/* Each row of D (m x n) is that row of A (m x k) times the B (k x n) of its relation, as
 * softmma_gemm computes it on `arch`, which may be "native". B's batches are the relations. The
 * formats are any that softmma_gemm takes. */
typedef struct softmma_relation_mm_desc {
    size_t size;
    const char *arch;
    int64_t m, n, k, relations;
    softmma_matrix a, b, d;
    int32_t id_bits;          /* 32 or 64, for the next two */
    const void *lengths;      /* segment_mm: how many consecutive rows each relation has */
    const void *relation_ids; /* gather_mm: the relation of each row */
    softmma_progress *progress;
    void *progress_user;
} softmma_relation_mm_desc;

/* Both read all the ids before they write. They fail with SOFTMMA_INVALID if the lengths do not add
 * up to m or a relation does not exist, and with SOFTMMA_UNSUPPORTED if `arch` has no such product.
 */
SOFTMMA_API softmma_status softmma_segment_mm(const softmma_context *context,
                                              const softmma_relation_mm_desc *desc);
SOFTMMA_API softmma_status softmma_gather_mm(const softmma_context *context,
                                             const softmma_relation_mm_desc *desc);

#endif
