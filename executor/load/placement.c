/* Memory for an image. Code for gfx12 sign-extends its own address from 48 bits, so an image must
 * lie below 2^47. Everything does on x86-64, but aarch64 must be asked for such a place. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for MAP_ANONYMOUS */
#include "parts.h"

#ifdef __aarch64__
#include <stdatomic.h>
#include <sys/mman.h>

smx_range smx_image_allocate(size_t bytes) {
    enum { LARGEST_PAGE = 64 << 10 };
    static _Atomic uintptr_t unused = UINT64_C(1) << 45;
    uintptr_t place = atomic_fetch_add(&unused, (bytes / LARGEST_PAGE + 1) * LARGEST_PAGE);
    void *memory = mmap((void *)place, /* NOLINT(performance-no-int-to-ptr) */
                        bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return (smx_range){memory == MAP_FAILED ? NULL : memory, bytes};
}

void smx_image_free(smx_range memory) {
    if (memory.start) munmap(memory.start, memory.size);
}
#else
#include <stdlib.h>

smx_range smx_image_allocate(size_t bytes) {
    return (smx_range){calloc(1, bytes), bytes};
}

void smx_image_free(smx_range memory) {
    free(memory.start);
}
#endif
