#include "scale_files.h"

#include "tensors/tensor.h"

static exit_status read_scales(array *x, const char *word, softmma_operand operand,
                               bool transpose) {
    if (!word) return EXIT_OK;
    TRY(tensor_read(x, word));
    if (!x->shape.count)
        return BAD_INPUT("%s is one number, not block scales; a whole tensor's scale is --alpha",
                         word);
    return array_orient(x, operand, transpose);
}

static exit_status find_kind(scale_files *x, int64_t k, scalings offered,
                             const scale_options *options, const operand_options *elements) {
    given_scales given = {
        .k = k, .blocks = options->a ? x->a.cols : x->b.rows, .option = "--scale-type"};
    bool has_codes = (options->a && holds_codes(&x->a, elements->bits, elements->values)) ||
                     (options->b && holds_codes(&x->b, elements->bits, elements->values));
    softmma_format own = options->a ? x->a.format : x->b.format;
    given.held = has_codes ? SOFTMMA_NO_FORMAT : own ? own : SOFTMMA_F64;
    TRY(find_format(options->type, NULL, &given.stated));
    session s = {0};
    return checked_in(&s, find_scaling(&s, &x->kind, offered, &given));
}

exit_status scale_files_read(scale_files *x, softmma_gemm_desc *product, axes batch,
                             scalings offered, const scale_options *options,
                             const operand_options *elements) {
    if (!options->a && !options->b)
        return options->type ? BAD_INPUT("--scale-type needs --scale-a or --scale-b") : EXIT_OK;
    TRY(read_scales(&x->a, options->a, SOFTMMA_A, elements->transpose_a));
    TRY(read_scales(&x->b, options->b, SOFTMMA_B, elements->transpose_b));
    TRY(find_kind(x, product->k, offered, options, elements));

    int64_t blocks = ceil_div(product->k, x->kind.block);
    if (options->a) {
        TRY(fit_matrix(&x->a, "A's scales", batch, product->m, blocks));
        TRY(settle_scales(&x->a, x->kind.format, elements->bits, elements->values));
        product->a_scale = array_view(&x->a);
    }
    if (options->b) {
        TRY(fit_matrix(&x->b, "B's scales", batch, blocks, product->n));
        TRY(settle_scales(&x->b, x->kind.format, elements->bits, elements->values));
        product->b_scale = array_view(&x->b);
    }
    return EXIT_OK;
}

void scale_files_free(scale_files *x) {
    array_free(&x->a);
    array_free(&x->b);
}
