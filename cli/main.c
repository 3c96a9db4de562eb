/* The softmma executable: finds the command and runs it. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for on_exit */
#include "commands.h"
#include "support/output.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct command {
    const char *name;
    command_function *run;
    const char *summary;
} commands[] = {
    {"demo", demo_command, "show one product on every architecture"},
    {"list", list_command, "list the instructions and the evidence for each"},
    {"arithmetic", arithmetic_command, "print an architecture's arithmetics as a file to edit"},
    {"gemm", gemm_command, "multiply matrices as a GPU does"},
    {"explain", explain_command, "show one output step by step, with the bits lost"},
    {"compare", compare_command, "measure one product's errors on several architectures"},
    {"identify", identify_command, "find what reproduces a GPU's output, or its bug"},
    {"layout", layout_command, "show which lane and register hold each element"},
    {"replay", replay_command, "check the cases of vector files"},
    {"exec", exec_command, "run a rocBLAS or hipSPARSELt program on the CPU"},
    {"debug", debug_command, "stop inside a program's kernels, and look at them"},
    {"setup-hip", setup_hip_command, "fetch the headers and libraries that softmma-hipcc needs"},
    {"validate", validate_command, "test a GPU against the model, or any backend against another"},
    {"capture", capture_command, "record a GPU's results as vector files"},
    {"fit", fit_command, "find the arithmetic that explains vector files"},
};

enum { COMMANDS = sizeof commands / sizeof commands[0] };

static void print_help(FILE *file) {
    fputs("Usage: softmma COMMAND [ARGUMENTS]\n\n"
          "Computes on a CPU the bits that a GPU's matrix cores compute.\n\n"
          "Commands:\n",
          file);
    for (int i = 0; i < COMMANDS; i++)
        fprintf(file, "  %-12s%s\n", commands[i].name, commands[i].summary);
    fputs("\n'softmma COMMAND --help' describes one, and 'softmma --version' this build.\n"
          "Exit status: 0 success, 1 results differ, 2 bad input or usage,\n"
          "3 no device, no memory or unsupported.\n",
          file);
}

static void print_version(void) {
    printf("softmma %s\nCPU kernels:", softmma_version());
    for (size_t i = 0; softmma_cpu_kernel(i); i++)
        printf(" %s", softmma_cpu_kernel(i));
    putchar('\n');
}

static exit_status run_command(int argc, char **argv) {
    for (int i = 0; i < COMMANDS; i++)
        if (strcmp(argv[0], commands[i].name) == 0) return commands[i].run(argc, argv);
    return BAD_INPUT("unknown command '%s'; see 'softmma --help'", argv[0]);
}

static exit_status run(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return EXIT_BAD_INPUT;
    }
    bool help = !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help");
    if (help && argc > 2) return run_command(2, (char *[]){argv[2], "--help", NULL});
    if (help)
        print_help(stdout);
    else if (strcmp(argv[1], "--version") == 0)
        print_version();
    else
        return run_command(argc - 1, argv + 1);
    return EXIT_OK;
}

/* If OpenMP's runtime still fails to get a thread or memory, it says why and exits with 1, which
 * would mean that results differ. */
static void catch_early_exit(int status, void *finished) {
    if (status == EXIT_OK || *(bool *)finished) return;
    outputs_abandon();
    report("out of threads or memory; try --threads 1");
    _Exit(EXIT_UNSUPPORTED);
}

int main(int argc, char **argv) {
    static bool finished;
    on_exit(catch_early_exit, &finished);
    exit_status status = run(argc, argv);
    finished = true;
    bool printed = fflush(stdout) == 0 && !ferror(stdout);
    if (!printed && status <= EXIT_DIFFERENT) status = file_error("write", "standard output");
    return (int)status;
}
