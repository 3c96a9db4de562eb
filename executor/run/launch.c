/* Checks a launch, and lays out what its kernel reads about it. */
#include "../check/check.h"
#include "group.h"
#include "program.h"
#include "workers.h"

#include <stdlib.h>

enum {
    MOST_THREADS = 1024,
    MOST_SCRATCH_BYTES = 256 << 10, /* of a thread */
    PRELOAD_PROLOGUE = 256          /* bytes of code for cards that cannot preload arguments */
};

/* HSA's kernel dispatch packet. */
typedef struct packet {
    uint16_t header, dimensions, block[3], reserved;
    uint32_t grid[3], scratch_bytes, lds_bytes;
    uint64_t descriptor, arguments, reserved_words[2];
} packet;

/* Code objects of version 4 look in the queue for the apertures. */
typedef struct queue {
    uint32_t before[16], shared_aperture, private_aperture, after[46];
} queue;

typedef struct constants {
    packet packet;
    queue queue;
    _Alignas(64) char arguments[];
} constants;

static bool measure(smx_dispatch *dispatch, smx_error *error) {
    const smx_launch *launch = dispatch->launch;
    const smx_kernel *kernel = launch->kernel;
    uint64_t threads = 1;
    dispatch->group_count = 1;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t grid = launch->shape.grid[axis], block = launch->shape.block[axis];
        if (!block || block > MOST_THREADS || (threads *= block) > MOST_THREADS)
            return smx_fail(error, SMX_BAD_LAUNCH, "a block of %s must have from 1 to %d threads",
                            smx_title_of(kernel).text, MOST_THREADS);
        dispatch->groups[axis] = (grid + block - 1) / block;
        if (__builtin_mul_overflow(dispatch->group_count, dispatch->groups[axis],
                                   &dispatch->group_count) ||
            (axis && dispatch->family == SMX_GFX12 && dispatch->groups[axis] > 1 << 16))
            return smx_fail(error, SMX_BAD_LAUNCH, "the grid of %s has too many blocks",
                            smx_title_of(kernel).text);
    }

    uint64_t lds = (uint64_t)kernel->descriptor.lds_bytes + launch->shape.dynamic_lds_bytes;
    uint64_t scratch = (uint64_t)kernel->descriptor.scratch_bytes +
                       (kernel->has_dynamic_stack ? launch->stack_bytes : 0);
    unsigned most_lds = (dispatch->family == SMX_GFX950 ? 160 : 64) << 10;
    if (lds > most_lds)
        return smx_fail(error, SMX_BAD_LAUNCH,
                        "%s needs more than the card's %u bytes of shared memory",
                        smx_title_of(kernel).text, most_lds);
    if (scratch > MOST_SCRATCH_BYTES)
        return smx_fail(error, SMX_BAD_LAUNCH, "%s needs more than %d bytes of stack for a thread",
                        smx_title_of(kernel).text, MOST_SCRATCH_BYTES);
    dispatch->lds_bytes = lds;
    dispatch->scratch_bytes = scratch;
    /* An odd number of cache lines keeps the lanes from crowding a few of the cache's sets. */
    dispatch->scratch_stride = scratch ? 64 * ((scratch + 63) / 64 | 1) : 0;
    return true;
}

static void describe(constants *c, const smx_dispatch *dispatch) {
    enum { KERNEL_DISPATCH = 2 };
    const smx_shape *shape = &dispatch->launch->shape;
    c->packet = (packet){KERNEL_DISPATCH,
                         .dimensions = shape->grid[2] > 1   ? 3
                                       : shape->grid[1] > 1 ? 2
                                                            : 1,
                         .block = {shape->block[0], shape->block[1], shape->block[2]},
                         .grid = {shape->grid[0], shape->grid[1], shape->grid[2]},
                         .scratch_bytes = dispatch->scratch_bytes,
                         .lds_bytes = dispatch->lds_bytes,
                         .descriptor = (uintptr_t)dispatch->launch->kernel->descriptor_address,
                         .arguments = (uintptr_t)c->arguments};
    c->queue =
        (queue){.shared_aperture = SMX_SHARED_APERTURE, .private_aperture = SMX_PRIVATE_APERTURE};
}

/* Hand-written kernels read, and preload, a little past what their metadata declares. */
static size_t argument_room(const smx_kernel *kernel) {
    size_t preload_end =
        4 * ((kernel->descriptor.preload >> 7) + field(kernel->descriptor.preload, 0, 7));
    size_t declared = MAX(kernel->kernarg_bytes, preload_end);
    return (declared / 256 + 2) * 256;
}

bool smx_run(const smx_launch *launch, smx_error *error) {
    const smx_kernel *kernel = launch->kernel;
    smx_dispatch dispatch = {launch, smx_object_target(smx_program_object(launch->program))->family,
                             .error = error};
    const char *refusal = smx_descriptor_refusal(&kernel->descriptor, dispatch.family);
    if (refusal)
        return smx_fail(error, SMX_UNSUPPORTED, "%s asks for %s, which are not modelled",
                        smx_title_of(kernel).text, refusal);
    if (!measure(&dispatch, error)) return false;

    uint64_t entry =
        (uintptr_t)kernel->entry + (field(kernel->descriptor.preload, 0, 7) ? PRELOAD_PROLOGUE : 0);
    size_t bytes = sizeof(constants) + argument_room(kernel);
    dispatch.entry = smx_program_enter(launch->program, entry, kernel->lanes);
    constants *c = dispatch.entry ? aligned_alloc(_Alignof(constants), bytes) : NULL;
    if (!c || (launch->host.report && !smx_begin_launch_checks(&dispatch))) {
        free(c);
        return smx_fail(error, SMX_NO_MEMORY, "there is not enough memory to launch %s",
                        smx_title_of(kernel).text);
    }

    memset(c, 0, bytes);
    describe(c, &dispatch);
    dispatch.constants = (smx_range){(char *)c, bytes};
    dispatch.packet = (char *)&c->packet;
    dispatch.queue = (char *)&c->queue;
    dispatch.arguments = c->arguments;
    bool is_packed = smx_arguments_pack(c->arguments, kernel, &launch->shape, &launch->parameters,
                                        &launch->services, &c->queue, error);
    dispatch.has_failed = !is_packed;
    if (is_packed) smx_run_groups(&dispatch);
    if (dispatch.checks) smx_end_launch_checks(&dispatch);
    free(c);
    return !dispatch.has_failed;
}
