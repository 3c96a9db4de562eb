/* softmma compare: one product on several architectures. */
#include "analysis/compare.h"

#include "analysed.h"
#include "commands.h"
#include "support/arithmetic_file.h"
#include "support/output.h"
#include "support/tensors/tensor.h"

#include <inttypes.h>
#include <string.h>

typedef struct request {
    const softmma_arch *archs[COMPARE_MAX_ARCHS];
    const char *files[COMPARE_MAX_ARCHS];
    int arch_count, file_count;
    operand_options operands;
    scale_options scales;
    const char *accumulator, *output_type, *bias, *html;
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

static exit_status add_file(const cli_option *option, const char *text) {
    request *wanted = option->target;
    if (wanted->file_count == COMPARE_MAX_ARCHS)
        return BAD_INPUT("compare takes at most %d arithmetics", COMPARE_MAX_ARCHS);
    wanted->files[wanted->file_count++] = text;
    return EXIT_OK;
}

/* ---- Reading. A and B keep their own values, since each architecture rounds them for itself. */

static exit_status read_files(session *s, comparison_request *asked, const request *wanted) {
    arithmetic_set *sets = session_allocate(s, wanted->file_count, sizeof *sets);
    if (!sets) return NO_MEMORY("the arithmetics");
    for (int i = 0; i < wanted->file_count; i++)
        TRY(arithmetic_file_read(s, &sets[i], wanted->files[i]));
    asked->sets = sets;
    asked->set_count = wanted->file_count;
    return EXIT_OK;
}

static target target_at(const comparison_request *asked, int i) {
    if (i < asked->arch_count) return (target){.arch = asked->archs[i]->name};
    if (asked->set_count) return (target){.set = &asked->sets[i - asked->arch_count]};
    return (target){.is_any = true};
}

static const char *name_of_target(target where) {
    return where.set ? where.set->source : where.arch;
}

/* Bit patterns must mean the same to everything that is compared. */
static exit_status check_patterns(const comparison_request *asked, const char *type,
                                  const char *stored, const operand_options *options) {
    if (!type || !options->bits || stored || options->stored) return EXIT_OK;
    softmma_format first, other;
    TRY(find_format_on(target_at(asked, 0), type, &first));
    for (int i = 1; i < asked->arch_count + asked->set_count; i++) {
        TRY(find_format_on(target_at(asked, i), type, &other));
        if (other != first)
            return BAD_INPUT("%s and %s encode %s differently; say which the bit patterns are "
                             "with --stored, such as %s or %s",
                             name_of_target(target_at(asked, 0)),
                             name_of_target(target_at(asked, i)), type, name_of(first),
                             name_of(other));
    }
    return EXIT_OK;
}

static exit_status read_product(analysed *x, comparison_request *asked, const request *wanted,
                                char **paths) {
    const operand_options *options = &wanted->operands;
    TRY(check_patterns(asked, asked->type_a, options->stored_a, options));
    TRY(check_patterns(asked, asked->type_b, options->stored_b, options));
    operand_use use = {.where = target_at(asked, 0), .keeps_values = true};
    const char *words[] = {paths[0], paths[1], paths[2]};
    TRY(choose_addend(&words[2], wanted->bias));
    TRY(analysed_read_for(x, options, &use, words, &wanted->scales));
    asked->product = x->product;
    if (wanted->bias) asked->product.flags = 0, asked->product.beta = 1;
    TRY(scale_files_read(&x->scales, &asked->product, x->shape.batch, comparison_scalings(asked),
                         &wanted->scales, options));
    asked->scale_block = x->scales.kind.block;
    return find_format(wanted->accumulator, NULL, &asked->product.accumulator);
}

/* ---- Comparing ---- */

static void warn_of_inputs(const comparison *c, const arch_result *r) {
    const char *arch = r->label;
    if (r->inputs.out_of_range && !c->saturates)
        report("warning: on %s, %" PRId64
               " inputs overflowed their format; scale them down, or add --saturate",
               arch, r->inputs.out_of_range);
    if (r->inputs.vanished)
        report("warning: on %s, %" PRId64 " inputs became zero in their format; scale them up",
               arch, r->inputs.vanished);
    for (const arch_result *earlier = c->archs; earlier < r; earlier++)
        if (earlier->inputs.rounded == r->inputs.rounded) return;
    if (r->inputs.rounded)
        report("warning: rounded %" PRId64 " values of A and B to their type", r->inputs.rounded);
}

static exit_status compare(analysed *x, comparison *c, const request *wanted, char **paths) {
    comparison_request asked = {.type_a = type_name(&wanted->operands, SOFTMMA_A),
                                .type_b = type_name(&wanted->operands, SOFTMMA_B),
                                .output_type = wanted->output_type,
                                .conversion = conversion_flags(&wanted->operands),
                                .archs = wanted->archs,
                                .arch_count = wanted->arch_count};
    TRY(analysed_open(x, "compare", &wanted->where));
    TRY(read_files(&x->session, &asked, wanted));
    TRY(read_product(x, &asked, wanted, paths));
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
        {"--arithmetic", "FILE", "this too, or alone; it may be repeated", add_file, &wanted},
        BIAS_OPTION(&wanted.bias),
        OPERAND_OPTIONS(&wanted.operands),
        SCALE_OPTIONS(&wanted.scales),
        RESULT_OPTIONS(&wanted.accumulator, &wanted.output_type),
        TEXT_OPTION("--html", "FILE", "also write a page with histograms and error maps",
                    &wanted.html),
        JSON_OPTION(&wanted.as_json),
        THREADS_OPTION(&wanted.where.threads),
        STRICT_OPTION(&wanted.where.strict),
        {0}};
    const command_syntax syntax = {
        "[OPTIONS] A B [C]",
        "Computes A B, starting from C if there is one, on several architectures. Shows\n"
        "their errors in ULPs of the exact product, and how often their bits agree." TENSOR_HELP,
        options, 2, 3};
    arguments paths;
    TRY(parse_arguments(&syntax, argc, argv, &paths));

    analysed x = {0};
    exit_status status = run_request(&x, &wanted, paths.values);
    analysed_close(&x);
    return status;
}
