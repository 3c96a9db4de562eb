/* An edge's message: reading its operands and applying the op, in the type REAL. Every loop runs
 * across features, so vectorising it changes no result. */
#ifndef SMM_MESSAGES_H
#define SMM_MESSAGES_H

#include "graph.h"

#define INLINE static inline __attribute__((always_inline))

/* The caller's features need no alignment. */
typedef REAL real __attribute__((aligned(1)));

/* A job with one thread's vectors. It is a local copy, so that no store can seem to change it. */
typedef struct workspace {
    smm_graph_job job;
    softmma_graph graph;
    int bytes; /* of a feature */
    real *lhs, *rhs, *message, *total;
    void *narrowed;
    int64_t *winners;
} workspace;

INLINE workspace workspace_for(const smm_graph_job *job, char *scratch) {
    void *vectors[SMM_GRAPH_VECTORS];
    for (int i = 0; i < SMM_GRAPH_VECTORS; i++)
        vectors[i] = scratch + i * smm_graph_vector_bytes(job);
    return (workspace){*job,       *job->graph, smm_bytes(job->format),
                       vectors[0], vectors[1],  vectors[2],
                       vectors[3], vectors[4],  vectors[5]};
}

/* ---- 16-bit features ---- */

INLINE bool is_narrow(const workspace *w) {
    return REAL_FORMAT == SOFTMMA_F32 && w->job.format != REAL_FORMAT;
}

