/* HIP's host API: graphs, and capturing them from streams. */
#ifndef SOFTMMA_HIP_API_GRAPHS_H
#define SOFTMMA_HIP_API_GRAPHS_H

#include <hip/softmma/api_kernels.h>
#include <hip/softmma/api_transfers.h>

typedef struct ihipGraph *hipGraph_t;
typedef struct hipGraphNode *hipGraphNode_t;
typedef struct hipGraphExec *hipGraphExec_t;
typedef struct hipUserObject *hipUserObject_t;
typedef struct hipGraphEdgeData hipGraphEdgeData;

typedef enum hipGraphNodeType {
    hipGraphNodeTypeKernel = 0,
    hipGraphNodeTypeMemcpy = 1,
    hipGraphNodeTypeMemset = 2,
    hipGraphNodeTypeHost = 3,
    hipGraphNodeTypeGraph = 4,
    hipGraphNodeTypeEmpty = 5,
    hipGraphNodeTypeWaitEvent = 6,
    hipGraphNodeTypeEventRecord = 7,
    hipGraphNodeTypeExtSemaphoreSignal = 8,
    hipGraphNodeTypeExtSemaphoreWait = 9,
    hipGraphNodeTypeMemAlloc = 10,
    hipGraphNodeTypeMemFree = 11
} hipGraphNodeType;

SOFTMMA_HIP_API hipError_t hipGraphCreate(hipGraph_t *graph, unsigned flags);
SOFTMMA_HIP_API hipError_t hipGraphDestroy(hipGraph_t graph);
SOFTMMA_HIP_API hipError_t hipGraphDestroyNode(hipGraphNode_t node);
SOFTMMA_HIP_API hipError_t hipGraphNodeGetType(hipGraphNode_t node, hipGraphNodeType *type);
SOFTMMA_HIP_API hipError_t hipGraphAddDependencies(hipGraph_t graph, const hipGraphNode_t *from,
                                                   const hipGraphNode_t *to, size_t count);
SOFTMMA_HIP_API hipError_t hipGraphRemoveDependencies(hipGraph_t graph, const hipGraphNode_t *from,
                                                      const hipGraphNode_t *to, size_t count);
SOFTMMA_HIP_API hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t *nodes, size_t *count);
SOFTMMA_HIP_API hipError_t hipGraphGetRootNodes(hipGraph_t graph, hipGraphNode_t *nodes,
                                                size_t *count);
SOFTMMA_HIP_API hipError_t hipGraphNodeGetDependencies(hipGraphNode_t node, hipGraphNode_t *nodes,
                                                       size_t *count);
SOFTMMA_HIP_API hipError_t hipGraphNodeGetDependentNodes(hipGraphNode_t node, hipGraphNode_t *nodes,
                                                         size_t *count);
SOFTMMA_HIP_API hipError_t hipGraphGetEdges(hipGraph_t graph, hipGraphNode_t *from,
                                            hipGraphNode_t *to, size_t *count);
SOFTMMA_HIP_API hipError_t hipGraphClone(hipGraph_t *clone, hipGraph_t graph);
SOFTMMA_HIP_API hipError_t hipGraphNodeFindInClone(hipGraphNode_t *node, hipGraphNode_t original,
                                                   hipGraph_t clone);

/* ---- Nodes ---- */

typedef struct hipKernelNodeParams {
    dim3 blockDim;
    void **extra;
    void *func;
    dim3 gridDim;
    void **kernelParams;
    unsigned sharedMemBytes;
} hipKernelNodeParams;

typedef struct hipMemcpyNodeParams {
    int flags, reserved[3];
    hipMemcpy3DParms copyParams;
} hipMemcpyNodeParams;

typedef struct hipMemsetParams {
    void *dst;
    unsigned elementSize;
    size_t height, pitch;
    unsigned value;
    size_t width;
} hipMemsetParams;

typedef struct HIP_MEMSET_NODE_PARAMS {
    hipDeviceptr_t dst;
    size_t pitch;
    unsigned value, elementSize;
    size_t width, height;
} HIP_MEMSET_NODE_PARAMS;

typedef struct hipHostNodeParams {
    hipHostFn_t fn;
    void *userData;
} hipHostNodeParams;

typedef struct hipChildGraphNodeParams {
    hipGraph_t graph;
} hipChildGraphNodeParams;

typedef struct hipEventWaitNodeParams {
    hipEvent_t event;
} hipEventWaitNodeParams;

typedef struct hipEventRecordNodeParams {
    hipEvent_t event;
} hipEventRecordNodeParams;

