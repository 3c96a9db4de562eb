#include "forks.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool forked;

static void note_fork(void) {
    forked = true;
}

/* Linux marks a process from its fork until its exec. If it will not say, the safe answer is yes.
 */
static bool has_forked_without_exec(void) {
    enum { PF_FORKNOEXEC = 0x40, FIELDS_FROM_NAME_TO_FLAGS = 7 };
    char line[256] = "";
    FILE *file = fopen("/proc/self/stat", "re");
    if (!file) return true;
    size_t length = fread(line, 1, sizeof line - 1, file);
    fclose(file);
    const char *at = length ? strrchr(line, ')') : NULL; /* which ends the program's name */
    for (int i = 0; at && i < FIELDS_FROM_NAME_TO_FLAGS; i++)
        at = strchr(at + 1, ' ');
    return !at || strtoul(at, NULL, 10) & PF_FORKNOEXEC;
}

__attribute__((constructor)) static void watch_forks(void) {
    forked = has_forked_without_exec();
    pthread_atfork(NULL, NULL, note_fork);
}

bool smm_is_forked(void) {
    return forked;
}
