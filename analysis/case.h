/* One output of one instruction, with the values that feed it: a line of a vector file. */
#ifndef SOFTMMA_CASE_H
#define SOFTMMA_CASE_H

#include <softmma/op.h>
#include <stdbool.h>
#include <stdio.h>

enum { VECTOR_MAX_K = 128, VECTOR_MAX_SCALES = VECTOR_MAX_K / 16 };

typedef struct vector_case {
    uint64_t a[VECTOR_MAX_K], b[VECTOR_MAX_K], c, d;
    bool any_nan;   /* d is `nan`, not a bit pattern */
    bool has_index; /* only a sparse instruction's case may */
    uint64_t index[VECTOR_MAX_K / 2];
    /* Only for a scaled instruction. They are read as 1.0 where a file has none. */
    uint64_t scale_a[VECTOR_MAX_SCALES], scale_b[VECTOR_MAX_SCALES];
} vector_case;

/* The scales of each factor in a case, and the bits of one that is 1.0. */
static inline int scales_of(const softmma_instruction *instruction) {
    return instruction->scale ? instruction->k / instruction->scale_block : 0;
}
static inline uint64_t scale_one_of(const softmma_instruction *instruction) {
    return softmma_encode(instruction->scale, 1, 0);
}

/* The case as an argument of softmma_op_dots or softmma_op_trace, which then writes `result`. */
static inline softmma_dots vector_case_dots(const vector_case *one, uint64_t *result) {
    return (softmma_dots){.size = sizeof(softmma_dots),
                          .count = 1,
                          .a = one->a,
                          .b = one->b,
                          .c = &one->c,
                          .d = result,
                          .index = one->has_index ? one->index : NULL,
                          .scale_a = one->scale_a,
                          .scale_b = one->scale_b};
}

typedef enum vector_origin { ORIGIN_UNSTATED, ORIGIN_SILICON, ORIGIN_MODEL } vector_origin;

/* What the cases below a header share. */
typedef struct vector_header {
    softmma_op_desc op;
    vector_origin origin;
    softmma_format a, b, d;    /* after the op's modifiers */
    softmma_evidence evidence; /* likewise */
} vector_header;

/* Checks the op and finds its formats. */
softmma_status vector_header_init(vector_header *header, const softmma_op_desc *op,
                                  vector_origin origin);

/* Whether `result` is the d that the case expects. */
bool vector_case_accepts(const vector_case *one, const vector_header *header, uint64_t result);

/* The hexadecimal digits of an element. */
int hex_digits(softmma_format format);

/* ---- Writing ---- */

/* Writes "# " before each line of the text, which is cut at 1023 bytes. */
void vector_write_comment(FILE *file, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* A file may have any number of headers, each followed by its cases. */
void vector_write_header(FILE *file, const vector_header *header);
void vector_write_case(FILE *file, const vector_header *header, const vector_case *one);

#endif