typedef struct hipMemAllocNodeParams {
    hipMemPoolProps poolProps;
    const hipMemAccessDesc *accessDescs;
    size_t accessDescCount, bytesize;
    void *dptr;
} hipMemAllocNodeParams;

typedef struct hipMemFreeNodeParams {
    void *dptr;
} hipMemFreeNodeParams;

typedef struct hipGraphNodeParams {
    hipGraphNodeType type;
    int reserved0[3];
    union {
        long long reserved1[29];
        hipKernelNodeParams kernel;
        hipMemcpyNodeParams memcpy;
        hipMemsetParams memset;
        hipHostNodeParams host;
        hipChildGraphNodeParams graph;
        hipEventWaitNodeParams eventWait;
        hipEventRecordNodeParams eventRecord;
        hipMemAllocNodeParams alloc;
        hipMemFreeNodeParams free;
    };
    long long reserved2;
} hipGraphNodeParams;

SOFTMMA_HIP_API hipError_t hipGraphAddNode(hipGraphNode_t *node, hipGraph_t graph,
                                           const hipGraphNode_t *dependencies, size_t count,
                                           hipGraphNodeParams *parameters);
SOFTMMA_HIP_API hipError_t hipGraphNodeSetParams(hipGraphNode_t node,
                                                 hipGraphNodeParams *parameters);
SOFTMMA_HIP_API hipError_t hipGraphExecNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                                     hipGraphNodeParams *parameters);
SOFTMMA_HIP_API hipError_t hipGraphKernelNodeSetAttribute(hipGraphNode_t node,
                                                          hipLaunchAttributeID attribute,
                                                          const hipLaunchAttributeValue *value);
SOFTMMA_HIP_API hipError_t hipGraphKernelNodeGetAttribute(hipGraphNode_t node,
                                                          hipLaunchAttributeID attribute,
                                                          hipLaunchAttributeValue *value);
SOFTMMA_HIP_API hipError_t hipGraphKernelNodeCopyAttributes(hipGraphNode_t from, hipGraphNode_t to);

SOFTMMA_HIP_API hipError_t hipGraphAddKernelNode(hipGraphNode_t *node, hipGraph_t graph,
                                                 const hipGraphNode_t *dependencies, size_t count,
                                                 const hipKernelNodeParams *kernel);
SOFTMMA_HIP_API hipError_t hipGraphKernelNodeSetParams(hipGraphNode_t node,
                                                       const hipKernelNodeParams *kernel);
SOFTMMA_HIP_API hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                                           const hipKernelNodeParams *kernel);
SOFTMMA_HIP_API hipError_t hipGraphKernelNodeGetParams(hipGraphNode_t node,
                                                       hipKernelNodeParams *kernel);
SOFTMMA_HIP_API hipError_t hipGraphAddMemcpyNode(hipGraphNode_t *node, hipGraph_t graph,
                                                 const hipGraphNode_t *dependencies, size_t count,
                                                 const hipMemcpy3DParms *copy);
SOFTMMA_HIP_API hipError_t hipGraphMemcpyNodeSetParams(hipGraphNode_t node,
                                                       const hipMemcpy3DParms *copy);
SOFTMMA_HIP_API hipError_t hipGraphExecMemcpyNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                                           hipMemcpy3DParms *copy);
SOFTMMA_HIP_API hipError_t hipGraphMemcpyNodeGetParams(hipGraphNode_t node, hipMemcpy3DParms *copy);
SOFTMMA_HIP_API hipError_t hipGraphAddMemcpyNode1D(hipGraphNode_t *node, hipGraph_t graph,
                                                   const hipGraphNode_t *dependencies, size_t count,
                                                   void *to, const void *from, size_t bytes,
                                                   hipMemcpyKind kind);
SOFTMMA_HIP_API hipError_t hipGraphMemcpyNodeSetParams1D(hipGraphNode_t node, void *to,
                                                         const void *from, size_t bytes,
                                                         hipMemcpyKind kind);
SOFTMMA_HIP_API hipError_t hipGraphExecMemcpyNodeSetParams1D(hipGraphExec_t exec,
                                                             hipGraphNode_t node, void *to,
                                                             const void *from, size_t bytes,
                                                             hipMemcpyKind kind);
SOFTMMA_HIP_API hipError_t hipGraphAddMemcpyNodeToSymbol(hipGraphNode_t *node, hipGraph_t graph,
                                                         const hipGraphNode_t *dependencies,
                                                         size_t count, const void *symbol,
                                                         const void *from, size_t bytes,
                                                         size_t offset, hipMemcpyKind kind);
