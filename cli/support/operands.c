#include "operands.h"

#include "tensors/elements.h"
#include "tensors/tensor.h"

exit_status find_format_on(target where, const char *name, softmma_format *format) {
    session s = {0};
    return name ? checked_in(&s, target_find_format(&s, where, name, format)) : EXIT_OK;
}

exit_status find_format(const char *name, const char *arch, softmma_format *format) {
    return find_format_on((target){.arch = arch}, name, format);
}

static exit_status find_stored(const char *name, stated *said) {
    return name ? checked(find_stored_format(name, &said->stored, &said->is_paired)) : EXIT_OK;
}

static exit_status read_stored(array *x, const char *word, const stated *said) {
    TRY(tensor_read(x, word));
    return said->is_paired && x->kind != 'f' ? elements_split_bytes(x) : EXIT_OK;
}

exit_status choose_addend(const char **c, const char *bias) {
    if (bias && *c) return BAD_INPUT("give C or --bias, not both");
    if (bias) *c = bias;
    return EXIT_OK;
}

exit_status addend_read(array *x, const char *path, softmma_format format,
                        const operand_options *options) {
    *x = (array){0};
    stated said = {
        .wanted = format, .bits = options->bits, .values = options->values, .option = "--stored-c"};
    TRY(find_stored(options->stored_c, &said));
    TRY(read_stored(x, path, &said));
    TRY(settle_elements(x, &said));
    return x->kind == 'f' ? EXIT_OK : array_convert(x, format, 0);
}

uint32_t conversion_flags(const operand_options *options) {
    static const uint32_t flags[] = {[ROUND_BY_CUTTING] = SOFTMMA_TOWARD_ZERO,
                                     [ROUND_TIES_AWAY] = SOFTMMA_TIES_AWAY};
    return flags[options->rounding] | (options->saturate ? SOFTMMA_SATURATE : 0);
}

/* Where a modifier chooses the format, a file that has one of the choices keeps it. Where one
 * chooses the signedness, only a file of unsigned integers is unsigned. */
static softmma_format format_for(const softmma_instruction *instruction, softmma_operand operand,
                                 const array *x) {
    softmma_format plain = operand == SOFTMMA_A ? instruction->a : instruction->b;
    bool is_choice = x->kind == 'f' &&
                     (x->format == SOFTMMA_E5M2 || softmma_format_describe(x->format)->bits < 8);
    if (instruction->modifiers & SOFTMMA_HAS_FORMATS && is_choice) return x->format;
    if (!(instruction->modifiers & SOFTMMA_HAS_SIGNEDNESS) || x->kind == 'u') return plain;
    return plain == SOFTMMA_U8 ? SOFTMMA_I8 : SOFTMMA_I4;
}

/* Nothing is rounded unless the user asks. An xf32 instruction takes f32 words as they are. */
static exit_status adopt_format(array *x, softmma_format format) {
    if (format == SOFTMMA_XF32 && x->format == SOFTMMA_F32) return array_reinterpret(x, format);
    return array_convert_exactly(x, format, "give --type to round them");
}

static const char *either(const char *own, const char *shared) {
    return own ? own : shared;
}

const char *type_name(const operand_options *options, softmma_operand operand) {
    return either(operand == SOFTMMA_A ? options->type_a : options->type_b, options->type);
}

/* The format that goes without saying, if there is one. */
static softmma_format implied_format(const operand_use *use, softmma_operand operand,
                                     const array *x) {
    if (use->instruction) return format_for(use->instruction, operand, x);
    if (!use->where.set || use->keeps_values) return SOFTMMA_NO_FORMAT;
    return arithmetic_set_sole_format(use->where.set, use->arithmetic, operand);
}

exit_status operand_read(array *x, const char *path, softmma_operand operand,
                         const operand_options *options, const operand_use *use) {
    *x = (array){0};
    if (options->rounding != ROUND_TO_EVEN && !options->type && !options->type_a &&
        !options->type_b)
        return BAD_INPUT("--input-rounding needs a --type to round to");
    bool is_a = operand == SOFTMMA_A;
    stated said = {.name = type_name(options, operand),
                   .bits = options->bits,
                   .values = options->values,
                   .option = "--stored"};
    TRY(find_format_on(use->where, said.name, &said.wanted));
    TRY(find_stored(either(is_a ? options->stored_a : options->stored_b, options->stored), &said));

    TRY(read_stored(x, path, &said));
    TRY(array_orient(x, operand, is_a ? options->transpose_a : options->transpose_b));
    if (!said.name) said.wanted = implied_format(use, operand, x);
    TRY(settle_elements(x, &said));
    if (use->keeps_values) return x->format ? EXIT_OK : array_convert(x, SOFTMMA_F64, 0);
    if (said.name) return array_convert(x, said.wanted, conversion_flags(options));
    return said.wanted ? adopt_format(x, implied_format(use, operand, x)) : EXIT_OK;
}

exit_status operands_set(softmma_gemm_desc *product, product_shape *shape, array *a, array *b) {
    TRY(fit_factors(shape, a, b));
    product->a = array_view(a);
    product->b = array_view(b);
    product->m = shape->m;
    product->n = shape->n;
    product->k = shape->k;
    product->batch = size_of_shape(shape->batch);
    return EXIT_OK;
}
