/* A thread's worker is made at its first launch, and freed when the thread ends. */
#include "worker.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* All of a worker's stacks are one mapping, of which only the pages that lanes touch take memory.
 * A guard between two stacks splits it, and Linux allows a process 65,530 mappings, so only so
 * many stacks get one. The first threads do, and any lane may run on those. */
enum {
    STACK_BYTES = 512 * 1024,
    GUARD_BYTES = 64 * 1024,
    MAX_GUARDS = 8192,
    ALL_STACKS_BYTES = SMM_HIP_MAX_THREADS * (GUARD_BYTES + STACK_BYTES)
};

/* Stacks that were evenly spaced would share a few sets of the cache and of the TLB. */
enum { STAGGER_BYTES = 4096 + 5 * 64, MAX_STAGGER_BYTES = 64 * 1024 };

SMM_THREAD_LOCAL smm_worker *smm_this_worker;

static atomic_uint guards;
static pthread_key_t key;

static void destroy(void *argument) {
    smm_worker *worker = argument;
    smm_free_ops(worker);
    smm_free_shared(worker);
    if (__asan_unpoison_memory_region)
        __asan_unpoison_memory_region(worker->stacks,
                                      (size_t)worker->fibers * (GUARD_BYTES + STACK_BYTES));
    munmap(worker->stacks, ALL_STACKS_BYTES);
    guards -= worker->guards;
    free(worker);
    smm_this_worker = NULL;
}

__attribute__((constructor)) static void create_key(void) {
    pthread_key_create(&key, destroy);
}

static smm_worker *create(void) {
    void *memory;
    if (posix_memalign(&memory, SMM_HIP_ALIGNMENT, sizeof(smm_worker)) != 0) return NULL;
    smm_worker *worker = memset(memory, 0, sizeof *worker);
    worker->stacks = mmap(NULL, ALL_STACKS_BYTES, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (worker->stacks == MAP_FAILED) {
        free(worker);
        return NULL;
    }
    madvise(worker->stacks, ALL_STACKS_BYTES, MADV_NOHUGEPAGE);
    smm_watch_crashes();
    pthread_setspecific(key, worker);
    softmma_hip_this_wave = &worker->wave;
    return worker;
}

static void add_fiber(smm_worker *worker) {
    size_t number = worker->fibers++;
    char *guard = worker->stacks + number * (GUARD_BYTES + STACK_BYTES);
    if (guards < MAX_GUARDS && mprotect(guard, GUARD_BYTES, PROT_NONE) == 0) {
        guards++;
        worker->guards++;
    }
    smm_fiber_init(&worker->lanes[number].fiber, guard + GUARD_BYTES,
                   STACK_BYTES - number * STAGGER_BYTES % MAX_STAGGER_BYTES, smm_lane_main);
}

smm_worker *smm_worker_acquire(unsigned threads) {
    if (!smm_this_worker) smm_this_worker = create();
    while (smm_this_worker && smm_this_worker->fibers < threads)
        add_fiber(smm_this_worker);
    return smm_this_worker;
}