SOFTMMA_HIP_API hipError_t hipGraphMemcpyNodeSetParamsToSymbol(hipGraphNode_t node,
                                                               const void *symbol, const void *from,
                                                               size_t bytes, size_t offset,
                                                               hipMemcpyKind kind);
SOFTMMA_HIP_API hipError_t hipGraphExecMemcpyNodeSetParamsToSymbol(
    hipGraphExec_t exec, hipGraphNode_t node, const void *symbol, const void *from, size_t bytes,
    size_t offset, hipMemcpyKind kind);
SOFTMMA_HIP_API hipError_t hipGraphAddMemcpyNodeFromSymbol(hipGraphNode_t *node, hipGraph_t graph,
                                                           const hipGraphNode_t *dependencies,
                                                           size_t count, void *to,
                                                           const void *symbol, size_t bytes,
                                                           size_t offset, hipMemcpyKind kind);
SOFTMMA_HIP_API hipError_t hipGraphMemcpyNodeSetParamsFromSymbol(hipGraphNode_t node, void *to,
                                                                 const void *symbol, size_t bytes,
                                                                 size_t offset, hipMemcpyKind kind);
SOFTMMA_HIP_API hipError_t hipGraphExecMemcpyNodeSetParamsFromSymbol(hipGraphExec_t exec,
                                                                     hipGraphNode_t node, void *to,
                                                                     const void *symbol,
                                                                     size_t bytes, size_t offset,
                                                                     hipMemcpyKind kind);
SOFTMMA_HIP_API hipError_t hipDrvGraphAddMemcpyNode(hipGraphNode_t *node, hipGraph_t graph,
                                                    const hipGraphNode_t *dependencies,
                                                    size_t count, const HIP_MEMCPY3D *copy,
                                                    hipCtx_t context);
SOFTMMA_HIP_API hipError_t hipDrvGraphMemcpyNodeSetParams(hipGraphNode_t node,
                                                          const HIP_MEMCPY3D *copy);
SOFTMMA_HIP_API hipError_t hipDrvGraphExecMemcpyNodeSetParams(hipGraphExec_t exec,
                                                              hipGraphNode_t node,
                                                              const HIP_MEMCPY3D *copy,
                                                              hipCtx_t context);
SOFTMMA_HIP_API hipError_t hipDrvGraphMemcpyNodeGetParams(hipGraphNode_t node, HIP_MEMCPY3D *copy);
SOFTMMA_HIP_API hipError_t hipGraphAddMemsetNode(hipGraphNode_t *node, hipGraph_t graph,
                                                 const hipGraphNode_t *dependencies, size_t count,
                                                 const hipMemsetParams *fill);
SOFTMMA_HIP_API hipError_t hipGraphMemsetNodeSetParams(hipGraphNode_t node,
                                                       const hipMemsetParams *fill);
SOFTMMA_HIP_API hipError_t hipGraphExecMemsetNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                                           const hipMemsetParams *fill);
SOFTMMA_HIP_API hipError_t hipGraphMemsetNodeGetParams(hipGraphNode_t node, hipMemsetParams *fill);
SOFTMMA_HIP_API hipError_t hipDrvGraphAddMemsetNode(hipGraphNode_t *node, hipGraph_t graph,
                                                    const hipGraphNode_t *dependencies,
                                                    size_t count,
                                                    const HIP_MEMSET_NODE_PARAMS *fill,
                                                    hipCtx_t context);
SOFTMMA_HIP_API hipError_t hipDrvGraphExecMemsetNodeSetParams(hipGraphExec_t exec,
                                                              hipGraphNode_t node,
                                                              const HIP_MEMSET_NODE_PARAMS *fill,
                                                              hipCtx_t context);
SOFTMMA_HIP_API hipError_t hipGraphAddHostNode(hipGraphNode_t *node, hipGraph_t graph,
                                               const hipGraphNode_t *dependencies, size_t count,
                                               const hipHostNodeParams *host);
SOFTMMA_HIP_API hipError_t hipGraphHostNodeSetParams(hipGraphNode_t node,
                                                     const hipHostNodeParams *host);
SOFTMMA_HIP_API hipError_t hipGraphExecHostNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                                         const hipHostNodeParams *host);
SOFTMMA_HIP_API hipError_t hipGraphHostNodeGetParams(hipGraphNode_t node, hipHostNodeParams *host);
SOFTMMA_HIP_API hipError_t hipGraphAddEventRecordNode(hipGraphNode_t *node, hipGraph_t graph,
                                                      const hipGraphNode_t *dependencies,
                                                      size_t count, hipEvent_t event);
