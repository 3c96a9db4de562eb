/* An arithmetic: everything that one output of an instruction depends on, besides its operands.
 * It is plain data, and needs no GPU's name. docs/arithmetics.md explains each constant, and gives
 * its range and its word in a file.
 *
 * An instruction is a chain of steps. Each takes the next `group` products and the running value c,
 * and returns a new c in the format d. */
#ifndef SOFTMMA_ARITHMETIC_H
#define SOFTMMA_ARITHMETIC_H

#include <softmma/format.h>

/* How a step adds. */
typedef enum softmma_rule {
    SOFTMMA_RULE_ALIGNED = 1, /* terms are rounded onto a grid below the largest, and added */
    SOFTMMA_RULE_EXACT = 2,   /* the exact sum of the products and c */
    SOFTMMA_RULE_TREE = 3,    /* c + ((p0 + p1) + (p2 + p3)), each operation rounded to f32 */
    SOFTMMA_RULE_FMA = 4,     /* one IEEE fused multiply-add, in f32 or f64 */
    SOFTMMA_RULE_INTEGER = 5  /* exact, and then wrapped to 32 bits */
} softmma_rule;

typedef enum softmma_rounding {
    SOFTMMA_ROUND_CUT = 0,   /* toward zero */
    SOFTMMA_ROUND_EVEN = 1,  /* to nearest, and a tie to even */
    SOFTMMA_ROUND_AWAY = 2,  /* to nearest, and a tie away from zero */
    SOFTMMA_ROUND_FLOOR = 3, /* toward minus infinity, as an arithmetic right shift rounds */
    /* For products that c joins: cut, and one unit more if the sign is not c's, even for zero. */
    SOFTMMA_ROUND_COMPLEMENT = 4
} softmma_rounding;

/* What is rounded onto the grid that c shares. */
typedef enum softmma_joining {
    SOFTMMA_JOIN_PRODUCTS = 0, /* each product */
    SOFTMMA_JOIN_PARTS = 1,    /* each part's sum */
    SOFTMMA_JOIN_SUM = 2       /* the sum of the parts */
} softmma_joining;

/* What a factor adds to its product's exponent. */
typedef enum softmma_exponents {
    SOFTMMA_EXPONENTS_STORED = 0, /* its own and its scale's; a subnormal has its format's least */
    SOFTMMA_EXPONENTS_F16 = 1,    /* likewise, once it is widened to f16 */
    SOFTMMA_EXPONENTS_SCALES = 2  /* its scale's alone */
} softmma_exponents;

/* How a subnormal is read. */
typedef enum softmma_subnormals {
    SOFTMMA_SUBNORMALS_KEPT = 0,
    SOFTMMA_SUBNORMALS_ZERO = 1,     /* as the zero of its sign */
    SOFTMMA_SUBNORMALS_PLUS_ZERO = 2 /* as +0, and so is -0 */
} softmma_subnormals;

/* Which operand's NaN a step passes on, quieted. */
typedef enum softmma_payloads {
    SOFTMMA_PAYLOADS_NONE = 0,
    SOFTMMA_PAYLOADS_C = 1,  /* c's, unless the products alone make a NaN */
    SOFTMMA_PAYLOADS_ALL = 2 /* the first among b, c and a; for f64 alone */
} softmma_payloads;

enum { SOFTMMA_NAME_BYTES = 64 };

/* Zero in a field means its default. A field that the rule does not use must be zero. */
typedef struct softmma_arithmetic {
    size_t size;
    char name[SOFTMMA_NAME_BYTES]; /* letters, digits and . _ - : +; it changes no result */
    softmma_rule rule;
    softmma_format a, b, d;
    softmma_format scale; /* none, E8M0, or E4M3, whose sign is ignored */
    int32_t scale_block;  /* the products that share a scale */

    int32_t group;    /* products in a step */
    int32_t products; /* in an instruction, counting stored ones if sparse; by default, `group` */
    int32_t deal;     /* if set, the steps take the products in turn, in runs of this many */
    int32_t c_last;   /* the steps start from +0, and c is added at the end as in IEEE 754 */
    softmma_subnormals subnormal_inputs, subnormal_c; /* the latter as c enters the instruction */

    /* The aligned rule. A step's products are in parts, each summed on a grid of its own. */
    softmma_joining c_joins;
    int32_t parts;
    int32_t interleaved; /* products go to the parts in turn, instead of in runs */
    softmma_exponents exponents;
    int32_t product_bits; /* kept below a part's largest exponent */
    int32_t part_bits;    /* kept below the products' largest; by default, `product_bits` */
    int32_t c_bits;       /* kept below c's exponent; by default, `part_bits` */
    softmma_rounding product_rounding, part_rounding, c_rounding;
    int32_t least_unit;        /* if set, the shared grid's unit is at least 2 to this power */
    int32_t c_dropped;         /* if set, a c this many binades below that unit counts as zero */
    int32_t products_overflow; /* a product of 2^128 or more is infinite, unless `saturate` */
    int32_t sum_bits;          /* if set, the sum is first rounded to this many fraction bits */
    softmma_rounding sum_rounding;

    /* The result of a step. From twice d's largest power of two up it is infinite. */
    softmma_rounding rounding;
    int32_t saturate;      /* what overflows is the largest finite value instead */
    int32_t flush_results; /* what is below the normal range, after rounding, is zero */
    int32_t unsigned_zero; /* a negative sum that becomes zero is +0 */
    softmma_payloads payloads;
    uint64_t nan;        /* the bits of a NaN result; by default, the positive quiet one */
    uint64_t factor_nan; /* those where a factor is a NaN; by default, `nan` */
} softmma_arithmetic;

/* Every call that writes an arithmetic needs its `size` set. A field that equals the one that is
 * its default is left zero, as it is `same` in a file, so that it follows a change to that one. */

/* Fails with SOFTMMA_INVALID, naming the field, unless every call accepts it. Otherwise fills in
 * every default. */
SOFTMMA_API softmma_status softmma_arithmetic_check(softmma_arithmetic *arithmetic);

/* What a processor without matrix instructions computes: a chain of fused multiply-adds for f32 and
 * f64, and wrapping sums for integers. Other formats are SOFTMMA_UNSUPPORTED. */
SOFTMMA_API softmma_status softmma_arithmetic_plain(softmma_arithmetic *arithmetic,
                                                    softmma_format a, softmma_format b);

/* Reads the text of an arithmetic file. It holds one arithmetic for each section and each pair of
 * the section's input formats, and their number goes to `count`. The first `capacity` of them go to
 * `list`, whose first element's size stands for all. A message about the text begins "line N: ".
 * The limits are 1 MiB and 4,096 arithmetics. Also fails with SOFTMMA_NO_MEMORY. */
SOFTMMA_API softmma_status softmma_arithmetic_parse(softmma_arithmetic *list, size_t capacity,
                                                    size_t *count, const char *text);

/* Writes the text of a file that holds these arithmetics. Those that differ in their input formats
 * alone share a section. As with snprintf, `length` gets the whole text's, and at most `bytes` are
 * written, the last of them a NUL. */
SOFTMMA_API softmma_status softmma_arithmetic_print(char *text, size_t bytes, size_t *length,
                                                    const softmma_arithmetic *list, size_t count);

#endif
