/* Linked into a copy of the command, softmma-faulty, which then obeys two variables.
 *   DOOMED=N     Allocation N fails. At exit it prints whether that came about, and any leak.
 *   AT_SYNC=N    With an output file written but not yet in place, signal N arrives; if N is 0, the
 *                disk turns out to be full. */
#include "allocator.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static int number_in(const char *text) {
    return (int)strtol(text, NULL, 10);
}

static void confess(void) {
    allocations made = allocator_disarm();
    fprintf(stderr, "%s, %d held\n", made.refused ? "refused" : "all granted", made.held);
}

__attribute__((constructor)) static void arm(void) {
    const char *doomed = getenv("DOOMED");
    if (doomed && atexit(confess) == 0) allocator_arm(number_in(doomed));
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
int __real_fsync(int descriptor);

int __wrap_fsync(int descriptor) {
    const char *event = getenv("AT_SYNC");
    if (!event) return __real_fsync(descriptor);
    if (number_in(event)) raise(number_in(event));
    errno = ENOSPC;
    return -1;
}
// NOLINTEND(bugprone-reserved-identifier)
