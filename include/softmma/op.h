/* The instruction level. An op is one instruction with its wave size and modifiers.
 *
 * A register image is uint32_t[registers][wave]: image[r * wave + lane] is register r of that
 * lane. A lane's elements fill its registers from the low bits up, in "slots". */
#ifndef SOFTMMA_OP_H
#define SOFTMMA_OP_H

#include <softmma/arithmetic.h>
#include <softmma/context.h>
#include <softmma/instruction.h>

typedef enum softmma_operand {
    SOFTMMA_A = 0,       /* m x k; if sparse, the m x k/2 stored values */
    SOFTMMA_B = 1,       /* k x n */
    SOFTMMA_D = 2,       /* m x n: C, D and accumulators */
    SOFTMMA_INDEX = 3,   /* m x k/2: each stored value's place, 0 to 3, in its four k */
    SOFTMMA_SCALE_A = 4, /* m x k/scale_block */
    SOFTMMA_SCALE_B = 5  /* k/scale_block x n */
} softmma_operand;

/* Bits of `neg` and `neg_hi`, and of `blgp` where it negates. */
enum softmma_neg_bits {
    SOFTMMA_NEG_A = 1,
    SOFTMMA_NEG_B = 2,
    SOFTMMA_NEG_C = 4,
    SOFTMMA_SIGNED_A = 1,
    SOFTMMA_SIGNED_B = 2
};

/* Flags of ops, tiles and GEMMs. */
enum softmma_flags {
    SOFTMMA_CLAMP = 1,     /* integers saturate instead of wrapping; NVIDIA's .satfinite */
    SOFTMMA_FP16_OVFL = 2, /* MODE.FP16_OVFL: a result that overflows is the largest of its sign.
                              On RDNA that is an f16; from gfx942 on, an f32 or an i32, which is
                              `assumed`. */
    SOFTMMA_OWN_COPY = 4,  /* ops on gfx11: the lanes' copies of A and B may differ, and each
                              output uses its own half-wave's. This behaviour is `assumed`. */
    SOFTMMA_ACCUMULATE = 8 /* GEMM: the chain starts from C */
};

/* The modifiers are the ISA's fields. Zero in a field means its default. */
typedef struct softmma_op_desc {
    size_t size;
    const softmma_instruction *instruction;
    int32_t wave;
    uint32_t flags;
    uint32_t cbsz, abid, blgp;
    uint32_t neg, neg_hi;
    uint32_t opsel, opsel_hi; /* OPSEL is also SWMMAC's index key and mma.sp's selector */

    /* In place of the instruction's own, on the cpu and reference backends. It has the same formats
     * and scales, but for the encoding of 8-bit floats, and takes the instruction's products. */
    const softmma_arithmetic *arithmetic;
} softmma_op_desc;

/* Steps to the instruction's next legal combination of modifiers and flags, at the same wave
 * size. Start from none. After the last it returns 0, with none set again. */
SOFTMMA_API int softmma_op_desc_next(softmma_op_desc *desc);

typedef struct softmma_op softmma_op;

/* The op keeps `context`. An illegal modifier is SOFTMMA_INVALID, and what a strict context refuses
 * is SOFTMMA_UNSUPPORTED. Also fails with SOFTMMA_NO_MEMORY, and on hip with SOFTMMA_NO_DEVICE if
 * the GPU is another architecture. */
SOFTMMA_API softmma_status softmma_op_create(softmma_op **op, const softmma_context *context,
                                             const softmma_op_desc *desc);
SOFTMMA_API void softmma_op_destroy(softmma_op *op);

/* The instruction's evidence, or SOFTMMA_ASSUMED if a modifier's effect is. 0 if `op` is NULL or
 * was given an arithmetic. */
SOFTMMA_API softmma_evidence softmma_op_evidence(const softmma_op *op);

/* What it computes, with the formats and the saturation that its modifiers choose. */
SOFTMMA_API softmma_status softmma_op_arithmetic(const softmma_op *op,
                                                 softmma_arithmetic *arithmetic);

/* ---- Execution ---- */

/* Each pointer is to `count` images, one after another. Operands that the instruction lacks
 * are ignored. d may be c; it must not otherwise overlap an input. Bits of d that hold no
 * element are copied from c. */
typedef struct softmma_images {
    size_t size;
    int64_t count;
    const uint32_t *a, *b, *c;
    uint32_t *d;
    const uint32_t *index, *scale_a, *scale_b;
} softmma_images;

