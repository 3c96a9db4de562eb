/* An executable graph is a sorted clone, which later changes to the original do not reach. */
#include "capture.h"
#include "graph.h"
#include "handles.h"
#include "streams.h"

struct hipGraphExec {
    hipGraph_t graph;
    unsigned long long flags;
    int launches;      /* going on now, which have let go of the lock for a host function */
    bool is_destroyed; /* by the program; the last of those launches will finish that */
};

static bool is_exec(hipGraphExec_t exec) {
    return smm_handle_is(SMM_GRAPH_EXEC, exec) && !exec->is_destroyed;
}

static hipError_t make_sorted_clone(hipGraph_t *clone, hipGraph_t graph) {
    SMM_HIP_TRY(smm_graph_clone(clone, graph, true));
    hipError_t error = smm_graph_sort(*clone);
    if (error) smm_graph_destroy(*clone);
    return error;
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *exec, hipGraph_t graph,
                                        unsigned long long flags) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(exec && flags < 2ULL * hipGraphInstantiateFlagUseNodePriority);
    if (flags & hipGraphInstantiateFlagDeviceLaunch)
        return smm_hip_complain(hipErrorNotSupported, "a kernel cannot launch a graph");
    hipGraph_t clone;
    SMM_HIP_TRY(make_sorted_clone(&clone, graph));
    *exec = smm_handle_create(SMM_GRAPH_EXEC, sizeof **exec);
    if (!*exec) smm_graph_destroy(clone);
    SMM_HIP_REQUIRE_MEMORY(*exec);
    **exec = (struct hipGraphExec){clone, flags};
    return hipSuccess;
}

hipError_t hipGraphInstantiate(hipGraphExec_t *exec, hipGraph_t graph, hipGraphNode_t *culprit,
                               char *log, size_t log_bytes) {
    if (culprit) *culprit = NULL;
    if (log && log_bytes) *log = '\0';
    return hipGraphInstantiateWithFlags(exec, graph, 0);
}

hipError_t hipGraphInstantiateWithParams(hipGraphExec_t *exec, hipGraph_t graph,
                                         hipGraphInstantiateParams *parameters) {
    SMM_HIP_REQUIRE(parameters);
    hipError_t error = hipGraphInstantiateWithFlags(exec, graph, parameters->flags);
    parameters->errNode_out = NULL;
    parameters->result_out = error ? hipGraphInstantiateError : hipGraphInstantiateSuccess;
    return error;
}

static void destroy_if_unused(hipGraphExec_t exec) {
    if (!exec->is_destroyed || exec->launches) return;
    smm_graph_destroy(exec->graph);
    smm_handle_destroy(SMM_GRAPH_EXEC, exec);
}

hipError_t hipGraphExecDestroy(hipGraphExec_t exec) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(is_exec(exec));
    exec->is_destroyed = true;
    destroy_if_unused(exec);
    return hipSuccess;
}

hipError_t hipGraphExecGetFlags(hipGraphExec_t exec, unsigned long long *flags) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(is_exec(exec) && flags);
    *flags = exec->flags;
    return hipSuccess;
}

/* ---- Launching ---- */

hipError_t hipGraphUpload(hipGraphExec_t exec, hipStream_t stream) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(is_exec(exec));
    return smm_stream_resolve(&stream);
}

static void free_leftovers(hipGraph_t graph) {
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const smm_work *work = &((hipGraphNode_t)graph->nodes.items[i])->work;
        if (work->type == hipGraphNodeTypeMemAlloc && work->allocation->live)
            smm_allocation_end(work->allocation);
    }
}

hipError_t hipGraphLaunch(hipGraphExec_t exec, hipStream_t stream) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(is_exec(exec));
    SMM_HIP_TRY(smm_stream_resolve(&stream));
    if (exec->flags & hipGraphInstantiateFlagAutoFreeOnLaunch && !smm_is_captured(stream))
        free_leftovers(exec->graph);
    exec->launches++;
    hipError_t error =
        smm_work_submit(&(smm_work){hipGraphNodeTypeGraph, .graph = exec->graph}, stream);
    exec->launches--;
    destroy_if_unused(exec);
    return error;
}

/* ---- Changing ---- */

hipGraphNode_t smm_graph_exec_find(hipGraphExec_t exec, hipGraphNode_t original) {
    if (!is_exec(exec) || !smm_handle_is(SMM_NODE, original)) return NULL;
    return smm_graph_find(exec->graph, original);
}

