/* A debugger of kernels, with gdb's words. docs/debugging.md is its manual. */
#ifndef SMX_DEBUGGER_H
#define SMX_DEBUGGER_H

#include "../executor.h"

#include <softmma/op.h>
#include <stdarg.h>

/* How it talks with its user. */
typedef struct smx_console {
    void *context;
    void (*say)(void *context, const char *format, va_list arguments);

    /* The next command, which lasts until the next call. NULL if there will be no more. */
    const char *(*ask)(void *context);

    /* Whether that command will be typed at a prompt. */
    bool (*is_attended)(void *context);

    /* Writes a case to a vector file, and returns its line there. 0 after a failure. */
    int (*save)(void *context, const char *path, const char *comment, const softmma_op_desc *op,
                const softmma_dots *one, smx_error *error);

    /* Ends the process. */
    void (*quit)(void *context, int status);
} smx_console;

typedef struct smx_debugger smx_debugger;

/* NULL if there is no memory. It lasts as long as the process. */
smx_debugger *smx_debugger_create(const smx_console *console);

/* Joins a launch that is about to run, and keeps it on one thread, so that everything else in it
 * stands still at a stop. Before the first launch it takes commands. Launches must not overlap. */
void smx_debugger_attend(smx_debugger *debugger, smx_launch *launch);

/* Stops the next wave that runs. A signal's handler may call it. False after a `detach`. */
bool smx_debugger_interrupt(smx_debugger *debugger);

/* When the program ends, says which breakpoints never stopped it, and why. */
void smx_debugger_conclude(smx_debugger *debugger);

#endif
