/* softmma identify: what reproduces a GPU's output. */
#include "analysis/identify.h"

#include "analysed.h"
#include "commands.h"
#include "support/tensors/tensor.h"

typedef struct request {
    const softmma_arch *arch;
    operand_options operands;
    const char *c, *bias, *output_type;
    context_options where;
    bool as_json;
} request;

static exit_status read_d(analysed *x, const request *wanted, const char *arch, const char *path) {
    softmma_format format = x->a.kind == 'f' ? SOFTMMA_NO_FORMAT : SOFTMMA_I32;
    TRY(find_format(wanted->output_type, arch, &format));
    TRY(read_outputs(&x->d, path, format, wanted->output_type, &wanted->operands));
    const char *moral = wanted->output_type ? "so that is not its type"
                                            : "if A and B were multiplied as floats, give --type";
    if (format) TRY(array_convert_exactly(&x->d, format, moral));
    TRY(fit_outputs(&x->d, &x->shape));
    x->product.d = array_view(&x->d);
    return EXIT_OK;
}

static exit_status run_request(analysed *x, const request *wanted, char **paths) {
    const char *arch = wanted->arch ? wanted->arch->name : NULL;
    TRY(analysed_open(x, "identify", &wanted->where));
    TRY(analysed_read(x, &wanted->operands, arch, paths[0], paths[1], wanted->c));
    TRY(read_d(x, wanted, arch, paths[2]));

    identification found;
    TRY(analysed_status(
        x, identify_batch(&x->session, &found, &x->product, x->d.rows, x->d.cols, wanted->arch)));
    (wanted->as_json ? identification_write_json : identification_print)(stdout, &found);
    return found.diagnosis.verdict == VERDICT_MATCH ? EXIT_OK : EXIT_DIFFERENT;
}

exit_status identify_command(int argc, char **argv) {
    request wanted = {0};
    const cli_option options[] = {
        {"--arch", "A", "search only this architecture", read_arch, &wanted.arch},
        OPERAND_OPTIONS(&wanted.operands),
        TEXT_OPTION("--output-type", "T", "D's type, if its file does not say",
                    &wanted.output_type),
        TEXT_OPTION("--c", "C", "D is A B + C", &wanted.c),
        TEXT_OPTION("--bias", "FILE", "likewise, for a vector that each row of D has",
                    &wanted.bias),
        JSON_OPTION(&wanted.as_json),
        THREADS_OPTION(&wanted.where.threads),
        {0}};
    const command_syntax syntax = {
        "[OPTIONS] A B D",
        "Finds the architecture, instruction, k order, split of K and types that give a\n"
        "GPU's D = A B bit for bit. If none does, shows the nearest, and says whether the\n"
        "difference is rounding, which bug it looks like, or that the data cannot tell.\n"
        "Exits with 0 only for a match." TENSOR_HELP,
        options, 3, 3};
    arguments paths;
    TRY(parse_arguments(&syntax, argc, argv, &paths));
    TRY(choose_addend(&wanted.c, wanted.bias));

    analysed x = {0};
    exit_status status = run_request(&x, &wanted, paths.values);
    analysed_close(&x);
    return status;
}
