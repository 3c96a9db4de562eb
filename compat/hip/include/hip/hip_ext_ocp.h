/* The storage types that kernels for gfx950's scaled instructions use, and their packing. */
#ifndef SOFTMMA_HIP_EXT_OCP_H
#define SOFTMMA_HIP_EXT_OCP_H

#include <stddef.h>
#include <stdint.h>

typedef uint8_t __amd_fp8_storage_t, __amd_fp4x2_storage_t;
typedef uint16_t __amd_fp8x2_storage_t;
typedef uint32_t __amd_fp4x8_storage_t;

static inline __amd_fp8x2_storage_t __amd_create_fp8x2(uint8_t low, uint8_t high) {
    return (uint16_t)(high << 8 | low);
}

static inline __amd_fp4x2_storage_t __amd_create_fp4x2(uint8_t low, uint8_t high) {
    return (uint8_t)(high << 4 | low);
}

static inline __amd_fp8_storage_t __amd_extract_fp8(__amd_fp8x2_storage_t pair, size_t index) {
    return (uint8_t)(index ? pair >> 8 : pair);
}

static inline uint8_t __amd_extract_fp4(__amd_fp4x2_storage_t pair, size_t index) {
    return (index ? pair >> 4 : pair) & 15;
}

#endif
