/* From the caller's memory, with any strides, into rows of words. */
#include "../../convert.h"
#include "kernels.h"

typedef uint32_t four_words VECTOR_OF(16);
typedef uint16_t four_halves VECTOR_OF(8);
typedef uint8_t four_bytes VECTOR_OF(4);

/* Lines are too short for the processor to see them coming, so they are asked for ahead, even
 * beyond the last: the next call usually goes on from there. */
enum { LINES_AHEAD = 3, CACHE_LINE = 64 };

INLINE void prefetch(const char *base, int64_t offset) {
    __builtin_prefetch(
        (const void *)((uintptr_t)base + offset)); // NOLINT(performance-no-int-to-ptr)
}

INLINE void copy_singly(uint32_t *raw, const char *from, int64_t stride, int first, int end,
                        int size) {
    for (int i = first; i < end; i++)
        smm_store(raw, i, size == 8 ? 8 : 4, smm_load(from + i * stride, 0, size));
}

INLINE void copy_adjacent(uint32_t *raw, const char *from, int length, int size, int64_t ahead) {
    int count = size == 8 ? WIDE_LANES : LANES, i = 0;
    for (words *to = (words *)raw; i + count <= length; i += count, to++) {
        prefetch(from + i * size, ahead);
        *to = size == 1   ? widen_bytes(from + i)
              : size == 2 ? widen_halves(from + 2 * i)
                          : *(const words *)(from + i * size);
    }
    copy_singly(raw, from, size, i, length, size);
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
    for (int i = 0; block_lines && i < block_length; i += 4) {
        const char *columns = from.data + i * from.stride;
        UNROLLED (j, 4)
            prefetch(columns, j * from.stride + from.lines * size + CACHE_LINE);
        for (int line = 0; line < block_lines; line += 4)
            transpose_block(raw + line * pitch + i, pitch, columns + line * size, from.stride,
                            size);
    }

    for (int line = block_length == from.length ? block_lines : 0; line < from.lines; line++) {
        uint32_t *to = raw + line * pitch * (size == 8 ? 2 : 1);
        const char *start = from.data + line * from.line_stride;
        if (from.stride == size)
            copy_adjacent(to, start, from.length, size, LINES_AHEAD * from.line_stride);
        else
            copy_singly(to, start, from.stride, line < block_lines ? block_length : 0, from.length,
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
