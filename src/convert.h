/* Elements in memory: reading, writing, copying and converting them. */
#ifndef SMM_CONVERT_H
#define SMM_CONVERT_H

#include "emulator/format.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are read as low bytes");

/* Each case is one move, and where `bytes` is a constant the switch is gone. */
static inline void smm_move(void *to, const void *from, int bytes) {
    switch (bytes) {
    case 1: memcpy(to, from, 1); break;
    case 2: memcpy(to, from, 2); break;
    case 4: memcpy(to, from, 4); break;
    default: memcpy(to, from, 8); break;
    }
}

static inline uint64_t smm_load(const void *array, int64_t index, int bytes) {
    uint64_t bits = 0;
    smm_move(&bits, (const char *)array + index * bytes, bytes);
    return bits;
}

static inline void smm_store(void *array, int64_t index, int bytes, uint64_t bits) {
    smm_move((char *)array + index * bytes, &bits, bytes);
}

static inline int32_t smm_to_i32(int64_t x, bool saturates) {
    if (saturates && x != (int32_t)x) return x < 0 ? INT32_MIN : INT32_MAX;
    return (int32_t)x;
}

/* Flags that keep a finite x finite, if an arithmetic saturates. */
static inline uint32_t smm_saturation(bool saturates, smm_number x) {
    return saturates && smm_is_finite(x) ? SOFTMMA_SATURATE : 0;
}

/* The exact value of a double, and the double nearest to a number. */
smm_number smm_from_double(double value);
double smm_to_double(smm_number x);

/* Strides count elements. */
void smm_copy(void *to, int64_t to_stride, const void *from, int64_t from_stride, int bytes,
              int64_t count);

/* softmma_convert, unchecked and uncounted. */
void smm_convert(void *to, softmma_format to_format, const void *from, softmma_format from_format,
                 int64_t count, uint32_t flags);

/* A format's name for messages, whatever the value. */
const char *smm_format_name(softmma_format format);

softmma_status smm_check_convert_flags(uint32_t flags);

#endif
