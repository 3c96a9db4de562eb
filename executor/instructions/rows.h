/* A row is one register of every lane. These loops are written for the compiler to vectorize. */
#ifndef SMX_ROWS_H
#define SMX_ROWS_H

#include "bits.h"
#include "step.h"

/* No lane's turn may depend on another's. The inner loop's fixed length lets it unroll wholly. */
/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `lane` */
#define EVERY_LANE(lane, lanes)                                                                    \
    for (int lane##_first = 0, lane##_end = (lanes); lane##_first < lane##_end;                    \
         lane##_first += 32)                                                                       \
    _Pragma("omp simd") for (int lane = lane##_first; lane < lane##_first + 32; lane++)
#define UNROLLED(i, count) _Pragma("GCC unroll 8") for (int i = 0; i < (count); i++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* For a function whose callers each give it a constant size. */
#define SPECIALIZED __attribute__((always_inline)) static inline

#define FOUR_BITS(first) 1u << (first), 2u << (first), 4u << (first), 8u << (first)
static const uint32_t lane_bits[32] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
                                       FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)};

static inline void fill_row(uint32_t *row, uint32_t value, int lanes) {
    EVERY_LANE (lane, lanes)
        row[lane] = value;
}

/* Copies some of the bits of some of the lanes. */
static inline void merge_row(uint32_t *to, const uint32_t *from, uint32_t bits, uint64_t mask,
                             int lanes) {
    for (int first = 0; first < lanes; first += 32) {
        uint32_t half = mask >> first;
        EVERY_LANE (i, 32) {
            uint32_t taken = half & lane_bits[i] ? bits : 0;
            to[first + i] = (to[first + i] & ~taken) | (from[first + i] & taken);
        }
    }
}

/* Makes a denormal a zero of its sign. An f16 is still in its own 16 bits. */
static inline void flush_rows(uint32_t *to, const uint32_t *from, smx_type type, int lanes) {
    uint32_t exponent = type == F16 ? 0x7c00 : type == F32 ? 0x7f800000 : 0x7ff00000;
    uint32_t sign = type == F16 ? 0x8000 : 0x80000000;
    int top = type == F64 ? lanes : 0;
    if (top)
        EVERY_LANE (lane, lanes)
            to[lane] = from[top + lane] & exponent ? from[lane] : 0;
    EVERY_LANE (lane, lanes)
        to[top + lane] = from[top + lane] & (from[top + lane] & exponent ? UINT32_MAX : sign);
}

/* Between a mask and a row of zeros and ones. */
static inline void row_of_mask(uint32_t *row, uint64_t mask, int lanes) {
    for (int first = 0; first < lanes; first += 32) {
        uint32_t half = mask >> first;
        EVERY_LANE (i, 32)
            row[first + i] = (half & lane_bits[i]) != 0;
    }
}

static inline uint64_t mask_of_row(const uint32_t *row, int lanes) {
    uint64_t mask = 0;
    for (int first = 0; first < lanes; first += 32) {
        uint32_t half = 0;
#pragma GCC unroll 1
        for (int i = 0; i < 32; i++)
            half |= -row[first + i] & lane_bits[i];
        mask |= (uint64_t)half << first;
    }
    return mask;
}

#endif
