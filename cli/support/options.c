#include "options.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { HELP_COLUMN = 24 };

exit_status read_flag(const cli_option *option, const char *text) {
    if (text) return BAD_INPUT("%s takes no value", option->name);
    *(bool *)option->target = true;
    return EXIT_OK;
}

exit_status read_text(const cli_option *option, const char *text) {
    *(const char **)option->target = text;
    return EXIT_OK;
}

exit_status read_integer(const cli_option *option, const char *text) {
    int64_t value;
    if (!parse_integer(text, &value) || value < option->least || value > option->most)
        return BAD_INPUT("%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                         option->name, option->least, option->most, text);
    *(int64_t *)option->target = value;
    return EXIT_OK;
}

exit_status read_real(const cli_option *option, const char *text) {
    char *end;
    errno = 0;
    double value = strtod(text, &end);
    *(optional_real *)option->target = (optional_real){true, value};
    if (end == text || *end) return BAD_INPUT("%s takes a number, not '%s'", option->name, text);
    if (errno == ERANGE && isinf(value))
        return BAD_INPUT("%s is %s, which is beyond f64's range", option->name, text);
    return EXIT_OK;
}

exit_status read_choice(const cli_option *option, const char *text) {
    const char *choice = option->value;
    for (int place = 0; *choice; place++) {
        size_t length = strcspn(choice, "|");
        if (length == strlen(text) && strncasecmp(choice, text, length) == 0) {
            *(int *)option->target = place;
            return EXIT_OK;
        }
        choice += length + (choice[length] == '|');
    }
    return BAD_INPUT("%s takes one of %s, not '%s'", option->name, option->value, text);
}

exit_status read_arch(const cli_option *option, const char *text) {
    return checked(softmma_arch_find(text, option->target));
}

exit_status read_backend(const cli_option *option, const char *text) {
    return checked(softmma_backend_find(text, option->target));
}

exit_status context_open(softmma_context **context, const context_options *options) {
    if (options->device && options->backend != SOFTMMA_BACKEND_HIP)
        return BAD_INPUT("--device is for the hip backend");
    softmma_context_desc desc = {.size = sizeof desc,
                                 .backend = options->backend,
                                 .flags = options->strict ? SOFTMMA_STRICT : 0,
                                 .threads = (int32_t)options->threads,
                                 .device = (int32_t)options->device,
                                 .kernel = options->kernel};
    TRY(checked(softmma_context_create(context, &desc)));
    const softmma_device *device = softmma_context_device(*context);
    if (device && device->simulated)
        report("warning: SOFTMMA_HIP_RUNTIME names a simulation; no result comes from a GPU");
    return EXIT_OK;
}

static void print_option(const cli_option *option) {
    int width = printf("  ");
    if (option->short_name) width += printf("%s, ", option->short_name);
    width += printf("%s", option->name);
    if (option->value) width += printf(" %s", option->value);
    if (width + 2 > HELP_COLUMN) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
}

static void print_help(const command_syntax *syntax, const char *command) {
    printf("Usage: softmma %s %s\n\n%s\n\nOptions:\n", command, syntax->usage, syntax->description);
    for (const cli_option *option = syntax->options; option->name; option++)
        print_option(option);
    print_option(&(cli_option){"--help", NULL, "show this help", .short_name = "-h"});
}

static bool is_named(const char *name, const char *word, size_t length) {
    return name && strlen(name) == length && strncmp(name, word, length) == 0;
}

/* Reads the option at argv[*at], and moves *at to its value if that is the next argument. */
static exit_status read_option(const command_syntax *syntax, char **argv, int *at,
                               arguments *rest) {
    const char *word = argv[*at];
    size_t length = strcspn(word, "=");
    for (const cli_option *option = syntax->options; option->name; option++) {
        if (!is_named(option->name, word, length) && !is_named(option->short_name, word, length))
            continue;
        const char *text = word[length] ? word + length + 1 : NULL;
        if (option->value && !text) text = argv[++*at];
        if (option->value && !text) return BAD_INPUT("%s needs a value", word);
        rest->options_given |= UINT64_C(1) << (option - syntax->options);
        return option->read(option, text);
    }
    return BAD_INPUT("unknown option '%s'; see 'softmma %s --help'", word, argv[0]);
}

exit_status parse_arguments(const command_syntax *syntax, int argc, char **argv, arguments *rest) {
    *rest = (arguments){0, argv + 1};
    bool options_ended = false;
    for (int at = 1; at < argc; at++) {
        char *word = argv[at];
        if (options_ended || word[0] != '-' || !word[1] ||
            word[1] == ':') { /* -:NAME is an input */
            rest->values[rest->count++] = word;
            options_ended |= syntax->options_first;
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            print_help(syntax, argv[0]);
            exit(EXIT_OK);
        } else {
            TRY(read_option(syntax, argv, &at, rest));
        }
    }
    rest->values[rest->count] = NULL;
    if (rest->count < syntax->least || rest->count > syntax->most)
        return BAD_INPUT("too %s arguments\nUsage: softmma %s %s",
                         rest->count < syntax->least ? "few" : "many", argv[0], syntax->usage);
    return EXIT_OK;
}
