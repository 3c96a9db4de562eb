/* Between a node's work and HIP's general description of it. */
#include "nodes.h"

#include "graph.h"
#include "handles.h"
#include "kernel.h"
#include "pools.h"

static hipError_t work_of_kernel(smm_work *work, const hipKernelNodeParams *kernel) {
    smm_launch_request request = {kernel->func,           kernel->gridDim,      kernel->blockDim,
                                  kernel->sharedMemBytes, kernel->kernelParams, kernel->extra};
    return smm_work_of_launch(work, &request);
}

/* For all but an allocation, which has its own way in. */
static hipError_t work_of(smm_work *work, const hipGraphNodeParams *given) {
    SMM_HIP_REQUIRE(given);
    *work = (smm_work){given->type};
    switch (given->type) {
    case hipGraphNodeTypeKernel: return work_of_kernel(work, &given->kernel);
    case hipGraphNodeTypeMemFree: return smm_work_of_free(work, given->free.dptr);
    case hipGraphNodeTypeMemcpy: work->copy = given->memcpy.copyParams; break;
    case hipGraphNodeTypeMemset:
        SMM_HIP_REQUIRE(
            given->memset.height); /* a row has the height 1, which is easily forgotten */
        work->fill = given->memset;
        break;
    case hipGraphNodeTypeHost: work->host = given->host; break;
    case hipGraphNodeTypeGraph: work->graph = given->graph.graph; break;
    case hipGraphNodeTypeWaitEvent: work->event = given->eventWait.event; break;
    case hipGraphNodeTypeEventRecord: work->event = given->eventRecord.event; break;
    case hipGraphNodeTypeEmpty: break;
    default:
        return smm_hip_complain(hipErrorNotSupported, "a node of type %d cannot be made or set",
                                given->type);
    }
    return hipSuccess;
}

static hipError_t add_allocation(hipGraphNode_t *node, hipGraph_t graph,
                                 const smm_list *dependencies, hipMemAllocNodeParams *wanted) {
    SMM_HIP_TRY(smm_pool_check_properties(&wanted->poolProps));
    smm_work work;
    SMM_HIP_TRY(smm_work_of_allocation(&work, wanted->bytesize, NULL));
    hipError_t error = smm_graph_add(node, graph, dependencies, &work);
    if (!error) wanted->dptr = work.allocation->start;
    smm_allocation_let_go(work.allocation);
    return error;
}

hipError_t hipGraphAddNode(hipGraphNode_t *node, hipGraph_t graph,
                           const hipGraphNode_t *dependencies, size_t count,
                           hipGraphNodeParams *parameters) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(node && parameters);
    smm_list earlier = {(void **)dependencies, count};
    if (parameters->type == hipGraphNodeTypeMemAlloc)
        return add_allocation(node, graph, &earlier, &parameters->alloc);
    smm_work work;
    SMM_HIP_TRY(work_of(&work, parameters));
    SMM_HIP_TRY(smm_work_check(&work));
    return smm_graph_add(node, graph, &earlier, &work);
}

hipError_t hipGraphNodeSetParams(hipGraphNode_t node, hipGraphNodeParams *parameters) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(smm_handle_is(SMM_NODE, node));
    smm_work work;
    SMM_HIP_TRY(work_of(&work, parameters));
    if (work.type == hipGraphNodeTypeKernel && node->work.type == hipGraphNodeTypeKernel) {
        work.kernel.cooperative = node->work.kernel.cooperative;
        work.kernel.priority = node->work.kernel.priority;
    }
    return smm_node_set_work(node, &work);
}

hipError_t hipGraphExecNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                     hipGraphNodeParams *parameters) {
    SMM_HIP_CALL();
    if (parameters && parameters->type == hipGraphNodeTypeGraph)
        return hipGraphExecChildGraphNodeSetParams(exec, node, parameters->graph.graph);
    return hipGraphNodeSetParams(smm_graph_exec_find(exec, node), parameters);
}

hipError_t smm_node_read(smm_work *work, hipGraphNode_t node, hipGraphNodeType type,
                         const void *answer) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(answer && smm_handle_is(SMM_NODE, node) && node->work.type == type);
    *work = node->work;
    return hipSuccess;
}

/* ---- A kernel node's attributes ---- */

hipError_t hipGraphKernelNodeSetAttribute(hipGraphNode_t node, hipLaunchAttributeID attribute,
                                          const hipLaunchAttributeValue *value) {
    SMM_HIP_CALL();
    smm_work work;
    SMM_HIP_TRY(smm_node_read(&work, node, hipGraphNodeTypeKernel, value));
    SMM_HIP_TRY(smm_kernel_set_attribute(&work.kernel, attribute, value));
    SMM_HIP_TRY(smm_work_check(&work));
    node->work = work;
    return hipSuccess;
}

/* No cache is modelled, so no node has an access policy's window. */
hipError_t hipGraphKernelNodeGetAttribute(hipGraphNode_t node, hipLaunchAttributeID attribute,
                                          hipLaunchAttributeValue *value) {
    smm_work work;
    SMM_HIP_TRY(smm_node_read(&work, node, hipGraphNodeTypeKernel, value));
    switch (attribute) {
    case hipLaunchAttributeCooperative: value->cooperative = work.kernel.cooperative; break;
    case hipLaunchAttributePriority: value->priority = work.kernel.priority; break;
    case hipLaunchAttributeAccessPolicyWindow:
        value->accessPolicyWindow = (hipAccessPolicyWindow){0};
        break;
    default: return smm_hip_fail(hipErrorInvalidValue);
    }
    return hipSuccess;
}

hipError_t hipGraphKernelNodeCopyAttributes(hipGraphNode_t from, hipGraphNode_t to) {
    static const hipLaunchAttributeID kept[] = {hipLaunchAttributeCooperative,
                                                hipLaunchAttributePriority};
    for (size_t i = 0; i < sizeof kept / sizeof *kept; i++) {
        hipLaunchAttributeValue value;
        SMM_HIP_TRY(hipGraphKernelNodeGetAttribute(from, kept[i], &value));
        SMM_HIP_TRY(hipGraphKernelNodeSetAttribute(to, kept[i], &value));
    }
    return hipSuccess;
}
