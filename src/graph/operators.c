/* gspmm, gsddmm and edge_softmax: their descriptors, and sharing destinations among threads. */
#include "../parallel.h"
#include "../status.h"
#include "graph.h"
#include "ids.h"

/* A node or an edge takes as long as its features and this many more, at eight a nanosecond. */
enum { OVERHEAD_FEATURES = 32, FEATURES_PER_NANOSECOND = 8, FEATURES_PER_TASK = 1 << 19 };

/* Tasks are equal shares of the nodes and edges together, as far as whole destinations allow. */
typedef struct division {
    const smm_graph_job *job;
    smm_graph_kernel *kernel;
    int64_t share;
} division;

static int64_t first_destination(const division *d, int64_t task) {
    const softmma_graph *graph = d->job->graph;
    return smm_search(graph->offsets, graph->destinations, 1, task * d->share);
}

static void run_task(const void *argument, int64_t task, const smm_worker *worker) {
    const division *d = argument;
    d->kernel(d->job, first_destination(d, task), first_destination(d, task + 1), worker->scratch);
}

static softmma_status run(const softmma_context *context, const smm_graph_job *job,
                          smm_graph_kernel *kernel, softmma_progress *progress, void *user) {
    SMM_TRY(smm_graph_context(&context, context));
    if (!job->out_width || !job->graph->destinations) return SOFTMMA_OK;

    int64_t items = job->graph->destinations + job->graph->edges;
    int64_t features = job->runs * job->run_length + OVERHEAD_FEATURES;
    double nanoseconds = (double)items * (double)features / FEATURES_PER_NANOSECOND;
    division d = {job, kernel, smm_ceil_div(FEATURES_PER_TASK, features)};
    return smm_parallel(
        &(smm_work){.run = run_task,
                    .argument = &d,
                    .tasks = smm_ceil_div(items, d.share),
                    .threads = smm_threads_for(context, nanoseconds),
                    .scratch_bytes = SMM_GRAPH_VECTORS * smm_graph_vector_bytes(job),
                    .progress = progress,
                    .progress_user = user});
}

static const smm_graph_kernels *kernels_for(const smm_graph_job *job) {
    return job->format == SOFTMMA_F64 ? &smm_graph_kernels_f64 : &smm_graph_kernels_f32;
}

static smm_graph_kernel *kernel_for_gspmm(const smm_graph_job *job) {
    bool is_plain = job->op <= SOFTMMA_GRAPH_COPY_RHS && job->reducer <= SOFTMMA_GRAPH_MEAN &&
                    smm_bytes(job->format) >= 4;
    return is_plain ? kernels_for(job)->sum_plain_rows : kernels_for(job)->send_messages;
}

#define JOB __attribute__((cleanup(smm_graph_job_free))) smm_graph_job

softmma_status softmma_gspmm(const softmma_context *context, const softmma_gspmm_desc *given) {
    softmma_gspmm_desc desc;
    SMM_TRY(SMM_READ(softmma_gspmm_desc, &desc, given, arg_source));
    SMM_REQUIRE(desc.graph);
    if ((unsigned)desc.op > SOFTMMA_GRAPH_DIV) return SMM_INVALID("gspmm has no op %d", desc.op);
    if ((unsigned)desc.reducer > SOFTMMA_GRAPH_MIN)
        return SMM_INVALID("there is no reducer %d", desc.reducer);
    if ((desc.arg_source || desc.arg_edge) && desc.reducer < SOFTMMA_GRAPH_MAX)
        return SMM_INVALID("only max and min tell which source and edge won");

    JOB job = {.graph = desc.graph,
               .op = desc.op,
               .reducer = desc.reducer,
               .lhs = {.name = "lhs", .target = SOFTMMA_GRAPH_SOURCE},
               .rhs = {.name = "rhs", .target = SOFTMMA_GRAPH_EDGE},
               .out_target = SOFTMMA_GRAPH_DESTINATION,
               .arg_source = desc.arg_source,
               .arg_edge = desc.arg_edge};
    SMM_TRY(smm_graph_job_set_features(&job, &desc.lhs, &desc.rhs, &desc.out));
    return run(context, &job, kernel_for_gspmm(&job), desc.progress, desc.progress_user);
}

softmma_status softmma_gsddmm(const softmma_context *context, const softmma_gsddmm_desc *given) {
    softmma_gsddmm_desc desc;
    SMM_TRY(SMM_READ(softmma_gsddmm_desc, &desc, given, progress));
    SMM_REQUIRE(desc.graph);
    if ((unsigned)desc.op > SOFTMMA_GRAPH_DOT) return SMM_INVALID("gsddmm has no op %d", desc.op);

    JOB job = {.graph = desc.graph,
               .op = desc.op,
               .lhs = {.name = "lhs", .target = desc.lhs_target},
               .rhs = {.name = "rhs", .target = desc.rhs_target},
               .out_target = SOFTMMA_GRAPH_EDGE};
    SMM_TRY(smm_graph_job_set_features(&job, &desc.lhs, &desc.rhs, &desc.out));
    return run(context, &job, kernels_for(&job)->send_messages, desc.progress, desc.progress_user);
}

softmma_status softmma_edge_softmax(const softmma_context *context,
                                    const softmma_edge_softmax_desc *given) {
    softmma_edge_softmax_desc desc;
    SMM_TRY(SMM_READ(softmma_edge_softmax_desc, &desc, given, progress));
    SMM_REQUIRE(desc.graph);

    JOB job = {.graph = desc.graph,
               .op = SOFTMMA_GRAPH_COPY_LHS,
               .lhs = {.name = "logits", .target = SOFTMMA_GRAPH_EDGE},
               .out_target = SOFTMMA_GRAPH_EDGE};
    SMM_TRY(smm_graph_job_set_features(&job, &desc.logits, NULL, &desc.out));
    return run(context, &job, kernels_for(&job)->edge_softmax, desc.progress, desc.progress_user);
}
