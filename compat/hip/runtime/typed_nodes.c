/* The functions that add, set and read one type of node. Each restates itself as a general one. */
#include "kernel.h"
#include "nodes.h"
#include "transfers.h"

#define NODE(type, ...) (&(hipGraphNodeParams){hipGraphNodeType##type, __VA_ARGS__})
#define COPY_NODE(copy) NODE(Memcpy, .memcpy.copyParams = (copy))

/* ---- Kernels ---- */

hipError_t hipGraphAddKernelNode(hipGraphNode_t *node, hipGraph_t graph,
                                 const hipGraphNode_t *dependencies, size_t count,
                                 const hipKernelNodeParams *kernel) {
    SMM_HIP_REQUIRE(kernel);
    return hipGraphAddNode(node, graph, dependencies, count, NODE(Kernel, .kernel = *kernel));
}

hipError_t hipGraphKernelNodeSetParams(hipGraphNode_t node, const hipKernelNodeParams *kernel) {
    SMM_HIP_REQUIRE(kernel);
    return hipGraphNodeSetParams(node, NODE(Kernel, .kernel = *kernel));
}

hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                           const hipKernelNodeParams *kernel) {
    SMM_HIP_REQUIRE(kernel);
    return hipGraphExecNodeSetParams(exec, node, NODE(Kernel, .kernel = *kernel));
}

hipError_t hipGraphKernelNodeGetParams(hipGraphNode_t node, hipKernelNodeParams *kernel) {
    smm_work work;
    SMM_HIP_TRY(smm_node_read(&work, node, hipGraphNodeTypeKernel, kernel));
    *kernel = smm_kernel_describe(&work.kernel);
    return hipSuccess;
}

/* ---- Copies ---- */

hipError_t hipGraphAddMemcpyNode(hipGraphNode_t *node, hipGraph_t graph,
                                 const hipGraphNode_t *dependencies, size_t count,
                                 const hipMemcpy3DParms *copy) {
    SMM_HIP_REQUIRE(copy);
    return hipGraphAddNode(node, graph, dependencies, count, COPY_NODE(*copy));
}

hipError_t hipGraphMemcpyNodeSetParams(hipGraphNode_t node, const hipMemcpy3DParms *copy) {
    SMM_HIP_REQUIRE(copy);
    return hipGraphNodeSetParams(node, COPY_NODE(*copy));
}

hipError_t hipGraphExecMemcpyNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                           hipMemcpy3DParms *copy) {
    SMM_HIP_REQUIRE(copy);
    return hipGraphExecNodeSetParams(exec, node, COPY_NODE(*copy));
}

hipError_t hipGraphMemcpyNodeGetParams(hipGraphNode_t node, hipMemcpy3DParms *copy) {
    smm_work work;
    SMM_HIP_TRY(smm_node_read(&work, node, hipGraphNodeTypeMemcpy, copy));
    *copy = work.copy;
    return hipSuccess;
}

hipError_t hipGraphAddMemcpyNode1D(hipGraphNode_t *node, hipGraph_t graph,
                                   const hipGraphNode_t *dependencies, size_t count, void *to,
                                   const void *from, size_t bytes, hipMemcpyKind kind) {
    return hipGraphAddNode(node, graph, dependencies, count,
                           COPY_NODE(smm_copy_of_bytes(to, from, bytes, kind)));
}

hipError_t hipGraphMemcpyNodeSetParams1D(hipGraphNode_t node, void *to, const void *from,
                                         size_t bytes, hipMemcpyKind kind) {
    return hipGraphNodeSetParams(node, COPY_NODE(smm_copy_of_bytes(to, from, bytes, kind)));
}

hipError_t hipGraphExecMemcpyNodeSetParams1D(hipGraphExec_t exec, hipGraphNode_t node, void *to,
                                             const void *from, size_t bytes, hipMemcpyKind kind) {
    return hipGraphExecNodeSetParams(exec, node,
                                     COPY_NODE(smm_copy_of_bytes(to, from, bytes, kind)));
}

hipError_t hipGraphAddMemcpyNodeToSymbol(hipGraphNode_t *node, hipGraph_t graph,
                                         const hipGraphNode_t *dependencies, size_t count,
                                         const void *symbol, const void *from, size_t bytes,
                                         size_t offset, hipMemcpyKind kind) {
    hipMemcpy3DParms copy;
    SMM_HIP_TRY(smm_copy_to_symbol(&copy, symbol, from, bytes, offset, kind));
    return hipGraphAddNode(node, graph, dependencies, count, COPY_NODE(copy));
}

