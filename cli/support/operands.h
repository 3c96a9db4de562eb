/* Reading A and B of a product from files, in the formats that the user asks for. */
#ifndef SOFTMMA_OPERANDS_H
#define SOFTMMA_OPERANDS_H

#include "analysis/arithmetic_set.h"
#include "array.h"
#include "options.h"
#include "shapes.h"
#include "stored.h"

/* In the order of --input-rounding's choices. */
enum input_rounding { ROUND_TO_EVEN, ROUND_BY_CUTTING, ROUND_TIES_AWAY };

/* All zero is the default: each file keeps its own format. */
typedef struct operand_options {
    const char *type, *type_a, *type_b;
    const char *stored, *stored_a, *stored_b, *stored_c;
    int rounding; /* an input_rounding */
    bool bits, values, saturate, transpose_a, transpose_b;
} operand_options;

#define TYPE_OPTIONS(help, target)                                                                 \
    TEXT_OPTION("--type", "T", help, &(target)->type),                                             \
        TEXT_OPTION("--type-a", "T", "likewise, for A alone", &(target)->type_a),                  \
        TEXT_OPTION("--type-b", "T", "likewise, for B alone", &(target)->type_b)

#define OPERAND_OPTIONS(target)                                                                    \
    FLAG_OPTION("--transpose-a", "A's file and its scales hold its transpose",                     \
                &(target)->transpose_a),                                                           \
        FLAG_OPTION("--transpose-b", "likewise for B, as with a linear layer's weight",            \
                    &(target)->transpose_b),                                                       \
        TYPE_OPTIONS("round A and B to f16, bf16, xf32, fp8, bf8, i8, ...", target),               \
        CHOICE_OPTION("--input-rounding", "even|cut|away",                                         \
                      "how --type rounds: ties to even, toward 0, or ties away",                   \
                      &(target)->rounding),                                                        \
        FLAG_OPTION("--saturate", "round what is too large to the largest finite value",           \
                    &(target)->saturate),                                                          \
        FLAG_OPTION("--bits", "arrays of integers hold bit patterns, not values",                  \
                    &(target)->bits),                                                              \
        FLAG_OPTION("--values", "arrays of integers hold values, however they look",               \
                    &(target)->values),                                                            \
        TEXT_OPTION("--stored", "T", "the type of A's and B's raw bytes or bit patterns",          \
                    &(target)->stored),                                                            \
        TEXT_OPTION("--stored-a", "T", "likewise, for A alone", &(target)->stored_a),              \
        TEXT_OPTION("--stored-b", "T", "likewise, for B alone", &(target)->stored_b),              \
        TEXT_OPTION("--stored-c", "T", "likewise, for C", &(target)->stored_c)

#define BIAS_OPTION(target)                                                                        \
    TEXT_OPTION("--bias", "FILE", "a vector to add to each row of D, after the sum", target)

#define RESULT_OPTIONS(accumulator, output_type)                                                   \
    TEXT_OPTION("--accumulator", "T", "f16 or bf16, instead of f32", accumulator),                 \
        TEXT_OPTION("--output-type", "T", "round D to this type at the end", output_type)

/* Leaves `format` as it is if `name` is NULL. `arch` says what fp8 and bf8 mean, and may be NULL.
 */
exit_status find_format(const char *name, const char *arch, softmma_format *format);

/* Likewise, where an arithmetic file may say so instead. */
exit_status find_format_on(target where, const char *name, softmma_format *format);

/* The name that the options give the type of SOFTMMA_A or SOFTMMA_B, or NULL. */
const char *type_name(const operand_options *options, softmma_operand operand);

/* The flags for rounding A and B. */
uint32_t conversion_flags(const operand_options *options);

/* Takes a bias, if there is one, for C. It is then to be added last. */
exit_status choose_addend(const char **c, const char *bias);

/* Reads C. Floats keep their format, and so do bit patterns whose type the options give; other
 * integers are brought to `format`. Free the array even after a failure. */
exit_status addend_read(array *x, const char *path, softmma_format format,
                        const operand_options *options);

/* What A and B are read for. */
typedef struct operand_use {
    target where;                           /* says what fp8 and bf8 mean; may be all zero */
    const softmma_instruction *instruction; /* if the user named one of the architecture's */
    const char *arithmetic;                 /* likewise, one of the set's */
    bool keeps_values; /* the caller converts them, so a type only settles bit patterns */
} operand_use;

/* Reads SOFTMMA_A or SOFTMMA_B and gives it a format: the options' if they name one, else that of
 * the instruction or the only one of the arithmetics, else the file's. Free the array even after a
 * failure. */
exit_status operand_read(array *x, const char *path, softmma_operand operand,
                         const operand_options *options, const operand_use *use);

/* Fits A and B to each other, and gives the product them and its sizes. */
exit_status operands_set(softmma_gemm_desc *product, product_shape *shape, array *a, array *b);

#endif
