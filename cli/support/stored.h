/* What a file's elements are, where its header leaves that open. ml_dtypes saves most of its types
 * as raw bytes, and PyTorch's users save floats that NumPy lacks as integers. Neither is guessed.
 */
#ifndef SOFTMMA_STORED_H
#define SOFTMMA_STORED_H

#include "array.h"

/* What the user has said of a file. */
typedef struct stated {
    softmma_format stored; /* the type of its bit patterns, if any */
    bool is_paired;        /* two of them share each byte */
    softmma_format wanted; /* the type that it is to be brought to, if any */
    const char *name;      /* of `wanted`, as typed; NULL if the user did not name it */
    bool bits, values;     /* integers are bit patterns of `wanted`, or are numbers */
    const char *option;    /* that would name the type of its bit patterns, for messages */
} stated;

/* Gives raw bytes and bit patterns their format, or refuses the file and says what to type.
 * After it, the array can be converted by value. */
exit_status settle_elements(array *x, const stated *said);

/* Whether a file of block scales holds their bit patterns, not their values. */
bool holds_codes(const array *x, bool bits, bool values);

/* Settles block scales, and brings them to `format`. */
exit_status settle_scales(array *x, softmma_format format, bool bits, bool values);

#endif
