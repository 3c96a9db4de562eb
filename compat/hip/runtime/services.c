#include "services.h"

#include "allocations.h"
#include "device.h"
#include "hostcall.h"
#include "printf.h"

/* The device library's records of its heap, for which all zeros is an empty one. */
enum { HEAP_BYTES = 128 << 10 };

/* What cooperative groups read, in ROCm 6 and 7.0. The device is the only one of its set. */
typedef struct grid_sync {
    uint32_t *all_grids_barrier;
    uint32_t grid_rank, grids;
    uint64_t threads_in_earlier_grids, threads_in_all_grids;
    uint32_t barrier[2];
    uint32_t groups;
    uint32_t own_all_grids_barrier[2];
} grid_sync;

/* -mprintf-kind=buffered appends its records to this. */
typedef struct printf_buffer {
    uint32_t used, room;
    char records[];
} printf_buffer;

/* Each is made when a kernel first needs it. */
static smm_allocation *hostcall, *heap, *sync_block, *printed;

static bool provide(smm_allocation **buffer, size_t bytes, void (*prepare)(void *)) {
    if (*buffer) return true;
    *buffer = smm_allocation_create((smm_allocation){NULL, bytes, hipMemoryTypeDevice, SMM_RUNTIME},
                                    SMM_HIP_ALIGNMENT);
    if (!*buffer) return false;
    smm_allocation_begin(*buffer);
    if (prepare) prepare((*buffer)->start);
    return true;
}

static void withdraw(smm_allocation **buffer) {
    if (*buffer) smm_allocation_end(*buffer);
    *buffer = NULL;
}

static void prepare_heap(void *records) {
    memset(records, 0, HEAP_BYTES);
}

hipError_t smm_services_open(smx_services *services, const smx_kernel *kernel, uint32_t cooperating,
                             uint32_t threads) {
    *services = (smx_services){0};
    if (kernel->needs_hostcall) {
        SMM_HIP_REQUIRE_MEMORY(provide(&hostcall, smm_hostcall_bytes(), smm_hostcall_prepare));
        services->hostcall = hostcall->start;
    }
    if (kernel->needs_heap) {
        SMM_HIP_REQUIRE_MEMORY(provide(&heap, HEAP_BYTES, prepare_heap));
        services->heap = heap->start;
    }
    if (kernel->needs_printf_buffer) {
        size_t room = smm_hip_limit(hipLimitPrintfFifoSize), bytes = sizeof(printf_buffer) + room;
        if (printed && printed->bytes != bytes) withdraw(&printed);
        SMM_HIP_REQUIRE_MEMORY(provide(&printed, bytes, NULL));
        printf_buffer *buffer = services->printf_buffer = printed->start;
        *buffer = (printf_buffer){0, room};
    }
    if (cooperating) { /* otherwise a null pointer tells the kernel that its grid has no barrier */
        SMM_HIP_REQUIRE_MEMORY(provide(&sync_block, sizeof(grid_sync), NULL));
        grid_sync *sync = services->grid_sync = sync_block->start;
        *sync = (grid_sync){sync->own_all_grids_barrier, .grids = 1,
                            .threads_in_all_grids = (uint64_t)cooperating * threads,
                            .groups = cooperating};
    }
    return hipSuccess;
}

bool smm_services_print_from(const void *start) {
    return (hostcall && hostcall->start == start) || (printed && printed->start == start);
}

void smm_services_attend(void) {
    if (hostcall) smm_hostcall_answer(hostcall->start);
}

hipError_t smm_services_close(const smx_services *services, const smx_object *object,
                              bool finished) {
    if (services->printf_buffer) {
        const printf_buffer *buffer = services->printf_buffer;
        size_t room = printed->bytes - sizeof *buffer;
        smm_print_records(buffer->records, buffer->used < room ? buffer->used : room, object);
    }
    hipError_t error = smm_hostcall_finish();
    if (!finished || error) withdraw(&hostcall); /* waves may have kept some of its packets */
    return error;
}

void smm_services_reset(void) {
    withdraw(&heap);
}
