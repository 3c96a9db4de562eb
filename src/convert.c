#include "convert.h"

#include "outputs.h"
#include "recoder.h"
#include "status.h"

smm_number smm_from_double(double value) {
    return smm_decode(SOFTMMA_F64, smm_load(&value, 0, 8));
}

double smm_to_double(smm_number x) {
    double value;
    smm_store(&value, 0, 8, smm_encode(SOFTMMA_F64, x, 0));
    return value;
}

static inline __attribute__((always_inline)) void copy_each(void *to, int64_t to_stride,
                                                            const void *from, int64_t from_stride,
                                                            int bytes, int64_t count) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++)
        smm_move((char *)to + i * to_stride * bytes, (const char *)from + i * from_stride * bytes,
                 bytes);
}

void smm_copy(void *to, int64_t to_stride, const void *from, int64_t from_stride, int bytes,
              int64_t count) {
    if (to_stride == 1 && from_stride == 1) {
        memmove(to, from, count * bytes);
        return;
    }
    switch (bytes) {
    case 1: copy_each(to, to_stride, from, from_stride, 1, count); break;
    case 2: copy_each(to, to_stride, from, from_stride, 2, count); break;
    case 4: copy_each(to, to_stride, from, from_stride, 4, count); break;
    default: copy_each(to, to_stride, from, from_stride, 8, count); break;
    }
}

/* Shortcuts between f32 and the 16-bit formats, for the values that are normal in both or zero.
 * Each returns false for the rest. They are integer operations, so no mode can touch them. */

static inline bool f32_to_bf16(uint32_t x, uint32_t *result) {
    *result = (x + 0x7fff + (x >> 16 & 1)) >> 16;
    return (x & 0x7fffffff) <= 0x7f800000;
}

static inline bool bf16_to_f32(uint32_t x, uint32_t *result) {
    *result = x << 16;
    return (x & 0x7fff) <= 0x7f80;
}

enum { F16_REBIAS = (127 - 15) << 23 };

static inline bool f32_to_f16(uint32_t x, uint32_t *result) {
    uint32_t magnitude = x & 0x7fffffff;
    uint32_t code = (magnitude - F16_REBIAS + 0xfff + (magnitude >> 13 & 1)) >> 13;
    *result = (x >> 16 & 0x8000) | (code & -(magnitude != 0));
    return (magnitude == 0) | (magnitude - 0x38800000 < 0x47800000 - 0x38800000);
}

static inline bool f16_to_f32(uint32_t x, uint32_t *result) {
    uint32_t magnitude = x & 0x7fff;
    *result = (x & 0x8000) << 16 | (((magnitude << 13) + F16_REBIAS) & -(magnitude != 0));
    return (magnitude == 0) | (magnitude - 0x400 < 0x7c00 - 0x400);
}

enum { RUN = 64 };

typedef bool shortcut(uint32_t x, uint32_t *result);

/* gcc does not vectorise smm_load and smm_store. */
typedef uint16_t any16 __attribute__((may_alias, aligned(1)));
typedef uint32_t any32 __attribute__((may_alias, aligned(1)));

/* Tries the shortcut on a whole run, in a loop that vectorises, and then mends its misses. */
static inline __attribute__((always_inline)) void
convert_by(shortcut *convert, void *restrict to, softmma_format to_format,
           const void *restrict from, softmma_format from_format, int64_t count) {
    int to_bytes = to_format == SOFTMMA_F32 ? 4 : 2, from_bytes = 6 - to_bytes;
    for (int64_t first = 0; first < count; first += RUN) {
        int64_t end = first + RUN < count ? first + RUN : count;
        uint32_t result, misses = 0;
        for (int64_t i = first; i < end; i++) {
            uint32_t bits = from_bytes == 2 ? ((const any16 *)from)[i] : ((const any32 *)from)[i];
            misses |= !convert(bits, &result);
            if (to_bytes == 2)
                ((any16 *)to)[i] = (uint16_t)result;
            else
                ((any32 *)to)[i] = result;
        }
        for (int64_t i = first; misses && i < end; i++) {
            uint32_t bits = (uint32_t)smm_load(from, i, from_bytes);
            if (!convert(bits, &result))
                smm_store(to, i, to_bytes, smm_recode(to_format, from_format, bits, 0));
        }
    }
}

static bool same_value(smm_number x, smm_number y) {
    if (x.kind != y.kind || !smm_is_finite(x))
        return x.kind == y.kind && (x.kind == SOFTMMA_NAN || x.negative == y.negative);
    y.negative = !y.negative;
    return smm_is_zero(smm_add(x, y));
}

