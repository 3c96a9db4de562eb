/* What the debugger's tests share. $SOURCES is this folder. */
#ifndef SOFTMMA_TEST_DEBUGGING_H
#define SOFTMMA_TEST_DEBUGGING_H

#include "shell.h"

#include <stdlib.h>

#define BUILD(...) SUCCEEDS("softmma-hipcc -Wall -Wextra -Werror " __VA_ARGS__)

/* The driver says what it lacks, and how to get it. */
static inline void prepare(TCase *tests) {
    enum { SKIPPED = 77 };
    if (system("softmma-hipcc -dumpmachine >/dev/null")) exit(SKIPPED); /* NOLINT(*-processor) */
    use_scratch_folder(tests);
}

/* Pipes in commands that are separated by semicolons. */
static inline outcome debug(const char *program, const char *commands) {
    write_text("commands", commands);
    return shell("tr ';' '\\n' <commands | softmma debug -- %s", program);
}

#endif