SOFTMMA_HIP_API hipError_t hipGraphEventRecordNodeSetEvent(hipGraphNode_t node, hipEvent_t event);
SOFTMMA_HIP_API hipError_t hipGraphExecEventRecordNodeSetEvent(hipGraphExec_t exec,
                                                               hipGraphNode_t node,
                                                               hipEvent_t event);
SOFTMMA_HIP_API hipError_t hipGraphEventRecordNodeGetEvent(hipGraphNode_t node, hipEvent_t *event);
SOFTMMA_HIP_API hipError_t hipGraphAddEventWaitNode(hipGraphNode_t *node, hipGraph_t graph,
                                                    const hipGraphNode_t *dependencies,
                                                    size_t count, hipEvent_t event);
SOFTMMA_HIP_API hipError_t hipGraphEventWaitNodeSetEvent(hipGraphNode_t node, hipEvent_t event);
SOFTMMA_HIP_API hipError_t hipGraphExecEventWaitNodeSetEvent(hipGraphExec_t exec,
                                                             hipGraphNode_t node, hipEvent_t event);
SOFTMMA_HIP_API hipError_t hipGraphEventWaitNodeGetEvent(hipGraphNode_t node, hipEvent_t *event);
SOFTMMA_HIP_API hipError_t hipGraphAddChildGraphNode(hipGraphNode_t *node, hipGraph_t graph,
                                                     const hipGraphNode_t *dependencies,
                                                     size_t count, hipGraph_t child);
SOFTMMA_HIP_API hipError_t hipGraphChildGraphNodeGetGraph(hipGraphNode_t node, hipGraph_t *child);
SOFTMMA_HIP_API hipError_t hipGraphAddEmptyNode(hipGraphNode_t *node, hipGraph_t graph,
                                                const hipGraphNode_t *dependencies, size_t count);
SOFTMMA_HIP_API hipError_t hipGraphAddMemAllocNode(hipGraphNode_t *node, hipGraph_t graph,
                                                   const hipGraphNode_t *dependencies, size_t count,
                                                   hipMemAllocNodeParams *wanted);
SOFTMMA_HIP_API hipError_t hipGraphMemAllocNodeGetParams(hipGraphNode_t node,
                                                         hipMemAllocNodeParams *made);
SOFTMMA_HIP_API hipError_t hipGraphAddMemFreeNode(hipGraphNode_t *node, hipGraph_t graph,
                                                  const hipGraphNode_t *dependencies, size_t count,
                                                  void *pointer);
SOFTMMA_HIP_API hipError_t hipDrvGraphAddMemFreeNode(hipGraphNode_t *node, hipGraph_t graph,
                                                     const hipGraphNode_t *dependencies,
                                                     size_t count, hipDeviceptr_t pointer);
SOFTMMA_HIP_API hipError_t hipGraphMemFreeNodeGetParams(hipGraphNode_t node, void *pointer);

/* ---- Executable graphs ---- */

typedef enum hipGraphInstantiateFlags {
    hipGraphInstantiateFlagAutoFreeOnLaunch = 1,
    hipGraphInstantiateFlagUpload = 2,
    hipGraphInstantiateFlagDeviceLaunch = 4,
    hipGraphInstantiateFlagUseNodePriority = 8
} hipGraphInstantiateFlags;

typedef enum hipGraphInstantiateResult {
    hipGraphInstantiateSuccess = 0,
    hipGraphInstantiateError = 1
} hipGraphInstantiateResult;

typedef struct hipGraphInstantiateParams {
    hipGraphNode_t errNode_out;
    unsigned long long flags;
    hipGraphInstantiateResult result_out;
    hipStream_t uploadStream;
} hipGraphInstantiateParams;

typedef enum hipGraphExecUpdateResult {
    hipGraphExecUpdateSuccess = 0,
    hipGraphExecUpdateError = 1,
    hipGraphExecUpdateErrorTopologyChanged = 2,
    hipGraphExecUpdateErrorNodeTypeChanged = 3,
    hipGraphExecUpdateErrorFunctionChanged = 4,
    hipGraphExecUpdateErrorParametersChanged = 5,
    hipGraphExecUpdateErrorNotSupported = 6,
    hipGraphExecUpdateErrorUnsupportedFunctionChange = 7
} hipGraphExecUpdateResult;

SOFTMMA_HIP_API hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *exec, hipGraph_t graph,
                                                        unsigned long long flags);
SOFTMMA_HIP_API hipError_t hipGraphInstantiate(hipGraphExec_t *exec, hipGraph_t graph,
                                               hipGraphNode_t *culprit, char *log,
                                               size_t log_bytes);
