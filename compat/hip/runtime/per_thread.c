/* What -fgpu-default-stream=per-thread turns calls into: their default stream is the thread's. */
#include "capture.h"

static hipStream_t or_per_thread(hipStream_t stream) {
    return stream && stream != hipStreamLegacy ? stream : hipStreamPerThread;
}

static hipError_t check_may_wait(void) {
    SMM_HIP_CALL();
    return smm_capture_check_none(hipErrorStreamCaptureImplicit);
}

static hipError_t wait_after(hipError_t submitted) {
    return submitted ? submitted : hipStreamSynchronize(hipStreamPerThread);
}

hipError_t hipMemcpy_spt(void *to, const void *from, size_t bytes, hipMemcpyKind kind) {
    SMM_HIP_SITE();
    SMM_HIP_TRY(check_may_wait());
    return wait_after(hipMemcpyAsync(to, from, bytes, kind, hipStreamPerThread));
}

hipError_t hipMemcpyAsync_spt(void *to, const void *from, size_t bytes, hipMemcpyKind kind,
                              hipStream_t stream) {
    SMM_HIP_SITE();
    return hipMemcpyAsync(to, from, bytes, kind, or_per_thread(stream));
}

hipError_t hipMemcpy2D_spt(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                           size_t width, size_t height, hipMemcpyKind kind) {
    SMM_HIP_SITE();
    SMM_HIP_TRY(check_may_wait());
    return wait_after(
        hipMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind, hipStreamPerThread));
}

hipError_t hipMemcpy2DAsync_spt(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                                size_t width, size_t height, hipMemcpyKind kind,
                                hipStream_t stream) {
    SMM_HIP_SITE();
    return hipMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind,
                            or_per_thread(stream));
}

hipError_t hipMemcpy3D_spt(const hipMemcpy3DParms *copy) {
    SMM_HIP_SITE();
    SMM_HIP_TRY(check_may_wait());
    return wait_after(hipMemcpy3DAsync(copy, hipStreamPerThread));
}

hipError_t hipMemcpy3DAsync_spt(const hipMemcpy3DParms *copy, hipStream_t stream) {
    SMM_HIP_SITE();
    return hipMemcpy3DAsync(copy, or_per_thread(stream));
}

hipError_t hipMemcpyToSymbol_spt(const void *symbol, const void *from, size_t bytes, size_t offset,
                                 hipMemcpyKind kind) {
    SMM_HIP_SITE();
    SMM_HIP_TRY(check_may_wait());
    return wait_after(
        hipMemcpyToSymbolAsync(symbol, from, bytes, offset, kind, hipStreamPerThread));
}

hipError_t hipMemcpyToSymbolAsync_spt(const void *symbol, const void *from, size_t bytes,
                                      size_t offset, hipMemcpyKind kind, hipStream_t stream) {
    SMM_HIP_SITE();
    return hipMemcpyToSymbolAsync(symbol, from, bytes, offset, kind, or_per_thread(stream));
}

hipError_t hipMemcpyFromSymbol_spt(void *to, const void *symbol, size_t bytes, size_t offset,
                                   hipMemcpyKind kind) {
    SMM_HIP_SITE();
    SMM_HIP_TRY(check_may_wait());
    return wait_after(
        hipMemcpyFromSymbolAsync(to, symbol, bytes, offset, kind, hipStreamPerThread));
}

hipError_t hipMemcpyFromSymbolAsync_spt(void *to, const void *symbol, size_t bytes, size_t offset,
                                        hipMemcpyKind kind, hipStream_t stream) {
    SMM_HIP_SITE();
    return hipMemcpyFromSymbolAsync(to, symbol, bytes, offset, kind, or_per_thread(stream));
}

hipError_t hipMemset_spt(void *to, int value, size_t bytes) {
    SMM_HIP_SITE();
    SMM_HIP_TRY(check_may_wait());
    return wait_after(hipMemsetAsync(to, value, bytes, hipStreamPerThread));
}

hipError_t hipMemsetAsync_spt(void *to, int value, size_t bytes, hipStream_t stream) {
    SMM_HIP_SITE();
    return hipMemsetAsync(to, value, bytes, or_per_thread(stream));
}

