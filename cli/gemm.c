/* softmma gemm: multiplies matrices from files. */
#include "analysis/range.h"
#include "commands.h"
#include "product.h"
#include "support/output.h"
#include "support/progress.h"
#include "support/tensors/npy.h"
#include "support/tensors/tensor.h"

#include <inttypes.h>

typedef struct request {
    product_options product;
    context_options where;
    const char *output;
    bool quiet;
} request;

/* What a run holds, and what it found. */
typedef struct run {
    softmma_context *context;
    product product;
    array d;
    softmma_gemm_report report;
    double seconds;
} run;

static exit_status multiply(run *r) {
    softmma_gemm_desc desc = r->product.desc;
    TRY(array_create(&r->d, "D", desc.d.format,
                     shape_of_matrices(r->product.shape.batch, desc.m, desc.n)));
    desc.d = array_view(&r->d);
    TRY(array_set_shape(&r->d, r->product.shape.result));
    desc.progress = progress_show;
    desc.report = &r->report;

    progress_start("gemm");
    double started = clock_seconds();
    softmma_status status = softmma_gemm(r->context, &desc);
    r->seconds = clock_seconds() - started;
    progress_clear();
    return checked(status);
}

static void warn_of_narrow_output(const run *r) {
    softmma_format chains = chain_format(&r->product);
    if (r->d.format == chains || r->product.desc.flags & (SOFTMMA_CLAMP | SOFTMMA_FP16_OVFL))
        return;
    range limits = range_of(r->d.format, 0);
    int64_t count = count_overflowed(&limits, r->d.data, r->d.format, array_count(&r->d));
    if (count)
        report("warning: %" PRId64
               " outputs are infinite, NaN or at a limit of %s; the sums were in %s",
               count, format_name(r->d.format), format_name(chains));
}

/* A type that NumPy lacks is saved as the float32 of the same values, or else as bit patterns. */
static exit_status write_result(FILE *file, array *d, bool as_bits) {
    if (!npy_has_format(d->format) && !as_bits) TRY(array_convert(d, SOFTMMA_F32, 0));
    npy_write(file, d);
    return EXIT_OK;
}

static void report_run(const run *r) {
    const softmma_gemm_desc *desc = &r->product.desc;
    const softmma_instruction *instruction = r->report.instruction;
    char batches[32] = "", arithmetic[128] = "native";
    if (r->product.shape.batch.count)
        snprintf(batches, sizeof batches, "%" PRId64 " of ", desc->batch);
    if (desc->tensile) snprintf(arithmetic, sizeof arithmetic, "multiply-adds");
    if (instruction)
        snprintf(arithmetic, sizeof arithmetic, "%s %s (%s)", instruction->arch->name,
                 instruction->name, softmma_evidence_name(r->report.evidence));
    if (desc->arithmetic)
        snprintf(arithmetic, sizeof arithmetic, "the arithmetic %s", desc->arithmetic->name);
    report("%s%" PRId64 " x %" PRId64 " x %" PRId64 " on %s, kernel %s, %.3f s", batches, desc->m,
           desc->n, desc->k, arithmetic, r->report.kernel, r->seconds);
    if (r->report.device_seconds > 0)
        report("%.3f ms of that in the GPU's kernels", r->report.device_seconds * 1e3);
}

static exit_status run_request(run *r, const request *wanted, char **paths) {
    TRY(context_open(&r->context, &wanted->where));
    TRY(product_read(&r->product, &wanted->product, paths[0], paths[1], paths[2]));

    output out; /* opened first, so that a bad path does not cost the whole product */
    TRY(output_open(&out, wanted->output, FILE_NPY));
    exit_status status = multiply(r);
    if (status == EXIT_OK) warn_of_narrow_output(r);
    if (status == EXIT_OK) status = write_result(out.file, &r->d, wanted->product.operands.bits);
    TRY(output_close(&out, status));

    warn_of_evidence(r->report.instruction, r->report.evidence);
    if (!wanted->quiet) report_run(r);
    return EXIT_OK;
}

exit_status gemm_command(int argc, char **argv) {
    request wanted = {.product = PRODUCT_OPTIONS_INIT};
    const cli_option options[] = {
        OUTPUT_OPTION("D.npy", "the result", &wanted.output),
        PRODUCT_OPTIONS(&wanted.product),
        CONTEXT_OPTIONS(&wanted.where),
        FLAG_OPTION("--quiet", "do not report the instruction, kernel and time", &wanted.quiet),
        {0}};
    const command_syntax syntax = {
        "--arch ARCH [OPTIONS] A B [C] -o D.npy\n"
        "       softmma gemm --arithmetic FILE [OPTIONS] A B [C] -o D.npy",
        "Computes D = A B as one chain of a matrix instruction over k. The chain starts\n"
        "from C if there is one; with --alpha or --beta it starts from 0, and C is added\n"
        "at the end." TENSOR_HELP,
        options, 2, 3};
    arguments paths;
    TRY(parse_arguments(&syntax, argc, argv, &paths));
    if (!wanted.output) return BAD_INPUT("name the output file with -o");

    run r = {.report.size = sizeof r.report};
    exit_status status = run_request(&r, &wanted, paths.values);
    array_free(&r.d);
    product_free(&r.product);
    softmma_context_destroy(r.context);
    return status;
}
