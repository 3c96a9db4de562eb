/* Checking an operator's features, and turning their broadcast into runs of elements. */
#include "../outputs.h"
#include "../status.h"
#include "graph.h"
#include "ids.h"

#include <stdlib.h>

enum { MAX_AXES = 15, MAX_WIDTH = 1 << 30 };

/* The features of one node or edge, from the last axis outward, padded with lengths of 1. */
typedef struct shape {
    int64_t axes[MAX_AXES];
    int64_t width;
} shape;

static softmma_status set_width(shape *x, const char *name) {
    int64_t product = 1;
    bool empty = false;
    for (int i = 0; i < MAX_AXES; i++) {
        if (x->axes[i] < 0) return SMM_INVALID("%s has an axis of negative length", name);
        if (x->axes[i] > MAX_WIDTH / product)
            return SMM_INVALID("%s has over 2^30 features for each node or edge", name);
        product *= x->axes[i] ? x->axes[i] : 1;
        empty |= !x->axes[i];
    }
    x->width = empty ? 0 : product;
    return SOFTMMA_OK;
}

static softmma_status check_rows(const softmma_graph *graph, softmma_graph_target target,
                                 const char *name, long long rows) {
    if ((unsigned)target > SOFTMMA_GRAPH_EDGE) return SMM_INVALID("%s has no known target", name);
    const char *owners[] = {"sources", "destinations", "edges"};
    long long counts[] = {graph->sources, graph->destinations, graph->edges};
    if (rows == counts[target]) return SOFTMMA_OK;
    return SMM_INVALID("%s has %lld rows, but the graph has %lld %s", name, rows, counts[target],
                       owners[target]);
}

/* An operand that the op does not read has no axes, and so broadcasts to any other. */
static softmma_status read_shape(shape *x, const smm_graph_job *job, const char *name,
                                 const softmma_features *given, softmma_graph_target target) {
    if (given) {
        if (given->rank < 1 || given->rank > MAX_AXES + 1 || !given->shape)
            return SMM_INVALID("%s needs a shape of 1 to %d axes", name, MAX_AXES + 1);
        if (given->format != job->format)
            return SMM_INVALID("%s is %s, but other features are %s", name,
                               smm_format_name(given->format), smm_format_name(job->format));
        SMM_TRY(check_rows(job->graph, target, name, given->shape[0]));
    }
    for (int i = 0; i < MAX_AXES; i++)
        x->axes[i] = given && i < given->rank - 1 ? given->shape[given->rank - 1 - i] : 1;
    return set_width(x, name);
}

static softmma_status broadcast(shape *both, const shape *lhs, const shape *rhs, bool dot) {
    for (int i = 0; i < MAX_AXES; i++) {
        long long left = lhs->axes[i], right = rhs->axes[i];
        bool stretches = (left == 1 || right == 1) && !(dot && i == 0);
        if (left != right && !stretches)
            return SMM_INVALID("axis %d has length %lld in lhs, but %lld in rhs", -1 - i, left,
                               right);
        both->axes[i] = left == 1 ? right : left;
    }
    return set_width(both, "the broadcast of lhs and rhs");
}

static softmma_status check_result(const shape *out, const shape *both, bool dot) {
    for (int i = 0; i < MAX_AXES; i++) {
        long long wanted = dot && i == 0 ? 1 : both->axes[i];
        if (out->axes[i] != wanted)
            return SMM_INVALID("axis %d of out has length %lld, but the result's has %lld", -1 - i,
                               (long long)out->axes[i], wanted);
    }
    return SOFTMMA_OK;
}

/* A run is as many inner axes as each operand either has all of, or is stretched over. Sets the
 * steps and the run's length, and returns the number of those axes. */
static int choose_run(smm_graph_job *job, const shape *lhs, const shape *rhs, const shape *both) {
    int most = job->op == SOFTMMA_GRAPH_DOT ? 1 : MAX_AXES, axis = 0;
    job->run_length = job->lhs.step = job->rhs.step = 1;
    for (; axis < most; axis++) {
        int64_t length = both->axes[axis];
        if (length == 1) continue;
        int lhs_step = lhs->axes[axis] == length, rhs_step = rhs->axes[axis] == length;
        if (job->run_length != 1 && (lhs_step != job->lhs.step || rhs_step != job->rhs.step)) break;
        job->lhs.step = lhs_step;
        job->rhs.step = rhs_step;
        job->run_length *= length;
    }
    return axis;
}