hipError_t hipMemset2D_spt(void *to, size_t pitch, int value, size_t width, size_t height) {
    SMM_HIP_SITE();
    SMM_HIP_TRY(check_may_wait());
    return wait_after(hipMemset2DAsync(to, pitch, value, width, height, hipStreamPerThread));
}

hipError_t hipMemset2DAsync_spt(void *to, size_t pitch, int value, size_t width, size_t height,
                                hipStream_t stream) {
    SMM_HIP_SITE();
    return hipMemset2DAsync(to, pitch, value, width, height, or_per_thread(stream));
}

hipError_t hipMemset3D_spt(hipPitchedPtr to, int value, hipExtent extent) {
    SMM_HIP_SITE();
    SMM_HIP_TRY(check_may_wait());
    return wait_after(hipMemset3DAsync(to, value, extent, hipStreamPerThread));
}

hipError_t hipMemset3DAsync_spt(hipPitchedPtr to, int value, hipExtent extent, hipStream_t stream) {
    SMM_HIP_SITE();
    return hipMemset3DAsync(to, value, extent, or_per_thread(stream));
}

hipError_t hipLaunchKernel_spt(const void *kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared_bytes, hipStream_t stream) {
    return hipLaunchKernel(kernel, grid, block, arguments, shared_bytes, or_per_thread(stream));
}

hipError_t hipLaunchCooperativeKernel_spt(const void *kernel, dim3 grid, dim3 block,
                                          void **arguments, unsigned shared_bytes,
                                          hipStream_t stream) {
    return hipLaunchCooperativeKernel(kernel, grid, block, arguments, shared_bytes,
                                      or_per_thread(stream));
}

hipError_t hipLaunchHostFunc_spt(hipStream_t stream, hipHostFn_t function, void *user) {
    return hipLaunchHostFunc(or_per_thread(stream), function, user);
}

hipError_t hipGraphLaunch_spt(hipGraphExec_t exec, hipStream_t stream) {
    return hipGraphLaunch(exec, or_per_thread(stream));
}

hipError_t hipEventRecord_spt(hipEvent_t event, hipStream_t stream) {
    return hipEventRecord(event, or_per_thread(stream));
}

hipError_t hipStreamWaitEvent_spt(hipStream_t stream, hipEvent_t event, unsigned flags) {
    return hipStreamWaitEvent(or_per_thread(stream), event, flags);
}

hipError_t hipStreamAddCallback_spt(hipStream_t stream, hipStreamCallback_t function, void *user,
                                    unsigned flags) {
    return hipStreamAddCallback(or_per_thread(stream), function, user, flags);
}

hipError_t hipStreamGetFlags_spt(hipStream_t stream, unsigned *flags) {
    return hipStreamGetFlags(or_per_thread(stream), flags);
}

hipError_t hipStreamGetPriority_spt(hipStream_t stream, int *priority) {
    return hipStreamGetPriority(or_per_thread(stream), priority);
}

hipError_t hipStreamQuery_spt(hipStream_t stream) {
    return hipStreamQuery(or_per_thread(stream));
}

hipError_t hipStreamSynchronize_spt(hipStream_t stream) {
    return hipStreamSynchronize(or_per_thread(stream));
}

hipError_t hipStreamBeginCapture_spt(hipStream_t stream, hipStreamCaptureMode mode) {
    return hipStreamBeginCapture(or_per_thread(stream), mode);
}

hipError_t hipStreamEndCapture_spt(hipStream_t stream, hipGraph_t *graph) {
    return hipStreamEndCapture(or_per_thread(stream), graph);
}

hipError_t hipStreamIsCapturing_spt(hipStream_t stream, hipStreamCaptureStatus *status) {
    return hipStreamIsCapturing(or_per_thread(stream), status);
}

hipError_t hipStreamGetCaptureInfo_spt(hipStream_t stream, hipStreamCaptureStatus *status,
                                       unsigned long long *id) {
    return hipStreamGetCaptureInfo(or_per_thread(stream), status, id);
}

hipError_t hipStreamGetCaptureInfo_v2_spt(hipStream_t stream, hipStreamCaptureStatus *status,
                                          unsigned long long *id, hipGraph_t *graph,
                                          const hipGraphNode_t **dependencies, size_t *count) {
    return hipStreamGetCaptureInfo_v2(or_per_thread(stream), status, id, graph, dependencies,
                                      count);
}
