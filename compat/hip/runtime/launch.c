/* HIP's many ways to launch a kernel. */
#include "handles.h"
#include "kernel.h"

#include <hip/hip_ext.h>

static hipError_t launch_with(const smm_launch_request *request,
                              const hipLaunchAttribute *attributes, unsigned count,
                              hipStream_t stream) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(attributes || !count);
    smm_work work;
    SMM_HIP_TRY(smm_work_of_launch(&work, request));
    for (unsigned i = 0; i < count; i++)
        SMM_HIP_TRY(smm_kernel_set_attribute(&work.kernel, attributes[i].id, &attributes[i].val));
    return smm_work_submit(&work, stream);
}

static hipError_t launch(const smm_launch_request *request, hipStream_t stream) {
    return launch_with(request, NULL, 0, stream);
}

/* Either event may be NULL. */
static hipError_t launch_between(hipEvent_t start, const smm_launch_request *request,
                                 hipEvent_t stop, hipStream_t stream) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(!start || smm_handle_is(SMM_EVENT, start));
    SMM_HIP_REQUIRE(!stop || smm_handle_is(SMM_EVENT, stop));
    if (start) SMM_HIP_TRY(hipEventRecord(start, stream));
    SMM_HIP_TRY(launch(request, stream));
    return stop ? hipEventRecord(stop, stream) : hipSuccess;
}

/* ---- By the kernel's stub ---- */

hipError_t hipLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                           size_t shared_bytes, hipStream_t stream) {
    return launch(&(smm_launch_request){kernel, grid, block, shared_bytes, arguments}, stream);
}

hipError_t hipLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                      unsigned shared_bytes, hipStream_t stream) {
    smm_launch_request request = {kernel,       grid,      block,
                                  shared_bytes, arguments, .cooperative = true};
    return launch(&request, stream);
}

/* The one flag lets a kernel overtake earlier work, of which there is none. */
hipError_t hipExtLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                              size_t shared_bytes, hipStream_t stream, hipEvent_t start,
                              hipEvent_t stop, int flags) {
    (void)flags;
    smm_launch_request request = {kernel, grid, block, shared_bytes, arguments};
    return launch_between(start, &request, stop, stream);
}

hipError_t hipLaunchKernelExC(const hipLaunchConfig_t *config, const void *kernel,
                              void **arguments) {
    SMM_HIP_REQUIRE_OR(config, hipErrorInvalidConfiguration);
    smm_launch_request request = {kernel, config->gridDim, config->blockDim,
                                  config->dynamicSmemBytes, arguments};
    return launch_with(&request, config->attrs, config->numAttrs, config->stream);
}

/* ---- By a module's function ---- */

/* These calls have their own codes for two mistakes. */
static hipError_t check_module_launch(const smm_launch_request *request) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE_OR(smm_handle_is(SMM_FUNCTION, request->kernel), hipErrorInvalidHandle);
    dim3 grid = request->grid, block = request->block;
    if (grid.x && grid.y && grid.z && block.x && block.y && block.z) return hipSuccess;
    return smm_hip_complain(hipErrorInvalidValue, "kernel %s: its grid or its block is empty",
                            hipKernelNameRef((hipFunction_t)request->kernel));
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned block_x, unsigned block_y,
                                 unsigned block_z, unsigned shared_bytes, hipStream_t stream,
                                 void **arguments, void **extra) {
    dim3 grid = {grid_x, grid_y, grid_z}, block = {block_x, block_y, block_z};
    smm_launch_request request = {function, grid, block, shared_bytes, arguments, extra};
    SMM_HIP_TRY(check_module_launch(&request));
    return launch(&request, stream);
}

hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned grid_x,
                                            unsigned grid_y, unsigned grid_z, unsigned block_x,
                                            unsigned block_y, unsigned block_z,
                                            unsigned shared_bytes, hipStream_t stream,
                                            void **arguments) {
    dim3 grid = {grid_x, grid_y, grid_z}, block = {block_x, block_y, block_z};
    SMM_HIP_TRY(check_module_launch(&(smm_launch_request){function, grid, block}));
    return hipLaunchCooperativeKernel(function, grid, block, arguments, shared_bytes, stream);
}

hipError_t hipDrvLaunchKernelEx(const HIP_LAUNCH_CONFIG *config, hipFunction_t function,
                                void **arguments, void **extra) {
    SMM_HIP_REQUIRE(config);
    dim3 grid = {config->gridDimX, config->gridDimY, config->gridDimZ};
    dim3 block = {config->blockDimX, config->blockDimY, config->blockDimZ};
    smm_launch_request request = {function, grid, block, config->sharedMemBytes, arguments, extra};
    SMM_HIP_TRY(check_module_launch(&request));
    return launch_with(&request, config->attrs, config->numAttrs, config->hStream);
}

hipError_t hipExtModuleLaunchKernel(hipFunction_t function, uint32_t threads_x, uint32_t threads_y,
                                    uint32_t threads_z, uint32_t block_x, uint32_t block_y,
                                    uint32_t block_z, size_t shared_bytes, hipStream_t stream,
                                    void **arguments, void **extra, hipEvent_t start,
                                    hipEvent_t stop, uint32_t flags) {
    (void)flags;
    dim3 grid = {threads_x, threads_y, threads_z}, block = {block_x, block_y, block_z};
    smm_launch_request request = {function, grid, block, shared_bytes, arguments, extra};
    request.grid_counts_threads = true;
    SMM_HIP_TRY(check_module_launch(&request));
    return launch_between(start, &request, stop, stream);
}