/* Returns the number of values that changed. */
static int64_t convert_any(void *to, softmma_format to_format, const void *from,
                           softmma_format from_format, int64_t count, uint32_t flags) {
    enum { WORTH_A_RECODER = 4 };
    smm_recoder recoder = {0};
    bool quick =
        count >= WORTH_A_RECODER && smm_recoder_init(&recoder, to_format, from_format, flags);
    int to_bytes = smm_bytes(to_format), from_bytes = smm_bytes(from_format);
    int64_t changed = 0;
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = smm_load(from, i, from_bytes), result;
        bool inexact;
        if (!quick || !smm_recode_ordinary(&recoder, bits, &result, &inexact)) {
            smm_number x = smm_decode(from_format, bits);
            result = smm_encode(to_format, x, flags);
            inexact = !same_value(x, smm_decode(to_format, result));
        }
        smm_store(to, i, to_bytes, result);
        changed += inexact;
    }
    return changed;
}

void smm_convert(void *to, softmma_format to_format, const void *from, softmma_format from_format,
                 int64_t count, uint32_t flags) {
    bool narrows = from_format == SOFTMMA_F32 && !flags,
         widens = to_format == SOFTMMA_F32 && !flags;
    if (narrows && to_format == SOFTMMA_F16)
        convert_by(f32_to_f16, to, SOFTMMA_F16, from, SOFTMMA_F32, count);
    else if (narrows && to_format == SOFTMMA_BF16)
        convert_by(f32_to_bf16, to, SOFTMMA_BF16, from, SOFTMMA_F32, count);
    else if (widens && from_format == SOFTMMA_F16)
        convert_by(f16_to_f32, to, SOFTMMA_F32, from, SOFTMMA_F16, count);
    else if (widens && from_format == SOFTMMA_BF16)
        convert_by(bf16_to_f32, to, SOFTMMA_F32, from, SOFTMMA_BF16, count);
    else
        convert_any(to, to_format, from, from_format, count, flags);
}

/* Compares bits, since widening the results again is exact and has a shortcut. A NaN stays one. */
static int64_t count_narrowed(const void *narrow, softmma_format format, const void *f32,
                              int64_t count) {
    int64_t changed = 0;
    for (int64_t first = 0; first < count; first += RUN) {
        uint32_t widened[RUN];
        int length = count - first < RUN ? (int)(count - first) : RUN;
        smm_convert(widened, SOFTMMA_F32, (const char *)narrow + 2 * first, format, length, 0);
        for (int i = 0; i < length; i++) {
            uint32_t x = (uint32_t)smm_load(f32, first + i, 4);
            changed += x != widened[i] && (x & 0x7fffffff) <= 0x7f800000;
        }
    }
    return changed;
}

static int64_t convert_counting(void *to, softmma_format to_format, const void *from,
                                softmma_format from_format, int64_t count, uint32_t flags) {
    if (from_format != SOFTMMA_F32 || !smm_is_16_bit(to_format) || flags)
        return convert_any(to, to_format, from, from_format, count, flags);
    smm_convert(to, to_format, from, from_format, count, 0);
    return count_narrowed(to, to_format, from, count);
}

softmma_status smm_check_convert_flags(uint32_t flags) {
    if (flags & ~(SOFTMMA_SATURATE | SOFTMMA_TOWARD_ZERO | SOFTMMA_TIES_AWAY))
        return SMM_INVALID("the flags 0x%x are not all a conversion's", flags);
    if (flags & SOFTMMA_TOWARD_ZERO && flags & SOFTMMA_TIES_AWAY)
        return SMM_INVALID("SOFTMMA_TOWARD_ZERO and SOFTMMA_TIES_AWAY exclude each other");
    return SOFTMMA_OK;
}

softmma_status softmma_convert(void *to, softmma_format to_format, const void *from,
                               softmma_format from_format, int64_t count, uint32_t flags,
                               int64_t *changed) {
    if (!smm_format_exists(to_format) || !smm_format_exists(from_format))
        return SMM_INVALID("cannot convert from %s to %s", smm_format_name(from_format),
                           smm_format_name(to_format));
    SMM_TRY(smm_check_convert_flags(flags));
    if (count < 0 || count > INT64_MAX / 16)
        return SMM_INVALID("cannot convert %lld elements", (long long)count);
    if (count > 0 && (!to || !from)) return SMM_INVALID("an array to convert is NULL");

    uintptr_t to_end = (uintptr_t)to + count * smm_bytes(to_format);
    uintptr_t from_end = (uintptr_t)from + count * smm_bytes(from_format);
    bool in_place = to == from && to_end == from_end;
    if (!in_place && (uintptr_t)to < from_end && (uintptr_t)from < to_end)
        return SMM_INVALID("the arrays to convert overlap");
    smm_announce_output(to);

    if (changed)
        *changed = convert_counting(to, to_format, from, from_format, count, flags);
    else
        smm_convert(to, to_format, from, from_format, count, flags);
    return SOFTMMA_OK;
}
