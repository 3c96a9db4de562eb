/* Runs the kernels of AMDGPU code objects on the CPU. Load an object, make a program of it, and
 * launch its kernels. */
#ifndef SMX_EXECUTOR_H
#define SMX_EXECUTOR_H

#include "load/arguments.h"

/* An object's code, decoded as it is needed. The object must outlive it. Any number of threads may
 * launch its kernels at once. */
typedef struct smx_program smx_program;

smx_program *smx_program_create(const smx_object *object, smx_error *error);
void smx_program_destroy(smx_program *program);

/* Before any launch, chooses one of softmma_cpu_kernel()'s instruction sets in place of the best.
 */
void smx_program_use_kernel(smx_program *program, const char *name);

/* One allocation. It must stay until the launch ends. */
typedef struct smx_region {
    smx_range range;
    bool read_only;
} smx_region;

/* What a launch asks of whoever made it. Each is called from any of the launch's threads, several
 * at once. */
typedef struct smx_host {
    void *context;

    /* Finds the allocation that holds this byte. A kernel reaches nothing else, besides its own
     * image, arguments, LDS and scratch. */
    bool (*find)(void *context, uint64_t address, smx_region *region);

    /* A wave has sent an interrupt or is asleep, perhaps awaiting an answer. May be NULL. */
    void (*attend)(void *context);

    /* Whether arithmetic with this evidence may run. NULL admits all. */
    bool (*admits)(void *context, const softmma_instruction *instruction,
                   softmma_evidence evidence);
} smx_host;

typedef struct smx_launch {
    smx_program *program;
    const smx_kernel *kernel;
    smx_shape shape;
    smx_parameters parameters;
    smx_services services;
    smx_host host;
    uint32_t stack_bytes;     /* of each thread, if the kernel has a dynamic stack */
    uint32_t resident_groups; /* how many the card holds at once, and so may wait for each other */
    uint64_t seed;            /* unless 0, it shuffles the waves' turns */
} smx_launch;

/* Returns when every workgroup has ended, or after the first fault. The message then names the
 * kernel, the place in the grid and the line of source. */
bool smx_run(const smx_launch *launch, smx_error *error);

#endif
