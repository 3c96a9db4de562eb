#include "debugging.h"

#include "call.h"
#include "executor/inspect/debugger.h"
#include "saved_cases.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
    smx_debugger *debugger; /* NULL unless the variable is set */
    pid_t process;
    char *commands, *script; /* the variable's, and what is left of them */
    const char *separator;
    FILE *sourced;  /* read before the rest of them */
    FILE *terminal; /* and after them, unless it is NULL */
    FILE *output;
    char *line;
    size_t capacity;
    bool has_begun;
    struct sigaction programs_handler;
} the;

/* ---- The console ---- */

static void say(void *context, const char *format, va_list arguments) {
    (void)context;
    if (the.output != stdout) fflush(stdout);
    vfprintf(the.output, format, arguments);
    if (format[strlen(format) - 1] == '\n') fflush(the.output);
}

static bool is_attended(void *context) {
    (void)context;
    return the.terminal && !the.sourced && !the.script;
}

static const char *read_line(FILE *file) {
    if (getline(&the.line, &the.capacity, file) < 0) return NULL;
    the.line[strcspn(the.line, "\r\n")] = '\0';
    return the.line;
}

static const char *from_script(void) {
    const char *command = strsep(&the.script, the.separator);
    if (the.script && !the.script[strspn(the.script, " \n")]) the.script = NULL;
    return command + strspn(command, " \t");
}

static const char *from_terminal(void) {
    fputs("(softmma) ", the.output);
    fflush(the.output);
    const char *line = read_line(the.terminal);
    if (line) return line;
    fputs("quit\n", the.output);
    return "quit";
}

static void stop_sourcing(void) {
    if (the.sourced != stdin) fclose(the.sourced);
    the.sourced = NULL;
}

static void source(const char *path) {
    if (the.sourced)
        fprintf(the.output, "source %s: a file of commands cannot read another.\n", path);
    else if (!(the.sourced = strcmp(path, "-") == 0 ? stdin : fopen(path, "re")))
        fprintf(the.output, "source %s: %s.\n", path, strerror(errno));
}

static const char *next_command(void) {
    const char *line = the.sourced ? read_line(the.sourced) : NULL;
    if (line) return line;
    if (the.sourced) stop_sourcing();
    return the.script ? from_script() : the.terminal ? from_terminal() : NULL;
}

static const char *ask(void *context) {
    (void)context;
    const char *word = "source ", *command;
    while ((command = next_command()) && strncmp(command, word, strlen(word)) == 0)
        source(command + strlen(word));
    return command;
}

/* A kernel is in the middle of its work, so the program's own tidying could wait for ever. */
static void quit(void *context, int status) {
    (void)context;
    fflush(stdout), fflush(stderr), fflush(the.output);
    _exit(status);
}

/* ---- The process's life ---- */

/* A test runner may have taken the standard streams, so a prompt goes to the terminal itself. */
static void find_terminal(void) {
    FILE *terminal = fopen("/dev/tty", "re");
    FILE *output =
        terminal && tcgetpgrp(fileno(terminal)) == getpgrp() ? fopen("/dev/tty", "we") : NULL;
    if (output)
        the.terminal = terminal, the.output = output;
    else if (terminal)
        fclose(terminal);
}

static void conclude(void) {
    if (getpid() != the.process) return;
    smx_debugger_conclude(the.debugger);
    const char *left = NULL;
    while (!left && the.script && the.has_begun) {
        left = from_script();
        if (!*left || strcmp(left, "quit") == 0 || strcmp(left, "source -") == 0) left = NULL;
    }
    if (left) fprintf(the.output, "The program has ended, before the command \"%s\".\n", left);
    fflush(the.output);
}

/* `softmma debug` looks in that file, to tell whether the program ever loaded this library. */
static void leave_word(const char *path) {
    int file = path ? open(path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC) : -1;
    if (file < 0) return;
    dprintf(file, "%d\n", (int)the.process);
    close(file);
}

__attribute__((constructor)) static void start(void) {
    const char *commands = secure_getenv("SOFTMMA_DEBUG");
    if (!commands || !*commands || strcmp(commands, "0") == 0) return;
    smx_console console = {NULL, say, ask, is_attended, smm_save_case, quit};
    char *script = strdup(commands);
    if (!script || !(the.debugger = smx_debugger_create(&console))) {
        smm_hip_complain(hipErrorOutOfMemory, "there is not enough memory for SOFTMMA_DEBUG");
        free(script);
        return;
    }
    the.process = getpid();
    the.output = stdout;
    the.separator = strchr(commands, '\n') ? "\n" : ";";
    the.commands = the.script = script;
    size_t first = strcspn(commands, the.separator);
    bool is_batch = first == strlen("batch") && strncmp(commands, "batch", first) == 0;
    if (is_batch || (first == 1 && *commands == '1')) from_script();
    if (!is_batch) find_terminal();
    leave_word(secure_getenv("__SOFTMMA_DEBUG_WITNESS"));
    atexit(conclude);
}

/* ---- Launches ---- */

static void interrupt(int number) {
    if (smx_debugger_interrupt(the.debugger)) return;
    sigaction(number, &the.programs_handler, NULL);
    raise(number);
}

void smm_debugging_begin(smx_launch *launch) {
    if (!the.debugger) return;
    the.has_begun = true;
    smx_debugger_attend(the.debugger, launch);
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESTART};
    if (the.terminal) sigaction(SIGINT, &action, &the.programs_handler);
}

void smm_debugging_end(void) {
    if (the.terminal) sigaction(SIGINT, &the.programs_handler, NULL);
}

smx_object *smm_debugging_choose(smx_object *object) {
    smx_object *twin = the.debugger && object ? smx_object_load_twin(object) : NULL;
    if (twin) smx_object_destroy(object);
    return twin ? twin : object;
}
