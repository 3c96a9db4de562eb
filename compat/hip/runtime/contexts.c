/* Contexts. In HIP they all mean the device, so only each thread's stack of them is kept. */
#include "device.h"
#include "handles.h"

struct ihipCtx_t {
    unsigned flags;
};

enum { DEEPEST = 64 };

static struct ihipCtx_t primary;
static int primary_holders;

static _Thread_local hipCtx_t stack[DEEPEST];
static _Thread_local int depth;

static hipCtx_t current(void) {
    return depth ? stack[depth - 1] : &primary;
}

static bool is_context(hipCtx_t context) {
    return context == &primary || smm_handle_is(SMM_CONTEXT, context);
}

hipError_t hipCtxPushCurrent(hipCtx_t context) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE_OR(is_context(context), hipErrorInvalidContext);
    if (depth == DEEPEST)
        return smm_hip_complain(hipErrorOutOfMemory, "a thread stacks at most %d contexts",
                                DEEPEST);
    stack[depth++] = context;
    return hipSuccess;
}

hipError_t hipCtxPopCurrent(hipCtx_t *context) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE_OR(depth, hipErrorInvalidContext);
    if (context) *context = current();
    depth--;
    return hipSuccess;
}

hipError_t hipCtxSetCurrent(hipCtx_t context) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE_OR(!context || is_context(context), hipErrorInvalidContext);
    if (depth) depth--;
    return context ? hipCtxPushCurrent(context) : hipSuccess;
}

hipError_t hipCtxGetCurrent(hipCtx_t *context) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(context);
    *context = current();
    return hipSuccess;
}

hipError_t hipCtxCreate(hipCtx_t *context, unsigned flags, hipDevice_t device) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(context && device == 0);
    SMM_HIP_REQUIRE_MEMORY(*context = smm_handle_create(SMM_CONTEXT, sizeof **context));
    (*context)->flags = flags;
    hipError_t error = hipCtxPushCurrent(*context);
    if (error) smm_handle_destroy(SMM_CONTEXT, *context);
    return error;
}

hipError_t hipCtxDestroy(hipCtx_t context) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(is_context(context));
    if (depth && current() == context) depth--;
    if (context != &primary) smm_handle_destroy(SMM_CONTEXT, context);
    return hipSuccess;
}

hipError_t hipCtxGetFlags(unsigned *flags) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(flags);
    SMM_HIP_REQUIRE_OR(is_context(current()), hipErrorContextIsDestroyed);
    *flags = current()->flags;
    return hipSuccess;
}

hipError_t hipCtxGetDevice(hipDevice_t *device) {
    return hipGetDevice(device);
}

hipError_t hipCtxSynchronize(void) {
    return hipDeviceSynchronize();
}

hipError_t hipDevicePrimaryCtxRetain(hipCtx_t *context, hipDevice_t device) {
    SMM_HIP_CALL();
    SMM_HIP_TRY(smm_hip_check_ordinal(device));
    SMM_HIP_REQUIRE(context);
    primary_holders++;
    *context = &primary;
    return hipSuccess;
}

hipError_t hipDevicePrimaryCtxRelease(hipDevice_t device) {
    SMM_HIP_CALL();
    SMM_HIP_TRY(smm_hip_check_ordinal(device));
    if (primary_holders) primary_holders--;
    return hipSuccess;
}

hipError_t hipDevicePrimaryCtxGetState(hipDevice_t device, unsigned *flags, int *active) {
    SMM_HIP_CALL();
    SMM_HIP_TRY(smm_hip_check_ordinal(device));
    if (flags) *flags = primary.flags;
    if (active) *active = primary_holders > 0;
    return hipSuccess;
}

/* As upstream, where the primary context is always in use and is never torn down. */
hipError_t hipDevicePrimaryCtxSetFlags(hipDevice_t device, unsigned flags) {
    (void)flags;
    SMM_HIP_TRY(hipSetDevice(device));
    return smm_hip_fail(hipErrorContextAlreadyInUse);
}

hipError_t hipDevicePrimaryCtxReset(hipDevice_t device) {
    return hipSetDevice(device);
}
