/* From the caller's memory, with any strides, into rows of words. */
#include "../../convert.h"
#include "kernels.h"

typedef uint32_t four_words VECTOR_OF(16);
typedef uint16_t four_halves VECTOR_OF(8);
typedef uint8_t four_bytes VECTOR_OF(4);

/* Lines are too short for the processor to see them coming. */
enum { LINES_AHEAD = 4, PREFETCH_BYTES = 512 };

INLINE void prefetch_line(const char *start, int length) {
    for (int at = 0; at < smm_min(length, PREFETCH_BYTES); at += 64)
        __builtin_prefetch(start + at);
}

INLINE void copy_line(uint32_t *restrict raw, const char *restrict from, int64_t stride, int first,
                      int end, int size) {
    for (int i = first; i < end; i++)
        smm_store(raw, i, size == 8 ? 8 : 4, smm_load(from + i * stride, 0, size));
}

INLINE four_words load_four(const char *from, int size) {
    if (size == 1) return __builtin_convertvector(*(const four_bytes *)from, four_words);
    if (size == 2) return __builtin_convertvector(*(const four_halves *)from, four_words);
    return *(const four_words *)from;
}

/* Four elements of four lines that lie side by side in memory. */
INLINE void transpose_block(uint32_t *raw, int pitch, const char *from, int64_t stride, int size) {
    four_words x[4], pairs[4];
    UNROLLED (i, 4)
        x[i] = load_four(from + i * stride, size);
    UNROLLED (i, 2) {
        pairs[i] = __builtin_shufflevector(x[2 * i], x[2 * i + 1], 0, 4, 1, 5);
        pairs[i + 2] = __builtin_shufflevector(x[2 * i], x[2 * i + 1], 2, 6, 3, 7);
    }
    UNROLLED (i, 2) {
        four_words low = pairs[2 * i], high = pairs[2 * i + 1];
        *(four_words *)(raw + 2 * i * pitch) = __builtin_shufflevector(low, high, 0, 1, 4, 5);
        *(four_words *)(raw + (2 * i + 1) * pitch) = __builtin_shufflevector(low, high, 2, 3, 6, 7);
    }
}

INLINE void gather_sized(uint32_t *raw, int pitch, smm_lines from, int size) {
    bool transposes = from.line_stride == size && from.stride != size && size < 8;
    int block_lines = transposes ? from.lines & ~3 : 0, block_length = from.length & ~3;
    for (int i = 0; block_lines && i < block_length; i += 4)
        for (int line = 0; line < block_lines; line += 4)
            transpose_block(raw + line * pitch + i, pitch,
                            from.data + i * from.stride + line * size, from.stride, size);

    for (int line = 0; line < from.lines; line++) {
        uint32_t *to = raw + line * pitch * (size == 8 ? 2 : 1);
        const char *start = from.data + line * from.line_stride;
        if (from.stride == size && line + LINES_AHEAD < from.lines)
            prefetch_line(start + LINES_AHEAD * from.line_stride, from.length * size);
        if (from.stride == size)
            copy_line(to, start, size, 0, from.length, size);
        else
            copy_line(to, start, from.stride, line < block_lines ? block_length : 0, from.length,
                      size);
    }
}

void gather(uint32_t *raw, int pitch, const smm_lines *from) {
    switch (from->bytes) {
    case 1: gather_sized(raw, pitch, *from, 1); break;
    case 2: gather_sized(raw, pitch, *from, 2); break;
    case 4: gather_sized(raw, pitch, *from, 4); break;
    default: gather_sized(raw, pitch, *from, 8); break;
    }
}
