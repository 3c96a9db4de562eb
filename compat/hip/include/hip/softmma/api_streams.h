/* HIP's host API: streams and events. */
#ifndef SOFTMMA_HIP_API_STREAMS_H
#define SOFTMMA_HIP_API_STREAMS_H

#include <hip/softmma/api_types.h>

typedef void (*hipStreamCallback_t)(hipStream_t stream, hipError_t status, void *user);

#define hipStreamLegacy ((hipStream_t)1)
#define hipStreamPerThread ((hipStream_t)2)
#define hipStreamDefault 0
#define hipStreamNonBlocking 1
#define hipEventDefault 0
#define hipEventBlockingSync 1
#define hipEventDisableTiming 2
#define hipEventInterprocess 4
#define hipEventDisableSystemFence 0x20000000
#define hipEventReleaseToDevice 0x40000000
#define hipEventReleaseToSystem 0x80000000
#define hipEventRecordDefault 0
#define hipEventRecordExternal 1
#define hipEventWaitDefault 0
#define hipEventWaitExternal 1

SOFTMMA_HIP_API hipError_t hipStreamCreateWithPriority(hipStream_t *stream, unsigned flags,
                                                       int priority);
SOFTMMA_HIP_API hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags);
SOFTMMA_HIP_API hipError_t hipStreamCreate(hipStream_t *stream);
SOFTMMA_HIP_API hipError_t hipStreamDestroy(hipStream_t stream);
SOFTMMA_HIP_API hipError_t hipDeviceGetStreamPriorityRange(int *least, int *greatest);
SOFTMMA_HIP_API hipError_t hipStreamGetFlags(hipStream_t stream, unsigned *flags);
SOFTMMA_HIP_API hipError_t hipStreamGetPriority(hipStream_t stream, int *priority);
SOFTMMA_HIP_API hipError_t hipStreamGetId(hipStream_t stream, unsigned long long *id);
SOFTMMA_HIP_API hipError_t hipStreamGetDevice(hipStream_t stream, hipDevice_t *device);
SOFTMMA_HIP_API int hipGetStreamDeviceId(hipStream_t stream);
SOFTMMA_HIP_API hipError_t hipStreamSynchronize(hipStream_t stream);
SOFTMMA_HIP_API hipError_t hipStreamQuery(hipStream_t stream);
SOFTMMA_HIP_API hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void *user);
SOFTMMA_HIP_API hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t function,
                                                void *user, unsigned flags);

SOFTMMA_HIP_API hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags);
SOFTMMA_HIP_API hipError_t hipEventCreate(hipEvent_t *event);
SOFTMMA_HIP_API hipError_t hipEventDestroy(hipEvent_t event);
SOFTMMA_HIP_API hipError_t hipEventRecordWithFlags(hipEvent_t event,
                                                   hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr),
                                                   unsigned flags SOFTMMA_HIP_DEFAULT(0));
SOFTMMA_HIP_API hipError_t hipEventRecord(hipEvent_t event,
                                          hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event,
                                              unsigned flags SOFTMMA_HIP_DEFAULT(0));
SOFTMMA_HIP_API hipError_t hipEventSynchronize(hipEvent_t event);
SOFTMMA_HIP_API hipError_t hipEventQuery(hipEvent_t event);
SOFTMMA_HIP_API hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start,
                                               hipEvent_t stop);

#endif
