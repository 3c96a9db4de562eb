/* softmma debug: runs a program with SOFTMMA_DEBUG set. The debugger itself is in libamdhip64. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for asprintf */
#include "commands.h"
#include "support/options.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* ---- Commands, one to a line ---- */

static exit_status add_line(char **script, const char *command, const char *text) {
    if (strpbrk(text, "\r\n")) return BAD_INPUT("a command is one line, and '%s' is not", text);
    char *longer;
    if (asprintf(&longer, "%s%s%s\n", *script ? *script : "", command, text) < 0)
        return NO_MEMORY("the commands");
    free(*script);
    *script = longer;
    return EXIT_OK;
}

static exit_status read_command(const cli_option *option, const char *text) {
    return add_line(option->target, "", text);
}

static exit_status read_breakpoint(const cli_option *option, const char *text) {
    return add_line(option->target, "break ", text);
}

static exit_status read_source(const cli_option *option, const char *text) {
    if (access(text, R_OK) != 0) return file_error("read", text);
    return add_line(option->target, "source ", text);
}

static exit_status set_commands(const char *script, bool is_batch) {
    bool is_piped = !is_batch && !isatty(STDIN_FILENO);
    char *all;
    if (asprintf(&all, "%s\n%s%s", is_batch || is_piped ? "batch" : "1", script ? script : "",
                 is_piped ? "source -\n" : "") < 0)
        return NO_MEMORY("the commands");
    int failed = setenv("SOFTMMA_DEBUG", all, 1);
    free(all);
    return failed ? NO_MEMORY("the environment") : EXIT_OK;
}

/* ---- The program ---- */

/* Returns only if the program cannot be run. */
static exit_status become(arguments program, const char *arch, bool runtime_only) {
    char **words = calloc(program.count + 6, sizeof *words);
    if (!words) return NO_MEMORY("the arguments");
    int count = 0;
    words[count++] = "exec";
    if (arch) words[count++] = "--arch", words[count++] = (char *)arch;
    if (runtime_only) words[count++] = "--runtime-only";
    words[count++] = "--";
    memcpy((void *)(words + count), (void *)program.values, program.count * sizeof *words);
    exit_status status = exec_command(count + program.count, words);
    free((void *)words);
    return status;
}

/* Ctrl-C is the debugger's. Returns the status as a shell has it. */
static int wait_for(pid_t child) {
    signal(SIGINT, SIG_IGN);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

/* The runtime writes to a file when it is loaded. A program that never loads it stops nowhere, and
 * only its parent can say so. */
static exit_status run(arguments program, const char *arch, bool runtime_only) {
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/softmma-debug-XXXXXX", folder && *folder ? folder : "/tmp");
    int witness = mkostemp(path, O_CLOEXEC);
    if (witness < 0) return file_error("write", path);

    pid_t child = setenv("__SOFTMMA_DEBUG_WITNESS", path, 1) ? -1 : fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        exit_status status = become(program, arch, runtime_only);
        dprintf(witness, "not run\n");
        _exit(status);
    }
    int status = child < 0 ? (int)NO_MEMORY("another process") : wait_for(child);
    if (child > 0 && lseek(witness, 0, SEEK_END) == 0)
        report("%s never loaded softmma's HIP runtime, so nothing could stop", program.values[0]);
    unlink(path);
    close(witness);
    return (exit_status)status;
}

exit_status debug_command(int argc, char **argv) {
    const char *arch = NULL;
    char *script = NULL;
    bool is_batch = false, runtime_only = false;
    const cli_option options[] = {
        {"--eval-command", "COMMAND", "run this command first; may be repeated", read_command,
         &script, .short_name = "-ex"},
        {"--break", "PLACE", "the same as -ex 'break PLACE'", read_breakpoint, &script,
         .short_name = "-b"},
        {"--command", "FILE", "run this file's commands", read_source, &script, .short_name = "-x"},
        {"--batch", NULL, "take no other commands, and leave the input to the program", read_flag,
         &is_batch, .short_name = "-batch"},
        TEXT_OPTION("--arch", "A", "the GPU; by default, the program's first target", &arch),
        FLAG_OPTION("--runtime-only", "as for `softmma exec`", &runtime_only),
        {0}};
    const command_syntax syntax = {
        "[-ex COMMAND]... [--batch] -- PROGRAM [ARGUMENTS]",
        "Runs a HIP or Triton program, and stops inside its kernels, with gdb's words:\n"
        "  break FILE:LINE [block X,Y,Z] [thread X,Y,Z] [if CONDITION], run, next, step,\n"
        "  backtrace, print, info locals, info registers, thread, matrix, save, help.\n"
        "Commands come from the options, and then from standard input. Compile with -g\n"
        "for variables. The exit status is the program's.",
        options,
        1,
        INT_MAX,
        .options_first = true};
    arguments program;
    exit_status status = parse_arguments(&syntax, argc, argv, &program);
    if (status == EXIT_OK) status = set_commands(script, is_batch);
    free(script);
    return status == EXIT_OK ? run(program, arch, runtime_only) : status;
}