INLINE float float_of(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Unlike smm_convert it has no branch, even for the subnormals that gradients are full of. */
INLINE float widen_f16(uint32_t x) {
    enum { REBIAS = (127 - 15) << 23, LEAST_NORMAL = 0x400, INFINITE = 0x7c00 };
    int32_t code = (int32_t)(x & 0x7fff);
    float normal = float_of((code << 13) + (code < INFINITE ? REBIAS : 2 * REBIAS));
    float magnitude = code < LEAST_NORMAL ? (float)code * 0x1p-24F : normal;
    return x & 0x8000 ? -magnitude : magnitude;
}

INLINE void widen(const workspace *w, real *restrict to, const void *restrict from, int64_t count) {
    typedef uint16_t half __attribute__((aligned(1)));
    const half *halves = from;
    if (w->job.format == SOFTMMA_F16)
        for (int64_t j = 0; j < count; j++)
            to[j] = widen_f16(halves[j]);
    else
        for (int64_t j = 0; j < count; j++)
            to[j] = float_of((uint32_t)halves[j] << 16);
}

/* For max and min, whose winner must be the one among values of the features' own format. */
INLINE void round_if_compared(const workspace *w, real *x, int64_t count) {
    if (!is_narrow(w) || w->job.reducer < SOFTMMA_GRAPH_MAX) return;
    smm_convert(w->narrowed, w->job.format, x, REAL_FORMAT, count, 0);
    widen(w, x, w->narrowed, count);
}

/* ---- Rows ---- */

typedef struct edge {
    int64_t destination, place;
} edge;

INLINE const char *address_of(const workspace *w, const smm_rows *x, edge e) {
    int64_t row = x->target == SOFTMMA_GRAPH_SOURCE ? w->graph.source_ids[e.place]
                  : x->target == SOFTMMA_GRAPH_EDGE ? w->graph.edge_ids[e.place]
                                                    : e.destination;
    return x->data + row * x->width * w->bytes;
}

enum { EDGES_AHEAD = 16 };

INLINE void prefetch_ahead(const workspace *w, const smm_rows *x, edge e) {
    e.place += EDGES_AHEAD;
    if (e.place < w->graph.edges && x->target != SOFTMMA_GRAPH_DESTINATION)
        smm_prefetch_row(address_of(w, x, e), x->width * w->bytes);
}

/* An operand's row, in place or else widened into `buffer`. */
INLINE const real *read_row(const workspace *w, const smm_rows *x, edge e, real *buffer) {
    prefetch_ahead(w, x, e);
    const void *row = address_of(w, x, e);
    if (!is_narrow(w)) return row;
    widen(w, buffer, row, x->width);
    return buffer;
}

INLINE void write_row(const workspace *w, int64_t row, const real *values) {
    int64_t width = w->job.out_width;
    char *to = w->job.out + row * width * w->bytes;
    if (is_narrow(w))
        smm_convert(to, w->job.format, values, REAL_FORMAT, width, 0);
    else
        memcpy(to, values, width * sizeof(real));
}

/* ---- Ops ---- */

INLINE real apply(softmma_graph_op op, real x, real y) {
    return op == SOFTMMA_GRAPH_ADD ? x + y : op == SOFTMMA_GRAPH_SUB ? x - y : x * y;
}

INLINE void apply_to_runs(const workspace *w, softmma_graph_op op, const real *lhs,
                          const real *rhs) {
    const smm_graph_job *job = &w->job;
    for (int64_t run = 0, length = job->run_length; run < job->runs; run++) {
        const real *x = lhs + job->lhs.starts[run], *y = rhs + job->rhs.starts[run];
        real *restrict to = w->message + run * length;
        real first_x = *x, first_y = *y;
        if (!job->rhs.step)
            for (int64_t j = 0; j < length; j++)
                to[j] = apply(op, x[j], first_y);
        else if (!job->lhs.step)
            for (int64_t j = 0; j < length; j++)
                to[j] = apply(op, first_x, y[j]);
        else
            for (int64_t j = 0; j < length; j++)
                to[j] = apply(op, x[j], y[j]);
    }
}

/* Whole blocks of 16 go to 16 partial sums, which are added in pairs; the rest follows in order. */
INLINE real dot(const real *x, const real *y, int64_t length) {
    typedef REAL block __attribute__((vector_size(16 * sizeof(REAL)), aligned(1)));
    block sums = {0};
    int64_t j = 0;
    for (; j + 16 <= length; j += 16)
        sums += *(const block *)(x + j) * *(const block *)(y + j);
    REAL fours[4];
    for (int i = 0; i < 4; i++)
        fours[i] = (sums[i] + sums[i + 8]) + (sums[i + 4] + sums[i + 12]);
    real sum = (fours[0] + fours[2]) + (fours[1] + fours[3]);
    for (; j < length; j++)
        sum += x[j] * y[j];
    return sum;
}

INLINE const real *reciprocals(const workspace *w, const real *rhs) {
    for (int64_t j = 0; j < w->job.rhs.width; j++)
        w->rhs[j] = 1 / rhs[j];
    round_if_compared(w, w->rhs, w->job.rhs.width);
    return w->rhs;
}

/* It lasts until the next message. */
INLINE const real *message_of(const workspace *w, edge e) {
    const smm_graph_job *job = &w->job;
    if (job->op == SOFTMMA_GRAPH_COPY_LHS) return read_row(w, &job->lhs, e, w->lhs);
    const real *rhs = read_row(w, &job->rhs, e, w->rhs);
    if (job->op == SOFTMMA_GRAPH_COPY_RHS) return rhs;
    const real *lhs = read_row(w, &job->lhs, e, w->lhs);

    if (job->op == SOFTMMA_GRAPH_DIV) rhs = reciprocals(w, rhs);
    switch (job->op) {
    case SOFTMMA_GRAPH_ADD: apply_to_runs(w, SOFTMMA_GRAPH_ADD, lhs, rhs); break;
    case SOFTMMA_GRAPH_SUB: apply_to_runs(w, SOFTMMA_GRAPH_SUB, lhs, rhs); break;
    case SOFTMMA_GRAPH_DOT:
        for (int64_t run = 0; run < job->runs; run++)
            w->message[run] =
                dot(lhs + job->lhs.starts[run], rhs + job->rhs.starts[run], job->run_length);
        break;
    default: apply_to_runs(w, SOFTMMA_GRAPH_MUL, lhs, rhs); break;
    }
    round_if_compared(w, w->message, job->out_width);
    return w->message;
}

#endif