hipError_t hipGraphMemcpyNodeSetParamsToSymbol(hipGraphNode_t node, const void *symbol,
                                               const void *from, size_t bytes, size_t offset,
                                               hipMemcpyKind kind) {
    hipMemcpy3DParms copy;
    SMM_HIP_TRY(smm_copy_to_symbol(&copy, symbol, from, bytes, offset, kind));
    return hipGraphNodeSetParams(node, COPY_NODE(copy));
}

hipError_t hipGraphExecMemcpyNodeSetParamsToSymbol(hipGraphExec_t exec, hipGraphNode_t node,
                                                   const void *symbol, const void *from,
                                                   size_t bytes, size_t offset,
                                                   hipMemcpyKind kind) {
    hipMemcpy3DParms copy;
    SMM_HIP_TRY(smm_copy_to_symbol(&copy, symbol, from, bytes, offset, kind));
    return hipGraphExecNodeSetParams(exec, node, COPY_NODE(copy));
}

hipError_t hipGraphAddMemcpyNodeFromSymbol(hipGraphNode_t *node, hipGraph_t graph,
                                           const hipGraphNode_t *dependencies, size_t count,
                                           void *to, const void *symbol, size_t bytes,
                                           size_t offset, hipMemcpyKind kind) {
    hipMemcpy3DParms copy;
    SMM_HIP_TRY(smm_copy_from_symbol(&copy, to, symbol, bytes, offset, kind));
    return hipGraphAddNode(node, graph, dependencies, count, COPY_NODE(copy));
}

hipError_t hipGraphMemcpyNodeSetParamsFromSymbol(hipGraphNode_t node, void *to, const void *symbol,
                                                 size_t bytes, size_t offset, hipMemcpyKind kind) {
    hipMemcpy3DParms copy;
    SMM_HIP_TRY(smm_copy_from_symbol(&copy, to, symbol, bytes, offset, kind));
    return hipGraphNodeSetParams(node, COPY_NODE(copy));
}

hipError_t hipGraphExecMemcpyNodeSetParamsFromSymbol(hipGraphExec_t exec, hipGraphNode_t node,
                                                     void *to, const void *symbol, size_t bytes,
                                                     size_t offset, hipMemcpyKind kind) {
    hipMemcpy3DParms copy;
    SMM_HIP_TRY(smm_copy_from_symbol(&copy, to, symbol, bytes, offset, kind));
    return hipGraphExecNodeSetParams(exec, node, COPY_NODE(copy));
}

hipError_t hipDrvGraphAddMemcpyNode(hipGraphNode_t *node, hipGraph_t graph,
                                    const hipGraphNode_t *dependencies, size_t count,
                                    const HIP_MEMCPY3D *copy, hipCtx_t context) {
    (void)context;
    SMM_HIP_REQUIRE(copy);
    return hipGraphAddNode(node, graph, dependencies, count, COPY_NODE(smm_copy_of_driver(copy)));
}

hipError_t hipDrvGraphMemcpyNodeSetParams(hipGraphNode_t node, const HIP_MEMCPY3D *copy) {
    SMM_HIP_REQUIRE(copy);
    return hipGraphNodeSetParams(node, COPY_NODE(smm_copy_of_driver(copy)));
}

hipError_t hipDrvGraphExecMemcpyNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                              const HIP_MEMCPY3D *copy, hipCtx_t context) {
    (void)context;
    SMM_HIP_REQUIRE(copy);
    return hipGraphExecNodeSetParams(exec, node, COPY_NODE(smm_copy_of_driver(copy)));
}

hipError_t hipDrvGraphMemcpyNodeGetParams(hipGraphNode_t node, HIP_MEMCPY3D *copy) {
    smm_work work;
    SMM_HIP_TRY(smm_node_read(&work, node, hipGraphNodeTypeMemcpy, copy));
    *copy = smm_copy_for_driver(&work.copy);
    return hipSuccess;
}

/* ---- Fills ---- */

hipError_t hipGraphAddMemsetNode(hipGraphNode_t *node, hipGraph_t graph,
                                 const hipGraphNode_t *dependencies, size_t count,
                                 const hipMemsetParams *fill) {
    SMM_HIP_REQUIRE(fill);
    return hipGraphAddNode(node, graph, dependencies, count, NODE(Memset, .memset = *fill));
}

