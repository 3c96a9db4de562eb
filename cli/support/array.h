/* A matrix, or a batch of them, as a file holds it. */
#ifndef SOFTMMA_ARRAY_H
#define SOFTMMA_ARRAY_H

#include "analysis/batches.h"
#include "report.h"

#include <softmma/matrix.h>
#include <stdbool.h>

typedef struct array {
    const char *name; /* in messages: usually the word that the user gave */
    /* SOFTMMA_NO_FORMAT for other integers, and for raw bytes, as ml_dtypes saves fp8. */
    softmma_format format;
    char kind;           /* NumPy's letter: f, i, u, b, or V for raw bytes */
    bool from_ml_dtypes; /* raw bytes with a byte order, which NumPy itself never gives them */
    int bytes;           /* of an element, which is in the host's byte order */
    axes shape;
    int64_t batch, rows, cols; /* the shape's leading axes together, and its last two, or 1 */
    bool by_columns;           /* each matrix is in Fortran's order; the batch is always in C's */
    bool is_vector, is_transposed; /* its file has one axis, or the last two the other way round */
    void *data;
    bool tied_to_format; /* rounded, or from bit patterns: the file has other values in another */
} array;

/* Zeroed, and in C order. */
exit_status array_create(array *x, const char *name, softmma_format format, axes shape);

/* The steps of that, in their order. A shape is checked against the limits, and may claim more axes
 * than it has room for. */
void array_set_format(array *x, softmma_format format);
void array_set_type(array *x, char kind, int bytes, softmma_format format);
exit_status array_set_shape(array *x, axes shape);
exit_status array_allocate(array *x);

/* Also safe on a zeroed array, and after any failure. */
void array_free(array *x);

int64_t array_count(const array *x);

/* A single matrix gets batch stride 0, so that it serves every batch of a product. */
softmma_matrix array_view(const array *x);

/* Likewise a single row or column, so that a bias serves every row of D. */
softmma_matrix array_broadcast_view(const array *x);

/* The bit pattern of one element, by its place in memory. */
uint64_t array_bits_at(const array *x, int64_t i);

/* Takes the elements as bit patterns of `format`, which must have their size. */
exit_status array_reinterpret(array *x, softmma_format format);

/* Converts the values as softmma_convert does, and warns of any that changed. Refuses to let 8-bit
 * floats overflow, which is what the other encoding of fp8 does to well-scaled data. */
exit_status array_convert(array *x, softmma_format format, uint32_t flags);

/* Likewise, but fails if any value changes, and ends the message with `advice`. */
exit_status array_convert_exactly(array *x, softmma_format format, const char *advice);

/* The format's name, such as "f16". */
const char *format_name(softmma_format format);

#endif
