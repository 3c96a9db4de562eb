#include "array.h"

#include "analysis/range.h"
#include "analysis/values.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static const int64_t MAX_EXTENT = INT64_C(1) << 40;

const char *format_name(softmma_format format) {
    return softmma_format_describe(format)->name;
}

void array_set_type(array *x, char kind, int bytes, softmma_format format) {
    x->kind = kind;
    x->bytes = bytes;
    x->format = format;
}

void array_set_format(array *x, softmma_format format) {
    const softmma_format_info *info = softmma_format_describe(format);
    char kind = info->kind == SOFTMMA_FLOATING ? 'f' : info->kind == SOFTMMA_SIGNED ? 'i' : 'u';
    array_set_type(x, kind, info->bytes, format);
}

exit_status array_set_shape(array *x, axes shape) {
    if (shape.count > MAX_AXES)
        return BAD_INPUT("%s has %d dimensions, and the limit is %d", x->name, shape.count,
                         MAX_AXES);
    int64_t span = x->bytes;
    for (int i = 0; i < shape.count; i++)
        if (shape.at[i] > MAX_EXTENT ||
            (shape.at[i] && __builtin_mul_overflow(span, shape.at[i], &span)))
            return BAD_INPUT("%s has a shape beyond the limits of 2^40 a side and 2^63 bytes",
                             x->name);
    x->shape = shape;
    x->cols = shape.count > 0 ? shape.at[--shape.count] : 1;
    x->rows = shape.count > 0 ? shape.at[--shape.count] : 1;
    x->batch = size_of_shape(shape);
    return EXIT_OK;
}

exit_status array_allocate(array *x) {
    x->data = calloc(array_count(x) ? array_count(x) : 1, x->bytes);
    return x->data ? EXIT_OK : NO_MEMORY(x->name);
}

exit_status array_create(array *x, const char *name, softmma_format format, axes shape) {
    *x = (array){name};
    array_set_format(x, format);
    TRY(array_set_shape(x, shape));
    return array_allocate(x);
}

void array_free(array *x) {
    free(x->data);
    x->data = NULL;
}

int64_t array_count(const array *x) {
    return x->batch * x->rows * x->cols;
}

softmma_matrix array_view(const array *x) {
    softmma_matrix view = {x->data, x->format, x->cols, 1, x->rows * x->cols};
    if (x->by_columns) view.row_stride = 1, view.col_stride = x->rows;
    if (x->batch == 1) view.batch_stride = 0;
    return view;
}

softmma_matrix array_broadcast_view(const array *x) {
    softmma_matrix view = array_view(x);
    if (x->rows == 1) view.row_stride = 0;
    if (x->cols == 1) view.col_stride = 0;
    return view;
}

uint64_t array_bits_at(const array *x, int64_t i) {
    switch (x->bytes) {
    case 1: return ((const uint8_t *)x->data)[i];
    case 2: return ((const uint16_t *)x->data)[i];
    case 4: return ((const uint32_t *)x->data)[i];
    default: return ((const uint64_t *)x->data)[i];
    }
}

exit_status array_reinterpret(array *x, softmma_format format) {
    const softmma_format_info *info = softmma_format_describe(format);
    if (x->bytes != info->bytes)
        return BAD_INPUT("%s has %d-byte elements, which cannot be the %d-byte patterns of %s",
                         x->name, x->bytes, info->bytes, info->name);
    for (int64_t i = 0; info->bits < 8 && i < array_count(x); i++) {
        uint64_t bits = array_bits_at(x, i);
        bool is_sign_extended =
            info->kind == SOFTMMA_SIGNED && (int8_t)bits >> (info->bits - 1) == -1;
        if (bits >> info->bits && !is_sign_extended)
            return BAD_INPUT(
                "%s has bytes of more than %d bits, so they are not %s, one to a byte%s", x->name,
                info->bits, info->name,
                info->bits == 4 ? "; for two, add x2 to the type, as in --stored fp4x2" : "");
    }
    x->tied_to_format = true;
    array_set_format(x, format);
    return EXIT_OK;
}

/* The library lacks most of NumPy's integers, so they go by way of f64. */
static exit_status integers_to_f64(const array *x, double *values) {
    uint64_t sign = x->kind == 'i' ? UINT64_C(1) << (8 * x->bytes - 1) : 0;
    for (int64_t i = 0; i < array_count(x); i++) {
        uint64_t bits = array_bits_at(x, i);
        uint64_t magnitude = bits & sign ? 2 * sign - bits : bits;
        if (magnitude > UINT64_C(1) << 53)
            return BAD_INPUT("%s holds an integer beyond the limit of 2^53", x->name);
        values[i] = bits & sign ? -(double)magnitude : (double)magnitude;
    }
    return EXIT_OK;
}

/* What a conversion did. */
typedef struct losses {
    int64_t changed, overflowed, vanished; /* the others are among the first */
} losses;

static exit_status replace_elements(array *x, softmma_format format, uint32_t flags, losses *lost) {
    array result = *x;
    array_set_format(&result, format);
    TRY(array_allocate(&result));
    exit_status status = x->format
                             ? checked(softmma_convert(result.data, format, x->data, x->format,
                                                       array_count(x), flags, &lost->changed))
                             : integers_to_f64(x, result.data);
    range limits = range_of(format, flags);
    if (lost->changed) lost->vanished = count_vanished(&limits, x->data, x->format, array_count(x));
    if (lost->changed && !(flags & SOFTMMA_SATURATE))
        lost->overflowed = count_beyond(&limits, x->data, x->format, array_count(x));
    array_free(x);
    *x = result;
    return status;
}

static exit_status convert(array *x, softmma_format format, uint32_t flags, losses *lost) {
    *lost = (losses){0};
    if (!x->format) TRY(replace_elements(x, SOFTMMA_F64, 0, lost));
    return x->format == format ? EXIT_OK : replace_elements(x, format, flags, lost);
}

exit_status array_convert(array *x, softmma_format format, uint32_t flags) {
    losses lost;
    bool is_8_bit_float = x->kind == 'f' && x->bytes == 1;
    TRY(convert(x, format, flags, &lost));
    bool saturates = isfinite(rounded_to(format, INFINITY));
    if (lost.overflowed && is_8_bit_float && !saturates)
        return BAD_INPUT("%" PRId64 " of the values of %s are too large for %s, and would become "
                         "infinity or NaN; scale them down, or add --saturate",
                         lost.overflowed, x->name, format_name(format));
    x->tied_to_format |= lost.changed > 0;
    if (lost.changed)
        report("warning: rounded %" PRId64 " of the %" PRId64 " values of %s to %s", lost.changed,
               array_count(x), x->name, format_name(format));
    if (lost.overflowed)
        report("warning: %" PRId64 " of them overflowed to %s", lost.overflowed,
               saturates ? "the type's limit" : "infinity or NaN");
    if (lost.vanished)
        report("warning: %" PRId64 " of them became zero; scale them up", lost.vanished);
    return EXIT_OK;
}

exit_status array_convert_exactly(array *x, softmma_format format, const char *advice) {
    losses lost;
    TRY(convert(x, format, 0, &lost));
    if (!lost.changed) return EXIT_OK;
    return BAD_INPUT("%s cannot hold %" PRId64 " of the values of %s; %s", format_name(format),
                     lost.changed, x->name, advice);
}