static hipError_t find_switchable(hipGraphNode_t *node, hipGraphExec_t exec) {
    SMM_HIP_REQUIRE(*node = smm_graph_exec_find(exec, *node));
    hipGraphNodeType type = (*node)->work.type;
    SMM_HIP_REQUIRE(type == hipGraphNodeTypeKernel || type == hipGraphNodeTypeMemcpy ||
                    type == hipGraphNodeTypeMemset);
    return hipSuccess;
}

hipError_t hipGraphNodeSetEnabled(hipGraphExec_t exec, hipGraphNode_t node, unsigned enabled) {
    SMM_HIP_CALL();
    SMM_HIP_TRY(find_switchable(&node, exec));
    node->disabled = !enabled;
    return hipSuccess;
}

hipError_t hipGraphNodeGetEnabled(hipGraphExec_t exec, hipGraphNode_t node, unsigned *enabled) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(enabled);
    SMM_HIP_TRY(find_switchable(&node, exec));
    *enabled = !node->disabled;
    return hipSuccess;
}

/* Both graphs are numbered. */
static bool has_same_dependencies(hipGraphNode_t old, hipGraphNode_t node) {
    if (old->dependencies.count != node->dependencies.count) return false;
    for (size_t i = 0; i < node->dependencies.count; i++) {
        size_t index = ((hipGraphNode_t)node->dependencies.items[i])->visit.index;
        if (!smm_list_has(&old->dependencies, old->graph->nodes.items[index])) return false;
    }
    return true;
}

/* Nodes pair up in the order that they were made. */
static hipGraphExecUpdateResult compare(hipGraph_t old, hipGraph_t graph, hipGraphNode_t *culprit) {
    if (old->nodes.count != graph->nodes.count) return hipGraphExecUpdateErrorTopologyChanged;
    smm_graph_number(graph);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        hipGraphNode_t before = old->nodes.items[i], node = *culprit = graph->nodes.items[i];
        if (before->work.type != node->work.type) return hipGraphExecUpdateErrorNodeTypeChanged;
        if (!has_same_dependencies(before, node)) return hipGraphExecUpdateErrorTopologyChanged;
        if (node->work.type == hipGraphNodeTypeMemcpy &&
            node->work.copy.kind != before->work.copy.kind)
            return hipGraphExecUpdateErrorParametersChanged;
        if (node->work.type != hipGraphNodeTypeGraph) continue;
        hipGraphExecUpdateResult result = compare(before->work.graph, node->work.graph, culprit);
        if (result != hipGraphExecUpdateSuccess) return result;
    }
    *culprit = NULL;
    return hipGraphExecUpdateSuccess;
}

/* The program goes on naming nodes by those of the graph that it instantiated. */
static void inherit(hipGraph_t graph, hipGraph_t old) {
    for (size_t i = 0; i < graph->nodes.count; i++) {
        hipGraphNode_t before = old->nodes.items[i], node = graph->nodes.items[i];
        node->lineage = before->lineage;
        node->disabled = before->disabled;
        if (node->work.type == hipGraphNodeTypeGraph) inherit(node->work.graph, before->work.graph);
    }
}

static hipError_t replace(hipGraphExec_t exec, hipGraph_t *old, hipGraph_t graph) {
    SMM_HIP_REQUIRE_OR(!exec->launches, hipErrorIllegalState);
    hipGraph_t clone, replaced = *old;
    SMM_HIP_TRY(make_sorted_clone(&clone, graph));
    inherit(clone, replaced);
    *old = clone;
    smm_graph_destroy(replaced);
    return hipSuccess;
}

hipError_t hipGraphExecUpdate(hipGraphExec_t exec, hipGraph_t graph, hipGraphNode_t *culprit,
                              hipGraphExecUpdateResult *result) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(is_exec(exec) && smm_handle_is(SMM_GRAPH, graph) && culprit && result);
    *culprit = NULL;
    *result = compare(exec->graph, graph, culprit);
    SMM_HIP_REQUIRE_OR(*result == hipGraphExecUpdateSuccess, hipErrorGraphExecUpdateFailure);
    hipError_t error = replace(exec, &exec->graph, graph);
    if (error) *result = hipGraphExecUpdateError;
    return error;
}

hipError_t hipGraphExecChildGraphNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                               hipGraph_t child) {
    SMM_HIP_CALL();
    node = smm_graph_exec_find(exec, node);
    SMM_HIP_REQUIRE(node && node->work.type == hipGraphNodeTypeGraph);
    hipGraphNode_t culprit;
    SMM_HIP_REQUIRE(smm_handle_is(SMM_GRAPH, child) &&
                    compare(node->work.graph, child, &culprit) == hipGraphExecUpdateSuccess);
    return replace(exec, &node->work.graph, child);
}
