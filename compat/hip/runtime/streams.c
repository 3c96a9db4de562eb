#include "streams.h"

#include "capture.h"
#include "handles.h"
#include "work.h"

/* The greater priority is the lesser number. */
enum { GREATEST_PRIORITY = -1, LEAST_PRIORITY = 1 };

static struct ihipStream_t legacy = {.number = SMM_LEGACY};
static _Thread_local struct ihipStream_t per_thread = {.number = SMM_PER_THREAD};

bool smm_stream_exists(hipStream_t resolved) {
    return resolved == &legacy || resolved == &per_thread || smm_handle_is(SMM_STREAM, resolved);
}

hipError_t smm_stream_resolve(hipStream_t *stream) {
    if (!*stream || *stream == hipStreamLegacy) *stream = &legacy;
    if (*stream == hipStreamPerThread) *stream = &per_thread;
    SMM_HIP_REQUIRE_OR(smm_stream_exists(*stream), hipErrorContextIsDestroyed);
    if (!(*stream)->id) (*stream)->id = smm_fresh_id();
    return hipSuccess;
}

bool smm_stream_is_legacy(hipStream_t resolved) {
    return resolved == &legacy;
}

hipError_t hipStreamCreateWithPriority(hipStream_t *stream, unsigned flags, int priority) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(stream && flags <= hipStreamNonBlocking);
    SMM_HIP_REQUIRE_MEMORY(*stream = smm_handle_create(SMM_STREAM, sizeof **stream));
    static int created;
    created = created % INT32_MAX + 1;
    **stream =
        (struct ihipStream_t){smm_fresh_id(), flags, (priority > 0) - (priority < 0), created};
    return hipSuccess;
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
    return hipStreamCreateWithPriority(stream, flags, 0);
}

hipError_t hipStreamCreate(hipStream_t *stream) {
    return hipStreamCreateWithFlags(stream, hipStreamDefault);
}

hipError_t hipStreamDestroy(hipStream_t stream) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE_OR((uintptr_t)stream > (uintptr_t)hipStreamPerThread, hipErrorInvalidHandle);
    SMM_HIP_REQUIRE_OR(smm_handle_is(SMM_STREAM, stream), hipErrorContextIsDestroyed);
    smm_capture_abandon_if_begun_by(stream);
    smm_host_waits_for_stream(stream); /* as AMD's runtime does */
    smm_handle_destroy(SMM_STREAM, stream);
    return hipSuccess;
}

hipError_t hipDeviceGetStreamPriorityRange(int *least, int *greatest) {
    SMM_HIP_CALL();
    if (least) *least = LEAST_PRIORITY;
    if (greatest) *greatest = GREATEST_PRIORITY;
    return hipSuccess;
}

static hipError_t read_stream(struct ihipStream_t *state, hipStream_t stream, const void *answer) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(answer);
    SMM_HIP_TRY(smm_stream_resolve(&stream));
    *state = *stream;
    return hipSuccess;
}

hipError_t hipStreamGetFlags(hipStream_t stream, unsigned *flags) {
    struct ihipStream_t state;
    SMM_HIP_TRY(read_stream(&state, stream, flags));
    *flags = state.flags;
    return hipSuccess;
}

hipError_t hipStreamGetPriority(hipStream_t stream, int *priority) {
    struct ihipStream_t state;
    SMM_HIP_TRY(read_stream(&state, stream, priority));
    *priority = state.priority;
    return hipSuccess;
}

hipError_t hipStreamGetId(hipStream_t stream, unsigned long long *id) {
    struct ihipStream_t state;
    SMM_HIP_TRY(read_stream(&state, stream, id));
    *id = state.id;
    return hipSuccess;
}

hipError_t hipStreamGetDevice(hipStream_t stream, hipDevice_t *device) {
    struct ihipStream_t state;
    SMM_HIP_TRY(read_stream(&state, stream, device));
    *device = 0;
    return hipSuccess;
}

int hipGetStreamDeviceId(hipStream_t stream) {
    hipDevice_t device;
    return hipStreamGetDevice(stream, &device) == hipSuccess ? device : -1;
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
    SMM_HIP_CALL();
    SMM_HIP_TRY(smm_stream_resolve(&stream));
    SMM_HIP_TRY(smm_capture_check_waitable(stream));
    SMM_HIP_TRY(smm_capture_check_unsafe());
    smm_host_waits_for_stream(stream);
    return hipSuccess;
}

hipError_t hipStreamQuery(hipStream_t stream) {
    return hipStreamSynchronize(stream);
}

hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void *user) {
    return smm_work_submit(&(smm_work){hipGraphNodeTypeHost, .host = {function, user}}, stream);
}

typedef struct stream_callback {
    hipStreamCallback_t function;
    hipStream_t stream;
    void *user;
} stream_callback;

static void call_back(void *closure) {
    const stream_callback *callback = closure;
    callback->function(callback->stream, hipSuccess, callback->user);
}

/* No capture takes a callback, so it has run before its closure goes. */
hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t function, void *user,
                                unsigned flags) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(function && !flags);
    stream_callback callback = {function, stream, user};
    SMM_HIP_TRY(smm_stream_resolve(&stream));
    SMM_HIP_TRY(smm_capture_check_waitable(stream));
    return hipLaunchHostFunc(stream, call_back, &callback);
}
