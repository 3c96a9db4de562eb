#include "blocks.h"

#include "checks.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A gap is never touched, but it gives each small block a page of its own. So that this costs at
 * most 64 MiB, small blocks come closer once there are many. */
enum { MANY_BLOCKS = 16384, NARROW_GAP = 64 };

static size_t blocks;

void __asan_init(void) __attribute__((weak)); /* NOLINT(bugprone-reserved-identifier) */

bool smm_blocks_are_sanitized(void) {
    return __asan_init;
}

static size_t gap_after(size_t bytes) {
    if (!smm_checks_are_on() || smm_blocks_are_sanitized()) return 0;
    return bytes < SMM_GAP && blocks >= MANY_BLOCKS ? NARROW_GAP : SMM_GAP;
}

char *smm_block_create(size_t bytes, size_t alignment, size_t *gap) {
    /* The sanitizer must know where a block ends, and itself leaves a gap of the alignment. */
    if (smm_blocks_are_sanitized() && alignment < SMM_GAP) alignment = SMM_GAP;

    /* In whole words, since that is how an atomic reaches the last byte. */
    *gap = gap_after(bytes) + -bytes % 4;
    void *start;
    if (posix_memalign(&start, alignment, bytes + *gap) != 0) return NULL;
    blocks++;
    return start;
}

void smm_block_destroy(char *start) {
    blocks--;
    free(start);
}

void smm_block_wipe(char *start, size_t bytes) {
    /* A page costs less to clear than to lose and get again. */
    enum { FEWEST_PAGES = 8 };
    size_t page = sysconf(_SC_PAGESIZE), head = -(uintptr_t)start % page;
    size_t pages = bytes > head ? (bytes - head) / page : 0, tail = head + pages * page;
    if (pages < FEWEST_PAGES || madvise(start + head, pages * page, MADV_DONTNEED) != 0) {
        memset(start, 0, bytes);
        return;
    }
    memset(start, 0, head);
    memset(start + tail, 0, bytes - tail);
}
