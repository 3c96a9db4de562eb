/* The cases of a fit: as they were read, and taken apart for the search. */
#ifndef SOFTMMA_FIT_CASES_H
#define SOFTMMA_FIT_CASES_H

#include "analysis/case.h"
#include "analysis/session.h"

/* The most products that the cases of one fit may have in all, which take about 1 GB. */
enum { FIT_MAX_PRODUCTS = 1 << 26, FIT_MAX_CASES = 1 << 21 };

/* What the cases below one header share. */
typedef struct fit_source {
    softmma_op_desc op;
    const char *path;
    struct fit_kind *kind;
} fit_source;

/* A case as it was read. */
typedef struct fit_record {
    struct fit_record *next;
    const fit_source *source;
    int64_t line;
    uint64_t c, d;
    bool any_nan, has_index;
    uint8_t values[]; /* A, B, the index and the scales, each as wide as its format */
} fit_record;

/* A bit for each product of an instruction. */
__extension__ typedef unsigned __int128 places;

/* A finite product, with its scales. */
typedef struct fit_term {
    int32_t value; /* in units of 2^unit */
    int16_t unit;
    int16_t exponents[3]; /* for each softmma_exponents */
} fit_term;

typedef struct fit_case {
    const struct fit_kind *kind;
    const fit_record *record;
    fit_term *terms;
    places nonzero, subnormal; /* the latter where a factor is */
    places negative, negative_if_plus_zero;
    uint64_t c, d; /* c as the modifiers leave it */
    int term_count;
    bool any_nan, saturates;
    bool is_finite; /* every input is, and is of a format that the terms can hold */
} fit_case;

/* The cases of one mnemonic with one pair of input formats. */
typedef struct fit_kind {
    struct fit_kind *next;
    const softmma_instruction *instruction; /* of any architecture: only its shape is read */
    softmma_arithmetic shape;               /* the formats, the scales and `products` */
    bool has_two_encodings;                 /* of its 8-bit floats, on different architectures */
    fit_record *first, *last;
    int64_t count;
    fit_case *cases;
    struct fit_pool *pool;
} fit_kind;

/* Start from zeros. The memory is the session's. */
typedef struct fit_input {
    fit_kind *kinds;
    int kind_count;
    int64_t cases, products;
    const fit_source *source; /* the latest */
} fit_input;

/* Begins the cases of a header. */
softmma_status fit_input_begin(session *s, fit_input *input, const softmma_op_desc *op,
                               const char *path);

/* Begins cases of a dense instruction that has the formats, scales and products of `shape`, whether
 * or not any GPU has one. */
softmma_status fit_input_begin_shape(session *s, fit_input *input, const softmma_arithmetic *shape);

softmma_status fit_input_add(session *s, fit_input *input, const vector_case *one, int64_t line);

/* Takes the kind's records apart into its cases. */
softmma_status fit_kind_prepare(session *s, fit_kind *kind);

/* Reads its 8-bit floats in the other encoding. */
void fit_kind_swap_encoding(fit_kind *kind);

/* The case as it was read. */
void fit_record_read(const fit_record *record, vector_case *one);

/* The case as its arithmetic gets it: the stored products alone, with the modifiers' signs. */
void fit_record_products(const fit_record *record, vector_case *one);

#endif