SOFTMMA_HIP_API hipError_t hipGraphInstantiateWithParams(hipGraphExec_t *exec, hipGraph_t graph,
                                                         hipGraphInstantiateParams *parameters);
SOFTMMA_HIP_API hipError_t hipGraphExecDestroy(hipGraphExec_t exec);
SOFTMMA_HIP_API hipError_t hipGraphExecGetFlags(hipGraphExec_t exec, unsigned long long *flags);
SOFTMMA_HIP_API hipError_t hipGraphUpload(hipGraphExec_t exec, hipStream_t stream);
SOFTMMA_HIP_API hipError_t hipGraphLaunch(hipGraphExec_t exec, hipStream_t stream);
SOFTMMA_HIP_API hipError_t hipGraphNodeSetEnabled(hipGraphExec_t exec, hipGraphNode_t node,
                                                  unsigned enabled);
SOFTMMA_HIP_API hipError_t hipGraphNodeGetEnabled(hipGraphExec_t exec, hipGraphNode_t node,
                                                  unsigned *enabled);
SOFTMMA_HIP_API hipError_t hipGraphExecUpdate(hipGraphExec_t exec, hipGraph_t graph,
                                              hipGraphNode_t *culprit,
                                              hipGraphExecUpdateResult *result);
SOFTMMA_HIP_API hipError_t hipGraphExecChildGraphNodeSetParams(hipGraphExec_t exec,
                                                               hipGraphNode_t node,
                                                               hipGraph_t child);

/* ---- User objects ---- */

enum { hipUserObjectNoDestructorSync = 1, hipGraphUserObjectMove = 1 };

SOFTMMA_HIP_API hipError_t hipUserObjectCreate(hipUserObject_t *object, void *resource,
                                               hipHostFn_t destroy, unsigned count, unsigned flags);
SOFTMMA_HIP_API hipError_t hipUserObjectRetain(hipUserObject_t object,
                                               unsigned count SOFTMMA_HIP_DEFAULT(1));
SOFTMMA_HIP_API hipError_t hipUserObjectRelease(hipUserObject_t object,
                                                unsigned count SOFTMMA_HIP_DEFAULT(1));
SOFTMMA_HIP_API hipError_t hipGraphRetainUserObject(hipGraph_t graph, hipUserObject_t object,
                                                    unsigned count SOFTMMA_HIP_DEFAULT(1),
                                                    unsigned flags SOFTMMA_HIP_DEFAULT(0));
SOFTMMA_HIP_API hipError_t hipGraphReleaseUserObject(hipGraph_t graph, hipUserObject_t object,
                                                     unsigned count SOFTMMA_HIP_DEFAULT(1));

/* ---- Capture ---- */

typedef enum hipStreamCaptureMode {
    hipStreamCaptureModeGlobal = 0,
    hipStreamCaptureModeThreadLocal = 1,
    hipStreamCaptureModeRelaxed = 2
} hipStreamCaptureMode;

typedef enum hipStreamCaptureStatus {
    hipStreamCaptureStatusNone = 0,
    hipStreamCaptureStatusActive = 1,
    hipStreamCaptureStatusInvalidated = 2
} hipStreamCaptureStatus;

enum { hipStreamAddCaptureDependencies = 0, hipStreamSetCaptureDependencies = 1 };

SOFTMMA_HIP_API hipError_t hipStreamUpdateCaptureDependencies(
    hipStream_t stream, hipGraphNode_t *nodes, size_t count, unsigned flags SOFTMMA_HIP_DEFAULT(0));
SOFTMMA_HIP_API hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode);
SOFTMMA_HIP_API hipError_t hipStreamBeginCaptureToGraph(hipStream_t stream, hipGraph_t graph,
                                                        const hipGraphNode_t *dependencies,
                                                        const hipGraphEdgeData *edges, size_t count,
                                                        hipStreamCaptureMode mode);
SOFTMMA_HIP_API hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *graph);
SOFTMMA_HIP_API hipError_t
hipStreamGetCaptureInfo_v2(hipStream_t stream, hipStreamCaptureStatus *status,
                           unsigned long long *id SOFTMMA_HIP_DEFAULT(nullptr),
                           hipGraph_t *graph SOFTMMA_HIP_DEFAULT(nullptr),
                           const hipGraphNode_t **dependencies SOFTMMA_HIP_DEFAULT(nullptr),
                           size_t *count SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipStreamGetCaptureInfo(hipStream_t stream,
                                                   hipStreamCaptureStatus *status,
                                                   unsigned long long *id);
SOFTMMA_HIP_API hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status);
SOFTMMA_HIP_API hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode);

#endif
