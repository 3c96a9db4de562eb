/* softmma compare: one product on several architectures. */
#include "analysis/compare.h"

#include "commands.h"
#include "compare_read.h"
#include "support/output.h"

#include <inttypes.h>
#include <string.h>

typedef struct request {
    const softmma_arch *archs[COMPARE_MAX_ARCHS];
    int arch_count;
    operand_options operands;
    const char *accumulator, *output_type, *html;
    context_options where;
    bool as_json;
} request;

static exit_status read_archs(const cli_option *option, const char *text) {
    request *wanted = option->target;
    do {
        char name[64];
        size_t length = strcspn(text, ",");
        snprintf(name, sizeof name, "%.*s", (int)length, text);
        text += length;
        if (wanted->arch_count == COMPARE_MAX_ARCHS)
            return BAD_INPUT("compare takes at most %d architectures", COMPARE_MAX_ARCHS);
        TRY(checked(softmma_arch_find(name, &wanted->archs[wanted->arch_count++])));
    } while (*text++);
    return EXIT_OK;
}

static void warn_of_inputs(const comparison *c, const arch_result *r) {
    const char *arch = r->instruction->arch->name;
    if (r->inputs.out_of_range && !c->saturates)
        report("warning: on %s, %" PRId64
               " inputs overflowed their format; scale them down, or add --saturate",
               arch, r->inputs.out_of_range);
    for (const arch_result *earlier = c->archs; earlier < r; earlier++)
        if (earlier->inputs.rounded == r->inputs.rounded) return;
    if (r->inputs.rounded)
        report("warning: rounded %" PRId64 " values of A and B to their type", r->inputs.rounded);
}

static exit_status compare(analysed *x, comparison *c, const request *wanted, char **paths) {
    comparison_request asked = {.output_type = wanted->output_type,
                                .archs = wanted->archs,
                                .arch_count = wanted->arch_count};
    TRY(analysed_open(x, "compare", &wanted->where));
    TRY(compare_read(x, &asked, &wanted->operands, paths));
    TRY(find_format(wanted->accumulator, NULL, &asked.product.accumulator));
    TRY(analysed_status(x, compare_archs(&x->session, c, &asked)));
    for (const arch_result *r = c->archs; r < c->archs + c->count; r++) {
        warn_of_inputs(c, r);
        warn_if_assumed(r->instruction);
    }
    return EXIT_OK;
}

static exit_status run_request(analysed *x, const request *wanted, char **paths) {
    if (wanted->html && wanted->as_json) TRY(keep_off_standard_output(wanted->html, "--json"));
    output page; /* opened first, so that a bad path does not cost the whole comparison */
    if (wanted->html) TRY(output_open(&page, wanted->html, FILE_HTML));
    comparison c;
    exit_status status = compare(x, &c, wanted, paths);
    if (wanted->html && status == EXIT_OK) comparison_write_html(page.file, &c);
    TRY(wanted->html ? output_close(&page, status) : status);
    if (wanted->html && is_standard_output(wanted->html)) return EXIT_OK;
    (wanted->as_json ? comparison_write_json : comparison_print)(stdout, &c);
    return EXIT_OK;
}

exit_status compare_command(int argc, char **argv) {
    request wanted = {0};
    const cli_option options[] = {
        {"--arch", "A,B,...", "these, instead of one for each arithmetic", read_archs, &wanted},
        OPERAND_OPTIONS(&wanted.operands),
        RESULT_OPTIONS(&wanted.accumulator, &wanted.output_type),
        TEXT_OPTION("--html", "FILE", "also write a page with histograms and error maps",
                    &wanted.html),
        JSON_OPTION(&wanted.as_json),
        THREADS_OPTION(&wanted.where.threads),
        STRICT_OPTION(&wanted.where.strict),
        {0}};
    const command_syntax syntax = {
        "[OPTIONS] A.npy B.npy [C.npy]",
        "Computes A B, starting from C if there is one, on several architectures. Shows\n"
        "their errors in ULPs of the exact product, and how often their bits agree.",
        options, 2, 3};
    arguments paths;
    TRY(parse_arguments(&syntax, argc, argv, &paths));

    analysed x = {0};
    exit_status status = run_request(&x, &wanted, paths.values);
    analysed_close(&x);
    return status;
}
