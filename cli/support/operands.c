#include "operands.h"

#include "npy.h"

#include <inttypes.h>

static bool holds_integers(const array *x) {
    return x->kind != 'f' && x->kind != 'V';
}

exit_status find_format(const char *name, const char *arch, softmma_format *format) {
    return name ? checked(softmma_format_find(name, arch, format)) : EXIT_OK;
}

exit_status operand_convert(array *x, softmma_format format, const operand_options *options) {
    if (options->bits && holds_integers(x)) return array_reinterpret(x, format);
    static const uint32_t flags[] = {[ROUND_BY_CUTTING] = SOFTMMA_TOWARD_ZERO,
                                     [ROUND_TIES_AWAY] = SOFTMMA_TIES_AWAY};
    return array_convert(x, format,
                         flags[options->rounding] | (options->saturate ? SOFTMMA_SATURATE : 0));
}

/* Where a modifier chooses the signedness, only a file of unsigned integers is unsigned. */
static softmma_format format_for(const softmma_instruction *instruction, softmma_operand operand,
                                 const array *x) {
    softmma_format plain = operand == SOFTMMA_A ? instruction->a : instruction->b;
    if (instruction->modifiers & SOFTMMA_HAS_FORMATS && x->format == SOFTMMA_E5M2) return x->format;
    if (!(instruction->modifiers & SOFTMMA_HAS_SIGNEDNESS) || x->kind == 'u') return plain;
    return plain == SOFTMMA_U8 ? SOFTMMA_I8 : SOFTMMA_I4;
}

/* Nothing is rounded unless the user asks. An xf32 instruction takes f32 words as they are. */
static exit_status adopt_format(array *x, softmma_format format, const operand_options *options) {
    bool is_xf32_word = format == SOFTMMA_XF32 && x->format == SOFTMMA_F32;
    if (is_xf32_word || (options->bits && holds_integers(x))) return array_reinterpret(x, format);
    return array_convert_exactly(x, format, "give --type to round them");
}

exit_status operand_read(array *x, const char *path, softmma_operand operand,
                         const operand_options *options, const char *arch,
                         const softmma_instruction *instruction) {
    *x = (array){0};
    const char *type = operand == SOFTMMA_A ? options->type_a : options->type_b;
    if (!type) type = options->type;
    if (options->rounding != ROUND_TO_EVEN && !options->type && !options->type_a &&
        !options->type_b)
        return BAD_INPUT("--input-rounding needs a --type to round to");
    softmma_format format = SOFTMMA_NO_FORMAT;
    TRY(find_format(type, arch, &format));

    TRY(npy_read(x, path));
    if (format) return operand_convert(x, format, options);
    if (instruction) return adopt_format(x, format_for(instruction, operand, x), options);
    if (x->kind == 'V')
        return BAD_INPUT("%s holds raw bytes, as ml_dtypes saves them; say what they are with "
                         "--type, such as e4m3, e4m3_fnuz, fp4 or i4",
                         path);
    if (holds_integers(x) && (x->bytes > 1 || options->bits))
        return BAD_INPUT("%s holds %sint%d; say what to multiply it as with --type, such as "
                         "--type i8 or --type f16",
                         path, x->kind == 'i' ? "" : "u", 8 * x->bytes);
    return EXIT_OK;
}

exit_status operands_check_shapes(const array *a, const array *b, int64_t *batch) {
    if (a->cols != b->rows)
        return BAD_INPUT("the shapes do not fit: %s is %" PRId64 " x %" PRId64 " and %s is %" PRId64
                         " x %" PRId64 ", but A's columns must be as many as B's rows",
                         a->name, a->rows, a->cols, b->name, b->rows, b->cols);
    *batch = a->batch == 1 ? b->batch : a->batch;
    if (!a->batched && !b->batched) *batch = ARRAY_NO_BATCH;
    return operand_check_shape(b, "B", *batch, b->rows, b->cols);
}

exit_status operand_check_shape(const array *x, const char *role, int64_t batch, int64_t rows,
                                int64_t cols) {
    if (x->rows != rows || x->cols != cols)
        return BAD_INPUT("the shapes do not fit: %s is %" PRId64 " x %" PRId64
                         ", but %s must be %" PRId64 " x %" PRId64,
                         x->name, x->rows, x->cols, role, rows, cols);
    if (x->batch != 1 && x->batch != batch)
        return BAD_INPUT("the shapes do not fit: %s holds %" PRId64
                         " matrices, but the product has %" PRId64,
                         x->name, x->batch, batch == ARRAY_NO_BATCH ? 1 : batch);
    return EXIT_OK;
}
