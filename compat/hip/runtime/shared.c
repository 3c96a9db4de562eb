/* Shared memory. Each variable is a heap block of its own, which gives it AddressSanitizer's red
 * zones. Dynamic memory has one address for good, so its unused end is poisoned instead. */
#include "worker.h"

#include <stdlib.h>
#include <string.h>

struct smm_shared_variable {
    smm_shared_variable *next;
    void *start;
    size_t bytes;
    uint64_t counted_in; /* a block's serial number */
};

/* Any address within the hardware's shared memory is then inside the poisoned end. */
enum { DYNAMIC_BYTES = 2 * SMM_HIP_MAX_SHARED };

/* The host can get here too, through a variable at namespace scope. */
static smm_worker *own_worker(void) {
    smm_worker *worker = smm_worker_acquire(0);
    if (!worker) softmma_hip_fault("there is no memory left for shared memory");
    return worker;
}

static void *allocate(size_t bytes, size_t alignment) {
    void *start;
    if (posix_memalign(&start, alignment > SMM_HIP_ALIGNMENT ? alignment : SMM_HIP_ALIGNMENT,
                       bytes))
        softmma_hip_fault("there is no memory left for %zu bytes of shared memory", bytes);
    return memset(start, smm_hip_seed() ? SMM_HIP_POISON : 0, bytes);
}

void *softmma_hip_dynamic_shared(void) {
    smm_worker *worker = own_worker();
    if (!worker->dynamic_shared) worker->dynamic_shared = allocate(DYNAMIC_BYTES, 0);
    return worker->dynamic_shared;
}

void *softmma_hip_static_shared(size_t bytes, size_t alignment) {
    smm_worker *worker = own_worker();
    smm_shared_variable *variable = allocate(sizeof *variable, 0);
    *variable = (smm_shared_variable){worker->shared_variables, allocate(bytes, alignment), bytes};
    worker->shared_variables = variable;
    return variable->start;
}

int softmma_hip_use_shared(const volatile void *start) {
    smm_worker *worker = smm_this_worker;
    smm_shared_variable *variable = worker->shared_variables;
    while (variable->start != start)
        variable = variable->next;
    if (!worker->launch || variable->counted_in == worker->block_serial) return 0;

    variable->counted_in = worker->block_serial;
    worker->wave.shared_bytes += variable->bytes;
    const softmma_arch *arch = worker->launch->arch;
    if (worker->wave.shared_bytes > smm_hip_shared_limit(arch))
        softmma_hip_fault("the block needs %zu bytes of shared memory, past %s's limit of %zu",
                          worker->wave.shared_bytes, arch->name, smm_hip_shared_limit(arch));
    return 0;
}

void smm_begin_shared(smm_worker *worker) {
    size_t bytes = worker->wave.shared_bytes = worker->launch->dynamic_bytes;
    char *dynamic = softmma_hip_dynamic_shared();
    worker->block_serial++;
    if (__asan_poison_memory_region) {
        __asan_poison_memory_region(dynamic, DYNAMIC_BYTES);
        __asan_unpoison_memory_region(dynamic, bytes);
    }
    if (!worker->launch->seed) return;
    memset(dynamic, SMM_HIP_POISON, bytes);
    for (smm_shared_variable *each = worker->shared_variables; each; each = each->next)
        memset(each->start, SMM_HIP_POISON, each->bytes);
}

void smm_free_shared(smm_worker *worker) {
    free(worker->dynamic_shared);
    while (worker->shared_variables) {
        smm_shared_variable *variable = worker->shared_variables;
        worker->shared_variables = variable->next;
        free(variable->start);
        free(variable);
    }
}