static int64_t start_of_run(const shape *x, const shape *both, int run_axes, int64_t run) {
    int64_t start = 0, stride = 1;
    for (int i = 0; i < MAX_AXES; stride *= x->axes[i++]) {
        if (i < run_axes) continue;
        if (x->axes[i] != 1) start += run % both->axes[i] * stride;
        run /= both->axes[i];
    }
    return start;
}

static softmma_status plan_runs(smm_graph_job *job, const shape *lhs, const shape *rhs,
                                const shape *both) {
    int run_axes = choose_run(job, lhs, rhs, both);
    job->runs = 1;
    for (int i = run_axes; i < MAX_AXES; i++)
        job->runs *= both->axes[i];
    job->lhs.starts = smm_new_ids(job->runs);
    job->rhs.starts = smm_new_ids(job->runs);
    if (!job->lhs.starts || !job->rhs.starts) return SMM_NO_MEMORY("a broadcast");
    for (int64_t run = 0; run < job->runs; run++) {
        job->lhs.starts[run] = start_of_run(lhs, both, run_axes, run);
        job->rhs.starts[run] = start_of_run(rhs, both, run_axes, run);
    }
    return SOFTMMA_OK;
}

static softmma_status check_memory(const smm_graph_job *job, const softmma_features *lhs,
                                   const softmma_features *rhs, int64_t out_rows) {
    enum { OUTPUTS = 3, ARRAYS = 5 };
    softmma_format like_ids = job->graph->id_bytes == 4 ? SOFTMMA_I32 : SOFTMMA_F64;
    const struct {
        const char *name;
        const void *data;
        softmma_format format;
        int64_t rows, width;
    } arrays[ARRAYS] = {
        {"out", job->out, job->format, out_rows, job->out_width},
        {"arg_source", job->arg_source, like_ids, job->arg_source ? out_rows : 0, job->out_width},
        {"arg_edge", job->arg_edge, like_ids, job->arg_edge ? out_rows : 0, job->out_width},
        {job->lhs.name, job->lhs.data, job->format, lhs ? lhs->shape[0] : 0, job->lhs.width},
        {job->rhs.name, job->rhs.data, job->format, rhs ? rhs->shape[0] : 0, job->rhs.width},
    };
    softmma_matrix views[ARRAYS];
    smm_region regions[ARRAYS];
    for (int i = 0; i < ARRAYS; i++) {
        views[i] = softmma_matrix_view(arrays[i].data, arrays[i].format, arrays[i].width,
                                       SOFTMMA_ROW_MAJOR);
        regions[i] = (smm_region){arrays[i].name, &views[i], arrays[i].rows, arrays[i].width, 1};
        SMM_TRY(smm_check_input(&regions[i]));
        if (i < OUTPUTS) smm_announce_output(arrays[i].data);
        for (int output = 0; output < i && output < OUTPUTS; output++)
            SMM_TRY(smm_check_apart(&regions[output], &regions[i]));
    }
    return SOFTMMA_OK;
}

softmma_status smm_graph_job_set_features(smm_graph_job *job, const softmma_features *lhs,
                                          const softmma_features *rhs,
                                          const softmma_features *out) {
    if (job->op == SOFTMMA_GRAPH_COPY_LHS) rhs = NULL;
    if (job->op == SOFTMMA_GRAPH_COPY_RHS) lhs = NULL;
    softmma_format format = job->format = out->format;
    if (format != SOFTMMA_F64 && format != SOFTMMA_F32 && format != SOFTMMA_F16 &&
        format != SOFTMMA_BF16)
        return SMM_UNSUPPORTED("features are f64, f32, f16 or bf16, not %s",
                               smm_format_name(format));

    shape left, right, both, result;
    bool dot = job->op == SOFTMMA_GRAPH_DOT;
    SMM_TRY(read_shape(&left, job, job->lhs.name, lhs, job->lhs.target));
    SMM_TRY(read_shape(&right, job, job->rhs.name, rhs, job->rhs.target));
    SMM_TRY(read_shape(&result, job, "out", out, job->out_target));
    SMM_TRY(broadcast(&both, &left, &right, dot));
    SMM_TRY(check_result(&result, &both, dot));

    job->lhs.data = lhs ? lhs->data : NULL;
    job->rhs.data = rhs ? rhs->data : NULL;
    job->out = out->data;
    job->lhs.width = left.width;
    job->rhs.width = right.width;
    job->out_width = result.width;
    SMM_TRY(check_memory(job, lhs, rhs, out->shape[0]));
    return job->out_width ? plan_runs(job, &left, &right, &both) : SOFTMMA_OK;
}

void smm_graph_job_free(smm_graph_job *job) {
    free(job->lhs.starts);
    free(job->rhs.starts);
}