/* Runs the instruction on each set of images. Sparse indices must rise within each pair, and
 * on gfx11 the lanes' copies must agree unless the op has SOFTMMA_OWN_COPY; otherwise, or if an
 * image is misaligned, it is SOFTMMA_INVALID. On hip it may fail with SOFTMMA_DEVICE_FAILED or
 * SOFTMMA_NO_MEMORY. */
SOFTMMA_API softmma_status softmma_op_execute(const softmma_op *op, const softmma_images *images);

/* Single outputs, as bit patterns: up to 2^24 rows of A and columns of B, k values each in the
 * ISA's order. A sparse row is written out to k values, +0 where pruned. */
typedef struct softmma_dots {
    size_t size;
    int64_t count;
    const uint64_t *a, *b, *c;
    uint64_t *d;
    const uint64_t *index;             /* k/2 each; NULL picks as softmma_sparse_compress does */
    const uint64_t *scale_a, *scale_b; /* k/scale_block each; NULL means 1.0 */
    int64_t *refused; /* unless NULL, receives the number of a case that is SOFTMMA_INVALID */
} softmma_dots;

/* Puts the cases into register images and executes them; d may be c. A pattern too wide for its
 * format and a row that is not 2:4 are SOFTMMA_INVALID. An op whose CBSZ or BLGP broadcasts lanes
 * is SOFTMMA_UNSUPPORTED, since its outputs are not independent. Also fails with SOFTMMA_NO_MEMORY,
 * or as softmma_op_execute does. */
SOFTMMA_API softmma_status softmma_op_dots(const softmma_op *op, const softmma_dots *dots);

/* The same for an arithmetic alone, by the reference on the calling thread. A case has `products`
 * values of A and of B, and no index. It allocates nothing. */
SOFTMMA_API softmma_status softmma_arithmetic_dots(const softmma_arithmetic *arithmetic,
                                                   const softmma_dots *dots);

/* ---- Layouts ---- */

/* Owned by the op. Later versions may append fields. */
typedef struct softmma_layout {
    softmma_format format; /* after modifiers; U8 for the index */
    int32_t rows, cols, blocks;
    int32_t wave;      /* lanes of an image */
    int32_t registers; /* of a lane */
    int32_t slots;     /* elements of a lane that holds any */
    int32_t bits;      /* of an element */
    int32_t copies;    /* lanes that hold each element */
} softmma_layout;

typedef struct softmma_element {
    int32_t row, col, block;
} softmma_element;

/* An element begins at `bit` of register `reg`, and may run on into the next register. */
typedef struct softmma_location {
    int32_t lane, slot, reg, bit;
} softmma_location;

/* Lasts as long as the op. NULL if the instruction has no such operand; to the calls below, that
 * is SOFTMMA_INVALID. */
SOFTMMA_API const softmma_layout *softmma_op_layout(const softmma_op *op, softmma_operand operand);

/* Where a copy of an element is stored. This call and the next two are SOFTMMA_UNSUPPORTED unless
 * the instruction `has_layout`. */
SOFTMMA_API softmma_status softmma_op_locate(const softmma_op *op, softmma_operand operand,
                                             softmma_element element, int32_t copy,
                                             softmma_location *location);

/* Where the instruction reads an element: its first copy, unless CBSZ or BLGP redirects it. */
SOFTMMA_API softmma_status softmma_op_source(const softmma_op *op, softmma_operand operand,
                                             softmma_element element, softmma_location *location);

/* What a slot of a lane holds. A lane that holds nothing gives -1 in every field. */
SOFTMMA_API softmma_status softmma_op_element_at(const softmma_op *op, softmma_operand operand,
                                                 int32_t lane, int32_t slot,
                                                 softmma_element *element);

/* Between one image and its bit patterns, values[blocks][rows][cols]. Packing writes every
 * copy and zeroes unused bits; unpacking reads the first copy. A pattern too wide for an element
 * is SOFTMMA_INVALID. */
SOFTMMA_API softmma_status softmma_op_pack(const softmma_op *op, softmma_operand operand,
                                           uint32_t *image, const uint64_t *values);
SOFTMMA_API softmma_status softmma_op_unpack(const softmma_op *op, softmma_operand operand,
                                             uint64_t *values, const uint32_t *image);

#endif
