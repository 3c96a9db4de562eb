/* Number formats and correctly rounded conversions.
 *
 * In memory an element takes 1, 2, 4 or 8 bytes in the host's byte order and needs no
 * alignment. A format of fewer than 8 bits takes the low bits of a byte; the rest are ignored
 * when read and zero when written. A single value travels as a bit pattern in a uint64_t. */
#ifndef SOFTMMA_FORMAT_H
#define SOFTMMA_FORMAT_H

#include <softmma/status.h>

typedef enum softmma_format {
    SOFTMMA_NO_FORMAT = 0,
    SOFTMMA_F64 = 1,
    SOFTMMA_F32 = 2,
    SOFTMMA_XF32 = 3, /* an f32 word whose low 13 bits are ignored */
    SOFTMMA_TF32 = SOFTMMA_XF32,
    SOFTMMA_F16 = 4,
    SOFTMMA_BF16 = 5,
    SOFTMMA_E4M3 = 6,      /* OCP: largest 448, NaN 7f and ff, no infinity */
    SOFTMMA_E5M2 = 7,      /* OCP: largest 57344, IEEE infinities and NaNs */
    SOFTMMA_E4M3_FNUZ = 8, /* largest 240, NaN 80, no infinity, no -0 */
    SOFTMMA_E5M2_FNUZ = 9, /* largest 57344, NaN 80, no infinity, no -0 */
    SOFTMMA_E2M3 = 10,     /* fp6; it and the next two have no infinity or NaN */
    SOFTMMA_E3M2 = 11,     /* bf6 */
    SOFTMMA_E2M1 = 12,     /* fp4 */
    SOFTMMA_E8M0 = 13,     /* a block scale, 2^(code - 127); ff is NaN */
    SOFTMMA_I32 = 14,
    SOFTMMA_I8 = 15,
    SOFTMMA_U8 = 16,
    SOFTMMA_I4 = 17,
    SOFTMMA_U4 = 18
} softmma_format;

/* An E8M0 block scale covers this many k, and this is its code for 1.0. */
enum { SOFTMMA_SCALE_BLOCK = 32, SOFTMMA_SCALE_ONE = 127 };

typedef enum softmma_format_kind {
    SOFTMMA_FLOATING = 1,
    SOFTMMA_SIGNED = 2,
    SOFTMMA_UNSIGNED = 3
} softmma_format_kind;

/* Static, and owned by the library. Later versions may append fields. */
typedef struct softmma_format_info {
    const char *name; /* the enumerator in lower case: "bf16", "e4m3_fnuz" */
    softmma_format_kind kind;
    int32_t bytes; /* of an element in memory */
    int32_t bits;  /* of an element in a register */
    int32_t exponent_bits, fraction_bits, bias;
} softmma_format_info;

/* NULL if there is no such format. Formats are numbered from 1 without gaps. */
SOFTMMA_API const softmma_format_info *softmma_format_describe(softmma_format format);

/* Finds a format by name, in any letter case. Also knows tf32, fp6, bf6, fp4, spellings such as
 * fp16, s8, bfloat16 and torch.float8_e4m3fn, and fp8 and bf8, which mean the encodings of `arch`.
 * `arch` may be NULL for the other names. Fails with SOFTMMA_UNSUPPORTED if `arch` has no 8-bit
 * floats. */
SOFTMMA_API softmma_status softmma_format_find(const char *name, const char *arch,
                                               softmma_format *format);

/* Conversions round once, to nearest even, and keep subnormals. A value too large for the
 * target becomes infinite; where the target has no infinity, NaN; where it has no NaN either,
 * its largest value. A NaN stays one, quieted, with its sign and leading payload bits; where
 * the target has no NaN it becomes 0. E8M0 gives NaN for negative values and its least value
 * for zero. */
enum softmma_convert_flags {
    SOFTMMA_SATURATE = 1,     /* too large or infinite gives the largest finite value */
    SOFTMMA_TOWARD_ZERO = 32, /* truncate instead of rounding; finite values stay finite */
    SOFTMMA_TIES_AWAY = 64    /* round to nearest, and a tie away from zero; not with the last */
};

/* One value to and from its bit pattern. An unknown format gives 0 and NaN. */
SOFTMMA_API uint64_t softmma_encode(softmma_format format, double value, uint32_t flags);
SOFTMMA_API double softmma_decode(softmma_format format, uint64_t bits);

/* Converts `count` adjacent elements. The arrays must not overlap, unless they are the same
 * and so are the element sizes. If `changed` is not NULL it receives the number of values
 * that the target could not hold exactly. It runs on the calling thread, and allocates nothing. */
SOFTMMA_API softmma_status softmma_convert(void *to, softmma_format to_format, const void *from,
                                           softmma_format from_format, int64_t count,
                                           uint32_t flags, int64_t *changed);

#endif
