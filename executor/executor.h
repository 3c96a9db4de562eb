/* Runs the kernels of AMDGPU code objects on the CPU. Load an object, make a program of it, and
 * launch its kernels. */
#ifndef SMX_EXECUTOR_H
#define SMX_EXECUTOR_H

#include "check/deferrals.h"
#include "check/footprint.h"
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

    /* For the checks. */
    bool is_shared_with_host; /* so the host may end a poll */
    bool is_unchecked;        /* the runtime's own, whose protocols are not the kernel's */
    bool is_printed;          /* one of those, in which printf's arguments go to the host */

    /* A bit for each byte, from the lowest bit of the first word, and kernels set those that they
     * write. A byte was never written if its bit is clear and it still holds smx_fresh_byte(). NULL
     * if all count as written; otherwise the range starts at a multiple of 64. */
    _Atomic uint64_t *written;
    bool is_written_exact; /* a clear bit says so alone, whatever the byte holds */

    /* NULL if all that is stored there is an output. Otherwise the range is aligned likewise. */
    smx_deferrals *deferrals;
} smx_region;

/* What memory holds before it is written. */
static inline uint8_t smx_fresh_byte(uint64_t seed) {
    return seed ? 0xff : 0;
}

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

    /* Says what lies at an address that `find` does not know, as in "which is pageable memory of
     * the host's". Returns false if it cannot tell. May be NULL. */
    bool (*identify)(void *context, uint64_t address, char *text, size_t room);

    /* Takes a mistake that the checks found, after which the kernel goes on. Each place is reported
     * once for a program, and calls do not overlap. NULL turns the checks off. */
    smx_listener *report;

    /* Called once, after the last workgroup of a launch with checks. May be NULL. */
    void (*review)(void *context, const smx_footprint *footprint);
} smx_host;

typedef struct smx_observer smx_observer; /* see run/observer.h */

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
    bool is_tritons; /* its buffers' offsets are signed, and its waves repeat each other's loads */
    const smx_observer *observer; /* or NULL */
    bool has_one_thread;          /* the caller's, whatever OpenMP allows */
} smx_launch;

/* Returns when every workgroup has ended, or after the first fault. The message then names the
 * kernel, the place in the grid and the line of source. */
bool smx_run(const smx_launch *launch, smx_error *error);

#endif
