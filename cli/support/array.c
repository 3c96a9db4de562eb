#include "array.h"

#include "analysis/range.h"
#include "analysis/values.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

const char *format_name(softmma_format format) {
    return softmma_format_describe(format)->name;
}

static void set_format(array *x, softmma_format format) {
    const softmma_format_info *info = softmma_format_describe(format);
    x->format = format;
    x->kind = info->kind == SOFTMMA_FLOATING ? 'f' : info->kind == SOFTMMA_SIGNED ? 'i' : 'u';
    x->bytes = info->bytes;
}

static exit_status allocate(array *x) {
    int64_t count;
    bool too_many = __builtin_mul_overflow(x->rows, x->cols, &count) ||
                    __builtin_mul_overflow(count, x->batch, &count);
    x->data = too_many ? NULL : calloc(count ? count : 1, x->bytes);
    return x->data ? EXIT_OK : NO_MEMORY(x->name);
}

exit_status array_create(array *x, const char *name, softmma_format format, int64_t batch,
                         int64_t rows, int64_t cols) {
    bool batched = batch != ARRAY_NO_BATCH;
    *x = (array){name, .batched = batched, .batch = batched ? batch : 1, rows, cols};
    set_format(x, format);
    return allocate(x);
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
    if (x->fortran_order)
        view = (softmma_matrix){x->data, x->format, x->batch, x->batch * x->rows, 1};
    if (x->batch == 1) view.batch_stride = 0;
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

uint64_t array_get(const array *x, int64_t batch, int64_t row, int64_t col) {
    softmma_matrix view = array_view(x);
    return array_bits_at(x,
                         batch * view.batch_stride + row * view.row_stride + col * view.col_stride);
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
            return BAD_INPUT("%s has bytes of more than %d bits, so they are not %s, one to a byte",
                             x->name, info->bits, info->name);
    }
    x->tied_to_format = true;
    set_format(x, format);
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
    set_format(&result, format);
    TRY(allocate(&result));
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
