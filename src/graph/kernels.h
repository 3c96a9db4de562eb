/* The kernels of gspmm, gsddmm and edge_softmax. A file that includes this names the type of the
 * arithmetic in REAL, its format in REAL_FORMAT and its exponential in REAL_EXP. */
#ifndef SMM_GRAPH_KERNELS_H
#define SMM_GRAPH_KERNELS_H

#include "messages.h"

#include <math.h>

/* The loader picks the widest of these that the CPU has. */
#if defined __x86_64__ && defined __GLIBC__
#define KERNEL static __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define KERNEL static
#endif

#define FOR_EDGES(e, w, v)                                                                         \
    for (edge e = {v, (w)->graph.offsets[v]}; (e).place < (w)->graph.offsets[(v) + 1]; (e).place++)

INLINE void fill(real *x, int64_t count, real value) {
    for (int64_t j = 0; j < count; j++)
        x[j] = value;
}

INLINE void sum_messages(const workspace *w, int64_t v) {
    int64_t width = w->job.out_width;
    real *restrict total = w->total;
    fill(total, width, 0);
    FOR_EDGES (e, w, v) {
        const real *message = message_of(w, e);
        for (int64_t j = 0; j < width; j++)
            total[j] += message[j];
    }
    int64_t degree = w->graph.offsets[v + 1] - w->graph.offsets[v];
    if (w->job.reducer == SOFTMMA_GRAPH_MEAN && degree)
        for (int64_t j = 0; j < width; j++)
            total[j] /= (real)degree;
}

enum { NO_WINNER = -1 };

INLINE void keep_better(const workspace *w, const real *message, int64_t place, bool greater) {
    real *restrict best = w->total;
    int64_t *restrict winners = w->winners;
    if (w->job.arg_source || w->job.arg_edge)
        for (int64_t j = 0; j < w->job.out_width; j++)
            winners[j] =
                (greater ? message[j] > best[j] : message[j] < best[j]) ? place : winners[j];
    for (int64_t j = 0; j < w->job.out_width; j++)
        best[j] = (greater ? message[j] > best[j] : message[j] < best[j]) ? message[j] : best[j];
}

INLINE void write_winners(const workspace *w, int64_t v, void *to, const int64_t *ids) {
    for (int64_t j = 0, width = w->job.out_width; to && j < width; j++)
        smm_store(to, v * width + j, w->graph.id_bytes,
                  w->winners[j] == NO_WINNER ? 0 : ids[w->winners[j]]);
}

INLINE void compare_messages(const workspace *w, int64_t v) {
    bool greater = w->job.reducer == SOFTMMA_GRAPH_MAX;
    fill(w->total, w->job.out_width, greater ? -INFINITY : INFINITY);
    for (int64_t j = 0; j < w->job.out_width; j++)
        w->winners[j] = NO_WINNER;
    FOR_EDGES (e, w, v) {
        const real *message = message_of(w, e);
        if (greater)
            keep_better(w, message, e.place, true);
        else
            keep_better(w, message, e.place, false);
    }
    write_winners(w, v, w->job.arg_source, w->graph.source_ids);
    write_winners(w, v, w->job.arg_edge, w->graph.edge_ids);
}

KERNEL void gspmm(const smm_graph_job *job, int64_t first, int64_t end, void *scratch) {
    workspace w = workspace_for(job, scratch);
    for (int64_t v = first; v < end; v++) {
        if (job->reducer < SOFTMMA_GRAPH_MAX)
            sum_messages(&w, v);
        else
            compare_messages(&w, v);
        write_row(&w, v, w.total);
    }
}

KERNEL void gsddmm(const smm_graph_job *job, int64_t first, int64_t end, void *scratch) {
    workspace w = workspace_for(job, scratch);
    for (int64_t v = first; v < end; v++)
        FOR_EDGES (e, &w, v) {
            write_row(&w, w.graph.edge_ids[e.place], message_of(&w, e));
        }
}

/* The exponentials are computed twice, because a 16-bit `out` could not keep them unrounded. */
INLINE void softmax_of(const workspace *w, int64_t v) {
    int64_t width = w->job.out_width;
    real *largest = w->rhs;
    fill(largest, width, -INFINITY);
    fill(w->total, width, 0);
    FOR_EDGES (e, w, v) {
        const real *logits = read_row(w, &w->job.lhs, e, w->lhs);
        for (int64_t j = 0; j < width; j++)
            largest[j] = logits[j] > largest[j] ? logits[j] : largest[j];
    }
    FOR_EDGES (e, w, v) {
        const real *logits = read_row(w, &w->job.lhs, e, w->lhs);
        for (int64_t j = 0; j < width; j++)
            w->total[j] += REAL_EXP(logits[j] - largest[j]);
    }
    FOR_EDGES (e, w, v) {
        const real *logits = read_row(w, &w->job.lhs, e, w->lhs);
        for (int64_t j = 0; j < width; j++)
            w->message[j] = REAL_EXP(logits[j] - largest[j]) / w->total[j];
        write_row(w, w->graph.edge_ids[e.place], w->message);
    }
}

static void edge_softmax(const smm_graph_job *job, int64_t first, int64_t end, void *scratch) {
    workspace w = workspace_for(job, scratch);
    for (int64_t v = first; v < end; v++)
        softmax_of(&w, v);
}

#endif
