#include "arguments.h"

#include "kinds.h"

#include <string.h>

static bool pack_declared(char *segment, const smx_kernel *kernel, const smx_parameters *parameters,
                          smx_error *error) {
    if (!parameters->each) {
        size_t given = parameters->packed ? parameters->packed_bytes : 0;
        if (!given && kernel->parameter_count)
            return smx_fail(error, SMX_BAD_LAUNCH, "%s has %zu parameters, but was given none",
                            smx_title_of(kernel).text, kernel->parameter_count);
        /* The gaps go too, since hand-written metadata may leave out what the code reads. */
        size_t room = kernel->argument_count > kernel->parameter_count
                          ? kernel->arguments[kernel->parameter_count].offset
                          : kernel->kernarg_bytes;
        if (given && room) memcpy(segment, parameters->packed, given < room ? given : room);
        return true;
    }

    if (!kernel->argument_count && kernel->descriptor.kernarg_bytes)
        return smx_fail(error, SMX_BAD_LAUNCH,
                        "the metadata does not describe the parameters of %s, so they must be "
                        "passed in one buffer",
                        smx_title_of(kernel).text);
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const smx_argument *parameter = &kernel->arguments[i];
        if (!parameter->size) continue;
        if (!parameters->each[i])
            return smx_fail(error, SMX_BAD_LAUNCH, "the pointer to parameter %zu of %s is null", i,
                            smx_title_of(kernel).text);
        memcpy(segment + parameter->offset, parameters->each[i], parameter->size);
    }
    return true;
}

bool smx_arguments_pack(char *segment, const smx_kernel *kernel, const smx_shape *shape,
                        const smx_parameters *parameters, const smx_services *services,
                        const void *queue, smx_error *error) {
    if (kernel->refused_kind)
        return smx_fail(error, SMX_UNSUPPORTED, "%s has an argument of the kind %s",
                        smx_title_of(kernel).text, kernel->refused_kind);

    /* HIP has no global offsets and no launches from the device, so those stay zero. */
    uint64_t hidden[SMX_KIND_COUNT] = {
        [SMX_HIDDEN_GRID_DIMS] = 3, /* HIP says so of every grid */
        [SMX_HIDDEN_DYNAMIC_LDS_SIZE] = shape->dynamic_lds_bytes,
        [SMX_HIDDEN_PRIVATE_BASE] = SMX_PRIVATE_APERTURE,
        [SMX_HIDDEN_SHARED_BASE] = SMX_SHARED_APERTURE,
        [SMX_HIDDEN_QUEUE] = (uintptr_t)queue,
        [SMX_HIDDEN_HOSTCALL] = (uintptr_t)services->hostcall,
        [SMX_HIDDEN_PRINTF] = (uintptr_t)services->printf_buffer,
        [SMX_HIDDEN_HEAP] = (uintptr_t)services->heap,
        [SMX_HIDDEN_GRID_SYNC] = (uintptr_t)services->grid_sync,
    };
    for (int axis = 0; axis < 3; axis++) {
        uint32_t grid = shape->grid[axis], block = shape->block[axis];
        if (!block)
            return smx_fail(error, SMX_BAD_LAUNCH, "the workgroups of %s are empty",
                            smx_title_of(kernel).text);
        hidden[SMX_HIDDEN_BLOCK_COUNT_X + axis] = grid / block; /* only the whole ones */
        hidden[SMX_HIDDEN_GROUP_SIZE_X + axis] = block;
        hidden[SMX_HIDDEN_REMAINDER_X + axis] = grid % block;
    }

    if (kernel->kernarg_bytes) memset(segment, 0, kernel->kernarg_bytes);
    if (!pack_declared(segment, kernel, parameters, error)) return false;
    for (size_t i = kernel->parameter_count; i < kernel->argument_count; i++) {
        const smx_argument *argument = &kernel->arguments[i];
        size_t size = argument->size < sizeof *hidden ? argument->size : sizeof *hidden;
        if (size) memcpy(segment + argument->offset, &hidden[argument->kind], size);
    }
    return true;
}
