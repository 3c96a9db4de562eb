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

INLINE void add_message(const workspace *w, const real *message) {
    real *restrict total = w->total;
    for (int64_t j = 0; j < w->job.out_width; j++)
        total[j] += message[j];
}

enum { NO_WINNER = -1 };

/* The first NaN wins, and nothing displaces it. */
INLINE bool beats(real message, real best, bool greater) {
    return !(greater ? message <= best : message >= best) & !isnan(best);
}

INLINE void keep_better(const workspace *w, const real *message, int64_t place, bool greater) {
    real *restrict best = w->total;
    int64_t *restrict winners = w->winners;
    if (w->job.arg_source || w->job.arg_edge)
        for (int64_t j = 0; j < w->job.out_width; j++)
            winners[j] = beats(message[j], best[j], greater) ? place : winners[j];
    for (int64_t j = 0; j < w->job.out_width; j++)
        best[j] = beats(message[j], best[j], greater) ? message[j] : best[j];
}

INLINE void write_winners(const workspace *w, int64_t v, void *to, const int64_t *ids) {
    for (int64_t j = 0, width = w->job.out_width; to && j < width; j++)
        smm_store(to, v * width + j, w->graph.id_bytes,
                  w->winners[j] == NO_WINNER ? 0 : ids[w->winners[j]]);
}

INLINE void begin_destination(const workspace *w, int64_t v) {
    softmma_graph_reducer reducer = w->job.reducer;
    real start = reducer == SOFTMMA_GRAPH_MAX   ? -INFINITY
                 : reducer == SOFTMMA_GRAPH_MIN ? INFINITY
                                                : 0;
    fill(w->total, w->job.out_width, start);
    /* The first edge wins even if its message only equals the start. */
    int64_t first = w->graph.offsets[v];
    if (w->job.arg_source || w->job.arg_edge)
        for (int64_t j = 0; j < w->job.out_width; j++)
            w->winners[j] = first < w->graph.offsets[v + 1] ? first : NO_WINNER;
}

INLINE void finish_destination(const workspace *w, int64_t v) {
    int64_t degree = w->graph.offsets[v + 1] - w->graph.offsets[v];
    if (w->job.reducer == SOFTMMA_GRAPH_MEAN && degree)
        for (int64_t j = 0; j < w->job.out_width; j++)
            w->total[j] /= (real)degree;
    write_row(w, v, w->total);
    write_winners(w, v, w->job.arg_source, w->graph.source_ids);
    write_winners(w, v, w->job.arg_edge, w->graph.edge_ids);
}

enum { LINE = 64 / sizeof(real), WIDE_STRIP = 8 * LINE, NARROW_STRIP = 2 * LINE };

/* Sums `count` features, from `first`. With a constant count, the sums stay in registers. */
INLINE void sum_strip(const workspace *w, int64_t v, int64_t first, int count) {
    bool of_sources = w->job.op == SOFTMMA_GRAPH_COPY_LHS;
    const real *strip = (const real *)(of_sources ? w->job.lhs.data : w->job.rhs.data) + first;
    const int64_t *rows = of_sources ? w->graph.source_ids : w->graph.edge_ids;
    int64_t width = w->job.out_width;
    REAL sums[WIDE_STRIP];
    for (int j = 0; j < count; j++)
        sums[j] = 0;
    FOR_EDGES (e, w, v) {
        const real *ahead =
            strip + rows[smm_min64(e.place + EDGES_AHEAD, w->graph.edges - 1)] * width;
#pragma GCC unroll 8
        for (int j = 0; j < count; j += LINE)
            __builtin_prefetch(ahead + j);
        __builtin_prefetch(ahead + count - 1);
        const real *row = strip + rows[e.place] * width;
#pragma GCC unroll 16
        for (int j = 0; j < count; j++)
            sums[j] += row[j];
    }
    for (int j = 0; j < count; j++)
        w->total[first + j] = sums[j];
}

/* The commonest gspmm: a sum or mean of rows that need no op and no widening. */
KERNEL void sum_plain_rows(const smm_graph_job *job, int64_t first, int64_t end, void *scratch) {
    workspace w = workspace_for(job, scratch);
    for (int64_t v = first; v < end; v++) {
        int64_t j = 0, width = job->out_width;
        for (; j + WIDE_STRIP <= width; j += WIDE_STRIP)
            sum_strip(&w, v, j, WIDE_STRIP);
        for (; j + NARROW_STRIP <= width; j += NARROW_STRIP)
            sum_strip(&w, v, j, NARROW_STRIP);
        if (j < width) sum_strip(&w, v, j, (int)(width % NARROW_STRIP));
        finish_destination(&w, v);
    }
}

/* Any gspmm or gsddmm. They share one loop so that message_of is compiled once. */
KERNEL void send_messages(const smm_graph_job *job, int64_t first, int64_t end, void *scratch) {
    workspace w = workspace_for(job, scratch);
    bool reduces = job->out_target == SOFTMMA_GRAPH_DESTINATION;
    bool sums = reduces && job->reducer < SOFTMMA_GRAPH_MAX;
    for (int64_t v = first; v < end; v++) {
        if (reduces) begin_destination(&w, v);
        FOR_EDGES (e, &w, v) {
            const real *message = message_of(&w, e);
            if (sums)
                add_message(&w, message);
            else if (!reduces)
                write_row(&w, w.graph.edge_ids[e.place], message);
            else if (w.job.reducer == SOFTMMA_GRAPH_MAX)
                keep_better(&w, message, e.place, true);
            else
                keep_better(&w, message, e.place, false);
        }
        if (reduces) finish_destination(&w, v);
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