hipError_t hipHccModuleLaunchKernel(hipFunction_t function, uint32_t threads_x, uint32_t threads_y,
                                    uint32_t threads_z, uint32_t block_x, uint32_t block_y,
                                    uint32_t block_z, size_t shared_bytes, hipStream_t stream,
                                    void **arguments, void **extra, hipEvent_t start,
                                    hipEvent_t stop) {
    return hipExtModuleLaunchKernel(function, threads_x, threads_y, threads_z, block_x, block_y,
                                    block_z, shared_bytes, stream, arguments, extra, start, stop,
                                    0);
}

/* Older headers declared those two with C++'s linkage. */
#define ALSO_NAMED(function, name)                                                                 \
    extern __typeof__(function) function##_in_cxx __asm__(name) __attribute__((alias(#function)))

ALSO_NAMED(hipExtModuleLaunchKernel, "_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjm"
                                     "P12ihipStream_tPPvS4_P11ihipEvent_tS6_j");
ALSO_NAMED(hipHccModuleLaunchKernel, "_Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjm"
                                     "P12ihipStream_tPPvS4_P11ihipEvent_tS6_");

/* ---- On each device of a list, which can hold only the one ---- */

static hipError_t check_device_list(const void *list, long count, unsigned flags) {
    SMM_HIP_REQUIRE(list && count == 1);
    SMM_HIP_REQUIRE(flags <= (hipCooperativeLaunchMultiDeviceNoPreSync |
                              hipCooperativeLaunchMultiDeviceNoPostSync));
    return hipSuccess;
}

hipError_t hipExtLaunchMultiKernelMultiDevice(hipLaunchParams *list, int count, unsigned flags) {
    SMM_HIP_TRY(check_device_list(list, count, flags));
    return hipLaunchKernel(list->func, list->gridDim, list->blockDim, list->args, list->sharedMem,
                           list->stream);
}

hipError_t hipLaunchCooperativeKernelMultiDevice(hipLaunchParams *list, int count, unsigned flags) {
    SMM_HIP_TRY(check_device_list(list, count, flags));
    smm_launch_request request = {list->func, list->gridDim, list->blockDim, list->sharedMem,
                                  list->args};
    request.cooperative = true;
    return launch(&request, list->stream);
}

hipError_t hipModuleLaunchCooperativeKernelMultiDevice(hipFunctionLaunchParams *list,
                                                       unsigned count, unsigned flags) {
    SMM_HIP_TRY(check_device_list(list, count, flags));
    return hipModuleLaunchCooperativeKernel(
        list->function, list->gridDimX, list->gridDimY, list->gridDimZ, list->blockDimX,
        list->blockDimY, list->blockDimZ, list->sharedMemBytes, list->hStream, list->kernelParams);
}

/* ---- In steps: <<<...>>> pushes its configuration, and the kernel's stub pops it ---- */

typedef struct configuration {
    dim3 grid, block;
    size_t shared_bytes;
    hipStream_t stream;
} configuration;

/* A launch's arguments may themselves launch. */
enum { DEEPEST = 32, MOST_ARGUMENT_BYTES = 4096 };

static _Thread_local struct {
    configuration stack[DEEPEST];
    int depth;
    char arguments[MOST_ARGUMENT_BYTES]; /* from hipSetupArgument */
    size_t argument_bytes;
} pending;

hipError_t hipConfigureCall(dim3 grid, dim3 block, size_t shared_bytes, hipStream_t stream) {
    /* An argument that throws leaves its configuration behind, so the oldest one gives way. */
    if (pending.depth == DEEPEST)
        memmove(pending.stack, pending.stack + 1, --pending.depth * sizeof *pending.stack);
    pending.stack[pending.depth++] = (configuration){grid, block, shared_bytes, stream};
    pending.argument_bytes = 0;
    return hipSuccess;
}

// NOLINTBEGIN(bugprone-reserved-identifier): clang chose these names.

hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                      hipStream_t stream) {
    return hipConfigureCall(grid, block, shared_bytes, stream);
}

/* The stub launches whatever this returns, so a failure leaves it an empty grid. */
hipError_t __hipPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                     hipStream_t *stream) {
    bool is_there = pending.depth > 0;
    configuration top = is_there ? pending.stack[--pending.depth] : (configuration){0};
    *grid = top.grid;
    *block = top.block;
    *shared_bytes = top.shared_bytes;
    *stream = top.stream;
    return is_there ? hipSuccess : smm_hip_fail(hipErrorMissingConfiguration);
}

// NOLINTEND(bugprone-reserved-identifier)

hipError_t hipSetupArgument(const void *argument, size_t bytes, size_t offset) {
    SMM_HIP_REQUIRE_OR(pending.depth, hipErrorMissingConfiguration);
    SMM_HIP_REQUIRE(argument);
    if (offset > MOST_ARGUMENT_BYTES || bytes > MOST_ARGUMENT_BYTES - offset)
        return smm_hip_complain(hipErrorInvalidValue, "hipSetupArgument takes at most %d bytes",
                                MOST_ARGUMENT_BYTES);
    memcpy(pending.arguments + offset, argument, bytes);
    if (offset + bytes > pending.argument_bytes) pending.argument_bytes = offset + bytes;
    return hipSuccess;
}

hipError_t hipLaunchByPtr(const void *kernel) {
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, pending.arguments,
                     HIP_LAUNCH_PARAM_BUFFER_SIZE, &pending.argument_bytes, HIP_LAUNCH_PARAM_END};
    smm_launch_request request = {kernel, .extra = extra};
    hipStream_t stream;
    SMM_HIP_TRY(
        __hipPopCallConfiguration(&request.grid, &request.block, &request.shared_bytes, &stream));
    return launch(&request, stream);
}
