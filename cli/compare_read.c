#include "compare_read.h"

#include "support/npy.h"

/* Bit patterns must mean the same to every architecture that is compared. */
static exit_status find_type(const comparison_request *wanted, stated *said) {
    if (!wanted->arch_count) return find_format(said->name, "sm_90", &said->wanted);
    TRY(find_format(said->name, wanted->archs[0]->name, &said->wanted));
    for (int i = 1; i < wanted->arch_count; i++) {
        softmma_format format = said->wanted;
        TRY(find_format(said->name, wanted->archs[i]->name, &format));
        if (format != said->wanted && said->bits && !said->stored)
            return BAD_INPUT("%s and %s encode %s differently; say which the bit patterns are "
                             "with --stored, such as %s or %s",
                             wanted->archs[0]->name, wanted->archs[i]->name, said->name,
                             name_of(said->wanted), name_of(format));
    }
    return EXIT_OK;
}

static exit_status read_factor(array *x, const char *path, softmma_operand operand,
                               const comparison_request *wanted, const operand_options *options) {
    bool is_a = operand == SOFTMMA_A;
    const char *stored = is_a ? options->stored_a : options->stored_b;
    stated said = {.name = is_a ? wanted->type_a : wanted->type_b,
                   .bits = options->bits,
                   .values = options->values,
                   .option = "--stored"};
    if (!said.name) return operand_read(x, path, operand, options, NULL, NULL);
    TRY(find_format(stored ? stored : options->stored, NULL, &said.stored));
    TRY(find_type(wanted, &said));
    TRY(npy_read(x, path));
    TRY(settle_elements(x, &said));
    return x->format ? EXIT_OK : array_convert(x, SOFTMMA_F64, 0);
}

/* For the command that explains the worst element. */
static void name_files(analysed *x, const operand_options *o) {
    const char **word = x->words, *paths[] = {x->a.name, x->b.name, x->c.name};
    const char *stored[][2] = {{"--stored", o->stored},
                               {"--stored-a", o->stored_a},
                               {"--stored-b", o->stored_b},
                               {"--stored-c", o->stored_c}};
    for (size_t i = 0; i < sizeof stored / sizeof *stored; i++)
        for (int j = 0; stored[i][1] && j < 2; j++)
            *word++ = stored[i][j];
    if (o->bits || o->values) *word++ = o->bits ? "--bits" : "--values";
    if (o->saturate) *word++ = "--saturate";
    if (o->rounding != ROUND_TO_EVEN)
        *word++ =
            o->rounding == ROUND_BY_CUTTING ? "--input-rounding=cut" : "--input-rounding=away";
    if (*paths[0] == '-' || *paths[1] == '-' || (paths[2] && *paths[2] == '-')) *word++ = "--";
    for (int i = 0; i < 3; i++)
        *word++ = paths[i];
    if (x->a.tied_to_format || x->b.tied_to_format) x->session.fixed_format = x->a.format;
}

static exit_status read_start(analysed *x, comparison_request *wanted,
                              const operand_options *options, const char *path, int64_t batch) {
    stated a = {.name = wanted->type_a, .wanted = x->a.format};
    TRY(find_type(wanted, &a));
    TRY(addend_read(&x->c, path, is_floating(a.wanted) ? SOFTMMA_F32 : SOFTMMA_I32, options));
    TRY(refuse_batches(&x->c));
    TRY(operand_check_shape(&x->c, "C", batch, x->a.rows, x->b.cols));
    wanted->product.c = array_view(&x->c);
    wanted->product.flags = SOFTMMA_ACCUMULATE;
    return EXIT_OK;
}

exit_status compare_read(analysed *x, comparison_request *wanted, const operand_options *options,
                         char *const *paths) {
    wanted->type_a = options->type_a ? options->type_a : options->type;
    wanted->type_b = options->type_b ? options->type_b : options->type;
    wanted->conversion = (options->saturate ? SOFTMMA_SATURATE : 0) |
                         (options->rounding == ROUND_BY_CUTTING ? SOFTMMA_TOWARD_ZERO : 0) |
                         (options->rounding == ROUND_TIES_AWAY ? SOFTMMA_TIES_AWAY : 0);
    int64_t batch;
    TRY(read_factor(&x->a, paths[0], SOFTMMA_A, wanted, options));
    TRY(read_factor(&x->b, paths[1], SOFTMMA_B, wanted, options));
    TRY(refuse_batches(&x->a));
    TRY(refuse_batches(&x->b));
    TRY(operands_check_shapes(&x->a, &x->b, &batch));
    wanted->product = (softmma_gemm_desc)SOFTMMA_GEMM_DESC_INIT;
    wanted->product.m = x->a.rows;
    wanted->product.n = x->b.cols;
    wanted->product.k = x->a.cols;
    wanted->product.a = array_view(&x->a);
    wanted->product.b = array_view(&x->b);
    if (paths[2]) TRY(read_start(x, wanted, options, paths[2], batch));
    name_files(x, options);
    return EXIT_OK;
}
