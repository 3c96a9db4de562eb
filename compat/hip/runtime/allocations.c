#include "allocations.h"

#include "blocks.h"
#include "fresh.h"
#include "handles.h"
#include "list.h"
#include "services.h"
#include "strays.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <unistd.h>

static void *tree;
static size_t device_bytes;

/* A kernel's malloc changes the tree while the launch's other threads search it. */
static pthread_rwlock_t tree_lock = PTHREAD_RWLOCK_INITIALIZER;

/* Ranges that overlap are equal, so one byte finds the allocation that holds it. */
static int compare(const void *left, const void *right) {
    const smm_allocation *a = left, *b = right;
    uintptr_t a_start = (uintptr_t)a->start, b_start = (uintptr_t)b->start;
    if (a_start < b_start) return -(b_start - a_start >= a->bytes);
    return a_start - b_start >= b->bytes;
}

static bool is_borrowed(const smm_allocation *allocation) {
    return allocation->owner == SMM_REGISTERED || allocation->owner == SMM_IMAGE;
}

static bool insert(smm_allocation *allocation) {
    pthread_rwlock_wrlock(&tree_lock);
    smm_allocation **node = tsearch(allocation, &tree, compare);
    bool added = node && *node == allocation;
    pthread_rwlock_unlock(&tree_lock);
    return added;
}

static bool give_memory(smm_allocation *allocation, size_t alignment) {
    if (allocation->bytes > smm_host_memory()) return false;
    allocation->start = smm_block_create(allocation->bytes, alignment, &allocation->gap);
    /* A kernel's malloc may not disturb what its other threads read. */
    if (!allocation->start && allocation->owner != SMM_HEAP && smm_strays_forget())
        allocation->start = smm_block_create(allocation->bytes, alignment, &allocation->gap);
    return allocation->start;
}

smm_allocation *smm_allocation_create(smm_allocation wanted, size_t alignment) {
    smm_allocation *made = malloc(sizeof *made);
    if (!made) return NULL;
    *made = wanted;
    made->id = smm_fresh_id();
    made->preferred_location = made->prefetch_location = hipInvalidDeviceId;
    if ((is_borrowed(made) || give_memory(made, alignment)) && insert(made)) return made;
    if (!is_borrowed(made) && made->start) smm_block_destroy(made->start);
    free(made);
    return NULL;
}

static void destroy_if_unused(smm_allocation *allocation) {
    if (allocation->live || allocation->holders) return;
    pthread_rwlock_wrlock(&tree_lock);
    tdelete(allocation, &tree, compare);
    pthread_rwlock_unlock(&tree_lock);
    if (allocation->owner != SMM_IMAGE) smm_strays_bury(allocation);
    free(allocation);
}

static size_t bytes_on_device(const smm_allocation *allocation) {
    bool counts = allocation->type == hipMemoryTypeDevice && allocation->owner <= SMM_HEAP;
    return counts ? allocation->bytes : 0;
}

void smm_allocation_begin(smm_allocation *allocation) {
    smm_fresh_begin(allocation);
    allocation->begun = smm_fresh_id();
    allocation->live = true;
    device_bytes += bytes_on_device(allocation);

    hipMemPool_t pool = allocation->pool;
    if (!pool) return;
    pool->used += allocation->bytes;
    if (pool->used > pool->used_peak) pool->used_peak = pool->used;
    if (pool->used > pool->reserved_peak) pool->reserved_peak = pool->used;
}

void smm_allocation_end(smm_allocation *allocation) {
    allocation->live = false;
    smm_fresh_end(allocation);
    device_bytes -= bytes_on_device(allocation);
    if (allocation->pool) allocation->pool->used -= allocation->bytes;
    destroy_if_unused(allocation);
}

void smm_allocation_let_go(smm_allocation *allocation) {
    allocation->holders--;
    destroy_if_unused(allocation);
}

smm_allocation *smm_allocation_within(const void *start, size_t bytes) {
    pthread_rwlock_rdlock(&tree_lock);
    smm_allocation **node = tfind(&(smm_allocation){(char *)start, bytes}, &tree, compare);
    smm_allocation *found = node ? *node : NULL;
    pthread_rwlock_unlock(&tree_lock);
    return found;
}

smm_allocation *smm_allocation_at(const void *address) {
    smm_allocation *found = smm_allocation_within(address, 1);
    return found && found->live ? found : NULL;
}

bool smm_is_plain(const smm_allocation *allocation) {
    return allocation->type == hipMemoryTypeDevice &&
           (allocation->flags == hipDeviceMallocDefault ||
            allocation->flags == hipDeviceMallocContiguous);
}

bool smm_is_service(const smm_allocation *allocation) {
    return allocation->owner == SMM_RUNTIME && allocation->type == hipMemoryTypeDevice;
}

bool smm_allocation_region(uint64_t address, smx_region *region) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a kernel's addresses are the host's.
    smm_allocation *found = smm_allocation_at((const void *)(uintptr_t)address);
    if (!found) return false;
    *region = (smx_region){.range = {found->start, found->bytes},
                           .read_only = found->read_only,
                           .is_shared_with_host = !smm_is_plain(found),
                           .is_unchecked = smm_is_service(found),
                           .is_printed = smm_services_print_from(found->start),
                           .written = smm_fresh_bits(found),
                           .deferrals = smm_fresh_deferrals(found)};
    return true;
}

static void gather_programs(const void *node, VISIT visit, void *list) {
    smm_allocation *allocation = *(smm_allocation *const *)node;
    if ((visit == leaf || visit == postorder) && allocation->live && allocation->owner <= SMM_HEAP)
        smm_list_add(list, allocation);
}

void smm_allocations_reset(void) {
    smm_list doomed = {0};
    twalk_r(tree, gather_programs, &doomed);
    for (size_t i = 0; i < doomed.count; i++)
        smm_allocation_end(doomed.items[i]);
    smm_list_clear(&doomed);
}

static void end_deferrals(const void *node, VISIT visit, void *unused) {
    (void)visit, (void)unused;
    smm_fresh_end_deferrals(*(smm_allocation *const *)node);
}

/* Most programs end without freeing their outputs. */
__attribute__((destructor)) static void end_all_deferrals(void) {
    SMM_HIP_LOCK();
    twalk_r(tree, end_deferrals, NULL);
}

static void leave_pool(const void *node, VISIT visit, void *pool) {
    (void)visit;
    smm_allocation *allocation = *(smm_allocation *const *)node;
    if (allocation->pool == pool) allocation->pool = NULL;
}

void smm_allocations_leave_pool(hipMemPool_t pool) {
    twalk_r(tree, leave_pool, pool);
}

size_t smm_device_memory_used(void) {
    return device_bytes;
}

size_t smm_host_memory(void) {
    static size_t bytes;
    if (!bytes) bytes = (size_t)sysconf(_SC_PAGESIZE) * sysconf(_SC_PHYS_PAGES);
    return bytes;
}