hipError_t hipGraphMemsetNodeSetParams(hipGraphNode_t node, const hipMemsetParams *fill) {
    SMM_HIP_REQUIRE(fill);
    return hipGraphNodeSetParams(node, NODE(Memset, .memset = *fill));
}

hipError_t hipGraphExecMemsetNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                           const hipMemsetParams *fill) {
    SMM_HIP_REQUIRE(fill);
    return hipGraphExecNodeSetParams(exec, node, NODE(Memset, .memset = *fill));
}

hipError_t hipGraphMemsetNodeGetParams(hipGraphNode_t node, hipMemsetParams *fill) {
    smm_work work;
    SMM_HIP_TRY(smm_node_read(&work, node, hipGraphNodeTypeMemset, fill));
    *fill = work.fill;
    return hipSuccess;
}

/* HIP 6 gives the next two functions a structure of their own. Its element size, which is never 0,
 * lies where HIP 7's has the upper half of a height. */
static hipMemsetParams fill_of_either_release(const void *given) {
    HIP_MEMSET_NODE_PARAMS older;
    memcpy(&older, given, sizeof older);
    if (!older.elementSize) return *(const hipMemsetParams *)given;
    return (hipMemsetParams){older.dst,   older.elementSize, older.height,
                             older.pitch, older.value,       older.width};
}

hipError_t hipDrvGraphAddMemsetNode(hipGraphNode_t *node, hipGraph_t graph,
                                    const hipGraphNode_t *dependencies, size_t count,
                                    const HIP_MEMSET_NODE_PARAMS *fill, hipCtx_t context) {
    (void)context;
    SMM_HIP_REQUIRE(fill);
    return hipGraphAddNode(node, graph, dependencies, count,
                           NODE(Memset, .memset = fill_of_either_release(fill)));
}

hipError_t hipDrvGraphExecMemsetNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                              const HIP_MEMSET_NODE_PARAMS *fill,
                                              hipCtx_t context) {
    (void)context;
    SMM_HIP_REQUIRE(fill);
    return hipGraphExecNodeSetParams(exec, node,
                                     NODE(Memset, .memset = fill_of_either_release(fill)));
}

/* ---- Host functions ---- */

hipError_t hipGraphAddHostNode(hipGraphNode_t *node, hipGraph_t graph,
                               const hipGraphNode_t *dependencies, size_t count,
                               const hipHostNodeParams *host) {
    SMM_HIP_REQUIRE(host);
    return hipGraphAddNode(node, graph, dependencies, count, NODE(Host, .host = *host));
}

hipError_t hipGraphHostNodeSetParams(hipGraphNode_t node, const hipHostNodeParams *host) {
    SMM_HIP_REQUIRE(host);
    return hipGraphNodeSetParams(node, NODE(Host, .host = *host));
}

hipError_t hipGraphExecHostNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                         const hipHostNodeParams *host) {
    SMM_HIP_REQUIRE(host);
    return hipGraphExecNodeSetParams(exec, node, NODE(Host, .host = *host));
}

hipError_t hipGraphHostNodeGetParams(hipGraphNode_t node, hipHostNodeParams *host) {
    smm_work work;
    SMM_HIP_TRY(smm_node_read(&work, node, hipGraphNodeTypeHost, host));
    *host = work.host;
    return hipSuccess;
}

/* ---- Events ---- */

hipError_t hipGraphAddEventRecordNode(hipGraphNode_t *node, hipGraph_t graph,
                                      const hipGraphNode_t *dependencies, size_t count,
                                      hipEvent_t event) {
    return hipGraphAddNode(node, graph, dependencies, count,
                           NODE(EventRecord, .eventRecord.event = event));
}

hipError_t hipGraphEventRecordNodeSetEvent(hipGraphNode_t node, hipEvent_t event) {
    return hipGraphNodeSetParams(node, NODE(EventRecord, .eventRecord.event = event));
}

hipError_t hipGraphExecEventRecordNodeSetEvent(hipGraphExec_t exec, hipGraphNode_t node,
                                               hipEvent_t event) {
    return hipGraphExecNodeSetParams(exec, node, NODE(EventRecord, .eventRecord.event = event));
}

