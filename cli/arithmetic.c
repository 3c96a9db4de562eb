/* softmma arithmetic: prints built-in arithmetics as an arithmetic file. */
#include "analysis/built_in.h"
#include "commands.h"
#include "support/output.h"
#include "support/scale_files.h"

typedef struct request {
    built_in_request which;
    operand_options types;
    const char *accumulator, *scale_type, *output;
} request;

static exit_status find_formats(request *wanted) {
    built_in_request *which = &wanted->which;
    const char *arch = which->arch->name;
    TRY(find_format(type_name(&wanted->types, SOFTMMA_A), arch, &which->a));
    TRY(find_format(type_name(&wanted->types, SOFTMMA_B), arch, &which->b));
    if (!which->a != !which->b) return BAD_INPUT("give both --type-a and --type-b, or --type");
    TRY(find_format(wanted->accumulator, arch, &which->accumulator));
    return find_format(wanted->scale_type, arch, &which->scale);
}

static exit_status run_request(request *wanted) {
    if (!wanted->which.arch)
        return BAD_INPUT("name an architecture with --arch; 'softmma list' shows them");
    TRY(find_formats(wanted));
    output out;
    TRY(output_open(&out, wanted->output, FILE_ARITHMETIC));
    session s = {0};
    exit_status status = checked_in(&s, built_in_write(&s, out.file, &wanted->which));
    session_end(&s);
    return output_close(&out, status);
}

exit_status arithmetic_command(int argc, char **argv) {
    request wanted = {.output = "-"};
    const cli_option options[] = {
        ARCH_OPTION(&wanted.which.arch),
        TYPE_OPTIONS("only what gemm takes for an A and a B of this type", &wanted.types),
        TEXT_OPTION("--accumulator", "T", "only with this accumulator", &wanted.accumulator),
        SCALE_TYPE_OPTION("only with these block scales", &wanted.scale_type),
        TEXT_OPTION("--instruction", "I", "only this instruction's", &wanted.which.instruction),
        OUTPUT_OPTION("FILE", "write here instead of printing", &wanted.output),
        {0}};
    const command_syntax syntax = {
        "--arch A [OPTIONS] [-o FILE]",
        "Prints an architecture's arithmetics as a text file, which can be edited and\n"
        "given to --arithmetic. With no other option it has every instruction's, and\n"
        "stands for the GPU.",
        options};
    arguments rest;
    TRY(parse_arguments(&syntax, argc, argv, &rest));
    return run_request(&wanted);
}
