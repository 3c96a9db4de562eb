#include "allocator.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

enum { MOST_HELD = 256, DISARMED = -1 };

static atomic_int doomed_number = DISARMED, asked;

/* Complemented, so that LeakSanitizer does not take them for references. */
static atomic_uintptr_t held[MOST_HELD];

void allocator_arm(int doomed) {
    asked = 0;
    doomed_number = doomed;
}

allocations allocator_disarm(void) {
    allocations result = {.refused = asked > doomed_number};
    doomed_number = DISARMED;
    for (int i = 0; i < MOST_HELD; i++)
        result.held += atomic_exchange(&held[i], 0) != 0;
    return result;
}

static bool refuses(void) {
    if (doomed_number == DISARMED || asked++ != doomed_number) return false;
    errno = ENOMEM;
    return true;
}

static bool replace_held(uintptr_t old, uintptr_t new) {
    for (int i = 0; i < MOST_HELD; i++)
        if (held[i] == old && atomic_compare_exchange_strong(&held[i], &(uintptr_t){old}, new))
            return true;
    return false;
}

static void *hold(void *block) {
    if (block && doomed_number != DISARMED && !replace_held(0, ~(uintptr_t)block)) abort();
    return block;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t bytes);
void *__real_aligned_alloc(size_t alignment, size_t bytes);
void *__real_realloc(void *block, size_t bytes);
int __real_posix_memalign(void **block, size_t alignment, size_t bytes);
char *__real_strdup(const char *text);
void __real_free(void *block);

void *__wrap_malloc(size_t bytes) {
    return refuses() ? NULL : hold(__real_malloc(bytes));
}

void *__wrap_calloc(size_t count, size_t bytes) {
    return refuses() ? NULL : hold(__real_calloc(count, bytes));
}

void *__wrap_aligned_alloc(size_t alignment, size_t bytes) {
    return refuses() ? NULL : hold(__real_aligned_alloc(alignment, bytes));
}

void *__wrap_realloc(void *block, size_t bytes) {
    if (refuses()) return NULL;
    replace_held(~(uintptr_t)block, 0);
    return hold(__real_realloc(block, bytes));
}

int __wrap_posix_memalign(void **block, size_t alignment, size_t bytes) {
    int error = refuses() ? ENOMEM : __real_posix_memalign(block, alignment, bytes);
    if (!error) hold(*block);
    return error;
}

char *__wrap_strdup(const char *text) {
    return refuses() ? NULL : hold(__real_strdup(text));
}

void __wrap_free(void *block) {
    replace_held(~(uintptr_t)block, 0);
    __real_free(block);
}
// NOLINTEND(bugprone-reserved-identifier)