hipError_t hipGraphEventRecordNodeGetEvent(hipGraphNode_t node, hipEvent_t *event) {
    smm_work work;
    SMM_HIP_TRY(smm_node_read(&work, node, hipGraphNodeTypeEventRecord, event));
    *event = work.event;
    return hipSuccess;
}

hipError_t hipGraphAddEventWaitNode(hipGraphNode_t *node, hipGraph_t graph,
                                    const hipGraphNode_t *dependencies, size_t count,
                                    hipEvent_t event) {
    return hipGraphAddNode(node, graph, dependencies, count,
                           NODE(WaitEvent, .eventWait.event = event));
}

hipError_t hipGraphEventWaitNodeSetEvent(hipGraphNode_t node, hipEvent_t event) {
    return hipGraphNodeSetParams(node, NODE(WaitEvent, .eventWait.event = event));
}

hipError_t hipGraphExecEventWaitNodeSetEvent(hipGraphExec_t exec, hipGraphNode_t node,
                                             hipEvent_t event) {
    return hipGraphExecNodeSetParams(exec, node, NODE(WaitEvent, .eventWait.event = event));
}

hipError_t hipGraphEventWaitNodeGetEvent(hipGraphNode_t node, hipEvent_t *event) {
    smm_work work;
    SMM_HIP_TRY(smm_node_read(&work, node, hipGraphNodeTypeWaitEvent, event));
    *event = work.event;
    return hipSuccess;
}

/* ---- Child graphs, and nothing ---- */

hipError_t hipGraphAddChildGraphNode(hipGraphNode_t *node, hipGraph_t graph,
                                     const hipGraphNode_t *dependencies, size_t count,
                                     hipGraph_t child) {
    return hipGraphAddNode(node, graph, dependencies, count, NODE(Graph, .graph.graph = child));
}

hipError_t hipGraphChildGraphNodeGetGraph(hipGraphNode_t node, hipGraph_t *child) {
    smm_work work;
    SMM_HIP_TRY(smm_node_read(&work, node, hipGraphNodeTypeGraph, child));
    *child = work.graph;
    return hipSuccess;
}

hipError_t hipGraphAddEmptyNode(hipGraphNode_t *node, hipGraph_t graph,
                                const hipGraphNode_t *dependencies, size_t count) {
    return hipGraphAddNode(node, graph, dependencies, count,
                           &(hipGraphNodeParams){hipGraphNodeTypeEmpty});
}

/* ---- Memory ---- */

hipError_t hipGraphAddMemAllocNode(hipGraphNode_t *node, hipGraph_t graph,
                                   const hipGraphNode_t *dependencies, size_t count,
                                   hipMemAllocNodeParams *wanted) {
    SMM_HIP_REQUIRE(wanted);
    hipGraphNodeParams *general = NODE(MemAlloc, .alloc = *wanted);
    SMM_HIP_TRY(hipGraphAddNode(node, graph, dependencies, count, general));
    wanted->dptr = general->alloc.dptr;
    return hipSuccess;
}

hipError_t hipGraphMemAllocNodeGetParams(hipGraphNode_t node, hipMemAllocNodeParams *made) {
    smm_work work;
    SMM_HIP_TRY(smm_node_read(&work, node, hipGraphNodeTypeMemAlloc, made));
    *made = (hipMemAllocNodeParams){
        {hipMemAllocationTypePinned, .location = {hipMemLocationTypeDevice}},
        .bytesize = work.allocation->bytes,
        .dptr = work.allocation->start};
    return hipSuccess;
}

hipError_t hipGraphAddMemFreeNode(hipGraphNode_t *node, hipGraph_t graph,
                                  const hipGraphNode_t *dependencies, size_t count, void *pointer) {
    return hipGraphAddNode(node, graph, dependencies, count, NODE(MemFree, .free.dptr = pointer));
}

hipError_t hipDrvGraphAddMemFreeNode(hipGraphNode_t *node, hipGraph_t graph,
                                     const hipGraphNode_t *dependencies, size_t count,
                                     hipDeviceptr_t pointer) {
    return hipGraphAddMemFreeNode(node, graph, dependencies, count, pointer);
}

hipError_t hipGraphMemFreeNodeGetParams(hipGraphNode_t node, void *pointer) {
    smm_work work;
    SMM_HIP_TRY(smm_node_read(&work, node, hipGraphNodeTypeMemFree, pointer));
    *(void **)pointer = work.allocation->start;
    return hipSuccess;
}
