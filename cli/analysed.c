#include "analysed.h"

#include "support/progress.h"
#include "support/tensors/tensor.h"

exit_status analysed_open(analysed *x, const char *label, const context_options *where) {
    TRY(context_open(&x->context, where));
    x->session = (session){x->context, (int)where->threads, progress_show, .operands = x->words};
    progress_start(label);
    return EXIT_OK;
}

exit_status read_outputs(array *x, const char *path, softmma_format format, const char *name,
                         const operand_options *options) {
    TRY(tensor_read(x, path));
    if (x->kind == 'f') return EXIT_OK;
    if (!format)
        return BAD_INPUT(
            "%s holds %s, but the product is floating; if they are bit patterns, say of "
            "what with --bits and --output-type",
            path, x->kind == 'V' ? "raw bytes" : "integers");
    TRY(settle_elements(x, &(stated){.wanted = format,
                                     .name = name,
                                     .bits = options->bits,
                                     .values = options->values,
                                     .option = "--bits --output-type"}));
    return array_convert(x, format, 0);
}

static void name_option(const char ***word, const char *option, const char *value) {
    if (!value) return;
    *(*word)++ = option;
    *(*word)++ = value;
}

static void name_operands(analysed *x, const operand_options *options,
                          const scale_options *scales) {
    const char *paths[] = {x->a.name, x->b.name, x->c.name}, **word = x->words;
    if (options->transpose_a) *word++ = "--transpose-a";
    if (options->transpose_b) *word++ = "--transpose-b";
    if (options->bits) *word++ = "--bits";
    if (options->values) *word++ = "--values";
    name_option(&word, "--stored", options->stored);
    name_option(&word, "--stored-a", options->stored_a);
    name_option(&word, "--stored-b", options->stored_b);
    name_option(&word, "--stored-c", options->stored_c);
    name_option(&word, "--scale-a", scales->a);
    name_option(&word, "--scale-b", scales->b);
    if (options->saturate) *word++ = "--saturate";
    if (options->rounding == ROUND_BY_CUTTING) *word++ = "--input-rounding=cut";
    if (options->rounding == ROUND_TIES_AWAY) *word++ = "--input-rounding=away";
    if (*paths[0] == '-' || *paths[1] == '-' || (paths[2] && *paths[2] == '-')) *word++ = "--";
    for (int i = 0; i < 3; i++)
        *word++ = paths[i];
    if (x->a.tied_to_format || x->b.tied_to_format) x->session.fixed_format = x->a.format;
}

static exit_status read_start(analysed *x, const operand_options *options, target where,
                              const char *path) {
    softmma_format a = x->a.format;
    TRY(find_format_on(where, type_name(options, SOFTMMA_A), &a));
    TRY(addend_read(&x->c, path, is_floating(a) ? SOFTMMA_F32 : SOFTMMA_I32, options));
    TRY(fit_addend(&x->c, &x->shape));
    x->product.c = array_broadcast_view(&x->c);
    x->product.flags = SOFTMMA_ACCUMULATE;
    return EXIT_OK;
}

exit_status analysed_read_for(analysed *x, const operand_options *options, const operand_use *use,
                              const char *const paths[3], const scale_options *scales) {
    TRY(operand_read(&x->a, paths[0], SOFTMMA_A, options, use));
    TRY(operand_read(&x->b, paths[1], SOFTMMA_B, options, use));
    x->product = (softmma_gemm_desc)SOFTMMA_GEMM_DESC_INIT;
    TRY(operands_set(&x->product, &x->shape, &x->a, &x->b));
    x->session.batch = x->shape.batch;
    if (paths[2]) TRY(read_start(x, options, use->where, paths[2]));
    name_operands(x, options, scales);
    return EXIT_OK;
}

exit_status analysed_read(analysed *x, const operand_options *options, const char *arch,
                          const char *a, const char *b, const char *c) {
    return analysed_read_for(x, options, &(operand_use){.where.arch = arch},
                             (const char *[]){a, b, c}, &(scale_options){0});
}

exit_status analysed_status(const analysed *x, softmma_status status) {
    progress_clear();
    return checked_in(&x->session, status);
}

void analysed_close(analysed *x) {
    array *arrays[] = {&x->a, &x->b, &x->c, &x->d};
    for (size_t i = 0; i < sizeof arrays / sizeof arrays[0]; i++)
        array_free(arrays[i]);
    scale_files_free(&x->scales);
    session_end(&x->session);
    softmma_context_destroy(x->context);
}
