/* All the memory that kernels may reach, to the byte. */
#ifndef SMM_HIP_ALLOCATIONS_H
#define SMM_HIP_ALLOCATIONS_H

#include "call.h"
#include "executor/executor.h"

typedef enum smm_owner {
    SMM_ALLOCATED,  /* by the program, which frees it */
    SMM_REGISTERED, /* the program's own memory, lent by hipHostRegister */
    SMM_HEAP,       /* by a kernel's malloc */
    SMM_RUNTIME,    /* a managed variable, or a buffer of the services */
    SMM_IMAGE       /* part of a module */
} smm_owner;

/* A pool keeps no memory back, so it is an account. */
struct ihipMemPoolHandle_t {
    uint64_t used, used_peak, reserved_peak;
    uint64_t most; /* 0 for no limit */
    uint64_t release_threshold;
    int reuse[3];
};

typedef struct smm_allocation {
    char *start;
    size_t bytes;
    hipMemoryType type;
    smm_owner owner;
    unsigned flags;
    bool read_only;    /* for kernels */
    hipMemPool_t pool; /* or NULL */
    uint64_t id;
    uint64_t begun; /* an id from when it last became live; or 0 */
    size_t gap;     /* the bytes of its block that follow it */

    /* See fresh.h. */
    _Atomic uint64_t *written;
    _Atomic size_t full_words; /* so many of the first have every bit set */
    _Atomic bool is_written_by_host;
    smx_deferrals deferrals;

    /* A graph's allocation keeps its address while the graph lasts, and is live only between its
     * allocating node and its release. Whatever is neither live nor held is destroyed. */
    _Atomic bool live;
    int holders;

    /* hipMemAdvise's and hipMemPrefetchAsync's, kept for the whole allocation. */
    bool read_mostly, accessed_by_device, coarse;
    int preferred_location, prefetch_location;
} smm_allocation;

/* Records `wanted`, which is not yet live. Unless it has a start, it gets memory with this
 * alignment. NULL if there is no memory, or if it overlaps another. */
smm_allocation *smm_allocation_create(smm_allocation wanted, size_t alignment);

void smm_allocation_begin(smm_allocation *allocation);
void smm_allocation_end(smm_allocation *allocation);
void smm_allocation_let_go(smm_allocation *allocation);

/* One that has any of these bytes, live or not; or NULL. */
smm_allocation *smm_allocation_within(const void *start, size_t bytes);

/* The live one that has this byte; or NULL. */
smm_allocation *smm_allocation_at(const void *address);

/* The same, for any of a launch's threads. */
bool smm_allocation_region(uint64_t address, smx_region *region);

/* Whether it is device memory that is not fine-grained or otherwise meant for the host too. */
bool smm_is_plain(const smm_allocation *allocation);

/* Whether it is one of the buffers through which kernels reach the runtime. */
bool smm_is_service(const smm_allocation *allocation);

/* Ends all that the program and its kernels have made. */
void smm_allocations_reset(void);

/* The pool's allocations outlive it. */
void smm_allocations_leave_pool(hipMemPool_t pool);

size_t smm_device_memory_used(void);
size_t smm_host_memory(void);

#endif
