#include "strays.h"

#include "blocks.h"
#include "checks.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct grave {
    char *start;
    size_t bytes;
    bool was_registered;
    bool has_block; /* otherwise the address may be someone else's by now */
} grave;

enum { MOST_GRAVES = 1024 };

/* Of addresses, not memory. They still cost page tables, and count against the process's limits. */
static const uint64_t most_kept_bytes = (uint64_t)4 << 30;

/* A ring. No launch changes it, since what a kernel frees is held until the launch ends. */
static grave graves[MOST_GRAVES];
static size_t oldest, count;
static uint64_t kept_bytes;

static void forget_oldest(void) {
    const grave *g = &graves[oldest];
    if (g->has_block) {
        kept_bytes -= g->bytes;
        smm_block_destroy(g->start);
    }
    oldest = (oldest + 1) % MOST_GRAVES;
    count--;
}

bool smm_strays_forget(void) {
    bool had_blocks = kept_bytes;
    while (count)
        forget_oldest();
    return had_blocks;
}

void smm_strays_bury(const smm_allocation *allocation) {
    grave g = {allocation->start, allocation->bytes, allocation->owner == SMM_REGISTERED};
    /* The sanitizer keeps freed blocks by itself, and tells the host who freed them. */
    g.has_block = !g.was_registered && smm_checks_are_on() && !smm_blocks_are_sanitized();
    if (!g.has_block && !g.was_registered) smm_block_destroy(g.start);
    if (!smm_checks_are_on()) return;

    if (g.has_block) {
        smm_block_wipe(g.start, g.bytes);
        kept_bytes += g.bytes;
    }
    while (count == MOST_GRAVES || (count && kept_bytes > most_kept_bytes))
        forget_oldest();
    graves[(oldest + count++) % MOST_GRAVES] = g;
}

/* The latest one that has this byte; or NULL. */
static const grave *grave_at(const void *address) {
    for (size_t i = count; i--;) {
        const grave *g = &graves[(oldest + i) % MOST_GRAVES];
        if ((uintptr_t)address - (uintptr_t)g->start < g->bytes) return g;
    }
    return NULL;
}

bool smm_is_mapped(const void *start, size_t bytes) {
    size_t lead = (uintptr_t)start % sysconf(_SC_PAGESIZE);
    return bytes <= UINTPTR_MAX - (uintptr_t)start &&
           msync((char *)start - lead, lead + bytes, MS_ASYNC) == 0;
}

/* A small negative index lands in the host's heap too. */
static void identify_pageable(const char *address, char *text, size_t room) {
    enum { NEAR = 64 };
    static const char words[] =
        "which is pageable memory of the host's, which this GPU cannot reach";
    const smm_allocation *next = smm_allocation_within(address, NEAR);
    if (next)
        snprintf(text, room, "%s, %td bytes before an allocation of %zu", words,
                 next->start - address, next->bytes);
    else
        snprintf(text, room, "%s", words);
}

bool smm_strays_identify(const void *address, char *text, size_t room) {
    const smm_allocation *held = smm_allocation_within(address, 1);
    const grave *g = held ? &(grave){held->start, held->bytes} : grave_at(address);
    if (g) {
        const char *fate = g->was_registered ? "unregistered" : "freed";
        if (held && !held->begun) fate = "not yet allocated by its graph";
        snprintf(text, room, "which was %s: it is byte %td of an allocation of %zu", fate,
                 (const char *)address - g->start, g->bytes);
        return true;
    }
    if (!smm_is_mapped(address, 1)) return false;
    identify_pageable(address, text, room);
    return true;
}

hipError_t smm_strays_check(const void *address, const char *access) {
    const char *byte = address;
    const grave *g = grave_at(address);
    if (g && g->has_block)
        return smm_hip_complain(hipErrorInvalidValue,
                                "%s memory which was freed: byte %td of an allocation of %zu",
                                access, byte - g->start, g->bytes);

    if ((uintptr_t)address < SMM_GAP) return hipSuccess;
    const smm_allocation *before = smm_allocation_within(byte - SMM_GAP, SMM_GAP);
    size_t past = before ? byte - before->start - before->bytes : 0;
    if (!before || past >= before->gap) return hipSuccess;
    return smm_hip_complain(hipErrorInvalidValue,
                            "%s %zu bytes past the end of an allocation of %zu", access, past,
                            before->bytes);
}
